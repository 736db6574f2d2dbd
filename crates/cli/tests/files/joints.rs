//! Joints and heightfields in scene files, and the files of their readings.

use super::{Folder, changed, finished, hash};
use carom_io::Watch;
use carom_run::{RunFiles, RunOptions, Simulation};

const HOIST: &str = r#"world = { gravity = [0, 0, -10], duration = 1 }
bodies = [
  { name = "floor", shape = { type = "plane" } },
  { name = "crate", shape = { type = "sphere", radius = 0.5 }, position = [3, 0, 0.5], mass = 3 },
  { name = "load", shape = { type = "box", size = [1, 1, 1] }, position = [0, 0, 2], mass = 2 },
]

[[joints]]
name = "=winch"
type = "slider"
b = "load"
axis = [0, 0, 1]
motor = { velocity = 0.5 }
"#;

#[test]
fn a_bad_joint_is_refused_with_its_line() {
    for (from, to, cause) in [
        ("b = \"load\"", "b = \"lode\"", ":11: "),
        ("b = \"load\"", "b = \"lode\"", "did you mean \"load\"?"),
        ("b = \"load\"", "b = \"load\"\na = \"load\"", "to itself"),
        ("axis = [0, 0, 1]", "axis = [0, 0, 0]", ":12: "),
        ("axis = [0, 0, 1]", "", "axis"),
        ("motor = { velocity = 0.5 }", "limits = [1, -1]", ":13: "),
        ("velocity = 0.5", "velocity = [[1, 0], [0, 1]]", "must rise"),
        ("mass = 2", "mass = 2, inertia = [1, 1, 3]", ":5: "),
        ("mass = 2", "inertia = [1, 1, 1]", "mass"),
    ] {
        let path = Folder::new();
        let scene = carom_scene::Scene::open(path.write("scene.toml", HOIST.replace(from, to)));
        let message = scene.and_then(|scene| Simulation::start(&scene)).err().unwrap().to_string();
        assert!(message.contains(cause), "{to}: {message}");
    }
}

#[test]
fn readings_are_sampled_beside_the_trajectory() {
    let folder = Folder::new();
    let [joints, contacts] = ["joints.csv", "contacts.csv"].map(|name| Some(folder.path(name)));
    let mut simulation = Simulation::start(&folder.scene(HOIST)).unwrap();
    simulation
        .run_to_files(RunOptions::default(), &RunFiles { joints, contacts, ..RunFiles::default() }, &Watch::new())
        .unwrap();
    let last = |name: &str, column: &str| {
        let text = folder.read(name);
        let place = text.lines().next().unwrap().split(',').position(|each| each == column).unwrap();
        text.lines().next_back().unwrap().split(',').nth(place).unwrap().to_owned()
    };
    assert_eq!((folder.read("joints.csv").lines().count(), &*last("joints.csv", "joint")), (62, "\"'=winch\""));
    for (name, column, wanted) in
        [("joints.csv", "position", 0.5), ("joints.csv", "effort", 20.0), ("contacts.csv", "fz", 30.0)]
    {
        assert!((last(name, column).parse::<f64>().unwrap() - wanted).abs() < 1e-3, "{column}");
    }
}

#[test]
fn a_key_reaches_into_a_joint() {
    let scene = Folder::new().scene(&HOIST.replace("name = \"=winch\"", ""));
    let wanted = Folder::new().scene(&HOIST.replace("0.5 }\n", "2, max_force = 30 }\n"));
    let set = changed(&scene, &[("joints.joint0.motor.velocity", "2"), ("joints.joint0.motor.max_force", "30")]);
    assert_eq!(hash(&set), hash(&wanted));
    assert_ne!(hash(&set), hash(&scene));
}

#[test]
fn a_picture_of_any_depth_gives_the_ground_that_its_numbers_do() {
    let folder = Folder::new();
    let height = |shape: &str| {
        let ground = format!("{{ shape = {{ type = 'heightfield', size = [2, 2, 5], {shape} }} }}");
        let simulation = finished(&folder.scene(&format!("bodies = [{ground}]\nworld.duration = 0.1"))).unwrap();
        let hit = simulation.world().query().cast_ray([-0.99, 0.98, 9.0], [0.0, 0.0, -1.0], 20.0).unwrap().unwrap();
        9.0 - hit.distance
    };
    let wanted = height("heights = [[0.2, 0], [0.2, 1]]");
    assert!((wanted - 1.0).abs() < 0.05, "{wanted}");
    for (depth, pixels) in
        [(png::BitDepth::Eight, &[51, 0, 51, 255][..]), (png::BitDepth::Sixteen, &[51, 51, 0, 0, 51, 51, 255, 255])]
    {
        let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("hill.png")).unwrap(), 2, 2);
        encoder.set_depth(depth);
        encoder.write_header().unwrap().write_image_data(pixels).unwrap();
        assert!((height("file = 'hill.png'") - wanted).abs() < 1e-12);
    }
}
