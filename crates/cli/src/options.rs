//! Options that several commands have, and the forms of their values.

use carom_io::{Error, Result};
use carom_scene::Scene;
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use std::path::PathBuf;

#[derive(Args)]
pub struct SceneOptions {
    /// A TOML or JSON scene file, or a URDF file
    pub scene: PathBuf,
    /// Change a value of the scene, such as world.dt=0.01 or bodies.ball.velocity=1,0,0
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

impl SceneOptions {
    pub fn open(&self) -> Result<Scene> {
        let mut scene = Scene::open(&self.scene)?;
        self.set.iter().try_for_each(|(key, value)| scene.set(key, value))?;
        Ok(scene)
    }
}

#[derive(Args)]
pub struct Threads {
    /// How many threads to use, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Does `work` on a pool of this many threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build();
        pool.map_err(|error| Error::failure(format_args!("can't start the threads: {error}; lower --threads")))?
            .install(work)
    }
}

/// The name of a file to write, in which `-` is standard output. The writers know that by its Unix name on every system.
pub fn output() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| if path == *"-" { "/dev/stdout".into() } else { path })
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("it needs an = between the key and its value")?;
    Ok((key.trim().into(), value.trim().into()))
}

/// `N` numbers with commas between them, and perhaps brackets round them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let words = text.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']).split(',');
    let numbers: Option<Vec<f64>> = words.map(|word| word.trim().parse().ok()).collect();
    let example = ["x", "y", "z", "w"][..N].join(",");
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("it must be {N} numbers, as {example}"))
}
