//! `carom path`.

use crate::console;
use crate::options::{SceneOptions, Threads};
use carom::robots::{PathChecker, Robot};
use carom_io::Result;
use carom_run::path::{PathReport, check_segments, holding, read_waypoints, robot_name, with_held};
use clap::Args;
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
The robot goes in a straight line in joint space from each row to the next, past the rest of the scene as it starts.
A time is never late, and a miss is certain.

Examples:
  carom path arm.toml --waypoints arm-path.csv
  carom path cell.toml --robot left --waypoints plan.csv --margin 0.01 --hold peg=hand --json";

/// Check a robot's path for the first thing that it hits
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Path {
    #[command(flatten)]
    scene: SceneOptions,
    /// The robot that moves [default: the only one]
    #[arg(long, value_name = "NAME")]
    robot: Option<String>,
    /// A CSV file whose header names joints, with a waypoint on each row
    #[arg(long, value_name = "FILE")]
    waypoints: PathBuf,
    /// Count it as a hit when a link comes this close to something
    #[arg(long, value_name = "METRES", default_value_t = 0.0, allow_hyphen_values = true)]
    margin: f64,
    /// Carry a body with a link, as the two stand at the start
    #[arg(long, value_name = "BODY=LINK", value_parser = holding)]
    hold: Vec<[String; 2]>,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Path {
    pub fn execute(self) -> Result<()> {
        let report = self.threads.install(|| {
            let (began, scene) = (Instant::now(), self.scene.open()?);
            let setup = scene.build()?;
            console::warn(&[scene.warnings(), setup.warnings].concat());
            let (world, name) =
                (&setup.world, robot_name(self.robot.as_deref(), &scene.robots()).map_err(|it| it.within("--robot"))?);
            let robot = with_held(world, Robot::named(world, name)?, name, &self.hold)?;
            let checker = PathChecker::new(world, &robot, self.margin)?;
            let waypoints = console::heed(read_waypoints(&self.waypoints, world, &robot, name)?);
            let segments: Vec<[&[f64]; 2]> = waypoints.array_windows().map(|[from, to]| [&from[..], to]).collect();
            let (setup_seconds, began) = (began.elapsed().as_secs_f64(), Instant::now());
            let hits = console::watched("segments", |watch| check_segments(&checker, &segments, watch))?;
            PathReport::new(world, &hits, [setup_seconds, began.elapsed().as_secs_f64()])
        })?;
        console::report(&report, self.json)
    }
}
