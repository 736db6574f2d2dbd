//! What the arm works on. Lengths are in metres.

use crate::surface::{fractions, lathe, loft, polar};
use carom_geometry::TriMesh;
use std::f64::consts::SQRT_2;

const SEGMENTS: u32 = 48;
const PEG_RADIUS: f64 = 0.01;
const BORE_RADIUS: f64 = 0.0101;
const CHAMFER: f64 = 0.0015;

/// Square, with walls that lean outward. Its floor is 5 mm thick.
pub fn bin() -> TriMesh {
    let profile = [[0.0, 0.0], [0.11, 0.0], [0.13, 0.08], [0.125, 0.08], [0.106, 0.005], [0.0, 0.005]];
    loft(fractions(4).map(|turns| profile.map(|[half, z]| polar(SQRT_2 * half, turns + 0.125, z)).into()))
}

pub fn hub() -> TriMesh {
    let (floor, top) = (0.01, 0.04);
    let outside = [[0.0, 0.0], [0.035, 0.0], [0.035, 0.006], [0.018, 0.008], [0.018, top]];
    let bore = [[BORE_RADIUS + CHAMFER, top], [BORE_RADIUS, top - CHAMFER], [BORE_RADIUS, floor], [0.0, floor]];
    lathe(&[&outside[..], &bore].concat(), SEGMENTS)
}

pub fn peg() -> TriMesh {
    lathe(&[[0.0, 0.0], [PEG_RADIUS - CHAMFER, 0.0], [PEG_RADIUS, CHAMFER], [PEG_RADIUS, 0.08], [0.0, 0.08]], SEGMENTS)
}
