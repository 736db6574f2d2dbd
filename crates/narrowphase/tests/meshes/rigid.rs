//! The first touch of rigidly moving meshes.

use crate::shapes::{KINDS, cuboid, lattice_point, pose, seeded, sheet, soup, torus, triangle, vector};
use crate::twin::{feature_distance, mesh_distance, placed, triangle_distance};
use carom_geometry::{Motion, Pose, TriMesh, Vec3, turn};
use carom_midphase::TreeKind;
use carom_narrowphase::mesh::{LeafSpheres, MeshTree, Touch, TouchKind, first_leaf_touch, first_touch};
use rand_pcg::Pcg64;
use std::f64::consts::TAU;

/// Two bodies of about this size that pass each other within a second. Every third pair has both thrown and turning.
fn passing(rng: &mut Pcg64, seed: usize, size: f64) -> [Motion; 2] {
    let (heading, spin) = (vector(rng, 1.0).normalize() * size, [0.0, 2.0, 12.0, 0.1][seed % 4]);
    let start = pose(rng, size);
    let b =
        Motion::steady(Pose { position: start.position - heading * 4.0, ..start }, heading * 8.0, vector(rng, spin));
    let thrown = Motion {
        pivot: vector(rng, 0.5 * size),
        acceleration: vector(rng, size),
        ..Motion::steady(pose(rng, 0.1 * size), vector(rng, size), vector(rng, spin))
    };
    [if seed.is_multiple_of(3) { thrown } else { Motion::still(Pose::default()) }, b]
}

/// Conservative advancement by the brute-force distance: a time at which the gap is under `close`, with none before.
fn advance_slowly(motions: &[Motion; 2], reach: f64, close: f64, gap_at: impl Fn(f64) -> f64) -> Option<f64> {
    let speed = |motion: &Motion| motion.velocity.norm() + motion.acceleration.norm() + motion.spin.norm() * reach;
    let mut time = 0.0;
    while time <= 1.0 {
        let gap = gap_at(time);
        if gap < close {
            return Some(time);
        }
        time += gap / (speed(&motions[0]) + speed(&motions[1]));
    }
    None
}

#[test]
fn first_touch_is_never_late_and_names_triangles_that_touch() {
    let mut hits = 0;
    for seed in 0..120 {
        let (rng, size) = (&mut seeded(seed), [1.0, 1e-4, 1e4, 1.0, 7.0][seed % 5]);
        let [a, b] = [seed, seed / 3].map(|kind| MeshTree::new(soup(rng, 12, size), KINDS[kind % 3]));
        let motions = passing(rng, seed, size);
        let at = |time| [placed(a.mesh(), &motions[0].pose_at(time)), placed(b.mesh(), &motions[1].pose_at(time))];
        let truth = advance_slowly(&motions, 3.5 * size, 1e-10 * size, |time| {
            let [first, second] = at(time);
            mesh_distance(&first, &second)
        });
        let found = first_touch(&a, &motions[0], &b, &motions[1], 0.0, 1.0);
        assert!(truth.is_none_or(|truth| found.is_some_and(|found| found.time <= truth)), "seed {seed}");
        if let Some(Touch { time, kind: TouchKind::Hit, point, normal, triangles: [i, j] }) = found {
            let (first, second) = (at(time)[0][i as usize], at(time)[1][j as usize]);
            assert!((1e-10..1e-8).contains(&(triangle_distance(&first, &second) / size)), "seed {seed}");
            assert!(feature_distance(&first, &[point]) < 1e-10 * size, "seed {seed}");
            assert!(first.iter().all(|p| second.iter().all(|q| normal.dot(&(q - p)) > 0.0)), "seed {seed}");
            hits += 1;
        }
    }
    assert!(hits > 40, "{hits}");
}

fn lone(corners: [Vec3; 3]) -> MeshTree {
    MeshTree::new(TriMesh::new(corners.to_vec(), vec![[0, 1, 2]]).unwrap(), TreeKind::Obb)
}

/// Each pair is made to share a point at half time, often corner to corner or in one plane, give or take a hair.
#[test]
fn grazing_triangles_are_neither_missed_nor_stopped_short() {
    for seed in 0..20_000 {
        let rng = &mut seeded(seed);
        let on_lattice = seed % 2 == 0;
        let mut shape =
            || if on_lattice { [(); 3].map(|()| lattice_point(rng)) } else { triangle(rng, Vec3::zeros(), 1.0) };
        let (a, b) = (shape(), shape());
        let [on_a, on_b] = [(a, seed / 2), (b, seed / 4)].map(|(t, k)| t[0].lerp(&t[1], 0.5 * (k % 2) as f64));
        let hair = [0.0, 0.0, 3e-8, 1e-7, 1e-6][seed / 8 % 5];
        let [velocity, spin] = [(); 2].map(|()| if on_lattice { lattice_point(rng) } else { vector(rng, 2.0) });
        let meeting = Pose::at(on_a - on_b + vector(rng, hair));
        let moving = Motion { start: 0.5, ..Motion::steady(meeting, velocity * 4.0, spin * (seed / 40 % 2) as f64) };
        let (first, second) = (lone(a), lone(b));
        let diagonal = first.mesh().bounds().size().norm().max(second.mesh().bounds().size().norm());
        if diagonal == 0.0 {
            continue;
        }
        let found = first_touch(&first, &Motion::still(Pose::default()), &second, &moving, 0.0, 1.0);
        assert!(hair > 0.0 || found.is_some_and(|found| found.time <= 0.5), "seed {seed}: {found:?}");
        if let Some(found) = found {
            let gap = triangle_distance(&a, &placed(second.mesh(), &moving.pose_at(found.time))[0]);
            assert!(gap < 1e-8 * diagonal, "seed {seed}: {gap:e} at {found:?}");
        }
    }
}

fn meet(a: &TriMesh, b: &TriMesh, kind: TreeKind, [position, velocity, spin]: [[f64; 3]; 3]) -> Option<Touch> {
    let [a, b] = [a, b].map(|mesh| MeshTree::new(mesh.clone(), kind));
    let motion = Motion::steady(Pose::at(position), velocity.into(), spin.into());
    first_touch(&a, &Motion::still(Pose::default()), &b, &motion, 0.0, 1.0)
}

#[test]
fn coplanar_and_parallel_meetings_have_their_closed_forms() {
    let (flat, cube, rod) = (sheet(2), cuboid(Vec3::repeat(1.0)), cuboid(Vec3::new(4.0, 0.02, 0.02)));
    let to_corner = (1f64.atan2(0.5) - (0.01 / 1f64.hypot(0.5)).asin()) / TAU;
    let across_rod = turn(Vec3::z() * TAU * to_corner) * -Vec3::y();
    let meetings = [
        (&flat, &flat, [[3.0, 0.2, 0.0], [-4.0, 0.0, 0.0], [0.0; 3]], 0.5, Vec3::x()),
        (&flat, &flat, [[0.0, 0.0, 1.0], [0.0, 0.0, -4.0], [0.0, 0.0, 30.0]], 0.25, Vec3::z()),
        (&cube, &cube, [[2.0, 0.0, 0.0], [-4.0, 0.0, 0.0], [0.0; 3]], 0.25, Vec3::x()),
        (&cube, &cube, [[2.0; 3], [-4.0; 3], [0.0; 3]], 0.25, Vec3::repeat(1.0).normalize()),
        (&cube, &rod, [[0.0, -1.5, 0.0], [0.0; 3], [0.0, 0.0, TAU]], to_corner, across_rod),
    ];
    for kind in KINDS {
        for (a, b, motion, time, normal) in meetings {
            let found = meet(a, b, kind, motion).unwrap();
            assert!(found.kind == TouchKind::Hit && (0.0..1e-8).contains(&(time - found.time)), "{found:?}");
            assert!(found.normal.dot(&normal).abs() > 1.0 - 1e-10, "{found:?}");
        }
        assert_eq!(meet(&flat, &flat, kind, [[3.0, 0.0, 1e-6], [-6.0, 0.0, 0.0], [0.0, 0.0, 9.0]]), None);
        assert_eq!(meet(&cube, &cube, kind, [[2.0, 0.0, 0.0], [0.0; 3], [0.0; 3]]), None);
    }
}

#[test]
fn meshes_that_are_only_points_meet_head_on() {
    let point = TriMesh::new(vec![Vec3::zeros()], vec![[0; 3]]).unwrap();
    for (speed, time) in [(8.0, 0.5), (4.0, 1.0), (5.0, 0.8)] {
        let found = meet(&point, &point, TreeKind::Obb, [[4.0, 0.0, 0.0], [-speed, 0.0, 0.0], [0.0; 3]]);
        assert!(found.is_some_and(|found| (0.0..1e-12).contains(&(time - found.time))), "{found:?}");
    }
}

#[test]
fn a_pair_that_starts_touching_or_crossed_is_told_from_a_hit() {
    let cube = cuboid(Vec3::repeat(1.0));
    for position in [[1.0, 0.0, 0.0], [0.3, 0.2, 0.1]] {
        let found = meet(&cube, &cube, TreeKind::Obb, [position, [5.0, 0.0, 0.0], [0.0; 3]]).unwrap();
        assert_eq!((found.time, found.kind), (0.0, TouchKind::AtStart));
        assert!((found.point.amax() - 0.5).abs() + ((found.point - Vec3::from(position)).amax() - 0.5).abs() < 1e-12);
    }
}

#[test]
fn leaf_spheres_touch_when_the_first_pair_of_them_does_and_before_the_meshes() {
    let mut hits = 0;
    for seed in 0..60 {
        let mesh = MeshTree::new(torus(8), TreeKind::Sphere { depth: seed as u32 % 5 });
        let (leaves, motions) = (LeafSpheres::of(&mesh).unwrap(), passing(&mut seeded(seed), seed, 1.0));
        let truth = advance_slowly(&motions, 4.0, 1e-12, |time| {
            let b_in_a = motions[0].pose_at(time).relative(&motions[1].pose_at(time));
            let gaps = leaves.spheres().iter().flat_map(|b| {
                let center = b_in_a.to_world(b.center);
                leaves.spheres().iter().map(move |a| (center - a.center).norm() - a.radius - b.radius)
            });
            gaps.fold(f64::INFINITY, f64::min)
        });
        let found = first_leaf_touch(&leaves, &motions[0], &leaves, &motions[1], 0.0, 1.0);
        assert_eq!(found.is_some(), truth.is_some(), "seed {seed}");
        let exact = first_touch(&mesh, &motions[0], &mesh, &motions[1], 0.0, 1.0);
        assert!(exact.is_none_or(|exact| found.is_some_and(|found| found.time <= exact.time)), "seed {seed}");
        if let Some((found, truth)) = found.zip(truth).filter(|(found, _)| found.kind == TouchKind::Hit) {
            let [a, b] = found.spheres;
            assert!((0.0..1e-8).contains(&(truth - found.time)), "seed {seed}");
            assert!(((b.center - a.center).norm() - a.radius - b.radius).abs() < 1e-9, "seed {seed}");
            hits += 1;
        }
    }
    assert!(hits > 30, "{hits}");
    assert!(LeafSpheres::of(&MeshTree::new(torus(4), TreeKind::Obb)).is_none());
}
