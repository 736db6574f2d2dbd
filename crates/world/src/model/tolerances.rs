//! The lengths by which one pair's contact is judged.

use crate::tuning::tolerances::{
    MESH_LEAST_GAP, MESH_REST_GAP, MOST_OF_THICKNESS, SLOP, SOLID_LEAST_GAP, SOLID_ROUNDING,
};
use serde::{Deserialize, Serialize};

/// All are in metres, and stay within the tolerance that the pair is promised.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tolerances {
    /// The error that its contact may have. It is the scale of the others.
    pub allowance: f64,
    /// The guard keeps the gap above this. For solids it is an overlap, and so below zero.
    pub least_gap: f64,
}

impl Tolerances {
    /// For a pair with a solid, whose thicker shape has this `thickness`. Neither may get far through the other.
    #[inline]
    pub fn of_solid(tolerance: f64, thickness: f64) -> Self {
        let allowance = tolerance.min(MOST_OF_THICKNESS * thickness);
        Self { allowance, least_gap: SOLID_LEAST_GAP * allowance }
    }

    /// For two meshes at their narrowest gap.
    #[inline]
    pub fn of_meshes(allowance: f64) -> Self {
        Self { allowance, least_gap: MESH_LEAST_GAP * allowance }
    }

    /// Whether both shapes are meshes, which keep a gap.
    #[inline]
    pub fn keeps_gap(&self) -> bool {
        self.least_gap > 0.0
    }

    /// The allowance that two meshes start with.
    #[inline]
    pub fn narrowest(&self) -> f64 {
        self.least_gap * (1.0 / MESH_LEAST_GAP)
    }

    /// Whether two meshes keep a wider gap than they start with.
    #[inline]
    pub fn is_widened(&self) -> bool {
        self.keeps_gap() && self.allowance > self.narrowest() + self.slop()
    }

    /// Those of the same two meshes with another allowance, or the narrowest if that is more.
    pub fn with_allowance(&self, allowance: f64) -> Self {
        Self { allowance: allowance.max(self.narrowest()), ..*self }
    }

    /// The gap at which the pair bounces and rests.
    #[inline]
    pub fn rest(&self) -> f64 {
        if self.keeps_gap() { MESH_REST_GAP * self.allowance } else { 0.0 }
    }

    /// A gap or an overlap too small to act on.
    #[inline]
    pub fn slop(&self) -> f64 {
        SLOP * self.allowance
    }

    /// A pair that is put in place closer than this is touching.
    pub fn rounding(&self) -> f64 {
        if self.keeps_gap() { self.least_gap + self.slop() } else { SOLID_ROUNDING * self.allowance }
    }
}
