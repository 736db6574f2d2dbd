//! Bodies, the step, events and queries for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod admit;
mod agenda;
mod body;
mod cast;
mod cluster;
mod collider;
mod costs;
mod course;
mod edit;
mod error;
mod event;
mod flight;
mod group;
mod history;
mod hit;
mod hook;
mod impact;
pub mod internal;
mod material;
mod model;
mod parting;
mod passing;
mod predict;
mod query;
mod rigid;
mod rolling;
mod sets;
mod settings;
mod shape;
mod sieve;
mod snapshot;
mod verify;
mod view;
mod world;

pub use body::{Axis, Body, BodyId, Collides, Kind, Sink};
pub use carom_geometry::{Aabb, Mat3, MeshError, Pose, Quat, TriMesh, Vec3};
pub use carom_midphase::TreeKind;
pub use error::Error;
pub use event::{Event, EventKind, Impact, Touch, Warning};
pub use hook::Meeting;
pub use material::{Material, Pairing};
pub use query::{Bsp, BspHit, HitKind, Nearest, Place, Query, RayHit, ShapeHit, Slide, Trace};
pub use settings::{Detection, Settings};
pub use shape::{Part, Shape, ShapeKind, TileMap};
pub use verify::Overlap;
pub use view::{BodyRef, BodyState, Status};
pub use world::{Stop, World};
