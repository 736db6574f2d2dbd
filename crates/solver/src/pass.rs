//! One pass: finding the impulses that satisfy the rows as they stand.
//!
//! It is projected Gauss-Seidel, sped up by non-smooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and
//! Erleben, 2010). An iteration carries a force one contact further, and a light body passes on little of it to a heavy
//! one. So a pass that is slow to converge is handed to the [direct solver](crate::direct), if that is affordable.
//! A few contacts on mechanisms are first [coupled](crate::coupled) through them.

use crate::batch::Change;
use crate::lanes::Real;
use crate::system::System;
use crate::tuning::{COUPLED_MARGIN, COUPLINGS, OVERRUN, PATIENCE};
use crate::{Effort, Report};

/// Whether the bodies have had each block's base impulse already.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Base {
    Unused,
    Applied,
}

impl<T: Real> System<T> {
    /// Returns the residual.
    pub fn pass(&mut self, iterations: u32, base: Base, effort: &Effort, report: &mut Report) -> f64 {
        let (level, mut momentum, mut before, mut residual) = (self.level, 0.0, 0.0, 0.0);
        let mut precision = effort.precision;
        let mut couplings =
            if self.joints.couples_contacts() { COUPLINGS[1].min(iterations.saturating_sub(1)) } else { 0 };
        for iteration in 1..=OVERRUN * iterations {
            let mut totals = self.tree().walk(&|region, changes, trails| {
                trails.into_iter().for_each(|trails| advance(changes, trails, T::of(momentum)));
                region.iterate(level, changes, momentum)
            });
            totals = totals.and(self.joints.iterate(&mut self.changes, momentum, precision));
            (report.iterations, residual) = (report.iterations + 1, totals.most);
            if iteration == 1 {
                precision = precision.max(T::ROUNDING * residual);
            }
            if residual <= precision {
                break;
            }
            if iteration <= couplings {
                let rows = (&mut self.regions[..self.layout.region_count()], &mut self.joints, &mut self.changes[..]);
                if self.coupled.improve(
                    rows,
                    self.unit_mass,
                    [COUPLED_MARGIN * residual, precision],
                    iteration > COUPLINGS[0],
                ) {
                    self.joints.iterate(&mut self.changes, 0.0, precision);
                    (momentum, before) = (0.0, 0.0);
                    continue;
                }
                couplings = 0;
            }
            if iteration == iterations {
                report.iterated_residual = report.iterated_residual.max(residual);
            }
            let (is_last, is_tolerable) = (iteration == OVERRUN * iterations, residual <= effort.tolerable);
            let budget = match iteration == PATIENCE.min(iterations) {
                _ if is_last && !is_tolerable => effort.direct_budget[1],
                true if residual > effort.direct_precision || effort.precision == 0.0 => effort.direct_budget[0],
                _ => 0,
            };
            if budget > 0 {
                report.iterated_residual = report.iterated_residual.max(residual);
                let regions = &mut self.regions[..self.layout.region_count()];
                let rows = (self.level, regions, &mut self.joints, &mut self.changes[..]);
                if let Some(residual) = self.direct.finish(rows, base, (residual, budget), effort, report) {
                    self.joints.iterate(&mut self.changes, 0.0, precision);
                    return residual;
                }
            }
            if is_tolerable && iteration >= iterations {
                break;
            }
            // Fletcher and Reeves's ratio, or a fresh start if the last iteration made things worse.
            let energy = totals.sums[0];
            (momentum, before) =
                (if energy < before && !self.joints.is_whole_problem() { energy / before } else { 0.0 }, energy);
        }
        residual
    }
}

/// Moves the bodies on along the conjugate direction, and turns that direction by what the last iteration did.
fn advance<T: Real>(changes: &mut [Change<T>], trails: &mut [[Change<T>; 2]], momentum: T) {
    for (change, [before, heading]) in changes.iter_mut().zip(trails) {
        let onward = heading.map(|each| each * momentum);
        *heading = std::array::from_fn(|i| onward[i] + (change[i] - before[i]));
        *change = std::array::from_fn(|i| change[i] + onward[i]);
        *before = *change;
    }
}
