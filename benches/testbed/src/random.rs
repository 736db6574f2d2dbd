//! Seeded random numbers.

use carom_geometry::{Quat, Vec3, turn};
use rand::{RngExt, SeedableRng};

/// A stream of numbers that depends on its seed alone.
pub struct Random(rand_pcg::Pcg64);

impl Random {
    /// The start of a seed's stream.
    pub fn new(seed: u64) -> Self {
        Self(rand_pcg::Pcg64::seed_from_u64(seed))
    }

    /// Uniform between the two.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..=high)
    }

    /// Uniform in its logarithm.
    pub fn log_between(&mut self, low: f64, high: f64) -> f64 {
        libm::exp(self.between(libm::log(low), libm::log(high)))
    }

    /// An index into a list of `count` items.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// True with this probability.
    pub fn chance(&mut self, share: f64) -> bool {
        self.0.random_bool(share)
    }

    /// Uniform in a cube.
    pub fn vector(&mut self, low: f64, high: f64) -> Vec3 {
        Vec3::from_fn(|_, _| self.between(low, high))
    }

    /// Any unit vector.
    pub fn direction(&mut self) -> Vec3 {
        self.vector(-1.0, 1.0).normalize()
    }

    /// Any rotation.
    pub fn rotation(&mut self) -> Quat {
        turn(self.direction() * self.between(0.0, 3.2))
    }
}
