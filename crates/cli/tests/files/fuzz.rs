//! Seeded mutations of good files. Each must be read or be refused as bad input, and none may panic.
//!
//! `CAROM_FUZZ_ROUNDS` makes it longer.

use super::samples::sample;
use super::{DROP, Folder, meshes};
use carom_batch::{Batch, BatchOptions, Cases};
use carom_io::Result;
use carom_mesh_files::{MeshReport, read_mesh};
use carom_run::{Course, Simulation};
use carom_scene::Scene;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

const NUMBERS: &str = "0 -0 1 -1 2 3 0.5 1e-320 1e-30 1e30 -1e30 1e308 1e999 nan inf 255 65536 4294967295 4294967296 \
                       9007199254740993 18446744073709551615 -9223372036854775808";
const SCRAPS: [&str; 20] = [
    "\n", "\r", "\\\n", "\"", "'", ",", ";", ".", "#", "[", "]", "{", "}", "=", "[]", "null", "\u{feff}", "é", "\0",
    "\\u",
];

fn mutate(bytes: &mut Vec<u8>, random: &mut Pcg64) {
    let start = random.random_range(0..=bytes.len());
    let end = (start + random.random_range(0..40)).min(bytes.len());
    let (range, new): (_, Vec<u8>) = match random.random_range(0..10) {
        0 => (start..end, Vec::new()),
        1 => (start..start, bytes[start..end].into()),
        2 => (start..end.min(start + 1), vec![random.random()]),
        3 => (
            start..end.min(start + 4),
            [[0; 4], [255; 4], [0, 0, 128, 127], [1, 0, 0, 0]].choose(random).unwrap().into(),
        ),
        4 => (start..start, SCRAPS.choose(random).unwrap().as_bytes().into()),
        // Most change a number, which gets past the syntax.
        _ => {
            let first = start + bytes[start..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let digits = bytes[first..].iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
            let numbers: Vec<&str> = NUMBERS.split_whitespace().collect();
            (first..first + digits, numbers.choose(random).unwrap().as_bytes().into())
        }
    };
    bytes.splice(range, new);
}

fn fuzz(name: &str, good: &[u8], read: impl Fn(&Path) -> Result<()>) {
    let rounds = std::env::var("CAROM_FUZZ_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    let folder = Folder::new();
    read(&folder.write(name, good)).unwrap();
    for seed in 0..rounds {
        let (mut random, mut bytes) = (Pcg64::seed_from_u64(seed), good.to_vec());
        (0..random.random_range(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&folder.write(name, &bytes))));
        let is_sound = outcome.as_ref().is_ok_and(|read| read.as_ref().err().is_none_or(|error| error.is_bad_input()));
        assert!(is_sound, "{name}, seed {seed}: {outcome:?}\n{}", String::from_utf8_lossy(&bytes));
        std::fs::remove_file(folder.path(name)).unwrap();
    }
}

#[test]
fn meshes() {
    let polygon = "v 0 0 0\nv 3 0 0\nv 3 0 1\nv 1 0 1\nv 1 0 3\nv 0 0 3\nf 2/1 3/1 4/1 5/1 -1/1 1/1\n";
    for (name, bytes) in meshes::every_format().into_iter().chain([("polygon.obj", polygon.into())]) {
        fuzz(name, &bytes, |path| read_mesh(path).map(|mesh| drop(MeshReport::new(&mesh.value).to_string())));
    }
}

#[test]
fn scenes() {
    let json =
        br#"{"world": {"dt": 0.1}, "bodies": [{"name": "a\u00e9", "rotation": [0, 0, 1, 1], "color": "rgb(1 2 3)",
        "shape": {"type": "tiles", "rows": [[1, 0], [2, 1]], "legend": {"2": "ice"}}}], "materials": {"ice": {}}}"#;
    for (name, bytes) in [("a.toml", std::fs::read(sample("scene-1.toml")).unwrap()), ("a.json", json.into())] {
        fuzz(name, &bytes, |path| Simulation::start(&Scene::open(path)?).map(drop));
    }
}

#[test]
fn tables() {
    let scene = Folder::new().scene(DROP);
    fuzz("motions.csv", b"x,y,z,qx,qy,qz,qw\n1,2,3.5,0,0,0,1\n\"4\", 5,6,1,0,0,0\n", |path| {
        Course::read_all(path).map(drop)
    });
    let cases =
        b"world.dt;bodies.ball.position;bodies.ball.rotation.axis.0;world.stop\n0,5;[1, 2, 3];1;rest\n1;4,5,6;0;rest\n";
    fuzz("cases.csv", cases, |path| {
        Batch::new(&scene, &BatchOptions { cases: Some(Cases::File(path.into())), ..Default::default() }).map(drop)
    });
}

#[test]
fn keys_and_spreads() {
    let scene = Folder::new().scene(DROP);
    let lines = b"bodies.ball.velocity.x=0:1:5\nworld.dt=uniform(1,2)\nbodies.ball.shape.radius=normal(1,0.1)\nworld.duration=1,2";
    fuzz("spreads", lines, |path| {
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        let vary =
            text.lines().filter_map(|line| line.split_once('=')).map(|(key, spread)| (key.into(), spread.into()));
        Batch::new(&scene, &BatchOptions { vary: vary.collect(), ..Default::default() }).map(drop)
    });
}
