//! Finding out that there is the memory for a piece of work before it begins.
//!
//! Rust ends the program when an allocation fails. So work whose size the input decides first asks the system for as
//! much as it will need, and gives it back untouched. That sees a cap on the address space, as `ulimit -v` and batch
//! schedulers set, and a need far past what the machine has.

use crate::{Error, Result};
use std::cell::Cell;
use std::collections::TryReserveError;
use std::fmt::Display;

/// In bytes: small needs are added up to this much before the system is asked, so that a batch's cases seldom ask.
const BETWEEN_TRIALS: usize = 8 << 20;
/// In bytes: what must be left for those, and for all the small things that no estimate counts.
const SPARE: usize = 64 << 20;

thread_local! {
    /// The sum of the needs that have passed since the last trial.
    static UNTRIED: Cell<usize> = const { Cell::new(0) };
}

/// Fails unless there is the memory for `count` things of `each` bytes. `task` ends the words "there isn't the memory".
///
/// The sizes that callers give are the growth of the address space, as measured on large inputs and rounded up.
pub fn check(count: usize, each: usize, task: impl Display) -> Result<()> {
    let (bytes, mut trial) = (count.saturating_mul(each), Vec::<u8>::new());
    let untried = UNTRIED.take().saturating_add(bytes);
    if untried < BETWEEN_TRIALS {
        UNTRIED.set(untried);
        return Ok(());
    }
    if trial.try_reserve_exact(bytes.saturating_add(SPARE)).is_err() {
        let megabytes = bytes.saturating_add(SPARE).div_ceil(1_000_000);
        return Err(Error::failure(format_args!(
            "there isn't the memory {task}, which takes about {megabytes} MB more"
        )));
    }
    // The optimiser may otherwise leave out an allocation that nothing uses.
    std::hint::black_box(&trial);
    Ok(())
}

/// Adds to a list whose final length isn't known beforehand.
pub fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    list.try_reserve(1)?;
    list.push(item);
    Ok(())
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::failure("there isn't the memory to hold it all")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_that_no_machine_meets_is_a_failure_with_its_size() {
        let error = check(1 << 30, 1 << 30, "for this").unwrap_err();
        assert_eq!(error.cause(), "there isn't the memory for this, which takes about 1152921504674 MB more");
        assert_eq!(check(1000, 1000, "for this"), Ok(()));
    }
}
