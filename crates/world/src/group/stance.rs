//! The members of a group, side by side in memory.
//!
//! A crowd's links are visited several times a substep, and nearly all join two plain bodies. What they need to
//! know is copied here once, so that they don't each go to four tables for it.

use super::Member;
use super::link::Link;
use crate::Vec3;
use crate::cast::Stage;
use carom_geometry::Frame;

/// A member at the start of its motion.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Stance {
    pub body: u32,
    /// Whether it has one collider, in the shape's own axes, and turns about its centre.
    pub plain: bool,
    pub strength: u8,
    /// Whether its path is curved.
    pub falls: bool,
    pub position: Vec3,
    pub velocity: Vec3,
    /// The radius of a sphere about `position` that holds it.
    pub reach: f64,
    pub speed: f64,
    pub mass: f64,
    /// The greatest speed at which its spin moves its surface. Zero for a ball.
    pub rim_speed: f64,
    /// The size of its acceleration when nothing holds it.
    pub pull: f64,
    pub acceleration: Vec3,
    /// Of the collider.
    pub frame: Frame,
}

impl Stance {
    #[inline]
    pub(super) fn new(stage: Stage, &Member { body, .. }: &Member) -> Self {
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
            falls: motion.acceleration != Vec3::zeros(),
            position: motion.position,
            velocity: motion.velocity,
            reach: rigid.reach,
            mass: rigid.mass,
            speed: motion.velocity.norm(),
            rim_speed: if round { 0.0 } else { motion.spin.norm() * rigid.reach },
            pull: live.acceleration.norm(),
            acceleration: motion.acceleration,
            frame,
        }
    }
}

/// Two plain members.
#[derive(Clone, Copy)]
pub(super) struct Couple<'a>(pub &'a Stance, pub &'a Stance);

impl<'a> Couple<'a> {
    /// The link's bodies, if both are plain and still in the slots where it last found them.
    #[inline]
    pub fn of(link: &Link, stances: &'a [Stance]) -> Option<Self> {
        let side = |side: usize| {
            stances.get(link.slots[side] as usize).filter(|each| each.body == link.bodies[side] && each.plain)
        };
        Some(Self(side(0)?, side(1)?))
    }

    #[inline]
    pub fn offset(self) -> Vec3 {
        self.1.position - self.0.position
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

    /// A bound on how much their gap changes in `length` seconds. It is loose for bodies that turn together.
    #[inline]
    pub fn travel(self, length: f64) -> f64 {
        ((self.1.velocity - self.0.velocity).norm() + self.pull_apart() * length + self.0.rim_speed + self.1.rim_speed)
            * length
    }

    /// A bound on the least gap between their spheres in the next `length` seconds.
    #[inline]
    pub fn least_between_spheres(self, length: f64) -> f64 {
        let (offset, step) = (self.offset(), (self.1.velocity - self.0.velocity) * length);
        let share = (-offset.dot(&step) / step.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (offset + step * share).norm() - self.0.reach - self.1.reach - 0.5 * self.pull_apart() * length * length
    }
}
