//! An exact proof that a polytope is the hull of some points, which takes nothing on trust from its construction.
//!
//! The test of convexity is that of Mehlhorn and others, in "Checking geometric programs or verification of geometric
//! structures": a closed surface is convex if it is so at every edge, every triangle faces away from one centre, and
//! some ray from that centre meets it only once.

use super::HullError;
use super::grid::{GridPoint, orientation};
use super::polytope::{Polytope, Slot};
use crate::Vec3;

/// Checks that the polytope is closed and convex, and that it holds each of the points, which are left in any order.
pub(super) fn check(polytope: &Polytope, points: &mut [GridPoint]) -> Result<(), HullError> {
    let require = |holds: bool, property| if holds { Ok(()) } else { Err(HullError::Unsound(property)) };
    // The middle of the first tetrahedron is strictly inside all that grew from it.
    let center = polytope.vertices[..4].iter().sum::<Vec3>() / 4.0;
    require(is_closed(polytope), "closed")?;
    require(is_convex(polytope, center), "convex")?;
    require(holds_all(polytope, center, points), "round every point")
}

/// Whether each edge is also an edge of the neighbour across it, in the other direction.
fn is_closed(polytope: &Polytope) -> bool {
    let edges = |triangle: u32| {
        let Slot { corners, neighbours, .. } = polytope.slots[triangle as usize];
        [0, 1, 2].map(|edge| (corners[edge], corners[(edge + 1) % 3], neighbours[edge]))
    };
    polytope.triangles().all(|triangle| {
        edges(triangle).into_iter().all(|(from, to, neighbour)| {
            !polytope.slots[neighbour as usize].removed && edges(neighbour).contains(&(to, from, triangle))
        })
    })
}

fn is_convex(polytope: &Polytope, center: Vec3) -> bool {
    let Some([a, b, c]) = polytope.triangles().next().map(|first| polytope.corners(first)) else { return false };
    let within_first = (a + a + b + c) / 4.0;
    polytope.triangles().all(|triangle| {
        polytope.elevation(triangle, GridPoint(center)) < 0.0 && (0..3).all(|edge| polytope.fold(triangle, edge) <= 0.0)
    }) && polytope.triangles().filter(|&triangle| towards(polytope, triangle, center, within_first).is_none()).count()
        == 1
}

/// Walks over the surface to the triangle that is in line with each point, as seen from the centre, and tests the
/// point against that one alone. The points are first put in an order that keeps the walks short.
fn holds_all(polytope: &Polytope, center: Vec3, points: &mut [GridPoint]) -> bool {
    crate::kd::arrange(points, &|point| point.0);
    let mut triangle = polytope.triangles().next().unwrap_or_default();
    points.iter().all(|&point| {
        // On a convex surface such a walk visits no triangle twice.
        for _ in 0..polytope.slots.len() {
            match towards(polytope, triangle, center, point.0) {
                Some(neighbour) => triangle = neighbour,
                None => return !polytope.is_above(triangle, point),
            }
        }
        false
    })
}

/// A neighbour on the way to the ray from `center` through `point`, or `None` if that ray meets this triangle.
fn towards(polytope: &Polytope, triangle: u32, center: Vec3, point: Vec3) -> Option<u32> {
    let corners = polytope.corners(triangle);
    let edge = (0..3).find(|&edge| orientation([center, corners[edge], corners[(edge + 1) % 3]], point) < 0.0)?;
    Some(polytope.slots[triangle as usize].neighbours[edge])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two pyramids on one ring of points, wherever that ring goes.
    fn bipyramid(ring: &[[f64; 2]]) -> Polytope {
        // The first four vertices serve only to put the centre at the origin.
        let first = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
        let mut polytope = Polytope::new(first.map(|corner| GridPoint(corner.into()))).unwrap();
        polytope.vertices.extend([Vec3::z() * 20.0, Vec3::z() * -20.0]);
        polytope.vertices.extend(ring.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)));
        let count = ring.len() as u32;
        let pair = |i: u32| {
            let (before, after) = ((i + count - 1) % count, (i + 1) % count);
            let upper = ([6 + i, 6 + after, 4], [2 * i + 1, 2 * after, 2 * before]);
            let lower = ([6 + after, 6 + i, 5], [2 * i, 2 * before + 1, 2 * after + 1]);
            [upper, lower].map(|(corners, neighbours)| Slot { corners, neighbours, removed: false })
        };
        polytope.slots = (0..count).flat_map(pair).collect();
        polytope
    }

    #[test]
    fn a_hole_a_dent_a_double_cover_and_a_point_left_out_are_each_caught() {
        let pentagon = [[10.0, 0.0], [3.0, 10.0], [-8.0, 6.0], [-8.0, -6.0], [3.0, -10.0]];
        let verdict = |polytope: &Polytope, x: f64| check(polytope, &mut [GridPoint(Vec3::x() * x)]);
        let mut whole = bipyramid(&pentagon);
        assert_eq!(verdict(&whole, -8.0), Ok(()));
        assert_eq!(verdict(&whole, -9.0), Err(HullError::Unsound("round every point")));
        whole.slots[3].removed = true;
        assert_eq!(verdict(&whole, 0.0), Err(HullError::Unsound("closed")));

        let mut dented = pentagon;
        dented[0] = [2.0, 0.0];
        assert_eq!(verdict(&bipyramid(&dented), 0.0), Err(HullError::Unsound("convex")));
        let pentagram = [0, 2, 4, 1, 3].map(|corner| pentagon[corner]);
        assert_eq!(verdict(&bipyramid(&pentagram), 0.0), Err(HullError::Unsound("convex")));
    }
}
