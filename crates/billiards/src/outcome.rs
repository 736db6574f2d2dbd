//! What happened in a shot.

use crate::roster::Roster;
use carom_world::{BodyId, EventKind, World};
use std::sync::Arc;

/// What the balls did in one shot. It prints as the story of the shot.
#[derive(Clone, Debug)]
pub struct Outcome {
    roster: Arc<Roster>,
    cue: Option<BodyId>,
    began: f64,
    ended: f64,
    /// The seconds since `began`, a ball, what it did, and to which other body, or itself if there is none.
    notes: Vec<(f64, BodyId, IncidentKind, BodyId)>,
}

/// One thing that a referee would note.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Incident<'a> {
    /// In seconds since the shot began.
    pub time: f64,
    /// The ball's name. Of two that meet, it is the cue ball if that is one of them.
    pub ball: &'a str,
    /// What the ball did.
    pub kind: IncidentKind,
    /// The name of the other ball, the cushion or the pocket. Empty for a ball that went off the table.
    pub other: &'a str,
}

/// What the ball of an [`Incident`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IncidentKind {
    /// It met another ball.
    Ball,
    /// It met a cushion, or one of its jaws.
    Cushion,
    /// It dropped into a pocket.
    Pocket,
    /// It went off the table.
    OffTable,
}

impl Outcome {
    pub(crate) fn new(roster: Arc<Roster>, cue: Option<BodyId>, began: f64) -> Self {
        Self { roster, cue, began, ended: began, notes: Vec::new() }
    }

    /// Takes note of the world's last step. It is for a shot that is stepped by hand, once after each step.
    pub fn record(&mut self, world: &World) {
        let roster = &*self.roster;
        self.ended = world.time();
        self.notes.reserve(world.events().len());
        for event in world.events() {
            let (ball, kind, other) = match event.kind {
                EventKind::Impact(impact) => match (impact.touch.a, impact.touch.b) {
                    (a, b) if roster.cushions.contains(&a.index()) => (b, IncidentKind::Cushion, a),
                    (a, b) if Some(b) == self.cue && roster.is_ball(a) => (b, IncidentKind::Ball, a),
                    (a, b) if roster.is_ball(b) => (a, IncidentKind::Ball, b),
                    _ => continue,
                },
                EventKind::Pocket { pocket, .. } if pocket.index() < roster.names.len() => {
                    (event.a, IncidentKind::Pocket, pocket)
                }
                EventKind::OffTable => (event.a, IncidentKind::OffTable, event.a),
                _ => continue,
            };
            if roster.is_ball(ball) {
                self.notes.push((event.time - self.began, ball, kind, other));
            }
        }
    }

    pub(crate) fn has_pockets(&self) -> bool {
        self.roster.table.has_pockets()
    }

    /// How long the shot took, in seconds.
    pub fn duration(&self) -> f64 {
        self.ended - self.began
    }

    /// The name of the ball that was struck.
    pub fn cue_ball(&self) -> Option<&str> {
        self.cue.map(|ball| self.roster.name(ball))
    }

    /// Everything that happened, in order.
    pub fn incidents(&self) -> impl Iterator<Item = Incident<'_>> {
        self.notes.iter().map(|note| self.incident(note))
    }

    fn incident(&self, &(time, ball, kind, other): &(f64, BodyId, IncidentKind, BodyId)) -> Incident<'_> {
        let other = if other == ball { "" } else { self.roster.name(other) };
        Incident { time, ball: self.roster.name(ball), kind, other }
    }

    fn of_kind(&self, kind: IncidentKind) -> impl Iterator<Item = Incident<'_>> {
        self.notes.iter().filter(move |note| note.2 == kind).map(|note| self.incident(note))
    }

    /// The first ball that the cue ball hit.
    pub fn first_hit(&self) -> Option<&str> {
        self.of_kind(IncidentKind::Ball).find(|hit| Some(hit.ball) == self.cue_ball()).map(|hit| hit.other)
    }

    /// The cushions that a ball met, in order.
    pub fn cushions<'a>(&'a self, ball: &str) -> impl Iterator<Item = &'a str> {
        self.of_kind(IncidentKind::Cushion).filter(move |hit| hit.ball == ball).map(|hit| hit.other)
    }

    /// Each ball that dropped, with its pocket, in order.
    pub fn pocketed(&self) -> impl Iterator<Item = (&str, &str)> {
        self.of_kind(IncidentKind::Pocket).map(|drop| (drop.ball, drop.other))
    }

    /// Each ball that went off the table, in order.
    pub fn off_table(&self) -> impl Iterator<Item = &str> {
        self.of_kind(IncidentKind::OffTable).map(|loss| loss.ball)
    }
}
