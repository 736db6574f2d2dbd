//! Scenes, and runs of them.

use crate::arrays::{Array, Flat, flattened, rows, state_row};
use crate::error::{Result, refused};
use crate::work::{Manner, perform};
use carom_scene::{Assets, Recorder, RunOptions, Simulation};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::path::PathBuf;

/// A mesh's name, its vertices and its faces.
pub type GivenMesh<'py> = (String, Flat<'py>, Flat<'py, u32>);

/// A run's summary and events as JSON, its warnings, and its samples' times and states.
type Report<'py> = (String, Vec<String>, Vec<String>, Vec<f64>, Array<'py>);

pub fn assets_of(meshes: &[GivenMesh]) -> Result<Assets> {
    let mut assets = Assets::default();
    for (name, vertices, faces) in meshes {
        assets.add_mesh(name, &rows(vertices)?, &rows(faces)?)?;
    }
    Ok(assets)
}

pub fn parse(document: &str) -> Result<serde_json::Value> {
    serde_json::from_str(document).map_err(refused)
}

#[pyclass(frozen, module = "carom._native")]
pub struct Scene(pub carom_scene::Scene);

#[pymethods]
impl Scene {
    /// The scene in the file at `path`, or else `document`, whose files are in the folder at `path`.
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        document: Option<&str>,
        meshes: Vec<GivenMesh>,
        files: Vec<(PathBuf, PyBackedBytes)>,
    ) -> Result<Self> {
        let mut assets = assets_of(&meshes)?;
        files.into_iter().for_each(|(path, bytes)| assets.add_file(path, bytes.to_vec()));
        py.detach(|| {
            Ok(Self(match document {
                Some(document) => carom_scene::Scene::from_json(&parse(document)?, &path, assets)?,
                None => carom_scene::Scene::open_with(&path, assets)?,
            }))
        })
    }

    /// A copy with these values set, and its shapes built.
    fn changed(&self, py: Python, changes: Vec<(String, String)>) -> Result<Self> {
        perform(py, |_| {
            let mut scene = self.0.clone();
            changes.iter().try_for_each(|(key, value)| scene.set(key, value))?;
            // What is wrong shows when the scene is started, unless a batch's cases put it right.
            let _ = scene.prepare();
            Ok(Self(scene))
        })
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files()
    }

    fn layers(&self, py: Python) -> Result<Vec<String>> {
        perform(py, |_| Ok(self.0.layers()?))
    }

    /// Runs the scene, and gives the bytes of its picture.
    fn plot(&self, py: Python, as_png: bool) -> Result<Vec<u8>> {
        perform(py, |watch| {
            let plot = self.0.start()?.plot(watch)?;
            Ok(if as_png { plot.png()? } else { plot.svg().into_bytes() })
        })
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        fps: Option<f64>,
        events: bool,
        verify: bool,
        manner: Manner,
    ) -> Result<Report<'py>> {
        let mut notes = Notes { wants_events: events, ..Notes::default() };
        let simulation = manner.perform(py, |watch| {
            let mut simulation = self.0.start()?;
            simulation.run(RunOptions { fps, verify }, &mut [&mut notes], watch)?;
            Ok(simulation)
        })?;
        let warnings = simulation.warnings().to_vec();
        let mut summary = serde_json::json!(simulation.summary());
        if let Some(outcome) = simulation.outcome() {
            summary["shot"]["story"] = outcome.to_string().into();
        }
        Ok((summary.to_string(), notes.events, warnings, notes.times, flattened(py, notes.states)))
    }
}

/// What is kept of a run as it goes.
#[derive(Default)]
struct Notes {
    wants_events: bool,
    events: Vec<String>,
    times: Vec<f64>,
    /// For each time, a row for each body that isn't static. It is NaN once the body has left play.
    states: Vec<[f64; 13]>,
}

impl Recorder for Notes {
    fn sample(&mut self, simulation: &Simulation, time: f64) -> carom_scene::Result<()> {
        let in_play = simulation.states_at(time).collect::<carom_scene::Result<Vec<_>>>()?;
        let mut in_play = in_play.iter().peekable();
        let no_room = |_| carom_scene::Error::failure("the trajectory doesn't fit in memory; lower fps");
        self.states.try_reserve(simulation.actors().len()).map_err(no_room)?;
        self.states.extend(simulation.movers().map(|(mover, _)| {
            in_play.next_if(|(actor, _)| actor.id == mover.id).map_or([f64::NAN; 13], |(_, state)| state_row(state))
        }));
        self.times.push(time);
        Ok(())
    }

    fn stepped(&mut self, simulation: &Simulation) -> carom_scene::Result<()> {
        if self.wants_events {
            self.events.extend(simulation.events().filter_map(|event| serde_json::to_string(&event).ok()));
        }
        Ok(())
    }
}
