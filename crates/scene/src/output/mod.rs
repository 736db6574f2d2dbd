//! Writing results.

mod file;
mod frame;
mod parquet;
pub(crate) mod readable;
mod rows;

pub use file::OutputFile;
pub(crate) use file::{is_stream, unwritable};
pub use frame::{DataFrame, Series};
pub(crate) use parquet::ParquetWriter;
pub(crate) use rows::{Cell, Column, Encoding, Layout, Row, Type};

/// The columns of a body's pose and velocities, in trajectories and in motion files.
pub(crate) const STATE_COLUMNS: [&str; 13] =
    ["x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"];
