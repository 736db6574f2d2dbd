//! Rapier's side of the benchmarks, set up for its best speed with continuous collision on.

use anyhow::{Context, Result};
use carom_trial::{BallJoint, Engine, Mesh, STEP, Scene, Scenery, Shape, State, Wall};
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
            let body = RigidBodyBuilder::dynamic()
                .pose(pose(mover.position, mover.rotation))
                .linvel(vector(mover.velocity))
                .ccd_enabled(true)
                .allow_fast_rotation(true)
                .can_sleep(false);
            // Its cylinders lie along y.
            let tilt = if matches!(scene.shapes[mover.shape], Shape::Cylinder(..)) {
                std::f32::consts::FRAC_PI_2
            } else {
                0.0
            };
            let collider = ColliderBuilder::new(shapes[mover.shape].clone()).rotation(Vector::X * tilt);
            movers.push(world.insert(body, coated(collider.mass(mover.mass as f32))).0);
        }
        let scenery = scene.arena.scenery();
        for part in slabs(scene).filter(|_| scenery.is_empty()) {
            world.insert_collider(coated(part), None);
        }
        for Scenery { parts, spin } in &scenery {
            let body = RigidBodyBuilder::kinematic_velocity_based().angvel(vector(*spin));
            let parent = (*spin != [0.0; 3]).then(|| world.insert_body(body));
            for (own, position, rotation) in parts {
                world.insert_collider(
                    coated(ColliderBuilder::new(shape(own)?).position(pose(*position, *rotation))),
                    parent,
                );
            }
        }
        let ground = world.insert_body(RigidBodyBuilder::fixed());
        for joint in &scene.joints {
            world.insert_impulse_joint(
                joint.a.map_or(ground, |a| movers[a]),
                movers[joint.b],
                ball_joint(scene, joint),
            );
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

fn pose(position: [f64; 3], rotation: [f64; 4]) -> Pose {
    Pose::from_parts(vector(position), Rotation::from_array(rotation.map(|x| x as f32)))
}

fn ball_joint(scene: &Scene, &BallJoint { a, b, anchor, cone }: &BallJoint) -> GenericJointBuilder {
    let turned = cone.map_or(Rotation::IDENTITY, |(axis, _)| Rotation::from_rotation_arc(Vector::X, vector(axis)));
    let frame = |body: Option<usize>| {
        Pose::from_parts(vector(anchor) - body.map_or(Vector::ZERO, |body| vector(scene.movers[body].position)), turned)
    };
    let joint = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES).contacts_enabled(false);
    cone.into_iter().fold(joint.local_frame1(frame(a)).local_frame2(frame(Some(b))), |joint, (_, angle)| {
        joint.coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z).limits(JointAxis::AngY, [0.0, angle as f32])
    })
}

fn shape(shape: &Shape) -> Result<SharedShape> {
    let vectors = |points: &[[f64; 3]]| points.iter().copied().map(vector).collect::<Vec<_>>();
    let hull = |points: &[[f64; 3]]| SharedShape::convex_hull(&vectors(points)).context("a hull is flat");
    Ok(match shape {
        &Shape::Sphere(radius) => SharedShape::ball(radius as f32),
        &Shape::Box(size) => SharedShape::new(Cuboid::new(0.5 * vector(size))),
        &Shape::Capsule(radius, length) => SharedShape::capsule_z(0.5 * length as f32, radius as f32),
        &Shape::Cylinder(radius, length) => SharedShape::cylinder(0.5 * length as f32, radius as f32),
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
fn slabs(scene: &Scene) -> impl Iterator<Item = ColliderBuilder> {
    let reach = 2.0 * scene.movers.iter().map(|mover| vector(mover.position).length()).fold(SLAB, f32::max);
    let slab = move |Wall { normal, distance }| {
        let normal = vector(normal);
        let half = Vector::splat(reach) - normal.abs() * (reach - SLAB);
        ColliderBuilder::cuboid(half.x, half.y, half.z).translation(-normal * (distance as f32 + SLAB))
    };
    scene.arena.walls().into_iter().map(slab)
}

fn main() -> Result<()> {
    let job = std::env::args().nth(1).context("this program is run by `carom-benches rapier`")?;
    carom_trial::serve::<Rapier>(&job)
}
