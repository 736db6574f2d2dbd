//! The guard: no substep stands until every pair that it solved is shown to stay above its least gap throughout.
//!
//! The check itself changes no motion. It tries bounds in order of cost: the bodies' top speeds, their relative travel,
//! and at last a search for the time of impact. A pair that fails all three is breached.

use super::Workspace;
use super::gather::cover_outgrown;
use crate::contact::{CachedBodies, CachedBody, CachedManifold, ContactPair, PairKind, Role};
use crate::events::Predictor;
use crate::island::passes::{PairPass, Reduce, each_pair, each_slot};
use crate::island::{Island, grounds};
use crate::state::View;
use crate::tuning::contacts::{FAST_TRAVEL, TRACE_OF_FORCE, UNDOING_OVERLAP};
use crate::tuning::fits::WIDENING;
use crate::tuning::margins::NEAR_SHARES;
use carom_geometry::Frame;
use carom_narrowphase::convex::Span;
use carom_narrowphase::pair::{Manifold, first_touch, relative_travel};
use carom_solver::{Impulses, Solver, prefetch};

/// What the guard made of a substep. It marks the pairs that are breached, and those that the commit must look at.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdict {
    pub breached: bool,
    /// The greatest share of its speculative distance that a pair in contact travels.
    pub travel_share: f64,
    /// How many concave pairs are in contact.
    pub concave: usize,
    /// The most facets that one of those passes. It is infinite for two meshes, whose gap is far smaller than any facet.
    pub facets: f64,
}

impl Reduce for Verdict {
    fn and(self, other: Self) -> Self {
        Self {
            breached: self.breached || other.breached,
            travel_share: self.travel_share.max(other.travel_share),
            concave: self.concave + other.concave,
            facets: self.facets.max(other.facets),
        }
    }
}

/// Checks the members' motions, and renews the boxes that they outgrow. Either the motions come from the solver, whose
/// impulses are then kept, or some have `changed` since the last check, by slot.
pub(super) fn check(
    predictor: &mut Predictor,
    workspace: &mut Workspace,
    index: u32,
    changed: Option<&[bool]>,
) -> Verdict {
    let (view, island, broadphase) = (predictor.view(), &predictor.islands[index], &*predictor.broadphase);
    let (span @ [from, until], scratch) = (island.span, &mut workspace.island);
    // Boxes reach into the next substep, so that its pairs are there when it starts.
    let horizon = until + (until - from);
    let outgrown = each_slot(scratch.cache.resize(island.members.len()), 0, |slot, cached, summary, any: &mut bool| {
        if is_new(changed, slot as u32) {
            let member = &island.members[slot];
            *cached = CachedBody::new(view, member.body);
            *summary = cached.summary(until - from, !member.is_covered(view, broadphase, horizon));
            *any |= summary.outgrown;
        }
    });
    if outgrown {
        cover_outgrown(predictor, scratch, index, horizon);
    }
    let (view, island) = (predictor.state.view(predictor.model), &mut predictor.islands[index]);
    let (cached, solver) = (scratch.cache.read(), &workspace.solver);
    let pass = GuardPass { view, cached, solver, changed, span, large: island.is_large() };
    each_pair((&mut island.pairs, &mut scratch.notes), island.control.pairs_per_task, pass)
}

/// Gives each breached pair every contact within its travel over a substep of this `length`, and the one at which it was breached. Two meshes that were
/// in contact also get a wider gap. Returns whether any had room for that.
pub(super) fn add_missed_contacts(view: View, island: &mut Island, length: f64) -> bool {
    let (mut widened, shortened) = (false, length < 0.75 * island.length());
    let length = length.min(island.length());
    for pair in island.pairs.iter_mut().filter(|pair| pair.breached) {
        let before = pair.tolerances.allowance;
        if pair.tolerances.keeps_gap() && pair.has_manifolds() {
            pair.set_allowance(WIDENING * before);
        }
        let (time, rest) =
            (pair.cache.as_ref().map_or(view.state.time, |cache| cache.breach_time), pair.tolerances.rest());
        let margin = rest + pair.tolerances.allowance + pair.travel.min(pair.speculative_distance.into());
        if !pair.augmented || pair.tolerances.allowance > before || shortened && pair.tolerances.keeps_gap() {
            let grounds = grounds(&island.members, pair, view.up());
            // The drift is now that of the solver's answer, so the many pieces of a concave pair can be chosen by it.
            let near = if pair.kind == PairKind::Concave { NEAR_SHARES[1] } else { 0.5 };
            let near =
                rest + 0.5 * pair.tolerances.allowance + near * pair.travel.min(pair.speculative_distance.into());
            pair.measure(view, None, [near, margin], length, &grounds);
        }
        if pair.tolerances.allowance > before {
            island.control.need_allowance(pair.tolerances.allowance);
            widened = true;
        }
        if pair.kind != PairKind::Balls {
            add_breach_point(pair, view, time);
        }
    }
    widened
}

/// Whether two meshes that are breached travel further than their allowance in the substep.
pub(super) fn outruns_gap(island: &Island) -> bool {
    island
        .pairs
        .iter()
        .any(|pair| pair.breached && pair.tolerances.keeps_gap() && pair.travel > pair.tolerances.allowance)
}

/// Whether a body that moves, and won't yield, bears on a small island.
pub(super) fn is_pressed(view: View, island: &Island) -> bool {
    let presses = |pair: &ContactPair| {
        let yields = view.yields(pair.bodies);
        pair.loaded && (0..2).any(|side| !yields[side] && !view.trajectory(pair.bodies[side]).motion.is_still())
    };
    !island.is_large() && island.pairs.iter().any(presses)
}

/// Whether a pair that wasn't solved may meet or part in the substep that has been checked.
#[inline]
pub(super) fn needs_prediction(pair: &ContactPair, view: View) -> bool {
    pair.role != Role::Guarded
        && (pair.gap_bound - pair.travel <= pair.tolerances.rest() + pair.tolerances.slop()
            || view.state.passing.contains(pair.colliders))
}

fn is_new(changed: Option<&[bool]>, slot: u32) -> bool {
    changed.is_none_or(|changed| changed.get(slot as usize) == Some(&true))
}

#[derive(Clone, Copy)]
struct GuardPass<'a> {
    view: View<'a>,
    cached: CachedBodies<'a>,
    solver: &'a Solver,
    changed: Option<&'a [bool]>,
    span: [f64; 2],
    large: bool,
}

impl PairPass for GuardPass<'_> {
    type Found = Verdict;

    #[inline(always)]
    fn prefetch(&self, pair: &ContactPair) {
        if self.changed.is_none() {
            if pair.fast {
                pair.prefetch_bodies(self.cached);
                pair.cache.as_deref().into_iter().for_each(prefetch);
            } else if pair.has_manifolds() {
                pair.prefetch_first_manifold();
            }
        }
    }

    #[inline(always)]
    fn visit(&self, pair: &mut ContactPair, constraint: u32, verdict: &mut Verdict) -> bool {
        if self.changed.is_none() && pair.is_solved() {
            self.keep_impulses(pair, constraint);
        }
        if pair.role != Role::Guarded || pair.slots.into_iter().any(|slot| is_new(self.changed, slot)) {
            self.check_by_speeds(pair);
        }
        verdict.breached |= pair.breached;
        if !pair.is_solved() {
            return pair.breached || needs_prediction(pair, self.view);
        }
        // The comparison spares most pairs a division. It errs on the side of dividing.
        let distance = f64::from(pair.speculative_distance);
        if pair.kind != PairKind::Plane && pair.travel > verdict.travel_share * distance * (1.0 - 1e-9) {
            verdict.travel_share = verdict.travel_share.max(pair.travel / distance);
        }
        if pair.kind == PairKind::Concave {
            let facet =
                self.view.model.both(pair.colliders).map(|each| each.facet).into_iter().fold(f64::MAX, f64::min);
            let facets = if pair.tolerances.keeps_gap() { f64::INFINITY } else { pair.travel / facet };
            (verdict.concave, verdict.facets) = (verdict.concave + 1, verdict.facets.max(facets));
        }
        let inner = pair.slots.iter().all(|&slot| (slot as usize) < self.cached.bodies.len());
        !(self.large && inner) || pair.breached || pair.newly_met || pair.kind == PairKind::Concave && pair.loaded
    }
}

impl GuardPass<'_> {
    #[inline(always)]
    fn check_by_speeds(&self, pair: &mut ContactPair) {
        let [from, until] = self.span;
        pair.breached = false;
        let rough = self.cached.closing_speed(pair).map_or(f64::INFINITY, |speed| speed * (until - from));
        if rough <= pair.rough_travel_limit() && pair.gap_bound - rough > pair.tolerances.least_gap {
            (pair.travel, pair.fast) = (rough, false);
        } else {
            check_by_relative_travel(pair, self.view, self.cached, from, until);
            pair.fast = pair.travel > FAST_TRAVEL * pair.tolerances.allowance;
        }
    }

    /// Keeps the solver's answer as the warm start of the next substep.
    #[inline]
    fn keep_impulses(&self, pair: &mut ContactPair, constraint: u32) {
        let (length, tolerances, mut total) = (self.span[1] - self.span[0], pair.tolerances, 0.0);
        for manifold in 0..pair.manifold_count {
            let forces = self.solver.impulses(constraint + u32::from(manifold), 1.0 / length);
            total += forces.total() * length;
            pair.set_forces(manifold.into(), forces);
        }
        let moves = |slot: u32| {
            let mass = self.cached.summaries.get(slot as usize).map(|summary| f64::from(summary.mass));
            mass.is_some_and(|mass| total * length > TRACE_OF_FORCE * tolerances.allowance * mass)
        };
        let presses = pair.slots.into_iter().any(moves);
        pair.newly_met |= presses && !pair.loaded && pair.gap_bound > tolerances.rest() + tolerances.slop();
        pair.loaded = presses || pair.gap_bound < tolerances.rest() - UNDOING_OVERLAP * tolerances.slop();
    }
}

#[inline(never)]
fn check_by_relative_travel(pair: &mut ContactPair, view: View, bodies: CachedBodies, from: f64, until: f64) {
    let (least_gap, cached) = (pair.tolerances.least_gap, bodies.both(pair));
    pair.travel = match cached {
        Some(cached) => cached.travel(until - from, pair.negligible_travel()),
        None if let Some(speed) = bodies.speed_against_static(view, pair) => speed * (until - from),
        None => {
            let motions = view.motions(pair.colliders);
            let [a, b] = view.movers(pair.colliders, &motions);
            // A tumbling body's spin may be renewed meanwhile.
            let wobble = |body: u32| {
                let properties = view.model.body(body);
                Some(2.0 * view.trajectory(body).top_spin(properties)? * properties.reach * (until - from))
            };
            relative_travel(a, b, from, until) + pair.bodies.into_iter().filter_map(wobble).sum::<f64>()
        }
    };
    let safe = pair.role != Role::Guarded
        || pair.gap_bound - pair.travel > least_gap
        || cached.is_some_and(|cached| cached.least_sphere_gap(until - from) > least_gap);
    if !safe {
        check_by_search(pair, view, Span { from, until, level: least_gap });
    }
}

fn check_by_search(pair: &mut ContactPair, view: View, span: Span) {
    let motions = view.motions(pair.colliders);
    let [a, b] = view.movers(pair.colliders, &motions);
    let interrupt = &view.state.interrupt;
    let outcome = match &pair.cache {
        Some(cache) => cache.proximity.first_touch(
            a,
            b,
            Span { level: span.level - cache.initial_overlap, ..span },
            pair.travel,
            interrupt,
        ),
        None => first_touch(a, b, span, interrupt),
    };
    if let Some(time) = outcome.time() {
        (pair.breached, pair.cache.get_or_insert_default().breach_time) = (true, time);
    }
}

/// Adds a manifold for the two points that were closest at `time`, which no filter may drop.
fn add_breach_point(pair: &mut ContactPair, view: View, time: f64) {
    let Some(found) = view.closest(pair.colliders, time, pair.tolerances.rest() + pair.tolerances.allowance) else {
        return;
    };
    let [first, second] = view.poses(pair.colliders, time);
    let manifold = Manifold::at_gap(&found.gap, found.pieces, &Frame::from(first.relative(&second)));
    let (_, points) = manifold.placed(&view.frames(pair.colliders, view.state.time));
    let cache = pair.cache.get_or_insert_default();
    // A pair that has come round a corner since the start isn't described by one plane.
    if points[0].gap >= found.gap.distance - pair.tolerances.slop() {
        cache.manifolds.push(CachedManifold { manifold, forces: Impulses::default() });
        pair.augmented = true;
        pair.count_manifolds();
    }
}
