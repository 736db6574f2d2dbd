//! What is remembered about two shapes that stay close.
//!
//! Each measured gap is a certificate: the pieces are still at least that far apart, less how far the shapes have
//! moved against each other since. Gaps are stored with the odometer added, so that ageing them all is one addition.

use super::patch::Gatherer;
use super::touch::of_pieces;
use super::{Geometry, Mover, Patches, Reach, first_touch};
use crate::convex::{Gap, Outcome, Span, gap, gap_along};
use carom_geometry::{Frame, Vec3};
use carom_midphase::near_pairs;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Near {
    pieces: [u32; 2],
    /// In the first shape's axes.
    axis: Vec3,
    clear_until: f64,
}

/// The near pieces of two shapes, and their best axes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Proximity {
    /// The relative travel since the list was made, in metres.
    odometer: f64,
    /// Pieces that are not listed were at least this far apart then.
    listed: f64,
    near: Vec<Near>,
    /// The axis of the closest pieces, in the first shape's axes.
    axis: Option<Vec3>,
}

impl Proximity {
    /// Notes that the gaps may have changed by this much.
    #[inline]
    pub fn travel(&mut self, metres: f64) {
        self.odometer += metres;
    }

    /// Notes that the shapes may have moved anywhere.
    #[inline]
    pub fn forget(&mut self) {
        self.listed = f64::NEG_INFINITY;
    }

    /// Adds the patches within reach, and returns the least gap, or a bound on it that is beyond the margin.
    pub fn measure(&mut self, a: &Geometry, b: &Geometry, b_in_a: &Frame, reach: &Reach, patches: &mut Patches) -> f64 {
        let Some([first, second]) = a.convex_with(b) else { return self.measure_pieces(a, b, b_in_a, reach, patches) };
        let second = second.placed(b_in_a);
        if let Some(axis) = self.axis.filter(|_| a.plane().is_none())
            && let bound = gap_along(&first, &second, axis)
            && bound > reach.margin
        {
            return bound;
        }
        let own = gap(&first, &second, self.axis);
        self.axis = Some(own.normal);
        if own.distance <= reach.margin {
            let mut gatherer = Gatherer::new(reach);
            gatherer.offer(&first, &second, &own, [0, 0]);
            gatherer.finish(b_in_a, patches);
        }
        own.distance
    }

    fn measure_pieces(
        &mut self,
        a: &Geometry,
        b: &Geometry,
        b_in_a: &Frame,
        reach: &Reach,
        patches: &mut Patches,
    ) -> f64 {
        if self.listed - self.odometer <= reach.margin {
            self.list(a, b, b_in_a, 1.5 * reach.margin + 20.0 * reach.slop);
        }
        let pieces = |[i, j]: [u32; 2]| (a.piece(i), b.piece(j).placed(b_in_a));
        let mut close = SmallVec::<[(Gap, [u32; 2]); 64]>::new();
        let mut least = self.listed;
        for near in &mut self.near {
            if near.clear_until - self.odometer <= reach.margin {
                let (first, second) = pieces(near.pieces);
                let mut distance = gap_along(&first, &second, near.axis);
                if distance <= reach.margin {
                    let own = gap(&first, &second, Some(near.axis));
                    (near.axis, distance) = (own.normal, own.distance);
                    close.extend((distance <= reach.margin).then_some((own, near.pieces)));
                }
                near.clear_until = distance + self.odometer;
            }
            least = least.min(near.clear_until);
        }

        // Among gaps that are equal but for rounding, the axis that led last time leads again.
        let favourite = self.axis.or(reach.grounds.first().copied()).unwrap_or_default() * (1e-4 * reach.slop);
        let rank = |gap: &Gap| gap.distance - gap.normal.dot(&favourite);
        close.sort_unstable_by(|p, q| rank(&p.0).total_cmp(&rank(&q.0)).then(p.1.cmp(&q.1)));
        let mut gatherer = Gatherer::new(reach);
        for (own, indices) in &close {
            let (first, second) = pieces(*indices);
            gatherer.offer(&first, &second, own, *indices);
        }
        gatherer.finish(b_in_a, patches);
        self.axis = close.first().map(|(own, _)| own.normal).or(self.axis);
        least - self.odometer
    }

    fn list(&mut self, a: &Geometry, b: &Geometry, b_in_a: &Frame, within: f64) {
        (self.odometer, self.listed) = (0.0, within);
        self.near.clear();
        near_pairs(a.tree(), b.tree(), b_in_a, within, |i, j| {
            let (first, second) = (a.piece(i), b.piece(j).placed(b_in_a));
            if self.axis.is_none_or(|axis| gap_along(&first, &second, axis) < within) {
                let own = gap(&first, &second, self.axis);
                if own.distance < within {
                    self.near.push(Near { pieces: [i, j], axis: own.normal, clear_until: own.distance });
                }
            }
        });
    }

    /// As [`first_touch`], from the pose at which the odometer stands, over a span in which it gains `travel`.
    pub fn first_touch(&self, a: Mover, b: Mover, span: Span, travel: f64) -> Outcome {
        if let Some([first, second]) = a.geometry.convex_with(b.geometry) {
            let axis = self.axis.filter(|_| a.geometry.plane().is_none());
            let axis = axis.map(|axis| a.motion.rotation_at(span.from) * axis);
            return of_pieces(&first, a.motion, &second, b.motion, span, axis);
        }
        let safe = self.odometer + travel + span.level;
        if self.listed <= safe {
            return first_touch(a, b, span);
        }
        let ends =
            [span.from, span.until].map(|time| Frame::from(a.motion.pose_at(time).relative(&b.motion.pose_at(time))));
        let level = span.level + chord_error(a, b, span);
        let (rotation, mut outcome) = (a.motion.rotation_at(span.from), Outcome::Clear);
        for near in self.near.iter().filter(|near| near.clear_until <= safe) {
            let (first, second) = (a.geometry.piece(near.pieces[0]), b.geometry.piece(near.pieces[1]));
            if ends.iter().any(|end| gap_along(&first, &second.placed(end), near.axis) <= level) {
                let span = Span { until: outcome.time().unwrap_or(span.until), ..span };
                outcome = outcome.or_earlier(of_pieces(
                    &first,
                    a.motion,
                    &second,
                    b.motion,
                    span,
                    Some(rotation * near.axis),
                ));
            }
        }
        outcome
    }
}

/// How far a point of `b`, as `a` sees it, can stray from the straight line between its two ends: its greatest
/// acceleration in `a`'s axes, times an eighth of the span squared.
fn chord_error(a: Mover, b: Mover, span: Span) -> f64 {
    let (first, second, length) = (a.motion, b.motion, span.until - span.from);
    let (center, radius) = b.geometry.sphere();
    let (turn, pull) = (first.spin.norm(), (second.acceleration - first.acceleration).norm());
    let speed = (second.velocity_at(span.from) - first.velocity_at(span.from)).norm() + pull * length;
    let apart = (second.position_at(span.from) - first.position_at(span.from)).norm() + speed * length;
    let orbit = (turn + second.spin.norm()).powi(2) * ((center - second.pivot).norm() + radius);
    (pull + 2.0 * turn * speed + turn * turn * apart + orbit) * length * length / 8.0
}
