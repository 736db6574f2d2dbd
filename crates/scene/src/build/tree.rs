//! The tree over a mesh's triangles, from the word and the depth that name it.

use crate::setting::{Setting, Value};
use carom::{TreeKind, TriMesh};
use carom_io::{Result, limits, refuse};

/// The kind of tree that a word such as `obb` names.
pub fn tree_named(word: &str) -> Result<TreeKind> {
    Value::typed(word).and_then(|word| TreeKind::read(&word)).map_err(|error| error.within("tree"))
}

/// The depth of a sphere octree if none is given: about ten triangles to a leaf, on a surface.
fn usual_depth(mesh: &TriMesh) -> u32 {
    (mesh.faces().len() / 8).max(4).ilog(4).min(TreeKind::MAX_DEPTH)
}

/// The tree of this `kind`, whose own depth counts for nothing, and this `depth`.
pub fn tree_kind(kind: Option<TreeKind>, depth: Option<u64>, mesh: &TriMesh) -> Result<TreeKind> {
    limits::TREE_DEPTH.check(depth.unwrap_or(0)).map_err(|error| error.within("depth"))?;
    match (kind.unwrap_or_default(), depth) {
        (TreeKind::Sphere { .. }, _) => Ok(TreeKind::Sphere { depth: depth.map_or(usual_depth(mesh), |it| it as u32) }),
        (_, Some(_)) => refuse!("only the tree \"sphere\" has a depth"),
        (kind, None) => Ok(kind),
    }
}
