//! Which contact pairs there are: one is made when two boxes begin to overlap, and dropped some time after they part.
//!
//! The pairs of a body that is removed or teleported are not searched for, since that would take time in the size of
//! the islands round it. The body is stamped as detached, and each island drops such pairs before it next uses its own.

use super::{Island, IslandScratch, Islands, Member};
use crate::Aabb;
use crate::contact::{ContactPair, OUTSIDE, Role};
use crate::model::{Model, Pair, Relation};
use crate::state::View;
use crate::tuning::islands::BOX_SPARE;
use carom_broadphase::SweepAndPrune;
use rustc_hash::FxHashSet;

/// Whether either collider has been detached since the count of detachments was `count`.
fn is_detached_since(detached_at: &[u32], colliders: Pair, count: u32) -> bool {
    colliders.iter().any(|&collider| detached_at.get(collider as usize).is_some_and(|&at| at > count))
}

impl Islands {
    /// Gives an island a contact pair, unless it has that already. Returns whether it is new.
    pub fn add_pair(&mut self, model: &Model, island: u32, colliders: Pair) -> bool {
        if self.has_pair(island, colliders) {
            return false;
        }
        self.purge(island);
        let island = &mut self[island];
        island.paired.insert(colliders);
        island.unsorted += 1;
        island.pairs.push(ContactPair::new(model, colliders, &mut island.materials));
        true
    }

    pub fn has_pair(&self, island: u32, colliders: Pair) -> bool {
        self[island].paired.contains(&colliders)
            && !is_detached_since(&self.detached_at, colliders, self[island].purged_at)
    }

    /// Drops those of an island's pairs that are `unwanted`.
    pub fn remove_pairs(&mut self, island: u32, unwanted: impl FnMut(&ContactPair) -> bool) {
        self.purge(island);
        self[island].drop_pairs(unwanted);
    }

    /// Makes every pair of these colliders stale.
    pub(super) fn detach(&mut self, colliders: &[u32]) {
        self.detachments += 1;
        for &collider in colliders {
            self.detached_at.resize(self.detached_at.len().max(collider as usize + 1), 0);
            self.detached_at[collider as usize] = self.detachments;
        }
    }

    /// Drops an island's stale pairs. It costs nothing unless a body has been detached since the last time.
    #[inline]
    pub fn purge(&mut self, island: u32) {
        let island = &mut self.slots[island as usize];
        let since = std::mem::replace(&mut island.purged_at, self.detachments);
        if since != self.detachments {
            island.drop_pairs(|pair| is_detached_since(&self.detached_at, pair.colliders, since));
        }
    }

    /// An island's pairs, without the stale ones.
    pub fn current_pairs<'a>(&'a self, island: &'a Island) -> impl Iterator<Item = &'a ContactPair> {
        island.pairs.iter().filter(|pair| !is_detached_since(&self.detached_at, pair.colliders, island.purged_at))
    }

    /// The pairs that began overlapping, and are still being eased apart.
    pub fn easing(&self) -> FxHashSet<Pair> {
        let is_easing = |pair: &&ContactPair| pair.cache.as_ref().is_some_and(|cache| cache.initial_overlap > 0.0);
        let measured = self.slots.iter().flat_map(|island| &island.pairs).filter(is_easing).map(|pair| pair.colliders);
        // An island that has yet to take its first substep hasn't measured them.
        let unmeasured = self.slots.iter().filter(|island| island.length() == 0.0).flat_map(|island| &island.forced);
        measured.chain(unmeasured.copied()).collect()
    }

    /// Restores the index of pairs, which a snapshot leaves out.
    pub fn reindex(&mut self) {
        for island in &mut self.slots {
            island.paired = island.pairs.iter().map(|pair| pair.colliders).collect();
        }
    }

    /// Drops the pairs that the narrowphase update has marked as dead, and lists the bodies that it has marked to join.
    pub fn settle_marked_pairs(&mut self, island: u32, scratch: &mut IslandScratch, joining: &mut Vec<u32>) {
        let (Island { pairs, paired, .. }, notes) = (&mut self[island], &mut scratch.notes);
        for index in (0..notes.len()).rev() {
            if !notes[index].marked {
                continue;
            }
            let pair = &pairs[index];
            if pair.role == Role::Dead {
                paired.remove(&pairs.swap_remove(index).colliders);
                notes.swap_remove(index);
            } else {
                joining.push(pair.bodies[usize::from(pair.slots[1] == OUTSIDE)]);
            }
        }
    }

    /// Makes a member's boxes hold its motion up to `until`, and pairs it with whatever they newly reach. `found` is
    /// working memory.
    #[inline]
    pub fn cover(
        &mut self,
        view: View,
        (broadphase, found): (&mut SweepAndPrune, &mut Vec<u32>),
        (island, slot): (u32, usize),
        until: f64,
    ) {
        let member = &mut self[island].members[slot];
        let (body, boxed, now) = (member.body, std::mem::replace(&mut member.boxed, true), view.state.time);
        let (properties, motion) = (view.model.body(body), &view.trajectory(body).motion);
        for &own in &properties.colliders {
            let collider = view.model.collider(own);
            let needed = collider.swept_bounds(motion, now, until).grown(properties.skin);
            if boxed && broadphase.bounds(own).contains(&needed) {
                continue;
            }
            // With room to spare, the box lasts for several substeps.
            let (spare, ahead) =
                (needed.grown(BOX_SPARE * collider.speculative_distance), motion.velocity * (until - now));
            let (before, bounds) =
                (*broadphase.bounds(own), spare.union(&Aabb { min: spare.min + ahead, max: spare.max + ahead }));
            broadphase.set(own, &bounds);
            self[island].moved_boxes += 1;
            broadphase.overlapping(&bounds, found);
            // Whatever overlapped the box before is paired already.
            found.retain(|&other| !boxed || !before.overlaps(broadphase.bounds(other)));
            found.iter().for_each(|&other| self.pair_with(view, island, own, other));
        }
    }

    /// Pairs a member's collider with one that its box has reached. If that is in another island that is awake, each of
    /// the two predicts the pair whenever it takes a substep.
    fn pair_with(&mut self, view: View, island: u32, own: u32, other: u32) {
        let (colliders, state) = (view.model.pair(own, other), view.state.body(view.model.collider(other).body));
        if view.model.relation(colliders) != Relation::None {
            self.add_pair(view.model, island, colliders);
            if let Some(index) = state.index.filter(|index| index.island != island && state.trajectory.is_solved()) {
                self.add_pair(view.model, index.island, colliders);
            }
        }
    }
}

impl Island {
    fn drop_pairs(&mut self, mut unwanted: impl FnMut(&ContactPair) -> bool) {
        let mut index = 0;
        while let Some(pair) = self.pairs.get(index) {
            if unwanted(pair) {
                self.paired.remove(&self.pairs.swap_remove(index).colliders);
            } else {
                index += 1;
            }
        }
    }
}

impl Member {
    /// Whether its boxes already hold its motion up to `until`.
    #[inline]
    pub fn is_covered(&self, view: View, broadphase: &SweepAndPrune, until: f64) -> bool {
        let (properties, motion) = (view.model.body(self.body), &view.trajectory(self.body).motion);
        let needed =
            |own: u32| view.model.collider(own).swept_bounds(motion, view.state.time, until).grown(properties.skin);
        self.boxed && properties.colliders.iter().all(|&own| broadphase.bounds(own).contains(&needed(own)))
    }
}
