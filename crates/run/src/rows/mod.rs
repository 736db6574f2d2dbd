//! Rows of results as CSV, JSON Lines or Parquet, or in memory. Trajectories and batches are both made of them.

mod frame;
mod layout;
mod parquet;

pub use frame::{DataFrame, Series};
pub use layout::{Cell, Column, Encoding, Layout, Row, Type};
pub use parquet::ParquetWriter;

/// The columns of a body's pose and velocities, in trajectories and in motion files.
pub const STATE_COLUMNS: [&str; 13] = ["x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"];
