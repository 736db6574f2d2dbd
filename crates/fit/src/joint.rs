//! Values that many recordings share, together with each one's own.
//!
//! The two are found in turn. Each recording's own values get a whole search. The shared ones then go downhill by
//! variable projection: at each step the own values follow them, so a cloth and a stroke that could stand in for each
//! other don't hold each other still.

use crate::descent::{Found, Landscape, descend, differences, sum_of_squares};
use crate::search::{PROBES, STAGES, Search};
use crate::trial::{Trial, Unknown};
use carom_io::Watch;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use std::cell::RefCell;

/// The share of each recording that each round fits. Shared values that are far out spoil the ends most.
const ROUNDS: [f64; 4] = [0.25, 0.5, 1.0, 1.0];
/// The effort of the searches within the rounds, over that of the last one.
const ROUND_EFFORT: f64 = 0.3;
/// How many descents a round has, each with a fresh scale of errors, and how many steps each of them may take.
const DESCENTS: usize = 3;
const SHARED_STEPS: usize = 5;
/// The steps in which a recording's own values follow the shared ones.
const OWN_STEPS: usize = 3;
/// In m²: errors of under a nanometre are all alike.
const LEAST_SCALE: f64 = 1e-18;

pub(crate) struct Joint<'a> {
    pub trials: &'a [Trial],
    /// The first `shared` of them are the same for all the trials.
    pub unknowns: &'a [Unknown],
    pub shared: usize,
    pub effort: f64,
    pub seed: u64,
    pub watch: &'a Watch,
}

impl Joint<'_> {
    /// For each trial, the share of its range that each unknown is found at. `start` is a point that can be run.
    pub fn solve(&self, start: &[f64]) -> Vec<Vec<f64>> {
        let count = self.trials.len();
        if count == 1 || self.shared == self.unknowns.len() {
            return vec![self.search_together(start); count];
        }
        let (mut shared, mut own) = (start[..self.shared].to_vec(), vec![start[self.shared..].to_vec(); count]);
        let rounds = if self.shared == 0 { &[][..] } else { &ROUNDS };
        self.watch.begin((rounds.len() as u64 + 1) * STAGES * count as u64);
        for (round, &horizon) in rounds.iter().enumerate() {
            own = self.search_each(&shared, &own, horizon, ROUND_EFFORT, round + 1);
            for descent in 0..DESCENTS {
                let projection = Projection::new(self, &shared, own, horizon);
                descend(&projection, &shared, SHARED_STEPS, PROBES[(descent + 1) % PROBES.len()]);
                (Found { point: shared, .. }, own) = projection.best.into_inner();
            }
        }
        self.search_each(&shared, &own, 1.0, 1.0, 0).into_iter().map(|own| [&shared[..], &own].concat()).collect()
    }

    fn search_together(&self, start: &[f64]) -> Vec<f64> {
        self.watch.begin(STAGES);
        let errors = |point: &[f64], horizon: f64| {
            let each = self.trials.iter().map(|trial| trial.errors(self.unknowns, point, horizon, self.watch));
            Some(each.collect::<Option<Vec<_>>>()?.concat())
        };
        let search = Search { unknowns: start.len(), effort: self.effort, seed: self.seed };
        search.run(errors, start, || self.watch.advance(1)).point
    }

    fn search_each(&self, shared: &[f64], own: &[Vec<f64>], reach: f64, effort: f64, round: usize) -> Vec<Vec<f64>> {
        let seed = self.seed.wrapping_add(round as u64);
        let search = Search { unknowns: self.unknowns.len() - self.shared, effort: effort * self.effort, seed };
        let of_trial = |(trial, known): (&Trial, &Vec<f64>)| {
            let errors = |own: &[f64], horizon: f64| self.errors(trial, shared, own, horizon.min(reach));
            search.run(errors, known, || self.watch.advance(1)).point
        };
        self.trials.par_iter().zip(own).map(of_trial).collect()
    }

    fn errors(&self, trial: &Trial, shared: &[f64], own: &[f64], horizon: f64) -> Option<Vec<f64>> {
        trial.errors(self.unknowns, &[shared, own].concat(), horizon, self.watch)
    }
}

/// The errors of all the trials as a function of the shared values, with each one's own values fitted to those.
///
/// Each trial's errors are scaled so that their squares add up to Cauchy's loss, at the scale of the median trial. A
/// recording that the model can't follow, such as one with a mistracked ball, then has little say.
struct Projection<'a> {
    joint: &'a Joint<'a>,
    horizon: f64,
    /// The median trial's mean square.
    scale: f64,
    /// The best shared values so far, and the own values that go with them.
    best: RefCell<(Found, Vec<Vec<f64>>)>,
    /// For each trial, how its own values fall as the shared ones rise.
    trends: RefCell<Vec<DMatrix<f64>>>,
}

impl<'a> Projection<'a> {
    fn new(joint: &'a Joint<'a>, shared: &[f64], own: Vec<Vec<f64>>, horizon: f64) -> Self {
        let mean =
            |(trial, own): (&Trial, &Vec<f64>)| mean_square(joint.errors(trial, shared, own, horizon).as_deref());
        let mut means: Vec<_> = joint.trials.par_iter().zip(&own).map(mean).collect();
        means.sort_by(f64::total_cmp);
        let (scale, trends) =
            (means[means.len() / 2].max(LEAST_SCALE), vec![DMatrix::zeros(own[0].len(), shared.len()); own.len()]);
        let best = RefCell::new((Found { point: shared.into(), cost: f64::INFINITY }, own));
        Self { joint, horizon, scale, best, trends: RefCell::new(trends) }
    }
}

fn mean_square(errors: Option<&[f64]>) -> f64 {
    errors.map_or(f64::INFINITY, |errors| sum_of_squares(errors) / errors.len() as f64)
}

/// What a trial's errors are multiplied by, and what their slopes are for the gradient to be that of the loss.
fn weights(errors: &[f64], scale: f64) -> [f64; 2] {
    let (ratio, unit) = ((mean_square(Some(errors)) / scale).max(1e-12), (scale * errors.len() as f64).sqrt().recip());
    let shrunk = (libm::log1p(ratio) / ratio).sqrt();
    [unit * shrunk, unit / ((1.0 + ratio) * shrunk)]
}

impl Landscape for Projection<'_> {
    fn errors(&self, shared: &[f64]) -> Option<Vec<f64>> {
        let (&Self { joint, horizon, scale, .. }, (best, own)) = (self, self.best.borrow().clone());
        let moved = DVector::from_column_slice(shared) - DVector::from_vec(best.point);
        let follow = |((trial, own), trend): ((&Trial, Vec<f64>), &DMatrix<f64>)| {
            let errors = |own: &[f64]| joint.errors(trial, shared, own, horizon);
            let foreseen =
                Vec::from_iter(own.iter().zip(&(trend * &moved)).map(|(own, fall)| (own - fall).clamp(0.0, 1.0)));
            let is_better = mean_square(errors(&foreseen).as_deref()) < mean_square(errors(&own).as_deref());
            let own = descend(&errors, if is_better { &foreseen } else { &own }, OWN_STEPS, PROBES[0]).point;
            let errors = errors(&own)?;
            let [weight, _] = weights(&errors, scale);
            Some((Vec::from_iter(errors.iter().map(|error| error * weight)), own))
        };
        let each: Option<Vec<_>> = joint.trials.par_iter().zip(own).zip(&*self.trends.borrow()).map(follow).collect();
        let (errors, own): (Vec<_>, Vec<_>) = each?.into_iter().unzip();
        let errors = errors.concat();
        let found = Found { point: shared.into(), cost: sum_of_squares(&errors) };
        if found.cost < best.cost {
            self.best.replace((found, own));
        }
        Some(errors)
    }

    /// Kaufman's approximation: the slopes along the shared axes, less what the own values could make up for.
    /// Slopes are only asked for at the best point so far.
    fn slopes(&self, shared: &[f64], errors: &[f64], step: f64) -> DMatrix<f64> {
        let (&Self { joint, horizon, scale, .. }, own) = (self, self.best.borrow().1.clone());
        let block = |(trial, own): (&Trial, Vec<f64>)| {
            let errors = joint.errors(trial, shared, &own, horizon)?;
            let along_shared =
                differences(|shared| joint.errors(trial, shared, &own, horizon), shared, &errors, step, true);
            let along_own =
                differences(|own| joint.errors(trial, shared, own, horizon), &own, &errors, PROBES[0], true);
            let mut normal = along_own.tr_mul(&along_own);
            // An own value that changes nothing would make it singular.
            let ridge = 1e-12 * normal.trace() + f64::MIN_POSITIVE;
            normal.set_diagonal(&normal.diagonal().add_scalar(ridge));
            let trend = normal.cholesky()?.solve(&along_own.tr_mul(&along_shared));
            Some(((along_shared - along_own * &trend) * weights(&errors, scale)[1], trend))
        };
        let blocks: Option<Vec<_>> = joint.trials.par_iter().zip(own).map(block).collect();
        let (mut slopes, mut row) = (DMatrix::zeros(errors.len(), shared.len()), 0);
        for ((block, trend), kept) in blocks.into_iter().flatten().zip(self.trends.borrow_mut().iter_mut()) {
            slopes.rows_mut(row, block.nrows()).copy_from(&block);
            (row, *kept) = (row + block.nrows(), trend);
        }
        slopes
    }
}
