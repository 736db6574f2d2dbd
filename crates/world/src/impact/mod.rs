//! What happens at the instant when solid bodies touch.
//!
//! All the contacts that are closing at one instant are resolved together. Those that this makes close are found
//! again at the same instant, and resolved next (Smith, Kaufman, Vouga, Tamstorf and Grinspun, 2012). That gives
//! Newton's cradle, and keeps a symmetric break symmetric.

mod cluster;
mod hit;
mod lone;

use crate::contact::Hook;
use crate::events::Predictor;
use crate::island::IslandScratch;
use crate::model::Pair;
use crate::queue::{QueuedEvent, Task};
use crate::tuning::impacts::{CHATTERING, FALSE_TOUCHES, RAPID_SHARE, SAME_INSTANT, WEDGED, WEDGED_ELASTIC};
use crate::tuning::tolerances::SLOP;
use crate::union_find::UnionFind;
use crate::{EventKind, Impact, Meeting};
use carom_narrowphase::pair::Closest;
use carom_solver::{Solver, Twist};
use hit::Hit;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// What resolving impacts reads and writes: it solves them, and then has the bodies look ahead again.
pub(crate) struct Impacts<'a> {
    pub predictor: Predictor<'a>,
    pub hook: Option<&'a Hook>,
    pub solver: &'a mut Solver,
    pub scratch: &'a mut IslandScratch,
    pub sets: &'a mut UnionFind,
}

impl Impacts<'_> {
    /// Resolves a touch that has come up in the queue, and every other one at the same instant.
    pub fn resolve_instant(&mut self, first: QueuedEvent) {
        let instant = first.time * (1.0 + 4.0 * f64::EPSILON) + SAME_INSTANT;
        let mut touches: SmallVec<[QueuedEvent; 4]> = smallvec![first];
        while let Some(event) = self.predictor.queue.pop_if(|event| event.task == Task::Touch && event.time <= instant)
        {
            touches.extend(self.predictor.is_valid(&event).then_some(event));
        }
        if touches.len() == 1 {
            return self.resolve(&touches);
        }
        let mut clusters = self.clusters(&touches);
        clusters.dedup_by_key(|(_, event)| event.about);
        for cluster in clusters.chunk_by(|a, b| a.0 == b.0) {
            self.resolve(&cluster.iter().map(|&(_, event)| event).collect::<SmallVec<[QueuedEvent; 4]>>());
        }
    }

    /// The touches in order of cluster. Two are in one if they share a body that yields, or an island.
    fn clusters(&mut self, touches: &[QueuedEvent]) -> Vec<(u32, QueuedEvent)> {
        let (view, mut first_at) = (self.predictor.view(), FxHashMap::default());
        self.sets.reset(touches.len());
        for (place, event) in (0..).zip(touches) {
            for body in view.model.bodies_of(event.about) {
                let state = view.state.body(body);
                if !state.trajectory.is_driven() {
                    let shared = state.index.map(|index| index.island).ok_or(body);
                    self.sets.unite(place, *first_at.entry(shared).or_insert(place));
                }
            }
        }
        let mut clusters: Vec<_> = (0..).zip(touches).map(|(place, event)| (self.sets.root(place), *event)).collect();
        clusters.sort_unstable_by_key(|(root, event)| (*root, event.about));
        clusters
    }

    /// Resolves the touches of one cluster.
    fn resolve(&mut self, touches: &[QueuedEvent]) {
        // A body that stops changes what the others meet, so they are predicted again.
        let stops = |event: &&QueuedEvent| self.predictor.is_valid(event) && self.predictor.view().stops(event.about);
        let stopping: SmallVec<[Pair; 2]> = touches.iter().filter(stops).map(|event| event.about).collect();
        if !stopping.is_empty() {
            let others = touches.iter().filter(|event| !stopping.contains(&event.about));
            others.for_each(|event| self.predictor.queue.push(*event));
            return self.stop(&stopping);
        }
        let mut hits = SmallVec::<[Hit; 1]>::new();
        for event in touches {
            let (view, pair) = (self.predictor.view(), event.about);
            if !self.predictor.is_valid(event) || view.state.passing.contains(pair) {
                continue;
            }
            let [a, b] = view.model.bodies_of(pair);
            if view.yields([a, b]) == [false; 2] {
                // One has been frozen, and the other is kinematic.
                let bodies = if view.trajectory(a).is_still() { [a, b] } else { [b, a] };
                self.predictor.state.crush(self.predictor.model, pair, bodies);
                self.predictor.predict(pair);
            } else {
                let mut hit = Hit::new(view, pair);
                if view.state.interrupt.is_due() {
                    return self.put_off(touches);
                }
                if self.is_false_touch(&hit) {
                    self.predictor.predict_parting(pair, -hit.approach);
                } else if self.ask_hook(&mut hit) {
                    self.classify(&mut hit);
                    hits.push(hit);
                }
            }
        }
        match &mut hits[..] {
            [] => {}
            [hit]
                if hit.is_lone()
                    && let Some(supports) = self.supports(hit) =>
            {
                self.resolve_lone(hit, supports)
            }
            hits => {
                let islands = self.cut_islands(hits);
                if self.predictor.state.interrupt.is_due() {
                    return self.put_off(touches);
                }
                self.resolve_cluster(hits, &islands, hits.iter().map(|hit| hit.approach).fold(0.0, f64::max));
            }
        }
    }

    /// Whether a pair that was said to touch is clearly parting. That counts as a rapid impact, so that a pair which keeps
    /// being said to goes into lasting contact in the end.
    fn is_false_touch(&mut self, hit: &Hit) -> bool {
        let Predictor { model, state, .. } = &mut self.predictor;
        let parts = hit.approach.is_finite() && -hit.approach * model.settings.substep > model.tolerance(hit.pair);
        let Some(body) = hit.bodies.into_iter().find(|&body| parts && !state.body(body).trajectory.is_driven()) else {
            return false;
        };
        let count = &mut state.body_mut(body).rapid_impacts;
        *count = count.saturating_add(1);
        *count <= FALSE_TOUCHES
    }

    /// Leaves touches to the next step, since an interrupt has cut the search for their points short.
    fn put_off(&mut self, touches: &[QueuedEvent]) {
        touches.iter().for_each(|event| self.predictor.queue.push(*event));
    }

    /// Stops the world, or freezes the bodies that are to stop on contact.
    fn stop(&mut self, pairs: &[Pair]) {
        let (view, model, now) = (self.predictor.view(), self.predictor.model, self.predictor.state.time);
        if model.settings.stop_at_contact {
            let (pair, [pose, _]) = (pairs[0], view.poses(pairs[0], now));
            let touch = |found: Closest| {
                view.touch(pair, found.pieces, pose.to_world(found.gap.on_a), pose.rotation * found.gap.normal)
            };
            self.predictor.state.journal.contact = view.closest(pair, now, f64::INFINITY).map(touch);
            return;
        }
        for collider in pairs.as_flattened().iter().map(|&collider| model.collider(collider)).filter(|each| each.stops)
        {
            self.predictor.detach(collider.body);
            self.predictor.drive(collider.body, Twist::default(), f64::INFINITY);
        }
    }

    /// Returns whether the hit goes ahead. A pair that the hook drops is let through.
    fn ask_hook(&mut self, hit: &mut Hit) -> bool {
        let Some((hook, touch)) = self.hook.and_then(|hook| Some((hook, hit.touch(self.predictor.view())?))) else {
            return true;
        };
        let answer = Meeting::ask(hook, touch, hit.bodies[1], hit.velocity(hit.fastest.1), hit.material);
        hit.material = answer.unwrap_or(hit.material);
        if answer.is_none() {
            self.predictor.state.passing.insert(hit.pair);
            self.predictor.predict(hit.pair);
        }
        answer.is_some()
    }

    /// Decides whether the pair bounces, and whether it goes into lasting contact. Without that, a bouncing body would
    /// need infinitely many events to come to rest.
    #[inline]
    fn classify(&mut self, hit: &mut Hit) {
        let (model, now) = (self.predictor.model, self.predictor.state.time);
        let (bounces, substep, tolerance) = (hit.bounces(), model.settings.substep, model.tolerance(hit.pair));
        let (mut rapid_impacts, mut in_island, mut travel) = (0, false, 0.0_f64);
        for body in hit.bodies {
            let state = self.predictor.state.body_mut(body);
            if !state.trajectory.is_driven() {
                let since = now - std::mem::replace(&mut state.last_impact, now);
                let is_rapid =
                    since < substep && (!bounces || hit.approach * since < tolerance && since < RAPID_SHARE * substep);
                travel = travel.max(hit.approach * since);
                state.rapid_impacts = if is_rapid { state.rapid_impacts.saturating_add(1) } else { 0 };
                (rapid_impacts, in_island) =
                    (rapid_impacts.max(state.rapid_impacts), in_island || state.index.is_some());
            }
        }
        let has_room = || hit.material.restitution >= 1.0 && travel > SLOP * tolerance;
        if !bounces || rapid_impacts > WEDGED && (rapid_impacts > WEDGED_ELASTIC || !has_room()) {
            self.predictor.state.ledger.wedges += u64::from(bounces);
            hit.material.restitution = 0.0;
            let slow = hit.approach <= model.settings.bounce_threshold;
            hit.lasting = in_island || (slow || rapid_impacts > CHATTERING) && !self.lands(hit, rapid_impacts);
        } else if hit.manifolds.len() > 1 || hit.manifolds[0].points.len() > 1 {
            hit.keep_closing();
        }
    }

    /// Whether a ball in flight comes down to stay on a level plane.
    fn lands(&self, hit: &Hit, rapid_impacts: u32) -> bool {
        let view = self.predictor.view();
        let flying = view.trajectory(hit.bodies[1]).support().is_none();
        flying && rapid_impacts <= 2 * WEDGED && view.support(hit.pair).is_some()
    }

    #[inline]
    fn report(&mut self, hit: &Hit, impulse: f64) {
        let model = self.predictor.model;
        if hit.approach > model.settings.bounce_threshold
            && let Some(touch) = hit.touch(self.predictor.view())
        {
            let impact = Impact { touch, speed: hit.approach, impulse };
            self.predictor.state.report(model, touch.a.index, EventKind::Impact(impact));
        }
    }
}
