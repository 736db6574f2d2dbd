//! Two colliders whose boxes overlap, of which at least one belongs to a member of an island.
//!
//! A measured gap stays a lower bound once the pair's relative travel since then is taken off it. So a pair that has
//! hardly moved costs a subtraction, and only one that may have closed is measured again.

use super::body_cache::RelativeMotion;
use super::{CachedBodies, CachedManifold, CachedPair, ContactCache, WorldManifold, ball_manifold};
use crate::model::{CombinedMaterial, Model, Pair, Relation, Tolerances};
use crate::state::{View, twist_of};
use crate::tuning::contacts::{
    CACHE_LIFE, CACHE_WITHIN_MARGINS, MAX_MATERIALS, NEGLIGIBLE_TRAVEL, OVERLAP_HEADROOM, OVERLAP_ONSET, QUAD_WARP,
};
use crate::tuning::tolerances::SLOP;
use crate::{Touch, Vec3};
use carom_narrowphase::convex::Touching;
use carom_narrowphase::pair::{Manifolds, Proximity, Reach};
use carom_solver::{Impulses, prefetch};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

/// Stands for the slot of a body that isn't a member.
pub(crate) const OUTSIDE: u32 = u32::MAX;

/// Normals along which either body of a pair may be standing on something.
pub(crate) type Grounds = SmallVec<[Vec3; 6]>;

/// What the present substep does with a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// It has not been decided yet.
    New,
    /// Its manifolds, if it has any, are solved, and the guard checks it.
    Guarded,
    /// Its next meeting is predicted, as that of two bodies in flight is.
    Predicted,
    /// Its outside body is to join the island.
    Joining,
    /// It is to be dropped.
    Dead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PairKind {
    /// Two free balls. Their one contact point follows from their centres, so only its force is kept.
    Balls,
    /// The first is a plane, whose contacts stay true however far the other slides.
    Plane,
    Convex,
    Concave,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ContactPair {
    pub colliders: Pair,
    pub bodies: [u32; 2],
    /// Each body's number in the solver, which for a member is its slot.
    pub slots: [u32; 2],
    pub tolerances: Tolerances,
    /// The gap is at least this at the start of the substep, in metres.
    pub gap_bound: f64,
    /// The gap changes by at most this over the substep, in metres.
    pub travel: f64,
    /// The greatest allowance that two meshes have room for, as far as is known, in metres.
    pub room: f32,
    /// The smaller of the two colliders'.
    pub speculative_distance: f32,
    /// One more than the version of the body that isn't a member, or 0. `gap_bound` is void once that has changed.
    pub outsider_version: u32,
    /// The gap has changed by at most this since the manifolds were found.
    pub manifold_travel: f32,
    /// The manifolds had every point within this gap when they were found.
    pub manifold_margin: f32,
    /// Its place in the island's [`MaterialTable`].
    pub material: u8,
    /// For two balls, the last substep's normal force, friction and torque.
    pub ball_forces: [f32; 7],
    pub role: Role,
    pub kind: PairKind,
    /// Whether it is a pair of solids that never stops on contact.
    pub ordinary: bool,
    /// Whether it may have rolling or spinning friction.
    pub resists_turning: bool,
    /// Whether either body is a belt.
    pub has_belt: bool,
    /// Whether it last travelled so far that it will be measured again. This only guides prefetching.
    pub fast: bool,
    pub manifold_count: u8,
    /// How many points the first manifold has.
    pub first_points: u8,
    /// Whether it pressed in the last substep, or is undoing an overlap.
    pub loaded: bool,
    /// Whether the guard found that it would pass its least gap in the proposed substep.
    pub breached: bool,
    /// Whether the guard has added manifolds, which last for one substep.
    pub augmented: bool,
    /// Whether it has newly met in this substep.
    pub newly_met: bool,
    /// Made when it is first needed.
    pub cache: Option<Box<ContactCache>>,
}

/// The few different combined materials that an island's pairs have, and whether each may change with speed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MaterialTable(Vec<(CombinedMaterial, bool)>);

impl MaterialTable {
    /// The place of a pair's material, which is past the end once the table is full.
    pub fn place(&mut self, model: &Model, pair: Pair) -> u8 {
        let varies = std::cell::Cell::new(false);
        let material = model.material(pair, || (varies.set(true), [0.0; 2]).1);
        let entry = (material, varies.get());
        if !self.0.contains(&entry) && self.0.len() < MAX_MATERIALS {
            self.0.push(entry);
        }
        self.0.iter().position(|other| *other == entry).unwrap_or(MAX_MATERIALS) as u8
    }

    fn resists_turning(&self, place: u8) -> bool {
        let resists =
            |(material, _): &(CombinedMaterial, _)| material.rolling_friction + material.spinning_friction > 0.0;
        self.0.get(usize::from(place)).is_none_or(resists)
    }
}

impl ContactPair {
    pub fn new(model: &Model, colliders: Pair, materials: &mut MaterialTable) -> Self {
        let [a, b] = model.both(colliders);
        let kind = match a.geometry.plane() {
            _ if a.ball.is_some() && model.body(a.body).ball.and(model.body(b.body).ball).is_some() => PairKind::Balls,
            Some(_) => PairKind::Plane,
            None if a.geometry.convex_with(&b.geometry).is_some() => PairKind::Convex,
            None => PairKind::Concave,
        };
        let material = materials.place(model, colliders);
        Self {
            colliders,
            bodies: [a.body, b.body],
            slots: [OUTSIDE; 2],
            tolerances: model.tolerances(colliders),
            gap_bound: f64::NEG_INFINITY,
            travel: 0.0,
            room: model.tolerance(colliders) as f32,
            speculative_distance: a.speculative_distance.min(b.speculative_distance) as f32,
            outsider_version: 0,
            manifold_travel: f32::INFINITY,
            manifold_margin: 0.0,
            material,
            resists_turning: materials.resists_turning(material),
            has_belt: model.body(a.body).is_belt || model.body(b.body).is_belt,
            fast: true,
            ball_forces: [0.0; 7],
            role: Role::New,
            kind,
            ordinary: model.relation(colliders) == Relation::Solid && !model.may_stop(colliders),
            manifold_count: 0,
            first_points: 0,
            loaded: false,
            breached: false,
            augmented: false,
            newly_met: false,
            cache: None,
        }
    }

    /// Whether it touches, or is close enough to have speculative contacts.
    #[inline]
    pub fn has_manifolds(&self) -> bool {
        self.manifold_count > 0
    }

    /// Whether the solver has constraints from it.
    #[inline]
    pub fn is_solved(&self) -> bool {
        self.role == Role::Guarded && self.has_manifolds()
    }

    /// Two balls have none here, even when they touch.
    #[inline]
    pub fn manifolds(&self) -> &[CachedManifold] {
        self.cache.as_ref().map_or(&[], |cache| &cache.manifolds)
    }

    /// How many points one of its manifolds has.
    #[inline]
    pub fn points(&self, manifold: u8) -> u8 {
        if manifold == 0 {
            self.first_points
        } else {
            self.manifolds()[usize::from(manifold)].manifold.points.len() as u8
        }
    }

    /// A travel so short that a sharper bound on it isn't worth finding.
    #[inline]
    pub fn negligible_travel(&self) -> f64 {
        NEGLIGIBLE_TRAVEL * self.tolerances.allowance.max(self.gap_bound)
    }

    /// Takes the last substep's travel off every bound on the gap.
    #[inline]
    pub fn age(&mut self, outsider_version: u32) {
        let void = std::mem::replace(&mut self.outsider_version, outsider_version) != outsider_version;
        let travel = if void { f64::INFINITY } else { self.travel };
        (self.gap_bound, self.travel) = (self.gap_bound - travel, 0.0);
        self.manifold_travel =
            if std::mem::take(&mut self.augmented) { f32::INFINITY } else { self.manifold_travel + travel as f32 };
        if self.kind == PairKind::Concave {
            self.cache.iter_mut().for_each(|cache| cache.proximity.travel(travel));
        }
    }

    /// Whether its manifolds still have every point within `margin`, and are still close to the truth.
    #[inline]
    pub fn manifolds_cover(&self, margin: f64) -> bool {
        let moved = f64::from(self.manifold_travel);
        moved < CACHE_LIFE * self.tolerances.allowance && margin + moved <= f64::from(self.manifold_margin)
    }

    #[inline]
    pub fn clear_manifolds(&mut self) {
        if std::mem::take(&mut self.manifold_count) > 0 {
            (self.loaded, self.manifold_travel, self.ball_forces) = (false, f32::INFINITY, [0.0; 7]);
            self.cache.iter_mut().for_each(|cache| cache.clear_manifolds());
        }
    }

    /// Drops all that is known of its gap, which an interrupted search has left unfinished.
    pub fn forget_measurements(&mut self) {
        self.clear_manifolds();
        (self.gap_bound, self.manifold_travel) = (f64::NEG_INFINITY, f32::INFINITY);
        self.cache.iter_mut().for_each(|cache| cache.proximity = Proximity::default());
    }

    /// From now on the two pass through each other, and only their parting is predicted.
    pub fn let_through(&mut self) {
        (self.role, self.gap_bound) = (Role::Predicted, f64::NEG_INFINITY);
        self.clear_manifolds();
    }

    /// Finds the manifolds now, and passes the old ones' forces on to them. They have the points within `near`, and
    /// those within `margin` that would come within `near` in `length` seconds.
    pub fn measure(
        &mut self,
        view: View,
        cached: Option<CachedPair>,
        [near, margin]: [f64; 2],
        length: f64,
        grounds: &[Vec3],
    ) {
        let [a, b] = view.model.both(self.colliders);
        let RelativeMotion { first, b_in_a, twist } =
            cached.map_or_else(|| RelativeMotion::of(view, self.colliders), CachedPair::relative_motion);
        if let (PairKind::Balls, Some(own), Some(other)) = (self.kind, a.ball, b.ball) {
            return self.measure_balls(b_in_a.origin.norm() - own - other, margin);
        }
        let mut manifolds = Manifolds::new();
        let drift = [first.unrotate(twist.velocity) * length, first.unrotate(twist.spin) * length];
        let mut local = Grounds::new();
        grounds.iter().for_each(|&ground| local.push(first.unrotate(ground)));
        let interrupt = &view.state.interrupt;
        let (rest, slop) = (self.tolerances.rest(), self.tolerances.slop());
        // The pieces' numbers depend on this, so it mustn't change with the gap.
        let warp =
            Some(if self.tolerances.keeps_gap() { SLOP * self.tolerances.narrowest() } else { QUAD_WARP * slop });
        let reach = Reach { near, margin, drift, rest, slop, warp, grounds: &local, interrupt };
        let mut uncached = Proximity::default();
        let proximity = self.cache.as_mut().map_or(&mut uncached, |cache| &mut cache.proximity);
        self.gap_bound = proximity.measure(&a.geometry, &b.geometry, &b_in_a, &reach, &mut manifolds);
        if interrupt.is_due() {
            return self.forget_measurements();
        }
        if self.cache.is_none() && (self.gap_bound <= CACHE_WITHIN_MARGINS * margin || self.kind == PairKind::Concave) {
            self.cache = Some(Box::new(ContactCache { proximity: uncached, ..ContactCache::default() }));
        }
        if manifolds.is_empty() {
            self.clear_manifolds();
        } else {
            self.cache.get_or_insert_default().replace_manifolds(&mut manifolds);
            self.update_initial_overlap();
            self.count_manifolds();
        }
        (self.manifold_travel, self.manifold_margin) = (0.0, near as f32);
        if self.keep_within_room(&b_in_a) {
            let margins = [near, margin].map(|gap| gap - (rest - self.tolerances.rest()));
            self.measure(view, cached, margins, length, grounds);
        }
    }

    #[inline]
    pub fn measure_balls(&mut self, gap: f64, margin: f64) {
        self.gap_bound = gap;
        if gap > margin {
            return self.clear_manifolds();
        }
        self.update_initial_overlap();
        (self.manifold_count, self.first_points) = (1, 1);
    }

    /// A pair with a solid that begins deeper than the guard allows may stay so, but must only ever come out.
    #[inline]
    fn update_initial_overlap(&mut self) {
        let (least, allowance) = (self.tolerances.least_gap, self.tolerances.allowance);
        let overlap = (least - self.gap_bound + OVERLAP_HEADROOM * allowance).max(0.0);
        if !self.has_manifolds() && !self.tolerances.keeps_gap() && self.gap_bound < least - OVERLAP_ONSET * allowance {
            self.cache.get_or_insert_default().initial_overlap = overlap;
        } else if let Some(cache) = &mut self.cache {
            cache.initial_overlap = cache.initial_overlap.min(overlap);
        }
    }

    pub fn count_manifolds(&mut self) {
        let manifolds = self.manifolds();
        (self.manifold_count, self.first_points) =
            (manifolds.len() as u8, manifolds.first().map_or(0, |first| first.manifold.points.len() as u8));
    }

    /// The pair's combined material. `speeds` gives those of approach and of slip, if they matter.
    #[inline]
    pub fn material(
        &self,
        model: &Model,
        table: &MaterialTable,
        speeds: impl FnOnce() -> [f64; 2],
    ) -> CombinedMaterial {
        let hooked = self.cache.as_ref().and_then(|cache| cache.hooked_material.as_deref());
        match (hooked, table.0.get(self.material as usize)) {
            (Some(material), _) | (None, Some((material, false))) => *material,
            _ => model.material(self.colliders, speeds),
        }
    }

    /// The last substep's impulses at one manifold, over its length.
    #[inline]
    pub fn forces(&self, manifold: usize) -> Impulses {
        if self.kind != PairKind::Balls {
            return self.manifolds()[manifold].forces;
        }
        let [normal, x, y, z, p, q, r] = self.ball_forces.map(f64::from);
        let mut forces = Impulses { torque: Vec3::new(p, q, r), ..Impulses::default() };
        (forces.normal[0], forces.friction[0]) = (normal, Vec3::new(x, y, z));
        forces
    }

    #[inline]
    pub fn set_forces(&mut self, manifold: usize, forces: Impulses) {
        match self.cache.as_mut().filter(|_| self.kind != PairKind::Balls) {
            Some(cache) => cache.manifolds[manifold].forces = forces,
            None => {
                let Impulses { normal: [normal, ..], friction: [friction, ..], torque } = forces;
                self.ball_forces =
                    [normal, friction.x, friction.y, friction.z, torque.x, torque.y, torque.z].map(|each| each as f32);
            }
        }
    }

    pub fn forget_forces(&mut self) {
        (0..self.manifold_count.into()).for_each(|manifold| self.set_forces(manifold, Impulses::default()));
    }

    /// The normal and the points of one of its manifolds at some time in the substep, in world axes.
    pub fn placed(&self, view: View, manifold: usize, time: f64) -> (Vec3, SmallVec<[Touching; 4]>) {
        match view.model.both(self.colliders).map(|collider| collider.ball) {
            [Some(own), Some(other)] if self.kind == PairKind::Balls => {
                let poses @ [first, second] = view.poses(self.colliders, time);
                let WorldManifold { normal, points, .. } = ball_manifold(&poses, other);
                let gap = (second.position - first.position).norm() - own - other;
                (normal, smallvec![Touching { on_b: points[0], gap }])
            }
            _ => self.manifolds()[manifold].manifold.placed(&view.frames(self.colliders, time)),
        }
    }

    /// Each manifold's points whose gap is at most `level` now.
    pub fn world_manifolds(&self, view: View, level: f64) -> SmallVec<[WorldManifold; 2]> {
        let in_world = |place: usize| {
            let (normal, points) = self.placed(view, place, view.state.time);
            let pieces = self.manifolds().get(place).map_or([0; 2], |cached| cached.manifold.pieces);
            let points = points.iter().filter(|point| point.gap <= level).map(|point| point.on_b).collect();
            WorldManifold { normal, pieces, points }
        };
        (0..self.manifold_count.into()).map(in_world).collect()
    }

    /// Whether any point closes fast enough to bounce.
    pub fn is_struck(&self, view: View, material: &CombinedMaterial) -> bool {
        self.fastest_point(view).is_some_and(|(_, _, speed)| speed > material.bounce_threshold)
    }

    /// The point that closes fastest, the second body's velocity there against the first's, and its speed of approach.
    pub fn fastest_point(&self, view: View) -> Option<(Touch, Vec3, f64)> {
        let [a, b] = self.bodies.map(|body| view.instant(body));
        let mut best: Option<(Touch, Vec3, f64)> = None;
        for WorldManifold { normal, pieces, points } in self.world_manifolds(view, f64::INFINITY) {
            for point in points {
                let velocity = twist_of(&b).at(point - b.position) - twist_of(&a).at(point - a.position);
                if best.is_none_or(|(_, _, speed)| -velocity.dot(&normal) > speed) {
                    best = Some((view.touch(self.colliders, pieces, point, normal), velocity, -velocity.dot(&normal)));
                }
            }
        }
        best
    }

    #[inline(always)]
    pub fn prefetch_bodies(&self, cached: CachedBodies) {
        for body in self.slots.iter().filter_map(|&slot| cached.bodies.get(slot as usize)) {
            prefetch(&body.position);
            if self.fast {
                prefetch(&body.free_acceleration);
            }
            if self.kind != PairKind::Balls {
                prefetch(&body.frame);
            }
        }
    }

    #[inline(always)]
    pub fn prefetch_first_manifold(&self) {
        self.cache.iter().for_each(|cache| prefetch(&cache.manifolds));
    }
}
