//! The search of the whole range, over a horizon that grows.
//!
//! Each impact multiplies the errors before it, so the error of a whole run has a great many false minima. That of its
//! start has few. A crowd of points is therefore fitted to the start, and then to more and more of the run. At each
//! horizon the worse half is replaced, since values that the start says little about may have gone astray.

use crate::descent::{Found, descend, folded};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

/// The shares of the recording that are fitted in turn.
const HORIZONS: [f64; 14] = [0.02, 0.04, 0.07, 0.1, 0.14, 0.2, 0.28, 0.38, 0.5, 0.7, 1.0, 1.0, 1.0, 1.0];
/// How many times a search reports that it has got further.
pub(crate) const STAGES: u64 = HORIZONS.len() as u64;
/// The points in the crowd for each unknown, at an effort of 1.
const CROWD: f64 = 8.0;
const STEPS: usize = 5;
const LAST_STEPS: usize = 30;
/// The shares of a range over which slopes are measured, in turn. A short one suits a smooth run, and a long one steps
/// over the roughness that a solver's tolerance leaves.
pub(crate) const PROBES: [f64; 3] = [1e-5, 1e-4, 2e-3];
/// Points that are closer than this along every axis count as one.
const SAME: f64 = 2e-3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    pub unknowns: usize,
    pub effort: f64,
    pub seed: u64,
}

impl Search {
    /// The best point that is found for `errors`, a function of a point and a horizon. It is no worse than `known`.
    pub fn run(
        self,
        errors: impl Fn(&[f64], f64) -> Option<Vec<f64>> + Sync,
        known: &[f64],
        advance: impl Fn(),
    ) -> Found {
        let mut random = Pcg64::seed_from_u64(self.seed);
        let size = ((CROWD * self.effort * self.unknowns as f64) as usize).max(4);
        let mut crowd: Vec<Vec<f64>> = (0..size).map(|_| self.anywhere(&mut random)).collect();
        let mut best = Vec::new();
        for (stage, horizon) in HORIZONS.into_iter().enumerate() {
            if stage == 0 || horizon == 1.0 && HORIZONS[stage - 1] < 1.0 {
                crowd.push(known.into());
            }
            let landscape = |point: &[f64]| errors(point, horizon);
            let go_down = |(place, start): (usize, &Vec<f64>)| {
                descend(&landscape, start, STEPS, PROBES[(place + stage) % PROBES.len()])
            };
            best = distinct_best(crowd.par_iter().enumerate().map(go_down).collect(), size / 2);
            crowd = best.iter().map(|found| found.point.clone()).collect();
            crowd.extend((best.len()..size).map(|_| self.offspring(&best, &mut random)));
            advance();
        }
        let start = Found { point: best.first().map_or(known, |found| &found.point).into(), cost: f64::INFINITY };
        let whole = |point: &[f64]| errors(point, 1.0);
        PROBES.into_iter().rev().fold(start, |found, probe| descend(&whole, &found.point, LAST_STEPS, probe))
    }

    fn anywhere(self, random: &mut Pcg64) -> Vec<f64> {
        (0..self.unknowns).map(|_| random.random()).collect()
    }

    /// A new point near one of the `best`, and most often near one of the very best.
    fn offspring(self, best: &[Found], random: &mut Pcg64) -> Vec<f64> {
        if best.is_empty() {
            return self.anywhere(random);
        }
        let mut pick = || &best[(random.random::<f64>().powi(2) * best.len() as f64) as usize].point;
        let (mut point, [a, b]) = (pick().clone(), [pick(), pick()]);
        match random.random_range(0..3) {
            0 => point[random.random_range(0..self.unknowns)] = random.random(),
            // The differences between good points lie along the valleys.
            1 if a != b => {
                let stride = random.random_range(0.3..1.5);
                point.iter_mut().zip(a.iter().zip(b)).for_each(|(share, (a, b))| *share += stride * (a - b));
            }
            _ => {
                let reach = libm::pow(10.0, random.random_range(-2.3..-0.7));
                point.iter_mut().for_each(|share| *share += reach * random.random_range(-1.0..1.0));
            }
        }
        point.into_iter().map(folded).collect()
    }
}

/// At most `most` of the points that can be run, the best first, with no two alike.
fn distinct_best(mut all: Vec<Found>, most: usize) -> Vec<Found> {
    all.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut kept: Vec<Found> = Vec::new();
    for found in all.into_iter().filter(|found| found.cost.is_finite()) {
        let is_alike = |other: &Found| other.point.iter().zip(&found.point).all(|(a, b)| (a - b).abs() < SAME);
        if kept.len() < most && !kept.iter().any(is_alike) {
            kept.push(found);
        }
    }
    kept
}
