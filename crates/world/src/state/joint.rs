//! What changes about one joint, and reading where it is from its bodies.

use super::{Trajectory, View};
use crate::model::{BodyProperties, JointProperties, Mechanism};
use crate::{Pose, Vec3};
use carom_solver::{JointForces, Placement, Twist};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct JointMemory {
    /// Its position when it was last solved, from which whole turns are counted, or when it broke.
    pub position: f64,
    /// Its reaction on its second body, and its motor's effort, on average over the last substep.
    pub force: Vec3,
    pub torque: Vec3,
    pub effort: f64,
    /// The warm start of the next substep.
    pub rows: JointForces,
    /// Those of its position and of its swing, by which their arrival at a limit is foreseen.
    pub accelerations: [f64; 2],
    /// The sizes of its force and its torque in the last substep that stood, if there has been one.
    pub borne: Option<[f64; 2]>,
    /// The share of that force which had been building up, and so was no blow.
    pub steadiness: f64,
    /// How far it was open at the start of the substep, in metres and in radians.
    pub opening: [f64; 2],
    /// Whether its motor is stopped by something that won't yield, and for how many seconds it has been.
    pub is_stopped: bool,
    pub stopped_for: f64,
}

impl Trajectory {
    /// Where the body's centre is, and how its shape is turned. The body mustn't be rolling in closed form.
    #[inline]
    pub fn center_pose(&self, properties: &BodyProperties, time: f64) -> Pose {
        let (motion, rotation) = (&self.motion, self.motion.rotation_at(time));
        let offset = if motion.pivot == properties.center {
            Vec3::zeros()
        } else {
            rotation * (properties.center - motion.pivot)
        };
        Pose { position: motion.position_at(time) + offset, rotation }
    }
}

impl JointProperties {
    /// The joint with its bodies' centres at these poses.
    #[inline]
    pub fn placement(&self, [a, b]: [&Pose; 2]) -> Placement {
        let arms = [a.rotation * self.anchors[0], b.rotation * self.anchors[1]];
        let gap = (b.position - a.position) + (arms[1] - arms[0]);
        Placement { arms, gap, frames: [a.rotation * self.frames[0], b.rotation * self.frames[1]] }
    }
}

impl<'a> View<'a> {
    /// The pose of a link's centre. The world's is at the origin.
    #[inline]
    pub fn link_pose(&self, link: Option<u32>, time: f64) -> Pose {
        link.map_or(Pose::default(), |body| self.trajectory(body).center_pose(self.model.body(body), time))
    }

    /// A joint as it is now, and its bodies' velocities.
    pub fn joint_instant(&self, joint: &JointProperties) -> (Placement, [Twist; 2]) {
        self.joint_at(joint, self.state.time)
    }

    fn joint_at(&self, joint: &JointProperties, time: f64) -> (Placement, [Twist; 2]) {
        let instant = |body: u32| self.trajectory(body).instant(self.model.body(body), time);
        let instants = joint.bodies.map(|link| link.map(instant));
        let poses = instants.map(|it| it.map_or(Pose::default(), |it| Pose::new(it.position, it.rotation)));
        (joint.placement(poses.each_ref()), instants.map(|it| it.as_ref().map(super::twist_of).unwrap_or_default()))
    }

    /// Whether a body has no closed form, and so stays in an island: it has joints, damping or a torque.
    #[inline]
    pub fn is_tied(&self, body: u32) -> bool {
        let properties = self.model.body(body);
        properties.is_damped || properties.mechanism().is_some() || self.state.torques.contains_key(&body)
    }

    /// Those of a mechanism's bodies that its solve moves.
    pub fn moving_links(self, mechanism: &'a Mechanism) -> impl Iterator<Item = u32> {
        mechanism.links.iter().flatten().copied().filter(move |&body| !self.trajectory(body).is_driven())
    }

    /// A body's mechanism, if it is the first of those. So each mechanism is found once among the members of an island.
    #[inline]
    pub fn mechanism_led_by(self, body: u32) -> Option<&'a Arc<Mechanism>> {
        self.model.body(body).mechanism().filter(|mechanism| self.moving_links(mechanism).next() == Some(body))
    }

    /// Whether a mechanism is joined to a driven body that moves.
    pub fn is_hauled(&self, mechanism: &Mechanism) -> bool {
        let hauls = |&body: &u32| self.trajectory(body).is_driven() && !self.trajectory(body).motion.is_still();
        mechanism.links.iter().flatten().any(hauls)
    }

    /// The kinetic energy of all armatures, in joules. Over a substep it changes steadily, as that of the bodies does.
    pub fn armature_energy(&self) -> f64 {
        let energy = |(index, joint): (u32, &JointProperties)| {
            let at = |time: f64| {
                let (placement, twists) = self.joint_at(joint, time);
                let near = self.state.joints[index as usize].position;
                0.5 * joint.options.armature * placement.position(joint.solved_kind(), near).rate(&twists).powi(2)
            };
            let (now, mut links) = (self.state.time, joint.bodies.iter().flatten().map(|&body| self.trajectory(body)));
            match links.find(|link| link.is_solved() && now < link.ends()).map(|link| [link.motion.start, link.ends()])
            {
                Some([start, ends]) => at(start) + (at(ends) - at(start)) * (now - start) / (ends - start),
                None => at(now),
            }
        };
        self.model
            .joints
            .iter()
            .filter(|(_, joint)| !joint.broken && joint.options.armature > 0.0)
            .map(energy)
            .fold(0.0, |sum, each| sum + each)
    }
}
