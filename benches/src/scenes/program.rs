//! The engines as programs. Each run is a new process, so that its peak memory is its own.

use crate::timing::median;
use anyhow::{Context, Result, ensure};
use carom_trial::{Job, Report, State};
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A program that runs a [`Job`].
pub struct Program {
    pub name: String,
    path: PathBuf,
    arguments: Vec<String>,
}

impl Program {
    /// This very program.
    pub fn carom(threads: u32) -> Result<Self> {
        let name = if threads == 1 { "Carom".into() } else { format!("Carom, {threads} threads") };
        Ok(Self { name, path: env::current_exe()?, arguments: vec!["trial".into(), threads.to_string()] })
    }

    /// Builds Rapier's side for this processor.
    pub fn rapier() -> Result<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("rapier");
        let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--locked", "--profile", "fastest", "--target-dir", "target"])
            .current_dir(&folder)
            .env("RUSTFLAGS", "-C target-cpu=native")
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .status()
            .with_context(|| format!("cannot run cargo in {}", folder.display()))?;
        ensure!(status.success(), "Rapier's side did not build");
        Ok(Self { name: "Rapier".into(), path: folder.join("target/fastest/carom-rapier"), arguments: Vec::new() })
    }

    fn run(&self, job: &Job, runs: &mut Runs) -> Result<()> {
        let mut command = Command::new(&self.path);
        let output =
            command.args(&self.arguments).arg(serde_json::to_string(job)?).stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "it ended with {}", output.status);
        let mut lines = str::from_utf8(&output.stdout)?.lines();
        runs.reports.push(serde_json::from_str(lines.next_back().context("it printed nothing")?)?);
        for line in lines {
            runs.samples.push(serde_json::from_str(line).context("a sample has a state that isn't finite")?);
        }
        Ok(())
    }
}

/// What the rounds of one program on one job gave.
#[derive(Default)]
pub struct Runs {
    pub reports: Vec<Report>,
    /// From the first round.
    pub samples: Vec<Vec<State>>,
}

impl Runs {
    /// The median of a figure over the rounds.
    pub fn median(&self, figure: impl Fn(&Report) -> f64) -> f64 {
        median(self.reports.iter().map(figure).collect())
    }

    /// The median over the rounds of a figure divided by the other side's from the same round.
    pub fn over(&self, other: &Self, figure: impl Fn(&Report) -> f64) -> f64 {
        median(self.reports.iter().zip(&other.reports).map(|(ours, theirs)| figure(ours) / figure(theirs)).collect())
    }

    /// The median peak memory, in MB. It is NaN where the system doesn't tell.
    pub fn megabytes(&self) -> f64 {
        self.median(|report| report.peak_memory.unwrap_or(f64::NAN)) / 1e6
    }
}

/// Runs each program on its job. They take turns, so that a slow spell falls on all of them alike.
pub fn take_turns(rounds: u32, entries: &[(&Program, &Job)]) -> Result<Vec<Runs>> {
    let mut all: Vec<Runs> = entries.iter().map(|_| Runs::default()).collect();
    for round in 1..=rounds {
        for (&(program, job), runs) in entries.iter().zip(&mut all) {
            let title = format!("{} at scale {}: {}", job.scene, job.scale, program.name);
            eprintln!("{title}, round {round} of {rounds}");
            let job = Job { samples: if round == 1 { job.samples } else { 0 }, ..job.clone() };
            program.run(&job, runs).context(title)?;
        }
    }
    Ok(all)
}
