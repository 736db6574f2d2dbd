//! Poses, motions, bounds, meshes and convex solids for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod aabb;
mod hull;
mod kd;
mod mass;
mod mesh;
mod motion;
mod pose;
mod solid;
mod triangle;
mod tuning;

pub use aabb::Aabb;
pub use hull::{Face, Grid, GridPoint, Hull, HullError, Polytope, farthest, highest_of_four};
pub use mass::MassProperties;
pub use mesh::{Interior, MeshError, Survey, TriMesh};
pub use motion::Motion;
pub use pose::{Frame, Mat3, Pose, Quat, Vec3, half_turn, perpendiculars, turn};
pub use solid::Solid;
pub use triangle::{Triangle, point_on_segment, point_on_triangle};
