//! Reading joints.

use crate::joint::opening;
use crate::model::JointProperties;
use crate::state::JointMemory;
use crate::{BodyId, BodyRef, BodyState, Error, JointId, JointKind, Motor, Pose, Vec3, World};
use carom_solver::{Placement, Twist};
use std::borrow::Cow;

/// A joint at one instant. Forces are those of the last substep, on average over it, and are kept while it sleeps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// In radians or metres. A broken joint keeps its last.
    pub position: f64,
    /// The rate of that.
    pub velocity: f64,
    /// The force or the torque of its motor.
    pub effort: f64,
    /// All that it exerts on its second body, in newtons and world axes.
    pub force: Vec3,
    /// The same for the torque about that body's anchor, in N m.
    pub torque: Vec3,
    /// Where each body's anchor is.
    pub anchors: [Vec3; 2],
    /// The unit axis, as it is fixed in the first body.
    pub axis: Vec3,
    /// How far the second anchor is from where the joint keeps it, in metres.
    pub opening: f64,
    /// Whether it has broken.
    pub broken: bool,
}

/// One joint of a world.
#[derive(Clone, Copy, Debug)]
pub struct JointRef<'a> {
    pub(crate) world: &'a World,
    pub(crate) index: u32,
}

impl<'a> JointRef<'a> {
    pub(crate) fn properties(&self) -> &'a JointProperties {
        self.world.model.joint(self.index)
    }

    /// Its handle.
    pub fn id(&self) -> JointId {
        self.world.model.joint_id(self.index)
    }

    /// Its name.
    pub fn name(&self) -> Cow<'a, str> {
        self.world.model.joint_name(self.index)
    }

    /// How it lets its bodies move.
    pub fn kind(&self) -> JointKind {
        self.properties().kind
    }

    /// Its first body, or `None` for the world.
    pub fn a(&self) -> Option<BodyId> {
        self.properties().bodies[0].map(|body| self.world.model.id(body))
    }

    /// Its second body.
    pub fn b(&self) -> BodyId {
        self.world.model.id(self.properties().b())
    }

    /// The least and the greatest position, if it has been given limits.
    pub fn limits(&self) -> Option<[f64; 2]> {
        self.properties().options.limits
    }

    /// What drives it, if anything does.
    pub fn motor(&self) -> Option<&'a Motor> {
        self.properties().options.motor.as_ref()
    }

    /// How it is now.
    pub fn state(&self) -> JointState {
        self.read(self.properties().bodies.map(|link| link.map(|index| BodyRef { world: self.world, index }.state())))
    }

    /// How it was at an instant of the last step, as for [a body](BodyRef::state_at). Its forces are the present ones, and
    /// its whole turns are right only if it has since turned by less than half of one.
    pub fn state_at(&self, time: f64) -> Result<JointState, Error> {
        let [a, b] =
            self.properties().bodies.map(|link| link.map(|index| BodyRef { world: self.world, index }.state_at(time)));
        Ok(self.read([a.transpose()?, b.transpose()?]))
    }

    pub(crate) fn placement(&self, bodies: &[Option<BodyState>; 2]) -> (Placement, [Vec3; 2]) {
        let poses =
            bodies.map(|body| body.map_or(Pose::default(), |it| Pose::new(it.center_of_mass, it.pose.rotation)));
        let placement = self.properties().placement(poses.each_ref());
        (placement, [0, 1].map(|side| poses[side].position + placement.arms[side]))
    }

    fn read(&self, bodies: [Option<BodyState>; 2]) -> JointState {
        let (joint, (placement, anchors)) = (self.properties(), self.placement(&bodies));
        let JointMemory { position, force, torque, effort, .. } = self.world.state.joints[self.index as usize];
        let twists = bodies
            .map(|body| body.map_or(Twist::default(), |it| Twist { velocity: it.velocity, spin: it.angular_velocity }));
        let (gauge, broken) = (placement.position(joint.solved_kind(), position), joint.broken);
        let [position, velocity, opening] = if broken {
            [position, 0.0, 0.0]
        } else {
            [gauge.value, gauge.rate(&twists), opening(joint, &placement, position).1[0]]
        };
        JointState { position, velocity, effort, force, torque, anchors, axis: placement.axis(0), opening, broken }
    }
}

impl World {
    /// One joint.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        self.model.joints.get(id).map(|_| JointRef { world: self, index: id.index }).ok_or(Error::NoSuchJoint)
    }

    /// Every joint, broken ones too, in order of [`JointId::index`].
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.model.joints.iter().map(|(index, _)| JointRef { world: self, index })
    }
}
