//! The scenes, in no engine's terms. Units are SI, and z is up.

use crate::Mesh;
use anyhow::{Result, bail, ensure};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::array::from_fn;

/// The names that [`Scene::new`] takes.
pub const SCENES: [&str; 5] = ["pyramid", "hulls", "spheres", "rings", "gas"];

/// A moving body's shape. Its centre of mass is its origin.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// By its radius.
    Sphere(f64),
    /// By its side.
    Cube(f64),
    /// By its points.
    Hull(Vec<[f64; 3]>),
    /// A concave surface.
    Mesh(Mesh),
}

/// A dynamic body of 1 kg, which starts without spin.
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
}

impl Mover {
    fn at(position: [f64; 3]) -> Self {
        Self { shape: 0, position, rotation: [0.0, 0.0, 0.0, 1.0], velocity: [0.0; 3] }
    }
}

/// The static part of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arena {
    /// The plane z = 0.
    Floor,
    /// The floor and four walls, each this far from the z axis.
    Bin(f64),
    /// [`Mesh::cage`], with each side this far from the origin.
    Cage(f64),
}

/// A plane that bodies belong in front of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wall {
    /// Along an axis, towards the bodies.
    pub normal: [f64; 3],
    /// How far behind the origin it is.
    pub distance: f64,
}

impl Arena {
    /// The planes that bound it.
    pub fn walls(self) -> Vec<Wall> {
        let wall = |axis, sign, distance| Wall { normal: from_fn(|i| if i == axis { sign } else { 0.0 }), distance };
        let facing = |axes, half| (0..axes).flat_map(move |axis| [wall(axis, 1.0, half), wall(axis, -1.0, half)]);
        let floor = wall(2, 1.0, 0.0);
        match self {
            Self::Floor => vec![floor],
            Self::Bin(half) => facing(2, half).chain([floor]).collect(),
            Self::Cage(half) => facing(3, half).collect(),
        }
    }
}

/// Bodies of one material in an arena.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The shapes that the movers share.
    pub shapes: Vec<Shape>,
    /// The dynamic bodies.
    pub movers: Vec<Mover>,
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
            _ => bail!("there is no scene {name:?}; there are {}", SCENES.join(", ")),
        })
    }

    fn falling(shapes: Vec<Shape>, movers: impl Iterator<Item = Mover>, arena: Arena) -> Self {
        Self { shapes, movers: movers.collect(), arena, gravity: [0.0, 0.0, -9.81], friction: 0.5, restitution: 0.0 }
    }
}

fn pyramid(base: usize) -> Scene {
    let cubes = (0..base).flat_map(|level| layers(base - level, 1.05, level as f64 + 0.5).take((base - level).pow(2)));
    Scene::falling(vec![Shape::Cube(1.0)], cubes.map(Mover::at), Arena::Floor)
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
        assert_eq!(SCENES.map(|name| scene(name, 0).movers.len()), [2870, 1000, 10_000, 100, 4913]);
        assert_eq!(scene("hulls", 1), scene("hulls", 1));
        assert_ne!(scene("hulls", 1), scene("hulls", 2));
    }
}
