//! The scenes, in no engine's terms. Units are SI, and z is up.

use crate::{Arena, Mesh};
use anyhow::{Result, bail, ensure};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::array::from_fn;

/// The names that [`Scene::new`] takes.
pub const SCENES: [&str; 11] =
    ["pyramid", "hulls", "spheres", "rings", "gas", "drum", "terrain", "wall", "hail", "ragdolls", "net"];

/// A shape. That of a moving body has its centre of mass at its origin.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// By its radius.
    Sphere(f64),
    /// By its full lengths.
    Box([f64; 3]),
    /// Along z, by its radius and the length of its straight part.
    Capsule(f64, f64),
    /// The same with flat ends.
    Cylinder(f64, f64),
    /// By its points.
    Hull(Vec<[f64; 3]>),
    /// A concave surface.
    Mesh(Mesh),
}

/// A dynamic body, which starts without spin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mover {
    /// An index into [`Scene::shapes`].
    pub shape: usize,
    /// Where it starts.
    pub position: [f64; 3],
    /// A unit quaternion, `[x, y, z, w]`.
    pub rotation: [f64; 4],
    /// In m/s.
    pub velocity: [f64; 3],
    /// In kg.
    pub mass: f64,
}

impl Mover {
    fn at(position: [f64; 3]) -> Self {
        Self { shape: 0, position, rotation: [0.0, 0.0, 0.0, 1.0], velocity: [0.0; 3], mass: 1.0 }
    }
}

/// A ball joint, whose two bodies don't collide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BallJoint {
    /// An index into [`Scene::movers`], or `None` for the world.
    pub a: Option<usize>,
    /// The same. Neither body is turned at the start.
    pub b: usize,
    /// Where it is at the start.
    pub anchor: [f64; 3],
    /// A unit axis, and the most radians by which that may lean in one body from that in the other.
    pub cone: Option<([f64; 3], f64)>,
}

/// Bodies of one material in an arena.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The shapes that the movers share.
    pub shapes: Vec<Shape>,
    /// The dynamic bodies.
    pub movers: Vec<Mover>,
    /// The joints between them.
    pub joints: Vec<BallJoint>,
    /// What holds them.
    pub arena: Arena,
    /// In m/s².
    pub gravity: [f64; 3],
    /// Coulomb's coefficient.
    pub friction: f64,
    /// From 0 to 1.
    pub restitution: f64,
}

impl Scene {
    /// One of [`SCENES`], with about `scale` times its usual number of bodies at the same density. Piles in bins grow
    /// wider and keep their depth.
    pub fn new(name: &str, scale: f64, seed: u64) -> Result<Self> {
        ensure!(scale > 0.0 && scale <= 1e3, "the scale must be above 0 and at most 1000, not {scale}");
        let grown = |count: f64, dimensions: f64| (count * scale.powf(dimensions.recip())).round().max(1.0) as usize;
        let rng = &mut Pcg64::seed_from_u64(seed);
        Ok(match name {
            "pyramid" => pyramid(grown(20.0, 3.0)),
            "hulls" => hulls(grown(10.0, 2.0), rng),
            "spheres" => spheres(grown(20.0, 2.0), rng),
            "rings" => rings(grown(4.0, 2.0), rng),
            "gas" => gas(grown(17.0, 3.0), rng),
            "drum" => drum(grown(10.0, 1.0)),
            "terrain" => terrain(grown(20.0, 2.0), rng),
            "wall" => wall(grown(100.0, 2.0)),
            "hail" => hail(grown(10.0, 3.0), rng),
            "ragdolls" => ragdolls(grown(5.0, 2.0), rng),
            "net" => net(grown(50.0, 2.0)),
            _ => bail!("there is no scene {name:?}; there are {}", SCENES.join(", ")),
        })
    }

    fn falling(shapes: Vec<Shape>, movers: impl Iterator<Item = Mover>, arena: Arena) -> Self {
        Self {
            shapes,
            movers: movers.collect(),
            joints: Vec::new(),
            arena,
            gravity: [0.0, 0.0, -9.81],
            friction: 0.5,
            restitution: 0.0,
        }
    }
}

fn pyramid(base: usize) -> Scene {
    let cubes = (0..base).flat_map(|level| layers(base - level, 1.05, level as f64 + 0.5).take((base - level).pow(2)));
    Scene::falling(vec![Shape::Box([1.0; 3])], cubes.map(Mover::at), Arena::Floor)
}

fn hulls(across: usize, rng: &mut Pcg64) -> Scene {
    let mut hull = || {
        let tips: [[f64; 3]; 8] = from_fn(|_| direction(rng));
        Shape::Hull([0.25, -0.25].iter().flat_map(|reach| tips.map(|tip| tip.map(|x| x * reach))).collect())
    };
    let shapes: Vec<Shape> = (0..10).map(|_| hull()).collect();
    let spots = layers(across, 0.55, 0.4).take(shapes.len() * across * across).enumerate();
    let movers = spots.map(|(i, at)| Mover { shape: i / (across * across), rotation: direction(rng), ..Mover::at(at) });
    Scene::falling(shapes, movers, Arena::Bin(0.275 * across as f64 + 0.25))
}

fn spheres(across: usize, rng: &mut Pcg64) -> Scene {
    let spots = layers(across, 0.25, 0.2).take(25 * across * across);
    let movers = spots.map(|at| Mover::at(at.map(|x| x + rng.random_range(-0.02..0.02))));
    Scene::falling(vec![Shape::Sphere(0.1)], movers, Arena::Bin(0.125 * across as f64 + 0.1))
}

fn rings(across: usize, rng: &mut Pcg64) -> Scene {
    let spots = layers(across, 0.26, 0.2).take(25 * across * across / 4);
    let movers = spots.map(|at| Mover { rotation: direction(rng), ..Mover::at(at) });
    Scene::falling(vec![Shape::Mesh(Mesh::ring(0.1, 0.02))], movers, Arena::Bin(0.13 * across as f64 + 0.03))
}

fn gas(across: usize, rng: &mut Pcg64) -> Scene {
    let spots = layers(across, 1.0, 0.5 - 0.5 * across as f64).take(across.pow(3));
    let movers = spots.map(|at| Mover { velocity: direction(rng).map(|x| 20.0 * x), ..Mover::at(at) });
    let scene = Scene::falling(vec![Shape::Sphere(0.1)], movers, Arena::Cage(10.0 * across as f64 / 17.0));
    Scene { gravity: [0.0; 3], friction: 0.0, restitution: 1.0, ..scene }
}

/// Cubes tumble in a drum that is this many of them long.
fn drum(along: usize) -> Scene {
    let centred = |place: usize, count: usize| (place as f64 - 0.5 * (count - 1) as f64) * 0.25;
    let spots = grid([10, along, 10]).map(|[i, j, k]| [centred(i, 10), centred(j, along), centred(k, 10)]);
    Scene::falling(vec![Shape::Box([0.2; 3])], spots.map(Mover::at), Arena::Drum(0.125 * along as f64 + 0.05))
}

/// A box, a ball, a capsule and a cylinder, each about half a metre across.
fn assorted() -> Vec<Shape> {
    vec![Shape::Box([0.3, 0.4, 0.5]), Shape::Sphere(0.25), Shape::Capsule(0.15, 0.3), Shape::Cylinder(0.15, 0.3)]
}

fn terrain(across: usize, rng: &mut Pcg64) -> Scene {
    let centred = |place: usize| (2 * place + 1) as f64 - across as f64;
    let movers = grid([across, across, 4]).enumerate().map(|(index, [i, j, k])| Mover {
        shape: (index + index / 4) % 4,
        rotation: direction(rng),
        ..Mover::at([centred(i), centred(j), 2.0 + k as f64])
    });
    Scene::falling(assorted(), movers, Arena::Hills(5 * across))
}

/// A triangle of cubes, one thick.
fn wall(high: usize) -> Scene {
    let row = |row: usize| {
        (0..high - row).map(move |i| [(i as f64 - 0.5 * (high - 1 - row) as f64) * 1.01, 0.0, 0.5 + row as f64])
    };
    Scene::falling(vec![Shape::Box([1.0; 3])], (0..high).flat_map(row).map(Mover::at), Arena::Floor)
}

fn hail(across: usize, rng: &mut Pcg64) -> Scene {
    let movers = grid([across; 3]).enumerate().map(|(index, place)| {
        let at = place.map(|place| (place as f64 - 0.5 * (across - 1) as f64) * 1.8);
        Mover { shape: index % 4, velocity: direction(rng).map(|x| 50.0 * x), ..Mover::at(at) }
    });
    Scene { friction: 0.2, restitution: 0.9, ..Scene::falling(assorted(), movers, Arena::Room(across as f64)) }
}

/// Dolls of six boxes, as dense as water, fall in a heap.
fn ragdolls(across: usize, rng: &mut Pcg64) -> Scene {
    const UP: [f64; 3] = [0.0, 0.0, 1.0];
    // Each limb's direction, how far along that its joint is from the trunk's centre, and how far to the side.
    let limbs = [
        (UP, 0.3, 0.0),
        ([0.0, 1.0, 0.0], 0.17, 0.0),
        ([0.0, -1.0, 0.0], 0.17, 0.0),
        (UP.map(|x| -x), 0.3, 0.08),
        (UP.map(|x| -x), 0.3, -0.08),
    ];
    let sizes = [[0.2, 0.3, 0.56], [0.09, 0.09, 0.39], [0.09, 0.39, 0.09]];
    let mut scene = Scene::falling(sizes.map(Shape::Box).into(), [].into_iter(), Arena::Floor);
    for place in grid([across, across, 8]) {
        let at: [f64; 3] = from_fn(|i| place[i] as f64 * [0.5, 1.3, 1.6][i] + UP[i] + rng.random_range(-0.05..0.05));
        let (velocity, trunk) = (direction(rng), scene.movers.len());
        let part = |shape: usize, at| Mover {
            shape,
            velocity,
            mass: 1000.0 * sizes[shape].iter().product::<f64>(),
            ..Mover::at(at)
        };
        scene.movers.push(part(0, at));
        for (way, reach, side) in limbs {
            let anchor: [f64; 3] = from_fn(|i| at[i] + reach * way[i] + [0.0, side, 0.0][i]);
            scene.joints.push(BallJoint { a: Some(trunk), b: scene.movers.len(), anchor, cone: Some((way, 1.0)) });
            scene.movers.push(part(if way[1] == 0.0 { 1 } else { 2 }, from_fn(|i| anchor[i] + 0.21 * way[i])));
        }
    }
    scene
}

/// A square of balls, each joined to its neighbours, swings down from one edge.
fn net(across: usize) -> Scene {
    let spots = || grid([across, across, 1]).map(|place| place.map(|place| place as f64));
    let joint = |a, b, anchor| BallJoint { a, b, anchor, cone: None };
    let down = spots().enumerate().map(|(b, [x, y, z])| joint(b.checked_sub(across), b, [x - 0.5, y, z]));
    let along = spots()
        .enumerate()
        .filter(|(b, _)| b % across > 0)
        .map(|(b, [x, y, z])| joint(Some(b - 1), b, [x, y - 0.5, z]));
    Scene {
        joints: down.chain(along).collect(),
        ..Scene::falling(vec![Shape::Sphere(0.3)], spots().map(Mover::at), Arena::Open)
    }
}

/// Every place in a block of these sizes, with the last changing fastest.
fn grid([rows, columns, layers]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..rows * columns * layers).map(move |i| [i / layers / columns, i / layers % columns, i % layers])
}

/// A cubic lattice about the z axis, `across` points wide, layer after layer upwards from the height `lowest`.
fn layers(across: usize, pitch: f64, lowest: f64) -> impl Iterator<Item = [f64; 3]> {
    let centred = move |place: usize| ((place % across) as f64 - 0.5 * (across - 1) as f64) * pitch;
    (0..).map(move |i| [centred(i), centred(i / across), lowest + (i / (across * across)) as f64 * pitch])
}

/// A unit vector, uniform over the sphere. In four dimensions that is a uniform rotation.
fn direction<const N: usize>(rng: &mut Pcg64) -> [f64; N] {
    loop {
        let point: [f64; N] = from_fn(|_| rng.random_range(-1.0..1.0));
        let length = point.iter().map(|x| x * x).sum::<f64>().sqrt();
        if (0.1..1.0).contains(&length) {
            return point.map(|x| x / length);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scenes_have_their_stated_sizes_and_follow_the_seed() {
        let scene = |name, seed| Scene::new(name, 1.0, seed).unwrap();
        assert_eq!(
            SCENES.map(|name| scene(name, 0).movers.len()),
            [2870, 1000, 10_000, 100, 4913, 1000, 1600, 5050, 1000, 1200, 2500]
        );
        assert_eq!(["ragdolls", "net"].map(|name| scene(name, 0).joints.len()), [1000, 4950]);
        assert_eq!(scene("hulls", 1), scene("hulls", 1));
        assert_ne!(scene("hulls", 1), scene("hulls", 2));
    }
}
