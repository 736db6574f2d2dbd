//! The compiled part of Carom's Python package, `carom._native`.
//!
//! The Python part gives the names, the defaults and the types. A scene or a body crosses as the JSON of a scene file,
//! so neither part knows its keys. Numbers in bulk cross as arrays, and reports as the package's own classes.
//! `_native.pyi` describes this side, and `stubtest` holds it to that.

mod arrays;
mod batch;
mod billiards;
mod ccd;
mod contact;
mod error;
mod fit;
mod hook;
mod joints;
mod names;
mod path;
mod query;
mod records;
mod robot;
mod run;
mod scene;
mod step;
mod work;
mod world;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::contact::{contact, motion_columns, read_mesh};
    #[pymodule_export]
    use crate::{batch::Batch, ccd::DeformingMesh, ccd::primitive_impacts};
    #[pymodule_export]
    use crate::{query::Query, scene::Scene, world::Shape, world::World};

    #[pymodule_export]
    use crate::{billiards::Game, billiards::Position, fit::fit, run::Played};

    #[pymodule_export]
    use crate::{path::PathChecker, robot::Robot, step::step_each};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, and gives its exit status.
    #[pyfunction]
    fn command(py: Python, words: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| carom_cli::main(words))
    }
}
