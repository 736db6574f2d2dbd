//! A player that chooses its shots by how they turn out under a shaky stroke.
//!
//! It thinks of some hundreds of shots, and plays each on a copy of the game. The better ones are played again and
//! again with the errors of its own stroke, and fewer are kept each time. A result is worth what it scores, and how
//! easy a pot it leaves to whoever is next.

mod ideas;
mod pots;

use crate::error::within;
use crate::{Choice, Error, Game, InHand, Outcome, Rules, Ruling, Shot};
use ideas::Ideas;
use pots::Prospect;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// How many strokes at pots, other shots, caroms, and escapes from a snooker are thought of, at an effort of 1.
const POTS: f64 = 120.0;
const OTHERS: f64 = 60.0;
const CAROMS: f64 = 700.0;
const ESCAPES: f64 = 500.0;
/// For each round, how many shots are kept for it, and how often each of them is played.
const ROUNDS: [(f64, u32); 3] = [(32.0, 5), (10.0, 12), (3.0, 32)];
/// What winning is worth, where staying at the table with a certain pot is worth 1.
const WIN: f64 = 1.5;
const FOUL: f64 = -0.3;
const SNOOKER_POINT: f64 = 0.03;
/// In degrees. A position is judged as if the aim were this much worse, as the next pot must also give position.
const MODESTY: f64 = 0.2;

/// A player for any of the games. What it does follows from its seed and the game, and from nothing else.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Bot {
    seed: u64,
    shake: f64,
    effort: f64,
}

/// A shot that a bot has chosen. The cue is level.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// Where to put the cue ball first, if it is in hand.
    pub place: Option<[f64; 2]>,
    /// In degrees from +x towards +y.
    pub direction: f64,
    /// Of the stick, in m/s.
    pub speed: f64,
    /// In ball radii, right of the centre.
    pub side: f64,
    /// In ball radii, above the centre.
    pub top: f64,
    /// The ball that is called.
    pub call: Option<String>,
    /// The pocket that is called.
    pub call_pocket: Option<String>,
    /// Whether a safety is called.
    pub safety: bool,
    /// The share of its shaky tries after which the player was still at the table, or had won.
    pub odds: f64,
}

impl Plan {
    /// The shot as it is meant.
    pub fn shot(&self) -> Shot {
        let shot = Shot::direction(self.direction, self.speed).side(self.side).top(self.top).safety(self.safety);
        self.call_pocket.iter().fold(self.call.iter().fold(shot, Shot::call), Shot::call_pocket)
    }

    fn play(&self, game: &mut Game) -> Result<(Outcome, Ruling), Error> {
        self.place.into_iter().try_for_each(|location| game.place(location))?;
        game.shoot(&self.shot())
    }
}

/// A plan, with the sum of what its tries were worth, how many there were, and how many of them kept the table.
struct Candidate {
    plan: Plan,
    worth: f64,
    tries: u32,
    successes: u32,
}

impl Bot {
    /// A bot with a shake and an effort of 1.
    pub fn new(seed: u64) -> Self {
        Self { seed, shake: 1.0, effort: 1.0 }
    }

    /// How unsteady its stroke is, from 0 to 100. At 1, the standard deviations are 0.1 degrees of direction, 3% of
    /// speed, and 0.02 ball radii of side and of top.
    pub fn shake(self, shake: f64) -> Self {
        Self { shake, ..self }
    }

    /// How many shots it tries, from 0.05 to 100 times the usual number.
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// What it would do about the standing's choices, if there are any.
    pub fn choice(&self, game: &Game) -> Option<Choice> {
        let choices = &game.standing().choices;
        let wanted = match self.ease(game) > 0.4 {
            true => &[Choice::InHand, Choice::Play][..],
            false => &[Choice::InHand, Choice::Rebreak, Choice::Pass, Choice::Play],
        };
        wanted.iter().copied().find(|choice| choices.contains(choice))
    }

    /// The shot that it would play for whoever is at the table.
    pub fn plan(&self, game: &Game) -> Result<Plan, Error> {
        within("shake", self.shake, 0.0..=100.0)?;
        within("effort", self.effort, 0.05..=100.0)?;
        game.standing().check_unfinished()?;
        let mut random = self.random(game, 0);
        let mut candidates = self.candidates(game, &mut random)?;
        let rank = |all: &mut Vec<Candidate>| {
            all.sort_by(|a, b| (b.worth / f64::from(b.tries)).total_cmp(&(a.worth / f64::from(a.tries))));
        };
        for (kept, tries) in ROUNDS {
            rank(&mut candidates);
            candidates.truncate(self.count(kept));
            // Every candidate gets the same errors, so that luck doesn't choose between them.
            for errors in (0..tries).map(|_| normal_errors(&mut random)) {
                for candidate in &mut candidates {
                    let (worth, is_success) = self.try_out(game, &self.shaken(&candidate.plan, errors))?;
                    candidate.worth += worth;
                    candidate.tries += 1;
                    candidate.successes += u32::from(is_success);
                }
            }
        }
        rank(&mut candidates);
        let best = candidates.into_iter().next().ok_or_else(|| Error::Invalid("the bot has no shot to play".into()))?;
        Ok(Plan { odds: f64::from(best.successes) / f64::from(best.tries - 1), ..best.plan })
    }

    /// A plan as its stroke delivers it in this game.
    pub fn stroke(&self, game: &Game, plan: &Plan) -> Plan {
        self.shaken(plan, normal_errors(&mut self.random(game, 1)))
    }

    /// Takes the turn of whoever is at the table: one shot, or a choice that hands the table back, which gives `None`.
    pub fn play(&self, game: &mut Game) -> Result<Option<(Outcome, Ruling)>, Error> {
        let player = game.standing().turn;
        self.choice(game).into_iter().try_for_each(|choice| game.choose(choice))?;
        if game.standing().turn != player {
            return Ok(None);
        }
        self.stroke(game, &self.plan(game)?).play(game).map(Some)
    }

    fn random(&self, game: &Game, purpose: u64) -> Pcg64 {
        let seed = Pcg64::seed_from_u64(self.seed).random::<u64>();
        Pcg64::seed_from_u64((seed ^ game.position().world().hash()).wrapping_add(purpose))
    }

    fn count(&self, usual: f64) -> usize {
        (usual * self.effort).ceil() as usize
    }

    /// Every shot that it thinks of, each played once as it is meant.
    fn candidates(&self, game: &Game, random: &mut Pcg64) -> Result<Vec<Candidate>, Error> {
        let (standing, mut ideas) = (game.standing(), Ideas { game, prospect: self.prospect(game), random });
        let plans = match standing.rules {
            Rules::ThreeCushion => ideas.others(self.count(CAROMS), 0.1),
            _ if standing.is_break => ideas.others(self.count(OTHERS), 0.0),
            _ => [ideas.pots(self.count(POTS))?, ideas.others(self.count(OTHERS), 0.1)].concat(),
        };
        // The cue ball may have been thought of where another ball is.
        let judged =
            |plan: Plan| Some(Candidate { worth: self.try_out(game, &plan).ok()?.0, plan, tries: 1, successes: 0 });
        let mut candidates: Vec<_> = plans.into_iter().filter_map(judged).collect();
        if candidates.iter().all(|candidate| candidate.worth <= 0.0) {
            candidates.extend(ideas.others(self.count(ESCAPES), 0.6).into_iter().filter_map(judged));
        }
        Ok(candidates)
    }

    /// What a plan's result is worth to the player, and whether it keeps the table or wins.
    fn try_out(&self, game: &Game, plan: &Plan) -> Result<(f64, bool), Error> {
        let (mut after, standing) = (game.clone(), game.standing());
        let (_, ruling) = plan.play(&mut after)?;
        if let Some(winner) = ruling.winner {
            return Ok(if winner == standing.turn { (WIN, true) } else { (-WIN, false) });
        }
        let foul = if ruling.fouls.is_empty() { 0.0 } else { FOUL };
        let points = match standing.rules {
            Rules::ThreeCushion => return Ok((f64::from(ruling.points) + foul, ruling.continues)),
            Rules::Snooker => SNOOKER_POINT * (f64::from(ruling.points) - f64::from(ruling.penalty)),
            _ => 0.0,
        };
        let prospects = if ruling.continues { 0.3 + 0.7 * self.ease(&after) } else { -0.7 * self.ease(&after) };
        Ok((prospects + points + foul, ruling.continues))
    }

    fn prospect(&self, game: &Game) -> Prospect {
        Prospect::new(game, (0.1 * self.shake + MODESTY).to_radians())
    }

    /// The odds of the easiest pot for whoever is at the table.
    fn ease(&self, game: &Game) -> f64 {
        if game.standing().in_hand == Some(InHand::Table) { 1.0 } else { self.prospect(game).ease() }
    }

    fn shaken(&self, plan: &Plan, errors: [f64; 4]) -> Plan {
        let [direction, speed, side, top] = errors.map(|error| error * self.shake);
        let (side, top) = (plan.side + 0.02 * side, plan.top + 0.02 * top);
        let within_limit = (Shot::MISCUE_LIMIT / libm::hypot(side, top)).min(1.0);
        Plan {
            direction: plan.direction + 0.1 * direction,
            speed: (plan.speed * libm::exp(0.03 * speed)).clamp(0.05, 12.0),
            side: side * within_limit,
            top: top * within_limit,
            ..plan.clone()
        }
    }
}

fn normal_errors(random: &mut Pcg64) -> [f64; 4] {
    std::array::from_fn(|_| random.sample(rand_distr::StandardNormal))
}
