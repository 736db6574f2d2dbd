//! What a world has to tell its user: the events of a step, and the totals of all steps.

use crate::{BodyId, Event, EventKind, Impact, Touch, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    events: Vec<Event>,
    /// How many of those are the last step's.
    reported: usize,
    pub impacts: u64,
    /// In seconds, summed over the bodies that the guard has held back.
    pub time_lost: f64,
    /// The touch at which the world has stopped.
    pub contact: Option<Touch>,
    /// A body whose state stopped being finite in this step.
    pub overflowed: Option<u32>,
}

impl Journal {
    #[inline]
    pub fn record(&mut self, event: Event) {
        self.impacts += u64::from(matches!(event.kind, EventKind::Impact(_)));
        self.events.push(event);
    }

    /// Those of the last step.
    pub fn events(&self) -> &[Event] {
        &self.events[..self.reported]
    }

    /// Those that edits have caused since the last step, which the next will report. That a body was put in place at
    /// rest is no event.
    pub fn pending(&self) -> impl Iterator<Item = &Event> {
        self.events[self.reported..].iter().filter(|event| event.kind != EventKind::Rest)
    }

    pub fn set_pending(&mut self, events: Vec<Event>) {
        (self.events, self.reported) = (events, 0);
    }

    /// Drops the last step's events, and the pending impacts of bodies that don't `exist` any more.
    pub fn begin_step(&mut self, exists: impl Fn(BodyId) -> bool) {
        self.events.drain(..std::mem::take(&mut self.reported));
        self.events.retain(|event| match event.kind {
            EventKind::Impact(impact) => exists(impact.touch.a) && exists(impact.touch.b),
            kind => kind != EventKind::Rest,
        });
    }

    pub fn end_step(&mut self) {
        self.reported = self.events.len();
    }
}

/// An impact within a substep, which is reported at the substep's end.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct DeferredImpact(#[serde(with = "ImpactFields")] pub Impact);

/// The public types don't implement serde's traits, since their layout would then be promised for good.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Impact")]
struct ImpactFields {
    #[serde(with = "TouchFields")]
    touch: Touch,
    speed: f64,
    impulse: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Touch")]
struct TouchFields {
    a: BodyId,
    b: BodyId,
    parts: [u32; 2],
    point: Vec3,
    normal: Vec3,
    tile: Option<[u32; 2]>,
}
