//! The inner loop: one step of projected Gauss-Seidel on a batch of contacts.
//!
//! This is where friction is solved. Each point's normal impulse is made to stop its approach, and is kept at or above
//! zero. Its friction is then made to stop its slip, and is kept within the disc that this normal impulse allows. A patch
//! of several points so has one budget for sliding and for spinning.

use crate::batch::{Batch, Block, Change};
use crate::lanes::{Real, Vector, Wide};
use fearless_simd::{Simd, SimdBase, SimdFloat};

/// The two bodies of each lane of one batch, held in registers.
pub(crate) struct BodyPair<'a, S: Simd, T: Real> {
    simd: S,
    batch: &'a Batch<T>,
    velocities: [Vector<S, T>; 2],
    spins: [Vector<S, T>; 2],
}

/// What an iteration changed.
pub(crate) struct Progress<S: Simd, T: Real> {
    /// Each change of impulse times the change of velocity that it made.
    pub energy: Wide<S, T>,
    /// The greatest change of velocity, squared.
    pub worst: Wide<S, T>,
}

impl<T: Real> Batch<T> {
    #[inline(always)]
    pub fn load_axes<S: Simd>(&self, simd: S) -> [Vector<S, T>; 3] {
        [Vector::load(simd, &self.axes[0]), Vector::load(simd, &self.axes[1]), Vector::load(simd, &self.axes[2])]
    }

    /// What an angular impulse adds to one side's spin.
    #[inline(always)]
    pub fn spin_from<S: Simd>(&self, simd: S, side: usize, impulse: Vector<S, T>) -> Vector<S, T> {
        let [diagonal, others] = &self.inverse_inertia[side];
        let (Vector([x, y, z]), Vector([xy, yz, zx])) = (impulse, Vector::<S, T>::load(simd, others));
        Vector::load(simd, diagonal).component_mul(impulse)
            + Vector([xy * y + zx * z, xy * x + yz * z, zx * x + yz * y])
    }
}

impl<'a, S: Simd, T: Real> BodyPair<'a, S, T> {
    /// The bodies with these velocities and spins.
    #[inline(always)]
    pub fn new(simd: S, batch: &'a Batch<T>, [a, b]: [[Vector<S, T>; 2]; 2]) -> Self {
        Self { simd, batch, velocities: [a[0], b[0]], spins: [a[1], b[1]] }
    }

    /// The bodies with what contacts have added to their velocities.
    #[inline(always)]
    pub fn gather(simd: S, batch: &'a Batch<T>, changes: &[Change<T>]) -> Self {
        let mut twists = [[Vector::zero(simd); 2]; 2];
        for (twist, slots) in twists.iter_mut().zip(&batch.slots) {
            let [x, y, z, p, q, r, _, _] = T::gather(simd, |lane| &changes[slots[lane] as usize]);
            *twist = [Vector([x, y, z]), Vector([p, q, r])];
        }
        Self::new(simd, batch, twists)
    }

    #[inline(always)]
    pub fn scatter(&self, changes: &mut [Change<T>]) {
        for side in 0..2 {
            let (Vector([x, y, z]), Vector([p, q, r])) = (self.velocities[side], self.spins[side]);
            T::scatter(self.simd, &[x, y, z, p, q, r], changes, &self.batch.slots[side]);
        }
    }

    /// The second body's velocity against the first's at `arm` from its centre, along the three axes.
    #[inline(always)]
    pub fn velocity_at(&self, arm: Vector<S, T>) -> Vector<S, T> {
        let first = self.velocities[0] + self.spins[0].cross(arm + Vector::load(self.simd, &self.batch.offset));
        (self.velocities[1] + self.spins[1].cross(arm) - first).along(&self.batch.load_axes(self.simd))
    }

    /// Its spin against the first's, about the three axes.
    #[inline(always)]
    pub fn relative_spin(&self) -> Vector<S, T> {
        (self.spins[1] - self.spins[0]).along(&self.batch.load_axes(self.simd))
    }

    /// Applies an impulse along the three axes to the second body at `arm`, and its opposite to the first.
    #[inline(always)]
    pub fn push(&mut self, arm: Vector<S, T>, impulse: Vector<S, T>) {
        let (simd, batch) = (self.simd, self.batch);
        let (impulse, first_arm) = (impulse.of_axes(&batch.load_axes(simd)), arm + Vector::load(simd, &batch.offset));
        self.velocities[0] = self.velocities[0] - Vector::load(simd, &batch.inverse_mass[0]).component_mul(impulse);
        self.velocities[1] = self.velocities[1] + Vector::load(simd, &batch.inverse_mass[1]).component_mul(impulse);
        self.spins[0] = self.spins[0] - batch.spin_from(simd, 0, first_arm.cross(impulse));
        self.spins[1] = self.spins[1] + batch.spin_from(simd, 1, arm.cross(impulse));
    }

    /// The same for an angular impulse.
    #[inline(always)]
    pub fn twist(&mut self, impulse: Vector<S, T>) {
        let impulse = impulse.of_axes(&self.batch.load_axes(self.simd));
        self.spins[0] = self.spins[0] - self.batch.spin_from(self.simd, 0, impulse);
        self.spins[1] = self.spins[1] + self.batch.spin_from(self.simd, 1, impulse);
    }

    /// Takes a block's step along its conjugate direction, which the bodies have taken already. Returns its impulse then.
    #[inline(always)]
    fn advance(&self, block: &mut Block<T>, momentum: Wide<S, T>) -> Vector<S, T> {
        let onward = Vector::load(self.simd, &block.heading).times(momentum);
        block.heading = (onward + Vector::load(self.simd, &block.change)).to_lanes();
        Vector::load(self.simd, &block.impulse) + onward
    }

    /// The impulse for each unit of velocity along the normal and across it. It is zero where nothing can move.
    #[inline(always)]
    fn masses(&self, block: &Block<T>) -> [Wide<S, T>; 2] {
        let (simd, zero, one) = (self.simd, T::splat(self.simd, 0.0), T::splat(self.simd, 1.0));
        let [along, across] = [T::load(simd, &block.response[0]), T::load(simd, &block.response[1])];
        [T::when(simd, along, one / along, zero), T::when(simd, across, one / across, zero)]
    }

    /// Keeps a block's new impulse, and returns what that adds. `scale` turns its velocities into m/s.
    #[inline(always)]
    fn accept(
        &self,
        block: &mut Block<T>,
        [old, new]: [Vector<S, T>; 2],
        scale: Wide<S, T>,
        progress: &mut Progress<S, T>,
    ) -> Vector<S, T> {
        let (change, across) = (new - old, T::load(self.simd, &block.response[1]));
        (block.impulse, block.change) = (new.to_lanes(), change.to_lanes());
        let velocity = change.component_mul(Vector([T::load(self.simd, &block.response[0]), across, across]));
        progress.energy += change.dot(velocity);
        progress.worst = progress.worst.max(velocity.dot(velocity) * scale);
        change
    }

    /// One step on every block.
    #[inline(always)]
    pub fn iterate(&mut self, blocks: &mut [Block<T>], momentum: Wide<S, T>, progress: &mut Progress<S, T>) {
        let (simd, zero, one) = (self.simd, T::splat(self.simd, 0.0), T::splat(self.simd, 1.0));
        let (points, turning) = blocks.split_at_mut(self.batch.shape.points.into());
        let mut load = zero;
        for block in &mut *points {
            let (arm, old, [mass, tangent_mass]) =
                (Vector::load(simd, &block.arm), self.advance(block, momentum), self.masses(block));
            let Vector([approach, slip_x, slip_y]) = self.velocity_at(arm) + Vector::load(simd, &block.bias);
            let normal = (old.0[0] - mass * approach).max(zero);
            // A few bodies leave most lanes empty, and most of their points are open. Those have nothing to change.
            if T::LANES == 4 && !T::any(simd, normal + old.0[0].abs() + old.0[1].abs() + old.0[2].abs()) {
                (block.impulse, block.change) = Default::default();
                continue;
            }
            let added = normal - old.0[0];
            let x = old.0[1] - tangent_mass * (slip_x + T::load(simd, &block.coupling[0]) * added);
            let y = old.0[2] - tangent_mass * (slip_y + T::load(simd, &block.coupling[1]) * added);
            let share =
                (normal * T::load(simd, &self.batch.friction) / (x * x + y * y + T::of(T::TINY)).sqrt()).min(one);
            self.push(arm, self.accept(block, [old, Vector([normal, x * share, y * share])], one, progress));
            load += normal;
        }
        if let [block] = turning {
            let (old, [mass, tangent_mass]) = (self.advance(block, momentum), self.masses(block));
            let Vector([spin, roll_x, roll_y]) = self.relative_spin() + Vector::load(simd, &block.bias);
            let [spinning, rolling] = [load * T::load(simd, &block.arm[0]), load * T::load(simd, &block.arm[1])];
            let (x, y) = (old.0[1] - tangent_mass * roll_x, old.0[2] - tangent_mass * roll_y);
            let share = (rolling / (x * x + y * y + T::of(T::TINY)).sqrt()).min(one);
            let new = Vector([(old.0[0] - mass * spin).max(-spinning).min(spinning), x * share, y * share]);
            self.twist(self.accept(block, [old, new], T::load(simd, &block.arm[2]), progress));
        }
    }
}
