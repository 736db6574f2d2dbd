//! Which body of a world is which ball, cushion or pocket.

use crate::{Error, Table};
use carom_world::BodyId;
use smol_str::SmolStr;
use std::ops::Range;

/// What never changes about a position. Its bodies are the world's first.
#[derive(Debug)]
pub(crate) struct Roster {
    pub table: Table,
    /// By the index of each body.
    pub names: Vec<SmolStr>,
    /// The indices of the cushions' bodies.
    pub cushions: Range<usize>,
    /// These are the last of the bodies.
    pub balls: Vec<Member>,
}

/// One ball.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub id: BodyId,
    pub radius: f64,
    pub mass: f64,
}

impl Roster {
    pub fn name(&self, body: BodyId) -> &str {
        &self.names[body.index()]
    }

    pub fn is_ball(&self, body: BodyId) -> bool {
        let place = body.index().checked_sub(self.names.len() - self.balls.len());
        place.and_then(|place| self.balls.get(place)).is_some_and(|ball| ball.id == body)
    }

    pub fn ball(&self, name: &str) -> Result<Member, Error> {
        let found = self.balls.iter().find(|ball| self.name(ball.id) == name);
        found.copied().ok_or_else(|| Error::NoSuchBall(name.into()))
    }
}
