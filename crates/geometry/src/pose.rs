//! Vectors, rotations and rigid placements.

use nalgebra::Quaternion;
use serde::{Deserialize, Serialize};

/// A point or a vector.
pub type Vec3 = nalgebra::Vector3<f64>;
/// A 3x3 matrix.
pub type Mat3 = nalgebra::Matrix3<f64>;
/// A rotation.
pub type Quat = nalgebra::UnitQuaternion<f64>;

/// The rotation about `vector` by its length, in radians. It has the same bits on every platform.
#[inline]
pub fn turn(vector: Vec3) -> Quat {
    let [sine, cosine] = half_turn(vector);
    Quat::new_unchecked(Quaternion::from_parts(cosine, vector * sine))
}

/// The sine of half a rotation vector's angle, over the whole angle, and the cosine of that half.
#[inline]
pub fn half_turn(vector: Vec3) -> [f64; 2] {
    let quarter = 0.25 * vector.norm_squared();
    // Below a half angle of 0.2, the first terms left out of these series are under 1e-17.
    let (sinc, cos) = if quarter < 0.04 {
        let series = |[a, b, c, d, e]: [f64; 5], x: f64| 1.0 - x * (a - x * (b - x * (c - x * (d - x * e))));
        (
            series([1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0, 1.0 / 362880.0, 1.0 / 39916800.0], quarter),
            series([0.5, 1.0 / 24.0, 1.0 / 720.0, 1.0 / 40320.0, 1.0 / 3628800.0], quarter),
        )
    } else {
        let half = quarter.sqrt();
        let (sin, cos) = libm::sincos(half);
        (sin / half, cos)
    };
    [0.5 * sinc, cos]
}

/// Two unit vectors that make a right-handed basis `(first, second, unit)`.
#[inline]
pub fn perpendiculars(unit: Vec3) -> [Vec3; 2] {
    let first = if unit.x.abs() > 0.6 { Vec3::new(unit.y, -unit.x, 0.0) } else { Vec3::new(0.0, unit.z, -unit.y) };
    let first = first.normalize();
    [first, unit.cross(&first)]
}

/// Where a shape is: a rotation about its own origin, then a translation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Where the shape's origin is, in metres.
    pub position: Vec3,
    /// How the shape is turned.
    pub rotation: Quat,
}

impl Default for Pose {
    fn default() -> Self {
        Self::at(Vec3::zeros())
    }
}

impl Pose {
    /// A pose from its two parts.
    #[inline]
    pub fn new(position: impl Into<Vec3>, rotation: Quat) -> Self {
        Self { position: position.into(), rotation }
    }

    /// A pose that is not turned.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self::new(position, Quat::identity())
    }

    /// Takes a point from the shape's axes to the world's.
    #[inline]
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.rotation * point + self.position
    }

    /// Takes a point from the world's axes to the shape's.
    #[inline]
    pub fn to_local(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse_transform_vector(&(point - self.position))
    }

    /// The pose `other` as seen from this one.
    #[inline]
    pub fn relative(&self, other: &Pose) -> Pose {
        Pose::new(self.to_local(other.position), self.rotation.inverse() * other.rotation)
    }

    /// The pose in the world of something that has the pose `local` in this one.
    #[inline]
    pub fn then(&self, local: &Pose) -> Pose {
        Pose::new(self.to_world(local.position), self.rotation * local.rotation)
    }
}

/// A [`Pose`] with its rotation as a matrix, which is cheaper for many points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The shape's axes, as columns.
    pub basis: Mat3,
    /// Where the shape's origin is.
    pub origin: Vec3,
}

impl Default for Frame {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Pose> for Frame {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self { basis: pose.rotation.to_rotation_matrix().into_inner(), origin: pose.position }
    }
}

impl Frame {
    /// The world's own frame.
    pub const IDENTITY: Frame =
        Frame { basis: Mat3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0), origin: Vec3::new(0.0, 0.0, 0.0) };

    /// Its basis as a quaternion.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_matrix(&nalgebra::Rotation3::from_matrix_unchecked(self.basis))
    }

    /// Takes a point from the shape's axes to the world's.
    #[inline]
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.rotate(point) + self.origin
    }

    /// Takes a point from the world's axes to the shape's.
    #[inline]
    pub fn to_local(&self, point: Vec3) -> Vec3 {
        self.unrotate(point - self.origin)
    }

    /// Takes a direction from the shape's axes to the world's.
    #[inline]
    pub fn rotate(&self, v: Vec3) -> Vec3 {
        let m = &self.basis;
        Vec3::new(
            m.m11 * v.x + m.m12 * v.y + m.m13 * v.z,
            m.m21 * v.x + m.m22 * v.y + m.m23 * v.z,
            m.m31 * v.x + m.m32 * v.y + m.m33 * v.z,
        )
    }

    /// Takes a direction from the world's axes to the shape's.
    #[inline]
    pub fn unrotate(&self, v: Vec3) -> Vec3 {
        let m = &self.basis;
        Vec3::new(
            m.m11 * v.x + m.m21 * v.y + m.m31 * v.z,
            m.m12 * v.x + m.m22 * v.y + m.m32 * v.z,
            m.m13 * v.x + m.m23 * v.y + m.m33 * v.z,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turn_agrees_with_nalgebra_on_both_sides_of_the_series() {
        for angle in [0.0, 1e-9, 0.0999, 0.1001, 3.0, 40.0] {
            let vector = Vec3::new(0.6, 0.0, -0.8) * angle;
            assert!((turn(vector).coords - Quat::from_scaled_axis(vector).coords).norm() < 1e-14);
        }
    }

    #[test]
    fn relative_undoes_then() {
        let a = Pose::new(Vec3::new(1.0, 2.0, 3.0), turn(Vec3::new(0.3, -1.0, 0.5)));
        let b = Pose::new(Vec3::new(-4.0, 0.5, 1.0), turn(Vec3::new(2.0, 0.1, 0.0)));
        let point = Vec3::new(0.2, 0.4, -0.7);
        assert!((Frame::from(a.relative(&a.then(&b))).to_world(point) - b.to_world(point)).norm() < 1e-14);
    }
}
