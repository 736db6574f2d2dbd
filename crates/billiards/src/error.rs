//! What can go wrong, and the checks on arguments.

use std::ops::RangeInclusive;

/// Why a table, a ball or a shot was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is out of its range.
    #[error("{name} must be from {least} to {most}, not {value:?}")]
    #[non_exhaustive]
    Range {
        /// The quantity, as a scene file names it.
        name: &'static str,
        /// The least that it may be.
        least: f64,
        /// The most that it may be.
        most: f64,
        /// What it was.
        value: f64,
    },
    /// Arguments make no sense together.
    #[error("{0}")]
    Invalid(String),
    /// A ball can't be as it was described, or can't do what was asked.
    #[error("the ball \"{name}\" {problem}")]
    #[non_exhaustive]
    Ball {
        /// The ball's name.
        name: String,
        /// The rest of the sentence.
        problem: String,
    },
    /// No ball has this name.
    #[error("there is no ball named \"{0}\"")]
    NoSuchBall(String),
    /// The engine refused.
    #[error(transparent)]
    World(#[from] carom_world::Error),
}

impl Error {
    pub(crate) fn ball(name: &str, problem: impl ToString) -> Self {
        Self::Ball { name: name.into(), problem: problem.to_string() }
    }
}

pub(crate) fn within(name: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<(), Error> {
    let (least, most) = (*range.start(), *range.end());
    if range.contains(&value) { Ok(()) } else { Err(Error::Range { name, least, most, value }) }
}
