//! Queries on triangle meshes that have a tree.

mod tree;

pub use tree::MeshTree;
