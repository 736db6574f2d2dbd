//! How long an island's substeps are, and how hard the solver works on them.
//!
//! Each substep is the world's longest, halved some number of times.

use super::grid::Grid;
use super::passes::Reduce;
use super::{Audit, Island, Member};
use crate::Settings;
use crate::contact::{CachedBody, GapDemand};
use crate::state::View;
use crate::tuning::effort::*;
use crate::tuning::fits::{NARROWING_TIME, OF_SOLVER_ERROR};
use crate::tuning::islands::{CUT_CREDIT, CUT_REPAYMENT, LARGE_ISLAND, LINKS_PER_MEMBER, MAX_CUTS, WHOLE_LINKS};
use crate::tuning::joints::{CLOSING_RATE_DECAY, OPENING_MARGIN, SPARSE_CONTACTS};
use crate::tuning::substeps::*;
use crate::tuning::threads::PAIRS_PER_TASK;
use carom_solver::{Effort, Report, Substep};
use serde::{Deserialize, Serialize};

/// What earlier substeps have shown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct StepControl {
    pub grid: Grid,
    /// The most times a second that a pair in contact travels its speculative distance.
    pub travel_rate: f64,
    /// The substeps a second that its joints have lately needed, to stay closed between the ends of each.
    closing_rate: f64,
    /// Further halvings, because the guard has had to refuse substeps.
    pub strain: u8,
    /// How many substeps in a row the guard has passed with little trouble.
    pub easy: u8,
    /// Counts substeps, for work that isn't needed in each.
    pub count: u8,
    /// Whether any member moves by a good part of its skin in the longest substep.
    pub lively: bool,
    /// Whether most members are under tension, as a chain's are.
    pub taut: bool,
    /// The fewest halvings that its concave pairs ask for, which is zero if none is in contact.
    facet_halvings: u8,
    /// The most facets a second that one of those passes.
    facet_rate: f64,
    /// The share of its recent substeps that were [lossy](Audit::is_lossy).
    lossy_share: f64,
    /// Whether its contacts are so few that they make about a tree.
    branching: bool,
    /// Whether most members are jointed, and whether the contacts are few beside them.
    articulated: bool,
    sparse: bool,
    /// By how many members its mechanisms make it count as smaller than it is.
    pub uncounted: usize,
    /// The least skin among those members, in metres.
    pub joint_skin: f64,
    /// How many pairs are worth a thread.
    pub pairs_per_task: usize,
    /// The fewest halvings at which the error has lately been small enough.
    refinement: u8,
    /// For how many substeps it has been small enough for one fewer.
    over_refined: u16,
    /// How many times one fewer has been tried in vain. Each doubles the wait for the next try.
    relapses: u8,
    /// Whether the last change was such a try.
    coarsened: bool,
    /// Whether it has yet to be solved.
    cold: bool,
    /// Whether the last solve converged.
    pub exact: bool,
    /// The allowance that its meshes have lately needed, in metres.
    mesh_allowance: f64,
    /// The speed at which its contacts have lately slid or closed, on average by their loads, in m/s.
    rough_speed: f64,
    /// The error in a contact's velocity that would tell on the members' motion, in m/s.
    telling_speed: f64,
    /// What direct solves have cost beyond their share of the time, in products of blocks.
    direct_debt: usize,
    /// How many members it had when its contacts were last found too dense for any direct solve.
    too_dense_at: usize,
    /// The least kinetic energy that it has had since it was lively, in joules.
    least_kinetic: f64,
    /// Whether that has grown again.
    swaying: bool,
    /// What cuts have cost beyond their share, in members.
    cut_debt: usize,
    /// Whether that has gone past its credit, and has yet to be repaid.
    busy: bool,
}

impl Default for StepControl {
    fn default() -> Self {
        Self {
            grid: Grid::default(),
            travel_rate: 0.0,
            closing_rate: 0.0,
            strain: 0,
            easy: 0,
            count: 0,
            lively: true,
            taut: false,
            facet_halvings: 0,
            facet_rate: 0.0,
            lossy_share: 0.0,
            branching: false,
            articulated: false,
            sparse: true,
            uncounted: 0,
            joint_skin: f64::INFINITY,
            pairs_per_task: PAIRS_PER_TASK,
            refinement: 0,
            over_refined: 0,
            relapses: 0,
            coarsened: false,
            cold: true,
            exact: true,
            mesh_allowance: 0.0,
            rough_speed: 0.0,
            telling_speed: 0.0,
            direct_debt: 0,
            too_dense_at: usize::MAX,
            least_kinetic: 0.0,
            swaying: true,
            cut_debt: 0,
            busy: false,
        }
    }
}

impl StepControl {
    /// Takes over what another island has learnt, as that merges into this one. Their motion is new, and so is its error.
    pub fn take_in(&mut self, other: &Self) {
        self.travel_rate = self.travel_rate.max(other.travel_rate);
        self.closing_rate = self.closing_rate.max(other.closing_rate);
        self.uncounted += other.uncounted;
        self.need_allowance(other.mesh_allowance);
        (self.refinement, self.relapses) = (self.refinement.min(other.refinement), 0);
    }

    /// Counts a cut of an island of this many members, or its impact, which costs as much as solving `work` members again.
    pub fn count_cut(&mut self, members: usize, work: usize) {
        (self.cut_debt, self.relapses) = (self.cut_debt + work, 0);
        self.busy |= self.cut_debt > CUT_CREDIT + 2 * members;
    }

    /// Learns from a solve of this many members, pairs and constraints.
    pub fn count_solve(
        &mut self,
        report: &Report,
        converged: bool,
        [members, pairs, constraints]: [usize; 3],
        audit: &Audit,
    ) {
        let kinetic = audit.kinetic[1];
        if report.over_budget > DIRECT_BUDGET[1].0 {
            self.too_dense_at = members;
        }
        let (work, repaid) = (report.work, DIRECT_REPAYMENT[usize::from(self.lively)] * constraints);
        (self.cold, self.exact, self.branching) = (false, converged, pairs <= members + members / BRANCHING_LOOPS);
        self.sparse = SPARSE_CONTACTS * pairs <= members;
        let dissipation_speed = if work.load > 0.0 { (work.friction + work.impacts).abs() / work.load } else { 0.0 };
        self.rough_speed = dissipation_speed.max(ROUGHNESS_DECAY * self.rough_speed);
        let cost = report.direct_work * if self.swaying && !converged { FAILED_STEADYING } else { 1 };
        self.direct_debt = (self.direct_debt + cost).saturating_sub(repaid);
        self.least_kinetic = if self.lively { f64::MAX } else { self.least_kinetic.min(kinetic) };
        let is_structure = report.points as f64 >= STRUCTURE_POINTS * constraints as f64;
        self.swaying = is_structure && kinetic / SWAY_GROWTH > self.least_kinetic && kinetic > SWAY_ENERGY * audit.fall;
    }

    /// Learns from the [relative error](super::Account::relative_error) of a substep of this length. Returns whether
    /// the next is to be shorter.
    ///
    /// The energy of a reversible step stays bounded only while its length stays the same, so that is raised ever more
    /// seldom while the error comes back, as it does in each swing of an oscillation.
    pub fn count_error(&mut self, error: f64, [length, longest]: [f64; 2], has_contacts: bool) -> bool {
        let most = if has_contacts { MAX_HALVINGS_FOR_ERROR } else { MAX_HALVINGS_FOR_JOINTS };
        let is_reached = |&halvings: &u8| (1.0 + 2.0 * SHORTEST_SHARE) * length * f64::from(1 << halvings) > longest;
        let finer = (0..most).find(is_reached).map_or(u8::MAX, |halvings| halvings + 1);
        let refines = error > 1.0 && finer <= most;
        self.over_refined = if error < COARSEN_BELOW { self.over_refined.saturating_add(1) } else { 0 };
        if refines {
            self.relapses = (self.relapses + u8::from(std::mem::take(&mut self.coarsened))).min(MAX_RELAPSES);
            self.refinement = self.refinement.max(finer);
        } else if self.refinement > 0 && self.over_refined >= COARSEN_AFTER << self.relapses {
            (self.refinement, self.over_refined, self.coarsened) = (self.refinement - 1, 0, true);
        }
        refines
    }

    /// Learns from how far joints open in a substep of this length, over what they may. That goes as the square of the length.
    pub fn count_opening(&mut self, opening: f64, length: f64) {
        let needed = (OPENING_MARGIN * opening).sqrt().min(2.0) / length;
        self.closing_rate = needed.max(CLOSING_RATE_DECAY * self.closing_rate);
    }

    /// Records that meshes have needed this allowance. Any others that are in the same motion are likely to need it too.
    pub fn need_allowance(&mut self, allowance: f64) {
        self.mesh_allowance = self.mesh_allowance.max(allowance);
    }

    /// Learns from the solve of a substep of this length what gaps its error needs.
    pub fn count_residual(&mut self, report: &Report, length: f64) {
        self.mesh_allowance /= 1.0 + length / NARROWING_TIME;
        self.need_allowance(OF_SOLVER_ERROR * report.iterated_residual.max(report.residual) * length);
    }

    /// Counts a substep in which concave pairs passed facets at this rate.
    pub fn count_facets(&mut self, rate: f64, lossy: bool) {
        self.facet_rate = rate;
        let ([fewest, most], [low, high]) = (FACETED_HALVINGS, LOSSY_SHARES);
        self.lossy_share += (f64::from(lossy) - self.lossy_share) / LOSSY_MEMORY;
        let change = i8::from(self.lossy_share > high) - i8::from(self.lossy_share < low);
        if change != 0 {
            self.lossy_share = 0.5 * (low + high);
        }
        self.facet_halvings =
            if rate > 0.0 { self.facet_halvings.saturating_add_signed(change).clamp(fewest, most) } else { 0 };
    }

    /// Counts a substep that the guard has passed, with much trouble or with little.
    pub fn count_substep(&mut self, strained: bool, large: bool, members: usize) {
        self.cut_debt = self.cut_debt.saturating_sub(CUT_REPAYMENT.0 + members / CUT_REPAYMENT.1);
        self.busy &= self.cut_debt > 0;
        (self.easy, self.count) = (self.easy + 1, self.count.wrapping_add(1));
        if strained {
            (self.strain, self.easy) = ((self.strain + 1).min(MAX_STRAIN[usize::from(large)]), 0);
        } else if self.easy >= RECOVERY {
            (self.strain, self.easy) = (self.strain.saturating_sub(1), 0);
        }
    }
}

/// What the members ask of the next substep.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepDemands {
    /// The most times a second that one turns by [`LONGEST_TURN`].
    turn_rate: f64,
    /// The sum of the squares of those rates. Whole numbers add up alike in any order.
    turn_squares: u64,
    /// The most times a second that one is damped by [`MOST_DAMPED`].
    damping_rate: f64,
    /// The greatest acceleration, in skins a second squared: of a member with no joints, and of one with some.
    sag: [f64; 2],
    jointed: usize,
    /// What links count for less than whole members, in parts of one.
    uncounted: usize,
    /// The inverse of the least skin among those, in 1/m.
    joint_fineness: f64,
    /// The fastest oscillation that tension gives a member, in rad/s.
    frequency: f64,
    under_tension: usize,
    lively: bool,
    /// The greatest speed, in m/s.
    speed: f64,
    /// The greatest acceleration, in m/s².
    pub acceleration: f64,
}

impl StepDemands {
    #[inline]
    pub fn of(view: View, member: &Member, cached: &CachedBody) -> Self {
        let properties = view.model.body(member.body);
        let (spin, under_tension) = (view.trajectory(member.body).motion.spin.norm(), member.tension > 0.0);
        let travel = (cached.speed + spin * properties.reach) * view.model.settings.substep;
        let (is_jointed, sag) = (properties.mechanism().is_some(), cached.free_acceleration / properties.skin);
        let turning = if properties.ball.is_some() && !is_jointed { 0.0 } else { spin / LONGEST_TURN };
        let damping = if properties.is_damped { properties.definition.damping } else { [0.0; 2] };
        Self {
            turn_rate: turning,
            turn_squares: (turning * turning) as u64,
            damping_rate: damping[0].max(damping[1]) * (1.0 / MOST_DAMPED),
            sag: if is_jointed { [0.0, sag] } else { [sag, 0.0] },
            jointed: is_jointed.into(),
            uncounted: properties
                .mechanism()
                .map_or(0, |it| (LINKS_PER_MEMBER - 1).saturating_sub(LINKS_PER_MEMBER * WHOLE_LINKS / it.links.len())),
            joint_fineness: if is_jointed { 1.0 / properties.skin } else { 0.0 },
            // Tension pulls a body that turns back into line, as a torsion spring of that stiffness would.
            frequency: if under_tension { (member.tension / properties.moments.min()).sqrt() } else { 0.0 },
            under_tension: under_tension.into(),
            lively: travel > LIVELY * properties.default_skin,
            speed: cached.speed,
            acceleration: cached.free_acceleration,
        }
    }
}

impl Reduce for StepDemands {
    #[inline]
    fn and(self, other: Self) -> Self {
        Self {
            turn_rate: self.turn_rate.max(other.turn_rate),
            turn_squares: self.turn_squares.saturating_add(other.turn_squares),
            damping_rate: self.damping_rate.max(other.damping_rate),
            sag: [0, 1].map(|kind| self.sag[kind].max(other.sag[kind])),
            jointed: self.jointed + other.jointed,
            uncounted: self.uncounted + other.uncounted,
            joint_fineness: self.joint_fineness.max(other.joint_fineness),
            frequency: self.frequency.max(other.frequency),
            under_tension: self.under_tension + other.under_tension,
            lively: self.lively || other.lively,
            speed: self.speed.max(other.speed),
            acceleration: self.acceleration.max(other.acceleration),
        }
    }
}

impl Island {
    /// Whether it is a large island that can't be solved exactly, and needn't be. A long chain, a standing tower or
    /// a mechanism both can and must.
    pub fn is_pile(&self) -> bool {
        let StepControl { taut, lively, branching, articulated, sparse, .. } = self.control;
        self.is_large() && !(branching && (taut || !lively) || articulated && sparse)
    }

    /// Whether it has been cut so often that it leaves its impacts to the solver, and predicts none that it needn't.
    pub fn is_overcut(&self) -> bool {
        self.control.busy || self.cuts >= MAX_CUTS
    }

    /// What a substep of this length asks of the gaps between meshes.
    pub fn gap_demand(&self, length: f64) -> GapDemand {
        GapDemand {
            length,
            allowance: self.control.mesh_allowance,
            quiet: !self.control.lively,
            is_pile: self.is_pile(),
        }
    }

    /// The length that the next substep should have, in seconds.
    pub fn choose_length(&mut self, settings: &Settings, demands: &StepDemands) -> f64 {
        let StepDemands { sag, frequency, under_tension, lively, .. } = *demands;
        let (longest, fineness) = (settings.substep, settings.accuracy.sqrt());
        self.control.uncounted = demands.uncounted / LINKS_PER_MEMBER;
        let mut turn_rate = demands.turn_rate;
        if self.is_pile() {
            let typical = (demands.turn_squares as f64 / self.members.len() as f64).sqrt() / TYPICAL_TURN;
            turn_rate = typical.max(turn_rate * (LONGEST_TURN / LONGEST_TURN_IN_PILE)).min(turn_rate);
        }
        let rate = (turn_rate.max(demands.damping_rate) * fineness.max(1.0))
            .max(self.control.travel_rate)
            .max(self.control.closing_rate);
        (self.control.lively, self.control.taut) = (lively, 2 * under_tension > self.members.len());
        (self.control.articulated, self.control.joint_skin) =
            (2 * demands.jointed > self.members.len(), 1.0 / demands.joint_fineness);
        // Only a pile leaves a mechanism's contacts unconverged.
        let sag = if self.is_pile() { sag[0].max(sag[1]) } else { sag[0] };
        // An error of this speed in a contact that bears a body's weight changes its energy by about all that it has.
        self.control.telling_speed =
            demands.speed * demands.speed / (demands.acceleration * longest + demands.speed + f64::MIN_POSITIVE);
        if !self.forced.is_empty() {
            self.control.rough_speed = self.control.rough_speed.max(LANDING_LOSS * self.control.telling_speed);
        }
        let halvings = |rate: f64, most: u8| {
            (0..most).find(|&halvings| rate * longest <= f64::from(1 << halvings)).unwrap_or(most)
        };
        let for_facets = match (self.is_pile() || !lively && self.carrier.is_none(), self.is_large()) {
            (true, _) => 0,
            (false, true) => self.control.facet_halvings.min(FACETED_HALVINGS[0]),
            (false, false) => self.control.facet_halvings,
        };
        let for_facets = halvings(self.control.facet_rate / FACET_TRAVEL, for_facets);
        let least = halvings(sag.sqrt(), MAX_HALVINGS_FOR_SAG).max(for_facets);
        let for_accuracy = halvings(fineness / longest, MAX_HALVINGS);
        let for_tension = halvings(frequency / LONGEST_PHASE, MAX_HALVINGS_FOR_TENSION);
        let needed = for_tension.max(halvings(rate, MAX_HALVINGS));
        longest / f64::from(1 << (least + for_accuracy + self.control.strain).max(needed).max(self.control.refinement))
    }

    /// The present substep, as the solver takes it.
    pub fn substep(&self, pushes: bool, stops_short: bool) -> Substep {
        let (push_share, exact) = (
            if pushes && !self.account.overdrawn { PUSH_SHARE } else { 0.0 },
            self.control.exact && pushes && !self.is_pile(),
        );
        Substep {
            length: self.length(),
            push_share,
            exact,
            rough: self.is_pile(),
            steadies: self.needs_steadying(),
            stops_short,
        }
    }

    /// Iterations that don't converge make contacts springy, and a tall structure buckles on those. So a quiet pile is
    /// given the forces of its equilibrium at first, and again whenever it begins to sway.
    fn needs_steadying(&self) -> bool {
        let StepControl { lively, swaying, direct_debt, .. } = self.control;
        self.is_pile() && !lively && swaying && direct_debt <= DIRECT_CREDIT && !self.is_too_dense()
    }

    /// Finding that out takes as long as a substep, so it is remembered until much of the island has left.
    fn is_too_dense(&self) -> bool {
        self.members.len() > self.control.too_dense_at / 2
    }

    /// The [precision](Self::precision) for an island that is solved exactly.
    pub fn finest_precision(&self, allowance: f64, acceleration: f64) -> f64 {
        (FINEST_PRECISION[0] * acceleration * self.length()).max(FINEST_PRECISION[1] * allowance.min(f64::MAX))
    }

    /// The velocity that its contacts may be out by, in m/s. `allowance` is the least among them, and `acceleration` the
    /// greatest of its members.
    pub fn precision(&self, allowance: f64, acceleration: f64, accuracy: f64) -> f64 {
        let (finest, roughest) =
            (self.finest_precision(allowance, acceleration), ROUGHEST_PRECISION * allowance.min(f64::MAX));
        let rough = roughest.min(ROUGH_PRECISION * self.control.rough_speed);
        let precision = match self.is_pile() {
            true if self.control.lively || self.is_too_dense() => roughest,
            true => finest,
            // Every link counts here, since a finer answer costs a direct solve of them all.
            false if self.members.len() > LARGE_ISLAND => finest.max(rough),
            false => {
                (SLOW_PRECISION[0] * self.control.telling_speed).clamp(SLOW_PRECISION[1] * finest, finest).max(rough)
            }
        };
        precision / accuracy
    }

    /// How hard to solve it.
    ///
    /// Iterations go on from the last substep's forces, within a budget. Where they are slow, a direct solve finishes
    /// the work. A pile gets one only when it needs it: when it sways, or when the iterations leave it
    /// far out and it has been refused already or `is_mixed` in its masses.
    pub fn effort(
        &self,
        constraints: usize,
        [precision, allowance, accuracy]: [f64; 3],
        is_mixed: bool,
        tries: u32,
    ) -> Effort {
        let (length, pile, control, members) = (self.length(), self.is_pile(), &self.control, self.members.len());
        let budget = (ITERATION_BUDGET as f64 * accuracy) as usize / constraints.max(1);
        // What has been set down at rest has no forces to go on from.
        let least = match (control.lively, control.cold) {
            (false, true) => ITERATIONS[1],
            (false, false) if !self.is_too_dense() => QUIET_ITERATIONS,
            _ => ITERATIONS[0],
        };
        let iterations = budget.clamp(least, ITERATIONS[1]) as u32 * (1 + tries);
        let [cheap, dear] =
            DIRECT_BUDGET.map(|(least, each)| if self.is_too_dense() { 0 } else { least + each * members });
        let (has_credit, steadies) = (control.direct_debt <= DIRECT_CREDIT, self.needs_steadying());
        let for_precision = if steadies || tries > 1 {
            dear
        } else if pile {
            0
        } else {
            cheap
        };
        Effort {
            precision: if steadies { 0.0 } else { precision },
            tolerable: (TOLERABLE[usize::from(pile)] * allowance / length / accuracy).max(precision),
            iterations: [iterations, if pile { iterations / 2 } else { iterations }],
            direct_precision: if control.lively && !control.taut { CONVERGED * precision } else { precision },
            direct_steps: DIRECT_STEPS[usize::from(steadies)],
            direct_budget: [
                for_precision,
                if tries > 1 || has_credit && (!pile || is_mixed || tries > 0) { dear } else { 0 },
            ],
        }
    }
}
