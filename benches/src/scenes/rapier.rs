//! Carom beside Rapier on whole scenes.

use super::judge::judge;
use super::program::{Program, Runs, take_turns};
use super::{Choice, optional};
use crate::table::{Table, figure};
use anyhow::{Result, ensure};
use carom_trial::{Job, Scene};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    choice: Choice,
    /// Above 1, Carom also runs on this many threads, and must end with the same bits
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    threads: u32,
    /// On how many steps of the first round overlaps and escapes are measured
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// Run Carom only, and don't build Rapier
    #[arg(long)]
    alone: bool,
}

/// All the runs of one scene.
struct Match<'a> {
    name: &'a str,
    scene: Scene,
    /// Carom on one thread, Carom on several if asked for, and Rapier unless left out.
    sides: Vec<Runs>,
}

/// Prints the times, what each side gave up for them, and where Carom's went.
pub fn run(options: &Options) -> Result<()> {
    let mut programs = vec![Program::carom(1)?];
    programs.extend((options.threads > 1).then(|| Program::carom(options.threads)).transpose()?);
    programs.extend((!options.alone).then(Program::rapier).transpose()?);
    let mut matches = Vec::new();
    for name in &options.choice.scenes {
        let job = Job { samples: options.samples, ..options.choice.job(name, 1.0) };
        let entries: Vec<_> = programs.iter().map(|program| (program, &job)).collect();
        matches.push(Match { name, scene: job.scene()?, sides: take_turns(options.choice.rounds, &entries)? });
    }
    println!("{}", options.ratios(&matches));
    println!("{}", options.details(&matches, &programs)?);
    println!("{}", options.stages(&matches));
    for Match { name, sides, .. } in &matches {
        let mut ours = sides[..sides.len() - usize::from(!options.alone)].iter().flat_map(|runs| &runs.reports);
        ensure!(ours.all(|report| report.hash == sides[0].reports[0].hash), "Carom's runs of {name} differ");
    }
    Ok(())
}

impl Options {
    fn ratios(&self, matches: &[Match]) -> Table {
        let gain = format!("Gain on {} threads", self.threads);
        let mut table =
            Table::new(&["Scene", "Bodies", "Carom, ms", "Rapier, ms", "Carom / Rapier", "By CPU time", &gain]);
        for Match { name, scene, sides } in matches {
            let (ours, peer) = (&sides[0], sides.last().filter(|_| !self.alone));
            let time = |runs: &Runs| self.choice.per_step(runs.median(|report| report.seconds));
            table.row([
                name.to_string(),
                scene.movers.len().to_string(),
                time(ours),
                peer.map_or(optional(None), time),
                optional(peer.map(|peer| ours.over(peer, |report| report.seconds))),
                optional(peer.map(|peer| ours.over(peer, |report| report.cpu_seconds))),
                optional((self.threads > 1).then(|| ours.over(&sides[1], |report| report.seconds))),
            ]);
        }
        table
    }

    fn details(&self, matches: &[Match], programs: &[Program]) -> Result<Table> {
        let faults = ["Worst overlap, mm", "Escapes", "Widest joint, mm", "Seen lost, s", "Reported lost, s"];
        let mut table = Table::new(&[&["Scene", "Engine", "ms", "CPU ms"][..], &faults, &["Peak MB", "Hash"]].concat());
        for Match { name, scene, sides } in matches {
            for (program, runs) in programs.iter().zip(sides) {
                let (verdict, first) = (judge(scene, &runs.samples)?, &runs.reports[0]);
                table.row([
                    name.to_string(),
                    program.name.clone(),
                    self.choice.per_step(runs.median(|report| report.seconds)),
                    self.choice.per_step(runs.median(|report| report.cpu_seconds)),
                    format!("{:.2}", 1e3 * verdict.overlap),
                    verdict.escapes.to_string(),
                    optional((!scene.joints.is_empty()).then_some(1e3 * verdict.opening)),
                    figure(first.seen_lost),
                    optional(first.reported_lost),
                    optional(Some(runs.megabytes())),
                    format!("{:016x}", first.hash),
                ]);
            }
        }
        Ok(table)
    }

    fn stages(&self, matches: &[Match]) -> Table {
        let any = &matches[0].sides[0].reports[0];
        let stages = any.stages.iter().map(|(name, _)| format!("{name}, ms"));
        let names: Vec<String> = stages.chain(any.counts.iter().map(|(name, _)| name.clone())).collect();
        let mut table = Table::new(&["Scene"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>());
        for Match { name, sides, .. } in matches {
            let times = (0..any.stages.len()).map(|i| self.choice.per_step(sides[0].median(|it| it.stages[i].1)));
            let counts = sides[0].reports[0].counts.iter().map(|(_, all)| figure(all / f64::from(self.choice.steps)));
            table.row([name.to_string()].into_iter().chain(times).chain(counts));
        }
        table
    }
}
