//! Adding, changing, removing and breaking joints.

use super::admit::put_in_place;
use crate::joint::opening;
use crate::model::{JointOptions, JointProperties, Relation};
use crate::state::{JointMemory, View};
use crate::{BodyId, Error, EventKind, Joint, JointId, JointKind, Kind, Motor, Pose, Quat, Vec3, World};
use carom_geometry::{Frame, Mat3, perpendiculars, turn};
use std::sync::Arc;

impl World {
    /// Joins two bodies where they are now. At least one must be dynamic. Velocities that the joint doesn't allow are
    /// stopped as the next step begins, as in an impact.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId, Error> {
        joint.check()?;
        let link = |id| self.in_play(id, &[Kind::Dynamic, Kind::Static, Kind::Kinematic], "a joint");
        let bodies = [joint.a.map(link).transpose()?, Some(link(joint.b)?)];
        let (view, kind) = (self.view(), joint.kind);
        let poses = bodies.map(|link| {
            link.map(|body| view.instant(body)).map_or(Pose::default(), |it| Pose::new(it.position, it.rotation))
        });
        let towards_center = (poses[1].position - joint.anchors[1]).try_normalize(0.0);
        let axis = joint.axis.map(|axis| axis.normalize()).or(towards_center).unwrap_or_else(Vec3::z);
        let [second, third] = perpendiculars(axis);
        let frame = Frame { basis: Mat3::from_columns(&[axis, second, third]), origin: Vec3::zeros() }.rotation();
        let (mut anchors, mut frames, mut start) = (joint.anchors, [frame; 2], joint.position);
        match kind {
            JointKind::Slider => anchors[0] -= axis * start,
            JointKind::Distance => start = (anchors[1] - anchors[0]).norm(),
            _ => frames[1] = frame * turn(Vec3::x() * start),
        }
        let anchors = [0, 1].map(|side| poses[side].to_local(anchors[side]));
        let frames = [0, 1].map(|side| Quat::new_normalize(*(poses[side].rotation.inverse() * frames[side])));
        let properties = JointProperties::new(&self.model, (kind, bodies), (anchors, frames, start), joint.options);
        self.model.check_joint(&properties).and(self.check_leader(&properties.options, None))?;

        let index = Arc::make_mut(&mut self.model).insert_joint(properties);
        self.state.joints.resize(self.model.joints.slots.len(), JointMemory::default());
        self.state.joints[index as usize] = JointMemory { position: start, ..JointMemory::default() };
        self.rejoin(bodies);
        Ok(self.model.joint_id(index))
    }

    /// Gives a joint what `change` makes of its description, such as another motor or other limits. Its type, its bodies,
    /// its anchors and its axis can't change. Giving it what it has already doesn't wake it.
    ///
    /// ```
    /// # use carom_world as carom;
    /// use carom::{Body, Joint, Motor, Shape, World};
    ///
    /// let mut world = World::default();
    /// let wheel = world.add(Body::dynamic(Shape::cylinder(0.3, 0.1)?))?;
    /// let axle = world.add_joint(Joint::hinge(None, wheel, [0.0; 3], [0.0, 0.0, 1.0]))?;
    /// world.change_joint(axle, |joint| joint.motor(Motor::default().velocity(4.0)))?;
    /// world.step(2.0)?;
    /// assert!((world.joint(axle)?.state().position - 8.0).abs() < 1e-4);
    /// # Ok::<(), carom::Error>(())
    /// ```
    pub fn change_joint(&mut self, id: JointId, change: impl FnOnce(Joint) -> Joint) -> Result<(), Error> {
        let old = self.model.joints.get(id).ok_or(Error::NoSuchJoint)?;
        let blank = Joint::new(
            old.kind,
            old.bodies[0].map(|body| self.model.id(body)),
            self.model.id(old.b()),
            [Vec3::zeros(); 2],
        );
        let mut changed = change(Joint { options: old.options.clone(), ..blank.clone() });
        let new = JointProperties { options: std::mem::take(&mut changed.options), ..old.clone() };
        if changed != blank {
            return Err(Error::Invalid(
                "a joint's type, bodies, anchors, axis and position can't change: add another".into(),
            ));
        }
        if new.options == old.options {
            return Ok(());
        }
        new.options.check(new.kind)?;
        self.model.check_joint(&new)?;
        if new.options.follows != old.options.follows {
            self.check_leader(&new.options, Some(id))?;
        }
        let (bodies, is_motor_alone) =
            (new.bodies, JointOptions { motor: old.options.motor.clone(), ..new.options.clone() } == old.options);
        let is_sudden = new.options.motor.as_ref().is_some_and(Motor::is_sudden);
        Arc::make_mut(&mut self.model).replace_joint(id.index, Some(new));
        if is_motor_alone {
            for index in bodies.map(|link| self.state.body(link?).index).into_iter().flatten() {
                let body = self.islands[index.island].members[index.slot as usize].body;
                self.predictor().membership().rouse(body);
                self.islands[index.island].jolted |= is_sudden;
                self.islands[index.island].control.grid.tick(self.state.time);
            }
        } else {
            self.state.joints[id.index()].borne = None;
            self.rejoin(bodies);
        }
        Ok(())
    }

    /// Removes a joint. If its bodies overlap, they go on passing through each other until they are clear.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        let bodies = self.model.joints.get(id).ok_or(Error::NoSuchJoint)?.bodies;
        Arc::make_mut(&mut self.model).remove_joint(id.index);
        self.rejoin(bodies);
        Ok(())
    }

    /// Sets whether two bodies may collide, as all may at first. Their joints, layers and modes can still keep them from it.
    /// Two that overlap when they are let collide again go on passing through each other until they are clear.
    pub fn set_collide(&mut self, a: BodyId, b: BodyId, collide: bool) -> Result<(), Error> {
        let (a, b) = (self.index(a)?, self.index(b)?);
        if a != b && Arc::make_mut(&mut self.model).joints.exclude(a, b, !collide) {
            self.rejoin([Some(a), Some(b)]);
            // What was predicted of the two is void once either has a new trajectory. An island sees to its own members.
            let kind = |body: u32| self.model.body(body).definition.kind;
            let [own, other] = if kind(a) == Kind::Dynamic || kind(b) == Kind::Static { [a, b] } else { [b, a] };
            self.predict_anew(own, other);
        }
        Ok(())
    }

    /// Has a body that keeps its own clock look ahead again. It flies if it was rolling on `other`.
    fn predict_anew(&mut self, body: u32, other: u32) {
        let (state, trajectory) = (self.state.body(body), *self.view().trajectory(body));
        if state.index.is_some()
            || state.is_newcomer()
            || !trajectory.is_in_play()
            || self.model.body(body).definition.kind == Kind::Static
        {
            return;
        }
        if trajectory.support().is_some_and(|support| self.model.collider(support.plane).body == other) {
            let instant = self.view().instant(body);
            put_in_place(&mut self.predictor(), body, instant);
        } else {
            self.state.set_trajectory(&self.model, body, trajectory);
            self.predictor().look_ahead(body);
        }
    }

    /// Checks the joint that one is to follow. `id` is its own, if it has one yet.
    fn check_leader(&self, options: &JointOptions, id: Option<JointId>) -> Result<(), Error> {
        let Some((leader, ..)) = options.follows else { return Ok(()) };
        let why = match self.model.joints.get(leader).ok_or(Error::NoSuchJoint)?.kind {
            _ if Some(leader) == id => "a joint can't follow itself".into(),
            JointKind::Fixed => {
                format!("{} is fixed, so it has no position to follow", self.model.joint_name(leader.index))
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(why))
    }

    /// Breaks the joints that the last event has strained too far, and those of bodies that it has taken out of play.
    #[cold]
    pub(crate) fn break_joints(&mut self) {
        for index in std::mem::take(&mut self.state.breaking) {
            let joint = JointProperties { broken: true, ..self.model.joint(index).clone() };
            if !self.model.joint(index).broken {
                let (near, bodies) = (self.state.joints[index as usize].position, joint.bodies);
                let position = self.view().joint_instant(&joint).0.position(joint.solved_kind(), near).value;
                self.state.joints[index as usize] = JointMemory { position, ..JointMemory::default() };
                self.state.report(&self.model, joint.b(), EventKind::Break { joint: self.model.joint_id(index) });
                Arc::make_mut(&mut self.model).replace_joint(index, Some(joint));
                self.rejoin(bodies);
            }
        }
        self.regroup();
        self.tie_bodies();
    }

    /// Sees to two bodies whose joints have changed: whether they collide, and that they are solved again.
    fn rejoin(&mut self, bodies: [Option<u32>; 2]) {
        let in_play = bodies.map(|link| link.filter(|&body| self.view().trajectory(body).is_in_play()));
        self.state.untied.extend(in_play.into_iter().flatten());
        let model = Arc::clone(&self.model);
        for index in in_play.map(|body| self.state.body(body?).index).into_iter().flatten() {
            self.predictor().membership().disturb(index);
            // Its pairs are found again with its boxes.
            self.islands[index.island].members[index.slot as usize].boxed = false;
            self.islands.remove_pairs(index.island, |pair| model.relation(pair.colliders) == Relation::None);
        }
        let [Some(a), Some(b)] = in_play else { return };
        // How two newcomers stand to each other is seen to when they are admitted.
        let is_new = self.state.body(a).is_newcomer() && self.state.body(b).is_newcomer();
        for &own in &model.body(a).colliders {
            for pair in model.body(b).colliders.iter().map(|&other| model.pair(own, other)) {
                let tolerances = model.tolerances(pair);
                let deepest = if tolerances.keeps_gap() { tolerances.rounding() } else { 0.5 * tolerances.least_gap };
                match model.relation(pair) {
                    Relation::None => _ = self.state.passing.remove(pair),
                    Relation::Solid if !is_new && self.view().closest(pair, self.state.time, deepest).is_some() => {
                        self.state.passing.insert(pair);
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn regroup(&mut self) {
        if self.model.joints.has_stale_mechanisms() {
            Arc::make_mut(&mut self.model).regroup();
        }
    }

    /// Puts the bodies that have no closed form into islands, each with the rest of its mechanism.
    pub(super) fn tie_bodies(&mut self) {
        let mut done = rustc_hash::FxHashSet::default();
        for body in std::mem::take(&mut self.state.untied) {
            let (view, model) = (self.view(), Arc::clone(&self.model));
            if view.trajectory(body).is_in_play() && !view.trajectory(body).is_driven() && !done.contains(&body) {
                let links =
                    model.body(body).mechanism().map_or(vec![body], |mechanism| view.moving_links(mechanism).collect());
                if view.is_tied(body) {
                    self.predictor().membership().tie(&links);
                }
                done.extend(links);
            }
        }
    }
}

/// Refuses a joint that has been opened by moving one of its bodies.
pub(super) fn check_closed(view: View, body: u32) -> Result<(), Error> {
    for (index, joint) in view.model.whole_joints(body) {
        let (placement, _) = view.joint_instant(joint);
        let (gap, angle) = placement.opening(joint.solved_kind());
        let is_rod = joint.kind == JointKind::Distance && joint.options.limits.is_none();
        let stretch = if is_rod { opening(joint, &placement, 0.0).1[0] } else { 0.0 };
        if gap.norm().max(stretch).max(angle * joint.length) > 2.0 * joint.allowances[1] {
            return Err(Error::Invalid(format!(
                "moving {} has opened the joint {}: move its other body too, or remove it",
                view.model.name(body),
                view.model.joint_name(index)
            )));
        }
    }
    Ok(())
}
