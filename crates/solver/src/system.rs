//! A whole solve.
//!
//! Contacts are rigid. A substep is a step of velocity Verlet: one pass finds the mean velocities, which close gaps
//! and undo overlaps, and a second finds the last ones, which keep none of that. A pass is projected Gauss-Seidel
//! sped up by non-smooth nonlinear conjugate gradients (Silcowitz-Hansen, Niebe and Erleben, 2010).
//!
//! A large problem is cut in half by position, several times. Two halves share no body, so they can be swept side
//! by side, and then the contacts between them. The cuts depend on the problem alone.

use crate::banded::{BandedSolve, BatchedConstraints};
use crate::kernel::Change;
use crate::lanes::Real;
use crate::machine::{fork, set_aside};
use crate::prepare::{Packed, pack};
use crate::problem::Problem;
use crate::region::{Reduction, Region, Source};
use crate::tree::{Subtree, each};
use crate::{Contacts, Impulses, Report, SolveOptions, SolverBody, Twist, Velocities};
use carom_geometry::Vec3;
use fearless_simd::Level;

/// A problem is halved once for each of these that its contacts outnumber. Threads share small leaves more evenly, but
/// each cut leaves more batches part empty.
const CUTS: [usize; 5] = [256, 600, 2400, 9600, 153_600];
/// With more contacts than this, the regions take megabytes, and grow all at once.
const REMADE_ABOVE: usize = 9600;
/// The overlap, in slops, from which a pass of its own is spent on overlaps.
const WORTH_PUSHING: f64 = 4.0;
/// How many times its iterations a pass may take while its residual is intolerable.
const MAX_ITERATION_FACTOR: u32 = 3;
/// The iterations after which a pass may be solved directly. That costs about as much as a hundred more.
const PATIENCE: u32 = 24;

#[derive(Default)]
pub(crate) struct System<T: Real> {
    /// The [tree](crate::tree) of cuts, and after it any regions that are left from a larger one.
    regions: Vec<Region<T>>,
    /// How many contacts the regions may have before they are made anew.
    room: usize,
    /// Each leaf's first slot, and then the end of the last.
    starts: Vec<u32>,
    /// The bodies that move, leaf by leaf.
    order: Vec<Spot>,
    /// Each body's leaf and slot, or `None` if it doesn't move.
    homes: Vec<Option<[u32; 2]>>,
    /// Each contact's region and its place among that region's members.
    places: Vec<[u32; 2]>,
    packed: Vec<Packed<T>>,
    changes: Vec<Change<T>>,
    /// For each slot, the change at the start of the last iteration, and the conjugate direction.
    trails: Vec<[Change<T>; 2]>,
    /// What half the guessed impulses change, and later what a rebound starts from.
    halves: Vec<Change<T>>,
    /// The changes to the mean velocities.
    means: Vec<Change<T>>,
    banded: BandedSolve,
    /// False once the direct solver has refused one of this solve's passes.
    may_be_banded: bool,
}

impl<T: Real> System<T> {
    pub fn solve(&mut self, problem: &Problem, step: &SolveOptions, contacts: &impl Contacts) -> Report {
        let level = Level::new();
        let report = self.find_impulses(level, problem, step, contacts);
        self.each(|region| region.gather_impulses(level));
        report
    }

    pub fn reserve(&mut self, bodies: usize) {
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

    fn find_impulses(
        &mut self,
        level: Level,
        problem: &Problem,
        step: &SolveOptions,
        contacts: &impl Contacts,
    ) -> Report {
        let mut report = Report::default();
        let mut packed = std::mem::take(&mut self.packed);
        packed.clear();
        let (mut lay_out, mut pack_all) = (|| self.lay_out(problem), || packed.extend(problem.bodies.iter().map(pack)));
        if problem.constraints.len() > CUTS[0] {
            fork(lay_out, pack_all)
        } else {
            (lay_out(), pack_all())
        };
        self.may_be_banded = true;
        let source = Source { problem, packed: &packed, step, contacts };
        let deepest = self.tree().prepare(level, &source).most;
        self.packed = packed;
        self.halves.clone_from(&self.changes);
        self.means.clone_from(&self.changes);
        if step.length == 0.0 {
            self.rebound(level, step, &mut report);
            return report;
        }
        self.pass(level, step.iterations[0], step, &mut report);
        self.means.clone_from(&self.changes);
        if step.pushing_iterations > 0 && deepest > WORTH_PUSHING {
            self.each(|region| region.turn_to_pushing());
            self.pass(level, step.pushing_iterations, step, &mut report);
            self.each(|region| region.restore_impulses());
            std::mem::swap(&mut self.means, &mut self.changes);
        }
        let rebound = self.reduction(|region, bodies| region.turn_to_end(level, bodies)).most;
        for (change, half) in self.changes.iter_mut().zip(&self.halves) {
            *change = std::array::from_fn(|i| change[i] + half[i]);
        }
        if rebound > 0.0 {
            self.rebound(level, step, &mut report);
        } else {
            self.pass(level, step.iterations[1], step, &mut report);
        }
        report
    }

    /// Newton's law at many points, or with friction, can make energy. Then the rebound is cut back until it doesn't.
    fn rebound(&mut self, level: Level, step: &SolveOptions, report: &mut Report) {
        let shares: &[f64] = if T::LANES == 4 { &[1.0, 0.95, 0.85, 0.7, 0.4, 0.0] } else { &[1.0, 0.6, 0.0] };
        let residual = report.residual;
        self.each(|region| region.keep_impulses());
        self.halves.clone_from(&self.changes);
        for &share in shares {
            self.changes.clone_from(&self.halves);
            report.residual = residual;
            self.each(|region| {
                region.restore_impulses();
                region.aim_at_rebound(share);
            });
            self.pass(level, step.iterations[1], step, report);
            let work = self.reduction(|region, bodies| region.work(level, bodies));
            if work.sum <= work.most * if T::LANES == 4 { 1e-10 } else { 1e-5 } {
                break;
            }
        }
    }

    fn pass(&mut self, level: Level, iterations: u32, step: &SolveOptions, report: &mut Report) {
        let (mut momentum, mut before, mut residual) = (0.0, 0.0, 0.0);
        for iteration in 1..=MAX_ITERATION_FACTOR * iterations {
            let reduction = self.tree().walk(&|region, bodies, trails| {
                trails.into_iter().for_each(|trails| press_on(bodies, trails, T::of(momentum)));
                region.iterate(level, bodies, momentum)
            });
            (report.iterations, residual) = (report.iterations + 1, reduction.most);
            if self.may_be_banded && iteration == PATIENCE.min(iterations) && residual > step.direct_above {
                let batched = BatchedConstraints {
                    regions: &mut self.regions[..2 * self.starts.len() - 3],
                    places: &self.places,
                };
                self.may_be_banded = self.banded.finish(level, batched, &mut self.changes, residual, step.precision);
                residual = if self.may_be_banded { step.precision } else { residual };
            }
            if residual <= step.precision || iteration >= iterations && residual <= step.tolerable {
                break;
            }
            // Fletcher and Reeves's ratio, or a fresh start if the last iteration made things worse.
            (momentum, before) = (if reduction.sum < before { reduction.sum / before } else { 0.0 }, reduction.sum);
        }
        report.residual = report.residual.max(residual);
    }

    fn tree(&mut self) -> Subtree<'_, T> {
        let regions = &mut self.regions[..2 * self.starts.len() - 3];
        Subtree { regions, changes: &mut self.changes, trails: &mut self.trails }
    }

    fn reduction(&mut self, visit: impl Fn(&mut Region<T>, &[Change<T>]) -> Reduction + Sync) -> Reduction {
        let Subtree { regions, changes, .. } = self.tree();
        each(regions, &|region| visit(region, &changes[region.slots.clone()]))
    }

    fn each(&mut self, visit: impl Fn(&mut Region<T>) + Sync) {
        self.reduction(|region, _| {
            visit(region);
            Reduction::default()
        });
    }

    /// Gives each body a slot in a leaf, and each contact the lowest region that has both its bodies.
    fn lay_out(&mut self, Problem { bodies, constraints }: &Problem) {
        let cuts = CUTS.partition_point(|&contacts| constraints.len() > contacts) as u32;
        self.order.clear();
        let origin = bodies.first().map_or(Vec3::zeros(), |body| body.position);
        let spot =
            |(body, each): (u32, &SolverBody)| Spot { body, at: (each.position - origin).map(|x| x as f32).into() };
        self.order.extend((0..).zip(bodies).filter(|(_, body)| !body.driven).map(spot));
        self.homes.clear();
        self.homes.resize(bodies.len(), None);
        self.starts.clear();
        self.starts.push(0);
        cut(&mut self.order, cuts);
        each_leaf(&self.order, cuts, &mut |leaf| {
            // A leaf's first slot is kept for bodies that don't move.
            let (index, first) = (self.starts.len() as u32 - 1, self.starts[self.starts.len() - 1] + 1);
            leaf.iter().zip(first..).for_each(|(spot, slot)| self.homes[spot.body as usize] = Some([index, slot]));
            self.starts.push(first + leaf.len() as u32);
        });
        let slots = self.starts[1 << cuts] as usize;
        self.changes.clear();
        self.changes.resize(slots, Default::default());
        self.trails.clear();
        self.trails.resize(slots, Default::default());

        if constraints.len() > self.room.max(REMADE_ABOVE) {
            // Freed together, their lists leave one place for the new ones. One by one, each would leave a hole that is
            // too small for the next.
            self.regions.clear();
            self.room = constraints.len() + constraints.len() / 16;
        }
        self.regions.resize_with(self.regions.len().max(2 << cuts), Region::default);
        for (place, region) in self.regions.iter_mut().enumerate().take((2 << cuts) - 1) {
            let leaves = 1 << place.trailing_ones();
            let first_leaf = (place + 1 - leaves) / 2;
            region.slots = self.starts[first_leaf] as usize..self.starts[first_leaf + leaves] as usize;
            region.members.clear();
        }
        self.places.clear();
        for (index, constraint) in constraints.iter().enumerate() {
            let [a, b] = constraint.bodies.map(|body| self.homes[body as usize]);
            let [leaf_a, leaf_b] = [a.or(b), b.or(a)].map(|home| home.map_or(0, |[leaf, _]| leaf));
            let height = u32::BITS - (leaf_a ^ leaf_b).leading_zeros();
            let first_leaf = leaf_a >> height << height;
            let (region, first) = (2 * first_leaf + (1 << height) - 1, self.starts[first_leaf as usize]);
            let members = &mut self.regions[region as usize].members;
            self.places.push([region, members.len() as u32]);
            members.push((index as u32, [a, b].map(|home| home.map_or(0, |[_, slot]| slot - first))));
        }
    }

    #[inline]
    pub fn velocities(&self, problem: &Problem, index: u32) -> Velocities {
        let body = &problem.bodies[index as usize];
        let with = |share: f64, changes: &[Change<T>]| {
            let change =
                self.homes[index as usize].map_or([0.0; 8], |[_, slot]| changes[slot as usize].map(Into::into));
            let (velocity, spin) = (Vec3::from_row_slice(&change[..3]), Vec3::from_row_slice(&change[3..6]));
            body.twist.plus(share, &body.gain).plus(1.0, &Twist { velocity, spin: body.inverse_inertia_root * spin })
        };
        Velocities { mean: with(0.5, &self.means), last: with(1.0, &self.changes) }
    }

    #[inline]
    pub fn region(&self, body: u32) -> Option<u32> {
        self.homes.get(body as usize)?.map(|[leaf, _]| leaf)
    }

    #[inline]
    pub fn impulses(&self, constraint: u32) -> Impulses {
        let [region, member] = self.places[constraint as usize];
        self.regions[region as usize].impulses(member)
    }
}

/// Moves the bodies on along the conjugate direction, and turns that direction by what the last iteration did.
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
    body: u32,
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
    let key = |spot: &Spot| u64::from((spot.at[axis] - low[axis]).to_bits()) << 32 | u64::from(spot.body);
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
