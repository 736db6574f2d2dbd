//! Whole meshes whose vertices move in straight lines.

use super::{CcdError, Impact, Step, check, search};
use crate::triangle::{NEXT, touch};
use carom_geometry::{Aabb, Triangle, Vec3};
use carom_midphase::MorphTree;
use rustc_hash::FxHashSet;

/// A part of a mesh, by the indices that the mesh was made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// A vertex.
    Vertex(u32),
    /// The edge between two vertices.
    Edge([u32; 2]),
    /// A triangle.
    Face(u32),
}

/// The first touch between two meshes, or within one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshImpact {
    impact: Impact,
    features: [Feature; 2],
}

impl MeshImpact {
    /// When it happens.
    pub fn impact(&self) -> Impact {
        self.impact
    }

    /// What touches, in the order of the meshes: a vertex and a face, two edges, or two faces that start crossed.
    pub fn features(&self) -> [Feature; 2] {
        self.features
    }
}

/// A mesh that changes shape from step to step, such as cloth.
///
/// Make it once, then give it each step's vertices with [`set_step`](Self::set_step). That refits its tree and
/// allocates nothing. The tree's branches suit the shape it was made in, so make it anew if the mesh is rearranged
/// beyond recognition: an old tree is slower, never wrong.
///
/// ```
/// # use carom_geometry::Vec3;
/// # use carom_narrowphase::ccd;
/// let flat = [Vec3::zeros(), Vec3::x(), Vec3::y()];
/// let floor = ccd::DeformingMesh::new(&flat, &[[0, 1, 2]])?;
///
/// let before = flat.map(|vertex| vertex + Vec3::new(0.1, 0.1, 1.0));
/// let mut cloth = ccd::DeformingMesh::new(&before, &[[0, 1, 2]])?;
/// let after = [Vec3::new(0.1, 0.1, -1.0), before[1], before[2]];
/// cloth.set_step(&before, &after)?;
///
/// let found = cloth.first_impact(&floor).expect("one corner drops through the floor");
/// assert_eq!(found.features(), [ccd::Feature::Vertex(0), ccd::Feature::Face(0)]);
/// assert!((found.impact().time() - 0.5).abs() < 1e-12);
/// assert!(cloth.first_self_impact().is_none());
/// # Ok::<(), ccd::CcdError>(())
/// ```
#[derive(Clone, Debug)]
pub struct DeformingMesh {
    vertices: Vec<Step<Vec3>>,
    faces: Vec<Face>,
    tree: MorphTree,
}

/// A triangle. Each vertex and edge is owned by just one of the triangles that share it, so it is tested once.
#[derive(Clone, Copy, Debug)]
struct Face {
    corners: [u32; 3],
    owns_corner: [bool; 3],
    /// Edge `i` runs from corner `i` to the next.
    owns_edge: [bool; 3],
}

impl Face {
    fn own_vertices(&self) -> impl Iterator<Item = u32> + '_ {
        (0..3).filter(|&i| self.owns_corner[i]).map(|i| self.corners[i])
    }

    fn own_edges(&self) -> impl Iterator<Item = [u32; 2]> + '_ {
        (0..3).filter(|&i| self.owns_edge[i]).map(|i| [self.corners[i], self.corners[NEXT[i]]])
    }
}

impl DeformingMesh {
    /// A mesh that stays at `vertices`, in metres. Each of `faces` is three indices into them.
    ///
    /// # Errors
    /// If a face names a vertex that isn't there, or a coordinate isn't finite or is beyond 1e30 m.
    pub fn new(vertices: &[Vec3], faces: &[[u32; 3]]) -> Result<Self, CcdError> {
        check(vertices)?;
        if let Some(index) = faces.iter().position(|face| face.iter().any(|&i| i as usize >= vertices.len())) {
            return Err(CcdError::BadIndex(index));
        }
        let boxes: Vec<Aabb> = faces.iter().map(|face| bounds(vertices, face)).collect();
        let (mut seen_vertices, mut seen_edges) = (vec![false; vertices.len()], FxHashSet::default());
        let claim = |&corners: &[u32; 3]| Face {
            corners,
            owns_corner: corners.map(|i| !std::mem::replace(&mut seen_vertices[i as usize], true)),
            owns_edge: [0, 1, 2].map(|i| {
                let (from, to) = (corners[i], corners[NEXT[i]]);
                seen_edges.insert((from.min(to), from.max(to)))
            }),
        };
        let faces = faces.iter().map(claim).collect();
        Ok(Self { vertices: vertices.iter().copied().map(Step::still).collect(), faces, tree: MorphTree::new(&boxes) })
    }

    /// Sets where every vertex is at time 0 and at time 1, in metres.
    ///
    /// # Errors
    /// If a list has the wrong length, or a coordinate isn't finite or is beyond 1e30 m. The mesh is left as it was.
    pub fn set_step(&mut self, before: &[Vec3], after: &[Vec3]) -> Result<(), CcdError> {
        for list in [before, after] {
            if list.len() != self.vertices.len() {
                return Err(CcdError::VertexCount { expected: self.vertices.len(), given: list.len() });
            }
            check(list)?;
        }
        for (vertex, (&before, &after)) in self.vertices.iter_mut().zip(before.iter().zip(after)) {
            *vertex = Step::new(before, after);
        }
        self.tree.refit(|index| {
            let corners = &self.faces[index as usize].corners;
            [bounds(before, corners), bounds(after, corners)]
        });
        Ok(())
    }

    /// When this mesh first touches another, each moving through its own step.
    pub fn first_impact(&self, other: &Self) -> Option<MeshImpact> {
        let mut search = Search { meshes: [self, other], same_mesh: false, first: None };
        self.tree.earliest(&other.tree, |i, j, from| search.faces([i, j], from));
        search.first
    }

    /// When this mesh first touches itself.
    ///
    /// Parts that share a vertex index are joined, not touching. Separate vertices in one place do touch, so weld seams.
    pub fn first_self_impact(&self) -> Option<MeshImpact> {
        let mut search = Search { meshes: [self, self], same_mesh: true, first: None };
        self.tree.earliest_within(|i, j, from| search.faces([i, j], from));
        search.first
    }

    #[inline(always)]
    fn steps<const N: usize>(&self, indices: [u32; N]) -> [&Step<Vec3>; N] {
        std::array::from_fn(|i| &self.vertices[indices[i] as usize])
    }

    #[inline(always)]
    fn before(&self, corners: [u32; 3]) -> Triangle {
        let [p, q, r] = self.steps(corners);
        [p.before, q.before, r.before]
    }
}

#[inline(always)]
fn bounds(vertices: &[Vec3], &[p, q, r]: &[u32; 3]) -> Aabb {
    let [p, q, r] = [&vertices[p as usize], &vertices[q as usize], &vertices[r as usize]];
    let (lower, higher) = (|x: f64, y: f64| if x < y { x } else { y }, |x: f64, y: f64| if x > y { x } else { y });
    Aabb { min: p.zip_map(q, lower).zip_map(r, lower), max: p.zip_map(q, higher).zip_map(r, higher) }
}

struct Search<'a> {
    meshes: [&'a DeformingMesh; 2],
    same_mesh: bool,
    first: Option<MeshImpact>,
}

impl Search<'_> {
    fn until(&self) -> f64 {
        self.first.map_or(1.0, |first| first.impact.time)
    }

    fn keep(&mut self, found: Option<Impact>, features: [Feature; 2]) {
        self.first = found.map(|impact| MeshImpact { impact, features }).or(self.first);
    }

    #[inline(always)]
    fn joined(&self, vertex: u32, others: &[u32]) -> bool {
        self.same_mesh && others.contains(&vertex)
    }

    /// Tests what two triangles own. They are apart before `from`. Returns the earliest time so far.
    fn faces(&mut self, indices: [u32; 2], from: f64) -> Option<f64> {
        let [a, b] = self.meshes;
        let faces = [&a.faces[indices[0] as usize], &b.faces[indices[1] as usize]];
        for (own, other) in [(0, 1), (1, 0)] {
            for vertex in faces[own].own_vertices() {
                if !self.joined(vertex, &faces[other].corners) {
                    let ([step], face) =
                        (self.meshes[own].steps([vertex]), self.meshes[other].steps(faces[other].corners));
                    let mut features = [Feature::Face(indices[other]); 2];
                    features[own] = Feature::Vertex(vertex);
                    self.keep(search::vertex_face(step, face, self.until()), features);
                }
            }
        }
        for first in faces[0].own_edges() {
            for second in faces[1].own_edges() {
                if !self.joined(first[0], &second) && !self.joined(first[1], &second) {
                    let found = search::edge_edge(a.steps(first), b.steps(second), self.until());
                    self.keep(found, [Feature::Edge(first), Feature::Edge(second)]);
                }
            }
        }
        if from == 0.0 && self.until() > 0.0 && self.start_crossed(faces[0].corners, faces[1].corners) {
            self.keep(Some(Impact::AT_START), indices.map(Feature::Face));
        }
        self.first.map(|first| first.impact.time)
    }

    fn start_crossed(&self, first: [u32; 3], second: [u32; 3]) -> bool {
        let [a, b] = self.meshes;
        if !first.iter().any(|&vertex| self.joined(vertex, &second)) {
            return touch(&a.before(first), &b.before(second));
        }
        // Triangles with a corner in common cross if the far edge of one goes through the other.
        let pokes = |own: [u32; 3], other: [u32; 3]| {
            let free = |&[from, to]: &[u32; 2]| !other.contains(&from) && !other.contains(&to);
            let far_edge = (0..3).map(|i| [own[i], own[NEXT[i]]]).find(free);
            far_edge.is_some_and(|[from, to]| touch(&a.before(other), &a.before([from, to, to])))
        };
        pokes(first, second) || pokes(second, first)
    }
}
