//! Distances and overlaps.

use super::target::{Target, valid_limit};
use super::{Nearest, Query};
use crate::error::{finite, valid_pose};
use crate::model::Leaf;
use crate::{Error, Pose, Shape, Vec3};
use carom_geometry::{Motion, Solid};
use carom_narrowphase::convex::Gap;
use carom_narrowphase::mesh;
use carom_narrowphase::pair::{Closest, Form, closest};
use carom_narrowphase::triangle::best_axis;

impl<B: Copy> Query<'_, B> {
    /// What is closest to a shape, or deepest in it, within `max_distance` metres, which may be infinite.
    pub fn nearest(&self, shape: &Shape, pose: Pose, max_distance: f64) -> Result<Option<Nearest<B>>, Error> {
        Ok(self.nearest_to(&self.parts_of(shape)?, valid_pose(pose)?, valid_limit(max_distance)?))
    }

    /// As [`Self::nearest`], for a point.
    pub fn nearest_to_point(&self, point: impl Into<Vec3>, max_distance: f64) -> Result<Option<Nearest<B>>, Error> {
        let dot = Leaf::new(Form::Solid(Solid::Sphere { radius: 0.0 }));
        Ok(self.nearest_to(&[&dot], Pose::at(finite("point", point.into())?), valid_limit(max_distance)?))
    }

    pub(super) fn nearest_to(&self, parts: &[&Leaf], pose: Pose, limit: f64) -> Option<Nearest<B>> {
        self.widening(limit, |reach| {
            let mut best = None::<Nearest<B>>;
            self.visit_pairs(parts, &Motion::still(pose), reach, |target, own| {
                best = measure(target, own, &pose, best.map_or(reach, |best| best.distance.next_down())).or(best);
            });
            best
        })
    }
}

impl<B: Copy + Ord> Query<'_, B> {
    /// Each part that a shape touches or overlaps, at its deepest, in order of body and part.
    pub fn overlapping(&self, shape: &Shape, pose: Pose) -> Result<Vec<Nearest<B>>, Error> {
        let (parts, pose, mut found) = (self.parts_of(shape)?, valid_pose(pose)?, Vec::new());
        self.visit_pairs(&parts, &Motion::still(pose), 0.0, |target, own| {
            found.extend(measure(target, own, &pose, 0.0));
        });
        let part = |each: &Nearest<B>| (each.place.body, each.place.part);
        found.sort_by(|a, b| part(a).cmp(&part(b)).then(a.distance.total_cmp(&b.distance)));
        found.dedup_by_key(|each| part(each));
        Ok(found)
    }
}

/// The gap to one part of a shape that is at `pose`, if it is at most `limit`.
pub(super) fn measure<B: Copy>(target: &Target<B>, own: &Leaf, pose: &Pose, limit: f64) -> Option<Nearest<B>> {
    let (theirs, limit) = (&target.leaf.geometry, if limit == 0.0 { f64::MIN_POSITIVE } else { limit.next_up() });
    let (Form::Mesh(a), Form::Mesh(b)) = (theirs.form(), own.geometry.form()) else {
        return closest(theirs, &own.geometry, &target.view(own, pose), limit).map(|found| target.report(own, found));
    };
    let b_in_a = target.pose.relative(&pose.then(&own.pose));
    let mesh::Closest { distance, points: [on_a, on_b], triangles: pieces @ [i, j] } =
        mesh::distance(a, &Pose::default(), b, &b_in_a, Some(limit).filter(|&limit| limit > 0.0)?)?;
    let (normal, _) = best_axis(&a.mesh().triangle(i), &b.mesh().triangle(j).map(|corner| b_in_a.to_world(corner)));
    Some(target.report(own, Closest { gap: Gap { distance, normal, on_a, on_b }, pieces }))
}
