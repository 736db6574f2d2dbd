//! Bodies that keep their own clocks: in flight, rolling, driven or asleep.
//!
//! Each has a trajectory in closed form, and swept boxes that hold the next stretch of it. Whenever either is renewed,
//! the first touch with everything that the boxes overlap is predicted and queued. Nothing is done between events.

mod crossing;
mod look_ahead;
mod path;
mod predict;
mod sensors;
mod sieve;

pub(crate) use look_ahead::first_lookahead;
pub(crate) use path::twist_towards;

use crate::island::{Islands, Membership};
use crate::model::Model;
use crate::queue::{EventQueue, QueuedEvent, Task};
use crate::state::{State, View};
use carom_broadphase::SweepAndPrune;

/// What prediction reads and writes. It has the islands only to tell them of bodies that come near, and solves nothing.
pub(crate) struct Predictor<'a> {
    pub model: &'a Model,
    pub state: &'a mut State,
    pub islands: &'a mut Islands,
    pub queue: &'a mut EventQueue,
    pub broadphase: &'a mut SweepAndPrune,
    /// Working memory for the broadphase's answers.
    pub found: &'a mut Vec<u32>,
}

impl Predictor<'_> {
    #[inline]
    pub fn view(&self) -> View<'_> {
        self.state.view(self.model)
    }

    #[inline]
    pub fn membership(&mut self) -> Membership<'_> {
        Membership { model: self.model, state: self.state, islands: self.islands, queue: self.queue }
    }

    /// See [`Membership::detach`].
    pub fn detach(&mut self, body: u32) {
        let Self { model, state, islands, queue, broadphase, .. } = self;
        Membership { model, state, islands, queue }.detach(broadphase, body);
    }

    #[inline]
    pub fn is_valid(&self, event: &QueuedEvent) -> bool {
        is_valid(self.view(), self.islands, event)
    }
}

/// Whether the trajectories that an event was predicted on are still the present ones.
#[inline]
pub(crate) fn is_valid(view: View, islands: &Islands, event: &QueuedEvent) -> bool {
    let ([first, _], version) = (event.about, |body: u32| view.state.body(body).version);
    match event.task {
        Task::Substep => islands[first].version == event.versions[0],
        Task::Tumble => version(first) == event.versions[0] && view.trajectory(first).tumbles_at() == event.time,
        Task::Renew => version(first) == event.versions[0] && view.state.body(first).until == event.time,
        _ => view.model.bodies_of(event.about).map(version) == event.versions,
    }
}
