//! The direction in which two convex cores overlap least, by van den Bergen's expanding polytope algorithm.
//!
//! The overlap along an axis is the height along it of the difference of the cores, the set of all `a - b`. Points of
//! that set span a polytope inside it. The polytope's lowest triangle bounds the least overlap from below, and the
//! overlap along that triangle's normal bounds it from above and gives the next point.
//!
//! The polytope is kept with exact predicates, so the coplanar and repeated points of a symmetric pair can't break it.

use super::Core;
use crate::tuning::{EPA_PRECISION, EPA_ROUNDS};
use carom_geometry::{Aabb, Grid, Polytope, Vec3, perpendiculars};

/// The unit axis from `a` to `b` along which they overlap least, unless that is hardly less than `depth`, their overlap
/// along `axis`.
pub(super) fn shallower_axis(a: &Core, b: &Core, axis: Vec3, depth: f64) -> Option<Vec3> {
    let ((center_a, reach_a), (center_b, reach_b)) = (a.sphere(), b.sphere());
    let precision = EPA_PRECISION * (reach_a + reach_b);
    if depth <= precision || depth.is_nan() {
        return None;
    }
    let mut search = Search { a, b, axis, depth };
    let grid = Grid::over(&Aabb::around(center_a - center_b, Vec3::repeat(reach_a + reach_b)));
    if let Some(corners) = search.tetrahedron(precision) {
        search.expand(&grid, corners, precision);
    }
    (search.depth < depth - precision).then_some(search.axis)
}

/// Two cores, with the best axis so far and their overlap along it.
struct Search<'a> {
    a: &'a Core<'a>,
    b: &'a Core<'a>,
    axis: Vec3,
    depth: f64,
}

impl Search<'_> {
    /// The point of the difference that is farthest along a unit axis, which is kept if it is the best so far.
    fn probe(&mut self, axis: Vec3) -> Vec3 {
        let point = self.a.support(axis) - self.b.support(-axis);
        if axis.dot(&point) < self.depth {
            (self.axis, self.depth) = (axis, axis.dot(&point));
        }
        point
    }

    /// Four points of the difference, each found square to the span of those before it. It is `None` if the difference
    /// is flat, as that of two segments is. The axis across it has then been probed, and there is no overlap along it.
    fn tetrahedron(&mut self, precision: f64) -> Option<[Vec3; 4]> {
        let axis = self.axis;
        let first = self.probe(axis);
        let mut beside_first = |axis: Vec3| {
            let [up, down] = [axis, -axis].map(|axis| self.probe(axis));
            let farther = if axis.dot(&(up - first)) > axis.dot(&(first - down)) { up } else { down };
            (self.depth > precision).then_some(farther)
        };
        let second = beside_first(axis)?;
        let third = beside_first(perpendiculars((second - first).try_normalize(0.0)?)[0])?;
        let fourth = beside_first((second - first).cross(&(third - first)).try_normalize(0.0)?)?;
        Some([first, second, third, fourth])
    }

    /// Pushes out the polytope's lowest triangle until it is as high as the best overlap.
    fn expand(&mut self, grid: &Grid, corners: [Vec3; 4], precision: f64) {
        let Some(mut polytope) = Polytope::new(corners.map(|corner| grid.snap(corner))) else { return };
        // The height above the origin of each triangle's plane, its normal, and its number.
        let plane = |polytope: &Polytope, triangle: u32, through: Vec3| {
            let normal = polytope.area(triangle).normalize();
            (normal.dot(&through), normal, triangle)
        };
        // Each of the first triangles has every corner but that of its own number.
        let mut planes: Vec<_> = (0..4).map(|i| plane(&polytope, i, corners[(i as usize + 1) % 4])).collect();
        for _ in 0..EPA_ROUNDS {
            // A triangle that is as high as the best overlap can't lead to a better one.
            planes.retain(|plane| plane.0 < self.depth - precision && !polytope.removed().contains(&plane.2));
            let Some(&(_, normal, triangle)) = planes.iter().min_by(|p, q| p.0.total_cmp(&q.0)) else { return };
            let point = self.probe(normal);
            if !polytope.is_above(triangle, grid.snap(point)) {
                return;
            }
            polytope.add(grid.snap(point), triangle);
            planes.extend(polytope.added().iter().map(|&triangle| plane(&polytope, triangle, point)));
        }
    }
}
