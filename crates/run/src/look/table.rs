//! The parts of a billiard table that no ball touches: the bed, the wooden frame, its sights, and the pockets' holes.

use super::{Color, Piece, Role, Surface};
use crate::Simulation;
use carom::billiards::{Pocket, Table};
use carom::{Aabb, BodyRef, Pose, Vec3};
use carom_geometry::Triangle;
use carom_world::internal;
use std::f64::consts::TAU;
use std::sync::Arc;

const WOOD: Color = Color([112, 66, 36]);
const HOLE: Color = Color([8, 8, 10]);
const SIGHT: Color = Color([235, 228, 205]);
/// In metres: how much wider than the rails the frame is drawn, so that it closes round the pockets.
const MARGIN: f64 = 0.05;
/// How far the frame reaches below the cloth.
const APRON: f64 = 0.14;
/// Enough to keep one surface in front of another.
const VENEER: f64 = 0.0005;
const POCKET_SEGMENTS: u32 = 64;

/// A table's measures. Each `Vec3` is a corner at positive x and y, level with the top of the rails.
struct Plan {
    /// Where the wood begins.
    inner: Vec3,
    outer: Vec3,
    /// The middle and the radius of each pocket, anticlockwise.
    pockets: Vec<(Vec3, f64)>,
}

/// Replaces the endless cloth, the rails and the pockets' sensors among `looks`, if the scene has a table with rails.
pub(super) fn furnish(simulation: &Simulation, looks: &mut [Vec<Piece>]) {
    let Some(table) = simulation.table() else { return };
    let fixtures: Vec<BodyRef> = simulation.world().bodies().take(simulation.fixture_count()).collect();
    let (Some(plan), Some([length, width])) = (Plan::of(table, &fixtures), table.size()) else { return };
    for (body, pieces) in fixtures.iter().zip(looks) {
        if body.is_sensor() {
            pieces.clear();
        } else if let [Piece { role: Role::Plane, color, .. }] = pieces[..] {
            *pieces = plan.pieces(color).into_iter().chain(plan.sights([length, width])).collect();
        } else {
            let mut parts = 0..;
            pieces.retain(|_| parts.next().is_some_and(|part| !matches!(body.part_name(part), Some("rail" | "back"))));
        }
    }
}

fn is_rail(body: &BodyRef, part: u32) -> bool {
    body.part_name(part) == Some("rail")
}

fn piece(surface: Arc<Surface>, center: Vec3, scale: Vec3, color: Color) -> Piece {
    Piece { surface, pose: Pose::at(center), scale, color, opacity: 1.0, role: Role::Shape }
}

fn disc(center: Vec3, radius: f64, color: Color) -> Piece {
    piece(Surface::cylinder().clone(), center, Vec3::new(radius, radius, VENEER), color)
}

fn rectangle(corner: Vec3) -> Vec<Vec3> {
    [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
        .map(|[x, y]| corner.component_mul(&Vec3::new(x, y, 1.0)))
        .into()
}

/// An upright wall from a loop down to `bottom`. It faces outward if the loop is anticlockwise.
fn wall(outline: &[Vec3], bottom: f64) -> impl Iterator<Item = Triangle> {
    let under = move |point: Vec3| point.xy().push(bottom);
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    edges.flat_map(move |(&from, &to)| [[under(from), under(to), to], [under(from), to, from]])
}

impl Plan {
    fn of(table: &Table, fixtures: &[BodyRef]) -> Option<Self> {
        let rails = fixtures.iter().flat_map(|body| {
            let parts = (0..).zip(internal::geometries(body.shape())).filter(|(part, _)| is_rail(body, *part));
            parts.map(|(_, (geometry, pose))| geometry.bounds().placed(&pose))
        });
        let rails: Vec<Aabb> = rails.collect();
        let rail_width = rails.first()?.size().xy().min();
        let corner = rails.iter().fold(Vec3::zeros(), |corner, rail| corner.sup(&rail.max));
        let pocket = |Pocket { center: [x, y], radius, .. }| (Vec3::new(x, y, 0.0), radius);
        let mut pockets: Vec<_> = table.pockets().map(pocket).collect();
        pockets.sort_by(|(a, _), (b, _)| a.y.atan2(a.x).total_cmp(&b.y.atan2(b.x)));
        let reach = pockets
            .iter()
            .fold(corner, |reach, (center, radius)| reach.sup(&center.xy().add_scalar(*radius).push(0.0)));
        let both = Vec3::new(1.0, 1.0, 0.0);
        Some(Self { inner: corner - both * rail_width, outer: reach + both * MARGIN, pockets })
    }

    /// The inner edge of the wood, anticlockwise: a rectangle that bulges round each pocket.
    fn opening(&self) -> Vec<Vec3> {
        let inside = |point: Vec3| point.inf(&self.inner).sup(&-self.inner);
        let bulge = |&(center, radius): &(Vec3, f64)| {
            let inward = (inside(center) * 0.99 - center).xy();
            let turn = |step| inward.y.atan2(inward.x) + TAU * f64::from(step) / f64::from(POCKET_SEGMENTS);
            let circle = (0..POCKET_SEGMENTS).map(turn).map(|angle| Vec3::new(angle.cos(), angle.sin(), 0.0));
            let rim = circle.map(|way| (center + way * radius).xy().push(self.inner.z));
            let arc: Vec<Vec3> = rim.filter(|&point| inside(point) != point).collect();
            let [first, last] = [arc.first(), arc.last()].map(|end| end.copied().map(inside));
            first.into_iter().chain(arc).chain(last)
        };
        let outline: Vec<Vec3> = self.pockets.iter().flat_map(bulge).collect();
        if outline.is_empty() { rectangle(self.inner) } else { outline }
    }

    fn pieces(&self, cloth: Color) -> Vec<Piece> {
        let (outside, mut opening) = (rectangle(self.outer), self.opening());
        opening.reverse();
        let (corners, mut ears) = ([&outside[..], &opening[..]].concat(), Vec::<u32>::new());
        earcut::Earcut::new().earcut(corners.iter().map(|corner| [corner.x, corner.y]), &[4], &mut ears);
        let top = ears.as_chunks().0.iter().map(|ear: &[u32; 3]| {
            let [a, b, c] = ear.map(|corner| corners[corner as usize]);
            if (b - a).cross(&(c - a)).z < 0.0 { [a, c, b] } else { [a, b, c] }
        });
        let whole = |surface, color| piece(Arc::new(surface), Vec3::zeros(), Vec3::repeat(1.0), color);
        let bed = self.outer.xy().add_scalar(-0.5 * MARGIN).push(0.5 * APRON);
        let mut pieces = vec![
            piece(Surface::cube().clone(), Vec3::z() * -bed.z, bed, cloth),
            whole(Surface::flat(top.chain(wall(&outside, -APRON))), WOOD),
            whole(Surface::flat(wall(&opening, 0.0)), HOLE),
        ];
        pieces.extend(self.pockets.iter().map(|&(center, radius)| disc(center, radius, HOLE)));
        pieces
    }

    /// The marks that cut the long rails in eight and the short ones in four.
    fn sights(&self, [length, width]: [f64; 2]) -> impl Iterator<Item = Piece> {
        let rail = self.inner.lerp(&self.outer, 0.3);
        let eighths = (-3..=3).filter(|&step| step != 0 || self.pockets.is_empty());
        let long = eighths.map(move |step| Vec3::new(length * f64::from(step) / 8.0, rail.y, rail.z));
        let short = (-1..=1).map(move |step| Vec3::new(rail.x, width * f64::from(step) / 4.0, rail.z));
        long.chain(short).flat_map(|spot| [spot, (-spot.xy()).push(spot.z)]).map(|spot| disc(spot, 0.008, SIGHT))
    }
}
