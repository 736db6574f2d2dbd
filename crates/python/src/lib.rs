//! The compiled part of Carom's Python package, `carom._native`.
//!
//! The Python part gives the names, the defaults and the types. What crosses between the two is JSON text for scenes
//! and reports, and arrays for numbers in bulk. `_native.pyi` describes this side, and `stubtest` holds it to that.

mod arrays;
mod batch;
mod ccd;
mod contact;
mod error;
mod hook;
mod names;
mod query;
mod scene;
mod work;
mod world;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{batch::Batch, ccd::DeformingMesh, ccd::primitive_impacts, contact::contact, contact::read_mesh};
    #[pymodule_export]
    use crate::{query::Query, scene::Scene, world::Shape, world::World};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, and gives its exit status.
    #[pyfunction]
    fn command(py: Python, words: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| carom_cli::main(words))
    }
}
