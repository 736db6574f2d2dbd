//! Surfaces stretched over grids of points. Trigonometry is `libm`'s, so that every platform writes the same files.

use carom_geometry::{TriMesh, Triangle, Vec3};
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

/// Vertices of which those that round alike are one.
#[derive(Default)]
struct Welder {
    vertices: Vec<Vec3>,
    known: HashMap<[i64; 3], u32>,
}

impl Welder {
    fn vertex(&mut self, point: Vec3) -> u32 {
        let steps = point.map(|x| (x * STEPS_PER_METRE).round() as i64);
        *self.known.entry(steps.into()).or_insert_with(|| {
            self.vertices.push(steps.map(|x| x as f64 / STEPS_PER_METRE));
            self.vertices.len() as u32 - 1
        })
    }

    fn mesh(self, faces: impl Iterator<Item = [u32; 3]>) -> TriMesh {
        let faces = faces.filter(|[a, b, c]| a != b && b != c && c != a);
        TriMesh::new(self.vertices, faces.collect()).expect("finite points make a mesh")
    }
}

/// Joins each row of points to the next. It faces along (next row) x (next point in a row).
///
/// Equal points become one vertex, so a repeated row closes a seam, and a row of one repeated point caps an end.
pub fn loft(rows: impl Iterator<Item = Vec<Vec3>>) -> TriMesh {
    let mut welder = Welder::default();
    let grid: Vec<Vec<u32>> = rows.map(|row| row.into_iter().map(|point| welder.vertex(point)).collect()).collect();
    let faces = grid
        .windows(2)
        .flat_map(|rows| rows[0].windows(2).zip(rows[1].windows(2)))
        .flat_map(|(near, far)| [[near[0], far[0], far[1]], [near[0], far[1], near[1]]]);
    welder.mesh(faces)
}

fn of_triangles(triangles: impl Iterator<Item = Triangle>) -> TriMesh {
    let mut welder = Welder::default();
    let faces: Vec<_> = triangles.map(|corners| corners.map(|corner| welder.vertex(corner))).collect();
    welder.mesh(faces.into_iter())
}

/// Several surfaces as one mesh.
pub fn joined<const N: usize>(meshes: [TriMesh; N]) -> TriMesh {
    of_triangles(meshes.iter().flat_map(TriMesh::triangles))
}

/// A mesh that is turned a quarter about x, so that what was along z is along -y.
pub fn laid_down(mesh: &TriMesh) -> TriMesh {
    of_triangles(mesh.triangles().map(|corners| corners.map(|corner| Vec3::new(corner.x, -corner.z, corner.y))))
}

/// A plate between two heights. Its outline goes anticlockwise, and any holes after it go clockwise.
pub fn extrude(loops: &[Vec<Vec3>], [bottom, top]: [f64; 2]) -> TriMesh {
    let (points, mut cap) = (loops.concat(), Vec::<u32>::new());
    let holes: Vec<u32> = (1..loops.len()).map(|hole| loops[..hole].concat().len() as u32).collect();
    let flat: Vec<_> = points.iter().map(|point| [point.x, point.y]).collect();
    earcut::Earcut::new().earcut(flat.iter().copied(), &holes, &mut cap);
    earcut::refine(&mut cap, &flat);
    let at = |point: Vec3, z: f64| point.xy().push(z);
    let caps = cap.as_chunks().0.iter().map(|face: &[u32; 3]| face.map(|corner| points[corner as usize]));
    let caps =
        caps.flat_map(|[p, q, r]| [[p, q, r].map(|point| at(point, top)), [r, q, p].map(|point| at(point, bottom))]);
    let sides = loops.iter().flat_map(|points| points.iter().zip(points.iter().cycle().skip(1)));
    let walls = sides
        .flat_map(|(&p, &q)| [[at(p, bottom), at(q, bottom), at(q, top)], [at(p, bottom), at(q, top), at(p, top)]]);
    of_triangles(caps.chain(walls))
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
