//! A whole solve.
//!
//! Contacts are rigid. A substep is a step of velocity Verlet: one pass finds the mean velocities, which close gaps
//! and undo overlaps, and a second finds the last ones, which keep none of that. A pass is projected Gauss-Seidel
//! sped up by non-smooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and Erleben, 2010).
//!
//! A large problem is cut in half by position, several times. Two halves share no body, so they can be swept side
//! by side, and then the contacts between them. The cuts depend on the problem alone.

use crate::lanes::Real;
use crate::machine::{fork, set_aside};
use crate::prepare::{Packed, pack};
use crate::problem::Problem;
use crate::slender::{Seating, Slender};
use crate::sweep::Change;
use crate::tree::{Subtree, each};
use crate::zone::{Source, Tally, Zone};
use crate::{Contacts, Impulses, Mover, Outcome, Report, Step, Twist};
use carom_geometry::Vec3;
use fearless_simd::Level;

/// A problem is halved once for each of these that its contacts outnumber. Threads share small leaves more evenly, but
/// each cut leaves more batches part empty.
const CUTS: [usize; 5] = [256, 600, 2400, 9600, 153_600];
/// With more contacts than this, the zones take megabytes, and grow all at once.
const REMADE_ABOVE: usize = 9600;
/// The overlap, in slops, from which a pass of its own is spent on overlaps.
const WORTH_PUSHING: f64 = 4.0;
/// How many times its sweeps a pass may take while its residual is intolerable.
const OVERTIME: u32 = 3;
/// The sweeps after which a pass may be solved directly. That costs about as much as a hundred more.
const PATIENCE: u32 = 24;

#[derive(Default)]
pub(crate) struct System<T: Real> {
    /// The [tree](crate::tree) of cuts, and after it any zones that are left from a larger one.
    zones: Vec<Zone<T>>,
    /// How many contacts the zones may have before they are made anew.
    room: usize,
    /// Each leaf's first slot, and then the end of the last.
    starts: Vec<u32>,
    /// The bodies that move, leaf by leaf.
    order: Vec<Spot>,
    /// Each body's leaf and slot, or `None` if it doesn't move.
    homes: Vec<Option<[u32; 2]>>,
    /// Each contact's zone and its place among that zone's members.
    places: Vec<[u32; 2]>,
    packed: Vec<Packed<T>>,
    changes: Vec<Change<T>>,
    /// For each slot, the change at the start of the last sweep, and the conjugate direction.
    trails: Vec<[Change<T>; 2]>,
    /// What half the guessed impulses change, and later what a rebound starts from.
    halves: Vec<Change<T>>,
    /// The changes to the mean velocities.
    means: Vec<Change<T>>,
    slender: Slender,
    /// False once the direct solver has refused one of this solve's passes.
    may_be_slender: bool,
}

impl<T: Real> System<T> {
    pub fn solve(&mut self, problem: &Problem, step: &Step, contacts: &impl Contacts) -> Report {
        let level = Level::new();
        let report = self.find_impulses(level, problem, step, contacts);
        self.each(|zone| zone.harvest(level));
        report
    }

    pub fn expect_crowd(&mut self, bodies: usize) {
        let slots = bodies + (1 << CUTS.len());
        set_aside(&mut self.order, bodies);
        set_aside(&mut self.packed, bodies);
        set_aside(&mut self.trails, slots);
        [&mut self.changes, &mut self.halves, &mut self.means].into_iter().for_each(|list| set_aside(list, slots));
    }

    pub fn trade_memory(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
        std::mem::swap(&mut self.homes, &mut other.homes);
    }

    fn find_impulses(&mut self, level: Level, problem: &Problem, step: &Step, contacts: &impl Contacts) -> Report {
        let mut report = Report::default();
        let mut packed = std::mem::take(&mut self.packed);
        packed.clear();
        let (mut lay_out, mut pack_all) = (|| self.lay_out(problem), || packed.extend(problem.movers.iter().map(pack)));
        if problem.couplings.len() > CUTS[0] {
            fork(lay_out, pack_all)
        } else {
            (lay_out(), pack_all())
        };
        self.may_be_slender = true;
        let source = Source { problem, packed: &packed, step, contacts };
        let deepest = self.tree().prepare(level, &source).most;
        self.packed = packed;
        self.halves.clone_from(&self.changes);
        self.means.clone_from(&self.changes);
        if step.length == 0.0 {
            self.rebound(level, step, &mut report);
            return report;
        }
        self.pass(level, step.sweeps[0], step, &mut report);
        self.means.clone_from(&self.changes);
        if step.pushing_sweeps > 0 && deepest > WORTH_PUSHING {
            self.each(|zone| zone.turn_to_pushing());
            self.pass(level, step.pushing_sweeps, step, &mut report);
            self.each(|zone| zone.restore_impulses());
            std::mem::swap(&mut self.means, &mut self.changes);
        }
        let rebound = self.tally(|zone, bodies| zone.turn_to_end(level, bodies)).most;
        for (change, half) in self.changes.iter_mut().zip(&self.halves) {
            *change = std::array::from_fn(|i| change[i] + half[i]);
        }
        if rebound > 0.0 {
            self.rebound(level, step, &mut report);
        } else {
            self.pass(level, step.sweeps[1], step, &mut report);
        }
        report
    }

    /// Newton's law at many points, or with friction, can make energy. Then the rebound is cut back until it doesn't.
    fn rebound(&mut self, level: Level, step: &Step, report: &mut Report) {
        let shares: &[f64] = if T::LANES == 4 { &[1.0, 0.95, 0.85, 0.7, 0.4, 0.0] } else { &[1.0, 0.6, 0.0] };
        let residual = report.residual;
        self.each(|zone| zone.keep_impulses());
        self.halves.clone_from(&self.changes);
        for &share in shares {
            self.changes.clone_from(&self.halves);
            report.residual = residual;
            self.each(|zone| {
                zone.restore_impulses();
                zone.aim_at_rebound(share);
            });
            self.pass(level, step.sweeps[1], step, report);
            let work = self.tally(|zone, bodies| zone.work(level, bodies));
            if work.sum <= work.most * if T::LANES == 4 { 1e-10 } else { 1e-5 } {
                break;
            }
        }
    }

    fn pass(&mut self, level: Level, sweeps: u32, step: &Step, report: &mut Report) {
        let (mut momentum, mut before, mut residual) = (0.0, 0.0, 0.0);
        for sweep in 1..=OVERTIME * sweeps {
            let tally = self.tree().walk(&|zone, bodies, trails| {
                trails.into_iter().for_each(|trails| press_on(bodies, trails, T::of(momentum)));
                zone.sweep(level, bodies, momentum)
            });
            (report.sweeps, residual) = (report.sweeps + 1, tally.most);
            if self.may_be_slender && sweep == PATIENCE.min(sweeps) && residual > step.direct_above {
                let seating = Seating { zones: &mut self.zones[..2 * self.starts.len() - 3], places: &self.places };
                self.may_be_slender = self.slender.finish(level, seating, &mut self.changes, residual, step.precision);
                residual = if self.may_be_slender { step.precision } else { residual };
            }
            if residual <= step.precision || sweep >= sweeps && residual <= step.tolerable {
                break;
            }
            // Fletcher and Reeves's ratio, or a fresh start if the last sweep made things worse.
            (momentum, before) = (if tally.sum < before { tally.sum / before } else { 0.0 }, tally.sum);
        }
        report.residual = report.residual.max(residual);
    }

    fn tree(&mut self) -> Subtree<'_, T> {
        let zones = &mut self.zones[..2 * self.starts.len() - 3];
        Subtree { zones, changes: &mut self.changes, trails: &mut self.trails }
    }

    fn tally(&mut self, visit: impl Fn(&mut Zone<T>, &[Change<T>]) -> Tally + Sync) -> Tally {
        let Subtree { zones, changes, .. } = self.tree();
        each(zones, &|zone| visit(zone, &changes[zone.slots.clone()]))
    }

    fn each(&mut self, visit: impl Fn(&mut Zone<T>) + Sync) {
        self.tally(|zone, _| {
            visit(zone);
            Tally::default()
        });
    }

    /// Gives each body a slot in a leaf, and each contact the lowest zone that has both its bodies.
    fn lay_out(&mut self, Problem { movers, couplings }: &Problem) {
        let cuts = CUTS.partition_point(|&contacts| couplings.len() > contacts) as u32;
        self.order.clear();
        let origin = movers.first().map_or(Vec3::zeros(), |mover| mover.position);
        let spot = |(mover, each): (u32, &Mover)| Spot { mover, at: (each.position - origin).map(|x| x as f32).into() };
        self.order.extend((0..).zip(movers).filter(|(_, mover)| !mover.anchored).map(spot));
        self.homes.clear();
        self.homes.resize(movers.len(), None);
        self.starts.clear();
        self.starts.push(0);
        cut(&mut self.order, cuts);
        each_leaf(&self.order, cuts, &mut |leaf| {
            // A leaf's first slot is kept for bodies that don't move.
            let (index, first) = (self.starts.len() as u32 - 1, self.starts[self.starts.len() - 1] + 1);
            leaf.iter().zip(first..).for_each(|(spot, slot)| self.homes[spot.mover as usize] = Some([index, slot]));
            self.starts.push(first + leaf.len() as u32);
        });
        let slots = self.starts[1 << cuts] as usize;
        self.changes.clear();
        self.changes.resize(slots, Default::default());
        self.trails.clear();
        self.trails.resize(slots, Default::default());

        if couplings.len() > self.room.max(REMADE_ABOVE) {
            // Freed together, their lists leave one place for the new ones. One by one, each would leave a hole that is
            // too small for the next.
            self.zones.clear();
            self.room = couplings.len() + couplings.len() / 16;
        }
        self.zones.resize_with(self.zones.len().max(2 << cuts), Zone::default);
        for (place, zone) in self.zones.iter_mut().enumerate().take((2 << cuts) - 1) {
            let leaves = 1 << place.trailing_ones();
            let first_leaf = (place + 1 - leaves) / 2;
            zone.slots = self.starts[first_leaf] as usize..self.starts[first_leaf + leaves] as usize;
            zone.members.clear();
        }
        self.places.clear();
        for (index, coupling) in couplings.iter().enumerate() {
            let [a, b] = coupling.movers.map(|mover| self.homes[mover as usize]);
            let [leaf_a, leaf_b] = [a.or(b), b.or(a)].map(|home| home.map_or(0, |[leaf, _]| leaf));
            let height = u32::BITS - (leaf_a ^ leaf_b).leading_zeros();
            let first_leaf = leaf_a >> height << height;
            let (zone, first) = (2 * first_leaf + (1 << height) - 1, self.starts[first_leaf as usize]);
            let members = &mut self.zones[zone as usize].members;
            self.places.push([zone, members.len() as u32]);
            members.push((index as u32, [a, b].map(|home| home.map_or(0, |[_, slot]| slot - first))));
        }
    }

    #[inline]
    pub fn outcome(&self, problem: &Problem, index: u32) -> Outcome {
        let mover = &problem.movers[index as usize];
        let with = |share: f64, changes: &[Change<T>]| {
            let change =
                self.homes[index as usize].map_or([0.0; 8], |[_, slot]| changes[slot as usize].map(Into::into));
            let (velocity, spin) = (Vec3::from_row_slice(&change[..3]), Vec3::from_row_slice(&change[3..6]));
            mover.twist.plus(share, &mover.gain).plus(1.0, &Twist { velocity, spin: mover.whitening * spin })
        };
        Outcome { mean: with(0.5, &self.means), last: with(1.0, &self.changes) }
    }

    #[inline]
    pub fn region(&self, mover: u32) -> Option<u32> {
        self.homes.get(mover as usize)?.map(|[leaf, _]| leaf)
    }

    #[inline]
    pub fn impulses(&self, coupling: u32) -> Impulses {
        let [zone, member] = self.places[coupling as usize];
        self.zones[zone as usize].impulses(member)
    }
}

/// Moves the bodies on along the conjugate direction, and turns that direction by what the last sweep did.
fn press_on<T: Real>(changes: &mut [Change<T>], trails: &mut [[Change<T>; 2]], momentum: T) {
    for (change, [before, heading]) in changes.iter_mut().zip(trails) {
        let onward = heading.map(|each| each * momentum);
        *heading = std::array::from_fn(|i| onward[i] + (change[i] - before[i]));
        *change = std::array::from_fn(|i| change[i] + onward[i]);
        *before = *change;
    }
}

/// A body, and roughly where it is.
#[derive(Clone, Copy)]
struct Spot {
    mover: u32,
    at: [f32; 3],
}

/// Halves the bodies across their longest side, `cuts` times over.
fn cut(bodies: &mut [Spot], cuts: u32) {
    if cuts == 0 || bodies.len() < 2 {
        return;
    }
    let (mut low, mut high) = (bodies[0].at, bodies[0].at);
    for Spot { at, .. } in &*bodies {
        low = std::array::from_fn(|i| if at[i] < low[i] { at[i] } else { low[i] });
        high = std::array::from_fn(|i| if at[i] > high[i] { at[i] } else { high[i] });
    }
    let (axis, middle) = (Vec3::from_fn(|i, _| (high[i] - low[i]).into()).imax(), bodies.len() / 2);
    // The bits of numbers that aren't below zero are in their order.
    let key = |spot: &Spot| u64::from((spot.at[axis] - low[axis]).to_bits()) << 32 | u64::from(spot.mover);
    bodies.select_nth_unstable_by_key(middle, key);
    let (low, high) = bodies.split_at_mut(middle);
    if cuts > 1 {
        fork(|| cut(low, cuts - 1), || cut(high, cuts - 1));
    }
}

/// Visits in order the pieces that [`cut`] has made.
fn each_leaf(bodies: &[Spot], cuts: u32, visit: &mut impl FnMut(&[Spot])) {
    if cuts == 0 {
        return visit(bodies);
    }
    let (low, high) = bodies.split_at(bodies.len() / 2);
    each_leaf(low, cuts - 1, visit);
    each_leaf(high, cuts - 1, visit);
}
