//! Two convex pieces: the gap between them, their contact points, and when they first touch.
//!
//! Everything here rests on the gap along an axis: the lowest point of one piece less the highest of the other.
//! It is never more than the true distance, and never hides an overlap, so any axis gives a safe answer and a good
//! axis only makes it sharp. The same number serves on both sides of zero.

mod advance;
mod clip;
mod closed;
mod epa;
mod gap;
mod gjk;
mod piece;

pub use advance::{Guess, Outcome, Span, advance, advance_ball};
pub use clip::{Touching, clip, reduce};
pub use gap::{Gap, gap, gap_again, gap_along};
pub use gjk::Witness;
pub(crate) use piece::outwards;
pub use piece::{Core, Feature, Piece};
