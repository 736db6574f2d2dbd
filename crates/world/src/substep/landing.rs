//! Ending a substep just short of a landing, so that the next begins with it.
//!
//! A substep has one set of contact forces. When a block rocks onto its other edge in the middle of one, the first edge
//! bears nothing for the whole of it, which is an error of first order.

use crate::island::Island;
use crate::state::View;
use crate::tuning::substeps::{FEW_LANDINGS, LANDING_LEAD};
use carom_solver::Solver;

/// When a substep of this length should end instead, if a point is on its way to land. The solver must hold its bodies.
#[cold]
pub(super) fn end_before_landing(view: View, island: &Island, solver: &Solver, length: f64) -> Option<f64> {
    let (now, mut soonest) = (view.state.time, f64::INFINITY);
    // Among loose bodies they count together. Each of a mechanism's feet counts by itself, since they land all at once.
    let (mut loose, mut most_on_link) = (0, 0);
    for pair in island.pairs.iter().filter(|pair| pair.is_solved()) {
        let bodies = pair.slots.map(|slot| &solver.bodies()[slot as usize]);
        let mut landings = 0;
        for manifold in 0..pair.manifold_count.into() {
            let (normal, points) = pair.placed(view, manifold, now);
            let mut first_landing = f64::INFINITY;
            for (point, _) in points.iter().zip(pair.forces(manifold).normal).filter(|&(_, force)| force == 0.0) {
                let [first, second] = bodies.map(|body| body.twist.at(point.on_b - body.position));
                let (gap, speed) = (point.gap - pair.tolerances.rest(), (first - second).dot(&normal));
                if speed > 0.0 && gap > speed * LANDING_LEAD * length {
                    first_landing = first_landing.min(gap / speed);
                }
            }
            (soonest, landings) = (soonest.min(first_landing), landings + usize::from(first_landing < length));
        }
        if pair.bodies.iter().any(|&body| view.model.body(body).mechanism().is_some()) {
            most_on_link = most_on_link.max(landings);
        } else {
            loose += landings;
        }
    }
    let landings = loose.max(most_on_link);
    Some(now + (1.0 - LANDING_LEAD) * soonest).filter(|&end| end > now && end.is_finite() && landings <= FEW_LANDINGS)
}
