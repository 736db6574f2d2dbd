//! Putting balls back on the table.

use super::{Game, InHand, Rules, snooker, three_cushion};
use crate::Error;
use crate::plan::{Point, distance, reach, unit, vector};
use std::f64::consts::PI;

/// In metres: the gap that is left between a spotted ball and the one that it is put against.
const HAIR: f64 = 2e-5;
/// How finely the places for a ball in hand are laid out: the steps from the middle to an edge.
const STEPS: i32 = 12;

impl Game {
    fn try_place(&mut self, ball: usize, location: Point) -> bool {
        let roster = self.position.roster.clone();
        self.position.place(roster.ball_name(ball), location).is_ok()
    }

    fn place_at_first(&mut self, ball: usize, locations: Vec<Point>) -> Result<(), Error> {
        match locations.into_iter().any(|location| self.try_place(ball, location)) {
            true => Ok(()),
            false => Err(Error::ball(self.position.roster.ball_name(ball), "has no room to be put back on the table")),
        }
    }

    pub(super) fn respot(&mut self, mut balls: Vec<usize>) -> Result<(), Error> {
        let (table, values) = (*self.position.table(), self.values.clone());
        let own_spot = |ball: usize, cue: usize, rules: Rules| match (rules, values.of(ball)) {
            (Rules::Snooker, value @ 2..) => table.colour_spots()[value as usize - 2].1,
            (Rules::ThreeCushion, value) if value != three_cushion::RED => {
                if ball == cue {
                    table.head_spot()
                } else {
                    [0.0; 2]
                }
            }
            _ => table.foot_spot(),
        };
        let (cue, rules) = (values.cue(&self.standing), self.standing.rules);
        // Those whose own spots are free get them, and then the most valuable has the first choice.
        balls.retain(|&ball| !self.try_place(ball, own_spot(ball, cue, rules)));
        balls.sort_by_key(|&ball| std::cmp::Reverse(values.of(ball)));
        for ball in balls {
            let (own, layout) = (own_spot(ball, cue, rules), self.layout());
            let mut locations: Vec<Point> = match rules {
                Rules::Snooker => table.colour_spots().into_iter().rev().map(|(_, spot)| spot).collect(),
                // It takes the spot of the ball that is on its own.
                Rules::ThreeCushion => {
                    let nearest = layout.balls().min_by(|a, b| distance(a.1, own).total_cmp(&distance(b.1, own)));
                    nearest.map(|(other, ..)| own_spot(other, cue, rules)).into_iter().collect()
                }
                _ => Vec::new(),
            };
            locations.extend(self.along_the_table(ball, own));
            self.place_at_first(ball, locations)?;
        }
        Ok(())
    }

    /// The places against other balls on the line through a spot: towards the foot, the nearest first, and then back.
    fn along_the_table(&self, ball: usize, [x, y]: Point) -> Vec<Point> {
        let (layout, radius) = (self.layout(), self.position.roster.balls[ball].radius);
        let half_chord = |(_, [along, across], other): (usize, Point, f64)| {
            let half = ((reach(radius, other) + HAIR).powi(2) - (across - y).powi(2)).sqrt();
            [along - half, along + half]
        };
        let mut places: Vec<f64> = layout.balls().flat_map(half_chord).filter(|place| place.is_finite()).collect();
        places.sort_by(|a, b| (*a < x).cmp(&(*b < x)).then((a - x).abs().total_cmp(&(b - x).abs())));
        places.into_iter().map(|along| [along, y]).collect()
    }

    /// Gets the table ready for a player with the cue ball in hand.
    pub(super) fn hand_over(&mut self) -> Result<(), Error> {
        let Some(area) = self.standing.in_hand else { return Ok(()) };
        let (layout, cue) = (self.layout(), self.values.cue(&self.standing));
        if !layout.0[cue].is_some_and(|(location, _)| self.is_within(area, location)) {
            self.place_at_first(cue, self.places_in(area))?;
        }
        // If every ball on is behind the head string, the nearest to it is spotted.
        let (on, [string, _]) = (self.values.on(&self.standing, &layout), self.position.table().head_spot());
        let foremost = layout.balls().filter(|(ball, ..)| on.contains(ball)).max_by(|a, b| a.1[0].total_cmp(&b.1[0]));
        match foremost {
            Some((ball, [x, _], _)) if area == InHand::Kitchen && x < string => self.respot(vec![ball]),
            _ => Ok(()),
        }
    }

    /// Whether the cue ball is snookered where it lies, or wherever it may be put if it is in hand.
    pub(super) fn is_snookered(&self) -> bool {
        let (layout, cue) = (self.layout(), self.values.cue(&self.standing));
        let (Some((lies, radius)), on) = (layout.0[cue], self.values.on(&self.standing, &layout)) else { return false };
        let is_free = |&place: &Point| {
            layout.balls().all(|(ball, at, other)| ball == cue || distance(at, place) >= reach(radius, other))
        };
        let places = self.standing.in_hand.map(|area| self.places_in(area)).unwrap_or_default();
        let mut places = places.into_iter().filter(is_free).chain([lies]);
        places.all(|from| snooker::snookering_ball(&layout, cue, (from, radius), &on).is_some())
    }

    pub(crate) fn is_within(&self, area: InHand, location @ [x, _]: Point) -> bool {
        /// In metres, for a ball that is put on a line.
        const ROUNDING: f64 = 1e-9;
        let (table, (middle, radius)) = (self.position.table(), self.d());
        match area {
            InHand::Table => true,
            InHand::Kitchen => x <= table.head_spot()[0] + ROUNDING,
            InHand::D => x <= middle[0] + ROUNDING && distance(location, middle) <= radius + ROUNDING,
        }
    }

    /// The middle of the D's straight side, and its radius.
    fn d(&self) -> (Point, f64) {
        let [(_, [baulk, yellow]), ..] = self.position.table().colour_spots();
        ([baulk, 0.0], -yellow)
    }

    /// Places all over an area, the most usual first.
    pub(crate) fn places_in(&self, area: InHand) -> Vec<Point> {
        let (table, share) = (self.position.table(), |step: i32| f64::from(step) / f64::from(STEPS));
        if area == InHand::D {
            let (middle, radius) = self.d();
            let ring = |out: i32| {
                (0..=2 * STEPS)
                    .map(move |step| vector(middle) + unit(PI * (1.5 - 0.5 * share(step))) * radius * share(out))
            };
            return (STEPS / 2..=STEPS).chain(1..STEPS / 2).flat_map(ring).map(crate::plan::point).collect();
        }
        let [string, _] = table.head_spot();
        let across = || (0..STEPS).flat_map(|step| [step, -step]).map(|step| 0.5 * table.width * share(step));
        (0..STEPS).flat_map(|back| across().map(move |y| [string * (1.0 + share(back)), y])).collect()
    }
}
