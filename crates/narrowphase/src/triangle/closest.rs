//! The closest points of two triangles.

use super::{NEXT, PREVIOUS};
use crate::tuning::EDGES_CLEAR;
use carom_geometry::{Triangle, Vec3, point_on_segment};

/// The closest of the pairs of points offered so far. Each pair is truly on the triangles, however they degenerate.
struct Closest {
    points: [Vec3; 2],
    squared: f64,
}

impl Closest {
    #[inline(always)]
    fn offer(&mut self, points: [Vec3; 2]) -> bool {
        let squared = (points[1] - points[0]).norm_squared();
        let closer = squared <= self.squared;
        if closer {
            *self = Self { points, squared };
        }
        closer
    }
}

/// A point of `a` and a point of `b` that are closest together. If the triangles cross, both are on the crossing.
pub fn closest_points(a: &Triangle, b: &Triangle) -> [Vec3; 2] {
    let mut closest = Closest { points: [a[0], b[0]], squared: f64::INFINITY };
    for i in 0..3 {
        for j in 0..3 {
            let [p, q] = on_segments([a[i], a[NEXT[i]]], [b[j], b[NEXT[j]]]);
            // If the two corners off these edges are outside the slab between the points, nothing is closer.
            if closest.offer([p, q])
                && (a[PREVIOUS[i]] - p).dot(&(q - p)) <= 0.0
                && (b[PREVIOUS[j]] - q).dot(&(q - p)) >= 0.0
                && closest.squared > EDGES_CLEAR * (a[PREVIOUS[i]] - b[PREVIOUS[j]]).norm_squared()
            {
                return [p, q];
            }
        }
    }
    against_face(a, b, |on_a, on_b| _ = closest.offer([on_a, on_b]));
    against_face(b, a, |on_b, on_a| _ = closest.offer([on_a, on_b]));
    closest.points
}

/// The closest points of two segments.
#[inline(always)]
fn on_segments([p, q]: [Vec3; 2], [r, s]: [Vec3; 2]) -> [Vec3; 2] {
    // Cross products keep twice as many digits of a small angle as the usual dot products do.
    let normal = (q - p).cross(&(s - r));
    let (along, whole) = ((r - p).cross(&(s - r)).dot(&normal), normal.norm_squared());
    let first = match along {
        ..=0.0 => p,
        _ if along >= whole => q,
        _ => p + (q - p) * (along / whole),
    };
    let second = point_on_segment(r, s, first);
    [point_on_segment(p, q, second), second]
}

/// Offers each corner of `other`, and each point where an edge of it meets the face's plane, with the point of the
/// face that is under it.
#[inline(always)]
fn against_face(face: &Triangle, other: &Triangle, mut offer: impl FnMut(Vec3, Vec3)) {
    let (u, v) = (face[1] - face[0], face[2] - face[0]);
    let normal = u.cross(&v);
    let (for_u, for_v, whole) = (v.cross(&normal), normal.cross(&u), normal.norm_squared());
    let mut project = |point: Vec3| {
        let (s, t) = (for_u.dot(&(point - face[0])), for_v.dot(&(point - face[0])));
        if s >= 0.0 && t >= 0.0 && s + t < whole {
            offer(face[0] + u * (s / whole) + v * (t / whole), point);
        }
    };
    let heights = other.map(|corner| normal.dot(&(corner - face[0])));
    for i in 0..3 {
        project(other[i]);
        let (from, to) = (heights[i], heights[NEXT[i]]);
        if (from < 0.0) != (to < 0.0) {
            project(other[i] + (other[NEXT[i]] - other[i]) * (from / (from - to)));
        }
    }
}
