//! How a game stands, and what a referee makes of a shot.

use crate::error::within;
use crate::{Error, Rack};
use std::fmt::{self, Display};

/// The game that is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    /// As the WPA has it, for one rack.
    EightBall,
    /// As the WPA has it, for one rack.
    NineBall,
    /// For one frame.
    Snooker,
    /// To a number of points. Player 0 strikes the ball "cue", and player 1 the yellow.
    ThreeCushion,
}

impl Rules {
    pub(crate) fn rack(self) -> Rack {
        match self {
            Self::EightBall => Rack::EightBall,
            Self::NineBall => Rack::NineBall,
            Self::Snooker => Rack::Snooker,
            Self::ThreeCushion => Rack::ThreeCushion,
        }
    }
}

/// Where a player who has the cue ball in hand may put it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InHand {
    /// Anywhere on the cloth.
    Table,
    /// Behind the head string.
    Kitchen,
    /// In snooker's D.
    D,
}

/// What the rules may let a player do before shooting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// Play on from here. A player who shoots has chosen this.
    Play,
    /// Have the other player shoot from here.
    Pass,
    /// Take the cue ball in hand behind the head string.
    InHand,
    /// Rack again, and break.
    Rebreak,
    /// Rack again, and have the other player break.
    PassBreak,
}

/// All that there is to a game besides where the balls are. The players are 0 and 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// The game that is played.
    pub rules: Rules,
    /// The player at the table.
    pub turn: usize,
    /// Each player's points. At pool, the rack is one point.
    pub score: [u32; 2],
    /// Whether the next shot is the break.
    pub is_break: bool,
    /// Where the cue ball may be put, if it is in hand.
    pub in_hand: Option<InHand>,
    /// What the player may choose from. It is empty when there is nothing to do but shoot.
    pub choices: Vec<Choice>,
    /// The player who has won, once the game is over.
    pub winner: Option<usize>,
    /// At eight-ball, the player who has the solids. `None` while the table is open.
    pub solids: Option<usize>,
    /// At nine-ball, each player's fouls in a row. Three lose the rack.
    pub fouls: [u32; 2],
    /// At nine-ball, whether the next shot may be a push out.
    pub may_push_out: bool,
    /// At snooker, whether a red has just been potted, so that any colour is on.
    pub on_colour: bool,
    /// At snooker, whether a foul has left the player snookered, so that any ball may stand for the ball on.
    pub free_ball: bool,
    /// At three-cushion, the points that win.
    pub target: u32,
}

impl Standing {
    /// In the middle of a game, with player 0 at the table, no score, an open table, and 15 points to win at
    /// three-cushion.
    pub fn new(rules: Rules) -> Self {
        let (turn, score, is_break, in_hand, choices, winner) = Default::default();
        let (solids, fouls, may_push_out, on_colour, free_ball) = Default::default();
        Self {
            rules,
            turn,
            score,
            is_break,
            in_hand,
            choices,
            winner,
            solids,
            fouls,
            may_push_out,
            on_colour,
            free_ball,
            target: 15,
        }
    }

    /// Before player 0's break.
    pub fn opening(rules: Rules) -> Self {
        let in_hand = match rules {
            Rules::EightBall | Rules::NineBall => Some(InHand::Kitchen),
            Rules::Snooker => Some(InHand::D),
            Rules::ThreeCushion => None,
        };
        Self { is_break: true, in_hand, ..Self::new(rules) }
    }

    /// The player who isn't at the table.
    pub(crate) fn other(&self) -> usize {
        1 - self.turn
    }

    pub(crate) fn check_unfinished(&self) -> Result<(), Error> {
        self.winner
            .map_or(Ok(()), |winner| Err(Error::Invalid(format!("the game is over, and player {winner} has won"))))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        for (name, player) in [("turn", Some(self.turn)), ("winner", self.winner), ("solids", self.solids)] {
            within(name, player.unwrap_or(0) as f64, 0.0..=1.0)?;
        }
        self.score.into_iter().try_for_each(|score| within("score", score.into(), 0.0..=1e9))?;
        self.fouls.into_iter().try_for_each(|fouls| within("fouls", fouls.into(), 0.0..=3.0))?;
        within("target", self.target.into(), 1.0..=1e9)?;
        if self.winner.is_some() && (self.in_hand.is_some() || !self.choices.is_empty()) {
            return Err(Error::Invalid("a game that is over has no ball in hand, and no choices".into()));
        }
        let belongings = [
            ("a group", self.solids.is_some(), Rules::EightBall),
            ("a push out", self.may_push_out, Rules::NineBall),
            ("a colour on", self.on_colour, Rules::Snooker),
            ("a free ball", self.free_ball, Rules::Snooker),
        ];
        match belongings.into_iter().find(|&(_, is_set, rules)| is_set && rules != self.rules) {
            Some((what, _, rules)) => {
                Err(Error::Invalid(format!("only {rules} has {what}, and this is {}", self.rules)))
            }
            None => Ok(()),
        }
    }
}

/// What can be wrong with a shot. It prints as its word in results, such as `no-rail`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Foul {
    /// The cue ball hit no ball.
    NoHit,
    /// It first hit a ball that wasn't on.
    WrongBall,
    /// After the first hit nothing was pocketed, and no ball met a cushion or a jaw.
    NoRail,
    /// The cue ball was pocketed.
    Scratch,
    /// A ball went off the table.
    OffTable,
    /// A pool break pocketed nothing, and drove fewer than four balls to a cushion.
    IllegalBreak,
    /// From in hand behind the head string, the cue ball hit a ball there without having crossed it.
    HeadString,
    /// At snooker, a ball that wasn't on was potted.
    WrongPot,
    /// At snooker, the cue ball jumped over a ball.
    Jump,
    /// At snooker, the other player was left snookered by the free ball.
    FreeBallSnooker,
}

/// What a referee makes of one shot. It prints as a sentence.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ruling {
    /// It is empty for a fair shot.
    pub fouls: Vec<Foul>,
    /// What the player scores.
    pub points: u32,
    /// What the other player scores: snooker's penalty, or the rack that this shot loses.
    pub penalty: u32,
    /// Whether the same player shoots again in this rack.
    pub continues: bool,
    /// The player who has won, if the shot ends the game.
    pub winner: Option<usize>,
    /// The balls that go back on their spots.
    pub respotted: Vec<String>,
}

/// Prints each variant as its word in scenes and results.
macro_rules! words {
    ($($type:ty { $($variant:ident => $word:literal),+ })+) => {$(
        impl Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $word,)+
                })
            }
        }
    )+};
}

words! {
    Rules { EightBall => "eight-ball", NineBall => "nine-ball", Snooker => "snooker", ThreeCushion => "three-cushion" }
    InHand { Table => "table", Kitchen => "kitchen", D => "d" }
    Choice { Play => "play", Pass => "pass", InHand => "in-hand", Rebreak => "rebreak", PassBreak => "pass-break" }
    Foul {
        NoHit => "no-hit", WrongBall => "wrong-ball", NoRail => "no-rail", Scratch => "scratch",
        OffTable => "off-table", IllegalBreak => "illegal-break", HeadString => "head-string",
        WrongPot => "wrong-pot", Jump => "jump", FreeBallSnooker => "free-ball-snooker"
    }
}

impl Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fouls[..] {
            [] => write!(f, "a fair shot")?,
            fouls => write!(f, "a foul ({})", Vec::from_iter(fouls.iter().map(Foul::to_string)).join(", "))?,
        }
        for (points, whose) in [(self.points, ""), (self.penalty, " to the other player")] {
            if points > 0 {
                write!(f, ", {points} point{}{whose}", if points == 1 { "" } else { "s" })?;
            }
        }
        if !self.respotted.is_empty() {
            write!(f, ", {} respotted", self.respotted.join(" and "))?;
        }
        match self.winner {
            Some(player) => write!(f, "; player {player} wins"),
            None => write!(f, "; {}", if self.continues { "the player goes on" } else { "the turn passes" }),
        }
    }
}
