//! Bodies' own inertia, steady loads, belts, paths and heightfields, and the forces at contacts.

use crate::common::*;
use crate::joints::{G, assert_within};
use carom::{Body, BodyId, Kind, Mat3, Material, Pose, Settings, Shape, Vec3, World};

fn force_on(world: &World, id: BodyId) -> Vec3 {
    world
        .contact_forces()
        .map(|each| each.force * (f64::from(each.touch.b == id) - f64::from(each.touch.a == id)))
        .sum()
}

#[test]
fn a_torque_acts_all_the_time_whatever_the_step() {
    for steps in [1, 60] {
        let mut world = weightless();
        let inertia = Mat3::from_diagonal(&Vec3::new(3.0, 3.5, 2.0));
        let id = world.add(cube(Kind::Dynamic, 1.0).mass(1.0).inertia(inertia).torque([0.0, 0.0, 4.0])).unwrap();
        (0..steps).for_each(|_| world.step(1.0 / f64::from(steps)).unwrap());
        assert_within(state(&world, id).pose.rotation.angle(), 1.0, 1e-3);
        assert_within(state(&world, id).angular_velocity.z, 2.0, 1e-6);
    }
}

#[test]
fn an_inertia_that_no_body_could_have_is_refused() {
    for moments in [[1.0, 1.0, 3.0], [1.0, 1.0, -1.0]] {
        let body = ball(1.0).mass(1.0).inertia(Mat3::from_diagonal(&moments.into()));
        assert!(weightless().add(body).unwrap_err().to_string().contains("inertia"));
    }
}

#[test]
fn a_damped_body_falls_towards_its_terminal_speed() {
    let mut world = World::default();
    let body = ball(0.1).mass(2.0).gravity_scale(0.5).force([0.0, 0.0, -G]).angular_velocity([3.0, 0.0, 0.0]);
    let id = world.add(body.linear_damping(2.0).angular_damping(1.0)).unwrap();
    world.step(1.0).unwrap();
    assert_within(state(&world, id).velocity.z, -0.5 * G * (1.0 - (-2.0_f64).exp()), 2e-3);
    assert_within(state(&world, id).angular_velocity.x, 3.0 * (-1.0_f64).exp(), 1e-3);
}

#[test]
fn a_belt_of_any_shape_drags_a_box_up_to_its_speed() {
    for ground in floors(20.0) {
        let (belt, parcel) =
            (ground.surface_velocity([2.0, 0.0, 0.0]), cube(Kind::Dynamic, 0.2).position([0.0, 0.0, 0.1]));
        let (mut world, id) = world_on(Settings::default(), belt, parcel);
        world.step(2.0).unwrap();
        assert_within(state(&world, id).pose.position.x, 4.0 - 2.0 / (0.5 * G), 2e-3);
    }
}

#[test]
fn a_lift_follows_its_path_and_its_load_weighs_the_same_awake_or_asleep() {
    let keyframe = |time: f64, z: f64| (time, Pose { position: Vec3::z() * z, ..Pose::default() });
    let lift = cube(Kind::Kinematic, 1.0).path([keyframe(1.0, 0.0), keyframe(3.0, 0.08)]);
    let (mut world, id) =
        world_on(Settings::default(), lift, cube(Kind::Dynamic, 0.2).position([0.0, 0.0, 0.6]).mass(3.0));
    for (time, height) in [(0.2, 0.6), (0.9, 0.6), (2.0, 0.64), (5.0, 0.68)] {
        world.step_to(time).unwrap();
        assert_within(state(&world, id).pose.position.z, height, 2e-4);
        assert_within(force_on(&world, id).z, 3.0 * G, 1e-3);
    }
    assert!(world.body(id).unwrap().is_asleep());
}

#[test]
fn a_ball_rolls_down_a_heightfield_as_down_its_slope() {
    let heights: Vec<f64> = (0..63).map(|place| -0.1 * f64::from(place % 21 - 10)).collect();
    let ground = Body::stationary(Shape::heightfield(21, &heights, [20.0, 2.0]).unwrap());
    let (down, normal) = (Vec3::new(1.0, 0.0, -0.1).normalize(), Vec3::new(0.1, 0.0, 1.0).normalize());
    let (mut world, id) =
        world_on(Settings::default(), ground, ball(0.2).position(normal * 0.2).material(Material::default()));
    world.step(4.0).unwrap();
    assert_within(state(&world, id).velocity.dot(&down), 4.0 * G * -down.z * 5.0 / 7.0, 1e-3);
}
