//! Convex polyhedra.
//!
//! The hull of some points is built and checked with exact predicates, as triangles. Those give its vertices, its mass
//! and its planes. Only its faces, which contact manifolds are clipped to, involve a tolerance.

mod check;
mod faces;
mod grid;
mod polytope;
mod quickhull;

pub(crate) use grid::orientation;
pub use grid::{Grid, GridPoint};
pub use polytope::Polytope;

use crate::tuning::{FACE_FLATNESS, FACE_FLATNESS_OF_THICKNESS, LEAST_HULL_VOLUME, PRISM_FLATNESS, THICKNESS_SAMPLES};
use crate::{Aabb, MassProperties, Triangle, Vec3};
use faces::LinkedTriangle;
use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use smallvec::SmallVec;

/// Why some points have no [`Hull`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HullError {
    /// They enclose no volume, or one that is only rounding.
    #[error("a hull needs at least four points that don't lie in one plane")]
    Flat,
    /// What was built lacks this property. No input is known to cause that.
    #[error("the hull that was built of these points is not {0}, which is a bug in Carom")]
    Unsound(&'static str),
}

/// One side of a [`Hull`] that is flat, or would be but for the rounding of its points.
#[derive(Clone, Debug)]
pub struct Face {
    /// The outward unit normal.
    pub normal: Vec3,
    /// Indices of the corners, anticlockwise from outside. A face that is no wider than that rounding has only two.
    pub corners: SmallVec<[u32; 4]>,
}

/// The convex hull of some points. It always has a volume.
#[derive(Clone, Debug)]
pub struct Hull {
    vertices: Vec<Vec3>,
    /// The vertices again, four at a time by coordinate, with the last repeated to fill a block.
    blocks: Vec<[[f64; 4]; 3]>,
    triangles: Vec<[u32; 3]>,
    /// The planes of the triangles, each as its outward unit normal and a vertex in it.
    planes: Vec<(Vec3, u32)>,
    faces: Vec<Face>,
    /// The faces that each vertex lies in.
    faces_at: Vec<SmallVec<[u32; 8]>>,
    center: Vec3,
    reach: f64,
}

impl Hull {
    /// The hull of finite points. Its vertices are some of those points, in the same order.
    pub fn new(points: &[Vec3]) -> Result<Self, HullError> {
        let bounds = Aabb::of(points.iter().copied());
        let size = Some(bounds.size().norm()).filter(|size| size.is_finite()).ok_or(HullError::Flat)?;
        let (vertices, triangles, planes) = exact_hull(points, &Grid::over(&bounds))?;
        let mut hull = Self::of_surface(vertices, triangles.iter().map(|triangle| triangle.corners).collect(), planes);

        let volume = Some(hull.mass().mass).filter(|&volume| volume > LEAST_HULL_VOLUME * size.powi(3));
        let area: f64 = hull.triangles().map(|[a, b, c]| 0.5 * (b - a).cross(&(c - a)).norm()).sum();
        let thickness = 2.0 * volume.ok_or(HullError::Flat)? / area;
        let flatness = (FACE_FLATNESS * size).min(FACE_FLATNESS_OF_THICKNESS * thickness);
        (hull.faces, hull.faces_at) = faces::merge(&hull.vertices, &triangles, flatness);
        Ok(hull)
    }

    /// A convex polygon in the plane z = 0, anticlockwise and raised to a `height` above zero, or `None` if it has no
    /// area. Its faces are known, so it needs no search for them.
    pub fn prism(polygon: &[Vec3], height: f64) -> Option<Self> {
        let flatness = PRISM_FLATNESS * Aabb::of(polygon.iter().copied()).size().norm();
        // The lowest in x and then in y is surely a corner. Points on a straight side are left out.
        let lower = |a: &usize, b: &usize| {
            polygon[*a].x.total_cmp(&polygon[*b].x).then(polygon[*a].y.total_cmp(&polygon[*b].y))
        };
        let first = (0..polygon.len()).min_by(lower)?;
        let (at, mut base) = (|step: usize| polygon[(first + step) % polygon.len()], vec![polygon[first]]);
        for step in 1..polygon.len() {
            let (from, corner, to) = (base[base.len() - 1], at(step), at(step + 1));
            if (corner - from).cross(&(to - corner)).z > flatness * (corner - from).norm().min((to - corner).norm()) {
                base.push(corner);
            }
        }
        let count = Some(base.len() as u32).filter(|&count| count >= 3)?;
        let side = |from: u32| {
            let to = (from + 1) % count;
            let normal = (base[to as usize] - base[from as usize]).cross(&Vec3::z()).normalize();
            Face { normal, corners: [from, to, to + count, from + count].into() }
        };
        let bottom = Face { normal: -Vec3::z(), corners: (0..count).rev().collect() };
        let top = Face { normal: Vec3::z(), corners: (count..2 * count).collect() };
        let faces: Vec<Face> = [bottom, top].into_iter().chain((0..count).map(side)).collect();
        let vertices: Vec<_> =
            base.iter().copied().chain(base.iter().map(|corner| corner + Vec3::z() * height)).collect();

        let (mut triangles, mut faces_at) = (Vec::new(), vec![SmallVec::new(); vertices.len()]);
        for (index, Face { corners, .. }) in (0..).zip(&faces) {
            triangles.extend(corners[1..].windows(2).map(|side| [corners[0], side[0], side[1]]));
            corners.iter().for_each(|&corner| faces_at[corner as usize].push(index));
        }
        let planes = faces.iter().map(|face| (face.normal, face.corners[0])).collect();
        let size = Aabb::of(vertices.iter().copied()).size().norm();
        let hull = Self { faces, faces_at, ..Self::of_surface(vertices, triangles, planes) };
        (hull.mass().mass > PRISM_FLATNESS * size.powi(3)).then_some(hull)
    }

    /// A hull that is yet to be given its faces.
    fn of_surface(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, planes: Vec<(Vec3, u32)>) -> Self {
        let center = Aabb::of(vertices.iter().copied()).center();
        let reach = vertices.iter().map(|vertex| (vertex - center).norm()).fold(0.0, f64::max);
        let block = |four: &[Vec3]| [0, 1, 2].map(|axis| [0, 1, 2, 3].map(|lane| four[lane.min(four.len() - 1)][axis]));
        let blocks = vertices.chunks(4).map(block).collect();
        Self { vertices, blocks, triangles, planes, faces: Vec::new(), faces_at: Vec::new(), center, reach }
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// The flat sides.
    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    /// The planes that the hull is behind, each as its outward unit normal and a point in it.
    pub fn planes(&self) -> impl Iterator<Item = (Vec3, Vec3)> + '_ {
        self.planes.iter().map(|&(normal, vertex)| (normal, self.vertices[vertex as usize]))
    }

    /// The centre and radius of a sphere that holds the hull.
    pub fn sphere(&self) -> (Vec3, f64) {
        (self.center, self.reach)
    }

    /// How far the hull reaches along `direction`.
    #[inline]
    pub fn height(&self, direction: Vec3) -> f64 {
        let (higher, mut best) = (|a: f64, b: f64| if a > b { a } else { b }, [f64::NEG_INFINITY; 4]);
        for [x, y, z] in &self.blocks {
            best =
                std::array::from_fn(|i| higher(x[i] * direction.x + y[i] * direction.y + z[i] * direction.z, best[i]));
        }
        higher(higher(best[0], best[2]), higher(best[1], best[3]))
    }

    /// The index of a corner that is farthest along `direction`.
    #[inline]
    pub fn farthest(&self, direction: Vec3) -> usize {
        dispatch!(Level::new(), simd => self.farthest_with(simd, direction))
    }

    /// As [`Self::farthest`], for a caller that has chosen its instructions. They don't change the answer.
    #[inline(always)]
    pub fn farthest_with<S: Simd>(&self, simd: S, direction: Vec3) -> usize {
        let mut indices = f64x4::load_array(simd, [0.0, 1.0, 2.0, 3.0]);
        let (mut best, mut winners) = (f64x4::splat(simd, f64::NEG_INFINITY), indices);
        for [x, y, z] in &self.blocks {
            let heights = f64x4::load_array_ref(simd, x) * direction.x
                + f64x4::load_array_ref(simd, y) * direction.y
                + f64x4::load_array_ref(simd, z) * direction.z;
            let higher = heights.simd_gt(best);
            (best, winners, indices) = (higher.select(heights, best), higher.select(indices, winners), indices + 4.0);
        }
        (winners.to_array()[highest_of_four(best.to_array())] as u32 as usize).min(self.vertices.len() - 1)
    }

    /// Among the faces at the corner that is farthest along `direction`, the one that faces most that way.
    pub fn face_towards(&self, direction: Vec3) -> &Face {
        let around = &self.faces_at[self.farthest(direction)];
        let (mut best, mut most) = (0, f64::NEG_INFINITY);
        for &face in around {
            let facing = self.faces[face as usize].normal.dot(&direction);
            best = std::hint::select_unpredictable(facing > most, face, best);
            most = if facing > most { facing } else { most };
        }
        &self.faces[best as usize]
    }

    /// The surface as triangles that face outwards.
    pub fn triangles(&self) -> impl Iterator<Item = Triangle> + '_ {
        self.triangles.iter().map(|corners| corners.map(|corner| self.vertices[corner as usize]))
    }

    /// The solid at density 1.
    pub fn mass(&self) -> MassProperties {
        MassProperties::enclosed(self.triangles(), self.center)
    }

    /// The least width across any face.
    pub fn thickness(&self) -> f64 {
        let width = |face: &Face| {
            let opposite = self.vertices[farthest(&self.vertices, -face.normal)];
            face.normal.dot(&(self.vertices[face.corners[0] as usize] - opposite))
        };
        let sampled = self.faces.iter().step_by(self.faces.len().div_ceil(THICKNESS_SAMPLES));
        sampled.map(width).fold(f64::INFINITY, f64::min)
    }
}

/// The vertices, the triangles and the planes of a hull.
type Surface = (Vec<Vec3>, Vec<LinkedTriangle>, Vec<(Vec3, u32)>);

/// Builds the hull of the points as they lie on a grid, checks it, and numbers what is left of it without gaps.
fn exact_hull(points: &[Vec3], grid: &Grid) -> Result<Surface, HullError> {
    let snapped: Vec<_> = points.iter().map(|&point| grid.snap(point)).collect();
    let (polytope, sources) = quickhull::quickhull(&snapped).ok_or(HullError::Flat)?;

    let (mut is_vertex, mut triangle_number) = (vec![false; points.len()], vec![0; polytope.slots.len()]);
    let corners = |triangle: u32| polytope.slots[triangle as usize].corners.map(|v| sources[v as usize] as usize);
    for (number, triangle) in (0..).zip(polytope.triangles()) {
        corners(triangle).into_iter().for_each(|point| is_vertex[point] = true);
        triangle_number[triangle as usize] = number;
    }
    let (mut vertices, mut vertex_number, mut others) = (Vec::new(), vec![0; points.len()], Vec::new());
    for (index, &point) in points.iter().enumerate() {
        if is_vertex[index] {
            vertex_number[index] = vertices.len() as u32;
            vertices.push(point);
        } else {
            others.push(snapped[index]);
        }
    }
    check::check(&polytope, &mut others)?;

    let (mut triangles, mut planes) = (Vec::new(), Vec::new());
    for triangle in polytope.triangles() {
        let corners = corners(triangle).map(|point| vertex_number[point]);
        let (neighbours, area) = (polytope.slots[triangle as usize].neighbours, polytope.area(triangle));
        // Of two neighbours that lie in exactly one plane, the earlier stands for both.
        if !(0..3).any(|edge| neighbours[edge] < triangle && polytope.fold(triangle, edge) == 0.0) {
            planes.push((area.normalize(), corners[0]));
        }
        triangles.push(LinkedTriangle { corners, neighbours: neighbours.map(|n| triangle_number[n as usize]), area });
    }
    Ok((vertices, triangles, planes))
}

/// The index of the first point that is farthest along `direction`.
#[inline]
pub fn farthest(points: &[Vec3], direction: Vec3) -> usize {
    let (mut best, mut height) = (0, f64::NEG_INFINITY);
    for (index, point) in points.iter().enumerate() {
        let along = point.x * direction.x + point.y * direction.y + point.z * direction.z;
        best = std::hint::select_unpredictable(along > height, index, best);
        height = if along > height { along } else { height };
    }
    best
}

/// The place of the first of the greatest, chosen without a branch.
#[inline(always)]
pub fn highest_of_four([p, q, r, s]: [f64; 4]) -> usize {
    let later = if s > r { s } else { r } > if q > p { q } else { p };
    std::hint::select_unpredictable(later, 2 + usize::from(s > r), usize::from(q > p))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lattice_makes_a_box_of_six_faces_at_any_scale() {
        for scale in [1e-4, 1.0, 1e4] {
            let point = |i: usize| Vec3::new((i % 3) as f64, (i / 3 % 3) as f64 * 2.0, (i / 9) as f64 * 3.0) * scale;
            let hull = Hull::new(&(0..27).map(point).collect::<Vec<_>>()).unwrap();
            assert_eq!(hull.faces().len(), 6);
            assert!((hull.mass().mass / scale.powi(3) - 48.0).abs() < 1e-12);
            assert!((hull.thickness() / scale - 2.0).abs() < 1e-12);
        }
    }

    #[test]
    fn a_prism_is_the_hull_of_its_two_ends() {
        let polygon =
            [[1.0, 0.0], [2.0, 0.0], [3.0, 1.0], [0.0, 2.0], [0.0, 1.0], [0.0, 0.0]].map(|[x, y]| Vec3::new(x, y, 0.0));
        let ends: Vec<_> = polygon.iter().flat_map(|&corner| [corner, corner + Vec3::z() * 0.5]).collect();
        let (prism, hull) = (Hull::prism(&polygon, 0.5).unwrap(), Hull::new(&ends).unwrap());
        assert!((prism.mass().inertia - hull.mass().inertia).norm() < 1e-12);
        assert_eq!(prism.faces().len(), hull.faces().len());
        assert!(hull.faces().iter().all(|face| prism.face_towards(face.normal).normal.dot(&face.normal) > 1.0 - 1e-12));
        assert!(Hull::prism(&polygon[3..], 0.5).is_none());

        let round = |step: u32| libm::sincos(std::f64::consts::TAU * f64::from(step) / 5e4);
        let disc: Vec<_> = (0..50_000).map(round).map(|(sin, cos)| Vec3::new(cos, sin, 0.0)).collect();
        assert!((Hull::prism(&disc, 1.0).unwrap().mass().mass - std::f64::consts::PI).abs() < 1e-7);
    }

    #[test]
    fn flat_points_have_no_hull() {
        assert!(Hull::new(&[Vec3::zeros(), Vec3::x(), Vec3::y(), Vec3::new(1.0, 1.0, 0.0)]).is_err());
        assert!(Hull::new(&[0.0, 1.0, 2.0, 3.0].map(|x| Vec3::x() * x)).is_err());
        assert!(Hull::new(&[Vec3::x(); 5]).is_err());
        assert_eq!(Hull::new(&[]).err(), Some(HullError::Flat));
    }
}
