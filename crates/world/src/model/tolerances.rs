//! The lengths by which one pair's contact is judged.

use crate::tuning::tolerances::{
    MESH_LEAST_GAP, MESH_REST_GAP, MESH_ROUNDING, MOST_OF_THICKNESS, SLOP, SOLID_LEAST_GAP, SOLID_ROUNDING,
};
use serde::{Deserialize, Serialize};

/// All are in metres, and follow from the tolerance that the pair is promised.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tolerances {
    /// The tolerance, or less if that would let one shape get far through the other. It is the scale of the others.
    pub allowance: f64,
    /// The gap at which the pair bounces and rests. It is above zero only for two meshes.
    pub rest: f64,
}

impl Tolerances {
    /// For a pair whose thicker shape has this `thickness`, which is zero for a mesh.
    #[inline]
    pub fn new(tolerance: f64, thickness: f64) -> Self {
        match thickness {
            0.0 => Self { allowance: tolerance, rest: MESH_REST_GAP * tolerance },
            _ => Self { allowance: tolerance.min(MOST_OF_THICKNESS * thickness), rest: 0.0 },
        }
    }

    /// A gap or an overlap too small to act on.
    #[inline]
    pub fn slop(&self) -> f64 {
        SLOP * self.allowance
    }

    /// A pair that is put in place closer than this is touching.
    pub fn rounding(&self) -> f64 {
        self.allowance * if self.rest > 0.0 { MESH_ROUNDING } else { SOLID_ROUNDING }
    }

    /// The guard keeps the gap above this. For solids it is an overlap, and so below zero.
    #[inline]
    pub fn least_gap(&self) -> f64 {
        self.allowance * if self.rest > 0.0 { MESH_LEAST_GAP } else { SOLID_LEAST_GAP }
    }
}
