//! Free flight, and the tumbling of a body whose moments of inertia differ.
//!
//! The angular momentum is the state, so it is kept exactly. The spin is held constant over short pieces, at the
//! implicit midpoint of Euler's equations. A turn about that spin keeps the energy exactly too.
//!
//! A body of revolution needs no pieces. Its axis goes round the angular momentum at a constant spin, which is its motion,
//! and it also [twists](twist_rate) about that axis, which moves no surface.

use super::{Mode, Trajectory};
use crate::Vec3;
use crate::model::BodyProperties;
use crate::tuning::flight::{ENERGY_DIP, LOCKED_TURN, LONGEST_TURN, SLENDER};
use carom_geometry::Motion;

/// The flight that begins as `motion` does. `momentum` carries on that of an earlier piece.
#[inline]
pub(crate) fn fly(properties: &BodyProperties, mut motion: Motion, momentum: Option<Vec3>) -> Trajectory {
    let steady = Mode::Flying { ends: f64::INFINITY, momentum: None };
    if !properties.tumbles {
        return Trajectory { motion, mode: steady };
    }
    let (basis, moments) = (properties.basis(&motion.rotation), properties.moments);
    let momentum = momentum.unwrap_or_else(|| properties.momentum(&motion.rotation, motion.spin));
    if properties.definition.locked[3..] != [false; 3] {
        return fly_with_lock(properties, motion, momentum);
    }
    let spin = basis.tr_mul(&momentum).component_div(&moments);
    let ratios = (moments.yzx() - moments.zxy()).component_div(&moments);
    let (rate, speed) = (euler(ratios, spin), spin.norm());
    if rate.norm() <= 1e-14 * speed * speed {
        return Trajectory { motion, mode: steady };
    }
    if properties.is_revolved {
        motion.spin = momentum / moments.x;
        return Trajectory { motion, mode: Mode::Flying { ends: f64::INFINITY, momentum: Some(momentum) } };
    }
    let energy = |spin: Vec3| spin.component_mul(&moments).dot(&spin);
    // On a slender body, the arc's bulge from its chord is magnified along the light axis.
    let slender = (SLENDER * moments.min() / moments.max()).min(1.0).sqrt().sqrt();
    let length = (LONGEST_TURN * slender / speed).min((4.0 * ENERGY_DIP * energy(spin) / energy(rate)).sqrt());
    let mean = midpoint(ratios, spin, length);
    motion.spin = basis * mean;
    // The midpoint rule turns the momentum through twice the arctangent of half `|mean| length`. The series of atan x / x
    // is exact to rounding for the longest piece.
    let square = 0.25 * mean.norm_squared() * length * length;
    let lasts = length * [11.0, 9.0, 7.0, 5.0, 3.0, 1.0].into_iter().fold(0.0, |sum, odd| 1.0 / odd - square * sum);
    Trajectory {
        motion,
        mode: Mode::Flying { ends: (motion.start + lasts).max(motion.start.next_up()), momentum: Some(momentum) },
    }
}

/// How fast a body of revolution turns about its own axis, beyond the spin of its motion, in rad/s.
#[inline]
pub(super) fn twist_rate(properties: &BodyProperties, motion: &Motion, momentum: Vec3) -> f64 {
    (motion.rotation * Vec3::z()).dot(&momentum) * (1.0 / properties.moments.z - 1.0 / properties.moments.x)
}

/// A lock takes up the torque about its axis, and the rest of the angular momentum is kept.
#[cold]
fn fly_with_lock(properties: &BodyProperties, mut motion: Motion, momentum: Vec3) -> Trajectory {
    let (inertia, moments) = (properties.inertia(&motion.rotation), properties.moments);
    let spin = inertia.inverse() * momentum;
    if spin == Vec3::zeros() {
        return Trajectory { motion, mode: Mode::Flying { ends: f64::INFINITY, momentum: None } };
    }
    let length = LOCKED_TURN * (moments.min() / moments.max()).sqrt().sqrt() / spin.norm();
    [motion.spin, _] = inertia.drift(spin, length, 0.0);
    let ends = (motion.start + length).max(motion.start.next_up());
    Trajectory { motion, mode: Mode::Flying { ends, momentum: Some(momentum) } }
}

/// The rate of change of the spin, in principal axes. Each of the `ratios` is the difference of the other two moments over its own.
#[inline]
fn euler(ratios: Vec3, spin: Vec3) -> Vec3 {
    spin.yzx().component_mul(&spin.zxy()).component_mul(&ratios)
}

/// No moment exceeds the sum of the other two, so each round shrinks the error by at least the angle turned.
#[inline]
fn midpoint(ratios: Vec3, spin: Vec3, length: f64) -> Vec3 {
    let (mut mean, ratios) = (spin, ratios * (0.5 * length));
    for _ in 0..32 {
        let before = mean;
        mean = spin + euler(ratios, before);
        if (mean - before).amax() <= 1e-14 * spin.amax() {
            break;
        }
    }
    mean
}
