//! One mechanism's rows as numbers, and their exact solution.
//!
//! The impulses minimise a quadratic within bounds. Rows that are off their bounds, or are pulled off them, are solved
//! together by the factor of `J M⁻¹ Jᵀ + C`. Any that this takes past a bound are held there, and the rest solved again
//! (Júdice and Pires, 1994). That is quick, but can go round in a circle, as when a strong motor and a limit act on a light
//! link. So once it has been tried a few times, each step ends at the first bound, which only goes downhill. The factor is kept
//! while the same rows are free.

use super::plan::{MechanismPlan, Node, Part};
use super::twins::{self, Split};
use super::welds::Welded;
use super::{Placement, Reaction};
use crate::Twist;
use crate::batch::Totals;
use crate::cholesky::{Block, subtract_product};
use crate::tuning::{BOLD_SOLVES, PAST_BOUND, WARY_STEPS};
use carom_geometry::{Mat3, Quat, Vec3};
use std::ops::Range;
use std::sync::Arc;

/// A velocity and a spin, or an impulse and its moment.
pub(crate) type Six = [f64; 6];

#[inline(always)]
pub(crate) fn six(first: Vec3, second: Vec3) -> Six {
    [first.x, first.y, first.z, second.x, second.y, second.z]
}

#[inline(always)]
pub(super) fn halves([x, y, z, p, q, r]: Six) -> [Vec3; 2] {
    [Vec3::new(x, y, z), Vec3::new(p, q, r)]
}

#[inline(always)]
pub(crate) fn dot(a: &Six, b: &Six) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

/// Gives two links the impulses along some rows, which have these effects.
#[inline(always)]
fn add_effects(changes: &mut [Six], links: [u32; 2], effects: &[[Six; 2]], impulses: &[f64]) {
    for (side, link) in links.into_iter().enumerate() {
        let mut change = changes[link as usize];
        for (effect, impulse) in effects.iter().zip(impulses) {
            for (sum, each) in change.iter_mut().zip(&effect[side]) {
                *sum += each * impulse;
            }
        }
        changes[link as usize] = change;
    }
}

/// One of a mechanism's bodies.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// Its place among the solver's changes, unless it is driven.
    pub slot: Option<u32>,
    pub inverse_mass: Vec3,
    pub inverse_inertia: Mat3,
    /// Only a mechanism with welds needs it.
    pub inertia: Mat3,
    /// Its velocities with no changes.
    pub twist: Twist,
    /// How far it moves and turns in the substep.
    pub shift: Vec3,
    pub angles: Vec3,
    pub turn: Quat,
}

/// A row's law is that `J change + bias + compliance × impulse` is zero, unless the impulse is at a bound.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub bias: f64,
    pub compliance: f64,
    pub bounds: [f64; 2],
    pub impulse: f64,
    /// What makes the error of that law into m/s.
    pub weight: f64,
    /// The impulse at the start of the last iteration, and the conjugate direction.
    pub trail: [f64; 2],
}

impl Row {
    /// Whether it can do anything about this error in its law.
    #[inline(always)]
    pub fn is_free(&self, error: f64) -> bool {
        let [low, high] = self.bounds;
        (self.impulse > low || error < 0.0) && (self.impulse < high || error > 0.0) && low < high
    }
}

/// What is read of a row only between passes. Rates are those of its [gauge](super::Gauge).
#[derive(Clone, Copy, Default)]
pub(super) struct RowDetail {
    /// Its gauge's value at the start, and its rates at the start and on average.
    pub value: f64,
    pub first_rate: f64,
    pub mean_rate: f64,
    /// The mean rate that it asks for.
    pub wanted: f64,
    /// The impulse of the pass that moved the bodies.
    pub base: f64,
    /// The rate at which it should rebound.
    pub bounce: f64,
    /// The change of its rate for each unit of impulse, if no other row acted.
    pub response: f64,
    /// Whether it starts so far from what it keeps that putting it right is work done on the bodies.
    pub is_easing: bool,
}

#[derive(Default)]
pub(super) struct Mechanism {
    pub plan: Arc<MechanismPlan>,
    pub links: Vec<Link>,
    /// What has been added to each link's velocities in this pass.
    pub changes: Vec<Six>,
    pub rows: Vec<Row>,
    pub details: Vec<RowDetail>,
    /// For each row and side, its part of the Jacobian, and what a unit of its impulse adds to that link's velocities.
    pub jacobian: Vec<[Six; 2]>,
    pub effects: Vec<[Six; 2]>,
    /// If it has welds: what they make of each link, and the same two lists for whole rigid bodies.
    pub welded: Vec<Welded>,
    pub whole_jacobian: Vec<[Six; 2]>,
    pub whole_effects: Vec<[Six; 2]>,
    /// By joint: where it is as the rows have it, and its position there.
    pub placements: Vec<(Placement, f64)>,
    /// Those of the pass that moved the bodies, and those of all the passes.
    pub first_reactions: Vec<Reaction>,
    pub reactions: Vec<Reaction>,
    /// The compliance of a rigid length and of a rigid angle.
    pub give: [f64; 2],
    /// The work that driven links have done in the pass that moved the bodies.
    pub driven: f64,
    /// That of the substep, or 1 at an instant.
    pub duration: f64,
    /// The most that a joint is open at the end of the substep, in allowances.
    pub opening: f64,
    /// How many solves have met a bound since the matrix was assembled.
    bounded_solves: u32,
    /// `J M⁻¹ Jᵀ`, and the factor for the rows that were last free.
    matrix: Vec<Block<3>>,
    factor: Vec<Block<3>>,
    /// By node: a bit for each row or twin that is free, and the same when it was factored.
    free: Vec<u8>,
    factored: Vec<u8>,
    /// By node: the opposite of each free row's error, which a solve turns into the impulses that undo those.
    steps: Vec<[f64; 3]>,
    errors: Vec<[f64; 3]>,
    floors: Vec<Option<[f64; 3]>>,
    /// By row, for those that are twins or have any.
    splits: Vec<Split>,
    /// By node: what three impulses on links add to its rows' rates. It is all `None` between uses.
    disturbances: Vec<Option<Block<3>>>,
}

impl Mechanism {
    /// Works the matrix out from the Jacobian.
    pub fn assemble(&mut self, plan: &MechanismPlan) {
        if !plan.welds.is_empty() {
            self.join_welded(plan);
        }
        let [jacobian, effects] = if plan.welds.is_empty() {
            [&self.jacobian, &self.effects]
        } else {
            [&self.whole_jacobian, &self.whole_effects]
        };
        let [blocks, nodes] = self.plan.sizes();
        self.bounded_solves = 0;
        self.matrix.clear();
        self.matrix.resize(blocks, Block::default());
        self.factor.resize(blocks, Block::default());
        self.factored.clear();
        self.factored.resize(nodes, u8::MAX);
        self.free.resize(nodes, 0);
        self.steps.resize(nodes, [0.0; 3]);
        self.floors.resize(nodes, None);
        self.splits.resize(self.rows.len(), Split::default());
        for part in &self.plan.parts {
            for product in &part.products {
                let [(row, rows, row_side), (column, columns, side)] = product.factors;
                let block = &mut self.matrix[part.first_block + product.block as usize];
                let (left, right) =
                    (&jacobian[row as usize..][..rows.into()], &effects[column as usize..][..columns.into()]);
                for (column, effect) in block.iter_mut().zip(right) {
                    for (element, own) in column.iter_mut().zip(left) {
                        *element += dot(&own[usize::from(row_side & 1)], &effect[usize::from(side & 1)]);
                    }
                }
            }
            for (node, block) in part.nodes.iter().zip(&self.matrix[part.first_block..]) {
                node.all_rows().for_each(|row| self.details[row].response = block[node.lane(row)][node.lane(row)]);
            }
        }
    }

    /// What the changes of two links add to the rate of a row of the Jacobian.
    #[inline(always)]
    fn rate_of(&self, [a, b]: [u32; 2], row: usize) -> f64 {
        dot(&self.jacobian[row][0], &self.changes[a as usize]) + dot(&self.jacobian[row][1], &self.changes[b as usize])
    }

    /// Notes which of a node's rows are free, by their places in it and their errors, and leaves those errors in `steps`.
    /// Returns the worst.
    #[inline(always)]
    fn measure(&mut self, place: usize, node: &Node, is_free: impl Fn(usize, &Row, f64) -> bool) -> f64 {
        let (mut free, mut worst, mut errors, mut rate) = (0, 0.0, [0.0; 8], 0.0);
        let [a, b] = node.links.map(|link| &self.changes[link as usize]);
        let leading = node.leader.map_or(0.0, |(links, row)| self.rate_of(links, row));
        let (rows, jacobian) = (&self.rows[node.all_rows()], &self.jacobian[node.rows.clone()]);
        for ((bit, slot), row) in errors.iter_mut().enumerate().zip(rows) {
            if let Some([first, second]) = jacobian.get(bit) {
                rate = dot(first, a) + dot(second, b) + leading;
            }
            let error = rate + row.bias + row.compliance * row.impulse;
            if is_free(bit, row, error) {
                let size = error.abs() * row.weight;
                (free, *slot, worst) = (free | 1 << bit, error, if size > worst { size } else { worst });
            }
        }
        let last = node.rows.len() - 1;
        if node.twins > 0 && free >> last != 0 {
            errors[last] =
                twins::split(&rows[last..], free >> last, &errors[last..], &mut self.splits[node.rows.end - 1..]);
        }
        self.steps[place] = std::array::from_fn(|lane| if lane <= last { -errors[lane] } else { 0.0 });
        self.free[place] = free;
        worst
    }

    /// A free row's part of its node's steps. `offsets` is the share of the twins' offsets that goes with those.
    #[inline(always)]
    fn step_of(&self, node: &Node, row: usize, steps: &[f64; 3], offsets: f64) -> f64 {
        let step = steps[node.lane(row)];
        if node.twins > 0 && row + 1 >= node.rows.end {
            self.splits[row].portion * step + self.splits[row].offset * offsets
        } else {
            step
        }
    }

    #[inline(always)]
    fn free_rows(&self, place: usize, node: &Node) -> impl Iterator<Item = usize> + use<> {
        let (free, first) = (self.free[place], node.rows.start);
        node.all_rows().filter(move |row| free >> (row - first) & 1 == 1)
    }

    /// Gives the links an impulse along one of a node's rows.
    #[inline(always)]
    pub fn push(&mut self, node: &Node, row: usize, impulse: f64) {
        self.push_rows(node, row..row + 1, &[impulse]);
    }

    /// The same along several of its rows. One that follows another joint is alone in its node.
    #[inline(always)]
    pub fn push_rows(&mut self, node: &Node, rows: Range<usize>, impulses: &[f64]) {
        add_effects(&mut self.changes, node.links, &self.effects[rows], impulses);
        if let Some((links, row)) = node.leader {
            add_effects(&mut self.changes, links, &self.effects[row..=row], impulses);
        }
    }

    /// Takes the impulses along their conjugate direction, as the links have been taken already.
    pub fn advance(&mut self, momentum: f64) {
        for Row { impulse, trail: [before, heading], .. } in &mut self.rows {
            let onward = *heading * momentum;
            (*heading, *impulse) = (onward + (*impulse - *before), *impulse + onward);
            *before = *impulse;
        }
    }

    /// Solves each part in turn, unless it is right to within `enough`. The totals have the energy of the changes, and the
    /// worst error that was found, in m/s.
    pub fn solve(&mut self, plan: &MechanismPlan, enough: f64) -> Totals {
        let mut totals = self.weld(plan);
        for part in &plan.parts {
            let worst = self.find_free_rows(plan, part);
            totals.most = totals.most.max(worst);
            if worst > enough {
                totals.sums[0] += self.solve_part(plan, part);
            }
        }
        totals
    }

    /// Also leaves their errors in `steps`, and returns the worst.
    fn find_free_rows(&mut self, plan: &MechanismPlan, part: &Part) -> f64 {
        let mut worst = 0.0_f64;
        for node in part.nodes.iter().filter(|node| node.is_bounded) {
            for index in node.all_rows() {
                let Row { impulse, bounds: [low, high], weight, .. } = self.rows[index];
                if impulse < low || impulse > high {
                    let added = self.hold(node, index, impulse.max(low).min(high));
                    worst = worst.max(added.abs() * self.details[index].response * weight);
                }
            }
        }
        if worst > 0.0 {
            self.weld(plan);
        }
        for (place, node) in (part.first_node..).zip(&part.nodes) {
            worst = worst.max(self.measure(place, node, |_, row, error| row.is_free(error)));
        }
        worst
    }

    /// Sets a row's impulse, and returns what that added.
    #[inline(always)]
    fn hold(&mut self, node: &Node, row: usize, impulse: f64) -> f64 {
        let added = impulse - std::mem::replace(&mut self.rows[row].impulse, impulse);
        self.push(node, row, added);
        added
    }

    /// Returns the energy of the change.
    fn solve_part(&mut self, plan: &MechanismPlan, part: &Part) -> f64 {
        let places = part.first_node..part.first_node + part.nodes.len();
        let blocks = part.first_block..part.first_block + part.pattern.block_count();
        for round in 0.. {
            if self.free[places.clone()] != self.factored[places.clone()] {
                self.factor_part(part);
            }
            self.errors.clear();
            self.errors.extend(&self.steps[places.clone()]);
            let (free, steps) = (&self.free[places.clone()], &mut self.steps[places.clone()]);
            part.pattern.solve(&self.factor[blocks.clone()], |place| free[place] != 0, steps);
            let share = self.share_within_bounds(part, &self.steps[places.clone()], 1.0);
            if share >= 1.0 {
                break;
            }
            self.bounded_solves += u32::from(round == 0);
            let is_wary = self.bounded_solves > BOLD_SOLVES && round < WARY_STEPS;
            if is_wary {
                self.take_steps(part, share);
            }
            if !self.hold_rows_past_bounds(part, if is_wary { PAST_BOUND } else { 1.0 }) && !is_wary {
                break;
            }
            self.weld(plan);
            for (place, node) in places.clone().zip(&part.nodes) {
                let free = self.free[place];
                self.measure(place, node, |bit, _, _| free >> bit & 1 == 1);
            }
        }
        self.take_steps(part, 1.0);
        self.weld(plan);
        self.errors.as_flattened().iter().zip(self.steps[places].as_flattened()).map(|(error, step)| error * step).sum()
    }

    #[inline]
    fn take_steps(&mut self, part: &Part, share: f64) {
        for (place, node) in (part.first_node..).zip(&part.nodes) {
            if self.free[place] != 0 {
                let steps = self.steps[place].map(|step| step * share);
                for row in self.free_rows(place, node) {
                    self.rows[row].impulse += self.step_of(node, row, &steps, share);
                }
                self.push_rows(node, node.rows.clone(), &steps);
            }
        }
    }

    /// For three impulses with these effects on some hosts, visits by node the blocks of `Y`, where the joints take `Y Yᵀ` from
    /// the response to those. It must have one part.
    pub fn pass_on<'a>(
        &mut self,
        plan: &MechanismPlan,
        pushes: impl Iterator<Item = (usize, &'a [Six; 3])>,
        visit: impl FnMut(usize, Block<3>),
    ) {
        let part = &plan.parts[0];
        if self.free != self.factored {
            self.factor_part(part);
        }
        let jacobian = if plan.welds.is_empty() { &self.jacobian } else { &self.whole_jacobian };
        self.disturbances.resize(part.nodes.len(), None);
        for (host, effects) in pushes {
            for &(place, (first, count, side)) in part.ends.get(host).into_iter().flatten() {
                let lanes = part.nodes[place as usize].lanes(self.free[place as usize]);
                for lane in (0..usize::from(count)).filter(|lane| lanes >> lane & 1 == 1) {
                    let (rates, row) = (
                        &mut self.disturbances[place as usize].get_or_insert_default()[lane],
                        &jacobian[first as usize + lane],
                    );
                    rates
                        .iter_mut()
                        .zip(effects)
                        .for_each(|(rate, effect)| *rate += dot(&row[usize::from(side)], effect));
                }
            }
        }
        part.pattern.divide_row(&self.factor, |place| self.free[place] != 0, &mut self.disturbances, visit);
    }

    /// The share of some impulses that takes the first free row to a bound. They are given as their product with `Y`.
    pub fn share_to_bound(&self, passed: &mut [[f64; 3]]) -> f64 {
        let part = &self.plan.parts[0];
        part.pattern.substitute_back(&self.factor, |place| self.free[place] != 0, passed);
        passed.as_flattened_mut().iter_mut().for_each(|taken| *taken = -*taken);
        self.share_within_bounds(part, passed, 0.0)
    }

    /// The share of some steps that takes the first of a part's free rows to a bound.
    fn share_within_bounds(&self, part: &Part, steps: &[[f64; 3]], offsets: f64) -> f64 {
        let mut share = f64::INFINITY;
        for ((place, node), steps) in
            (part.first_node..).zip(&part.nodes).zip(steps).filter(|((_, node), _)| node.is_bounded)
        {
            for row in self.free_rows(place, node) {
                let (Row { bounds, impulse, .. }, step) = (&self.rows[row], self.step_of(node, row, steps, offsets));
                share = share.min(((bounds[usize::from(step > 0.0)] - impulse) / step).abs());
            }
        }
        share
    }

    /// Puts each row that a share of the steps would take past a bound on that bound, and returns whether there were any.
    fn hold_rows_past_bounds(&mut self, part: &Part, share: f64) -> bool {
        let mut any = false;
        for (place, node) in (part.first_node..).zip(&part.nodes).filter(|(_, node)| node.is_bounded) {
            for row in self.free_rows(place, node) {
                let Row { impulse, bounds: [low, high], .. } = self.rows[row];
                let stepped = impulse + share * self.step_of(node, row, &self.steps[place], 1.0);
                if stepped < low || stepped > high {
                    self.hold(node, row, stepped.max(low).min(high));
                    (self.free[place], any) = (self.free[place] & !(1 << (row - node.rows.start)), true);
                }
            }
        }
        any
    }

    /// Factors the matrix of the free rows. Any other row has only a 1 on the diagonal.
    fn factor_part(&mut self, part: &Part) {
        let places = part.first_node..part.first_node + part.nodes.len();
        let blocks = part.first_block..part.first_block + part.pattern.block_count();
        let (free, floors) = (&self.free[places.clone()], &mut self.floors[places.clone()]);
        let (matrix, factor) = (&self.matrix[blocks.clone()], &mut self.factor[blocks]);
        let masked = |block: &Block<3>, rows: u8, columns: u8| -> Block<3> {
            if rows & columns == 7 {
                return *block;
            }
            std::array::from_fn(|j| {
                std::array::from_fn(|i| if rows >> i & columns >> j & 1 == 1 { block[j][i] } else { 0.0 })
            })
        };
        for (place, node) in part.nodes.iter().enumerate() {
            let (own, last) = (node.lanes(free[place]), node.rows.len() - 1);
            floors[place] = (own != 0).then(|| {
                let added = std::array::from_fn(|lane| match &self.rows[node.all_rows()] {
                    _ if own >> lane & 1 == 0 => 1.0,
                    rows if lane == last && node.twins > 0 => twins::compliance(&rows[last..], free[place] >> last),
                    rows => rows[lane].compliance,
                });
                factor[place] = masked(&matrix[place], own, own);
                (0..3).for_each(|lane| factor[place][lane][lane] += added[lane]);
                part.pattern.under(place).for_each(|(row, index)| {
                    factor[index] = masked(&matrix[index], part.nodes[row].lanes(free[row]), own)
                });
                added
            });
        }
        part.pattern.factor(factor, |place| floors[place], subtract_product);
        self.factored[places].copy_from_slice(free);
    }
}
