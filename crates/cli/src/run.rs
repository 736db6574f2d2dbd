//! `carom run`.

use crate::console;
use crate::options::{SceneOptions, Threads, output};
use carom_io::{Error, OutputFile, Result};
use carom_run::{RunFiles, RunOptions, Simulation};
use clap::Args;
use std::path::PathBuf;

const EXAMPLES: &str = "\
With - as its FILE, an output goes to standard output in place of the summary: a trajectory as CSV, a plot as SVG.

Examples:
  carom run break.toml --plot break.svg
  carom run chain.toml --trajectory chain.csv --fps 120 --events chain.jsonl
  carom run gripper.toml --contacts --joint-trajectory joints.csv
  carom run bullet.toml --set world.dt=0.5 --set bodies.bullet.velocity.x=3000 --verify --json
  carom run rings.toml --set world.duration=1 --save half.snapshot
  carom run rings.toml --load half.snapshot";

/// Simulate a scene
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    #[command(flatten)]
    scene: SceneOptions,
    /// Write samples of every body that isn't static to a .csv, .jsonl or .parquet file, or a .glb animation
    #[arg(long, value_name = "FILE", value_parser = output())]
    trajectory: Option<PathBuf>,
    /// Write each joint's position, velocity, effort, force and torque at the same samples
    #[arg(long, value_name = "FILE", value_parser = output())]
    joint_trajectory: Option<PathBuf>,
    /// Write the force at each point of lasting contact at the same samples
    #[arg(long, value_name = "FILE", value_parser = output())]
    contact_trajectory: Option<PathBuf>,
    /// List the forces at lasting contacts at the end
    #[arg(long)]
    contacts: bool,
    /// Samples a second [default: 60]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    fps: Option<f64>,
    /// Write impacts and other events as JSON Lines
    #[arg(long, value_name = "FILE", value_parser = output())]
    events: Option<PathBuf>,
    /// Draw the paths, the impacts and where things stop, in a .svg or .png file
    #[arg(long, value_name = "FILE", value_parser = output())]
    plot: Option<PathBuf>,
    /// Check by brute force after every step that nothing has passed into anything, and that joints hold
    #[arg(long)]
    verify: bool,
    /// Write a snapshot of the world at the end
    #[arg(long, value_name = "FILE", value_parser = output())]
    save: Option<PathBuf>,
    /// Carry on from a snapshot of this scene, bit for bit
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let Self { trajectory, joint_trajectory: joints, contact_trajectory: contacts, events, plot, save, .. } = self;
        let files = RunFiles { trajectory, joints, contacts, events, plot, save };
        let options = RunOptions { fps: self.fps, verify: self.verify };
        let simulation = self.threads.install(|| {
            let scene = self.scene.open()?;
            let mut simulation =
                self.load.as_ref().map_or_else(|| Simulation::start(&scene), |path| Simulation::load(&scene, path))?;
            OutputFile::check_distinct(files.paths(), &scene.files())?;
            // A snapshot may replace the one that it carried on from, but nothing else may.
            let others = files.paths().filter(|&path| Some(path) != files.save.as_deref());
            OutputFile::check_distinct(others, self.load.as_slice())?;
            console::warn(simulation.warnings());
            let warned = simulation.warnings().len();
            console::watched("ms", |watch| simulation.run_to_files(options, &files, watch))?;
            console::warn(&simulation.warnings()[warned..]);
            Ok(simulation)
        })?;
        let mut summary = simulation.summary();
        summary.contacts = self.contacts.then(|| simulation.contacts().collect());
        let reported = console::report_beside(&summary, self.json, files.paths());
        summary.verify.filter(|found| found.breaches > 0).map_or(reported, |found| Err(Error::failure(found)))
    }
}
