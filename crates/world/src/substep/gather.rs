//! Finding who takes part in a substep, and how long it is.

use super::{Plan, Workspace};
use crate::events::Predictor;
use crate::island::passes::Reduce;
use crate::island::{IslandScratch, StepDemands, Update};
use crate::tuning::islands::JOINING_ROUNDS;

/// Takes in the islands and bodies that this one reaches, and updates its pairs. Returns the island that they all are in.
pub(super) fn gather(predictor: &mut Predictor, workspace: &mut Workspace, mut index: u32) -> (u32, Plan) {
    let (now, settings, scratch) = (predictor.state.time, &predictor.model.settings, &mut workspace.island);
    let (mut length, mut demands, mut rounds) = (f64::INFINITY, StepDemands::default(), 0);
    // Members that join come after the rest, so the work on those is kept unless a larger island has taken this one in.
    let (mut cached, mut updated) = (None, None);
    loop {
        demands = if cached.replace(index) == Some(index) {
            let first = scratch.cache.bodies.len();
            demands.and(update(predictor, scratch, index).cache_bodies(first))
        } else {
            update(predictor, scratch, index).cache_bodies(0)
        };
        length = length.min(predictor.islands[index].choose_length(settings, &demands));
        let span = predictor.islands[index].control.grid.end(now, length) - now;
        cover_outgrown(predictor, scratch, index, now + 2.0 * span);

        let all = updated.replace(index) != Some(index);
        let reaches = predictor.islands[index].is_large() && rounds < JOINING_ROUNDS;
        let found = update(predictor, scratch, index).update_pairs(span, &demands, all, reaches);
        rounds += 1;
        let joining = &mut workspace.list;
        joining.clear();
        if found.has_marked {
            predictor.islands.settle_marked_pairs(index, scratch, joining);
        }
        if joining.is_empty() {
            return (
                index,
                Plan {
                    length,
                    until: f64::INFINITY,
                    stops_short: false,
                    strike: None,
                    pushes: true,
                    allowance: found.allowance.min(predictor.islands[index].control.joint_skin),
                    acceleration: demands.acceleration,
                },
            );
        }
        index = joining.iter().fold(index, |index, &body| predictor.membership().add_member(Some(index), body));
    }
}

fn update<'a>(predictor: &'a mut Predictor, scratch: &'a mut IslandScratch, index: u32) -> Update<'a> {
    let Predictor { model, state, islands, broadphase, .. } = predictor;
    Update { view: state.view(model), broadphase, index, island: &mut islands[index], scratch }
}

/// Renews the boxes that the body cache shows to be outgrown, so that they hold their members up to `until`.
pub(super) fn cover_outgrown(predictor: &mut Predictor, scratch: &mut IslandScratch, index: u32, until: f64) {
    let Predictor { model, state, islands, broadphase, found, .. } = predictor;
    for (slot, summary) in scratch.cache.summaries.iter_mut().enumerate() {
        if std::mem::take(&mut summary.outgrown) {
            islands.cover(state.view(model), (broadphase, found), (index, slot), until);
        }
    }
}
