//! Eight-ball and nine-ball, as the World Pool-Billiard Association has them.

use super::referee::{Facts, Referee, Verdict};
use super::{Choice, Foul, InHand, Standing};
use crate::IncidentKind;
use std::collections::BTreeSet;

pub(super) const EIGHT: u32 = 8;
pub(super) const NINE: u32 = 9;
/// How many object balls a break that pockets nothing must drive to a cushion.
const BREAK_RAILS: usize = 4;
const LOSING_FOULS: u32 = 3;

/// Whether a ball may be hit first at eight-ball, when those `present` are on the table.
pub(super) fn is_on_at_eight(standing: &Standing, present: &[u32], value: u32) -> bool {
    let is_of = |solids: bool, value: u32| value != EIGHT && (value < EIGHT) == solids;
    let is_cleared = |solids: bool| !present.iter().any(|&value| is_of(solids, value));
    match standing.solids.map(|player| player == standing.turn) {
        _ if standing.is_break => true,
        Some(solids) => is_of(solids, value) || value == EIGHT && is_cleared(solids),
        // On an open table a player may claim a group that is all down.
        None => value != EIGHT || is_cleared(true) || is_cleared(false),
    }
}

impl Referee {
    /// Notes the fouls that both games have, and says whether the shot is fair.
    fn pool_fouls(&self, facts: &Facts, verdict: &mut Verdict) -> bool {
        let Facts { outcome, first, on, .. } = facts;
        let hit = outcome.first_notes().next();
        let has_dropped = outcome.notes.iter().any(|note| note.kind == IncidentKind::Pocket);
        let is_railed = |since: f64| self.rails(outcome).any(|(_, note)| note.time >= since);
        if !self.call.push_out {
            verdict.charge([
                (Foul::NoHit, first.is_empty()),
                // The player has the benefit of a split hit.
                (Foul::WrongBall, hit.is_some() && !first.iter().any(|ball| on.contains(ball))),
                (Foul::NoRail, hit.is_some_and(|hit| !has_dropped && !is_railed(hit.time))),
            ]);
        }
        let driven =
            || BTreeSet::from_iter(self.rails(outcome).map(|(ball, _)| ball).filter(|&ball| ball != facts.cue));
        let is_soft_break =
            self.standing.is_break && facts.potted.is_empty() && driven().len() + facts.off.len() < BREAK_RAILS;
        verdict.charge(facts.losses());
        verdict.charge([(Foul::IllegalBreak, is_soft_break), (Foul::HeadString, self.stays_in_kitchen(facts))])
    }

    fn stays_in_kitchen(&self, facts: &Facts) -> bool {
        let [string, _] = facts.outcome.roster.table.head_spot();
        let Some(hit) = facts.outcome.first_notes().next() else { return false };
        let mut path = facts.outcome.notes.iter().filter(|note| note.ball == hit.ball && note.time <= hit.time);
        self.standing.in_hand == Some(InHand::Kitchen)
            && facts.first.iter().all(|&ball| self.before.0[ball].is_some_and(|([x, _], _)| x < string))
            && path.all(|note| note.location[0] < string)
    }

    pub(super) fn nine_ball(&self, facts: &Facts, verdict: &mut Verdict) {
        let (is_fair, player) = (self.pool_fouls(facts, verdict), self.standing.turn);
        let nine = facts.gone().find(|&ball| self.values.of(ball) == NINE);
        verdict.next.fouls[player] = if is_fair { 0 } else { self.standing.fouls[player] + 1 };
        verdict.respotted.extend(nine);
        if !is_fair {
            verdict.next.in_hand = Some(InHand::Table);
            if verdict.next.fouls[player] >= LOSING_FOULS {
                self.end_rack(false, verdict);
            }
        } else if self.call.push_out {
            verdict.offer(&[Choice::Pass]);
        } else if nine.is_some() {
            self.end_rack(true, verdict);
        } else {
            verdict.ruling.continues = !facts.potted.is_empty();
            verdict.next.may_push_out = self.standing.is_break;
        }
    }

    pub(super) fn eight_ball(&self, facts: &Facts, verdict: &mut Verdict) {
        let is_fair = self.pool_fouls(facts, verdict);
        let eight = facts.gone().find(|&ball| self.values.of(ball) == EIGHT);
        if self.standing.is_break {
            return self.eight_ball_break(facts, eight, verdict);
        }
        // With no call, the shot is taken to be an obvious one.
        let is_as_called = |&&(ball, pocket): &&(usize, &str)| {
            let name = facts.outcome.roster.ball_name(ball);
            is_fair
                && !self.call.safety
                && facts.on.contains(&ball)
                && self.call.ball.as_ref().is_none_or(|called| called == name)
                && self.call.pocket.as_ref().is_none_or(|called| called == pocket)
        };
        let mut made = facts.potted.iter().filter(is_as_called).map(|&(ball, _)| ball);
        if let Some(eight) = eight {
            self.end_rack(made.any(|ball| ball == eight), verdict);
        } else if let Some(ball) = made.next() {
            let standing = &self.standing;
            verdict.next.solids = Some(if self.values.of(ball) < EIGHT { standing.turn } else { standing.other() });
            verdict.ruling.continues = true;
        } else if !is_fair {
            verdict.next.in_hand = Some(InHand::Table);
        }
    }

    /// The table stays open, and the 8 neither wins nor loses.
    fn eight_ball_break(&self, facts: &Facts, eight: Option<usize>, verdict: &mut Verdict) {
        let (is_fair, is_soft) = (verdict.ruling.fouls.is_empty(), verdict.ruling.fouls.contains(&Foul::IllegalBreak));
        let is_eight_potted = facts.potted.iter().any(|&(ball, _)| Some(ball) == eight);
        verdict.respotted.extend(eight);
        verdict.ruling.continues = is_fair && !facts.potted.is_empty();
        if facts.has_lost_cue_ball() || is_eight_potted && !is_fair {
            verdict.next.in_hand = Some(InHand::Kitchen);
        }
        if is_soft {
            verdict.offer(&[Choice::Rebreak, Choice::PassBreak]);
        } else if is_eight_potted {
            verdict.offer(&[Choice::Rebreak]);
        } else if !is_fair && !facts.has_lost_cue_ball() {
            verdict.offer(&[Choice::InHand]);
        }
    }

    fn end_rack(&self, is_won: bool, verdict: &mut Verdict) {
        verdict.ruling.winner = Some(if is_won { self.standing.turn } else { self.standing.other() });
        (verdict.ruling.points, verdict.ruling.penalty) = (is_won.into(), (!is_won).into());
    }
}
