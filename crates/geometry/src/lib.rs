//! Poses, motions, bounds, meshes and convex solids for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod aabb;
mod mass;
mod mesh;
mod motion;
mod pose;

pub use aabb::Aabb;
pub use mass::MassProperties;
pub use mesh::{MeshError, TriMesh, Triangle};
pub use motion::Motion;
pub use pose::{Frame, Mat3, Pose, Quat, Vec3, perpendiculars, turn};
