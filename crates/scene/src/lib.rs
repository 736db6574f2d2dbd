//! Scene and mesh files, runs, results and batches for Carom.
//!
//! Everything that the `carom` command does is a call here, so that other front ends give the same results and the
//! same messages. This crate is internal to Carom and may change in any release. Depend on `carom`.

mod assets;
mod batch;
mod build;
mod contact;
mod description;
mod error;
pub mod limits;
pub mod look;
mod memory;
mod mesh;
mod output;
mod plot;
mod run;
mod scene;
mod setting;
mod sheet;
mod templates;
mod text;
mod watch;

pub use assets::Assets;
pub use batch::{Batch, BatchOptions, BatchSummary, Cases, ColumnGroup, Existing, Failure, Shard};
pub use build::PartLabel;
pub use contact::{Contact, ContactReport, Course, LeafSphere, MeshPair, Touch};
pub use description::{Stop, schema};
pub use error::{Error, ErrorKind, Result, Warned};
pub use mesh::{MeshReport, read_mesh};
pub use output::{DataFrame, OutputFile, Series, exit_without_drafts, is_standard_output};
pub use plot::Plot;
pub use run::{
    Actor, BodySummary, Meeting, NamedEvent, Overlap, Pot, Recorder, RunFiles, RunOptions, SceneReport, Schedule,
    ShotSummary, Simulation, Stats, Summary, Verification,
};
pub use scene::{Scene, is_scene_file};
pub use templates::Templates;
pub use watch::Watch;

/// The version of the scene format, and of the results that are written.
pub const FORMAT_VERSION: u32 = 1;

/// A hash that is the same on every machine, and long enough to stand for what it is of.
fn digest(bytes: &[u8]) -> u128 {
    twox_hash::XxHash3_128::oneshot(bytes)
}

/// The hash of two hashes, in order.
fn chain(first: u128, second: u128) -> u128 {
    digest([first.to_le_bytes(), second.to_le_bytes()].as_flattened())
}
