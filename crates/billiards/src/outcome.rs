//! What happened in a shot.

use crate::frame::FIRST_JAW_PART;
use crate::plan::Point;
use crate::roster::Roster;
use carom_world::{BodyId, EventKind, Touch, World};
use smol_str::SmolStr;
use std::sync::Arc;

/// In seconds: two hits that are closer than this are a tie. A real contact lasts twenty times as long.
const TIE: f64 = 1e-5;
/// In metres: a ball that is higher than this above the cloth is in the air.
const ALOFT: f64 = 5e-4;

/// What the balls did in one shot. It prints as the story of the shot.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) roster: Arc<Roster>,
    pub(crate) cue: Option<BodyId>,
    began: f64,
    ended: f64,
    pub(crate) notes: Vec<Note>,
    /// The pockets and the cushions that aren't the table's own.
    strangers: Vec<(BodyId, SmolStr)>,
    /// The ends of each stretch that the cue ball flew before it hit a ball.
    pub(crate) flights: Vec<[Point; 2]>,
    /// Where it last met anything. `None` once it has hit a ball.
    takeoff: Option<Point>,
}

/// An [`Incident`], by handles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Note {
    /// In seconds since the shot began.
    pub time: f64,
    pub ball: BodyId,
    pub kind: IncidentKind,
    /// The ball itself if there is no other.
    pub other: BodyId,
    pub jaw: bool,
    /// Where the ball was, if it met something.
    pub location: Point,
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
    /// Whether it met a cushion at a pocket's jaw or back, and not along its nose.
    pub jaw: bool,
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
    /// `cue` is the ball that is struck, with its location.
    pub(crate) fn new(roster: Arc<Roster>, cue: Option<(BodyId, Point)>, began: f64) -> Self {
        let ((cue, takeoff), (notes, strangers, flights)) = (cue.unzip(), Default::default());
        Self { roster, cue, began, ended: began, notes, strangers, flights, takeoff }
    }

    /// Takes a body that has been added to the world for a cushion.
    pub(crate) fn count_as_cushion(&mut self, body: BodyId, name: &str) {
        self.strangers.push((body, name.into()));
    }

    /// Takes note of the world's last step. It is for a shot that is stepped by hand, once after each step.
    pub fn record(&mut self, world: &World) {
        self.ended = world.time();
        self.notes.reserve(world.events().len());
        for event in world.events() {
            let (time, ball) = (event.time - self.began, event.a);
            let left = |kind, other| Note { time, ball, kind, other, jaw: false, location: [0.0; 2] };
            match event.kind {
                EventKind::Impact(impact) => self.note_impact(time, &impact.touch),
                EventKind::Pocket { pocket, .. } if self.roster.is_ball(ball) => {
                    if self.name(pocket).is_empty() {
                        self.strangers.extend(world.body(pocket).map(|body| (pocket, body.name().into())));
                    }
                    self.notes.push(left(IncidentKind::Pocket, pocket));
                }
                EventKind::OffTable if self.roster.is_ball(ball) => self.notes.push(left(IncidentKind::OffTable, ball)),
                _ => {}
            }
        }
    }

    fn note_impact(&mut self, time: f64, &Touch { a, b, parts, point, normal, .. }: &Touch) {
        let roster = &*self.roster;
        let (ball, other, outward) =
            if Some(b) == self.cue || !roster.is_ball(a) { (b, a, normal) } else { (a, b, -normal) };
        let Some(place) = roster.place_of(ball) else { return };
        let (radius, is_rail) = (roster.balls[place].radius, roster.cushions.contains(&other.index()));
        let center = point + outward * radius;
        let kind = match roster.is_ball(other) {
            true => Some(IncidentKind::Ball),
            false => (is_rail || self.strangers.iter().any(|it| it.0 == other)).then_some(IncidentKind::Cushion),
        };
        let (location, jaw) = (center.xy().into(), is_rail && parts[0] >= FIRST_JAW_PART);
        self.notes.extend(kind.map(|kind| Note { time, ball, kind, other, jaw, location }));
        if let Some(takeoff) = self.takeoff.filter(|_| Some(ball) == self.cue) {
            // The cloth is the world's first body.
            if other.index() == 0 || center.z > radius + ALOFT {
                self.flights.push([takeoff, location]);
            }
            self.takeoff = (kind != Some(IncidentKind::Ball)).then_some(location);
        }
    }

    pub(crate) fn name(&self, body: BodyId) -> &str {
        let stranger = || self.strangers.iter().find(|it| it.0 == body).map(|it| &it.1);
        self.roster.names.get(body.index()).or_else(stranger).map_or("", SmolStr::as_str)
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

    fn incident(&self, &Note { time, ball, kind, other, jaw, .. }: &Note) -> Incident<'_> {
        Incident { time, ball: self.name(ball), kind, other: if other == ball { "" } else { self.name(other) }, jaw }
    }

    fn of_kind(&self, kind: IncidentKind) -> impl Iterator<Item = Incident<'_>> {
        self.notes.iter().filter(move |note| note.kind == kind).map(|note| self.incident(note))
    }

    /// The first ball that the cue ball hit. Of two that tie, it is the first of [`Self::first_hits`].
    pub fn first_hit(&self) -> Option<&str> {
        self.first_hits().next()
    }

    /// The balls that the cue ball hit first. There are two after a split hit, when it met both within 10 µs.
    pub fn first_hits(&self) -> impl Iterator<Item = &str> {
        self.first_notes().map(|note| self.name(note.other))
    }

    pub(crate) fn first_notes(&self) -> impl Iterator<Item = &Note> {
        let hits = self.notes.iter().filter(|note| note.kind == IncidentKind::Ball && Some(note.ball) == self.cue);
        let end = hits.clone().next().map_or(0.0, |first| first.time + TIE);
        let tied = hits.take_while(move |note| note.time <= end).enumerate();
        let earlier = tied.clone();
        // One ball may be met several times in an instant.
        let is_new =
            move |(count, note): &(usize, &Note)| earlier.clone().take(*count).all(|it| it.1.other != note.other);
        tied.filter(is_new).map(|(_, note)| note)
    }

    /// The cushions that a ball met, in order. A pocket's jaw is not one.
    pub fn cushions<'a>(&'a self, ball: &str) -> impl Iterator<Item = &'a str> {
        self.of_kind(IncidentKind::Cushion).filter(move |hit| hit.ball == ball && !hit.jaw).map(|hit| hit.other)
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
