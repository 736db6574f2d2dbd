//! Meshes in close fits, with no skin set: what has room moves as its true surfaces allow.

use crate::common::{Random, floor, lathed, mesh_box, state, weightless};
use carom::{Axis, Body, BodyId, EventKind, Material, Pose, Quat, Settings, Shape, Vec3, World};
use std::f64::consts::{FRAC_PI_2, PI};

const FACETS: u32 = 32;

/// 2 across and 5 long, with a chamfer. Its diagonal is 5.7.
fn peg(scale: f64) -> Shape {
    lathed(&[[0.0, 0.0], [0.9, 0.0], [1.0, 0.1], [1.0, 5.0], [0.0, 5.0]].map(|at| at.map(|x| x * scale)), FACETS)
}

/// A blind bore 3 deep, whose mouth is at z = 0 and which is `clearance` wider than the peg.
fn socket(scale: f64, clearance: f64) -> Shape {
    let bore = 1.0 + 0.5 * clearance;
    let profile = [[0.0, -4.0], [2.5, -4.0], [2.5, 0.0], [bore + 0.2, 0.0], [bore, -0.2], [bore, -3.0], [0.0, -3.0]];
    lathed(&profile.map(|at| at.map(|x| x * scale)), FACETS)
}

fn tube([inner, outer]: [f64; 2], length: f64, facets: u32) -> Shape {
    lathed(&[[inner, 0.0], [outer, 0.0], [outer, length], [inner, length]], facets)
}

fn with_friction(friction: f64) -> Material {
    Material::default().friction(friction)
}

/// Runs for some seconds, in which nothing may cross, be crushed or be held back.
#[track_caller]
fn run(world: &mut World, seconds: f64) {
    for _ in 0..10 {
        world.step(0.1 * seconds).unwrap();
        assert_eq!(world.verify().filter(|overlap| overlap.broken), None);
        assert!(!world.events().iter().any(|event| matches!(event.kind, EventKind::Crush { .. })));
    }
    assert_eq!(world.time_lost(), 0.0);
}

fn place(world: &World, id: BodyId) -> Vec3 {
    state(world, id).pose.position
}

#[test]
fn a_peg_finds_its_way_down_any_bore_that_has_room_at_any_scale() {
    for seed in 0..8 {
        let (mut world, mut random) = (World::default(), Random::new(seed));
        let (scale, clearance) =
            (random.log_between(1e-3, 1.0), [6e-4, random.log_between(6e-4, 0.05)][seed as usize % 2]);
        world.add(Body::stationary(socket(scale, clearance)).material(with_friction(0.05))).unwrap();
        let start = Vec3::new(random.between(-0.1, 0.1), random.between(-0.1, 0.1), 0.3) * scale;
        // It is held upright, since a tilted peg may truly wedge.
        let upright = Body::dynamic(peg(scale)).lock([Axis::Rx, Axis::Ry, Axis::Rz]);
        let id = world.add(upright.position(start).material(with_friction(0.05))).unwrap();
        run(&mut world, 1.0 + 3.0 * scale.sqrt());
        assert!((place(&world, id).z / scale + 3.0).abs() < 1e-3, "seed {seed}: {}", place(&world, id) / scale);
    }
}

#[test]
fn a_peg_that_is_shot_through_a_close_bore_touches_nothing() {
    let mut world = weightless();
    world.add(Body::stationary(tube([0.010003, 0.02], 0.03, FACETS))).unwrap();
    let id = world.add(Body::dynamic(peg(0.01)).position([0.0, 0.0, 0.1]).velocity([0.0, 0.0, -10.0])).unwrap();
    run(&mut world, 0.1);
    assert_eq!((state(&world, id).velocity, world.impacts()), (Vec3::z() * -10.0, 0));
}

#[test]
fn a_peg_that_starts_seated_stays_there_and_sleeps() {
    let mut world = World::default();
    world.add(Body::stationary(socket(0.01, 6e-4))).unwrap();
    let id = world.add(Body::dynamic(peg(0.01)).position([0.0, 0.0, -0.03])).unwrap();
    run(&mut world, 1.0);
    assert!(world.body(id).unwrap().is_asleep() && (place(&world, id) + Vec3::z() * 0.03).norm() < 5e-6);
}

#[test]
fn a_piston_slides_along_its_bore_as_coulomb_says() {
    for friction in [0.0, 0.02] {
        let (mut world, level) = (World::default(), Quat::from_scaled_axis(Vec3::y() * FRAC_PI_2));
        let bore = Body::stationary(tube([0.010005, 0.02], 1.0, FACETS)).position([-0.02, 0.0, 0.0]);
        world.add(bore.rotation(level).material(with_friction(friction))).unwrap();
        let piston = Body::dynamic(peg(0.01)).rotation(level).velocity([0.5, 0.0, 0.0]);
        let id = world.add(piston.material(with_friction(friction))).unwrap();
        run(&mut world, 0.5);
        // It lies between the two lowest facets, each of which leans by half a facet.
        let slowing = friction * 9.81 / (PI / f64::from(FACETS)).cos();
        assert!((state(&world, id).velocity.x - (0.5 - 0.5 * slowing)).abs() < 2e-3, "{:?}", state(&world, id));
    }
}

/// How fast a wheel that hangs on a pin with 0.1 mm of play still turns, from 20 rad/s.
fn spin_of_a_wheel_on_a_pin(accuracy: f64, seconds: f64) -> f64 {
    let mut world = World::new(Settings::default().accuracy(accuracy)).unwrap();
    let level = Quat::from_scaled_axis(Vec3::y() * FRAC_PI_2);
    let pin = lathed(&[[0.0, -0.02], [0.005, -0.02], [0.005, 0.03], [0.0, 0.03]], FACETS);
    world.add(Body::stationary(pin).rotation(level).material(with_friction(0.1))).unwrap();
    let wheel = Body::dynamic(tube([0.0051, 0.05], 0.01, 48)).rotation(level).angular_velocity([20.0, 0.0, 0.0]);
    let id = world.add(wheel.material(with_friction(0.1))).unwrap();
    run(&mut world, seconds);
    state(&world, id).angular_velocity.x
}

#[test]
fn a_wheel_on_a_faceted_pin_loses_what_friction_and_its_facets_take() {
    let seconds = 0.5;
    let smooth = 20.0 - seconds * 0.1 * 9.81 * 0.0051 / (0.5 * (0.05_f64.powi(2) + 0.0051_f64.powi(2)));
    let [usual, fine] = [1.0, 64.0].map(|accuracy| spin_of_a_wheel_on_a_pin(accuracy, seconds));
    assert!(fine < smooth && fine > smooth - 0.5 && (usual - fine).abs() < 0.3, "{usual}, {fine} and {smooth}");
}

#[test]
fn thin_plates_rest_within_a_fiftieth_of_their_thickness_however_they_lie_in_their_files() {
    let (thickness, askew) = (0.003, Quat::from_scaled_axis(Vec3::new(0.4, 0.7, 0.2)));
    let flat = tube([0.02, 0.25], thickness, 24);
    let carom::ShapeKind::Mesh { mesh, .. } = flat.kind() else { unreachable!() };
    let turned = carom::TriMesh::new(mesh.vertices().iter().map(|at| askew * at).collect(), mesh.faces().into());
    for (plate, rotation) in
        [(flat.clone(), Quat::identity()), (Shape::mesh(turned.unwrap()).unwrap(), askew.inverse())]
    {
        let mut world = World::default();
        world.add(floor()).unwrap();
        let lay = |level: u32| {
            let rotation = Quat::from_scaled_axis(Vec3::new(0.01, 0.0, f64::from(level))) * rotation;
            Body::dynamic(plate.clone()).position([0.0, 0.0, 0.01 + 0.02 * f64::from(level)]).rotation(rotation)
        };
        let ids: Vec<_> = (0..4).map(|level| world.add(lay(level)).unwrap()).collect();
        run(&mut world, 2.0);
        for pair in ids.windows(2) {
            let gap = place(&world, pair[1]).z - place(&world, pair[0]).z - thickness;
            assert!((0.0..0.02 * thickness).contains(&gap) && world.body(pair[1]).unwrap().is_asleep(), "{gap}");
        }
    }
}

#[test]
fn fingers_crush_a_cube_only_if_they_leave_it_no_room() {
    for (gap, crushed) in [(1e-5, false), (-1e-5, true)] {
        let mut world = weightless();
        let id = world.add(Body::dynamic(mesh_box(Vec3::repeat(0.04), true)).position([2e-3, 0.0, 0.0])).unwrap();
        for side in [-1.0, 1.0] {
            let finger = Body::kinematic(mesh_box(Vec3::new(0.01, 0.03, 0.03), true));
            world.add(finger.position([side * (0.03 + gap), 0.0, 0.0]).velocity([-side * 0.01, 0.0, 0.0])).unwrap();
        }
        world.step(0.5).unwrap();
        assert_eq!(world.events().iter().any(|event| matches!(event.kind, EventKind::Crush { .. })), crushed);
        assert!(crushed || place(&world, id).norm() <= gap && world.time_lost() == 0.0);
    }
}

#[test]
fn a_drawer_drops_between_four_separate_walls() {
    let mut world = World::default();
    world.add(floor()).unwrap();
    for side in [Vec3::x(), Vec3::y(), -Vec3::x(), -Vec3::y()] {
        let wall = Body::stationary(mesh_box(Vec3::new(0.04, 0.04, 1.0) - side.abs() * 0.03, true));
        world.add(wall.position(side * 0.025005 + Vec3::z() * 0.5).material(with_friction(0.2))).unwrap();
    }
    let drawer = Body::dynamic(mesh_box(Vec3::repeat(0.04), true)).position([0.0, 0.0, 0.5]);
    let id = world.add(drawer.velocity([0.01, 0.013, 0.0]).material(with_friction(0.2))).unwrap();
    run(&mut world, 0.3);
    assert!((place(&world, id).z - (0.5 - 0.5 * 9.81 * 0.09)).abs() < 2e-3, "{}", place(&world, id));
}

#[test]
fn a_skin_is_the_most_that_two_meshes_keep_between_them() {
    let mut world = World::default();
    world.add(Body::stationary(mesh_box(Vec3::repeat(1.0), true))).unwrap();
    let id = world.add(Body::dynamic(mesh_box(Vec3::repeat(0.5), true)).position([0.0, 0.0, 0.8]).skin(1e-6)).unwrap();
    run(&mut world, 1.0);
    assert!((0.0..1e-6).contains(&(place(&world, id).z - 0.75)));
}

#[test]
fn a_seated_peg_may_be_drawn_out_and_turned_but_not_pushed_in() {
    let (peg, seat) = (peg(1.0), Pose::at([0.0, 0.0, -3.0]));
    for clearance in [0.0, 0.02] {
        let socket = socket(1.0, clearance);
        let query = socket.query(Pose::default()).unwrap().past_touch(true);
        let cast = |travel: [f64; 3], turn: f64| query.cast_shape(&peg, seat, travel, Vec3::z() * turn).unwrap();
        assert_eq!(cast([0.0, 0.0, 9.0], 0.0), None);
        let down = cast([0.0, 0.0, -1.0], 0.0).unwrap();
        assert!(down.fraction == 0.0 && (down.normal - Vec3::z()).norm() < 1e-6, "{down:?}");
        // Its corners clear the bore's facets only if those are further out.
        assert_eq!(cast([0.0; 3], 300.0).is_none(), clearance > 0.0);
        let aside = cast([1.0, 0.0, 0.0], 0.0).unwrap().fraction;
        assert!((0.0..6e-5).contains(&(0.5 * clearance - aside)), "{aside}");
        assert_eq!(
            query.cast_shape(&peg, Pose::at([0.0, 0.0, -3.01]), [0.0, 0.0, 9.0], [0.0; 3]).unwrap().unwrap().fraction,
            0.0
        );
    }
}

#[test]
fn the_clearance_of_a_move_is_the_least_of_its_distances() {
    let (ring, mut misses) = (crate::common::ring(1.0, 10, 5), 0);
    for (seed, other) in (0..24).zip([ring.clone(), Shape::cuboid([0.3, 1.0, 2.0]).unwrap()].iter().cycle()) {
        let (mut random, query) = (Random::new(seed), ring.query(Pose::default()).unwrap());
        let (start, turn) = (Pose::new([-3.0, 2.3, 0.0], random.rotation()), random.direction() * 9.0);
        let travel = Vec3::new(6.0, 0.0, 0.0) + random.vector(-0.3, 0.3);
        let distance = |share: f64| {
            let pose =
                Pose::new(start.position + travel * share, Quat::from_scaled_axis(turn * share) * start.rotation);
            query.nearest(other, pose, f64::INFINITY).unwrap().unwrap().distance
        };
        let found = query.clearance(other, start, travel, turn, f64::INFINITY).unwrap().unwrap();
        let least = (0..=400).map(|step| distance(f64::from(step) / 400.0)).fold(f64::INFINITY, f64::min);
        if query.cast_shape(other, start, travel, turn).unwrap().is_none() {
            assert!(found.nearest.distance * (1.0 - 1e-4) <= least, "seed {seed}");
            assert!((found.nearest.distance - distance(found.fraction)).abs() < 1e-9, "seed {seed}");
            misses += 1;
        } else {
            assert!(found.nearest.distance < 1e-8, "seed {seed}");
        }
    }
    assert!(misses > 10);
}
