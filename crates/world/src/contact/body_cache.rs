//! The members of one island, copied side by side for the length of a substep.
//!
//! A large island's pairs are visited several times a substep, and nearly all join two bodies of one collider each.
//! What they need to know is copied here once, so that they don't each go to four tables for it.

use super::{ContactPair, OUTSIDE, PairKind};
use crate::Vec3;
use crate::model::Pair;
use crate::state::View;
use crate::tuning::contacts::{FAR_GAP, ROUGH_TRAVEL_FAR, ROUGH_TRAVEL_NEAR};
use carom_geometry::Frame;
use carom_solver::{Twist, set_aside};

/// Two lists with something for each member, by slot.
#[derive(Default)]
pub(crate) struct BodyCache {
    pub bodies: Vec<CachedBody>,
    pub summaries: Vec<BodySummary>,
}

/// The same, to read.
#[derive(Clone, Copy)]
pub(crate) struct CachedBodies<'a> {
    pub bodies: &'a [CachedBody],
    pub summaries: &'a [BodySummary],
}

/// The little about a member that settles most of its pairs. Those of a whole island fit the processor's cache.
#[derive(Clone, Copy, Default)]
pub(crate) struct BodySummary {
    /// Its body if that is [plain](CachedBody::plain), and otherwise [`OUTSIDE`].
    body: u32,
    /// No point of it moves faster in the substep, in m/s.
    speed: f32,
    /// In kg.
    pub mass: f32,
    dominance: u8,
    /// Whether its boxes are to be renewed.
    pub outgrown: bool,
    /// Whether another member is in contact with it.
    pub touched: bool,
}

impl BodyCache {
    pub fn reserve(&mut self, members: usize) {
        set_aside(&mut self.bodies, members);
    }

    pub fn resize(&mut self, members: usize) -> (&mut [CachedBody], &mut [BodySummary]) {
        self.bodies.resize(members, CachedBody::default());
        self.summaries.resize(members, BodySummary::default());
        (&mut self.bodies, &mut self.summaries)
    }

    pub fn read(&self) -> CachedBodies<'_> {
        CachedBodies { bodies: &self.bodies, summaries: &self.summaries }
    }
}

impl<'a> CachedBodies<'a> {
    /// One of a pair's bodies, if it is plain and still in the slot where the pair last found it.
    #[inline(always)]
    pub fn side(&self, pair: &ContactPair, side: usize) -> Option<&'a CachedBody> {
        self.summary(pair, side).and_then(|_| self.bodies.get(pair.slots[side] as usize))
    }

    /// Both of them.
    #[inline(always)]
    pub fn both(&self, pair: &ContactPair) -> Option<CachedPair<'a>> {
        Some(CachedPair(self.side(pair, 0)?, self.side(pair, 1)?))
    }

    #[inline(always)]
    fn summary(&self, pair: &ContactPair, side: usize) -> Option<&BodySummary> {
        self.summaries.get(pair.slots[side] as usize).filter(|summary| summary.body == pair.bodies[side])
    }

    /// No point of that body moves faster than this.
    #[inline(always)]
    fn top_speed(&self, pair: &ContactPair, side: usize) -> Option<f64> {
        self.summary(pair, side).map(|summary| summary.speed.into())
    }

    /// See [`View::dominance`].
    #[inline(always)]
    pub fn dominance(&self, pair: &ContactPair, side: usize) -> Option<u8> {
        self.summary(pair, side).map(|summary| summary.dominance)
    }

    /// The gap between two such bodies changes no faster than this.
    #[inline(always)]
    pub fn closing_speed(&self, pair: &ContactPair) -> Option<f64> {
        Some(self.top_speed(pair, 0)? + self.top_speed(pair, 1)?)
    }

    /// The top speed of the pair's second body, if that is such a body and the first is driven and still.
    #[inline]
    pub fn speed_against_static(&self, view: View, pair: &ContactPair) -> Option<f64> {
        let (speed, first) = (self.top_speed(pair, 1)?, view.trajectory(pair.bodies[0]));
        (first.is_driven() && first.motion.is_still()).then_some(speed)
    }
}

impl ContactPair {
    /// A travel so short that the sum of the bodies' own speeds is a good enough bound on it. Manifolds are costly to
    /// find again, so a pair that has any, or may soon, is held to a sharper bound.
    #[inline(always)]
    pub fn rough_travel_limit(&self) -> f64 {
        let allowance = self.tolerances.allowance;
        if self.kind == PairKind::Balls || self.gap_bound > FAR_GAP * allowance && !self.has_manifolds() {
            ROUGH_TRAVEL_FAR * if self.gap_bound > allowance { self.gap_bound } else { allowance }
        } else {
            ROUGH_TRAVEL_NEAR * allowance
        }
    }
}

/// A member at the start of its motion.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct CachedBody {
    pub body: u32,
    /// Whether it has one collider, in the shape's own axes, and turns about its centre.
    pub plain: bool,
    dominance: u8,
    /// Whether its path is curved.
    pub accelerates: bool,
    mass: f32,
    pub position: Vec3,
    /// The radius of a sphere about `position` that holds it.
    pub reach: f64,
    pub velocity: Vec3,
    pub speed: f64,
    /// The greatest speed at which its spin moves its surface. Zero for a ball.
    pub rim_speed: f64,
    /// The size of its acceleration when nothing holds it.
    pub free_acceleration: f64,
    pub acceleration: Vec3,
    /// Zero for a ball.
    pub spin: Vec3,
    /// Of the collider.
    pub frame: Frame,
}

impl CachedBody {
    #[inline]
    pub fn new(view: View, body: u32) -> Self {
        let (properties, state) = (view.model.body(body), view.state.body(body));
        let (motion, round) = (&state.trajectory.motion, properties.ball.is_some());
        let frame = if round {
            Frame { origin: motion.position, ..Frame::IDENTITY }
        } else {
            motion.pose_at(motion.start).into()
        };
        Self {
            body,
            plain: properties.plain && motion.pivot == properties.center,
            dominance: properties.dominance(),
            mass: properties.mass as f32,
            accelerates: motion.acceleration != Vec3::zeros(),
            position: motion.position,
            velocity: motion.velocity,
            reach: properties.reach,
            speed: motion.velocity.norm(),
            rim_speed: if round { 0.0 } else { motion.spin.norm() * properties.reach },
            free_acceleration: state.acceleration.norm(),
            acceleration: motion.acceleration,
            spin: if round { Vec3::zeros() } else { motion.spin },
            frame,
        }
    }

    /// For a substep of this length.
    #[inline]
    pub fn summary(&self, length: f64, outgrown: bool) -> BodySummary {
        let gained = if self.accelerates { self.acceleration.norm() * length } else { 0.0 };
        BodySummary {
            body: if self.plain { self.body } else { OUTSIDE },
            speed: ((self.speed + self.rim_speed + gained) as f32).next_up(),
            mass: self.mass,
            dominance: self.dominance,
            outgrown,
            touched: false,
        }
    }
}

/// Where the second collider of a pair is now, and how it moves, as the first sees it.
pub(super) struct RelativeMotion {
    pub first: Frame,
    pub b_in_a: Frame,
    /// At the first's origin, and in world axes.
    pub twist: Twist,
}

impl RelativeMotion {
    pub fn of(view: View, pair: Pair) -> Self {
        let ([a, b], now) = (view.motions(pair), view.state.time);
        let [first, second] = [a.pose_at(now), b.pose_at(now)];
        let velocity = b.point_velocity(first.position, now) - a.point_velocity(first.position, now);
        Self {
            first: first.into(),
            b_in_a: first.relative(&second).into(),
            twist: Twist { velocity, spin: b.spin - a.spin },
        }
    }
}

/// The two bodies of a pair, when both are plain members.
#[derive(Clone, Copy)]
pub(crate) struct CachedPair<'a>(pub &'a CachedBody, pub &'a CachedBody);

impl CachedPair<'_> {
    #[inline]
    pub fn offset(self) -> Vec3 {
        self.1.position - self.0.position
    }

    #[inline]
    pub(super) fn relative_motion(self) -> RelativeMotion {
        let (Self(a, b), first) = (self, self.0.frame);
        let at_origin = |each: &CachedBody| each.velocity + each.spin.cross(&(first.origin - each.position));
        let b_in_a = Frame { basis: first.basis.tr_mul(&b.frame.basis), origin: first.to_local(b.frame.origin) };
        RelativeMotion { first, b_in_a, twist: Twist { velocity: at_origin(b) - at_origin(a), spin: b.spin - a.spin } }
    }

    /// The gap between their bounding spheres, which for two balls is the gap itself.
    #[inline]
    pub fn sphere_gap(self) -> f64 {
        self.offset().norm() - self.0.reach - self.1.reach
    }

    #[inline]
    fn relative_acceleration(self) -> f64 {
        if self.0.accelerates || self.1.accelerates { (self.1.acceleration - self.0.acceleration).norm() } else { 0.0 }
    }

    /// A bound on how much their gap changes in `length` seconds. It is made sharp only if it is over `enough`.
    #[inline]
    pub fn travel(self, length: f64, enough: f64) -> f64 {
        let (Self(a, b), gained) = (self, self.relative_acceleration() * length);
        let velocity = b.velocity - a.velocity;
        let (speed, rims) = (velocity.norm() + gained, a.rim_speed + b.rim_speed);
        if (speed + rims) * length <= enough || rims == 0.0 {
            return (speed + rims) * length;
        }
        // As the first sees it, the second's centre drifts, and the rest of it turns about that.
        let drift = (velocity - a.spin.cross(&self.offset())).norm() + gained + a.spin.norm() * length * speed;
        (drift + (b.spin - a.spin).norm() * b.reach).min(speed + rims) * length
    }

    /// A bound on the least gap between their bounding spheres in the next `length` seconds.
    #[inline]
    pub fn least_sphere_gap(self, length: f64) -> f64 {
        let (offset, step) = (self.offset(), (self.1.velocity - self.0.velocity) * length);
        let share = (-offset.dot(&step) / step.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let bulge = 0.5 * self.relative_acceleration() * length * length;
        (offset + step * share).norm() - self.0.reach - self.1.reach - bulge
    }
}
