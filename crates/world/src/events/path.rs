//! Kinematic bodies that go through keyframes.

use super::Predictor;
use crate::Pose;
use crate::state::turn_between;
use carom_geometry::Motion;
use carom_solver::Twist;
use std::collections::VecDeque;

/// The constant velocities that take a body from `instant` to a pose by a later time, turning the short way.
pub(crate) fn twist_towards(instant: &Motion, (time, pose): (f64, Pose)) -> Twist {
    let seconds = time - instant.start;
    Twist {
        velocity: (pose.position - instant.position) / seconds,
        spin: turn_between(&instant.rotation, &pose.rotation) / seconds,
    }
}

impl Predictor<'_> {
    /// Sends a kinematic body to the first of these keyframes that is still to come, or stops it if there is none.
    pub fn follow_path(&mut self, body: u32, mut path: VecDeque<(f64, Pose)>) {
        while path.pop_front_if(|(time, _)| *time <= self.state.time).is_some() {}
        let Some(&next) = path.front() else { return self.drive(body, Twist::default(), f64::INFINITY) };
        self.drive(body, twist_towards(&self.view().instant(body), next), next.0);
        self.state.set_path(self.model, body, path);
    }
}
