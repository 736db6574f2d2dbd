//! The contacts that one thread iterates over in one go.

use crate::batch::{Batch, BatchDetail, BatchShape, Block, BlockDetail, Change, Curves, Packed, Totals};
use crate::kernel::{BodyPair, Progress};
use crate::lanes::{Real, Vector};
use crate::machine::make_room;
use crate::problem::Problem;
use crate::rows::Rows;
use crate::tuning::{CACHED, OPEN_BATCHES, SLOTS_TOLD_APART};
use crate::{Constraint, Contact, Contacts, Impulses, Substep, prefetch};
use fearless_simd::{Level, Simd, SimdBase, dispatch};
use std::ops::Range;

#[derive(Default)]
pub(crate) struct Region<T: Real> {
    /// Each constraint's number, and its bodies' slots. Slot 0 stands for every body that doesn't move.
    pub members: Vec<(u32, [u32; 2])>,
    /// Those of the leaves that it is or joins. Its own numbers for them start from 0.
    pub slots: Range<usize>,
    pub batches: Vec<Batch<T>>,
    pub details: Vec<BatchDetail<T>>,
    pub blocks: Vec<Block<T>>,
    pub block_details: Vec<BlockDetail<T>>,
    curves: Vec<Curves<T>>,
    /// For each member, eight times its batch plus its lane.
    lanes: Vec<u32>,
    /// For each block, its impulse along the normal, and the rest in world axes. In the rows that is spread too thinly to
    /// be read one contact at a time.
    applied: Vec<(T::Lanes, [T::Lanes; 3])>,
    shapes: Vec<BatchShape>,
    /// For each slot, a bit for each open batch that it is in.
    busy: Vec<u64>,
}

/// What the rows of the start are for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Substep(&'a Substep),
    Impact,
    /// In this many seconds.
    Separation(f64),
}

/// What rows are written from.
pub(crate) struct Source<'a, T: Real> {
    pub problem: &'a Problem,
    pub packed: &'a [Packed<T>],
    pub contacts: &'a dyn Contacts,
    pub purpose: Purpose<'a>,
}

/// Work on each batch of a region, between passes.
#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    /// See [`Rows::aim_at_end_pose`]. The total's maximum is what that returns.
    AimAtEndPose(&'a Substep),
    AimAtPushing(&'a Substep),
    /// See [`Rows::end`]. The total's first sum and its maximum are what that returns.
    End(&'a Substep),
    WarmStart,
    /// The total's sums are the fields of the [`Work`](crate::Work).
    Account,
}

impl<T: Real> Region<T> {
    /// Colours the constraints greedily: each takes the first open batch that has neither of its bodies.
    fn colour(&mut self, constraints: &[Constraint]) {
        self.lanes.clear();
        make_room(&mut self.batches, self.members.len() / T::LANES);
        make_room(&mut self.details, self.members.len() / T::LANES);
        self.busy.clear();
        self.busy.resize(if self.members.is_empty() { 0 } else { self.slots.len().min(SLOTS_TOLD_APART) }, 0);
        let mark = |&slot: &u32| slot as usize % SLOTS_TOLD_APART;
        let mut open = [None; 3 * OPEN_BATCHES];
        for (count, &(number, ends)) in self.members.iter().enumerate() {
            let constraint = &constraints[number as usize];
            // Narrow contacts keep to themselves, so as not to be iterated with rows that they don't have.
            let first = match constraint.points + u8::from(constraint.resists_turning) {
                1 if self.members.len() > 4 * T::LANES => 0,
                2 if self.members.len() > 8 * T::LANES => OPEN_BATCHES,
                _ => 2 * OPEN_BATCHES,
            };
            let taken = ends.iter().filter(|&&slot| slot != 0).fold(0, |taken, slot| taken | self.busy[mark(slot)]);
            let mut choice = first + (taken >> first).trailing_ones() as usize;
            let mut close = |open: &mut Option<usize>, bit: usize, batches: &[Batch<T>]| {
                let slots = open.take().into_iter().flat_map(|batch| batches[batch].slots.as_flattened());
                slots.for_each(|slot| self.busy[mark(slot)] &= !(1 << bit));
            };
            if choice >= first + OPEN_BATCHES {
                choice = first + count % OPEN_BATCHES;
                close(&mut open[choice], choice, &self.batches);
            }
            let index = *open[choice].get_or_insert_with(|| {
                self.batches.push(Batch::default());
                self.details.push(BatchDetail::default());
                self.batches.len() - 1
            });
            let (batch, detail) = (&mut self.batches[index], &mut self.details[index]);
            let lane = detail.count;
            [batch.slots[0][lane], batch.slots[1][lane]] = ends;
            [detail.bodies[0][lane], detail.bodies[1][lane]] = constraint.bodies;
            batch.shape.points = batch.shape.points.max(constraint.points);
            batch.shape.turning |= constraint.resists_turning;
            (detail.constraints[lane], detail.count) = (number, lane + 1);
            self.lanes.push((8 * index + lane) as u32);
            if detail.count == T::LANES {
                close(&mut open[choice], choice, &self.batches);
            } else {
                ends.iter().for_each(|slot| self.busy[mark(slot)] |= 1 << choice);
            }
        }
    }

    /// Writes the rows of the start, and finds the deepest overlap, in slops. If it is given its bodies' changes, it
    /// warm-starts them while the rows are in the cache.
    pub fn prepare(&mut self, level: Level, source: &Source<T>, changes: Option<&mut [Change<T>]>) -> Totals {
        self.colour(&source.problem.constraints);
        let blocks = self.batches.iter().map(|batch| batch.shape.blocks().len()).sum();
        make_room(&mut self.blocks, blocks);
        make_room(&mut self.block_details, blocks);
        self.curves.clear();
        dispatch!(level, simd => self.prepare_with(simd, source, changes))
    }

    #[inline(always)]
    fn prepare_with<S: Simd>(&mut self, simd: S, source: &Source<T>, mut changes: Option<&mut [Change<T>]>) -> Totals {
        let (mut deepest, mut contact) = (T::splat(simd, 0.0), Contact::default());
        for index in 0..self.batches.len() {
            self.fill_batch(index, source, &mut contact);
            let mut rows = self.rows(index);
            deepest = deepest.max(rows.begin(simd, source.packed));
            match source.purpose {
                Purpose::Substep(substep) => _ = rows.aim_at_end_pose(simd, source.packed, substep, substep.rough),
                Purpose::Separation(length) => rows.aim_at_gaps(simd, length),
                Purpose::Impact => {}
            }
            if let Some(changes) = &mut changes {
                rows.warm_start(simd, changes);
            }
        }
        Totals::of::<T>(&[], deepest.to_array())
    }

    /// Gives a batch its blocks, and puts its contacts in. `contact` is working memory.
    #[inline(never)]
    fn fill_batch(&mut self, index: usize, source: &Source<T>, contact: &mut Contact) {
        let Problem { bodies, constraints, unit_mass, .. } = source.problem;
        let of_batch = |batch: usize| {
            let numbers = self.details.get(batch).map_or(&[][..], |detail| &detail.constraints[..detail.count]);
            numbers.iter().map(|&number| &constraints[number as usize])
        };
        if constraints.len() > CACHED {
            of_batch(index + 2).for_each(|constraint| source.contacts.prefetch(constraint, false));
            for constraint in of_batch(index + 1) {
                source.contacts.prefetch(constraint, true);
                constraint.bodies.iter().for_each(|&body| prefetch(&source.packed[body as usize]));
                constraint.bodies.iter().for_each(|&body| prefetch(&bodies[body as usize].position));
            }
        }
        let shape = &mut self.batches[index].shape;
        shape.first_block = self.blocks.len() as u32;
        self.blocks.resize(shape.blocks().end, Block::default());
        self.block_details.resize(shape.blocks().end, BlockDetail::default());

        // Each of a substep's two passes applies about half of its impulse.
        let warmth =
            if let Purpose::Substep(substep) = source.purpose { 0.5 * substep.length / unit_mass } else { 0.0 };
        let mut rows = self.rows(index);
        for lane in 0..rows.detail.count {
            let constraint = &constraints[rows.detail.constraints[lane] as usize];
            let ends = constraint.bodies.map(|body| &bodies[body as usize]);
            source.contacts.describe(constraint, ends, contact);
            rows.put(lane, contact, constraint.points.into(), ends, warmth);
        }
    }

    #[inline(always)]
    fn rows(&mut self, index: usize) -> Rows<'_, T> {
        let (batch, detail) = (&mut self.batches[index], &mut self.details[index]);
        let (blocks, block_details) =
            (&mut self.blocks[batch.shape.blocks()], &mut self.block_details[batch.shape.blocks()]);
        Rows { batch, detail, blocks, block_details, curves: &mut self.curves }
    }

    /// Does a task on every batch. If it is given its bodies' changes, the task [`Task::End`] warm-starts them too.
    pub fn perform(
        &mut self,
        level: Level,
        task: Task,
        packed: &[Packed<T>],
        changes: Option<&mut [Change<T>]>,
    ) -> Totals {
        dispatch!(level, simd => self.perform_with(simd, task, packed, changes))
    }

    #[inline(always)]
    fn perform_with<S: Simd>(
        &mut self,
        simd: S,
        task: Task,
        packed: &[Packed<T>],
        mut changes: Option<&mut [Change<T>]>,
    ) -> Totals {
        let (mut sums, mut most) = ([T::splat(simd, 0.0); 5], T::splat(simd, 0.0));
        for index in 0..self.batches.len() {
            let mut rows = self.rows(index);
            match task {
                Task::AimAtEndPose(substep) => most = most.max(rows.aim_at_end_pose(simd, packed, substep, false)),
                Task::AimAtPushing(substep) => rows.aim_at_pushing(simd, substep),
                Task::End(substep) => {
                    let [work, fastest] = rows.end(simd, packed, substep);
                    (sums[0], most) = (sums[0] + work, most.max(fastest));
                }
                Task::WarmStart | Task::Account => {}
            }
            match (task, &mut changes) {
                (Task::End(_) | Task::WarmStart, Some(changes)) => rows.warm_start(simd, changes),
                (Task::Account, Some(changes)) => rows.add_work(simd, packed, changes, &mut sums),
                _ => {}
            }
        }
        if let Task::Account = task {
            self.gather_impulses(simd);
        }
        let sums = [sums[0].to_array(), sums[1].to_array(), sums[2].to_array(), sums[3].to_array(), sums[4].to_array()];
        Totals::of::<T>(&sums, most.to_array())
    }

    /// One iteration. It sums the energy of the changes, and finds the greatest change of velocity.
    pub fn iterate(&mut self, level: Level, changes: &mut [Change<T>], momentum: f64) -> Totals {
        dispatch!(level, simd => self.iterate_with(simd, changes, momentum))
    }

    #[inline(always)]
    fn iterate_with<S: Simd>(&mut self, simd: S, changes: &mut [Change<T>], momentum: f64) -> Totals {
        let mut progress = Progress::<S, T> { energy: T::splat(simd, 0.0), worst: T::splat(simd, 0.0) };
        for batch in &self.batches {
            let mut bodies = BodyPair::gather(simd, batch, changes);
            bodies.iterate(&mut self.blocks[batch.shape.blocks()], T::splat(simd, momentum), &mut progress);
            bodies.scatter(changes);
        }
        let totals = Totals::of::<T>(&[progress.energy.to_array()], progress.worst.to_array());
        Totals { most: totals.most.sqrt(), ..totals }
    }

    /// Takes back the impulses of a pushing pass.
    pub fn restore_impulses(&mut self) {
        self.blocks.iter_mut().zip(&self.block_details).for_each(|(block, detail)| block.impulse = detail.base);
    }

    /// Makes the rows of the start those of a last pass too, as an impact needs.
    pub fn end_at_once(&mut self) {
        for detail in &mut self.block_details {
            (detail.carried, detail.gap) = (detail.first_velocity, Default::default());
        }
    }

    /// Asks every point that was struck for this much more of its rebound.
    pub fn add_rebound(&mut self, share: f64) {
        for (block, detail) in self.blocks.iter_mut().zip(&self.block_details) {
            (0..T::LANES).for_each(|lane| block.bias[0][lane] -= detail.bounce[lane] * T::of(share));
        }
    }

    #[inline(always)]
    fn gather_impulses<S: Simd>(&mut self, simd: S) {
        make_room(&mut self.applied, self.blocks.len());
        self.shapes.clear();
        for batch in &self.batches {
            self.shapes.push(batch.shape);
            for (index, block) in self.blocks[batch.shape.blocks()].iter().enumerate() {
                let mut impulse = Vector::<S, T>::load(simd, &block.impulse);
                if index < batch.shape.points.into() {
                    impulse.0[0] = T::splat(simd, 0.0);
                }
                self.applied.push((block.impulse[0], impulse.of_axes(&batch.load_axes(simd)).to_lanes()));
            }
        }
    }

    /// What a member applied, times `factor`.
    #[inline]
    pub fn impulses(&self, member: u32, factor: f64) -> Impulses {
        let place = self.lanes[member as usize] as usize;
        let (shape, lane, mut impulses) = (self.shapes[place / 8], place % T::LANES, Impulses::default());
        let (points, turning) = self.applied[shape.blocks()].split_at(shape.points.into());
        for (index, (normal, friction)) in points.iter().enumerate() {
            (impulses.normal[index], impulses.friction[index]) =
                (normal[lane].into() * factor, T::get(friction, lane) * factor);
        }
        turning.iter().for_each(|(_, torque)| impulses.torque = T::get(torque, lane) * factor);
        impulses
    }
}
