//! Snapshots as a later release loads them, from their lasting part alone, and snapshots that have been edited.

use crate::common::{Random, ball, cube, floor, mesh_box, ring, state, weightless};
use carom::{
    Axis, Body, BodyId, Error, Event, EventKind, Joint, Kind, Material, Motor, Pairing, Part, Pose, Settings, Shape,
    Sink, Status, Stop, TileMap, Vec3, World,
};
use ciborium::Value;
use std::collections::{BTreeSet, HashSet};

/// The magic bytes and the version come first, and then the checksum.
const CHECKSUM: usize = 12;
const CONTENT: usize = 16;

/// The lasting part, and the bytes of the engine's.
fn parts(snapshot: &[u8]) -> (Value, &[u8]) {
    let mut rest = &snapshot[CONTENT..];
    (ciborium::from_reader(&mut rest).unwrap(), rest)
}

/// Loads a snapshot of these parts, whose checksum is right.
fn load(lasting: &Value, engine: &[u8]) -> Result<World, Error> {
    let mut content = Vec::new();
    ciborium::into_writer(lasting, &mut content).unwrap();
    content.extend(engine);
    World::load(&[&World::default().save()[..CHECKSUM], &crc32fast::hash(&content).to_le_bytes(), &content].concat())
}

/// The world as another engine loads it, which must look the same.
#[track_caller]
fn rebuilt(world: &World) -> World {
    let mut twin = load(&parts(&world.save()).0, &[]).unwrap();
    let totals = |world: &World| (world.time(), world.impacts(), world.time_lost(), world.stopped());
    assert_eq!((totals(&twin), twin.events()), (totals(world), &[][..]));
    assert_eq!(twin.clone().prepare(), world.clone().prepare());
    assert_alike(&twin, world, 1e-12);
    assert!(twin.bodies().zip(world.bodies()).all(|(a, b)| a.is_asleep() == b.is_asleep()));
    twin.step(0.0).unwrap();
    twin
}

#[track_caller]
fn assert_alike(found: &World, wanted: &World, tolerance: f64) {
    assert_eq!(found.bodies().count(), wanted.bodies().count());
    for (a, b) in found.bodies().zip(wanted.bodies()) {
        let (p, q) = (a.state(), b.state());
        assert_eq!((a.id(), a.name(), a.mass(), p.status), (b.id(), b.name(), b.mass(), q.status));
        let turn = (p.pose.rotation.coords - q.pose.rotation.coords).norm();
        let errors = [p.pose.position - q.pose.position, p.velocity - q.velocity];
        assert!(errors.iter().all(|error| error.norm().max(turn) <= tolerance), "{}: {p:?} is not {q:?}", a.name());
    }
}

/// Steps both, which must report the same things in the same order, and end up alike.
#[track_caller]
fn assert_carry_on_alike(twin: &mut World, world: &mut World, seconds: f64, tolerance: f64) {
    let gist = |event: &Event| (event.a, std::mem::discriminant(&event.kind));
    twin.step(seconds).and(world.step(seconds)).unwrap();
    let [found, wanted] = [&*twin, &*world].map(World::events);
    assert!(found.iter().map(gist).eq(wanted.iter().map(gist)), "{found:#?} are not {wanted:#?}");
    assert_alike(twin, world, tolerance);
}

/// A pyramid of boxes, a stack of meshes and a bouncy ball on a box, which start at rest. Returns the lowest mesh.
fn piles(sleep: bool) -> (World, BodyId) {
    let mut world = World::new(Settings::default().sleep(sleep)).unwrap();
    world.add(floor()).unwrap();
    for (row, place) in (0..8).flat_map(|row| (row..8).map(move |place| (f64::from(row), f64::from(place)))) {
        world.add(cube(Kind::Dynamic, 1.0).position([1.01 * (place - 0.5 * row), 0.0, 0.5 + row])).unwrap();
    }
    let [lowest, _] = [0.25, 0.75]
        .map(|z| world.add(Body::dynamic(mesh_box(Vec3::new(2.0, 2.0, 0.5), true)).position([0.0, 5.0, z])).unwrap());
    world.add(Body::dynamic(ring(0.5, 8, 4)).position([0.0, 5.0, 1.15])).unwrap();
    world.add(cube(Kind::Static, 1.0).position([0.0, -5.0, 0.5])).unwrap();
    world.add(ball(0.2).position([0.0, -5.0, 1.2]).material(Material::default().restitution(0.9))).unwrap();
    // A pile that is kept awake may stir again just after it first rests.
    let mut stirred = 0.0;
    while world.time() < stirred + 3.0 {
        world.step(0.1).unwrap();
        if world.bodies().any(|body| body.state().status == Status::Moving) {
            stirred = world.time();
        }
        assert!(stirred < 60.0);
    }
    (world, lowest)
}

#[test]
fn piles_at_rest_neither_shift_nor_report_anything_new() {
    for sleep in [true, false] {
        let (mut world, _) = piles(sleep);
        world.step(0.007).unwrap();
        let mut twin = rebuilt(&world);
        let touching = |world: &World| world.contacts().map(|touch| (touch.a, touch.b)).collect::<BTreeSet<_>>();
        assert!(touching(&twin).is_superset(&touching(&world)));
        // A body that is awake counts as resting while it stays within 2 mm.
        assert_carry_on_alike(&mut twin, &mut world, 0.5, if sleep { 1e-12 } else { 2e-3 });
        assert_eq!((twin.impacts(), twin.time_lost()), (world.impacts(), world.time_lost()));
    }
}

#[test]
fn sleepers_wake_when_they_are_struck_or_their_support_goes() {
    let (world, lowest) = piles(true);
    let (mut twin, ids) = (rebuilt(&world), world.bodies().map(|body| body.id()).collect::<Vec<_>>());
    let (top, upper) = (ids[36], ids[38]);
    twin.remove(lowest).unwrap();
    twin.add(ball(0.5).position([3.535, -2.0, 7.6]).velocity([0.0, 30.0, 0.0])).unwrap();
    twin.step(0.6).unwrap();
    assert!(state(&twin, upper).pose.position.z < 0.3 && state(&twin, top).pose.position.y > 1.0);
}

#[test]
fn a_heap_in_motion_keeps_the_promise_and_its_energy_however_often_it_is_rebuilt() {
    let (mut world, mut random) = (World::default(), Random::new(3));
    world.add(floor()).unwrap();
    let shapes = [Shape::cuboid([0.5, 0.4, 0.3]).unwrap(), Shape::sphere(0.25).unwrap(), ring(0.25, 6, 3)];
    for (index, shape) in (0..36).zip(shapes.iter().cycle()) {
        let place = [0.75 * f64::from(index % 2), 0.75 * f64::from(index / 2 % 2), 0.4 + 0.75 * f64::from(index / 4)];
        world.add(Body::dynamic(shape.clone()).position(place).rotation(random.rotation())).unwrap();
    }
    let first = world.energy();
    for _ in 0..30 {
        world.step(random.between(0.01, 0.1)).unwrap();
        world = rebuilt(&world);
        assert_eq!(world.verify().filter(|overlap| overlap.broken), None);
        assert!(world.energy() <= first * (1.0 + 1e-9));
    }
    assert!(world.impacts() > 30 && world.time_lost() == 0.0);
}

#[test]
fn solids_that_overlap_are_warned_of_once_and_go_on_parting() {
    let mut world = World::default();
    world.add(floor()).unwrap();
    let sunk = world.add(cube(Kind::Dynamic, 1.0).position([0.0, 0.0, 0.2])).unwrap();
    assert_eq!(load(&parts(&world.save()).0, &[]).unwrap().prepare().unwrap().len(), 1);
    world.step(0.03).unwrap();
    assert!(state(&world, sunk).pose.position.z < 0.4);
    let mut twin = rebuilt(&world);
    twin.step(2.0).unwrap();
    assert!((state(&twin, sunk).pose.position.z - 0.5).abs() < 0.02);
    assert_eq!((twin.impacts(), twin.time_lost()), (0, 0.0));
}

/// One of everything that a snapshot records, a quarter of a second in.
fn menagerie() -> World {
    let pairing = Pairing::new("felt", "ivory").rolling_friction(0.05).slow_friction(0.01, 2.0);
    let mut world = World::new(Settings::default().pairing(pairing)).unwrap();
    let mut add = |body: Body| world.add(body).unwrap();
    let (slab, bead) = (Shape::cuboid([3.0, 3.0, 0.2]).unwrap(), Shape::sphere(0.1).unwrap());
    let map = TileMap::from_rows(&["#i"], 1.0, 1.0).legend('i', Material::default().restitution(0.5));
    let fighter = [Part::new(bead.clone()), Part::new(bead).position([0.3, 0.0, 0.0]).name("fist").sensor(true)];
    let (fighter, ivory) = (Shape::compound(fighter).unwrap(), Material::named("ivory"));

    add(floor().material(Material::named("felt")));
    let gone = [add(ball(1.0).position([0.0, -9.0, 9.0])), add(ball(1.0).position([0.0, -19.0, 9.0]))];
    add(ball(0.1).position([0.0, 0.0, 0.1]).velocity([3.0, 0.3, 0.0]).material(ivory).name("roller"));
    add(cube(Kind::Static, 1.0).sensor(true).position([1.0, 0.0, 0.4]));
    add(Body::sink(Sink::Pocket, slab.clone()).position([0.0, 10.0, 3.0]));
    add(ball(0.1).position([0.0, 10.0, 3.2]));
    add(ball(0.1).position([1.0, 10.0, 6.0]));
    add(ball(0.1).position([0.0, 20.0, 0.2]).stop_on_contact(true));
    add(Body::stationary(Shape::tiles(map).unwrap()).position([0.0, 30.0, 0.0]));
    add(ball(0.1).position([1.5, 28.2, 3.0]).velocity([0.0, 2.0, 0.0]));
    let pushed = add(Body::dynamic(fighter).position([0.0, 40.0, 199.0]).lock([Axis::Y]).mass(2.0));
    add(Body::dynamic(ring(0.5, 6, 3)).position([0.0, 50.0, 199.0]).velocity([1.0, 2.0, 3.0]));
    let lift = add(Body::kinematic(slab).position([0.0, 60.0, 1.0]));
    world.set_force(pushed, [1.0, 2.0, 3.0], [0.0, 0.0, 1e-3]).unwrap();
    world.steer(lift, Pose::at(Vec3::new(1.0, 60.0, 2.0)), 1.3).unwrap();
    world.step(0.25).unwrap();
    gone.into_iter().for_each(|id| world.remove(id).unwrap());
    world
}

#[test]
fn all_that_was_set_carries_on_with_the_same_events() {
    let mut world = menagerie();
    let mut kinds = HashSet::new();
    for _ in 0..20 {
        let mut twin = rebuilt(&world);
        assert_carry_on_alike(&mut twin, &mut world, 0.25, 1e-9);
        assert_eq!(twin.add(ball(1.0)), world.clone().add(ball(1.0)));
        kinds.extend(world.events().iter().map(|event| std::mem::discriminant(&event.kind)));
    }
    // An impact, an exit, a pocket and a rest, if no more.
    assert!(kinds.len() >= 4, "{kinds:?}");
}

#[test]
fn joints_carry_on_with_their_turns_motors_and_breaks() {
    let mut world = World::default();
    let [wheel, rack, load] = [0.0, 5.0, 10.0].map(|x| world.add(ball(0.5).position([x, 0.0, 0.0]).mass(1.0)).unwrap());
    let motor = Motor::default().velocity([[0.0, 0.0], [2.0, 9.0]]);
    let axle = world.add_joint(Joint::hinge(None, wheel, [0.0; 3], Vec3::z()).motor(motor).name("axle")).unwrap();
    world.add_joint(Joint::slider(None, rack, [0.0; 3], Vec3::z()).follows(axle, 0.1, 0.0).damping(1.0)).unwrap();
    world.add_joint(Joint::fixed(None, load, [10.0, 0.0, 0.0]).break_force(1.0)).unwrap();
    world.step(0.25).unwrap();
    for _ in 0..10 {
        let mut twin = rebuilt(&world);
        assert_carry_on_alike(&mut twin, &mut world, 0.25, 1e-4);
        for (a, b) in twin.joints().zip(world.joints()) {
            assert_eq!((a.id(), a.name(), a.state().broken), (b.id(), b.name(), b.state().broken));
            assert!((a.state().position - b.state().position).abs() < 1e-4);
        }
    }
}

#[test]
fn a_load_sleeps_on_its_moving_lift_and_stops_with_it() {
    let mut world = World::default();
    let lift = world.add(cube(Kind::Kinematic, 4.0)).unwrap();
    let load = world.add(cube(Kind::Dynamic, 1.0).position([0.0, 0.0, 2.5]).velocity([0.1, 0.0, 0.0])).unwrap();
    world.steer(lift, Pose::at(Vec3::x() * 0.3), 3.0).unwrap();
    world.step(2.0).unwrap();
    assert!(world.body(load).unwrap().is_asleep());
    assert_carry_on_alike(&mut rebuilt(&world), &mut world, 3.0, 1e-4);
}

#[test]
fn a_pair_that_is_let_through_stays_so_and_what_starts_in_a_sensor_is_reported_once() {
    let mut world = weightless();
    world.add(cube(Kind::Static, 2.0)).unwrap();
    let ghost = world.add(ball(0.1).position([-2.0, 0.0, 0.0]).velocity([1.0, 0.0, 0.0])).unwrap();
    world.set_hook(|meeting| meeting.ignore());
    world.step(2.0).unwrap();
    world.add(cube(Kind::Static, 0.5).sensor(true)).unwrap();
    world.prepare().unwrap();
    let mut twin = rebuilt(&world);
    assert!(matches!(twin.events(), [Event { kind: EventKind::Enter { b, .. }, .. }] if *b == ghost));
    twin.step(2.0).unwrap();
    assert!(matches!(twin.events(), [Event { kind: EventKind::Exit { .. }, .. }]));
    assert_eq!(state(&twin, ghost).pose.position.x, 2.0);
}

#[test]
fn a_world_that_has_stopped_stays_stopped() {
    for settings in [Settings::default().stop_at_contact(true), Settings::default().stop_at_rest(true).sleep(false)] {
        let mut world = World::new(settings).unwrap();
        world.add(Body::stationary(mesh_box(Vec3::repeat(2.0), true))).unwrap();
        world.add(Body::dynamic(mesh_box(Vec3::repeat(1.0), true)).position([0.0, 0.0, 2.0])).unwrap();
        world.step(9.0).unwrap();
        let mut twin = rebuilt(&world);
        assert_carry_on_alike(&mut twin, &mut world, 1.0, 1e-12);
        assert!(twin.stopped().is_some() && twin.time() == world.time());
    }
}

/// Each is the lasting part alone: of [`menagerie`], and of a ball that has fallen for a second onto a floor.
#[test]
fn version_1_snapshots_open() {
    let mut kept = World::load(include_bytes!("samples/menagerie-1.bin")).unwrap();
    // That engine gave a whole step's torque at its start, and so had turned one body twice as far as it should have.
    let (mut fresh, pushed) = (menagerie(), kept.bodies().find(|body| body.mass() == 2.0).unwrap());
    fresh.set_pose(pushed.id(), pushed.state().pose).unwrap();
    assert_carry_on_alike(&mut kept, &mut fresh, 2.0, 1e-6);
    let stopped = World::load(include_bytes!("samples/stopped-1.bin")).unwrap();
    assert!(matches!(stopped.stopped(), Some(Stop::Contact(touch)) if touch.normal == Vec3::z()));
    assert!((stopped.time() - 1.0).abs() < 1e-9);
}

/// A whole snapshot of three stacked hulls, from an engine that numbered their vertices in another way. Its contacts
/// name vertices by those numbers, so they must be found again.
#[test]
fn a_snapshot_of_hulls_from_an_earlier_engine_opens_and_they_stay_stacked() {
    let mut world = World::load(include_bytes!("samples/hulls-1.bin")).unwrap();
    let mut afresh = load(&parts(include_bytes!("samples/hulls-1.bin")).0, &[]).unwrap();
    assert_eq!(world.save(), afresh.save());
    assert_carry_on_alike(&mut world, &mut afresh, 2.0, 1e-6);
    for (body, z) in world.bodies().skip(1).zip([0.5, 1.5, 2.5]) {
        assert!((body.state().pose.position - Vec3::new(0.1 * z, 0.0, z)).norm() < 1e-3 && body.is_asleep());
    }
}

/// Every number, text, flag and null.
fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
        Value::Map(entries) => entries.iter_mut().flat_map(|(_, value)| leaves(value)).collect(),
        _ => vec![value],
    }
}

#[test]
fn an_edited_snapshot_is_refused_or_can_be_stepped() {
    let mut world = menagerie();
    for z in [0.5, 1.5] {
        world.add(cube(Kind::Dynamic, 1.0).position([9.0, -9.0, z])).unwrap();
    }
    world.step(0.1).unwrap();
    let (snapshot, mut random, mut refused) = (world.save(), Random::new(1), 0);
    let (lasting, engine) = parts(&snapshot);
    for place in 0..leaves(&mut lasting.clone()).len() {
        let mut edited = lasting.clone();
        let leaf = leaves(&mut edited).swap_remove(place);
        *leaf = match *leaf {
            Value::Float(_) => [f64::NAN, f64::INFINITY, -1.0, 0.0, 1e300][random.below(5)].into(),
            Value::Integer(_) => [random.below(16) as u32, u32::MAX][random.below(2)].into(),
            Value::Bool(flag) => (!flag).into(),
            _ => ["static", "kinematic", "frozen", "free", "pocket"][random.below(5)].into(),
        };
        match load(&edited, engine) {
            Ok(mut loaded) => assert!(matches!(loaded.step(0.02), Ok(()) | Err(Error::Crossed { .. })), "{place}"),
            Err(Error::Snapshot(_)) => refused += 1,
            Err(other) => panic!("{place}: {other}"),
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn an_engine_part_that_was_edited_is_passed_over() {
    let world = menagerie();
    let snapshot = world.save();
    let (lasting, engine) = parts(&snapshot);
    let alone = load(&lasting, &[]).unwrap().save();
    assert!(load(&lasting, engine).unwrap().save() == snapshot && alone != snapshot);
    for place in (0..engine.len()).step_by(499) {
        let mut edited = engine.to_vec();
        edited[place] ^= 1;
        assert!(load(&lasting, &edited).unwrap().save() == alone, "{place}");
    }
}

#[test]
fn the_exit_of_a_removed_body_is_kept_for_the_next_step() {
    let mut world = weightless();
    let sensor = world.add(cube(Kind::Static, 2.0).sensor(true)).unwrap();
    let id = world.add(ball(0.1)).unwrap();
    world.step(1.0).unwrap();
    world.remove(id).unwrap();
    let snapshot = world.save();
    for mut each in [World::load(&snapshot).unwrap(), load(&parts(&snapshot).0, &[]).unwrap(), world] {
        each.step(1.0).unwrap();
        let [exit] = each.events() else { panic!("{:?}", each.events()) };
        assert_eq!((exit.time, exit.a), (1.0, sensor));
        assert!(matches!(exit.kind, EventKind::Exit { b, .. } if b == id));
    }
}
