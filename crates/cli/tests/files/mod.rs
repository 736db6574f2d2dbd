//! Scene and mesh files, runs, contacts and batches, through the crates that the command is made of.

mod animations;
mod assemblies;
mod batches;
mod billiards;
mod contacts;
mod fuzz;
mod joints;
mod meshes;
mod robots;
mod runs;
mod samples;
mod scenes;

use carom_io::{Result, Watch};
use carom_run::{RunOptions, Simulation};
use carom_scene::Scene;
use std::path::PathBuf;

/// A ball that falls on a floor, which it meets after 1 s at 10 m/s.
const DROP: &str = r#"[world]
gravity = [0, 0, -10]
duration = 1.5

[[bodies]]
name = "floor"
shape = { type = "plane" }

[[bodies]]
name = "ball"
shape = { type = "sphere", radius = 0.5 }
position = [0, 0, 5.5]
restitution = 0.5
friction = 0
"#;

/// A folder that is removed after the test.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn scene(&self, text: &str) -> Scene {
        Scene::open(self.write("scene.toml", text)).unwrap()
    }
}

fn finished(scene: &Scene) -> Result<Simulation> {
    let mut simulation = Simulation::start(scene)?;
    simulation.run(RunOptions::default(), &mut [], &Watch::new())?;
    Ok(simulation)
}

fn hash(scene: &Scene) -> String {
    finished(scene).unwrap().summary().hash
}

fn changed(scene: &Scene, changes: &[(&str, &str)]) -> Scene {
    let mut scene = scene.clone();
    changes.iter().for_each(|(key, value)| scene.set(key, value).unwrap());
    scene
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], wanted: [f64; N]) {
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-7), "{found:?} is not {wanted:?}");
}

/// Each row of a Parquet file as CSV, by a reader that isn't Carom's.
fn parquet_lines(path: PathBuf) -> Vec<String> {
    use parquet::record::Field;
    let reader = parquet::file::reader::SerializedFileReader::new(std::fs::File::open(path).unwrap()).unwrap();
    let cell = |(_, field): (&String, &Field)| match field {
        Field::Null => String::new(),
        Field::Str(text) => text.clone(),
        Field::Double(number) => serde_json::json!(number).to_string(),
        other => other.to_string(),
    };
    reader.into_iter().map(|row| row.unwrap().get_column_iter().map(cell).collect::<Vec<_>>().join(",")).collect()
}
