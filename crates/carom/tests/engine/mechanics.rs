//! Lasting contact against first-year mechanics, on every kind of floor.

use crate::common::{ball, cube, elastic, floors, kinetic_energy, state, tilt, weightless, world_on};
use carom::{Axis, Body, EventKind, Kind, Material, Part, Quat, Settings, Shape, Vec3, World};
use std::f64::consts::FRAC_PI_2;

const G: f64 = 9.81;

fn about_y(angle: f64) -> Quat {
    Quat::from_scaled_axis(Vec3::y() * angle)
}

/// A shape that lies with its axis along y, and rolls along x.
fn roller(shape: Shape, radius: f64, speed: f64) -> Body {
    let lying = Body::dynamic(shape).rotation(Quat::from_scaled_axis(Vec3::x() * FRAC_PI_2));
    lying.position([0.0, 0.0, radius]).velocity([speed, 0.0, 0.0]).angular_velocity([0.0, speed / radius, 0.0])
}

#[test]
fn a_slow_roller_keeps_its_speed() {
    for floor in floors(10.0) {
        for shape in [Shape::cylinder(0.2, 0.5), Shape::capsule(0.2, 0.3)] {
            let (mut world, id) = world_on(Settings::default(), floor.clone(), roller(shape.unwrap(), 0.2, 0.01));
            world.step_to(30.0).unwrap();
            assert!((state(&world, id).pose.position.x / 0.3 - 1.0).abs() < 1e-4, "{:?}", state(&world, id));
        }
    }
}

#[test]
fn what_rolls_up_a_faint_slope_comes_back() {
    for floor in floors(40.0) {
        for (shape, share) in [(Shape::sphere(0.3), 5.0 / 7.0), (Shape::cylinder(0.3, 0.4), 2.0 / 3.0)] {
            let settings = Settings::default().gravity([-0.01, 0.0, -G]);
            let (mut world, id) = world_on(settings, floor.clone(), roller(shape.unwrap(), 0.3, 0.05));
            world.step_to(20.0).unwrap();
            assert!((state(&world, id).pose.position.x - (1.0 - 2.0 * share)).abs() < 1e-3, "{:?}", state(&world, id));
        }
    }
}

fn weighted_ball(angle: f64) -> Body {
    let part = |radius: f64, density: f64| {
        Part::new(Shape::sphere(radius).unwrap()).material(Material::default().density(density).friction(1.0))
    };
    let shape = Shape::compound([part(0.04, 150.0), part(0.012, 9000.0).position([0.0, 0.0, -0.025])]).unwrap();
    Body::dynamic(shape).position([0.0, 0.0, 0.04]).rotation(about_y(angle))
}

#[test]
fn a_weighted_ball_rocks_as_far_as_it_began_and_no_further() {
    for floor in floors(2.0) {
        let ((mut world, id), mut furthest) = (world_on(Settings::default(), floor, weighted_ball(0.6)), [0.0_f64; 10]);
        for look in 0..4000 {
            world.step(0.005).unwrap();
            furthest[look / 400] = furthest[look / 400].max(tilt(&world, id));
        }
        assert!(furthest.iter().all(|angle| (angle / 0.6 - 1.0).abs() < 3e-3), "{furthest:?}");
    }
}

#[test]
fn more_accuracy_gives_less_error() {
    let end = |accuracy: f64| {
        let [floor, ..] = floors(2.0);
        let (mut world, id) = world_on(Settings::default().accuracy(accuracy), floor, weighted_ball(1.0));
        world.step_to(5.0).unwrap();
        state(&world, id).pose.rotation
    };
    let [usual, finer] = [1.0, 10.0].map(|accuracy| end(accuracy).angle_to(&end(3000.0)));
    assert!(finer < 0.15 * usual && usual < 0.02, "{usual} and {finer}");
}

#[test]
fn a_coin_in_steady_precession_keeps_its_tilt() {
    // It turns about the line from its centre to the point of its rim that is on the floor, so neither moves.
    let (radius, half, angle) = (0.015_f64, 0.001_f64, 0.5_f64);
    let (axis, across) = (about_y(angle) * Vec3::z(), about_y(angle) * Vec3::x());
    let (to_rim, moments) =
        (across * radius - axis * half, [radius * radius / 4.0 + half * half / 3.0, radius * radius / 2.0]);
    let lean = moments[0] * radius * angle.cos() - moments[1] * half * angle.sin();
    let spin = -to_rim * (G * to_rim.x * angle.sin() / (radius * lean)).sqrt();
    for floor in floors(1.0) {
        let coin =
            Body::dynamic(Shape::cylinder(radius, 2.0 * half).unwrap()).material(Material::default().friction(2.0));
        let coin = coin.position([0.0, 0.0, -to_rim.z]).rotation(about_y(angle)).angular_velocity(spin);
        let (mut world, id) = world_on(Settings::default(), floor, coin);
        for _ in 0..100 {
            world.step(0.03).unwrap();
            assert!((tilt(&world, id) - angle).abs() < 0.015, "{} at {} s", tilt(&world, id), world.time());
        }
    }
}

#[test]
fn a_frictionless_top_stays_up_with_all_its_energy() {
    let parts = [
        Part::new(Shape::sphere(0.004).unwrap()),
        Part::new(Shape::cylinder(0.04, 0.01).unwrap()).position([0.0, 0.0, 0.03]),
    ];
    let top = Body::dynamic(Shape::compound(parts).unwrap()).material(Material::default().friction(0.0));
    let top =
        top.position([0.0, 0.0, 0.004]).rotation(about_y(0.25)).angular_velocity(about_y(0.25) * Vec3::z() * 200.0);
    for floor in floors(1.0) {
        let (mut world, id) = world_on(Settings::default(), floor, top.clone());
        let energy = world.energy();
        for _ in 0..100 {
            world.step(0.05).unwrap();
            assert!((0.245..0.265).contains(&tilt(&world, id)) && (world.energy() / energy - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn a_puck_stops_sliding_and_spinning_together() {
    for floor in floors(4.0) {
        let puck = Body::dynamic(Shape::cylinder(0.1, 0.01).unwrap()).position([0.0, 0.0, 0.005]);
        let (mut world, id) =
            world_on(Settings::default(), floor, puck.velocity([0.4, 0.0, 0.0]).angular_velocity([0.0, 0.0, 40.0]));
        // Without its spin it would stop within 0.1 s.
        world.step_to(0.3).unwrap();
        assert!(state(&world, id).velocity.x > 0.1);
        while state(&world, id).angular_velocity.z > 2.0 {
            assert!(state(&world, id).velocity.x > 0.01);
            world.step(0.01).unwrap();
        }
    }
}

#[test]
fn a_crate_stays_where_it_was_put_on_a_turntable() {
    for sleep in [false, true] {
        let table = Body::kinematic(Shape::cylinder(2.0, 0.2).unwrap())
            .position([0.0, 0.0, -0.1])
            .angular_velocity([0.0, 0.0, 1.5]);
        let riding = cube(Kind::Dynamic, 0.1)
            .position([1.0, 0.0, 0.05])
            .velocity([0.0, 1.5, 0.0])
            .angular_velocity([0.0, 0.0, 1.5]);
        let (mut world, id) = world_on(Settings::default().sleep(sleep), table, riding);
        world.step_to(20.0).unwrap();
        assert!((state(&world, id).pose.position - Vec3::new(30_f64.cos(), 30_f64.sin(), 0.05)).norm() < 5e-4);
        assert_eq!(world.body(id).unwrap().is_asleep(), sleep);
    }
}

#[test]
fn a_frictionless_platform_slides_from_under_a_crate() {
    let platform =
        Body::kinematic(Shape::cuboid([3.0, 3.0, 0.2]).unwrap()).position([0.0, 0.0, -0.1]).velocity([0.002, 0.0, 0.0]);
    let slippery = cube(Kind::Dynamic, 0.4).position([0.0, 0.0, 0.2]).material(Material::default().friction(0.0));
    let (mut world, id) = world_on(Settings::default(), platform, slippery);
    world.step_to(60.0).unwrap();
    assert!(state(&world, id).pose.position.x.abs() < 1e-5);
}

#[test]
fn a_slab_ten_million_times_heavier_lands_on_cubes_and_stays() {
    for floor in floors(4.0) {
        let slab = Body::dynamic(Shape::cuboid([1.0, 1.0, 0.2]).unwrap()).position([0.0, 0.0, 0.6]).mass(1e7);
        let (mut world, id) = world_on(Settings::default(), floor, slab);
        for [x, y] in [[0.3, 0.3], [-0.3, 0.2], [0.1, -0.35], [-0.2, -0.3], [0.0, 0.0]] {
            world.add(cube(Kind::Dynamic, 0.1).position([x, y, 0.05]).mass(1.0)).unwrap();
        }
        world.step_to(0.3).unwrap();
        for _ in 0..50 {
            world.step(0.01).unwrap();
            assert!((state(&world, id).pose.position.z - 0.2).abs() < 1e-3 && state(&world, id).velocity.norm() < 0.01);
        }
    }
}

#[test]
fn a_cradle_of_any_length_passes_a_blow_to_its_last_ball() {
    for floor in floors(30.0) {
        let at = |x: f64| ball(0.05).position([x, 0.0, 0.05]).material(elastic());
        let (mut world, _) = world_on(Settings::default(), floor, at(-0.25).velocity([1.0, 0.0, 0.0]));
        let row: Vec<_> = (0..70).map(|place| world.add(at(0.1 * f64::from(place))).unwrap()).collect();
        world.step_to(0.5).unwrap();
        for (place, &id) in row.iter().enumerate() {
            assert!((state(&world, id).velocity.x - f64::from(place == 69)).abs() < 1e-6, "ball {place}");
        }
    }
}

#[test]
fn a_gas_of_elastic_boxes_keeps_its_energy() {
    let (mut world, mut random) = (
        World::new(Settings::default().gravity(Vec3::zeros()).bounce_threshold(0.0)).unwrap(),
        crate::common::Random::new(3),
    );
    for normal in [Vec3::x(), Vec3::y(), Vec3::z()].into_iter().flat_map(|axis| [axis, -axis]) {
        world
            .add(Body::stationary(Shape::plane(normal).unwrap()).position(normal * -0.45).material(elastic()))
            .unwrap();
    }
    for cell in 0..27 {
        let place = Vec3::new(f64::from(cell % 3), f64::from(cell / 3 % 3), f64::from(cell / 9)).add_scalar(-1.0) * 0.3;
        let body = Body::dynamic(Shape::cuboid([0.12, 0.15, 0.2]).unwrap()).position(place).rotation(random.rotation());
        world.add(body.velocity(random.direction() * 2.0).material(elastic())).unwrap();
    }
    let energy = kinetic_energy(&world);
    world.step_to(3.0).unwrap();
    assert!((kinetic_energy(&world) / energy - 1.0).abs() < 2e-3 && world.impacts() > 500);
}

#[test]
fn a_ball_slides_rolls_and_rests_alike_on_every_floor() {
    let cloth = Material::default().friction(0.2).rolling_friction(0.02);
    let (slides, rolls) = (2.0 / 7.0 / (0.2 * G), 5.0 / 7.0 / (0.02 * G));
    for (floor, slope) in floors(10.0).into_iter().flat_map(|floor| [(floor.clone(), 0.0), (floor, 1e-9)]) {
        let struck = ball(0.03).position([0.0, 0.0, 0.03]).velocity([0.6, 0.8, 0.0]).material(cloth.clone());
        let (mut world, id) =
            world_on(Settings::default().gravity([slope, 0.0, -G]), floor.material(cloth.clone()), struck);
        world.step_to(6.0).unwrap();
        let events: Vec<_> = world.events().iter().map(|event| (event.kind, event.time)).collect();
        let [(EventKind::Roll, rolled), (EventKind::Rest, rested)] = events[..] else { panic!("{events:?}") };
        assert!((rolled - slides).abs() < 1e-4 && (rested - slides - rolls).abs() < 2e-3, "{events:?}");
        let way = 6.0 / 7.0 * slides + 2.5 / 7.0 * rolls;
        assert!((state(&world, id).pose.position.xy().norm() - way).abs() < 2e-4, "{:?}", state(&world, id));
    }
}

#[test]
fn a_brick_with_one_axis_locked_keeps_the_rest_of_its_angular_momentum() {
    let (mut world, size) = (weightless(), Vec3::new(0.1, 0.3, 0.5));
    let brick = Body::dynamic(Shape::cuboid(size).unwrap()).rotation(Quat::from_scaled_axis(Vec3::new(0.4, 0.9, -0.3)));
    let id = world.add(brick.angular_velocity([0.0, 2.0, 1.5]).lock([Axis::Rx])).unwrap();
    let moments = size.map(|side| size.norm_squared() - side * side);
    let momentum = |world: &World| {
        let (rotation, spin) = (state(world, id).pose.rotation, state(world, id).angular_velocity);
        (rotation * rotation.inverse_transform_vector(&spin).component_mul(&moments)).yz()
    };
    let (first, energy) = (momentum(&world), world.energy());
    world.step_to(1.0).unwrap();
    assert!((momentum(&world) - first).norm() < 1e-9 && (world.energy() / energy - 1.0).abs() < 1e-4);
    let spin = state(&world, id).angular_velocity;
    assert!(spin.x == 0.0 && (spin - Vec3::new(0.0, 2.0, 1.5)).norm() > 0.1);
}

#[test]
fn a_wall_of_cubes_one_thick_and_forty_high_stands_awake() {
    let mut world = World::new(Settings::default().sleep(false)).unwrap();
    world.add(crate::common::floor()).unwrap();
    let places = (0..40).flat_map(|row| {
        (row..40).map(move |place| Vec3::new(0.101 * f64::from(2 * place - row), 0.0, 0.1 + 0.2 * f64::from(row)))
    });
    let cubes: Vec<_> =
        places.map(|place| (world.add(cube(Kind::Dynamic, 0.2).position(place)).unwrap(), place)).collect();
    world.step_to(5.0).unwrap();
    assert!(cubes.iter().all(|(id, place)| (state(&world, *id).pose.position - place).norm() < 2e-3));
}

/// Housner (1963): a block keeps its angular momentum about the edge that it lands on.
#[test]
fn a_rocking_block_keeps_housners_share_of_its_energy() {
    for (floor, [width, height]) in floors(4.0).into_iter().zip([[0.1, 0.5], [0.05, 0.4], [0.3, 0.9]]) {
        let slenderness = f64::atan2(width, height);
        let (start, pivot) = (about_y(0.5 * slenderness), Vec3::x() * width);
        let block = Body::dynamic(Shape::cuboid([2.0 * width, 0.4, 2.0 * height]).unwrap())
            .material(Material::default().friction(2.0))
            .position(start * Vec3::new(-width, 0.0, height) + pivot)
            .rotation(start);
        let ((mut world, id), mut furthest) = (world_on(Settings::default(), floor, block), 0.0_f64);
        for _ in 0..600 {
            world.step(0.002).unwrap();
            furthest = furthest.max(-state(&world, id).pose.rotation.scaled_axis().y);
        }
        let energy = |angle: f64| (slenderness - angle).cos() - slenderness.cos();
        let kept = energy(furthest) / energy(0.5 * slenderness);
        assert!(
            (kept - (1.0 - 1.5 * slenderness.sin().powi(2)).powi(2)).abs() < 0.01,
            "{kept} for {width} by {height}"
        );
    }
}
