//! Pairs that pass through each other: sensors, sinks, and solids that are ignored until they are clear.

use crate::cast::Stage;
use crate::collider::{Collider, Nature, POINT, point_motion};
use crate::course::{Course, Regime, with_twist};
use crate::model::{Pair, Relation};
use crate::rigid::grain;
use crate::{EventKind, Sink, World};
use carom_geometry::{Frame, Motion};
use carom_narrowphase::convex::{Outcome, Span};
use carom_narrowphase::pair::{Mover, closest, first_touch, relative_travel};
use carom_solver::Twist;

/// Marching steps in one search for a parting.
const MAX_STEPS: usize = 32;

/// The last time that is found to be `before` and the first that isn't, as close as the clock allows.
fn bisect(mut early: f64, mut late: f64, before: impl Fn(f64) -> bool) -> [f64; 2] {
    for _ in 0..52 {
        let middle = 0.5 * (early + late);
        *if before(middle) { &mut early } else { &mut late } = middle;
    }
    [early, late]
}

impl Stage<'_> {
    /// The gap beyond which a passing pair is clear. It is a little more than that at which the pair meets, so that
    /// rounding can't make one crossing into several.
    pub fn clearance(&self, pair: Pair) -> f64 {
        let (terms, colliders) = (self.model.terms(pair), self.model.both(pair));
        let rest = if self.model.relation(pair) == Relation::Solid { terms.rest } else { 0.0 };
        // A body in lasting contact hovers by as much as its slop, as over a sensor that is flush with the floor.
        let hovers = colliders.iter().any(|each| self.cast.body(each.body).seat.is_some());
        let extent = |each: &&Collider| Some(each.geometry.sphere()).filter(|(_, radius)| radius.is_finite());
        let size: f64 = colliders.iter().filter_map(extent).map(|(center, radius)| center.norm() + radius).sum();
        let far = self.poses(pair, self.cast.time)[1].position.amax();
        rest + if hovers { 2.0 * terms.slop() } else { 0.0 } + 2e-9 * size + 1e-13 * far
    }

    /// When a passing pair is next clear. It marches by the depth of overlap, and at least by a few skins, since
    /// surfaces have no depth. A gap that opens and closes again within those is missed.
    pub fn first_parting(&self, pair: Pair, span: Span) -> Outcome {
        let (motions, clearance) = (self.motions(pair), self.clearance(pair));
        let [a, b] = self.movers(pair, &motions);
        let least = 4.0 * grain(a.geometry).min(grain(b.geometry));
        let depth = |time: f64| self.closest(pair, time, clearance).map(|found| -found.gap.distance);
        let (mut early, mut time) = (span.from, span.from);
        for _ in 0..MAX_STEPS {
            let Some(depth) = depth(time) else {
                return Outcome::Touch(bisect(early, time, |time| self.closest(pair, time, clearance).is_some())[1]);
            };
            if time >= span.until {
                return Outcome::Clear;
            }
            let (room, mut length) = (depth.max(least), span.until - time);
            while let travel = relative_travel(a, b, time, time + length)
                && travel > room
            {
                length *= (0.9 * room / travel).sqrt().min(0.9);
            }
            (early, time) = (time, (time + length).max(time.next_up()).min(span.until));
        }
        Outcome::Unsure(early)
    }

    /// The pair's sink, and its other collider.
    fn sink_first(&self, [a, b]: Pair) -> Pair {
        if self.model.collider(a).nature == Nature::Sink { [a, b] } else { [b, a] }
    }

    /// When the body's centre is next in the sink.
    pub fn first_sinking(&self, pair: Pair, span: Span) -> Outcome {
        let [sink, other] = self.model.both(self.sink_first(pair));
        let motion = &self.course(other.body).motion;
        let center = Motion { pivot: motion.pivot - self.model.body(other.body).center, ..*motion };
        let center = if center.pivot == crate::Vec3::zeros() { point_motion(motion) } else { center };
        let sink = Mover { geometry: &sink.geometry, motion: &sink.motion(&self.course(sink.body).motion) };
        // A point that is right on a surface has no closed form for its normal, so the search ends a hair short.
        let level = 1e-6 * self.model.body(other.body).grain;
        first_touch(sink, Mover { geometry: &POINT, motion: &center }, Span { level, ..span })
    }

    /// Whether the body's centre is in the sink now.
    pub fn is_sunk(&self, pair: Pair) -> bool {
        let pair = self.sink_first(pair);
        let ([sink, other], [pose, _]) = (self.model.both(pair), self.poses(pair, self.cast.time));
        let center = Frame { origin: pose.to_local(self.instant(other.body).position), ..Frame::IDENTITY };
        closest(&sink.geometry, &POINT, &center, 0.0).is_some()
    }

    /// Discrete detection: if the pair overlaps at `end`, when that began.
    pub fn overlap_at(&self, pair: Pair, span: Span, end: f64) -> Outcome {
        let gap = |time: f64| self.closest(pair, time, span.level).map(|found| found.gap.distance);
        let deeper = |depth: f64| gap(span.from).is_none_or(|before| depth < before);
        if span.from < end && end <= span.until && gap(end).is_some_and(deeper) {
            return Outcome::Touch(bisect(span.from, end, |time| gap(time).is_none())[0]);
        }
        Outcome::Clear
    }
}

impl World {
    pub(crate) fn enter(&mut self, pair: Pair) {
        if self.model.relation(pair) == Relation::Sinking {
            let [sink, body] = self.model.bodies_of(self.stage().sink_first(pair));
            let fate = self.model.body(sink).traits.sink;
            let pocket = self.model.id(sink);
            self.report(
                body,
                if fate == Some(Sink::Pocket) { EventKind::Pocket { pocket } } else { EventKind::OffTable },
            );
            self.take_out(body, fate);
        } else if self.cast.passing.insert(pair) {
            self.tell_sensors(pair, |b, parts| EventKind::Enter { b, parts });
            self.predict(pair);
        }
    }

    pub(crate) fn leave(&mut self, pair: Pair) {
        if self.cast.passing.remove(&pair) {
            self.tell_sensors(pair, |b, parts| EventKind::Exit { b, parts });
            self.predict(pair);
        }
    }

    /// Lets a pair through each other. Two bodies are crushed once, however many of their parts are pressed.
    pub(crate) fn crush(&mut self, pair: Pair, [pressed, press]: [u32; 2]) {
        let bodies = self.model.bodies_in_order(pair);
        let is_theirs = |&other: &Pair| {
            self.model.bodies_in_order(other) == bodies && self.model.relation(other) == Relation::Solid
        };
        if !self.cast.passing.iter().any(is_theirs) {
            self.report(pressed, EventKind::Crush { b: self.model.id(press) });
        }
        self.cast.passing.insert(pair);
    }

    fn tell_sensors(&mut self, [a, b]: Pair, kind: impl Fn(crate::BodyId, [u32; 2]) -> EventKind) {
        for pair in [[a.min(b), a.max(b)], [a.max(b), a.min(b)]] {
            let [own, other] = self.model.both(pair);
            let parts = [own, other].map(|each| self.model.body(each.body).shape.leaves()[each.leaf as usize].part);
            // A body's solid parts come and go as one. Each of its own sensors, such as a hurtbox, counts by itself.
            let is_inside = |&part: &u32| {
                part != pair[1]
                    && self.model.collider(part).nature == Nature::Solid
                    && self.cast.passing.contains(&self.model.pair(pair[0], part))
            };
            let known = other.nature == Nature::Solid && self.model.body(other.body).colliders.iter().any(is_inside);
            if own.nature == Nature::Sensor && !known {
                self.report(own.body, kind(self.model.id(other.body), parts));
            }
        }
    }

    /// Takes a body out of the world's way. It keeps its last pose.
    pub(crate) fn take_out(&mut self, body: u32, fate: Option<Sink>) {
        let motion = with_twist(&self.stage().instant(body), Twist::default());
        self.detach(body);
        self.set_course(body, Course { motion, regime: Regime::Out(fate) });
        self.model.body(body).colliders.iter().for_each(|&collider| self.boxes.remove(collider));
        let is_another = |pair: &Pair| !self.model.bodies_of(*pair).contains(&body);
        self.cast.passing.retain(is_another);
        self.cast.began_touching.retain(|bodies| !bodies.contains(&body));
    }
}
