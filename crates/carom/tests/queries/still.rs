//! Points, rays, distances and overlaps.

use crate::brute::{least_gap, probe};
use crate::zoo::{KINDS, at, clutter, pose, ring, seeded, shape, vector};
use carom::{Body, BodyRef, Bsp, Error, Part, Pose, Shape, ShapeKind, TileMap, Vec3, World};

#[test]
fn points_are_inside_and_as_far_away_as_closed_forms_say() {
    for seed in 0..10 * KINDS {
        let rng = &mut seeded(seed);
        let (shape, pose, mut inside) = (shape(rng, seed), pose(rng, 3.0), 0);
        let query = shape.query(pose).unwrap();
        for point in (0..1500).map(|i| pose.to_world(vector(rng, if i % 2 == 0 { 1.2 } else { 0.4 }))) {
            let (distance, is_inside) = probe(&shape, &pose, point);
            assert_eq!(query.contains(point).unwrap(), is_inside, "seed {seed}, {point:?}");
            let nearest = query.nearest_to_point(point, f64::INFINITY).unwrap().unwrap();
            assert!((nearest.distance.max(0.0) - distance).abs() < 1e-12, "seed {seed}: {nearest:?} {distance}");
            inside += usize::from(is_inside);
        }
        assert_eq!(inside > 0, seed % KINDS != 6, "seed {seed}: only the open mesh has no inside");
    }
}

#[test]
fn rays_end_where_marching_by_the_distance_does() {
    let mut hits = 0;
    for seed in 0..200 * KINDS {
        let rng = &mut seeded(seed);
        let (shape, pose, origin) = (shape(rng, seed), pose(rng, 0.5), vector(rng, 2.5));
        let (direction, query) = (vector(rng, 0.7) - origin, shape.query(pose).unwrap());
        let distance = |along: f64| probe(&shape, &pose, origin + direction.normalize() * along).0;
        let hit = query.cast_ray(origin, direction, 6.0).unwrap();
        let marched = std::iter::successors(Some(0.0), |&along| Some(along + distance(along)));
        let end = marched.take(20_000).find(|&along| along > 6.0 || distance(along) < 1e-11).unwrap();
        assert_eq!(hit.is_some(), end <= 6.0, "seed {seed}");
        if let Some(hit) = hit.filter(|hit| hit.distance > 0.0) {
            assert!((hit.distance - end).abs() < 1e-7, "seed {seed}: {hit:?} {end}");
            assert!((probe(&shape, &pose, hit.point + hit.normal * 1e-6).0 - 1e-6).abs() < 1e-11, "seed {seed}");
            assert!(hit.normal.dot(&direction) < 0.0);
            assert_eq!(query.cast_ray(origin, direction, 0.999 * hit.distance), Ok(None));
            hits += 1;
        }
    }
    assert!(hits > 700, "{hits}");
}

#[test]
fn distances_and_overlaps_are_those_of_the_closest_pieces() {
    let mut overlaps = 0;
    for seed in 0..12 * KINDS * (KINDS - 1) {
        let rng = &mut seeded(seed);
        let (a, b) = (shape(rng, seed), shape(rng, seed / KINDS % (KINDS - 1)));
        let (pose_a, pose_b) = (pose(rng, 1.0), pose(rng, 1.0));
        let (query, expected) = (a.query(pose_a).unwrap(), least_gap(&a, &pose_a, &b, &pose_b));
        let found = query.nearest(&b, pose_b, f64::INFINITY).unwrap().unwrap();
        // Two meshes are only surfaces, and have no depth.
        let are_meshes = [&a, &b].iter().all(|shape| matches!(shape.kind(), ShapeKind::Mesh { .. }));
        let expected = if are_meshes { expected.max(0.0) } else { expected };
        assert!((found.distance - expected).abs() < 1e-9, "seed {seed}: {found:?} {expected}");
        assert_eq!(query.overlapping(&b, pose_b).unwrap().is_empty(), expected > 0.0, "seed {seed}");
        if expected > 0.0 {
            assert!(probe(&a, &pose_a, found.point).0 + probe(&b, &pose_b, found.own_point).0 < 1e-5, "seed {seed}");
            assert!((found.point + found.normal * found.distance - found.own_point).norm() < 1e-5, "seed {seed}");
            assert_eq!(query.nearest(&b, pose_b, 0.999 * expected), Ok(None));
        }
        overlaps += usize::from(expected <= 0.0);
    }
    assert!((300..1000).contains(&overlaps), "{overlaps}");
}

/// Holds a world's answers to those of each of its bodies that `passes`, as a bare shape.
fn check_against_each_body(world: &World, query: &carom::Query, size: f64, passes: impl Fn(&BodyRef) -> bool) {
    let each = world.bodies().filter(passes).map(|body| (body.id(), body.shape().query(body.state().pose).unwrap()));
    let (each, rng): (Vec<_>, _) = (each.collect(), &mut seeded(1));
    let least = |distances: Vec<f64>| distances.into_iter().reduce(f64::min);
    let agree = |a: Option<f64>, b: Option<f64>| {
        assert!(a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() < 1e-9), "{a:?} {b:?}");
    };
    for kind in 0..60 {
        let (shape, pose, direction) = (shape(rng, kind % 5), pose(rng, size), vector(rng, 1.0));
        let rays = each.iter().filter_map(|(_, one)| one.cast_ray(pose.position, direction, f64::INFINITY).unwrap());
        let ray = query.cast_ray(pose.position, direction, f64::INFINITY).unwrap();
        agree(ray.map(|hit| hit.distance), least(rays.map(|hit| hit.distance).collect()));

        let gaps = each.iter().filter_map(|(_, one)| one.nearest(&shape, pose, f64::INFINITY).unwrap());
        let gap = query.nearest(&shape, pose, f64::INFINITY).unwrap();
        agree(gap.map(|gap| gap.distance), least(gaps.map(|gap| gap.distance).collect()));

        let travel = direction * size;
        let casts = each.iter().filter_map(|(_, one)| one.cast_shape(&shape, pose, travel, direction).unwrap());
        let cast = query.cast_shape(&shape, pose, travel, direction).unwrap();
        agree(cast.map(|hit| hit.fraction), least(casts.map(|hit| hit.fraction).collect()));

        let mut met: Vec<_> = query.overlapping(&shape, pose).unwrap().iter().map(|gap| gap.place.body).collect();
        met.dedup();
        let meeting = each.iter().filter(|(_, one)| !one.overlapping(&shape, pose).unwrap().is_empty());
        assert_eq!(met, meeting.map(|(id, _)| *id).collect::<Vec<_>>());
    }
}

#[test]
fn a_world_answers_as_its_bodies_do_under_each_filter() {
    for (count, size) in [(20, 3.0), (200, 8.0)] {
        let world = clutter(&mut seeded(count), count, size);
        let first = world.bodies().next().unwrap().id();
        check_against_each_body(&world, &world.query(), size, |body| !body.is_sensor());
        check_against_each_body(&world, &world.query().sensors(true).without(first), size, |body| body.id() != first);
        let on_layer = |body: &BodyRef| body.id().index() % 3 == 1 && !body.is_sensor();
        check_against_each_body(&world, &world.query().mask(2), size, on_layer);
    }
}

#[test]
fn moving_bodies_are_found_where_they_are_now() {
    let (mut world, rng) = (World::default(), &mut seeded(0));
    world.add(Body::stationary(Shape::plane(Vec3::z()).unwrap()).position([0.0, 0.0, -3.0])).unwrap();
    for i in 0..18u8 {
        let position = Vec3::new(f64::from(i % 3), f64::from(i / 3 % 3), f64::from(i / 9)) * 3.0 - Vec3::repeat(1.0);
        let body = Body::dynamic(shape(rng, usize::from(i % 5))).position(position);
        world.add(body.velocity(vector(rng, 3.0)).angular_velocity(vector(rng, 5.0))).unwrap();
    }
    for _ in 0..5 {
        world.step(0.317).unwrap();
        check_against_each_body(&world, &world.query(), 4.0, |_| true);
    }
}

#[test]
fn answers_name_the_part_the_tile_and_the_triangle() {
    let map = Shape::tiles(TileMap::from_rows(&["###", "#.#"], 2.0, 1.0)).unwrap();
    let parts = [Part::new(Shape::mesh(ring()).unwrap()).position([-5.0, 0.0, 0.0]), Part::new(map)];
    let shape = Shape::compound(parts).unwrap();
    let query = shape.query(at([0.0, 0.0, 1.0])).unwrap();
    let place = query.cast_ray([3.0, -3.0, 1.5], Vec3::x(), 9.0).unwrap().unwrap().place;
    assert_eq!((place.part, place.tile, place.triangle), (1, Some([1, 2]), None));
    assert_eq!(query.containing([3.0, -1.0, 1.5]).unwrap()[0].tile, Some([0, 1]));
    assert!(query.contains([1.0, -2.0, 1.5]).unwrap(), "a seam is inside");

    let hit = query.cast_ray([-4.4, 0.1, 5.0], -Vec3::z(), 9.0).unwrap().unwrap();
    let [a, b, c] = ring().triangle(hit.place.triangle.unwrap());
    assert!(hit.place.part == 0 && (b - a).cross(&(c - a)).cross(&hit.normal).norm() < 1e-12);
}

#[test]
fn a_prism_is_judged_rightly_level_with_its_corners() {
    let comb = [[0., 0.], [4., 0.], [5., 1.], [4., 2.], [3., 1.], [2., 2.], [1., 1.5], [0., 2.]];
    let comb = Shape::prism(&comb, 1.0).unwrap();
    let inside = |x: f64, y: f64| comb.query(Pose::default()).unwrap().contains([x, y, 0.5]).unwrap();
    assert_eq!([inside(0.5, 1.0), inside(4.0, 1.0), inside(0.5, 1.5)], [true; 3]);
    assert_eq!([inside(3.0, 1.5), inside(1.0, 2.0), inside(4.5, 0.0)], [false; 3]);
}

#[test]
fn a_bsp_answers_as_the_mesh_does() {
    let (bsp, shape, rng) = (Bsp::new(ring()).unwrap(), Shape::mesh(ring()).unwrap(), &mut seeded(0));
    for (from, to) in (0..2000).map(|_| (vector(rng, 1.0), vector(rng, 1.0))) {
        assert_eq!(bsp.contains(from), Ok(probe(&shape, &Pose::default(), from).1));
        let ray = shape.query(Pose::default()).unwrap().cast_ray(from, to - from, (to - from).norm()).unwrap();
        let trace = bsp.trace(from, to).unwrap();
        assert_eq!(ray.is_some(), trace.is_some());
        assert!(ray.zip(trace).is_none_or(|(a, b)| (a.point - b.point).norm() + (a.normal - b.normal).norm() < 1e-9));
    }
    assert!(matches!(Bsp::new(crate::zoo::quilt(2, false, |u, v| [u, v, 0.0])), Err(Error::Invalid(_))));
}

#[test]
fn bad_arguments_are_named() {
    let (world, ball, nan) = (clutter(&mut seeded(0), 5, 1.0), Shape::sphere(1.0).unwrap(), [f64::NAN, 0.0, 0.0]);
    let (query, here, x) = (world.query(), Pose::default(), Vec3::x());
    let refusals = [
        ("point", query.containing(nan).err()),
        ("origin", query.cast_ray(nan, x, 1.0).err()),
        ("the length of direction", query.cast_ray(x, Vec3::zeros(), 1.0).err()),
        ("max_distance", query.cast_ray(x, x, f64::NAN).err()),
        ("max_distance", query.nearest(&ball, here, -1.0).err()),
        ("position", query.overlapping(&ball, at(nan)).err()),
        ("position", ball.query(at(nan)).err()),
        ("travel", query.trace(&ball, here, nan).err()),
        ("the length of turn", query.cast_shape(&ball, here, x, x * 1e9).err()),
        ("gap", query.clone().gap(0.0).move_and_slide(&ball, here, x).err()),
    ];
    for (wanted, error) in refusals {
        assert!(matches!(error, Some(Error::Range { name, .. }) if name == wanted), "{wanted}: {error:?}");
    }
    assert!(matches!(query.overlapping(&Shape::plane(x).unwrap(), here), Err(Error::Invalid(_))));
}
