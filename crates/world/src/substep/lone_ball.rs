//! The phases of a ball that is alone on its footing: sliding, rolling, spinning and rest.

use crate::EventKind;
use crate::events::Predictor;
use crate::state::Phase;
use crate::tuning::rolling::SHORTEST_PHASE;

/// Reports that such a ball has begun to roll. Returns when its phase ends, where a substep of this length must too.
pub(super) fn follow_phase(predictor: &mut Predictor, index: u32, length: f64) -> f64 {
    let (view, ball) = (predictor.view(), predictor.islands[index].members[0].body);
    let found = predictor.islands.footing(view, index).map(|footing| footing.phase(view, ball));
    let before = std::mem::replace(&mut predictor.islands[index].members[0].phase, found.map(|(phase, _)| phase));
    let Some((phase, lasts)) = found else { return f64::INFINITY };
    if (before, phase) == (Some(Phase::Sliding), Phase::Rolling) {
        predictor.state.report(predictor.model, ball, EventKind::Roll);
    }
    (predictor.state.time + lasts.max(SHORTEST_PHASE * length)).max(predictor.state.time.next_up())
}

/// Whether the island is such a ball, and friction has just brought it to a stop and will hold it there.
pub(super) fn has_stopped(predictor: &Predictor, index: u32) -> bool {
    let (view, member) = (predictor.view(), &predictor.islands[index].members[0]);
    member.phase.is_some_and(|phase| phase != Phase::Still)
        && predictor
            .islands
            .footing(view, index)
            .is_some_and(|footing| footing.phase(view, member.body).0 == Phase::Still)
}
