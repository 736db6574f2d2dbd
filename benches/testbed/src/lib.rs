//! The shapes and worlds that Carom's tests and benchmarks share.
//!
//! Their hashes are pinned, so everything here takes its transcendental functions from `libm`, which gives the same
//! bits on every platform.

pub mod benchmark;
mod mechanisms;
mod meshes;
mod random;
pub mod stress;

pub use meshes::{lathed, mesh_box, ring, sheet};
pub use random::Random;
