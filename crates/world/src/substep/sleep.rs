//! Where bodies leave an island: idle ones go back to their own clocks, the island splits, and calm parts fall asleep.

use super::{Workspace, lone_ball};
use crate::Vec3;
use crate::contact::{ContactPair, Role};
use crate::events::Predictor;
use crate::island::{Island, Islands, Member, MemberIndex};
use crate::joint::may_sleep;
use crate::model::Model;
use crate::state::{IslandIndex, Mode, State, Trajectory, View, twist_of, with_twist};
use crate::tuning::islands::{IDLE_SUBSTEPS, SPLIT_EVERY};
use crate::tuning::sleep::{CALM_TIME, GATHERING_SPEED, GLIDE, LEAST_GLIDE, STEADY_CARRIER};
use crate::union_find::UnionFind;
use carom_geometry::Motion;
use carom_solver::Twist;

#[derive(Default)]
pub(super) struct SplitScratch {
    /// Each member's body, by slot.
    bodies: Vec<u32>,
    /// For each connected part, at its first slot.
    calm: Vec<bool>,
}

/// Returns whether the island goes on under its own number. If it was split, the parts have substeps of their own.
pub(super) fn release_and_split(predictor: &mut Predictor, workspace: &mut Workspace, index: u32) -> bool {
    // What the last substep showed about the members is out of date once they have been struck.
    let disturbed = predictor.islands[index].cuts > 0 || !predictor.islands[index].forced.is_empty();
    disturbed || release_idle(predictor, workspace, index) && split_or_sleep(predictor, workspace, index)
}

/// Sends the idle members off on their own clocks. Returns whether any members are left.
fn release_idle(predictor: &mut Predictor, workspace: &mut Workspace, island: u32) -> bool {
    if !std::mem::take(&mut predictor.islands[island].has_idle_members) {
        return true;
    }
    let released = &mut workspace.list;
    released.clear();
    for slot in (0..predictor.islands[island].members.len() as u32).rev() {
        if predictor.islands[island].members[slot as usize].idle >= IDLE_SUBSTEPS {
            let Member { body, support, .. } = predictor.membership().remove_member(IslandIndex { island, slot });
            let instant = predictor.view().instant(body);
            let kinetic = predictor.model.body(body).kinetic_energy(&instant.rotation, &twist_of(&instant));
            predictor.islands[island].account.let_go(kinetic);
            predictor.state.rebound(predictor.model, body, instant, support);
            released.push(body);
        }
    }
    if !released.is_empty() {
        let members = MemberIndex::new(island, &predictor.islands[island].members, &mut workspace.split.bodies);
        let state = &*predictor.state;
        predictor.islands.remove_pairs(island, |pair| (0..2).all(|side| members.slot(state, pair, side).is_none()));
    }
    let dissolved = predictor.membership().dissolve_if_empty(island);
    released.iter().for_each(|&body| predictor.look_ahead(body));
    !dissolved
}

/// Every so often, finds the parts that contacts and joints connect. Each becomes an island, and those that are calm fall
/// asleep. Returns whether the island is still whole and awake.
fn split_or_sleep(predictor: &mut Predictor, workspace: &mut Workspace, index: u32) -> bool {
    let stopped = lone_ball::has_stopped(predictor, index);
    let Predictor { model, state, islands, .. } = predictor;
    let (island, sets, SplitScratch { bodies, calm }) =
        (&mut islands[index], &mut workspace.sets, &mut workspace.split);
    if stopped {
        let ball = &mut island.members[0];
        *ball = Member {
            body: ball.body,
            boxed: ball.boxed,
            calm_since: state.time - 2.0 * CALM_TIME,
            ..Member::default()
        };
    } else if state.time < island.next_split {
        return true;
    }
    island.next_split = state.time + SPLIT_EVERY;
    sets.reset(island.members.len());
    let members = MemberIndex::new(index, &island.members, bodies);
    for pair in island.pairs.iter().filter(|pair| pair.has_manifolds()) {
        if let [Some(a), Some(b)] = [members.slot(state, pair, 0), members.slot(state, pair, 1)] {
            sets.unite(a, b);
        }
    }
    island.unite_mechanisms(state.view(model), sets);
    find_calm(state.view(model), (index, island), sets, calm);

    for (slot, member) in (0..).zip(&island.members) {
        state.set_resting(model, member.body, calm[sets.root(slot) as usize] && island.carrier.is_none());
    }
    calm.iter_mut().for_each(|sleeps| *sleeps &= model.settings.sleep);
    let whole = !calm[0] && (0..island.members.len() as u32).all(|slot| sets.root(slot) == 0);
    if !whole {
        split(predictor, index, sets, calm);
    }
    whole
}

/// Says for each connected part, at its first slot, whether it is at rest or steadily carried.
fn find_calm(view: View, (index, island): (u32, &Island), sets: &mut UnionFind, calm: &mut Vec<bool>) {
    let is_steady = |carrier: u32| view.trajectory(carrier).motion.spin.cross(&view.up()).norm() < STEADY_CARRIER;
    calm.clear();
    calm.resize(island.members.len(), island.carrier.is_none_or(is_steady));
    for (slot, member) in (0..).zip(&island.members) {
        let calm = &mut calm[sets.root(slot) as usize];
        *calm = *calm && view.state.time - member.calm_since >= CALM_TIME && !is_under_way(view, island, member);
    }
    for mechanism in island.mechanisms(view) {
        // What is joined to anything driven can't be carried off.
        let is_held = island.carrier.is_some() && view.moving_links(mechanism).count() < mechanism.links.len();
        for index in view.moving_links(mechanism).take(1).filter_map(|body| view.state.body(body).index) {
            let calm = &mut calm[sets.root(index.slot) as usize];
            *calm = *calm && !is_held && may_sleep(view, mechanism);
        }
    }
    let slots = |pair: &ContactPair| pair.bodies.map(|body| view.state.body(body).slot_in(index));
    for pair in island.pairs.iter().filter(|pair| pair.has_manifolds()) {
        // What is carried along something else must stay awake, to notice where that ends.
        let leaves_carrier = |carrier: u32| slots(pair).contains(&None) && !pair.bodies.contains(&carrier);
        if island.carrier.is_some_and(leaves_carrier) || pair.is_too_wide_to_rest(view.model) {
            slots(pair).into_iter().flatten().for_each(|slot| calm[sets.root(slot) as usize] = false);
        }
    }
}

/// Whether a member that has hardly moved is slow, and not in equilibrium.
///
/// A body that glides, or that a faint force moves or turns back, has gone just as far as its first and last velocities
/// say. One that jitters or rocks hasn't. Where solves are exact there is no jitter, so one that is gathering speed
/// along its way, as it does when it begins to topple, counts too.
fn is_under_way(view: View, island: &Island, member: &Member) -> bool {
    let (properties, instant, now) = (view.model.body(member.body), view.instant(member.body), view.state.time);
    let carrier = island.carrier.map(|carrier| &view.trajectory(carrier).motion);
    let (first, last) = (member.calm_twist, against_carrier(twist_of(&instant), instant.position, carrier, now));
    let dot = |a: &Twist, b: &Twist| a.velocity.dot(&b.velocity) + a.spin.dot(&b.spin) * properties.reach.powi(2);
    let (size, lasted, drift) = (|twist: &Twist| dot(twist, twist).sqrt(), now - member.calm_since, &member.drift);
    let (way, least) = (0.5 * lasted * (size(&first) + size(&last)), LEAST_GLIDE * properties.default_skin);
    let glides = way > least && size(&drift.plus(-0.5 * lasted, &first.plus(1.0, &last))) < GLIDE * way;
    let gathers_speed = size(drift) > least && dot(&last, drift) * lasted > GATHERING_SPEED * dot(drift, drift);
    glides || island.control.exact && gathers_speed
}

/// The velocities of a body at `position`, less those that a carrier would give it.
#[inline]
pub(super) fn against_carrier(twist: Twist, position: Vec3, carrier: Option<&Motion>, time: f64) -> Twist {
    let carried = |carrier: &Motion| Twist { velocity: carrier.point_velocity(position, time), spin: carrier.spin };
    carrier.map_or(twist, |carrier| twist.plus(-1.0, &carried(carrier)))
}

/// Makes an island of each set. Those that stay awake take their substeps at this same instant.
fn split(predictor: &mut Predictor, index: u32, sets: &mut UnionFind, sleeps: &[bool]) {
    let (mut old, now) = (predictor.islands.take(index), predictor.state.time);
    let model = predictor.model;
    let mass = |members: &[Member]| members.iter().map(|member| model.body(member.body).mass).sum::<f64>();
    let whole_mass = mass(&old.members);
    let mut parts: Vec<u32> = Vec::with_capacity(old.members.len());
    for (slot, member) in (0..).zip(old.members) {
        let root = sets.root(slot) as usize;
        let part = parts.get(root).copied().unwrap_or_else(|| predictor.islands.create(now));
        let island = &mut predictor.islands[part];
        (island.asleep, island.control, island.carrier) = (sleeps[root], old.control, old.carrier);
        (island.next_split, island.unsorted, island.moved_boxes) = (old.next_split, old.unsorted, old.moved_boxes);
        island.materials.clone_from(&old.materials);
        parts.push(part);
        predictor.membership().push_member(part, member);
    }
    parts.sort_unstable();
    parts.dedup();

    // The largest part keeps the list of pairs, so that a large island isn't copied whenever a few bodies leave it.
    let (view, islands) = (predictor.state.view(predictor.model), &mut *predictor.islands);
    let largest = parts.iter().copied().max_by_key(|&part| islands[part].members.len()).unwrap_or(index);
    for &part in &parts {
        islands[part].account = old.account.part(mass(&islands[part].members) / whole_mass);
    }
    old.pairs.retain_mut(|pair| {
        let owners = owners_of(view, islands, pair, &parts);
        if owners[1].is_some() {
            // Each now has the other's body as an outsider.
            pair.role = Role::New;
        }
        for owner in owners.into_iter().flatten().filter(|&owner| owner != largest) {
            let cache = if owners[1].is_none() { pair.cache.take() } else { pair.cache.clone() };
            islands[owner].paired.insert(pair.colliders);
            islands[owner].pairs.push(ContactPair { cache, ..*pair });
        }
        let stays = owners.contains(&Some(largest));
        if !stays {
            old.paired.remove(&pair.colliders);
        }
        stays
    });
    (islands[largest].pairs, islands[largest].paired) = (old.pairs, old.paired);

    let (asleep, awake): (Vec<u32>, Vec<u32>) = parts.into_iter().partition(|&part| islands[part].asleep);
    let sleepers: Vec<u32> = asleep.iter().flat_map(|&part| &islands[part].members).map(|member| member.body).collect();
    awake.into_iter().for_each(|part| predictor.membership().schedule(part));
    sleepers.iter().for_each(|&body| put_to_sleep(predictor.model, predictor.state, body, old.carrier));
    sleepers.into_iter().for_each(|body| predictor.look_ahead(body));
}

/// Which of the islands that a split has made take a pair. `parts` lists them in order.
fn owners_of(view: View, islands: &Islands, pair: &ContactPair, parts: &[u32]) -> [Option<u32>; 2] {
    let part_of =
        |body: u32| Some(view.state.body(body).index?.island).filter(|island| parts.binary_search(island).is_ok());
    let ends = pair.bodies.map(part_of);
    // A sleeping island keeps only its own contacts, and those with what it leans on.
    let is_own = || ends[0] == ends[1] || pair.bodies.iter().any(|&body| view.trajectory(body).is_driven());
    match ends.map(|end| end.filter(|&part| !islands[part].asleep || is_own())) {
        [Some(a), Some(b)] if a != b => [Some(a), Some(b)],
        [a, b] => [a.or(b), None],
    }
}

/// Stops a body, or fixes it to the kinematic body that carries it.
pub(crate) fn put_to_sleep(model: &Model, state: &mut State, body: u32, carrier: Option<u32>) {
    let (instant, now) = (state.view(model).instant(body), state.time);
    let carried = carrier.map(|carrier| state.body(carrier).trajectory.motion.carrying(instant.pose_at(now), now));
    let motion = carried.unwrap_or(with_twist(&instant, Twist::default()));
    state.set_trajectory(model, body, Trajectory { motion, mode: Mode::Asleep { carrier } });
}
