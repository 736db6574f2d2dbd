//! The contacts that one thread sweeps in one go.

use crate::batch::{Batch, Lane, Row, Spare};
use crate::lanes::Real;
use crate::problem::Problem;
use crate::sweep::{Change, Pair, Progress};
use crate::{Coupling, Describe, Impulses, Step};
use fearless_simd::{Level, Simd, SimdBase, dispatch};

/// How many batches of each of the two widths may be filling at once.
const OPEN: usize = 16;

#[derive(Default)]
pub(crate) struct Zone<T: Real> {
    /// Each contact's number, and its bodies' slots. Slot 0 stands for every body that doesn't move.
    pub members: Vec<(u32, [u32; 2])>,
    /// For each member, eight times its batch plus its lane.
    seats: Vec<u32>,
    batches: Vec<Batch<T>>,
    rows: Vec<Row<T>>,
    spares: Vec<Spare<T>>,
    /// For each slot, a bit for each open batch that it is in.
    busy: Vec<u32>,
}

/// A sum and a maximum over lanes and zones, always taken in the same order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub sum: f64,
    pub most: f64,
}

impl Tally {
    pub fn and(self, other: Tally) -> Tally {
        Tally { sum: self.sum + other.sum, most: self.most.max(other.most) }
    }

    #[inline(always)]
    fn of<T: Real>(sum: T::Lanes, most: T::Lanes) -> Tally {
        (0..T::LANES)
            .fold(Tally::default(), |all, lane| all.and(Tally { sum: sum[lane].into(), most: most[lane].into() }))
    }
}

impl<T: Real> Zone<T> {
    /// Colours the contacts greedily: each takes the first open batch that has neither of its bodies.
    fn seat(&mut self, couplings: &[Coupling], slots: usize) {
        self.seats.clear();
        self.batches.clear();
        self.busy.clear();
        self.busy.resize(if self.members.is_empty() { 0 } else { slots }, 0);
        // Each open batch's number, and how many lanes it has filled.
        let mut open = [(0, 0); 2 * OPEN];
        for (count, &(contact, ends)) in self.members.iter().enumerate() {
            let coupling = &couplings[contact as usize];
            let turning = if coupling.resists_turning { 3 } else { u8::from(coupling.points > 1) };
            // Lone points keep to themselves, so as not to be swept with rows that they don't have.
            let first = if turning == 0 && self.members.len() > 4 * T::LANES { 0 } else { OPEN };
            let taken = ends.iter().filter(|&&slot| slot != 0).fold(0, |taken, &slot| taken | self.busy[slot as usize]);
            let mut choice = first + (taken >> first).trailing_ones() as usize;
            let mut close = |open: &mut (usize, usize), bit: usize, batches: &[Batch<T>]| {
                batches[open.0].slots.as_flattened().iter().for_each(|&slot| self.busy[slot as usize] &= !(1 << bit));
                open.1 = 0;
            };
            if choice >= first + OPEN {
                choice = first + count % OPEN;
                close(&mut open[choice], choice, &self.batches);
            }
            if open[choice].1 == 0 {
                open[choice].0 = self.batches.len();
                self.batches.push(Batch::default());
            }
            let (index, lane) = open[choice];
            let batch = &mut self.batches[index];
            [batch.slots[0][lane], batch.slots[1][lane]] = ends;
            batch.layout.points = batch.layout.points.max(coupling.points);
            batch.layout.turning = batch.layout.turning.max(turning);
            self.seats.push((8 * index + lane) as u32);
            open[choice].1 += 1;
            if open[choice].1 == T::LANES {
                close(&mut open[choice], choice, &self.batches);
            } else {
                ends.iter().for_each(|&slot| self.busy[slot as usize] |= 1 << choice);
            }
        }
    }

    /// Writes the rows, and applies half the guessed impulses to the bodies. Finds the deepest overlap, in slops.
    pub fn prepare(
        &mut self,
        level: Level,
        problem: &Problem,
        step: &Step,
        describe: &Describe,
        bodies: &mut [Change<T>],
    ) -> Tally {
        self.seat(&problem.couplings, bodies.len());
        let mut count = 0;
        for batch in &mut self.batches {
            batch.layout.first_row = count as u32;
            count = batch.layout.rows().end;
        }
        self.rows.clear();
        self.spares.clear();
        let mut most = 0.0;
        for (&(contact, _), &seat) in self.members.iter().zip(&self.seats) {
            let (coupling, batch) = (&problem.couplings[contact as usize], &mut self.batches[seat as usize / 8]);
            let range = batch.layout.rows();
            // Rows are cleared just before they are written, while they are in the cache.
            if range.end > self.rows.len() {
                self.rows.resize(range.end, Row::default());
                self.spares.resize(range.end, Spare::default());
            }
            let (rows, spares) = (&mut self.rows[range.clone()], &mut self.spares[range]);
            let movers = coupling.movers.map(|mover| &problem.movers[mover as usize]);
            let mut lane = Lane { batch, rows, spares, lane: seat as usize % 8 };
            most = lane.fill(coupling, &describe(coupling, movers), movers, step).max(most);
        }
        dispatch!(level, simd => self.warm_up(simd, bodies));
        Tally { sum: 0.0, most }
    }

    #[inline(always)]
    fn warm_up<S: Simd>(&self, simd: S, bodies: &mut [Change<T>]) {
        for batch in &self.batches {
            let mut pair = Pair::gather(simd, batch, bodies);
            pair.warm_up(&self.rows[batch.layout.rows()]);
            pair.scatter(bodies);
        }
    }

    /// Sums the energy of the changes, and finds the greatest change of velocity.
    pub fn sweep(&mut self, level: Level, bodies: &mut [Change<T>], momentum: f64) -> Tally {
        dispatch!(level, simd => self.sweep_with(simd, bodies, momentum))
    }

    #[inline(always)]
    fn sweep_with<S: Simd>(&mut self, simd: S, bodies: &mut [Change<T>], momentum: f64) -> Tally {
        let mut progress = Progress::<S, T> { energy: T::splat(simd, 0.0), worst: T::splat(simd, 0.0) };
        for batch in &self.batches {
            let mut pair = Pair::gather(simd, batch, bodies);
            pair.relax(&mut self.rows[batch.layout.rows()], T::splat(simd, momentum), &mut progress);
            pair.scatter(bodies);
        }
        Tally::of::<T>(progress.energy.to_array(), progress.worst.to_array())
    }

    pub fn turn_to_pushing(&mut self) {
        for (row, spare) in self.rows.iter_mut().zip(&mut self.spares) {
            spare.kept = row.impulse;
            (0..T::LANES).for_each(|lane| row.bias[lane] += spare.push[lane]);
        }
    }

    pub fn undo_pushing(&mut self) {
        self.rows.iter_mut().zip(&self.spares).for_each(|(row, spare)| row.impulse = spare.kept);
    }

    pub fn turn_to_end(&mut self, level: Level, bodies: &[Change<T>]) {
        dispatch!(level, simd => self.turn_to_end_with(simd, bodies));
    }

    #[inline(always)]
    fn turn_to_end_with<S: Simd>(&mut self, simd: S, bodies: &[Change<T>]) {
        for batch in &self.batches {
            let range = batch.layout.rows();
            Pair::gather(simd, batch, bodies).turn_to_end(&mut self.rows[range.clone()], &self.spares[range]);
        }
    }

    /// In an impact, asks every closing point for this share of its rebound.
    pub fn aim_at_rebound(&mut self, share: f64) {
        for (row, spare) in self.rows.iter_mut().zip(&self.spares) {
            (0..T::LANES).for_each(|lane| row.bias[lane] = spare.last[lane] - spare.bounce[lane] * T::of(share));
        }
    }

    /// Sums the work that an impact's impulses do, and finds the scale of its terms.
    pub fn work(&self, level: Level, bodies: &[Change<T>]) -> Tally {
        dispatch!(level, simd => self.work_with(simd, bodies))
    }

    #[inline(always)]
    fn work_with<S: Simd>(&self, simd: S, bodies: &[Change<T>]) -> Tally {
        let mut tally = Tally::default();
        for batch in &self.batches {
            let range = batch.layout.rows();
            let [work, scale] = Pair::gather(simd, batch, bodies).work(&self.rows[range.clone()], &self.spares[range]);
            tally = tally.and(Tally::of::<T>(work.to_array(), scale.to_array()));
        }
        tally
    }

    #[inline]
    pub fn impulses(&self, member: u32) -> Impulses {
        let seat = self.seats[member as usize] as usize;
        self.batches[seat / 8].impulses(&self.rows, seat % 8)
    }
}
