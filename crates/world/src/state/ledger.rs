//! Where the energy of a world has gone.

use serde::{Deserialize, Serialize};

/// What contacts have done to the sum of kinetic and potential energy, in joules. A loss is below zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// The work of motors, torques and belts, of bodies that wouldn't yield, and of the caller's impulses.
    pub driven: f64,
    /// The work of friction and damping, outside impacts.
    pub friction: f64,
    /// What impacts have taken.
    pub impacts: f64,
    /// The potential energy that easing apart starting overlaps has given.
    pub eased: f64,
    /// What is left over, which is the error of the steps.
    pub error: f64,
    /// How many times a body has been so wedged that it stopped bouncing.
    pub wedges: u64,
}

impl Ledger {
    /// Adds a `share` of another's energies.
    #[inline]
    pub(crate) fn add(&mut self, other: &Self, share: f64) {
        self.driven += share * other.driven;
        self.friction += share * other.friction;
        self.impacts += share * other.impacts;
        self.eased += share * other.eased;
        self.error += share * other.error;
    }
}
