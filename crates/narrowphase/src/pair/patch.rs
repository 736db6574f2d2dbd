//! From near pieces to the few flat patches in which two shapes meet.
//!
//! The closest pair of pieces leads with its axis. A pair that this axis parts just as well has nothing new to say:
//! it only adds points to the leader's patch. That is what removes the false bumps at the inner edges of a mesh and
//! at the seams between tiles.

use crate::convex::{Core, Gap, Piece, Touching, clip, gap_along, reduce};
use carom_geometry::{Frame, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The most patches that one pair of shapes is given. The closest are kept.
const MAX_PATCHES: usize = 48;

/// One corner of a [`Patch`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// A point of the second shape, in its own axes.
    pub on_b: Vec3,
    /// The height of the first shape under it, along the normal and in the first shape's axes.
    pub floor: f64,
}

/// Up to four points that meet across one normal. It stays close to the truth while the shapes move a little.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// From the first shape to the second, in the first's axes.
    pub normal: Vec3,
    /// The closest two pieces.
    pub pieces: [u32; 2],
    /// Never empty.
    pub points: SmallVec<[Point; 4]>,
}

/// The patches of one pair of shapes, the closest first.
pub type Patches = SmallVec<[Patch; 2]>;

/// Which contacts are wanted. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Reach<'a> {
    /// Points further apart than this are left out.
    pub margin: f64,
    /// The gap at which the shapes rest.
    pub rest: f64,
    /// A step as low as this counts as level.
    pub slop: f64,
    /// The normals, in the first shape's axes, of other ground that either shape stands on. A face that is flush
    /// with such ground continues it, so its edge is no obstacle.
    pub grounds: &'a [Vec3],
}

struct Leader {
    gap: Gap,
    pieces: [u32; 2],
    points: SmallVec<[Touching; 12]>,
}

/// Gathers pairs of pieces, which must be offered closest first and in the first shape's axes.
pub(super) struct Gatherer<'a> {
    reach: &'a Reach<'a>,
    leaders: SmallVec<[Leader; 2]>,
}

impl<'a> Gatherer<'a> {
    #[inline]
    pub fn new(reach: &'a Reach<'a>) -> Self {
        Self { reach, leaders: SmallVec::new() }
    }

    pub fn offer(&mut self, a: &Piece, b: &Piece, own: &Gap, pieces: [u32; 2]) {
        let Reach { margin, rest, slop, .. } = *self.reach;
        for leader in &mut self.leaders {
            if gap_along(a, b, leader.gap.normal) >= leader.gap.distance - slop {
                clip(a, b, leader.gap.normal, margin, &mut leader.points);
                if own.normal.dot(&leader.gap.normal) > 1.0 - 1e-12 {
                    leader.points.push(Touching { on_b: own.on_b, gap: own.distance });
                }
                return;
            }
        }
        if self.leaders.len() == MAX_PATCHES {
            return;
        }
        let mut leader = Leader { gap: *own, pieces, points: SmallVec::new() };
        if let Some(axis) = self.flush_with_ground(a, b, own) {
            (leader.gap.normal, leader.gap.distance) = (axis, rest.min(own.distance));
        } else {
            leader.gap = self.rising_face(a, b, own).unwrap_or(*own);
            leader.points.push(Touching { on_b: leader.gap.on_b, gap: leader.gap.distance });
        }
        if !matches!(b.core, Core::Point(_)) || leader.points.is_empty() {
            clip(a, b, leader.gap.normal, margin, &mut leader.points);
        }
        self.leaders.push(leader);
    }

    /// The normal of a face that continues the ground, if the pieces meet only at that face's edge.
    fn flush_with_ground(&self, a: &Piece, b: &Piece, own: &Gap) -> Option<Vec3> {
        const PARALLEL: f64 = 1.0 - 1e-5;
        let Reach { rest, slop, grounds, .. } = *self.reach;
        if matches!(a.core, Core::Plane { .. }) {
            return None;
        }
        let level = |ground: &&Vec3| (own.on_b - own.on_a).dot(ground) > rest - slop;
        let flush = |axis: Vec3| (gap_along(a, b, axis) - rest).abs() <= slop;
        grounds.iter().filter(|ground| own.normal.dot(ground) < 1.0 - 1e-12).filter(level).find_map(|&ground| {
            flush(ground).then_some(())?;
            let along = |normal: &Vec3| normal.dot(&ground) > PARALLEL;
            let face = a.core.face_normal(ground).filter(along);
            let face = face.or_else(|| b.core.face_normal(-ground).map(|normal| -normal).filter(along))?;
            (own.normal.dot(&face) < 1.0 - 1e-12 && flush(face)).then_some(face)
        })
    }

    /// In a hollow, the next face is closest at the crease where it leaves the leader's. It will be met by its own
    /// normal and not by that edge's, which is steeper.
    fn rising_face(&self, a: &Piece, b: &Piece, own: &Gap) -> Option<Gap> {
        const SHALLOW: f64 = 0.85;
        let slop = self.reach.slop;
        self.leaders.iter().map(|leader| &leader.gap).find_map(|leader| {
            ((own.on_a - leader.on_a).dot(&leader.normal).abs() <= slop).then_some(())?;
            let normal = a.core.face_normal(leader.normal).filter(|normal| normal.dot(&leader.normal) > SHALLOW)?;
            let (distance, on_b) = (gap_along(a, b, normal), b.core.support(-normal) - normal * b.radius);
            (distance >= leader.distance - slop).then(|| Gap { distance, normal, on_a: on_b - normal * distance, on_b })
        })
    }

    #[inline]
    pub fn finish(&self, b_in_a: &Frame, patches: &mut Patches) {
        for leader in self.leaders.iter().filter(|leader| !leader.points.is_empty()) {
            let normal = leader.gap.normal;
            let point =
                |each: &Touching| Point { on_b: b_in_a.to_local(each.on_b), floor: normal.dot(&each.on_b) - each.gap };
            let points = reduce(&leader.points, normal, self.reach.slop).iter().map(point).collect();
            patches.push(Patch { normal, pieces: leader.pieces, points });
        }
    }
}
