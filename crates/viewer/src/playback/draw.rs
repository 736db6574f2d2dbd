//! Drawing a scene's bodies, and the overlays on them.

use super::reel::LINGER;
use super::{Figure, Playback};
use crate::overlays::{ALONE, ASLEEP, CONTACT, IMPACT, NORMAL_LENGTH, Overlays, SWEPT_BOX};
use crate::picture::{Finish, Paint, Pen, Picture};
use carom::{Kind, Pose, Shape, ShapeKind, Status, Stop};
use carom_geometry::Frame;
use carom_run::look::{Color, Role};
use carom_world::internal;

impl Playback {
    pub(super) fn draw_body(&self, picture: &mut Picture, overlays: &Overlays, figure: &Figure) {
        let Figure { actor, body, state, pieces } = figure;
        let dimmed = overlays.sleeping && actor.kind == Kind::Dynamic && state.status == Status::Resting;
        let of_island = || internal::island_of(body).map_or(ALONE, |island| Color::nth(island as usize));
        let tint = dimmed.then_some(ASLEEP).or((overlays.islands && actor.kind == Kind::Dynamic).then(of_island));
        let marking = self.cue.as_ref().filter(|cue| cue.is_ball(&actor.name)).map(|cue| cue.finish(&actor.name));
        for piece in pieces.iter().filter(|piece| piece.role.is_drawn(overlays.shapes)) {
            let finish = match body.shape().kind() {
                _ if piece.role == Role::Plane => Finish::Ground,
                ShapeKind::Sphere { .. } if actor.kind != Kind::Static => marking.unwrap_or(Finish::Quartered),
                ShapeKind::Sphere { .. } | ShapeKind::Mesh { .. } => Finish::Gloss,
                _ if actor.kind == Kind::Static => Finish::Matte,
                _ => Finish::Gloss,
            };
            let paint = Paint { color: tint.unwrap_or(piece.color), finish, opacity: piece.opacity };
            picture.surface(&piece.surface, &state.pose.then(&piece.pose).into(), piece.scale, paint);
        }
        if overlays.boxes && actor.kind != Kind::Static {
            let finite = internal::swept_boxes(body).filter(|bounds| bounds.size().norm().is_finite());
            finite.for_each(|bounds| picture.wire_box(&bounds, &Frame::IDENTITY, SWEPT_BOX));
        }
        if overlays.tree.is_some() && overlays.covers(&actor.name) {
            self.draw_trees(picture, overlays, body.shape(), state.pose);
        }
    }

    fn draw_trees(&self, picture: &mut Picture, overlays: &Overlays, shape: &Shape, pose: Pose) {
        match shape.kind() {
            ShapeKind::Mesh { mesh, .. } => self.levels.draw(picture, overlays, mesh, &pose),
            ShapeKind::Compound { parts, .. } => {
                parts.iter().for_each(|part| self.draw_trees(picture, overlays, part.shape(), pose.then(&part.pose())));
            }
            _ => {}
        }
    }

    pub(super) fn draw_path(&self, picture: &mut Picture, figure: &Figure) {
        let mut past = self.reel.log.path(figure.actor.id, [self.reel.era_start(), self.reel.time()]).peekable();
        if let (Some(_), Some(piece)) = (past.peek(), figure.pieces.first()) {
            picture.polyline(past.chain([figure.state.center_of_mass]), Pen::new(piece.color, 0.85, 1.5));
        }
    }

    pub(super) fn draw_contacts(&self, picture: &mut Picture) {
        let world = self.reel.world();
        world.contacts().for_each(|touch| picture.pin(touch.point, touch.normal, 0.6 * NORMAL_LENGTH, CONTACT));
        for (time, touch) in self.reel.impacts() {
            let age = (self.reel.time() - time) / LINGER;
            if (0.0..1.0).contains(&age) {
                picture.pin(touch.point, touch.normal, NORMAL_LENGTH, Pen { opacity: 1.0 - age, ..IMPACT });
            }
        }
        if let Some(Stop::Contact(touch)) = world.stopped() {
            picture.pin(touch.point, touch.normal, NORMAL_LENGTH, IMPACT);
        }
    }
}
