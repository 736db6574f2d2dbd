//! What each stage of the step costs.

use std::time::Instant;

/// The wall-clock seconds that each stage has taken since [`measure_costs`](crate::internal::measure_costs).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Costs {
    /// Flight, rolling and their impacts.
    pub events: f64,
    /// Finding the contacts of bodies in lasting contact.
    pub contacts: f64,
    /// Solving them.
    pub solver: f64,
    /// Checking that the solver's motions keep the promise.
    pub guard: f64,
    /// How many substeps were taken, by all islands together.
    pub substeps: u64,
    /// How many times the guard had one solved again.
    pub retries: u64,
    /// How many iterations the solver made over an island's contacts.
    pub iterations: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Stopwatch {
    pub costs: Costs,
    /// The end of the last lap, if it is running.
    pub lap: Option<Instant>,
}

impl Stopwatch {
    /// Starts a lap, if it is running, so that the time between steps is charged to no stage.
    pub fn restart_lap(&mut self) {
        self.lap = self.lap.map(|_| Instant::now());
    }

    /// Charges the time since the last lap to a stage.
    #[inline]
    pub fn charge(&mut self, stage: impl FnOnce(&mut Costs) -> &mut f64) {
        if let Some(lap) = &mut self.lap {
            let before = std::mem::replace(lap, Instant::now());
            *stage(&mut self.costs) += (*lap - before).as_secs_f64();
        }
    }
}
