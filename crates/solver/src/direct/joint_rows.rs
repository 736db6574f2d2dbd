//! The rows of joints in the interior-point method.
//!
//! A row's law is `v + c λ = s₀ - s₁`, for its compliance `c`. Each finite bound on `λ` has a slack `s`, whose product with
//! the distance to that bound is the barrier. A row with no bounds is linear, and one step solves it.

use crate::cholesky::{Block, Pattern};
use crate::joint::RowView;
use crate::tuning::STIFFEST_JOINT;
use carom_geometry::{Mat3, Vec3};
use smallvec::SmallVec;

/// The lower bound pushes the impulse up, and the upper one down.
const SIGNS: [f64; 2] = [1.0, -1.0];

pub(super) struct JointRow {
    /// The place of each body that it moves, and its part of the row, scaled so that every mass is 1.
    terms: SmallVec<[(u32, [f64; 6]); 2]>,
    bias: f64,
    compliance: f64,
    bounds: [f64; 2],
    pub impulse: f64,
    /// The impulse that changes `velocity` by 1.
    mass: f64,
    /// What makes that velocity into m/s.
    weight: f64,
    /// With what the compliance adds.
    velocity: f64,
    slacks: [f64; 2],
    /// The product that the step aims at, for each bound.
    aims: [f64; 2],
    stiffness: f64,
    pull: f64,
    /// What a whole step adds to the impulse and to the slacks.
    change: (f64, [f64; 2]),
}

impl JointRow {
    pub fn new(row: &RowView, pattern: &Pattern, roots: &[(Vec3, Mat3)]) -> Self {
        let scaled = |&(slot, [push, turn]): &(u32, [Vec3; 2])| {
            let (place, (linear, angular)) = (pattern.place(slot), &roots[pattern.place(slot) as usize]);
            let parts = [linear.component_mul(&push), angular.tr_mul(&turn)];
            (place, std::array::from_fn(|i| parts[i / 3][i % 3]))
        };
        let &RowView { bias, compliance, bounds, impulse, response, weight, .. } = row;
        let (velocity, slacks, aims, stiffness, pull, change) = Default::default();
        Self {
            terms: row.terms.iter().map(scaled).collect(),
            mass: 1.0 / (response + compliance),
            bias,
            compliance,
            bounds,
            impulse,
            weight,
            velocity,
            slacks,
            aims,
            stiffness,
            pull,
            change,
        }
    }

    /// Whether its impulse is given, as that of a motor which only pushes is.
    #[inline(always)]
    fn is_fixed(&self) -> bool {
        self.bounds[0] == self.bounds[1]
    }

    /// Each bound that it may reach, with the distance to that.
    #[inline(always)]
    fn sides(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        let (rooms, is_fixed) = ([self.impulse - self.bounds[0], self.bounds[1] - self.impulse], self.is_fixed());
        // Rounding can use up a distance that is tiny beside the bound.
        let least = self.bounds.map(|bound| f64::EPSILON * bound.abs());
        (0..2)
            .filter(move |&side| !is_fixed && rooms[side].is_finite())
            .map(move |side| (side, rooms[side].max(least[side])))
    }

    #[inline(always)]
    fn along(&self, list: &[[f64; 6]]) -> f64 {
        let dot = |(place, row): &(u32, [f64; 6])| (0..6).map(|i| row[i] * list[*place as usize][i]).sum::<f64>();
        self.terms.iter().map(dot).sum()
    }

    #[inline(always)]
    pub fn apply(&self, impulse: f64, list: &mut [[f64; 6]]) {
        for (place, row) in &self.terms {
            (0..6).for_each(|i| list[*place as usize][i] += row[i] * impulse);
        }
    }

    #[inline(always)]
    pub fn find_velocity(&mut self, velocities: &[[f64; 6]]) {
        self.velocity = self.along(velocities) + self.bias + self.compliance * self.impulse;
    }

    /// Takes the impulse off its bounds, and gives each the same product. Velocities are out by about `doubt`, in m/s.
    pub fn move_inside(&mut self, barrier: f64, doubt: f64) {
        let ([low, high], before) = (self.bounds, self.impulse);
        let margin = (barrier / self.velocity.abs().max(doubt / self.weight)).min(0.5 * (high - low));
        self.impulse = before.max(low + margin).min(high - margin);
        self.velocity += self.compliance * (self.impulse - before);
        self.sides().for_each(|(side, room)| self.slacks[side] = barrier / room);
    }

    /// Writes its law as a linear one, aimed at no barrier at all.
    #[inline(always)]
    pub fn linearise(&mut self) {
        let barriers: f64 = self.sides().map(|(side, room)| self.slacks[side] / room).sum();
        let compliance = self.compliance + barriers + 1.0 / (STIFFEST_JOINT * self.mass);
        self.stiffness = if self.is_fixed() { 0.0 } else { 1.0 / compliance };
        (self.pull, self.aims) = (-self.stiffness * self.velocity, [0.0; 2]);
    }

    /// Aims at a barrier, less this `trust` of the predictor's second-order term.
    #[inline(always)]
    pub fn aim(&mut self, barrier: f64, trust: f64) {
        for (side, room) in self.sides() {
            self.aims[side] = barrier - trust * SIGNS[side] * self.change.0 * self.change.1[side];
            self.pull += self.stiffness * SIGNS[side] * self.aims[side] / room;
        }
    }

    /// The impulse after a whole step that changes no velocity.
    #[inline(always)]
    pub fn pulled(&self) -> f64 {
        self.impulse + self.pull
    }

    #[inline(always)]
    pub fn add_stiffness(&self, pattern: &Pattern, matrix: &mut [Block<6>]) {
        for (row, left) in &self.terms {
            for (column, right) in self.terms.iter().filter(|(column, _)| column <= row) {
                let block = &mut matrix[pattern.block(*row, *column)];
                (0..6).for_each(|j| (0..6).for_each(|i| block[j][i] += left[i] * (right[j] * self.stiffness)));
            }
        }
    }

    /// Finds what a step of the velocities does to it. Returns the change of its own, in m/s.
    #[inline(always)]
    pub fn find_change(&mut self, steps: &[[f64; 6]]) -> f64 {
        let velocity = self.along(steps);
        self.change.0 = self.pull - self.stiffness * velocity;
        for (side, room) in self.sides() {
            let slack = self.slacks[side];
            self.change.1[side] = (self.aims[side] - slack * SIGNS[side] * self.change.0) / room - slack;
        }
        velocity.abs() * self.weight
    }

    /// The product at each bound after a `share` of the step.
    #[inline(always)]
    pub fn products(&self, share: f64) -> impl Iterator<Item = f64> {
        self.sides().map(move |(side, room)| {
            (room + share * SIGNS[side] * self.change.0) * (self.slacks[side] + share * self.change.1[side])
        })
    }

    /// The greatest share of a distance or a slack that a whole step takes away.
    #[inline(always)]
    pub fn fall(&self) -> f64 {
        let fall = |(side, room): (usize, f64)| {
            (-SIGNS[side] * self.change.0 / room).max(-self.change.1[side] / self.slacks[side])
        };
        self.sides().map(fall).fold(0.0, f64::max)
    }

    #[inline(always)]
    pub fn advance(&mut self, share: f64) {
        self.sides().for_each(|(side, _)| self.slacks[side] += share * self.change.1[side]);
        self.impulse += share * self.change.0;
    }

    /// The impulse that its own law asks for, if nothing else changes.
    #[inline(always)]
    fn wanted(&self) -> f64 {
        (self.impulse - self.mass * self.velocity).max(self.bounds[0]).min(self.bounds[1])
    }

    /// How far it is from its law, in m/s.
    #[inline(always)]
    pub fn error(&self) -> f64 {
        (self.wanted() - self.impulse).abs() * self.weight / self.mass
    }

    /// Puts an impulse that the barrier has kept just off a bound onto it.
    pub fn drop_trace(&mut self) {
        if self.bounds.contains(&self.wanted()) {
            self.impulse = self.wanted();
        }
    }
}
