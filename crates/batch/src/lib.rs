//! One scene, run many times.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod case;
mod columns;
mod ordered;
mod plan;
mod results;
mod shot;
mod spread;
mod summary;

pub use columns::ColumnGroup;
pub use summary::{BatchSummary, Failure};

use carom_io::{Error, ErrorKind, OutputFile, Result, Watch, memory, quoted, refuse};
use carom_run::rows::{DataFrame, Encoding, Layout};
use carom_scene::{Scene, Text};
use ordered::Chunk;
use plan::Plan;
use results::{Record, Results};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};

/// Which cases a batch has, and what its rows say of them.
#[derive(Clone, Debug)]
pub struct BatchOptions {
    /// A table whose header has keys, and whose rows are cases.
    pub cases: Option<Cases>,
    /// Keys, each with a list `1,2,5`, a grid `first:last:count`, `uniform(a,b)`, `normal(mean,sd)`, or for a
    /// rotation `random`.
    pub vary: Vec<(String, String)>,
    /// How many times each combination runs, with fresh draws.
    pub samples: u64,
    /// What the draws come from.
    pub seed: u64,
    /// Which of the cases to run.
    pub shard: Shard,
    /// The most that one case may take by the clock, before it fails.
    pub time_limit: Duration,
    /// The columns that there are beside each body's position and its state.
    pub columns: Vec<ColumnGroup>,
}

impl Default for BatchOptions {
    fn default() -> Self {
        let (shard, time_limit) = (Shard { index: 0, count: 1 }, Duration::from_secs(600));
        Self { cases: None, vary: Vec::new(), samples: 1, seed: 0, shard, time_limit, columns: Vec::new() }
    }
}

/// Where a table of cases is.
#[derive(Clone, Debug)]
pub enum Cases {
    /// In a CSV file.
    File(PathBuf),
    /// In this text.
    Csv(String),
}

/// The cases whose number leaves I when divided by N. It is parsed from `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse())) {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => refuse!("{} is not a shard, which is I/N with I from 0 to N-1", quoted(text)),
        }
    }
}

/// What to do when the output holds results already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Leave them, and fail.
    Refuse,
    /// Keep the whole rows, and add the rest.
    Resume,
    /// Begin again.
    Overwrite,
}

/// A scene and its cases, checked and ready to run on as many threads as the current rayon pool has.
#[derive(Debug)]
pub struct Batch {
    scene: Scene,
    plan: Plan,
    shard: Shard,
    time_limit: Duration,
    /// The bodies that have columns, and the columns that each has before its state.
    names: Vec<Text>,
    groups: Vec<ColumnGroup>,
    /// The joints that have columns.
    joints: Vec<Text>,
    warnings: Vec<String>,
    inputs: Vec<PathBuf>,
    record: Record,
}

impl Batch {
    /// Reads the cases, and builds the scene's shapes once for all of them.
    pub fn new(scene: &Scene, options: &BatchOptions) -> Result<Self> {
        let mut scene = scene.clone();
        let plan = Plan::new(options, &mut scene)?;
        // What is wrong with the scene shows next, unless every case puts it right.
        let _ = scene.prepare();
        let ([names, mut joints], warnings) = case::try_out(&scene, &plan)?;
        plan.file_names().for_each(|name| scene.note_file(&name));
        let warnings = [plan.warnings.clone(), scene.warnings(), warnings].concat();
        let mut inputs = scene.files();
        if let Some(Cases::File(path)) = &options.cases {
            inputs.push(path.clone());
        }
        let BatchOptions { samples, seed, shard, time_limit, .. } = *options;
        let groups = BTreeSet::from_iter(options.columns.iter().copied().chain([ColumnGroup::Position]));
        let groups = Vec::from_iter(groups);
        joints.retain(|_| groups.contains(&ColumnGroup::Joints));
        let record = Record {
            release: env!("CARGO_PKG_VERSION").into(),
            scene: format!("{:032x}", scene.digest()),
            cases: format!("{:032x}", plan.sheet_digest()),
            vary: options.vary.iter().map(|(key, spread)| format!("{key}={spread}").replace(' ', "")).collect(),
            samples,
            seed,
            shard: format!("{}/{}", shard.index, shard.count),
            columns: groups.iter().copied().filter(|&group| group != ColumnGroup::Position).collect(),
        };
        Ok(Self { scene, plan, shard, time_limit, names, groups, joints, warnings, inputs, record })
    }

    /// How many rows there are: one for each case of the shard.
    pub fn len(&self) -> u64 {
        self.plan.cases.saturating_sub(self.shard.index).div_ceil(self.shard.count)
    }

    /// Whether there are more shards than cases, and this one has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Text that is the same for two batches exactly when all that decides their rows is.
    pub fn fingerprint(&self) -> String {
        serde_json::json!(self.record).to_string()
    }

    /// What is odd about the files that were read and about the first case, though it can be built.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every file that the batch reads. See [`Scene::files`].
    pub fn files(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Runs the cases, and writes their rows to a `.csv`, `.jsonl` or `.parquet` file as they finish.
    ///
    /// However it ends, the rows so far stay, and [`Existing::Resume`] adds the rest.
    pub fn write(&self, path: &Path, existing: Existing, watch: &Watch) -> Result<BatchSummary> {
        let began = Instant::now();
        OutputFile::check_distinct([path], &self.inputs)?;
        let layout = self.layout(Encoding::of(path, "")?)?;
        let mut results = Results::open(self, &layout, path, existing)?;
        let mut summary = BatchSummary { version: carom_io::FORMAT_VERSION, kept: results.kept, ..Default::default() };
        let ran = self.run(&layout, summary.kept..self.len(), watch, |chunk| {
            results.append(&chunk.bytes)?;
            summary.count(chunk);
            Ok(())
        });
        let closed = results.close(ran.is_ok());
        ran.and(closed).map_err(|error| self.stopped_short(error, summary.kept + summary.ran))?;
        Ok(BatchSummary { seconds: began.elapsed().as_secs_f64(), ..summary })
    }

    /// Runs the cases of these rows, and gives the rows in memory.
    pub fn collect(&self, rows: Range<u64>, watch: &Watch) -> Result<DataFrame> {
        let layout = self.layout(Encoding::Packed)?;
        let mut frame = DataFrame::new(&layout.columns);
        self.run(&layout, rows.start..rows.end.min(self.len()), watch, |chunk| frame.extend(&chunk.bytes))?;
        Ok(frame)
    }

    fn run(
        &self,
        layout: &Layout,
        rows: Range<u64>,
        watch: &Watch,
        mut take: impl FnMut(Chunk) -> Result<()> + Send,
    ) -> Result<()> {
        // Each thread has a copy of the scene's description, a world and a row.
        let threads = rayon::current_num_threads().min(rows.clone().count());
        memory::check(threads, 3 * self.scene.world_bytes() / 2, format_args!("to run {threads} cases at once"))?;
        watch.begin(rows.end.saturating_sub(rows.start));
        let make = |row, chunk: &mut Chunk| self.run_case(self.case_of(row), layout, watch, chunk);
        ordered::in_order(rows, make, |chunk| {
            watch.advance(chunk.rows);
            take(chunk)
        })
    }

    fn case_of(&self, row: u64) -> u64 {
        self.shard.index + row * self.shard.count
    }

    fn row_alone(&self, layout: &Layout, row: u64) -> Result<Vec<u8>> {
        let mut chunk = Chunk::default();
        self.run_case(self.case_of(row), layout, &Watch::new(), &mut chunk).map(|()| chunk.bytes)
    }

    fn stopped_short(&self, error: Error, done: u64) -> Error {
        if error.kind() == ErrorKind::ClosedPipe {
            return error;
        }
        let cause = format!("{error}; at least {done} of {} cases are saved, and --resume runs the rest", self.len());
        Error::new(error.kind(), cause)
    }
}
