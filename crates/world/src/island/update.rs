//! The narrowphase update at the start of a substep: it finds each pair's manifolds, and gives the pair its role.
//!
//! A pair that can't bounce gets speculative contacts: points that are still apart, which the solver lets close but not
//! cross. A pair that may bounce is left to the event queue, which finds the true instant of its impact.

use super::passes::{PairPass, Reduce, each_pair, each_slot};
use super::{Island, IslandScratch, Member, StepDemands};
use crate::contact::{
    CachedBodies, CachedBody, CachedPair, ContactPair, GapDemand, Grounds, Hook, MaterialTable, OUTSIDE, PairKind, Role,
};
use crate::model::{Model, Pair, Relation};
use crate::state::{Mode, State, Trajectory, View};
use crate::tuning::contacts::{DRIFT_AHEAD, SAME_GROUND};
use crate::tuning::impacts::LANDS_WITH;
use crate::tuning::islands::{PRUNE_EVERY, PRUNE_SHARE};
use crate::tuning::margins::{BASE, JOSTLE, NEAR_SHARES, NEAR_WHEN_BORNE, SETTLED, SPARE};
use crate::{Meeting, Vec3};
use carom_broadphase::SweepAndPrune;
use carom_narrowphase::pair::{Mover, relative_travel};
use carom_solver::prefetch;
use std::collections::BTreeSet;

/// One update of one island, which must be waiting for its substep.
pub(crate) struct Update<'a> {
    pub view: View<'a>,
    pub broadphase: &'a SweepAndPrune,
    pub index: u32,
    pub island: &'a mut Island,
    pub scratch: &'a mut IslandScratch,
}

/// What an update found.
#[derive(Clone, Copy)]
pub(crate) struct Updated {
    /// Whether any pair is dead, or has a body that is to join. Those are marked.
    pub has_marked: bool,
    /// The least among the pairs that are solved.
    pub allowance: f64,
}

impl Default for Updated {
    fn default() -> Self {
        Self { has_marked: false, allowance: f64::INFINITY }
    }
}

impl Reduce for Updated {
    fn and(self, other: Self) -> Self {
        Self { has_marked: self.has_marked || other.has_marked, allowance: self.allowance.min(other.allowance) }
    }
}

impl Update<'_> {
    /// Fills the body cache from slot `first` on, and returns what those members ask of the substep.
    pub fn cache_bodies(&mut self, first: usize) -> StepDemands {
        let (view, members) = (self.view, &self.island.members);
        each_slot(
            self.scratch.cache.resize(members.len()),
            first,
            |slot, cached, summary, demands: &mut StepDemands| {
                *cached = CachedBody::new(view, members[slot].body);
                *summary = cached.summary(0.0, !members[slot].boxed);
                *demands = demands.and(StepDemands::of(view, &members[slot], cached));
            },
        )
    }

    /// Finds the manifolds as they are at this instant, with no speculative points.
    pub fn at_instant(&mut self) {
        let demands = self.cache_bodies(0);
        self.update_pairs(0.0, &demands, true, false);
    }

    /// Updates `all` the pairs for a substep of this length, or only those that aren't guarded yet. The body cache must
    /// be filled. If it `reaches` out, it takes in the bodies in flight that are about to land, as well as those that have.
    pub fn update_pairs(&mut self, length: f64, demands: &StepDemands, all: bool, reaches: bool) -> Updated {
        let (large, island) = (self.island.is_large(), &mut *self.island);
        // A pair that has outlived its boxes costs little, so a large island waits until there may be many.
        let worth_pruning = !large || PRUNE_SHARE * island.moved_boxes > island.members.len();
        // Only a substep drops the pairs that are found dead.
        let pruning = all && length > 0.0 && island.control.count % PRUNE_EVERY == 0 && worth_pruning;
        island.moved_boxes = if pruning { 0 } else { island.moved_boxes };
        let pass = UpdatePass {
            view: self.view,
            broadphase: self.broadphase,
            island: self.index,
            members: &island.members,
            cached: self.scratch.cache.read(),
            materials: &island.materials,
            forced: &island.forced,
            length,
            gaps: island.gap_demand(length),
            fall: 0.5 * demands.acceleration * length * length,
            all,
            large,
            reaches,
            overcut: island.is_overcut(),
            // A body in flight has long boxes, so most of its pairs end when it joins.
            pruning: [pruning || large && length > 0.0, pruning],
            up: self.view.up(),
        };
        each_pair((&mut island.pairs, &mut self.scratch.notes), island.control.pairs_per_task, pass)
    }
}

#[derive(Clone, Copy)]
struct UpdatePass<'a> {
    view: View<'a>,
    broadphase: &'a SweepAndPrune,
    island: u32,
    members: &'a [Member],
    cached: CachedBodies<'a>,
    materials: &'a MaterialTable,
    forced: &'a BTreeSet<Pair>,
    length: f64,
    gaps: GapDemand,
    /// How far the member that is pulled hardest would fall in the substep.
    fall: f64,
    /// Whether pairs that are guarded already are visited too.
    all: bool,
    large: bool,
    reaches: bool,
    /// Whether the island has been cut so often that it solves every pair that it can, and predicts none.
    overcut: bool,
    /// Whether pairs whose boxes have parted are looked for: among those that weren't guarded, and those that were.
    pruning: [bool; 2],
    up: Vec3,
}

/// How far a pair's two bodies may move against each other in the substep, in metres.
struct Approach {
    /// As they are going.
    expected: f64,
    /// If one falls while the other is held up.
    fall: f64,
    /// If, in a large island, either is suddenly stopped.
    jostle: f64,
    /// Whether each is a member or is driven, so that the pair can be solved.
    solvable: bool,
    /// Whether one is a member of another island that is awake.
    neighbouring: bool,
}

impl PairPass for UpdatePass<'_> {
    type Found = Updated;

    #[inline(always)]
    fn prefetch(&self, pair: &ContactPair) {
        if pair.fast && (self.all || pair.role != Role::Guarded) {
            pair.prefetch_bodies(self.cached);
            pair.cache.as_deref().into_iter().for_each(prefetch);
        } else if pair.kind == PairKind::Balls && pair.has_manifolds() {
            pair.prefetch_bodies(self.cached);
        }
    }

    #[inline(always)]
    fn visit(&self, pair: &mut ContactPair, _: u32, found: &mut Updated) -> bool {
        let guarded = pair.role == Role::Guarded;
        if self.all || !guarded {
            if pair.tolerances.keeps_gap() && self.length > 0.0 {
                pair.adapt_gap(self.view.model, &self.gaps);
            }
            if !self.is_unchanged(pair) {
                self.update(pair);
            }
            let [a, b] = pair.colliders;
            if self.pruning[usize::from(guarded)]
                && !pair.has_manifolds()
                && !self.broadphase.bounds(a).overlaps(self.broadphase.bounds(b))
            {
                pair.role = Role::Dead;
            }
        }
        if pair.is_solved() && pair.tolerances.allowance < found.allowance {
            found.allowance = found.allowance.min(pair.coming_allowance(self.view.model, &self.gaps));
        }
        let marked = matches!(pair.role, Role::Dead | Role::Joining);
        found.has_marked |= marked;
        marked
    }
}

impl UpdatePass<'_> {
    /// The fast path of a large island: ages a pair whose cached bounds show that it needs nothing else, and returns
    /// whether it is one. Most are, in a pile that has settled.
    #[inline(always)]
    fn is_unchanged(&self, pair: &mut ContactPair) -> bool {
        let usual = self.large & pair.ordinary & (pair.outsider_version == 0);
        // A pair that is let through stops being guarded, so only the others need to be looked up.
        let usual = usual && (pair.role == Role::Guarded || !self.view.state.passing.contains(pair.colliders));
        let Some(speed) = self.cached.closing_speed(pair).filter(|_| usual) else { return false };
        pair.age(0);
        let reach = near_share(pair) * self.fall + (1.0 + JOSTLE) * speed * self.length;
        let margin = pair.tolerances.rest() + BASE * pair.tolerances.allowance + reach;
        let unchanged = reach <= f64::from(pair.speculative_distance)
            && match pair.kind {
                _ if pair.gap_bound > margin && !pair.has_manifolds() => true,
                PairKind::Balls => pair.loaded && self.balls_still_touch(pair),
                _ => pair.manifolds_cover(margin),
            };
        if unchanged {
            pair.role = Role::Guarded;
        }
        unchanged
    }

    /// Measures two balls, and returns whether they are still in contact.
    #[inline(always)]
    fn balls_still_touch(&self, pair: &mut ContactPair) -> bool {
        let Some(cached) = self.cached.both(pair).filter(|_| pair.cache.is_none()) else { return false };
        pair.gap_bound = cached.sphere_gap();
        pair.has_manifolds() && pair.gap_bound <= BASE * pair.tolerances.allowance
    }

    #[inline(never)]
    fn update(&self, pair: &mut ContactPair) {
        let (view, cached) = (self.view, self.cached.both(pair));
        let approach = match cached {
            Some(cached @ CachedPair(a, b)) => {
                pair.age(0);
                let expected = cached.travel(self.length, pair.negligible_travel());
                self.approach(expected, [a.free_acceleration, b.free_acceleration], [a.speed, b.speed])
            }
            None => self.approach_to_static(pair).unwrap_or_else(|| self.approach_of_any(pair)),
        };
        let solid =
            pair.ordinary || view.model.relation(pair.colliders) == Relation::Solid && !view.stops(pair.colliders);
        pair.role = if !solid || view.state.passing.contains(pair.colliders) {
            Role::Predicted
        } else if approach.solvable || approach.neighbouring || self.reaches {
            match self.choose_role(pair, cached, &approach) {
                Role::Predicted if !approach.solvable => self.role_in_flight(pair),
                role => role,
            }
        } else {
            self.role_in_flight(pair)
        };
        if pair.role == Role::Predicted {
            pair.clear_manifolds();
            pair.gap_bound = pair.gap_bound.max(sphere_gap(view, pair, cached));
        }
    }

    #[inline]
    fn approach(&self, expected: f64, accelerations: [f64; 2], speeds: [f64; 2]) -> Approach {
        Approach {
            expected,
            fall: 0.5 * accelerations[0].max(accelerations[1]) * self.length * self.length,
            jostle: if self.large { JOSTLE * (speeds[0] + speeds[1]) * self.length } else { 0.0 },
            solvable: true,
            neighbouring: false,
        }
    }

    /// Ages a pair of a static body and a plain member, and finds its approach.
    #[inline]
    fn approach_to_static(&self, pair: &mut ContactPair) -> Option<Approach> {
        let (speed, body) = (self.cached.speed_against_static(self.view, pair)?, self.cached.side(pair, 1)?);
        pair.slots[0] = OUTSIDE;
        pair.age(self.view.state.body(pair.bodies[0]).version.wrapping_add(1));
        Some(self.approach(speed * self.length, [0.0, body.free_acceleration], [0.0, body.speed]))
    }

    /// Ages any pair, and finds its slots and its approach.
    fn approach_of_any(&self, pair: &mut ContactPair) -> Approach {
        let (view, states) = (self.view, pair.bodies.map(|body| self.view.state.body(body)));
        pair.slots = states.map(|state| state.slot_in(self.island).unwrap_or(OUTSIDE));
        let outsider = (0..2).find(|&side| pair.slots[side] == OUTSIDE).map(|side| states[side]);
        pair.age(outsider.map_or(0, |state| state.version.wrapping_add(1)));
        let (motions, now) = (view.motions(pair.colliders), view.state.time);
        let [a, b] = view.movers(pair.colliders, &motions);
        let approach = self.approach(
            relative_travel(a, b, now, now + self.length),
            states.map(|state| state.acceleration.norm()),
            [a, b].map(|each| each.motion.velocity_at(now).norm()),
        );
        let solvable = outsider.is_none_or(|state| state.trajectory.is_driven());
        Approach { solvable, neighbouring: outsider.is_some_and(|state| state.trajectory.is_solved()), ..approach }
    }

    /// Updates the manifolds, and chooses between speculative contacts and an impact at its true instant.
    #[inline]
    fn choose_role(&self, pair: &mut ContactPair, cached: Option<CachedPair>, approach: &Approach) -> Role {
        let &Approach { expected, fall, jostle, solvable, .. } = approach;
        let (view, furthest, tolerances) = (self.view, f64::from(pair.speculative_distance), pair.tolerances);
        let slow = expected <= furthest;
        let lasting = pair.loaded || solvable && (self.overcut || self.forced.contains(&pair.colliders));
        let bouncy = (!self.overcut && !lasting)
            .then(|| pair.material(view.model, self.materials, || [0.0; 2]))
            .filter(|material| material.restitution > 0.0);
        let speculative = lasting || slow && bouncy.is_none();
        let margin = |reach: f64| {
            tolerances.rest() + BASE * tolerances.allowance + if speculative { reach.min(furthest) } else { 0.0 }
        };
        // Points that prove needless are costly on a mesh, and the guard finds any that were needed.
        let jostle = if pair.kind == PairKind::Concave { 0.0 } else { jostle };
        let (share, fall) = (near_share(pair), near_share(pair) * fall);
        let near = margin(fall + NEAR_SHARES[0] * jostle + share * NEAR_SHARES[1] * expected);
        self.update_manifolds(pair, cached, [near, margin(fall + jostle + expected)]);

        match (solvable, speculative) {
            (false, true) if pair.has_manifolds() && slow => Role::Joining,
            (false, _) => Role::Predicted,
            (true, true) if self.loaded_balls_bounce(pair) => Role::Predicted,
            (true, true) => Role::Guarded,
            (true, false) if !pair.has_manifolds() => Role::Predicted,
            (true, false) if bouncy.is_some_and(|material| pair.is_struck(view, &material)) => Role::Predicted,
            (true, false) => Role::Guarded,
        }
    }

    /// A body in flight that has been set down on a member joins at once. Otherwise a stack would be solved anew for each
    /// layer, as that is found to fall onto the one below.
    fn role_in_flight(&self, pair: &mut ContactPair) -> Role {
        let (view, touching) = (self.view, pair.tolerances.rest() + LANDS_WITH * pair.tolerances.slop());
        let is_set_down = |&body: &u32| {
            let Trajectory { motion, mode } = view.trajectory(body);
            matches!(mode, Mode::Flying { .. })
                && motion.start == view.state.time
                && motion.acceleration != Vec3::zeros()
        };
        if self.length > 0.0 && pair.bodies.iter().any(is_set_down) {
            self.update_manifolds(pair, None, [touching; 2]);
            let is_still = |(_, _, speed): (_, _, f64)| speed.abs() <= view.model.settings.bounce_threshold;
            if pair.gap_bound <= touching && pair.fastest_point(view).is_some_and(is_still) {
                return Role::Joining;
            }
        }
        Role::Predicted
    }

    /// Whether two balls that were pushing each other are now to bounce, which they do at an instant.
    #[inline]
    fn loaded_balls_bounce(&self, pair: &ContactPair) -> bool {
        let material = || pair.material(self.view.model, self.materials, || [0.0; 2]);
        !self.overcut
            && pair.kind == PairKind::Balls
            && material().restitution > 0.0
            && pair.is_struck(self.view, &material())
    }

    /// Makes the pair's manifolds good for the margins, by the cheapest means that will do.
    #[inline]
    fn update_manifolds(&self, pair: &mut ContactPair, cached: Option<CachedPair>, [near, margin]: [f64; 2]) {
        if pair.gap_bound > margin {
            return pair.clear_manifolds();
        }
        if let (PairKind::Balls, Some(cached)) = (pair.kind, cached) {
            let (offset, reach) = (cached.offset(), cached.0.reach + cached.1.reach);
            let (distance, closing) = (offset.norm(), offset.dot(&(cached.0.velocity - cached.1.velocity)).max(0.0));
            return pair
                .measure_balls(distance - reach, margin.min(near + DRIFT_AHEAD * self.length * closing / distance));
        }
        if pair.manifolds_cover(margin) {
            return;
        }
        if !pair.has_manifolds() {
            pair.gap_bound = pair.gap_bound.max(sphere_gap(self.view, pair, cached));
        }
        if pair.gap_bound <= margin {
            let margins = [near, margin].map(|gap| gap + SPARE * pair.tolerances.allowance);
            let settled = margin - near <= SETTLED * pair.tolerances.allowance;
            // Where both tumble, neither is ground that the other could slide along.
            let tumbles = |each: &CachedBody| each.rim_speed * self.length > pair.tolerances.slop();
            let tumbling = self.large && cached.is_some_and(|CachedPair(a, b)| tumbles(a) && tumbles(b));
            pair.measure(
                self.view,
                cached,
                if settled { [margins[1]; 2] } else { margins },
                self.length,
                &if tumbling { Grounds::new() } else { grounds(self.members, pair, self.up) },
            );
        }
    }
}

#[inline]
fn near_share(pair: &ContactPair) -> f64 {
    if pair.kind == PairKind::Concave && pair.loaded { NEAR_WHEN_BORNE } else { 1.0 }
}

/// A bound on the gap from the spheres round the two shapes.
#[inline]
fn sphere_gap(view: View, pair: &ContactPair, cached: Option<CachedPair>) -> f64 {
    if let Some(cached) = cached {
        return cached.sphere_gap();
    }
    let (motions, time) = (view.motions(pair.colliders), view.state.time);
    let [(first, reach_a), (second, reach_b)] =
        view.movers(pair.colliders, &motions).map(|Mover { geometry, motion }| {
            let (center, radius) = geometry.sphere();
            (motion.position_at(time) + motion.rotation_at(time) * (center - motion.pivot), radius)
        });
    (second - first).norm() - reach_a - reach_b
}

/// The normals, from the pair's first body to its second, along which either may be standing on something.
#[inline]
pub(crate) fn grounds(members: &[Member], pair: &ContactPair, up: Vec3) -> Grounds {
    let mut grounds = Grounds::new();
    for (side, sign) in [(1, 1.0), (0, -1.0)] {
        if let Some(member) = members.get(pair.slots[side] as usize) {
            grounds.push(up * sign);
            for ground in member.grounds.iter().flatten().filter(|ground| ground.dot(&up) < SAME_GROUND) {
                grounds.push(ground * sign);
            }
        }
    }
    grounds
}

impl Island {
    /// Shows the hook each contact that is new. One that it drops is let through.
    pub fn ask_hook(&mut self, model: &Model, state: &mut State, hook: &Hook) {
        for pair in self.pairs.iter_mut().filter(|pair| pair.is_solved()) {
            if pair.cache.as_ref().is_none_or(|cache| cache.hooked_material.is_none())
                && let Some((touch, velocity, speed)) = pair.fastest_point(state.view(model))
            {
                let material = pair.material(model, &self.materials, || [speed, velocity.cross(&touch.normal).norm()]);
                let answer = Meeting::ask(hook, touch, pair.bodies[1], velocity, material);
                pair.cache.get_or_insert_default().hooked_material = answer.map(Box::new);
                if answer.is_none() {
                    state.passing.insert(pair.colliders);
                    pair.let_through();
                }
            }
        }
    }
}
