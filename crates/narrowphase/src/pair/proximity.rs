//! The contact cache of two shapes that stay close: their near pairs of pieces, each with a separating axis.
//!
//! A gap that was measured once stays a lower bound, less how far the shapes have moved against each other since. An
//! *odometer* adds up that motion, and each gap is stored as the reading at which it could have closed. So one addition
//! ages them all, and a pair is measured again only when its bound has run down.

use super::encounter::{Places, screw};
use super::gather::{Candidate, Following, Gatherer};
use super::placed::{Pieces, Placed, Placer};
use super::touch::of_pieces;
use super::{Geometry, Manifolds, Mover, Reach, first_touch};
use crate::Interrupt;
use crate::convex::{Gap, Guess, Outcome, Span, Witness, gap_again, gap_along};
use crate::tuning::{SPARE_DRIFT, SPARE_MARGIN, SPARE_SLOPS, TIE_BREAK, WORTH_SWEEPING};
use carom_geometry::{Frame, Motion, Pose, Vec3};
use carom_midphase::{Moving, earliest, near_pairs};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::FRAC_1_SQRT_2;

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

/// Places in the list of near pairs, lowest gap first.
#[derive(Default)]
struct Queue {
    /// Those that have only a bound, in falling order of that.
    bounded: SmallVec<[(f64, u32); 128]>,
    /// Those that have been measured: by [`ordered`] rank, with their places among the exact gaps.
    measured: BinaryHeap<Reverse<(i64, u32, u32)>>,
}

/// An integer that sorts as the number does.
#[inline]
fn ordered(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

impl Queue {
    #[inline]
    fn push_measured(&mut self, rank: f64, place: u32, exact: u32) {
        self.measured.push(Reverse((ordered(rank), place, exact)));
    }

    #[inline]
    fn pop(&mut self) -> Option<(u32, Option<u32>)> {
        let bound = self.bounded.last().map_or(i64::MAX, |&(bound, _)| ordered(bound));
        if self.measured.peek().is_some_and(|Reverse((rank, ..))| *rank <= bound) {
            self.measured.pop().map(|Reverse((_, place, exact))| (place, Some(exact)))
        } else {
            self.bounded.pop().map(|(_, place)| (place, None))
        }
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
    /// They also stay that far apart throughout this motion of the second shape, which ends at time 1.
    expected: Option<Box<Motion>>,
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
        (self.odometer, self.expected) = (self.odometer + metres, None);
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
        let own = gap_again(&first, &second, self.axis, &mut self.witness, reach.margin);
        self.axis = Some(own.normal);
        if own.distance <= reach.near || own.distance <= wanted(own.normal) {
            let mut gatherer = Gatherer::new(reach);
            gatherer.lead(&Candidate { a: &first, b: &second, pieces: [0, 0], is_shadowed: &|_| false }, &own);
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
        let mut own = Placer::new(Pieces::of(a, reach.warp), None);
        let mut other = Placer::new(Pieces::of(b, reach.warp), Some(b_in_a));
        let relist = self.listed - self.odometer <= reach.margin;
        // The list reaches further than is needed, so that it lasts for some substeps. A pair that moves too fast for
        // that gets a short list, and none of the exact axes that would only pay in a later substep.
        let spare = Some(SPARE_MARGIN * reach.margin + SPARE_SLOPS * reach.slop)
            .filter(|spare| reach.margin - reach.near < *spare);
        if relist {
            self.warp = reach.warp;
            let travel = reach.margin - reach.near;
            self.expected = (travel > WORTH_SWEEPING * reach.near).then(|| Box::new(expected_motion(b, b_in_a, reach)));
            let within = match self.expected {
                Some(_) => reach.near + SPARE_DRIFT * travel,
                None => reach.margin + spare.unwrap_or(reach.slop),
            };
            self.list(b_in_a, within, [&mut own, &mut other], reach.interrupt);
        }
        let mut gatherer = Gatherer::new(reach);
        let mut queue = Queue::default();
        for (place, near) in
            (0..).zip(&mut self.near).filter(|(_, near)| near.clear_until - self.odometer <= reach.margin)
        {
            let Placed { piece: second, sphere, .. } = other.get(near.pieces[1]);
            let first = &own.get(near.pieces[0]).piece;
            let bound = if relist { near.clear_until } else { gap_along(first, second, near.axis) };
            near.clear_until = bound + self.odometer;
            if gatherer.wants([first, second], *sphere, near.axis, bound) {
                queue.bounded.push((bound, place));
            }
        }
        queue.bounded.sort_unstable_by(|p, q| q.0.total_cmp(&p.0).then(q.1.cmp(&p.1)));

        let sources = [own.source, other.source];
        // Among gaps that are equal but for rounding, the axis that led last time leads again.
        let favourite = self.axis.or(reach.grounds.first().copied()).unwrap_or_default();
        let rank = |gap: &Gap| gap.distance - TIE_BREAK * reach.slop * (2.0 * gap.normal.dot(&favourite) - 1.0);
        let (mut exact, mut leading) = (SmallVec::<[Gap; 16]>::new(), None);
        while let Some((place, known)) = queue.pop().filter(|_| !gatherer.is_full() && !reach.interrupt.is_due()) {
            let near = &mut self.near[place as usize];
            let pieces = [own.source.own_index(near.pieces[0]), other.source.own_index(near.pieces[1])];
            let (first, Placed { piece: second, sphere, .. }) =
                (&own.get(near.pieces[0]).piece, other.get(near.pieces[1]));
            let numbers = near.pieces;
            let is_shadowed = |[(on_a, up), (on_b, down)]: Places| {
                sources[0].rises(numbers[0], on_a, up)
                    || sources[1].rises(numbers[1], b_in_a.to_local(on_b), b_in_a.unrotate(down))
            };
            let candidate = Candidate { a: first, b: second, pieces, is_shadowed: &is_shadowed };
            // Trying many leaders costs more than the closest points, which rule most of them out.
            let following = (known.is_some() || !gatherer.is_crowded()).then(|| {
                let own = known.map(|index| &exact[index as usize]);
                gatherer.follow(&candidate, *sphere, near.clear_until - self.odometer, own)
            });
            let following = following.flatten();
            if let Some((axis, bound, _)) = following.filter(|(_, bound, _)| bound + self.odometer > near.clear_until) {
                (near.axis, near.clear_until) = (axis, bound + self.odometer);
            }
            match (following, known) {
                (None, Some(index)) if gatherer.stands_in_for([first, second], *sphere, &exact[index as usize]) => {}
                (None, Some(index)) => {
                    gatherer.lead(&candidate, &exact[index as usize]);
                    leading.get_or_insert(exact[index as usize].normal);
                }
                // Pieces that are side by side are measured exactly once. Their own axis then gives a bound that keeps
                // them out of the queue in later substeps.
                (Some((.., Following::Beside)), None) if near.exact || spare.is_none() => {}
                (None | Some((.., Following::Beside)), None) => {
                    let found = gap_again(first, second, Some(near.axis), &mut Witness::default(), reach.margin);
                    (near.axis, near.clear_until, near.exact) = (found.normal, found.distance + self.odometer, true);
                    if following.is_none() && gatherer.wants([first, second], *sphere, found.normal, found.distance) {
                        queue.push_measured(rank(&found), place, exact.len() as u32);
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

    /// Lists the pairs that may come within a gap. Those that have been measured
    /// exactly keep their axes.
    fn list(&mut self, b_in_a: &Frame, listed: f64, [own, other]: [&mut Placer; 2], interrupt: &Interrupt) {
        self.near.retain(|near| near.exact);
        self.near.sort_unstable_by_key(Near::key);
        let (before, trees, expected) =
            (self.near.len(), [own.source.tree(), other.source.tree()], self.expected.take());
        // What is in the way is listed however far off it is now.
        let within = if expected.is_some() { f64::INFINITY } else { listed };
        let mut visit = |i: u32, j: u32| {
            if interrupt.is_due() {
                return;
            }
            let (first, second) = (own.get(i), other.get(j));
            let apart = second.sphere.0 - first.sphere.0;
            let with = |axis: Vec3, exact: bool| Near {
                pieces: [i, j],
                axis,
                clear_until: gap_along(&first.piece, &second.piece, axis),
                exact,
            };
            let led = self.axis.map(|axis| with(axis, false));
            if led.is_some_and(|led| led.clear_until >= within) {
                return;
            }
            let near = match self.near[..before].binary_search_by_key(&(u64::from(i) << 32 | u64::from(j)), Near::key) {
                Ok(place) => with(self.near[place].axis, true),
                Err(_) => with(apart.try_normalize(0.0).unwrap_or_else(Vec3::z), false),
            };
            let better = |best: Near, other: Near| if other.clear_until > best.clear_until { other } else { best };
            let mut near = led.map_or(near, |led| better(near, led));
            for normal in [first.normal, second.normal].into_iter().flatten() {
                if !near.exact && near.clear_until < within {
                    near = better(near, with(if normal.dot(&apart) < 0.0 { -normal } else { normal }, false));
                }
            }
            if near.clear_until < within {
                self.near.push(near);
            }
        };
        if let Some(motion) = &expected {
            let still = Motion::still(Pose::default());
            let [a, b] =
                [(trees[0], &still), (trees[1], &**motion)].map(|(tree, motion)| Moving { tree, motion, turns: true });
            earliest(a, b, 0.0, 1.0, listed, |i, j, _, _| (visit(i, j), None).1);
        } else {
            near_pairs(trees[0], trees[1], b_in_a, listed, visit);
        }
        self.near.drain(..before);
        (self.odometer, self.listed, self.expected) = (0.0, listed, expected);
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
        let ends =
            [span.from, span.until].map(|time| Frame::from(a.motion.pose_at(time).relative(&b.motion.pose_at(time))));
        let level = span.level + chord_error(a, b, span);
        let is_as_expected = |motion: &Motion| level + straying(b.geometry, motion, &ends[1]) < self.listed;
        if self.listed <= safe && !self.expected.as_deref().is_some_and(is_as_expected) {
            return first_touch(a, b, span, interrupt);
        }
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

/// The drift of the second shape, as a turn about its middle while that moves straight.
fn expected_motion(b: &Geometry, b_in_a: &Frame, reach: &Reach) -> Motion {
    let (pivot, position) = (b.sphere().0, b_in_a.to_world(b.sphere().0));
    let (velocity, rotation) = (screw(reach, 1.0).to_world(position) - position, b_in_a.rotation());
    Motion { start: 0.0, pivot, position, rotation, velocity, acceleration: Vec3::zeros(), spin: reach.drift[1] }
}

/// How far a point of a shape that goes straight to its `end` can be from where an `expected` motion has it meanwhile.
fn straying(shape: &Geometry, expected: &Motion, end: &Frame) -> f64 {
    let (last, (center, radius)) = (Frame::from(expected.pose_at(1.0)), shape.sphere());
    let turned = (end.basis - last.basis).norm() * FRAC_1_SQRT_2 + expected.spin.norm_squared() / 8.0;
    (end.to_world(center) - last.to_world(center)).norm() + turned * radius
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
