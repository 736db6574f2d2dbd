//! What a shape covers in a view.

use super::canvas::{Figure, Pixel, View};
use carom::{Pose, Vec3};
use carom_geometry::Frame;
use carom_narrowphase::convex::{Core, Piece};
use carom_narrowphase::pair::Geometry;
use std::f64::consts::TAU;

/// The directions in which a convex outline is found.
const DIRECTIONS: u32 = 72;

/// A shape of more than `most_pieces` is drawn as its convex hull. A plane shows only edge on.
pub(super) fn outline(geometry: &Geometry, pose: Pose, view: &View, most_pieces: u32) -> Option<Figure> {
    if let Some(normal) = geometry.plane() {
        return edge_of_plane(pose.position, pose.rotation * normal, view);
    }
    if let Some(radius) = geometry.ball() {
        return Some(Figure::Circle(view.pixel(pose.position), (radius * view.scale).max(1.5)));
    }
    let frame = Frame::from(pose);
    let pieces = (0..geometry.piece_count()).map(|index| geometry.piece(index).placed(&frame));
    if geometry.piece_count() > most_pieces {
        return Some(Figure::Polygons(vec![hull(pieces, view)]));
    }
    let polygon = |piece: Piece| match piece.core {
        Core::Triangle(corners) => {
            let [a, b, c] = corners.map(|corner| view.pixel(corner));
            if (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]) { vec![a, b, c] } else { vec![a, c, b] }
        }
        _ => hull([piece], view),
    };
    Some(Figure::Polygons(pieces.map(polygon).collect()))
}

fn hull<'a>(pieces: impl IntoIterator<Item = Piece<'a>>, view: &View) -> Vec<Pixel> {
    let direction = |step: u32| {
        // Half a step round, so that no direction is square to a face of an upright box.
        let (sin, cos) = libm::sincos(TAU * (f64::from(step) + 0.5) / f64::from(DIRECTIONS));
        Vec3::x() * cos + Vec3::ith(view.up, sin)
    };
    let mut farthest: Vec<(Vec3, Option<Vec3>)> = (0..DIRECTIONS).map(|step| (direction(step), None)).collect();
    for piece in pieces {
        for (direction, best) in &mut farthest {
            let point = piece.core.support(*direction) + *direction * piece.radius;
            if best.is_none_or(|best| point.dot(direction) >= best.dot(direction)) {
                *best = Some(point);
            }
        }
    }
    let mut corners: Vec<_> = farthest.iter().filter_map(|(_, best)| best.map(|point| view.pixel(point))).collect();
    corners.dedup();
    corners
}

/// The part of a plane's line that is in the window.
fn edge_of_plane(point: Vec3, normal: Vec3, view: &View) -> Option<Figure> {
    let (depth, window) = (3 - view.up, &view.window);
    let along = normal.cross(&Vec3::ith(depth, 1.0));
    let (mut from, mut to) = (f64::NEG_INFINITY, f64::INFINITY);
    for axis in [0, view.up] {
        let [first, second] = [window.min, window.max].map(|side| (side[axis] - point[axis]) / along[axis]);
        (from, to) = (from.max(first.min(second)), to.min(first.max(second)));
    }
    let is_seen = normal[depth].abs() < 1e-6 && from < to;
    is_seen.then(|| Figure::Line(vec![view.pixel(point + along * from), view.pixel(point + along * to)]))
}
