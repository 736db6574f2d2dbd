//! Snooker.

use super::referee::{Facts, Referee, Verdict};
use super::{Choice, Foul, InHand};
use crate::plan::{Layout, Point, bearing, point, reach, unit, vector};

pub(super) const RED: u32 = 1;
const COLOURS: [&str; 6] = ["yellow", "green", "brown", "blue", "pink", "black"];
const LEAST_PENALTY: u32 = 4;
/// For a foul after a red, before any colour has been nominated.
const GREATEST_PENALTY: u32 = 7;

pub(super) fn value(name: &str) -> Option<u32> {
    let number = name.strip_prefix("red").unwrap_or(name).trim_start_matches(['-', '_', ' ']);
    let colour = (2..).zip(COLOURS).find(|&(_, colour)| colour == name).map(|(value, _)| value);
    colour.or(number.bytes().all(|byte| byte.is_ascii_digit()).then_some(RED))
}

/// If a cue ball at `from` can't hit both edges of any ball on, the nearest ball that is in its way.
pub(super) fn snookering_ball(
    layout: &Layout,
    cue: usize,
    (from, radius): (Point, f64),
    on: &[usize],
) -> Option<usize> {
    let nearest = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
    let obstacle = |(_, location, other): (usize, Point, f64)| {
        let offset = vector(location) - vector(from);
        let (sin, cos) = libm::sincos(libm::asin((reach(radius, other) / offset.norm()).min(1.0)));
        let edge =
            |side: f64| vector(from) + unit(bearing(offset) + side * libm::atan2(sin, cos)) * (offset.norm() * cos);
        let met = [-1.0, 1.0].into_iter().flat_map(|side| layout.in_the_way([from, point(edge(side))], radius));
        met.filter(|(ball, _)| *ball != cue && !on.contains(ball)).min_by(nearest)
    };
    let obstacles: Option<Vec<_>> = layout.balls().filter(|(ball, ..)| on.contains(ball)).map(obstacle).collect();
    obstacles?.into_iter().min_by(nearest).map(|(ball, _)| ball)
}

impl Referee {
    pub(super) fn snooker(&self, facts: &Facts, verdict: &mut Verdict) {
        let (standing, value) = (&self.standing, |ball: usize| self.values.of(ball));
        // A player who names no ball is taken to have meant the one that is hit.
        let called = self.call.ball.as_ref().and_then(|name| facts.outcome.roster.place_named(name).ok());
        let meant = called.or(facts.first.first().copied());
        let free = meant.filter(|ball| standing.free_ball && !facts.on.contains(ball));
        let on: Vec<_> = facts.on.iter().copied().filter(|&ball| !standing.on_colour || Some(ball) == meant).collect();
        let worth = on.first().map_or(GREATEST_PENALTY, |&ball| value(ball));
        let is_good = |ball: usize| on.contains(&ball) || Some(ball) == free;

        let is_hit_good =
            facts.first.iter().all(|&ball| is_good(ball)) && free.is_none_or(|it| facts.first.contains(&it));
        verdict.charge([
            (Foul::NoHit, facts.first.is_empty()),
            (Foul::WrongBall, !facts.first.is_empty() && !is_hit_good),
            (Foul::WrongPot, facts.potted.iter().any(|&(ball, _)| !is_good(ball))),
            (Foul::Jump, self.has_jumped(facts)),
        ]);
        let objects = self.before.balls().count() - 1;
        // With only the pink and the black left, that is allowed.
        let hides = verdict.charge(facts.losses()) && facts.potted.is_empty() && objects > 2 && free.is_some() && {
            facts.after.0[facts.cue].and_then(|cue| snookering_ball(&facts.after, facts.cue, cue, &on)) == free
        };
        let is_fair = verdict.charge([(Foul::FreeBallSnooker, hides)]);

        let stays_down = |ball: usize| value(ball) == RED || is_fair && !standing.on_colour && on.contains(&ball);
        verdict.respotted.extend(facts.gone().filter(|&ball| !stays_down(ball)));
        if !is_fair {
            let concerned = facts.first.iter().copied().chain(facts.gone()).filter(|&ball| !is_good(ball));
            verdict.ruling.penalty = concerned.map(value).fold(worth.max(LEAST_PENALTY), u32::max);
            verdict.next.in_hand = facts.has_lost_cue_ball().then_some(InHand::D);
            verdict.offer(&[Choice::Pass]);
        } else if !facts.potted.is_empty() {
            verdict.ruling.points = if worth == RED { facts.potted.len() as u32 } else { worth };
            verdict.ruling.continues = true;
            verdict.next.on_colour = worth == RED && self.before.balls().any(|(ball, ..)| value(ball) > RED);
        }
        let is_clear = facts.after.balls().all(|(ball, ..)| ball == facts.cue) && verdict.respotted.is_empty();
        if is_clear || objects == 1 && !standing.on_colour && !is_fair {
            self.end_frame(facts, verdict);
        }
    }

    fn has_jumped(&self, facts: &Facts) -> bool {
        let Some((_, radius)) = self.before.0[facts.cue] else { return false };
        let mut passed = facts.outcome.flights.iter().flat_map(|&flight| self.before.in_the_way(flight, radius));
        passed.any(|(ball, _)| ball != facts.cue && !facts.first.contains(&ball))
    }

    /// If the scores are level, the last ball is spotted again, and the other player has the cue ball in hand.
    fn end_frame(&self, facts: &Facts, verdict: &mut Verdict) {
        let (standing, ruling) = (&self.standing, &mut verdict.ruling);
        let [own, other] =
            [standing.score[standing.turn] + ruling.points, standing.score[standing.other()] + ruling.penalty];
        if own != other {
            ruling.winner = Some(if own > other { standing.turn } else { standing.other() });
            return;
        }
        ruling.continues = false;
        verdict.respotted = self.before.balls().map(|(ball, ..)| ball).filter(|&ball| ball != facts.cue).collect();
        (verdict.next.in_hand, verdict.next.choices) = (Some(InHand::D), Vec::new());
    }
}
