//! Writing results.

mod draft;
mod file;
mod frame;
mod parquet;
pub(crate) mod readable;
mod rows;
mod stream;

pub use draft::exit_without_drafts;
pub use file::OutputFile;
pub(crate) use file::unwritable;
pub use frame::{DataFrame, Series};
pub(crate) use parquet::ParquetWriter;
pub(crate) use rows::{Cell, Column, Encoding, Layout, Row, Type};
pub use stream::is_standard_output;
pub(crate) use stream::{is_stream, open_stream};

/// The columns of a body's pose and velocities, in trajectories and in motion files.
pub(crate) const STATE_COLUMNS: [&str; 13] =
    ["x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"];
