//! A bolt and its nut, with a coarse right-handed thread. Lengths are in metres.
//!
//! The flanks are nearly level and the two have different numbers of facets, so that the nut rides smoothly.

use crate::surface::{fractions, loft, polar};
use carom_geometry::{TriMesh, Vec3};
use std::f64::consts::TAU;

/// The rise of one turn.
pub const PITCH: f64 = 0.04;
/// The radius at the bottom of the bolt's groove.
const ROOT: f64 = 0.045;
/// The ridge's height above the groove.
const DEPTH: f64 = 0.016;
/// The rise of one flank.
const FLANK: f64 = 0.004;
/// From the axis to a side of the hexagon.
const APOTHEM: f64 = 0.085;

/// A helical ridge on a cylinder. Its middle crosses +x at whole numbers of pitches.
struct Thread {
    root: f64,
    half_crest: f64,
}

impl Thread {
    /// The radius at `height` above the ridge's middle.
    fn radius(&self, height: f64) -> f64 {
        let from_middle = (height - (height / PITCH).round() * PITCH).abs();
        self.root + DEPTH * (1.0 - (from_middle - self.half_crest) / FLANK).clamp(0.0, 1.0)
    }

    /// The corners of the section at `turns`, going up. Those past either end are gathered at that end, so every
    /// section has as many corners, and the triangles' edges follow the helix.
    fn section(&self, turns: f64, [bottom, top]: [f64; 2]) -> Vec<Vec3> {
        let corners = [-self.half_crest - FLANK, -self.half_crest, self.half_crest, self.half_crest + FLANK];
        let ridges = (bottom / PITCH) as i32 - 3..(top / PITCH) as i32 + 3;
        let heights = ridges.flat_map(|ridge| corners.map(|corner| (f64::from(ridge) + turns) * PITCH + corner));
        heights.map(|z| z.clamp(bottom, top)).map(|z| polar(self.radius(z - turns * PITCH), turns, z)).collect()
    }
}

/// The point on a hexagon that has a corner on +x.
fn on_hexagon(turns: f64, z: f64) -> Vec3 {
    polar(APOTHEM / libm::cos(((6.0 * turns).fract() - 0.5) * TAU / 6.0), turns, z)
}

pub fn bolt() -> TriMesh {
    let (thread, head, top) = (Thread { root: ROOT, half_crest: 0.008 }, 0.04, 0.32);
    loft(fractions(30).map(|turns| {
        let base = vec![Vec3::zeros(), on_hexagon(turns, 0.0), on_hexagon(turns, head)];
        [base, thread.section(turns, [head, top]), vec![Vec3::z() * top]].concat()
    }))
}

/// Its hole is the bolt's thread, 4 mm wider all round and with 3 mm more on each side of the ridge.
pub fn nut() -> TriMesh {
    let (hole, half_height) = (Thread { root: ROOT + 0.004, half_crest: 0.011 }, 0.03);
    loft(fractions(24).map(|turns| {
        let inside = hole.section(turns, [-half_height, half_height]);
        let outside = [inside[0], on_hexagon(turns, -half_height), on_hexagon(turns, half_height)];
        outside.into_iter().chain(inside.into_iter().rev()).collect()
    }))
}
