//! The coarse answer of a sphere octree: the first touch of two of its leaves.

use super::touch::{Found, start_gap, sweep};
use super::{MeshTree, TouchKind};
use crate::convex::{Core, Piece, Span};
use crate::tuning::LEAF_TOUCH_GAP;
use carom_geometry::{Aabb, Motion, Pose, Vec3};
use carom_midphase::{RoundedBox, Tree, TreeKind, nearest};

/// A ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// The middle.
    pub center: Vec3,
    /// In metres.
    pub radius: f64,
}

impl Sphere {
    fn placed(self, pose: &Pose) -> Self {
        Self { center: pose.to_world(self.center), ..self }
    }
}

/// The spheres at the bottom of a mesh's octree, which together hold the whole mesh.
#[derive(Clone, Debug)]
pub struct LeafSpheres {
    spheres: Vec<Sphere>,
    /// A Ritter sphere holds its cell's triangles but not its children's spheres, so these need a tree of their own.
    tree: Tree,
    diagonal: f64,
}

impl LeafSpheres {
    /// The leaves of the mesh's tree, or `None` if that isn't a sphere octree.
    pub fn of(mesh: &MeshTree) -> Option<Self> {
        let TreeKind::Sphere { depth } = mesh.kind() else { return None };
        let volumes = mesh.tree().level(depth.min(TreeKind::MAX_DEPTH));
        // The volume of a lone point is a tiny box.
        let sphere =
            |volume: &RoundedBox| Sphere { center: volume.frame.origin, radius: volume.radius + volume.half.norm() };
        let spheres: Vec<Sphere> = volumes.iter().map(sphere).collect();
        let boxes: Vec<Aabb> = spheres.iter().map(|s| Aabb::around(s.center, Vec3::repeat(s.radius))).collect();
        Some(Self { spheres, tree: Tree::of_boxes(&boxes), diagonal: mesh.mesh().bounds().size().norm() })
    }

    /// The spheres, in the mesh's own axes.
    pub fn spheres(&self) -> &[Sphere] {
        &self.spheres
    }
}

/// Where and when two meshes' leaf spheres first touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LeafTouch {
    /// In seconds. It is never later than the meshes' own first touch.
    pub time: f64,
    /// Whether this is a hit.
    pub kind: TouchKind,
    /// Midway between the spheres' surfaces, on the line through their centres.
    pub point: Vec3,
    /// The unit normal from the first sphere to the second.
    pub normal: Vec3,
    /// The two spheres at `time`, in world axes.
    pub spheres: [Sphere; 2],
}

/// When a leaf sphere of `a` first touches one of `b`, between the finite `from` and `until`.
pub fn first_leaf_touch(
    a: &LeafSpheres,
    motion_a: &Motion,
    b: &LeafSpheres,
    motion_b: &Motion,
    from: f64,
    until: f64,
) -> Option<LeafTouch> {
    let span = Span { from, until, level: LEAF_TOUCH_GAP * a.diagonal.max(b.diagonal) };
    let sphere = |side: usize, index: u32| [a, b][side].spheres[index as usize];
    let b_in_a = motion_a.pose_at(from).relative(&motion_b.pose_at(from));
    let mut start = None;
    nearest(&a.tree, &b.tree, &b_in_a.into(), start_gap(span), |i, j| {
        let (first, second) = (sphere(0, i), sphere(1, j).placed(&b_in_a));
        let touching = (second.center - first.center).norm() - first.radius - second.radius < start_gap(span);
        start = touching.then_some(Found { time: from, kind: TouchKind::AtStart, items: [i, j] });
        if touching { 0.0 } else { f64::INFINITY }
    });
    let Found { time, kind, items } = start.or_else(|| {
        sweep([&a.tree, &b.tree], [motion_a, motion_b], span, (start_gap(span), None), |side, index| {
            let Sphere { center, radius } = sphere(side, index);
            Piece { core: Core::Point(center), radius }
        })
    })?;
    let first = sphere(0, items[0]).placed(&motion_a.pose_at(time));
    let second = sphere(1, items[1]).placed(&motion_b.pose_at(time));
    let normal = (second.center - first.center).try_normalize(0.0).unwrap_or_else(Vec3::z);
    let point = (first.center + second.center + normal * (first.radius - second.radius)) * 0.5;
    Some(LeafTouch { time, kind, point, normal, spheres: [first, second] })
}
