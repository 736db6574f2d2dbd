//! The inner loops: one batch of contacts against its bodies.

use crate::batch::{Batch, Row, RowExtra, Table};
use crate::lanes::{Real, Triple};
use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

/// What contacts have added to a body's velocity and whitened spin, padded to a whole vector.
pub(crate) type Change<T> = [T; 8];

/// The two bodies of each lane of one batch, held in registers.
pub(crate) struct Pair<'a, S: Simd, T: Real> {
    simd: S,
    batch: &'a Batch<T>,
    changes: [[T::Wide<S>; 6]; 2],
}

/// What an iteration changed.
#[derive(Clone, Copy)]
pub(crate) struct Progress<S: Simd, T: Real> {
    /// Each change of impulse times the change of velocity that it made.
    pub energy: T::Wide<S>,
    /// The greatest change of velocity.
    pub worst: T::Wide<S>,
}

impl<'a, S: Simd, T: Real> Pair<'a, S, T> {
    #[inline(always)]
    pub fn gather(simd: S, batch: &'a Batch<T>, bodies: &[Change<T>]) -> Self {
        let mut changes = [[T::splat(simd, 0.0); 6]; 2];
        for (changes, slots) in changes.iter_mut().zip(&batch.slots) {
            let [x, y, z, p, q, r, _, _] = T::gather(simd, |lane| &bodies[slots[lane] as usize]);
            *changes = [x, y, z, p, q, r];
        }
        Self { simd, batch, changes }
    }

    #[inline(always)]
    pub fn scatter(&self, bodies: &mut [Change<T>]) {
        for (changes, slots) in self.changes.iter().zip(&self.batch.slots) {
            T::scatter(self.simd, changes, bodies, slots);
        }
    }

    /// What impulses have added to the velocity along a row. `axis` is `None` for a row that only turns.
    #[inline(always)]
    fn velocity(&self, row: &Row<T>, axis: Option<usize>) -> T::Wide<S> {
        let (simd, [[ax, ay, az, ap, aq, ar], [bx, by, bz, bp, bq, br]]) = (self.simd, self.changes);
        let turning = T::load3(simd, &row.turn[0]).dot(Triple([ap, aq, ar]))
            + T::load3(simd, &row.turn[1]).dot(Triple([bp, bq, br]));
        match axis {
            Some(axis) => turning + T::load3(simd, &self.batch.axes[axis]).dot(Triple([bx - ax, by - ay, bz - az])),
            None => turning,
        }
    }

    #[inline(always)]
    fn apply(&mut self, row: &Row<T>, axis: Option<usize>, impulse: T::Wide<S>) {
        let (simd, batch) = (self.simd, self.batch);
        for side in 0..2 {
            let felt = impulse * T::load(simd, &batch.yields[side]);
            for i in 0..3 {
                self.changes[side][3 + i] += T::load(simd, &row.turn[side][i]) * felt;
            }
        }
        if let Some(axis) = axis {
            for i in 0..3 {
                let along = T::load(simd, &batch.axes[axis][i]) * impulse;
                self.changes[0][i] -= T::load(simd, &batch.inverse_mass[0][i]) * along;
                self.changes[1][i] += T::load(simd, &batch.inverse_mass[1][i]) * along;
            }
        }
    }

    /// Gives the bodies the impulses that its rows start with.
    #[inline(always)]
    pub fn warm_up(mut self, rows: &[Row<T>], bodies: &mut [Change<T>]) {
        for (index, row) in rows[self.batch.layout.rows()].iter().enumerate() {
            self.apply(row, self.batch.layout.axis_of(index), T::load(self.simd, &row.impulse));
        }
        self.scatter(bodies);
    }

    /// Takes the row's step along its conjugate direction, which the bodies have taken already. Returns its impulse
    /// then, and the impulse that would satisfy it if it had no limit.
    #[inline(always)]
    fn propose(&self, row: &mut Row<T>, axis: Option<usize>, momentum: T::Wide<S>) -> [T::Wide<S>; 2] {
        let simd = self.simd;
        let onward = T::load(simd, &row.heading) * momentum;
        row.heading = (onward + T::load(simd, &row.change)).to_array();
        let impulse = T::load(simd, &row.impulse) + onward;
        [impulse, impulse - T::load(simd, &row.mass) * (self.velocity(row, axis) + T::load(simd, &row.bias))]
    }

    #[inline(always)]
    fn accept(
        &mut self,
        row: &mut Row<T>,
        axis: Option<usize>,
        [old, new]: [T::Wide<S>; 2],
        progress: &mut Progress<S, T>,
    ) {
        let change = new - old;
        (row.impulse, row.change) = (new.to_array(), change.to_array());
        self.apply(row, axis, change);
        let velocity = change / (T::load(self.simd, &row.mass) + T::of(T::TINY));
        progress.energy += change * velocity;
        progress.worst = progress.worst.max(velocity.abs());
    }

    /// Two rows whose impulse is limited to a disc.
    #[inline(always)]
    fn relax_pair(
        &mut self,
        rows: &mut [Row<T>],
        axes: [Option<usize>; 2],
        limit: T::Wide<S>,
        momentum: T::Wide<S>,
        progress: &mut Progress<S, T>,
    ) {
        let [old_x, x] = self.propose(&mut rows[0], axes[0], momentum);
        let [old_y, y] = self.propose(&mut rows[1], axes[1], momentum);
        let share = (limit / (x * x + y * y + T::of(T::TINY)).sqrt()).min(T::splat(self.simd, 1.0));
        self.accept(&mut rows[0], axes[0], [old_x, x * share], progress);
        self.accept(&mut rows[1], axes[1], [old_y, y * share], progress);
    }

    /// One projected Gauss-Seidel step on every row.
    #[inline(always)]
    pub fn relax(&mut self, rows: &mut [Row<T>], momentum: T::Wide<S>, progress: &mut Progress<S, T>) {
        let (simd, batch, zero) = (self.simd, self.batch, T::splat(self.simd, 0.0));
        let (normals, rest) = rows.split_at_mut(batch.layout.points.into());
        let (mut load, mut grip) = (zero, zero);
        for row in normals {
            let [old, new] = self.propose(row, Some(0), momentum);
            let new = new.max(zero);
            self.accept(row, Some(0), [old, new], progress);
            load += new;
            grip += new * T::load(simd, &row.lever);
        }
        if let [_, _, spinning, rolling @ ..] = rest {
            let [old, new] = self.propose(spinning, None, momentum);
            self.accept(spinning, None, [old, new.max(-grip).min(grip)], progress);
            if !rolling.is_empty() {
                self.relax_pair(rolling, [None; 2], load * T::load(simd, &batch.rolling), momentum, progress);
            }
        }
        self.relax_pair(rest, [Some(1), Some(2)], load * T::load(simd, &batch.friction), momentum, progress);
    }

    /// Turns the rows from moving the bodies to finding their last velocities. A point that has arrived may not go
    /// on closing, and rebounds if it was struck. A point that is still on its way is left free. Returns the
    /// fastest rebound.
    #[inline(always)]
    pub fn turn_to_end(&self, Table { rows, extras, targets }: &mut Table<T>) -> T::Wide<S> {
        let (simd, zero, layout) = (self.simd, T::splat(self.simd, 0.0), self.batch.layout);
        let (mut fastest, mut targets) = (zero, targets[layout.targets()].iter_mut());
        for (row, extra) in rows[layout.rows()].iter_mut().zip(&extras[layout.rows()]) {
            let impulse = T::load(simd, &row.impulse);
            row.bias = extra.last;
            if let Some(target) = targets.next() {
                let (pressed, last) = (impulse.simd_gt(zero), T::load(simd, &extra.last));
                let arrived = (self.velocity(row, Some(0)) + T::load(simd, &target.left)).simd_le(zero);
                let bounce = pressed.select(T::load(simd, &target.bounce), zero);
                target.aim = pressed.select(last, arrived.select(last, T::splat(simd, T::FAR))).to_array();
                (row.bias, target.bounce, fastest) = (target.aim, bounce.to_array(), fastest.max(bounce));
            }
            row.impulse = (impulse + T::load(simd, &extra.warm)).to_array();
        }
        fastest
    }

    /// The work of the impulses and the sum of its terms' sizes: each impulse times the mean of the velocities before
    /// and after.
    #[inline(always)]
    pub fn work(&self, rows: &[Row<T>], extras: &[RowExtra<T>]) -> [T::Wide<S>; 2] {
        let mut sums = [T::splat(self.simd, 0.0); 2];
        for (index, (row, extra)) in rows.iter().zip(extras).enumerate() {
            let (impulse, before) = (T::load(self.simd, &row.impulse) * T::of(0.5), T::load(self.simd, &extra.first));
            sums[0] += impulse
                * (before + T::load(self.simd, &extra.last) + self.velocity(row, self.batch.layout.axis_of(index)));
            sums[1] += (impulse * before).abs();
        }
        sums
    }
}
