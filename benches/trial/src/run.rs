//! One timed run, in a process of its own.

use crate::Scene;
use anyhow::Result;
use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use std::array::from_fn;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::time::Instant;

/// The length of a step, in seconds.
pub const STEP: f64 = 1.0 / 60.0;

/// The steps in a turn: few enough to follow a machine's drift, and enough to make light of the cold caches at its start.
const TURN: u32 = 30;

/// What a run needs of an engine.
pub trait Engine: Sized {
    /// A world that is ready to step, with sleeping off.
    fn new(scene: &Scene) -> Result<Self>;

    /// Moves on by [`STEP`].
    fn step(&mut self) -> Result<()>;

    /// The state of each mover, in the scene's order.
    fn states(&self) -> impl Iterator<Item = State>;

    /// Adds what only the engine knows.
    fn annotate(&self, _report: &mut Report) {}
}

/// How a body is at the end of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// In metres.
    pub position: [f64; 3],
    /// A unit quaternion, `[x, y, z, w]`.
    pub rotation: [f64; 4],
    /// In m/s.
    pub velocity: [f64; 3],
}

/// What to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The scene's name.
    pub scene: String,
    /// Its number of bodies, over the usual.
    pub scale: f64,
    /// Chooses its random parts.
    pub seed: u64,
    /// How many steps to take.
    pub steps: u32,
    /// After how many of them, evenly spread and ending with the last, the states are written out.
    pub samples: u32,
}

impl Job {
    /// Builds its scene.
    pub fn scene(&self) -> Result<Scene> {
        Scene::new(&self.scene, self.scale, self.seed)
    }

    fn is_sampled(&self, step: u32) -> bool {
        let due = |steps: u64| steps * u64::from(self.samples) / u64::from(self.steps);
        due(u64::from(step) + 1) > due(u64::from(step))
    }
}

/// What a run measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Wall-clock seconds inside the engine's steps.
    pub seconds: f64,
    /// Processor seconds inside them, over all threads.
    pub cpu_seconds: f64,
    /// The most bytes that the process had resident, where the system tells.
    pub peak_memory: Option<f64>,
    /// How many of them are the program's own code.
    pub code_memory: Option<f64>,
    /// A digest of the last states.
    pub hash: u64,
    /// The seconds by which bodies in free flight were seen to fall behind, summed over the bodies.
    pub seen_lost: f64,
    /// The seconds that the engine says it lost, if it keeps count.
    pub reported_lost: Option<f64>,
    /// The engine's stages, each with its seconds.
    pub stages: Vec<(String, f64)>,
    /// Kinds of work that the engine did, each with its count.
    pub counts: Vec<(String, f64)>,
}

/// Runs a [`Job`] given as JSON. Standard output gets a line of JSON for each sample, a list of [`State`]s, and a last
/// one with the [`Report`].
///
/// Before each turn of steps, and before the report, it writes an empty line and waits for a line on standard input, or
/// for its end. So several programs can take turns.
pub fn serve<E: Engine>(job: &str) -> Result<()> {
    let job: Job = serde_json::from_str(job)?;
    let mut report = Report::default();
    let (mut engine, gravity) = job.scene().and_then(|scene| Ok((E::new(&scene)?, scene.gravity)))?;
    let mut states: Vec<State> = engine.states().collect();
    for step in 0..job.steps {
        if step % TURN == 0 {
            await_turn()?;
        }
        let (cpu, wall) = (ProcessTime::try_now()?, Instant::now());
        engine.step()?;
        report.seconds += wall.elapsed().as_secs_f64();
        report.cpu_seconds += cpu.try_elapsed()?.as_secs_f64();
        for (state, now) in states.iter_mut().zip(engine.states()) {
            report.seen_lost += held_back(&std::mem::replace(state, now), &now, gravity);
        }
        if job.is_sampled(step) {
            print_line(&states)?;
        }
    }
    await_turn()?;
    (report.peak_memory, report.code_memory, report.hash) = (memory("VmHWM:"), memory("RssFile:"), digest(&states));
    engine.annotate(&mut report);
    print_line(&report)
}

fn await_turn() -> io::Result<()> {
    writeln!(io::stdout())?;
    io::stdin().read_line(&mut String::new()).map(drop)
}

fn print_line(value: &impl Serialize) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// The seconds by which a body fell short of its parabola in a step. It is 0 if anything but gravity changed the
/// body's velocity, since its true path is unknown then.
fn held_back(before: &State, after: &State, gravity: [f64; 3]) -> f64 {
    /// In m/s and in metres: well above the rounding of f32 in these scenes.
    const NOISE: f64 = 1e-4;
    let dot = |a: [f64; 3], b: [f64; 3]| (0..3).map(|i| a[i] * b[i]).sum::<f64>();
    let length = |a| dot(a, a).sqrt();
    let kick = from_fn(|i| after.velocity[i] - before.velocity[i] - gravity[i] * STEP);
    let mean = from_fn(|i| 0.5 * (before.velocity[i] + after.velocity[i]));
    let short = dot(from_fn(|i| before.position[i] + mean[i] * STEP - after.position[i]), mean) / length(mean);
    // Euler's rule alone can leave the parabola by this much.
    let drift = 0.5 * length(gravity) * STEP * STEP;
    if length(kick) < NOISE && short > drift + NOISE { (short / length(mean)).min(STEP) } else { 0.0 }
}

fn digest(states: &[State]) -> u64 {
    let mut hasher = DefaultHasher::new();
    let numbers = states.iter().flat_map(|state| state.position.iter().chain(&state.rotation).chain(&state.velocity));
    numbers.for_each(|number| hasher.write_u64(number.to_bits()));
    hasher.finish()
}

/// One of Linux's figures for this process, in bytes. `getrusage` won't do, as its peak starts from the parent's.
fn memory(label: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once(label)?.1.split_whitespace().next()?;
    Some(1024.0 * kibibytes.parse::<f64>().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_body_that_stops_short_with_its_velocity_kept_loses_time() {
        let state = |x, speed| State { position: [x, 0.0, 0.0], velocity: [speed, 0.0, 0.0], ..State::default() };
        let lost = |after| held_back(&state(0.0, 60.0), &after, [0.0; 3]);
        assert_eq!([lost(state(1.0, 60.0)), lost(state(0.25, -60.0))], [0.0; 2]);
        assert!((lost(state(0.25, 60.0)) - 0.75 * STEP).abs() < 1e-15);
        assert_eq!(held_back(&state(0.0, 0.0), &state(0.0, 0.0), [0.0; 3]), 0.0);
    }

    #[test]
    fn samples_are_spread_evenly_and_end_with_the_last_step() {
        let sampled = |steps, samples| {
            let job = Job { scene: String::new(), scale: 1.0, seed: 0, steps, samples };
            (0..steps).filter(|&step| job.is_sampled(step)).collect::<Vec<_>>()
        };
        assert_eq!([sampled(9, 3), sampled(2, 5), sampled(9, 0)], [vec![2, 5, 8], vec![0, 1], vec![]]);
    }
}
