//! Pool, snooker and carom tables for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod ball;
mod error;
mod frame;
mod materials;
mod outcome;
mod position;
mod rack;
mod roster;
mod shot;
mod story;
mod table;

pub use ball::Ball;
pub use error::Error;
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
