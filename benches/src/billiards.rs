//! Shots on one thread, beside the same shots in pooltool.

use crate::table::{Table as Report, duration, figure};
use crate::timing::{alternate, cpu_timed};
use anyhow::{Context, Result};
use carom_billiards::{Ball, Position, Preset, Rack, Shot, Table};
use serde_json::json;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

/// What to time.
#[derive(clap::Args)]
pub struct Options {
    /// A Python that has pooltool 0.6.0. Without it, only Carom is timed
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
    /// Time only this shot
    #[arg(long, value_parser = ["pot", "break"])]
    only: Option<String>,
    /// How many turns each side takes
    #[arg(long, default_value_t = 5)]
    rounds: u32,
}

/// A position on a 9 ft table, and a fan of level shots through the centre of its cue ball.
pub struct Drill {
    pub name: &'static str,
    pub balls: Vec<Ball>,
    /// Of the stick, in m/s.
    pub speed: f64,
    /// The first and the last, in degrees.
    pub fan: [f64; 2],
    /// How many shots Carom plays in a turn, and how many pooltool does.
    pub counts: [u32; 2],
}

impl Drill {
    /// A cut of about 15 degrees into a corner, and a break of an eight-ball rack.
    pub fn both() -> Result<[Self; 2]> {
        let balls = vec![Ball::new("cue", [0.3, 0.0]), Ball::new("1", [0.9, 0.3])];
        let pot = Self { name: "pot", balls, speed: 1.5, fan: [24.9, 25.3], counts: [20_000, 100] };
        let balls = Table::new(Preset::Pool9ft).rack(Rack::EightBall, Rack::USUAL_GAP, 0)?;
        Ok([pot, Self { name: "break", balls, speed: 8.0, fan: [-0.5, 0.5], counts: [1000, 6] }])
    }

    pub fn position(&self) -> Result<Position> {
        Ok(Position::new(&Table::new(Preset::Pool9ft), &self.balls)?)
    }

    fn directions(&self, count: u32) -> impl Iterator<Item = f64> {
        let [first, last] = self.fan;
        (0..count).map(move |step| first + (last - first) * f64::from(step) / f64::from(count - 1))
    }

    /// Plays each shot on its own copy of the position. Gives the mean numbers of impacts and of balls that dropped.
    pub fn play(&self, position: &Position, count: u32) -> Result<[f64; 2]> {
        let mut totals = [0; 2];
        for direction in self.directions(count) {
            let mut trial = position.clone();
            let outcome = trial.shoot(&Shot::direction(direction, self.speed))?;
            totals = [totals[0] + trial.world().impacts(), totals[1] + outcome.pocketed().count() as u64];
        }
        Ok(totals.map(|total| total as f64 / f64::from(count)))
    }
}

/// The script that plays shots in pooltool. It ends when its input does.
struct Pooltool(Child, BufReader<ChildStdout>);

impl Pooltool {
    fn start(python: &Path) -> Result<Self> {
        let mut command = Command::new(python);
        command.args(["-c", include_str!("../pooltool_shots.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("can't run {}", python.display()))?;
        let answers = BufReader::new(child.stdout.take().context("no output")?);
        Ok(Self(child, answers))
    }

    /// The mean seconds that a shot takes, and the mean number of balls that drop.
    fn play(&mut self, drill: &Drill) -> Result<[f64; 2]> {
        let balls: Vec<_> = drill.balls.iter().map(|ball| (ball.name(), ball.location())).collect();
        let shot = |direction| json!({ "balls": balls, "speed": drill.speed, "direction": direction });
        let shots: Vec<_> = drill.directions(drill.counts[1]).map(shot).collect();
        writeln!(self.0.stdin.as_ref().context("no input")?, "{}", json!(shots))?;
        let mut answer = String::new();
        self.1.read_line(&mut answer)?;
        serde_json::from_str(&answer).context("pooltool gave no answer")
    }
}

pub fn run(options: &Options) -> Result<()> {
    let mut peer = options.python.as_deref().map(Pooltool::start).transpose()?;
    let mut report =
        Report::new(&["Shot", "Impacts", "Balls down", "Carom", "pooltool", "Its balls down", "Times faster"]);
    for drill in Drill::both()?.iter().filter(|drill| options.only.as_ref().is_none_or(|only| only == drill.name)) {
        // The first turn of each warms it up, and has pooltool compile itself.
        let (position, count) = (drill.position()?, drill.counts[0]);
        let [impacts, dropped] = drill.play(&position, count)?;
        let their_dropped = peer.as_mut().map(|peer| peer.play(drill)).transpose()?.map_or(f64::NAN, |it| it[1]);
        let ours = || cpu_timed(|| black_box(drill.play(&position, count))) / f64::from(count);
        let theirs = || peer.as_mut().and_then(|peer| peer.play(drill).ok()).map_or(f64::NAN, |it| it[0]);
        let [ours, theirs] = alternate(options.rounds, [Box::new(ours), Box::new(theirs)]);
        let own = [drill.name.into(), figure(impacts), figure(dropped), duration(ours)];
        let beside = [duration(theirs), figure(their_dropped), figure(theirs / ours)];
        report.row(own.into_iter().chain(beside.map(|cell| if theirs.is_nan() { String::new() } else { cell })));
    }
    print!("{report}");
    Ok(())
}
