//! A closed mesh as a binary space partition.

use crate::error::finite;
use crate::{Error, TreeKind, TriMesh, Vec3};
use carom_narrowphase::bsp;
use carom_narrowphase::mesh::MeshTree;
use std::sync::Arc;

/// The solid that a closed mesh bounds, cut by planes into cells that are all solid or all empty.
///
/// It takes longer to build than a [`Shape::mesh`](crate::Shape::mesh). It is quicker at telling whether a point is
/// inside, and at tracing through a mesh that is made of large flat faces. Points are in the mesh's own axes.
#[derive(Clone, Debug)]
pub struct Bsp(bsp::Bsp);

/// Where a segment crosses the surface of a [`Bsp`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BspHit {
    /// The share of the segment that comes before, from 0 to 1.
    pub fraction: f64,
    /// In metres.
    pub point: Vec3,
    /// The unit normal, on the side that the segment came from.
    pub normal: Vec3,
}

impl Bsp {
    /// Partitions a closed mesh, which may face either way. A shell inside another is a hollow, and shells that
    /// overlap are one solid.
    pub fn new(mesh: TriMesh) -> Result<Self, Error> {
        finite("a vertex", mesh.bounds().min).and(finite("a vertex", mesh.bounds().max))?;
        let open = || Error::Invalid("a BSP needs a closed mesh that encloses some volume".into());
        bsp::Bsp::new(Arc::new(MeshTree::new(mesh, TreeKind::default()))).map(Self).ok_or_else(open)
    }

    /// Whether a point is in the solid. One on the surface may get either answer.
    pub fn contains(&self, point: impl Into<Vec3>) -> Result<bool, Error> {
        Ok(self.0.contains(finite("point", point.into())?))
    }

    /// Where a segment first passes into the solid, or out of it if it starts inside.
    pub fn trace(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> Result<Option<BspHit>, Error> {
        let (from, to) = (finite("from", from.into())?, finite("to", to.into())?);
        let hit = |bsp::Trace { time, normal }| BspHit { fraction: time, point: from.lerp(&to, time), normal };
        Ok(self.0.trace(from, to).map(hit))
    }
}
