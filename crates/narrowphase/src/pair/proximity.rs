//! The contact cache of two shapes that stay close: their near pairs of pieces, each with a separating axis.
//!
//! A gap that was measured once stays a lower bound, less how far the shapes have moved against each other since. An
//! *odometer* adds up that motion, and each gap is stored as the reading at which it could have closed. So one addition
//! ages them all, and a pair is measured again only when its bound has run down.

use super::gather::{Following, Gatherer};
use super::placed::{Pieces, Placer};
use super::touch::of_pieces;
use super::{Geometry, Manifolds, Mover, Reach, first_touch};
use crate::Interrupt;
use crate::convex::{Gap, Guess, Outcome, Span, Witness, gap, gap_again, gap_along};
use crate::tuning::{SPARE_MARGIN, SPARE_SLOPS, TIE_BREAK};
use carom_geometry::{Frame, Vec3};
use carom_midphase::near_pairs;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Near {
    pieces: [u32; 2],
    /// In the first shape's axes.
    axis: Vec3,
    /// The reading of the odometer before which the pieces can't touch.
    clear_until: f64,
    /// Whether the axis came from their closest points.
    exact: bool,
}

impl Near {
    #[inline]
    fn key(&self) -> u64 {
        u64::from(self.pieces[0]) << 32 | u64::from(self.pieces[1])
    }
}

/// The near pieces of two shapes, and their best axes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Proximity {
    /// The relative travel since the list was made, in metres.
    odometer: f64,
    /// Pieces that are not listed were at least this far apart then.
    listed: f64,
    near: Vec<Near>,
    /// The [`Reach::warp`] by which the listed pieces are numbered.
    warp: Option<f64>,
    /// The axis of the closest pieces, in the first shape's axes.
    axis: Option<Vec3>,
    witness: Witness,
}

impl Proximity {
    /// Notes that the gaps may have changed by this much, which may be infinite.
    #[inline]
    pub fn travel(&mut self, metres: f64) {
        self.odometer += metres;
    }

    /// Adds the manifolds within reach, and returns the least gap, or a bound on it that is beyond the margin.
    pub fn measure(
        &mut self,
        a: &Geometry,
        b: &Geometry,
        b_in_a: &Frame,
        reach: &Reach,
        manifolds: &mut Manifolds,
    ) -> f64 {
        let Some([first, second]) = a.convex_with(b) else {
            return self.measure_pieces(a, b, b_in_a, reach, manifolds);
        };
        let second = second.placed(b_in_a);
        let wanted = |axis: Vec3| reach.along(axis, second.core.sphere());
        if let Some(axis) = self.axis.filter(|_| a.plane().is_none())
            && let bound = gap_along(&first, &second, axis)
            && bound > reach.near
            && bound > wanted(axis)
        {
            return bound;
        }
        let own = gap_again(&first, &second, self.axis, &mut self.witness);
        self.axis = Some(own.normal);
        if own.distance <= reach.near || own.distance <= wanted(own.normal) {
            let mut gatherer = Gatherer::new(reach);
            gatherer.lead(&first, &second, &own, [0, 0]);
            gatherer.finish(b_in_a, manifolds);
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
        manifolds: &mut Manifolds,
    ) -> f64 {
        let (mut own, mut other) =
            (Placer::new(Pieces::of(a, reach.warp), None), Placer::new(Pieces::of(b, reach.warp), Some(b_in_a)));
        let relist = self.listed - self.odometer <= reach.margin;
        // The list reaches further than is needed, so that it lasts for some substeps. A pair that moves too fast for
        // that gets a short list, and none of the exact axes that would only pay in a later substep.
        let spare = Some(SPARE_MARGIN * reach.margin + SPARE_SLOPS * reach.slop)
            .filter(|spare| reach.margin - reach.near < *spare);
        if relist {
            self.warp = reach.warp;
            self.list(b_in_a, reach.margin + spare.unwrap_or(reach.slop), [&mut own, &mut other], reach.interrupt);
        }
        // Each with its rank, its place in the list, and its place among the exact gaps if it has one.
        let mut queue = SmallVec::<[(f64, u32, Option<u32>); 128]>::new();
        for (place, near) in
            (0..).zip(&mut self.near).filter(|(_, near)| near.clear_until - self.odometer <= reach.margin)
        {
            let ((first, _), (second, sphere)) = (own.get(near.pieces[0]), other.get(near.pieces[1]));
            let bound = if relist { near.clear_until } else { gap_along(first, second, near.axis) };
            near.clear_until = bound + self.odometer;
            if bound <= reach.near || bound <= reach.margin && bound <= reach.along(near.axis, *sphere) {
                queue.push((bound, place, None));
            }
        }
        queue.sort_unstable_by(|p, q| q.0.total_cmp(&p.0).then(q.1.cmp(&p.1)));

        // Among gaps that are equal but for rounding, the axis that led last time leads again.
        let favourite = self.axis.or(reach.grounds.first().copied()).unwrap_or_default();
        let rank = |gap: &Gap| gap.distance - TIE_BREAK * reach.slop * (2.0 * gap.normal.dot(&favourite) - 1.0);
        let (mut gatherer, mut exact, mut leading) = (Gatherer::new(reach), SmallVec::<[Gap; 16]>::new(), None);
        while let Some((_, place, known)) = queue.pop().filter(|_| !reach.interrupt.is_due()) {
            let near = &mut self.near[place as usize];
            let pieces = [own.source.own_index(near.pieces[0]), other.source.own_index(near.pieces[1])];
            let ((first, _), (second, sphere)) = (own.get(near.pieces[0]), other.get(near.pieces[1]));
            let following = gatherer.follow(first, second, pieces, *sphere, near.clear_until - self.odometer);
            if let Some((axis, bound, _)) = following.filter(|(_, bound, _)| bound + self.odometer > near.clear_until) {
                (near.axis, near.clear_until) = (axis, bound + self.odometer);
            }
            match (following, known) {
                (None, Some(index)) => {
                    gatherer.lead(first, second, &exact[index as usize], pieces);
                    leading.get_or_insert(exact[index as usize].normal);
                }
                // Pieces that are side by side are measured exactly once. Their own axis then gives a bound that keeps
                // them out of the queue in later substeps.
                (Some((.., Following::Beside)), None) if near.exact || spare.is_none() => {}
                (None | Some((.., Following::Beside)), None) => {
                    let found = gap(first, second, Some(near.axis));
                    (near.axis, near.clear_until, near.exact) = (found.normal, found.distance + self.odometer, true);
                    if following.is_none() && found.distance <= reach.along(found.normal, *sphere) {
                        let place = (rank(&found), place, Some(exact.len() as u32));
                        queue.insert(queue.partition_point(|other| other.0 >= place.0), place);
                        exact.push(found);
                    }
                }
                _ => {}
            }
        }
        gatherer.finish(b_in_a, manifolds);
        self.axis = leading.or(self.axis);
        self.near.iter().map(|near| near.clear_until).fold(self.listed, f64::min) - self.odometer
    }

    /// Lists the pairs that may be `within` a gap. Those that have been measured exactly keep their axes.
    fn list(&mut self, b_in_a: &Frame, within: f64, [own, other]: [&mut Placer; 2], interrupt: &Interrupt) {
        self.near.retain(|near| near.exact);
        self.near.sort_unstable_by_key(Near::key);
        let before = self.near.len();
        near_pairs(own.source.tree(), other.source.tree(), b_in_a, within, |i, j| {
            if interrupt.is_due() {
                return;
            }
            let ((first, (from, _)), (second, (to, _))) = (own.get(i), other.get(j));
            let with = |axis: Vec3, exact: bool| Near {
                pieces: [i, j],
                axis,
                clear_until: gap_along(first, second, axis),
                exact,
            };
            let led = self.axis.map(|axis| with(axis, false));
            if led.is_some_and(|led| led.clear_until >= within) {
                return;
            }
            let near = match self.near[..before].binary_search_by_key(&(u64::from(i) << 32 | u64::from(j)), Near::key) {
                Ok(place) => with(self.near[place].axis, true),
                Err(_) => with((to - from).try_normalize(0.0).unwrap_or_else(Vec3::z), false),
            };
            let near = led.filter(|led| led.clear_until > near.clear_until).unwrap_or(near);
            if near.clear_until < within {
                self.near.push(near);
            }
        });
        self.near.drain(..before);
        (self.odometer, self.listed) = (0.0, within);
    }

    /// As [`first_touch`], but it searches only the listed pieces if no others can touch. The span starts at the pose
    /// that the odometer has been brought up to, and the shapes move by at most `travel` metres in it.
    pub fn first_touch(&self, a: Mover, b: Mover, span: Span, travel: f64, interrupt: &Interrupt) -> Outcome {
        if let Some([first, second]) = a.geometry.convex_with(b.geometry) {
            let axis = self.axis.filter(|_| a.geometry.plane().is_none());
            let axis = axis.map(|axis| a.motion.rotation_at(span.from) * axis);
            return of_pieces(&first, a.motion, &second, b.motion, span, Guess { axis, witness: self.witness });
        }
        let safe = self.odometer + travel + span.level;
        if self.listed <= safe {
            return first_touch(a, b, span, interrupt);
        }
        let ends =
            [span.from, span.until].map(|time| Frame::from(a.motion.pose_at(time).relative(&b.motion.pose_at(time))));
        let level = span.level + chord_error(a, b, span);
        let (rotation, mut outcome) = (a.motion.rotation_at(span.from), Outcome::Clear);
        let (own, other) = (Pieces::of(a.geometry, self.warp), Pieces::of(b.geometry, self.warp));
        for near in self.near.iter().filter(|near| near.clear_until <= safe) {
            if interrupt.is_due() {
                return Outcome::Unsure(span.from);
            }
            let (first, second) = (own.get(near.pieces[0]), other.get(near.pieces[1]));
            if ends.iter().any(|end| gap_along(&first, &second.placed(end), near.axis) <= level) {
                let span = Span { until: outcome.time().unwrap_or(span.until), ..span };
                outcome = outcome.or_earlier(of_pieces(
                    &first,
                    a.motion,
                    &second,
                    b.motion,
                    span,
                    Some(rotation * near.axis).into(),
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
