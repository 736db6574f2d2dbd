//! Changing a world between steps.

use crate::cast::Live;
use crate::collider::Collider;
use crate::course::{Course, Regime, placed, turn_between, twist_of, with_twist};
use crate::error::{finite, positive, valid_pose};
use crate::flight::fly;
use crate::rigid::Rigid;
use crate::{Body, BodyId, Error, Kind, Pose, Vec3, World};
use carom_geometry::Motion;
use carom_solver::Twist;
use std::sync::Arc;

impl World {
    /// Adds a body. How it stands to the others is seen to by [`Self::prepare`], which the next step calls.
    pub fn add(&mut self, body: Body) -> Result<BodyId, Error> {
        let pose = valid_pose(body.pose)?;
        let twist = Twist {
            velocity: finite("velocity", body.velocity)?,
            spin: finite("angular_velocity", body.angular_velocity)?,
        };
        if body.traits.kind == Kind::Static && twist != Twist::default() {
            return Err(Error::Invalid("a static body can't have a velocity: make it kinematic".into()));
        }
        let index = self.register(Rigid::new(body.shape, body.traits)?);
        let rigid = self.model.body(index);
        let motion = placed(rigid, pose, twist, self.cast.time);
        self.enrol(index, motion);
        self.put_in_place(index, motion);
        Ok(self.model.id(index))
    }

    /// Gives a body of the model its place in the cast, not yet in play.
    pub(crate) fn enrol(&mut self, index: u32, motion: Motion) {
        let live = Live {
            course: Course { motion, regime: Regime::Out(None) },
            until: self.cast.time,
            version: self.cast.bodies.get(index as usize).map_or(0, |before| before.version),
            seat: None,
            resting: true,
            acceleration: self.acceleration(index, Vec3::zeros()),
            stride: 0.0,
            struck: f64::NEG_INFINITY,
            rattles: 0,
        };
        match self.cast.bodies.get_mut(index as usize) {
            Some(place) => *place = live,
            None => self.cast.bodies.push(live),
        }
        self.history.forget(index);
    }

    fn register(&mut self, mut rigid: Rigid) -> u32 {
        let model = Arc::make_mut(&mut self.model);
        let index = model.free_bodies.pop().unwrap_or(model.bodies.len() as u32);
        if let Some(alike) = model.bodies.last().filter(|last| last.traits == rigid.traits) {
            rigid.traits = Arc::clone(&alike.traits);
        }
        for leaf in 0..rigid.shape.leaves().len() {
            let collider = Collider::new(index, &rigid, leaf, &model.paired_names);
            rigid.colliders.push(model.free_colliders.pop().unwrap_or(model.colliders.len() as u32));
            match model.colliders.get_mut(rigid.colliders[leaf] as usize) {
                Some(place) => *place = collider,
                None => model.colliders.push(collider),
            }
        }
        match model.bodies.get_mut(index as usize) {
            Some(place) => *place = Rigid { generation: place.generation, ..rigid },
            None => model.bodies.push(rigid),
        }
        index
    }

    /// Removes a body, and wakes what was resting on it.
    pub fn remove(&mut self, id: BodyId) -> Result<(), Error> {
        let body = self.index(id)?;
        let vacant = Rigid { generation: id.generation.wrapping_add(1), ..Rigid::vacant()? };
        self.unfoot_balls(body);
        self.take_out(body, None);
        self.ledger.newcomers.retain(|&other| other != body);
        self.ledger.torques.retain(|&(other, _)| other != body);
        // Its colliders' numbers will be used again, so no task may still name them.
        self.tidy_agenda(true);
        let model = Arc::make_mut(&mut self.model);
        let old = std::mem::replace(&mut model.bodies[body as usize], vacant);
        old.colliders.iter().for_each(|&collider| model.colliders[collider as usize] = Collider::vacant());
        model.free_colliders.extend(old.colliders);
        model.free_bodies.push(body);
        Ok(())
    }

    /// Puts a body somewhere else, with the same velocities, and back into play if it had left. A pose at which it
    /// would be inside another body is refused.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        let (body, pose) = (self.index(id)?, valid_pose(pose)?);
        let motion = placed(self.model.body(body), pose, twist_of(&self.stage().instant(body)), self.cast.time);
        if let Some(obstacle) = self.obstacle(body, &motion) {
            return Err(Error::Blocked {
                body: self.model.name(body).into(),
                obstacle: self.model.name(obstacle).into(),
            });
        }
        self.unfoot_balls(body);
        self.detach(body);
        self.cast.began_touching.retain(|bodies| !bodies.contains(&body));
        self.put_in_place(body, motion);
        Ok(())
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
        let ends = (self.cast.time + positive("seconds", seconds)?).max(self.cast.time.next_up());
        let (instant, seconds) = (self.stage().instant(body), ends - self.cast.time);
        let velocity = finite("the velocity to the target", (pose.position - instant.position) / seconds)?;
        self.drive(body, Twist { velocity, spin: turn_between(&instant.rotation, &pose.rotation) / seconds }, ends);
        Ok(())
    }

    /// Strikes a dynamic body at a point in world axes, with an impulse in N s.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>, point: impl Into<Vec3>) -> Result<(), Error> {
        let (impulse, point) = (finite("impulse", impulse.into())?, finite("point", point.into())?);
        let body = self.in_play(id, &[Kind::Dynamic], "an impulse")?;
        let twist = self.struck(body, impulse, (point - self.stage().instant(body).position).cross(&impulse));
        finite("the velocity that the impulse gives", twist.velocity)
            .and(finite("the spin that the impulse gives", twist.spin))?;
        self.set_twist(body, twist);
        Ok(())
    }

    /// Has a force, in newtons at the centre of mass, and a torque, in N m, act on a dynamic body until they are set
    /// again. The force bends the path exactly. The torque is applied as an impulse at the start of each step.
    pub fn set_force(&mut self, id: BodyId, force: impl Into<Vec3>, torque: impl Into<Vec3>) -> Result<(), Error> {
        let (force, torque) = (finite("force", force.into())?, finite("torque", torque.into())?);
        let body = self.in_play(id, &[Kind::Dynamic], "a force")?;
        let acceleration = finite("the acceleration that the force gives", self.acceleration(body, force))?;
        self.ledger.torques.retain(|&(other, _)| other != body);
        self.ledger.torques.extend((torque != Vec3::zeros()).then_some((body, torque)));
        if std::mem::replace(&mut self.cast.body_mut(body).acceleration, acceleration) != acceleration {
            self.set_twist(body, twist_of(&self.stage().instant(body)));
        }
        Ok(())
    }

    pub(crate) fn apply_torques(&mut self, seconds: f64) {
        for index in 0..self.ledger.torques.len() {
            let (body, torque) = self.ledger.torques[index];
            if seconds > 0.0 && !matches!(self.stage().course(body).regime, Regime::Out(_) | Regime::Driven { .. }) {
                self.set_twist(body, self.struck(body, Vec3::zeros(), torque * seconds));
            }
        }
    }

    /// The index of a body that is still there.
    pub(crate) fn index(&self, id: BodyId) -> Result<u32, Error> {
        let there = self.model.bodies.get(id.index()).is_some_and(|rigid| rigid.generation == id.generation);
        if there && !matches!(self.stage().course(id.index).regime, Regime::Out(None)) {
            Ok(id.index)
        } else {
            Err(Error::NoSuchBody)
        }
    }

    fn in_play(&self, id: BodyId, kinds: &[Kind], what: &str) -> Result<u32, Error> {
        let body = self.index(id)?;
        let state = match (self.model.body(body).traits.kind, self.stage().course(body).regime) {
            (_, Regime::Out(_)) => "has left play",
            (kind, _) if kinds.contains(&kind) => return Ok(body),
            (Kind::Dynamic, _) => "is dynamic",
            (Kind::Static, _) => "is static",
            (Kind::Kinematic, _) => "is kinematic",
        };
        Err(Error::Invalid(format!("{} {state}, so it can't be given {what}", self.model.name(body))))
    }

    pub(crate) fn acceleration(&self, body: u32, force: Vec3) -> Vec3 {
        let inverse = self.model.body(body).inverse_mass;
        Vec3::from_fn(
            |i, _| if inverse[i] > 0.0 { self.model.settings.gravity[i] + force[i] * inverse[i] } else { 0.0 },
        )
    }

    /// A body's velocities after an impulse and a moment of impulse.
    fn struck(&self, body: u32, impulse: Vec3, moment: Vec3) -> Twist {
        let (instant, rigid) = (self.stage().instant(body), self.model.body(body));
        let change = Twist {
            velocity: rigid.inverse_mass.component_mul(&impulse),
            spin: rigid.inverse_inertia(&instant.rotation) * moment,
        };
        twist_of(&instant).plus(1.0, &change)
    }

    fn set_twist(&mut self, body: u32, twist: Twist) {
        let (rigid, course) = (self.model.body(body), self.stage().course(body));
        let motion = with_twist(&self.stage().instant(body), rigid.unlocked(twist));
        if rigid.traits.kind == Kind::Kinematic {
            if twist != twist_of(&course.motion) || course.ends().is_finite() {
                self.drive(body, twist, f64::INFINITY);
            }
        } else if self.is_newcomer(body) || course.is_driven() {
            self.detach(body);
            self.put_in_place(body, motion);
        } else if let Some(seat) = self.cast.body(body).seat {
            self.disturb(seat);
            self.set_solved(body, motion);
        } else {
            // A ball that is driven into its plane meets it in an impact.
            let pair = |footing: crate::rolling::Footing| [footing.plane, rigid.colliders[0]];
            let footing = course.footing().and_then(|footing| self.stage().footing(pair(footing)));
            self.launch(body, motion, footing.filter(|footing| motion.velocity.dot(&footing.normal) == 0.0));
            self.look_ahead(body);
        }
    }

    /// Gives a body that is in no group its first course at a new place, and leaves it for [`Self::prepare`].
    pub(crate) fn put_in_place(&mut self, body: u32, mut motion: Motion) {
        let (rigid, now) = (self.model.body(body), self.cast.time);
        let course = if rigid.traits.kind == Kind::Dynamic {
            motion.acceleration = self.cast.body(body).acceleration;
            fly(rigid, with_twist(&motion, rigid.unlocked(twist_of(&motion))), None)
        } else {
            Course { motion, regime: Regime::Driven { ends: f64::INFINITY } }
        };
        for &collider in &rigid.colliders {
            self.boxes
                .set(collider, &self.model.collider(collider).sweep(&motion, now, now).grown(self.box_margin(body)));
        }
        if !self.is_newcomer(body) || matches!(self.stage().course(body).regime, Regime::Out(_)) {
            self.ledger.newcomers.push(body);
        }
        self.cast.body_mut(body).stride = 0.0;
        self.set_course(body, course);
    }

    /// Sets flying the balls that roll on a body that is about to go.
    fn unfoot_balls(&mut self, body: u32) {
        if self.model.body(body).reach.is_infinite() {
            for ball in 0..self.cast.bodies.len() as u32 {
                if self
                    .stage()
                    .course(ball)
                    .footing()
                    .is_some_and(|footing| self.model.collider(footing.plane).body == body)
                {
                    self.put_in_place(ball, self.stage().instant(ball));
                }
            }
        }
    }
}
