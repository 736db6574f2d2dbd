//! The least gap between two shapes.

use super::Geometry;
use crate::convex::{Gap, gap};
use carom_geometry::Frame;
use carom_midphase::{near_pairs, nearest};

/// The two pieces that are closest, or that overlap most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closest {
    /// In the first shape's axes.
    pub gap: Gap,
    /// Each shape's piece.
    pub pieces: [u32; 2],
}

/// The least gap of any two pieces, if it is under `limit`.
pub fn closest(a: &Geometry, b: &Geometry, b_in_a: &Frame, limit: f64) -> Option<Closest> {
    if let Some([first, second]) = a.convex_with(b) {
        let gap = gap(&first, &second.placed(b_in_a), None);
        return (gap.distance < limit).then_some(Closest { gap, pieces: [0, 0] });
    }
    let mut best: Option<Closest> = None;
    let mut measure = |i: u32, j: u32| {
        let gap = gap(&a.piece(i), &b.piece(j).placed(b_in_a), None);
        if gap.distance < best.map_or(limit, |best| best.gap.distance) {
            best = Some(Closest { gap, pieces: [i, j] });
        }
        gap.distance.max(0.0)
    };
    // The search for the nearest stops at the first overlap, so the deepest takes a second pass. Two meshes are only
    // surfaces, and have no depth.
    let overlap = nearest(a.tree(), b.tree(), b_in_a, limit.max(f64::MIN_POSITIVE), &mut measure) <= 0.0;
    if overlap && !(a.is_mesh() && b.is_mesh()) {
        near_pairs(a.tree(), b.tree(), b_in_a, 0.0, |i, j| _ = measure(i, j));
    }
    best
}
