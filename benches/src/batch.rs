//! Batches that write their rows, beside a bare loop over the library that plays the same shots and writes nothing.

use crate::billiards::Drill;
use crate::table::{Table, duration, figure};
use crate::timing::{cpu_timed, in_turns, median, on_threads, ratio, timed};
use anyhow::Result;
use carom_batch::{Batch, BatchOptions, Existing};
use carom_io::Watch;
use carom_scene::{Assets, Scene};
use serde_json::json;
use std::path::Path;

/// What to time.
#[derive(clap::Args)]
pub struct Options {
    /// How many turns each side takes
    #[arg(long, default_value_t = 21)]
    rounds: u32,
    /// How many two-ball cases are written to find the peak memory
    #[arg(long, default_value_t = 1_000_000)]
    cases: u32,
}

fn batch(drill: &Drill, cases: u32) -> Result<Batch> {
    let ball = |ball: &carom_billiards::Ball| json!({ "name": ball.name(), "position": ball.location() });
    let mut document = json!({ "table": {}, "shot": { "speed": drill.speed } });
    match drill.name {
        "break" => document["table"]["rack"] = "eight-ball".into(),
        _ => document["balls"] = drill.balls.iter().map(ball).collect(),
    }
    let scene = Scene::from_json(&document, Path::new(""), Assets::default())?;
    let vary = vec![("shot.direction".into(), format!("{}:{}:{cases}", drill.fan[0], drill.fan[1]))];
    Ok(Batch::new(&scene, &BatchOptions { vary, ..BatchOptions::default() })?)
}

fn write(batch: &Batch, path: &Path, threads: usize) -> Result<()> {
    on_threads(threads, || batch.write(path, Existing::Overwrite, &Watch::new()))??;
    Ok(())
}

/// The most memory that this process has had, in megabytes, where the system tells.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

pub fn run(options: &Options) -> Result<()> {
    let (folder, drills) = (tempfile::tempdir()?, Drill::both()?);
    let csv = folder.path().join("rows.csv");
    let mut table = Table::new(&["Shot", "Bare loop", "Batch to CSV", "Share of the bare rate", "Gain on 2 threads"]);
    for drill in &drills {
        let (position, cases) = (drill.position()?, drill.counts[0]);
        let batch = batch(drill, cases)?;
        write(&batch, &csv, 1)?;
        let [bare, written, one, two] = in_turns(
            options.rounds,
            [
                Box::new(|| cpu_timed(|| drill.play(&position, cases))),
                Box::new(|| cpu_timed(|| write(&batch, &csv, 1))),
                Box::new(|| timed(|| write(&batch, &csv, 1)).1),
                Box::new(|| timed(|| write(&batch, &csv, 2)).1),
            ],
        );
        let [bare_case, written_case] =
            [&bare, &written].map(|seconds| duration(median(seconds.clone()) / f64::from(cases)));
        table.row([
            drill.name.into(),
            bare_case,
            written_case,
            format!("{:.0}%", 100.0 * ratio(&bare, &written)),
            figure(ratio(&one, &two)),
        ]);
    }
    println!("{table}");
    for name in ["rows.csv", "rows.parquet"] {
        write(&batch(&drills[0], options.cases)?, &folder.path().join(name), 2)?;
        let peak = peak_megabytes().map_or("unknown".into(), |megabytes| format!("{megabytes:.0} MB"));
        println!("Peak memory after {} pots to {name}: {peak}", options.cases);
    }
    Ok(())
}
