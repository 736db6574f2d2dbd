//! Changing a world between steps.

mod admit;
mod joints;
mod obstacles;
mod parting;

pub(crate) use admit::{admit_as_they_are, put_in_place};

use crate::error::{LARGEST, finite, positive, require, valid_pose};
use crate::events::twist_towards;
use crate::model::BodyProperties;
use crate::state::{Fate, JointMemory, Mode, MotionState, SupportPlane, Trajectory, placed, twist_of, with_twist};
use crate::{Body, BodyId, Error, JointId, Kind, Pose, Vec3, Warning, World};
use carom_geometry::Motion;
use carom_solver::Twist;
use std::collections::VecDeque;
use std::sync::Arc;

/// Keyframes that are in order, and all still to come.
pub(crate) fn checked_path(keyframes: &[(f64, Pose)], now: f64) -> Result<VecDeque<(f64, Pose)>, Error> {
    let mut earlier = now;
    let checked = |&(time, pose): &(f64, Pose)| {
        earlier = require(
            time > earlier && time <= LARGEST,
            "a keyframe's time",
            "after the start and the one before",
            time,
        )?;
        Ok((time, valid_pose(pose)?))
    };
    keyframes.iter().map(checked).collect()
}

impl World {
    /// Adds a body. How it stands to the others is seen to by [`Self::prepare`], which the next step calls.
    pub fn add(&mut self, body: Body) -> Result<BodyId, Error> {
        let pose = valid_pose(body.pose)?;
        let twist = Twist {
            velocity: finite("velocity", body.velocity)?,
            spin: finite("angular_velocity", body.angular_velocity)?,
        };
        if body.definition.kind == Kind::Static && twist != Twist::default() {
            return Err(Error::Invalid("a static body can't have a velocity: make it kinematic".into()));
        }
        let (force, torque) = (finite("force", body.force)?, finite("torque", body.torque)?);
        if body.definition.kind != Kind::Dynamic && [force, torque] != [Vec3::zeros(); 2] {
            return Err(Error::Invalid("only a dynamic body can have a force or a torque".into()));
        }
        let path = checked_path(&body.path, self.state.time)?;
        if !path.is_empty() && (body.definition.kind != Kind::Kinematic || twist != Twist::default()) {
            return Err(Error::Invalid(
                "a body with a path must be kinematic, and has no velocities of its own".into(),
            ));
        }
        let properties = BodyProperties::new(body.shape, body.definition)?;
        finite("the acceleration that the force gives", force.component_mul(&properties.inverse_mass))?;
        let index = Arc::make_mut(&mut self.model).insert(properties);
        let motion = placed(self.model.body(index), pose, twist, self.state.time);
        self.add_state(index, motion, [force, torque]);
        put_in_place(&mut self.predictor(), index, motion);
        if let Some(&first) = path.front() {
            let motion = with_twist(&motion, twist_towards(&motion, first));
            self.state.set_trajectory(&self.model, index, Trajectory { motion, mode: Mode::Driven { ends: first.0 } });
            self.state.set_path(&self.model, index, path);
        }
        Ok(self.model.id(index))
    }

    /// Gives a body of the model its state, not yet in play.
    pub(crate) fn add_state(&mut self, index: u32, motion: Motion, [force, torque]: [Vec3; 2]) {
        let state = MotionState {
            trajectory: Trajectory { motion, mode: Mode::Out(Fate::Removed) },
            until: self.state.time,
            version: self.state.retired_version,
            index: None,
            resting: true,
            acceleration: self.model.acceleration(index, force),
            lookahead: 0.0,
            last_impact: f64::NEG_INFINITY,
            rapid_impacts: 0,
        };
        match self.state.bodies.get_mut(index as usize) {
            Some(place) => *place = state,
            None => self.state.bodies.push(state),
        }
        self.state.history.forget(index);
        self.state.torques.extend((torque != Vec3::zeros()).then_some((index, torque)));
    }

    /// Sees to the bodies that have been added or moved since the last step, as the next step would.
    ///
    /// Solids that overlap will be eased apart. Meshes that touch, or cross by mere rounding, are parted by a fraction
    /// of their skins. Meshes that truly cross are an error, which stands until one is moved or removed. So is a joint
    /// that has been opened by moving only one of its bodies.
    pub fn prepare(&mut self) -> Result<Vec<Warning>, Error> {
        self.regroup();
        let warnings = if self.state.newcomers.is_empty() { Vec::new() } else { admit::admit(&mut self.predictor())? };
        if !self.state.untied.is_empty() && self.state.newcomers.is_empty() {
            self.tie_bodies();
        }
        Ok(warnings)
    }

    /// Removes a body with its joints, and wakes what was resting on it. The next step reports its exit from any sensor, and if it is a
    /// sensor, that of what was in it.
    pub fn remove(&mut self, id: BodyId) -> Result<(), Error> {
        let (body, vacant) = (self.index(id)?, BodyProperties::vacant()?);
        while let Some(&joint) = self.model.body(body).joints().last() {
            self.remove_joint(self.model.joint_id(joint))?;
        }
        self.release_rolling_balls(body);
        self.predictor().take_out(body, Fate::Removed);
        if self.state.body(body).is_newcomer() {
            self.state.newcomers.retain(|&other| other != body);
        }
        self.state.torques.remove(&body);
        self.state.retired_version = self.state.retired_version.max(self.state.body(body).version);
        Arc::make_mut(&mut self.model).remove(body, vacant);
        Ok(())
    }

    /// Puts a body somewhere else, with the same velocities, and back into play if it had left. A pose at which it
    /// would be inside another body is refused. Jointed bodies must all be moved before the next step, so that their joints
    /// are closed again.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        let (body, pose) = (self.index(id)?, valid_pose(pose)?);
        let motion = placed(self.model.body(body), pose, twist_of(&self.view().instant(body)), self.state.time);
        self.check_room(body, &motion)?;
        self.transport(body, motion);
        Ok(())
    }

    /// Puts several bodies somewhere else at once, at rest. `positions` tells the whole turns of their joints.
    pub(crate) fn set_poses(&mut self, poses: &[(BodyId, Pose)], positions: &[(JointId, f64)]) -> Result<(), Error> {
        let mut moved = self.clone();
        for &(id, pose) in poses {
            let body = self.index(id)?;
            moved.transport(body, placed(self.model.body(body), valid_pose(pose)?, Twist::default(), self.state.time));
        }
        for body in poses.iter().map(|(id, _)| id.index) {
            moved.check_room(body, &moved.view().instant(body))?;
            joints::check_closed(moved.view(), body)?;
        }
        for &(id, position) in positions {
            moved.state.joints[self.joint(id)?.index as usize] = JointMemory { position, ..JointMemory::default() };
        }
        *self = moved;
        Ok(())
    }

    fn check_room(&self, body: u32, motion: &Motion) -> Result<(), Error> {
        obstacles::obstacle(self.view(), &self.broadphase, body, motion).map_or(Ok(()), |obstacle| {
            Err(Error::Blocked { body: self.model.name(body).into(), obstacle: self.model.name(obstacle).into() })
        })
    }

    fn transport(&mut self, body: u32, motion: Motion) {
        self.release_rolling_balls(body);
        self.predictor().detach(body);
        self.state.began_touching.isolate(body);
        put_in_place(&mut self.predictor(), body, motion);
    }

    /// Sets the velocity of a body's centre of mass, in m/s, and its spin, in rad/s and world axes. A kinematic body
    /// keeps them until they are set again.
    pub fn set_velocity(
        &mut self,
        id: BodyId,
        velocity: impl Into<Vec3>,
        angular_velocity: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let twist = Twist {
            velocity: finite("velocity", velocity.into())?,
            spin: finite("angular_velocity", angular_velocity.into())?,
        };
        let body = self.in_play(id, &[Kind::Dynamic, Kind::Kinematic], "a velocity")?;
        self.set_twist(body, twist);
        Ok(())
    }

    /// Gives a kinematic body the constant velocities that bring it to `pose` in `seconds`. It stops there.
    pub fn steer(&mut self, id: BodyId, pose: Pose, seconds: f64) -> Result<(), Error> {
        let (body, pose) = (self.in_play(id, &[Kind::Kinematic], "a target")?, valid_pose(pose)?);
        let ends = (self.state.time + positive("seconds", seconds)?).max(self.state.time.next_up());
        let twist = twist_towards(&self.view().instant(body), (ends, pose));
        finite("the velocity to the target", twist.velocity)?;
        self.predictor().drive(body, twist, ends);
        Ok(())
    }

    /// Strikes a dynamic body at a point in world axes, with an impulse in N s.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>, point: impl Into<Vec3>) -> Result<(), Error> {
        let (impulse, point) = (finite("impulse", impulse.into())?, finite("point", point.into())?);
        let body = self.in_play(id, &[Kind::Dynamic], "an impulse")?;
        let twist = self.twist_after(body, impulse, (point - self.view().instant(body).position).cross(&impulse));
        finite("the velocity that the impulse gives", twist.velocity)
            .and(finite("the spin that the impulse gives", twist.spin))?;
        self.set_twist(body, twist);
        Ok(())
    }

    /// Has a force, in newtons at the centre of mass, and a torque, in N m, act on a dynamic body until they are set
    /// again. Both act all the time, whatever the steps are.
    pub fn set_force(&mut self, id: BodyId, force: impl Into<Vec3>, torque: impl Into<Vec3>) -> Result<(), Error> {
        let (force, torque) = (finite("force", force.into())?, finite("torque", torque.into())?);
        let body = self.in_play(id, &[Kind::Dynamic], "a force")?;
        let acceleration = finite("the acceleration that the force gives", self.model.acceleration(body, force))?;
        let before = if torque == Vec3::zeros() {
            self.state.torques.remove(&body)
        } else {
            self.state.torques.insert(body, torque)
        };
        if before.unwrap_or_default() != torque {
            self.predictor().membership().rouse(body);
            self.state.untied.extend(self.state.body(body).index.is_none().then_some(body));
        }
        if std::mem::replace(&mut self.state.body_mut(body).acceleration, acceleration) != acceleration {
            self.set_twist(body, twist_of(&self.view().instant(body)));
        }
        Ok(())
    }

    /// The index of a body that is still there.
    pub(crate) fn index(&self, id: BodyId) -> Result<u32, Error> {
        let there = self.model.bodies.get(id.index()).is_some_and(|properties| properties.generation == id.generation);
        if there && !self.view().trajectory(id.index).is_removed() { Ok(id.index) } else { Err(Error::NoSuchBody) }
    }

    fn in_play(&self, id: BodyId, kinds: &[Kind], what: &str) -> Result<u32, Error> {
        let body = self.index(id)?;
        let state = match (self.model.body(body).definition.kind, self.view().trajectory(body).mode) {
            (_, Mode::Out(_)) => "has left play",
            (kind, _) if kinds.contains(&kind) => return Ok(body),
            (Kind::Dynamic, _) => "is dynamic",
            (Kind::Static, _) => "is static",
            (Kind::Kinematic, _) => "is kinematic",
        };
        Err(Error::Invalid(format!("{} {state}, so it can't be given {what}", self.model.name(body))))
    }

    /// A body's velocities after an impulse and a moment of impulse.
    fn twist_after(&self, body: u32, impulse: Vec3, moment: Vec3) -> Twist {
        let (instant, properties) = (self.view().instant(body), self.model.body(body));
        let change = Twist {
            velocity: properties.inverse_mass.component_mul(&impulse),
            spin: properties.inverse_inertia(&instant.rotation) * moment,
        };
        twist_of(&instant).plus(1.0, &change)
    }

    fn set_twist(&mut self, body: u32, twist: Twist) {
        let (properties, trajectory) = (self.model.body(body), *self.view().trajectory(body));
        let motion = with_twist(&self.view().instant(body), properties.unlocked(twist));
        let energy = |twist: Twist| properties.kinetic_energy(&motion.rotation, &twist);
        let work = energy(twist_of(&motion)) - energy(twist_of(&self.view().instant(body)));
        self.state.ledger.driven += if properties.definition.kind == Kind::Dynamic { work } else { 0.0 };
        if properties.definition.kind == Kind::Kinematic {
            if twist != twist_of(&trajectory.motion) || trajectory.ends().is_finite() {
                self.predictor().drive(body, twist, f64::INFINITY);
            }
        } else if self.state.body(body).is_newcomer() || trajectory.is_driven() {
            self.predictor().detach(body);
            put_in_place(&mut self.predictor(), body, motion);
        } else if let Some(index) = self.state.body(body).index {
            self.islands[index.island].jolted |= properties.mechanism().is_some();
            self.predictor().membership().disturb(index);
            self.state.set_trajectory(&self.model, body, Trajectory::waiting(motion));
        } else {
            // A ball that is driven into its plane meets it in an impact.
            let pair = |support: SupportPlane| [support.plane, properties.colliders[0]];
            let support = trajectory.support().and_then(|support| self.view().support(pair(support)));
            let support = support.filter(|support| motion.velocity.dot(&support.normal) == 0.0);
            self.state.launch(&self.model, body, motion, support);
            self.predictor().look_ahead(body);
        }
    }

    /// Sets flying the balls that roll on a body that is about to go.
    fn release_rolling_balls(&mut self, body: u32) {
        let (model, mut found) = (Arc::clone(&self.model), Vec::new());
        for &plane in model.body(body).colliders.iter().filter(|&&own| model.collider(own).geometry.plane().is_some()) {
            self.broadphase.overlapping(self.broadphase.bounds(plane), &mut found);
            for ball in found.iter().map(|&other| model.collider(other).body) {
                if self.view().trajectory(ball).support().is_some_and(|support| support.plane == plane) {
                    let instant = self.view().instant(ball);
                    put_in_place(&mut self.predictor(), ball, instant);
                }
            }
        }
    }
}
