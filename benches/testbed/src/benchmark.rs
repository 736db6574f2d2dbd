//! The benchmark scenes as Carom's worlds.

use carom_trial::{Arena, Mesh, Scene, Wall};
use carom_world::{Body, Error, Material, Quat, Settings, Shape, TriMesh, Vec3, World};
use nalgebra::Quaternion;

type Result<T> = std::result::Result<T, Error>;

/// A scene's world, ready to step. Its dynamic bodies come first.
pub fn world(scene: &Scene) -> Result<World> {
    let mut world = World::new(Settings::default().gravity(scene.gravity).sleep(false).history(false))?;
    let material = Material::default().friction(scene.friction).restitution(scene.restitution);
    for body in movers(scene)?.chain(arena(scene.arena)?) {
        world.add(body.material(material.clone()))?;
    }
    world.prepare()?;
    Ok(world)
}

/// A scene's dynamic bodies.
pub fn movers(scene: &Scene) -> Result<impl Iterator<Item = Body>> {
    let shapes: Vec<Shape> = scene.shapes.iter().map(shape).collect::<Result<_>>()?;
    Ok(scene.movers.iter().map(move |mover| {
        Body::dynamic(shapes[mover.shape].clone())
            .position(mover.position)
            .rotation(Quat::from_quaternion(Quaternion::from(mover.rotation)))
            .velocity(mover.velocity)
            .mass(1.0)
    }))
}

/// An arena's static bodies.
pub fn arena(arena: Arena) -> Result<Vec<Body>> {
    let plane = |Wall { normal, distance }| {
        Ok(Body::stationary(Shape::plane(normal)?).position(Vec3::from(normal) * -distance))
    };
    match arena {
        Arena::Cage(half) => Ok(vec![Body::stationary(shape(&carom_trial::Shape::Mesh(Mesh::cage(half)))?)]),
        _ => arena.walls().into_iter().map(plane).collect(),
    }
}

fn shape(shape: &carom_trial::Shape) -> Result<Shape> {
    use carom_trial::Shape as Neutral;
    let vectors = |points: &[[f64; 3]]| points.iter().copied().map(Vec3::from).collect::<Vec<_>>();
    match shape {
        &Neutral::Sphere(radius) => Shape::sphere(radius),
        &Neutral::Cube(side) => Shape::cuboid([side; 3]),
        Neutral::Hull(points) => Shape::hull(&vectors(points)),
        Neutral::Mesh(mesh) => Shape::mesh(TriMesh::new(vectors(&mesh.vertices), mesh.faces.clone())?),
    }
}
