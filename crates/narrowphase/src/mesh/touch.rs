//! The first touch of two rigidly moving meshes.

use super::revolved::within_reach;
use super::{MeshTree, Start, distance};
use crate::convex::{Core, Outcome, Piece, Span, advance};
use crate::triangle::{best_axis, closest_points};
use crate::tuning::{LONG_TURN, MESH_TOUCH_GAP, MOST_RESUMPTIONS};
use carom_geometry::{Frame, Motion, TriMesh, Vec3};
use carom_midphase::{Moving, Tree, earliest_by_window};

/// How a search came to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TouchKind {
    /// The two were apart at the start, and touch now.
    Hit,
    /// The two already touch or cross at the start.
    AtStart,
    /// The two slid past each other so closely, and for so long, that the search gave up. They are apart up to now.
    Unsure,
}

/// Where and when two meshes first touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// In seconds. It is never later than the true first touch.
    pub time: f64,
    /// Whether this is a hit.
    pub kind: TouchKind,
    /// The point of the first mesh that is touched, in world axes.
    pub point: Vec3,
    /// The unit normal from the first mesh to the second. For crossed triangles, it is their shortest way apart.
    pub normal: Vec3,
    /// The triangle of each mesh.
    pub triangles: [u32; 2],
}

/// When two moving meshes first come within 1e-9 of the larger one's diagonal, between the finite `from` and `until`.
///
/// They may turn by any amount. The kind of tree changes only the speed, and which of several equal touches is named.
pub fn first_touch(
    a: &MeshTree,
    motion_a: &Motion,
    b: &MeshTree,
    motion_b: &Motion,
    from: f64,
    until: f64,
) -> Option<Touch> {
    let diagonal = |mesh: &MeshTree| mesh.mesh().bounds().size().norm();
    let span = Span { from, until, level: MESH_TOUCH_GAP * diagonal(a).max(diagonal(b)) };
    let start = distance(a, &motion_a.pose_at(from), b, &motion_b.pose_at(from), start_gap(span));
    let Found { time, kind, items: triangles } = match start {
        Some(closest) => Found { time: from, kind: TouchKind::AtStart, items: closest.triangles },
        None => sweep_meshes([a, b], [motion_a, motion_b], span, start_gap(span))?,
    };
    let (motions, poses) = ([motion_a, motion_b], [motion_a.pose_at(from), motion_b.pose_at(from)]);
    let touch = hit([a, b], motions, time, kind, triangles);
    // Triangles that touch already have many shortest ways apart, and only one of them is that of the surfaces.
    let normal = match (kind == TouchKind::AtStart).then(|| Start::of([a, b], poses.each_ref())) {
        Some(Start::Touching(seated)) => seated.normal(motions, from),
        _ => None,
    };
    Some(Touch { normal: normal.unwrap_or(touch.normal), ..touch })
}

/// The touch of two triangles at `time`.
pub(super) fn hit(
    [a, b]: [&MeshTree; 2],
    [motion_a, motion_b]: [&Motion; 2],
    time: f64,
    kind: TouchKind,
    triangles: [u32; 2],
) -> Touch {
    let pose_a = motion_a.pose_at(time);
    let b_in_a = Frame::from(pose_a.relative(&motion_b.pose_at(time)));
    let (first, second) = (a.mesh().triangle(triangles[0]), b.placed_triangle(triangles[1], &b_in_a));
    let point = pose_a.to_world(closest_points(&first, &second)[0]);
    Touch { time, kind, point, normal: pose_a.rotation * best_axis(&first, &second).0, triangles }
}

/// Items that start closer than this already touch. The rest start well clear of the level that is searched for.
pub(super) fn start_gap(span: Span) -> f64 {
    2.0 * span.level + f64::MIN_POSITIVE
}

/// The first touch of an item of each of two trees.
pub(crate) struct Found {
    pub time: f64,
    pub kind: TouchKind,
    pub items: [u32; 2],
}

/// Searches two meshes that start apart. See [`sweep`].
///
/// A search that has tried as many pairs as there are triangles is likely a spin in a close fit. It begins again with
/// only the triangles that are [within reach](within_reach) of each other, which takes about as long to find out.
pub(crate) fn sweep_meshes(meshes: [&MeshTree; 2], motions: [&Motion; 2], span: Span, margin: f64) -> Option<Found> {
    let triangle = |side: usize, index: u32| Core::Triangle(meshes[side].mesh().triangle(index)).into();
    let whole = |budget| sweep(meshes.map(MeshTree::tree), motions, span, (margin, budget), triangle);
    let is_long_turn = motions[1].spin.norm() * (span.until - span.from) > LONG_TURN;
    let found = whole(is_long_turn.then(|| meshes.iter().map(|mesh| mesh.mesh().faces().len()).sum()))?;
    if found.kind != TouchKind::Unsure || !is_long_turn {
        return Some(found);
    }
    let Some(kept) = within_reach(meshes, motions, span, margin) else { return whole(None) };
    let part = |side: usize| {
        let corners = kept[side].iter().flat_map(|&index| meshes[side].mesh().triangle(index)).collect();
        let faces = (0..kept[side].len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
        TriMesh::new(corners, faces).ok().map(|mesh| Tree::of_mesh(&mesh, meshes[side].kind()))
    };
    if kept[0].is_empty() {
        return None;
    }
    let (Some(first), Some(second)) = (part(0), part(1)) else { return whole(None) };
    let found = sweep([&first, &second], motions, span, (margin, None), |side, index| {
        triangle(side, kept[side][index as usize])
    })?;
    Some(Found { items: [0, 1].map(|side| kept[side][found.items[side] as usize]), ..found })
}

/// Searches two trees whose items start apart. `piece(side, index)` is an item's shape in its own body's axes. Items
/// have touched if they are within `margin`, which is a little more than the span's level. After a `budget` of pairs the
/// search is unsure from its start.
pub(super) fn sweep(
    trees: [&Tree; 2],
    motions: [&Motion; 2],
    span: Span,
    (margin, mut budget): (f64, Option<usize>),
    piece: impl Fn(usize, u32) -> Piece<'static>,
) -> Option<Found> {
    let [a, b] = [0, 1].map(|side| Moving { tree: trees[side], motion: motions[side], turns: true });
    let (mut first, mut resumptions) = (None::<Found>, 0);
    earliest_by_window(a, b, span.from, span.until, margin, |i, j, mut from, until| {
        budget = budget.map(|left| left.saturating_sub(1));
        if budget == Some(0) {
            first = Some(Found { time: span.from, kind: TouchKind::Unsure, items: [i, j] });
            return Some(span.from);
        }
        let pieces = [piece(0, i), piece(1, j)];
        let mut axis = None;
        let (time, kind) = loop {
            // The search leaves out its last instant, and a touch exactly there must not fall between two windows.
            let window = Span { from, until: until.next_up(), level: span.level.max(f64::MIN_POSITIVE) };
            let outcome = advance(&pieces[0], motions[0], &pieces[1], motions[1], window, axis.into());
            let time = outcome.time()?.min(until);
            let stuck = axis.is_some() && time == from;
            axis = axis_still_apart(&pieces, motions, time, margin);
            if matches!(outcome, Outcome::Touch(_)) && (stuck || axis.is_none()) {
                break (time, TouchKind::Hit);
            }
            if resumptions == MOST_RESUMPTIONS {
                break (time, TouchKind::Unsure);
            }
            (from, resumptions) = (time, resumptions + 1);
        };
        if first.as_ref().is_none_or(|first| time < first.time) {
            first = Some(Found { time, kind, items: [i, j] });
        }
        Some(time)
    });
    first
}

/// The world axis along which two triangles are more than `gap` apart, if there is one. The general search settles
/// for a rough axis once corners are very close, and can take a near miss for a touch.
fn axis_still_apart(pieces: &[Piece; 2], motions: [&Motion; 2], time: f64, gap: f64) -> Option<Vec3> {
    let [Core::Triangle(a), Core::Triangle(b)] = pieces.map(|piece| piece.core) else { return None };
    let pose_a = motions[0].pose_at(time);
    let b_in_a = pose_a.relative(&motions[1].pose_at(time));
    let (axis, found) = best_axis(&a, &b.map(|corner| b_in_a.to_world(corner)));
    (found > gap).then(|| pose_a.rotation * axis)
}
