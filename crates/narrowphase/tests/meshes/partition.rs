//! The BSP, against the mesh's own tree, which is itself held against brute force.

use crate::shapes::{KINDS, cuboid, grid, lattice_point, pose, seeded, sheet, torus, vector};
use carom_geometry::{Pose, TriMesh, Vec3};
use carom_narrowphase::bsp::Bsp;
use carom_narrowphase::mesh::{MeshTree, RayHit};
use std::f64::consts::TAU;
use std::sync::Arc;

/// One mesh of several, each moved by its pose and then scaled.
fn joined(parts: impl IntoIterator<Item = (TriMesh, Pose)>, scale: f64) -> Arc<MeshTree> {
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for (part, pose) in parts {
        faces.extend(part.faces().iter().map(|face| face.map(|i| i + vertices.len() as u32)));
        vertices.extend(part.vertices().iter().map(|&vertex| pose.to_world(vertex) * scale));
    }
    Arc::new(MeshTree::new(TriMesh::new(vertices, faces).unwrap(), KINDS[0]))
}

/// The first triangle on a segment that is solid on one side only.
fn first_change(mesh: &MeshTree, from: Vec3, to: Vec3) -> Option<RayHit> {
    let (mut start, is_solid) = (0.0, |time: f64| mesh.contains(from.lerp(&to, time)));
    loop {
        let hit = mesh.cast_ray(from.lerp(&to, start), to - from, 1.0 - start)?;
        let time = start + hit.time;
        if is_solid(time - 1e-9) != is_solid(time + 1e-9) {
            return Some(RayHit { time, ..hit });
        }
        start = time + 1e-9;
    }
}

#[test]
fn points_and_traces_match_the_tree() {
    let (mut inside, mut hits) = (0, 0);
    for seed in 0..24 {
        // A negative scale turns the mesh inside out.
        let (rng, scale) = (&mut seeded(seed), [1.0, -1.0, 1e-5, 1e5, 3.0][seed % 5]);
        let unmoved = Pose::default();
        let parts = match seed % 4 {
            0 => vec![(torus(30), if seed == 0 { unmoved } else { pose(rng, 0.3) })],
            1 => [0.6, 1.2, 2.3].map(|side| (cuboid(Vec3::repeat(side)), unmoved)).into(),
            2 => vec![(torus(9), pose(rng, 0.3)), (torus(7), pose(rng, 0.3))],
            _ => (0..30).map(|_| (cuboid(vector(rng, 1.0).abs()), pose(rng, 1.0))).collect(),
        };
        let mesh = joined(parts, scale);
        let bsp = Bsp::new(mesh.clone()).unwrap();
        for k in 0..4000 {
            let mut point = || scale * if k % 4 == 0 { lattice_point(rng) * 0.37 } else { vector(rng, 1.6) };
            let (from, to) = (point(), point());
            assert_eq!(bsp.contains(from), mesh.contains(from), "seed {seed}: {from}");
            let (found, truth) = (bsp.trace(from, to), first_change(&mesh, from, to));
            assert_eq!(found.is_some(), truth.is_some(), "seed {seed}: {from} {to}");
            if let Some((found, truth)) = found.zip(truth) {
                assert!((found.time - truth.time).abs() + (found.normal - truth.normal).norm() < 1e-9, "seed {seed}");
            }
            (inside, hits) = (inside + usize::from(bsp.contains(from)), hits + usize::from(found.is_some()));
        }
    }
    assert!(inside > 10_000 && hits > 30_000, "{inside} inside, {hits} hits");
}

#[test]
fn a_mesh_of_long_crossing_slivers_stays_within_the_budget_and_right() {
    let tangle = grid(40, true, |u, v| {
        let (around, along) = (TAU * (17.0 * u + 3.0 * v), TAU * (7.0 * u + 19.0 * v));
        Vec3::new(around.cos(), around.sin() * along.cos(), along.sin() + u * v)
    });
    let (mesh, rng) = (joined([(tangle, Pose::default())], 1.0), &mut seeded(0));
    let bsp = Bsp::new(mesh.clone()).unwrap();
    assert!(bsp.node_count() <= 32 * mesh.mesh().faces().len());
    for point in (0..2000).map(|_| vector(rng, 1.0)) {
        assert_eq!(bsp.contains(point), mesh.contains(point));
    }
}

#[test]
fn an_open_mesh_has_no_solid_and_a_bad_point_is_in_none() {
    assert!(Bsp::new(joined([(sheet(2), Pose::default())], 1.0)).is_none());
    let (bsp, nan) = (Bsp::new(joined([(torus(6), Pose::default())], 1.0)).unwrap(), Vec3::repeat(f64::NAN));
    assert!(!bsp.contains(nan) && bsp.trace(nan, Vec3::x()).is_none() && bsp.trace(Vec3::x(), Vec3::x()).is_none());
}
