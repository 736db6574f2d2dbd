//! Two meshes at rest: how far apart they are, and whether they cross.

use super::MeshTree;
use crate::triangle::{closest_points, touch};
use crate::tuning::MAYBE_CROSSING;
use carom_geometry::{Frame, Pose, Vec3};
use carom_midphase::nearest;

/// Where two meshes are closest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closest {
    /// In metres. It is exactly zero if the meshes touch or cross.
    pub distance: f64,
    /// The point on each mesh, in world axes.
    pub points: [Vec3; 2],
    /// The triangle of each mesh that its point is on.
    pub triangles: [u32; 2],
}

/// The closest points of two placed meshes, or `None` unless they are closer than `limit`, which may be infinite.
pub fn distance(a: &MeshTree, pose_a: &Pose, b: &MeshTree, pose_b: &Pose, limit: f64) -> Option<Closest> {
    let b_in_a = Frame::from(pose_a.relative(pose_b));
    let mut best: Option<Closest> = None;
    nearest(a.tree(), b.tree(), &b_in_a, limit, |i, j| {
        let (first, second) = (a.mesh().triangle(i), b.placed_triangle(j, &b_in_a));
        let points = closest_points(&first, &second);
        let mut distance = (points[1] - points[0]).norm();
        if distance < MAYBE_CROSSING * (points[0].amax() + (first[1] - first[0]).amax()) && touch(&first, &second) {
            distance = 0.0;
        }
        if distance < best.map_or(limit, |best| best.distance) {
            best = Some(Closest { distance, points, triangles: [i, j] });
        }
        distance
    });
    best.map(|best| Closest { points: best.points.map(|point| pose_a.to_world(point)), ..best })
}

/// A triangle of each placed mesh that share a point, if there are any.
pub fn crossing(a: &MeshTree, pose_a: &Pose, b: &MeshTree, pose_b: &Pose) -> Option<[u32; 2]> {
    let b_in_a = Frame::from(pose_a.relative(pose_b));
    let mut found = None;
    nearest(a.tree(), b.tree(), &b_in_a, f64::MIN_POSITIVE, |i, j| {
        found = touch(&a.mesh().triangle(i), &b.placed_triangle(j, &b_in_a)).then_some([i, j]);
        if found.is_some() { 0.0 } else { f64::INFINITY }
    });
    found
}
