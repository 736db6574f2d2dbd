//! Candidates for a separating axis.
//!
//! Two convex shapes are apart when the origin is outside their difference, the hull of all `b - a`. The best axis
//! points at the nearest corner, edge or face of that hull. Close to a touch, the line between two closest points is
//! mostly rounding, so each axis is built from cross products that leave it square to its own edge or face.

use carom_geometry::Vec3;

/// A length in metres that covers every underflow. Shapes smaller than this can't be told apart.
pub(crate) const UNDERFLOW: f64 = 1e-100;

/// The direction from the origin to the nearest point of a segment, and whether that point is between its ends.
#[inline(always)]
pub(crate) fn towards_segment(p: Vec3, q: Vec3) -> (Vec3, bool) {
    let edge = q - p;
    if p.dot(&edge) >= 0.0 {
        (p, false)
    } else if q.dot(&edge) <= 0.0 {
        (q, false)
    } else {
        (edge.cross(&p.cross(&edge)), true)
    }
}

/// A vector along `u × v` that stays square to both when they are nearly parallel.
#[inline(always)]
pub(crate) fn across(u: Vec3, v: Vec3) -> Vec3 {
    u.cross(&(v * u.norm_squared() - u * u.dot(&v)))
}

/// The unit vector along `direction`, and the least height of the points along it. Both are NaN for no direction.
#[inline(always)]
pub(crate) fn gap_along(direction: Vec3, points: &[Vec3]) -> (Vec3, f64) {
    let axis = direction * (1.0 / direction.norm());
    let lower = |least: f64, point: &Vec3| if axis.dot(point) < least { axis.dot(point) } else { least };
    (axis, points[1..].iter().fold(axis.dot(&points[0]), lower))
}

/// The largest size of each coordinate.
#[inline(always)]
pub(crate) fn magnitudes<'a>(points: impl IntoIterator<Item = &'a Vec3>) -> Vec3 {
    let larger = |most: f64, x: f64| if x.abs() > most { x.abs() } else { most };
    points.into_iter().fold(Vec3::zeros(), |most, point| most.zip_map(point, larger))
}
