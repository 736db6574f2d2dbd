//! Checking the promise as a run goes: overlaps by brute force, joints by their anchors, and energy by its balance.

use crate::Simulation;
use carom_io::readable::number;
use carom_world::internal::{Balance, balance, joint_facts};
use serde::Serialize;
use std::fmt::{self, Display};

/// The share of the greatest kinetic energy so far by which the promise lets the energy rise.
const PROMISED_GAIN: f64 = 1e-3;

/// What checking a run found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// At how many instants it was checked.
    pub checks: u64,
    /// At how many of them two meshes crossed, another pair overlapped by more than its tolerance, a joint was open by more
    /// than its own, or energy had been made.
    pub breaches: u64,
    /// The overlap that was the greatest share of its tolerance.
    pub worst: Option<Overlap>,
    /// The same for the joints, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<Opening>,
    /// The same for the energy.
    pub energy: Gain,
    #[serde(skip)]
    least_energy: Option<f64>,
    #[serde(skip)]
    most_kinetic: f64,
}

/// Two bodies that overlap at an instant.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Overlap {
    /// One body's name.
    pub a: String,
    /// The other's.
    pub b: String,
    /// In seconds.
    pub time: f64,
    /// In metres.
    pub depth: f64,
    /// The most that the pair may overlap, in metres.
    pub tolerance: f64,
    /// Whether this breaks the promise.
    pub broken: bool,
}

/// How far a joint is open at an instant.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Opening {
    /// The joint's name.
    pub joint: String,
    /// In seconds.
    pub time: f64,
    /// In metres.
    pub gap: f64,
    /// The most that it may open, even in a hard impact or a pile, in metres.
    pub tolerance: f64,
    /// Whether this breaks the promise.
    pub broken: bool,
}

/// The most that the energy has risen beyond the work that was done, as a share of what is allowed.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Gain {
    /// In seconds.
    pub time: f64,
    /// Since the energy was least, in joules.
    pub gain: f64,
    /// The most that the promise allowed then, in joules.
    pub tolerance: f64,
    /// Whether this breaks the promise.
    pub broken: bool,
}

impl Verification {
    /// Returns whether the promise is broken now.
    fn check_energy(&mut self, time: f64, Balance { unsupplied, kinetic, resolution, .. }: Balance) -> bool {
        let least = self.least_energy.get_or_insert(unsupplied);
        (*least, self.most_kinetic) = (least.min(unsupplied), self.most_kinetic.max(kinetic));
        let (gain, rounding) = (unsupplied - *least, f64::EPSILON.sqrt() * unsupplied.abs());
        let tolerance = PROMISED_GAIN * self.most_kinetic + resolution + rounding;
        if gain * self.energy.tolerance >= self.energy.gain * tolerance {
            self.energy = Gain { time, gain, tolerance, broken: gain > tolerance };
        }
        gain > tolerance
    }
}

impl Simulation {
    pub(super) fn verify(&mut self) {
        let found = self.world.verify().map(|it| Overlap {
            a: self.name(it.a).into(),
            b: self.name(it.b).into(),
            time: self.world.time(),
            depth: it.depth,
            tolerance: it.tolerance,
            broken: it.broken,
        });
        let verification = self.verification.get_or_insert_default();
        verification.checks += 1;
        let mut opened = false;
        for (joint, facts) in self.world.joints().map(|joint| (joint, joint_facts(&joint))) {
            let (gap, tolerance) = (facts.gap, facts.allowances[1]);
            opened |= gap > tolerance;
            if verification.opening.as_ref().is_none_or(|worst| gap * worst.tolerance > worst.gap * tolerance) {
                let (joint, time) = (joint.name().into(), self.world.time());
                verification.opening = Some(Opening { joint, time, gap, tolerance, broken: gap > tolerance });
            }
        }
        let made_energy = verification.check_energy(self.world.time(), balance(&self.world));
        verification.breaches +=
            u64::from(opened || made_energy || found.as_ref().is_some_and(|overlap| overlap.broken));
        let badness = |overlap: &Option<Overlap>| overlap.as_ref().map(|it| (it.broken, it.depth / it.tolerance));
        if badness(&found) > badness(&verification.worst) {
            verification.worst = found;
        }
    }
}

impl Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.breaches {
            0 => write!(f, "the promise held at all {} checks; ", self.checks)?,
            breaches => write!(f, "the promise was broken at {breaches} of {} checks; ", self.checks)?,
        }
        if self.energy.broken {
            let [time, gain, tolerance] = [self.energy.time, self.energy.gain, self.energy.tolerance].map(number);
            write!(f, "{gain} J had been made at {time} s, of {tolerance} J allowed; ")?;
        }
        if let Some(Opening { joint, time, gap, tolerance, .. }) = &self.opening {
            let [time, gap, tolerance] = [*time, *gap, *tolerance].map(number);
            write!(f, "the widest joint was {joint}, open by {gap} m of {tolerance} m allowed at {time} s; ")?;
        }
        let Some(Overlap { a, b, time, depth, tolerance, .. }) = &self.worst else {
            return write!(f, "nothing overlapped");
        };
        let [time, depth, tolerance] = [*time, *depth, *tolerance].map(number);
        write!(f, "the worst overlap was {depth} m of {tolerance} m allowed, between {a} and {b} at {time} s")
    }
}
