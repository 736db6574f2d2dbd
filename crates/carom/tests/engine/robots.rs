//! Kinematics and checks of paths, against the simulation, differences, closed forms and sampling.

use crate::common::{Random, ball, cube, floor, floors, ring, state, weightless, world_on};
use carom::robots::{PathChecker, Robot};
use carom::{Body, BodyId, Joint, Kind, Material, Motor, Pose, Settings, Shape, Vec3, World};

fn any_shape(random: &mut Random, size: f64) -> Shape {
    match random.below(5) {
        0 => ring(size, 10, 5),
        1 => Shape::cuboid(random.vector(0.02, 1.5) * size).unwrap(),
        2 => Shape::capsule(0.02 * size, 2.0 * size).unwrap(),
        3 => Shape::cylinder(0.7 * size, size).unwrap(),
        _ => Shape::sphere(0.5 * size).unwrap(),
    }
}

/// A tree of hinges and sliders at any angles. Some joints are the other way round, and one follows another.
fn any_robot(random: &mut Random, world: &mut World) -> Robot {
    let (mut links, mut joints) = (Vec::<BodyId>::new(), Vec::new());
    for place in 0..6 {
        let parent = links.len().checked_sub(1 + usize::from(place == 4)).map(|parent| links[parent]);
        let center = Vec3::z() * 0.4 * f64::from(place) + random.vector(-0.1, 0.1);
        let link =
            world.add(Body::dynamic(any_shape(random, 0.08)).position(center).rotation(random.rotation())).unwrap();
        let (a, b) = parent.filter(|_| random.chance(0.3)).map_or((parent, link), |parent| (Some(link), parent));
        let (anchor, axis) = (center - Vec3::z() * 0.2, random.direction());
        let joint =
            if random.chance(0.75) { Joint::hinge(a, b, anchor, axis) } else { Joint::slider(a, b, anchor, axis) };
        let joint = if place == 3 { joint.follows(joints[1], -0.5, 0.0) } else { joint };
        joints.push(world.add_joint(joint).unwrap());
        links.push(link);
    }
    Robot::new(world, links).unwrap()
}

fn any_positions(random: &mut Random, reach: f64) -> Vec<f64> {
    (0..5).map(|_| random.between(-reach, reach)).collect()
}

fn assert_same_pose(a: Pose, b: Pose, tolerance: f64) {
    assert!(
        (a.position - b.position).norm() < tolerance && a.rotation.angle_to(&b.rotation) < tolerance,
        "{a:?} {b:?}"
    );
}

#[test]
fn links_are_where_motors_take_them_and_where_they_are_set() {
    for seed in 0..4 {
        let (random, mut world) = (&mut Random::new(seed), weightless());
        let (robot, positions) = (any_robot(random, &mut world), any_positions(random, 0.15));
        let mut posed = world.clone();
        robot.set_positions(&mut posed, &positions).unwrap();
        posed.step(0.1).unwrap();
        for (&joint, &position) in robot.joints().iter().zip(&positions) {
            world.change_joint(joint, |it| it.motor(Motor::default().position([[0.0, 0.0], [0.5, position]]))).unwrap();
        }
        world.step(0.6).unwrap();
        for (&link, pose) in robot.links().iter().zip(robot.forward_kinematics(&positions).unwrap()) {
            assert_same_pose(state(&world, link).pose, pose, 1e-4);
            assert_same_pose(state(&posed, link).pose, pose, 1e-7);
        }
        assert!(robot.positions(&posed).unwrap().iter().zip(&positions).all(|(a, b)| (a - b).abs() < 1e-9));
    }
}

#[test]
fn the_jacobian_is_the_derivative_of_the_pose() {
    for seed in 0..20 {
        let random = &mut Random::new(seed);
        let (robot, positions) = (any_robot(random, &mut weightless()), any_positions(random, 2.0));
        for (&link, joint) in robot.links().iter().flat_map(|link| (0..5).map(move |joint| (link, joint))) {
            let [before, after] = [-1e-5, 1e-5].map(|nudge| {
                let mut nudged = positions.clone();
                nudged[joint] += nudge;
                robot.pose(link, &nudged).unwrap()
            });
            let twist = [after.position - before.position, (after.rotation * before.rotation.inverse()).scaled_axis()];
            let jacobian = robot.jacobian(link, &positions).unwrap();
            assert!(
                jacobian.column(joint).iter().zip(twist.iter().flatten()).all(|(a, b)| (a - b / 2e-5).abs() < 1e-7)
            );
        }
    }
}

#[test]
fn inverse_kinematics_reaches_any_pose_that_some_positions_give() {
    for seed in 0..40 {
        let random = &mut Random::new(seed);
        let robot = any_robot(random, &mut weightless());
        let link = robot.links()[random.below(6)];
        let wanted = robot.pose(link, &any_positions(random, 2.0)).unwrap();
        let found = robot.inverse_kinematics(link, wanted.position, wanted.rotation, &[0.0; 5]).unwrap();
        assert_same_pose(robot.pose(link, &found.unwrap()).unwrap(), wanted, 1e-7);
    }
}

/// A ball of radius 0.1 on a boom of length 1, which turns about z.
fn crane(world: &mut World) -> (Robot, BodyId) {
    let head = world.add(ball(0.1).position([1.0, 0.0, 0.0])).unwrap();
    world.add_joint(Joint::hinge(None, head, [0.0; 3], Vec3::z()).limits([-1.0, 2.0])).unwrap();
    (Robot::new(world, [head]).unwrap(), head)
}

#[test]
fn what_is_out_of_reach_or_past_a_limit_is_refused() {
    let mut world = weightless();
    let (robot, head) = crane(&mut world);
    let reach = |point: [f64; 3]| robot.inverse_kinematics(head, point, None, &[0.0]).unwrap();
    assert!((reach([0.0, 1.0, 0.0]).unwrap()[0] - std::f64::consts::FRAC_PI_2).abs() < 1e-8);
    assert_eq!([reach([0.0, -1.0, 0.0]), reach([2.0, 0.0, 0.0])], [None, None]);
    world.add(Body::stationary(Shape::sphere(0.1).unwrap()).position([0.0, 1.0, 0.0])).unwrap();
    world.step(0.1).unwrap();
    let before = world.hash();
    for positions in [&[2.5][..], &[1.55], &[f64::NAN], &[0.0, 0.0]] {
        assert!(robot.set_positions(&mut world, positions).is_err() && world.hash() == before, "{positions:?}");
    }
}

#[test]
fn a_boom_meets_a_speck_at_the_angle_of_the_closed_form() {
    let mut world = weightless();
    let (robot, head) = crane(&mut world);
    let speck = world.add(Body::stationary(Shape::sphere(1e-6).unwrap()).position([-1.0, 0.0, 0.0])).unwrap();
    let load = world.add(ball(0.05).position([0.0, 1.0, 0.0])).unwrap();
    let loaded = robot.hold(&world, load, head, Pose::at(Vec3::new(-1.0, 1.0, 0.0))).unwrap();
    for (end, margin, link, turn, radius) in [(3.0, 0.0, load, 0.5, 0.05), (-50.0, 0.02, head, 1.0, 0.1)] {
        let hit = PathChecker::new(&world, &loaded, margin).unwrap().segment(&[0.0], &[end]).unwrap().unwrap();
        let time = (turn * std::f64::consts::PI - 2.0 * f64::asin(0.5 * (radius + margin + 1e-6))) / end.abs();
        assert!((time - 1e-8..=time).contains(&hit.time) && (hit.a, hit.b) == (link, speck), "{hit:?} for {time}");
    }
}

#[test]
fn whatever_is_joined_to_a_link_or_to_a_held_body_goes_with_it() {
    for is_held in [false, true] {
        let mut world = weightless();
        let (robot, head) = crane(&mut world);
        let [tool, tip] = [1.5, 2.0].map(|x| world.add(ball(0.1).position([x, 0.0, 0.0])).unwrap());
        world.add_joint(Joint::hinge(tool, tip, [1.75, 0.0, 0.0], Vec3::y()).position(0.3)).unwrap();
        let post = world.add(Body::stationary(Shape::sphere(0.1).unwrap()).position([0.0, 2.0, 0.0])).unwrap();
        let robot = if is_held {
            robot.hold(&world, tool, head, Pose::at(Vec3::x() * 0.5)).unwrap()
        } else {
            world.add_joint(Joint::fixed(head, tool, [1.25, 0.0, 0.0])).unwrap();
            Robot::new(&world, [head]).unwrap()
        };
        let hit = PathChecker::new(&world, &robot, 0.0).unwrap().segment(&[0.0], &[2.0]).unwrap().unwrap();
        assert!((2.0 * hit.time - 0.05_f64.acos() + 0.05_f64.asin()).abs() < 1e-8 && (hit.a, hit.b) == (tip, post));
        robot.set_positions(&mut world, &[-1.0 - 1e-9]).unwrap();
        world.step(0.1).unwrap();
        assert!((state(&world, tip).pose.position.x - 2.0 * 1.0_f64.cos()).abs() < 1e-9);
    }
}

#[test]
fn a_held_body_is_checked_against_the_deck_that_it_stands_on_but_not_against_the_fingers() {
    let mut world = weightless();
    let mut link = |position: [f64; 3]| world.add(cube(Kind::Dynamic, 1.0).position(position)).unwrap();
    let [deck, hand, finger, load] = [[0.0, 0.0, -1.001], [0.0, 0.0, 3.0], [1.0, 0.0, 0.1], [0.0; 3]].map(&mut link);
    for (a, b, axis) in [(None, deck, Vec3::x()), (Some(deck), hand, Vec3::z()), (Some(hand), finger, Vec3::x())] {
        world.add_joint(Joint::slider(a, b, [0.0; 3], axis)).unwrap();
    }
    let robot = Robot::new(&world, [deck, hand, finger]).unwrap().hold(&world, load, hand, Pose::at(Vec3::z() * -3.0));
    let checker = PathChecker::new(&world, &robot.unwrap(), 0.0).unwrap();
    assert_eq!(checker.segment(&[0.0; 3], &[0.0, 1.0, 0.0]).unwrap(), None);
    assert_eq!(checker.segment(&[0.0; 3], &[0.0, -0.05, 0.0]).unwrap().map(|hit| [hit.a, hit.b]), Some([load, deck]));
}

/// The least gap of a pose, by asking about each pair of shapes.
fn brute_clearance(world: &World, robot: &Robot, positions: &[f64]) -> f64 {
    let mut poses: Vec<Pose> = world.bodies().map(|body| body.state().pose).collect();
    robot
        .links()
        .iter()
        .zip(robot.forward_kinematics(positions).unwrap())
        .for_each(|(id, pose)| poses[id.index()] = pose);
    let are_joined = |a, b| world.joints().any(|it| [(Some(a), b), (Some(b), a)].contains(&(it.a(), it.b())));
    let mut least = f64::INFINITY;
    for link in robot.links().iter().map(|&id| world.body(id).unwrap()) {
        for other in world.bodies().filter(|other| other.id() > link.id() && !are_joined(link.id(), other.id())) {
            let query = other.shape().query(poses[other.id().index()]).unwrap();
            let found = query.nearest(link.shape(), poses[link.id().index()], least.max(0.0)).unwrap();
            least = found.map_or(least, |found| found.distance.min(least));
        }
    }
    least
}

#[test]
fn nothing_is_nearer_than_the_margin_before_the_first_touch_and_something_is_then() {
    let mut hits = 0;
    for seed in 0..60 {
        let (random, mut world) = (&mut Random::new(seed), weightless());
        let robot = any_robot(random, &mut world);
        for _ in 0..8 {
            let place = Vec3::z() * random.between(0.0, 2.0) + random.direction().cross(&Vec3::z()).normalize() * 0.6;
            world.add(Body::stationary(any_shape(random, 0.15)).position(place).rotation(random.rotation())).unwrap();
        }
        let (margin, end) = ([0.0, 0.01][random.below(2)], any_positions(random, 0.8));
        let checker = PathChecker::new(&world, &robot, margin).unwrap();
        let at = |time: f64| Vec::from_iter(end.iter().map(|position| position * time));
        let hit = checker.segment(&at(0.0), &end).unwrap();
        let until = hit.map_or(1.0, |hit| hit.time);
        for positions in (0..50).map(|sample| at(until * f64::from(sample) / 50.0)) {
            let gap = brute_clearance(&world, &robot, &positions);
            assert!(gap > margin, "seed {seed}: {gap}");
            assert!((checker.clearance(&positions).unwrap().unwrap().distance - gap).abs() < 1e-7, "seed {seed}");
        }
        let gap = brute_clearance(&world, &robot, &at(until));
        assert!(gap >= margin - 1e-9 && (hit.is_none() || gap < margin + 1e-7), "seed {seed}: {gap}");
        hits += usize::from(hit.is_some());
    }
    assert!((10..50).contains(&hits), "{hits}");
}

#[test]
fn two_bodies_that_are_not_to_collide_pass_through_each_other_in_a_snapshot_too() {
    let mut world = weightless();
    let [a, b] =
        [-1.0, 1.0].map(|side| world.add(ball(0.1).position([side, 0.0, 0.0]).velocity([-side, 0.0, 0.0])).unwrap());
    world.step(0.1).unwrap();
    world.set_collide(a, b, false).unwrap();
    let mut loaded = World::load(&world.save()).unwrap();
    loaded.step(1.9).unwrap();
    assert!(loaded.impacts() == 0 && (state(&loaded, a).pose.position.x - 1.0).abs() < 1e-12);
    world.step(0.1).unwrap();
    world.set_collide(b, a, true).unwrap();
    world.step(1.8).unwrap();
    assert_eq!(world.impacts(), 1);
}

#[test]
fn what_rolls_or_sleeps_on_a_floor_falls_once_it_is_not_to_collide_with_that() {
    for (ground, upper) in
        floors(9.0).into_iter().flat_map(|it| [(it.clone(), ball(0.5)), (it, cube(Kind::Dynamic, 1.0))])
    {
        let (mut world, id) =
            world_on(Settings::default(), ground, upper.position([0.0, 0.0, 0.5]).velocity([0.5, 0.0, 0.0]));
        world.step(2.0).unwrap();
        let ground = world.bodies().next().unwrap().id();
        world.set_collide(ground, id, false).unwrap();
        world.step(1.0).unwrap();
        assert!((state(&world, id).velocity.z + 9.81).abs() < 1e-3);
    }
}

#[test]
fn links_that_are_fixed_together_swing_as_one_body_and_their_joints_bear_their_weight() {
    let lump = |x: f64, mass: f64| ball(0.02).position([x, 0.0, 0.0]).mass(mass);
    let swing = |masses: &[(f64, f64)], motor: Option<Motor>| {
        let mut world = World::default();
        let links: Vec<_> = masses.iter().map(|&(x, mass)| world.add(lump(x, mass)).unwrap()).collect();
        world.add_joint(Joint::hinge(None, links[0], [0.0; 3], Vec3::y()).motor(motor)).unwrap();
        links.array_windows().for_each(|&[a, b]| _ = world.add_joint(Joint::fixed(a, b, [0.3, 0.0, 0.0])).unwrap());
        world.step(0.4).unwrap();
        Vec::from_iter(world.joints().map(|joint| joint.state()))
    };
    let masses = [(0.2, 0.01), (0.4, 30.0), (0.9, 2.0)];
    let moment: f64 = masses.iter().map(|(x, mass)| x * mass).sum();
    let inertia: f64 = masses.iter().map(|(x, mass)| mass * (x * x + 0.4 * 0.02 * 0.02)).sum();
    let free = swing(&masses, None)[0];
    assert!((0.5 * inertia * free.velocity.powi(2) / (9.81 * moment * free.position.sin()) - 1.0).abs() < 2e-3);
    let held = swing(&masses, Some(Motor::default()));
    assert!((held[0].effort + 9.81 * moment).abs() < 1e-3, "{held:?}");
    assert!(
        (held[2].force - Vec3::z() * 2.0 * 9.81).norm() + (held[2].torque.y + 0.6 * 2.0 * 9.81).abs() < 1e-3,
        "{held:?}"
    );
}

#[test]
fn four_legs_land_on_their_springs_alike_however_many_parts_are_fixed_to_the_trunk() {
    let lump = |position: [f64; 3], mass: f64| {
        ball(0.02).position(position).mass(mass).material(Material::default().restitution(0.0))
    };
    for (parts, fall) in [(0, 0.27), (60, 0.26), (60, 0.27)] {
        let (mut world, trunk) = world_on(
            Settings::default(),
            floor().material(Material::default().restitution(0.0)),
            lump([0.0, 0.0, 0.6], 10.0),
        );
        for [x, y] in [[0.2, 0.0], [-0.2, 0.0], [0.0, 0.2], [0.0, -0.2]] {
            let foot = world.add(lump([x, y, 0.02 + fall], 0.025)).unwrap();
            let leg = Joint::slider(foot, trunk, [x, y, 0.02 + fall], Vec3::z());
            world.add_joint(leg.motor(Motor::default().stiffness(1e4))).unwrap();
        }
        for height in (1..=parts).map(|part| 0.6 + 0.05 * f64::from(part)) {
            let part = world.add(lump([0.0, 0.0, height], 1e-3)).unwrap();
            world.add_joint(Joint::fixed(trunk, part, [0.0, 0.0, height])).unwrap();
        }
        // The feet's share of the energy is lost as they land, and up to as much again as they are plucked off the floor.
        let before = world.energy();
        world.step(0.4).unwrap();
        let lost = (before - world.energy()) / (0.1 * 9.81 * fall);
        assert!((0.9..2.5).contains(&lost), "{parts} parts: {lost}");
    }
}

#[test]
fn corners_of_a_timetable_that_all_but_fall_on_the_ends_of_substeps_make_no_energy() {
    let mut world = weightless();
    let (robot, head) = crane(&mut world);
    let table: Vec<_> = (0..200).map(|corner| f64::from(corner) / 20.0).map(|time| [time, 0.05 * time]).collect();
    let motor = Motor::default().position(table).stiffness(400.0).damping(40.0);
    world.change_joint(robot.joints()[0], |joint| joint.motor(motor)).unwrap();
    world.step(3.0).unwrap();
    for _ in 0..600 {
        world.step(0.01).unwrap();
        assert!((state(&world, head).velocity.norm() - 0.05).abs() < 1e-4, "at {} s", world.time());
    }
}
