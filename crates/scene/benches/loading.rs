//! How the time to load a mesh or a scene grows with its size.

use carom_io::Result;
use carom_scene::Scene;
use std::f64::consts::TAU;
use std::path::Path;
use std::time::Instant;

/// A ring of `triangles`, which is a multiple of 200, as OBJ text.
fn ring(triangles: u32) -> String {
    let (around, across) = (triangles / 200, 100);
    let cells = || (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
    let vertex = |(i, j): (u32, u32)| {
        let (u, v) = (TAU * f64::from(i) / f64::from(around), TAU * f64::from(j) / f64::from(across));
        let reach = 1.0 + 0.3 * v.cos();
        format!("v {:.7} {:.7} {:.7}\n", reach * u.cos(), reach * u.sin(), 0.3 * v.sin())
    };
    let faces = |(i, j): (u32, u32)| {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(p, q)| 1 + (i + p) % around * across + (j + q) % across);
        format!("f {a} {b} {c}\nf {a} {c} {d}\n")
    };
    cells().map(vertex).chain(cells().map(faces)).collect()
}

/// Balls on a grid, as TOML or JSON.
fn balls(count: u32, as_json: bool) -> String {
    let at = |ball: u32| format!("[{}, {}, {}]", ball % 50, ball / 50 % 50, ball / 2500);
    if as_json {
        let body = |ball| format!(r#"{{"shape": {{"type": "sphere", "radius": 0.1}}, "position": {}}}"#, at(ball));
        return format!("{{\"bodies\": [{}]}}", (0..count).map(body).collect::<Vec<_>>().join(",\n"));
    }
    (0..count)
        .map(|ball| format!("[[bodies]]\nshape = {{ type = \"sphere\", radius = 0.1 }}\nposition = {}\n", at(ball)))
        .collect()
}

/// The least of three times to read a scene and build its world, in milliseconds.
fn load(path: &Path, text: &str) -> Result<f64> {
    std::fs::write(path, text)?;
    (0..3).try_fold(f64::INFINITY, |best, _| {
        let began = Instant::now();
        Scene::open(path)?.build().map(|_| best.min(began.elapsed().as_secs_f64() * 1e3))
    })
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    let show = |what: &str, [small, large]: [Result<f64>; 2]| {
        let (small, large) = (small?, large?);
        println!("{what:40} {small:8.1} ms {large:8.1} ms {:6.1}x", large / small);
        Result::Ok(())
    };
    let mesh = |triangles| {
        std::fs::write(path("ring.obj"), ring(triangles))?;
        load(&path("ring.toml"), "[[bodies]]\nshape = { type = \"mesh\", file = \"ring.obj\" }")
    };
    show("100,000 and 1,000,000 triangles, OBJ", [100_000, 1_000_000].map(mesh))?;
    show(
        "10,000 and 100,000 bodies, TOML",
        [10_000, 100_000].map(|count| load(&path("a.toml"), &balls(count, false))),
    )?;
    show("10,000 and 100,000 bodies, JSON", [10_000, 100_000].map(|count| load(&path("a.json"), &balls(count, true))))
}
