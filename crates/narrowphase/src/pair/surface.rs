//! What each of two pieces shows to the other where they meet.
//!
//! A contact belongs to neither body: a wheel's lowest point stays under its axle, and the normal at a ball points at
//! its centre. So a manifold keeps the features that make it, from which it can be derived at any pose nearby.

use crate::convex::{Core, Feature, Piece, outwards};
use crate::tuning::{ON_SUPPORT_LINE, PARALLEL_EDGES, SQUARE};
use carom_geometry::{Frame, Vec3};
use serde::{Deserialize, Serialize};

/// One shape's side of a manifold, in that shape's axes. It is a sharp core, rounded all over or turned about an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    /// At most one of a manifold's two is a face. Its normal is that from the first shape to the second.
    pub feature: Feature,
    /// The radius of a ball or a capsule, in metres.
    pub radius: f64,
    /// A cylinder's unit axis and its radius, if any point [rolls](super::Point::rolls) round it.
    pub cylinder: Option<(Vec3, f64)>,
}

impl Surface {
    /// The same, in the axes of `frame`.
    #[inline]
    pub(super) fn within(&self, frame: &Frame) -> Self {
        let feature = match self.feature {
            Feature::Vertex => Feature::Vertex,
            Feature::Edge(direction) => Feature::Edge(frame.unrotate(direction)),
            Feature::Face(normal) => Feature::Face(frame.unrotate(normal)),
        };
        Self { feature, cylinder: self.cylinder.map(|(axis, radius)| (frame.unrotate(axis), radius)), ..*self }
    }
}

/// How a piece is curved. Points of pieces that are curved differently can't share a manifold.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rounding {
    pub radius: f64,
    /// A cylinder's middle, its unit axis and its radius.
    pub cylinder: Option<(Vec3, Vec3, f64)>,
}

impl Rounding {
    #[inline]
    pub fn of(piece: &Piece) -> Self {
        let cylinder = match piece.core {
            Core::Cylinder { center, axis, radius, .. } => Some((center, axis, radius)),
            _ => None,
        };
        Self { radius: piece.radius, cylinder }
    }

    /// The tangent of a cylinder's rim where that faces along `outward`, unless its side does.
    #[inline]
    fn rim(&self, outward: Vec3) -> Option<Vec3> {
        let (_, axis, _) = self.cylinder.filter(|(_, axis, _)| axis.dot(&outward).abs() >= SQUARE)?;
        Some(axis.cross(&outwards(axis, outward)))
    }

    #[inline]
    fn is_sharp(&self, outward: Vec3) -> bool {
        self.radius == 0.0 && (self.cylinder.is_none() || self.rim(outward).is_some())
    }

    /// The anchor of a point of the surface that faces along `outward`, and whether it rolls round a cylinder.
    ///
    /// A cylinder that stands on its end to within `slop` has no lowest point to speak of, so its rim is taken as corners.
    /// A rim rolls only on a face. Against anything else it is an edge along its tangent.
    #[inline]
    pub fn anchor(&self, point: Vec3, outward: Vec3, other: Feature, slop: f64) -> (Vec3, bool) {
        if let Some((center, axis, radius)) = self.cylinder
            && (matches!(other, Feature::Face(_)) || self.rim(outward).is_none())
            && axis.cross(&outward).norm() * radius > slop
            && let on_axis = center + axis * axis.dot(&(point - center))
            && (point - on_axis - outwards(axis, outward) * radius).norm() < ON_SUPPORT_LINE * radius
        {
            return (on_axis, true);
        }
        (point - outward * self.radius, false)
    }
}

/// The features with which two pieces meet along `normal`.
#[inline]
pub(super) fn features(a: &Piece, b: &Piece, normal: Vec3) -> [Feature; 2] {
    let first = a.core.facing(normal);
    if first == Feature::Face(normal) {
        return [first, Feature::Vertex];
    }
    let lean = |face: Vec3| face.cross(&normal).norm_squared();
    let [own, other] = [a, b].map(Rounding::of);
    let as_edge =
        |feature: Feature, rim: Option<Vec3>| rim.filter(|_| feature == Feature::Vertex).map_or(feature, Feature::Edge);
    let first = as_edge(first, own.rim(normal));
    match (first, as_edge(b.core.facing(-normal), other.rim(-normal))) {
        (Feature::Face(own), Feature::Face(other)) if lean(own) <= lean(other) => [first, Feature::Vertex],
        (_, Feature::Face(other)) => [Feature::Vertex, Feature::Face(-other)],
        (Feature::Face(_), _) => [first, Feature::Vertex],
        (Feature::Edge(own), second @ Feature::Edge(other)) if own.cross(&other).norm_squared() > PARALLEL_EDGES => {
            [first, second]
        }
        // Sharp corners that touch give no direction, so the normal that was found is kept.
        _ if own.is_sharp(normal) && other.is_sharp(-normal) => on_first_face(normal),
        (Feature::Edge(_), _) => [first, Feature::Vertex],
        (_, second) => [first, second],
    }
}

/// The features of a manifold whose normal is fixed in the first shape.
#[inline]
pub(super) fn on_first_face(normal: Vec3) -> [Feature; 2] {
    [Feature::Face(normal), Feature::Vertex]
}
