//! The kinematics of a world's jointed bodies, and certain checks of their paths.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! It knows nothing of files. A [`Robot`] is read from the joints that a world has, however they got there.

mod advance;
mod chain;
mod checker;
mod inverse;
mod robot;
mod tree;
mod tuning;

pub use checker::{PathChecker, PathHit, Separation};
pub use robot::Robot;
pub use tuning::POSITION_SLACK;
