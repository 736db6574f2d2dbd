//! The keys of a game.

use crate::setting::{Text, table, words};
use carom::billiards::{Choice, InHand, Rules};

table! {
    /// The rules that the shot is judged by, and how the game stands before it. The players are 0 and 1.
    struct GameKeys {
        /// The game that is played. It must be given.
        rules: Option<Rules> = None,
        /// The player at the table. By default 0.
        turn: u64 = 0,
        /// Whether the shot is the break. By default it is a shot in mid-game.
        r#break: bool = false,
        /// Each player's points.
        score: [u64; 2] = [0; 2],
        /// Where the player could put the cue ball, if it is in hand. For a break, the game's own area.
        in_hand: Option<InHand> = None,
        /// What the player may choose from before shooting.
        choices: Vec<Choice> = Vec::new(),
        /// The player who has won, if the game is over.
        winner: Option<u64> = None,
        /// At eight-ball, the group of the player at the table. By default "open".
        group: Group = Group::Open,
        /// At nine-ball, each player's fouls in a row.
        fouls: [u64; 2] = [0; 2],
        /// At nine-ball, whether the shot may be a push out.
        may_push_out: bool = false,
        /// At snooker, the ball on: "red", "colour" after a red, or one colour. By default the lowest on the table.
        on: Option<Text> = None,
        /// At snooker, whether the player has a free ball.
        free_ball: bool = false,
        /// At three-cushion, the points that win. By default 15.
        target: Option<u64> = None,
    }
}

/// The balls that a player has at eight-ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Group {
    Open,
    Solids,
    Stripes,
}

words!(Group { "open" => Group::Open, "solids" => Group::Solids, "stripes" => Group::Stripes });
words!(Rules {
    "eight-ball" => Rules::EightBall,
    "nine-ball" => Rules::NineBall,
    "snooker" => Rules::Snooker,
    "three-cushion" => Rules::ThreeCushion,
});
words!(InHand { "table" => InHand::Table, "kitchen" => InHand::Kitchen, "d" => InHand::D });
words!(Choice {
    "play" => Choice::Play,
    "pass" => Choice::Pass,
    "in-hand" => Choice::InHand,
    "rebreak" => Choice::Rebreak,
    "pass-break" => Choice::PassBreak,
});
