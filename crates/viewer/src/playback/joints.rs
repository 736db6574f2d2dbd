//! Drawing joints with their limits, and the forces at contacts.

use super::Playback;
use crate::overlays::{FORCE, FORCE_LENGTH, JOINT, LIMIT, Overlays};
use crate::picture::{Finish, Paint, Pen, Picture};
use carom::{JointKind, JointRef, JointState, Quat, Vec3};
use carom_geometry::{perpendiculars, turn};
use carom_run::look;
use carom_world::internal::joint_facts;
use std::f64::consts::TAU;

/// The size of a joint's mark, as a share of the length of its larger body.
const MARK: f64 = 0.3;
/// How many straight lines make a limit's arc.
const ARC_STEPS: u32 = 24;

impl Playback {
    /// Cords are a part of the scene, and the rest is an overlay.
    pub(super) fn draw_joints(&self, picture: &mut Picture, overlays: &Overlays) {
        for joint in self.reel.world().joints() {
            let state = joint.state_at(self.reel.time()).unwrap_or_else(|_| joint.state());
            if let Some(cord) = look::cord(&joint, &state).filter(|cord| cord.scale.min() > 0.0) {
                picture.surface(&cord.surface, &cord.pose.into(), cord.scale, Paint::new(cord.color, Finish::Matte));
            }
            if overlays.joints && !state.broken {
                self.draw_joint(picture, &joint, &state);
            }
        }
    }

    fn draw_joint(&self, picture: &mut Picture, joint: &JointRef, state: &JointState) {
        let (facts, [first, anchor], axis) = (joint_facts(joint), state.anchors, state.axis);
        let rotation = |body| self.reel.world().body(body).ok().map(|body| self.reel.state(&body).pose.rotation);
        let turned = [joint.a(), Some(joint.b())].map(|body| body.and_then(rotation).unwrap_or_else(Quat::identity));
        let ([zero, hand], size) = ([0, 1].map(|side| turned[side] * facts.frames[side]), MARK * facts.length);
        picture.line([anchor; 2], Pen { width: 4.0 * JOINT.width, ..JOINT });
        let limits = joint.limits().filter(|limits| limits.iter().all(|limit| limit.is_finite()));
        match joint.kind() {
            JointKind::Hinge | JointKind::Ball => {
                picture.line([anchor - hand * Vec3::x() * size, anchor + hand * Vec3::x() * size], JOINT);
                picture.line([anchor, anchor + hand * Vec3::y() * size], JOINT);
                if let Some([low, high]) = limits {
                    let angle = |step: u32| low + (high - low).min(TAU) * f64::from(step) / f64::from(ARC_STEPS);
                    let arc =
                        (0..=ARC_STEPS).map(|step| anchor + zero * turn(Vec3::x() * angle(step)) * Vec3::y() * size);
                    picture.polyline([anchor].into_iter().chain(arc).chain([anchor]), LIMIT);
                }
            }
            JointKind::Slider => {
                picture.line([anchor - axis * size, anchor + axis * size], JOINT);
                for ends in limits.map(|limits| limits.map(|limit| first + axis * limit)).into_iter() {
                    picture.line(ends, LIMIT);
                    ends.into_iter().for_each(|end| picture.circle(end, axis, 0.2 * size, LIMIT));
                }
            }
            JointKind::Distance => {
                picture.line([first, anchor], JOINT);
                let along = (anchor - first).try_normalize(0.0).unwrap_or(axis);
                limits
                    .into_iter()
                    .flatten()
                    .for_each(|limit| picture.circle(first + along * limit, along, 0.2 * size, LIMIT));
            }
            _ => {}
        }
        if let Some((sine, cosine)) = facts.cone.map(f64::sin_cos) {
            let middle = anchor + axis * (size * cosine);
            picture.circle(middle, axis, size * sine, LIMIT);
            for across in perpendiculars(axis).map(|across| across * (size * sine)) {
                picture.polyline([middle - across, anchor, middle + across], LIMIT);
            }
        }
    }

    /// A line along each force, as it acts on the second body. Lengths are in proportion, up to that of the greatest.
    pub(super) fn draw_forces(&self, picture: &mut Picture) {
        let forces: Vec<_> = self.reel.world().contact_forces().collect();
        let greatest = forces.iter().map(|contact| contact.force.norm()).fold(f64::MIN_POSITIVE, f64::max);
        forces
            .iter()
            .for_each(|contact| picture.pin(contact.touch.point, contact.force / greatest, FORCE_LENGTH, FORCE));
    }
}
