//! What a run reads of its joints and of the forces at its contacts.

use super::Meeting;
use crate::Simulation;
use carom::{EventKind, JointKind, JointRef, JointState};
use carom_io::Result;
use serde::Serialize;
use std::borrow::Cow;

/// The names of [a joint's numbers](joint_numbers).
pub const JOINT_COLUMNS: [&str; 9] = ["position", "velocity", "effort", "fx", "fy", "fz", "tx", "ty", "tz"];

/// A joint's position, velocity and effort, and then its force and its torque.
pub fn joint_numbers(&JointState { position, velocity, effort, force, torque, .. }: &JointState) -> [f64; 9] {
    [position, velocity, effort, force.x, force.y, force.z, torque.x, torque.y, torque.z]
}

/// The `type` of a joint in scenes.
pub fn joint_word(kind: JointKind) -> &'static str {
    match kind {
        JointKind::Hinge => "hinge",
        JointKind::Slider => "slider",
        JointKind::Ball => "ball",
        JointKind::Fixed => "fixed",
        _ => "distance",
    }
}

/// How a joint ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct JointSummary<'a> {
    /// Its name.
    pub name: Cow<'a, str>,
    /// In radians or metres.
    pub position: f64,
    /// The rate of that.
    pub velocity: f64,
    /// Its motor's force or torque.
    pub effort: f64,
    /// On its second body, in world axes.
    pub force: [f64; 3],
    /// The same, about that body's anchor.
    pub torque: [f64; 3],
    /// Whether it has broken.
    pub broken: bool,
}

/// One point of lasting contact.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContactSummary<'a> {
    /// Who touches, and where.
    #[serde(flatten)]
    pub meeting: Meeting<'a>,
    /// On the second body, in newtons.
    pub force: [f64; 3],
}

impl<'a> JointSummary<'a> {
    pub(super) fn of(joint: JointRef<'a>) -> Self {
        let JointState { position, velocity, effort, force, torque, broken, .. } = joint.state();
        Self { name: joint.name(), position, velocity, effort, force: force.into(), torque: torque.into(), broken }
    }
}

impl Simulation {
    /// Each joint, with its state at the time of a sample.
    pub fn joints_at(&self, time: f64) -> impl Iterator<Item = Result<(JointRef<'_>, JointState)>> {
        let is_now = time == self.world.time();
        self.world.joints().map(move |joint| Ok((joint, if is_now { joint.state() } else { joint.state_at(time)? })))
    }

    /// The force at each point of lasting contact now.
    pub fn contacts(&self) -> impl Iterator<Item = ContactSummary<'_>> {
        self.world
            .contact_forces()
            .map(|it| ContactSummary { meeting: self.meeting(&it.touch), force: it.force.into() })
    }

    /// Warns of each motor that has stalled in the last step, once in a run.
    pub(super) fn note_stalls(&mut self) {
        for event in self.world.events().iter().take_while(|_| self.world.joints().next().is_some()) {
            if let EventKind::Stall { joint, .. } = event.kind
                && self.stalled.insert(joint)
                && let Ok(joint) = self.world.joint(joint)
            {
                self.warnings.push(format!(
                    "the motor of {} was stopped at {} s by a limit, or by something else that won't yield",
                    joint.name(),
                    carom_io::readable::number(event.time)
                ));
            }
        }
    }
}
