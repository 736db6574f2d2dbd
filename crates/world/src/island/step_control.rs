//! How long an island's substeps are, and how hard the solver works on them.
//!
//! Each substep is the world's longest, halved some number of times. Substeps end on multiples of their own length, so
//! that islands that are about to merge are usually in step already.

use super::passes::Reduce;
use super::{Island, Member};
use crate::contact::{CachedBody, ContactPair};
use crate::state::View;
use crate::tuning::effort::*;
use crate::tuning::substeps::*;
use crate::tuning::threads::PAIRS_PER_TASK;
use carom_solver::SolveOptions;
use serde::{Deserialize, Serialize};

/// What earlier substeps have shown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct StepControl {
    /// The most times a second that a pair in contact travels its speculative distance.
    pub travel_rate: f64,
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
    /// How many pairs are worth a thread.
    pub pairs_per_task: usize,
}

impl Default for StepControl {
    fn default() -> Self {
        let pairs_per_task = PAIRS_PER_TASK;
        Self { travel_rate: 0.0, strain: 0, easy: 0, count: 0, lively: true, taut: false, pairs_per_task }
    }
}

impl StepControl {
    /// Counts a substep that the guard has passed, with much trouble or with little.
    pub fn count_substep(&mut self, strained: bool, large: bool) {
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
    /// The greatest acceleration, in skins a second squared.
    sag: f64,
    /// The fastest oscillation that tension gives a member, in rad/s.
    frequency: f64,
    under_tension: usize,
    lively: bool,
    /// The greatest acceleration, in m/s².
    pub acceleration: f64,
}

impl StepDemands {
    #[inline]
    pub fn of(view: View, member: &Member, cached: &CachedBody) -> Self {
        let properties = view.model.body(member.body);
        let (spin, under_tension) = (view.trajectory(member.body).motion.spin.norm(), member.tension > 0.0);
        let travel = (cached.speed + spin * properties.reach) * view.model.settings.substep;
        Self {
            turn_rate: if properties.ball.is_some() { 0.0 } else { spin / LONGEST_TURN },
            sag: cached.free_acceleration / properties.skin,
            // Tension pulls a body that turns back into line, as a torsion spring of that stiffness would.
            frequency: if under_tension { (member.tension / properties.moments.min()).sqrt() } else { 0.0 },
            under_tension: under_tension.into(),
            lively: travel > LIVELY * properties.default_skin,
            acceleration: cached.free_acceleration,
        }
    }
}

impl Reduce for StepDemands {
    #[inline]
    fn and(self, other: Self) -> Self {
        Self {
            turn_rate: self.turn_rate.max(other.turn_rate),
            sag: self.sag.max(other.sag),
            frequency: self.frequency.max(other.frequency),
            under_tension: self.under_tension + other.under_tension,
            lively: self.lively || other.lively,
            acceleration: self.acceleration.max(other.acceleration),
        }
    }
}

impl Island {
    /// Whether it is a large island that can't be solved exactly, and needn't be. A long chain both can and must.
    fn is_pile(&self) -> bool {
        self.is_large() && !self.control.taut
    }

    /// The length that the next substep should have, in seconds.
    pub fn choose_length(&mut self, longest: f64, demands: &StepDemands) -> f64 {
        let StepDemands { sag, frequency, under_tension, lively, .. } = *demands;
        let rate = demands.turn_rate.max(self.control.travel_rate);
        (self.control.lively, self.control.taut) = (lively, 2 * under_tension > self.members.len());
        let halvings = |rate: f64, most: u8| {
            (0..most).find(|&halvings| rate * longest <= f64::from(1 << halvings)).unwrap_or(most)
        };
        let for_sag = |factor: f64| halvings(factor * sag.sqrt(), MAX_HALVINGS_FOR_SAG);
        let least = match (self.is_pile(), lively) {
            (true, _) => for_sag(SAG_FACTORS[0]),
            (false, false) => for_sag(SAG_FACTORS[1]),
            (false, true) => for_sag(SAG_FACTORS[2]).max(LIVELY_HALVINGS),
        };
        let needed = halvings(frequency / LONGEST_PHASE, MAX_HALVINGS_FOR_TENSION).max(halvings(rate, MAX_HALVINGS));
        longest / f64::from(1 << (least + self.control.strain).max(needed))
    }

    /// How hard to solve the present substep. A few bodies can afford to converge. A pile relies on its warm start,
    /// and takes further iterations only while its residual is too large to tolerate.
    pub fn solve_options(&self, constraints: usize, allowance: f64, attempt: u32) -> SolveOptions {
        let (length, pile) = (self.length(), self.is_pile());
        let is_sunk = |pair: &ContactPair| {
            pair.is_solved() && pair.gap_bound < pair.tolerances.rest - SUNK * pair.tolerances.allowance
        };
        let (most, precision) = match (self.control.lively, pile) {
            (true, _) => LIVELY_SOLVE,
            (false, true) => QUIET_PILE_SOLVE,
            (false, false) => QUIET_SOLVE,
        };
        let iterations = (ITERATION_BUDGET / constraints.max(1)).clamp(MIN_ITERATIONS, most) as u32 * (1 + attempt);
        let later = if pile { iterations / 2 } else { iterations };
        // A body that is wedged into two overlaps can't be pushed out of both, and trying deepens one. So every other
        // attempt asks only that nothing gets worse, which is always possible.
        let pushes = attempt.is_multiple_of(2);
        SolveOptions {
            length,
            push_share: if pushes { PUSH_SHARE } else { 0.0 },
            precision: precision * allowance,
            tolerable: TOLERABLE[usize::from(pile)] * allowance / length,
            iterations: [iterations, later],
            pushing_iterations: if pushes && (pile || self.pairs.iter().any(is_sunk)) { later } else { 0 },
            direct_above: match self.control.lively && !self.control.taut {
                true if constraints > MAX_LIVELY_DIRECT => f64::INFINITY,
                true => LIVELY_DIRECT_ABOVE * precision * allowance,
                false => precision * allowance,
            },
        }
    }
}

/// The end of a substep that starts `now`: the next multiple of `length` that isn't too close.
pub(crate) fn substep_end(now: f64, length: f64) -> f64 {
    (((now / length + SHORTEST_SHARE).floor() + 1.0) * length).max(now.next_up())
}
