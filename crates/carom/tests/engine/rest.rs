//! Lasting contact: friction, stacks, piles and concave meshes.

use crate::common::{Random, ball, cube, elastic, floor, kinetic_energy, mesh_box, ring, sheet, state, weightless};
use carom::{Body, BodyId, Error, EventKind, Kind, Material, Quat, Settings, Shape, Status, TileMap, Vec3, World};

fn awake() -> World {
    World::new(Settings::default().sleep(false)).unwrap()
}

/// Steps for so many seconds, and checks the promise on the way.
fn run(world: &mut World, seconds: f64) {
    for _ in 0..(seconds * 20.0) as u32 {
        world.step(0.05).unwrap();
        assert_eq!(world.verify().filter(|overlap| overlap.broken), None);
    }
}

#[test]
fn friction_holds_inside_its_cone_and_slides_at_coulombs_rate_outside() {
    for (friction, slide) in [(0.51, 0.0), (0.4, 0.5 * 1.0 * 9.0)] {
        let mut world = World::new(Settings::default().gravity([3.0, 4.0, -10.0]).sleep(false)).unwrap();
        let material = Material::default().friction(friction);
        world.add(floor().material(material.clone())).unwrap();
        let body = Body::dynamic(Shape::cuboid([1.0, 1.0, 0.3]).unwrap()).position([0.0, 0.0, 0.15]);
        let id = world.add(body.material(material)).unwrap();
        world.step(3.0).unwrap();
        assert!((state(&world, id).pose.position - Vec3::new(0.6 * slide, 0.8 * slide, 0.15)).norm() < 1e-4);
    }
}

#[test]
fn a_ball_and_a_cylinder_roll_down_a_slope_at_their_true_rates() {
    let on_side = Quat::from_scaled_axis(Vec3::x() * std::f64::consts::FRAC_PI_2);
    for (shape, share) in [(Shape::sphere(0.1), 5.0 / 7.0), (Shape::cylinder(0.1, 0.3), 2.0 / 3.0)] {
        let mut world = World::new(Settings::default().gravity([1.0, 0.0, -10.0])).unwrap();
        world.add(floor()).unwrap();
        let id = world.add(Body::dynamic(shape.unwrap()).position([0.0, 0.0, 0.1]).rotation(on_side)).unwrap();
        run(&mut world, 2.0);
        assert!((state(&world, id).velocity.x - 2.0 * share).abs() < 2e-3);
    }
}

#[test]
fn rolling_friction_slows_a_ball_on_a_box_as_it_does_on_a_plane() {
    let mut world = awake();
    world.add(cube(Kind::Static, 10.0).position([0.0, 0.0, -5.0])).unwrap();
    let body = ball(0.1).position([0.0, 0.0, 0.1]).velocity([1.0, 0.0, 0.0]).angular_velocity([0.0, 10.0, 0.0]);
    let id = world.add(body.material(Material::default().rolling_friction(0.05))).unwrap();
    world.step(1.0).unwrap();
    assert!((state(&world, id).velocity.x - (1.0 - 0.05 * 9.81)).abs() < 1e-3);
}

#[test]
fn a_tower_stands_without_sag_and_sleeps() {
    for side in [0.02, 1.0] {
        let mut world = World::default();
        world.add(floor()).unwrap();
        let mut add = |level: u32| {
            world.add(cube(Kind::Dynamic, side).position([0.0, 0.0, side * (f64::from(level) + 0.5)])).unwrap()
        };
        let top = (0..20).map(&mut add).last().unwrap();
        run(&mut world, 3.0);
        assert!((state(&world, top).pose.position / side - Vec3::z() * 19.5).norm() < 0.01);
        assert!(world.body(top).unwrap().is_asleep() && world.time_lost() == 0.0);
    }
}

#[test]
fn a_light_cube_bears_one_a_thousand_times_heavier() {
    let mut world = awake();
    world.add(floor()).unwrap();
    world.add(cube(Kind::Dynamic, 1.0).position([0.0, 0.0, 0.5]).mass(1.0)).unwrap();
    let heavy = world.add(cube(Kind::Dynamic, 1.0).position([0.1, 0.0, 3.5]).mass(1000.0)).unwrap();
    run(&mut world, 3.0);
    assert!((state(&world, heavy).pose.position - Vec3::new(0.1, 0.0, 1.5)).norm() < 2e-3);
    assert_eq!(state(&world, heavy).status, Status::Resting);
}

#[test]
fn nothing_catches_on_inner_edges_flush_cubes_or_tiles_of_another_material() {
    let ice = || Material::default().friction(0.0);
    let tiles = TileMap::from_rows(&["abababababab"], 1.0, 1.0).legend('a', ice());
    let grounds = [
        vec![Body::stationary(sheet(30.0, 60))],
        (0..12).map(|index| cube(Kind::Static, 1.0).position([f64::from(index) + 0.5, 0.0, -0.5])).collect(),
        vec![Body::stationary(Shape::tiles(tiles).unwrap()).position([0.0, 0.5, -1.0])],
    ];
    for ground in grounds {
        for (slider, speed) in [(cube(Kind::Dynamic, 0.2), 4.0), (cube(Kind::Dynamic, 0.2), 37.0), (ball(0.1), 4.0)] {
            let mut world = awake();
            ground.iter().for_each(|body| _ = world.add(body.clone()).unwrap());
            let id = world.add(slider.position([0.5, 0.03, 0.1]).velocity([speed, 0.0, 0.0]).material(ice())).unwrap();
            world.step(10.0 / speed).unwrap();
            assert!((state(&world, id).velocity - Vec3::x() * speed).norm() < 1e-4, "{:?}", state(&world, id));
        }
    }
}

#[test]
fn all_of_a_bullets_momentum_reaches_a_sleeping_stack() {
    let (mut world, ice) = (World::default(), Material::default().friction(0.0));
    world.add(floor()).unwrap();
    let mut add = |body: Body| world.add(body.material(ice.clone())).unwrap();
    let mut ids: Vec<_> =
        (0..4).map(|level| add(cube(Kind::Dynamic, 0.2).position([0.0, 0.0, 0.1 + 0.2 * f64::from(level)]))).collect();
    ids.push(add(ball(0.005).position([-2000.005, 0.02, 0.33]).velocity([1000.0, 0.0, 9.81]).mass(0.01)));
    world.step(1.9).unwrap();
    assert!(world.body(ids[0]).unwrap().is_asleep());
    world.step(0.2).unwrap();
    assert!((world.events()[0].time - 1.9999).abs() < 1e-6);
    let momentum: f64 = ids.iter().map(|&id| world.body(id).unwrap().mass() * state(&world, id).velocity.x).sum();
    assert!((momentum - 10.0).abs() < 1e-6);
}

#[test]
fn a_cradle_works_on_a_table_that_is_a_box() {
    let mut world = World::default();
    world.add(cube(Kind::Static, 20.0).position([0.0, 0.0, -10.0])).unwrap();
    let mut add = |x: f64, speed: f64| {
        world.add(ball(0.1).position([x, 0.0, 0.1]).velocity([speed, 0.0, 0.0]).material(elastic())).unwrap()
    };
    let balls = [add(-1.2, 1.0), add(0.0, 0.0), add(0.2, 0.0), add(0.4, 0.0)];
    world.step(1.5).unwrap();
    for (id, speed) in balls.into_iter().zip([0.0, 0.0, 0.0, 1.0]) {
        assert!((state(&world, id).velocity.x - speed).abs() < 1e-6);
    }
}

#[test]
fn a_crate_sleeps_on_a_moving_platform_and_wakes_when_that_stops() {
    let mut world = World::default();
    let platform = world.add(cube(Kind::Kinematic, 4.0).position([0.0, 0.0, -2.0]).velocity([1.0, 0.0, 0.5])).unwrap();
    let rider = world.add(cube(Kind::Dynamic, 0.5).position([0.0, 0.0, 0.25]).velocity([1.0, 0.0, 0.5])).unwrap();
    run(&mut world, 2.0);
    assert!(world.body(rider).unwrap().is_asleep());
    assert!((state(&world, rider).pose.position - Vec3::new(2.0, 0.0, 1.25)).norm() < 1e-3);
    world.set_velocity(platform, Vec3::zeros(), Vec3::zeros()).unwrap();
    run(&mut world, 2.0);
    assert!(state(&world, rider).pose.position.x > 2.05 && state(&world, rider).status == Status::Resting);
}

#[test]
fn a_stack_that_rattles_as_it_slides_uphill_makes_no_energy() {
    for mut random in (0..12).map(Random::new) {
        let mut world = World::new(Settings::default().gravity([-6.0, 0.0, -8.0])).unwrap();
        world.add(floor().material(elastic())).unwrap();
        for level in [0.0, 1.0, 2.0, 3.0] {
            let body = cube(Kind::Dynamic, 0.2).position([random.between(-0.01, 0.01), 0.0, 0.1 + 0.2 * level]);
            let body = body.velocity([6.0, 0.0, 0.1 * level * random.between(-1.0, 1.0)]).mass(1.0).material(elastic());
            world.add(body.angular_velocity(random.vector(-0.3, 0.3) * level)).unwrap();
        }
        let ceiling = world.energy() + 1e-3 * kinetic_energy(&world);
        for _ in 0..300 {
            world.step(0.002).unwrap();
            assert!(world.energy() <= ceiling);
        }
    }
}

#[test]
fn a_tower_of_sixty_lands_stands_and_sleeps() {
    let mut world = World::default();
    world.add(floor()).unwrap();
    let spot = |level: u32| [0.003 * f64::from(level % 3), 0.0, 0.11 + 0.21 * f64::from(level)];
    let top = (0..60).map(|level| world.add(cube(Kind::Dynamic, 0.2).position(spot(level))).unwrap()).last().unwrap();
    run(&mut world, 8.0);
    assert!(world.body(top).unwrap().is_asleep() && world.time_lost() == 0.0);
    assert!((state(&world, top).pose.position - Vec3::new(0.006, 0.0, 11.9)).norm() < 0.05);
}

/// The share of its fall's energy that a chain of rings has lost, some time after it was let go level.
fn loss_of_a_swinging_chain(count: u32, load: f64, seconds: f64, accuracy: f64) -> f64 {
    let mut world = World::new(Settings::default().accuracy(accuracy)).unwrap();
    let (link, oiled) = (ring(0.1, 12, 6), Material::default().friction(0.1));
    let add = |index: u32| {
        let body = Body::new(if index == 0 { Kind::Static } else { Kind::Dynamic }, link.clone());
        let body = body.rotation(Quat::from_scaled_axis(Vec3::x() * f64::from(1 - index % 2) * 1.57));
        let mass = if index == count - 1 { load } else { 1.0 };
        world.add(body.position([0.15 * f64::from(index), 0.0, 0.0]).mass(mass).material(oiled.clone())).unwrap()
    };
    let links: Vec<_> = (0..count).map(add).collect();
    run(&mut world, seconds);
    let (at, length) = (|id: BodyId| state(&world, id).pose.position, 0.15 * f64::from(count - 1));
    assert!(links.windows(2).all(|pair| (at(pair[0]) - at(pair[1])).norm() < 0.17));
    assert!(at(links[links.len() - 1]).x < -0.6 * length && world.time_lost() == 0.0, "{count} links");
    // It began with none, and would have this much less if it hung still.
    -world.energy() / (9.81 * length * (load + 0.5 * f64::from(count - 2)))
}

#[test]
fn chains_swing_through_and_hold_however_long_or_loaded() {
    // The last is a large island. Each is stopped soon after it has passed through the bottom. The links start slack, so
    // the jerk when they draw tight takes about a tenth of the energy. What the stepping takes shows beside finer substeps.
    for (count, load, seconds) in [(6, 100.0, 0.9), (12, 1000.0, 1.2), (30, 1.0, 1.8)] {
        let [usual, fine] = [1.0, 16.0].map(|accuracy| loss_of_a_swinging_chain(count, load, seconds, accuracy));
        assert!((0.0..0.2).contains(&usual) && (usual - fine).abs() < 0.03, "{count} links lose {usual}, or {fine}");
    }
}

/// A pile of every convex shape, falling into a bin.
fn pile(count: u32) -> World {
    let (mut world, mut random) = (World::default(), Random::new(5));
    world.add(Body::stationary(mesh_box(Vec3::new(2.0, 2.0, 20.0), false)).position([0.0, 0.0, 10.0])).unwrap();
    let shapes =
        [Shape::sphere(0.1), Shape::cuboid([0.1, 0.12, 0.14]), Shape::capsule(0.05, 0.1), Shape::cylinder(0.07, 0.12)];
    for index in 0..count {
        let cell = Vec3::new(f64::from(index % 8) - 3.5, f64::from(index / 8 % 8) - 3.5, f64::from(index / 64) + 1.0);
        let body = Body::dynamic(shapes[random.below(4)].clone().unwrap()).rotation(random.rotation());
        world.add(body.position(cell * 0.24 + random.vector(-0.01, 0.01))).unwrap();
    }
    world
}

#[test]
fn a_pile_has_the_same_bits_for_any_steps_and_threads() {
    let hash = |threads: usize, steps: u32| {
        let (mut world, pool) = (pile(640), rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        pool.install(|| (1..=steps).for_each(|step| world.step_to(f64::from(step) / f64::from(steps)).unwrap()));
        assert_eq!(world.verify().filter(|overlap| overlap.broken), None);
        world.hash()
    };
    assert_eq!(hash(1, 1), hash(3, 77));
}

#[test]
fn a_deep_pile_of_balls_makes_no_energy_after_it_has_landed() {
    let (mut world, mut random) = (awake(), Random::new(6));
    world.add(floor()).unwrap();
    for normal in [Vec3::x(), -Vec3::x(), Vec3::y(), -Vec3::y()] {
        world.add(Body::stationary(Shape::plane(normal).unwrap()).position(normal * -0.85)).unwrap();
    }
    for index in 0..36 * 30 {
        let cell = Vec3::new(f64::from(index % 6) - 2.5, f64::from(index / 6 % 6) - 2.5, f64::from(index / 36) + 1.0);
        world.add(ball(0.1).position(cell * 0.25 + random.vector(-0.02, 0.02))).unwrap();
    }
    let (mut least, mut most_kinetic) = (world.energy(), 0.0_f64);
    for _ in 0..100 {
        world.step(0.02).unwrap();
        (least, most_kinetic) = (least.min(world.energy()), most_kinetic.max(kinetic_energy(&world)));
        assert!(world.energy() <= least + 1e-3 * most_kinetic);
    }
    assert!(world.time_lost() < 1e-3 * 2.0 * 1080.0);
}

#[test]
fn overlapping_solids_are_eased_apart_and_gain_no_speed() {
    let mut world = weightless();
    let [a, b] = [0.0, 0.7].map(|x| world.add(cube(Kind::Dynamic, 1.0).position([x, 0.0, 0.0])).unwrap());
    assert_eq!(world.prepare().unwrap().len(), 1);
    run(&mut world, 2.0);
    assert!((state(&world, b).pose.position.x - state(&world, a).pose.position.x - 1.0).abs() < 0.01);
    assert!(state(&world, a).velocity.norm() < 1e-6);
}

#[test]
fn meshes_that_touch_are_parted_and_meshes_that_cross_are_refused() {
    let block = mesh_box(Vec3::repeat(0.1), true);
    let mut world = World::default();
    for index in 0..12 {
        let cell = Vec3::new(f64::from(index % 2), f64::from(index / 2 % 2), f64::from(index / 4) + 0.5);
        world.add(Body::dynamic(block.clone()).position(cell * 0.1)).unwrap();
    }
    world.add(Body::stationary(sheet(2.0, 4))).unwrap();
    run(&mut world, 1.5);
    assert!(world.bodies().all(|body| body.state().status == Status::Resting));

    let intruder = world.add(Body::dynamic(block).position([0.03, 0.02, 0.09]).name("intruder")).unwrap();
    assert!(matches!(world.step(0.1), Err(Error::Crossed { b, .. }) if b == "intruder"));
    world.remove(intruder).unwrap();
    world.step(0.1).unwrap();
}

#[test]
fn a_press_crushes_a_crate_once_and_leaves_it_on_the_floor() {
    for pressed in [cube(Kind::Dynamic, 1.0), ball(0.5), Body::dynamic(mesh_box(Vec3::repeat(1.0), true))] {
        let mut world = World::default();
        world.add(floor()).unwrap();
        let id = world.add(pressed.position([0.0, 0.0, 0.5])).unwrap();
        world.add(cube(Kind::Kinematic, 3.0).position([0.0, 0.0, 3.0]).velocity([0.0, 0.0, -1.0])).unwrap();
        world.step(6.0).unwrap();
        assert_eq!(world.events().iter().filter(|event| matches!(event.kind, EventKind::Crush { .. })).count(), 1);
        assert!((state(&world, id).pose.position - Vec3::z() * 0.5).norm() < 0.05);
    }
}

#[test]
fn a_body_that_overflows_is_named_and_the_world_goes_on() {
    let mut world = World::new(Settings::default().gravity([0.0, 0.0, -1e30])).unwrap();
    world.add(ball(1.0).name("runaway")).unwrap();
    assert!(matches!(world.step(1e20), Err(Error::NotFinite { body, .. }) if body == "runaway"));
    world.step(1e20).unwrap();
}
