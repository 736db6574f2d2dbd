//! The triangle-triangle test by separating planes.

use super::axis::{UNDERFLOW, across, gap_along, magnitudes, towards_segment};
use super::{NEXT, PREVIOUS};
use carom_geometry::{Triangle, Vec3};

/// Whether two triangles share a point. Only a pair within rounding of that can be wrongly said to.
///
/// Triangles in general position are apart exactly when a plane through three of their six corners parts them. The
/// sides of those 20 planes are the signs of 15 determinants. If rounding leaves a sign in doubt, as it does for
/// coplanar and degenerate pairs, the planes normal to the edges decide.
pub fn touch(a: &Triangle, b: &Triangle) -> bool {
    // The line between the middles parts most neighbours, coplanar or not, for a fraction of the work.
    let difference = Difference::new(a, b);
    if difference.gap_along((b[0] + b[1] + b[2]) - (a[0] + a[1] + a[2])).1 > 0.0 {
        return false;
    }
    let one_sided = |[x, y, z]: [i8; 3]| (x + y + z).abs() == 3;
    let b_over_a = sides(a, b);
    if one_sided(b_over_a) {
        return false;
    }
    let a_over_b = sides(b, a);
    if one_sided(a_over_b) {
        return false;
    }
    let mut edges = [[0; 3]; 3];
    for (i, row) in edges.iter_mut().enumerate() {
        for (j, sign) in row.iter_mut().enumerate() {
            *sign = side([a[i], a[NEXT[i]], b[j], b[NEXT[j]]]);
        }
    }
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
    sure || !difference.axes().any(|(_, gap)| gap > 0.0)
}

/// Which side of the face each corner of the other triangle is on.
#[inline(always)]
fn sides(&[p, q, r]: &Triangle, other: &Triangle) -> [i8; 3] {
    [side([p, q, r, other[0]]), side([p, q, r, other[1]]), side([p, q, r, other[2]])]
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
    let difference = Difference::new(a, b);
    difference.axes().fold(difference.gap_along(Vec3::z()), |best, next| if next.1 > best.1 { next } else { best })
}

/// Each corner of the second triangle, seen from each corner of the first.
struct Difference<'a> {
    triangles: [&'a Triangle; 2],
    corners: [Vec3; 9],
    /// What rounding may add to each coordinate of a height: once in the difference, thrice in the dot product.
    errors: Vec3,
}

impl<'a> Difference<'a> {
    #[inline(always)]
    fn new(a: &'a Triangle, b: &'a Triangle) -> Self {
        let mut corners = [Vec3::zeros(); 9];
        for (k, corner) in corners.iter_mut().enumerate() {
            *corner = b[k % 3] - a[k / 3];
        }
        Self { triangles: [a, b], corners, errors: magnitudes(&corners) * (3.0 * f64::EPSILON) }
    }

    /// The unit axis, and a lower bound on the gap along it.
    #[inline(always)]
    fn gap_along(&self, direction: Vec3) -> (Vec3, f64) {
        let (axis, gap) = gap_along(direction, &self.corners);
        (axis, gap - axis.abs().dot(&self.errors) - UNDERFLOW)
    }

    /// The gap along the axis of every pair of features: a corner and an edge, a face, or two edges.
    fn axes(&self) -> impl Iterator<Item = (Vec3, f64)> {
        let [a, b] = self.triangles;
        let corners_to_edges = (0..9).flat_map(|k| {
            let (i, j) = (k / 3, k % 3);
            [3 * i + NEXT[j], 3 * NEXT[i] + j].map(|end| towards_segment(self.corners[k], self.corners[end]).0)
        });
        let edge = |of: &Triangle, i: usize| of[NEXT[i]] - of[i];
        let faces = [a, b].into_iter().map(move |face| across(edge(face, 0), edge(face, 1)));
        let edge_pairs = (0..9).map(move |k| across(edge(a, k / 3), edge(b, k % 3)));
        let normals = faces.chain(edge_pairs).flat_map(|normal| [normal, -normal]);
        corners_to_edges.chain(normals).map(|direction| self.gap_along(direction))
    }
}
