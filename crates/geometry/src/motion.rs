//! How a rigid body moves between two changes of its state.

use crate::{Aabb, Pose, Quat, Vec3, turn};
use serde::{Deserialize, Serialize};

/// One point of a body, the pivot, follows a parabola while the body turns about it at a constant spin.
///
/// Flight, a sliding or rolling ball, a solver's substep and a `carom contact` query are all this one form.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// The time at which `position`, `rotation` and `velocity` hold, in seconds.
    pub start: f64,
    /// The pivot in the shape's own axes. For a free body it is the centre of mass.
    pub pivot: Vec3,
    /// Where the pivot is at `start`.
    pub position: Vec3,
    /// How the shape is turned at `start`.
    pub rotation: Quat,
    /// The pivot's velocity at `start`, in m/s.
    pub velocity: Vec3,
    /// The pivot's acceleration, in m/s².
    pub acceleration: Vec3,
    /// The angular velocity in world axes, in rad/s.
    pub spin: Vec3,
}

impl Motion {
    /// Stays at `pose`.
    pub fn still(pose: Pose) -> Self {
        Self::steady(pose, Vec3::zeros(), Vec3::zeros())
    }

    /// Leaves `pose` at time 0 with constant velocities, turning about the shape's own origin.
    pub fn steady(pose: Pose, velocity: Vec3, spin: Vec3) -> Self {
        let Pose { position, rotation } = pose;
        Self { start: 0.0, pivot: Vec3::zeros(), position, rotation, velocity, acceleration: Vec3::zeros(), spin }
    }

    /// Whether the body turns at all.
    #[inline]
    pub fn turns(&self) -> bool {
        self.spin != Vec3::zeros()
    }

    /// Whether the pose is the same at all times.
    #[inline]
    pub fn is_still(&self) -> bool {
        self.velocity == Vec3::zeros() && self.acceleration == Vec3::zeros() && !self.turns()
    }

    /// Where the pivot is.
    #[inline]
    pub fn position_at(&self, time: f64) -> Vec3 {
        let elapsed = time - self.start;
        self.position + (self.velocity + self.acceleration * (0.5 * elapsed)) * elapsed
    }

    /// The pivot's velocity.
    #[inline]
    pub fn velocity_at(&self, time: f64) -> Vec3 {
        self.velocity + self.acceleration * (time - self.start)
    }

    /// How the shape is turned.
    #[inline]
    pub fn rotation_at(&self, time: f64) -> Quat {
        if time == self.start || !self.turns() {
            return self.rotation;
        }
        turn(self.spin * (time - self.start)) * self.rotation
    }

    /// The shape's pose.
    #[inline]
    pub fn pose_at(&self, time: f64) -> Pose {
        let rotation = self.rotation_at(time);
        Pose::new(self.position_at(time) - rotation * self.pivot, rotation)
    }

    /// The velocity of the body's point that is at `point`, in world axes, at `time`.
    #[inline]
    pub fn point_velocity(&self, point: Vec3, time: f64) -> Vec3 {
        self.velocity_at(time) + self.spin.cross(&(point - self.position_at(time)))
    }

    /// The same motion, as it is given from a later time.
    #[inline]
    pub fn starting_at(&self, time: f64) -> Self {
        let (position, rotation) = (self.position_at(time), self.rotation_at(time));
        Self { start: time, position, rotation, velocity: self.velocity_at(time), ..*self }
    }

    /// The motion of something fixed to this body, which is at `pose` at `time`.
    pub fn carrying(&self, pose: Pose, time: f64) -> Self {
        let position = self.position_at(time);
        let (pivot, velocity) = (pose.to_local(position), self.velocity_at(time));
        Self { start: time, pivot, position, rotation: pose.rotation, velocity, ..*self }
    }

    /// The motion of a part that has the pose `local` in this body.
    #[inline]
    pub fn of_part(&self, local: &Pose) -> Self {
        Self { pivot: local.to_local(self.pivot), rotation: self.rotation * local.rotation, ..*self }
    }

    /// The smallest box round the pivot's path between two finite times.
    #[inline]
    pub fn path_bounds(&self, from: f64, until: f64) -> Aabb {
        let mut bounds = Aabb::of([self.position_at(from), self.position_at(until)]);
        let (first, last) = (self.velocity_at(from), self.velocity_at(until));
        for i in 0..3 {
            if first[i] * last[i] < 0.0 {
                let apex = self.position[i] - 0.5 * self.velocity[i] * self.velocity[i] / self.acceleration[i];
                bounds.min[i] = bounds.min[i].min(apex);
                bounds.max[i] = bounds.max[i].max(apex);
            }
        }
        bounds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thrown() -> Motion {
        Motion {
            start: 1.0,
            pivot: Vec3::new(0.1, 0.2, 0.3),
            acceleration: Vec3::new(0.0, 0.0, -10.0),
            ..Motion::steady(Pose::default(), Vec3::new(1.0, 0.0, 10.0), Vec3::new(1.0, 2.0, 3.0))
        }
    }

    #[test]
    fn path_bounds_hold_the_apex() {
        let bounds = thrown().path_bounds(1.0, 3.0);
        assert_eq!((bounds.min, bounds.max), (Vec3::zeros(), Vec3::new(2.0, 0.0, 5.0)));
    }

    #[test]
    fn a_carried_body_keeps_its_place_on_the_carrier() {
        let (carrier, pose) = (thrown(), Pose::new(Vec3::new(3.0, 1.0, 0.0), turn(Vec3::x())));
        let rider = carrier.carrying(pose, 1.5);
        let [before, after] = [1.5, 2.7].map(|time| carrier.pose_at(time).relative(&rider.pose_at(time)));
        assert!((before.position - after.position).norm() < 1e-13);
        assert!(before.rotation.angle_to(&after.rotation) < 1e-7);
    }
}
