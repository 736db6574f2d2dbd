//! Clusters the near pieces of two shapes into a few contact manifolds, each with one normal.
//!
//! The closest pair of pieces starts a manifold and gives it its normal: it is that manifold's *leader*. Another pair
//! *follows* it if that normal separates the pair just as well, and then only adds points. So an inner edge of a mesh,
//! or a seam between tiles, never gives a normal of its own, which would be felt as a bump: a ghost collision.

use super::encounter::{Drift, Encounter, Places, Plane};
use super::surface::{Rounding, features, on_first_face};
use super::{Manifold, Manifolds, Point, Surface};
use crate::Interrupt;
use crate::convex::{Core, Feature, Gap, Piece, Touching, clip, gap_along, reduce};
use crate::tuning::{
    ANY_NEIGHBOUR, DRIFT_AHEAD, EDGE_LEAN, FACING, FEW_LEADERS, FLUSH_FACE, LEVEL_SLOPS, MOST_MANIFOLDS, NEARBY_RADII,
    SAME_NORMAL, SHALLOW_CREASE, SQUARE, STANDS_IN,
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
        DRIFT_AHEAD * (axis.cross(&turn).norm() * radius - axis.dot(&(shift + turn.cross(&center)))).max(0.0)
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

/// A piece of each shape.
pub(super) struct Candidate<'a> {
    pub a: &'a Piece<'a>,
    pub b: &'a Piece<'a>,
    pub pieces: [u32; 2],
    /// Whether either mesh goes on towards the other from a point of its piece, so that the pieces aren't closest there.
    pub is_shadowed: &'a dyn Fn(Places) -> bool,
}

struct Leader {
    gap: Gap,
    plane: Plane,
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
    drift: Option<Drift<'a>>,
    leaders: SmallVec<[Leader; 4]>,
    drafts: SmallVec<[Draft; 4]>,
    /// Each with its draft's place.
    points: SmallVec<[(usize, Touching); 32]>,
}

impl<'a> Gatherer<'a> {
    #[inline]
    pub fn new(reach: &'a Reach<'a>) -> Self {
        Self {
            reach,
            drift: Drift::of(reach),
            leaders: SmallVec::new(),
            drafts: SmallVec::new(),
            points: SmallVec::new(),
        }
    }

    /// Whether there are so many leaders that trying them all costs more than finding two pieces' closest points.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.leaders.len() > FEW_LEADERS
    }

    /// The least gap along `axis` that two pieces are expected to have, if that is `now` at first. `sphere` holds the second.
    #[inline]
    pub fn coming_gap(&self, [a, b]: [&Piece; 2], sphere: (Vec3, f64), axis: Vec3, now: f64) -> f64 {
        match &self.drift {
            Some(drift) => now.min(now + DRIFT_AHEAD * (drift.last_gap(a, b, axis) - now)),
            None => now - self.reach.closing(axis, sphere),
        }
    }

    /// Whether two pieces with this gap along `axis` may have points that are wanted.
    #[inline]
    pub fn wants(&self, pieces: [&Piece; 2], sphere: (Vec3, f64), axis: Vec3, gap: f64) -> bool {
        let reach = self.reach;
        gap <= reach.near
            || gap <= reach.along(axis, sphere)
                && (self.drift.is_none() || self.coming_gap(pieces, sphere, axis, gap) <= reach.near)
    }

    /// Whether pieces of two meshes can be left to a leader that faces nearly their way, since they won't touch yet.
    pub fn stands_in_for(&self, pieces: [&Piece; 2], sphere: (Vec3, f64), own: &Gap) -> bool {
        let Reach { rest, slop, margin, .. } = *self.reach;
        let is_alike = |Leader { gap, .. }: &Leader| {
            gap.normal.dot(&own.normal) > STANDS_IN && (sphere.0 - gap.on_b).norm() <= NEARBY_RADII * sphere.1 + margin
        };
        rest > 0.0
            && self.coming_gap(pieces, sphere, own.normal, own.distance) > rest + LEVEL_SLOPS * slop
            && self.leaders.iter().any(is_alike)
    }

    /// Whether there may be no more leaders.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.leaders.len() == MOST_MANIFOLDS
    }

    /// If a leader's axis parts the pieces as well as it parts the leader's own, adds their points to its manifold,
    /// and returns that axis and the gap along it. The pieces are known to be at least `apart`, and may have their `own`
    /// gap. `sphere` holds the second.
    #[inline]
    pub fn follow(
        &mut self,
        &Candidate { a, b, pieces, is_shadowed }: &Candidate,
        sphere: (Vec3, f64),
        apart: f64,
        own: Option<&Gap>,
    ) -> Option<(Vec3, f64, Following)> {
        let reach = self.reach;
        for (place, Leader { gap: leader, plane, level }) in self.leaders.iter().enumerate() {
            if own.is_some_and(|own| {
                own.distance > 0.0 && own.distance * own.normal.dot(&leader.normal) < leader.distance - reach.slop
            }) {
                continue;
            }
            let (axis, along) = (leader.normal, gap_along(a, b, leader.normal));
            // Flat sides of meshes that are all but parallel would otherwise have a leader wherever two inner edges cross.
            let is_parallel =
                reach.rest > 0.0 && own.is_some_and(|own| own.normal.dot(&axis) > 1.0 - 0.5 * SQUARE * SQUARE);
            if along < leader.distance - reach.slop && !is_parallel {
                continue;
            }
            let (level, before) = (level + reach.closing(axis, sphere), self.points.len());
            if along.max(apart) > level {
                return Some((axis, along, Following::Covered));
            }
            // On another part of a curved surface, the axis may part two pieces by chance, and not be their normal.
            let least_cosine = self.drift.as_ref().map_or(0.0, |drift| drift.least_cosine(sphere.0));
            let faces = |core: &Core, up: Vec3| {
                core.face_normal(up).is_some_and(|normal| normal.dot(&up) > least_cosine.max(FACING))
            };
            let is_close = (sphere.0 - leader.on_b).norm() <= NEARBY_RADII * sphere.1 + reach.margin;
            let shares_normal = match own {
                _ if is_parallel => true,
                _ if least_cosine < ANY_NEIGHBOUR => is_close || faces(&a.core, axis) || faces(&b.core, -axis),
                _ if if plane.on_second { faces(&b.core, -axis) } else { faces(&a.core, axis) } => true,
                None => false,
                Some(own) if own.normal.dot(&axis) > least_cosine => {
                    !is_shadowed([(own.on_a, own.normal), (own.on_b, -own.normal)])
                }
                Some(own) if is_close && own.distance - reach.closing(own.normal, sphere) > level => {
                    return Some((axis, along, Following::Beside));
                }
                _ => false,
            };
            if shares_normal {
                let roundings = [Rounding::of(a), Rounding::of(b)];
                let led = || self.drafts.iter().enumerate().filter(|(_, draft)| draft.leader == place);
                let alike = led().find(|(_, draft)| draft.roundings == roundings);
                let draft = alike.or_else(|| led().find(|_| self.drafts.len() >= MOST_MANIFOLDS));
                let draft = draft.map_or(self.drafts.len(), |(place, _)| place);
                let (margin, add) = (level.min(reach.margin), |point| self.points.push((draft, point)));
                match &self.drift {
                    Some(drift) => drift.clip([a, b], *plane, [leader.distance, margin], add),
                    None => clip(a, b, axis, margin, add),
                }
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
    pub fn lead(&mut self, &Candidate { a, b, pieces, is_shadowed }: &Candidate, own: &Gap) {
        let (leader, place) = (self.leaders.len(), self.drafts.len());
        let flush = self.flush_with_ground(a, b, own);
        if flush.is_none()
            && let Some(encounter) = self.drift.as_ref().and_then(|drift| drift.foresee(a, b, own, is_shadowed))
        {
            return self.lead_ahead(&encounter, pieces);
        }
        let gap = match flush {
            Some(normal) => Gap { normal, distance: self.reach.rest.min(own.distance), ..*own },
            None => self.rising_face(a, b, own).unwrap_or(*own),
        };
        let features =
            self.drift.as_ref().map_or_else(|| features(a, b, gap.normal), |drift| drift.features(a, b, &gap));
        let (plane, closest) = (Plane::of(gap.normal, features), Touching { on_b: gap.on_b, gap: gap.distance });
        let is_on_face = || a.core.facing(gap.normal).is_face() || b.core.facing(-gap.normal).is_face();
        let mut add = |point| self.points.push((place, point));
        if flush.is_none() && !self.drift.as_ref().is_some_and(|drift| drift.closes(plane, closest) && is_on_face()) {
            add(closest);
        }
        match &self.drift {
            Some(drift) => drift.clip([a, b], plane, [gap.distance, self.reach.margin], add),
            None if flush.is_some() || !matches!(b.core, Core::Point(_)) => {
                clip(a, b, gap.normal, self.reach.margin, add)
            }
            None => {}
        }
        self.add_leader(gap, plane);
        self.drafts.push(Draft { leader, pieces, roundings: [Rounding::of(a), Rounding::of(b)], features });
    }

    /// Starts a manifold from a contact that is to come, or adds its points to the one that has its plane.
    fn lead_ahead(&mut self, &Encounter { plane, ref points }: &Encounter, pieces: [u32; 2]) {
        let Some(&Touching { on_b, gap: distance }) = points.iter().min_by(|p, q| p.gap.total_cmp(&q.gap)) else {
            return;
        };
        let is_alike = |draft: &Draft| {
            let other = self.leaders[draft.leader].plane;
            other.normal.dot(&plane.normal) > SAME_NORMAL && other.on_second == plane.on_second
        };
        let place = self.drafts.iter().position(is_alike).unwrap_or_else(|| {
            let (roundings, normal) = ([Rounding { radius: 0.0, cylinder: None }; 2], plane.normal);
            self.drafts.push(Draft { leader: self.leaders.len(), pieces, roundings, features: plane.features() });
            self.add_leader(Gap { distance, normal, on_a: on_b - normal * distance, on_b }, plane);
            self.drafts.len() - 1
        });
        self.points.extend(points.iter().map(|&point| (place, point)));
    }

    #[inline]
    fn add_leader(&mut self, gap: Gap, plane: Plane) {
        // The leader's points will touch before any that are higher, so those are needed only if they close faster.
        let shielded = gap.distance - self.reach.closing(gap.normal, (gap.on_b, 0.0));
        let Reach { near, rest, slop, .. } = *self.reach;
        // Higher ones may also tip down unforeseen, and two meshes have only their rest gap to take that up.
        let tipping = if rest > 0.0 { near - rest } else { 0.0 };
        self.leaders.push(Leader { gap, plane, level: (shielded.max(rest) + LEVEL_SLOPS * slop).max(tipping) });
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
                manifolds.push(draft.finish(
                    lead,
                    &reduce(&own, lead.normal, slop, self.reach.near - self.reach.rest),
                    b_in_a,
                    slop,
                ));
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
