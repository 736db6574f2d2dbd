//! Following and calling off long work from another thread.

use crate::{Error, ErrorKind, Result};
use carom_world::World;
use carom_world::internal::{Interrupt, interruptibly};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Shared between a run, a batch or a set of contact queries and whoever waits for it.
#[derive(Debug, Default)]
pub struct Watch {
    cancelled: Interrupt,
    done: AtomicU64,
    total: AtomicU64,
}

impl Watch {
    /// One that is not cancelled, with no work yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the work to stop soon, with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.raise();
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.is_raised()
    }

    /// Does `work`, in which a step of the world ends soon after a cancellation, even from within a long substep.
    pub fn over<T>(&self, world: &mut World, work: impl FnOnce(&mut World) -> T) -> T {
        interruptibly(world, &self.cancelled, work)
    }

    /// How much is done, and of how much: cases, motions, or milliseconds of simulated time.
    pub fn progress(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// Starts counting towards `total`.
    pub fn begin(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// Says how much more is done.
    pub fn advance(&self, by: u64) {
        self.done.fetch_add(by, Relaxed);
    }

    /// Says how much is done.
    pub fn reach(&self, done: u64) {
        self.done.store(done, Relaxed);
    }

    /// An error if the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::new(ErrorKind::Cancelled, "interrupted")) } else { Ok(()) }
    }
}
