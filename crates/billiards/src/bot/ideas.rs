//! The shots that a bot thinks of, before it has tried any.

use super::Plan;
use super::pots::{Pot, Prospect};
use crate::aim::Rehearsal;
use crate::plan::{Point, bearing, distance, point, reach, unit, vector};
use crate::{Error, Game, InHand, Rules};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;
use std::f64::consts::TAU;
use std::ops::Range;

/// How many of the easiest pots are looked into.
const POTS: usize = 5;
/// In m/s: the stick's speeds for a pot, a safety, a carom and a pool break.
const POT_SPEEDS: Range<f64> = 0.45..4.5;
const SAFETY_SPEEDS: Range<f64> = 0.3..3.5;
const CAROM_SPEEDS: Range<f64> = 1.5..4.5;
const BREAK_SPEEDS: Range<f64> = 6.5..8.0;
/// In ball radii: the furthest from the centre that the tip is meant to go, which leaves room to shake.
const WIDEST_TIP: f64 = 0.45;

pub(super) struct Ideas<'a> {
    pub game: &'a Game,
    pub prospect: Prospect,
    pub random: &'a mut Pcg64,
}

impl Ideas<'_> {
    /// About `count` strokes at the easiest pots, each with the aim that makes it.
    pub fn pots(&mut self, count: usize) -> Result<Vec<Plan>, Error> {
        let (position, mut pots) = (self.game.position(), self.easy_pots());
        pots.truncate(if self.game.standing().in_hand.is_some() { 3 * POTS } else { POTS });
        let (roster, mut plans) = (&position.roster, Vec::new());
        let total: f64 = pots.iter().map(|pot| pot.ease).sum();
        for Pot { ball, pocket, from, ease } in pots {
            let Some((location, _)) = self.prospect.layout.0[ball] else { continue };
            let members = [self.prospect.cue, ball].map(|place| roster.balls[place]);
            let rehearsal = Rehearsal::new(position, members, [from, location])?;
            for _ in 0..(count as f64 * ease / total).ceil() as usize {
                let mut plan = self.stroke(from, POT_SPEEDS, 0.3);
                (plan.call, plan.call_pocket) = (Some(roster.ball_name(ball).into()), Some(pocket.name.into()));
                let direction = rehearsal.aim(&plan.shot(), pocket.target)?;
                plans.extend(direction.map(|direction| Plan { direction, ..plan }));
            }
        }
        Ok(plans)
    }

    /// The easiest first. A ball in hand is put at a slight angle behind each, or else anywhere that it may be.
    fn easy_pots(&mut self) -> Vec<Pot> {
        let mut pots: Vec<Pot> = self.prospect.pots().collect();
        if let Some(area) = self.game.standing().in_hand {
            let places = self.game.places_in(area);
            for line @ (_, _, ghost, along) in self.prospect.lines() {
                for _ in 0..6 {
                    let back = unit(bearing(along) + self.random.random_range(-0.6..0.6));
                    let behind = point(ghost - back * self.random.random_range(0.15..0.4));
                    let from =
                        if self.game.is_within(area, behind) { Some(&behind) } else { places.choose(self.random) };
                    pots.extend(from.and_then(|&from| self.prospect.pot(from, line)));
                }
            }
            pots.retain(|pot| self.game.clone().place(pot.from).is_ok());
        }
        pots.retain(|pot| pot.ease > 0.0);
        pots.sort_by(|a, b| b.ease.total_cmp(&a.ease));
        pots
    }

    /// Shots that are meant to pot nothing in particular. A share of them go off in any direction, for a cushion first.
    pub fn others(&mut self, count: usize, blind: f64) -> Vec<Plan> {
        let (standing, roster) = (self.game.standing(), &self.game.position().roster);
        let Some((lies, radius)) = self.prospect.layout.0[self.prospect.cue] else { return Vec::new() };
        let is_pool_break = standing.is_break && matches!(standing.rules, Rules::EightBall | Rules::NineBall);
        let (speeds, thinnest, sided) = match standing.rules {
            _ if is_pool_break => (BREAK_SPEEDS, 0.1, 0.0),
            Rules::ThreeCushion => (CAROM_SPEEDS, 0.98, 1.0),
            _ => (SAFETY_SPEEDS, 0.95, 0.3),
        };
        let mut targets: Vec<_> =
            self.prospect.layout.balls().filter(|it| self.prospect.targets.contains(&it.0)).collect();
        if is_pool_break {
            targets.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
            targets.truncate(1);
        }
        let mut places = standing.in_hand.map(|area| self.game.places_in(area)).unwrap_or_default();
        places
            .retain(|&[x, _]| standing.in_hand == Some(InHand::D) || x == self.game.position().table().head_spot()[0]);
        places.push(lies);
        let idea = |_| {
            let (&usual, &(ball, location, other)) = (places.choose(self.random)?, targets.choose(self.random)?);
            let from = match standing.in_hand {
                Some(InHand::Table) => {
                    let way = unit(self.random.random_range(0.0..TAU));
                    point(vector(location) + way * self.random.random_range(0.08..0.5))
                }
                _ => usual,
            };
            let (mut plan, offset) = (self.stroke(from, speeds.clone(), sided), vector(location) - vector(from));
            let aside = self.random.random_range(-thinnest..thinnest) * reach(radius, other) / offset.norm();
            plan.direction = match !is_pool_break && self.random.random_bool(blind) {
                true => self.random.random_range(-180.0..180.0),
                false => (bearing(offset) + libm::asin(aside.clamp(-1.0, 1.0))).to_degrees(),
            };
            plan.call = (standing.on_colour || standing.free_ball).then(|| roster.ball_name(ball).into());
            if standing.rules == Rules::EightBall && !standing.is_break {
                // Half are safeties. The rest may find a pot that geometry doesn't show, such as one off a jaw.
                let nearest = roster
                    .table
                    .pockets()
                    .min_by(|a, b| distance(a.target, location).total_cmp(&distance(b.target, location)));
                match nearest.filter(|_| self.random.random()) {
                    Some(pocket) => {
                        (plan.call, plan.call_pocket) = (Some(roster.ball_name(ball).into()), Some(pocket.name.into()))
                    }
                    None => plan.safety = true,
                }
            }
            Some(plan).filter(|plan| plan.direction.is_finite())
        };
        (0..count).filter_map(idea).collect()
    }

    /// A stroke with no direction yet. `sided` is the share of strokes that have side.
    fn stroke(&mut self, from: Point, speeds: Range<f64>, sided: f64) -> Plan {
        let speed = speeds.start * libm::pow(speeds.end / speeds.start, self.random.random());
        let top = self.random.random_range(-WIDEST_TIP..WIDEST_TIP);
        let room = if self.random.random_bool(sided) { (WIDEST_TIP * WIDEST_TIP - top * top).sqrt() } else { 0.0 };
        let side = room * self.random.random_range(-1.0..1.0) + 0.0;
        Plan { place: self.game.standing().in_hand.map(|_| from), speed, side, top, ..Plan::default() }
    }
}
