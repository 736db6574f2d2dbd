//! Scenes.

use crate::arrays::{Flat, rows};
use crate::error::{Result, refused};
use crate::names::Names;
use crate::records::Fields;
use crate::run::Played;
use crate::work::{Manner, briefly, launch, perform};
use carom_io::Watch;
use carom_run::{RunOptions, Simulation};
use carom_scene::Assets;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// A mesh's name, its vertices and its faces.
pub type GivenMesh<'py> = (String, Flat<'py>, Flat<'py, u32>);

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

/// Paths as they are spelt. `pathlib` would drop a leading `./`, and the scene would not know the file by that name.
pub fn path_texts(paths: &[PathBuf]) -> Vec<OsString> {
    paths.iter().map(OsString::from).collect()
}

#[pyclass(frozen, module = "carom._native")]
pub struct Scene(pub Arc<carom_scene::Scene>, OnceLock<Arc<Names>>);

#[pymethods]
impl Scene {
    /// The scene in the file at `path`, or else `document`, whose files are in the folder at `path`; with some values set.
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        document: Option<String>,
        meshes: Vec<GivenMesh>,
        files: Vec<(PathBuf, PyBackedBytes)>,
        changes: Vec<(String, String)>,
    ) -> Result<Self> {
        let mut assets = assets_of(&meshes)?;
        files.into_iter().for_each(|(path, bytes)| assets.add_file(path, bytes.to_vec()));
        launch(py, move |_| {
            let scene = match document {
                Some(document) => carom_scene::Scene::from_json(&parse(&document)?, &path, assets)?,
                None => carom_scene::Scene::open_with(&path, assets)?,
            };
            Self::prepared(scene, &changes)
        })
    }

    /// A copy with these values set.
    fn changed(&self, py: Python, changes: Vec<(String, String)>) -> Result<Self> {
        let scene = self.0.clone();
        launch(py, move |_| Self::prepared(Arc::unwrap_or_clone(scene), &changes))
    }

    fn files(&self) -> Vec<OsString> {
        path_texts(&self.0.files())
    }

    fn layers(&self, py: Python) -> Result<Vec<String>> {
        let scene = self.0.clone();
        launch(py, move |_| Ok(scene.layers()?))
    }

    /// Runs the scene, and gives the bytes of its picture.
    fn plot(&self, py: Python, as_png: bool) -> Result<Vec<u8>> {
        let scene = self.0.clone();
        launch(py, move |watch| {
            let plot = Simulation::start(&scene)?.plot(watch)?;
            Ok(if as_png { plot.png()? } else { plot.svg().into_bytes() })
        })
    }

    /// Plays a shot with the scene's balls at these points. Only one with samples can take long.
    fn shoot(&self, py: Python, locations: Vec<[f64; 2]>, shot: &str, fps: Option<f64>) -> Result<Played> {
        let stroke = crate::billiards::stroke(shot)?;
        let play = |watch: &Watch| Played::new(self.0.build_shot(&locations, stroke)?, fps, &self.1, watch);
        if fps.is_some() { perform(py, play) } else { briefly(py, || play(&Watch::new())) }
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        fps: Option<f64>,
        events: bool,
        contacts: bool,
        verify: bool,
        manner: Manner,
    ) -> Result<(Fields<'py>, Vec<String>)> {
        crate::run::run(py, self.0.clone(), RunOptions { fps, verify }, [events, contacts], &manner)
    }
}

impl Scene {
    /// Sets values, and builds the shapes.
    fn prepared(mut scene: carom_scene::Scene, changes: &[(String, String)]) -> Result<Self> {
        changes.iter().try_for_each(|(key, value)| scene.set(key, value))?;
        // What is wrong shows when the scene is started, unless a batch's cases put it right.
        let _ = scene.prepare();
        Ok(Self(Arc::new(scene), OnceLock::new()))
    }
}
