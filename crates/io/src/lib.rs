//! What all of Carom's tools need to read and write files: one type of error, the limits on input, text and CSV as
//! people save them, and output files that are whole or not there.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod error;
pub mod limits;
pub mod memory;
mod output;
pub mod readable;
mod sheet;
pub mod text;
mod watch;

pub use error::{Error, ErrorKind, Result, Warned, choose, quoted, suggestion};
pub use output::{OutputFile, exit_without_drafts, is_standard_output, is_stream, open_stream, unwritable};
pub use sheet::Sheet;
pub use watch::Watch;

/// The version of the scene format, and of the results that are written.
pub const FORMAT_VERSION: u32 = 1;

/// A hash that is the same on every machine, and long enough to stand for what it is of.
pub fn digest(bytes: &[u8]) -> u128 {
    twox_hash::XxHash3_128::oneshot(bytes)
}

/// The hash of two hashes, in order.
pub fn chain(first: u128, second: u128) -> u128 {
    digest([first.to_le_bytes(), second.to_le_bytes()].as_flattened())
}
