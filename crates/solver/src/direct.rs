//! All of a pass's impulses at once, by a primal-dual interior-point method.
//!
//! An iteration carries a force one contact further, and a light body passes on little of it to a heavy one. So a loaded
//! chain needs thousands of iterations. This takes about a dozen steps whatever the lengths and masses, and each factors
//! a matrix that is narrow for just such banded things.
//!
//! Velocities are scaled so that every mass is 1. They always are what the impulses make them: `z = Σ a λ`, for
//! rows `a`. Each step turns every law into `Δλ = pull - stiffness × Δv`, and solves `(I + Σ a stiffness aᵀ) Δz = Σ a pull`.
//!
//! - A point's law is `λ s = μ`, where `s` is its speed of parting and `μ` falls towards zero.
//! - Friction's is `λ = -limit × v / (ε + √(ε² + v²))` with `ε = μ / 2 limit`, which is the same barrier on a cone.
//!   It is linearised as Chan, Golub and Mulet (1999) do for total variation. Its limit is from the last step.

use crate::envelope::{Envelope, dot};
use fearless_simd::{Level, dispatch};
use std::ops::Range;

const MOST_STEPS: u32 = 50;
/// Friction's limits follow the loads until the points nearly hold, and for this many steps at most. Where points share
/// a load, friction shifts it between them without end, so after that the limits are fixed, and the problem is convex.
const SETTLING_STEPS: u32 = 24;
/// In a step, no row is stiffer than this many times its mass, which leaves the factor half the digits of f64.
const STIFFEST: f64 = 1e8;
/// Friction is right once it is within this share of its limit from what Coulomb's law gives.
const FRICTION_ERROR: f64 = 0.01;

/// One row.
#[derive(Clone, Copy, Default)]
pub(crate) struct DenseRow {
    /// For the first body and then the second.
    pub jacobian: [f64; 12],
    pub bias: f64,
    pub mass: f64,
    pub impulse: f64,
    /// For a point, the limits that each unit of its impulse gives to sliding, spinning and rolling friction.
    pub grips: [f64; 3],
    /// Where it is in the regions.
    pub home: [u32; 3],
}

/// What a step works out for a [`DenseRow`].
#[derive(Clone, Copy, Default)]
struct Work {
    velocity: f64,
    /// A point's `s`, which is kept above zero and only ends up equal to the velocity.
    parting: f64,
    pull: f64,
    /// Against its own change of velocity, and against that of `mate`.
    stiffness: [f64; 2],
    mate: usize,
    /// The changes of its velocity and its impulse.
    change: [f64; 2],
}

/// The lines of one contact.
#[derive(Clone)]
pub(crate) struct ConstraintBlock {
    pub bodies: [u32; 2],
    pub points: Range<usize>,
    /// Against sliding, spinning and rolling. They follow the points, and any may be empty.
    pub frictions: [Range<usize>; 3],
    /// The greatest impulse of each.
    pub limits: [f64; 3],
}

impl ConstraintBlock {
    #[inline(always)]
    fn lines(&self) -> Range<usize> {
        self.points.start..self.frictions[2].end
    }

    #[inline(always)]
    fn gather(&self, of_bodies: &[[f64; 6]]) -> [f64; 12] {
        let [a, b] = self.bodies.map(|body| of_bodies.get(body as usize).copied().unwrap_or_default());
        std::array::from_fn(|i| if i < 6 { a[i] } else { b[i - 6] })
    }

    /// Adds each line's row, times an impulse, to its bodies.
    #[inline(always)]
    fn apply(&self, lines: &[DenseRow], impulse: impl Fn(usize) -> f64, to_bodies: &mut [[f64; 6]]) {
        let mut sum = [0.0; 12];
        for index in self.lines() {
            let (row, impulse) = (&lines[index].jacobian, impulse(index));
            (0..12).for_each(|i| sum[i] += row[i] * impulse);
        }
        for (body, sum) in self.bodies.into_iter().zip(sum.as_chunks::<6>().0) {
            to_bodies.get_mut(body as usize).into_iter().for_each(|body| (0..6).for_each(|i| body[i] += sum[i]));
        }
    }

    #[inline(always)]
    fn find_limits(&mut self, lines: &[DenseRow]) {
        let points = &lines[self.points.clone()];
        self.limits = [0, 1, 2].map(|kind| points.iter().map(|point| point.impulse * point.grips[kind]).sum());
    }
}

#[derive(Default)]
pub(crate) struct Direct {
    pub envelope: Envelope,
    pub lines: Vec<DenseRow>,
    /// Those that join the same two bodies should be together.
    pub blocks: Vec<ConstraintBlock>,
    work: Vec<Work>,
    /// By place in the envelope.
    velocities: Vec<[f64; 6]>,
    changes: Vec<[f64; 6]>,
}

impl Direct {
    /// Improves the lines' impulses until no velocity is out by more than `precision`, and returns whether it got
    /// there. `error` is about how far out they are at first. The envelope must be arranged for the `bodies`.
    pub fn solve(&mut self, level: Level, bodies: usize, error: f64, precision: f64) -> bool {
        for block in &mut self.blocks {
            block.bodies = block.bodies.map(|body| self.envelope.place(body));
            if block.bodies[0] > block.bodies[1] {
                block.bodies.reverse();
                self.lines[block.lines()].iter_mut().for_each(|line| line.jacobian.rotate_left(6));
            }
        }
        self.work.clear();
        self.work.resize(self.lines.len(), Work::default());
        self.velocities.resize(bodies, [0.0; 6]);
        self.changes.resize(bodies, [0.0; 6]);
        dispatch!(level, _simd => self.iterate(error, precision))
    }

    /// What the impulses do to a body, with its mass scaled to 1.
    pub fn velocity(&self, body: u32) -> [f64; 6] {
        self.velocities[self.envelope.place(body) as usize]
    }

    #[inline(always)]
    fn iterate(&mut self, error: f64, precision: f64) -> bool {
        self.find_velocities();
        self.move_inside(10.0 * error);
        let (mut share, mut settled) = (1.0f64, false);
        for step in 0..MOST_STEPS {
            self.find_velocities();
            settled = settled || step > SETTLING_STEPS || step > 0 && self.holds_within(3.0 * precision);
            if !settled {
                self.blocks.iter_mut().for_each(|block| block.find_limits(&self.lines));
            }
            if self.holds_within(precision) && self.grips_within(precision) {
                self.drop_traces();
                return true;
            }
            // The barrier falls quickly only after a step that went most of its way.
            self.linearise(self.barrier() * (1.0 - 0.9 * share));
            self.find_changes();
            share = self.advance();
        }
        false
    }

    #[inline(always)]
    fn points(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().flat_map(|block| block.points.clone())
    }

    #[inline(always)]
    fn find_velocities(&mut self) {
        self.velocities.fill([0.0; 6]);
        for block in &self.blocks {
            block.apply(&self.lines, |index| self.lines[index].impulse, &mut self.velocities);
        }
        for block in &self.blocks {
            let both = block.gather(&self.velocities);
            for index in block.lines() {
                self.work[index].velocity = along(&self.lines[index].jacobian, &both) + self.lines[index].bias;
            }
        }
    }

    /// Gives every point the same product of impulse and parting, as if speeds were unsure by `doubt`.
    fn move_inside(&mut self, doubt: f64) {
        let loads = self.points().map(|index| self.lines[index].impulse.max(self.lines[index].mass * doubt));
        let barrier = doubt * loads.sum::<f64>() / self.points().count() as f64;
        for index in self.blocks.iter().flat_map(|block| block.points.clone()) {
            let (line, work) = (&mut self.lines[index], &mut self.work[index]);
            let excess = 0.5 * (line.impulse - line.mass * work.velocity.max(0.0));
            let larger = excess.abs() + (excess * excess + barrier * line.mass).sqrt();
            line.impulse = if excess > 0.0 { larger } else { barrier * line.mass / larger };
            work.parting = barrier / line.impulse;
        }
    }

    #[inline(always)]
    fn barrier(&self) -> f64 {
        self.points().map(|index| self.lines[index].impulse * self.work[index].parting).sum::<f64>()
            / self.points().count() as f64
    }

    /// Whether every point is either at rest or free of force.
    #[inline(always)]
    fn holds_within(&self, precision: f64) -> bool {
        let mut points = self.points().map(|index| (&self.lines[index], self.work[index].velocity));
        points.all(|(line, velocity)| velocity.min(line.impulse / line.mass).abs() <= precision)
    }

    /// Whether all friction either sticks, or is at its limit against the slip.
    #[inline(always)]
    fn grips_within(&self, precision: f64) -> bool {
        let (lines, work) = (&self.lines, &self.work);
        let grips = |block: &ConstraintBlock, kind: usize, rows: &Range<usize>| {
            let (limit, mass) = (block.limits[kind], lines[rows.start].mass);
            let (impulse, slip) = (both(rows, |index| lines[index].impulse), both(rows, |index| work[index].velocity));
            let wanted = [0, 1].map(|i| impulse[i] - mass * slip[i]);
            let kept = (limit / length(wanted)).min(1.0);
            let allowed = if kept < 1.0 { FRICTION_ERROR * limit } else { 0.0 };
            length([0, 1].map(|i| kept * wanted[i] - impulse[i])) <= mass * precision + allowed
        };
        self.blocks.iter().all(|block| {
            block.frictions.iter().enumerate().all(|(kind, rows)| rows.is_empty() || grips(block, kind, rows))
        })
    }

    #[inline(always)]
    fn linearise(&mut self, barrier: f64) {
        let (lines, work) = (&self.lines, &mut self.work);
        for block in &self.blocks {
            for index in block.points.clone() {
                let (&DenseRow { impulse, mass, .. }, work) = (&lines[index], &mut work[index]);
                let give = impulse / (STIFFEST * mass);
                let per_speed = 1.0 / (work.parting + give);
                work.pull = (barrier - impulse * work.velocity) * per_speed;
                (work.stiffness, work.mate) = ([impulse * per_speed, 0.0], index);
            }
            for (kind, rows) in block.frictions.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
                let (limit, mass) = (block.limits[kind], lines[rows.start].mass);
                let (impulse, slip) =
                    (both(rows, |index| lines[index].impulse), both(rows, |index| work[index].velocity));
                let blur = 0.5 * barrier / limit;
                let root = (blur * blur + dot(&slip, &slip)).sqrt();
                let (drag, lean) = (limit / (blur + root), 1.0 / (root * length(impulse).max(limit)));
                let eased = 1.0 / (1.0 + drag / (STIFFEST * mass));
                let across = 0.5 * drag * lean * (impulse[0] * slip[1] + impulse[1] * slip[0]);
                for (i, index) in rows.clone().enumerate() {
                    let work = &mut work[index];
                    work.pull = -eased * (impulse[i] + drag * slip[i]);
                    work.stiffness = [eased * drag * (1.0 + lean * impulse[i] * slip[i]), eased * across];
                    work.mate = rows.end - 1 - i;
                }
            }
        }
    }

    #[inline(always)]
    fn find_changes(&mut self) {
        let (lines, work) = (&self.lines, &mut self.work);
        self.envelope.set_identity();
        self.changes.fill([0.0; 6]);
        for blocks in self.blocks.chunk_by(|a, b| a.bodies == b.bodies) {
            let mut matrix = [[0.0; 12]; 12];
            for block in blocks {
                block.apply(lines, |index| work[index].pull, &mut self.changes);
                for index in block.lines() {
                    let (row, Work { stiffness: [own, across], mate, .. }) = (&lines[index].jacobian, work[index]);
                    let weighted: [f64; 12] = std::array::from_fn(|i| own * row[i] + across * lines[mate].jacobian[i]);
                    add_product::<4>(&mut matrix, row, &weighted);
                    add_product::<8>(&mut matrix, row, &weighted);
                    add_product::<12>(&mut matrix, row, &weighted);
                }
            }
            self.envelope.add(blocks[0].bodies, &matrix);
        }
        self.envelope.factor();
        self.envelope.solve(self.changes.as_flattened_mut());
        for block in &self.blocks {
            let both = block.gather(&self.changes);
            for index in block.lines() {
                work[index].change[0] = along(&lines[index].jacobian, &both);
            }
            for index in block.lines() {
                let Work { pull, stiffness: [own, across], mate, change: [velocity, _], .. } = work[index];
                work[index].change[1] = pull - own * velocity - across * work[mate].change[0];
            }
        }
    }

    /// Takes as much of the step as keeps every point's impulse and parting above zero, and returns that share.
    #[inline(always)]
    fn advance(&mut self) -> f64 {
        let parting_change = |line: &DenseRow, work: &Work| {
            work.velocity + work.change[0] + work.change[1] / (STIFFEST * line.mass) - work.parting
        };
        let mut steepest = 0.0f64;
        for (line, work) in self.points().map(|index| (&self.lines[index], &self.work[index])) {
            steepest = steepest.max(-work.change[1] / line.impulse).max(-parting_change(line, work) / work.parting);
        }
        let share = (0.99 / steepest).min(1.0);
        for (line, work) in self.lines.iter_mut().zip(&mut self.work) {
            work.parting += share * parting_change(line, work);
            line.impulse += share * work.change[1];
        }
        share
    }

    /// The barrier leaves a trace of force at points that are parting, which would read as a touch.
    fn drop_traces(&mut self) {
        for block in &self.blocks {
            for index in block.points.clone() {
                let line = &mut self.lines[index];
                line.impulse = if line.impulse < line.mass * self.work[index].velocity { 0.0 } else { line.impulse };
            }
            if self.lines[block.points.clone()].iter().all(|point| point.impulse == 0.0) {
                self.lines[block.lines()].iter_mut().for_each(|line| line.impulse = 0.0);
            }
        }
        self.find_velocities();
    }
}

/// Adds the four rows before row `END` of an outer product, as far as the lower half needs them.
#[inline(always)]
fn add_product<const END: usize>(matrix: &mut [[f64; 12]; 12], column: &[f64; 12], row: &[f64; 12]) {
    for i in END - 4..END {
        for j in 0..END {
            matrix[i][j] += column[i] * row[j];
        }
    }
}

/// The numbers of one or two rows.
#[inline(always)]
fn both(rows: &Range<usize>, of: impl Fn(usize) -> f64) -> [f64; 2] {
    [of(rows.start), if rows.len() > 1 { of(rows.start + 1) } else { 0.0 }]
}

#[inline(always)]
fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}

/// A dot product in four sums, which don't wait for each other.
#[inline(always)]
fn along(row: &[f64; 12], vector: &[f64; 12]) -> f64 {
    let sums: [f64; 4] =
        std::array::from_fn(|i| row[i] * vector[i] + row[i + 4] * vector[i + 4] + row[i + 8] * vector[i + 8]);
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}
