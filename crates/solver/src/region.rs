//! The contacts that one thread iterations in one go.

use crate::batch::{AppliedImpulses, Batch, NormalTarget, Row, Table};
use crate::kernel::{Change, Pair, Progress};
use crate::lanes::Real;
use crate::machine::make_room;
use crate::prepare::{Inputs, Packed, Writer};
use crate::problem::Problem;
use crate::{Constraint, Contacts, Impulses, SolveOptions, prefetch};
use fearless_simd::{Level, Simd, SimdBase, dispatch};
use std::ops::Range;

/// How many batches of each of the three widths may be filling at once.
const OPEN: usize = 16;
/// Slots that are a multiple of this apart are taken for one body when contacts are seated. That parts a few contacts
/// which could have shared a batch, and keeps a long cut from needing a table as long as the pile.
const SLOTS_TOLD_APART: usize = 2048;
/// This many contacts stay in the cache from one substep to the next.
const CACHED: usize = 500;

#[derive(Default)]
pub(crate) struct Region<T: Real> {
    /// Each contact's number, and its bodies' slots. Slot 0 stands for every body that doesn't move.
    pub members: Vec<(u32, [u32; 2])>,
    /// Those of the leaves that it is or joins. Its own numbers for them start from 0.
    pub slots: Range<usize>,
    /// For each member, eight times its batch plus its lane.
    lanes: Vec<u32>,
    batches: Vec<Batch<T>>,
    /// For each batch, its lanes' contacts, and how many there are.
    batch_members: Vec<([u32; 8], usize)>,
    table: Table<T>,
    /// Filled once the solve is over.
    applied: AppliedImpulses<T>,
    /// For each slot, a bit for each open batch that it is in.
    busy: Vec<u64>,
}

/// What rows are written from.
pub(crate) struct Source<'a, T: Real, C> {
    pub problem: &'a Problem,
    pub packed: &'a [Packed<T>],
    pub step: &'a SolveOptions,
    pub contacts: &'a C,
}

/// A sum and a maximum over lanes and regions, always taken in the same order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reduction {
    pub sum: f64,
    pub most: f64,
}

impl Reduction {
    pub fn and(self, other: Reduction) -> Reduction {
        Reduction { sum: self.sum + other.sum, most: self.most.max(other.most) }
    }

    #[inline(always)]
    fn of<T: Real>(sum: T::Lanes, most: T::Lanes) -> Reduction {
        (0..T::LANES).fold(Reduction::default(), |all, lane| {
            all.and(Reduction { sum: sum[lane].into(), most: most[lane].into() })
        })
    }
}

impl<T: Real> Region<T> {
    /// Colours the contacts greedily: each takes the first open batch that has neither of its bodies.
    fn seat(&mut self, constraints: &[Constraint]) {
        self.lanes.clear();
        make_room(&mut self.batches, self.members.len() / T::LANES);
        self.batch_members.clear();
        self.busy.clear();
        self.busy.resize(if self.members.is_empty() { 0 } else { self.slots.len().min(SLOTS_TOLD_APART) }, 0);
        let mark = |&slot: &u32| slot as usize % SLOTS_TOLD_APART;
        // Each open batch's number, and how many lanes it has filled.
        let mut open = [(0, 0); 3 * OPEN];
        for (count, &(contact, ends)) in self.members.iter().enumerate() {
            let constraint = &constraints[contact as usize];
            let turning = if constraint.resists_turning { 3 } else { u8::from(constraint.points > 1) };
            // Narrow contacts keep to themselves, so as not to be swept with rows that they don't have.
            let first = match (turning, constraint.points) {
                (0, _) if self.members.len() > 4 * T::LANES => 0,
                (1, 2) if self.members.len() > 16 * T::LANES => OPEN,
                _ => 2 * OPEN,
            };
            let taken = ends.iter().filter(|&&slot| slot != 0).fold(0, |taken, slot| taken | self.busy[mark(slot)]);
            let mut choice = first + (taken >> first).trailing_ones() as usize;
            let mut close = |open: &mut (usize, usize), bit: usize, batches: &[Batch<T>]| {
                batches[open.0].slots.as_flattened().iter().for_each(|slot| self.busy[mark(slot)] &= !(1 << bit));
                open.1 = 0;
            };
            if choice >= first + OPEN {
                choice = first + count % OPEN;
                close(&mut open[choice], choice, &self.batches);
            }
            if open[choice].1 == 0 {
                open[choice].0 = self.batches.len();
                self.batches.push(Batch::default());
                self.batch_members.push(([0; 8], 0));
            }
            let (index, lane) = open[choice];
            let batch = &mut self.batches[index];
            [batch.slots[0][lane], batch.slots[1][lane]] = ends;
            batch.layout.points = batch.layout.points.max(constraint.points);
            batch.layout.turning = batch.layout.turning.max(turning);
            (self.batch_members[index].0[lane], self.batch_members[index].1) = (contact, lane + 1);
            self.lanes.push((8 * index + lane) as u32);
            open[choice].1 += 1;
            if open[choice].1 == T::LANES {
                close(&mut open[choice], choice, &self.batches);
            } else {
                ends.iter().for_each(|slot| self.busy[mark(slot)] |= 1 << choice);
            }
        }
    }

    /// Writes the rows, and finds the deepest overlap, in slops. If it is given its bodies, it warms them up while the
    /// rows are in the cache.
    pub fn prepare(
        &mut self,
        level: Level,
        source: &Source<T, impl Contacts>,
        bodies: Option<&mut [Change<T>]>,
    ) -> Reduction {
        self.seat(&source.problem.constraints);
        let add = |[rows, points]: [usize; 2], batch: &Batch<T>| {
            [rows + batch.layout.rows().len(), points + batch.layout.targets().len()]
        };
        let [rows, points] = self.batches.iter().fold([0; 2], add);
        make_room(&mut self.table.targets, points);
        make_room(&mut self.table.rows, rows);
        make_room(&mut self.table.extras, rows);
        dispatch!(level, simd => self.prepare_with(simd, source, bodies))
    }

    #[inline(always)]
    fn prepare_with<S: Simd>(
        &mut self,
        simd: S,
        source: &Source<T, impl Contacts>,
        mut changes: Option<&mut [Change<T>]>,
    ) -> Reduction {
        let (Problem { bodies, constraints }, mut deepest) = (source.problem, T::splat(simd, 0.0));
        let members_of = |batch: usize| {
            let contacts = self.batch_members.get(batch).map_or(&[][..], |(contacts, count)| &contacts[..*count]);
            contacts.iter().map(|&contact| &constraints[contact as usize])
        };
        for (index, batch) in self.batches.iter_mut().enumerate() {
            if constraints.len() > CACHED {
                members_of(index + 2).for_each(|constraint| source.contacts.prefetch(constraint, false));
                for constraint in members_of(index + 1) {
                    source.contacts.prefetch(constraint, true);
                    constraint.bodies.iter().for_each(|&body| prefetch(&source.packed[body as usize]));
                    constraint.bodies.iter().for_each(|&body| prefetch(&bodies[body as usize].position));
                }
            }
            let mut inputs = Inputs::default();
            for (lane, constraint) in members_of(index).enumerate() {
                let [a, b] = constraint.bodies.map(|body| &bodies[body as usize]);
                let contact = source.contacts.describe(constraint, [a, b]);
                inputs.put(batch, lane, &contact, constraint.points.into(), constraint.bodies, b.position - a.position);
            }
            let writer = Writer::new(simd, &inputs, batch, source.packed);
            deepest = deepest.max(writer.write(&inputs, source.step, batch, &mut self.table));
            if let Some(changes) = &mut changes {
                Pair::gather(simd, batch, changes).warm_up(&self.table.rows, changes);
            }
        }
        Reduction::of::<T>(Default::default(), deepest.to_array())
    }

    /// Applies half the guessed impulses to the bodies.
    pub fn warm_up(&self, level: Level, bodies: &mut [Change<T>]) {
        dispatch!(level, simd => self.warm_up_with(simd, bodies));
    }

    #[inline(always)]
    fn warm_up_with<S: Simd>(&self, simd: S, bodies: &mut [Change<T>]) {
        for batch in &self.batches {
            Pair::gather(simd, batch, bodies).warm_up(&self.table.rows, bodies);
        }
    }

    /// Sums the energy of the changes, and finds the greatest change of velocity.
    pub fn iterate(&mut self, level: Level, bodies: &mut [Change<T>], momentum: f64) -> Reduction {
        dispatch!(level, simd => self.iterate_with(simd, bodies, momentum))
    }

    #[inline(always)]
    fn iterate_with<S: Simd>(&mut self, simd: S, bodies: &mut [Change<T>], momentum: f64) -> Reduction {
        let mut progress = Progress::<S, T> { energy: T::splat(simd, 0.0), worst: T::splat(simd, 0.0) };
        for batch in &self.batches {
            let mut pair = Pair::gather(simd, batch, bodies);
            pair.relax(&mut self.table.rows[batch.layout.rows()], T::splat(simd, momentum), &mut progress);
            pair.scatter(bodies);
        }
        Reduction::of::<T>(progress.energy.to_array(), progress.worst.to_array())
    }

    pub fn keep_impulses(&mut self) {
        self.table.rows.iter().zip(&mut self.table.extras).for_each(|(row, extra)| extra.kept = row.impulse);
    }

    pub fn restore_impulses(&mut self) {
        self.table.rows.iter_mut().zip(&self.table.extras).for_each(|(row, extra)| row.impulse = extra.kept);
    }

    pub fn turn_to_pushing(&mut self) {
        self.keep_impulses();
        self.set_biases(|bias, target, lane| bias + target.push[lane]);
    }

    /// Gives each lane of each normal row a new bias.
    fn set_biases(&mut self, new: impl Fn(T, &NormalTarget<T>, usize) -> T) {
        for Batch { layout, .. } in &self.batches {
            for (row, target) in self.table.rows[layout.rows()].iter_mut().zip(&self.table.targets[layout.targets()]) {
                (0..T::LANES).for_each(|lane| row.bias[lane] = new(row.bias[lane], target, lane));
            }
        }
    }

    /// Finds the fastest rebound.
    pub fn turn_to_end(&mut self, level: Level, bodies: &[Change<T>]) -> Reduction {
        dispatch!(level, simd => self.turn_to_end_with(simd, bodies))
    }

    #[inline(always)]
    fn turn_to_end_with<S: Simd>(&mut self, simd: S, bodies: &[Change<T>]) -> Reduction {
        let mut fastest = T::splat(simd, 0.0);
        for batch in &self.batches {
            fastest = fastest.max(Pair::gather(simd, batch, bodies).turn_to_end(&mut self.table));
        }
        Reduction::of::<T>(Default::default(), fastest.to_array())
    }

    /// Asks every point that was struck for this share of its rebound.
    pub fn aim_at_rebound(&mut self, share: f64) {
        self.set_biases(|_, target, lane| target.aim[lane] - target.bounce[lane] * T::of(share));
    }

    /// Sums the work that the impulses do, and finds the scale of its terms.
    pub fn work(&self, level: Level, bodies: &[Change<T>]) -> Reduction {
        dispatch!(level, simd => self.work_with(simd, bodies))
    }

    #[inline(always)]
    fn work_with<S: Simd>(&self, simd: S, bodies: &[Change<T>]) -> Reduction {
        let mut reduction = Reduction::default();
        for batch in &self.batches {
            let range = batch.layout.rows();
            let [work, scale] =
                Pair::gather(simd, batch, bodies).work(&self.table.rows[range.clone()], &self.table.extras[range]);
            reduction = reduction.and(Reduction::of::<T>(work.to_array(), scale.to_array()));
        }
        reduction
    }

    pub fn gather_impulses(&mut self, level: Level) {
        dispatch!(level, simd => self.applied.gather(simd, &self.batches, &self.table.rows));
    }

    #[inline]
    pub fn impulses(&self, member: u32) -> Impulses {
        let seat = self.lanes[member as usize] as usize;
        self.applied.impulses(seat / 8, seat % T::LANES)
    }

    /// A member's batch and lane.
    #[inline]
    pub fn lane_of(&self, member: u32) -> (&Batch<T>, usize) {
        let seat = self.lanes[member as usize] as usize;
        (&self.batches[seat / 8], seat % 8)
    }

    pub fn rows(&self) -> &[Row<T>] {
        &self.table.rows
    }

    pub fn rows_mut(&mut self) -> &mut [Row<T>] {
        &mut self.table.rows
    }
}
