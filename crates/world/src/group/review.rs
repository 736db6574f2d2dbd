//! Which parts of a group can sleep, or go their own way.

use super::link::Link;
use super::membership::Roll;
use crate::World;
use crate::course::{Course, Regime, with_twist};
use carom_solver::Twist;

/// A body rests once it has stayed for this many seconds within `CALM_DRIFT` of its grain, and 2 mm at most.
const CALM_TIME: f64 = 0.5;
pub(super) const CALM_DRIFT: f64 = 0.1;
/// Seconds between searches for islands.
const REVIEW_EVERY: f64 = 0.1;

impl World {
    /// Every so often, puts calm islands to sleep and parts the rest where their boxes don't overlap. Returns whether
    /// the group goes on under its own number.
    pub(super) fn review(&mut self, group: u32) -> bool {
        if self.cast.time < self.groups[group].next_review || !self.groups[group].neighbours.is_empty() {
            return true;
        }
        self.groups[group].next_review = self.cast.time + REVIEW_EVERY;
        let (mut sets, mut calm) = (std::mem::take(&mut self.scratch.sets), std::mem::take(&mut self.scratch.calm));
        let count = self.groups[group].members.len() as u32;
        sets.reset(count as usize);
        let (mut bodies, mut apart) = (std::mem::take(&mut self.scratch.roll), std::mem::take(&mut self.scratch.apart));
        let roll = Roll::call(group, &self.groups[group].members, &mut bodies);
        for link in &self.groups[group].links {
            match [roll.slot(&self.cast, link, 0), roll.slot(&self.cast, link, 1)] {
                [Some(a), Some(b)] if link.is_near() => sets.unite(a, b),
                [Some(a), Some(b)] => apart.push([a, b]),
                _ => {}
            }
        }
        self.find_calm(group, &mut sets, &mut calm);

        for slot in 0..count {
            let (entry, rests) = (&self.groups[group], calm[sets.root(slot) as usize]);
            self.set_resting(entry.members[slot as usize].body, rests && entry.carrier.is_none());
        }
        calm.iter_mut().for_each(|sleeps| *sleeps &= self.model.settings.sleep);
        for [a, b] in apart.drain(..) {
            if !calm[sets.root(a) as usize] && !calm[sets.root(b) as usize] {
                sets.unite(a, b);
            }
        }
        let whole = !calm[0] && (0..count).all(|slot| sets.root(slot) == 0);
        if !whole {
            self.split(group, &mut sets, &calm);
        }
        (self.scratch.sets, self.scratch.calm, self.scratch.roll, self.scratch.apart) = (sets, calm, bodies, apart);
        whole
    }

    fn slot_in(&self, group: u32, body: u32) -> Option<u32> {
        self.cast.body(body).seat.filter(|seat| seat.group == group).map(|seat| seat.slot)
    }

    /// Says for each island, at its first slot, whether it is at rest or steadily carried.
    fn find_calm(&self, group: u32, sets: &mut crate::sets::Sets, calm: &mut Vec<bool>) {
        let (entry, stage) = (&self.groups[group], self.stage());
        let steady = entry.carrier.is_none_or(|body| stage.course(body).motion.spin.cross(&stage.up()).norm() < 1e-12);
        calm.clear();
        calm.resize(entry.members.len(), steady);
        for (slot, member) in (0..).zip(&entry.members) {
            // A body that glides at a steady speed is slow, not calm.
            let (lasted, drift) = (self.cast.time - member.calm_since, member.drift.velocity);
            let unsteadiness = (stage.course(member.body).motion.velocity * lasted - drift).norm();
            let glides = drift.norm() > 0.01 * CALM_DRIFT * stage.model.body(member.body).grain
                && unsteadiness < 0.01 * drift.norm();
            calm[sets.root(slot) as usize] &= lasted >= CALM_TIME && !glides;
        }
        // What is carried along something else must stay awake, to notice where that ends.
        for link in entry.links.iter().filter(|link| link.is_near() && entry.carrier.is_some()) {
            if let [Some(slot), None] | [None, Some(slot)] = link.bodies.map(|body| self.slot_in(group, body)) {
                calm[sets.root(slot) as usize] &= link.bodies.iter().any(|&body| Some(body) == entry.carrier);
            }
        }
    }

    /// Makes a group of each set. Those that stay awake take their substeps at this same instant.
    fn split(&mut self, group: u32, sets: &mut crate::sets::Sets, sleeps: &[bool]) {
        let (mut old, now) = (self.groups.take(group), self.cast.time);
        let mut homes: Vec<u32> = Vec::with_capacity(old.members.len());
        for (slot, member) in (0..).zip(old.members) {
            let root = sets.root(slot) as usize;
            let home = homes.get(root).copied().unwrap_or_else(|| self.groups.create(now));
            let entry = &mut self.groups[home];
            (entry.asleep, entry.pace, entry.carrier, entry.next_review) =
                (sleeps[root], old.pace, old.carrier, old.next_review);
            entry.laws.clone_from(&old.laws);
            (entry.strays, entry.reboxed) = (old.strays, old.reboxed);
            homes.push(home);
            self.seat(home, member);
        }
        homes.sort_unstable();
        homes.dedup();
        // The largest part keeps the list of links, so that a crowd isn't copied whenever a few bodies leave it.
        let heir = homes.iter().copied().max_by_key(|&home| self.groups[home].members.len()).unwrap_or(group);
        old.links.retain_mut(|link| {
            let home = self.home_of(link, &homes);
            match home {
                Some(home) if home == heir => {}
                Some(home) => self.groups[home].links.push(Link { closeness: link.closeness.take(), ..*link }),
                None => _ = self.groups.linked.remove(&link.pair),
            }
            home == Some(heir)
        });
        self.groups[heir].links = old.links;
        let (asleep, awake): (Vec<u32>, Vec<u32>) = homes.into_iter().partition(|&home| self.groups[home].asleep);
        awake.into_iter().for_each(|home| self.schedule(home));
        let sleepers: Vec<u32> =
            asleep.iter().flat_map(|&home| &self.groups[home].members).map(|member| member.body).collect();
        sleepers.iter().for_each(|&body| self.put_to_sleep(body, old.carrier));
        sleepers.into_iter().for_each(|body| self.look_ahead(body));
    }

    /// Which of the groups that a split has made takes a link. They are in order.
    fn home_of(&self, link: &Link, homes: &[u32]) -> Option<u32> {
        let group_of =
            |body: u32| Some(self.cast.body(body).seat?.group).filter(|group| homes.binary_search(group).is_ok());
        let ends = link.bodies.map(group_of);
        let awake = ends.into_iter().flatten().find(|&home| !self.groups[home].asleep);
        // A sleeping group keeps only its own contacts, and those with what it leans on.
        let own = || ends[0] == ends[1] || link.bodies.iter().any(|&body| self.stage().course(body).is_driven());
        awake.or_else(|| ends[0].or(ends[1]).filter(|_| own()))
    }

    pub(super) fn put_to_sleep(&mut self, body: u32, carrier: Option<u32>) {
        let (instant, now) = (self.stage().instant(body), self.cast.time);
        let carried = carrier.map(|carrier| self.stage().course(carrier).motion.carrying(instant.pose_at(now), now));
        let motion = carried.unwrap_or(with_twist(&instant, Twist::default()));
        self.set_course(body, Course { motion, regime: Regime::Asleep { carrier } });
    }
}
