//! What happens at the instant when solid bodies touch.
//!
//! All the contacts that are closing at one instant are resolved together. Those that this makes close are found
//! again at the same instant, and resolved next (Smith, Kaufman, Vouga, Tamstorf and Grinspun, 2012). That gives
//! Newton's cradle, and keeps a symmetric break symmetric.

use crate::agenda::{Due, Task};
use crate::course::{twist_of, with_twist};
use crate::hit::Hit;
use crate::model::Pair;
use crate::rolling::Footing;
use crate::{EventKind, Impact, Mat3, Meeting, Vec3, World};
use carom_geometry::Motion;
use carom_solver::{Striker, Support, Twist, collide};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// After this many impacts with no room between them, a body is wedged, and stops bouncing.
const WEDGED: u32 = 256;
/// After this many, a body that isn't bouncing anyway is in lasting contact.
const CHATTERING: u32 = 3;

impl World {
    pub(crate) fn collide(&mut self, first: Due) {
        let instant = first.time * (1.0 + 4.0 * f64::EPSILON) + 1e-13;
        let mut touches: SmallVec<[Due; 4]> = smallvec![first];
        while let Some(due) = self.agenda.pop_if(|due| due.task == Task::Touch && due.time <= instant) {
            touches.extend(self.is_valid(&due).then_some(due));
        }
        if touches.len() == 1 {
            return self.resolve(&touches);
        }
        let mut clusters = self.clusters(&touches);
        clusters.dedup_by_key(|(_, due)| due.about);
        for cluster in clusters.chunk_by(|a, b| a.0 == b.0) {
            self.resolve(&cluster.iter().map(|&(_, due)| due).collect::<SmallVec<[Due; 4]>>());
        }
    }

    /// The touches in order of cluster: two that share a body that yields, or a group, are in one.
    fn clusters(&mut self, touches: &[Due]) -> Vec<(u32, Due)> {
        let (sets, mut first_at) = (&mut self.scratch.sets, FxHashMap::default());
        sets.reset(touches.len());
        for (index, due) in (0..).zip(touches) {
            for body in self.model.bodies_of(due.about) {
                let live = self.cast.body(body);
                if !live.course.is_driven() {
                    sets.unite(index, *first_at.entry(live.seat.map(|seat| seat.group).ok_or(body)).or_insert(index));
                }
            }
        }
        let mut clusters: Vec<_> = (0..).zip(touches).map(|(index, due)| (sets.root(index), *due)).collect();
        clusters.sort_unstable_by_key(|(root, due)| (*root, due.about));
        clusters
    }

    fn resolve(&mut self, touches: &[Due]) {
        // A body that stops changes what the others meet, so they are foreseen again.
        let stopping = |due: &&Due| self.is_valid(due) && self.stage().stops(due.about);
        let stopping: SmallVec<[Pair; 2]> = touches.iter().filter(stopping).map(|due| due.about).collect();
        if !stopping.is_empty() {
            touches.iter().filter(|due| !stopping.contains(&due.about)).for_each(|due| self.agenda.push(*due));
            return self.stop(&stopping);
        }
        let mut hits = SmallVec::<[Hit; 1]>::new();
        for due in touches {
            if !self.is_valid(due) || self.cast.passing.contains(&due.about) {
                continue;
            }
            let [a, b] = self.model.bodies_of(due.about);
            if self.stage().yields([a, b]) == [false; 2] {
                // One has been frozen, and the other is kinematic.
                self.crush(due.about, if self.stage().course(a).is_still() { [a, b] } else { [b, a] });
                self.predict(due.about);
            } else {
                let mut hit = Hit::new(self.stage(), due.about);
                if self.allow(&mut hit) {
                    self.judge(&mut hit);
                    hits.push(hit);
                }
            }
        }
        match &mut hits[..] {
            [] => {}
            [hit] if self.is_lone(hit) => self.resolve_lone(hit),
            hits => self.resolve_cluster(hits),
        }
    }

    fn stop(&mut self, pairs: &[Pair]) {
        let (stage, now) = (self.stage(), self.cast.time);
        if self.model.settings.stop_at_contact {
            let (pair, [pose, _]) = (pairs[0], stage.poses(pairs[0], now));
            let touch = |found: carom_narrowphase::pair::Closest| {
                stage.touch(pair, found.pieces, pose.to_world(found.gap.on_a), pose.rotation * found.gap.normal)
            };
            self.ledger.contact = stage.closest(pair, now, f64::INFINITY).map(touch);
            return;
        }
        for &collider in pairs.as_flattened() {
            let (body, stops) = (self.model.collider(collider).body, self.model.collider(collider).stops);
            if stops {
                self.detach(body);
                self.drive(body, Twist::default(), f64::INFINITY);
            }
        }
    }

    /// Asks the hook. A pair that it drops is let through.
    fn allow(&mut self, hit: &mut Hit) -> bool {
        let Some((hook, touch)) = self.hook.as_ref().and_then(|hook| Some((hook, hit.touch(self.stage())?))) else {
            return true;
        };
        let answer = Meeting::ask(hook, touch, hit.bodies[1], hit.velocity(hit.fastest.1), hit.law);
        hit.law = answer.unwrap_or(hit.law);
        if answer.is_none() {
            self.cast.passing.insert(hit.pair);
            self.predict(hit.pair);
        }
        answer.is_some()
    }

    /// Decides whether the pair bounces, and whether it stays in contact.
    #[inline]
    fn judge(&mut self, hit: &mut Hit) {
        let (now, tolerance, mut rattles, mut grouped) = (self.cast.time, self.model.tolerance(hit.pair), 0, false);
        let (bounces, substep) = (hit.bounces(), self.model.settings.substep);
        for body in hit.bodies {
            let live = self.cast.body_mut(body);
            if !live.course.is_driven() {
                let since = now - std::mem::replace(&mut live.struck, now);
                let hurried =
                    since < substep && (!bounces || hit.approach * since < tolerance && since < 0.05 * substep);
                live.rattles = if hurried { live.rattles.saturating_add(1) } else { 0 };
                (rattles, grouped) = (rattles.max(live.rattles), grouped || live.seat.is_some());
            }
        }
        if !bounces || rattles > WEDGED {
            hit.law.restitution = 0.0;
            let slow = hit.approach <= self.model.settings.bounce_threshold;
            hit.lasting = grouped || (slow || rattles > CHATTERING) && !self.lands(hit, rattles);
        } else if hit.facets.len() > 1 || hit.facets[0].points.len() > 1 {
            hit.keep_closing();
        }
    }

    /// Whether a ball in flight comes down to stay on a level plane.
    fn lands(&self, hit: &Hit, rattles: u32) -> bool {
        let flying = self.stage().course(hit.bodies[1]).footing().is_none();
        flying && rattles <= 2 * WEDGED && self.stage().footing(hit.pair).is_some()
    }

    #[inline]
    fn is_lone(&self, hit: &Hit) -> bool {
        let points: usize = hit.facets.iter().map(|facet| facet.points.len()).sum();
        (points == 1 || hit.approach <= 0.0) && hit.bodies.iter().all(|&body| self.cast.body(body).seat.is_none())
    }

    fn resolve_lone(&mut self, hit: &mut Hit) {
        let yields = self.stage().yields(hit.bodies);
        let mut twists = hit.instants.each_ref().map(twist_of);
        if hit.approach > 0.0 {
            let (mut a, mut b) = (self.striker(hit, 0, yields[0]), self.striker(hit, 1, yields[1]));
            match collide(&mut a, &mut b, hit.facets[hit.fastest.0].normal, hit.law.friction, hit.law.restitution) {
                Some(impulse) => {
                    twists = [a.twist, b.twist];
                    self.report_impact(hit, impulse);
                }
                None => hit.lasting = true,
            }
        }
        for side in (0..2).filter(|&side| yields[side]) {
            self.rebound(hit.bodies[side], with_twist(&hit.instants[side], twists[side]), self.landing(hit, side));
        }
        if hit.lasting {
            self.hold_together(hit.pair);
        }
        for side in (0..2).filter(|&side| yields[side] && !hit.lasting) {
            self.look_ahead(hit.bodies[side]);
        }
    }

    #[inline]
    fn striker(&self, hit: &Hit, side: usize, yields: bool) -> Striker {
        let (body, instant) = (hit.bodies[side], &hit.instants[side]);
        let (rigid, twist, arm) = (self.model.body(body), twist_of(instant), hit.fastest.1 - instant.position);
        if !yields {
            return Striker { twist, arm, inverse_mass: Vec3::zeros(), inverse_inertia: Mat3::zeros(), support: None };
        }
        let support = self.stage().course(body).footing().map(|footing| self.support(body, footing));
        Striker {
            twist,
            arm,
            inverse_mass: rigid.inverse_mass,
            inverse_inertia: rigid.inverse_inertia(&instant.rotation),
            support,
        }
    }

    #[inline]
    pub(crate) fn support(&self, ball: u32, Footing { plane, normal }: Footing) -> Support {
        let rigid = self.model.body(ball);
        Support {
            normal,
            radius: rigid.reach,
            friction: self.model.law([plane, rigid.colliders[0]], || [0.0; 2]).friction,
        }
    }

    /// The plane that one side of a hit has landed on.
    #[inline]
    pub(crate) fn landing(&self, hit: &Hit, side: usize) -> Option<Footing> {
        if side == 1 && hit.law.restitution == 0.0 { self.stage().footing(hit.pair) } else { None }
    }

    /// Sets off a body that keeps its own clock, after an impact.
    #[inline]
    pub(crate) fn rebound(&mut self, body: u32, mut motion: Motion, landing: Option<Footing>) {
        if let Some(Footing { normal, .. }) = landing {
            motion.velocity -= normal * motion.velocity.dot(&normal);
        }
        self.launch(body, motion, landing.or(self.stage().course(body).footing()));
    }

    #[inline]
    pub(crate) fn report_impact(&mut self, hit: &Hit, impulse: f64) {
        if hit.approach > self.model.settings.bounce_threshold
            && let Some(touch) = hit.touch(self.stage())
        {
            self.report(touch.a.index, EventKind::Impact(Impact { touch, speed: hit.approach, impulse }));
        }
    }
}
