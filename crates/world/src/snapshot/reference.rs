//! Telling one engine from another.
//!
//! Two releases always differ, by their version. Two builds of one version are told apart by what they make of a small
//! scene with every kind of shape and of motion: the names and the bits of their whole state, as it goes. So nobody has
//! to remember to raise a number, and every build of one release agrees.

use super::engine::EngineState;
use super::write;
use crate::{Body, Error, Joint, Material, Part, Shape, TileMap, TriMesh, Vec3, World};
use std::sync::OnceLock;

/// It takes a few milliseconds, once in a process.
pub(super) fn signature() -> u32 {
    static SIGNATURE: OnceLock<u32> = OnceLock::new();
    SIGNATURE.get().copied().unwrap_or_else(|| {
        // Not under the lock: while the run waits for rayon, this thread may be given a task that saves a world too.
        let signature = run().expect("the reference scene is valid");
        *SIGNATURE.get_or_init(|| signature)
    })
}

fn run() -> Result<u32, Error> {
    let (mut world, mut bytes) = (scene()?, Vec::from(env!("CARGO_PKG_VERSION")));
    for _ in 0..2 {
        world.step(0.03)?;
        write(&EngineState::of(&world), &mut bytes);
    }
    Ok(crc32fast::hash(&bytes))
}

fn scene() -> Result<World, Error> {
    let corners = [Vec3::x(), Vec3::y(), Vec3::z(), -Vec3::x(), -Vec3::y(), -Vec3::z()].map(|corner| corner * 0.5);
    let faces = vec![[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];
    let (ball, cube) = (Shape::sphere(0.5)?, Shape::cuboid([1.0; 3])?);
    let notched = Shape::prism(&[[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [0.0, 0.2], [-0.5, 0.5]], 1.0)?;
    let shapes = [
        ball.clone(),
        Shape::capsule(0.3, 0.4)?,
        Shape::cylinder(0.5, 1.0)?,
        Shape::hull(&corners)?,
        Shape::mesh(TriMesh::new(corners.to_vec(), faces)?)?,
        Shape::compound([Part::new(notched).position([0.0, 0.0, -0.5])])?,
    ];

    let mut world = World::default();
    world.add(Body::stationary(Shape::plane(Vec3::z())?))?;
    world
        .add(Body::stationary(Shape::tiles(TileMap::from_rows(&["#.", "##"], 1.0, 1.0))?).position([-3.1, 0.0, 0.0]))?;
    world.add(Body::kinematic(cube.clone()).sensor(true).position([0.0, -2.0, 0.5]).velocity(Vec3::x()))?;
    // A ball slides into the map, and a box tumbles onto it.
    world.add(Body::dynamic(ball).position([-0.5, -1.5, 0.5]).velocity([-4.0, 0.0, 0.0]))?;
    let thrown = Body::dynamic(Shape::cuboid([0.2, 0.3, 0.4])?).material(Material::default().restitution(0.5));
    world.add(thrown.position([-2.6, -0.5, 1.3]).velocity(-4.0 * Vec3::z()).angular_velocity([1.0, 2.0, 3.0]))?;
    let rod = world.add(Body::dynamic(Shape::capsule(0.1, 1.0)?).position([0.0, 8.0, 2.0]).angular_damping(0.1))?;
    world.add_joint(Joint::hinge(None, rod, [0.5, 8.0, 2.0], Vec3::y()).limits([-1e-3, 1e-3]).friction(1.0))?;
    // A large island of boxes, with a pair of each other shape on it, one above the other.
    for place in (0..5).flat_map(|x| (0..5).map(move |y| [f64::from(x), f64::from(y), 0.5])) {
        world.add(Body::dynamic(cube.clone()).position(place))?;
    }
    for (index, shape) in (0..).zip(shapes) {
        for height in [1.5, 2.51] {
            let place = [f64::from(index % 3) * 1.7, f64::from(index / 3) * 2.0 + 0.01 * height, height];
            world.add(Body::dynamic(shape.clone()).position(place))?;
        }
    }
    Ok(world)
}
