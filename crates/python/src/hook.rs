//! A Python function as a world's hook.

use crate::names::Names;
use crate::records::Records;
use carom::{Meeting, World};
use pyo3::prelude::*;
use std::sync::{Arc, Mutex, PoisonError};

/// Whether to drop the contact, and the friction and the restitution to give it.
type Verdict = (bool, Option<f64>, Option<f64>);

/// The first exception that the function has raised.
#[derive(Clone, Default)]
pub struct Failure(Arc<Mutex<Option<PyErr>>>);

impl Failure {
    fn with<T>(&self, act: impl FnOnce(&mut Option<PyErr>) -> T) -> T {
        act(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn has_happened(&self) -> bool {
        self.with(|error| error.is_some())
    }

    pub fn raise(&self) -> PyResult<()> {
        self.with(Option::take).map_or(Ok(()), Err)
    }
}

/// Has `function` called with each meeting. A contact about which it raises is left as it is.
pub fn set(world: &mut World, names: Arc<Names>, function: Py<PyAny>, failure: Failure) {
    world.set_hook(move |meeting: &mut Meeting| {
        let verdict = Python::attach(|py| {
            let shown = Records { py, names: &names }.meeting(meeting)?;
            function.call1(py, (&shown,))?;
            shown.call_method0(py, pyo3::intern!(py, "_verdict"))?.extract::<Verdict>(py)
        });
        match verdict {
            Ok((true, ..)) => meeting.ignore(),
            Ok((false, friction, restitution)) => {
                friction.into_iter().for_each(|friction| meeting.set_friction(friction));
                restitution.into_iter().for_each(|restitution| meeting.set_restitution(restitution));
            }
            Err(error) => failure.with(|first| _ = first.get_or_insert(error)),
        }
    });
}
