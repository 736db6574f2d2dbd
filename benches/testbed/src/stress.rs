//! The random scenes of the stress test.

use crate::{Random, mesh_box, ring, sheet};
use carom_world::{Body, Material, Part, Settings, Shape, Vec3, World};

/// A shape that fits in a sphere of diameter `size` about its origin.
fn any_shape(random: &mut Random, size: f64, kinds: usize) -> Shape {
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

fn any_material(random: &mut Random) -> Material {
    let friction = [0.0, 0.5, random.between(0.0, 1.2)][random.below(3)];
    let restitution = [0.0, 0.0, 1.0, random.between(0.0, 1.0)][random.below(4)];
    Material::default().friction(friction).restitution(restitution).rolling_friction([0.0, 0.0, 0.02][random.below(3)])
}

/// Walls round the origin, none closer than `half`.
fn add_room(world: &mut World, random: &mut Random, half: f64) {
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
    /// Whether a kinematic body can do work.
    pub driven: bool,
    /// Along -z, in m/s².
    pub gravity: f64,
}

/// The next scene of a stream.
pub fn any_scene(random: &mut Random) -> Scene {
    let gravity = if random.chance(0.75) { 9.81 } else { 0.0 };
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
        world.add(body.mass(random.log_between(1.0, 1000.0))).unwrap();
        placed.push((position, size));
    }
    // Long enough to settle, or for the fastest to cross the room forty times.
    let duration = (80.0 * half / (fastest + 0.2 * fastest_spin * largest)).min(1.0 + 2.0 * largest.sqrt());
    Scene { world, duration, driven, gravity }
}
