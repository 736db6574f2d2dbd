//! The files and streams that results are written to.

mod draft;
mod file;
mod stream;

pub use draft::exit_without_drafts;
pub use file::{OutputFile, unwritable};
pub use stream::{is_standard_output, is_stream, open_stream};
