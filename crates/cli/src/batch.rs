//! `carom batch`.

use crate::console;
use crate::options::{SceneOptions, Threads, assignment, output};
use carom_batch::{BatchOptions, Cases, ColumnGroup, Existing, Failure, Shard};
use carom_io::Result;
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
A SPEC is a list 1,2,5, a grid first:last:count, uniform(a,b), normal(mean,sd), or for a rotation, random.
Lists and grids multiply, the last changing fastest.

Examples:
  carom batch break.toml --vary shot.direction=-1:1:21 --vary shot.speed=4,6,8 --output grid.csv
  carom batch break.toml --vary 'shot.direction=normal(0,0.5)' --samples 100000 --output odds.parquet
  carom batch part.toml --vary bodies.part.rotation=random --samples 1000 --columns rotation --output poses.csv
  carom batch break.toml --cases shots.csv --shard 3/16 --output part-3.jsonl --resume";

/// Run a scene many times
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Batch {
    #[command(flatten)]
    scene: SceneOptions,
    /// A CSV file whose header has keys, and whose rows are cases
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Give a key several values, or random ones
    #[arg(long, value_name = "KEY=SPEC", value_parser = assignment)]
    vary: Vec<(String, String)>,
    /// How many times each combination runs, with fresh draws
    #[arg(long, value_name = "N", default_value_t = 1)]
    samples: u64,
    /// What the draws come from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where the rows go: a .csv, .jsonl or .parquet file, or - for CSV on standard output
    #[arg(long, short, value_name = "FILE", value_parser = output())]
    output: PathBuf,
    /// More columns, with commas between: each body's rotation (qx to qw), velocity (vx to wz) or contacts (fx to fz),
    /// the joints, or shot for more of what the balls did
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    columns: Vec<ColumnGroup>,
    /// Run only the cases whose number leaves I when divided by N
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    shard: Shard,
    /// Keep the rows that the output has, and add the rest
    #[arg(long)]
    resume: bool,
    /// Replace the output if it exists
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    /// Fail a case that takes longer than this by the clock; inf for no limit [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    threads: Threads,
    /// Print the closing summary as one JSON object
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0).ok_or("it must be a number above 0")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

impl Batch {
    pub fn execute(self) -> Result<()> {
        let Self { vary, samples, seed, shard, columns, .. } = self;
        let time_limit = self.time_limit.unwrap_or(BatchOptions::default().time_limit);
        let cases = self.cases.map(Cases::File);
        let options = BatchOptions { cases, vary, samples, seed, shard, time_limit, columns };
        let existing = match (self.resume, self.overwrite) {
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        };
        let summary = self.threads.install(|| {
            let batch = carom_batch::Batch::new(&self.scene.open()?, &options)?;
            console::warn(batch.warnings());
            console::watched("cases", |watch| batch.write(&self.output, existing, watch))
        })?;
        if let Some(Failure { case, error, .. }) = &summary.first_failure {
            console::warn(&[format!("{} of the cases failed; the first is case {case}: {error}", summary.failed)]);
        }
        console::report_beside(&summary, self.json, [&*self.output])
    }
}
