//! What a run knows of its billiard table.

use crate::Simulation;
use carom::billiards::{IncidentKind, Outcome, Table};
use serde::Serialize;

/// What the balls did, as `shot` in `carom run --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ShotSummary<'a> {
    /// The ball that was struck, or else the first that was moving at the start.
    pub ball: Option<&'a str>,
    /// The first ball that it hit.
    pub first_hit: Option<&'a str>,
    /// The cushions that it met, in order.
    pub cushions: Vec<&'a str>,
    /// The balls that dropped, in order.
    pub pocketed: Vec<Pot<'a>>,
    /// The balls that went off the table, in order.
    pub off_table: Vec<&'a str>,
    /// The story in words, a sentence a line.
    #[serde(skip)]
    pub story: String,
}

/// A ball that dropped.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Pot<'a> {
    /// The ball's name.
    pub ball: &'a str,
    /// The pocket's.
    pub pocket: &'a str,
    /// In seconds.
    pub time: f64,
}

impl<'a> ShotSummary<'a> {
    pub(super) fn of(outcome: &'a Outcome) -> Self {
        let pots = outcome.incidents().filter(|incident| incident.kind == IncidentKind::Pocket);
        Self {
            ball: outcome.cue_ball(),
            first_hit: outcome.first_hit(),
            cushions: outcome.cue_ball().iter().flat_map(|ball| outcome.cushions(ball)).collect(),
            pocketed: pots.map(|pot| Pot { ball: pot.ball, pocket: pot.other, time: pot.time }).collect(),
            off_table: outcome.off_table().collect(),
            story: outcome.to_string(),
        }
    }
}

impl Simulation {
    /// The billiard table, if the scene has one.
    pub fn table(&self) -> Option<&Table> {
        self.game.as_ref().map(|game| &game.table)
    }

    /// What the balls on the table have done in [`Self::run`].
    pub fn outcome(&self) -> Option<&Outcome> {
        self.game.as_ref()?.outcome.as_ref()
    }

    pub(crate) fn fixture_count(&self) -> usize {
        self.game.as_ref().map_or(0, |game| game.fixtures)
    }
}
