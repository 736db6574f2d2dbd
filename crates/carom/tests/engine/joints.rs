//! Joints and motors against closed forms.

use crate::common::*;
use carom::{Body, BodyId, EventKind, Joint, JointId, JointState, Kind, Motor, Shape, Vec3, World};
use carom_world::internal::joint_facts;
use std::f64::consts::{PI, TAU};

pub const G: f64 = 9.81;
const ORIGIN: [f64; 3] = [0.0; 3];

pub fn reading(world: &World, id: JointId) -> JointState {
    world.joint(id).unwrap().state()
}

#[track_caller]
pub fn assert_within(found: f64, wanted: f64, error: f64) {
    assert!((found - wanted).abs() <= error, "{found} is not within {error} of {wanted}");
}

/// A thin bar between two points in the plane y = 0, which meets nothing.
pub fn bar(from: Vec3, to: Vec3, mass: f64) -> Body {
    let (along, shape) = (to - from, Shape::cuboid([(to - from).norm(), 0.02, 0.02]).unwrap());
    let rotation = carom::Quat::from_scaled_axis(Vec3::y() * -along.z.atan2(along.x));
    Body::dynamic(shape).position(from.lerp(&to, 0.5)).rotation(rotation).mass(mass).mask(0)
}

/// Bars through the points, each hinged to the one before and the first to the world.
pub fn chain(world: &mut World, points: &[Vec3], mass: impl Fn(usize) -> f64) -> (BodyId, Vec<JointId>) {
    let (mut last, mut joints) = (None, Vec::new());
    for (place, ends) in points.windows(2).enumerate() {
        let link = world.add(bar(ends[0], ends[1], mass(place))).unwrap();
        joints.push(world.add_joint(Joint::hinge(last.replace(link), link, ends[0], Vec3::y())).unwrap());
    }
    (last.unwrap(), joints)
}

/// Runs for this long. Returns the most by which the energy strays, over the greatest kinetic energy, and the furthest that
/// the two ends of a joint part, over what they may.
pub fn strays(world: &mut World, seconds: f64) -> [f64; 2] {
    let (first, mut peak, mut worst) = (world.energy(), 0.0_f64, [0.0_f64; 2]);
    for _ in 0..(seconds * 137.0) as usize {
        world.step(1.0 / 137.0).unwrap();
        peak = peak.max(kinetic_energy(world));
        let open = world.joints().map(|joint| joint_facts(&joint)).map(|facts| facts.gap / facts.allowances[0]);
        worst = [worst[0].max((world.energy() - first).abs()), open.fold(worst[1], f64::max)];
    }
    [worst[0] / peak, worst[1]]
}

/// A weightless load of 2 kg on a slider along x.
fn carriage(equip: impl FnOnce(Joint) -> Joint, speed: f64) -> (World, JointId) {
    let mut world = weightless();
    let load = world.add(cube(Kind::Dynamic, 0.2).mass(2.0).velocity([speed, 0.0, 0.0])).unwrap();
    let id = world.add_joint(equip(Joint::slider(None, load, ORIGIN, Vec3::x()))).unwrap();
    (world, id)
}

#[test]
fn a_level_pendulum_falls_in_the_time_of_its_elliptic_integral_at_any_scale() {
    for length in [0.01, 1.0, 50.0] {
        let mut world = World::default();
        let bob = world.add(ball(0.1 * length).position([length, 0.0, 0.0]).mass(3.0)).unwrap();
        let pivot = world.add_joint(Joint::hinge(None, bob, ORIGIN, Vec3::y())).unwrap();
        // K(1/√2), and the bob's own inertia.
        let inertia = 1.0 + 0.4 * 0.01;
        world.step(1.854_074_677 * (inertia * length / G).sqrt()).unwrap();
        let found = reading(&world, pivot);
        assert_within(found.position, 0.5 * PI, 2e-3);
        assert_within(found.force.z, 3.0 * G * (1.0 + 2.0 / inertia), 0.01 * 9.0 * G);
    }
}

#[test]
fn a_chain_with_a_heavy_end_neither_stretches_nor_drifts() {
    for ratio in [1.0, 1e2, 1e4] {
        let mut world = World::default();
        let points: Vec<_> = (0..=6).map(|place| Vec3::new(0.2, 0.0, -0.2) * f64::from(place)).collect();
        chain(&mut world, &points, |place| if place == 5 { ratio } else { 1.0 });
        let [energy, opening] = strays(&mut world, 4.0);
        assert!(energy < 5e-3 && opening <= 1.0, "at {ratio}: {energy}, {opening}");
    }
}

#[test]
fn a_planar_loop_swings_though_its_hinges_are_redundant() {
    let mut world = World::default();
    let corners = [[0.0, 0.0], [0.6, -0.8], [1.6, -0.8], [1.0, 0.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
    let (last, joints) = chain(&mut world, &corners, |_| 1.0);
    let closing = world.add_joint(Joint::hinge(None, last, corners[3], Vec3::y())).unwrap();
    let [energy, opening] = strays(&mut world, 10.0);
    assert!(energy < 2e-3 && opening <= 1.0, "{energy}, {opening}");
    // It is a parallelogram, and nothing presses out of its plane.
    assert_within(reading(&world, closing).position, reading(&world, joints[0]).position, 1e-3);
    assert_within(reading(&world, closing).force.y, 0.0, 1e-3);
}

#[test]
fn a_chain_that_is_taut_between_two_walls_holds() {
    let mut world = World::default();
    let points: Vec<_> = (0..=10).map(|place| Vec3::x() * 0.5 * f64::from(place)).collect();
    let (last, joints) = chain(&mut world, &points, |_| 1.0);
    let closing = world.add_joint(Joint::hinge(None, last, points[10], Vec3::y())).unwrap();
    assert!(strays(&mut world, 5.0)[1] <= 1.0);
    assert_within(reading(&world, joints[0]).force.z + reading(&world, closing).force.z, 10.0 * G, 0.5 * G);
}

#[test]
fn a_door_at_a_thousand_radians_a_second_stops_at_a_wire() {
    let mut world = weightless();
    let leaf = Body::dynamic(Shape::cuboid([1.0, 0.02, 2.0]).unwrap()).position([0.5, 0.0, 0.0]).mass(10.0);
    let door =
        world.add(leaf.velocity([0.0, 500.0, 0.0]).angular_velocity([0.0, 0.0, 1e3]).material(elastic())).unwrap();
    world.add(Body::stationary(Shape::capsule(5e-4, 3.0).unwrap()).position([0.0, 0.8, 0.0])).unwrap();
    let hinge = world.add_joint(Joint::hinge(None, door, ORIGIN, Vec3::z())).unwrap();
    world.step(2e-3).unwrap();
    // Substeps are of second order, which puts a swing out of phase by some thousandths.
    assert_within(impact_times(&world)[0] * 1e3 / (0.0105_f64 / 0.8).acos(), 1.0, 3e-3);
    assert_within(reading(&world, hinge).velocity, -1e3, 1.0);
}

#[test]
fn a_bullet_turns_a_hinged_rod_at_its_true_instant() {
    let mut world = weightless();
    let rod = world.add(bar(Vec3::zeros(), Vec3::x(), 3.0).mask(u64::MAX).material(elastic())).unwrap();
    let hinge = world.add_joint(Joint::hinge(None, rod, ORIGIN, Vec3::z())).unwrap();
    world
        .add(ball(0.005).position([0.9, -1.015, 0.0]).velocity([0.0, 400.0, 0.0]).mass(0.01).material(elastic()))
        .unwrap();
    world.step(0.01).unwrap();
    let inertia = 3.0 * (0.25 + 1.0004 / 12.0);
    assert_within(impact_times(&world)[0], 1.0 / 400.0, 1e-9);
    assert_within(reading(&world, hinge).velocity, 800.0 / (100.0 + 0.81 / inertia) * 0.9 / inertia, 1e-4);
}

#[test]
fn a_limit_gives_back_its_share_of_the_speed() {
    for speed in [1.0, 300.0] {
        let (mut world, id) = carriage(|joint| joint.limits([-9.0, 0.5]).restitution(0.5), speed);
        world.step(1.5 / speed).unwrap();
        assert_within(reading(&world, id).position, 0.0, 1e-4);
        assert_within(reading(&world, id).velocity, -0.5 * speed, 1e-4 * speed);
    }
}

#[test]
fn a_slack_rope_lets_its_load_fall_and_then_bears_it() {
    let mut world = World::default();
    let load = world.add(ball(0.1).position([0.0, 0.0, -1.0]).mass(2.0)).unwrap();
    let rope = world.add_joint(Joint::distance(None, load, ORIGIN, [0.0, 0.0, -1.0]).limits([0.0, 2.0])).unwrap();
    world.step(0.4).unwrap();
    assert_within(reading(&world, rope).position, 1.0 + 0.08 * G, 1e-9);
    world.step(2.0).unwrap();
    assert!(world.body(load).unwrap().is_asleep());
    assert_within(reading(&world, rope).position, 2.0, 2e-5);
    assert_within(reading(&world, rope).force.z, 2.0 * G, 1e-3);
}

#[test]
fn springs_dampers_friction_and_armature_follow_their_laws() {
    let after = |equip: fn(Joint) -> Joint, speed: f64| {
        let (mut world, id) = carriage(equip, speed);
        world.step(1.0).unwrap();
        reading(&world, id).position
    };
    assert_within(after(|joint| joint.motor(Motor::default().stiffness(50.0)), 1.0), 0.2 * 5.0_f64.sin(), 1e-3);
    assert_within(after(|joint| joint.damping(4.0), 1.0), 0.5 * (1.0 - (-2.0_f64).exp()), 1e-3);
    assert_within(after(|joint| joint.friction(4.0), 1.0), 0.25, 1e-3);
    assert_within(after(|joint| joint.armature(3.0).motor(Motor::default().force(10.0)), 0.0), 1.0, 1e-4);
    // It gains 2 m/s² until it has its speed.
    assert_within(after(|joint| joint.motor(Motor::default().velocity(1.0).max_force(4.0)), 0.0), 0.75, 1e-3);
    assert_within(after(|joint| joint.motor(Motor::default().position([[0.5, 0.0], [1.5, 3.0]])), 0.0), 1.5, 1e-4);
}

#[test]
fn gears_pass_force_both_ways_and_count_whole_turns() {
    let mut world = weightless();
    let mut axle = |x: f64, equip: &dyn Fn(Joint) -> Joint| {
        let wheel = world.add(ball(1.0).position([x, 0.0, 0.0]).mass(2.5)).unwrap();
        world.add_joint(equip(Joint::hinge(None, wheel, [x, 0.0, 0.0], Vec3::z()))).unwrap()
    };
    let leader = axle(0.0, &|joint| joint);
    let follower = axle(5.0, &|joint| joint.follows(leader, -2.0, 0.0).motor(Motor::default().force(5.0 * TAU)));
    world.step(2.0).unwrap();
    // Each has an inertia of 1, so the leader's is 5 in all, under twice the torque.
    assert_within(reading(&world, leader).position, -4.0 * TAU, 1e-3);
    assert_within(reading(&world, follower).position, 8.0 * TAU, 2e-3);
}

#[test]
fn a_ball_joint_stays_in_its_cone_and_its_twist() {
    let mut world = weightless();
    let limb = Body::dynamic(Shape::capsule(0.05, 0.4).unwrap()).position([0.0, 0.0, 0.3]);
    let id = world.add(limb.velocity([6.0, 2.0, 0.0]).angular_velocity([0.0, 0.0, 40.0])).unwrap();
    let joint = world.add_joint(Joint::ball(None, id, ORIGIN).cone(0.6).limits([-0.2, 0.3]).restitution(0.9)).unwrap();
    let mut most = [0.0_f64; 2];
    for _ in 0..2000 {
        world.step(5e-4).unwrap();
        most = [most[0].max(tilt(&world, id)), most[1].max(reading(&world, joint).position)];
    }
    assert_within(most[0], 0.5995, 1.5e-3);
    assert_within(most[1], 0.2995, 1.5e-3);
}

#[test]
fn a_joint_breaks_just_over_its_strength() {
    for (share, breaks) in [(1.01, false), (0.99, true)] {
        let mut world = World::default();
        let load = world.add(cube(Kind::Dynamic, 0.2).position([1.0, 0.0, 0.0]).mass(2.0)).unwrap();
        let weld = world.add_joint(Joint::fixed(None, load, ORIGIN).break_torque(share * 2.0 * G)).unwrap();
        world.step(1.0).unwrap();
        let reports = world.events().iter().filter(|event| matches!(event.kind, EventKind::Break { .. })).count();
        assert_eq!((reading(&world, weld).broken, reports), (breaks, usize::from(breaks)));
        assert_within(state(&world, load).pose.position.z, if breaks { -0.5 * G } else { 0.0 }, 1e-5);
    }
}

#[test]
fn a_motor_that_fights_a_limit_stalls_once_with_a_bounded_force() {
    let (mut world, id) = carriage(|joint| joint.limits([0.0, 0.1]).motor(Motor::default().velocity(1.0)), 0.0);
    world.step(2.0).unwrap();
    assert_eq!(world.events().iter().filter(|event| matches!(event.kind, EventKind::Stall { .. })).count(), 1);
    assert_within(reading(&world, id).position, 0.1, 2e-5);
    assert!(reading(&world, id).effort.abs() < 1e5);
}

#[test]
fn joints_are_changed_and_removed_between_steps() {
    let (mut world, id) = carriage(|joint| joint, 0.0);
    let load = world.joint(id).unwrap().b();
    world.step(2.0).unwrap();
    assert!(world.body(load).unwrap().is_asleep());
    world.change_joint(id, |joint| joint.motor(Motor::default().velocity(2.0))).unwrap();
    world.step(1.0).unwrap();
    assert_within(reading(&world, id).position, 2.0, 1e-4);
    world.remove_joint(id).unwrap();
    world.apply_impulse(load, [0.0, 2.0, 0.0], state(&world, load).center_of_mass).unwrap();
    world.step(1.0).unwrap();
    assert!((state(&world, load).pose.position - Vec3::new(4.0, 1.0, 0.0)).norm() < 1e-4);
    let other = world.add_joint(Joint::ball(None, load, ORIGIN)).unwrap();
    assert!(matches!(world.joint(id), Err(carom::Error::NoSuchJoint)));
    world.remove(load).unwrap();
    assert!(world.joint(other).is_err());
}

#[test]
fn a_bad_joint_is_refused_and_leaves_the_world_as_it_was() {
    let (mut world, id) = carriage(|joint| joint, 1.0);
    let (load, wall) = (world.joint(id).unwrap().b(), world.add(floor().position([0.0, 0.0, -9.0])).unwrap());
    let (hinge, before) = (Joint::hinge(None, load, ORIGIN, Vec3::x()), world.save());
    for (joint, cause) in [
        (Joint::ball(load, load, ORIGIN), "itself"),
        (Joint::ball(None, wall, ORIGIN), "dynamic"),
        (hinge.clone().axis(ORIGIN), "axis"),
        (hinge.clone().limits([1.0, 0.0]), "wrong way round"),
        (hinge.clone().cone(1.0), "ball"),
        (hinge.motor(Motor::default().force([[1.0, 0.0], [1.0, 2.0]])), "later"),
    ] {
        let message = world.add_joint(joint).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(world.change_joint(id, |joint| joint.follows(id, 2.0, 0.0)).is_err());
    assert_eq!(world.save(), before);
}

#[test]
fn a_mechanism_has_the_same_bits_for_any_steps_and_from_a_snapshot() {
    for seed in [3, 13, 23, 33, 43, 53] {
        let carom_testbed::stress::Scene { mut world, duration, .. } = carom_testbed::stress::any_scene(seed);
        let (mut stepped, end) = (world.clone(), world.time() + 0.5 * duration);
        (0..7).for_each(|_| stepped.step(0.031 * duration).unwrap());
        let mut loaded = World::load(&stepped.save()).unwrap();
        [&mut world, &mut stepped, &mut loaded].into_iter().for_each(|each| each.step_to(end).unwrap());
        assert_eq!([stepped.hash(), loaded.hash()], [world.hash(); 2], "seed {seed}");
    }
}
