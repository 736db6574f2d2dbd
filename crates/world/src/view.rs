//! Reading a world.

use crate::course::{Course, Regime};
use crate::error::require;
use crate::{BodyId, Error, Event, Kind, Pose, Shape, Sink, Stop, Vec3, World};
use std::borrow::Cow;

/// Whether a body moves, and whether it is in play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It moves, or may be about to.
    Moving,
    /// It has come to rest.
    Resting,
    /// It dropped into a pocket.
    Pocketed,
    /// It went off the table.
    OffTable,
}

/// A body at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// Of the shape's own origin.
    pub pose: Pose,
    /// In world axes, in metres. For a body that isn't dynamic, the shape's origin.
    pub center_of_mass: Vec3,
    /// Of the centre of mass, in m/s.
    pub velocity: Vec3,
    /// In world axes, in rad/s.
    pub angular_velocity: Vec3,
    /// Whether it moves.
    pub status: Status,
}

/// One body of a world.
#[derive(Clone, Copy, Debug)]
pub struct BodyRef<'a> {
    pub(crate) world: &'a World,
    pub(crate) index: u32,
}

impl<'a> BodyRef<'a> {
    /// Its handle.
    pub fn id(&self) -> BodyId {
        self.world.model.id(self.index)
    }

    /// Its name.
    pub fn name(&self) -> Cow<'a, str> {
        self.world.model.name(self.index)
    }

    /// What moves it.
    pub fn kind(&self) -> Kind {
        self.world.model.body(self.index).traits.kind
    }

    /// Its shape.
    pub fn shape(&self) -> &'a Shape {
        &self.world.model.body(self.index).shape
    }

    /// In kg. Zero unless it is dynamic.
    pub fn mass(&self) -> f64 {
        self.world.model.body(self.index).mass
    }

    /// In metres. Infinite unless it is dynamic.
    pub fn skin(&self) -> f64 {
        self.world.model.body(self.index).skin
    }

    /// Whether it is a sensor or a sink, and so pushes nothing.
    pub fn is_sensor(&self) -> bool {
        let traits = &self.world.model.body(self.index).traits;
        traits.sensor || traits.sink.is_some()
    }

    /// Whether it sleeps, and costs nothing.
    pub fn is_asleep(&self) -> bool {
        matches!(self.world.stage().course(self.index).regime, Regime::Asleep { .. })
    }

    /// The name of a part that an event numbers, if it has one.
    pub fn part_name(&self, part: u32) -> Option<&'a str> {
        let leaves = self.shape().leaves();
        leaves
            .get(leaves.partition_point(|leaf| leaf.part < part))
            .filter(|leaf| leaf.part == part)?
            .own
            .name
            .as_deref()
    }

    /// How it is now.
    pub fn state(&self) -> BodyState {
        let live = self.world.cast.body(self.index);
        self.read(&live.course, self.world.time(), live.resting)
    }

    /// How it was at an instant of the last step. At the instant of an impact, it is the state after it.
    pub fn state_at(&self, time: f64) -> Result<BodyState, Error> {
        let (world, course) = (self.world, self.world.stage().course(self.index));
        require((world.history.since..=world.time()).contains(&time), "time", "within the last step", time)?;
        if course.motion.start <= time {
            return Ok(self.read(course, time, world.cast.body(self.index).resting));
        }
        let forgotten = || {
            Error::Invalid(format!(
                "the motion of {} at {time} s wasn't kept: history is off, or the step was too long",
                self.name()
            ))
        };
        world
            .history
            .course_at(self.index, time)
            .map(|course| self.read(course, time, course.is_still()))
            .ok_or_else(forgotten)
    }

    fn read(&self, course: &Course, time: f64, resting: bool) -> BodyState {
        let instant = course.instant(self.world.model.body(self.index), time);
        let status = match course.regime {
            Regime::Out(Some(Sink::Pocket)) => Status::Pocketed,
            Regime::Out(_) => Status::OffTable,
            _ if resting => Status::Resting,
            _ => Status::Moving,
        };
        let (pose, center_of_mass) = (instant.pose_at(time), instant.position);
        BodyState { pose, center_of_mass, velocity: instant.velocity, angular_velocity: instant.spin, status }
    }
}

/// Folds words into one, so that a change to any bit changes about half of the result's.
fn digest(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0x243f_6a88_85a3_08d3, |digest, word| {
        let mixed = (digest ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31)
    })
}

impl World {
    /// The time that has been reached, in seconds.
    #[inline]
    pub fn time(&self) -> f64 {
        self.cast.time
    }

    /// Why time stands still, if it does. A world at rest goes on once something is set moving.
    #[inline]
    pub fn stopped(&self) -> Option<Stop> {
        let at_rest = self.model.settings.stop_at_rest && self.ledger.moving == 0;
        self.ledger.contact.map(Stop::Contact).or(at_rest.then_some(Stop::Rest))
    }

    /// In m/s².
    pub fn gravity(&self) -> Vec3 {
        self.model.settings.gravity
    }

    /// What happened in the last step, in order of time.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many impacts there have been in all.
    pub fn impacts(&self) -> u64 {
        self.ledger.impacts
    }

    /// The seconds for which bodies have been held back so that they wouldn't cross, summed over the bodies.
    pub fn time_lost(&self) -> f64 {
        self.ledger.time_lost
    }

    /// One body.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef { world: self, index: self.index(id)? })
    }

    /// Every body, in order of [`BodyId::index`].
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        let there = (0..).zip(&self.cast.bodies).filter(|(_, live)| !matches!(live.course.regime, Regime::Out(None)));
        there.map(|(index, _)| BodyRef { world: self, index })
    }

    /// The kinetic energy of the dynamic bodies in play, and their potential energy above the origin, in joules.
    /// Bodies in lasting contact rebound over a substep, and what they have taken up meanwhile counts too.
    pub fn energy(&self) -> f64 {
        let energy = |body: BodyRef| {
            let (rigid, instant) = (self.model.body(body.index), self.stage().instant(body.index));
            self.stage().course(body.index).kinetic_energy(rigid, self.time())
                - rigid.mass * self.model.settings.gravity.dot(&instant.position)
        };
        self.bodies().filter(|body| !matches!(self.stage().course(body.index).regime, Regime::Out(_))).map(energy).sum()
    }

    /// A digest of the state of every body that isn't static, bit for bit.
    pub fn hash(&self) -> u64 {
        let words = |BodyState { pose, velocity, angular_velocity, status, .. }| {
            let vectors = [pose.position, pose.rotation.imag(), velocity, angular_velocity];
            vectors
                .into_iter()
                .flat_map(<[f64; 3]>::from)
                .chain([pose.rotation.w])
                .map(f64::to_bits)
                .chain([status as u64])
        };
        digest(self.bodies().filter(|body| body.kind() != Kind::Static).flat_map(|body| words(body.state())))
    }
}
