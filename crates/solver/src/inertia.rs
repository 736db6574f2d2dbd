//! A body's inertia, and how it turns when no torque acts.

use crate::tuning::{LOCKED_STEPS, MAX_GYROSCOPIC_TURN, MIDPOINT_STEPS};
use carom_geometry::{Mat3, Vec3, turn};

/// The inertia of a body as it is turned now.
#[derive(Clone, Copy, Debug)]
pub struct Inertia {
    /// The principal axes as columns, in world axes. If the moments are equal they don't matter.
    pub axes: Mat3,
    /// The principal moments, in kg m².
    pub moments: Vec3,
    /// Whether it can't turn about each world axis.
    pub locked: [bool; 3],
}

/// That of a body which nothing can turn.
impl Default for Inertia {
    fn default() -> Self {
        Self { axes: Mat3::identity(), moments: Vec3::repeat(1.0), locked: [true; 3] }
    }
}

impl Inertia {
    #[inline]
    fn is_isotropic(&self) -> bool {
        self.moments.x == self.moments.y && self.moments.x == self.moments.z
    }

    #[inline]
    fn locks(&self) -> usize {
        self.locked.iter().filter(|locked| **locked).count()
    }

    /// One for each world axis that it can turn about, and otherwise zero.
    #[inline]
    fn freedom(&self) -> Vec3 {
        Vec3::from_fn(|i, _| f64::from(!self.locked[i]))
    }

    /// Whether its spin can change with no torque. With only one free axis it can't.
    #[inline]
    pub fn tumbles(&self) -> bool {
        !self.is_isotropic() && self.locks() < 2
    }

    /// The same body, after a turn by a rotation vector.
    #[inline]
    pub fn turned(&self, by: Vec3) -> Self {
        if self.tumbles() {
            Self { axes: turn(by).to_rotation_matrix().into_inner() * self.axes, ..*self }
        } else {
            *self
        }
    }

    /// The angular momentum of a spin.
    #[inline]
    pub fn momentum(&self, spin: Vec3) -> Vec3 {
        if self.is_isotropic() {
            spin * self.moments.x
        } else {
            self.axes * self.axes.tr_mul(&spin).component_mul(&self.moments)
        }
    }

    /// The matrix that takes an angular momentum to its spin. The locks take up what is about their axes.
    #[inline]
    pub fn inverse(&self) -> Mat3 {
        let with = |moments: Vec3| {
            Mat3::from_fn(|row, column| self.axes[(row, column)] * moments[column]) * self.axes.transpose()
        };
        if self.is_isotropic() {
            Mat3::from_diagonal(&(self.freedom() / self.moments.x))
        } else if self.locks() == 0 {
            with(self.moments.map(f64::recip))
        } else {
            let (keep, largest) = (Mat3::from_diagonal(&self.freedom()), self.moments.max());
            let whole = keep * with(self.moments / largest) * keep + (Mat3::identity() - keep);
            whole.try_inverse().map_or(Mat3::zeros(), |inverse| keep * inverse * keep / largest)
        }
    }

    /// For a body that starts with `spin` and feels no torque for `length` seconds: the constant spin that takes it to
    /// its last rotation, and the spin that it has then. Both are right to `precision`, as a share of the spin.
    ///
    /// The mean is the implicit midpoint of Euler's equations. A turn about it keeps both the energy and the angular
    /// momentum, and is the same backwards as forwards, so that no error builds up.
    #[inline(always)]
    pub fn drift(&self, spin: Vec3, length: f64, precision: f64) -> [Vec3; 2] {
        if !self.tumbles() || spin.amax() * length <= precision {
            return [spin; 2];
        }
        if self.locks() > 0 {
            return self.drift_locked(spin, length);
        }
        let (first, moments, half) =
            (self.axes.tr_mul(&spin), self.moments, 0.5 * length.min(MAX_GYROSCOPIC_TURN / spin.norm()));
        let ratios =
            Vec3::new(moments.y - moments.z, moments.z - moments.x, moments.x - moments.y).component_div(&moments);
        let mut mean = first;
        for _ in 0..MIDPOINT_STEPS {
            // The midpoint rule turns through twice the arctangent of half its angle. The series of tan x / x undoes that.
            let (before, x) = (mean, mean.norm_squared() * half * half);
            let stretch = 1.0 + x * (1.0 / 3.0 + x * (2.0 / 15.0 + x * (17.0 / 315.0 + x * (62.0 / 2835.0))));
            mean = first
                + Vec3::new(mean.y * mean.z, mean.z * mean.x, mean.x * mean.y).component_mul(&ratios)
                    * (half * stretch);
            if (mean - before).amax() <= precision * first.amax() {
                break;
            }
        }
        let (world_mean, last) = (self.axes * mean, self.axes * (mean * 2.0 - first));
        [world_mean, turn(world_mean * length) * last]
    }

    /// A lock takes up any torque about its axis, so just the rest of the angular momentum is kept. The mean is the spin
    /// half way, and the last is scaled to keep the energy exactly.
    #[cold]
    fn drift_locked(&self, spin: Vec3, length: f64) -> [Vec3; 2] {
        let (momentum, mut mean) = (self.momentum(spin), spin);
        for _ in 0..LOCKED_STEPS {
            mean = self.turned(mean * (0.5 * length)).inverse() * momentum;
        }
        let last = self.turned(mean * length).inverse() * momentum;
        [mean, last * (spin.dot(&momentum) / last.dot(&momentum)).sqrt()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drift_keeps_energy_and_the_momentum_that_no_lock_takes() {
        let axes = turn(Vec3::new(0.3, -1.1, 0.6)).to_rotation_matrix().into_inner();
        for (locked, slack) in [([false; 3], 1e-9), ([true, false, false], 1e-3)] {
            let mut inertia = Inertia { axes, moments: Vec3::new(1.0, 2.5, 3.0), locked };
            let mut spin = Vec3::new(2.0, -3.0, 1.0).component_mul(&inertia.freedom());
            let (momentum, energy) = (inertia.momentum(spin), inertia.momentum(spin).dot(&spin));
            for _ in 0..1000 {
                let [mean, last] = inertia.drift(spin, 0.01, 1e-14);
                (inertia, spin) = (inertia.turned(mean * 0.01), last);
            }
            assert!((inertia.momentum(spin).dot(&spin) / energy - 1.0).abs() < 1e-10);
            assert!(
                (inertia.momentum(spin) - momentum).component_mul(&inertia.freedom()).norm() < slack * momentum.norm()
            );
        }
    }
}
