//! How a body moves until its next change of state.

use super::flight::twist_rate;
use super::{Phase, Rolling, SupportPlane};
use crate::model::BodyProperties;
use crate::tuning::flight::SPIN_MARGIN;
use crate::tuning::substeps::STEADY_FORCE;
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

    /// When the motion stops being true, but for its spin.
    #[inline]
    pub fn ends(&self) -> f64 {
        match self.mode {
            Mode::Driven { ends } | Mode::Solved { ends, .. } => ends,
            Mode::Rolling(ref rolling) => rolling.ends,
            Mode::Flying { .. } | Mode::Asleep { .. } | Mode::Out(_) => f64::INFINITY,
        }
    }

    /// When a tumbling body's spin is next renewed. Its path goes on as it was, and so does its version.
    #[inline]
    pub fn tumbles_at(&self) -> f64 {
        if let Mode::Flying { ends, .. } = self.mode { ends } else { f64::INFINITY }
    }

    /// The greatest spin that a body will have, if it is one whose spin is renewed, in rad/s. That is when all of its energy
    /// is about its lightest axis.
    #[inline]
    pub fn top_spin(&self, properties: &BodyProperties) -> Option<f64> {
        let Mode::Flying { ends: ..f64::INFINITY, momentum: Some(momentum) } = self.mode else { return None };
        Some(SPIN_MARGIN * (momentum.dot(&self.motion.spin) / properties.moments.min()).sqrt())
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

    /// The kinetic energy at one instant, and the potential energy under an `acceleration`. Over a substep their sum
    /// changes steadily, so it counts what a rebound that is under way has taken up and will give back.
    pub fn energy(&self, properties: &BodyProperties, acceleration: Vec3, time: f64) -> f64 {
        let at = |time: f64| {
            let instant = self.instant(properties, time);
            properties.kinetic_energy(&instant.rotation, &twist_of(&instant))
                - properties.mass * acceleration.dot(&instant.position)
        };
        match (self.mode, self.motion.start) {
            (Mode::Solved { ends, .. }, start) if time < ends => {
                at(start) + (at(ends) - at(start)) * (time - start) / (ends - start)
            }
            _ => at(time),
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
            Mode::Flying { momentum: Some(momentum), .. } if properties.is_revolved => {
                let rate = twist_rate(properties, motion, momentum);
                spin += rotation * Vec3::z() * rate;
                rotation *= turn(Vec3::z() * (rate * (time - motion.start)));
            }
            Mode::Flying { momentum: Some(momentum), .. } => spin = properties.inverse_inertia(&rotation) * momentum,
            Mode::Rolling(ref rolling) => {
                let turned;
                [spin, turned] = rolling.spin_and_turn(time - motion.start);
                rotation = turn(turned) * rotation;
            }
            Mode::Solved { ends, first, last } => {
                let share = if time < ends { (time - motion.start) / (ends - motion.start) } else { 1.0 };
                Twist { velocity, spin } = if share < 1.0 { first.plus(share, &last.plus(-1.0, &first)) } else { last };
                if properties.tumbles && share > 0.0 && share < 1.0 {
                    let ends = [(motion.rotation, first.spin), (motion.rotation_at(ends), last.spin)];
                    spin = spin_between(properties, ends, share, &rotation);
                }
                if properties.mechanism().is_some() && share < 1.0 {
                    let mean = motion.velocity_at(0.5 * (motion.start + ends));
                    velocity += swerve([first.velocity, mean, last.velocity]) * (2.0 * share * (1.0 - share));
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

/// How far a link's mean velocity is from the middle of its first and its last, unless a blow has put it there.
///
/// A velocity that swings round is too slow on the straight line between its two ends. On the quadratic Bézier curve whose
/// control point is RATTLE's mean, a swing has very nearly its true energy.
fn swerve([first, mean, last]: [Vec3; 3]) -> Vec3 {
    let swerve = mean - first.lerp(&last, 0.5);
    if swerve.amax() < STEADY_FORCE * (last - first).amax() { swerve } else { Vec3::zeros() }
}

/// The spin of a body that is turned to `rotation`, a `share` of the way between two rotations and spins. Its angular
/// momentum and its energy both change steadily, so that a substep which is cut short makes none.
fn spin_between(properties: &BodyProperties, ends: [(Quat, Vec3); 2], share: f64, rotation: &Quat) -> Vec3 {
    let [first, last] = ends.map(|(rotation, spin)| properties.momentum(&rotation, spin));
    let momentum = first.lerp(&last, share);
    let spin = properties.inverse_inertia(rotation) * momentum;
    let (has, most) = (spin.dot(&momentum), first.dot(&ends[0].1) * (1.0 - share) + last.dot(&ends[1].1) * share);
    if has > most { spin * (most / has).sqrt() } else { spin }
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
