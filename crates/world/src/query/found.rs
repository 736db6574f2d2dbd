//! The answers to queries.

use crate::{BodyId, Pose, Vec3};
use carom_geometry::Motion;

/// What a query found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place<B = BodyId> {
    /// The body.
    pub body: B,
    /// Which of its parts, as in [`Touch::parts`](crate::Touch::parts).
    pub part: u32,
    /// The row and the column, on a tile map.
    pub tile: Option<[u32; 2]>,
    /// The triangle's index, on the surface of a mesh.
    pub triangle: Option<u32>,
}

/// Where something is closest to the shape that was asked about, or deepest in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest<B = BodyId> {
    /// What was found.
    pub place: Place<B>,
    /// In metres. An overlap is below zero, by its depth. Two meshes that cross have no depth, and give zero.
    pub distance: f64,
    /// The point of what was found.
    pub point: Vec3,
    /// The unit normal there, towards the shape that was asked about.
    pub normal: Vec3,
    /// The point of the shape that was asked about.
    pub own_point: Vec3,
    /// The part of it that has that point.
    pub own_part: u32,
}

/// Where a ray ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<B = BodyId> {
    /// What it met.
    pub place: Place<B>,
    /// From the ray's origin, in metres. Zero if the ray starts in a solid.
    pub distance: f64,
    /// The point that it met.
    pub point: Vec3,
    /// The unit normal on the side that the ray came from. In a solid, the opposite of the ray's direction.
    pub normal: Vec3,
}

/// How a moving shape came to be stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitKind {
    /// It moved into something.
    Hit,
    /// It touched or overlapped something before it moved.
    AtStart,
    /// It passed so close, and for so long, that the search gave up. The way is clear up to here.
    Unsure,
}

/// The first touch of a moving shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeHit<B = BodyId> {
    /// What it met.
    pub place: Place<B>,
    /// Whether this is a hit.
    pub kind: HitKind,
    /// The share of the move that was made, from 0 to 1. It is never beyond the true first touch.
    pub fraction: f64,
    /// Where the shape is then.
    pub pose: Pose,
    /// The point of what it met.
    pub point: Vec3,
    /// The unit normal there, towards the moving shape.
    pub normal: Vec3,
    /// The part of the moving shape that touches.
    pub own_part: u32,
}

/// Where a moving shape passes closest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearance<B = BodyId> {
    /// The share of the move that has been made by then, from 0 to 1.
    pub fraction: f64,
    /// What it passes, and how closely.
    pub nearest: Nearest<B>,
}

impl<B> Nearest<B> {
    /// The hit of a shape that has this gap at `time` on `motion`.
    pub(super) fn into_hit(self, kind: HitKind, motion: &Motion, time: f64) -> ShapeHit<B> {
        let Self { place, point, normal, own_part, .. } = self;
        ShapeHit { place, kind, fraction: time, pose: motion.pose_at(time), point, normal, own_part }
    }

    /// The same, with the shape taken back to where the gap was `wanted`. That is safe, since the way here was clear.
    pub(super) fn backed_off(self, motion: &Motion, time: f64, wanted: f64) -> ShapeHit<B> {
        let closing = -self.normal.dot(&motion.point_velocity(self.own_point, time));
        let early = if closing > 0.0 { (wanted - self.distance).max(0.0) / closing } else { 0.0 };
        self.into_hit(HitKind::Hit, motion, (time - early).max(0.0))
    }
}
