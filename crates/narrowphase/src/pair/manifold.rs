//! A contact manifold, and where its points are once the shapes have moved a little.

use super::Surface;
use super::surface::on_first_face;
use crate::convex::{Feature, Gap, Touching, outwards};
use carom_geometry::{Frame, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

/// One corner of a [`Manifold`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// A point of each shape's core, in its own axes. The surface is a radius from it, towards the other shape.
    pub anchors: [Vec3; 2],
    /// For each shape, whether the anchor is on a cylinder's axis. The point is then the nearest one of that circle.
    pub rolls: [bool; 2],
}

/// Up to four points with one normal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifold {
    /// From the first shape to the second, in the first's axes, as it was found.
    pub normal: Vec3,
    /// The closest two pieces.
    pub pieces: [u32; 2],
    /// The first shape's and the second's.
    pub surfaces: [Surface; 2],
    /// Never empty.
    pub points: SmallVec<[Point; 4]>,
}

/// The manifolds of one pair of shapes, the closest first.
pub type Manifolds = SmallVec<[Manifold; 2]>;

impl Manifold {
    /// The closest points of two pieces, with a normal that is fixed in the first shape.
    pub fn at_gap(gap: &Gap, pieces: [u32; 2], b_in_a: &Frame) -> Self {
        let surfaces = on_first_face(gap.normal).map(|feature| Surface { feature, ..Surface::default() });
        let anchors = [gap.on_b - gap.normal * gap.distance, b_in_a.to_local(gap.on_b)];
        Self { normal: gap.normal, pieces, surfaces, points: smallvec![Point { anchors, rolls: [false; 2] }] }
    }

    /// The normal with the shapes in these frames. It is exact on a face, and otherwise turns with the first shape.
    #[inline]
    pub fn normal_in(&self, [first, second]: &[Frame; 2]) -> Vec3 {
        match (self.surfaces[0].feature, self.surfaces[1].feature) {
            (Feature::Face(normal), _) => first.rotate(normal),
            (_, Feature::Face(normal)) => second.rotate(normal),
            _ => first.rotate(self.normal),
        }
    }

    /// The normal and the points, with the shapes in these frames.
    #[inline]
    pub fn placed(&self, frames: &[Frame; 2]) -> (Vec3, SmallVec<[Touching; 4]>) {
        let normal = self.normal_in(frames);
        let on_surface = |point: &Point, side: usize, outward: Vec3| {
            let (surface, frame) = (&self.surfaces[side], &frames[side]);
            let rim = surface.cylinder.filter(|_| point.rolls[side]);
            let aside =
                rim.map_or(outward * surface.radius, |(axis, radius)| outwards(frame.rotate(axis), outward) * radius);
            frame.to_world(point.anchors[side]) + aside
        };
        let place = |point: &Point| {
            let on_b = on_surface(point, 1, -normal);
            Touching { on_b, gap: normal.dot(&(on_b - on_surface(point, 0, normal))) }
        };
        (normal, self.points.iter().map(place).collect())
    }
}
