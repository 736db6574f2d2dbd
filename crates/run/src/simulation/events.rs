//! Events, with names for the bodies in them.

use crate::Simulation;
use carom::{BodyId, Event, EventKind, Touch};
use serde::Serialize;
use std::borrow::Cow;

/// One line of `--events`. It serializes with only the keys that its type has.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NamedEvent<'a> {
    /// In seconds.
    pub time: f64,
    /// `impact`, `enter`, `exit`, `roll`, `rest`, `pocket`, `off_table`, `crush`, `break` or `stall`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// Who it happened to, and where.
    #[serde(flatten)]
    pub meeting: Meeting<'a>,
    /// Of an impact's approach, in m/s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<f64>,
    /// Of an impact, along its normal, in N s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impulse: Option<f64>,
    /// The name of the pocket.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pocket: Option<&'a str>,
    /// The name of the joint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joint: Option<Cow<'a, str>>,
}

/// The body or the two bodies of an event, and where they meet if they do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Meeting<'a> {
    /// The first body, or the sensor.
    pub a: &'a str,
    /// The other body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub b: Option<&'a str>,
    /// The part of `a`, if it is a named part of a compound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part_a: Option<&'a str>,
    /// The part of `b`, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part_b: Option<&'a str>,
    /// In world axes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub point: Option<[f64; 3]>,
    /// From `a` to `b`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normal: Option<[f64; 3]>,
    /// The row and the column, on a tile map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile: Option<[u32; 2]>,
}

impl Simulation {
    /// An event of this world, by names. `None` for a kind that the results have no type for.
    pub fn named(&self, event: &Event) -> Option<NamedEvent<'_>> {
        let alone = Meeting { a: self.name(event.a), ..Meeting::default() };
        let plain = |kind, meeting| NamedEvent {
            time: event.time,
            kind,
            meeting,
            speed: None,
            impulse: None,
            pocket: None,
            joint: None,
        };
        let name = |joint| self.world.joint(joint).ok().map(|joint| joint.name());
        Some(match event.kind {
            EventKind::Impact(impact) => NamedEvent {
                speed: Some(impact.speed),
                impulse: Some(impact.impulse),
                ..plain("impact", self.meeting(&impact.touch))
            },
            EventKind::Enter { b, parts, .. } => plain("enter", self.pair([event.a, b], parts)),
            EventKind::Exit { b, parts, .. } => plain("exit", self.pair([event.a, b], parts)),
            EventKind::Roll => plain("roll", alone),
            EventKind::Rest => plain("rest", alone),
            EventKind::Pocket { pocket, .. } => {
                NamedEvent { pocket: Some(self.name(pocket)), ..plain("pocket", alone) }
            }
            EventKind::OffTable => plain("off_table", alone),
            EventKind::Crush { b, .. } => plain("crush", Meeting { b: Some(self.name(b)), ..alone }),
            EventKind::Break { joint, .. } => NamedEvent { joint: name(joint), ..plain("break", alone) },
            EventKind::Stall { joint, .. } => NamedEvent { joint: name(joint), ..plain("stall", alone) },
            _ => return None,
        })
    }

    pub(super) fn meeting(&self, touch: &Touch) -> Meeting<'_> {
        let (point, normal) = (Some(touch.point.into()), Some(touch.normal.into()));
        Meeting { point, normal, tile: touch.tile, ..self.pair([touch.a, touch.b], touch.parts) }
    }

    fn pair(&self, [a, b]: [BodyId; 2], parts: [u32; 2]) -> Meeting<'_> {
        let part = |id, part: u32| self.actor(id)?.parts.as_ref()?.get(part as usize)?.name.as_deref();
        let (part_a, part_b) = (part(a, parts[0]), part(b, parts[1]));
        Meeting { a: self.name(a), b: Some(self.name(b)), part_a, part_b, ..Meeting::default() }
    }
}
