//! Renewing a body's trajectory and its swept boxes.
//!
//! A long box lasts long but meets many others, so each body adapts how far it looks ahead to keep a few neighbours.

use super::Predictor;
use super::sieve::BallPath;
use crate::error::{LARGEST, OVERFLOW};
use crate::island::Membership;
use crate::model::{Model, Relation};
use crate::queue::{QueuedEvent, Task};
use crate::state::{Mode, Phase, Rolling, Trajectory, fly, with_twist};
use crate::tuning::lookahead::{
    DRIVEN_SUBSTEPS, DRIVEN_TURN, FIRST, GROWTH, NEIGHBOURS, PAST_THE_END, SHORTEST_CUT, SHRINKAGE, SMALL_WORLD,
};
use crate::{Aabb, Detection, EventKind, Vec3};
use carom_geometry::Motion;
use carom_solver::{Twist, prefetch};

/// How far a body looks ahead at first, in metres.
pub(crate) fn first_lookahead(model: &Model, body: u32) -> f64 {
    model.body(body).reach.max(f64::MIN_POSITIVE) * FIRST[usize::from(model.colliders.len() > SMALL_WORLD)]
}

impl Predictor<'_> {
    /// Carries a body on past the end of its trajectory, or of its boxes.
    pub fn renew(&mut self, body: u32) {
        let (trajectory, model, now) = (*self.view().trajectory(body), self.model, self.state.time);
        if trajectory.motion.position_at(now).amax() > OVERFLOW {
            self.state.set_trajectory(model, body, Trajectory { motion: self.view().instant(body), ..trajectory });
            return self.look_ahead(body);
        }
        if trajectory.ends() > now {
            self.state.body_mut(body).lookahead *= GROWTH;
            return self.look_ahead(body);
        }
        let motion = Motion { acceleration: self.state.body(body).acceleration, ..self.view().instant(body) };
        match trajectory.mode {
            Mode::Rolling(Rolling { support, phase, .. }) => {
                let next =
                    Rolling::begin(model.body(body), motion, support, &support.material(model, body), Some(phase));
                if matches!(next.mode, Mode::Rolling(Rolling { phase: Phase::Rolling, .. })) {
                    self.state.report(model, body, EventKind::Roll);
                }
                self.state.set_trajectory(model, body, next);
            }
            _ => {
                let path = self.state.paths.remove(&body).unwrap_or_default();
                return self.follow_path(body, path);
            }
        }
        self.look_ahead(body);
    }

    /// Gives a tumbling body its next piece. Its boxes hold any spin, and no touch was predicted beyond the last piece.
    pub fn tumble(&mut self, body: u32) {
        let (Trajectory { motion: last, mode }, now) = (*self.view().trajectory(body), self.state.time);
        let Mode::Flying { momentum, .. } = mode else { return };
        if self.model.settings.history {
            self.state.history.record(body, &Trajectory { motion: last, mode });
        }
        let mut motion = last.starting_at(now);
        motion.rotation.renormalize_fast();
        self.state.body_mut(body).trajectory = fly(self.model.body(body), motion, momentum);
        self.queue_tumble(body);
    }

    #[inline]
    fn queue_tumble(&mut self, body: u32) {
        let state = self.state.body(body);
        let (time, versions) = (state.trajectory.tumbles_at(), [state.version; 2]);
        if time.is_finite() {
            self.queue.push(QueuedEvent { time, task: Task::Tumble, about: [body; 2], versions });
        }
    }

    /// Gives a body velocities that nothing changes until `ends`, when it stops. That ends any path that it had.
    pub fn drive(&mut self, body: u32, twist: Twist, ends: f64) {
        let motion = with_twist(&self.view().instant(body), twist);
        self.state.paths.remove(&body);
        let Self { model, state, islands, queue, broadphase, .. } = self;
        Membership { model, state, islands, queue }.disturb_around(broadphase, body);
        self.state.set_trajectory(self.model, body, Trajectory { motion, mode: Mode::Driven { ends } });
        self.look_ahead(body);
    }

    /// Boxes the next stretch of a body's trajectory, and predicts its meeting with all that those boxes overlap.
    pub fn look_ahead(&mut self, body: u32) {
        self.state.body_mut(body).until = self.end_of_lookahead(body);
        let properties = self.model.body(body);
        let neighbours: usize = properties.colliders.iter().map(|&own| self.look_ahead_of(own, body)).sum();

        let (state, wanted) = (self.state.body_mut(body), NEIGHBOURS * properties.colliders.len());
        if self.model.colliders.len() > SMALL_WORLD && neighbours >= wanted {
            state.lookahead =
                (state.lookahead * SHRINKAGE[usize::from(neighbours >= 2 * wanted)]).max(properties.reach);
        }
        if state.until.is_finite() {
            let (time, versions) = (state.until, [state.version; 2]);
            self.queue.push(QueuedEvent { time, task: Task::Renew, about: [body; 2], versions });
        }
        self.queue_tumble(body);
    }

    /// Looks ahead for one collider of a body, and counts its neighbours.
    #[inline]
    fn look_ahead_of(&mut self, own: u32, body: u32) -> usize {
        let (model, now, mut found) = (self.model, self.state.time, std::mem::take(self.found));
        let support = self.view().trajectory(body).support().map(|support| support.plane);
        let (mut bounds, mut path, mut neighbours) = (self.swept_bounds(own, body), self.ball_path(own, body), 0);
        self.broadphase.overlapping(&bounds, &mut found);
        if model.colliders.len() > SMALL_WORLD {
            found.iter().for_each(|&other| prefetch(model.collider(other)));
            found.iter().for_each(|&other| prefetch(self.state.body(model.collider(other).body)));
        }
        for &other in found.iter().filter(|&&other| other != own && Some(other) != support) {
            if path.as_ref().is_some_and(|path| self.surely_misses(path, &bounds, other))
                && (self.state.passing.is_empty() || !self.state.passing.contains([own, other]))
            {
                neighbours += usize::from(model.collider(other).rank.is_finite());
                continue;
            }
            let pair = model.pair(own, other);
            if model.relation(pair) == Relation::None || self.membership().hand_to_island(pair, body) {
                continue;
            }
            neighbours += usize::from(model.collider(other).rank.is_finite());
            // A ball's trajectory ends at whatever stands in its way, so nothing behind that need be looked at.
            if let (Some(end), Some(path)) = (self.predict(pair), &mut path)
                && self.view().trajectory(model.collider(other).body).motion.is_still()
                && let end = end + PAST_THE_END * (end - now)
                && end > now + SHORTEST_CUT
                && end < path.until
            {
                (path.until, self.state.body_mut(body).until) = (end, end);
                bounds = self.swept_bounds(own, body);
            }
        }
        self.broadphase.set(own, &bounds);
        *self.found = found;
        neighbours
    }

    /// The box round a collider from now for as long as its body is checked.
    #[inline]
    fn swept_bounds(&self, collider: u32, body: u32) -> Aabb {
        let (state, now) = (self.state.body(body), self.state.time);
        let until = if state.until.is_finite() { state.until } else { now };
        let (collider, motion) = (self.model.collider(collider), &state.trajectory.motion);
        let bounds = match state.trajectory.top_spin(self.model.body(body)) {
            Some(spin) => {
                collider.swept_bounds(&Motion { spin: Vec3::x() * spin, ..motion.starting_at(now) }, now, until)
            }
            None => collider.swept_bounds(motion, now, until),
        };
        bounds.grown(self.model.box_margin(body))
    }

    /// The same stretch of its path, if the collider is all of its body, and is a ball or is in flight.
    #[inline]
    fn ball_path(&self, collider: u32, body: u32) -> Option<BallPath> {
        let (state, collider) = (self.state.body(body), self.model.collider(collider));
        let is_free = self.model.body(body).ball.is_some() && collider.is_round(&state.trajectory.motion);
        let radius = collider.ball.filter(|_| is_free).or_else(|| self.flying_sphere(body));
        let radius = radius.filter(|_| self.model.settings.detection == Detection::Continuous)?;
        Some(BallPath::new(&state.trajectory.motion, radius, self.state.time, state.until))
    }

    /// The radius about its pivot within which a body of one part touches others, if it is in flight.
    #[inline]
    fn flying_sphere(&self, body: u32) -> Option<f64> {
        let properties =
            matches!(self.view().trajectory(body).mode, Mode::Flying { .. }).then(|| self.model.body(body))?;
        (properties.colliders.len() == 1).then_some(properties.reach + properties.skin)
    }

    #[inline]
    fn surely_misses(&self, path: &BallPath, bounds: &Aabb, other: u32) -> bool {
        let (collider, theirs) = (self.model.collider(other), self.broadphase.bounds(other));
        let state = self.state.body(collider.body);
        // An island must hear of all that its boxes reach.
        if state.trajectory.is_solved() {
            return false;
        }
        match collider
            .ball
            .filter(|_| collider.is_round(&state.trajectory.motion))
            .or_else(|| self.flying_sphere(collider.body))
        {
            _ if !bounds.overlaps(theirs) => true,
            Some(radius) => path.misses_ball(&state.trajectory.motion, radius, state.until),
            None => path.misses_box(theirs),
        }
    }

    /// When a body will have travelled its lookahead, or its trajectory ends.
    #[inline]
    fn end_of_lookahead(&self, body: u32) -> f64 {
        let (state, now) = (self.state.body(body), self.state.time);
        let motion = &state.trajectory.motion;
        if motion.is_still() {
            return state.trajectory.ends();
        }
        let distance = state.lookahead.min(OVERFLOW);
        let (speed, acceleration) = (motion.velocity_at(now).norm(), motion.acceleration.norm());
        let mut lasts = 2.0 * distance / (speed + (speed * speed + 2.0 * acceleration * distance).sqrt());
        if state.trajectory.is_driven() && self.model.colliders.len() > SMALL_WORLD {
            let turning = DRIVEN_TURN / motion.spin.norm();
            lasts = if turning >= DRIVEN_SUBSTEPS * self.model.settings.substep { lasts.min(turning) } else { lasts };
        }
        (now + lasts.min(LARGEST)).max(now.next_up()).min(state.trajectory.ends())
    }

    /// Discrete detection looks only at the end of each step, so each step needs a new look.
    pub fn look_to_end_of_step(&mut self) {
        if self.model.settings.detection == Detection::Discrete {
            for body in 0..self.state.bodies.len() as u32 {
                let state = self.state.body(body);
                if let Some(index) = state.index.filter(|_| state.trajectory.is_solved()) {
                    self.membership().cut(index.island);
                } else if !state.trajectory.motion.is_still() {
                    self.look_ahead(body);
                }
            }
        }
    }
}
