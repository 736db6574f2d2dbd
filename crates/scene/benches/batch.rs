//! A batch that writes its rows, beside a bare loop over the library that runs the same cases and writes nothing.

use carom_scene::{Assets, Batch, BatchOptions, Existing, Scene, Watch};
use carom_world::{Body, Material, Settings, Shape, World};
use serde_json::json;
use std::path::Path;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RADIUS: f64 = 0.028575;
const DURATION: f64 = 60.0;
const ROUNDS: usize = 7;

/// The outward normal of the cloth and of each wall, and how far it is from the middle.
const PLANES: [([f64; 3], f64); 5] = [
    ([0.0, 0.0, 1.0], 0.0),
    ([1.0, 0.0, 0.0], 1.27),
    ([-1.0, 0.0, 0.0], 1.27),
    ([0.0, 1.0, 0.0], 0.635),
    ([0.0, -1.0, 0.0], 0.635),
];
/// Friction, restitution, rolling friction and spinning friction.
const CLOTH: [f64; 4] = [0.8, 0.0, 0.01, 0.00036];
const WALL: [f64; 4] = [0.0; 4];
const BALL: [f64; 4] = [0.05, 0.95, 0.0, 0.0];

/// A cue ball, shot at a rack of this many rows.
struct Shot {
    rows: u32,
    speed: f64,
    cases: u32,
}

impl Shot {
    fn spots(&self) -> impl Iterator<Item = [f64; 3]> {
        let spot = |row: u32, place: u32| {
            let pitch = 2.001 * RADIUS;
            [0.635 + f64::from(row) * pitch * 0.75f64.sqrt(), (f64::from(place) - f64::from(row) / 2.0) * pitch, RADIUS]
        };
        let rack = (0..self.rows).flat_map(move |row| (0..=row).map(move |place| spot(row, place)));
        [[-0.635, 0.0, RADIUS]].into_iter().chain(rack)
    }

    fn batch(&self) -> Result<Batch> {
        let body = |shape, position: [f64; 3], [friction, restitution, rolling, spinning]: [f64; 4]| {
            json!({
                "shape": shape, "position": position,
                "friction": friction, "restitution": restitution, "rolling_friction": rolling, "spinning_friction": spinning,
            })
        };
        let planes = PLANES.map(|(normal, away)| {
            let shape = json!({ "type": "plane", "normal": normal });
            body(shape, normal.map(|x| -x * away), if away == 0.0 { CLOTH } else { WALL })
        });
        let balls = self.spots().map(|spot| body(json!({ "type": "sphere", "radius": RADIUS }), spot, BALL));
        let bodies: Vec<_> = planes.into_iter().chain(balls).collect();
        let document = json!({ "world": { "stop": "rest", "duration": DURATION }, "bodies": bodies });
        let mut scene = Scene::from_json(&document, Path::new(""), Assets::default())?;
        scene.set("bodies.body5.velocity.x", &self.speed.to_string())?;
        let vary = vec![("bodies.body5.velocity.y".into(), format!("0:0.0625:{}", self.cases))];
        Ok(Batch::new(&scene, &BatchOptions { vary, ..BatchOptions::default() })?)
    }

    /// Gives the hash of the last case.
    fn bare(&self) -> Result<u64> {
        let made = |[friction, restitution, rolling, spinning]: [f64; 4]| {
            Material::default()
                .friction(friction)
                .restitution(restitution)
                .rolling_friction(rolling)
                .spinning_friction(spinning)
        };
        let mut bodies = Vec::new();
        for (normal, away) in PLANES {
            let plane = Body::stationary(Shape::plane(normal)?).position(normal.map(|x| -x * away));
            bodies.push(plane.material(made(if away == 0.0 { CLOTH } else { WALL })));
        }
        let ball = Body::dynamic(Shape::sphere(RADIUS)?).material(made(BALL));
        bodies.extend(self.spots().map(|spot| ball.clone().position(spot)));
        let mut hash = 0;
        for case in 0..self.cases {
            let mut world = World::new(Settings::default().stop_at_rest(true).history(false))?;
            let aside = 0.0625 * f64::from(case) / f64::from(self.cases - 1);
            bodies[5] = bodies[5].clone().velocity([self.speed, aside, 0.0]);
            bodies.iter().try_for_each(|body| world.add(body.clone()).map(drop))?;
            world.step_to(DURATION)?;
            hash = world.hash();
        }
        Ok(hash)
    }
}

fn seconds_on<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Result<(f64, T)> {
    let (pool, began) = (rayon::ThreadPoolBuilder::new().num_threads(threads).build()?, Instant::now());
    let result = pool.install(work);
    Ok((began.elapsed().as_secs_f64(), result))
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("rows.csv");
    println!("{:10} {:>12} {:>12} {:>14} {:>14}", "", "bare, us", "batch, us", "of bare rate", "on 2 threads");
    for (name, shot) in
        [("two balls", Shot { rows: 1, speed: 1.5, cases: 4000 }), ("break", Shot { rows: 5, speed: 8.0, cases: 200 })]
    {
        let (batch, mut best) = (shot.batch()?, [f64::INFINITY; 3]);
        for _ in 0..ROUNDS {
            let (bare, hash) = seconds_on(1, || shot.bare().map_err(|error| error.to_string()))?;
            best[0] = best[0].min(bare);
            for threads in [1, 2] {
                let (took, written) = seconds_on(threads, || batch.write(&path, Existing::Overwrite, &Watch::new()))?;
                best[threads] = best[threads].min(written.map(|_| took)?);
            }
            let hash = format!("{:016x}", hash?);
            assert!(std::fs::read_to_string(&path)?.lines().last().is_some_and(|row| row.contains(&hash)));
        }
        let [bare, one, two] = best.map(|seconds| seconds * 1e6 / f64::from(shot.cases));
        println!("{name:10} {bare:12.2} {one:12.2} {:13.0}% {:13.2}x", 100.0 * bare / one, one / two);
    }
    Ok(())
}
