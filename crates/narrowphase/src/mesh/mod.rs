//! Queries on triangle meshes that have a tree. A mesh is a surface, with two sides.

mod apart;
mod ray;
mod spheres;
mod touch;
mod tree;

pub use apart::{Closest, crossing, distance};
pub use ray::RayHit;
pub use spheres::{LeafSpheres, LeafTouch, Sphere, first_leaf_touch};
pub use touch::{Touch, TouchKind, first_touch};
pub use tree::MeshTree;
