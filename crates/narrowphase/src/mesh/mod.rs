//! Queries on triangle meshes that have a tree. A mesh is a surface, with two sides.

mod apart;
mod neighbours;
mod ray;
mod revolved;
mod seated;
mod spheres;
mod touch;
mod tree;

pub use apart::{Closest, crossing, distance};
pub(crate) use neighbours::Neighbours;
pub use ray::RayHit;
pub use seated::{Seated, Start};
pub use spheres::{LeafSpheres, LeafTouch, Sphere, first_leaf_touch};
pub(crate) use touch::sweep_meshes;
pub use touch::{Touch, TouchKind, first_touch};
pub use tree::MeshTree;
pub(crate) use tree::build_once;
