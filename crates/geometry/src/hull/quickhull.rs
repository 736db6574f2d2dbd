//! The convex hull of grid points, by Barber, Dobkin and Huhdanpaa's Quickhull.
//!
//! Each point that is still outside waits at one triangle that it is above. A triangle's highest point is added next,
//! and the points of the triangles that this removes move on to the new ones, or are dropped if they are now inside.

use super::grid::{GridPoint, area_vector, orientation};
use super::polytope::Polytope;
use crate::Vec3;
use std::collections::BinaryHeap;

/// The hull, and for each of its vertices the index of that point. It is `None` if the points lie in one plane.
pub(super) fn quickhull(points: &[GridPoint]) -> Option<(Polytope, Vec<u32>)> {
    let first = spanning_tetrahedron(points)?;
    let mut polytope = Polytope::new(first.map(|index| points[index as usize]))?;
    let (mut sources, mut homeless) = (first.to_vec(), (0..points.len() as u32).collect::<Vec<_>>());
    // The points that wait at each triangle, with the highest first.
    let mut waiting: Vec<Vec<u32>> = Vec::new();
    // Taking the triangle with the most points first refines the surface evenly. If one rim of a cylinder were finished
    // before the other, each point of the second would remove a long fan of triangles.
    let mut queue = BinaryHeap::new();
    loop {
        waiting.resize_with(polytope.slots.len(), Vec::new);
        for &triangle in polytope.added() {
            let (own, mut highest) = (&mut waiting[triangle as usize], 0.0);
            homeless.retain(|&index| {
                let elevation = polytope.elevation(triangle, points[index as usize]);
                if elevation > 0.0 {
                    own.push(index);
                }
                if elevation > highest {
                    let last = own.len() - 1;
                    own.swap(0, last);
                    highest = elevation;
                }
                elevation <= 0.0
            });
            queue.extend(own.first().map(|&index| (own.len(), triangle, index)));
        }
        homeless.clear();

        let still_waits =
            |&(_, triangle, index): &(usize, u32, u32)| waiting[triangle as usize].first() == Some(&index);
        let Some((_, triangle, index)) = std::iter::from_fn(|| queue.pop()).find(still_waits) else {
            return Some((polytope, sources));
        };
        waiting[triangle as usize].swap_remove(0);
        polytope.add(points[index as usize], triangle);
        sources.push(index);
        for &triangle in polytope.removed() {
            homeless.extend(std::mem::take(&mut waiting[triangle as usize]));
        }
    }
}

/// Four points, each as far as can be from the span of those before it. They lie in one plane only if all points do.
fn spanning_tetrahedron(points: &[GridPoint]) -> Option<[u32; 4]> {
    let greatest = |measure: &dyn Fn(Vec3) -> f64| {
        let measured = (0..).zip(points).map(|(index, point)| (measure(point.0), index, point.0));
        measured.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index, point)| (index, point))
    };
    let (i, a) = greatest(&|point| point.norm_squared())?;
    let (j, b) = greatest(&|point| (point - a).norm_squared())?;
    let (k, c) = greatest(&|point| area_vector([a, b, point]).norm_squared())?;
    let (l, _) = greatest(&|point| orientation([a, b, c], point).abs())?;
    Some([i, j, k, l])
}
