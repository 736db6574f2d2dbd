//! Pool, snooker and carom tables for Carom, with the rules of their games and a bot that plays them.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod aim;
mod ball;
mod bot;
mod cue;
mod error;
mod frame;
mod game;
mod marks;
mod materials;
mod outcome;
mod plan;
mod position;
mod rack;
mod roster;
mod shot;
mod story;
mod table;

pub use ball::Ball;
pub use bot::{Bot, Plan};
pub use cue::CueClearance;
pub use error::Error;
pub use game::{Choice, Foul, Game, InHand, Referee, Rules, Ruling, Standing};
pub use marks::Pocket;
pub use outcome::{Incident, IncidentKind, Outcome};
pub use position::Position;
pub use rack::Rack;
pub use shot::Shot;
pub use table::{Preset, Table};

/// A copy of a position with the balls as these describe them, which is much quicker than a new one. `None` unless they
/// have the names, radii and masses of its own, in the same order. This is for Carom's own tools.
pub fn rearranged(position: &Position, balls: &[Ball]) -> Option<Result<Position, Error>> {
    position.rearranged(balls)
}

/// Has an outcome take a body that was added to its world for a cushion. This is for Carom's own tools.
pub fn count_as_cushion(outcome: &mut Outcome, body: carom_world::BodyId, name: &str) {
    outcome.count_as_cushion(body, name);
}
