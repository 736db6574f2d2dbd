//! Continuous collision of vertices, edges, triangles and meshes whose vertices move in straight lines.
//!
//! The module `carom::ccd` exports this, and states what it promises.

mod cubic;
mod deforming;
mod path;
mod search;

pub use deforming::{DeformingMesh, Feature, MeshImpact};

use crate::mesh::TouchKind;
use crate::triangle::{NEXT, touch};
use carom_geometry::Vec3;

/// The largest coordinate, in metres. The search takes sixth powers of lengths, which must not overflow.
const LARGEST: f64 = 1e30;

/// Where a vertex, an edge or a triangle is before a step and after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<T> {
    before: T,
    after: T,
}

impl<T: Copy> Step<T> {
    /// At `before` at time 0, and at `after` at time 1, in metres.
    pub fn new(before: T, after: T) -> Self {
        Self { before, after }
    }

    /// At `place` all through the step.
    pub fn still(place: T) -> Self {
        Self::new(place, place)
    }
}

impl<const N: usize> Step<[Vec3; N]> {
    #[inline(always)]
    fn vertices(&self) -> [Step<Vec3>; N] {
        std::array::from_fn(|i| Step::new(self.before[i], self.after[i]))
    }
}

/// A first touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    time: f64,
    kind: TouchKind,
}

impl Impact {
    const AT_START: Self = Self { time: 0.0, kind: TouchKind::AtStart };

    /// The share of the step, from 0 to 1. Nothing touches before it.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Whether the pair already touches or crosses before the step. The time is then 0.
    pub fn at_start(&self) -> bool {
        self.kind == TouchKind::AtStart
    }

    /// Whether the gap at this time is down to rounding. If not, the pair slid so closely for so long that the search
    /// stopped: the time is still safe, and the rest of the step can be asked about again.
    pub fn converged(&self) -> bool {
        self.kind != TouchKind::Unsure
    }
}

/// Why a query was refused. Vertices count from 0: through a mesh's list, or through the arguments in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CcdError {
    /// This vertex has a coordinate that is NaN or infinite.
    #[error("vertex {0} is not finite")]
    NotFinite(usize),
    /// This vertex has a coordinate beyond 1e30 m.
    #[error("vertex {0} has a coordinate beyond {LARGEST:e}")]
    TooFar(usize),
    /// This triangle names a vertex that isn't there.
    #[error("triangle {0} names a vertex that doesn't exist")]
    BadIndex(usize),
    /// A mesh was given a list of the wrong length.
    #[error("the mesh has {expected} vertices, but {given} were given")]
    VertexCount {
        /// How many the mesh was made with.
        expected: usize,
        /// How many the list has.
        given: usize,
    },
}

#[inline(always)]
fn check(vertices: &[Vec3]) -> Result<(), CcdError> {
    let usable = |v: &Vec3| (v.x.abs() <= LARGEST) & (v.y.abs() <= LARGEST) & (v.z.abs() <= LARGEST);
    match vertices.iter().position(|vertex| !usable(vertex)) {
        None => Ok(()),
        Some(index) if vertices[index].iter().all(|x| x.is_finite()) => Err(CcdError::TooFar(index)),
        Some(index) => Err(CcdError::NotFinite(index)),
    }
}

#[inline(always)]
fn check_steps<const N: usize>(vertices: [Step<Vec3>; N]) -> Result<(), CcdError> {
    check(&vertices.map(|vertex| vertex.before))?;
    check(&vertices.map(|vertex| vertex.after))
}

/// When a vertex first touches a triangle, on either side or on its rim.
///
/// # Errors
/// If a coordinate isn't finite, or is beyond 1e30 m.
pub fn vertex_face(vertex: Step<Vec3>, face: Step<[Vec3; 3]>) -> Result<Option<Impact>, CcdError> {
    let [p, q, r] = face.vertices();
    check_steps([vertex, p, q, r])?;
    Ok(search::vertex_face(&vertex, [&p, &q, &r], 1.0))
}

/// When two edges, each given by its ends, first touch.
///
/// # Errors
/// If a coordinate isn't finite, or is beyond 1e30 m.
pub fn edge_edge(a: Step<[Vec3; 2]>, b: Step<[Vec3; 2]>) -> Result<Option<Impact>, CcdError> {
    let ([p, q], [r, s]) = (a.vertices(), b.vertices());
    check_steps([p, q, r, s])?;
    Ok(search::edge_edge([&p, &q], [&r, &s], 1.0))
}

/// When two triangles first touch. Triangles that start crossed have an impact [at the start](Impact::at_start).
///
/// # Errors
/// If a coordinate isn't finite, or is beyond 1e30 m.
pub fn triangles(a: Step<[Vec3; 3]>, b: Step<[Vec3; 3]>) -> Result<Option<Impact>, CcdError> {
    let (first, second) = (a.vertices(), b.vertices());
    check_steps([first[0], first[1], first[2], second[0], second[1], second[2]])?;
    if touch(&a.before, &b.before) {
        return Ok(Some(Impact::AT_START));
    }
    // Triangles that start apart first meet corner to face, or edge to edge.
    let mut earliest: Option<Impact> = None;
    for pair in 0..15 {
        let (i, j, until) = (pair % 3, pair / 3, earliest.map_or(1.0, |impact| impact.time));
        let found = match j {
            3 => search::vertex_face(&first[i], second.each_ref(), until),
            4 => search::vertex_face(&second[i], first.each_ref(), until),
            _ => search::edge_edge([&first[i], &first[NEXT[i]]], [&second[j], &second[NEXT[j]]], until),
        };
        earliest = found.or(earliest);
    }
    Ok(earliest)
}
