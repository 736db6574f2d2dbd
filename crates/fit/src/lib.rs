//! Finds the values of a scene's keys that bring its run closest to measured tracks.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod descent;
mod joint;
mod plot;
mod report;
mod search;
mod tracks;
mod trial;

pub use report::{FitSummary, FittedCase};

use carom_io::{Error, Result, Sheet, Watch, quoted, refuse, text};
use carom_run::Simulation;
use carom_scene::Scene;
use descent::sum_of_squares;
use joint::Joint;
use rand::{RngExt, SeedableRng};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use tracks::Tracks;
use trial::{Trial, Unknown};

/// How many points are tried in the search for one at which the scene can be built.
const FIRST_TRIES: usize = 200;
/// A value this near to a bound, as a share of its range, has most likely been stopped by it.
const AT_BOUND: f64 = 1e-3;

/// Where the measured tracks are.
#[derive(Clone, Debug)]
pub enum TrackSource {
    /// In a CSV file.
    File(PathBuf),
    /// In this text.
    Csv(String),
}

/// What is sought, and how hard.
#[derive(Clone, Debug)]
pub struct FitOptions {
    /// The keys that have one value for all the recordings, each with its bounds.
    pub free: Vec<(String, [f64; 2])>,
    /// The keys that have a value for each recording.
    pub each: Vec<(String, [f64; 2])>,
    /// Whether each body starts as its recording has it at time 0.
    pub place: bool,
    /// What the search's draws come from.
    pub seed: u64,
    /// How many points the search follows, over the usual number.
    pub effort: f64,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self { free: Vec::new(), each: Vec::new(), place: false, seed: 0, effort: 1.0 }
    }
}

/// A scene and its tracks, checked and ready to be fitted on as many threads as the current rayon pool has.
#[derive(Debug)]
pub struct Fit {
    trials: Vec<Trial>,
    /// The names of those that are tracked.
    bodies: Vec<String>,
    /// The free keys, and then each recording's own.
    unknowns: Vec<Unknown>,
    options: FitOptions,
    /// A point at which the scene can be built.
    start: Vec<f64>,
    warnings: Vec<String>,
    inputs: Vec<PathBuf>,
}

impl Fit {
    /// Reads the tracks, and checks them and the keys against the scene.
    pub fn new(scene: &Scene, source: &TrackSource, options: &FitOptions) -> Result<Self> {
        if !(0.1..=100.0).contains(&options.effort) {
            refuse!("the effort must be from 0.1 to 100, not {}", options.effort);
        }
        let mut scene = scene.clone();
        let unknowns = unknowns(&mut scene, options)?;
        // What is wrong with the scene shows below, unless the tracks or the values that are sought put it right.
        let _ = scene.prepare();
        let (path, bytes) = match source {
            TrackSource::File(path) => (path.as_path(), text::parse_file(path, Ok)?),
            TrackSource::Csv(text) => (Path::new("tracks"), text.as_bytes().into()),
        };
        let in_tracks = |error: Error| error.in_file(path);
        let mut sheet = Sheet::parse(bytes, &tracks::is_column).map_err(in_tracks)?;
        let Tracks { bodies, recordings, unknown } = Tracks::of(&mut sheet).map_err(in_tracks)?;
        let mut warnings = [scene.warnings(), sheet.warnings(path)].concat();
        let unused = |name| {
            Error::input(format_args!("the column {} is none of a trajectory's, and is passed over", quoted(name)))
        };
        warnings.extend(unknown.iter().map(|name| unused(name).at_line(sheet.header_line).warning(path)));

        let trials = recordings.into_iter().map(|recording| Trial::new(&scene, recording, &bodies, options.place));
        let mut trials = trials.collect::<Result<Vec<_>>>().map_err(in_tracks)?;
        let (start, _) = first_start(&trials[0], &unknowns).map_err(|error| scene.blame(error))?;
        for trial in &mut trials {
            let of_case = |error: Error| in_tracks(error.without_line().at_line(trial.recording.samples[0].line));
            let (_, simulation) = first_start(trial, &unknowns).map_err(of_case)?;
            trial.cast(&simulation, &bodies).map_err(in_tracks)?;
        }
        let inputs = scene.files().into_iter().chain(matches!(source, TrackSource::File(_)).then(|| path.into()));
        let bodies = bodies.into_iter().map(|(name, _)| name).collect();
        Ok(Self { trials, bodies, unknowns, options: options.clone(), start, warnings, inputs: inputs.collect() })
    }

    /// What is odd about the files that were read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every file that the fit reads.
    pub fn files(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Searches. The result depends on the seed, and not on the number of threads.
    pub fn run(&self, watch: &Watch) -> Result<FitSummary> {
        let (Self { trials, unknowns, .. }, shared) = (self, self.options.free.len());
        let FitOptions { effort, seed, .. } = self.options;
        trials.iter().for_each(|trial| trial.runs.store(0, Relaxed));
        let shares = Joint { trials, unknowns, shared, effort, seed, watch }.solve(&self.start);
        watch.check()?;
        let values = |shares: &[f64]| {
            Vec::from_iter(unknowns.iter().zip(shares).map(|(it, &share)| (it.key.text().to_owned(), it.value(share))))
        };
        let (mut cases, mut sum, mut rows) = (Vec::new(), 0.0, 0.0);
        for (trial, shares) in trials.iter().zip(&shares) {
            let errors =
                trial.errors(unknowns, shares, 1.0, watch).ok_or_else(|| trial.failure(unknowns, shares, watch))?;
            let (squares, count) = (sum_of_squares(&errors), trial.recording.samples.len() as f64);
            let (case, values) = (trial.recording.name.clone(), values(shares).split_off(shared));
            cases.push(FittedCase { case, values, rmse: (squares / count).sqrt() });
            (sum, rows) = (sum + squares, rows + count);
        }
        Ok(FitSummary {
            version: carom_io::FORMAT_VERSION,
            values: values(&shares[0][..shared]),
            rmse: (sum / rows).sqrt(),
            warnings: (0..unknowns.len()).filter_map(|place| self.doubt(place, &shares, watch)).collect(),
            runs: trials.iter().map(|trial| trial.runs.load(Relaxed)).sum(),
            cases,
            shares,
        })
    }

    /// Why the value that was found for an unknown may mean little.
    fn doubt(&self, place: usize, shares: &[Vec<f64>], watch: &Watch) -> Option<String> {
        let is_idle = |(trial, shares): (&Trial, &Vec<f64>)| {
            let at = |share: f64| {
                let mut moved = shares.clone();
                moved[place] = share;
                trial.errors(&self.unknowns, &moved, 1.0, watch)
            };
            let found = at(shares[place]);
            at(0.1) == found && at(0.9) == found
        };
        let key = self.unknowns[place].key.text();
        if self.trials.iter().zip(shares).all(is_idle) {
            return Some(format!("{key} changes nothing that was measured, so its value means nothing"));
        }
        let is_stopped = shares.iter().any(|shares| !(AT_BOUND..=1.0 - AT_BOUND).contains(&shares[place]));
        is_stopped.then(|| format!("{key} is at one of its bounds, so a better value may lie beyond it"))
    }
}

fn unknowns(scene: &mut Scene, options: &FitOptions) -> Result<Vec<Unknown>> {
    let mut unknowns: Vec<Unknown> = Vec::new();
    for (key, bounds) in options.free.iter().chain(&options.each) {
        let unknown = Unknown::new(scene, key, *bounds)?;
        if unknowns.iter().any(|earlier| earlier.key.covers(&unknown.key)) {
            return Err(Error::input("it is to be fitted twice").within(unknown.key.text()));
        }
        unknowns.push(unknown);
    }
    if unknowns.is_empty() {
        refuse!("there is nothing to fit; name at least one key, with its bounds");
    }
    Ok(unknowns)
}

/// The middle of the bounds, or else any point at which the scene can be built. An error is that of the middle.
fn first_start(trial: &Trial, unknowns: &[Unknown]) -> Result<(Vec<f64>, Simulation)> {
    let at = |point: Vec<f64>| trial.start(unknowns, &point).map(|simulation| (point, simulation));
    at(vec![0.5; unknowns.len()]).or_else(|error| {
        let mut random = rand_pcg::Pcg64::seed_from_u64(0);
        (0..FIRST_TRIES).find_map(|_| at(unknowns.iter().map(|_| random.random()).collect()).ok()).ok_or(error)
    })
}
