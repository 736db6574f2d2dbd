//! What is remembered about two shapes that stay close.
//!
//! Each measured gap is a certificate: the pieces are still at least that far apart, less how far the shapes have
//! moved against each other since. Gaps are stored with the odometer added, so that ageing them all is one addition.

use super::patch::Gatherer;
use super::touch::of_pieces;
use super::{Geometry, Mover, Patches, Reach, first_touch};
use crate::convex::{Core, Gap, Outcome, Piece, Span, gap, gap_along};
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
    /// Notes that the gaps may have changed by this much, which may be infinite.
    #[inline]
    pub fn travel(&mut self, metres: f64) {
        self.odometer += metres;
    }

    /// Adds the patches within reach, and returns the least gap, or a bound on it that is beyond the margin.
    pub fn measure(&mut self, a: &Geometry, b: &Geometry, b_in_a: &Frame, reach: &Reach, patches: &mut Patches) -> f64 {
        let Some([first, second]) = a.convex_with(b) else { return self.measure_pieces(a, b, b_in_a, reach, patches) };
        let second = second.placed(b_in_a);
        let wanted = |axis: Vec3| reach.along(axis, second.core.sphere());
        if let Some(axis) = self.axis.filter(|_| a.plane().is_none())
            && let bound = gap_along(&first, &second, axis)
            && bound > reach.near
            && bound > wanted(axis)
        {
            return bound;
        }
        let own = gap(&first, &second, self.axis);
        self.axis = Some(own.normal);
        if own.distance <= reach.near || own.distance <= wanted(own.normal) {
            let mut gatherer = Gatherer::new(reach);
            gatherer.lead(&first, &second, &own, [0, 0]);
            gatherer.finish(b_in_a, patches);
        }
        own.distance
    }

    /// Pairs are taken in order of their bounds. One is measured exactly only if it follows no leader so far, and it
    /// leads only once no other bound is lower.
    fn measure_pieces(
        &mut self,
        a: &Geometry,
        b: &Geometry,
        b_in_a: &Frame,
        reach: &Reach,
        patches: &mut Patches,
    ) -> f64 {
        if self.listed - self.odometer <= reach.margin {
            self.list(a, b, b_in_a, 1.25 * reach.margin + 20.0 * reach.slop);
        }
        let pieces = |[i, j]: [u32; 2]| (a.piece(i), b.piece(j).placed(b_in_a));
        // Each with its rank, its place in the list, and its place among the exact gaps if it has one.
        let mut queue = SmallVec::<[(f64, u32, Option<u32>); 128]>::new();
        for (place, near) in
            (0..).zip(&mut self.near).filter(|(_, near)| near.clear_until - self.odometer <= reach.margin)
        {
            let (first, second) = pieces(near.pieces);
            let bound = gap_along(&first, &second, near.axis);
            near.clear_until = bound + self.odometer;
            if bound <= reach.near || bound <= reach.margin && bound <= reach.along(near.axis, second.core.sphere()) {
                queue.push((bound, place, None));
            }
        }
        queue.sort_unstable_by(|p, q| q.0.total_cmp(&p.0).then(q.1.cmp(&p.1)));

        // Among gaps that are equal but for rounding, the axis that led last time leads again.
        let favourite = self.axis.or(reach.grounds.first().copied()).unwrap_or_default();
        let rank = |gap: &Gap| gap.distance - 1e-6 * reach.slop * (2.0 * gap.normal.dot(&favourite) - 1.0);
        let (mut gatherer, mut exact, mut leading) = (Gatherer::new(reach), SmallVec::<[Gap; 16]>::new(), None);
        while let Some((_, place, known)) = queue.pop() {
            let near = &mut self.near[place as usize];
            let (first, second) = pieces(near.pieces);
            if let Some((axis, bound)) = gatherer.follow(&first, &second) {
                if bound + self.odometer > near.clear_until {
                    (near.axis, near.clear_until) = (axis, bound + self.odometer);
                }
            } else if let Some(own) = known.map(|index| &exact[index as usize]) {
                gatherer.lead(&first, &second, own, near.pieces);
                leading.get_or_insert(own.normal);
            } else {
                let own = gap(&first, &second, Some(near.axis));
                (near.axis, near.clear_until) = (own.normal, own.distance + self.odometer);
                if own.distance <= reach.along(own.normal, second.core.sphere()) {
                    queue.insert(
                        queue.partition_point(|other| other.0 >= rank(&own)),
                        (rank(&own), place, Some(exact.len() as u32)),
                    );
                    exact.push(own);
                }
            }
        }
        gatherer.finish(b_in_a, patches);
        self.axis = leading.or(self.axis);
        self.near.iter().map(|near| near.clear_until).fold(self.listed, f64::min) - self.odometer
    }

    /// Lists the pairs that may be `within` a gap, in order. Those that were listed before keep their axes.
    fn list(&mut self, a: &Geometry, b: &Geometry, b_in_a: &Frame, within: f64) {
        let before = self.near.len();
        near_pairs(a.tree(), b.tree(), b_in_a, within, |i, j| {
            let (first, second) = (a.piece(i), b.piece(j).placed(b_in_a));
            let (axis, bound) = match self.near[..before].binary_search_by_key(&[i, j], |near| near.pieces) {
                Ok(place) => (self.near[place].axis, gap_along(&first, &second, self.near[place].axis)),
                Err(_) => rough_axis(&first, &second, self.axis),
            };
            if bound < within {
                self.near.push(Near { pieces: [i, j], axis, clear_until: bound });
            }
        });
        self.near.drain(..before);
        self.near.sort_unstable_by_key(|near| near.pieces);
        (self.odometer, self.listed) = (0.0, within);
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

/// The better of a guess and the line from the first piece to the second's middle, with the gap along it.
#[inline]
fn rough_axis(a: &Piece, b: &Piece, guess: Option<Vec3>) -> (Vec3, f64) {
    let line = gap(a, &Core::Point(b.core.sphere().0).into(), guess).normal;
    let along = |axis: Vec3| (axis, gap_along(a, b, axis));
    guess.map(along).into_iter().fold(along(line), |best, other| if other.1 > best.1 { other } else { best })
}
