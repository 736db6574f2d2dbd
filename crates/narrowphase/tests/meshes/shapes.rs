//! Seeded shapes and placements.

use carom_geometry::{Pose, TriMesh, Triangle, Vec3, turn};
use carom_midphase::TreeKind;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::f64::consts::TAU;

pub const KINDS: [TreeKind; 3] = [TreeKind::Obb, TreeKind::Aabb, TreeKind::Sphere { depth: 3 }];

pub fn seeded(seed: usize) -> Pcg64 {
    Pcg64::seed_from_u64(seed as u64)
}

pub fn vector(rng: &mut Pcg64, size: f64) -> Vec3 {
    Vec3::from_fn(|_, _| rng.random_range(-1.0..1.0) * size)
}

pub fn pose(rng: &mut Pcg64, size: f64) -> Pose {
    Pose::new(vector(rng, size), turn(vector(rng, 3.0)))
}

/// A point with small whole coordinates. Such points are often equal, collinear or coplanar.
pub fn lattice_point(rng: &mut Pcg64) -> Vec3 {
    Vec3::from_fn(|_, _| f64::from(rng.random_range(-2..=2)))
}

/// A triangle that is now and then a sliver, a line or a point.
pub fn triangle(rng: &mut Pcg64, center: Vec3, size: f64) -> Triangle {
    let [p, q, r] = [(); 3].map(|()| center + vector(rng, size));
    match rng.random_range(0..10) {
        0 => [p, p, p],
        1 => [p, q, q],
        2 => [p, q, p.lerp(&q, 0.3)],
        3 => [p, q, p.lerp(&q, 0.6) + vector(rng, 1e-5 * size)],
        _ => [p, q, r],
    }
}

/// Loose triangles within about `size` of the origin.
pub fn soup(rng: &mut Pcg64, count: u32, size: f64) -> TriMesh {
    let mut vertices = Vec::new();
    for _ in 0..count {
        let center = vector(rng, size);
        vertices.extend(triangle(rng, center, 0.4 * size));
    }
    TriMesh::new(vertices, (0..count).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect()).unwrap()
}

/// A grid of `cells` by `cells` squares whose corners are `place(u, v)`, for `u` and `v` from 0 to 1.
/// If it `wraps`, the last row and column are the first.
pub fn grid(cells: u32, wraps: bool, place: impl Fn(f64, f64) -> Vec3) -> TriMesh {
    let side = cells + u32::from(!wraps);
    let share = |i: u32| f64::from(i) / f64::from(cells);
    let vertices = (0..side * side).map(|k| place(share(k / side), share(k % side))).collect();
    let at = |i: u32, j: u32| i % side * side + j % side;
    let squares = (0..cells * cells).map(|k| (k / cells, k % cells));
    let faces = squares
        .flat_map(|(i, j)| [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]]);
    TriMesh::new(vertices, faces.collect()).unwrap()
}

/// A unit square about the origin, in the plane z = 0.
pub fn sheet(cells: u32) -> TriMesh {
    grid(cells, false, |u, v| Vec3::new(u - 0.5, v - 0.5, 0.0))
}

/// A ring about the z axis, of radius 1, with a tube of radius 0.4.
pub fn torus(cells: u32) -> TriMesh {
    grid(cells, true, |u, v| {
        let radius = 1.0 + 0.4 * (TAU * v).cos();
        Vec3::new(radius * (TAU * u).cos(), radius * (TAU * u).sin(), 0.4 * (TAU * v).sin())
    })
}

/// A box about the origin with these full lengths.
pub fn cuboid(size: Vec3) -> TriMesh {
    let corner = |bits: u32| Vec3::from_fn(|i, _| size[i] * (f64::from(bits >> i & 1) - 0.5));
    let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let faces = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    TriMesh::new((0..8).map(corner).collect(), faces.collect()).unwrap()
}
