//! What changes about a world's bodies: their trajectories, and what has been reported of them.

mod body;
mod event;
mod flight;
mod history;
mod joint;
mod journal;
mod ledger;
mod pair_set;
mod rolling;
mod trajectory;
mod view;

pub(crate) use body::{IslandIndex, MotionState};
pub use event::{Event, EventKind, Impact, Touch, Warning};
pub(crate) use flight::fly;
pub(crate) use joint::JointMemory;
pub(crate) use journal::DeferredImpact;
pub use ledger::Ledger;
pub(crate) use rolling::{Phase, Rolling, SupportPlane};
pub(crate) use trajectory::{Fate, Mode, Trajectory, placed, turn_between, twist_of, with_twist};
pub(crate) use view::{View, who_yields};

use crate::model::{Model, Pair, Relation};
use crate::{Kind, Pose, Vec3};
use carom_geometry::Motion;
use carom_narrowphase::Interrupt;
use history::History;
use journal::Journal;
use pair_set::PairSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub time: f64,
    /// The time that the present step is to reach.
    pub step_end: f64,
    pub bodies: Vec<MotionState>,
    /// How many bodies are not resting.
    pub moving: u32,
    /// Colliders that are let through each other until they are clear: a sensor and what is in it, a crushed body and
    /// its press, or a contact that the hook dropped.
    pub passing: PairSet,
    /// Bodies that were put in place overlapping, or touching when they would stop on contact.
    pub began_touching: PairSet,
    /// Bodies that have been put in place since the last step.
    pub newcomers: Vec<u32>,
    /// By body, in N m.
    pub torques: BTreeMap<u32, Vec3>,
    /// By body: the keyframes that it has yet to reach.
    pub paths: BTreeMap<u32, VecDeque<(f64, Pose)>>,
    pub joints: Vec<JointMemory>,
    /// Bodies whose joints or torques have changed since the last step, and that may need to be put into an island.
    pub untied: Vec<u32>,
    /// Joints that are to break once the present event has been handled.
    pub breaking: Vec<u32>,
    /// The highest version that a removed body reached. A new body starts from it, so that no queued event of the old
    /// one can be taken for its own.
    pub retired_version: u32,
    pub ledger: Ledger,
    /// A snapshot has what it needs of this in its lasting part.
    #[serde(skip)]
    pub journal: Journal,
    #[serde(skip)]
    pub history: History,
    /// What can make the present step give up its work.
    #[serde(skip)]
    pub interrupt: Interrupt,
}

impl State {
    #[inline]
    pub fn view<'a>(&'a self, model: &'a Model) -> View<'a> {
        View { model, state: self }
    }

    #[inline]
    pub fn body(&self, body: u32) -> &MotionState {
        &self.bodies[body as usize]
    }

    #[inline]
    pub fn body_mut(&mut self, body: u32) -> &mut MotionState {
        &mut self.bodies[body as usize]
    }

    /// Reports that something happens to a body now.
    #[inline]
    pub fn report(&mut self, model: &Model, body: u32, kind: EventKind) {
        self.journal.record(Event { time: self.time, a: model.id(body), kind });
    }

    /// Gives a body a new trajectory from now. None of it is checked yet, and what was predicted on the old one is void.
    #[inline]
    pub fn set_trajectory(&mut self, model: &Model, body: u32, trajectory: Trajectory) {
        let motion_state = &mut self.bodies[body as usize];
        if model.settings.history {
            self.history.record(body, &motion_state.trajectory);
        }
        self.ledger.friction += motion_state.rolling_loss(model.body(body), self.time);
        if !motion_state.set_trajectory(model.body(body), trajectory, self.time) {
            self.journal.overflowed = Some(body);
        }
        if !motion_state.trajectory.is_solved() {
            let resting = motion_state.trajectory.is_still();
            self.set_resting(model, body, resting);
        }
    }

    #[inline]
    pub fn set_resting(&mut self, model: &Model, body: u32, resting: bool) {
        let motion_state = self.body_mut(body);
        if std::mem::replace(&mut motion_state.resting, resting) != resting {
            let in_play = motion_state.trajectory.is_in_play();
            self.moving = if resting { self.moving - 1 } else { self.moving + 1 };
            if resting && in_play && model.body(body).definition.kind == Kind::Dynamic {
                self.report(model, body, EventKind::Rest);
            }
        }
    }

    /// Gives a kinematic body the keyframes that it is on its way to. It isn't at rest while it waits for one.
    pub fn set_path(&mut self, model: &Model, body: u32, path: VecDeque<(f64, Pose)>) {
        self.paths.insert(body, path);
        self.set_resting(model, body, false);
    }

    /// Sets a body off on its own clock, as `motion` begins. A ball stays on `support` unless it leaves fast enough to
    /// bounce.
    #[inline]
    pub fn launch(&mut self, model: &Model, body: u32, mut motion: Motion, support: Option<SupportPlane>) {
        let properties = model.body(body);
        motion.acceleration = self.body(body).acceleration;
        let trajectory = match support.map(|support| (support, support.material(model, body))) {
            Some((support, material)) if motion.velocity.dot(&support.normal).abs() <= material.bounce_threshold => {
                Rolling::begin(properties, motion, support, &material, None)
            }
            _ => fly(properties, motion, None),
        };
        self.set_trajectory(model, body, trajectory);
    }

    /// As [`Self::launch`], for a ball that may have just landed on a plane, or else keeps the one that it is on.
    #[inline]
    pub fn rebound(&mut self, model: &Model, body: u32, mut motion: Motion, landing: Option<SupportPlane>) {
        if let Some(SupportPlane { normal, .. }) = landing {
            motion.velocity -= normal * motion.velocity.dot(&normal);
        }
        self.launch(model, body, motion, landing.or(self.body(body).trajectory.support()));
    }

    /// Lets two colliders through each other. Two bodies are crushed once, however many of their parts are pressed.
    pub fn crush(&mut self, model: &Model, pair: Pair, [pressed, press]: [u32; 2]) {
        let is_of_press = |own: u32, other: u32| {
            model.collider(other).body == press && model.relation(model.pair(own, other)) == Relation::Solid
        };
        let is_pressed = |&own: &u32| self.passing.partners(own).any(|other| is_of_press(own, other));
        if !model.body(pressed).colliders.iter().any(is_pressed) {
            self.report(model, pressed, EventKind::Crush { b: model.id(press) });
        }
        self.passing.insert(pair);
    }
}
