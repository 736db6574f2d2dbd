//! A kept sample of each version of each format, which must always open.

use super::{DROP, Folder, assert_near, changed, finished};
use carom_batch::{Batch, BatchOptions, Existing};
use carom_io::Watch;
use carom_run::{RunFiles, RunOptions, Simulation};
use carom_scene::Scene;
use serde_json::Value;
use std::f64::consts::PI;
use std::path::{Path, PathBuf};

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

#[test]
fn a_version_1_scene_opens() {
    let simulation = finished(&Scene::open(sample("scene-1.toml")).unwrap()).unwrap();
    let bodies = simulation.summary().bodies;
    assert_eq!(bodies.iter().map(|body| body.name).collect::<Vec<_>>(), ["ball", "crate", "body4", "gate", "fighter"]);
    assert_near([0, 1, 2, 4].map(|place| bodies[place].mass), [2.0, 60.0, 900.0 * 27.0 / 6.0, 200.0 * PI + 900.0]);
    // The ball meets the ice after 0.2 s at 3 m/s, and leaves at the pair's half of that.
    assert_near([bodies[0].position[2], bodies[3].position[0]], [0.6 + 1.5 * 0.3 - 5.0 * 0.3 * 0.3, -9.5]);
    assert!(simulation.warnings().is_empty());
}

/// Whether `now` has every key that `kept` has, with the same text or nearly the same number. Costs and hashes may differ.
fn has_all_of(now: &Value, kept: &Value) -> bool {
    match kept {
        Value::Object(entries) => entries.iter().all(|(key, kept)| {
            now.get(key).is_some_and(|now| key == "hash" || key.ends_with("_seconds") || has_all_of(now, kept))
        }),
        Value::Array(items) => items.iter().enumerate().all(|(place, kept)| has_all_of(&now[place], kept)),
        Value::Number(kept) => now.as_f64().is_some_and(|now| (now - kept.as_f64().unwrap()).abs() < 1e-6),
        _ => now == kept,
    }
}

#[test]
fn version_1_results_keep_their_keys_and_meanings() {
    let folder = Folder::new();
    let scene = folder.scene(DROP);
    let mut simulation = Simulation::start(&scene).unwrap();
    let files = RunFiles {
        trajectory: Some(folder.path("samples.jsonl")),
        events: Some(folder.path("events")),
        ..Default::default()
    };
    simulation.run_to_files(RunOptions { fps: Some(0.8), verify: false }, &files, &Watch::new()).unwrap();
    let options = BatchOptions { vary: vec![("bodies.ball.restitution".into(), "1,2".into())], ..Default::default() };
    Batch::new(&scene, &options).unwrap().write(&folder.path("rows.jsonl"), Existing::Refuse, &Watch::new()).unwrap();

    let lines =
        |name| folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let now = serde_json::json!({
        "run": simulation.summary(),
        "trajectory": lines("samples.jsonl"),
        "events": lines("events"),
        "batch": lines("rows.jsonl"),
    });
    let kept = serde_json::from_slice(&std::fs::read(sample("results-1.json")).unwrap()).unwrap();
    assert!(has_all_of(&now, &kept), "{now:#}");
}

/// Made by `carom run scene-1.toml --set world.duration=0.3 --save snapshot-1.bin` in the folder of the samples. Its
/// seal was then broken, as it is for any later engine, so that only its lasting part is ever read.
#[test]
fn a_version_1_snapshot_carries_on() {
    let scene = Scene::open(sample("scene-1.toml")).unwrap();
    let mut simulation = Simulation::load(&scene, &sample("snapshot-1.bin")).unwrap();
    assert_eq!(simulation.world().time(), 0.3);
    simulation.run(RunOptions::default(), &mut [], &Watch::new()).unwrap();
    let unbroken = finished(&scene).unwrap();
    for (loaded, unbroken) in simulation.summary().bodies.iter().zip(unbroken.summary().bodies) {
        assert_near(loaded.position, unbroken.position);
    }
}

/// Made by `carom run pile-1.toml --set world.duration=0.7 --save pile-1.bin`, and unsealed likewise.
#[test]
fn a_version_1_snapshot_of_lasting_contact_carries_on() {
    // That version also slowed the ball's spin by rolling friction while it slid, which shows only once it has stopped sliding.
    let scene = changed(&Scene::open(sample("pile-1.toml")).unwrap(), &[("world.duration", "2")]);
    let mut simulation = Simulation::load(&scene, &sample("pile-1.bin")).unwrap();
    assert!(simulation.world().contacts().count() >= 12);
    simulation.run(RunOptions::default(), &mut [], &Watch::new()).unwrap();
    let unbroken = finished(&scene).unwrap();
    for (loaded, unbroken) in simulation.world().bodies().zip(unbroken.world().bodies()) {
        let [loaded, unbroken] = [loaded, unbroken].map(|body| body.state().pose.position);
        assert!((loaded - unbroken).norm() < 1e-3, "{loaded:?} and {unbroken:?}");
    }
}
