//! Clusters the near pieces of two shapes into a few contact manifolds, each with one normal.
//!
//! The closest pair of pieces starts a manifold and gives it its normal: it is that manifold's *leader*. Another pair
//! *follows* it if that normal separates the pair just as well, and then only adds points. So an inner edge of a mesh,
//! or a seam between tiles, never gives a normal of its own, which would be felt as a bump: a ghost collision.

use super::surface::{Rounding, features, on_first_face};
use super::{Manifold, Manifolds, Point, Surface};
use crate::Interrupt;
use crate::convex::{Core, Feature, Gap, Piece, Touching, clip, gap_along, reduce};
use crate::tuning::{
    EDGE_LEAN, FACING, FLUSH_FACE, LEVEL_SLOPS, MOST_MANIFOLDS, NEARBY_RADII, SAME_NORMAL, SHALLOW_CREASE,
};
use carom_geometry::{Frame, Vec3};
use smallvec::SmallVec;

/// Which contacts are wanted. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Reach<'a> {
    /// Points within this gap are always wanted.
    pub near: f64,
    /// So are points that `drift` brings within it, but none further apart than this.
    pub margin: f64,
    /// How the second shape is expected to move, in the first's axes: a point `p` by `drift[0] + drift[1] × p`.
    pub drift: [Vec3; 2],
    /// The gap at which the shapes rest.
    pub rest: f64,
    /// A step as low as this counts as level.
    pub slop: f64,
    /// Two triangles that are flat to within this may be taken as one piece. That needs a second tree, which only a
    /// lasting contact repays.
    pub warp: Option<f64>,
    /// The normals, in the first shape's axes, of other ground that either shape stands on. A face that is flush
    /// with such ground continues it, so its edge is no obstacle.
    pub grounds: &'a [Vec3],
    /// Once this is due, what is measured is of no use.
    pub interrupt: &'a Interrupt,
}

impl Reach<'_> {
    /// The greatest gap along `axis` at which a piece of the second shape is wanted.
    #[inline]
    pub(super) fn along(&self, axis: Vec3, sphere: (Vec3, f64)) -> f64 {
        (self.near + self.closing(axis, sphere)).min(self.margin)
    }

    #[inline]
    fn closing(&self, axis: Vec3, (center, radius): (Vec3, f64)) -> f64 {
        let [shift, turn] = self.drift;
        (axis.cross(&turn).norm() * radius - axis.dot(&(shift + turn.cross(&center)))).max(0.0)
    }
}

/// What became of two pieces that follow a leader.
#[derive(Clone, Copy)]
pub(super) enum Following {
    /// They are higher than the leader's points, or have added their own.
    Covered,
    /// They are level with the leader's, but not over each other.
    Beside,
}

struct Leader {
    gap: Gap,
    /// Followers that stay further apart than this add no points.
    level: f64,
}

/// A manifold in the making. A leader has one for each way in which the pieces that follow it are curved.
struct Draft {
    leader: usize,
    pieces: [u32; 2],
    roundings: [Rounding; 2],
    features: [Feature; 2],
}

/// Gathers pairs of pieces, which must be offered closest first and in the first shape's axes.
pub(super) struct Gatherer<'a> {
    reach: &'a Reach<'a>,
    leaders: SmallVec<[Leader; 4]>,
    drafts: SmallVec<[Draft; 4]>,
    /// Each with its draft's place.
    points: SmallVec<[(usize, Touching); 32]>,
}

impl<'a> Gatherer<'a> {
    #[inline]
    pub fn new(reach: &'a Reach<'a>) -> Self {
        Self { reach, leaders: SmallVec::new(), drafts: SmallVec::new(), points: SmallVec::new() }
    }

    /// If a leader's axis parts the pieces as well as it parts the leader's own, adds their points to its manifold,
    /// and returns that axis and the gap along it. The pieces are known to be at least `apart`.
    #[inline]
    pub fn follow(
        &mut self,
        a: &Piece,
        b: &Piece,
        pieces: [u32; 2],
        sphere: (Vec3, f64),
        apart: f64,
    ) -> Option<(Vec3, f64, Following)> {
        let reach = self.reach;
        for (place, Leader { gap: leader, level, .. }) in self.leaders.iter().enumerate() {
            let (axis, along) = (leader.normal, gap_along(a, b, leader.normal));
            if along < leader.distance - reach.slop {
                continue;
            }
            let (level, before) = (level + reach.closing(axis, sphere), self.points.len());
            if along.max(apart) > level {
                return Some((axis, along, Following::Covered));
            }
            // On another part of a curved surface, the axis may part two pieces by chance, and not be their normal.
            let faces = |core: &Core, up: Vec3| core.face_normal(up).is_some_and(|normal| normal.dot(&up) > FACING);
            let is_close = (sphere.0 - leader.on_b).norm() <= NEARBY_RADII * sphere.1 + reach.margin;
            if is_close || faces(&a.core, axis) || faces(&b.core, -axis) {
                let roundings = [Rounding::of(a), Rounding::of(b)];
                let own = || self.drafts.iter().enumerate().filter(|(_, draft)| draft.leader == place);
                let alike = own().find(|(_, draft)| draft.roundings == roundings);
                let draft = alike.or_else(|| own().find(|_| self.drafts.len() >= MOST_MANIFOLDS));
                let draft = draft.map_or(self.drafts.len(), |(place, _)| place);
                clip(a, b, axis, level.min(reach.margin), |point| self.points.push((draft, point)));
                if self.points.len() == before {
                    return Some((axis, along, Following::Beside));
                }
                if draft == self.drafts.len() {
                    self.drafts.push(Draft { leader: place, pieces, roundings, features: features(a, b, axis) });
                }
                return Some((axis, along, Following::Covered));
            }
        }
        None
    }

    /// Starts a manifold from two pieces that follow no leader.
    pub fn lead(&mut self, a: &Piece, b: &Piece, own: &Gap, pieces: [u32; 2]) {
        let (leader, place) = (self.leaders.len(), self.drafts.len());
        if leader == MOST_MANIFOLDS {
            return;
        }
        let flush = self.flush_with_ground(a, b, own);
        let gap = match flush {
            Some(normal) => Gap { normal, distance: self.reach.rest.min(own.distance), ..*own },
            None => self.rising_face(a, b, own).unwrap_or(*own),
        };
        if flush.is_none() {
            self.points.push((place, Touching { on_b: gap.on_b, gap: gap.distance }));
        }
        if flush.is_some() || !matches!(b.core, Core::Point(_)) {
            clip(a, b, gap.normal, self.reach.margin, |point| self.points.push((place, point)));
        }
        // The leader's points will touch before any that are higher, so those are needed only if they close faster.
        let shielded = gap.distance - self.reach.closing(gap.normal, (gap.on_b, 0.0));
        self.leaders.push(Leader { gap, level: shielded.max(self.reach.rest) + LEVEL_SLOPS * self.reach.slop });
        let roundings = [Rounding::of(a), Rounding::of(b)];
        self.drafts.push(Draft { leader, pieces, roundings, features: features(a, b, gap.normal) });
    }

    /// The normal of a face that continues the ground, if the pieces meet only at that face's edge.
    fn flush_with_ground(&self, a: &Piece, b: &Piece, own: &Gap) -> Option<Vec3> {
        let Reach { rest, slop, grounds, .. } = *self.reach;
        if matches!(a.core, Core::Plane { .. }) {
            return None;
        }
        let level = |ground: &&Vec3| (own.on_b - own.on_a).dot(ground) > rest - slop;
        let flush = |axis: Vec3| (gap_along(a, b, axis) - rest).abs() <= slop;
        let leans = |ground: &&Vec3| (EDGE_LEAN..SAME_NORMAL).contains(&own.normal.dot(ground));
        grounds.iter().filter(leans).filter(level).find_map(|&ground| {
            flush(ground).then_some(())?;
            let along = |normal: &Vec3| normal.dot(&ground) > FLUSH_FACE;
            let face = a.core.face_normal(ground).filter(along);
            let face = face.or_else(|| b.core.face_normal(-ground).map(|normal| -normal).filter(along))?;
            (own.normal.dot(&face) < SAME_NORMAL && flush(face)).then_some(face)
        })
    }

    /// The gap to a face that rises from a leader's face at a shallow concave crease, along that face's own normal.
    ///
    /// The closest point of such a face is on the crease, whose normal is steeper than the face's. But a body that
    /// slides on will meet the face itself, so the crease's normal would slow it wrongly.
    fn rising_face(&self, a: &Piece, b: &Piece, own: &Gap) -> Option<Gap> {
        let slop = self.reach.slop;
        self.leaders.iter().map(|leader| &leader.gap).find_map(|leader| {
            ((own.on_a - leader.on_a).dot(&leader.normal).abs() <= slop).then_some(())?;
            let normal =
                a.core.face_normal(leader.normal).filter(|normal| normal.dot(&leader.normal) > SHALLOW_CREASE)?;
            let (distance, on_b) = (gap_along(a, b, normal), b.core.support(-normal) - normal * b.radius);
            (distance >= leader.distance - slop).then(|| Gap { distance, normal, on_a: on_b - normal * distance, on_b })
        })
    }

    #[inline]
    pub fn finish(&self, b_in_a: &Frame, manifolds: &mut Manifolds) {
        let mut own = SmallVec::<[Touching; 16]>::new();
        for (place, draft) in self.drafts.iter().enumerate() {
            own.clear();
            own.extend(self.points.iter().filter(|(draft, _)| *draft == place).map(|(_, point)| *point));
            if !own.is_empty() {
                let (lead, slop) = (&self.leaders[draft.leader].gap, self.reach.slop);
                manifolds.push(draft.finish(lead, &reduce(&own, lead.normal, slop), b_in_a, slop));
            }
        }
    }
}

impl Draft {
    #[inline]
    fn finish(&self, lead: &Gap, touching: &[Touching], b_in_a: &Frame, slop: f64) -> Manifold {
        let (normal, mut points) = (lead.normal, SmallVec::<[Point; 4]>::new());
        // The first point stands for the place where two edges cross.
        let features = match self.features {
            [Feature::Edge(_), Feature::Edge(_)] if touching[0].on_b != lead.on_b => on_first_face(normal),
            features => features,
        };
        for &Touching { on_b, gap } in touching {
            let (first, first_rolls) = self.roundings[0].anchor(on_b - normal * gap, normal, features[1], slop);
            let (second, second_rolls) = self.roundings[1].anchor(on_b, -normal, features[0], slop);
            points.push(Point { anchors: [first, b_in_a.to_local(second)], rolls: [first_rolls, second_rolls] });
        }
        let [first, second] = [0, 1].map(|side| {
            let Rounding { radius, cylinder } = self.roundings[side];
            let cylinder = cylinder.filter(|_| points.iter().any(|point| point.rolls[side]));
            Surface { feature: features[side], radius, cylinder: cylinder.map(|(_, axis, radius)| (axis, radius)) }
        });
        Manifold { normal, pieces: self.pieces, surfaces: [first, second.within(b_in_a)], points }
    }
}
