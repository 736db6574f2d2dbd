//! Points with whole coordinates, and the exact predicates on them.
//!
//! The side of a plane that a point is on comes from Shewchuk's adaptive arithmetic, which is exact unless a product
//! underflows or overflows. On whole numbers of a known size neither can happen, whatever the scale of the input.

use crate::{Aabb, Vec3};

/// A grid coordinate is at most two to this power. That leaves an f64 room for the difference of two coordinates, and
/// for the mean of four, with no rounding.
const BITS: i32 = 50;

/// A cubic grid over a box, with a step of at most 1e-15 of the box's longest side.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    center: Vec3,
    /// There are two to this power steps in a metre.
    exponent: i32,
}

impl Grid {
    /// The grid over a finite box.
    pub fn over(bounds: &Aabb) -> Self {
        Self { center: bounds.center(), exponent: BITS - libm::frexp(0.5 * bounds.size().max()).1 }
    }

    /// The grid point that is nearest to a point of the box.
    #[inline]
    pub fn snap(&self, point: Vec3) -> GridPoint {
        GridPoint((point - self.center).map(|x| libm::rint(libm::scalbn(x, self.exponent))))
    }
}

/// A point of a [`Grid`], in steps from its middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridPoint(pub(super) Vec3);

/// Six times the volume of the tetrahedron between a triangle and a point, which is positive if the triangle is
/// anticlockwise as seen from the point. The sign is exact.
#[inline]
pub(crate) fn orientation([a, b, c]: [Vec3; 3], point: Vec3) -> f64 {
    let coordinates = |p: Vec3| robust::Coord3D { x: p.x, y: p.y, z: p.z };
    -robust::orient3d(coordinates(a), coordinates(b), coordinates(c), coordinates(point))
}

/// The cross product of two sides of a triangle of grid points. It is found in integers and rounded once, so even the
/// thinnest sliver gets its true normal.
#[inline]
pub(super) fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    let [u, v] = [b - a, c - a].map(|side| [side.x, side.y, side.z].map(|x| i128::from(x as i64)));
    let component = |i: usize, j: usize| (u[i] * v[j] - u[j] * v[i]) as f64;
    Vec3::new(component(1, 2), component(2, 0), component(0, 1))
}
