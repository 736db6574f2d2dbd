//! Bodies that won't yield, that stop on contact, that sense, or that have several parts.

use crate::common::{ball, cube, elastic, floor, mesh_box, state, weightless};
use carom::{Body, Collides, EventKind, Kind, Part, Quat, Settings, Shape, Sink, Status, Vec3, World};
use carom_world::internal::{costs, measure_costs};

fn count(world: &World, wanted: impl Fn(&EventKind) -> bool) -> usize {
    world.events().iter().filter(|event| wanted(&event.kind)).count()
}

fn table() -> Shape {
    let leg = |x: f64, y: f64| Part::new(Shape::cuboid([0.1, 0.1, 0.5]).unwrap()).position([x, y, 0.25]);
    let top = Part::new(Shape::cuboid([1.0, 1.0, 0.1]).unwrap()).position([0.0, 0.0, 0.55]);
    Shape::compound([leg(-0.4, -0.4), leg(-0.4, 0.4), leg(0.4, -0.4), leg(0.4, 0.4), top]).unwrap()
}

#[test]
fn a_kinematic_body_pushes_one_that_slept_while_it_came() {
    let mut world = World::default();
    world.add(floor()).unwrap();
    let id = world.add(cube(Kind::Dynamic, 0.5).position([0.0, 0.0, 0.25])).unwrap();
    world.add(cube(Kind::Kinematic, 1.0).position([-2.75, 0.0, 0.5]).velocity([1.0, 0.0, 0.0])).unwrap();
    world.step(4.0).unwrap();
    assert!((state(&world, id).pose.position.x - 2.0).abs() < 0.01);
}

#[test]
fn a_crush_takes_few_substeps() {
    let mut world = World::default();
    world.add(floor()).unwrap();
    world.add(cube(Kind::Dynamic, 1.0).position([0.0, 0.0, 0.5]).collides(Collides::Lite)).unwrap();
    world.add(cube(Kind::Dynamic, 0.8).position([0.0, 0.0, 1.5])).unwrap();
    measure_costs(&mut world);
    world.step(0.5).unwrap();
    assert_eq!(count(&world, |kind| matches!(kind, EventKind::Crush { .. })), 1);
    assert!(costs(&world).retries < 40, "{:?}", costs(&world));
}

#[test]
fn a_wheel_enters_and_leaves_a_sensor_that_is_flush_with_the_floor_once() {
    let mut world = World::default();
    world.add(floor()).unwrap();
    world.add(cube(Kind::Static, 1.0).position([1.0, 0.0, -0.5]).sensor(true)).unwrap();
    let wheel = Body::dynamic(Shape::cylinder(0.1, 0.2).unwrap())
        .rotation(Quat::from_scaled_axis(Vec3::x() * std::f64::consts::FRAC_PI_2));
    world.add(wheel.position([0.0, 0.0, 0.1]).velocity([1.0, 0.0, 0.0]).angular_velocity([0.0, 10.0, 0.0])).unwrap();
    world.step(2.0).unwrap();
    assert_eq!(count(&world, |kind| matches!(kind, EventKind::Enter { .. } | EventKind::Exit { .. })), 2);
}

#[test]
fn a_mesh_bounces_off_one_that_has_stopped_on_contact() {
    let (mut world, block) = (weightless(), Body::dynamic(mesh_box(Vec3::repeat(1.0), true)).material(elastic()));
    world.add(block.clone().stop_on_contact(true)).unwrap();
    let id = world.add(block.position([3.0, 0.0, 0.0]).velocity([-2.0, 0.0, 0.0])).unwrap();
    world.step(2.0).unwrap();
    assert!((state(&world, id).velocity.x - 2.0).abs() < 1e-6);
}

#[test]
fn a_frozen_body_that_is_run_over_reports_a_crush() {
    let mut world = weightless();
    world.add(ball(0.5).stop_on_contact(true)).unwrap();
    world.add(cube(Kind::Kinematic, 1.0).position([-2.0, 0.0, 0.0]).velocity([1.0, 0.0, 0.0])).unwrap();
    world.step(5.0).unwrap();
    assert_eq!(count(&world, |kind| matches!(kind, EventKind::Crush { .. })), 1);
}

#[test]
fn a_compound_lands_once_and_crosses_a_sensor_once() {
    let mut world = World::default();
    world.add(floor()).unwrap();
    world
        .add(Body::stationary(Shape::cuboid([5.0, 5.0, 0.01]).unwrap()).position([0.0, 0.0, 1.0]).sensor(true))
        .unwrap();
    world.add(Body::dynamic(table()).position([0.0, 0.0, 2.0])).unwrap();
    world.step(2.0).unwrap();
    assert_eq!(world.impacts(), 1);
    assert_eq!(count(&world, |kind| matches!(kind, EventKind::Enter { .. } | EventKind::Exit { .. })), 2);
}

#[test]
fn a_ball_that_rolls_into_a_wall_comes_to_rest() {
    let mut world = World::new(Settings::default().stop_at_rest(true)).unwrap();
    world.add(floor()).unwrap();
    world.add(Body::stationary(Shape::plane(-Vec3::x()).unwrap()).position([1.0, 0.0, 0.0])).unwrap();
    let id = world.add(ball(0.1).position([0.0, 0.0, 0.1]).velocity([1.0, 0.0, 0.0])).unwrap();
    world.step(20.0).unwrap();
    assert_eq!(state(&world, id).status, Status::Resting);
}

#[test]
fn low_elastic_bounces_and_slow_glides_go_on() {
    let mut world = World::default();
    world.add(floor()).unwrap();
    world.add(ball(1.0).position([0.0, 5.0, 1.004]).material(elastic())).unwrap();
    let glider = world
        .add(cube(Kind::Dynamic, 1.0).position([0.0, 0.0, 0.5]).velocity([0.003, 0.0, 0.0]).material(elastic()))
        .unwrap();
    world.step(20.0).unwrap();
    assert_eq!(world.impacts(), (0.5 + 10.0 / (0.008f64 / 9.81).sqrt()) as u64);
    assert!((state(&world, glider).pose.position.x - 0.06).abs() < 1e-6);
}

#[test]
fn a_crush_is_reported_once_and_only_when_the_press_has_arrived() {
    let shapes = [
        (cube(Kind::Dynamic, 1.0), 0.5),
        (ball(0.5), 0.5),
        (Body::dynamic(Shape::cylinder(0.4, 1.0).unwrap()), 0.5),
        (Body::dynamic(mesh_box(Vec3::repeat(1.0), true)), 0.5),
        (Body::dynamic(table()), 0.0),
    ];
    for (shape, (pressed, height)) in shapes.into_iter().enumerate() {
        let top = if height == 0.0 { 0.6 } else { 1.0 };
        for speed in [0.1, 1.0, 30.0, 1000.0] {
            let mut world = World::default();
            world.add(floor()).unwrap();
            world.add(pressed.clone().position([0.0, 0.0, height])).unwrap();
            let press = cube(Kind::Kinematic, 3.0).position([0.0, 0.0, top + 2.0]).velocity([0.0, 0.0, -speed]);
            world.add(press).unwrap();
            world.step(6.0 / speed).unwrap();
            let crushes = world.events().iter().filter(|event| matches!(event.kind, EventKind::Crush { .. }));
            let depths: Vec<f64> = crushes.map(|event| event.time * speed - 0.5).collect();
            // No skin is over 2 cm. The press may be a slop short, or have used up the overlap above and below.
            assert!(matches!(depths[..], [-0.0006..=0.04]), "shape {shape} at {speed} m/s: {depths:?}");
        }
    }
}

#[test]
fn a_body_that_is_pocketed_in_a_sensor_leaves_it() {
    let mut world = weightless();
    world.add(cube(Kind::Static, 10.0).sensor(true)).unwrap();
    world.add(Body::sink(Sink::Pocket, Shape::cuboid([1.0; 3]).unwrap()).position([2.5, 0.0, 0.0])).unwrap();
    let id = world.add(ball(0.1).velocity([1.0, 0.0, 0.0])).unwrap();
    world.step(10.0).unwrap();
    let events: Vec<_> = world.events().iter().filter(|event| event.time > 0.0).collect();
    let [pocket, exit] = events[..] else { panic!("{events:?}") };
    assert!(
        matches!(pocket.kind, EventKind::Pocket { .. }) && matches!(exit.kind, EventKind::Exit { b, .. } if b == id)
    );
    assert_eq!(exit.time, pocket.time);
}
