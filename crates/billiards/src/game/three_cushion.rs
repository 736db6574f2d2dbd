//! Three-cushion.

use super::Foul;
use super::referee::{Facts, Referee, Verdict};
use crate::IncidentKind;

pub(super) const RED: u32 = 1;
pub(super) const YELLOW: u32 = 2;
const CUSHIONS: usize = 3;

pub(super) fn value(name: &str) -> Option<u32> {
    match name {
        "1" | "red" => Some(RED),
        "2" | "yellow" => Some(YELLOW),
        _ => None,
    }
}

impl Referee {
    /// A miss is no foul, except on the break, which must hit the red first.
    pub(super) fn three_cushion(&self, facts: &Facts, verdict: &mut Verdict) {
        let Facts { outcome, first, on, .. } = facts;
        verdict.charge([
            (Foul::NoHit, self.standing.is_break && first.is_empty()),
            (Foul::WrongBall, !first.is_empty() && !first.iter().any(|ball| on.contains(ball))),
        ]);
        let is_fair = verdict.charge(facts.losses());
        let mut hits =
            outcome.notes.iter().filter(|note| note.kind == IncidentKind::Ball && Some(note.ball) == outcome.cue);
        let second = hits.next().and_then(|first| hits.find(|note| note.other != first.other));
        let cushions_by = |time: f64| {
            self.rails(outcome).filter(|&(ball, note)| ball == facts.cue && !note.jaw && note.time <= time).count()
        };
        if is_fair && second.is_some_and(|hit| cushions_by(hit.time) >= CUSHIONS) {
            let player = self.standing.turn;
            (verdict.ruling.points, verdict.ruling.continues) = (1, true);
            verdict.ruling.winner = (self.standing.score[player] + 1 >= self.standing.target).then_some(player);
        }
        verdict.respotted.extend(facts.gone().chain(facts.has_lost_cue_ball().then_some(facts.cue)));
    }
}
