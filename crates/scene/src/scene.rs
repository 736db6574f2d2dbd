//! A scene that has been read and checked, and can be changed and started any number of times.

use crate::build::{self, Racked, Shelf};
use crate::description::{Description, check_version};
use crate::error::refuse;
use crate::setting::{Key, Value, parse_json, parse_toml};
use crate::{Assets, Error, Result, Simulation, mesh, text};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// The description of a world and of a run. A clone shares the meshes and shapes.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) description: Description,
    pub(crate) assets: Arc<Assets>,
    pub(crate) shelf: Arc<Shelf>,
    pub(crate) racked: Option<Arc<Racked>>,
    /// The keys that have been set.
    pub(crate) changes: Vec<String>,
    file: Option<PathBuf>,
    /// A hash of the description's values.
    digest: u128,
    read_seconds: f64,
}

/// Whether a file's name is that of a scene.
pub fn is_scene_file(path: &Path) -> bool {
    ["toml", "json"].contains(&text::extension(path).as_str())
}

impl Scene {
    /// Reads a TOML file, or a JSON file by its extension. The files that it names are read when it is first built.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), Assets::default())
    }

    /// As [`Self::open`], with some files or meshes given in memory.
    pub fn open_with(path: &Path, assets: Assets) -> Result<Self> {
        let began = Instant::now();
        let read = || {
            let bytes = assets.peek(path)?;
            if mesh::is_mesh_file(path) {
                refuse!("this is a mesh, not a scene; a body can have it as {{ type = \"mesh\", file = \"...\" }}");
            }
            let text = text::decode(bytes)?;
            let is_json = text::extension(path) == "json" || !is_scene_file(path) && text.trim_start().starts_with('{');
            let document = if is_json { parse_json(&text) } else { parse_toml(&text) }?;
            Self::of(&document, path.parent().unwrap_or(path), assets)
        };
        let scene = read().map_err(|error| error.in_file(path))?;
        Ok(Self { file: Some(path.into()), read_seconds: began.elapsed().as_secs_f64(), ..scene })
    }

    /// A scene from the value that its JSON file would have. The files that it names are relative to `folder`.
    pub fn from_json(document: &serde_json::Value, folder: &Path, assets: Assets) -> Result<Self> {
        Self::of(&Value::of_json(document, 0)?, folder, assets)
    }

    fn of(document: &Value, folder: &Path, mut assets: Assets) -> Result<Self> {
        assets.folder = folder.into();
        Ok(Self {
            description: Description::of(document)?,
            assets: Arc::new(assets),
            shelf: Arc::default(),
            racked: None,
            changes: Vec::new(),
            file: None,
            digest: document.digest(),
            read_seconds: 0.0,
        })
    }

    /// Changes the value at a key such as `bodies.ball.velocity`, to text such as `1,0,0`, or any value in TOML or JSON.
    ///
    /// After an error the scene is as it was.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let typed = Value::typed(value).map_err(|error| error.within(key))?;
        let mut description = self.description.clone();
        Key::resolve(key, &mut description)?.assign(&mut description, &typed)?;
        check_version(description.version)?;
        self.description = description;
        self.digest = crate::chain(self.digest, crate::digest(format!("{key}={value}").as_bytes()));
        self.changes.push(key.into());
        Ok(())
    }

    /// Reads the files that the scene names and builds its shapes and its table, so that no later start has to.
    pub fn prepare(&mut self) -> Result<()> {
        let fresh = build::shapes(self).map_err(|error| self.blame(error))?;
        Arc::make_mut(&mut self.shelf).extend(fresh);
        self.racked = Racked::of(&self.description).map_err(|error| self.blame(error))?.map(Arc::new);
        Ok(())
    }

    /// The scene's own file, if it has one, and all that it has read. That is every file once it is prepared or started.
    pub fn files(&self) -> Vec<PathBuf> {
        self.file.iter().cloned().chain(self.assets.paths()).collect()
    }

    /// Builds the world, at time 0.
    pub fn start(&self) -> Result<Simulation> {
        let began = Instant::now();
        let mut simulation = build::simulation(self, &self.description).map_err(|error| self.blame(error))?;
        simulation.warnings.splice(..0, self.assets.warnings());
        simulation.setup_seconds = self.read_seconds + began.elapsed().as_secs_f64();
        Ok(simulation)
    }

    /// The scene's table with its balls set out, before any shot, if it has one.
    pub fn position(&self) -> Result<Option<carom_billiards::Position>> {
        Ok(Racked::of(&self.description).map_err(|error| self.blame(error))?.map(|racked| racked.position))
    }

    /// Names the scene's file in an error.
    pub(crate) fn blame(&self, error: Error) -> Error {
        self.file.iter().fold(error, |error, file| error.in_file(file))
    }

    /// A hash of the values and of the files that have been read.
    pub(crate) fn digest(&self) -> u128 {
        crate::chain(self.digest, self.assets.digest())
    }
}
