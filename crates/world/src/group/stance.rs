//! The members of a group, side by side in memory.
//!
//! A crowd's links are visited several times a substep, and nearly all join two plain bodies. What they need to
//! know is copied here once, so that they don't each go to four tables for it.

use super::link::{Build, Link, OUTSIDE};
use crate::Vec3;
use crate::cast::Stage;
use crate::model::Pair;
use carom_geometry::Frame;
use carom_solver::{Twist, set_aside};

/// Two lists with something for each member, by slot.
#[derive(Default)]
pub(crate) struct Ranks {
    pub(super) stances: Vec<Stance>,
    pub(super) glances: Vec<Glance>,
}

/// The same, to read.
#[derive(Clone, Copy)]
pub(super) struct Lineup<'a> {
    pub stances: &'a [Stance],
    pub glances: &'a [Glance],
}

/// The little about a member that settles most of its links. A whole crowd's stay in the cache.
#[derive(Clone, Copy, Default)]
pub(super) struct Glance {
    /// Its body if that is plain, and otherwise [`OUTSIDE`].
    body: u32,
    /// No point of it moves faster in the substep, in m/s.
    speed: f32,
    /// In kg.
    pub mass: f32,
    strength: u8,
    /// Whether its boxes are to be renewed.
    pub outgrown: bool,
    /// Whether another member is in contact with it.
    pub held: bool,
}

impl Ranks {
    pub(super) fn expect_crowd(&mut self, members: usize) {
        set_aside(&mut self.stances, members);
    }

    pub(super) fn resize(&mut self, members: usize) -> (&mut [Stance], &mut [Glance]) {
        self.stances.resize(members, Stance::default());
        self.glances.resize(members, Glance::default());
        (&mut self.stances, &mut self.glances)
    }

    pub(super) fn lineup(&self) -> Lineup<'_> {
        Lineup { stances: &self.stances, glances: &self.glances }
    }
}

impl<'a> Lineup<'a> {
    /// One of a link's bodies, if it is plain and still in the slot where the link last found it.
    #[inline(always)]
    pub(super) fn side(&self, link: &Link, side: usize) -> Option<&'a Stance> {
        self.glance(link, side).and_then(|_| self.stances.get(link.slots[side] as usize))
    }

    #[inline(always)]
    fn glance(&self, link: &Link, side: usize) -> Option<&Glance> {
        self.glances.get(link.slots[side] as usize).filter(|glance| glance.body == link.bodies[side])
    }

    /// No point of that body moves faster than this.
    #[inline(always)]
    fn top_speed(&self, link: &Link, side: usize) -> Option<f64> {
        self.glance(link, side).map(|glance| glance.speed.into())
    }

    /// See [`Stage::strength`].
    #[inline(always)]
    pub(super) fn strength(&self, link: &Link, side: usize) -> Option<u8> {
        self.glance(link, side).map(|glance| glance.strength)
    }

    /// The gap between two such bodies changes no faster than this.
    #[inline(always)]
    pub(super) fn closing_speed(&self, link: &Link) -> Option<f64> {
        Some(self.top_speed(link, 0)? + self.top_speed(link, 1)?)
    }

    /// If a link joins such a body to a larger one that is driven and still, the first's top speed.
    #[inline]
    pub(super) fn against_scenery(&self, stage: Stage, link: &Link) -> Option<f64> {
        let (speed, scenery) = (self.top_speed(link, 1)?, stage.course(link.bodies[0]));
        (scenery.is_driven() && scenery.motion.is_still()).then_some(speed)
    }
}

impl Link {
    /// A travel so short that the bodies' own speeds give a good enough bound on it. Contacts are dear to find again,
    /// so a pair that has any, or may soon, is given little leeway.
    #[inline(always)]
    pub fn trifling(&self) -> f64 {
        if self.build == Build::Balls || self.clear > 2.0 * self.terms.allowance && !self.is_near() {
            0.05 * if self.clear > self.terms.allowance { self.clear } else { self.terms.allowance }
        } else {
            0.002 * self.terms.allowance
        }
    }
}

/// A member at the start of its motion.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Stance {
    pub body: u32,
    /// Whether it has one collider, in the shape's own axes, and turns about its centre.
    pub plain: bool,
    strength: u8,
    /// Whether its path is curved.
    pub falls: bool,
    mass: f32,
    pub position: Vec3,
    /// The radius of a sphere about `position` that holds it.
    pub reach: f64,
    pub velocity: Vec3,
    pub speed: f64,
    /// The greatest speed at which its spin moves its surface. Zero for a ball.
    pub rim_speed: f64,
    /// The size of its acceleration when nothing holds it.
    pub pull: f64,
    pub acceleration: Vec3,
    /// Zero for a ball.
    pub spin: Vec3,
    /// Of the collider.
    pub frame: Frame,
}

impl Stance {
    #[inline]
    pub fn new(stage: Stage, body: u32) -> Self {
        let (rigid, live) = (stage.model.body(body), stage.cast.body(body));
        let (motion, round) = (&live.course.motion, rigid.ball.is_some());
        let frame = if round {
            Frame { origin: motion.position, ..Frame::IDENTITY }
        } else {
            motion.pose_at(motion.start).into()
        };
        Self {
            body,
            plain: rigid.plain && motion.pivot == rigid.center,
            strength: rigid.strength(),
            mass: rigid.mass as f32,
            falls: motion.acceleration != Vec3::zeros(),
            position: motion.position,
            velocity: motion.velocity,
            reach: rigid.reach,
            speed: motion.velocity.norm(),
            rim_speed: if round { 0.0 } else { motion.spin.norm() * rigid.reach },
            pull: live.acceleration.norm(),
            acceleration: motion.acceleration,
            spin: if round { Vec3::zeros() } else { motion.spin },
            frame,
        }
    }

    /// For a substep of this length.
    #[inline]
    pub fn glance(&self, length: f64, outgrown: bool) -> Glance {
        let gained = if self.falls { self.acceleration.norm() * length } else { 0.0 };
        let speed = ((self.speed + self.rim_speed + gained) as f32).next_up();
        Glance {
            body: if self.plain { self.body } else { OUTSIDE },
            speed,
            mass: self.mass,
            strength: self.strength,
            outgrown,
            held: false,
        }
    }
}

/// How two colliders stand to each other now.
pub(super) struct Standing {
    pub first: Frame,
    pub b_in_a: Frame,
    /// Of the second against the first, at the first's origin and in world axes.
    pub twist: Twist,
}

impl Standing {
    pub fn of(stage: Stage, pair: Pair) -> Self {
        let ([a, b], now) = (stage.motions(pair), stage.cast.time);
        let [first, second] = [a.pose_at(now), b.pose_at(now)];
        let velocity = b.point_velocity(first.position, now) - a.point_velocity(first.position, now);
        Self {
            first: first.into(),
            b_in_a: first.relative(&second).into(),
            twist: Twist { velocity, spin: b.spin - a.spin },
        }
    }
}

/// Two plain members.
#[derive(Clone, Copy)]
pub(super) struct Couple<'a>(pub &'a Stance, pub &'a Stance);

impl<'a> Couple<'a> {
    /// The link's bodies, if both are plain and still in the slots where it last found them.
    #[inline(always)]
    pub fn of(link: &Link, lineup: Lineup<'a>) -> Option<Self> {
        Some(Self(lineup.side(link, 0)?, lineup.side(link, 1)?))
    }

    #[inline]
    pub fn offset(self) -> Vec3 {
        self.1.position - self.0.position
    }

    #[inline]
    pub fn standing(self) -> Standing {
        let (Self(a, b), first) = (self, self.0.frame);
        let at_origin = |each: &Stance| each.velocity + each.spin.cross(&(first.origin - each.position));
        let b_in_a = Frame { basis: first.basis.tr_mul(&b.frame.basis), origin: first.to_local(b.frame.origin) };
        Standing { first, b_in_a, twist: Twist { velocity: at_origin(b) - at_origin(a), spin: b.spin - a.spin } }
    }

    /// The gap between their spheres, which for two balls is the gap itself.
    #[inline]
    pub fn between_spheres(self) -> f64 {
        self.offset().norm() - self.0.reach - self.1.reach
    }

    #[inline]
    fn pull_apart(self) -> f64 {
        if self.0.falls || self.1.falls { (self.1.acceleration - self.0.acceleration).norm() } else { 0.0 }
    }

    /// A bound on how much their gap changes in `length` seconds. It is made sharp only if it is over `enough`.
    #[inline]
    pub fn travel(self, length: f64, enough: f64) -> f64 {
        let (Self(a, b), gained) = (self, self.pull_apart() * length);
        let velocity = b.velocity - a.velocity;
        let (speed, rims) = (velocity.norm() + gained, a.rim_speed + b.rim_speed);
        if (speed + rims) * length <= enough || rims == 0.0 {
            return (speed + rims) * length;
        }
        // As the first sees it, the second's centre drifts, and the rest of it turns about that.
        let drift = (velocity - a.spin.cross(&self.offset())).norm() + gained + a.spin.norm() * length * speed;
        (drift + (b.spin - a.spin).norm() * b.reach).min(speed + rims) * length
    }

    /// A bound on the least gap between their spheres in the next `length` seconds.
    #[inline]
    pub fn least_between_spheres(self, length: f64) -> f64 {
        let (offset, step) = (self.offset(), (self.1.velocity - self.0.velocity) * length);
        let share = (-offset.dot(&step) / step.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (offset + step * share).norm() - self.0.reach - self.1.reach - 0.5 * self.pull_apart() * length * length
    }
}
