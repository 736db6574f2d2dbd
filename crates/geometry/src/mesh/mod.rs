//! Triangle meshes.

mod crossing;
mod interior;
mod nesting;
mod survey;
mod weld;
mod winding;

pub use interior::Interior;
pub use survey::Survey;

use crate::{Aabb, MassProperties, Triangle, Vec3};

/// Why vertices and faces are not a mesh.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// There are no triangles.
    #[error("the mesh has no faces")]
    Empty,
    /// The vertex with this index, from 0, has a coordinate that is NaN or infinite.
    #[error("vertex {0} is not finite")]
    NotFinite(usize),
    /// The triangle with this index, from 0, names a vertex that isn't there.
    #[error("triangle {0} names a vertex that doesn't exist")]
    BadIndex(usize),
}

/// A surface of triangles: open or closed, convex or not.
#[derive(Clone, Debug, PartialEq)]
pub struct TriMesh {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    bounds: Aabb,
}

impl TriMesh {
    /// A mesh whose triangles are `faces`, in that order, as indices into `vertices`.
    pub fn new(vertices: Vec<Vec3>, faces: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        if faces.is_empty() {
            return Err(MeshError::Empty);
        }
        if let Some(index) = vertices.iter().position(|vertex| !vertex.iter().all(|x| x.is_finite())) {
            return Err(MeshError::NotFinite(index));
        }
        if let Some(index) = faces.iter().position(|face| face.iter().any(|&i| i as usize >= vertices.len())) {
            return Err(MeshError::BadIndex(index));
        }
        let bounds = Aabb::of(faces.iter().flatten().map(|&i| vertices[i as usize]));
        Ok(Self { vertices, faces, bounds })
    }

    /// The vertices, in metres.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Each triangle's indices into [`Self::vertices`].
    pub fn faces(&self) -> &[[u32; 3]] {
        &self.faces
    }

    /// The corners of one triangle. It panics if there is no such triangle.
    #[inline]
    pub fn triangle(&self, index: u32) -> Triangle {
        let [a, b, c] = self.faces[index as usize];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    /// The corners of every triangle, in order.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle> + '_ {
        (0..self.faces.len() as u32).map(|index| self.triangle(index))
    }

    /// The box round the vertices that triangles use.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }
}

impl MassProperties {
    /// A mesh as a shell with unit mass for each unit of area, so that `mass` is the area.
    pub fn shell_of(mesh: &TriMesh) -> Self {
        Self::shell(mesh.triangles(), mesh.bounds.center())
    }
}
