//! Pairs of runs that must agree, since they differ only in what shouldn't matter.
//!
//! The scenes are random but not chaotic: a few bodies slide or roll down a slope, and a top-heavy tower stands on it.

use crate::common::{Random, cube, floors, state};
use carom::{Body, BodyId, Kind, Material, Quat, Settings, Shape, Vec3, World};

#[derive(Clone, Copy)]
struct Variant {
    /// Its place among the [`floors`].
    floor: usize,
    /// In kg.
    unit_mass: f64,
    sleep: bool,
    bystanders: bool,
}

const USUAL: Variant = Variant { floor: 0, unit_mass: 1.0, sleep: true, bystanders: false };

/// Where each body that takes part is after two seconds.
fn places(seed: u64, Variant { floor, unit_mass, sleep, bystanders }: Variant) -> Vec<Vec3> {
    let mut random = Random::new(seed);
    let mut world =
        World::new(Settings::default().gravity([random.between(0.0, 0.3), 0.0, -9.81]).sleep(sleep)).unwrap();
    world.add(floors(30.0)[floor].clone()).unwrap();
    let mut ids: Vec<BodyId> = Vec::new();
    for (lane, shape) in (1..).zip([
        Shape::sphere(0.1),
        Shape::cuboid([0.3, 0.25, 0.2]),
        Shape::cylinder(0.1, 0.3),
        Shape::capsule(0.1, 0.2),
    ]) {
        let lying = Quat::from_scaled_axis(Vec3::x() * if lane > 2 { std::f64::consts::FRAC_PI_2 } else { 0.0 });
        let body = Body::dynamic(shape.unwrap()).position([0.0, 2.0 * f64::from(lane), 0.1]).rotation(lying);
        let body = body
            .velocity([random.between(-2.0, 2.0), 0.0, 0.0])
            .material(Material::default().friction(random.between(0.05, 0.6)));
        ids.push(world.add(body.mass(unit_mass * random.log_between(0.01, 100.0))).unwrap());
    }
    let height = 3 + random.below(6);
    for level in 0..height {
        let mass = if level + 1 == height { random.log_between(1.0, 1e4) } else { 1.0 };
        ids.push(
            world
                .add(cube(Kind::Dynamic, 0.2).position([0.0, 0.0, 0.1 + 0.2 * level as f64]).mass(unit_mass * mass))
                .unwrap(),
        );
    }
    for cell in (0..36).filter(|_| bystanders) {
        let place = Vec3::new(f64::from(cell % 4), f64::from(cell / 4 % 3), f64::from(cell / 12)) * 0.2;
        world.add(cube(Kind::Dynamic, 0.2).position(place + Vec3::new(0.204, -0.2, 0.1))).unwrap();
    }
    world.step_to(2.0).unwrap();
    assert_eq!(world.time_lost(), 0.0);
    ids.into_iter().map(|id| state(&world, id).pose.position).collect()
}

/// No body may end further than `metres` from where it does in the usual run.
fn assert_agrees(variant: Variant, metres: f64) {
    for seed in 0..8 {
        for (place, (usual, other)) in places(seed, USUAL).iter().zip(places(seed, variant)).enumerate() {
            assert!((usual - other).norm() <= metres, "seed {seed}, body {place}: {usual:?} and {other:?}");
        }
    }
}

#[test]
fn bodies_that_touch_nothing_change_nothing() {
    assert_agrees(Variant { bystanders: true, ..USUAL }, 1e-6);
}

#[test]
fn a_flat_floor_is_the_same_as_a_plane_a_box_or_a_mesh() {
    [1, 2].into_iter().for_each(|floor| assert_agrees(Variant { floor, ..USUAL }, 5e-4));
}

#[test]
fn the_unit_of_mass_changes_nothing() {
    [1e-12, 1e12].into_iter().for_each(|unit_mass| assert_agrees(Variant { unit_mass, ..USUAL }, 1e-4));
}

#[test]
fn sleep_changes_nothing() {
    assert_agrees(Variant { sleep: false, ..USUAL }, 1e-4);
}
