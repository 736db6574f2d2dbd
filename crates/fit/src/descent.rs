//! The way down to the nearest least sum of squares, by Levenberg and Marquardt's method, within the unit cube.

use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};
use std::cell::RefCell;

/// A descent ends when a step gains less than this share of the sum.
const LEAST_GAIN: f64 = 1e-5;
/// The longest first step, over the length of the starting point, which is about 1.
const FIRST_STEP: f64 = 0.25;
/// The error that stands for a point that can't be run. It is worse than any other, so the step is taken back.
const REFUSED: f64 = 1e30;

/// Errors as a function of a point in the unit cube.
pub(crate) trait Landscape {
    /// `None` where the scene can't be run.
    fn errors(&self, point: &[f64]) -> Option<Vec<f64>>;

    /// How the `errors` at a point change along each axis.
    fn slopes(&self, point: &[f64], errors: &[f64], step: f64) -> DMatrix<f64> {
        differences(|point| self.errors(point), point, errors, step, false)
    }
}

impl<F: Fn(&[f64]) -> Option<Vec<f64>>> Landscape for F {
    fn errors(&self, point: &[f64]) -> Option<Vec<f64>> {
        self(point)
    }
}

/// Forward differences, or backward ones where there is no way forward. With `wary`, it tries both and takes the
/// gentler, since a point that has been fitted often lies at a cliff, as where a ball just misses another.
pub(crate) fn differences(
    errors_at: impl Fn(&[f64]) -> Option<Vec<f64>>,
    point: &[f64],
    errors: &[f64],
    step: f64,
    wary: bool,
) -> DMatrix<f64> {
    let mut slopes = DMatrix::zeros(errors.len(), point.len());
    for (axis, mut column) in slopes.column_iter_mut().enumerate() {
        let probe = |step: f64| {
            let mut moved = point.to_vec();
            moved[axis] += step;
            let there = (0.0..=1.0).contains(&moved[axis]).then(|| errors_at(&moved))??;
            Some(Vec::from_iter(there.iter().zip(errors).map(|(there, here)| (there - here) / step)))
        };
        let found = [step, -step].into_iter().filter_map(probe).take(if wary { 2 } else { 1 });
        if let Some(gentlest) = found.min_by(|a, b| sum_of_squares(a).total_cmp(&sum_of_squares(b))) {
            column.copy_from_slice(&gentlest);
        }
    }
    slopes
}

/// A point, and the sum of the squares of its errors, which is infinite if it can't be run.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub point: Vec<f64>,
    pub cost: f64,
}

pub(crate) fn sum_of_squares(errors: &[f64]) -> f64 {
    errors.iter().map(|error| error * error).sum()
}

/// The share that any number stands for: the unit interval is mirrored at its ends, over and over.
pub(crate) fn folded(number: f64) -> f64 {
    let within_two = number.rem_euclid(2.0);
    within_two.min(2.0 - within_two)
}

/// Goes down from `start` in at most about `steps` steps, with slopes that are measured over `probe`.
pub(crate) fn descend(landscape: &impl Landscape, start: &[f64], steps: usize, probe: f64) -> Found {
    let Some(errors) = landscape.errors(start) else { return Found { point: start.into(), cost: f64::INFINITY } };
    let best = RefCell::new(Found { point: start.into(), cost: sum_of_squares(&errors) });
    // The optimiser bounds its first step by the length of the starting point, so the cube is moved off the origin.
    let place = DVector::from_iterator(start.len(), start.iter().map(|share| share + 2.0));
    let bound = FIRST_STEP / place.norm();
    let problem = Problem { landscape, place, point: start.into(), errors, probe, steps: steps.into(), best: &best };
    let optimiser = LevenbergMarquardt::new().with_ftol(LEAST_GAIN).with_xtol(1e-10).with_scale_diag(false);
    optimiser.with_stepbound(bound).with_patience(1 + 3 * steps / (start.len() + 1)).minimize(problem);
    best.into_inner()
}

struct Problem<'a, L> {
    landscape: &'a L,
    /// Where the optimiser is, and the point of the cube that this folds to.
    place: DVector<f64>,
    point: Vec<f64>,
    errors: Vec<f64>,
    probe: f64,
    /// How many more times it may ask for slopes.
    steps: std::cell::Cell<usize>,
    best: &'a RefCell<Found>,
}

impl<L: Landscape> LeastSquaresProblem<f64, Dyn, Dyn> for Problem<'_, L> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, place: &DVector<f64>) {
        self.place.copy_from(place);
        self.point = place.iter().copied().map(folded).collect();
        let Some(errors) = self.landscape.errors(&self.point) else { return self.errors.fill(REFUSED) };
        let cost = sum_of_squares(&errors);
        if cost < self.best.borrow().cost {
            self.best.replace(Found { point: self.point.clone(), cost });
        }
        self.errors = errors;
    }

    fn params(&self) -> DVector<f64> {
        self.place.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(DVector::from_column_slice(&self.errors))
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        self.steps.set(self.steps.get().checked_sub(1)?);
        let mut slopes = self.landscape.slopes(&self.point, &self.errors, self.probe);
        for (mut column, place) in slopes.column_iter_mut().zip(&self.place) {
            if place.rem_euclid(2.0) > 1.0 {
                column.neg_mut();
            }
        }
        Some(slopes)
    }
}
