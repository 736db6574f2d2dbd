//! Joints, to their lasting form and back.

use super::rebuild::bounded;
use super::{format, refusal};
use crate::error::valid_pose;
use crate::model::{JointOptions, JointProperties, Model};
use crate::state::{JointMemory, View};
use crate::{Error, JointId, Motor, Timetable, World};

pub(super) fn describe(view: View) -> Vec<format::JointSlot> {
    let slot = |((generation, joint), memory): (&(u32, Option<JointProperties>), &JointMemory)| format::JointSlot {
        generation: *generation,
        joint: joint.as_ref().map(|joint| describe_joint(view, joint, memory)),
    };
    view.model.joints.slots.iter().zip(&view.state.joints).map(slot).collect()
}

fn describe_joint(view: View, joint: &JointProperties, memory: &JointMemory) -> format::Joint {
    let JointOptions {
        name,
        limits,
        cone,
        motor,
        follows,
        friction,
        damping,
        armature,
        restitution,
        break_force,
        break_torque,
        collide,
    } = joint.options.clone();
    let points = |table: Option<Timetable>| table.map(|table| table.0.to_vec());
    let motor = motor.map(|Motor { position, velocity, force, stiffness, damping, max_force }| {
        let [position, velocity, force] = [position, velocity, force].map(points);
        format::Motor { position, velocity, force, stiffness, damping, max_force }
    });
    let now = || view.joint_instant(joint).0.position(joint.solved_kind(), memory.position).value;
    format::Joint {
        kind: joint.kind.into(),
        a: joint.bodies[0],
        b: joint.b(),
        anchors: joint.anchors.map(Into::into),
        frames: joint.frames.map(|frame| frame.coords.into()),
        start: joint.start,
        follows: follows.map(|(leader, ratio, offset)| ([leader.index, leader.generation], ratio, offset)),
        broken: joint.broken,
        position: if joint.broken { memory.position } else { now() },
        force: memory.force.into(),
        torque: memory.torque.into(),
        effort: memory.effort,
        stopped_for: memory.stopped_for,
        name,
        limits,
        cone,
        motor,
        friction,
        damping,
        armature,
        restitution,
        break_force,
        break_torque,
        collide,
    }
}

impl format::Joint {
    fn options(&self) -> JointOptions {
        let &Self {
            limits, cone, friction, damping, armature, restitution, break_force, break_torque, collide, ..
        } = self;
        let motor = self.motor.as_ref().map(
            |&format::Motor { ref position, ref velocity, ref force, stiffness, damping, max_force }| {
                let [position, velocity, force] =
                    [position, velocity, force].map(|points| points.clone().map(Timetable::from));
                Motor { position, velocity, force, stiffness, damping, max_force }
            },
        );
        let follows =
            self.follows.map(|([index, generation], ratio, offset)| (JointId { index, generation }, ratio, offset));
        let name = self.name.clone();
        JointOptions {
            name,
            limits,
            cone,
            motor,
            follows,
            friction,
            damping,
            armature,
            restitution,
            break_force,
            break_torque,
            collide,
        }
    }

    fn properties(&self, saved: &format::World, model: &Model) -> Result<JointProperties, Error> {
        let (kind, bodies, options) = (self.kind.into(), [self.a, Some(self.b)], self.options());
        if !bodies.into_iter().flatten().all(|body| saved.has_body(body)) {
            return Err(refusal("a joint names a body that isn't there"));
        }
        options.check(kind)?;
        let frame =
            |side: usize| valid_pose(super::catalog::pose([0.0; 3], self.frames[side])).map(|pose| pose.rotation);
        let anchors = [bounded("an anchor", self.anchors[0])?, bounded("an anchor", self.anchors[1])?];
        let place = (anchors, [frame(0)?, frame(1)?], crate::error::bounded("a joint's start", self.start)?);
        let joint =
            JointProperties { broken: self.broken, ..JointProperties::new(model, (kind, bodies), place, options) };
        model.check_joint(&joint).map(|()| joint)
    }
}

impl format::World {
    fn has_body(&self, body: u32) -> bool {
        self.slots.get(body as usize).is_some_and(|slot| slot.body.is_some())
    }

    /// Adds the joints, and the pairs that don't collide, to a model that has the bodies.
    pub fn add_joints(&self, model: &mut Model) -> Result<(), Error> {
        for &[a, b] in &self.excluded {
            if !self.has_body(a) || !self.has_body(b) {
                return Err(refusal("a pair that doesn't collide names a body that isn't there"));
            }
            model.joints.exclude(a, b, true);
        }
        model.joints.slots = self.joints.iter().map(|slot| (slot.generation, None)).collect();
        for (index, joint) in (0..).zip(&self.joints).filter_map(|(index, slot)| Some((index, slot.joint.as_ref()?))) {
            model.replace_joint(index, Some(joint.properties(self, model)?));
        }
        let mut free = self.free_joints.clone();
        free.sort_unstable();
        if !(0..).zip(&self.joints).filter(|(_, slot)| slot.joint.is_none()).map(|(index, _)| index).eq(free) {
            return Err(refusal("its free slots aren't those with no joint"));
        }
        model.joints.free.clone_from(&self.free_joints);
        model.regroup();
        Ok(())
    }

    /// Gives the joints what they remember. The bodies must be in their piles.
    pub fn restore_joints(&self, world: &mut World) -> Result<(), Error> {
        for slot in &self.joints {
            let memory = slot.joint.as_ref().map_or(Ok::<_, Error>(JointMemory::default()), |joint| {
                let [position, effort, stopped_for] =
                    bounded("a joint's state", [joint.position, joint.effort, joint.stopped_for])?.into();
                let (force, torque) = (bounded("a force", joint.force)?, bounded("a torque", joint.torque)?);
                Ok(JointMemory {
                    position,
                    effort,
                    force,
                    torque,
                    stopped_for,
                    steadiness: 1.0,
                    ..JointMemory::default()
                })
            });
            world.state.joints.push(memory?);
        }
        let view = world.view();
        let is_out = |joint: &JointProperties| {
            joint.bodies.into_iter().flatten().any(|body| !view.trajectory(body).is_in_play())
        };
        if view.model.joints.iter().any(|(_, joint)| !joint.broken && is_out(joint)) {
            return Err(refusal("a joint holds a body that isn't in play"));
        }
        let island = |body: u32| view.state.body(body).index.map(|index| index.island);
        let is_untied = |&body: &u32| {
            let first = view.model.body(body).mechanism().and_then(|mechanism| view.moving_links(mechanism).next());
            view.is_tied(body) && (island(body).is_none() || first.is_some_and(|first| island(first) != island(body)))
        };
        world.state.untied = (0..view.model.bodies.len() as u32).filter(is_untied).collect();
        Ok(())
    }
}
