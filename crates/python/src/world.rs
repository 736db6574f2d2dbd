//! A world whose bodies go by their names.

use crate::arrays::{Array, Flat, flattened, pose, state_row};
use crate::error::{Result, refused};
use crate::joints::{self, joint_id};
use crate::names::Names;
use crate::records::{self, Record, Records};
use crate::scene::{GivenMesh, Scene, assets_of, parse};
use crate::step::Pace;
use crate::work::{briefly, launch, perform};
use carom::{Body, BodyId, BodyRef, Event, Kind, Stop};
use carom_run::{Simulation, status_word};
use carom_world::internal::has_newcomers;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::sync::Arc;

#[pyclass(frozen, module = "carom._native")]
pub struct Shape(pub carom::Shape);

#[pymethods]
impl Shape {
    /// The shape of a scene's first body.
    #[new]
    fn new(py: Python, scene: &Scene) -> Result<Self> {
        let scene = scene.0.clone();
        launch(py, move |_| {
            let shape = Simulation::start(&scene)?.world().bodies().next().map(|body| body.shape().clone());
            shape.map(Self).ok_or_else(|| refused("there is no shape"))
        })
    }

    /// A world that has nothing else.
    fn alone(&self, at: [f64; 7]) -> Result<World> {
        let (mut world, at) = (carom::World::default(), pose(at));
        world.add(Body::stationary(self.0.clone()).name("shape").position(at.position).rotation(at.rotation))?;
        Ok(World::of(world))
    }
}

#[pyclass(module = "carom._native")]
#[derive(Clone)]
pub struct World {
    pub world: carom::World,
    pub names: Arc<Names>,
    /// Those of the last step.
    pub events: Vec<Event>,
    pub pace: Pace,
    /// The bodies that were removed before the last step, and since. The events of this step or the next may name them.
    removed: [Vec<BodyId>; 2],
}

#[pymethods]
impl World {
    /// A scene's world at time 0, and the scene's warnings.
    #[staticmethod]
    fn start(py: Python, scene: &Scene) -> Result<(Self, Vec<String>)> {
        let scene = scene.0.clone();
        let mut simulation = launch(py, move |_| Ok(Simulation::start(&scene)?))?;
        Ok((Self::of(std::mem::take(simulation.world_mut())), simulation.warnings().to_vec()))
    }

    #[staticmethod]
    fn load(py: Python, snapshot: PyBackedBytes) -> Result<Self> {
        launch(py, move |_| Ok(Self::of(carom::World::load(&snapshot)?)))
    }

    fn save(&self, py: Python) -> Result<Vec<u8>> {
        briefly(py, || Ok(self.world.save()))
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn assign(&mut self, other: &Self) {
        self.clone_from(other);
    }

    fn set_history(&mut self, history: bool) {
        self.world.set_history(history);
    }

    /// The warnings about new bodies.
    fn prepare(&mut self, py: Python) -> Result<Vec<String>> {
        if !has_newcomers(&self.world) {
            return Ok(Vec::new());
        }
        perform(py, |watch| self.admit(watch))
    }

    fn step_to(&mut self, py: Python, time: f64, hook: Option<Py<PyAny>>) -> Result<()> {
        self.step_alone(py, time, hook)
    }

    fn events(&self, py: Python) -> PyResult<Vec<Record>> {
        self.records(py).events(&self.world, &self.events)
    }

    fn contacts(&self, py: Python) -> PyResult<Vec<Record>> {
        self.records(py).list(&py.detach(|| Vec::from_iter(self.world.contacts())), Records::touch)
    }

    fn contact_forces(&self, py: Python) -> PyResult<Record> {
        joints::contact_forces(py, &self.names, &py.detach(|| joints::forces_now(&self.world)))
    }

    fn joints(&self, py: Python) -> PyResult<Record> {
        joints::joints(py, &self.world)
    }

    fn add_joint(&mut self, py: Python, joint: &str) -> Result<()> {
        briefly(py, || Ok(carom_scene::add_joint(&mut self.world, &parse(joint)?)?))
    }

    fn change_joint(&mut self, name: &str, keys: &str) -> Result<()> {
        let id = joint_id(&self.world, name)?;
        Ok(carom_scene::change_joint(&mut self.world, id, &parse(keys)?)?)
    }

    fn remove_joint(&mut self, name: &str) -> Result<()> {
        Ok(self.world.remove_joint(joint_id(&self.world, name)?)?)
    }

    fn set_collide(&mut self, py: Python, a: &str, b: &str, collide: bool) -> Result<()> {
        let (a, b) = (self.id(a)?, self.id(b)?);
        briefly(py, || Ok(self.world.set_collide(a, b, collide)?))
    }

    fn verify(&self, py: Python) -> Result<Option<Record>> {
        // A copy costs little beside brute force, and lets Ctrl-C leave the search behind.
        let world = self.world.clone();
        let worst = launch(py, move |_| Ok(world.verify()))?;
        Ok(self.records(py).optional(worst, Records::overlap)?)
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

    fn stopped(&self) -> Option<&'static str> {
        self.world.stopped().map(|stop| if matches!(stop, Stop::Contact(_)) { "contact" } else { "rest" })
    }

    fn contact(&self, py: Python) -> PyResult<Option<Record>> {
        let Some(Stop::Contact(touch)) = self.world.stopped() else { return Ok(None) };
        self.records(py).touch(&touch).map(Some)
    }

    fn impacts(&self) -> u64 {
        self.world.impacts()
    }

    fn time_lost(&self) -> f64 {
        self.world.time_lost()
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
    fn states(&self, py: Python, name: Option<&str>, time: Option<f64>) -> Result<Record> {
        match name {
            Some(name) => records::bodies(py, [self.body(name)?].into_iter(), time),
            None => records::bodies(py, self.world.bodies().filter(|body| body.kind() != Kind::Static), time),
        }
    }

    /// A body's state at each of many instants of the last step, as a word and as a row.
    fn states_at<'py>(&self, py: Python<'py>, name: &str, times: Flat) -> Result<(Vec<&'static str>, Array<'py>)> {
        let body = self.body(name)?;
        let at = |&time: &f64| body.state_at(time).map(|state| (status_word(state.status), state_row(&state)));
        let (words, rows) = times.as_slice().map_err(refused)?.iter().map(at).collect::<std::result::Result<_, _>>()?;
        Ok((words, flattened(py, rows)))
    }

    /// The time of each of many worlds, and a body's state there as a word and as a row.
    #[staticmethod]
    fn states_in<'py>(
        py: Python<'py>,
        worlds: Vec<PyRef<Self>>,
        name: &str,
    ) -> Result<(Vec<f64>, Vec<&'static str>, Array<'py>)> {
        let read = |world: &PyRef<Self>| {
            world.body(name).map(|body| body.state()).map(|it| (world.time(), status_word(it.status), state_row(&it)))
        };
        let (times, words, rows) = worlds.iter().map(read).collect::<Result<_>>()?;
        Ok((times, words, flattened(py, rows)))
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
        let (scene, document, assets) = (scene.0.clone(), parse(body)?, assets_of(&meshes)?);
        let (body, layers) = launch(py, move |_| Ok((scene.body(&document, assets, &mut layers)?, layers)))?;
        let id = briefly(py, || Ok(self.world.add(body)?))?;
        Arc::make_mut(&mut self.names).add(self.world.body(id)?);
        Ok(layers)
    }

    fn remove(&mut self, name: &str) -> Result<()> {
        let id = self.id(name)?;
        self.world.remove(id)?;
        Arc::make_mut(&mut self.names).release(name);
        self.removed[1].push(id);
        Ok(())
    }

    fn set_pose(&mut self, py: Python, name: &str, to: [f64; 7]) -> Result<()> {
        briefly(py, || Ok(self.world.set_pose(self.id(name)?, pose(to))?))
    }

    /// What was in the way.
    fn move_towards(&mut self, py: Python, name: &str, to: [f64; 7]) -> Result<Option<Record>> {
        let id = self.id(name)?;
        let hit = briefly(py, || Ok(self.world.move_towards(id, pose(to))?))?;
        Ok(self.records(py).optional(hit, Records::shape_hit)?)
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
    fn of(world: carom::World) -> Self {
        let (events, pace, removed) = Default::default();
        Self { names: Arc::new(Names::of(&world)), world, events, pace, removed }
    }

    /// As a step begins.
    pub fn forget_removed(&mut self) {
        self.removed.swap(0, 1);
        self.removed[1].drain(..).for_each(|id| Arc::make_mut(&mut self.names).forget(id));
    }

    pub fn records<'py>(&self, py: Python<'py>) -> Records<'_, 'py> {
        Records { py, names: &self.names }
    }

    pub fn id(&self, name: &str) -> Result<BodyId> {
        self.names.id(name)
    }

    fn body(&self, name: &str) -> Result<BodyRef<'_>> {
        Ok(self.world.body(self.id(name)?)?)
    }
}
