//! What changes about one body.

use super::{Mode, Trajectory, with_twist};
use crate::Vec3;
use crate::error::OVERFLOW;
use crate::model::BodyProperties;
use carom_geometry::Motion;
use carom_solver::Twist;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MotionState {
    pub trajectory: Trajectory,
    /// Its boxes hold it up to this time, and each of its pairs is checked up to the earlier of the two bodies' times.
    pub until: f64,
    /// Counts its trajectories. A queued event names the versions that it was predicted on.
    pub version: u32,
    /// Its place in an island, while it is solved or asleep.
    pub index: Option<IslandIndex>,
    pub resting: bool,
    /// From gravity and its force, in m/s².
    pub acceleration: Vec3,
    /// How far ahead its path is boxed, in metres. It is zero from when the body is put in place until it is admitted.
    pub lookahead: f64,
    /// When it was last in an impact.
    pub last_impact: f64,
    /// How many impacts in a row have followed one another with no room between them.
    pub rapid_impacts: u32,
}

/// Where a body is in the islands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct IslandIndex {
    pub island: u32,
    /// Its place among the island's members, which is also its number in the solver.
    pub slot: u32,
}

impl MotionState {
    /// Whether it has been put in place since the last step.
    #[inline]
    pub fn is_newcomer(&self) -> bool {
        self.lookahead == 0.0
    }

    /// Its kinetic energy at some time on its trajectory, and its potential energy under gravity and its force.
    pub fn energy(&self, properties: &BodyProperties, time: f64) -> f64 {
        self.trajectory.energy(properties, self.acceleration, time)
    }

    /// The work of friction on it up to `time`, if it is rolling in closed form.
    #[inline]
    pub fn rolling_loss(&self, properties: &BodyProperties, time: f64) -> f64 {
        let Trajectory { motion, mode: Mode::Rolling(rolling) } = &self.trajectory else { return 0.0 };
        let energy = |time: f64| {
            let [spin, _] = rolling.spin_and_turn(time - motion.start);
            properties.mass * motion.velocity_at(time).norm_squared() + properties.moments.x * spin.norm_squared()
        };
        0.5 * (energy(time) - energy(motion.start))
    }

    /// Its slot, if it is a member of this island.
    #[inline]
    pub fn slot_in(&self, island: u32) -> Option<u32> {
        self.index.filter(|index| index.island == island).map(|index| index.slot)
    }

    /// Gives it a new trajectory from `now`, unless that overflows. Then it is stopped, and the answer is false.
    #[inline(always)]
    pub fn set_trajectory(&mut self, properties: &BodyProperties, trajectory: Trajectory, now: f64) -> bool {
        let motion = &trajectory.motion;
        let parts = [motion.position, motion.velocity, motion.acceleration, motion.spin, motion.rotation.imag()];
        let finite = parts.iter().fold(true, |all, part| (0..3).fold(all, |all, i| all & (part[i].abs() <= OVERFLOW)));
        if finite {
            self.trajectory = trajectory;
        } else {
            self.halt(properties, trajectory.mode, now);
        }
        (self.until, self.version) = (now, self.version.wrapping_add(1));
        finite
    }

    #[cold]
    fn halt(&mut self, properties: &BodyProperties, mode: Mode, now: f64) {
        let motion = with_twist(&self.trajectory.instant(properties, self.trajectory.motion.start), Twist::default());
        let mode = if let Mode::Solved { .. } = mode { mode } else { Mode::Driven { ends: f64::INFINITY } };
        self.trajectory = Trajectory { motion: Motion { start: now, ..motion }, mode };
    }
}
