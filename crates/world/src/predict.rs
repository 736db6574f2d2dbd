//! Bodies that keep their own clocks: setting them off, boxing their paths, and foreseeing what they meet.

use crate::agenda::{Due, Task};
use crate::course::{Course, Regime, with_twist};
use crate::error::{LARGEST, OVERFLOW};
use crate::flight::fly;
use crate::model::{Pair, Relation};
use crate::rolling::{Footing, Phase, Rolling};
use crate::sieve::Stretch;
use crate::{Aabb, Detection, EventKind, Kind, World};
use carom_geometry::Motion;
use carom_narrowphase::convex::{Outcome, Span};
use carom_narrowphase::pair::first_touch;
use carom_solver::{Twist, prefetch};

/// Up to this many colliders, a long box costs less than renewing a short one.
const SMALL_WORLD: usize = 96;
/// A stride grows while its boxes meet fewer others than this, and shrinks when they meet twice as many.
const NEIGHBOURS: usize = 5;
/// The most that a concave pair turns in one search, in radians. Beyond that its tree prunes nothing.
const TURN_AT_A_TIME: f64 = 2.0;
/// A ball is checked this share of the way past what stands in its way, so as to find all that it meets at that instant.
const PAST_THE_END: f64 = 1e-5;

impl World {
    /// Sets a body off as `motion` begins. A ball stays on its footing unless it leaves fast enough to bounce.
    #[inline]
    pub(crate) fn launch(&mut self, body: u32, mut motion: Motion, footing: Option<Footing>) {
        let rigid = self.model.body(body);
        motion.acceleration = self.cast.body(body).acceleration;
        let law = |footing: Footing| (footing, self.model.law([footing.plane, rigid.colliders[0]], || [0.0; 2]));
        let course = match footing.map(law) {
            Some((footing, law)) if motion.velocity.dot(&footing.normal).abs() <= law.bounce_threshold => {
                Rolling::begin(rigid, motion, footing, &law, None)
            }
            _ => fly(rigid, motion, None),
        };
        self.set_course(body, course);
    }

    /// Carries a body on past the end of its course, or of its boxes.
    pub(crate) fn renew(&mut self, body: u32) {
        let (course, rigid) = (*self.stage().course(body), self.model.body(body));
        if course.motion.position_at(self.cast.time).amax() > OVERFLOW {
            self.set_course(body, Course { motion: self.stage().instant(body), ..course });
            return self.look_ahead(body);
        }
        if course.ends() > self.cast.time {
            self.cast.body_mut(body).stride *= 1.4;
            return self.look_ahead(body);
        }
        let motion = Motion { acceleration: self.cast.body(body).acceleration, ..self.stage().instant(body) };
        match course.regime {
            Regime::Flying { momentum, .. } => self.set_course(body, fly(rigid, motion, momentum)),
            Regime::Rolling(Rolling { footing, phase, .. }) => {
                let law = self.model.law([footing.plane, rigid.colliders[0]], || [0.0; 2]);
                let next = Rolling::begin(rigid, motion, footing, &law, Some(phase));
                if matches!(next.regime, Regime::Rolling(Rolling { phase: Phase::Rolling, .. })) {
                    self.report(body, EventKind::Roll);
                }
                self.set_course(body, next);
            }
            _ => return self.drive(body, Twist::default(), f64::INFINITY),
        }
        self.look_ahead(body);
    }

    /// Gives a body velocities that nothing changes until `ends`, when it stops.
    pub(crate) fn drive(&mut self, body: u32, twist: Twist, ends: f64) {
        let motion = with_twist(&self.stage().instant(body), twist);
        self.disturb_around(body);
        self.set_course(body, Course { motion, regime: Regime::Driven { ends } });
        self.look_ahead(body);
    }

    /// Boxes the next stretch of a body's course, and foresees its meeting with all that those boxes overlap.
    pub(crate) fn look_ahead(&mut self, body: u32) {
        self.cast.body_mut(body).until = self.end_of_stride(body);
        let mut neighbours = 0;
        for index in 0..self.model.body(body).colliders.len() {
            neighbours += self.look_ahead_of(self.model.body(body).colliders[index], body);
        }

        let (rigid, live) = (self.model.body(body), &mut self.cast.bodies[body as usize]);
        if self.model.colliders.len() > SMALL_WORLD && neighbours >= NEIGHBOURS * rigid.colliders.len() {
            let crowded = neighbours >= 2 * NEIGHBOURS * rigid.colliders.len();
            live.stride = (live.stride * if crowded { 0.5 } else { 0.8 }).max(rigid.reach);
        }
        if live.until.is_finite() {
            self.agenda.push(Due {
                time: live.until,
                task: Task::Renew,
                about: [body; 2],
                versions: [live.version; 2],
            });
        }
    }

    /// Looks ahead for one collider of a body, and counts its neighbours.
    #[inline]
    fn look_ahead_of(&mut self, own: u32, body: u32) -> usize {
        let (course, mut found) = (&self.cast.body(body).course, std::mem::take(&mut self.scratch.found));
        let footing = course.footing().map(|footing| footing.plane);
        let (mut bounds, mut stretch, mut neighbours) = (self.swept(own, body), self.stretch(own, body), 0);
        self.boxes.overlapping(&bounds, &mut found);
        if self.model.colliders.len() > SMALL_WORLD {
            found.iter().for_each(|&other| prefetch(self.model.collider(other)));
            found.iter().for_each(|&other| prefetch(self.cast.body(self.model.collider(other).body)));
        }
        for &other in found.iter().filter(|&&other| other != own && Some(other) != footing) {
            if stretch.as_ref().is_some_and(|stretch| self.surely_misses(stretch, &bounds, other))
                && (self.cast.passing.is_empty() || !self.cast.passing.contains(&self.model.pair(own, other)))
            {
                neighbours += usize::from(self.model.collider(other).rank.is_finite());
                continue;
            }
            let pair = self.model.pair(own, other);
            if self.model.relation(pair) == Relation::None || self.leave_to_group(pair, body) {
                continue;
            }
            neighbours += usize::from(self.model.collider(other).rank.is_finite());
            // A ball's course ends at whatever stands in its way, so nothing behind that need be looked at.
            if let (Some(end), Some(stretch)) = (self.predict_end(pair), &mut stretch)
                && self.stage().course(self.model.collider(other).body).motion.is_still()
                && let end = end + PAST_THE_END * (end - self.cast.time)
                && end > self.cast.time + 1e-6
                && end < stretch.until
            {
                (stretch.until, self.cast.body_mut(body).until) = (end, end);
                bounds = self.swept(own, body);
            }
        }
        self.boxes.set(own, &bounds);
        self.scratch.found = found;
        neighbours
    }

    /// The box round a collider from now for as long as its body is checked.
    #[inline]
    fn swept(&self, collider: u32, body: u32) -> Aabb {
        let (live, now) = (self.cast.body(body), self.cast.time);
        let until = if live.until.is_finite() { live.until } else { now };
        self.model.collider(collider).sweep(&live.course.motion, now, until).grown(self.box_margin(body))
    }

    /// The same stretch of its path, if the collider is a ball that is all of its body.
    #[inline]
    fn stretch(&self, collider: u32, body: u32) -> Option<Stretch> {
        let (live, collider, now) = (self.cast.body(body), self.model.collider(collider), self.cast.time);
        let is_free = self.model.body(body).ball.is_some() && collider.is_round(&live.course.motion);
        let radius = collider.ball.filter(|_| is_free && self.model.settings.detection == Detection::Continuous)?;
        Some(Stretch::new(&live.course.motion, radius, now, live.until))
    }

    #[inline]
    fn surely_misses(&self, stretch: &Stretch, bounds: &Aabb, other: u32) -> bool {
        let (collider, theirs) = (self.model.collider(other), self.boxes.bounds(other));
        let live = self.cast.body(collider.body);
        // A group must hear of all that its boxes reach.
        if live.course.is_solved() {
            return false;
        }
        match collider.ball.filter(|_| collider.is_round(&live.course.motion)) {
            _ if !bounds.overlaps(theirs) => true,
            Some(radius) => stretch.misses_ball(&live.course.motion, radius, live.until),
            None => stretch.misses_box(theirs),
        }
    }

    /// The stride that a body starts with, in metres.
    pub(crate) fn first_stride(&self, body: u32) -> f64 {
        self.model.body(body).reach.max(f64::MIN_POSITIVE)
            * if self.model.colliders.len() > SMALL_WORLD { 6.0 } else { 128.0 }
    }

    /// Boxes are grown by this, so that two overlap before their shapes reach the gap at which they bounce.
    #[inline]
    pub(crate) fn box_margin(&self, body: u32) -> f64 {
        Some(self.model.body(body).skin).filter(|skin| skin.is_finite()).unwrap_or(0.0)
    }

    #[inline]
    fn end_of_stride(&self, body: u32) -> f64 {
        let (live, now) = (self.cast.body(body), self.cast.time);
        let motion = &live.course.motion;
        if motion.is_still() {
            return live.course.ends();
        }
        let stride = live.stride.min(OVERFLOW);
        let (speed, pull) = (motion.velocity_at(now).norm(), motion.acceleration.norm());
        let lasts = 2.0 * stride / (speed + (speed * speed + 2.0 * pull * stride).sqrt());
        (now + lasts.min(LARGEST)).max(now.next_up()).min(live.course.ends())
    }

    /// The time up to which a pair is checked.
    #[inline]
    pub(crate) fn horizon(&self, pair: Pair) -> f64 {
        match self.model.bodies_of(pair).map(|body| self.cast.body(body)) {
            // A group checks its driven neighbours for the whole of a substep, wherever their boxes end.
            [solved, driven] | [driven, solved] if solved.course.is_solved() && driven.course.is_driven() => {
                solved.until
            }
            [a, b] => a.until.min(b.until),
        }
    }

    /// Puts a pair's next meeting or parting on the agenda, if it comes before the horizon.
    pub(crate) fn predict(&mut self, pair: Pair) {
        self.predict_end(pair);
    }

    /// As [`Self::predict`], and gives the time of a meeting that will end the bodies' courses.
    fn predict_end(&mut self, pair: Pair) -> Option<f64> {
        let (stage, from, until) = (self.stage(), self.cast.time, self.horizon(pair));
        let [a, b] = self.model.bodies_of(pair).map(|body| self.cast.body(body));
        if until <= from || a.course.motion.is_still() && b.course.motion.is_still() || self.moves_as_one(pair) {
            return None;
        }
        let mut span = Span { from, until, level: 0.0 };
        let [first, second] = self.model.both(pair);
        if first.geometry.piece_count().max(second.geometry.piece_count()) > 1 {
            let spin = stage.motions(pair).iter().map(|motion| motion.spin.norm()).fold(0.0, f64::max);
            span.until = until.min((from + TURN_AT_A_TIME / spin).max(from.next_up()));
        }

        let relation = self.model.relation(pair);
        let (task, outcome) = match relation {
            Relation::None => return None,
            _ if self.cast.passing.contains(&pair) => (Task::Leave, stage.first_parting(pair, span)),
            Relation::Sinking => (Task::Enter, stage.first_sinking(pair, span)),
            Relation::Sensing => (Task::Enter, self.first_meeting(pair, span)),
            Relation::Solid if stage.stops_whole(pair) => (Task::Touch, self.first_meeting(pair, span)),
            Relation::Solid if first.kind != Kind::Dynamic && second.kind != Kind::Dynamic => return None,
            Relation::Solid => {
                (Task::Touch, self.first_meeting(pair, Span { level: self.model.terms(pair).rest, ..span }))
            }
        };
        let (time, task) = match outcome {
            Outcome::Touch(time) => (time, task),
            Outcome::Unsure(time) => (time.max(from.next_up()), Task::Resume),
            Outcome::Clear if span.until < until => (span.until, Task::Resume),
            Outcome::Clear => return None,
        };
        self.agenda.push(Due { time, task, about: pair, versions: [a.version, b.version] });
        (task == Task::Touch || task == Task::Enter && relation == Relation::Sinking).then_some(time)
    }

    /// Whether both sleep in one group, or one sleeps on the other, or is the ball that rolls on it.
    #[inline]
    fn moves_as_one(&self, pair: Pair) -> bool {
        let [a, b] = self.model.bodies_of(pair);
        match [a, b].map(|body| &self.stage().course(body).regime) {
            [Regime::Asleep { carrier: first }, Regime::Asleep { carrier: second }] => first == second,
            [Regime::Asleep { carrier }, _] if *carrier == Some(b) => true,
            [_, Regime::Asleep { carrier }] => *carrier == Some(a),
            [_, Regime::Rolling(rolling)] => rolling.footing.plane == pair[0],
            _ => false,
        }
    }

    #[inline]
    fn first_meeting(&self, pair: Pair, span: Span) -> Outcome {
        if self.model.settings.detection == Detection::Discrete {
            return self.stage().overlap_at(pair, span, self.ledger.target);
        }
        let motions = self.stage().motions(pair);
        let [a, b] = self.stage().movers(pair, &motions);
        first_touch(a, b, span)
    }

    /// Discrete detection looks only at the end of each step, so each step needs a new look.
    pub(crate) fn look_to_end_of_step(&mut self) {
        if self.model.settings.detection == Detection::Discrete {
            for body in 0..self.cast.bodies.len() as u32 {
                let live = self.cast.body(body);
                if let Some(seat) = live.seat.filter(|_| live.course.is_solved()) {
                    self.cut(seat.group);
                } else if !live.course.motion.is_still() {
                    self.look_ahead(body);
                }
            }
        }
    }
}
