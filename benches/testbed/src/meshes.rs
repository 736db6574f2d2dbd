//! Meshes of any size and fineness.

use carom_world::{Shape, TriMesh, Vec3};
use std::f64::consts::TAU;

fn of_quads(vertices: Vec<Vec3>, quads: impl IntoIterator<Item = [u32; 4]>) -> Shape {
    let faces = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    let faces = faces.filter(|[a, b, c]: &[u32; 3]| a != b && b != c && c != a).collect();
    Shape::mesh(TriMesh::new(vertices, faces).unwrap()).unwrap()
}

/// A ring about z, whose tube is a fifth as thick as it is wide.
pub fn ring(radius: f64, around: u32, across: u32) -> Shape {
    let cells = || (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
    let vertex = |(i, j): (u32, u32)| {
        let (u, v) = (TAU * f64::from(i) / f64::from(around), TAU * f64::from(j) / f64::from(across));
        let ((y, x), (up, out)) = (libm::sincos(u), libm::sincos(v));
        Vec3::new((1.0 + 0.2 * out) * x, (1.0 + 0.2 * out) * y, 0.2 * up) * radius
    };
    let quad = |(i, j): (u32, u32)| {
        [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(a, b)| (i + a) % around * across + (j + b) % across)
    };
    of_quads(cells().map(vertex).collect(), cells().map(quad))
}

/// A part that is turned about z from an anticlockwise loop of `[radius, z]`.
pub fn lathed(profile: &[[f64; 2]], facets: u32) -> Shape {
    let count = profile.len() as u32;
    let cells = || (0..facets).flat_map(|i| (0..count).map(move |j| (i, j)));
    let vertex = |(i, j): (u32, u32)| {
        let ([radius, z], (y, x)) = (profile[j as usize], libm::sincos(TAU * f64::from(i) / f64::from(facets)));
        Vec3::new(radius * x, radius * y, z)
    };
    let index = |i: u32, j: u32| if profile[j as usize][0] == 0.0 { j } else { i * count + j };
    let quad =
        |(i, j): (u32, u32)| [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(a, b)| index((i + a) % facets, (j + b) % count));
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
