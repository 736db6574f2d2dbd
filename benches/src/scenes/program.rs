//! The engines as programs. Each run is a new process, so that its peak memory is its own.

use crate::timing::median;
use anyhow::{Context, Result, ensure};
use carom_trial::{Job, Report, State};
use std::env;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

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

    /// Returns once the scene is built.
    fn start(&self, job: &Job) -> Result<Run> {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).arg(serde_json::to_string(job)?).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot run {}", self.path.display()))?;
        let output = BufReader::new(child.stdout.take().context("it has no output")?).lines();
        let title = format!("{} at scale {}: {}", job.scene, job.scale, self.name);
        let mut run = Run { title, child, output, lines: Vec::new(), waiting: false };
        run.listen()?;
        Ok(run)
    }
}

/// A program at work. It speaks as [`carom_trial::serve`] says.
struct Run {
    title: String,
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    lines: Vec<String>,
    /// Whether it wants another turn.
    waiting: bool,
}

impl Run {
    fn take_turn(&mut self) -> Result<()> {
        writeln!(self.child.stdin.as_ref().context("it has no input")?)?;
        self.listen()
    }

    fn listen(&mut self) -> Result<()> {
        self.waiting = false;
        for line in &mut self.output {
            let line = line?;
            if line.is_empty() {
                self.waiting = true;
                break;
            }
            self.lines.push(line);
        }
        Ok(())
    }

    fn finish(&mut self, runs: &mut Runs) -> Result<()> {
        let status = self.child.wait()?;
        ensure!(status.success(), "it ended with {status}");
        runs.reports.push(serde_json::from_str(&self.lines.pop().context("it printed nothing")?)?);
        for line in &self.lines {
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

/// Runs each program on its job. They take turns of a few steps, so that a slow spell falls on all of them alike.
pub fn take_turns(rounds: u32, entries: &[(&Program, &Job)]) -> Result<Vec<Runs>> {
    let mut all: Vec<Runs> = entries.iter().map(|_| Runs::default()).collect();
    for round in 1..=rounds {
        let start = |&(program, job): &(&Program, &Job)| {
            program.start(&Job { samples: if round == 1 { job.samples } else { 0 }, ..job.clone() })
        };
        let mut started: Vec<Run> = entries.iter().map(start).collect::<Result<_>>()?;
        started.iter().for_each(|run| eprintln!("{}, round {round} of {rounds}", run.title));
        while started.iter().any(|run| run.waiting) {
            for run in started.iter_mut().filter(|run| run.waiting) {
                run.take_turn().with_context(|| run.title.clone())?;
            }
        }
        for (run, runs) in started.iter_mut().zip(&mut all) {
            run.finish(runs).with_context(|| run.title.clone())?;
        }
    }
    Ok(all)
}
