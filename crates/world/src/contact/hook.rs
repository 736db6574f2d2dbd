//! The user's say in each new contact.

use crate::model::CombinedMaterial;
use crate::tuning::contacts::MAX_HOOKED_FRICTION;
use crate::{Touch, Vec3};
use std::sync::Arc;

pub(crate) type Hook = Arc<dyn Fn(&mut Meeting) + Send + Sync>;

/// A contact that is about to act, as [`World::set_hook`](crate::World::set_hook) is shown it.
#[derive(Debug)]
pub struct Meeting {
    touch: Touch,
    velocity: Vec3,
    material: Option<CombinedMaterial>,
}

impl Meeting {
    /// Who is meeting, and where.
    pub fn touch(&self) -> &Touch {
        &self.touch
    }

    /// The velocity of `b` against `a` at the point, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Drops the contact: the two pass through each other until they are clear.
    pub fn ignore(&mut self) {
        self.material = None;
    }

    /// Gives the contact this friction. A value that is out of range is taken as the nearest in range.
    pub fn set_friction(&mut self, friction: f64) {
        self.material.iter_mut().for_each(|material| {
            material.friction = if friction > 0.0 { friction.min(MAX_HOOKED_FRICTION) } else { 0.0 }
        });
    }

    /// Gives the contact this restitution, likewise.
    pub fn set_restitution(&mut self, restitution: f64) {
        self.material
            .iter_mut()
            .for_each(|material| material.restitution = if restitution > 0.0 { restitution.min(1.0) } else { 0.0 });
    }

    /// The contact's material, or `None` if it is dropped. `velocity` is that of the body whose index is `second`.
    pub(crate) fn ask(
        hook: &Hook,
        touch: Touch,
        second: u32,
        velocity: Vec3,
        material: CombinedMaterial,
    ) -> Option<CombinedMaterial> {
        let mut meeting = Self {
            touch,
            velocity: if touch.b.index == second { velocity } else { -velocity },
            material: Some(material),
        };
        hook(&mut meeting);
        meeting.material
    }
}
