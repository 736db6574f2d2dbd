//! `carom fit`.

use crate::console;
use crate::options::{SceneOptions, Threads, assignment, output};
use carom_fit::{FitOptions, TrackSource};
use carom_io::{OutputFile, Result};
use carom_run::PlotFile;
use clap::Args;
use std::path::PathBuf;

const EXAMPLES: &str = "\
The tracks have a trajectory's columns, of which only time, body and what was measured are needed.
A column `case` tells several recordings apart.

Examples:
  carom fit toss.toml --tracks toss.csv --free materials.wood.friction=0:1 --plot fit.svg
  carom fit table.toml --tracks shots.csv --place --free table.rolling_friction=0.002:0.02 \\
      --each balls.cue.velocity.x=-5:5 --each balls.cue.velocity.y=-5:5";

/// Find a scene's values from measured tracks
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Fit {
    #[command(flatten)]
    scene: SceneOptions,
    /// A CSV file of what was measured
    #[arg(long, value_name = "FILE")]
    tracks: PathBuf,
    /// Find a key's value, within these bounds
    #[arg(long, value_name = "KEY=LOW:HIGH", value_parser = bounds, num_args = 1.., required_unless_present = "each")]
    free: Vec<(String, [f64; 2])>,
    /// Find a key's value for each recording by itself
    #[arg(long, value_name = "KEY=LOW:HIGH", value_parser = bounds, num_args = 1..)]
    each: Vec<(String, [f64; 2])>,
    /// Start each body as its recording has it at time 0
    #[arg(long)]
    place: bool,
    /// What the search's draws come from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How widely to search, from 0.1 to 100. The time grows in proportion
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    effort: f64,
    /// Draw the fit over the tracks, in a .svg or .png file
    #[arg(long, value_name = "FILE", value_parser = output())]
    plot: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

fn bounds(text: &str) -> Result<(String, [f64; 2]), &'static str> {
    let (key, range) = assignment(text)?;
    let ends =
        range.split_once(':').and_then(|(low, high)| Some([low.trim().parse().ok()?, high.trim().parse().ok()?]));
    Ok((key, ends.ok_or("its bounds must be two numbers with a colon between them, as in 0:1")?))
}

impl Fit {
    pub fn execute(self) -> Result<()> {
        let Self { free, each, place, seed, effort, .. } = self;
        let (tracks, options) = (TrackSource::File(self.tracks), FitOptions { free, each, place, seed, effort });
        let summary = self.threads.install(|| {
            let fit = carom_fit::Fit::new(&self.scene.open()?, &tracks, &options)?;
            console::warn(fit.warnings());
            OutputFile::check_distinct(self.plot.as_deref(), fit.files())?;
            console::watched("stages", |watch| {
                let file = self.plot.as_deref().map(PlotFile::create).transpose()?;
                let summary = fit.run(watch)?;
                file.into_iter().try_for_each(|file| file.write(&fit.plot(&summary, watch)?))?;
                Ok(summary)
            })
        })?;
        console::warn(&summary.warnings);
        console::report_beside(&summary, self.json, self.plot.as_deref())
    }
}
