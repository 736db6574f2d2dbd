//! Bodies, the step, events and queries for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod body;
mod error;
mod event;
mod material;
mod settings;
mod shape;

pub use body::{Axis, Body, BodyId, Collides, Kind, Sink};
pub use carom_geometry::{Aabb, Mat3, MeshError, Pose, Quat, TriMesh, Vec3};
pub use carom_midphase::TreeKind;
pub use error::Error;
pub use event::{Event, EventKind, Impact, Touch, Warning};
pub use material::{Material, Pairing};
pub use settings::{Detection, Settings};
pub use shape::{Part, Shape, ShapeKind, TileMap};
