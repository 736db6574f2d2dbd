//! Calling off a long search from another thread.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Work goes on for this long after an interrupt is raised. Most reaches a place where it can stop with nothing lost
/// well within that time, and a person hardly notices the wait.
const GRACE: Duration = Duration::from_millis(250);

/// A flag that one thread raises, and that long loops on others heed. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<OnceLock<Instant>>);

impl Interrupt {
    /// Asks the work to stop. It can't be taken back.
    pub fn raise(&self) {
        self.0.get_or_init(Instant::now);
    }

    /// Whether the work is to stop where it can do so with nothing lost.
    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.get().is_some()
    }

    /// Whether the work is to stop at once. A search then gives an answer that is safe, but of no use.
    #[inline]
    pub fn is_due(&self) -> bool {
        self.0.get().is_some_and(|raised| raised.elapsed() > GRACE)
    }
}
