//! Shape casts, and bodies moved towards a pose.

use crate::brute::least_gap;
use crate::zoo::{KINDS, at, clutter, pose, seeded, shape, vector};
use carom::{Body, Error, HitKind, Pose, Quat, Shape, TileMap, Vec3, World};

#[test]
fn a_cast_is_never_late_and_ends_at_a_touch() {
    let mut counts = [0; 3];
    for seed in 0..5 * KINDS * (KINDS - 1) {
        let rng = &mut seeded(seed);
        let (a, b) = (shape(rng, seed), shape(rng, seed / KINDS % (KINDS - 1)));
        let (pose_a, start) = (pose(rng, 0.3), pose(rng, 2.5));
        let (travel, turn) = (vector(rng, 2.0) - start.position * 1.5, vector(rng, 4.0) * (seed % 3) as f64);
        let pose_at =
            |t: f64| Pose::new(start.position + travel * t, Quat::from_scaled_axis(turn * t) * start.rotation);
        let gap_at = |t: f64| least_gap(&a, &pose_a, &b, &pose_at(t));
        let hit = a.query(pose_a).unwrap().cast_shape(&b, start, travel, turn).unwrap();
        assert_eq!(hit.is_some_and(|hit| hit.kind == HitKind::AtStart), gap_at(0.0) <= 0.0, "seed {seed}");

        // No point is faster than this, so stepping by the gap passes no touch. Short steps are made longer.
        let (speed, end, mut time) = (travel.norm() + 2.5 * turn.norm(), hit.map_or(1.0, |hit| hit.fraction), 0.0);
        while time < end {
            let gap = gap_at(time);
            assert!(gap > 0.0, "seed {seed}: late at {time}, {hit:?}");
            time += (gap / speed).max(0.01);
        }
        if let Some(hit) = hit.filter(|hit| hit.kind != HitKind::AtStart) {
            assert!(hit.kind == HitKind::Hit && gap_at(end).abs() < 1e-8, "seed {seed}: {hit:?} {}", gap_at(end));
            assert!((hit.pose.position - pose_at(end).position).norm() < 1e-12);
            let closing = -(travel + turn.cross(&(hit.point - hit.pose.position))).dot(&hit.normal);
            assert!(closing > 0.0, "seed {seed}: {hit:?}");
        }
        counts[hit.map_or(0, |hit| 1 + usize::from(hit.kind == HitKind::Hit))] += 1;
    }
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

#[test]
fn a_spinning_rod_meets_a_thin_post_at_the_true_angle() {
    let (rod, post) = (Shape::cuboid([2.0, 0.02, 0.02]).unwrap(), Shape::capsule(0.001, 1.0).unwrap());
    let query = post.query(at([0.0, 0.9, 0.0])).unwrap();
    let hit = query.cast_shape(&rod, Pose::default(), Vec3::zeros(), Vec3::z() * 1000.0).unwrap().unwrap();
    let angle = (0.011f64 / 0.9).acos();
    assert!((angle - 1e-8..=angle).contains(&(1000.0 * hit.fraction)), "{hit:?}");
}

#[test]
fn a_body_moved_towards_poses_never_enters_or_passes_anything() {
    let mut stops = 0;
    for seed in 0..18 {
        let rng = &mut seeded(seed);
        let (mut world, shape) = (clutter(rng, 5, 2.0), shape(rng, seed % 9));
        let id = world.add(Body::dynamic(shape.clone()).position([9.0, 0.0, 0.0])).unwrap();
        for goal in (0..12).map(|_| pose(rng, 3.0)) {
            let before = world.body(id).unwrap().state().pose;
            let hit = world.move_towards(id, goal).unwrap();
            let (after, skin) = (world.body(id).unwrap().state().pose, world.body(id).unwrap().skin());
            let gap_at = |share: f64| {
                let turn = (goal.rotation * before.rotation.inverse()).scaled_axis() * share;
                let rotation = Quat::from_scaled_axis(turn) * before.rotation;
                let pose = Pose::new(before.position.lerp(&goal.position, share), rotation);
                let others = world.bodies().filter(|body| body.id() != id);
                others.map(|body| least_gap(body.shape(), &body.state().pose, &shape, &pose)).fold(9.0, f64::min)
            };
            let share = hit.map_or(1.0, |hit| hit.fraction);
            assert!((after.position - before.position.lerp(&goal.position, share)).norm() < 1e-12, "seed {seed}");
            assert!((1..=8).all(|i| gap_at(share * f64::from(i) / 8.0) > -skin), "seed {seed}");
            assert!(hit.is_none() || gap_at(share) < skin, "seed {seed}: stopped in the open");
            assert!(world.verify().is_none_or(|overlap| !overlap.broken), "seed {seed}");
            stops += usize::from(hit.is_some());
        }
    }
    assert!(stops > 60, "{stops}");
}

#[test]
fn a_crate_is_dragged_over_seams_up_to_the_wall_and_no_further() {
    let mut world = World::default();
    let map = TileMap::from_rows(&["......#", "#=#=#=#"], 1.0, 1.0).legend('=', carom::Material::named("ice"));
    world.add(Body::stationary(Shape::tiles(map).unwrap())).unwrap();
    let id = world.add(Body::dynamic(Shape::cuboid([0.5; 3]).unwrap()).position([0.5, -0.75, 0.5])).unwrap();
    let inside_wall = at([6.5, -0.75, 0.5]);
    assert!(matches!(world.set_pose(id, inside_wall), Err(Error::Blocked { .. })));
    for _ in 0..100 {
        let hit = world.move_towards(id, inside_wall).unwrap().unwrap();
        assert_eq!((hit.place.tile, hit.normal), (Some([0, 6]), -Vec3::x()));
        assert!((world.body(id).unwrap().state().pose.position.x - 5.75).abs() < 1e-12);
    }
    assert_eq!(world.move_towards(id, at([2.0, 3.0, 0.5])), Ok(None));
}
