//! The results of a broad set of scenes, bit for bit, so that a change of results is always a chosen one.
//!
//! After such a change, record them anew and commit `hashes.txt` with it:
//!
//! ```sh
//! CAROM_PIN=1 cargo test --test command pinned
//! ```

use carom_testbed::{benchmark, stress};
use carom_trial::{SCENES, Scene};
use rayon::prelude::*;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

/// The shipped scenes that run for longer are cut short here, in seconds.
const LONGEST: f64 = 1.5;

/// A name, the hash of the last state, and the count of impacts on the way.
fn line(name: &str, hash: &str, impacts: u64) -> String {
    format!("{name:<24} {hash} {impacts}")
}

fn shipped(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let duration = text.lines().find_map(|line| line.strip_prefix("duration = ")?.parse::<f64>().ok());
    let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
    command.arg("run").arg(path).args(["--json", "--threads", "1"]);
    if duration.is_some_and(|duration| duration > LONGEST) {
        command.args(["--set", &format!("world.duration={LONGEST}")]);
    }
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    let name = format!("scene {}", path.file_stem().unwrap().display());
    line(&name, result["hash"].as_str().unwrap(), result["impacts"].as_u64().unwrap())
}

fn small_benchmark(name: &str) -> String {
    let scale = match name {
        "rings" => 0.3,
        "wall" | "hail" | "terrain" | "net" => 0.03,
        _ => 0.1,
    };
    let mut world = benchmark::world(&Scene::new(name, scale, 0).unwrap()).unwrap();
    world.step(LONGEST).unwrap();
    line(&format!("benchmark {name}"), &format!("{:016x}", world.hash()), world.impacts())
}

fn stress_scene(seed: u64) -> String {
    let stress::Scene { mut world, duration, .. } = stress::any_scene(seed);
    world.step(duration).unwrap();
    line(&format!("stress {seed}"), &format!("{:016x}", world.hash()), world.impacts())
}

#[test]
fn results_have_the_bits_that_were_recorded() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut scenes: Vec<_> = fs::read_dir(root.join("../../scenes")).unwrap().map(|it| it.unwrap().path()).collect();
    scenes.retain(|path| path.extension().is_some_and(|it| it == "toml"));
    scenes.sort();
    let found: Vec<String> = (scenes.par_iter().map(|path| shipped(path)))
        .chain(SCENES.par_iter().map(|name| small_benchmark(name)))
        .chain((0..80).into_par_iter().map(stress_scene))
        .collect();

    let record = root.join("tests/pinned/hashes.txt");
    if std::env::var_os("CAROM_PIN").is_some() {
        fs::write(&record, found.join("\n") + "\n").unwrap();
    }
    let record = fs::read_to_string(record).unwrap();
    let changed: Vec<_> = found.iter().filter(|line| !record.lines().any(|pinned| pinned == *line)).collect();
    assert!(changed.is_empty(), "these differ from hashes.txt; if that is meant, run with CAROM_PIN=1: {changed:#?}");
    assert_eq!(record.lines().count(), found.len());
}
