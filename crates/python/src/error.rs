//! Errors as Python's exceptions, with the messages that the command gives.

use pyo3::prelude::*;

pyo3::import_exception!(carom._errors, InputError);
pyo3::import_exception!(carom._errors, RunError);

pub type Result<T> = std::result::Result<T, Raised>;

/// What `?` makes of any of the errors that can arise here.
pub struct Raised(PyErr);

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<carom_io::Error> for Raised {
    fn from(error: carom_io::Error) -> Self {
        let message = error.to_string();
        Self(if error.is_bad_input() { InputError::new_err(message) } else { RunError::new_err(message) })
    }
}

impl From<carom::Error> for Raised {
    fn from(error: carom::Error) -> Self {
        carom_io::Error::from(error).into()
    }
}

/// An `InputError`.
pub fn refused(cause: impl std::fmt::Display) -> Raised {
    carom_io::Error::input(cause).into()
}
