//! What is due to happen, in order of time.

use serde::{Deserialize, Serialize};
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// At one instant, tasks are done in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Two colliders, of which one is a sensor or a sink, meet.
    Enter,
    /// Two colliders that were passing through each other are clear.
    Leave,
    /// Two solid colliders meet.
    Touch,
    /// The search for two colliders' next meeting goes on.
    Resume,
    /// A body's course ends, or what was checked of it does.
    Renew,
    /// A group takes its next substep.
    Substep,
}

/// A task is void if a body or group that it is about has had a new course since.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Due {
    pub time: f64,
    pub task: Task,
    /// Two colliders, or one body or group twice.
    pub about: [u32; 2],
    pub versions: [u32; 2],
}

impl Due {
    /// Times are never below zero, so their bits are in the same order.
    #[inline]
    fn key(&self) -> (u64, Task, [u32; 2], [u32; 2]) {
        (self.time.to_bits(), self.task, self.about, self.versions)
    }
}

impl Ord for Due {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Due {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// The heap asks only this. Times seldom tie, so its answer comes with no branch that could be guessed wrong.
    #[inline]
    fn le(&self, other: &Self) -> bool {
        let (own, theirs) = (self.time.to_bits(), other.time.to_bits());
        if own == theirs { self.cmp(other).is_le() } else { own < theirs }
    }
}

impl PartialEq for Due {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Due {}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Agenda {
    queue: BinaryHeap<Reverse<Due>>,
    /// How many tasks were left when the void ones were last cleared out.
    kept: usize,
}

impl Agenda {
    #[inline]
    pub fn push(&mut self, due: Due) {
        self.queue.push(Reverse(due));
    }

    /// Takes the first task, if it is wanted.
    #[inline]
    pub fn pop_if(&mut self, wanted: impl FnOnce(&Due) -> bool) -> Option<Due> {
        self.queue.peek().filter(|first| wanted(&first.0))?;
        self.queue.pop().map(|first| first.0)
    }

    /// Drops the void tasks once they may be most of the queue, so that far-off ones don't pile up, or `now`.
    #[inline]
    pub fn tidy(&mut self, now: bool, is_valid: impl Fn(&Due) -> bool) {
        if now || self.queue.len() > 5 * self.kept + 64 {
            self.queue.retain(|due| is_valid(&due.0));
            self.kept = self.queue.len();
        }
    }
}
