//! `Urdf` as a program uses it, with no scene.

use carom_robot::PathChecker;
use carom_urdf::Urdf;
use carom_world::{Motor, World};

const ARM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../meshes/arm.urdf");

#[test]
fn an_arm_starts_where_it_is_told_and_meets_itself_as_it_folds() {
    let mut world = World::default();
    let urdf = Urdf::open(ARM).unwrap().position([0.0, 0.0, 1.0]).joint("elbow", 1.4).motor("*", Motor::default());
    let (arm, warnings) = urdf.add_to(&mut world).unwrap();
    world.step(0.2).unwrap();
    let start = arm.positions(&world).unwrap();
    assert!(warnings.is_empty() && (start[3] - 1.4).abs() < 1e-5, "{warnings:?} {start:?}");
    // Upright, its hand is as high as its links are long.
    let hand = world.bodies().find(|body| body.name() == "arm/hand").unwrap().id();
    assert!((arm.pose(hand, &[0.0; 8]).unwrap().position.z - 2.246).abs() < 1e-9);

    let checker = PathChecker::new(&world, &arm, 0.0).unwrap();
    let hit = checker.segment(&start, &[0.0, 0.0, 0.0, 3.1, 0.0, 0.0, 0.0, 0.01]).unwrap().unwrap();
    assert!(hit.time > 0.3 && arm.links().contains(&hit.b), "{hit:?}");
}

#[test]
fn a_robot_that_is_refused_leaves_the_world_as_it_was() {
    let mut world = World::default();
    let error = Urdf::open(ARM).unwrap().motor("elbow", Motor::default().damping(-1.0)).add_to(&mut world).unwrap_err();
    assert!(error.to_string().contains("damping") && world.bodies().count() == 0, "{error}");
}
