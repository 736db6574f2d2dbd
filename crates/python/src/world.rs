//! A world whose bodies go by their names.

use crate::arrays::{Array, flattened, pose, state_row};
use crate::error::{Result, json, refused};
use crate::query::shape_hit;
use crate::scene::{GivenMesh, Scene, assets_of, parse};
use crate::work::{briefly, perform};
use carom_world::{Body, BodyId, BodyRef, Event, EventKind, Kind, Status, Stop, Touch, Warning};
use pyo3::prelude::*;
use serde_json::{Value, json};
use std::collections::HashMap;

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
    ids: HashMap<String, BodyId>,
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

    fn save(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.world.save())
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    /// The warnings about new bodies, and the events as JSON.
    fn step_to(&mut self, py: Python, time: f64) -> Result<(Vec<String>, String)> {
        perform(py, |watch| {
            let warnings = self.world.prepare()?.into_iter().filter_map(|warning| self.warning(warning)).collect();
            self.world.step_while(time, || !watch.is_cancelled())?;
            Ok((warnings, json(&self.world.events().iter().filter_map(|it| self.event(it)).collect::<Vec<_>>())?))
        })
    }

    /// What a run's summary says of the whole world, as JSON.
    fn totals(&self) -> String {
        let (stopped, contact) = match self.world.stopped() {
            Some(Stop::Contact(touch)) => (Some("contact"), self.touch(&touch)),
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
        self.ids.contains_key(name)
    }

    /// Of one body, or else of every body that isn't static.
    fn states<'py>(&self, py: Python<'py>, name: Option<&str>) -> Result<States<'py>> {
        let bodies: Vec<BodyRef> = match name {
            Some(name) => vec![self.world.body(self.id(name)?)?],
            None => self.world.bodies().filter(|body| body.kind() != Kind::Static).collect(),
        };
        let describe = |body: &BodyRef| {
            let state = body.state();
            let word = match state.status {
                Status::Resting => "resting",
                Status::Pocketed => "pocketed",
                Status::OffTable => "off_table",
                _ => "moving",
            };
            ((body.name().into(), word, body.mass()), state_row(&state))
        };
        let (labels, rows) = bodies.iter().map(describe).unzip();
        Ok((labels, flattened(py, rows)))
    }

    /// Adds a body with the scene's materials. Gives the names of the layers, with any new ones.
    fn add(
        &mut self,
        py: Python,
        scene: &Scene,
        name: String,
        body: &str,
        meshes: Vec<GivenMesh>,
        mut layers: Vec<String>,
    ) -> Result<Vec<String>> {
        if self.has(&name) {
            return Err(refused(format_args!("two bodies are named \"{name}\"")));
        }
        let (body, assets) = (parse(body)?, assets_of(&meshes)?);
        let id = perform(py, |_| Ok(self.world.add(scene.0.body(&body, assets, &mut layers)?)?))?;
        self.ids.insert(name, id);
        Ok(layers)
    }

    fn remove(&mut self, name: &str) -> Result<()> {
        self.world.remove(self.id(name)?)?;
        self.ids.remove(name);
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
        Self { ids: world.bodies().map(|body| (body.name().into(), body.id())).collect(), world }
    }

    pub fn id(&self, name: &str) -> Result<BodyId> {
        self.ids.get(name).copied().ok_or_else(|| refused(format_args!("there is no body named \"{name}\"")))
    }

    pub fn name(&self, id: BodyId) -> Option<String> {
        Some(self.world.body(id).ok()?.name().into())
    }

    pub fn part_name(&self, id: BodyId, part: u32) -> Option<&str> {
        self.world.body(id).ok()?.part_name(part)
    }

    fn warning(&self, warning: Warning) -> Option<String> {
        let Warning::Overlap { a, b, depth, .. } = warning else { return None };
        Some(format!("{} and {} start overlapping by {depth:.6} m, and are eased apart", self.name(a)?, self.name(b)?))
    }

    fn pair(&self, [a, b]: [BodyId; 2], parts: [u32; 2]) -> Value {
        let (part_a, part_b) = (self.part_name(a, parts[0]), self.part_name(b, parts[1]));
        json!({ "a": self.name(a), "b": self.name(b), "part_a": part_a, "part_b": part_b })
    }

    fn touch(&self, touch: &Touch) -> Value {
        let place = json!({ "point": touch.point, "normal": touch.normal, "tile": touch.tile });
        merged(self.pair([touch.a, touch.b], touch.parts), place)
    }

    /// As a run's events are written. Those know only the bodies that the scene began with.
    fn event(&self, event: &Event) -> Option<Value> {
        let (kind, more) = match event.kind {
            EventKind::Impact(it) => {
                ("impact", merged(self.touch(&it.touch), json!({ "speed": it.speed, "impulse": it.impulse })))
            }
            EventKind::Enter { b, parts, .. } => ("enter", self.pair([event.a, b], parts)),
            EventKind::Exit { b, parts, .. } => ("exit", self.pair([event.a, b], parts)),
            EventKind::Roll => ("roll", Value::Null),
            EventKind::Rest => ("rest", Value::Null),
            EventKind::Pocket { pocket, .. } => ("pocket", json!({ "pocket": self.name(pocket) })),
            EventKind::OffTable => ("off_table", Value::Null),
            EventKind::Crush { b, .. } => ("crush", json!({ "b": self.name(b) })),
            _ => return None,
        };
        Some(merged(json!({ "time": event.time, "type": kind, "a": self.name(event.a) }), more))
    }
}

/// The keys of both objects.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
