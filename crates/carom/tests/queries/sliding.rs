//! Traces and slides.

use crate::brute::least_gap;
use crate::zoo::{KINDS, at, pose, quilt, seeded, shape, vector};
use carom::{Material, Part, Pose, Quat, Shape, TileMap, Vec3};
use rand::RngExt;

fn tiles(rows: &[&str]) -> Shape {
    Shape::tiles(TileMap::from_rows(rows, 1.0, 1.0).legend('=', Material::named("ice"))).unwrap()
}

/// Solids behind planes through the origin.
fn planes(normals: &[[f64; 3]]) -> Shape {
    Shape::compound(normals.iter().map(|&normal| Part::new(Shape::plane(normal).unwrap()))).unwrap()
}

#[test]
fn a_trace_passes_through_nothing_and_stops_its_gap_short() {
    let mut hits = 0;
    for seed in 0..4 * KINDS * (KINDS - 1) {
        let rng = &mut seeded(seed);
        let (a, b) = (shape(rng, seed), shape(rng, seed / KINDS % (KINDS - 1)));
        let (here, start) = (Pose::default(), Pose { position: Vec3::repeat(3.0), ..pose(rng, 1.0) });
        let travel = (vector(rng, 1.0) - start.position) * 2.0;
        let trace = a.query(here).unwrap().gap(1e-3).trace(&b, start, travel).unwrap();
        let gap_at = |share: f64| {
            least_gap(&a, &here, &b, &Pose { position: start.position.lerp(&trace.pose.position, share), ..start })
        };
        assert!((1..=16).all(|i| gap_at(f64::from(i) / 16.0) > 0.89e-3), "seed {seed}");
        if let Some(hit) = trace.hit {
            assert!(gap_at(1.0) < 1.1e-3, "seed {seed}: {}", gap_at(1.0));
            let left = travel * (1.0 - hit.fraction);
            assert!((trace.remainder - hit.normal.cross(&left.cross(&hit.normal))).norm() < 1e-12);
            hits += 1;
        }
    }
    assert!(hits > 250, "{hits}");
}

#[test]
fn nothing_snags_on_a_floor_of_tiles_or_of_triangles() {
    let checks: Vec<String> = (0..24).map(|row| ["#=", "=#"][row % 2].repeat(12)).collect();
    let checks = tiles(&checks.iter().map(String::as_str).collect::<Vec<_>>());
    let sheet = Shape::mesh(quilt(24, false, |u, v| [24.0 * u, -24.0 * v, 1.0])).unwrap();
    for seed in 0..4 * (KINDS - 1) {
        let rng = &mut seeded(seed);
        let (shape, floor) = (shape(rng, seed / 4), [&checks, &sheet][seed % 2]);
        let tilt = if seed % 4 < 2 { Pose::default() } else { pose(rng, 100.0) };
        let query = floor.query(tilt).unwrap();
        // It starts exactly on the floor, over a corner of four tiles.
        let mut local = Vec3::new(12.0, -12.0, 1.0 - shape.bounds().min.z);
        local.z -= least_gap(&Shape::plane(Vec3::z()).unwrap(), &at([0.0, 0.0, 1.0]), &shape, &Pose::at(local));
        let (mut pose, height) = (tilt.then(&Pose::at(local)), local.z);
        for step in 0..100 {
            let fall = [0.0, 1e-7, 0.003, 2.0][rng.random_range(0..4)];
            let goal = Vec3::new(12.0, -12.0, 0.0) + vector(rng, 8.0);
            let goal = if rng.random() { goal.map(f64::round) } else { goal };
            let travel = Vec3::new(goal.x - local.x, goal.y - local.y, -fall);
            pose = query.move_and_slide(&shape, pose, tilt.rotation * travel).unwrap().pose;
            local = tilt.to_local(pose.position);
            // A corner that lies on an edge has no one way up, so the first lift may also go aside, by up to the gap.
            let allowed = if step == 0 { 2e-3 } else { 1e-5 };
            assert!((local - goal).xy().norm() < allowed, "seed {seed}: caught at {local:?} for {goal:?}");
            assert!((height..height + 2e-3).contains(&local.z), "seed {seed}: {} above", local.z - height);
        }
    }
}

#[test]
fn a_shape_that_is_thrown_about_a_room_stays_in_it() {
    let bowl = |u: f64, v: f64| [12.0 * u - 6.0, 12.0 * v - 6.0, 16.0 * ((u - 0.5).powi(2) + (v - 0.5).powi(2)) - 3.0];
    for seed in 0..KINDS - 1 {
        let rng = &mut seeded(seed);
        let mut parts = vec![Part::new(Shape::mesh(quilt(4, false, bowl)).unwrap())];
        parts.extend([1, 3, 7].map(|kind| Part::new(shape(rng, kind)).position(vector(rng, 1.0) - Vec3::z() * 2.0)));
        let (room, shape) = (Shape::compound(parts).unwrap(), shape(rng, seed));
        let (query, mut pose) = (room.query(Pose::default()).unwrap().gap(1e-3), at([0.0, 0.0, 3.0]));
        for _ in 0..150 {
            let travel = (vector(rng, 2.0) - Vec3::z() * 6.0 - pose.position) * 10f64.powf(rng.random_range(-4.0..0.0));
            let slide = query.move_and_slide(&shape, pose, travel).unwrap();
            assert!((slide.pose.position - pose.position).dot(&travel) > -1e-3 * travel.norm(), "seed {seed}");
            pose = slide.pose;
            assert!(least_gap(&room, &Pose::default(), &shape, &pose) > 5e-4, "seed {seed}");
            assert!(pose.position.z > -4.0, "seed {seed}: it fell through");
        }
    }
}

#[test]
fn a_ball_follows_a_crease_and_stops_in_a_corner() {
    let ball = Shape::sphere(0.5).unwrap();
    for steepness in [0.1, 1.0, 20.0] {
        let gutter = planes(&[[0.0, steepness, 1.0], [0.0, -steepness, 1.0]]);
        let query = gutter.query(Pose::default()).unwrap().gap(1e-3);
        let slide = query.move_and_slide(&ball, at([0.0, 0.1, 15.0]), [3.0, 0.0, -50.0]).unwrap();
        let bottom = Vec3::new(3.0, 0.0, 0.501 * f64::hypot(steepness, 1.0));
        assert!((slide.pose.position - bottom).norm() < 1e-9, "{slide:?}");
        assert!((slide.clip([1.0, 0.0, -9.0]) - Vec3::x()).norm() < 1e-12);
    }
    let corner = planes(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let (query, mut pose) = (corner.query(Pose::default()).unwrap().gap(1e-3), at([1.0, 2.0, 3.0]));
    for push in [9.0, 1e-9, 1e-5, 1e6].into_iter().flat_map(|push| [push; 500]) {
        pose = query.move_and_slide(&ball, pose, Vec3::new(-1.0, -0.7, -0.9) * push).unwrap().pose;
        assert!(pose.position.iter().all(|x| (0.5009..0.50101).contains(x)), "{pose:?}");
    }
}

#[test]
fn a_box_runs_along_a_corridor_of_its_own_width() {
    let (map, cube) = (tiles(&["#=#=#=#", "......=", "=#=#=#="]), Shape::cuboid([1.0; 3]).unwrap());
    let slide = map.query(Pose::default()).unwrap().move_and_slide(&cube, at([0.5, -1.5, 0.5]), [9.0, -0.5, 0.0]);
    let slide = slide.unwrap();
    assert!((slide.pose.position - Vec3::new(5.499, -1.5, 0.5)).norm() < 1e-9, "{slide:?}");
    assert!(slide.hits.iter().any(|hit| hit.place.tile == Some([1, 6])));
}

#[test]
fn a_shape_that_starts_sunk_is_lifted_out_and_climbs_a_ramp() {
    let slope = Quat::from_scaled_axis(Vec3::y() * -0.5) * Vec3::z();
    let (ground, pill) = (planes(&[[0.0, 0.0, 1.0], slope.into()]), Shape::capsule(0.3, 1.0).unwrap());
    let query = ground.query(Pose::default()).unwrap().gap(1e-3);
    let slide = query.move_and_slide(&pill, at([-2.0, 0.0, 0.7]), [4.0, 0.0, 0.0]).unwrap();
    let foot = slide.pose.position - Vec3::z() * 0.5;
    assert!(foot.x > 1.0 && (foot.dot(&slope) - 0.301).abs() < 1e-9, "{slide:?}");
}
