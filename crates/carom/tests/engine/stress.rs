//! Random scenes, in which the promise is checked by brute force and no energy may be made.
//!
//! `CAROM_STRESS=0..5000 cargo test --release --test engine stress -- --nocapture` runs any range of seeds.

use crate::common::{Random, mesh_box, ring, sheet};
use carom::{Body, EventKind, Kind, Material, Part, Settings, Shape, Vec3, World};
use rayon::prelude::*;

/// Seeds that each showed a fault: a rebound within a substep that made energy, an overlap of two edges that was
/// measured too deep, a facet with no closing point, and a rebound that read as a dip in energy.
const REGRESSIONS: [u64; 7] = [338, 537, 1931, 472, 1512, 3206, 3532];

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

struct Scene {
    world: World,
    duration: f64,
    /// Whether a kinematic body can do work.
    driven: bool,
    gravity: f64,
}

fn any_scene(random: &mut Random) -> Scene {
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

/// Returns the seconds lost, and whether anything was crushed.
fn run(seed: u64) -> Result<(f64, bool), String> {
    let mut random = Random::new(seed);
    let Scene { mut world, duration, driven, gravity } = any_scene(&mut random);
    world.prepare().map_err(|error| error.to_string())?;
    let dynamic = |world: &World| -> Vec<_> {
        let bodies = world.bodies().filter(|body| body.kind() == Kind::Dynamic);
        bodies.map(|body| (body.mass(), body.skin(), body.state().center_of_mass.z)).collect()
    };
    // Undoing an overlap lifts a body by up to its skin.
    let lift: f64 = dynamic(&world).iter().map(|(mass, skin, _)| mass * gravity * skin).sum();
    let (mut ceiling, mut crushed) = (f64::INFINITY, false);
    while world.time() < duration {
        let kinetic =
            world.energy() - dynamic(&world).iter().map(|(mass, _, height)| mass * gravity * height).sum::<f64>();
        ceiling = ceiling.min(world.energy() + 1e-3 * kinetic + lift + 1e-12);
        // The promise holds between steps too, so each is looked at in several places.
        let (from, until) = (world.time(), duration.min(world.time() + random.log_between(1e-3, 1.0)));
        let looks = (200.0 * (until - from) / duration).ceil();
        for look in 1..=looks as u32 {
            let time = if f64::from(look) == looks { until } else { from + (until - from) * f64::from(look) / looks };
            world.step_to(time).map_err(|error| error.to_string())?;
            crushed |= world.events().iter().any(|event| matches!(event.kind, EventKind::Crush { .. }));
            if let Some(overlap) = world.verify().filter(|overlap| overlap.broken) {
                return Err(format!("at {time} s, {overlap:?}"));
            }
            if !driven && world.energy() > ceiling {
                return Err(format!(
                    "at {time} s, {} J were made, with {kinetic} J of motion",
                    world.energy() - ceiling
                ));
            }
        }
    }
    if crushed && !driven {
        return Err("a body was crushed by nothing".into());
    }
    Ok((world.time_lost(), crushed))
}

#[test]
fn random_scenes_keep_the_promise_and_make_no_energy() {
    let range = std::env::var("CAROM_STRESS").unwrap_or("0..60".into());
    let (first, end) = range.split_once("..").expect("CAROM_STRESS is a range such as 0..5000");
    let regressions = REGRESSIONS.into_iter().filter(|_| std::env::var("CAROM_STRESS").is_err());
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).chain(regressions).collect();
    let timed = |&seed: &u64| (seed, std::time::Instant::now(), run(seed));
    let results: Vec<_> = seeds
        .par_iter()
        .with_max_len(1)
        .map(timed)
        .map(|(seed, began, result)| (seed, result, began.elapsed()))
        .collect();

    let failures: Vec<_> = results
        .iter()
        .filter_map(|(seed, result, _)| Some(format!("seed {seed}: {}", result.as_ref().err()?)))
        .collect();
    let losers: Vec<_> = results
        .iter()
        .filter_map(|(seed, result, _)| Some((seed, *result.as_ref().ok().filter(|(lost, _)| *lost > 0.0)?)))
        .collect();
    let slowest = results.iter().map(|(seed, _, took)| (took, seed)).max();
    println!("{} scenes; {} lost time; the slowest, with its seed: {slowest:?}", results.len(), losers.len());
    println!("seed, seconds lost and whether a body was crushed: {losers:.6?}");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn fast_bodies_in_contact_are_pushed_out_as_fast_as_they_sink() {
    for seed in [54, 62, 82, 94, 125, 339] {
        assert_eq!(run(seed), Ok((0.0, false)), "seed {seed}");
    }
}
