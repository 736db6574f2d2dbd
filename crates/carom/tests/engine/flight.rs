//! Flight and single impacts, against closed forms and conservation laws.

use crate::common::{Random, ball, elastic, floor, impact_times, ring, sheet, state, weightless};
use carom::{Body, EventKind, Material, Quat, Settings, Shape, Stop, Vec3, World};

#[test]
fn a_bullet_bounces_off_bare_triangles_at_faces_edges_and_corners() {
    for (target, speed) in [([0.3, 0.6], 10.0), ([0.0, 0.4], 1e3), ([1.0, 1.0], 1e5)] {
        let mut world = weightless();
        world.add(Body::stationary(sheet(10.0, 10)).material(elastic())).unwrap();
        let bullet = ball(0.01).position([target[0], target[1], 1.01]).velocity([0.0, 0.0, -speed]);
        let bullet = world.add(bullet.material(elastic())).unwrap();
        world.step(5.0).unwrap();
        assert!((impact_times(&world)[0] * speed - 1.0).abs() < 1e-11);
        assert!((state(&world, bullet).velocity - Vec3::z() * speed).norm() < 1e-9 * speed);
    }
}

#[test]
fn a_dropped_ball_bounces_at_the_true_instants_and_then_rests() {
    let mut world = World::new(Settings::default().stop_at_rest(true)).unwrap();
    world.add(floor()).unwrap();
    let id = world.add(ball(0.1).position([0.0, 0.0, 1.1]).material(Material::default().restitution(0.8))).unwrap();
    world.step(100.0).unwrap();
    let fall = (2.0 / 9.81f64).sqrt();
    for (bounce, time) in (0..).zip(impact_times(&world)) {
        assert!((time - fall * (9.0 - 8.0 * 0.8f64.powi(bounce))).abs() < 1e-10);
    }
    assert_eq!(world.stopped(), Some(Stop::Rest));
    assert!((state(&world, id).pose.position.z - 0.1).abs() < 1e-12);
}

#[test]
fn a_spinning_rod_meets_a_post_at_the_true_angle() {
    let mut world = weightless();
    world.add(Body::dynamic(Shape::cuboid([1.0, 0.01, 0.01]).unwrap()).angular_velocity([0.0, 0.0, 5000.0])).unwrap();
    world.add(Body::stationary(Shape::sphere(0.005).unwrap()).position([0.0, 0.4, 0.0])).unwrap();
    world.step(0.001).unwrap();
    assert!((impact_times(&world)[0] * 5000.0 - (0.01f64 / 0.4).acos()).abs() < 1e-10);
}

#[test]
fn as_many_balls_leave_a_cradle_as_arrive() {
    for arriving in 1..4 {
        let mut world = weightless();
        let add = |index: usize| {
            let speed = f64::from(index < arriving);
            let body = ball(0.1).position([0.2 * index as f64 - 0.3 * speed, 0.0, 0.0]).velocity([speed, 0.0, 0.0]);
            world.add(body.material(elastic())).unwrap()
        };
        let balls: Vec<_> = (0..5).map(add).collect();
        world.step(1.0).unwrap();
        for (index, &id) in balls.iter().enumerate() {
            assert!((state(&world, id).velocity.x - f64::from(index + arriving >= 5)).abs() < 1e-12);
        }
    }
}

#[test]
fn a_ball_that_strikes_two_at_once_parts_them_evenly() {
    let mut world = weightless();
    let [striker, left, right] = [([-1.0, 0.0, 0.0], 1.0), ([0.0, 0.1, 0.0], 0.0), ([0.0, -0.1, 0.0], 0.0)]
        .map(|(at, speed)| world.add(ball(0.1).position(at).velocity([speed, 0.0, 0.0]).material(elastic())).unwrap());
    world.step(1.0).unwrap();
    assert!((state(&world, striker).velocity - Vec3::new(-0.2, 0.0, 0.0)).norm() < 1e-10);
    for (id, side) in [(left, 1.0), (right, -1.0)] {
        assert!((state(&world, id).velocity - Vec3::new(0.6, side * 0.12f64.sqrt(), 0.0)).norm() < 1e-10);
    }
}

#[test]
fn a_box_that_lands_flat_rebounds_at_its_restitution() {
    let mut world = weightless();
    world.add(floor()).unwrap();
    let body =
        Body::dynamic(Shape::cuboid([1.0, 2.0, 0.5]).unwrap()).position([0.0, 0.0, 1.25]).velocity([0.0, 0.0, -2.0]);
    let id = world.add(body.material(Material::default().restitution(0.6))).unwrap();
    world.step(1.0).unwrap();
    assert_eq!(world.impacts(), 1);
    assert!((state(&world, id).velocity - Vec3::z() * 1.2).norm() + state(&world, id).angular_velocity.norm() < 1e-9);
}

#[test]
fn a_ball_wedged_between_two_walls_stops_bouncing() {
    let mut world = weightless();
    for side in [-1.0, 1.0] {
        world.add(Body::stationary(Shape::plane([side, 0.0, 0.0]).unwrap()).position([-0.1 * side, 0.0, 0.0])).unwrap();
    }
    let id = world.add(ball(0.1).velocity([5.0, 1.0, 0.0]).material(elastic())).unwrap();
    world.step(1.0).unwrap();
    assert!((state(&world, id).pose.position - Vec3::y()).norm() < 1e-6);
}

#[test]
fn a_tumbling_box_keeps_its_angular_momentum_and_energy() {
    let mut world = weightless();
    let body = Body::dynamic(Shape::cuboid([0.1, 0.3, 0.6]).unwrap()).mass(12.0).angular_velocity([0.3, 8.0, 0.2]);
    let (id, moments) = (world.add(body).unwrap(), Vec3::new(0.45, 0.37, 0.1));
    let momentum = |world: &World| {
        let (rotation, spin) = (state(world, id).pose.rotation, state(world, id).angular_velocity);
        rotation * (rotation.inverse() * spin).component_mul(&moments)
    };
    let (first, energy, mut flipped) = (momentum(&world), world.energy(), false);
    for _ in 0..100 {
        world.step(0.1).unwrap();
        assert!((momentum(&world) - first).norm() < 1e-11);
        assert!((1.0 - 2e-5..1.0 + 1e-10).contains(&(world.energy() / energy)));
        flipped |= (state(&world, id).pose.rotation * Vec3::y()).y < -0.9;
    }
    assert!(flipped, "a spin about the middle axis is unstable");
}

#[test]
fn a_sliding_ball_rolls_and_stops_where_the_closed_form_says() {
    let mut world = World::new(Settings::default().stop_at_rest(true)).unwrap();
    let cloth = Material::default().friction(0.2).rolling_friction(0.01);
    world.add(floor().material(cloth.clone())).unwrap();
    let id = world.add(ball(0.03).position([0.0, 0.0, 0.03]).velocity([2.0, 0.0, 0.0]).material(cloth)).unwrap();
    world.step(100.0).unwrap();
    let (slides, rolls_at) = (4.0 / (7.0 * 0.2 * 9.81), 10.0 / 7.0);
    assert_eq!(world.events().iter().map(|event| event.kind).collect::<Vec<_>>(), [EventKind::Roll, EventKind::Rest]);
    assert!((world.events()[0].time - slides).abs() < 1e-14);
    let distance = 0.5 * (2.0 + rolls_at) * slides + rolls_at * rolls_at / (0.02 * 9.81);
    assert!((state(&world, id).pose.position.x - distance).abs() < 1e-12);
}

#[test]
fn two_spinning_meshes_bounce_and_keep_their_momentum_and_energy() {
    let mut random = Random::new(3);
    for _ in 0..10 {
        let mut world = weightless();
        let rings = [1.0, -1.0].map(|side| {
            let body =
                Body::dynamic(ring(0.1, 16, 8)).position([-0.3 * side, 0.01 * side, 0.0]).rotation(random.rotation());
            world
                .add(
                    body.velocity([50.0 * side, 0.0, 0.0])
                        .angular_velocity(random.direction() * 200.0)
                        .material(elastic()),
                )
                .unwrap()
        });
        let energy = world.energy();
        for _ in 0..100 {
            world.step(1e-4).unwrap();
            assert_eq!(world.verify(), None);
        }
        assert!(world.impacts() > 0 && (world.energy() / energy - 1.0).abs() < 1e-3);
        assert!((state(&world, rings[0]).velocity + state(&world, rings[1]).velocity).norm() < 1e-10);
    }
}

#[test]
fn a_kinematic_plane_that_turns_sweeps_a_ball_up() {
    let mut world = weightless();
    world.add(Body::kinematic(Shape::plane([0.0, 0.0, 1.0]).unwrap()).angular_velocity([0.0, -3.0, 0.0])).unwrap();
    world.add(ball(0.1).position(Quat::from_scaled_axis(Vec3::y() * -0.6) * Vec3::new(2.0, 0.0, 0.1))).unwrap();
    world.step(0.21).unwrap();
    assert!((impact_times(&world)[0] - 0.2).abs() < 1e-10);
}

#[test]
fn a_body_of_revolution_flies_as_its_twin_does_in_pieces() {
    for shape in [Shape::capsule(0.1, 0.7), Shape::cylinder(0.4, 0.1)] {
        let (shape, mut world) = (shape.unwrap(), weightless());
        // A compound whose one part is turned about its own axis is the same solid, but isn't known to be round.
        let part = carom::Part::new(shape.clone()).rotation(carom::Quat::from_scaled_axis(Vec3::z()));
        let twins = [shape, Shape::compound([part]).unwrap()]
            .map(|shape| world.add(Body::dynamic(shape).angular_velocity([3.0, -1.0, 8.0]).mask(0)).unwrap());
        let energy = world.energy();
        world.step(2.0).unwrap();
        let [exact, pieced] = twins.map(|id| state(&world, id));
        assert!(exact.pose.rotation.angle_to(&pieced.pose.rotation) < 2e-3);
        assert!((exact.angular_velocity - pieced.angular_velocity).norm() < 2e-2);
        assert!((world.energy() / energy - 1.0).abs() < 1e-5);
    }
}
