//! The benchmark scenes as Carom's worlds.

use carom_trial::{Arena, BallJoint, Scene, Scenery, Wall};
use carom_world::{Body, Error, Joint, Material, Part, Quat, Settings, Shape, TriMesh, Vec3, World};
use nalgebra::Quaternion;

type Result<T> = std::result::Result<T, Error>;

/// A scene's world, ready to step. Its dynamic bodies come first.
pub fn world(scene: &Scene) -> Result<World> {
    let mut world = World::new(Settings::default().gravity(scene.gravity).sleep(false).history(false))?;
    let material = Material::default().friction(scene.friction).restitution(scene.restitution);
    let bodies = movers(scene)?.chain(arena(scene.arena)?);
    let ids = bodies.map(|body| world.add(body.material(material.clone()))).collect::<Result<Vec<_>>>()?;
    for &BallJoint { a, b, anchor, cone } in &scene.joints {
        let joint = Joint::ball(a.map(|a| ids[a]), ids[b], anchor);
        world.add_joint(cone.into_iter().fold(joint, |joint, (axis, angle)| joint.axis(axis).cone(angle)))?;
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
            .rotation(turned(mover.rotation))
            .velocity(mover.velocity)
            .mass(mover.mass)
    }))
}

/// An arena's bodies.
pub fn arena(arena: Arena) -> Result<Vec<Body>> {
    let plane = |Wall { normal, distance }| {
        Ok(Body::stationary(Shape::plane(normal)?).position(Vec3::from(normal) * -distance))
    };
    let body = |Scenery { parts, spin }| {
        if let ([(only, position, _)], [0.0, 0.0, 0.0]) = (&parts[..], spin) {
            return Ok(Body::stationary(shape(only)?).position(*position));
        }
        let part = |(own, position, rotation): &(_, [f64; 3], _)| {
            Ok(Part::new(shape(own)?).position(*position).rotation(turned(*rotation)))
        };
        Ok(Body::kinematic(Shape::compound(parts.iter().map(part).collect::<Result<Vec<_>>>()?)?)
            .angular_velocity(spin))
    };
    match arena.scenery() {
        none if none.is_empty() => arena.walls().into_iter().map(plane).collect(),
        scenery => scenery.into_iter().map(body).collect(),
    }
}

fn turned(rotation: [f64; 4]) -> Quat {
    Quat::from_quaternion(Quaternion::from(rotation))
}

fn shape(shape: &carom_trial::Shape) -> Result<Shape> {
    use carom_trial::Shape as Neutral;
    let vectors = |points: &[[f64; 3]]| points.iter().copied().map(Vec3::from).collect::<Vec<_>>();
    match shape {
        &Neutral::Sphere(radius) => Shape::sphere(radius),
        &Neutral::Box(size) => Shape::cuboid(size),
        &Neutral::Capsule(radius, length) => Shape::capsule(radius, length),
        &Neutral::Cylinder(radius, length) => Shape::cylinder(radius, length),
        Neutral::Hull(points) => Shape::hull(&vectors(points)),
        Neutral::Mesh(mesh) => Shape::mesh(TriMesh::new(vectors(&mesh.vertices), mesh.faces.clone())?),
    }
}
