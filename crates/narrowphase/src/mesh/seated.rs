//! The first crossing of two meshes that start touching, as a part does in its seat.
//!
//! Surfaces that touch have no side and no normal. So one is moved into its own solid by a hair, which leaves the two
//! apart wherever they only touched, even all round a bore with no clearance. Its first touch is then their crossing.

use super::neighbours::welded;
use super::touch::{hit, start_gap, sweep_meshes};
use super::{MeshTree, Touch, TouchKind, distance};
use crate::convex::{Core, Span};
use crate::triangle::best_axis;
use crate::tuning::{HAIR, LONGEST_OFFSET};
use carom_geometry::{Frame, Mat3, Motion, Pose, TriMesh, Vec3};

/// How two meshes stand to each other.
#[derive(Clone, Copy, Debug)]
pub enum Start<'a> {
    /// There is more than a hair between them.
    Apart,
    /// There isn't, but neither goes into the other by more than that.
    Touching(Seated<'a>),
    /// One does.
    Crossed,
}

/// Two meshes that touch, with one of them moved just clear of the other.
#[derive(Clone, Copy, Debug)]
pub struct Seated<'a> {
    meshes: [&'a MeshTree; 2],
    /// Of the second, in world axes.
    shift: Vec3,
    /// The most that any surface has been moved, in metres.
    moved: f64,
}

impl MeshTree {
    /// A distance that the rounding of its file could give, in metres.
    fn hair(&self) -> f64 {
        HAIR * self.mesh().bounds().size().norm()
    }
}

/// A mesh with each face moved along its normal by `distance`, as nearly as its neighbours allow.
pub(super) fn offset(mesh: &TriMesh, distance: f64) -> Option<TriMesh> {
    let (welded, mut sums) = (welded(mesh), vec![(Mat3::zeros(), Vec3::zeros()); mesh.vertices().len()]);
    for (face, corners) in mesh.faces().iter().zip(mesh.triangles()) {
        let normal = Core::Triangle(corners).flat_normal().unwrap_or_default();
        for &vertex in face {
            let (squares, sum) = &mut sums[welded[vertex as usize] as usize];
            (*squares, *sum) = (*squares + normal * normal.transpose(), *sum + normal);
        }
    }
    // Least squares, with just enough damping to keep a vertex from sliding along a flat side or a straight edge.
    let moved = mesh.vertices().iter().zip(&welded).map(|(vertex, &shared)| {
        let (squares, sum) = sums[shared as usize];
        let step = (squares + Mat3::identity() * (1e-9 * squares.trace())).cholesky().map(|factor| factor.solve(&sum));
        vertex + step.unwrap_or_default().cap_magnitude(LONGEST_OFFSET) * distance
    });
    TriMesh::new(moved.collect(), mesh.faces().to_vec()).ok()
}

/// The distance by which a mesh is to be offset to shrink it. An open one may have its normals either way.
pub(super) fn inwards(tree: &MeshTree) -> f64 {
    let center = tree.mesh().bounds().center();
    let volume = tree.mesh().triangles().map(|[p, q, r]| (p - center).dot(&(q - center).cross(&(r - center))));
    -tree.hair().copysign(volume.sum())
}

impl<'a> Start<'a> {
    /// Of two meshes at these poses.
    pub fn of(meshes @ [a, b]: [&'a MeshTree; 2], [first, second]: [&Pose; 2]) -> Self {
        let hair = a.hair().min(b.hair());
        let Some(closest) = distance(a, first, b, second, hair) else { return Self::Apart };
        let ([i, j], b_in_a) = (closest.triangles, Frame::from(first.relative(second)));
        let depth = -best_axis(&a.mesh().triangle(i), &b.placed_triangle(j, &b_in_a)).1;
        if depth > LONGEST_OFFSET * a.hair().max(b.hair()) {
            return Self::Crossed;
        }

        // Only a closed mesh surely has its solid behind it, and the smaller one is changed less.
        let mut sides = [1, 0];
        sides.sort_by_key(|&side| (meshes[side].interior().is_none(), meshes[side].hair() > hair));
        let offsets = [false, true].into_iter().flat_map(|outwards| sides.map(|side| (side, outwards)));
        let offset = offsets.filter(|&(side, outwards)| !outwards || meshes[side].interior().is_none()).filter_map(
            |(side, outwards)| {
                let mut changed = meshes;
                changed[side] = meshes[side].offset(outwards)?;
                Some(Seated { meshes: changed, shift: Vec3::zeros(), moved: LONGEST_OFFSET * meshes[side].hair() })
            },
        );
        // Triangles that are wound at random have no inside to move into.
        let lattice =
            (0..27).map(|i| Vec3::new(f64::from(i % 3), f64::from(i / 3 % 3), f64::from(i / 9)).add_scalar(-1.0));
        let shifted = lattice.map(|step| Seated { meshes, shift: first.rotation * step * hair, moved: 2.0 * hair });
        let is_clear = |seated: &Seated| {
            let ([a, b], second) = (seated.meshes, Pose::new(second.position + seated.shift, second.rotation));
            distance(a, first, b, &second, 4.0 * seated.level()).is_none()
        };
        offset.chain(shifted).find(is_clear).map_or(Self::Crossed, Self::Touching)
    }
}

impl Seated<'_> {
    /// The gap that counts as a touch once they have been moved.
    fn level(&self) -> f64 {
        1e-3 * self.moved
    }

    fn motions(&self, [a, b]: [&Motion; 2]) -> [Motion; 2] {
        [*a, Motion { position: b.position + self.shift, ..*b }]
    }

    /// The normal from the first mesh to the second where they touch at `time`, which is their start.
    pub fn normal(&self, motions: [&Motion; 2], time: f64) -> Option<Vec3> {
        let ([a, b], [first, second]) = (self.meshes, self.motions(motions));
        let closest = distance(a, &first.pose_at(time), b, &second.pose_at(time), 2.0 * self.moved)?;
        Some(hit(self.meshes, [&first, &second], time, TouchKind::AtStart, closest.triangles).normal)
    }

    /// When the two first cross, between the finite `from` and `until`. They must not have by `from`. The time is early
    /// by at most the few hairs that they were moved, but is never before the motions start.
    pub fn first_crossing(&self, motions: [&Motion; 2], from: f64, until: f64) -> Option<Touch> {
        let [first, second] = &self.motions(motions);
        let span = Span { from, until, level: self.level() };
        let found = sweep_meshes(self.meshes, [first, second], span, start_gap(span))?;
        let touch = hit(self.meshes, [first, second], found.time, found.kind, found.items);
        let [own, other] = [first, second].map(|motion| motion.point_velocity(touch.point, touch.time));
        let early = self.moved / (own - other).dot(&touch.normal).abs();
        let time = if touch.kind == TouchKind::Hit { (touch.time - early).max(second.start) } else { touch.time };
        Some(Touch { time, ..touch })
    }
}
