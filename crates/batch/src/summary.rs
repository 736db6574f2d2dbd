//! What `carom batch` says at its end.

use super::ordered::Chunk;
use carom_io::readable::{counted, number};
use serde::Serialize;
use std::fmt::{self, Display};

/// How a batch went. It prints as a line, and serializes as `carom batch --json`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct BatchSummary {
    /// The version of this format.
    pub version: u32,
    /// The cases that were run.
    pub ran: u64,
    /// The rows that were kept from an earlier run.
    pub kept: u64,
    /// How many of the cases that were run failed.
    pub failed: u64,
    /// The first that did.
    pub first_failure: Option<Failure>,
    /// The time that it took, by the clock.
    pub seconds: f64,
}

/// A case that failed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// Its number.
    pub case: u64,
    /// Why, as in its row.
    pub error: String,
}

impl BatchSummary {
    pub(super) fn count(&mut self, chunk: Chunk) {
        self.ran += chunk.rows;
        self.failed += chunk.failures;
        self.first_failure = self.first_failure.take().or(chunk.first_failure);
    }
}

impl Display for BatchSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rate = self.ran as f64 / self.seconds;
        let rate = number(if rate < 100.0 { (rate * 100.0).round() / 100.0 } else { rate.round() });
        write!(f, "ran {} in {:.2} s, {rate} a second", counted(self.ran, "case", "cases"), self.seconds)?;
        if self.kept > 0 {
            write!(f, "; kept {} from before", self.kept)?;
        }
        if self.failed > 0 {
            write!(f, "; {} failed", self.failed)?;
        }
        writeln!(f)
    }
}
