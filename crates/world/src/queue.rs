//! The event queue: what is predicted to happen, in order of time.
//!
//! Events are never taken out when they stop being true. Each names the versions of the trajectories that it was
//! predicted on, and is skipped if one has changed by the time that it comes up.

use crate::tuning::events::{QUEUE_GROWTH, QUEUE_SLACK};
use serde::{Deserialize, Serialize};
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// What is to be done at an event. At one instant, tasks are done in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Two colliders, of which one is a sensor or a sink, meet.
    Enter,
    /// Two colliders that were passing through each other are clear.
    Leave,
    /// Two solid colliders meet.
    Touch,
    /// A tumbling body's spin is renewed.
    Tumble,
    /// The search for two colliders' next meeting goes on.
    Resume,
    /// A body's trajectory ends, or the part of it that was checked does.
    Renew,
    /// An island takes its next substep.
    Substep,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct QueuedEvent {
    pub time: f64,
    pub task: Task,
    /// Two colliders, or one body or island twice.
    pub about: [u32; 2],
    /// Those of the colliders' bodies, or of the body or island.
    pub versions: [u32; 2],
}

impl QueuedEvent {
    /// Times are never below zero, so their bits are in the same order.
    #[inline]
    fn key(&self) -> (u64, Task, [u32; 2], [u32; 2]) {
        (self.time.to_bits(), self.task, self.about, self.versions)
    }
}

impl Ord for QueuedEvent {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for QueuedEvent {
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

impl PartialEq for QueuedEvent {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for QueuedEvent {}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EventQueue {
    heap: BinaryHeap<Reverse<QueuedEvent>>,
    /// How many events were left when the void ones were last cleared out.
    kept: usize,
}

impl EventQueue {
    #[inline]
    pub fn push(&mut self, event: QueuedEvent) {
        self.heap.push(Reverse(event));
    }

    /// Takes the first event, if it is wanted.
    #[inline]
    pub fn pop_if(&mut self, wanted: impl FnOnce(&QueuedEvent) -> bool) -> Option<QueuedEvent> {
        self.heap.peek().filter(|first| wanted(&first.0))?;
        self.heap.pop().map(|first| first.0)
    }

    /// Drops the void events once they may be most of the queue, so that far-off ones don't pile up.
    #[inline]
    pub fn compact(&mut self, is_valid: impl Fn(&QueuedEvent) -> bool) {
        if self.heap.len() > QUEUE_GROWTH * self.kept + QUEUE_SLACK {
            self.heap.retain(|event| is_valid(&event.0));
            self.kept = self.heap.len();
        }
    }

    /// Every event, void or not, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &QueuedEvent> {
        self.heap.iter().map(|event| &event.0)
    }
}
