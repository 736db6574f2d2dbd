//! A scene that has been read and checked, and can be changed and built any number of times.

use crate::build::{self, Racked, Shelf};
use crate::description::{Description, check_version};
use crate::setting::{Data, Item, Key, Value, parse_json, parse_toml};
use crate::{Assets, Setup};
use carom_io::{Error, Result, refuse, text};
use carom_mesh_files::is_mesh_file;
use carom_urdf::is_robot_file;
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
    changes: Vec<String>,
    file: Option<PathBuf>,
    /// A hash of the description's values.
    digest: u128,
    read_seconds: f64,
}

/// Whether a file's name is that of a scene, or of a robot, which stands for a scene with nothing else.
pub fn is_scene_file(path: &Path) -> bool {
    ["toml", "json"].contains(&text::extension(path).as_str()) || is_robot_file(path)
}

impl Scene {
    /// Reads a TOML file, or a JSON or URDF file by its extension. The files that it names are read when it is first built.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), Assets::default())
    }

    /// As [`Self::open`], with some files or meshes given in memory.
    pub fn open_with(path: &Path, assets: Assets) -> Result<Self> {
        let began = Instant::now();
        let read = || {
            if is_robot_file(path) {
                return Self::of_robot(path, assets);
            }
            let bytes = assets.peek(path)?;
            if is_mesh_file(path) {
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

    fn of_robot(path: &Path, mut assets: Assets) -> Result<Self> {
        let (folder, file) = (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().to_string_lossy());
        assets.folder = folder.into();
        let robot = serde_json::json!({ "name": assets.robot(&file, None)?.name(), "file": file });
        Self::from_json(&serde_json::json!({ "robots": [robot] }), folder, assets)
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
        self.digest = carom_io::chain(self.digest, carom_io::digest(format!("{key}={value}").as_bytes()));
        self.changes.push(key.into());
        Ok(())
    }

    /// Reads the files that the scene names and builds its shapes and its table, so that no later build has to.
    pub fn prepare(&mut self) -> Result<()> {
        let fresh = build::shapes(self).map_err(|error| self.blame(error))?;
        Arc::make_mut(&mut self.shelf).extend(fresh);
        self.racked = Racked::of(&self.description).map_err(|error| self.blame(error))?.map(Arc::new);
        Ok(())
    }

    /// The scene's own file, if it has one, and all that it has read. That is every file once it is prepared or built.
    pub fn files(&self) -> Vec<PathBuf> {
        let named = self.assets.paths().into_iter().filter(|path| Some(path) != self.file.as_ref());
        self.file.iter().cloned().chain(named).collect()
    }

    /// Counts a file among those that have been read, such as one that only some cases of a batch name.
    pub fn note_file(&self, name: &str) {
        self.assets.note(name);
    }

    /// What was odd about the files that have been read.
    pub fn warnings(&self) -> Vec<String> {
        self.assets.warnings()
    }

    /// The keys that have been [set](Self::set).
    pub fn changes(&self) -> &[String] {
        &self.changes
    }

    /// How long it took to read the scene's own file, by the clock.
    pub fn read_seconds(&self) -> f64 {
        self.read_seconds
    }

    /// Whether the scene has a billiard table.
    pub fn has_table(&self) -> bool {
        self.description.table.is_some()
    }

    /// The names of its robots.
    pub fn robots(&self) -> Vec<&str> {
        self.description.robots.iter().filter_map(Item::name).collect()
    }

    /// About how many bytes the bodies of its world take.
    pub fn world_bytes(&self) -> usize {
        (self.description.bodies.len() + self.description.joints.len()) * build::BODY_MEMORY
    }

    /// Follows a key such as `bodies.ball.velocity` once, for [`Self::build_with`]. It adds optional tables on its way.
    pub fn key(&mut self, text: &str) -> Result<Key> {
        Key::resolve(text, &mut self.description)
    }

    /// Builds the world, at time 0.
    pub fn build(&self) -> Result<Setup> {
        build::setup(self, &self.description).map_err(|error| self.blame(error))
    }

    /// Builds the world with other values at some keys. An error doesn't name the scene's file.
    pub fn build_with<'a>(&self, values: impl IntoIterator<Item = (&'a Key, Data<'a>)>) -> Result<Setup> {
        let mut description = self.description.clone();
        for (key, data) in values {
            let value = match &data {
                Data::Typed(text) => Value::typed(text).map_err(|error| error.within(key.text()))?,
                _ => data.into(),
            };
            key.assign(&mut description, &value)?;
        }
        build::setup(self, &description)
    }

    /// The scene's table with its balls set out, before any shot, if it has one.
    pub fn position(&self) -> Result<Option<carom::billiards::Position>> {
        Ok(Racked::of(&self.description).map_err(|error| self.blame(error))?.map(|racked| racked.position))
    }

    /// Names the scene's file in an error.
    pub fn blame(&self, error: Error) -> Error {
        self.file.iter().fold(error, |error, file| error.in_file(file))
    }

    /// A hash of the values and of the files that have been read.
    pub fn digest(&self) -> u128 {
        carom_io::chain(self.digest, self.assets.digest())
    }
}
