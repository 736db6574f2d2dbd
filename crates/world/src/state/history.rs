//! The trajectories that bodies have left during the last step.

use super::Trajectory;
use crate::tuning::events::MAX_HISTORY;
use std::collections::VecDeque;

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// When the step began.
    pub since: f64,
    /// Each trajectory with the number of the same body's one before. Numbers count from 1, over all steps.
    trajectories: VecDeque<(Trajectory, u64)>,
    forgotten: u64,
    /// The number of each body's latest.
    latest: Vec<u64>,
}

impl History {
    pub fn restart(&mut self, time: f64) {
        self.since = time;
        self.forgotten += self.trajectories.len() as u64;
        self.trajectories.clear();
    }

    pub fn record(&mut self, body: u32, trajectory: &Trajectory) {
        if self.trajectories.len() == MAX_HISTORY {
            self.trajectories.pop_front();
            self.forgotten += 1;
        }
        self.latest.resize(self.latest.len().max(body as usize + 1), 0);
        self.trajectories.push_back((*trajectory, self.latest[body as usize]));
        self.latest[body as usize] = self.forgotten + self.trajectories.len() as u64;
    }

    /// Keeps a new body from inheriting the past of the one that had its number before.
    pub fn forget(&mut self, body: u32) {
        self.latest.get_mut(body as usize).into_iter().for_each(|latest| *latest = 0);
    }

    /// The body's last trajectory that began by `time`.
    pub fn trajectory_at(&self, body: u32, time: f64) -> Option<&Trajectory> {
        let entry = |number: u64| self.trajectories.get(number.checked_sub(self.forgotten + 1)? as usize);
        let latest = entry(*self.latest.get(body as usize)?);
        std::iter::successors(latest, |(_, before)| entry(*before))
            .map(|(trajectory, _)| trajectory)
            .find(|trajectory| trajectory.motion.start <= time)
    }
}
