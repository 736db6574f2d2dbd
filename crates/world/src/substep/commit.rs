//! The end of a substep that the guard has passed. It records the impacts, which members are idle or calm, and what the
//! next substep's length should follow.

use super::guard::{Verdict, needs_prediction};
use super::sleep::against_carrier;
use super::{Workspace, reorder};
use crate::contact::{CachedManifold, ContactPair, PairKind};
use crate::events::Predictor;
use crate::island::passes::{Reduce, each_slot, marked};
use crate::island::{Island, IslandScratch, Member};
use crate::model::Model;
use crate::state::{DeferredImpact, Mode, State, SupportPlane, View};
use crate::tuning::contacts::{ALIKE_GROUNDS, UNDOING_OVERLAP};
use crate::tuning::guard::EASY_ATTEMPTS;
use crate::tuning::islands::IDLE_SUBSTEPS;
use crate::tuning::sleep::{CALM_DRIFT, MAX_CALM_DRIFT};
use crate::tuning::substeps::{LIVELY, TRAVEL_RATE_DECAY};
use crate::tuning::threads::{CONCAVE_PAIRS_PER_TASK, PAIRS_PER_TASK};
use crate::{Impact, Vec3};
use carom_geometry::Motion;
use carom_narrowphase::convex::Touching;
use carom_solver::{Solver, Twist};

pub(super) fn commit(
    predictor: &mut Predictor,
    workspace: &mut Workspace,
    index: u32,
    attempts: u32,
    verdict: &Verdict,
) {
    let Predictor { model, state, islands, .. } = predictor;
    let island = &mut islands[index];
    record_members(model, state, island, &mut workspace.island);
    record_pairs(state.view(model), island, workspace);

    let (large, length, control) = (island.is_large(), island.length(), &mut island.control);
    control.travel_rate = (verdict.travel_share / length).max(TRAVEL_RATE_DECAY * control.travel_rate);
    control.pairs_per_task =
        if verdict.concave >= CONCAVE_PAIRS_PER_TASK { CONCAVE_PAIRS_PER_TASK } else { PAIRS_PER_TASK };
    control.count_substep(attempts > EASY_ATTEMPTS, large, island.members.len());

    for &pair in &workspace.list {
        predictor.predict(predictor.islands[index].pairs[pair as usize].colliders);
    }
    reorder::reorder(predictor.state, (index, &mut predictor.islands[index]), &workspace.solver);
    predictor.membership().schedule(index);
}

/// What a pass over the members leaves to be done.
#[derive(Default)]
struct MemberChanges {
    /// Whether one that was resting has moved.
    woken: bool,
    /// Whether one may have been idle for long enough to leave.
    idle: bool,
}

impl Reduce for MemberChanges {
    fn and(self, other: Self) -> Self {
        Self { woken: self.woken || other.woken, idle: self.idle || other.idle }
    }
}

/// Adds to each member's drift, and takes it to be idle unless it is tied, or touches another in a large island.
fn record_members(model: &Model, state: &mut State, island: &mut Island, scratch: &mut IslandScratch) {
    let (view, summaries) = (state.view(model), &mut scratch.cache.summaries);
    let (count, length, large) = (island.members.len() as u32, island.length(), island.is_large());
    island.carrier = None;
    for (pair, note) in island.pairs.iter().zip(&scratch.notes).filter(|(_, note)| note.manifolds > 0) {
        match note.slots.iter().position(|&slot| slot >= count) {
            None => note.slots.iter().for_each(|&slot| summaries[slot as usize].touched = true),
            Some(side) if island.carrier.is_none() && pair.loaded => {
                island.carrier = Some(pair.bodies[side]).filter(|&body| !view.trajectory(body).motion.is_still());
            }
            Some(_) => {}
        }
    }
    let carrier = island.carrier.map(|body| &view.trajectory(body).motion);
    let changes = each_slot((&mut island.members, summaries), 0, |_, member, summary, changes: &mut MemberChanges| {
        member.idle =
            if large && summary.touched || view.is_tied(member.body) { 0 } else { member.idle.saturating_add(1) };
        (member.support, member.grounds, member.tension) = (None, [None; 2], 0.0);
        changes.idle |= member.idle >= IDLE_SUBSTEPS;
        changes.woken |= add_drift(member, view, carrier, length) && view.state.body(member.body).resting;
    });
    island.has_idle_members = changes.idle;
    for member in island.members.iter().take_while(|_| changes.woken) {
        if member.calm_since == state.time + length {
            state.set_resting(model, member.body, false);
        }
    }
}

/// Adds a substep to a member's drift. Returns whether that is now too far for it to be calm, and so begins anew.
#[inline]
fn add_drift(member: &mut Member, view: View, carrier: Option<&Motion>, length: f64) -> bool {
    let (now, properties, motion) =
        (view.state.time, view.model.body(member.body), &view.trajectory(member.body).motion);
    if let (true, Mode::Solved { first, .. }) = (member.calm_since >= now, view.trajectory(member.body).mode) {
        member.calm_twist = against_carrier(first, motion.position, carrier, now);
    }
    let mut twist = Twist { velocity: motion.velocity_at(now + 0.5 * length), spin: motion.spin };
    if let Some(carrier) = carrier {
        let carried = carrier.pose_at(now + length).to_world(carrier.pose_at(now).to_local(motion.position));
        twist = twist.plus(-1.0, &Twist { velocity: (carried - motion.position) / length, spin: carrier.spin });
    }
    member.drift = member.drift.plus(length, &twist);
    let drift = member.drift.velocity.norm() + member.drift.spin.norm() * properties.reach;
    let moved = drift > (CALM_DRIFT * properties.default_skin).min(MAX_CALM_DRIFT);
    if moved {
        (member.drift, member.calm_since) = (Twist::default(), now + length);
    }
    moved
}

/// Records what the pairs that the guard has marked do to their members, and lists those that are to be predicted.
fn record_pairs(view: View, island: &mut Island, Workspace { island: scratch, solver, list, .. }: &mut Workspace) {
    let (large, length) = (island.is_large(), island.length());
    list.clear();
    for index in marked(&scratch.notes) {
        let pair = &mut island.pairs[index];
        if pair.is_solved() {
            if std::mem::take(&mut pair.newly_met) {
                island.impacts.extend(impact_of(pair, view, solver, length).map(DeferredImpact));
            }
            if pair.kind == PairKind::Concave && pair.loaded {
                add_tension(pair, view, &mut island.members);
            }
            if pair.loaded || large {
                record_support(pair, view, &mut island.members, large);
            }
        } else if needs_prediction(pair, view) {
            list.push(index as u32);
        }
    }
    merge_impacts(&mut island.impacts);
}

/// The impact of a pair that has newly met in a substep of this length, if it was fast enough to be one.
fn impact_of(pair: &mut ContactPair, view: View, solver: &Solver, length: f64) -> Option<Impact> {
    let [a, b] = pair.slots.map(|slot| &solver.bodies()[slot as usize]);
    let all = || (0..pair.manifold_count.into()).map(|manifold| (manifold, pair.forces(manifold)));
    let (hardest, forces) =
        all().max_by(|p, q| p.1.total().total_cmp(&q.1.total())).filter(|(_, forces)| forces.total() > 0.0)?;
    let manifold = pair.world_manifolds(view, f64::INFINITY).swap_remove(hardest);
    let point =
        manifold.points.iter().zip(forces.normal).map(|(point, force)| point * force).sum::<Vec3>() / forces.total();
    let speed = (a.twist.at(point - a.position) - b.twist.at(point - b.position)).dot(&manifold.normal);
    let impulse = all().map(|(_, forces)| forces.total() * length).sum();
    (speed > view.model.settings.bounce_threshold).then(|| {
        // A blow is no guide to the next substep's force.
        pair.forget_forces();
        Impact { touch: view.touch(pair.colliders, manifold.pieces, point, manifold.normal), speed, impulse }
    })
}

/// Two bodies make one impact, however many of their parts meet.
fn merge_impacts(impacts: &mut Vec<DeferredImpact>) {
    impacts.sort_unstable_by_key(|DeferredImpact(impact)| {
        ([impact.touch.a, impact.touch.b], impact.touch.parts, impact.speed.to_bits())
    });
    impacts.dedup_by(|DeferredImpact(part), DeferredImpact(whole)| {
        let same = [part.touch.a, part.touch.b] == [whole.touch.a, whole.touch.b];
        whole.impulse += if same { part.impulse } else { 0.0 };
        same
    });
}

/// Records that a pair holds its members, so that they aren't idle. A ball that only a level plane holds stays idle,
/// since it can roll there in closed form.
#[inline]
fn record_support(pair: &ContactPair, view: View, members: &mut [Member], large: bool) {
    let Some(outside) = pair.slots.iter().position(|&slot| slot as usize >= members.len()) else {
        return pair.slots.iter().for_each(|&slot| members[slot as usize].idle = 0);
    };
    let (member, driven) = (&mut members[pair.slots[1 - outside] as usize], pair.bodies[outside]);
    // The pair's own bound on the gap may have aged by more than this.
    let is_settled = |support: &SupportPlane| {
        let plane = view.model.collider(support.plane).motion(&view.trajectory(driven).motion);
        let (ball, surface) = (view.trajectory(member.body).motion.position, plane.pose_at(plane.start).position);
        let gap = support.normal.dot(&(ball - surface)) - view.model.body(member.body).reach;
        gap.abs() <= UNDOING_OVERLAP * pair.tolerances.slop()
    };
    // A ball that creeps about under a pile would leave it and join it again and again.
    let creeps = || {
        let travel = view.trajectory(member.body).motion.velocity.norm() * view.model.settings.substep;
        travel <= LIVELY * view.model.body(member.body).default_skin
    };
    let may_roll = pair.kind == PairKind::Plane && pair.loaded && member.support.is_none() && member.idle > 0;
    match (may_roll && !(large && creeps())).then(|| view.support(pair.colliders)).flatten().filter(is_settled) {
        Some(support) => member.support = Some(support),
        None => member.idle = 0,
    }
    if pair.kind == PairKind::Plane {
        return;
    }
    for cached in pair.manifolds().iter().filter(|cached| cached.forces.total() > 0.0) {
        let normal = view.motions(pair.colliders)[0].rotation_at(view.state.time) * cached.manifold.normal;
        let ground = if outside == 0 { normal } else { -normal };
        let place =
            member.grounds.iter_mut().find(|other| other.is_none_or(|other| other.dot(&ground) > ALIKE_GROUNDS));
        place.into_iter().for_each(|place| *place = Some(ground));
    }
}

/// Adds what a pair's forces do to pull each of its members apart.
fn add_tension(pair: &ContactPair, view: View, members: &mut [Member]) {
    let frames = view.frames(pair.colliders, view.state.time);
    let centers = pair.bodies.map(|body| view.trajectory(body).motion.position);
    let mut tensions = [0.0; 2];
    for CachedManifold { manifold, forces } in pair.manifolds() {
        let (normal, points) = manifold.placed(&frames);
        for (Touching { on_b: point, .. }, force) in points.iter().zip(forces.normal).filter(|(_, force)| *force > 0.0)
        {
            tensions[0] -= force * normal.dot(&(point - centers[0]));
            tensions[1] += force * normal.dot(&(point - centers[1]));
        }
    }
    for (slot, tension) in pair.slots.into_iter().zip(tensions) {
        members.get_mut(slot as usize).into_iter().for_each(|member| member.tension += tension);
    }
}
