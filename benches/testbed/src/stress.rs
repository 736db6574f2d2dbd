//! The random scenes of the stress test.

use crate::{Random, lathed, mesh_box, ring, sheet};
use carom_geometry::turn;
use carom_world::{Body, Kind, Material, Part, Settings, Shape, Vec3, World};
use std::f64::consts::{FRAC_PI_2, PI};

pub(crate) const GRAVITY: f64 = 9.81;

/// A shape that fits in a sphere of diameter `size` about its origin.
pub(crate) fn any_shape(random: &mut Random, size: f64, kinds: usize) -> Shape {
    let sides = Vec3::from_fn(|_, _| random.log_between(0.08, 0.57)) * size;
    match random.below(kinds) {
        0 => Shape::sphere(0.5 * size),
        1 => Shape::cuboid(sides),
        2 => Shape::capsule(0.35 * sides.x, sides.y),
        3 => Shape::cylinder(0.6 * sides.x, sides.y),
        4 => Shape::hull(&(0..12).map(|_| random.direction().component_mul(&sides) * 0.8).collect::<Vec<_>>()),
        5 => Ok(ring(0.4 * size, 10, 5)),
        6 => Ok(mesh_box(sides, random.chance(0.5))),
        7 => {
            let outline = [[-1.0, -1.0], [1.0, -1.0], [1.0, -0.3], [-0.3, -0.3], [-0.3, 1.0], [-1.0, 1.0]];
            Shape::prism(&outline.map(|corner| corner.map(|x| 0.25 * size * x)), 0.5 * sides.z)
        }
        _ => Shape::compound((0..3).map(|_| {
            Part::new(any_shape(random, 0.5 * size, 6))
                .position(random.direction() * (0.25 * size))
                .rotation(random.rotation())
        })),
    }
    .unwrap()
}

pub(crate) fn any_material(random: &mut Random) -> Material {
    let friction = [0.0, 0.5, random.between(0.0, 1.2)][random.below(3)];
    let restitution = [0.0, 0.0, 1.0, random.between(0.0, 1.0)][random.below(4)];
    Material::default().friction(friction).restitution(restitution).rolling_friction([0.0, 0.0, 0.02][random.below(3)])
}

/// Walls round the origin, none closer than `half`.
pub(crate) fn add_room(world: &mut World, random: &mut Random, half: f64) {
    let (kind, material) = (random.below(4), any_material(random).restitution(0.0));
    let mut add = |shape: Shape, position: Vec3| {
        world.add(Body::stationary(shape).position(position).material(material.clone())).unwrap()
    };
    let sides = [Vec3::z(), -Vec3::z(), Vec3::x(), -Vec3::x(), Vec3::y(), -Vec3::y()];
    match kind {
        0 => sides.into_iter().for_each(|normal| _ = add(Shape::plane(normal).unwrap(), normal * -half)),
        1 => sides.into_iter().for_each(|normal| {
            let size = normal.map(|along| half * if along == 0.0 { 2.1 } else { 0.002 });
            add(Shape::cuboid(size).unwrap(), normal * (-1.001 * half));
        }),
        2 => _ = add(mesh_box(Vec3::repeat(2.0 * half), true), Vec3::zeros()),
        _ => _ = add(sheet(6.0 * half, 8), Vec3::z() * -half),
    }
}

/// A random world, and what a test has to know of it.
pub struct Scene {
    /// At time 0.
    pub world: World,
    /// How long to run it, in seconds.
    pub duration: f64,
    /// What may become of its energy.
    pub energy: Energy,
}

/// What may become of a scene's energy.
#[derive(Clone, Copy, PartialEq)]
pub enum Energy {
    /// A kinematic body or a motor can do work.
    Driven,
    /// It may only fall.
    Dissipated,
    /// Nothing slips with friction, and every impact is elastic.
    Kept,
}

/// A seed's scene. Its last digit chooses the kind.
pub fn any_scene(seed: u64) -> Scene {
    let random = &mut Random::new(seed);
    match seed % 10 {
        0..3 => volley(random, 1e3),
        3 => crate::mechanisms::mechanism(random),
        4 => fit(random),
        5 => volley(random, 1e7),
        6 => heap(random),
        7 | 8 => rollers_and_spinners(random),
        _ => gas(random),
    }
}

/// Up to ten bodies of any size are thrown at each other in a room. Their masses differ by up to `ratio`.
pub fn volley(random: &mut Random, ratio: f64) -> Scene {
    let gravity = if random.chance(0.75) { GRAVITY } else { 0.0 };
    let mut world = World::new(Settings::default().gravity([0.0, 0.0, -gravity]).sleep(random.chance(0.7))).unwrap();
    let largest = random.log_between(0.01, 10.0);
    let smallest = (largest / random.log_between(1.0, 1000.0)).max(0.01);
    let (fastest, fastest_spin) = (random.log_between(0.1, 1000.0), random.log_between(0.1, 1000.0));
    let (half, mut placed, mut driven) = (1.3 * largest, Vec::<(Vec3, f64)>::new(), false);
    add_room(&mut world, random, half);
    for _ in 0..2 + random.below(9) {
        let size = if placed.is_empty() { largest } else { random.log_between(smallest, largest) };
        let position = random.vector(-1.0, 1.0) * (half - 0.52 * size);
        if placed.iter().any(|(other, across)| (other - position).norm() < 0.52 * (size + across)) {
            continue;
        }
        let target = placed.get(random.below(placed.len() + 1)).map_or(Vec3::zeros(), |(other, _)| *other);
        let velocity = ((target - position).normalize() + random.direction() * 0.2).normalize()
            * fastest
            * random.log_between(0.03, 1.0);
        let spin = random.direction() * fastest_spin * random.log_between(0.01, 1.0);
        let (shape, kind) = (any_shape(random, size, 9), random.below(16));
        let body = match kind {
            0 | 1 if !placed.is_empty() => Body::stationary(shape),
            2 if !placed.is_empty() => Body::kinematic(shape).velocity(velocity).angular_velocity(spin),
            3 | 4 => Body::dynamic(shape),
            _ => Body::dynamic(shape).velocity(velocity).angular_velocity(spin),
        };
        driven |= kind == 2 && !placed.is_empty();
        let body = body.position(position).rotation(random.rotation()).material(any_material(random));
        world.add(body.mass(random.log_between(1.0, ratio))).unwrap();
        placed.push((position, size));
    }
    // Long enough to settle, or for the fastest to cross the room forty times.
    let duration = (80.0 * half / (fastest + 0.2 * fastest_spin * largest)).min(1.0 + 2.0 * largest.sqrt());
    Scene { world, duration, energy: if driven { Energy::Driven } else { Energy::Dissipated } }
}

/// Up to three bushes are threaded on a shaft that leans any way, with very little clearance. They slide and spin on it.
fn fit(random: &mut Random) -> Scene {
    let mut world = World::new(Settings::default().sleep(random.chance(0.7))).unwrap();
    let (radius, lean) =
        (random.log_between(0.002, 1.0), turn(Vec3::y() * [0.0, FRAC_PI_2, random.between(0.0, 1.5)][random.below(3)]));
    let (rate, mut facets) = ((GRAVITY / radius).sqrt(), 6 + random.below(20) as u32);
    let scaled = |profile: &[[f64; 2]], facets| {
        lathed(&profile.iter().map(|at| at.map(|x| x * radius)).collect::<Vec<_>>(), facets)
    };
    let shaft = scaled(&[[0.0, -1.0], [3.0, -1.0], [3.0, 0.0], [1.0, 0.0], [1.0, 12.0], [0.0, 12.0]], facets);
    // Facets that line up leave room to slide but none to turn, as a spline does.
    let turns = random.chance(0.6);
    let (kind, spin) = if turns && random.chance(0.3) {
        (Kind::Kinematic, rate * random.between(0.1, 1.0))
    } else {
        (Kind::Static, 0.0)
    };
    world
        .add(
            Body::new(kind, shaft)
                .rotation(lean)
                .angular_velocity(lean * Vec3::z() * spin)
                .material(any_material(random)),
        )
        .unwrap();
    for level in 0..1 + random.below(3) {
        facets = if turns { 6 + random.below(20) as u32 } else { facets };
        let corners = if turns { 1.0 / libm::cos(PI / f64::from(facets)) } else { 1.0 };
        let (bore, length) = (corners * (1.0 + random.log_between(5e-4, 0.05)), random.log_between(0.1, 3.0));
        let outer = bore + random.log_between(0.1, 2.0);
        let bush = Body::dynamic(scaled(&[[bore, 0.0], [outer, 0.0], [outer, length], [bore, length]], facets));
        let height = radius * (3.5 * level as f64 + [0.0, 0.4][random.below(2)]);
        let bush = bush
            .position(lean * Vec3::z() * height)
            .rotation(lean)
            .velocity(random.vector(-0.3, 0.3) * (rate * radius));
        let bush = bush.angular_velocity(lean * Vec3::z() * (rate * random.between(-1.0, 1.0)));
        world.add(bush.material(any_material(random)).mass(random.log_between(1.0, 100.0))).unwrap();
    }
    Scene {
        world,
        duration: 10.0 / rate,
        energy: if kind == Kind::Kinematic { Energy::Driven } else { Energy::Dissipated },
    }
}

/// The middles of the first `count` cells of a cube that has `side` unit cells each way and its centre at the origin.
fn cells(side: usize, count: usize) -> impl Iterator<Item = Vec3> {
    let middle = move |cell: usize| (cell % side) as f64 - 0.5 * (side - 1) as f64;
    (0..count).map(move |cell| Vec3::new(middle(cell), middle(cell / side), middle(cell / side / side)))
}

/// Up to 300 bodies, whose masses differ by up to ten million, fall in a heap.
fn heap(random: &mut Random) -> Scene {
    let mut world = World::new(Settings::default().sleep(random.chance(0.7))).unwrap();
    let (count, size) = (random.log_between(10.0, 300.0) as usize, random.log_between(0.05, 2.0));
    let (side, ratio) = ((1..).find(|side| side * side * side >= count).unwrap(), random.log_between(1.0, 1e7));
    let (kinds, speed) = ([1, 2, 5, 5, 9][random.below(5)], (GRAVITY * size).sqrt());
    add_room(&mut world, random, 0.53 * size * side as f64);
    let materials = [any_material(random), any_material(random)];
    for cell in cells(side, count) {
        let body = Body::dynamic(any_shape(random, size, kinds)).position(cell * (1.05 * size));
        let body = body.rotation(random.rotation()).material(materials[random.below(2)].clone());
        let body =
            body.velocity(random.vector(-0.5, 0.5) * speed).angular_velocity(random.direction() * (speed / size));
        world.add(body.mass(random.log_between(1.0, ratio))).unwrap();
    }
    Scene { world, duration: 2.0 * (size * side as f64 / GRAVITY).sqrt() + 0.3, energy: Energy::Dissipated }
}

/// A few bodies roll without slipping, or spin with no friction, for a long time. Each has a floor to itself.
fn rollers_and_spinners(random: &mut Random) -> Scene {
    let mut world = World::new(Settings::default().sleep(random.chance(0.7))).unwrap();
    let radius = random.log_between(0.02, 1.0);
    let (rate, lying) = ((GRAVITY / radius).sqrt(), turn(Vec3::x() * FRAC_PI_2));
    let (duration, side) = (random.log_between(30.0, 300.0) / rate, 1000.0 * radius);
    let [rough, smooth] = [2.0, 0.0].map(|friction| Material::default().friction(friction));
    let ball = |share: f64| Shape::sphere(share * radius).unwrap();
    for level in 0..1 + random.below(3) {
        let (lean, spin) = (turn(Vec3::y() * random.between(0.05, 0.5)), rate * random.log_between(0.001, 1.0));
        let rolling = |shape: Shape| {
            let body = Body::dynamic(shape).rotation(lying).material(rough.clone());
            body.velocity(Vec3::x() * (spin * radius)).angular_velocity(Vec3::y() * spin)
        };
        let weighted = |material: &Material| {
            let part = |share: f64, density: f64| Part::new(ball(share)).material(material.clone().density(density));
            let parts = [part(1.0, 100.0), part(0.3, 8000.0).position(Vec3::z() * (-0.6 * radius))];
            Body::dynamic(Shape::compound(parts).unwrap()).rotation(lean)
        };
        let body = match random.below(6) {
            0 => rolling(ball(1.0)),
            1 => rolling(Shape::cylinder(radius, radius * random.log_between(0.3, 5.0)).unwrap()),
            2 => rolling(Shape::capsule(radius, radius * random.log_between(0.3, 5.0)).unwrap()),
            3 => weighted(&rough),
            4 => weighted(&smooth).angular_velocity(Vec3::z() * spin),
            _ => {
                let disc =
                    Part::new(Shape::cylinder(3.0 * radius, radius).unwrap()).position(Vec3::z() * (2.5 * radius));
                let top = Body::dynamic(Shape::compound([Part::new(ball(1.0)), disc]).unwrap()).rotation(lean);
                top.material(smooth.clone()).angular_velocity(lean * Vec3::z() * (rate * random.between(2.0, 5.0)))
            }
        };
        let height = Vec3::z() * (10.0 * radius * level as f64);
        let floor = match random.below(if level == 0 { 3 } else { 2 }) {
            0 => Body::stationary(sheet(side, 50)).position(height),
            1 => Body::stationary(Shape::cuboid([side, side, radius]).unwrap())
                .position(height - Vec3::z() * (0.5 * radius)),
            _ => Body::stationary(Shape::plane(Vec3::z()).unwrap()),
        };
        world.add(floor.material(rough.clone())).unwrap();
        world.add(body.position(height + Vec3::z() * radius).mass(random.log_between(1e-3, 1e4))).unwrap();
    }
    Scene { world, duration, energy: Energy::Kept }
}

/// Up to 60 elastic, frictionless solids fly about a room.
fn gas(random: &mut Random) -> Scene {
    let mut world = World::new(Settings::default().gravity(Vec3::zeros()).bounce_threshold(0.0)).unwrap();
    let (count, size) = (random.log_between(2.0, 60.0) as usize, random.log_between(0.01, 10.0));
    let (side, speed) = ((1..).find(|side| side * side * side >= count).unwrap(), random.log_between(0.1, 100.0));
    let (elastic, ratio) = (Material::default().friction(0.0).restitution(1.0), random.log_between(1.0, 100.0));
    for normal in [Vec3::x(), Vec3::y(), Vec3::z()].into_iter().flat_map(|axis| [axis, -axis]) {
        let wall = Body::stationary(Shape::plane(normal).unwrap()).position(normal * (-0.6 * size * side as f64));
        world.add(wall.material(elastic.clone())).unwrap();
    }
    for cell in cells(side, count) {
        let body = Body::dynamic(any_shape(random, size, 5)).position(cell * (1.2 * size)).rotation(random.rotation());
        let body = body.velocity(random.direction() * speed).material(elastic.clone());
        world.add(body.mass(random.log_between(1.0, ratio))).unwrap();
    }
    Scene { world, duration: 20.0 * size / speed, energy: Energy::Kept }
}
