//! Rapier's side of the benchmarks, set up for its best speed with continuous collision on.

use anyhow::{Context, Result};
use carom_trial::{Arena, Engine, Mesh, STEP, Scene, Shape, State, Wall};
use rapier3d::prelude::*;

/// Half of a slab's thickness, in metres.
const SLAB: f32 = 2.0;

struct Rapier {
    world: PhysicsWorld,
    movers: Vec<RigidBodyHandle>,
}

impl Engine for Rapier {
    fn new(scene: &Scene) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        world.gravity = vector(scene.gravity);
        world.integration_parameters.dt = STEP as f32;
        world.integration_parameters.normalized_max_linear_velocity = f32::MAX;
        let coated = |part: ColliderBuilder| part.friction(scene.friction as f32).restitution(scene.restitution as f32);
        let shapes: Vec<SharedShape> = scene.shapes.iter().map(shape).collect::<Result<_>>()?;
        let mut movers = Vec::with_capacity(scene.movers.len());
        for mover in &scene.movers {
            let rotation = Rotation::from_array(mover.rotation.map(|x| x as f32));
            let body = RigidBodyBuilder::dynamic()
                .pose(Pose::from_parts(vector(mover.position), rotation))
                .linvel(vector(mover.velocity))
                .ccd_enabled(true)
                .allow_fast_rotation(true)
                .can_sleep(false);
            movers.push(world.insert(body, coated(ColliderBuilder::new(shapes[mover.shape].clone()).mass(1.0))).0);
        }
        for part in arena(scene)? {
            world.insert_collider(coated(part), None);
        }
        Ok(Self { world, movers })
    }

    fn step(&mut self) -> Result<()> {
        self.world.step();
        Ok(())
    }

    fn states(&self) -> impl Iterator<Item = State> {
        self.movers.iter().map(|&handle| &self.world.bodies[handle]).map(|body| State {
            position: body.translation().to_array().map(f64::from),
            rotation: body.rotation().to_array().map(f64::from),
            velocity: body.linvel().to_array().map(f64::from),
        })
    }
}

fn vector(parts: [f64; 3]) -> Vector {
    Vector::from_array(parts.map(|x| x as f32))
}

fn shape(shape: &Shape) -> Result<SharedShape> {
    let vectors = |points: &[[f64; 3]]| points.iter().copied().map(vector).collect::<Vec<_>>();
    let hull = |points: &[[f64; 3]]| SharedShape::convex_hull(&vectors(points)).context("a hull is flat");
    Ok(match shape {
        &Shape::Sphere(radius) => SharedShape::ball(radius as f32),
        &Shape::Cube(side) => SharedShape::new(Cuboid::new(Vector::splat(0.5 * side as f32))),
        Shape::Hull(points) => hull(points)?,
        // Rapier never sweeps a moving mesh, and collides convex pieces far faster.
        Shape::Mesh(Mesh { pieces, .. }) if !pieces.is_empty() => {
            SharedShape::compound(pieces.iter().map(|piece| Ok((Pose::IDENTITY, hull(piece)?))).collect::<Result<_>>()?)
        }
        Shape::Mesh(Mesh { vertices, faces, .. }) => {
            SharedShape::trimesh_with_flags(vectors(vertices), faces.clone(), TriMeshFlags::ORIENTED)?
        }
    })
}

/// Planes become thick slabs that reach well past every body, as Rapier is much slower with half-spaces.
fn arena(scene: &Scene) -> Result<Vec<ColliderBuilder>> {
    if let Arena::Cage(half) = scene.arena {
        return Ok(vec![ColliderBuilder::new(shape(&Shape::Mesh(Mesh::cage(half)))?)]);
    }
    let reach = 2.0 * scene.movers.iter().map(|mover| vector(mover.position).length()).fold(SLAB, f32::max);
    let slab = |Wall { normal, distance }| {
        let normal = vector(normal);
        let half = Vector::splat(reach) - normal.abs() * (reach - SLAB);
        ColliderBuilder::cuboid(half.x, half.y, half.z).translation(-normal * (distance as f32 + SLAB))
    };
    Ok(scene.arena.walls().into_iter().map(slab).collect())
}

fn main() -> Result<()> {
    let job = std::env::args().nth(1).context("this program is run by `carom-benches rapier`")?;
    carom_trial::serve::<Rapier>(&job)
}
