//! Shapes and random numbers for the tests.

use carom::{Body, BodyId, BodyState, EventKind, Kind, Material, Quat, Settings, Shape, TriMesh, Vec3, World};
use rand::{RngExt, SeedableRng};
use std::f64::consts::TAU;

pub struct Random(rand_pcg::Pcg64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(rand_pcg::Pcg64::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..=high)
    }

    pub fn log_between(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.0.random_bool(share)
    }

    pub fn vector(&mut self, low: f64, high: f64) -> Vec3 {
        Vec3::from_fn(|_, _| self.between(low, high))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.vector(-1.0, 1.0).normalize()
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(self.direction() * self.between(0.0, 3.2))
    }
}

fn of_quads(vertices: Vec<Vec3>, quads: impl IntoIterator<Item = [u32; 4]>) -> Shape {
    let faces = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Shape::mesh(TriMesh::new(vertices, faces).unwrap()).unwrap()
}

/// A ring about z, whose tube is a fifth as thick as it is wide.
pub fn ring(radius: f64, around: u32, across: u32) -> Shape {
    let cells = || (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
    let vertex = |(i, j): (u32, u32)| {
        let (u, v) = (TAU * f64::from(i) / f64::from(around), TAU * f64::from(j) / f64::from(across));
        Vec3::new((1.0 + 0.2 * v.cos()) * u.cos(), (1.0 + 0.2 * v.cos()) * u.sin(), 0.2 * v.sin()) * radius
    };
    let quad = |(i, j): (u32, u32)| {
        [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(a, b)| (i + a) % around * across + (j + b) % across)
    };
    of_quads(cells().map(vertex).collect(), cells().map(quad))
}

/// A box of triangles, with or without its top.
pub fn mesh_box(size: Vec3, lid: bool) -> Shape {
    let vertex = |bits: u32| Vec3::from_fn(|axis, _| size[axis] * (f64::from(bits >> (2 - axis) & 1) - 0.5));
    let sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    of_quads((0..8).map(vertex).collect(), sides.into_iter().take(if lid { 6 } else { 5 }))
}

/// A square of triangles in the plane z = 0.
pub fn sheet(side: f64, cells: u32) -> Shape {
    let (row, at) = (cells + 1, |i: u32| side * (f64::from(i) / f64::from(cells) - 0.5));
    let corners = (0..cells * row).filter(|corner| corner % row < cells);
    of_quads(
        (0..row * row).map(|i| Vec3::new(at(i / row), at(i % row), 0.0)).collect(),
        corners.map(|i| [i, i + row, i + row + 1, i + 1]),
    )
}

pub fn weightless() -> World {
    World::new(Settings::default().gravity(Vec3::zeros())).unwrap()
}

pub fn elastic() -> Material {
    Material::default().friction(0.0).restitution(1.0)
}

pub fn floor() -> Body {
    Body::stationary(Shape::plane(Vec3::z()).unwrap())
}

pub fn ball(radius: f64) -> Body {
    Body::dynamic(Shape::sphere(radius).unwrap())
}

pub fn cube(kind: Kind, side: f64) -> Body {
    Body::new(kind, Shape::cuboid([side; 3]).unwrap())
}

pub fn state(world: &World, id: BodyId) -> BodyState {
    world.body(id).unwrap().state()
}

/// Those of the last step.
pub fn impact_times(world: &World) -> Vec<f64> {
    world.events().iter().filter(|event| matches!(event.kind, EventKind::Impact(_))).map(|event| event.time).collect()
}
