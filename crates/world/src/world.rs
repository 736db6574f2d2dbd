//! The world, and its step.

use crate::contact::Hook;
use crate::costs::Stopwatch;
use crate::error::{LARGEST, not_negative, require};
use crate::events::{Predictor, is_valid};
use crate::impact::Impacts;
use crate::island::Islands;
use crate::model::Model;
use crate::queue::{EventQueue, QueuedEvent, Task};
use crate::state::{State, View};
use crate::substep::{Substep, Workspace};
use crate::tuning::events::EVENTS_BETWEEN_CHECKS;
use crate::validate::validate;
use crate::{Error, Meeting, Settings, Touch};
use carom_broadphase::SweepAndPrune;
use std::sync::Arc;

/// Bodies, and the time that they have reached.
///
/// Nothing depends on how time is cut into steps: any steps that add up to the same time give the same bits. A clone
/// shares the shapes, and is cheap enough to make for each trial of a search.
#[derive(Clone)]
pub struct World {
    pub(crate) model: Arc<Model>,
    pub(crate) state: State,
    pub(crate) islands: Islands,
    pub(crate) queue: EventQueue,
    pub(crate) broadphase: SweepAndPrune,
    pub(crate) stopwatch: Stopwatch,
    pub(crate) workspace: Workspace,
    /// Working memory for the broadphase's answers.
    found: Vec<u32>,
    hook: Option<Hook>,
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
        let (state, islands, queue, broadphase, stopwatch, workspace, found, hook) = Default::default();
        Self { model: Arc::new(model), state, islands, queue, broadphase, stopwatch, workspace, found, hook }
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
        self.run_to(time, &mut go_on)
    }

    /// It isn't generic, so that it is compiled once, and as this crate is optimised.
    fn run_to(&mut self, time: f64, go_on: &mut dyn FnMut() -> bool) -> Result<(), Error> {
        require(time >= self.time() && time <= LARGEST, "the time to step to", "finite and not in the past", time)?;
        self.prepare()?;
        self.begin_step(time);
        let outcome = self.handle_events(go_on);
        self.state.journal.end_step();
        self.stopwatch.charge(|costs| &mut costs.events);
        if cfg!(debug_assertions) {
            validate(self.view(), &self.islands, &self.queue, &self.broadphase);
        }
        outcome
    }

    /// Handles the events that are due in this step, in order of time.
    fn handle_events(&mut self, go_on: &mut dyn FnMut() -> bool) -> Result<(), Error> {
        let mut unchecked = 0;
        while !self.state.interrupt.is_due()
            && let Some(event) = self.next_event()
        {
            self.handle(event);
            if !self.state.breaking.is_empty() {
                self.break_joints();
            }
            if let Some(body) = self.state.journal.overflowed.take() {
                return Err(Error::NotFinite { body: self.model.name(body).into(), time: self.time() });
            }
            unchecked += 1;
            if unchecked == EVENTS_BETWEEN_CHECKS || event.task == Task::Substep {
                unchecked = 0;
                self.compact_queue();
                if !go_on() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Takes the step's next valid event from the queue, and sets the clock to it. With none left, the clock goes to the
    /// end of the step, unless the world has stopped.
    #[inline]
    fn next_event(&mut self) -> Option<QueuedEvent> {
        while self.state.journal.contact.is_none() {
            let end = if self.stopped().is_some() { self.state.time } else { self.state.step_end };
            // A substep that would begin at the very end waits, since the caller may yet change what it starts from.
            let is_due = |event: &QueuedEvent| event.time < end || event.time == end && event.task != Task::Substep;
            let Some(event) = self.queue.pop_if(is_due) else {
                self.state.time = end;
                break;
            };
            if is_valid(self.view(), &self.islands, &event) {
                self.state.time = event.time;
                return Some(event);
            }
        }
        None
    }

    #[inline]
    fn handle(&mut self, event: QueuedEvent) {
        let Self { model, state, islands, queue, broadphase, found, workspace, stopwatch, hook } = self;
        let (mut predictor, hook) = (Predictor { model, state, islands, queue, broadphase, found }, hook.as_ref());
        match event.task {
            Task::Enter => predictor.enter(event.about),
            Task::Leave => predictor.leave(event.about),
            Task::Tumble => predictor.tumble(event.about[0]),
            Task::Resume => _ = predictor.predict(event.about),
            Task::Renew => predictor.renew(event.about[0]),
            Task::Substep if !predictor.islands[event.about[0]].jolted => {
                Substep { predictor, workspace, hook, stopwatch, index: event.about[0] }.run()
            }
            Task::Touch | Task::Substep => {
                let Workspace { solver, island: scratch, sets, .. } = workspace;
                let mut impacts = Impacts { predictor, hook, solver, scratch, sets };
                if event.task == Task::Touch {
                    impacts.resolve_instant(event)
                } else {
                    impacts.resolve_jolt(event.about[0])
                }
            }
        }
    }

    fn begin_step(&mut self, end: f64) {
        self.stopwatch.restart_lap();
        self.state.journal.begin_step(|id| self.model.id(id.index) == id);
        self.compact_queue();
        self.state.history.restart(self.state.time);
        self.state.step_end = end;
        self.predictor().look_to_end_of_step();
    }

    fn compact_queue(&mut self) {
        self.queue.compact(|event| is_valid(self.state.view(&self.model), &self.islands, event));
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
    pub(crate) fn view(&self) -> View<'_> {
        self.state.view(&self.model)
    }

    pub(crate) fn predictor(&mut self) -> Predictor<'_> {
        let Self { model, state, islands, queue, broadphase, found, .. } = self;
        Predictor { model, state, islands, queue, broadphase, found }
    }
}
