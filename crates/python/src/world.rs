//! A world whose bodies go by their names.

use crate::arrays::{Array, flattened, pose, state_row};
use crate::error::{Result, json, refused};
use crate::hook::{self, Failure};
use crate::names::Names;
use crate::query::shape_hit;
use crate::scene::{GivenMesh, Scene, assets_of, parse};
use crate::work::{briefly, perform};
use carom_world::{Body, BodyId, BodyRef, Kind, Status, Stop};
use pyo3::prelude::*;
use serde_json::{Value, json};
use std::sync::Arc;

#[pyclass(frozen, module = "carom._native")]
pub struct Shape(pub carom_world::Shape);

#[pymethods]
impl Shape {
    /// The shape of a scene's first body.
    #[new]
    fn new(py: Python, scene: &Scene) -> Result<Self> {
        perform(py, |_| {
            let shape = scene.0.start()?.world().bodies().next().map(|body| body.shape().clone());
            shape.map(Self).ok_or_else(|| refused("there is no shape"))
        })
    }

    /// A world that has nothing else.
    fn alone(&self, at: [f64; 7]) -> Result<World> {
        let (mut world, at) = (carom_world::World::default(), pose(at));
        world.add(Body::stationary(self.0.clone()).name("shape").position(at.position).rotation(at.rotation))?;
        Ok(World::of(world))
    }
}

#[pyclass(module = "carom._native")]
#[derive(Clone)]
pub struct World {
    pub world: carom_world::World,
    pub names: Arc<Names>,
    /// Those of the last step as JSON, named before any of their bodies could be removed.
    events: String,
}

/// Each body's name, its state as a word, and its mass; and their rows of numbers.
type States<'py> = (Vec<(String, &'static str, f64)>, Array<'py>);

#[pymethods]
impl World {
    /// A scene's world at time 0, and the scene's warnings.
    #[staticmethod]
    fn start(py: Python, scene: &Scene) -> Result<(Self, Vec<String>)> {
        let mut simulation = perform(py, |_| Ok(scene.0.start()?))?;
        Ok((Self::of(std::mem::take(simulation.world_mut())), simulation.warnings().to_vec()))
    }

    #[staticmethod]
    fn load(py: Python, snapshot: &[u8]) -> Result<Self> {
        perform(py, |_| Ok(Self::of(carom_world::World::load(snapshot)?)))
    }

    fn save(&self, py: Python) -> Result<Vec<u8>> {
        briefly(py, || Ok(self.world.save()))
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn set_history(&mut self, history: bool) {
        self.world.set_history(history);
    }

    /// The warnings about new bodies.
    fn prepare(&mut self, py: Python) -> Result<Vec<String>> {
        let warnings = briefly(py, || Ok(self.world.prepare()?))?;
        Ok(warnings.into_iter().filter_map(|warning| self.names.warning(warning)).collect())
    }

    /// However the step ends, its events are kept. The hook is held only meanwhile, so that Python can collect it.
    fn step_to(&mut self, py: Python, time: f64, hook: Option<Py<PyAny>>) -> Result<()> {
        let failure = Failure::default();
        hook.into_iter().for_each(|hook| hook::set(&mut self.world, self.names.clone(), hook, failure.clone()));
        let stepped = perform(py, |watch| {
            let stepped = self.world.step_while(time, || !watch.is_cancelled() && !failure.has_happened());
            self.events = json(&self.world.events().iter().filter_map(|it| self.names.event(it)).collect::<Vec<_>>())?;
            Ok(stepped?)
        });
        self.world.clear_hook();
        failure.raise()?;
        stepped
    }

    /// Those of the last step, as JSON.
    fn events(&self) -> &str {
        &self.events
    }

    /// The points of lasting contact, as JSON.
    fn contacts(&self, py: Python) -> Result<String> {
        py.detach(|| json(&self.world.contacts().map(|touch| self.names.touch(&touch)).collect::<Vec<_>>()))
    }

    /// The worst overlap, as JSON.
    fn verify(&self, py: Python) -> Result<String> {
        json(&py.detach(|| self.world.verify()).map(|overlap| self.names.overlap(overlap)))
    }

    fn gravity(&self) -> [f64; 3] {
        self.world.gravity().into()
    }

    fn is_asleep(&self, name: &str) -> Result<bool> {
        Ok(self.body(name)?.is_asleep())
    }

    fn center_of_mass(&self, name: &str) -> Result<[f64; 3]> {
        Ok(self.body(name)?.state().center_of_mass.into())
    }

    /// What a run's summary says of the whole world, as JSON.
    fn totals(&self) -> String {
        let (stopped, contact) = match self.world.stopped() {
            Some(Stop::Contact(touch)) => (Some("contact"), self.names.touch(&touch)),
            other => (other.map(|_| "rest"), Value::Null),
        };
        let (impacts, time_lost) = (self.world.impacts(), self.world.time_lost());
        json!({ "stopped": stopped, "contact": contact, "impacts": impacts, "time_lost": time_lost }).to_string()
    }

    fn time(&self) -> f64 {
        self.world.time()
    }

    fn energy(&self) -> f64 {
        self.world.energy()
    }

    fn hash(&self) -> u64 {
        self.world.hash()
    }

    fn has(&self, name: &str) -> bool {
        self.names.has(name)
    }

    /// Of one body, or else of every body that isn't static; now, or at an instant of the last step.
    fn states<'py>(&self, py: Python<'py>, name: Option<&str>, time: Option<f64>) -> Result<States<'py>> {
        let bodies: Vec<BodyRef> = match name {
            Some(name) => vec![self.body(name)?],
            None => self.world.bodies().filter(|body| body.kind() != Kind::Static).collect(),
        };
        let describe = |body: &BodyRef| {
            let state = time.map_or_else(|| Ok(body.state()), |time| body.state_at(time))?;
            let word = match state.status {
                Status::Resting => "resting",
                Status::Pocketed => "pocketed",
                Status::OffTable => "off_table",
                _ => "moving",
            };
            Ok(((body.name().into(), word, body.mass()), state_row(&state)))
        };
        let (labels, rows) = bodies.iter().map(describe).collect::<Result<_>>()?;
        Ok((labels, flattened(py, rows)))
    }

    /// Adds a body with the scene's materials. Gives the names of the layers, with any new ones.
    fn add(
        &mut self,
        py: Python,
        scene: &Scene,
        name: &str,
        body: &str,
        meshes: Vec<GivenMesh>,
        mut layers: Vec<String>,
    ) -> Result<Vec<String>> {
        if self.has(name) {
            return Err(refused(format_args!("two bodies are named \"{name}\"")));
        }
        let (body, assets) = (parse(body)?, assets_of(&meshes)?);
        let id = perform(py, |_| Ok(self.world.add(scene.0.body(&body, assets, &mut layers)?)?))?;
        Arc::make_mut(&mut self.names).add(self.world.body(id)?);
        Ok(layers)
    }

    fn remove(&mut self, name: &str) -> Result<()> {
        let id = self.id(name)?;
        self.world.remove(id)?;
        Arc::make_mut(&mut self.names).remove(id);
        Ok(())
    }

    fn set_pose(&mut self, py: Python, name: &str, to: [f64; 7]) -> Result<()> {
        briefly(py, || Ok(self.world.set_pose(self.id(name)?, pose(to))?))
    }

    /// What was in the way, as JSON.
    fn move_towards(&mut self, py: Python, name: &str, to: [f64; 7]) -> Result<String> {
        let id = self.id(name)?;
        let hit = briefly(py, || Ok(self.world.move_towards(id, pose(to))?))?;
        json(&hit.map(|hit| shape_hit(self, &hit)))
    }

    fn steer(&mut self, name: &str, to: [f64; 7], seconds: f64) -> Result<()> {
        Ok(self.world.steer(self.id(name)?, pose(to), seconds)?)
    }

    fn set_velocity(&mut self, name: &str, velocity: [f64; 3], angular_velocity: [f64; 3]) -> Result<()> {
        Ok(self.world.set_velocity(self.id(name)?, velocity, angular_velocity)?)
    }

    fn set_force(&mut self, name: &str, force: [f64; 3], torque: [f64; 3]) -> Result<()> {
        Ok(self.world.set_force(self.id(name)?, force, torque)?)
    }

    fn apply_impulse(&mut self, name: &str, impulse: [f64; 3], point: Option<[f64; 3]>) -> Result<()> {
        let id = self.id(name)?;
        let point = point.unwrap_or(self.world.body(id)?.state().center_of_mass.into());
        Ok(self.world.apply_impulse(id, impulse, point)?)
    }
}

impl World {
    fn of(world: carom_world::World) -> Self {
        Self { names: Arc::new(Names::of(&world)), world, events: "[]".into() }
    }

    pub fn id(&self, name: &str) -> Result<BodyId> {
        self.names.id(name)
    }

    fn body(&self, name: &str) -> Result<BodyRef<'_>> {
        Ok(self.world.body(self.id(name)?)?)
    }
}
