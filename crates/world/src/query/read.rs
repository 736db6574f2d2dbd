//! Reading a world.

use super::{Query, Subject};
use crate::contact::WorldManifold;
use crate::error::require;
use crate::state::{Fate, Mode, Trajectory};
use crate::{BodyId, Error, Event, Kind, Pose, Shape, Stop, Touch, Vec3, World};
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
        self.world.model.body(self.index).definition.kind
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
        let definition = &self.world.model.body(self.index).definition;
        definition.sensor || definition.sink.is_some()
    }

    /// Whether it sleeps, and costs nothing.
    pub fn is_asleep(&self) -> bool {
        matches!(self.world.view().trajectory(self.index).mode, Mode::Asleep { .. })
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
        let state = self.world.state.body(self.index);
        self.read(&state.trajectory, self.world.time(), state.resting)
    }

    /// How it was at an instant of the last step. At the instant of an impact, it is the state after it.
    pub fn state_at(&self, time: f64) -> Result<BodyState, Error> {
        let (world, trajectory) = (self.world, self.world.view().trajectory(self.index));
        require((world.state.history.since..=world.time()).contains(&time), "time", "within the last step", time)?;
        if trajectory.motion.start <= time {
            return Ok(self.read(trajectory, time, world.state.body(self.index).resting));
        }
        let forgotten = || {
            Error::Invalid(format!(
                "the motion of {} at {time} s wasn't kept: history is off, or the step was too long",
                self.name()
            ))
        };
        world
            .state
            .history
            .trajectory_at(self.index, time)
            .map(|trajectory| self.read(trajectory, time, trajectory.is_still()))
            .ok_or_else(forgotten)
    }

    fn read(&self, trajectory: &Trajectory, time: f64, resting: bool) -> BodyState {
        let instant = trajectory.instant(self.world.model.body(self.index), time);
        let status = match trajectory.mode {
            Mode::Out(Fate::Pocketed) => Status::Pocketed,
            Mode::Out(_) => Status::OffTable,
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
        self.state.time
    }

    /// Why time stands still, if it does. A world at rest goes on once something is set moving.
    #[inline]
    pub fn stopped(&self) -> Option<Stop> {
        let at_rest = self.model.settings.stop_at_rest && self.state.moving == 0;
        self.state.journal.contact.map(Stop::Contact).or(at_rest.then_some(Stop::Rest))
    }

    /// In m/s².
    pub fn gravity(&self) -> Vec3 {
        self.model.settings.gravity
    }

    /// What happened in the last step, in order of time.
    pub fn events(&self) -> &[Event] {
        self.state.journal.events()
    }

    /// How many impacts there have been in all.
    pub fn impacts(&self) -> u64 {
        self.state.journal.impacts
    }

    /// The seconds for which bodies have been held back so that they wouldn't cross, summed over the bodies.
    pub fn time_lost(&self) -> f64 {
        self.state.journal.time_lost
    }

    /// One body.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef { world: self, index: self.index(id)? })
    }

    /// Every body, in order of [`BodyId::index`].
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        let there = (0..).zip(&self.state.bodies).filter(|(_, state)| !state.trajectory.is_removed());
        there.map(|(index, _)| BodyRef { world: self, index })
    }

    /// Begins a query of every body in play but the sensors.
    pub fn query(&self) -> Query<'_> {
        Query::of(Subject::World(self, |id| id))
    }

    /// Where awake or sleeping bodies are in lasting contact.
    pub fn contacts(&self) -> impl Iterator<Item = Touch> + '_ {
        let (view, pairs) =
            (self.view(), self.islands.iter().flat_map(|(_, island)| self.islands.current_pairs(island)));
        pairs.filter(|pair| pair.is_solved()).flat_map(move |pair| {
            let manifolds = pair.world_manifolds(view, pair.tolerances.rest() + 0.5 * pair.tolerances.allowance);
            manifolds.into_iter().flat_map(move |WorldManifold { normal, pieces, points }| {
                points.into_iter().map(move |point| view.touch(pair.colliders, pieces, point, normal))
            })
        })
    }

    /// Tests every pair that the promise covers, piece against piece, and returns the worst overlap now, if there is
    /// any. Pairs that were put in place overlapping are covered once they have been eased apart.
    pub fn verify(&self) -> Option<super::Overlap> {
        super::verify::worst_overlap(self.view(), &self.islands)
    }

    /// The kinetic energy of the dynamic bodies in play and of armatures, and their potential energy above the origin, in
    /// joules. That of springs is left out. Bodies in lasting contact rebound over a substep, and what they have taken up meanwhile counts too.
    pub fn energy(&self) -> f64 {
        let energy = |body: BodyRef| {
            self.view().trajectory(body.index).energy(
                self.model.body(body.index),
                self.model.gravity_on(body.index),
                self.time(),
            )
        };
        let in_play = self.bodies().filter(|body| self.view().trajectory(body.index).is_in_play());
        in_play.map(energy).sum::<f64>() + self.view().armature_energy()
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
