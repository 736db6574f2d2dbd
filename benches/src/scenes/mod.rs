//! Benchmarks of whole scenes.

pub mod engine;
mod idle;
mod judge;
mod program;
pub mod rapier;
pub mod scaling;

use crate::table::figure;
use carom_trial::{Job, SCENES};

/// Which scenes to run, and for how long.
#[derive(clap::Args)]
struct Choice {
    /// The scenes, separated by commas
    #[arg(long, value_delimiter = ',', default_values = SCENES, value_parser = SCENES)]
    scenes: Vec<String>,
    /// How many turns each side takes; the median is shown
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// How many steps of 1/60 s a run takes
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Multiplies the number of bodies
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Chooses the scenes' random parts
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Choice {
    /// A run of a scene at `factor` times the chosen scale, with no samples.
    fn job(&self, scene: &str, factor: f64) -> Job {
        Job { scene: scene.into(), scale: self.scale * factor, seed: self.seed, steps: self.steps, samples: 0 }
    }

    /// A whole run's seconds, as milliseconds a step.
    fn per_step(&self, seconds: f64) -> String {
        figure(1e3 * seconds / f64::from(self.steps))
    }
}

/// A figure, or a dash if there is none.
fn optional(value: Option<f64>) -> String {
    value.filter(|value| value.is_finite()).map_or("-".into(), figure)
}
