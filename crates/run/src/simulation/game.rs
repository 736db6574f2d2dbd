//! What a run knows of its billiard table.

use crate::Simulation;
use carom::billiards::{IncidentKind, Outcome, Ruling, Table};
use carom_io::Result;
use carom_scene::Scene;
use serde::Serialize;

/// What the balls did, as `shot` in `carom run --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ShotSummary<'a> {
    /// The ball that was struck, or else the first that was moving at the start.
    pub ball: Option<&'a str>,
    /// The first ball that it hit.
    pub first_hit: Option<&'a str>,
    /// The same, or the two balls of a split hit.
    pub first_hits: Vec<&'a str>,
    /// Whether it was a split hit.
    pub tie: bool,
    /// The cushions that it met, in order. A pocket's jaw is not one.
    pub cushions: Vec<&'a str>,
    /// The balls that dropped, in order.
    pub pocketed: Vec<Pot<'a>>,
    /// The balls that went off the table, in order.
    pub off_table: Vec<&'a str>,
    /// Each meeting of any ball with a ball, a cushion or a jaw, in order.
    pub contacts: Vec<BallContact<'a>>,
    /// What the referee made of it, if there is a game.
    #[serde(flatten)]
    pub ruling: Option<RulingSummary>,
    /// Whether the stick had room, if there was a stroke.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cue: Option<CueSummary<'a>>,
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

/// A ball that met something.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct BallContact<'a> {
    /// In seconds.
    pub time: f64,
    /// The ball's name, which is the cue ball's if that is one of two.
    pub ball: &'a str,
    /// `ball`, `cushion` or `jaw`.
    pub kind: &'static str,
    /// The name of the other ball, or of the cushion.
    pub other: &'a str,
}

/// A [`Ruling`], with its fouls as words.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RulingSummary {
    /// It is empty for a fair shot.
    pub fouls: Vec<String>,
    /// What the player scores.
    pub points: u32,
    /// What the other player scores.
    pub penalty: u32,
    /// Whether the same player shoots again in this rack.
    pub continues: bool,
    /// The player who has won, if the shot ends the game.
    pub winner: Option<usize>,
    /// The balls that would go back on their spots.
    pub respotted: Vec<String>,
}

/// Whether a real cue could have played the shot.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct CueSummary<'a> {
    /// Whether nothing is in its way.
    pub playable: bool,
    /// The name of what is.
    pub obstacle: Option<&'a str>,
    /// In degrees: the least elevation that clears everything, if any does.
    pub least_elevation: Option<f64>,
}

impl From<Ruling> for RulingSummary {
    fn from(Ruling { fouls, points, penalty, continues, winner, respotted, .. }: Ruling) -> Self {
        Self { fouls: fouls.iter().map(ToString::to_string).collect(), points, penalty, continues, winner, respotted }
    }
}

impl<'a> ShotSummary<'a> {
    /// Of an outcome, and of the ruling on it if there is one.
    pub fn new(outcome: &'a Outcome, ruling: Option<Ruling>) -> Self {
        let pots = outcome.incidents().filter(|incident| incident.kind == IncidentKind::Pocket);
        let contacts = outcome.incidents().filter_map(|it| {
            let kind = match it.kind {
                IncidentKind::Ball => "ball",
                IncidentKind::Cushion => {
                    if it.jaw {
                        "jaw"
                    } else {
                        "cushion"
                    }
                }
                _ => return None,
            };
            Some(BallContact { time: it.time, ball: it.ball, kind, other: it.other })
        });
        let first_hits = Vec::from_iter(outcome.first_hits());
        Self {
            ball: outcome.cue_ball(),
            first_hit: outcome.first_hit(),
            tie: first_hits.len() > 1,
            first_hits,
            cushions: outcome.cue_ball().iter().flat_map(|ball| outcome.cushions(ball)).collect(),
            pocketed: pots.map(|pot| Pot { ball: pot.ball, pocket: pot.other, time: pot.time }).collect(),
            off_table: outcome.off_table().collect(),
            contacts: contacts.collect(),
            story: ruling.as_ref().map_or_else(|| outcome.to_string(), |ruling| format!("{outcome}{ruling}\n")),
            ruling: ruling.map(Into::into),
            cue: None,
        }
    }
}

impl Simulation {
    /// What the balls have done, if there is a table.
    pub fn shot(&self) -> Option<ShotSummary<'_>> {
        let mut shot = ShotSummary::new(self.outcome()?, self.ruling());
        shot.cue = self.game.as_ref()?.clearance.as_ref().map(|room| CueSummary {
            playable: room.obstacle.is_none(),
            obstacle: room.obstacle.as_deref(),
            least_elevation: room.least_elevation,
        });
        if let Some(CueSummary { obstacle: Some(obstacle), least_elevation, .. }) = shot.cue {
            // It is rounded up, so that the figure can be used.
            let remedy = |least: f64| format!("it clears at {} degrees", (10.0 * least).ceil() / 10.0);
            let remedy = least_elevation.map_or_else(|| "no elevation clears it".into(), remedy);
            shot.story += &format!("a real cue would meet {obstacle}; {remedy}\n");
        }
        Some(shot)
    }

    /// The ruling on what the balls have done, if there is a game.
    pub fn ruling(&self) -> Option<Ruling> {
        Some(self.game.as_ref()?.referee.as_ref()?.rule(self.outcome()?, &self.world))
    }

    /// It takes longer than most shots do, so a batch goes without.
    pub(super) fn measure_cue(&mut self, scene: &Scene) -> Result<()> {
        if let Some(game) = &mut self.game
            && let Some(ball) = game.outcome.as_ref().and_then(Outcome::cue_ball)
        {
            game.clearance = scene.cue_clearance(&self.world, ball)?;
        }
        Ok(())
    }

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
