//! A scene run to its end.

use crate::arrays::{flattened, state_row};
use crate::error::Result;
use crate::joints::{contact_forces, forces_now, joint_names, joint_row, joints};
use crate::names::Names;
use crate::records::{self, Fields, JOINT_TRAJECTORY, Record, Records, TRAJECTORY, fields};
use crate::work::Manner;
use carom::{ContactForce, Event, Stop};
use carom_io::{Watch, memory};
use carom_run::{Recorder, RunOptions, Simulation};
use carom_scene::{Scene, Setup};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;
use std::sync::{Arc, OnceLock};

/// The fields of the run's `Result`, and its warnings.
pub fn run<'py>(
    py: Python<'py>,
    scene: Arc<Scene>,
    options: RunOptions,
    [wants_events, wants_contacts]: [bool; 2],
    manner: &Manner,
) -> Result<(Fields<'py>, Vec<String>)> {
    let (simulation, notes) = manner.launch(py, move |watch| {
        let (mut simulation, mut notes) =
            (Simulation::start(&scene)?, Notes { wants_events, wants_contacts, ..Notes::default() });
        simulation.run(options, &mut [&mut notes], watch)?;
        Ok((simulation, notes))
    })?;
    Ok((fields_of(py, &simulation, notes, options)?, simulation.warnings().to_vec()))
}

fn fields_of<'py>(py: Python<'py>, simulation: &Simulation, notes: Notes, options: RunOptions) -> Result<Fields<'py>> {
    let wants_contacts = notes.wants_contacts;
    let (summary, world) = (simulation.summary(), simulation.world());
    let records = Records { py, names: &Names::of(world) };
    let contact = match world.stopped() {
        Some(Stop::Contact(touch)) => Some(records.touch(&touch)?),
        _ => None,
    };
    let joint_trajectory = options.fps.map(|_| {
        JOINT_TRAJECTORY
            .of(py, (PyArray1::from_slice(py, &notes.times), joint_names(world), flattened(py, notes.joints)))
    });
    let forces = |forces: &[_]| contact_forces(py, records.names, forces);
    let trajectory = options.fps.map(|_| {
        let names = Vec::from_iter(summary.bodies.iter().map(|body| body.name));
        TRAJECTORY.of(py, (PyArray1::from_vec(py, notes.times), names, flattened(py, notes.states)))
    });
    // What is a dict in Python goes by way of serde, so that it has every key that the command's JSON has.
    Ok(fields!(
        PyDict::new(py),
        time = summary.time,
        stopped = pythonize(py, &summary.stopped).map_err(PyErr::from)?,
        impacts = summary.impacts,
        hash = &summary.hash,
        bodies = records::bodies(py, simulation.movers().map(|(_, body)| body), None)?,
        stats = pythonize(py, &summary.stats).map_err(PyErr::from)?,
        contact = contact,
        shot = summary.shot.as_ref().map(|shot| records::outcome(py, shot)).transpose()?,
        verify = pythonize(py, &summary.verify).map_err(PyErr::from)?,
        events = records.events(world, &notes.events)?,
        joints = joints(py, world)?,
        contacts = wants_contacts.then(|| forces(&forces_now(world))).transpose()?,
        joint_trajectory = joint_trajectory.transpose()?,
        contact_trajectory = options.fps.filter(|_| wants_contacts).map(|_| forces(&notes.forces)).transpose()?,
        trajectory = trajectory.transpose()?,
    ))
}

/// A shot that has been played. The parts of its result are made only when they are asked for.
#[pyclass(frozen, module = "carom._native")]
pub struct Played {
    simulation: Simulation,
    notes: Notes,
    options: RunOptions,
    names: Arc<Names>,
}

impl Played {
    /// `names` is filled in by the scene's first shot, and serves the rest.
    pub fn new(setup: Setup, fps: Option<f64>, names: &OnceLock<Arc<Names>>, watch: &Watch) -> Result<Self> {
        let (mut simulation, options) = (Simulation::new(setup)?, RunOptions { fps, verify: false });
        let mut notes = Notes { wants_events: true, ..Notes::default() };
        simulation.run(options, &mut [&mut notes], watch)?;
        let names = names.get_or_init(|| Arc::new(Names::of(simulation.world()))).clone();
        Ok(Self { simulation, notes, options, names })
    }
}

#[pymethods]
impl Played {
    /// The point of the cloth that each ball in play is over.
    fn locations<'py>(&self, py: Python<'py>) -> Result<Fields<'py>> {
        let locations = PyDict::new(py);
        for in_play in self.simulation.states_at(self.simulation.world().time()) {
            let (actor, state) = in_play?;
            locations.set_item(&*actor.name, [state.pose.position.x, state.pose.position.y])?;
        }
        Ok(locations)
    }

    fn shot(&self, py: Python) -> PyResult<Option<Record>> {
        self.simulation.shot().map(|shot| records::outcome(py, &shot)).transpose()
    }

    fn events(&self, py: Python) -> PyResult<Vec<Record>> {
        Records { py, names: &self.names }.events(self.simulation.world(), &self.notes.events)
    }

    fn bodies(&self, py: Python) -> Result<Record> {
        records::bodies(py, self.simulation.movers().map(|(_, body)| body), None)
    }

    /// All of them, but with no events.
    fn fields<'py>(&self, py: Python<'py>) -> Result<Fields<'py>> {
        let fields = fields_of(py, &self.simulation, Notes { events: Vec::new(), ..self.notes.clone() }, self.options)?;
        fields.del_item("events")?;
        Ok(fields)
    }
}

/// What is kept of a run as it goes.
#[derive(Clone, Default)]
struct Notes {
    wants_events: bool,
    wants_contacts: bool,
    events: Vec<Event>,
    times: Vec<f64>,
    /// For each time, a row for each body that isn't static. It is NaN once the body has left play.
    states: Vec<[f64; 13]>,
    /// For each time, a row for each joint.
    joints: Vec<[f64; 10]>,
    forces: Vec<(f64, ContactForce)>,
}

impl Recorder for Notes {
    fn sample(&mut self, simulation: &Simulation, time: f64) -> carom_io::Result<()> {
        let in_play = simulation.states_at(time).collect::<carom_io::Result<Vec<_>>>()?;
        let mut in_play = in_play.iter().peekable();
        let no_room = |_| carom_io::Error::failure("the trajectory doesn't fit in memory; lower fps");
        self.states.try_reserve(simulation.actors().len()).map_err(no_room)?;
        self.states.extend(simulation.movers().map(|(mover, _)| {
            in_play.next_if(|(actor, _)| actor.id == mover.id).map_or([f64::NAN; 13], |(_, state)| state_row(state))
        }));
        simulation.joints_at(time).try_for_each(|sampled| memory::push(&mut self.joints, joint_row(&sampled?.1)))?;
        if self.wants_contacts {
            simulation.world().contact_forces().try_for_each(|force| memory::push(&mut self.forces, (time, force)))?;
        }
        self.times.push(time);
        Ok(())
    }

    fn stepped(&mut self, simulation: &Simulation) -> carom_io::Result<()> {
        if self.wants_events {
            self.events.extend(simulation.world().events());
        }
        Ok(())
    }
}
