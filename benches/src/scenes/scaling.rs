//! How Carom's time and memory follow the size of a scene. All of it runs on one thread.

use super::engine::Carom;
use super::program::{Program, take_turns};
use super::{Choice, idle, optional};
use crate::table::{Table, figure};
use crate::timing::on_threads;
use anyhow::Result;
use carom_trial::{Engine, Report};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::alloc::System;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[derive(clap::Args)]
pub struct Options {
    /// What to measure; left out, everything
    #[arg(default_values = ["growth", "crowd", "idle", "allocations"])]
    parts: Vec<Part>,
    #[command(flatten)]
    choice: Choice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// Each scene beside a tenth of it
    Growth,
    /// The peak memory of 102,400 spheres
    Crowd,
    /// What 10,000 sleeping or static bodies add to a step
    Idle,
    /// Allocations in a step, once a tenth of each scene has run its course
    Allocations,
}

/// Prints a table for each part.
pub fn run(Options { parts, choice }: &Options) -> Result<()> {
    for part in parts {
        let table = match part {
            Part::Growth => growth(choice),
            Part::Crowd => crowd(choice),
            Part::Idle => on_threads(1, || idle::measure(choice))?,
            Part::Allocations => on_threads(1, || allocations(choice))?,
        };
        println!("{}", table?);
    }
    Ok(())
}

fn growth(choice: &Choice) -> Result<Table> {
    let carom = Program::carom(1)?;
    let mut table = Table::new(&["Scene", "Bodies", "CPU ms", "Time for 10x the bodies", "Memory for 10x the bodies"]);
    for name in &choice.scenes {
        let jobs = [0.1, 1.0].map(|factor| choice.job(name, factor));
        let [few, many] = [jobs[0].scene()?.movers.len(), jobs[1].scene()?.movers.len()];
        let runs = take_turns(choice.rounds, &[(&carom, &jobs[0]), (&carom, &jobs[1])])?;
        // Lattices come in whole rows, so the two counts are only about ten to one.
        let tenfold = |cost: fn(&Report) -> f64| runs[1].over(&runs[0], cost) * 10.0 * few as f64 / many as f64;
        let time = |side: usize| choice.per_step(runs[side].median(|report| report.cpu_seconds));
        table.row([
            name.clone(),
            format!("{few} to {many}"),
            format!("{} to {}", time(0), time(1)),
            figure(tenfold(|report| report.cpu_seconds)),
            optional(Some(tenfold(|it| {
                it.peak_memory.zip(it.code_memory).map_or(f64::NAN, |(peak, code)| peak - code)
            }))),
        ]);
    }
    Ok(table)
}

fn crowd(choice: &Choice) -> Result<Table> {
    let job = choice.job("spheres", 10.24);
    let bodies = job.scene()?.movers.len();
    let runs = &take_turns(1, &[(&Program::carom(1)?, &job)])?[0];
    let mut table = Table::new(&["Spheres", "CPU ms", "Peak MB"]);
    table.row([bodies.to_string(), choice.per_step(runs.reports[0].cpu_seconds), optional(Some(runs.megabytes()))]);
    Ok(table)
}

fn allocations(choice: &Choice) -> Result<Table> {
    const COUNTED: usize = 60;
    let mut table = Table::new(&["Scene", "Bodies", "Allocations a step", "Most", "Steps with none"]);
    for name in &choice.scenes {
        let scene = choice.job(name, 0.1).scene()?;
        let mut engine = Carom::new(&scene)?;
        (0..choice.steps).try_for_each(|_| engine.step())?;
        let mut counts = [0; COUNTED];
        for count in &mut counts {
            let region = Region::new(ALLOCATOR);
            engine.step()?;
            *count = region.change().allocations + region.change().reallocations;
        }
        table.row([
            name.clone(),
            scene.movers.len().to_string(),
            figure(counts.iter().sum::<usize>() as f64 / COUNTED as f64),
            counts.into_iter().fold(0, usize::max).to_string(),
            format!("{} of {COUNTED}", counts.iter().filter(|&&count| count == 0).count()),
        ]);
    }
    Ok(table)
}
