//! Narrowing the gaps of meshes where a solve shows that they are in the way.
//!
//! Each pair keeps within the room that its own two shapes leave. That misses a gap which blocks a mouth, and gaps which
//! add up among three bodies or more.

use super::guard::is_pressed;
use super::solve::Solved;
use crate::island::Island;
use crate::island::passes::PairNote;
use crate::state::View;
use crate::tuning::fits::{SUDDEN_LOSS, WIDENING};
use carom_solver::Solver;

/// Returns whether any gap was narrowed, so that the substep is to be solved again.
pub(super) fn make_room(view: View, island: &mut Island, notes: &[PairNote], solver: &Solver, solved: &Solved) -> bool {
    let squeezed = !solved.converged && is_pressed(view, island);
    let stopped =
        !island.is_large() && -solved.audit.gain() > SUDDEN_LOSS * solved.audit.kinetic[0] + solved.audit.fall;
    let mut narrowed = false;
    for (pair, note) in
        island.pairs.iter_mut().zip(notes).take_while(|_| squeezed || stopped || solved.report.is_jammed)
    {
        let tolerances = pair.tolerances;
        let is_pushed = pair.gap_bound < tolerances.rest() - tolerances.slop();
        let presses = |place: usize| solver.impulses(note.constraint + place as u32, 1.0).total() > 0.0;
        if pair.is_solved()
            && tolerances.is_widened()
            && (squeezed || solved.report.is_jammed && is_pushed || stopped && pair.is_pinched(presses))
        {
            pair.confine(tolerances.allowance / WIDENING);
            narrowed = true;
        }
    }
    narrowed
}
