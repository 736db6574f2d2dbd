//! How long a group's substeps are.
//!
//! Each is the world's longest, halved some number of times. They end on multiples of their own length, so that
//! groups that are about to merge are usually in step already.

use super::link::Link;
use super::passes::Finding;
use super::stance::Stance;
use super::{Group, Member};
use crate::cast::Stage;
use carom_solver::Step;
use serde::{Deserialize, Serialize};

/// No substep is planned with more halvings than this.
const MOST_HALVINGS: u8 = 12;
/// In radians. Contacts keep their directions through a substep, which feeds a quiver from 2 radians on.
const QUIVER_IN_A_SUBSTEP: f64 = 1.3;
/// A blow reads as a great tension, so a quiver gets no more halvings than this.
const MOST_FOR_QUIVER: u8 = 7;
/// The most contacts between lively bodies that may be solved directly, unless they are a chain's.
const MOST_FALLING: usize = 200;
/// Strain is let off after this many substeps that the guard passed at once.
const RECOVERY: u8 = 12;

/// What earlier substeps have shown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Pace {
    /// The most times a second that a pair in contact travels its foresight.
    pub rate: f64,
    /// Further halvings, because the guard has had to step in.
    pub strain: u8,
    pub easy: u8,
    /// Counts substeps, for work that isn't needed in each.
    pub beat: u8,
    /// Whether any member moves by a good part of its skin in the longest substep.
    pub lively: bool,
    /// Whether most members are stretched, as a chain's are.
    pub taut: bool,
    /// How many links are worth a thread.
    pub grain: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self { rate: 0.0, strain: 0, easy: 0, beat: 0, lively: true, taut: false, grain: 256 }
    }
}

impl Pace {
    pub fn note(&mut self, strained: bool, crowd: bool) {
        (self.easy, self.beat) = (self.easy + 1, self.beat.wrapping_add(1));
        if strained {
            (self.strain, self.easy) = ((self.strain + 1).min(if crowd { 1 } else { 3 }), 0);
        } else if self.easy >= RECOVERY {
            (self.strain, self.easy) = (self.strain.saturating_sub(1), 0);
        }
    }
}

/// What the members ask of the next substep.
#[derive(Clone, Copy, Default)]
pub(super) struct Demands {
    /// The most times a second that one turns as far as its contacts can follow.
    rate: f64,
    /// The greatest acceleration, in skins a second squared.
    sag: f64,
    /// The fastest quiver, in rad/s.
    quiver: f64,
    stretched: usize,
    lively: bool,
    /// The greatest acceleration, in m/s².
    pub pull: f64,
}

impl Demands {
    #[inline]
    pub fn of(stage: Stage, member: &Member, stance: &Stance) -> Self {
        let rigid = stage.model.body(member.body);
        let (spin, stretched) = (stage.course(member.body).motion.spin.norm(), member.tension > 0.0);
        Self {
            // A contact's points are followed along straight lines, which holds for a quarter of a radian.
            rate: if rigid.ball.is_some() { 0.0 } else { 4.0 * spin },
            // An unconverged solve lets a body fall a share of g h², which must be small beside its skin.
            sag: stance.pull / rigid.skin,
            // A stretched body that turns is pulled back.
            quiver: if stretched { (member.tension / rigid.moments.min()).sqrt() } else { 0.0 },
            stretched: stretched.into(),
            lively: (stance.speed + spin * rigid.reach) * stage.model.settings.substep > 0.5 * rigid.grain,
            pull: stance.pull,
        }
    }
}

impl Finding for Demands {
    #[inline]
    fn and(self, other: Self) -> Self {
        Self {
            rate: self.rate.max(other.rate),
            sag: self.sag.max(other.sag),
            quiver: self.quiver.max(other.quiver),
            stretched: self.stretched + other.stretched,
            lively: self.lively || other.lively,
            pull: self.pull.max(other.pull),
        }
    }
}

impl Group {
    /// Whether it is a crowd that can't be solved exactly, and needn't be. A long chain both can and must.
    fn is_heap(&self) -> bool {
        self.is_crowd() && !self.pace.taut
    }

    /// The length that the next substep should have, in seconds.
    pub(super) fn stride(&mut self, longest: f64, demands: &Demands) -> f64 {
        let (Demands { sag, quiver, stretched, lively, .. }, rate) = (*demands, demands.rate.max(self.pace.rate));
        (self.pace.lively, self.pace.taut) = (lively, 2 * stretched > self.members.len());
        let halvings = |rate: f64, most: u8| {
            (0..most).find(|&halvings| rate * longest <= f64::from(1 << halvings)).unwrap_or(most)
        };
        let least = match (self.is_heap(), lively) {
            // A crowd works overtime instead, when it has to.
            (true, _) => halvings(sag.sqrt(), 3),
            (false, false) => halvings(2.0 * sag.sqrt(), 3),
            // A few bodies that swing or roll can afford short steps, and would visibly lose energy in long ones.
            (false, true) => halvings(4.0 * sag.sqrt(), 3).max(2),
        };
        let needed = halvings(quiver / QUIVER_IN_A_SUBSTEP, MOST_FOR_QUIVER).max(halvings(rate, MOST_HALVINGS));
        longest / f64::from(1 << (least + self.pace.strain).max(needed))
    }

    /// How hard to solve the present substep. A few bodies can afford to converge. A crowd relies on the last
    /// substep's forces as a start, and works overtime only while it is far from the answer.
    pub(super) fn effort(&self, contacts: usize, allowance: f64, attempt: u32) -> Step {
        let (length, crowd) = (self.span[1] - self.span[0], self.is_heap());
        let is_sunk = |link: &Link| link.is_solved() && link.clear < link.terms.rest - 0.3 * link.terms.allowance;
        let (most, precision) = match (self.pace.lively, crowd) {
            (true, _) => (100, 0.1),
            (false, true) => (400, 0.02),
            (false, false) => (400, 0.002),
        };
        let sweeps = (8_000 / contacts.max(1)).clamp(4, most) as u32 * (1 + attempt);
        let later = if crowd { sweeps / 2 } else { sweeps };
        // A body that is wedged into two overlaps can't be pushed out of both, and trying deepens one. So every other
        // attempt asks only that nothing gets worse, which is always possible.
        let pushes = attempt.is_multiple_of(2);
        Step {
            length,
            push_share: if pushes { 0.4 } else { 0.0 },
            precision: precision * allowance,
            tolerable: if crowd { 0.3 } else { 0.03 } * allowance / length,
            sweeps: [sweeps, later],
            pushing_sweeps: if pushes && (crowd || self.links.iter().any(is_sunk)) { later } else { 0 },
            // Falling bodies are often in lines for a moment. They need no such care unless they are few and far out.
            direct_above: match self.pace.lively && !self.pace.taut {
                true if contacts > MOST_FALLING => f64::INFINITY,
                true => 30.0 * precision * allowance,
                false => precision * allowance,
            },
        }
    }
}

/// The end of a substep that starts `now`: the next multiple of `stride` that is at least a quarter of one away.
pub(super) fn end_of(now: f64, stride: f64) -> f64 {
    (((now / stride + 0.25).floor() + 1.0) * stride).max(now.next_up())
}
