//! The gap that two meshes in lasting contact keep.
//!
//! Meshes may never cross, so the error of a substep has to fit in a gap between them. A wide gap allows long substeps,
//! but a part with less clearance than that would jam. So each pair starts at the narrowest, and widens only when the
//! guard or the solver shows that it must, and never beyond the room that the two have. It narrows again as time
//! passes, so that whatever comes to rest lies on its true surface.

use super::{CachedManifold, ContactPair};
use crate::Vec3;
use crate::model::Model;
use crate::tuning::fits::{
    CONFORMING, NARROWING_TIME, PINCHING, ROOM_STEPS, ROOM_WITHIN, SHARE_OF_ROOM, WIDEN_BELOW, WIDENING,
};
use carom_geometry::Frame;
use nalgebra::SVector;
use smallvec::SmallVec;

/// What a substep asks of the gaps of an island's meshes.
#[derive(Clone, Copy)]
pub(crate) struct GapDemand {
    /// The substep's, in seconds.
    pub length: f64,
    /// The allowance that the solver's error needs, in metres.
    pub allowance: f64,
    /// Whether the island may be coming to rest.
    pub quiet: bool,
    pub is_pile: bool,
}

impl ContactPair {
    /// Narrows the gap of two meshes for a substep, or widens it towards what the solver needs.
    pub fn adapt_gap(&mut self, model: &Model, demand: &GapDemand) {
        let (own, fading) = (self.tolerances.allowance, 1.0 + demand.length / NARROWING_TIME);
        self.room = (f64::from(self.room) * fading).min(model.tolerance(self.colliders)) as f32;
        let most = if demand.quiet { model.resting_allowance(self.colliders) } else { f64::INFINITY };
        let needed = match self.manifold_count {
            0 => demand.allowance.min(most),
            // Two surfaces that fit are slow to solve for their many points, and a wider gap would only bring in more.
            CONFORMING.. if !demand.is_pile => 0.0,
            _ => demand.allowance.min(model.resting_allowance(self.colliders)),
        };
        self.set_allowance(if !self.has_manifolds() {
            needed.max(own / fading)
        } else if own < needed / WIDEN_BELOW {
            // The two have to be pushed apart.
            needed.min(WIDENING * own)
        } else if own > most
            || own > needed && (!demand.is_pile || self.is_pinched(|place| self.forces(place).total() > 0.0))
        {
            // A pile would never settle if all its gaps kept changing.
            (own / fading).max(if own > most { most } else { needed })
        } else {
            own
        });
    }

    /// Whether two of the manifolds that are `pressing` face each other, as they do in a mouth or a bore.
    pub fn is_pinched(&self, pressing: impl Fn(usize) -> bool) -> bool {
        let all = self.manifolds().iter().enumerate().filter(|(place, _)| self.manifold_count > 1 && pressing(*place));
        let normals: SmallVec<[Vec3; 8]> = all.map(|(_, each)| each.manifold.normal).collect();
        normals.iter().any(|first| normals.iter().any(|second| first.dot(second) < PINCHING))
    }

    /// Whether two meshes are further apart than they may rest.
    pub fn is_too_wide_to_rest(&self, model: &Model) -> bool {
        self.tolerances.is_widened() && self.tolerances.allowance > model.resting_allowance(self.colliders)
    }

    /// The allowance that the pair has, or that its gap is being widened to.
    #[inline]
    pub fn coming_allowance(&self, model: &Model, demand: &GapDemand) -> f64 {
        // One close fit doesn't have a whole pile solved to its measure. The guard sees to it.
        let (own, room) = (self.tolerances.allowance, || {
            if demand.is_pile { model.tolerance(self.colliders) } else { self.room.into() }
        });
        if self.tolerances.keeps_gap() && own < demand.allowance { own.max(demand.allowance.min(room())) } else { own }
    }

    /// Gives two meshes as nearly this allowance as they may have.
    pub fn set_allowance(&mut self, allowance: f64) {
        self.tolerances = self.tolerances.with_allowance(allowance.min(self.room.into()));
    }

    /// Records that two meshes have no room for more than this allowance.
    pub fn confine(&mut self, room: f64) {
        self.room = self.room.min(room.max(self.tolerances.narrowest()) as f32);
        self.set_allowance(self.tolerances.allowance);
    }

    /// Narrows the gap to the room that the manifolds leave, with the second mesh placed so in the first's axes. Returns
    /// whether that changed it so much that they should be found again.
    pub(super) fn keep_within_room(&mut self, b_in_a: &Frame) -> bool {
        let before = self.tolerances;
        if before.is_widened() && self.manifold_count > 1 {
            let room = SHARE_OF_ROOM * room(self.manifolds(), b_in_a, ROOM_WITHIN * before.allowance);
            if room < before.allowance {
                self.confine(room);
            }
        }
        WIDENING * self.tolerances.allowance <= before.allowance
    }
}

/// About the widest gap that moving one shape by up to `within` metres can open at all the points at once.
///
/// A point's gap changes with the move by its wrench. By duality, the best move leaves the least of
/// `gap + within × |wrench|` over the points' convex hull. Gilbert's algorithm (1966) finds the least root of the sum of
/// their squares instead. That is the mean gap between two walls, and `within` or so where nothing is in the way.
fn room(manifolds: &[CachedManifold], b_in_a: &Frame, within: f64) -> f64 {
    let mut points = SmallVec::<[(Vec3, Vec3, f64); 32]>::new();
    for CachedManifold { manifold, .. } in manifolds {
        let (normal, placed) = manifold.placed(&[Frame::IDENTITY, *b_in_a]);
        points.extend(placed.iter().filter(|point| point.gap < within).map(|point| (point.on_b, normal, point.gap)));
    }
    let middle = points.iter().map(|(at, ..)| at).sum::<Vec3>() / points.len() as f64;
    let spread = points.iter().map(|(at, ..)| (at - middle).norm()).fold(within, f64::max);
    let row = |&(at, normal, gap): &(Vec3, Vec3, f64)| {
        let (force, torque) = (normal * within, (at - middle).cross(&normal) * (within / spread));
        SVector::from([force.x, force.y, force.z, torque.x, torque.y, torque.z, gap.max(0.0)])
    };
    let rows: SmallVec<[SVector<f64, 7>; 32]> = points.iter().map(row).collect();
    let Some(mut nearest) = rows.first().copied() else { return f64::INFINITY };
    for _ in 0..ROOM_STEPS {
        let lowest =
            rows.iter().fold(nearest, |best, row| if row.dot(&nearest) < best.dot(&nearest) { *row } else { best });
        let step = lowest - nearest;
        // The plane through the lowest row bounds the answer from below, and only a room that limits the allowance matters.
        if step.dot(&nearest) >= 0.0 || SHARE_OF_ROOM * ROOM_WITHIN * lowest.dot(&nearest) >= within * nearest.norm() {
            break;
        }
        nearest += step * (-step.dot(&nearest) / step.norm_squared()).min(1.0);
    }
    nearest.norm()
}
