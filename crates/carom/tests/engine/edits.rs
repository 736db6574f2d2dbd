//! Adding, changing and removing bodies, also under others that are in lasting contact.

use crate::common::{ball, cube, elastic, floor, state, weightless};
use carom::{Axis, Body, BodyId, Error, EventKind, Kind, Part, Pose, Shape, Vec3, Warning, World};

/// A ball that is nudged off a cube's side, and a stack. Gives the floor, the ball and the top of the stack.
fn settling() -> (World, [BodyId; 3]) {
    let mut world = World::default();
    let floor = world.add(floor()).unwrap();
    let pushed = Vec3::x() * 0.04;
    world.add(cube(Kind::Dynamic, 1.0).position([0.0, 0.0, 0.5]).velocity(pushed)).unwrap();
    let top = world.add(cube(Kind::Dynamic, 1.0).position([0.0, 0.0, 1.5]).velocity(pushed)).unwrap();
    let ball = world.add(ball(0.2).position([0.7, 0.0, 0.2])).unwrap();
    (world, [floor, ball, top])
}

/// Tries an edit on a copy of the world after each of its first steps, and gives each copy a tenth of a second later.
fn after_each_step(edit: impl Fn(&mut World, [BodyId; 3]), check: impl Fn(&World, [BodyId; 3]) -> bool) {
    let (mut world, ids) = settling();
    for step in 1..=60 {
        world.step_to(f64::from(step) / 60.0).unwrap();
        let mut copy = world.clone();
        edit(&mut copy, ids);
        copy.step(0.1).unwrap();
        assert!(check(&copy, ids), "after step {step}: {:?}", [state(&copy, ids[1]), state(&copy, ids[2])]);
    }
}

#[test]
fn everything_falls_when_the_floor_is_removed() {
    after_each_step(
        |world, [floor, ..]| world.remove(floor).unwrap(),
        |world, ids| ids[1..].iter().all(|&id| (state(world, id).velocity.z + 0.981).abs() < 0.02),
    );
}

#[test]
fn a_body_that_is_thrown_up_keeps_its_speed() {
    for thrown in [1, 2] {
        after_each_step(
            |world, ids| world.set_velocity(ids[thrown], [0.5, 0.0, 3.0], Vec3::zeros()).unwrap(),
            |world, ids| (state(world, ids[thrown]).velocity.z - 2.019).abs() < 1e-3,
        );
    }
}

fn exits(world: &World) -> usize {
    world.events().iter().filter(|event| matches!(event.kind, EventKind::Exit { .. })).count()
}

#[test]
fn a_body_that_creeps_out_of_a_sensor_is_seen_to_leave() {
    for speed in [0.005, 0.015, 0.2] {
        let mut world = World::default();
        let slippery = elastic().restitution(0.0);
        world.add(cube(Kind::Static, 40.0).position([0.0, 0.0, -20.0]).material(slippery.clone())).unwrap();
        world.add(Body::stationary(Shape::sphere(0.5).unwrap()).sensor(true).position([0.0, 0.0, 0.5])).unwrap();
        world.add(ball(0.5).position([0.98, 0.0, 0.5]).velocity([speed, 0.0, 0.0]).material(slippery)).unwrap();
        world.step(10.0).unwrap();
        assert_eq!(exits(&world), 1, "at {speed} m/s");
    }
}

#[test]
fn a_body_under_a_torque_leaves_a_sensor_when_it_is_put_elsewhere() {
    let mut world = weightless();
    world.add(cube(Kind::Static, 2.0).sensor(true)).unwrap();
    let id = world.add(cube(Kind::Dynamic, 0.5)).unwrap();
    world.set_force(id, Vec3::zeros(), Vec3::z()).unwrap();
    world.step(0.1).unwrap();
    world.set_pose(id, Pose::at(Vec3::x() * 1000.0)).unwrap();
    world.step(0.1).unwrap();
    assert_eq!(exits(&world), 1);
}

#[test]
fn removing_a_sensor_or_what_is_in_it_gives_one_exit_in_the_next_step() {
    let part = |x: f64| Part::new(Shape::sphere(0.1).unwrap()).position([x, 0.0, 0.0]);
    for removed in [&[0][..], &[1], &[0, 1]] {
        let mut world = weightless();
        let sensor = world.add(cube(Kind::Static, 2.0).sensor(true)).unwrap();
        let inside = world.add(Body::dynamic(Shape::compound([part(-0.3), part(0.3)]).unwrap())).unwrap();
        world.step(1.0).unwrap();
        let before = world.events().to_vec();
        removed.iter().for_each(|&which| world.remove([sensor, inside][which]).unwrap());
        assert_eq!(world.events(), before);

        // This one takes the slot of a removed body, and must not be named in its place.
        world.add(ball(0.1).position([9.0, 0.0, 0.0])).unwrap();
        world.step(1.0).unwrap();
        let [exit] = world.events() else { panic!("{:?}", world.events()) };
        assert_eq!((exit.time, exit.a), (1.0, sensor));
        assert!(matches!(exit.kind, EventKind::Exit { b, .. } if b == inside));
        world.step(1.0).unwrap();
        assert_eq!(world.events(), []);
    }
}

#[test]
fn a_body_is_warned_of_only_where_rounding_nears_its_skin() {
    for (side, x, is_far) in [(1.0, 1e10, false), (1.0, -1e13, true), (1e-3, 1e10, true), (1e3, 1e13, false)] {
        let mut world = World::default();
        let id = world.add(cube(Kind::Dynamic, side).position([x, 0.0, 0.0])).unwrap();
        match world.prepare().unwrap()[..] {
            [] if !is_far => {}
            [Warning::FarFromOrigin { body, safe, .. }] if is_far => {
                assert!(body == id && (safe / (2e10 * side) - 1.0).abs() < 1e-9, "{safe}");
            }
            ref warnings => panic!("a cube of {side} m at {x} m: {warnings:?}"),
        }
    }
}

#[test]
fn a_lock_on_a_kinematic_body_is_warned_of_once_and_ignored() {
    let mut world = weightless();
    world.add(ball(0.5).position([0.0, 5.0, 0.0]).lock([Axis::X])).unwrap();
    let id = world.add(cube(Kind::Kinematic, 1.0).velocity([1.0, 0.0, 0.0]).lock([Axis::X])).unwrap();
    assert!(matches!(world.prepare().unwrap()[..], [Warning::IgnoredLock { body, .. }] if body == id));
    world.step(2.0).unwrap();
    assert_eq!((state(&world, id).pose.position.x, world.prepare().unwrap()), (2.0, vec![]));
}

#[test]
fn thousands_of_bodies_at_one_place_are_refused_until_they_are_removed() {
    let (mut world, sphere) = (World::default(), ball(1.0));
    let ids: Vec<_> = (0..1500).map(|_| world.add(sphere.clone()).unwrap()).collect();
    assert!(matches!(world.step(0.1), Err(Error::Invalid(message)) if message.contains("spread them out")));
    assert_eq!(world.time(), 0.0);
    ids[1..].iter().for_each(|&id| world.remove(id).unwrap());
    world.step(1.0).unwrap();
    assert!((state(&world, ids[0]).velocity.z + 9.81).abs() < 1e-9);
}
