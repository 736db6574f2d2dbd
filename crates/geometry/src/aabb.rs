//! Axis-aligned boxes.

use crate::{Frame, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// An axis-aligned box. Its sides may be infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing.
    pub const EMPTY: Aabb = Aabb::cube(f64::NEG_INFINITY);
    /// The box that holds everything.
    pub const EVERYWHERE: Aabb = Aabb::cube(f64::INFINITY);

    const fn cube(half: f64) -> Self {
        Self { min: Vec3::new(-half, -half, -half), max: Vec3::new(half, half, half) }
    }

    /// The box that reaches `half` each way from `center`.
    #[inline]
    pub fn around(center: Vec3, half: Vec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    /// The smallest box that holds the points.
    #[inline]
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self { min: point, max: point }))
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(&self, other: &Aabb) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    /// This box with every side moved out by `margin`.
    #[inline]
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min.add_scalar(-margin), max: self.max.add_scalar(margin) }
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The full lengths of the sides.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Aabb) -> bool {
        (0..3).all(|i| self.min[i] <= other.max[i] && other.min[i] <= self.max[i])
    }

    /// Whether all of `other` is in this box.
    #[inline]
    pub fn contains(&self, other: &Aabb) -> bool {
        (0..3).all(|i| self.min[i] <= other.min[i] && other.max[i] <= self.max[i])
    }

    /// The smallest axis-aligned box round this finite one when it has `pose`.
    #[inline]
    pub fn placed(&self, pose: &Pose) -> Self {
        Frame::from(*pose).bounds(self)
    }
}

impl Frame {
    /// The smallest axis-aligned box round a finite one that is in this frame.
    #[inline]
    pub fn bounds(&self, local: &Aabb) -> Aabb {
        Aabb::around(self.to_world(local.center()), self.basis.abs() * (local.size() * 0.5))
    }
}
