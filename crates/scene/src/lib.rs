//! Scene and mesh files, runs, results and batches for Carom.
//!
//! Everything that the `carom` command does is a call here, so that other front ends give the same results and the
//! same messages. This crate is internal to Carom and may change in any release. Depend on `carom`.

mod error;
pub mod limits;
mod mesh;
mod output;
mod text;

pub use error::{Error, ErrorKind, Result};
pub use mesh::{MeshReport, read_mesh};

/// The version of the scene format, and of the results that are written.
pub const FORMAT_VERSION: u32 = 1;
