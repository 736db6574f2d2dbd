//! Carom's side of a run.

use crate::timing::on_threads;
use anyhow::Result;
use carom_trial::{Arena, Engine, Mesh, Report, STEP, Scene, State, Wall};
use carom_world::{Body, Material, Quat, Settings, Shape, TriMesh, Vec3, World, internal};
use nalgebra::Quaternion;

#[derive(clap::Args)]
pub struct Options {
    threads: usize,
    /// As JSON
    job: String,
}

/// Runs one job in this process.
pub fn run(options: &Options) -> Result<()> {
    on_threads(options.threads, || carom_trial::serve::<Carom>(&options.job))?
}

pub struct Carom {
    world: World,
    movers: usize,
}

impl Engine for Carom {
    fn new(scene: &Scene) -> Result<Self> {
        let mut world = World::new(Settings::default().gravity(scene.gravity).sleep(false).history(false))?;
        let material = Material::default().friction(scene.friction).restitution(scene.restitution);
        for body in movers(scene)?.chain(arena(scene.arena)?) {
            world.add(body.material(material.clone()))?;
        }
        world.prepare()?;
        internal::measure_costs(&mut world);
        Ok(Self { world, movers: scene.movers.len() })
    }

    fn step(&mut self) -> Result<()> {
        Ok(self.world.step(STEP)?)
    }

    fn states(&self) -> impl Iterator<Item = State> {
        self.world.bodies().take(self.movers).map(|body| body.state()).map(|state| State {
            position: state.pose.position.into(),
            rotation: state.pose.rotation.coords.into(),
            velocity: state.velocity.into(),
        })
    }

    fn annotate(&self, report: &mut Report) {
        let costs = internal::costs(&self.world);
        let stages =
            [("Events", costs.events), ("Contacts", costs.contacts), ("Solver", costs.solver), ("Guard", costs.guard)];
        let counts = [("Substeps", costs.substeps), ("Retries", costs.retries), ("Sweeps", costs.sweeps)];
        report.stages = stages.map(|(name, seconds)| (name.into(), seconds)).into();
        report.counts = counts.map(|(name, count)| (name.into(), count as f64)).into();
        report.reported_lost = Some(self.world.time_lost());
    }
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
    Ok(match shape {
        &Neutral::Sphere(radius) => Shape::sphere(radius),
        &Neutral::Cube(side) => Shape::cuboid([side; 3]),
        Neutral::Hull(points) => Shape::hull(&vectors(points)),
        Neutral::Mesh(mesh) => Shape::mesh(TriMesh::new(vectors(&mesh.vertices), mesh.faces.clone())?),
    }?)
}
