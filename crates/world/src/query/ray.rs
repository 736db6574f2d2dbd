//! Rays. A solid is the common part of some half-spaces and quadrics, and each of those leaves the ray one stretch.

use super::target::{Target, padded, valid_limit};
use super::{Query, RayHit};
use crate::error::{LARGEST, finite, positive};
use crate::{Aabb, Error, Vec3};
use carom_geometry::Solid;
use carom_narrowphase::pair::Form;

impl<B: Copy> Query<'_, B> {
    /// The first thing on a ray, within `max_distance` metres, which may be infinite. `direction` may have any length.
    /// Either side of a mesh stops a ray, and none slips between two triangles or two tiles.
    pub fn cast_ray(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        max_distance: f64,
    ) -> Result<Option<RayHit<B>>, Error> {
        let (origin, direction) = (finite("origin", origin.into())?, finite("direction", direction.into())?);
        let direction = direction / positive("the length of direction", direction.norm())?;
        Ok(self.widening(valid_limit(max_distance)?.min(4.0 * LARGEST), |reach| {
            let mut first = None::<RayHit<B>>;
            self.visit(&padded(Aabb::of([origin, origin + direction * reach])), |target| {
                let hit = meet(target, origin, direction, first.map_or(reach, |first| first.distance));
                first = hit.filter(|hit| first.is_none_or(|first| hit.distance < first.distance)).or(first);
            });
            first
        }))
    }
}

fn meet<B: Copy>(target: &Target<B>, from: Vec3, heading: Vec3, limit: f64) -> Option<RayHit<B>> {
    let (origin, direction) = (target.pose.to_local(from), target.pose.rotation.inverse_transform_vector(&heading));
    let whole = Stretch::new(origin, direction, limit);
    let (distance, normal, piece) = match target.leaf.geometry.form() {
        Form::Solid(solid) => whole.within(solid).map(|inside| (inside.enter, inside.normal, 0)),
        Form::Mesh(mesh) => mesh.cast_ray(origin, direction, limit).map(|hit| (hit.time, hit.normal, hit.triangle)),
        Form::Union(solids) => {
            let mut first = None::<(f64, Vec3, u32)>;
            target.leaf.geometry.tree().along_ray(origin, direction, limit, |index| {
                let Stretch { enter, normal, .. } = whole.within(&solids[index as usize])?;
                first = first.filter(|first| first.0 <= enter).or(Some((enter, normal, index)));
                Some(enter)
            });
            first
        }
    }?;
    let place = target.place(piece, origin + direction * distance);
    Some(RayHit { place, distance, point: from + heading * distance, normal: target.pose.rotation * normal })
}

/// Whether a point is in a solid: whether a ray that goes nowhere is.
pub(super) fn contains(solid: &Solid, point: Vec3) -> bool {
    Stretch::new(point, Vec3::zeros(), 0.0).within(solid).is_some()
}

/// The points `origin + t * direction` for `t` from `enter` to `exit`.
#[derive(Clone, Copy)]
struct Stretch {
    origin: Vec3,
    direction: Vec3,
    enter: f64,
    exit: f64,
    /// Of the surface at `enter`.
    normal: Vec3,
}

impl Stretch {
    fn new(origin: Vec3, direction: Vec3, exit: f64) -> Self {
        Self { origin, direction, enter: 0.0, exit, normal: -direction }
    }

    /// What is left in the solid. For a capsule, only its start is right.
    fn within(self, solid: &Solid) -> Option<Self> {
        let (everywhere, across) = (Vec3::repeat(1.0), Vec3::new(1.0, 1.0, 0.0));
        let rod = |radius: f64, half: f64| self.between(2, -half, half)?.round(Vec3::zeros(), across, radius);
        match *solid {
            Solid::Sphere { radius } => self.round(Vec3::zeros(), everywhere, radius),
            Solid::Cuboid(Aabb { min, max }) => (0..3).try_fold(self, |left, i| left.between(i, min[i], max[i])),
            Solid::Cylinder { radius, half } => rod(radius, half),
            Solid::Capsule { radius, half } => {
                let ends = [-half, half].map(|z| self.round(Vec3::z() * z, everywhere, radius));
                ends.into_iter().chain([rod(radius, half)]).flatten().min_by(|a, b| a.enter.total_cmp(&b.enter))
            }
            Solid::Plane { normal } => self.behind(normal, 0.0),
            Solid::Hull(ref hull) => hull.planes().try_fold(self, |left, (normal, corner)| {
                // The allowance for rounding closes the cracks between the pieces of a prism.
                left.behind(normal, normal.dot(&corner) + 1e-15 * (corner.amax() + self.origin.amax()))
            }),
        }
    }

    fn between(self, axis: usize, low: f64, high: f64) -> Option<Self> {
        self.behind(Vec3::ith(axis, 1.0), high)?.behind(Vec3::ith(axis, -1.0), -low)
    }

    /// What is left where `normal·point <= offset`.
    fn behind(self, normal: Vec3, offset: f64) -> Option<Self> {
        match (normal.dot(&self.origin) - offset, normal.dot(&self.direction)) {
            (height, rate) if rate < 0.0 => self.cut(-height / rate, f64::INFINITY, normal),
            (height, rate) if rate > 0.0 => self.cut(f64::NEG_INFINITY, -height / rate, normal),
            (height, _) => (height <= 0.0).then_some(self),
        }
    }

    /// What is left within `radius` of `center`, measured in the coordinates for which `axes` is 1.
    fn round(self, center: Vec3, axes: Vec3, radius: f64) -> Option<Self> {
        let (offset, direction) = ((self.origin - center).component_mul(&axes), self.direction.component_mul(&axes));
        let pace = direction.norm_squared();
        if pace == 0.0 {
            return (offset.norm() <= radius).then_some(self);
        }
        // Measuring from the closest approach keeps a far origin from cancelling the radius away.
        let middle = -offset.dot(&direction) / pace;
        let closest = offset + direction * middle;
        let half = Some((radius * radius - closest.norm_squared()) / pace).filter(|&square| square >= 0.0)?.sqrt();
        self.cut(middle - half, middle + half, (closest - direction * half) / radius)
    }

    fn cut(mut self, enter: f64, exit: f64, normal: Vec3) -> Option<Self> {
        if enter >= self.enter {
            (self.enter, self.normal) = (enter.abs(), normal);
        }
        self.exit = self.exit.min(exit);
        (self.enter <= self.exit).then_some(self)
    }
}
