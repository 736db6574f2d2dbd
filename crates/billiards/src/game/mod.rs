//! Games: a position, and the rules that it is played under.

mod pool;
mod referee;
mod snooker;
mod spotting;
mod standing;
mod three_cushion;

pub use referee::Referee;
pub use standing::{Choice, Foul, InHand, Rules, Ruling, Standing};

use crate::plan::Layout;
use crate::{Error, Outcome, Position, Rack, Shot, Table};
use referee::{Values, Verdict};

/// A rack or a frame between two players. A clone is cheap enough to make for each trial of a search.
#[derive(Clone, Debug)]
pub struct Game {
    position: Position,
    standing: Standing,
    values: Values,
}

impl Game {
    /// Racks the balls, for player 0 to break. The rack follows from `seed`.
    pub fn new(table: &Table, rules: Rules, seed: u64) -> Result<Self, Error> {
        let position = Position::new(table, &table.rack(rules.rack(), Rack::USUAL_GAP, seed)?)?;
        Self::resume(position, Standing::opening(rules))
    }

    /// Takes up a game from any position whose balls are at rest, and are named as the game's rack names them.
    pub fn resume(position: Position, standing: Standing) -> Result<Self, Error> {
        standing.check()?;
        if position.watch().cue_ball().is_some() {
            return Err(Error::Invalid("a game starts with the balls at rest".into()));
        }
        let mut game = Self {
            values: Values::new(&position.roster, standing.rules, standing.winner.is_some())?,
            position,
            standing,
        };
        game.hand_over()?;
        if game.standing.winner.is_none() {
            game.position.in_play(game.cue_ball())?;
            if game.on().is_empty() {
                return Err(Error::Invalid("no ball on the table is on".into()));
            }
        }
        Ok(game)
    }

    /// The table and its balls.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Whose turn it is, the score, and the rest.
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// The ball that the player at the table strikes.
    pub fn cue_ball(&self) -> &str {
        self.values.place(0).map_or("cue", |_| self.position.roster.ball_name(self.cue()))
    }

    /// The balls that may be hit first. With a free ball, any other may stand for them.
    pub fn balls_on(&self) -> Vec<&str> {
        self.on().into_iter().map(|ball| self.position.roster.ball_name(ball)).collect()
    }

    /// Moves the cue ball, which must be in hand.
    pub fn place(&mut self, location @ [x, y]: [f64; 2]) -> Result<(), Error> {
        let cue = self.cue_ball().to_owned();
        match self.standing.in_hand {
            None => Err(Error::ball(&cue, "isn't in hand")),
            Some(area) if self.is_within(area, location) => self.position.place(&cue, location),
            Some(InHand::D) => Err(Error::ball(&cue, format_args!("at ({x}, {y}) is outside the D"))),
            Some(_) => Err(Error::ball(&cue, format_args!("at ({x}, {y}) is past the head string"))),
        }
    }

    /// Makes one of the standing's [choices](Standing::choices).
    pub fn choose(&mut self, choice: Choice) -> Result<(), Error> {
        if !self.standing.choices.contains(&choice) {
            let offered = Vec::from_iter(self.standing.choices.iter().map(Choice::to_string)).join(", ");
            let hint =
                if offered.is_empty() { "there is none to make".into() } else { format!("choose from {offered}") };
            return Err(Error::Invalid(format!("\"{choice}\" is not a choice now; {hint}")));
        }
        let (standing, other) = (self.standing.clone(), self.standing.other());
        match choice {
            Choice::Play => {}
            Choice::Pass => (self.standing.turn, self.standing.free_ball) = (other, false),
            Choice::InHand => self.standing.in_hand = Some(InHand::Kitchen),
            Choice::Rebreak | Choice::PassBreak => {
                self.rack_again()?;
                let turn = if choice == Choice::Rebreak { standing.turn } else { other };
                self.standing = Standing { turn, score: standing.score, ..Standing::opening(standing.rules) };
            }
        }
        self.standing.choices.clear();
        self.hand_over()
    }

    /// The same balls go back, if they are a whole rack. Any that were missing are made anew, with the world.
    fn rack_again(&mut self) -> Result<(), Error> {
        let (roster, seed) = (self.position.roster.clone(), self.position.world().hash());
        let mut balls = roster.table.rack(self.standing.rules.rack(), Rack::USUAL_GAP, seed)?;
        for ball in &mut balls {
            if let Ok(own) = roster.ball(ball.name()) {
                *ball = ball.clone().radius(own.radius).mass(own.mass);
            }
        }
        balls.sort_by_key(|ball| roster.place_named(ball.name()).ok());
        let anew = || Position::with_settings(&roster.table, &balls, roster.settings.clone());
        self.position = self.position.rearranged(&balls).unwrap_or_else(anew)?;
        self.values = Values::new(&self.position.roster, self.standing.rules, false)?;
        Ok(())
    }

    /// Plays a shot with the player's own cue ball, rules on it, and gets the table ready for the next.
    ///
    /// A cue ball that is then in hand is put where it may be, to be [moved](Self::place). A shot that is refused
    /// leaves the game as it was.
    pub fn shoot(&mut self, shot: &Shot) -> Result<(Outcome, Ruling), Error> {
        let (referee, outcome) = Referee::begin_with(&mut self.position, &self.standing, &self.values, Some(shot))?;
        let outcome = self.position.finish(outcome)?;
        let Verdict { ruling, next, respotted } = referee.judge(&outcome, self.position.world());
        self.standing = next;
        self.respot(respotted)?;
        self.hand_over()?;
        if self.standing.rules == Rules::Snooker && !self.standing.choices.is_empty() {
            self.standing.free_ball = self.is_snookered();
        }
        Ok((outcome, ruling))
    }

    pub(crate) fn layout(&self) -> Layout {
        self.position.roster.layout(self.position.world())
    }

    /// The cue ball's place in the roster.
    pub(crate) fn cue(&self) -> usize {
        self.values.cue(&self.standing)
    }

    /// The places in the roster of the balls on.
    pub(crate) fn on(&self) -> Vec<usize> {
        if self.standing.winner.is_some() { Vec::new() } else { self.values.on(&self.standing, &self.layout()) }
    }
}
