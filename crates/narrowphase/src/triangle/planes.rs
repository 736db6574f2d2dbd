//! The triangle-triangle test by separating planes.

use super::axis::{UNDERFLOW, across, gap_along, magnitudes, towards_segment};
use super::{NEXT, PREVIOUS};
use carom_geometry::{Triangle, Vec3};
use std::array::from_fn;

/// Whether two triangles share a point. Only a pair within rounding of that can be wrongly said to.
///
/// Triangles in general position are apart exactly when a plane through three of their six corners parts them. The
/// sides of those 20 planes are the signs of 15 determinants. If rounding leaves a sign in doubt, as it does for
/// coplanar and degenerate pairs, the planes normal to the edges decide.
pub fn touch(a: &Triangle, b: &Triangle) -> bool {
    let sides = |face: &Triangle, others: &Triangle| from_fn(|i| side([face[0], face[1], face[2], others[i]]));
    let one_sided = |[x, y, z]: [i8; 3]| (x + y + z).abs() == 3;
    let b_over_a = sides(a, b);
    if one_sided(b_over_a) {
        return false;
    }
    let a_over_b = sides(b, a);
    if one_sided(a_over_b) {
        return false;
    }
    let edges: [[i8; 3]; 3] = from_fn(|i| from_fn(|j| side([a[i], a[NEXT[i]], b[j], b[NEXT[j]]])));
    // The plane through an edge of one triangle and a corner of the other parts them if the two corners next to that
    // corner are on one side of it, and the corner facing that edge is on the other.
    let parted = |i: usize, j: usize| {
        one_sided([edges[i][j], -edges[i][PREVIOUS[j]], b_over_a[j]])
            || one_sided([edges[i][j], -edges[PREVIOUS[i]][j], a_over_b[i]])
    };
    if (0..3).any(|i| (0..3).any(|j| parted(i, j))) {
        return false;
    }
    let sure = edges.iter().chain([&a_over_b, &b_over_a]).all(|signs| !signs.contains(&0));
    sure || best_axis(a, b).1 <= 0.0
}

/// Which side of the plane through the first three points the fourth is on, or 0 if rounding could change that.
#[inline(always)]
fn side([origin, p, q, r]: [Vec3; 4]) -> i8 {
    let (u, v, w) = (p - origin, q - origin, r - origin);
    // Each of the six products goes through 8 roundings of half an epsilon: 3 differences, 2 products and 3 sums.
    let error = 5.0 * f64::EPSILON * permanent(u.abs(), v.abs(), w.abs()) + UNDERFLOW;
    let volume = u.cross(&v).dot(&w);
    i8::from(volume > error) - i8::from(volume < -error)
}

/// The determinant's six products, all added.
#[inline(always)]
pub(crate) fn permanent(u: Vec3, v: Vec3, w: Vec3) -> f64 {
    w.x * (u.y * v.z + u.z * v.y) + w.y * (u.z * v.x + u.x * v.z) + w.z * (u.x * v.y + u.y * v.x)
}

/// The unit axis from `a` to `b` along which they are furthest apart, or overlap least, and a lower bound on the gap
/// along it, in metres. For triangles that are apart, that is their distance to within rounding.
pub fn best_axis(a: &Triangle, b: &Triangle) -> (Vec3, f64) {
    let corners: [Vec3; 9] = from_fn(|k| b[k % 3] - a[k / 3]);
    // A height has one rounding from the difference and three from the dot product.
    let errors = magnitudes(&corners) * (3.0 * f64::EPSILON);
    let sure_gap = |direction: Vec3| {
        let (axis, gap) = gap_along(direction, &corners);
        (axis, gap - axis.abs().dot(&errors) - UNDERFLOW)
    };
    let edge = |of: &Triangle, i: usize| of[NEXT[i]] - of[i];
    let faces = [a, b].map(|face| across(edge(face, 0), edge(face, 1)));
    let edge_pairs = (0..9).map(|k| across(edge(a, k / 3), edge(b, k % 3)));
    let corners_to_edges = (0..9).flat_map(|k| {
        let (i, j) = (k / 3, k % 3);
        [3 * i + NEXT[j], 3 * NEXT[i] + j].map(|end| towards_segment(corners[k], corners[end]).0)
    });
    let directions = faces.into_iter().chain(edge_pairs).flat_map(|normal| [normal, -normal]).chain(corners_to_edges);
    directions.map(sure_gap).fold(sure_gap(Vec3::z()), |best, next| if next.1 > best.1 { next } else { best })
}
