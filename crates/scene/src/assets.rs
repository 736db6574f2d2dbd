//! The files that a scene names, each read once.

use carom_io::{Result, Warned, text};
use carom_mesh_files::{Soup, read_soup};
use carom_urdf::{Files, Model, is_robot_file};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Where a scene's meshes and pictures come from: the disk, but for those that are given here.
#[derive(Debug, Default)]
pub struct Assets {
    /// What the names in the scene are relative to.
    pub(crate) folder: PathBuf,
    given_files: BTreeMap<PathBuf, Vec<u8>>,
    given_meshes: BTreeMap<String, Arc<Soup>>,
    soups: Mutex<BTreeMap<PathBuf, Warned<Arc<Soup>>>>,
    /// By the paths of a URDF file and its SRDF.
    robots: Mutex<BTreeMap<RobotFiles, Arc<Model>>>,
    /// A hash of each file that has been read.
    digests: Mutex<BTreeMap<PathBuf, u128>>,
}

type RobotFiles = (PathBuf, Option<PathBuf>);

impl Files for Assets {
    fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.bytes(path)
    }

    fn given(&self) -> Vec<&Path> {
        self.given_files.keys().map(PathBuf::as_path).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Assets {
    /// Stands in for the file at a path that [`Scene::files`](crate::Scene::files) gave, as on another machine.
    pub fn add_file(&mut self, path: impl Into<PathBuf>, bytes: Vec<u8>) {
        self.given_files.insert(path.into(), bytes);
    }

    /// Gives the mesh that `file = name` means. A hull needs no faces.
    pub fn add_mesh(&mut self, name: &str, vertices: &[[f64; 3]], faces: &[[u32; 3]]) -> Result<()> {
        self.given_meshes.insert(name.into(), Arc::new(Soup::new(vertices, faces)?));
        Ok(())
    }

    /// A scene that was written on Windows finds its files elsewhere too.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        let name = name.replace('\\', "/");
        // A path that begins with a drive is absolute, also on a cluster's worker that was sent the file by that name.
        let has_drive = matches!(name.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        if has_drive { name.into() } else { self.folder.join(name) }
    }

    /// The bytes of a file, which isn't counted among those that the scene names.
    pub(crate) fn peek(&self, path: &Path) -> Result<Vec<u8>> {
        self.given_files.get(path).map_or_else(|| text::read_bytes(path), |bytes| Ok(bytes.clone()))
    }

    pub(crate) fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = self.peek(path)?;
        lock(&self.digests).insert(path.to_owned(), carom_io::digest(&bytes));
        Ok(bytes)
    }

    pub(crate) fn soup(&self, name: &str) -> Result<Arc<Soup>> {
        let path = self.path(name);
        if let Some(soup) = self.given_meshes.get(name).or(lock(&self.soups).get(&path).map(|read| &read.value)) {
            return Ok(soup.clone());
        }
        let Warned { value, warnings } = read_soup(&path, &|path| self.bytes(path))?;
        let soup = Arc::new(value);
        lock(&self.soups).insert(path, Warned { value: soup.clone(), warnings });
        Ok(soup)
    }

    pub(crate) fn robot(&self, urdf: &str, srdf: Option<&str>) -> Result<Arc<Model>> {
        let files = (self.path(urdf), srdf.map(|name| self.path(name)));
        if let Some(model) = lock(&self.robots).get(&files) {
            return Ok(model.clone());
        }
        let model = Arc::new(Model::read(&files.0, files.1.as_deref(), self)?);
        lock(&self.robots).insert(files, model.clone());
        Ok(model)
    }

    /// What was odd about the meshes that have been read.
    pub(crate) fn warnings(&self) -> Vec<String> {
        lock(&self.soups).values().flat_map(|read| read.warnings.clone()).collect()
    }

    /// Counts a file among those that have been read, without building anything. What is wrong with it shows when it is used.
    pub(crate) fn note(&self, name: &str) {
        let path = self.path(name);
        if ["gltf", "glb"].contains(&text::extension(&path).as_str()) {
            // It may name other files.
            let _ = self.soup(name);
        } else if is_robot_file(&path) {
            let _ = self.robot(name, None);
        } else if !lock(&self.digests).contains_key(&path) {
            let _ = self.bytes(&path);
        }
    }

    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        lock(&self.digests).keys().cloned().collect()
    }

    /// A hash of all that has been read or given, which is the same wherever the files are.
    pub(crate) fn digest(&self) -> u128 {
        let mut bytes: Vec<u8> = lock(&self.digests).values().flat_map(|digest| digest.to_le_bytes()).collect();
        for soup in self.given_meshes.values() {
            bytes.extend(soup.vertices.iter().flatten().flat_map(|x| x.to_le_bytes()));
            bytes.extend(soup.faces.iter().flatten().flat_map(|index| index.to_le_bytes()));
        }
        carom_io::digest(&bytes)
    }
}
