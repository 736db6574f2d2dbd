//! When pairs that pass through each other meet and part: sensors, sinks, and solids that are ignored until clear.

use crate::model::{Collider, Nature, POINT, Pair, Relation, default_skin, point_motion};
use crate::state::View;
use crate::tuning::sensors::{HOVER, LEAST_MARCH, MAX_MARCHES, PLACE_ROUNDING, SINK_LEVEL, SIZE_ROUNDING};
use carom_geometry::{Frame, Motion};
use carom_narrowphase::convex::{Outcome, Span};
use carom_narrowphase::pair::{Mover, closest, first_touch, relative_travel};

/// The last time that is found to be `before` and the first that isn't, as close as the clock allows.
fn bisect(mut early: f64, mut late: f64, before: impl Fn(f64) -> bool) -> [f64; 2] {
    for _ in 0..52 {
        let middle = 0.5 * (early + late);
        *if before(middle) { &mut early } else { &mut late } = middle;
    }
    [early, late]
}

impl View<'_> {
    /// The gap beyond which a passing pair is clear. It is a little more than that at which the pair meets, so that
    /// rounding can't make one crossing into several.
    pub fn clearance(&self, pair: Pair) -> f64 {
        let (tolerances, colliders) = (self.model.tolerances(pair), self.model.both(pair));
        let rest = if self.model.relation(pair) == Relation::Solid { tolerances.rest() } else { 0.0 };
        // A body in lasting contact hovers by as much as its slop, as over a sensor that is flush with the floor.
        let hovers = colliders.iter().any(|each| self.state.body(each.body).index.is_some());
        let extent = |each: &&Collider| Some(each.geometry.sphere()).filter(|(_, radius)| radius.is_finite());
        let size: f64 = colliders.iter().filter_map(extent).map(|(center, radius)| center.norm() + radius).sum();
        let far = self.poses(pair, self.state.time)[1].position.amax();
        rest + if hovers { HOVER * tolerances.slop() } else { 0.0 } + SIZE_ROUNDING * size + PLACE_ROUNDING * far
    }

    /// When a passing pair is next clear. It marches by the depth of overlap, and at least by a few skins, since
    /// surfaces have no depth. A gap that opens and closes again within those is missed.
    pub fn first_parting(&self, pair: Pair, span: Span) -> Outcome {
        let (motions, clearance) = (self.motions(pair), self.clearance(pair));
        let [a, b] = self.movers(pair, &motions);
        let least = LEAST_MARCH * default_skin(a.geometry).min(default_skin(b.geometry));
        let depth = |time: f64| self.closest(pair, time, clearance).map(|found| -found.gap.distance);
        let (mut early, mut time) = (span.from, span.from);
        for _ in 0..MAX_MARCHES {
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
    pub fn sink_first(&self, [a, b]: Pair) -> Pair {
        if self.model.collider(a).nature == Nature::Sink { [a, b] } else { [b, a] }
    }

    /// When the body's centre is next in the sink.
    pub fn first_sinking(&self, pair: Pair, span: Span) -> Outcome {
        let [sink, other] = self.model.both(self.sink_first(pair));
        let motion = &self.trajectory(other.body).motion;
        let center = Motion { pivot: motion.pivot - self.model.body(other.body).center, ..*motion };
        let center = if center.pivot == crate::Vec3::zeros() { point_motion(motion) } else { center };
        let sink = Mover { geometry: &sink.geometry, motion: &sink.motion(&self.trajectory(sink.body).motion) };
        // A point that is right on a surface has no closed form for its normal, so the search ends a hair short.
        let level = SINK_LEVEL * self.model.body(other.body).default_skin;
        first_touch(sink, Mover { geometry: &POINT, motion: &center }, Span { level, ..span }, &self.state.interrupt)
    }

    /// Whether the body's centre is in the sink now.
    pub fn is_sunk(&self, pair: Pair) -> bool {
        let pair = self.sink_first(pair);
        let ([sink, other], [pose, _]) = (self.model.both(pair), self.poses(pair, self.state.time));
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
