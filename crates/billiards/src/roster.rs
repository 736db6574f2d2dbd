//! Which body of a world is which ball, cushion or pocket.

use crate::plan::{Layout, Point};
use crate::{Error, Table};
use carom_world::{BodyId, Settings, Status, World};
use smol_str::SmolStr;
use std::ops::Range;

/// What never changes about a position. Its bodies are the world's first.
#[derive(Debug)]
pub(crate) struct Roster {
    pub table: Table,
    pub settings: Settings,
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
        self.place_of(body).is_some()
    }

    /// Where among the balls this body is.
    pub fn place_of(&self, body: BodyId) -> Option<usize> {
        let place = body.index().checked_sub(self.names.len() - self.balls.len())?;
        (self.balls.get(place)?.id == body).then_some(place)
    }

    pub fn place_named(&self, name: &str) -> Result<usize, Error> {
        self.balls.iter().position(|ball| self.name(ball.id) == name).ok_or_else(|| Error::NoSuchBall(name.into()))
    }

    pub fn ball(&self, name: &str) -> Result<Member, Error> {
        Ok(self.balls[self.place_named(name)?])
    }

    pub fn ball_name(&self, place: usize) -> &str {
        self.name(self.balls[place].id)
    }

    pub fn layout(&self, world: &World) -> Layout {
        Layout(self.balls.iter().map(|ball| Some((ball.location(world)?, ball.radius))).collect())
    }
}

impl Member {
    /// The point of the cloth that it is over, unless it has left play.
    pub fn location(&self, world: &World) -> Option<Point> {
        let state = world.body(self.id).ok()?.state();
        matches!(state.status, Status::Moving | Status::Resting).then(|| state.pose.position.xy().into())
    }
}
