//! The contact points of two convex pieces: their support features are clipped against each other, by Sutherland and
//! Hodgman's method, and the result is reduced to four points.

use super::piece::Outline;
use super::{Core, Piece};
use crate::tuning::{CLIP_SLACK, EDGE_OFFSET, LEVEL_WITH_DEEPEST, PARALLEL_EDGES};
use carom_geometry::Vec3;
use smallvec::SmallVec;

/// A point of the second piece, and how far it is from the first along the axis.
#[derive(Clone, Copy, Debug)]
pub struct Touching {
    /// The point.
    pub on_b: Vec3,
    /// In metres.
    pub gap: f64,
}

/// Adds the corners of the region in which the pieces face each other across `axis`, where they are within `margin`.
pub fn clip(a: &Piece, b: &Piece, axis: Vec3, margin: f64, mut found: impl FnMut(Touching)) {
    let mut add = |on_core: Vec3, between_cores: f64| {
        let gap = between_cores - a.radius - b.radius;
        if gap < margin {
            found(Touching { on_b: on_core - axis * b.radius, gap });
        }
    };
    if let Core::Plane { point, .. } = a.core {
        return b.core.corners(-axis, |corner| add(corner, axis.dot(&(corner - point))));
    }
    let (mut lower, mut upper, mut spare) = (Outline::new(), Outline::new(), Outline::new());
    let normals = [a.core.feature(axis, &mut lower), b.core.feature(-axis, &mut upper)];
    match (&lower[..], &upper[..]) {
        (&[base, _, _, ..], _) => {
            let slope = normals[0] / normals[0].dot(&axis);
            over(&lower, axis, &mut upper, &mut spare).iter().for_each(|&p| add(p, slope.dot(&(p - base))));
        }
        (_, &[base, _, _, ..]) => {
            let slope = normals[1] / normals[1].dot(&axis);
            for &p in over(&upper, -axis, &mut lower, &mut spare) {
                let height = slope.dot(&(base - p));
                add(p + axis * height, height);
            }
        }
        (&[p, q], &[r, s]) => {
            // Only edges that lie along each other meet at more than their closest points.
            let (along, other) = (q - p, s - r);
            let flat = along - axis * along.dot(&axis);
            if along.cross(&other).norm_squared() < PARALLEL_EDGES * along.norm_squared() * other.norm_squared() {
                for &end in behind([(p, -flat), (q, flat)].into_iter(), &mut upper, &mut spare) {
                    let offset = end - p - along * ((end - p).dot(&flat) / flat.norm_squared());
                    let height = offset.dot(&axis);
                    if (offset - axis * height).norm() <= margin + EDGE_OFFSET * height {
                        add(end, if height > 0.0 { offset.norm() } else { height });
                    }
                }
            }
        }
        _ => {}
    }
}

/// The part of an outline that lies over a face, seen along `outward`.
#[inline(always)]
fn over<'a>(face: &[Vec3], outward: Vec3, outline: &'a mut Outline, spare: &'a mut Outline) -> &'a [Vec3] {
    let mut from = face[face.len() - 1];
    let side = |&to: &Vec3| {
        let from = std::mem::replace(&mut from, to);
        (from, (to - from).cross(&outward))
    };
    behind(face.iter().map(side), outline, spare)
}

/// Cuts a point, a segment or a polygon by planes, each a point and a normal, and keeps what is behind them all.
#[inline(always)]
fn behind<'a>(
    planes: impl Iterator<Item = (Vec3, Vec3)>,
    mut outline: &'a mut Outline,
    mut spare: &'a mut Outline,
) -> &'a [Vec3] {
    for (point, normal) in planes {
        let slack = CLIP_SLACK * normal.norm_squared();
        let height = |corner: &Vec3| normal.dot(&(corner - point)) - slack;
        let corners = &outline[..];
        match corners.iter().filter(|corner| height(corner) > 0.0).count() {
            0 => continue,
            outside if outside == corners.len() => return &[],
            _ => spare.clear(),
        }
        let mut from = corners[corners.len() - 1];
        let mut before = height(&from);
        for (index, &to) in corners.iter().enumerate() {
            let after = height(&to);
            if (before > 0.0) != (after > 0.0) && (corners.len() > 2 || index == 1) {
                spare.push(from + (to - from) * (before / (before - after)));
            }
            if after <= 0.0 {
                spare.push(to);
            }
            (from, before) = (to, after);
        }
        std::mem::swap(&mut outline, &mut spare);
    }
    outline
}

/// Reduces contact points to at most four that support the pair as all would: the deepest, and then those that a tilt
/// would bring down first.
///
/// The tilt that brings a point down is its height above the deepest over its lever arm, so the point with the greatest
/// lever over height, its `claim`, is chosen. `slack` is the height that counts as level, and the distance within which
/// two points are one. Any point may also come down by `leeway` before the next measurement, so heights within that count
/// for little. Otherwise a ring that is slightly tilted would get all its points on its low side, and tip over them.
pub fn reduce(points: &[Touching], axis: Vec3, slack: f64, leeway: f64) -> SmallVec<[Touching; 4]> {
    let mut chosen = SmallVec::new();
    if let &[only] = points {
        chosen.push(only);
        return chosen;
    }
    let Some(&deepest) = points.iter().min_by(|p, q| p.gap.total_cmp(&q.gap)) else { return chosen };
    let best = |lever: &dyn Fn(Vec3) -> f64| {
        let (mut winner, mut claim) = (None, 0.0);
        for point in points {
            let (lever, height) = (lever(point.on_b - deepest.on_b), point.gap - deepest.gap + slack.max(leeway));
            if lever > slack && lever > claim * height {
                (winner, claim) = (Some(*point), lever / height);
            }
        }
        winner
    };
    let Some(second) = best(&|offset| offset.cross(&axis).norm()) else { return [deepest].into_iter().collect() };
    let across = axis.cross(&(second.on_b - deepest.on_b)).normalize();
    let (line, mut first) = (across.cross(&axis), deepest);
    // The deepest point of a level region may be anywhere in it. Then its far end takes its place.
    if let Some(opposite) = best(&|offset| -offset.dot(&line))
        && opposite.gap - deepest.gap <= LEVEL_WITH_DEEPEST * slack
    {
        first = opposite;
    }
    chosen.extend([first, second]);
    let across = axis.cross(&(second.on_b - first.on_b)).normalize();
    let shift = (deepest.on_b - first.on_b).dot(&across);
    chosen.extend([1.0, -1.0].into_iter().filter_map(|side| best(&|offset| side * (offset.dot(&across) + shift))));
    if chosen.len() < 4 {
        // All the rest are on one side of the line. Take the one that is farthest outside the figure so far.
        let outside = |offset: Vec3| {
            let beyond = |i: usize| {
                let [p, q, r] = [0, 1, 2].map(|k| chosen[(i + k) % chosen.len()].on_b);
                let out = (q - p).cross(&axis).normalize();
                let lever = (offset + deepest.on_b - p).dot(&out);
                if out.dot(&(r - p)) > 0.0 { -lever } else { lever }
            };
            if chosen.len() == 3 {
                beyond(0).max(beyond(1)).max(beyond(2))
            } else {
                (first.on_b - deepest.on_b - offset).dot(&line)
            }
        };
        let last = best(&outside);
        chosen.extend(last);
    }
    chosen
}
