//! How a body moves until its next change of state.

use super::{Phase, Rolling, SupportPlane};
use crate::model::BodyProperties;
use crate::{Pose, Quat, Sink, Vec3};
use carom_geometry::{Motion, turn};
use carom_solver::Twist;
use serde::{Deserialize, Serialize};

/// A motion, which is what collisions are checked on, and the rule that made it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Trajectory {
    pub motion: Motion,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Mode {
    /// Static, kinematic or frozen. It stands still from `ends` on.
    Driven { ends: f64 },
    /// A body that tumbles has its angular momentum, and its spin is renewed at `ends`.
    Flying { ends: f64, momentum: Option<Vec3> },
    /// A ball on a plane. Its motion has no spin, since that changes all the while and matters to no collision.
    Rolling(Rolling),
    /// A substep of an island in lasting contact, over which the velocities go from `first` to `last`.
    Solved { ends: f64, first: Twist, last: Twist },
    /// Still, or fixed to a kinematic body.
    Asleep { carrier: Option<u32> },
    /// Taken out of play. It keeps its last pose.
    Out(Fate),
}

/// Why a body is out of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Fate {
    Removed,
    Pocketed,
    OffTable,
}

impl From<Sink> for Fate {
    fn from(sink: Sink) -> Self {
        match sink {
            Sink::Pocket => Self::Pocketed,
            Sink::OffTable => Self::OffTable,
        }
    }
}

impl Trajectory {
    /// The trajectory of a member that waits at `instant` for its island's next substep.
    #[inline]
    pub fn waiting(instant: Motion) -> Self {
        let first = twist_of(&instant);
        Self { motion: instant, mode: Mode::Solved { ends: instant.start, first, last: first } }
    }

    /// When the motion stops being true.
    #[inline]
    pub fn ends(&self) -> f64 {
        match self.mode {
            Mode::Driven { ends } | Mode::Flying { ends, .. } | Mode::Solved { ends, .. } => ends,
            Mode::Rolling(ref rolling) => rolling.ends,
            Mode::Asleep { .. } | Mode::Out(_) => f64::INFINITY,
        }
    }

    #[inline]
    pub fn is_in_play(&self) -> bool {
        !matches!(self.mode, Mode::Out(_))
    }

    #[inline]
    pub fn is_removed(&self) -> bool {
        matches!(self.mode, Mode::Out(Fate::Removed))
    }

    #[inline]
    pub fn is_driven(&self) -> bool {
        matches!(self.mode, Mode::Driven { .. })
    }

    #[inline]
    pub fn is_solved(&self) -> bool {
        matches!(self.mode, Mode::Solved { .. })
    }

    #[inline]
    pub fn support(&self) -> Option<SupportPlane> {
        if let Mode::Rolling(rolling) = &self.mode { Some(rolling.support) } else { None }
    }

    /// Whether nothing about the body changes.
    #[inline]
    pub fn is_still(&self) -> bool {
        match &self.mode {
            Mode::Rolling(rolling) => rolling.phase == Phase::Still,
            _ => self.motion.is_still(),
        }
    }

    /// The kinetic energy at one instant, with what a rebound that is under way has taken up and will give back.
    pub fn kinetic_energy(&self, properties: &BodyProperties, time: f64) -> f64 {
        let motion = &self.motion;
        match self.mode {
            // A body that is pushed moves along a chord, so its potential energy changes at a steady rate too.
            Mode::Solved { ends, first, last } if time < ends && motion.acceleration == Vec3::zeros() => {
                let [first, last] = [first, last].map(|twist| properties.kinetic_energy(&motion.rotation, &twist));
                first + (last - first) * (time - motion.start) / (ends - motion.start)
            }
            _ => {
                let instant = self.instant(properties, time);
                properties.kinetic_energy(&instant.rotation, &twist_of(&instant))
            }
        }
    }

    /// The body at one instant: a motion from then about its centre, with its true velocities and no acceleration.
    #[inline]
    pub fn instant(&self, properties: &BodyProperties, time: f64) -> Motion {
        let motion = &self.motion;
        let (mut position, mut rotation) = (motion.position_at(time), motion.rotation_at(time));
        let (mut velocity, mut spin) = (motion.velocity_at(time), motion.spin);
        if motion.pivot != properties.center {
            position += rotation * (properties.center - motion.pivot);
            velocity = motion.point_velocity(position, time);
        }
        match self.mode {
            Mode::Flying { momentum: Some(momentum), .. } => {
                let basis = properties.basis(&rotation);
                spin = basis * basis.tr_mul(&momentum).component_div(&properties.moments);
            }
            Mode::Rolling(ref rolling) => {
                let turned;
                [spin, turned] = rolling.spin_and_turn(time - motion.start);
                rotation = turn(turned) * rotation;
            }
            Mode::Solved { ends, first, last } => {
                let share = if time < ends { (time - motion.start) / (ends - motion.start) } else { 1.0 };
                Twist { velocity, spin } = if share < 1.0 { first.plus(share, &last.plus(-1.0, &first)) } else { last };
                // The solver works in the axes that the body had at the start.
                if properties.tumbles {
                    spin = rotation * motion.rotation.inverse_transform_vector(&spin);
                }
            }
            _ => {}
        }
        if rotation != motion.rotation {
            rotation.renormalize_fast();
        }
        Motion {
            start: time,
            pivot: properties.center,
            position,
            rotation,
            velocity,
            acceleration: Vec3::zeros(),
            spin,
        }
    }
}

/// The motion of a body that is at `pose` at `time`.
pub(crate) fn placed(
    properties: &BodyProperties,
    Pose { position, rotation }: Pose,
    twist: Twist,
    time: f64,
) -> Motion {
    let (pivot, Twist { velocity, spin }) = (properties.center, twist);
    Motion {
        start: time,
        pivot,
        position: position + rotation * pivot,
        rotation,
        velocity,
        acceleration: Vec3::zeros(),
        spin,
    }
}

#[inline]
pub(crate) fn twist_of(motion: &Motion) -> Twist {
    Twist { velocity: motion.velocity, spin: motion.spin }
}

#[inline]
pub(crate) fn with_twist(motion: &Motion, Twist { velocity, spin }: Twist) -> Motion {
    Motion { velocity, spin, ..*motion }
}

/// The rotation vector that takes one rotation to another, the short way.
pub(crate) fn turn_between(from: &Quat, to: &Quat) -> Vec3 {
    let change = to * from.inverse();
    let (axis, sine) = (change.imag() * change.w.signum(), change.imag().norm());
    if sine > 0.0 { axis * (2.0 * libm::atan2(sine, change.w.abs()) / sine) } else { Vec3::zeros() }
}
