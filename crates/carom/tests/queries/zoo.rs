//! Seeded shapes and worlds.

use carom::{Body, Material, Part, Pose, Quat, Shape, TileMap, TriMesh, Vec3, World};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::f64::consts::TAU;

/// How many kinds [`shape`] makes. The last is a plane.
pub const KINDS: usize = 11;

pub fn seeded(seed: usize) -> Pcg64 {
    Pcg64::seed_from_u64(seed as u64)
}

pub fn vector(rng: &mut Pcg64, size: f64) -> Vec3 {
    Vec3::from_fn(|_, _| rng.random_range(-size..size))
}

pub fn pose(rng: &mut Pcg64, size: f64) -> Pose {
    Pose::new(vector(rng, size), Quat::from_scaled_axis(vector(rng, 3.0)))
}

pub fn at(position: [f64; 3]) -> Pose {
    Pose::at(position)
}

/// A grid of squares whose corners are `place(u, v)`, for `u` and `v` from 0 to 1. If it `wraps`, it is closed.
pub fn quilt(cells: u32, wraps: bool, place: impl Fn(f64, f64) -> [f64; 3]) -> TriMesh {
    let (side, mut vertices, mut faces) = (cells + u32::from(!wraps), Vec::new(), Vec::new());
    for (i, j) in (0..side).flat_map(|i| (0..side).map(move |j| (i, j))) {
        vertices.push(place(f64::from(i) / f64::from(cells), f64::from(j) / f64::from(cells)).into());
        if i < cells && j < cells {
            let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(u, v)| (i + u) % side * side + (j + v) % side);
            faces.extend([[a, b, c], [a, c, d]]);
        }
    }
    TriMesh::new(vertices, faces).unwrap()
}

pub fn ring() -> TriMesh {
    quilt(5, true, |u, v| {
        let out = 0.6 + 0.3 * (TAU * v).cos();
        [out * (TAU * u).cos(), out * (TAU * u).sin(), 0.3 * (TAU * v).sin()]
    })
}

/// A shape about a metre across. A hull is a tetrahedron.
pub fn shape(rng: &mut Pcg64, kind: usize) -> Shape {
    let [a, b, c] = [(); 3].map(|()| rng.random_range(0.3..1.0));
    match kind % KINDS {
        0 => Shape::sphere(a),
        1 => Shape::cuboid([a, 2.0 * b, c]),
        2 => Shape::capsule(0.5 * a, b),
        3 => Shape::cylinder(a, b),
        4 => Shape::hull(&[Vec3::x() * a, Vec3::y() * b, Vec3::z() * c, Vec3::repeat(-0.5)]),
        5 => Shape::mesh(ring()),
        6 => Shape::mesh(quilt(3, false, |u, v| [u - 0.5, v - 0.5, a * u * v])),
        7 => {
            let corner = |i: u8| (TAU * f64::from(i) / 9.0, rng.random_range(0.2..1.0));
            let star: Vec<_> = (0..9).map(corner).map(|(angle, out)| [out * angle.cos(), out * angle.sin()]).collect();
            Shape::prism(&star, a)
        }
        8 => Shape::compound([0, 1, 7].map(|kind| {
            let Pose { position, rotation } = pose(rng, 0.6);
            Part::new(shape(rng, kind)).position(position).rotation(rotation)
        })),
        9 => {
            let tiles = (0..16).map(|i| rng.random_range(u32::from(i == 0)..3)).collect();
            Shape::tiles(TileMap::new(4, tiles, 0.3, a).legend(2u32, Material::named("ice")))
        }
        _ => Shape::plane([a, b, c]),
    }
    .unwrap()
}

/// Static bodies of every kind but planes, within `size` of the origin, on one of three layers each.
pub fn clutter(rng: &mut Pcg64, count: usize, size: f64) -> World {
    let mut world = World::default();
    for index in 0..count {
        let Pose { position, rotation } = pose(rng, size);
        let body = Body::stationary(shape(rng, index % (KINDS - 1))).position(position).rotation(rotation);
        world.add(body.layers(1 << (index % 3)).sensor(index % 7 == 6)).unwrap();
    }
    world
}
