//! The courses that bodies have left during the last step.

use crate::course::Course;
use std::collections::VecDeque;

/// About 140 MB. A step with more changes of course forgets its first ones.
const MOST_COURSES: usize = 500_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// When the step began.
    pub since: f64,
    /// Each course with the number of the same body's one before. Numbers count from 1, over all steps.
    courses: VecDeque<(Course, u64)>,
    forgotten: u64,
    /// The number of each body's latest.
    latest: Vec<u64>,
}

impl History {
    pub fn restart(&mut self, time: f64) {
        self.since = time;
        self.forgotten += self.courses.len() as u64;
        self.courses.clear();
    }

    pub fn record(&mut self, body: u32, course: &Course) {
        if self.courses.len() == MOST_COURSES {
            self.courses.pop_front();
            self.forgotten += 1;
        }
        self.latest.resize(self.latest.len().max(body as usize + 1), 0);
        self.courses.push_back((*course, self.latest[body as usize]));
        self.latest[body as usize] = self.forgotten + self.courses.len() as u64;
    }

    /// Parts a body's place from the past of the body that had it before.
    pub fn forget(&mut self, body: u32) {
        self.latest.get_mut(body as usize).into_iter().for_each(|latest| *latest = 0);
    }

    /// The body's last course that began by `time`.
    pub fn course_at(&self, body: u32, time: f64) -> Option<&Course> {
        let entry = |number: u64| self.courses.get(number.checked_sub(self.forgotten + 1)? as usize);
        let latest = entry(*self.latest.get(body as usize)?);
        std::iter::successors(latest, |(_, before)| entry(*before))
            .map(|(course, _)| course)
            .find(|course| course.motion.start <= time)
    }
}
