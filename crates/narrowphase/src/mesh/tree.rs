//! A mesh together with its tree.

use super::seated::{inwards, offset};
use carom_geometry::{Frame, Interior, Survey, TriMesh, Triangle};
use carom_midphase::{Tree, TreeKind};
use std::sync::OnceLock;

/// A triangle mesh and the bounding-volume tree over its triangles.
#[derive(Clone, Debug)]
pub struct MeshTree {
    mesh: TriMesh,
    tree: Tree,
    kind: TreeKind,
    interior: OnceLock<Option<Interior>>,
    /// The mesh shrunk by a hair, and grown by one.
    offsets: [OnceLock<Option<Box<MeshTree>>>; 2],
}

impl MeshTree {
    /// Builds the tree, on every thread of the current rayon pool.
    pub fn new(mesh: TriMesh, kind: TreeKind) -> Self {
        Self { tree: Tree::of_mesh(&mesh, kind), mesh, kind, interior: OnceLock::new(), offsets: Default::default() }
    }

    /// The triangles.
    #[inline]
    pub fn mesh(&self) -> &TriMesh {
        &self.mesh
    }

    /// The tree, whose items are the triangles' indices.
    #[inline]
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Which volumes the tree is made of.
    pub fn kind(&self) -> TreeKind {
        self.kind
    }

    /// The inside, if the mesh is closed. It is found when it is first asked for.
    pub(crate) fn interior(&self) -> Option<&Interior> {
        self.interior.get_or_init(|| Survey::of(&self.mesh).interior).as_ref()
    }

    /// The same triangles a hair further in or out. They are made when they are first asked for.
    pub(super) fn offset(&self, outwards: bool) -> Option<&MeshTree> {
        let build = || {
            let distance = if outwards { -inwards(self) } else { inwards(self) };
            Some(Box::new(Self::new(offset(&self.mesh, distance)?, self.kind)))
        };
        build_once(&self.offsets[usize::from(outwards)], build).as_deref()
    }

    /// The corners of one triangle, moved by `frame`.
    #[inline]
    pub(super) fn placed_triangle(&self, index: u32, frame: &Frame) -> Triangle {
        let [p, q, r] = self.mesh.triangle(index);
        [frame.to_world(p), frame.to_world(q), frame.to_world(r)]
    }
}

/// A tree is built on several threads, and one that waits for the others may take up work that needs the same tree.
/// Holding the lock meanwhile would deadlock, so a tree may be built twice instead.
#[inline]
pub(crate) fn build_once<T>(place: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    place.get().unwrap_or_else(|| {
        let built = build();
        place.get_or_init(|| built)
    })
}
