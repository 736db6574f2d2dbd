//! Surfaces stretched over grids of points. Trigonometry is `libm`'s, so that every platform writes the same files.

use carom_geometry::{TriMesh, Vec3};
use std::collections::HashMap;
use std::f64::consts::TAU;

/// Coordinates are rounded to 0.01 mm, which keeps the files short.
const STEPS_PER_METRE: f64 = 1e5;

/// The point `turns` of the way round the z axis from +x.
pub fn polar(radius: f64, turns: f64, z: f64) -> Vec3 {
    let (sin, cos) = libm::sincos(TAU * turns.fract());
    Vec3::new(radius * cos, radius * sin, z)
}

/// The fractions from 0 to 1 in `steps` equal steps, with both ends.
pub fn fractions(steps: u32) -> impl Iterator<Item = f64> {
    (0..=steps).map(move |step| f64::from(step) / f64::from(steps))
}

/// Joins each row of points to the next. It faces along (next row) x (next point in a row).
///
/// Equal points become one vertex, so a repeated row closes a seam, and a row of one repeated point caps an end.
pub fn loft(rows: impl Iterator<Item = Vec<Vec3>>) -> TriMesh {
    let (mut vertices, mut known) = (Vec::new(), HashMap::new());
    let mut weld = |point: Vec3| {
        let steps = point.map(|x| (x * STEPS_PER_METRE).round() as i64);
        *known.entry(steps).or_insert_with(|| {
            vertices.push(steps.map(|x| x as f64 / STEPS_PER_METRE));
            vertices.len() as u32 - 1
        })
    };
    let grid: Vec<Vec<u32>> = rows.map(|row| row.into_iter().map(&mut weld).collect()).collect();
    let faces = grid
        .windows(2)
        .flat_map(|rows| rows[0].windows(2).zip(rows[1].windows(2)))
        .flat_map(|(near, far)| [[near[0], far[0], far[1]], [near[0], far[1], near[1]]])
        .filter(|[a, b, c]| a != b && b != c && c != a);
    TriMesh::new(vertices, faces.collect()).expect("a grid of finite points is a mesh")
}

/// Turns a profile of `[radius, z]` about the z axis. It faces outward where the profile rises.
pub fn lathe(profile: &[[f64; 2]], segments: u32) -> TriMesh {
    loft(fractions(segments).map(|turns| profile.iter().map(|&[radius, z]| polar(radius, turns, z)).collect()))
}

/// A round tube along a closed path, given as points with their tangents. No tangent may be along z.
pub fn tube(path: impl Iterator<Item = [Vec3; 2]>, radius: f64, sides: u32) -> TriMesh {
    loft(path.map(|[center, tangent]| {
        let outward = tangent.cross(&Vec3::z()).normalize();
        let up = outward.cross(&tangent).normalize();
        fractions(sides).map(|turns| polar(radius, turns, 0.0)).map(|p| center + outward * p.x + up * p.y).collect()
    }))
}
