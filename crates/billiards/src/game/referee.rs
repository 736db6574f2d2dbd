//! What every game needs to know of a shot.

use super::{Choice, Foul, Rules, Ruling, Standing, pool, snooker, three_cushion};
use crate::outcome::Note;
use crate::plan::{Layout, distance};
use crate::roster::Roster;
use crate::shot::Call;
use crate::{Error, IncidentKind, Outcome, Position, Shot};
use carom_world::World;
use std::sync::Arc;

/// In metres: a ball that meets a cushion this near to where it lay was frozen to it.
const FROZEN: f64 = 1e-4;

/// What each of a roster's balls is in a game: 0 for the cue ball, and else its number, or at snooker its worth.
#[derive(Clone, Debug)]
pub(crate) struct Values(Arc<[u32]>);

impl Values {
    /// A game that `is_over` may have lost any ball.
    pub fn new(roster: &Roster, rules: Rules, is_over: bool) -> Result<Self, Error> {
        let value = |place: usize| {
            let name = roster.ball_name(place);
            let numbered = |most: u32| name.parse().ok().filter(|number| (1..=most).contains(number));
            let (value, known) = match rules {
                _ if name == "cue" => return Ok(0),
                Rules::EightBall => (numbered(15), "1 to 15"),
                Rules::NineBall => (numbered(9), "1 to 9"),
                Rules::Snooker => (snooker::value(name), "the colours, and reds that are named red or by numbers"),
                Rules::ThreeCushion => (three_cushion::value(name), "1 or red, and 2 or yellow"),
            };
            value.ok_or_else(|| Error::ball(name, format_args!("has no part in {rules}, whose balls are cue, {known}")))
        };
        let values = Self((0..roster.balls.len()).map(value).collect::<Result<_, _>>()?);
        let needed: &[(u32, &str)] = match rules {
            _ if is_over => &[],
            Rules::EightBall => &[(0, "cue"), (pool::EIGHT, "8")],
            Rules::NineBall => &[(0, "cue"), (pool::NINE, "9")],
            Rules::Snooker => &[(0, "cue")],
            Rules::ThreeCushion => &[(0, "cue"), (1, "1"), (2, "2")],
        };
        for &(value, name) in needed {
            if values.0.iter().filter(|&&each| each == value).count() != 1 {
                return Err(Error::Invalid(format!("{rules} needs just one ball to be the \"{name}\"")));
            }
        }
        Ok(values)
    }

    pub fn of(&self, place: usize) -> u32 {
        self.0[place]
    }

    pub fn place(&self, value: u32) -> Option<usize> {
        self.0.iter().position(|&each| each == value)
    }

    /// The ball that the player at the table strikes.
    pub fn cue(&self, standing: &Standing) -> usize {
        let is_yellow = standing.rules == Rules::ThreeCushion && standing.turn == 1;
        self.place(if is_yellow { three_cushion::YELLOW } else { 0 }).unwrap_or_default()
    }

    /// The balls that may be hit first.
    pub fn on(&self, standing: &Standing, layout: &Layout) -> Vec<usize> {
        let cue = self.cue(standing);
        let objects = layout.balls().map(|(place, ..)| place).filter(|&place| place != cue);
        let present: Vec<u32> = objects.clone().map(|place| self.of(place)).collect();
        let lowest = present.iter().min().copied();
        let is_on = |value: u32| match standing.rules {
            Rules::EightBall => pool::is_on_at_eight(standing, &present, value),
            Rules::Snooker if standing.on_colour => value > snooker::RED,
            Rules::NineBall | Rules::Snooker => Some(value) == lowest,
            Rules::ThreeCushion => !standing.is_break || value == three_cushion::RED,
        };
        objects.filter(|&place| is_on(self.of(place))).collect()
    }
}

/// The judge of one shot, who has seen the table before it. This is for Carom's own tools.
#[derive(Clone, Debug)]
pub struct Referee {
    pub(super) standing: Standing,
    pub(super) values: Values,
    pub(super) before: Layout,
    pub(super) call: Call,
}

/// What a shot did, by the places of the balls in the roster.
pub(super) struct Facts<'a> {
    pub outcome: &'a Outcome,
    pub after: Layout,
    pub cue: usize,
    /// The balls that were on, and those that the cue ball hit first.
    pub on: Vec<usize>,
    pub first: Vec<usize>,
    /// The object balls that dropped, with their pockets, and those that went off the table.
    pub potted: Vec<(usize, &'a str)>,
    pub off: Vec<usize>,
}

/// A ruling, with the standing that follows from it once the points are added and the turn is passed.
pub(super) struct Verdict {
    pub ruling: Ruling,
    pub next: Standing,
    pub respotted: Vec<usize>,
}

impl Referee {
    /// Refuses a standing that makes no sense, and balls that aren't those of its game.
    pub fn check_game(position: &Position, standing: &Standing) -> Result<(), Error> {
        standing.check().and_then(|()| Values::new(&position.roster, standing.rules, false)).map(drop)
    }

    /// Strikes the player's cue ball. With no shot, it watches the balls that are already moving.
    pub fn begin(position: &mut Position, standing: &Standing, shot: Option<&Shot>) -> Result<(Self, Outcome), Error> {
        standing.check()?;
        let values = Values::new(&position.roster, standing.rules, false)?;
        Self::begin_with(position, standing, &values, shot)
    }

    pub(super) fn begin_with(
        position: &mut Position,
        standing: &Standing,
        values: &Values,
        shot: Option<&Shot>,
    ) -> Result<(Self, Outcome), Error> {
        let (roster, cue) = (position.roster.clone(), values.cue(standing));
        let (before, call) = (roster.layout(position.world()), shot.map(|shot| shot.call.clone()).unwrap_or_default());
        let referee = Self { standing: standing.clone(), values: values.clone(), before, call };
        let Some(shot) = shot else { return Ok((referee, position.watch_ball(Some(&roster.balls[cue])))) };
        referee.check(position, shot)?;
        Ok((referee, position.strike(&shot.clone().ball(roster.ball_name(cue)))?))
    }

    /// Refuses what no player could ask for. A foul is not that.
    fn check(&self, position: &Position, shot: &Shot) -> Result<(), Error> {
        let (Self { standing, call, .. }, roster) = (self, &position.roster);
        standing.check_unfinished()?;
        let (own, refuse) = (roster.ball_name(self.values.cue(standing)), |why: String| Err(Error::Invalid(why)));
        if shot.ball != "cue" && shot.ball != own {
            return refuse(format!("player {} strikes \"{own}\", not \"{}\"", standing.turn, shot.ball));
        } else if call.push_out && !standing.may_push_out {
            return refuse("a push out is only for the shot after a fair break at nine-ball".into());
        }
        if let Some(pocket) = &call.pocket
            && !position.world().bodies().any(|body| body.is_sensor() && *body.name() == **pocket)
        {
            position.table().pocket(pocket)?;
        }
        let Some(name) = &call.ball else { return Ok(()) };
        position.in_play(name)?;
        let (place, is_bound) =
            (roster.place_named(name)?, matches!(standing.rules, Rules::EightBall | Rules::Snooker));
        if name == own || is_bound && !standing.free_ball && !self.values.on(standing, &self.before).contains(&place) {
            return Err(Error::ball(name, "isn't on, so it can't be called"));
        }
        Ok(())
    }

    /// The ruling on what has happened so far in `world`.
    pub fn rule(&self, outcome: &Outcome, world: &World) -> Ruling {
        self.judge(outcome, world).ruling
    }

    pub(super) fn judge(&self, outcome: &Outcome, world: &World) -> Verdict {
        let (roster, standing, cue) = (&*outcome.roster, &self.standing, self.values.cue(&self.standing));
        let of_kind = |kind| {
            let notes = outcome.notes.iter().filter(move |note| note.kind == kind);
            notes.filter_map(|note| Some((roster.place_of(note.ball).filter(|&place| place != cue)?, note.other)))
        };
        let facts = Facts {
            outcome,
            after: roster.layout(world),
            cue,
            on: self.values.on(standing, &self.before),
            first: outcome.first_notes().filter_map(|note| roster.place_of(note.other)).collect(),
            potted: of_kind(IncidentKind::Pocket).map(|(ball, pocket)| (ball, outcome.name(pocket))).collect(),
            off: of_kind(IncidentKind::OffTable).map(|(ball, _)| ball).collect(),
        };
        let (is_break, in_hand, choices, may_push_out, on_colour, free_ball) = Default::default();
        let next = Standing { is_break, in_hand, choices, may_push_out, on_colour, free_ball, ..standing.clone() };
        let mut verdict = Verdict { ruling: Ruling::default(), next, respotted: Vec::new() };
        match standing.rules {
            Rules::EightBall => self.eight_ball(&facts, &mut verdict),
            Rules::NineBall => self.nine_ball(&facts, &mut verdict),
            Rules::Snooker => self.snooker(&facts, &mut verdict),
            Rules::ThreeCushion => self.three_cushion(&facts, &mut verdict),
        }
        let Verdict { ruling, next, respotted } = &mut verdict;
        next.score[standing.turn] += ruling.points;
        next.score[standing.other()] += ruling.penalty;
        (next.winner, ruling.continues) = (ruling.winner, ruling.continues && ruling.winner.is_none());
        if ruling.winner.is_some() {
            (next.in_hand, next.choices, next.free_ball, next.on_colour) = Default::default();
            respotted.clear();
        } else if !ruling.continues {
            next.turn = standing.other();
        }
        ruling.respotted = respotted.iter().map(|&place| roster.ball_name(place).into()).collect();
        verdict
    }

    /// Each time that a ball was driven to a cushion or a jaw. One that was frozen to it has to leave and come back.
    pub(super) fn rails<'a>(&'a self, outcome: &'a Outcome) -> impl Iterator<Item = (usize, &'a Note)> {
        outcome.notes.iter().filter(|note| note.kind == IncidentKind::Cushion).filter_map(|note| {
            let place = outcome.roster.place_of(note.ball)?;
            self.before.0[place]
                .is_none_or(|(start, _)| distance(start, note.location) > FROZEN)
                .then_some((place, note))
        })
    }
}

impl Facts<'_> {
    fn has_left(&self, kind: IncidentKind) -> bool {
        self.outcome.notes.iter().any(|note| note.kind == kind && Some(note.ball) == self.outcome.cue)
    }

    /// The fouls of balls that leave play.
    pub fn losses(&self) -> [(Foul, bool); 2] {
        let is_off = self.has_left(IncidentKind::OffTable) || !self.off.is_empty();
        [(Foul::Scratch, self.has_left(IncidentKind::Pocket)), (Foul::OffTable, is_off)]
    }

    pub fn has_lost_cue_ball(&self) -> bool {
        self.after.0[self.cue].is_none()
    }

    /// The object balls that have left play.
    pub fn gone(&self) -> impl Iterator<Item = usize> {
        self.potted.iter().map(|&(ball, _)| ball).chain(self.off.iter().copied())
    }
}

impl Verdict {
    /// Notes those of these fouls that happened, and says whether the shot is still fair.
    pub fn charge(&mut self, fouls: impl IntoIterator<Item = (Foul, bool)>) -> bool {
        self.ruling.fouls.extend(fouls.into_iter().filter(|&(_, has_happened)| has_happened).map(|(foul, _)| foul));
        self.ruling.fouls.is_empty()
    }

    pub fn offer(&mut self, others: &[Choice]) {
        self.next.choices = [&[Choice::Play], others].concat();
    }
}
