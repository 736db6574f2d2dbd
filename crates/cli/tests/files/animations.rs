//! `.glb` trajectories, read back by the `gltf` crate.

use super::Folder;
use carom_io::Watch;
use carom_mesh_files::read_mesh;
use carom_run::{RunFiles, RunOptions, Simulation};
use carom_scene::Scene;
use gltf::animation::util::ReadOutputs;
use std::collections::HashMap;
use std::path::Path;

const TUMBLE: &str = r##"
world = { duration = 1 }
bodies = [
  { name = "floor", shape = { type = "plane" } },
  { name = "crate", shape = { type = "box", size = [1, 2, 3] }, position = [0, 0, 3], angular_velocity = [1, 7, 2] },
  { name = "pill", shape = { type = "capsule", radius = 0.2, length = 1 }, position = [5, 0, 1], velocity = [3, 1, 0] },
]"##;

fn record(scene: &Scene, path: &Path) {
    let files = RunFiles { trajectory: Some(path.into()), ..RunFiles::default() };
    Simulation::start(scene).unwrap().run_to_files(RunOptions::default(), &files, &Watch::new()).unwrap();
}

/// The keys of each body's translation, rotation and scale: a time, and then the value.
type Keys = HashMap<(String, &'static str), Vec<Vec<f32>>>;

fn keys_of_glb(path: &Path) -> Keys {
    let bytes = std::fs::read(path).unwrap();
    let file = gltf::Gltf::from_slice(&bytes).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
    let keys = |channel: gltf::animation::Channel| {
        let reader = channel.reader(|_| file.blob.as_deref());
        let (property, values): (_, Vec<Vec<f32>>) = match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(all) => ("translation", all.map(Vec::from).collect()),
            ReadOutputs::Rotations(all) => ("rotation", all.into_f32().map(Vec::from).collect()),
            ReadOutputs::Scales(all) => ("scale", all.map(Vec::from).collect()),
            ReadOutputs::MorphTargetWeights(_) => panic!("nothing morphs"),
        };
        let node = json["nodes"][channel.target().node().index()]["name"].as_str().unwrap().to_owned();
        let timed = reader.read_inputs().unwrap().zip(values).map(|(time, value)| [vec![time], value].concat());
        ((node, property), timed.collect())
    };
    file.animations().flat_map(|animation| animation.channels()).map(keys).collect()
}

fn keys_of_csv(text: &str) -> Keys {
    let mut keys = Keys::new();
    for cells in text.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        for (property, columns) in [("translation", 2..5), ("rotation", 5..9)] {
            let key = [0].into_iter().chain(columns).map(|column| cells[column].parse::<f64>().unwrap() as f32);
            keys.entry((cells[1].into(), property)).or_default().push(key.collect());
        }
    }
    keys
}

fn both_forms(text: &str) -> [Keys; 2] {
    let folder = Folder::new();
    ["a.glb", "a.csv"].iter().for_each(|name| record(&folder.scene(text), &folder.path(name)));
    [keys_of_glb(&folder.path("a.glb")), keys_of_csv(&folder.read("a.csv"))]
}

#[test]
fn the_keys_are_the_csv_s_poses_in_single_precision() {
    let [glb, csv] = both_forms(TUMBLE);
    assert_eq!(csv[&("crate".into(), "rotation")].len(), 61);
    assert_eq!(glb, csv);
}

#[test]
fn a_pocketed_ball_vanishes_at_the_first_sample_that_it_misses() {
    let [mut glb, csv] = both_forms(
        "table = { preset = 'pool-9ft' }\nshot = { speed = 1, direction = 90 }\n\
         balls = [{ name = 'cue', position = [0, 0.3] }, { name = 'far', position = [-1, 0], velocity = [0.5, 0, 0] }]",
    );
    let gone = csv[&("cue".into(), "translation")].len() as f64 / 60.0;
    assert_eq!(glb.remove(&("cue".into(), "scale")).unwrap(), [[0.0, 1.0, 1.0, 1.0], [gone as f32, 0.0, 0.0, 0.0]]);
    assert_eq!(glb, csv);
}

#[test]
fn shapes_have_their_size_and_place_with_y_up() {
    let folder = Folder::new();
    let body = "{ kind = 'static', shape = { type = 'capsule', radius = 1, length = 4 }, position = [10, 20, 30] }";
    record(&folder.scene(&format!("bodies = [{body}]")), &folder.path("a.glb"));
    let bounds = read_mesh(folder.path("a.glb")).unwrap().value.bounds();
    let found = [bounds.center(), bounds.size()].map(|vector| vector.map(|x| (x * 1e4).round() / 1e4));
    assert_eq!(found.map(<[f64; 3]>::from), [[10.0, 30.0, -20.0], [2.0, 6.0, 2.0]]);
}
