//! The first touch of a shape that moves and turns, and the least gap of one that misses.

use super::near::measure;
use super::target::{Target, valid_limit};
use super::{Clearance, HitKind, Nearest, Query, ShapeHit};
use crate::error::{finite, require, valid_pose};
use crate::model::Leaf;
use crate::tuning::events::TURN_AT_A_TIME;
use crate::tuning::queries::{LONGEST_TURN, MOST_SEARCHES, TOUCH_GAP};
use crate::{Error, Pose, Shape, Vec3};
use carom_geometry::Motion;
use carom_narrowphase::Interrupt;
use carom_narrowphase::convex::{Outcome, Span};
use carom_narrowphase::mesh::{self, Start, TouchKind};
use carom_narrowphase::pair::{Form, Mover, first_touch, least_gap};

impl<B: Copy> Query<'_, B> {
    /// The first touch of a shape that leaves `pose`, with its origin moving by `travel`, in metres, while it turns
    /// steadily about that origin by `turn`: an axis whose length is the angle, up to 10,000 radians.
    ///
    /// The answer is never late, and the gap is then about 1e-9 of the shape's size, or of the larger of two meshes.
    /// A shape that starts touching is stopped at once, whichever way it moves, but see [`Self::past_touch`]. For solids,
    /// [`Self::trace`] does that.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        travel: impl Into<Vec3>,
        turn: impl Into<Vec3>,
    ) -> Result<Option<ShapeHit<B>>, Error> {
        let motion = valid_move(pose, travel.into(), turn.into())?;
        let (parts, mut first) = (self.parts_of(shape)?, None::<ShapeHit<B>>);
        let margin = parts.iter().map(|own| 2.0 * touch_gap(own)).fold(0.0, f64::max);
        self.visit_pairs(&parts, &motion, margin, |target, own| {
            let until = first.map_or(1.0, |first| first.fraction);
            if until > 0.0 {
                first = touch(target, own, &motion, until, self.past_touch).or(first);
            }
        });
        Ok(first)
    }

    /// Where a shape that moves as in [`Self::cast_shape`] passes closest to anything within `max_distance` metres, which
    /// may be infinite. Nothing comes closer by more than 0.01%. If it touches something, the distance is zero or less.
    pub fn clearance(
        &self,
        shape: &Shape,
        pose: Pose,
        travel: impl Into<Vec3>,
        turn: impl Into<Vec3>,
        max_distance: f64,
    ) -> Result<Option<Clearance<B>>, Error> {
        let (motion, parts) = (valid_move(pose, travel.into(), turn.into())?, self.parts_of(shape)?);
        Ok(self.widening(valid_limit(max_distance)?, |reach| {
            let mut least = None::<Clearance<B>>;
            self.visit_pairs(&parts, &motion, reach, |target, own| {
                let a = Mover { geometry: &target.leaf.geometry, motion: &Motion::still(target.pose) };
                let b = Mover { geometry: &own.geometry, motion: &motion.of_part(&own.pose) };
                let found = least_gap(a, b, [0.0, 1.0], least.map_or(reach, |least| least.nearest.distance));
                least = found
                    .map(|found| Clearance { fraction: found.time, nearest: target.report(own, found.closest) })
                    .or(least);
            });
            least
        }))
    }
}

fn valid_move(pose: Pose, travel: Vec3, turn: Vec3) -> Result<Motion, Error> {
    let motion = Motion::steady(valid_pose(pose)?, finite("travel", travel)?, finite("turn", turn)?);
    require(motion.spin.norm() <= LONGEST_TURN, "the length of turn", "at most 10,000", motion.spin.norm())?;
    Ok(motion)
}

fn touch_gap(own: &Leaf) -> f64 {
    TOUCH_GAP * 2.0 * own.geometry.sphere().1
}

fn touch<B: Copy>(
    target: &Target<B>,
    own: &Leaf,
    motion: &Motion,
    until: f64,
    past_touch: bool,
) -> Option<ShapeHit<B>> {
    if let (Form::Mesh(a), Form::Mesh(b)) = (target.leaf.geometry.form(), own.geometry.form()) {
        let (still, moving) = (Motion::still(target.pose), motion.of_part(&own.pose));
        let mesh::Touch { time, kind, point, normal, triangles } =
            match past_touch.then(|| Start::of([a, b], [&target.pose, &moving.pose_at(0.0)])) {
                Some(Start::Touching(seated)) => seated.first_crossing([&still, &moving], 0.0, until)?,
                _ => mesh::first_touch(a, &still, b, &moving, 0.0, until)?,
            };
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
