//! The `World` API, used as a game would use it.

use carom::{
    Axis, Body, BodyId, BodyState, Error, EventKind, Material, Part, Pose, Quat, Settings, Shape, Status, TileMap,
    TreeKind, TriMesh, Vec3, World,
};

const G: f64 = 9.81;
const NAN: [f64; 3] = [f64::NAN, 0.0, 0.0];
const ZERO: [f64; 3] = [0.0; 3];

fn ball(position: [f64; 3]) -> Body {
    Body::dynamic(Shape::sphere(0.5).unwrap()).position(position).mass(2.0)
}

fn cube(position: [f64; 3]) -> Body {
    Body::dynamic(Shape::cuboid([1.0; 3]).unwrap()).position(position).mass(6.0)
}

fn slab(z: f64) -> (Shape, [f64; 3]) {
    (Shape::cuboid([8.0, 8.0, 0.2]).unwrap(), [0.0, 0.0, z - 0.1])
}

fn floored() -> (World, BodyId) {
    let mut world = World::default();
    let floor = world.add(Body::stationary(Shape::plane(Vec3::z()).unwrap())).unwrap();
    (world, floor)
}

fn weightless() -> World {
    World::new(Settings::default().gravity(ZERO)).unwrap()
}

fn state(world: &World, id: BodyId) -> BodyState {
    world.body(id).unwrap().state()
}

fn play(world: &mut World, frames: u32) {
    (0..frames).for_each(|_| world.step(1.0 / 60.0).unwrap());
}

#[track_caller]
fn assert_near(found: Vec3, wanted: [f64; 3], tolerance: f64) {
    assert!((found - Vec3::from(wanted)).norm() <= tolerance, "{found:?} is not {wanted:?}");
}

/// Boxes, balls and pills on their way into a heap.
fn pile() -> World {
    let (mut world, _) = floored();
    let shapes = [Shape::cuboid([0.5, 0.4, 0.3]), Shape::sphere(0.25), Shape::capsule(0.15, 0.4)].map(Result::unwrap);
    for (i, shape) in (0..24).map(f64::from).zip(shapes.iter().cycle()) {
        let body = Body::dynamic(shape.clone()).position([0.3 * i.sin(), 0.3 * i.cos(), 0.5 + 0.75 * i]);
        world.add(body.rotation(Quat::from_euler_angles(i, 2.0 * i, 0.0))).unwrap();
    }
    world
}

#[test]
fn a_stale_handle_is_refused_even_when_its_place_is_taken() {
    let (mut world, _) = floored();
    let old = world.add(ball([0.0, 0.0, 1.0])).unwrap();
    play(&mut world, 5);
    world.remove(old).unwrap();
    assert_eq!(world.body(old).err(), Some(Error::NoSuchBody));
    let new = world.add(cube([0.0, 0.0, 1.0])).unwrap();
    assert!(new.index() == old.index() && new != old);
    let (before, here) = (world.save(), Pose::default());
    let refusals = [
        world.remove(old),
        world.body(old).map(drop),
        world.set_pose(old, here),
        world.move_towards(old, here).map(drop),
        world.set_velocity(old, ZERO, ZERO),
        world.set_force(old, ZERO, ZERO),
        world.apply_impulse(old, ZERO, ZERO),
        world.steer(old, here, 1.0),
    ];
    assert!(refusals.iter().all(|refusal| *refusal == Err(Error::NoSuchBody)) && world.save() == before);
}

#[test]
fn bad_arguments_leave_the_world_as_it_was() {
    let (mut world, floor) = floored();
    let id = world.add(cube([0.0, 0.0, 0.5])).unwrap();
    let lift = world.add(Body::kinematic(slab(0.0).0).position([20.0, 0.0, 1.0])).unwrap();
    play(&mut world, 3);
    let (before, nowhere) = (world.save(), Pose::at(NAN));
    let triangle = TriMesh::new(vec![Vec3::x(), Vec3::y(), Vec3::z()], vec![[0, 1, 2]]).unwrap();
    let refusals = [
        world.add(ball(NAN)).map(drop),
        world.add(ball(ZERO).mass(0.0)).map(drop),
        world.add(ball(ZERO).skin(-1.0)).map(drop),
        world.add(ball(ZERO).angular_velocity(NAN)).map(drop),
        world.add(ball(ZERO).material(Material::default().restitution(2.0))).map(drop),
        world.set_pose(id, nowhere),
        world.move_towards(id, nowhere).map(drop),
        world.set_velocity(id, ZERO, NAN),
        world.set_force(id, [1.0; 3], NAN),
        world.apply_impulse(id, [1e30; 3], [1e30, 0.0, 0.0]),
        world.steer(lift, Pose::default(), 0.0),
        world.step(f64::NAN),
        world.step(-1.0),
        world.step(f64::INFINITY),
        Shape::sphere(0.0).map(drop),
        Shape::cuboid([1.0, 0.0, 1.0]).map(drop),
        Shape::plane(ZERO).map(drop),
        Shape::mesh_with_tree(triangle, TreeKind::Sphere { depth: TreeKind::MAX_DEPTH + 1 }).map(drop),
        Shape::tiles(TileMap::from_rows(&["#"], 0.0, 1.0)).map(drop),
    ];
    for (index, refusal) in refusals.iter().enumerate() {
        assert!(matches!(refusal, Err(Error::Range { .. })), "{index}: {refusal:?}");
    }
    assert!(matches!(world.set_velocity(floor, [1.0; 3], ZERO), Err(Error::Invalid(_))));
    assert!(matches!(world.steer(id, Pose::default(), 1.0), Err(Error::Invalid(_))));
    assert!(matches!(world.add(Body::dynamic(Shape::plane(Vec3::z()).unwrap())), Err(Error::Invalid(_))));
    assert!(matches!(world.set_pose(id, Pose::default()), Err(Error::Blocked { .. })));
    assert!(world.save() == before);
}

#[test]
fn what_rested_on_a_body_falls_when_that_is_removed_or_moved() {
    let (shape, position) = slab(0.0);
    let plane = Body::stationary(Shape::plane(Vec3::z()).unwrap());
    let supports =
        [plane, Body::stationary(shape.clone()).position(position), Body::kinematic(shape).position(position)];
    for (support, remove) in supports.iter().flat_map(|support| [(support, true), (support, false)]) {
        let mut world = World::default();
        let support = world.add(support.clone()).unwrap();
        let ids =
            [cube([0.0, 0.0, 0.5]), cube([0.0, 0.0, 1.5]), ball([2.0, 0.0, 0.5])].map(|body| world.add(body).unwrap());
        play(&mut world, 120);
        assert!(ids.iter().all(|&id| state(&world, id).status == Status::Resting));
        if remove { world.remove(support) } else { world.set_pose(support, Pose::at(Vec3::z() * -50.0)) }.unwrap();
        play(&mut world, 30);
        ids.iter().for_each(|&id| assert_near(state(&world, id).velocity, [0.0, 0.0, -0.5 * G], 0.02));
    }
}

#[test]
fn a_stack_closes_up_when_its_middle_is_removed() {
    let (mut world, _) = floored();
    let [_, middle, top] = [0.5, 1.5, 2.5].map(|z| world.add(cube([0.0, 0.0, z])).unwrap());
    play(&mut world, 120);
    assert!(world.body(top).unwrap().is_asleep());
    world.remove(middle).unwrap();
    play(&mut world, 120);
    assert_near(state(&world, top).pose.position, [0.0, 0.0, 1.5], 0.02);
}

#[test]
fn bodies_come_and_go_in_a_pile() {
    let mut world = pile();
    for round in 0..40 {
        play(&mut world, 4);
        let id = world.bodies().nth(1 + round * 7 % 20).unwrap().id();
        world.remove(id).unwrap();
        world.add(ball([0.1, 0.0, 20.0 + round as f64]).velocity([0.0, 0.0, -20.0])).unwrap();
        assert!(world.verify().is_none_or(|overlap| !overlap.broken), "{round}: {:?}", world.verify());
    }
    assert_eq!(world.bodies().count(), 25);
}

#[test]
fn forces_and_impulses_follow_newton() {
    let mut world = weightless();
    let (pushed, struck) = (world.add(ball(ZERO)).unwrap(), world.add(cube([0.0, 50.0, 0.0])).unwrap());
    world.set_force(pushed, [4.0, 0.0, 0.0], [0.0, 0.0, 0.1]).unwrap();
    world.apply_impulse(struck, [3.0, 0.0, 0.0], [0.0, 50.5, 0.0]).unwrap();
    [0.5, 0.01, 1.49].into_iter().for_each(|dt| world.step(dt).unwrap());
    assert_near(state(&world, pushed).pose.position, [4.0, 0.0, 0.0], 1e-12);
    assert_near(state(&world, pushed).angular_velocity, [0.0, 0.0, 1.0], 1e-12);
    assert_near(state(&world, struck).velocity, [0.5, 0.0, 0.0], 1e-12);
    assert_near(state(&world, struck).angular_velocity, [0.0, 0.0, -1.5], 1e-12);
    world.set_force(pushed, ZERO, ZERO).unwrap();
    world.step(1.0).unwrap();
    assert_near(state(&world, pushed).pose.position, [8.0, 0.0, 0.0], 1e-12);
}

#[test]
fn a_sleeping_crate_holds_against_a_small_force_and_yields_to_a_large_one() {
    let (mut world, _) = floored();
    let (id, grip) = (world.add(cube([0.0, 0.0, 0.5])).unwrap(), 0.5 * 6.0 * G);
    world.set_force(id, [0.9 * grip, 0.0, 0.0], ZERO).unwrap();
    play(&mut world, 120);
    assert_near(state(&world, id).pose.position, [0.0, 0.0, 0.5], 0.01);
    world.set_force(id, [grip + 6.0, 0.0, 0.0], ZERO).unwrap();
    play(&mut world, 60);
    assert_near(state(&world, id).velocity, [1.0, 0.0, 0.0], 0.03);
}

#[test]
fn a_steered_lift_arrives_on_time_with_its_load_and_stops() {
    let (mut world, (shape, position)) = (World::default(), slab(0.0));
    let lift = world.add(Body::kinematic(shape).position(position)).unwrap();
    let load = world.add(cube([0.0, 0.0, 0.5])).unwrap();
    play(&mut world, 90);
    let goal = Pose::new(Vec3::new(1.0, 0.0, 1.9), Quat::from_euler_angles(0.0, 0.0, 0.5));
    world.steer(lift, goal, 4.0).unwrap();
    world.step(2.0).unwrap();
    assert_near(state(&world, lift).pose.position, [0.5, 0.0, 0.9], 1e-12);
    world.step(5.0).unwrap();
    let BodyState { pose, velocity, .. } = state(&world, lift);
    assert!((pose.position - goal.position).norm() < 1e-12 && (pose.rotation.angle() - 0.5).abs() < 1e-12);
    assert_eq!(velocity, Vec3::zeros());
    assert_near(state(&world, load).pose.position, [1.0, 0.0, 2.5], 0.03);
}

#[test]
fn any_instant_of_the_last_step_can_be_read() {
    let mut world = pile();
    world.step(1.0).unwrap();
    let mut stepwise = world.clone();
    world.step(1.0).unwrap();
    for time in (0..=16).map(|i| 1.0 + f64::from(i) / 16.0) {
        stepwise.step_to(time).unwrap();
        for (whole, part) in world.bodies().zip(stepwise.bodies()) {
            assert_near(whole.state_at(time).unwrap().pose.position, part.state().pose.position.into(), 1e-12);
        }
    }
    assert!(world.events().len() > 5 && world.events().is_sorted_by_key(|event| event.time));
    let body = world.bodies().last().unwrap();
    assert!([0.99, 2.01, f64::NAN].iter().all(|&time| matches!(body.state_at(time), Err(Error::Range { .. }))));
}

#[test]
fn the_hook_changes_contacts_and_drops_them() {
    let (mut world, floor) = floored();
    let bouncer = world.add(ball([0.0, 0.0, 0.5 + 0.5 * G])).unwrap();
    let ghost = world.add(cube([0.0, 5.0, 1.0])).unwrap();
    let skater = world.add(cube([0.0, 10.0, 0.5]).velocity([3.0, 0.0, 0.0])).unwrap();
    world.set_hook(move |meeting| {
        assert_eq!(meeting.touch().a, floor);
        match meeting.touch().b {
            id if id == bouncer => meeting.set_restitution(1.0),
            id if id == ghost => meeting.ignore(),
            _ => meeting.set_friction(0.0),
        }
    });
    play(&mut world, 120);
    assert_near(state(&world, bouncer).pose.position, [0.0, 0.0, 0.5 + 0.5 * G], 1e-9);
    assert_near(state(&world, ghost).pose.position, [0.0, 5.0, 1.0 - 2.0 * G], 1e-9);
    assert_near(state(&world, skater).velocity, [3.0, 0.0, 0.0], 1e-3);
}

#[test]
fn locked_axes_hold_under_blows_from_any_side() {
    let (mut world, _) = floored();
    let id = world.add(cube([0.0, 0.0, 2.0]).lock([Axis::Y, Axis::Rx, Axis::Rz])).unwrap();
    world.add(ball([-2.0, -1.6, 2.3]).velocity([20.0, 20.0, 0.0])).unwrap();
    world.apply_impulse(id, [1.0, 5.0, 0.0], [0.5, 0.5, 2.5]).unwrap();
    play(&mut world, 120);
    let Pose { position, rotation } = state(&world, id).pose;
    assert!(position.x > 0.5 && rotation.j != 0.0);
    assert_eq!([position.y, rotation.i, rotation.k], [0.0; 3]);
}

#[test]
fn a_sensor_sees_a_bullet_and_its_hitbox_come_and_go_within_one_step() {
    let mut world = weightless();
    let gate = world.add(Body::stationary(Shape::cuboid([0.2, 5.0, 5.0]).unwrap()).sensor(true)).unwrap();
    let part = |x: f64| Part::new(Shape::sphere(0.1).unwrap()).position([x, 0.0, 0.0]);
    let shape = Shape::compound([part(0.0), part(1.0).sensor(true)]).unwrap();
    let bullet = world.add(Body::dynamic(shape).position([-10.0, 0.0, 0.0]).velocity([1000.0, 0.0, 0.0])).unwrap();
    world.add(ball([-10.0, 2.0, 0.0]).velocity([1000.0, 0.0, 0.0]).mask(2)).unwrap();
    world.step(1.0).unwrap();
    let seen = world.events().iter().filter(|event| event.a == gate).map(|event| match event.kind {
        EventKind::Enter { b, parts, .. } if b == bullet => ("enter", parts[1], (event.time * 1e9).round() / 1e6),
        EventKind::Exit { b, parts, .. } if b == bullet => ("exit", parts[1], (event.time * 1e9).round() / 1e6),
        other => panic!("{other:?}"),
    });
    assert_eq!(seen.collect::<Vec<_>>(), [("enter", 1, 8.8), ("exit", 1, 9.2), ("enter", 0, 9.8), ("exit", 0, 10.2)]);
    assert_eq!(state(&world, bullet).velocity, Vec3::x() * 1000.0);
}

#[test]
fn a_map_of_a_million_tiles_names_the_one_that_is_hit() {
    // Rubble of two materials, which merges into few boxes, with a clear lane along row 700.
    let rubble = |i: u64| (i.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(17).wrapping_mul(i | 1) >> 40) as u32 % 3;
    let tile = |i: u64| if i / 1000 == 700 { u32::from(i % 1000 == 900) } else { rubble(i) };
    let map = TileMap::new(1000, (0..1_000_000).map(tile).collect(), 2.0, 2.0).legend(2u32, Material::named("ice"));
    let mut world = weightless();
    world.add(Body::stationary(Shape::tiles(map).unwrap())).unwrap();
    let id = world.add(ball([1.0, -1401.0, 1.0]).velocity([5000.0, 0.0, 0.0])).unwrap();
    let ray = world.query().without(id).cast_ray([1.0, -1401.0, 1.0], Vec3::x(), f64::INFINITY).unwrap().unwrap();
    assert_eq!((ray.place.tile, ray.distance), (Some([700, 900]), 1799.0));
    world.step(1.0).unwrap();
    let EventKind::Impact(impact) = world.events()[0].kind else { panic!("{:?}", world.events()) };
    assert!(impact.touch.tile == Some([700, 900]) && (world.events()[0].time - 1798.5 / 5000.0).abs() < 1e-12);
}

#[test]
fn a_snapshot_from_the_middle_of_a_pile_carries_on_bit_for_bit() {
    let mut world = pile();
    let ids: Vec<_> = world.bodies().map(|body| body.id()).collect();
    world.set_force(ids[5], [30.0, 0.0, 0.0], [0.0, 0.0, 1.0]).unwrap();
    for round in 0..6 {
        let mut loaded = World::load(&world.save()).unwrap();
        for world in [&mut world, &mut loaded] {
            play(world, 17);
            world.remove(ids[10 + round]).unwrap();
            world.step(0.2013).unwrap();
        }
        assert_eq!((loaded.hash(), loaded.events(), loaded.impacts()), (world.hash(), world.events(), world.impacts()));
    }
}

#[test]
fn damaged_snapshots_are_refused() {
    let mut world = pile();
    world.step(1.0).unwrap();
    let bytes = world.save();
    let refused = |bytes: &[u8]| matches!(World::load(bytes), Err(Error::Snapshot(_)));
    for place in (0..40).chain((40..bytes.len()).step_by(101)) {
        let mut flipped = bytes.clone();
        flipped[place] ^= 1 << (place % 8);
        assert!(refused(&flipped) && refused(&bytes[..place]), "{place}");
    }
    assert!(refused(&[&bytes[..], &[0]].concat()));
}
