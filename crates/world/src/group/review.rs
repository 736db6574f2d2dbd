//! What a group learns from its substeps: who is idle, who is calm, and which parts can sleep or go their own way.

use super::link::{Build, Link, Role};
use super::patches::Hold;
use super::{Group, Member};
use crate::World;
use crate::cast::Stage;
use crate::course::{Course, Regime, with_twist};
use crate::rolling::Footing;
use carom_solver::Twist;

/// A body rests once it has stayed for this many seconds within `CALM_DRIFT` of its grain, and 2 mm at most.
const CALM_TIME: f64 = 0.5;
const CALM_DRIFT: f64 = 0.1;
/// Seconds between searches for islands.
const REVIEW_EVERY: f64 = 0.1;

impl World {
    /// Notes what a substep that stands has shown about each member, and about the pace. Lists the links that
    /// weren't solved, and that may meet or part in it.
    pub(super) fn take_stock(&mut self, group: u32, attempts: u32, watched: &mut Vec<u32>) {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let (crowd, length) = (entry.is_crowd(), entry.span[1] - entry.span[0]);
        for member in &mut entry.members {
            (member.idle, member.footing, member.grounds) = (member.idle.saturating_add(1), None, [None; 2]);
            member.tension = 0.0;
        }
        let (mut rate, mut concave) = (0.0, 0);
        entry.carrier = None;
        watched.clear();
        for index in 0..entry.links.len() {
            let link = &mut entry.links[index];
            if link.is_solved() {
                if std::mem::take(&mut link.struck) {
                    entry.impacts.extend(link.impact(stage, &self.scratch.solver, length));
                }
                rate = f64::max(
                    rate,
                    if link.build == Build::Plane { 0.0 } else { link.travel / f64::from(link.foresight) },
                );
                concave += usize::from(link.build == Build::Concave);
                if link.build == Build::Concave && link.loaded {
                    link.add_tension(stage, &mut entry.members);
                }
                if link.loaded || crowd {
                    entry.note_support(stage, index);
                }
            } else if link.role != Role::Engaged
                && (link.clear - link.travel <= link.terms.rest + link.terms.slop()
                    || stage.cast.passing.contains(&link.pair))
            {
                watched.push(index as u32);
            }
        }
        // Two bodies make one impact, however many of their parts meet.
        entry.impacts.sort_unstable_by_key(|impact| {
            ([impact.touch.a, impact.touch.b], impact.touch.parts, impact.speed.to_bits())
        });
        entry.impacts.dedup_by(|part, whole| {
            let same = [part.touch.a, part.touch.b] == [whole.touch.a, whole.touch.b];
            whole.impulse += if same { part.impulse } else { 0.0 };
            same
        });
        entry.pace.rate = (rate / length).max(0.5 * entry.pace.rate);
        entry.pace.grain = if concave >= 16 { 16 } else { 256 };
        entry.pace.note(attempts > 2 || crowd && entry.cuts > 0, crowd);
        self.note_drift(group, length);
    }

    fn note_drift(&mut self, group: u32, length: f64) {
        let (now, carrier) = (self.cast.time, self.groups[group].carrier.map(|body| self.stage().course(body).motion));
        for slot in 0..self.groups[group].members.len() {
            let member = &mut self.groups[group].members[slot];
            let (body, live, rigid) = (member.body, self.cast.body(member.body), self.model.body(member.body));
            let motion = &live.course.motion;
            let mut twist = Twist { velocity: motion.velocity_at(now + 0.5 * length), spin: motion.spin };
            if let Some(carrier) = &carrier {
                twist = twist
                    .plus(-1.0, &Twist { velocity: carrier.point_velocity(motion.position, now), spin: carrier.spin });
            }
            member.drift = member.drift.plus(length, &twist);
            let size = |twist: &Twist| twist.velocity.norm() + twist.spin.norm() * rigid.reach;
            if size(&member.drift) > (CALM_DRIFT * rigid.grain).min(2e-3) {
                (member.drift, member.calm_since) = (Twist::default(), now + length);
                self.set_resting(body, false);
            }
        }
    }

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
        let near = self.groups[group].links.iter().filter(|link| link.is_near());
        near.filter_map(|link| self.slots_in(group, link)).for_each(|[a, b]| sets.unite(a, b));
        self.find_calm(group, &mut sets, &mut calm);

        for slot in 0..count {
            let (entry, rests) = (&self.groups[group], calm[sets.root(slot) as usize]);
            self.set_resting(entry.members[slot as usize].body, rests && entry.carrier.is_none());
        }
        calm.iter_mut().for_each(|sleeps| *sleeps &= self.model.settings.sleep);
        for [a, b] in self.groups[group].links.iter().filter_map(|link| self.slots_in(group, link)) {
            if !calm[sets.root(a) as usize] && !calm[sets.root(b) as usize] {
                sets.unite(a, b);
            }
        }
        let whole = !calm[0] && (0..count).all(|slot| sets.root(slot) == 0);
        if !whole {
            self.split(group, &mut sets, &calm);
        }
        (self.scratch.sets, self.scratch.calm) = (sets, calm);
        whole
    }

    fn slot_in(&self, group: u32, body: u32) -> Option<u32> {
        self.cast.body(body).seat.filter(|seat| seat.group == group).map(|seat| seat.slot)
    }

    fn slots_in(&self, group: u32, link: &Link) -> Option<[u32; 2]> {
        Some([self.slot_in(group, link.bodies[0])?, self.slot_in(group, link.bodies[1])?])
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
            entry.strays = old.strays;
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

impl Group {
    /// Notes what one link's holds do for its members.
    #[inline]
    fn note_support(&mut self, stage: Stage, link: usize) {
        let (link, count) = (&self.links[link], self.members.len() as u32);
        let Some(outside) = link.slots.iter().position(|&slot| slot >= count) else {
            return link.slots.iter().for_each(|&slot| self.members[slot as usize].idle = 0);
        };
        let (member, driven): (&mut Member, _) =
            (&mut self.members[link.slots[1 - outside] as usize], link.bodies[outside]);
        // The link's own bound on the gap may have aged by more than this.
        let is_settled = |footing: &Footing| {
            let plane = stage.model.collider(footing.plane).motion(&stage.course(driven).motion);
            let (ball, surface) = (stage.course(member.body).motion.position, plane.pose_at(plane.start).position);
            (footing.normal.dot(&(ball - surface)) - stage.model.body(member.body).reach).abs()
                <= 2.0 * link.terms.slop()
        };
        let may_stand = link.build == Build::Plane && link.loaded && member.footing.is_none();
        match may_stand.then(|| stage.footing(link.pair)).flatten().filter(is_settled) {
            Some(footing) => member.footing = Some(footing),
            None => member.idle = 0,
        }
        if link.loaded && !stage.course(driven).motion.is_still() {
            self.carrier.get_or_insert(driven);
        }
        for hold in link.holds().iter().filter(|hold| link.build != Build::Plane && hold.forces.total() > 0.0) {
            let normal = stage.motions(link.pair)[0].rotation_at(stage.cast.time) * hold.patch.normal;
            let ground = if outside == 0 { normal } else { -normal };
            let place = member.grounds.iter_mut().find(|other| other.is_none_or(|other| other.dot(&ground) > 0.999));
            place.into_iter().for_each(|place| *place = Some(ground));
        }
    }
}

impl Link {
    /// Adds what its forces do to stretch its members.
    fn add_tension(&self, stage: Stage, members: &mut [Member]) {
        let [first, second] = stage.poses(self.pair, stage.cast.time);
        let centers = self.bodies.map(|body| stage.course(body).motion.position);
        let mut tensions = [0.0; 2];
        for Hold { patch, forces } in self.holds() {
            let normal = first.rotation * patch.normal;
            for (point, force) in patch.points.iter().zip(forces.normal).filter(|(_, force)| *force > 0.0) {
                let point = second.to_world(point.on_b);
                tensions[0] -= force * normal.dot(&(point - centers[0]));
                tensions[1] += force * normal.dot(&(point - centers[1]));
            }
        }
        for (slot, tension) in self.slots.into_iter().zip(tensions) {
            members.get_mut(slot as usize).into_iter().for_each(|member| member.tension += tension);
        }
    }
}
