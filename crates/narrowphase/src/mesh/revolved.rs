//! Which triangles can meet at all while one mesh spins.
//!
//! A shaft that turns in a close bore brings each of its facets past each of the bore's, and following them all costs in
//! proportion to the angle. But a turn changes no point's distance from the axis, or its height along it. Two triangles
//! that are apart in those two coordinates stay apart, however far the shaft turns.

use super::MeshTree;
use crate::convex::{Core, Span};
use carom_geometry::{Aabb, Frame, Mat3, Motion, Triangle, Vec3, perpendiculars, point_on_triangle};
use carom_midphase::{Tree, near_pairs};

/// A triangle in axes whose z is that of the spin.
struct Facet {
    corners: Triangle,
    /// From the axis, of each corner.
    radii: [f64; 3],
    normal: Option<Vec3>,
}

impl Facet {
    fn new(corners: Triangle) -> Self {
        Self { corners, radii: corners.map(|corner| corner.xy().norm()), normal: Core::Triangle(corners).flat_normal() }
    }

    /// Its radii as x, and its heights as z while it `climbs`.
    fn bounds(&self, climbs: f64) -> Aabb {
        let nearest = point_on_triangle(&self.corners.map(|corner| corner.xy().push(0.0)), Vec3::zeros()).norm();
        let places = (0..3).map(|i| Vec3::new(self.radii[i], 0.0, self.corners[i].z));
        let still = Aabb::of(places.chain([Vec3::new(nearest, 0.0, self.corners[0].z)]));
        still.union(&Aabb { min: still.min + Vec3::z() * climbs, max: still.max + Vec3::z() * climbs })
    }

    /// Whether all that `other` covers as it turns and `climbs` is more than `margin` from this one's plane.
    fn is_clear_of(&self, other: &Self, climbs: f64, margin: f64) -> bool {
        self.normal.into_iter().flat_map(|normal| [normal, -normal]).any(|normal| {
            let level = normal.dot(&self.corners[0]) - margin - (normal.z * climbs).max(0.0);
            (0..3).all(|i| normal.xy().norm() * other.radii[i] + normal.z * other.corners[i].z < level)
        })
    }
}

/// The triangles of each mesh that may come within `margin` of the other during a span. It has an answer only if the
/// first mesh is still, and the second spins and moves steadily.
pub(super) fn within_reach(
    meshes: [&MeshTree; 2],
    motions: [&Motion; 2],
    span: Span,
    margin: f64,
) -> Option<[Vec<u32>; 2]> {
    let [first, second] = motions;
    let axis = second.spin.try_normalize(0.0).filter(|_| first.is_still() && second.acceleration == Vec3::zeros())?;
    let ([x, _], origin) = (perpendiculars(axis), second.position_at(span.from));
    let axes = Frame { basis: Mat3::from_columns(&[x, axis.cross(&x), axis]), origin };
    let travel = axes.unrotate(second.velocity * (span.until - span.from));
    let [own, other] = [0, 1].map(|side| {
        let frame = Frame::from(motions[side].pose_at(span.from));
        let facet = |corners: Triangle| Facet::new(corners.map(|corner| axes.to_local(frame.to_world(corner))));
        meshes[side].mesh().triangles().map(facet).collect::<Vec<_>>()
    });
    let tree = |facets: &[Facet], climbs: f64| {
        Tree::of_boxes(&facets.iter().map(|facet| facet.bounds(climbs)).collect::<Vec<_>>())
    };
    let margin = margin + travel.xy().norm() + 1e-14 * origin.amax();
    let mut marks = [vec![false; own.len()], vec![false; other.len()]];
    near_pairs(&tree(&own, 0.0), &tree(&other, travel.z), &Frame::IDENTITY, margin, |i, j| {
        let (i, j) = (i as usize, j as usize);
        let is_clear =
            || own[i].is_clear_of(&other[j], travel.z, margin) || other[j].is_clear_of(&own[i], -travel.z, margin);
        if !(marks[0][i] && marks[1][j] || is_clear()) {
            (marks[0][i], marks[1][j]) = (true, true);
        }
    });
    Some(marks.map(|marks| (0..).zip(marks).filter_map(|(index, marked)| marked.then_some(index)).collect()))
}
