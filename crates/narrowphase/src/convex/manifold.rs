//! The points at which two convex pieces meet across an axis.

use super::piece::Feature;
use super::{Core, Piece};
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

type Outline = SmallVec<[Vec3; 12]>;

/// Adds the corners of the patch in which the pieces face each other across `axis`, where they are within `margin`.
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
    let (lower, upper) = (a.core.feature(axis), b.core.feature(-axis));
    let height_over =
        |face: &Feature, point: Vec3| face.normal.dot(&(point - face.corners[0])) / face.normal.dot(&axis);
    let mut outlines = [Outline::new(), Outline::new()];
    match (&lower.corners[..], &upper.corners[..]) {
        ([_, _, _, ..], _) => {
            inside(&lower, &upper.corners, axis, &mut outlines).iter().for_each(|&p| add(p, height_over(&lower, p)));
        }
        (_, [_, _, _, ..]) => inside(&upper, &lower.corners, -axis, &mut outlines).iter().for_each(|&p| {
            let height = -height_over(&upper, p);
            add(p + axis * height, height);
        }),
        (&[p, q], &[r, s]) => {
            // Only edges that lie along each other meet at more than their closest points.
            let (along, other) = (q - p, s - r);
            let flat = along - axis * along.dot(&axis);
            if along.cross(&other).norm_squared() < 1e-2 * along.norm_squared() * other.norm_squared() {
                let [first, ends] = &mut outlines;
                behind(&[r, s], p, -flat, first);
                behind(first, q, flat, ends);
                for &end in ends.iter() {
                    let offset = end - p - along * ((end - p).dot(&flat) / flat.norm_squared());
                    let height = offset.dot(&axis);
                    if (offset - axis * height).norm() <= margin + 0.05 * height {
                        add(end, if height > 0.0 { offset.norm() } else { height });
                    }
                }
            }
        }
        _ => {}
    }
}

/// The part of an outline that lies over a face, seen along `outward`.
#[inline]
fn inside<'a>(face: &Feature, outline: &[Vec3], outward: Vec3, room: &'a mut [Outline; 2]) -> &'a [Vec3] {
    let [mut kept, mut spare] = room.each_mut();
    let mut from = face.corners[face.corners.len() - 1];
    for (index, &to) in face.corners.iter().enumerate() {
        behind(if index == 0 { outline } else { kept }, from, (to - from).cross(&outward), spare);
        (kept, spare, from) = (spare, kept, to);
    }
    kept
}

/// Cuts a point, a segment or a polygon by the plane through `point`, and keeps what is behind `normal`.
#[inline]
fn behind(outline: &[Vec3], point: Vec3, normal: Vec3, kept: &mut Outline) {
    kept.clear();
    let Some(&(mut from)) = outline.last() else { return };
    // Flush edges must not be lost to rounding.
    let slack = 1e-10 * normal.norm_squared();
    let mut before = normal.dot(&(from - point)) - slack;
    for (index, &to) in outline.iter().enumerate() {
        let after = normal.dot(&(to - point)) - slack;
        if (before > 0.0) != (after > 0.0) && (outline.len() > 2 || index == 1) {
            kept.push(from.lerp(&to, before / (before - after)));
        }
        if after <= 0.0 {
            kept.push(to);
        }
        (from, before) = (to, after);
    }
}

/// At most four points that hold the pair as all would: the deepest, then those that a tilt brings down first.
///
/// A point's claim is its lever over its height above the deepest. `slack` is the height that counts as level,
/// and the distance within which two points are one.
pub fn reduce(points: &[Touching], axis: Vec3, slack: f64) -> SmallVec<[Touching; 4]> {
    let mut chosen = SmallVec::new();
    if let &[only] = points {
        chosen.push(only);
        return chosen;
    }
    let Some(&deepest) = points.iter().min_by(|p, q| p.gap.total_cmp(&q.gap)) else { return chosen };
    let best = |lever: &dyn Fn(Vec3) -> f64| {
        let (mut winner, mut claim) = (None, 0.0);
        for point in points {
            let (lever, height) = (lever(point.on_b - deepest.on_b), point.gap - deepest.gap + slack);
            if lever > slack && lever > claim * height {
                (winner, claim) = (Some(*point), lever / height);
            }
        }
        winner
    };
    let Some(second) = best(&|offset| offset.cross(&axis).norm()) else { return [deepest].into_iter().collect() };
    let across = axis.cross(&(second.on_b - deepest.on_b)).normalize();
    let (line, mut first) = (across.cross(&axis), deepest);
    // The deepest point of a level patch may be anywhere in it. Then the patch's far end takes its place.
    if let Some(opposite) = best(&|offset| -offset.dot(&line))
        && opposite.gap - deepest.gap <= 0.1 * slack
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
