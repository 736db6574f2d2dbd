//! Convex polyhedra.

use crate::{Aabb, MassProperties, Triangle, Vec3, perpendiculars};
use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use parry3d_f64::math::Vector;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Corners this close to a face's plane, as a share of the hull's size, are part of that face.
const FLATNESS: f64 = 1e-9;

/// One flat side of a [`Hull`].
#[derive(Clone, Debug)]
pub struct Face {
    /// The outward unit normal.
    pub normal: Vec3,
    /// Indices of the corners, anticlockwise from outside.
    pub corners: SmallVec<[u32; 4]>,
}

/// The convex hull of some points. It always has a volume.
#[derive(Clone, Debug)]
pub struct Hull {
    vertices: Vec<Vec3>,
    /// The vertices again, four at a time by coordinate, with the last repeated to fill a block.
    blocks: Vec<[[f64; 4]; 3]>,
    faces: Vec<Face>,
    faces_at: Vec<SmallVec<[u32; 8]>>,
    center: Vec3,
    reach: f64,
}

impl Hull {
    /// The hull of finite points, or `None` if they lie in one plane.
    pub fn new(points: &[Vec3]) -> Option<Self> {
        let bounds = Aabb::of(points.iter().copied());
        let (center, size) = (bounds.center(), bounds.size().norm());
        if points.len() < 4 || !(size > 0.0 && size.is_finite()) {
            return None;
        }
        // Parry's thresholds are absolute, so it is given the points centred and at unit size.
        let scaled: Vec<_> = points.iter().map(|p| (p - center) / size).map(|p| Vector::new(p.x, p.y, p.z)).collect();
        let (corners, triangles) = parry3d_f64::transformation::try_convex_hull(&scaled).ok()?;
        let bits = |p: &Vector| p.to_array().map(f64::to_bits);
        let originals: BTreeMap<_, _> = scaled.iter().map(bits).zip(points).collect();
        let restore = |p: &Vector| originals.get(&bits(p)).map_or(Vec3::from(p.to_array()) * size + center, |&&p| p);
        let vertices: Vec<Vec3> = corners.iter().map(restore).collect();

        let faces = merge_coplanar(&vertices, &triangles, FLATNESS * size);
        Self::of_faces(vertices, faces)
    }

    /// A convex polygon in the plane z = 0, anticlockwise and raised to a `height` above zero, or `None` if it has no
    /// area. The general method would need memory in the square of the number of corners.
    pub fn prism(polygon: &[Vec3], height: f64) -> Option<Self> {
        let flatness = FLATNESS * Aabb::of(polygon.iter().copied()).size().norm();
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
        let faces = [bottom, top].into_iter().chain((0..count).map(side)).collect();
        Self::of_faces(
            base.iter().copied().chain(base.iter().map(|corner| corner + Vec3::z() * height)).collect(),
            faces,
        )
    }

    fn of_faces(vertices: Vec<Vec3>, faces: Vec<Face>) -> Option<Self> {
        let bounds = Aabb::of(vertices.iter().copied());
        let (center, size) = (bounds.center(), bounds.size().norm());
        let mut faces_at = vec![SmallVec::new(); vertices.len()];
        for (index, face) in faces.iter().enumerate() {
            face.corners.iter().for_each(|&corner| faces_at[corner as usize].push(index as u32));
        }
        let reach = vertices.iter().map(|vertex| (vertex - center).norm()).fold(0.0, f64::max);
        let block = |four: &[Vec3]| [0, 1, 2].map(|axis| [0, 1, 2, 3].map(|lane| four[lane.min(four.len() - 1)][axis]));
        let hull = Self { blocks: vertices.chunks(4).map(block).collect(), vertices, faces, faces_at, center, reach };
        (hull.faces.len() >= 4 && hull.mass().mass > FLATNESS * size.powi(3)).then_some(hull)
    }

    /// The corners.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// The flat sides.
    pub fn faces(&self) -> &[Face] {
        &self.faces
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
        self.faces.iter().flat_map(move |face| {
            let corner = move |i: usize| self.vertices[face.corners[i] as usize];
            (2..face.corners.len()).map(move |i| [corner(0), corner(i - 1), corner(i)])
        })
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
        // A round hull has many faces and all are alike, so a thousand of them bound the cost.
        self.faces.iter().step_by(self.faces.len().div_ceil(1000)).map(width).fold(f64::INFINITY, f64::min)
    }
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

/// Grows polygons from the largest triangles first, since a sliver's own normal is mostly rounding.
fn merge_coplanar(vertices: &[Vec3], triangles: &[[u32; 3]], flatness: f64) -> Vec<Face> {
    let at = |index: u32| vertices[index as usize];
    let area = |index: usize| {
        let [a, b, c] = triangles[index].map(at);
        (b - a).cross(&(c - a))
    };
    let sides = |index: usize| [0, 1, 2].map(|i| (triangles[index][i], triangles[index][(i + 1) % 3]));
    let owner: BTreeMap<_, _> = (0..triangles.len()).flat_map(|index| sides(index).map(|side| (side, index))).collect();
    let mut order: Vec<usize> = (0..triangles.len()).collect();
    order.sort_by(|&a, &b| area(b).norm_squared().total_cmp(&area(a).norm_squared()));

    let (mut taken, mut faces) = (vec![false; triangles.len()], Vec::new());
    for seed in order {
        let Some(normal) = area(seed).try_normalize(0.0).filter(|_| !taken[seed]) else { continue };
        let in_plane = |corner: &u32| normal.dot(&(at(*corner) - at(triangles[seed][0]))).abs() <= flatness;
        let (mut open, mut corners) = (vec![seed], SmallVec::<[u32; 4]>::new());
        taken[seed] = true;
        while let Some(index) = open.pop() {
            corners.extend(triangles[index]);
            for &next in sides(index).iter().filter_map(|&(from, to)| owner.get(&(to, from))) {
                if !taken[next] && triangles[next].iter().all(in_plane) {
                    taken[next] = true;
                    open.push(next);
                }
            }
        }
        corners.sort_unstable();
        corners.dedup();
        faces.push(Face { normal, corners: outline(vertices, corners, normal) });
    }
    faces
}

/// The corners of a flat convex patch in anticlockwise order, by Andrew's monotone chain.
fn outline(vertices: &[Vec3], mut corners: SmallVec<[u32; 4]>, normal: Vec3) -> SmallVec<[u32; 4]> {
    let [across, up] = perpendiculars(normal);
    let at = |index: u32| vertices[index as usize];
    corners.sort_by(|&a, &b| {
        let step = at(a) - at(b);
        (at(a).dot(&across).total_cmp(&at(b).dot(&across))).then(step.dot(&up).total_cmp(&0.0))
    });
    let mut outline = SmallVec::<[u32; 4]>::new();
    for _lower_then_upper in 0..2 {
        let base = outline.len();
        for &corner in &corners {
            while let [.., before, last] = outline[base..]
                && (at(last) - at(before)).cross(&(at(corner) - at(last))).dot(&normal) < 0.0
            {
                outline.pop();
            }
            outline.push(corner);
        }
        outline.pop();
        corners.reverse();
    }
    outline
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
        assert!(Hull::new(&[Vec3::zeros(), Vec3::x(), Vec3::y(), Vec3::new(1.0, 1.0, 0.0)]).is_none());
        assert!(Hull::new(&[0.0, 1.0, 2.0, 3.0].map(|x| Vec3::x() * x)).is_none());
        assert!(Hull::new(&[Vec3::x(); 5]).is_none());
    }
}
