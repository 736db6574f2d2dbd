//! What a body would be inside, or close to, if it were put somewhere.

use crate::model::{Pair, Relation};
use crate::state::View;
use carom_broadphase::SweepAndPrune;
use carom_geometry::{Frame, Motion};
use carom_narrowphase::pair::closest;

/// A solid body that `body`, if it were on `motion` now, would be closer to than `limit` gives for their pair.
/// `motion_of` gives the other bodies' motions, or `None` to leave one out.
pub(super) fn first_within(
    (view, broadphase): (View, &SweepAndPrune),
    (body, motion): (u32, &Motion),
    motion_of: impl Fn(u32) -> Option<Motion>,
    limit: impl Fn(Pair) -> f64,
) -> Option<u32> {
    let (model, now, mut found) = (view.model, view.state.time, Vec::new());
    model.body(body).colliders.iter().find_map(|&own| {
        broadphase
            .overlapping(&model.collider(own).swept_bounds(motion, now, now).grown(model.box_margin(body)), &mut found);
        found.iter().find_map(|&other| {
            let (pair, obstacle) = (model.pair(own, other), model.collider(other).body);
            let dynamic = model.body(body).mass + model.body(obstacle).mass > 0.0;
            let theirs = motion_of(obstacle).filter(|_| dynamic && model.relation(pair) == Relation::Solid)?;
            let [a, b] = model.both(pair);
            let [first, second] =
                [a, b].map(|each| each.motion(if each.body == body { motion } else { &theirs }).pose_at(now));
            closest(&a.geometry, &b.geometry, &Frame::from(first.relative(&second)), limit(pair)).map(|_| obstacle)
        })
    })
}

/// A body that `body` would be inside, by more than the promise allows, if it were on `motion` now.
pub(super) fn obstacle(view: View, broadphase: &SweepAndPrune, body: u32, motion: &Motion) -> Option<u32> {
    let limit = |pair: Pair| view.model.tolerances(pair).least_gap.min(view.model.tolerances(pair).rounding());
    first_within((view, broadphase), (body, motion), |other| Some(view.trajectory(other).motion), limit)
}
