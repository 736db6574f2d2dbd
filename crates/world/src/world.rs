//! The world, and its step.

use crate::agenda::{Agenda, Due, Task};
use crate::cast::{Cast, Stage};
use crate::costs::Stopwatch;
use crate::course::{Course, Regime};
use crate::error::{LARGEST, not_negative, require};
use crate::group::Groups;
use crate::history::History;
use crate::hook::Hook;
use crate::model::Model;
use crate::{Error, Event, EventKind, Kind, Meeting, Settings, Touch};
use carom_broadphase::SweepAndPrune;
use carom_solver::Solver;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Bodies, and the time that they have reached.
///
/// Nothing depends on how time is cut into steps: any steps that add up to the same time give the same bits. A clone
/// shares the shapes, and is cheap enough to make for each trial of a search.
#[derive(Clone)]
pub struct World {
    pub(crate) model: Arc<Model>,
    pub(crate) cast: Cast,
    pub(crate) groups: Groups,
    pub(crate) agenda: Agenda,
    pub(crate) ledger: Ledger,
    pub(crate) boxes: SweepAndPrune,
    pub(crate) events: Vec<Event>,
    pub(crate) history: History,
    pub(crate) hook: Option<Hook>,
    pub(crate) stopwatch: Stopwatch,
    pub(crate) scratch: Scratch,
}

/// Why a step ended early.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stop {
    /// Nothing moves. See [`Settings::stop_at_rest`].
    Rest,
    /// Two bodies touch. See [`Settings::stop_at_contact`].
    Contact(Touch),
}

/// The world's totals, and the work that waits for the next step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    pub impacts: u64,
    pub time_lost: f64,
    /// How many bodies are not resting.
    pub moving: u32,
    /// A snapshot has it in its lasting part.
    #[serde(skip)]
    pub contact: Option<Touch>,
    /// The end of the step in hand.
    pub target: f64,
    /// Bodies that have been put in place since the last step.
    pub newcomers: Vec<u32>,
    pub torques: Vec<(u32, crate::Vec3)>,
}

/// Memory that is used again and again. A clone starts with none.
#[derive(Default)]
pub(crate) struct Scratch {
    pub solver: Solver,
    /// For repairs, while the first still holds the substep's impulses.
    pub mender: Solver,
    pub found: Vec<u32>,
    pub anchors: Vec<u32>,
    pub sets: crate::sets::Sets,
    pub calm: Vec<bool>,
    /// The members and the links of the group that is taking a substep.
    pub ranks: crate::group::Ranks,
    pub notes: Vec<crate::group::Note>,
    /// Bodies that are joining a group, or leaving it.
    pub migrants: Vec<u32>,
    /// Each member's body, by slot.
    pub roll: Vec<u32>,
    /// The slots of members that are linked, but not in contact.
    pub apart: Vec<[u32; 2]>,
    /// A body that stopped being finite in this step.
    pub overflowed: Option<u32>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::of(Model::new(Settings::default()))
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("World")
            .field("time", &self.time())
            .field("bodies", &self.bodies().count())
            .finish_non_exhaustive()
    }
}

impl World {
    /// An empty world at time 0.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self::of(Model::new(settings)))
    }

    pub(crate) fn of(model: Model) -> Self {
        let (cast, groups, agenda, ledger, boxes, events, history, hook, stopwatch, scratch) = Default::default();
        Self { model: Arc::new(model), cast, groups, agenda, ledger, boxes, events, history, hook, stopwatch, scratch }
    }

    /// Moves on by `dt` seconds, which may be of any size and differ from step to step.
    pub fn step(&mut self, dt: f64) -> Result<(), Error> {
        self.step_to(self.time() + not_negative("dt", dt)?)
    }

    /// Moves on to a time, in seconds. The step ends early if the world [stops](Self::stopped).
    pub fn step_to(&mut self, time: f64) -> Result<(), Error> {
        self.step_while(time, || true)
    }

    /// As [`Self::step_to`], but asks `go_on` every so often and ends the step early if it says no. That changes no
    /// later result, so it suits a deadline or a cancel button.
    pub fn step_while(&mut self, time: f64, mut go_on: impl FnMut() -> bool) -> Result<(), Error> {
        require(time >= self.time() && time <= LARGEST, "the time to step to", "finite and not in the past", time)?;
        self.prepare()?;
        self.begin_step(time);
        let mut work = 0;
        while self.ledger.contact.is_none() {
            // A substep that would begin at the very end waits, since the caller may yet change what it starts from.
            let time = if self.stopped().is_some() { self.cast.time } else { time };
            let wanted = |due: &Due| due.time < time || due.time == time && due.task != Task::Substep;
            let Some(due) = self.agenda.pop_if(wanted) else {
                self.cast.time = time;
                break;
            };
            if self.is_valid(&due) {
                self.cast.time = due.time;
                self.perform(due);
                work += if due.task == Task::Substep { 64 } else { 1 };
            }
            if let Some(body) = self.scratch.overflowed.take() {
                return Err(Error::NotFinite { body: self.model.name(body).into(), time: self.time() });
            }
            if work >= 256 {
                work = 0;
                self.tidy_agenda(false);
                if !go_on() {
                    break;
                }
            }
        }
        self.stopwatch.charge(|costs| &mut costs.events);
        Ok(())
    }

    fn begin_step(&mut self, target: f64) {
        self.stopwatch.lap = self.stopwatch.lap.map(|_| std::time::Instant::now());
        self.events.clear();
        self.tidy_agenda(false);
        self.history.restart(self.cast.time);
        self.ledger.target = target;
        // A torque gives its body a new course, which would void what admitting it has found.
        while !self.ledger.torques.is_empty()
            && let Some(due) = self.agenda.pop_if(|due| due.time == self.cast.time && due.task <= Task::Leave)
        {
            if self.is_valid(&due) {
                self.perform(due);
            }
        }
        self.apply_torques(target - self.cast.time);
        self.look_to_end_of_step();
    }

    #[inline]
    fn perform(&mut self, due: Due) {
        match due.task {
            Task::Enter => self.enter(due.about),
            Task::Leave => self.leave(due.about),
            Task::Touch => self.collide(due),
            Task::Resume => self.predict(due.about),
            Task::Renew => self.renew(due.about[0]),
            Task::Substep => self.substep(due.about[0]),
        }
    }

    #[inline]
    pub(crate) fn is_valid(&self, due: &Due) -> bool {
        is_valid(self.stage(), &self.groups, due)
    }

    pub(crate) fn tidy_agenda(&mut self, now: bool) {
        let Self { agenda, model, cast, groups, .. } = self;
        agenda.tidy(now, |due| is_valid(Stage { model, cast }, groups, due));
    }

    /// Has `hook` called for each contact just before it first acts, to drop it or to change its material. Calls come
    /// one at a time, in an order that depends only on the scene. A snapshot doesn't save the hook.
    pub fn set_hook(&mut self, hook: impl Fn(&mut Meeting) + Send + Sync + 'static) {
        self.hook = Some(Arc::new(hook));
    }

    /// Takes the hook away.
    pub fn clear_hook(&mut self) {
        self.hook = None;
    }

    /// Changes [`Settings::history`], from the next step on.
    pub fn set_history(&mut self, history: bool) {
        Arc::make_mut(&mut self.model).settings.history = history;
    }

    #[inline]
    pub(crate) fn stage(&self) -> Stage<'_> {
        Stage { model: &self.model, cast: &self.cast }
    }

    #[inline]
    pub(crate) fn report(&mut self, body: u32, kind: EventKind) {
        self.ledger.impacts += u64::from(matches!(kind, EventKind::Impact(_)));
        self.events.push(Event { time: self.cast.time, a: self.model.id(body), kind });
    }

    /// Gives a body a new course from now. None of it is checked yet, and what was foreseen on the old one is void.
    #[inline]
    pub(crate) fn set_course(&mut self, body: u32, course: Course) {
        let live = &mut self.cast.bodies[body as usize];
        if self.model.settings.history {
            self.history.record(body, &live.course);
        }
        if !live.set_course(self.model.body(body), course, self.cast.time) {
            self.scratch.overflowed = Some(body);
        }
        let course = &live.course;
        if !course.is_solved() {
            let resting = course.is_still();
            self.set_resting(body, resting);
        }
    }

    #[inline]
    pub(crate) fn set_resting(&mut self, body: u32, resting: bool) {
        let live = self.cast.body_mut(body);
        if std::mem::replace(&mut live.resting, resting) != resting {
            let in_play = !matches!(live.course.regime, Regime::Out(_));
            self.ledger.moving = if resting { self.ledger.moving - 1 } else { self.ledger.moving + 1 };
            if resting && in_play && self.model.body(body).traits.kind == Kind::Dynamic {
                self.report(body, EventKind::Rest);
            }
        }
    }
}

#[inline]
fn is_valid(stage: Stage, groups: &Groups, due: &Due) -> bool {
    let version = |body: u32| stage.cast.body(body).version;
    match due.task {
        Task::Substep => groups[due.about[0]].version == due.versions[0],
        Task::Renew => version(due.about[0]) == due.versions[0] && stage.cast.body(due.about[0]).until == due.time,
        _ => stage.model.bodies_of(due.about).map(version) == due.versions,
    }
}
