//! The first touch of a shape that moves and turns.

use super::near::measure;
use super::target::Target;
use super::{HitKind, Nearest, Query, ShapeHit};
use crate::error::{finite, require, valid_pose};
use crate::model::Leaf;
use crate::{Error, Pose, Shape, Vec3};
use carom_geometry::Motion;
use carom_narrowphase::Interrupt;
use carom_narrowphase::convex::{Outcome, Span};
use carom_narrowphase::mesh::{self, TouchKind};
use carom_narrowphase::pair::{Form, Mover, first_touch};

/// The gap that counts as a touch, as a share of the moving part's diameter.
const TOUCH_GAP: f64 = 1e-9;
/// The longest turn of one cast, in radians.
const LONGEST_TURN: f64 = 1e4;
/// The most that is turned in one search, in radians. Beyond that a tree prunes nothing.
const TURN_AT_A_TIME: f64 = 2.0;
/// How many searches one pair is given, which is some seconds' work.
const MOST_SEARCHES: u32 = 1 << 16;

impl<B: Copy> Query<'_, B> {
    /// The first touch of a shape that leaves `pose`, with its origin moving by `travel`, in metres, while it turns
    /// steadily about that origin by `turn`: an axis whose length is the angle, up to 10,000 radians.
    ///
    /// The answer is never late, and the gap is then about 1e-9 of the shape's size, or of the larger of two meshes.
    /// A shape that starts touching is stopped at once, whichever way it moves: [`Self::trace`] is for those.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        travel: impl Into<Vec3>,
        turn: impl Into<Vec3>,
    ) -> Result<Option<ShapeHit<B>>, Error> {
        let motion = Motion::steady(valid_pose(pose)?, finite("travel", travel.into())?, finite("turn", turn.into())?);
        require(motion.spin.norm() <= LONGEST_TURN, "the length of turn", "at most 10,000", motion.spin.norm())?;
        let (parts, mut first) = (self.parts_of(shape)?, None::<ShapeHit<B>>);
        let margin = parts.iter().map(|own| 2.0 * touch_gap(own)).fold(0.0, f64::max);
        self.visit_pairs(&parts, &motion, margin, |target, own| {
            let until = first.map_or(1.0, |first| first.fraction);
            if until > 0.0 {
                first = touch(target, own, &motion, until).or(first);
            }
        });
        Ok(first)
    }
}

fn touch_gap(own: &Leaf) -> f64 {
    TOUCH_GAP * 2.0 * own.geometry.sphere().1
}

fn touch<B: Copy>(target: &Target<B>, own: &Leaf, motion: &Motion, until: f64) -> Option<ShapeHit<B>> {
    if let (Form::Mesh(a), Form::Mesh(b)) = (target.leaf.geometry.form(), own.geometry.form()) {
        let mesh::Touch { time, kind, point, normal, triangles } =
            mesh::first_touch(a, &Motion::still(target.pose), b, &motion.of_part(&own.pose), 0.0, until)?;
        let kind = match kind {
            TouchKind::Hit => HitKind::Hit,
            TouchKind::AtStart => HitKind::AtStart,
            TouchKind::Unsure => HitKind::Unsure,
        };
        let (place, pose) = (target.place(triangles[0], target.pose.to_local(point)), motion.pose_at(time));
        return Some(ShapeHit { place, kind, fraction: time, pose, point, normal, own_part: own.part });
    }
    let level = touch_gap(own);
    let (kind, time, found) = match measure(target, own, &motion.pose_at(0.0), 2.0 * level) {
        Some(found) => (HitKind::AtStart, 0.0, found),
        None => approach(target, own, motion, Span { from: 0.0, until, level }, level)?,
    };
    Some(found.into_hit(kind, motion, time))
}

/// When a part of a shape on `motion` first closes to the span's level.
///
/// A search keeps to the axis that it began with, and can take a near miss or a flush seam for a touch. So each touch
/// is measured afresh, and counts only if it is within `slack` of the level.
pub(super) fn approach<B: Copy>(
    target: &Target<B>,
    own: &Leaf,
    motion: &Motion,
    span: Span,
    slack: f64,
) -> Option<(HitKind, f64, Nearest<B>)> {
    let a = Mover { geometry: &target.leaf.geometry, motion: &Motion::still(target.pose) };
    let b = Mover { geometry: &own.geometry, motion: &motion.of_part(&own.pose) };
    let stop = |kind: HitKind, time: f64, limit: f64| {
        measure(target, own, &motion.pose_at(time), limit).map(|found| (kind, time, found))
    };
    let (mut from, never) = (span.from, Interrupt::default());
    for _ in 0..MOST_SEARCHES {
        let until = span.until.min(from + TURN_AT_A_TIME / motion.spin.norm());
        from = match first_touch(a, b, Span { from, until, ..span }, &never) {
            Outcome::Clear if until == span.until => return None,
            Outcome::Clear => until,
            Outcome::Unsure(time) => time,
            Outcome::Touch(time) if time == from => return stop(HitKind::Hit, time, f64::INFINITY),
            Outcome::Touch(time) => match stop(HitKind::Hit, time, span.level + slack) {
                None => time,
                hit => return hit,
            },
        };
    }
    stop(HitKind::Unsure, from, f64::INFINITY)
}
