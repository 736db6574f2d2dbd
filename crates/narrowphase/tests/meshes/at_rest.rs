//! Triangles and meshes that don't move.

use crate::shapes::{KINDS, cuboid, lattice_point, pose, seeded, soup, torus, triangle, vector};
use crate::twin::{feature_distance, mesh_distance, pierce, placed, triangle_distance};
use carom_geometry::{TriMesh, Triangle, Vec3};
use carom_narrowphase::mesh::{MeshTree, crossing, distance};
use carom_narrowphase::triangle::{best_axis, closest_points, touch};

/// Pairs in general position, on a lattice, and on a lattice that is turned so that its ties become rounding.
fn pair(seed: usize) -> [Triangle; 2] {
    let rng = &mut seeded(seed);
    if seed.is_multiple_of(3) {
        return [(); 2].map(|()| triangle(rng, Vec3::zeros(), 1.0));
    }
    let squash = Vec3::new(1.0, 1.0, (seed % 2) as f64);
    let pair = [(); 2].map(|()| [(); 3].map(|()| lattice_point(rng).component_mul(&squash)));
    let pose = if seed % 3 == 1 { Default::default() } else { pose(rng, 1.0) };
    pair.map(|triangle| triangle.map(|corner| pose.to_world(corner)))
}

#[test]
fn separating_planes_agree_with_the_distance() {
    let mut touching = 0;
    for seed in 0..60_000 {
        let [a, b] = pair(seed);
        let truth = triangle_distance(&a, &b);
        // A turned lattice leaves touching pairs a rounding apart, where either answer is right.
        if truth > 1e-12 || seed % 3 != 2 {
            assert_eq!(touch(&a, &b), truth <= 1e-12, "seed {seed}: {truth}");
        }
        touching += usize::from(touch(&a, &b));
    }
    assert!((10_000..40_000).contains(&touching), "{touching}");
}

#[test]
fn closest_points_and_the_best_axis_give_the_distance() {
    for seed in 0..60_000 {
        let [a, b] = pair(seed);
        let (truth, [p, q], (axis, gap)) = (triangle_distance(&a, &b), closest_points(&a, &b), best_axis(&a, &b));
        assert!(((q - p).norm() - truth).abs() < 1e-9, "seed {seed}: {} for {truth}", (q - p).norm());
        assert!(feature_distance(&a, &[p]) + feature_distance(&b, &[q]) < 1e-9, "seed {seed}");
        assert!(gap <= truth && (gap.max(0.0) - truth).abs() < 1e-9, "seed {seed}: {gap} for {truth}");
        assert!((axis.norm() - 1.0).abs() < 1e-12, "seed {seed}");
    }
}

#[test]
fn mesh_distance_and_crossing_match_every_pair() {
    let mut crossed = 0;
    for seed in 0..300 {
        let (rng, size) = (&mut seeded(seed), [1.0, 1e-6, 1e6, 30.0][seed % 4]);
        let [a, b] = [seed, seed / 3].map(|kind| MeshTree::new(soup(rng, 30, size), KINDS[kind % 3]));
        let poses = [pose(rng, size), pose(rng, 2.0 * size)];
        let [first, second] = [placed(a.mesh(), &poses[0]), placed(b.mesh(), &poses[1])];
        let truth = mesh_distance(&first, &second);
        let found = distance(&a, &poses[0], &b, &poses[1], f64::INFINITY).unwrap();
        assert!((found.distance - truth).abs() < 1e-9 * size, "seed {seed}");
        let [i, j] = found.triangles.map(|index| index as usize);
        let astray = feature_distance(&first[i], &found.points[..1]) + feature_distance(&second[j], &found.points[1..]);
        assert!(astray + ((found.points[1] - found.points[0]).norm() - truth).abs() < 1e-9 * size, "seed {seed}");
        assert_eq!(distance(&a, &poses[0], &b, &poses[1], 0.99 * truth), None, "seed {seed}");
        assert_eq!(crossing(&a, &poses[0], &b, &poses[1]).is_some(), truth == 0.0, "seed {seed}");
        assert_eq!(found.distance == 0.0, truth == 0.0, "seed {seed}");
        crossed += usize::from(truth == 0.0);
    }
    assert!((30..270).contains(&crossed), "{crossed}");
}

#[test]
fn rays_match_every_triangle() {
    let mut hits = 0;
    for seed in 0..60 {
        let rng = &mut seeded(seed);
        let mesh = MeshTree::new(soup(rng, 200, 1.0), KINDS[seed % 3]);
        for _ in 0..200 {
            let (from, to) = (vector(rng, 2.0), vector(rng, 2.0));
            let truth = mesh.mesh().triangles().filter_map(|triangle| pierce(from, to, &triangle)).reduce(f64::min);
            let found = mesh.cast_ray(from, (to - from) * 0.5, 2.0);
            assert_eq!(found.is_some(), truth.is_some(), "seed {seed}");
            if let Some((found, truth)) = found.zip(truth) {
                let [p, q, _] = mesh.mesh().triangle(found.triangle);
                assert!((0.5 * found.time - truth).abs() < 1e-9 && found.normal.dot(&(q - p)).abs() < 1e-9);
                assert!(found.normal.dot(&(to - from)) < 0.0);
                hits += 1;
            }
        }
    }
    assert!(hits > 2000, "{hits}");
}

#[test]
fn no_ray_slips_through_a_shared_edge_or_corner() {
    let rng = &mut seeded(0);
    for kind in KINDS {
        let mesh = MeshTree::new(torus(24), kind);
        for [p, q, _] in mesh.mesh().triangles() {
            let in_tube = Vec3::new(p.x, p.y, 0.0).normalize() + vector(rng, 0.1);
            for target in [p, p.lerp(&q, 0.5), p.lerp(&q, 1e-15)] {
                let hit = mesh.cast_ray(in_tube, target - in_tube, 2.0);
                assert!(hit.is_some_and(|hit| (hit.time - 1.0).abs() < 1e-12), "{hit:?}");
            }
        }
    }
}

#[test]
fn a_ray_with_no_direction_or_no_origin_meets_nothing() {
    let (cube, nan) = (MeshTree::new(cuboid(Vec3::repeat(1.0)), KINDS[0]), Vec3::repeat(f64::NAN));
    for (origin, direction) in [(Vec3::zeros(), Vec3::zeros()), (Vec3::zeros(), nan), (nan, Vec3::x())] {
        assert_eq!(cube.cast_ray(origin, direction, f64::INFINITY), None);
    }
    assert!(!cube.contains(nan));
}

/// The sum of the solid angles of the triangles, in whole spheres.
fn winding(mesh: &TriMesh, point: Vec3) -> f64 {
    let angle = |triangle: Triangle| {
        let [a, b, c] = triangle.map(|corner| (corner - point).normalize());
        a.cross(&b).dot(&c).atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
    };
    mesh.triangles().map(angle).sum::<f64>() / std::f64::consts::TAU
}

#[test]
fn contains_matches_the_winding_number_where_rays_run_through_edges() {
    let rng = &mut seeded(0);
    for (shape, kind) in [torus(8), torus(12), cuboid(Vec3::new(1.1, 1.1, 0.7))].into_iter().zip(KINDS) {
        let (mesh, mut inside) = (MeshTree::new(shape, kind), 0);
        let vertices = mesh.mesh().vertices();
        for k in 0..6000 {
            // Most points share two coordinates with a vertex or a lattice, so their rays meet corners and edges.
            let mut point = [vertices[k % vertices.len()], lattice_point(rng) * 0.25, vector(rng, 1.0)][k / 3 % 3];
            point[k % 3] = vector(rng, 1.0).x;
            if mesh.mesh().triangles().all(|triangle| feature_distance(&triangle, &[point]) > 1e-9) {
                assert_eq!(mesh.contains(point), winding(mesh.mesh(), point).abs() > 0.5, "{point}");
                inside += usize::from(mesh.contains(point));
            }
        }
        assert!(inside > 300, "{inside}");
    }
}
