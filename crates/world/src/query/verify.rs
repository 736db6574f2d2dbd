//! The promise, checked by brute force: no broadphase, no tree and nothing remembered.

use crate::island::Islands;
use crate::model::{Pair, Relation};
use crate::state::View;
use crate::{Aabb, BodyId};
use carom_geometry::Frame;
use carom_narrowphase::convex::{Piece, gap};
use carom_narrowphase::pair::Geometry;

/// How far two bodies overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// One body.
    pub a: BodyId,
    /// The other.
    pub b: BodyId,
    /// In metres. For two meshes, the depth of their deepest two triangles.
    pub depth: f64,
    /// The pair's tolerance, in metres.
    pub tolerance: f64,
    /// Whether it is more than is promised: two meshes cross, or any other pair is deeper than its tolerance.
    pub broken: bool,
}

pub(super) fn worst_overlap(view: View, islands: &Islands) -> Option<Overlap> {
    let (model, now) = (view.model, view.state.time);
    let in_play = (0..model.bodies.len() as u32).filter(|&body| view.trajectory(body).is_in_play());
    let boxed = |&index: &u32| {
        let collider = model.collider(index);
        (index, collider.swept_bounds(&view.trajectory(collider.body).motion, now, now))
    };
    let mut colliders: Vec<(u32, Aabb)> = in_play.flat_map(|body| &model.body(body).colliders).map(boxed).collect();
    colliders.sort_by(|a, b| a.1.min.x.total_cmp(&b.1.min.x));
    let (easing, mut worst) = (islands.easing(), None::<Overlap>);
    for (place, (own, bounds)) in colliders.iter().enumerate() {
        let later = colliders[place + 1..].iter().take_while(|(_, other)| other.min.x <= bounds.max.x);
        for pair in later.filter(|(_, other)| bounds.overlaps(other)).map(|(other, _)| model.pair(*own, *other)) {
            let rank = |overlap: &Overlap| (overlap.broken, overlap.depth / overlap.tolerance);
            let found = overlap(view, pair).filter(|_| !(easing.contains(&pair) && view.began_touching(pair)));
            worst = found.filter(|found| worst.is_none_or(|worst| rank(found) > rank(&worst))).or(worst);
        }
    }
    worst
}

fn overlap(view: View, pair: Pair) -> Option<Overlap> {
    let (model, [a, b]) = (view.model, view.model.both(pair));
    let yields = view.yields([a.body, b.body]) != [false; 2];
    if !yields || model.relation(pair) != Relation::Solid || view.state.passing.contains(pair) {
        return None;
    }
    let [first, second] = view.poses(pair, view.state.time);
    let depth = -least_gap(&a.geometry, &b.geometry, &Frame::from(first.relative(&second)));
    let (tolerance, meshes) = (model.tolerance(pair), a.geometry.is_mesh() && b.geometry.is_mesh());
    let [a, b] = model.bodies_in_order(pair).map(|body| model.id(body));
    (depth > 0.0).then_some(Overlap { a, b, depth, tolerance, broken: meshes || depth > tolerance })
}

/// The least gap of any two pieces whose spheres overlap.
fn least_gap(a: &Geometry, b: &Geometry, b_in_a: &Frame) -> f64 {
    let sphere = |piece: &Piece| (piece.core.sphere().0, piece.core.sphere().1 + piece.radius);
    let meet = |(p, r): (crate::Vec3, f64), (q, s): (crate::Vec3, f64)| {
        a.plane().is_some() || (q - p).norm_squared() <= (r + s) * (r + s)
    };
    let placed = (0..b.piece_count()).map(|index| b.piece(index).placed(b_in_a)).map(|piece| (sphere(&piece), piece));
    let theirs: Vec<_> = placed.filter(|(round, _)| meet(a.sphere(), *round)).collect();
    let (whole, mut least) = ((b_in_a.to_world(b.sphere().0), b.sphere().1), f64::INFINITY);
    for own in (0..a.piece_count()).map(|index| a.piece(index)) {
        let round = sphere(&own);
        for (_, other) in theirs.iter().take_while(|_| meet(round, whole)).filter(|(other, _)| meet(round, *other)) {
            least = least.min(gap(&own, other, None).distance);
        }
    }
    least
}
