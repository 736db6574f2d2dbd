//! How bodies join islands and leave them, and how islands merge, wake and are cut short.

use super::passes::each_body;
use super::{Islands, Member};
use crate::contact::{ContactPair, Role};
use crate::model::{Model, Pair};
use crate::queue::{EventQueue, QueuedEvent, Task};
use crate::state::{DeferredImpact, IslandIndex, State, Trajectory};
use crate::{BodyId, EventKind, Kind};
use carom_broadphase::SweepAndPrune;
use carom_solver::Twist;

/// What a change of membership reads and writes. It moves no box and predicts nothing.
pub(crate) struct Membership<'a> {
    pub model: &'a Model,
    pub state: &'a mut State,
    pub islands: &'a mut Islands,
    pub queue: &'a mut EventQueue,
}

impl Membership<'_> {
    /// Ends an island's substep, or its sleep, now. It takes its next substep at this same instant.
    pub fn cut(&mut self, index: u32) {
        let (now, island) = (self.state.time, &mut self.islands[index]);
        let [from, until] = std::mem::replace(&mut island.span, [now; 2]);
        let slept = std::mem::take(&mut island.asleep);
        if from == until && !slept {
            return;
        }
        island.cuts = if now == until { 0 } else { island.cuts + 1 };
        if now == until {
            island.forced.clear();
        } else if !slept {
            island.control.count_cut(island.members.len(), island.members.len());
        }
        if until > from {
            self.state.ledger.add(&std::mem::take(&mut island.entry), ((now - from) / (until - from)).min(1.0));
        }
        if slept {
            self.wake(index);
        }
        self.end_trajectories(index);
        if now > from {
            self.report_impacts(index);
        }
        self.schedule(index);
    }

    fn wake(&mut self, index: u32) {
        let (now, island) = (self.state.time, &mut self.islands[index]);
        // Nothing has counted the travel of what the island leans on while it slept.
        let is_kinematic = |body: &u32| self.model.body(*body).definition.kind == Kind::Kinematic;
        for pair in &mut island.pairs {
            if island.carrier.is_some() || pair.bodies.iter().any(is_kinematic) {
                pair.travel = f64::INFINITY;
            }
        }
        for member in &mut island.members {
            (member.boxed, member.calm_since, member.drift) = (false, now, Twist::default());
            self.state.set_resting(self.model, member.body, false);
            if island.carrier.is_some() {
                let (own, properties) = (self.state.body(member.body), self.model.body(member.body));
                self.state.ledger.driven +=
                    own.energy(properties, now) - own.energy(properties, own.trajectory.motion.start);
            }
        }
    }

    /// Has every member wait, where it is now, for the next substep.
    fn end_trajectories(&mut self, island: u32) {
        let (model, members) = (self.model, &self.islands[island].members);
        let State { time: now, ref mut bodies, ref mut history, ref mut journal, .. } = *self.state;
        for member in members.iter().take_while(|_| model.settings.history) {
            history.record(member.body, &bodies[member.body as usize].trajectory);
        }
        let overflowed = each_body(bodies, (island, members), |body, _, state, overflowed: &mut Option<u32>| {
            let properties = model.body(body);
            if !state.set_trajectory(properties, Trajectory::waiting(state.trajectory.instant(properties, now)), now) {
                *overflowed = Some(body).max(*overflowed);
            }
        });
        journal.overflowed = overflowed.or(journal.overflowed);
    }

    fn report_impacts(&mut self, island: u32) {
        let exists = |id: BodyId| self.model.id(id.index) == id;
        for DeferredImpact(impact) in self.islands[island].impacts.drain(..) {
            if exists(impact.touch.a) && exists(impact.touch.b) {
                self.state.report(self.model, impact.touch.a.index, EventKind::Impact(impact));
            }
        }
    }

    /// Queues an island's next substep, and voids any that was queued before.
    pub fn schedule(&mut self, index: u32) {
        let island = &mut self.islands[index];
        island.version = island.version.wrapping_add(1);
        let (time, versions) = (island.span[1], [island.version; 2]);
        self.queue.push(QueuedEvent { time, task: Task::Substep, about: [index; 2], versions });
    }

    /// Puts a pair that is in lasting contact into one island.
    pub fn join(&mut self, pair: Pair) {
        let mut joined = None;
        for body in self.model.bodies_of(pair) {
            if !self.state.body(body).trajectory.is_driven() {
                joined = Some(self.add_member(joined, body));
                if let Some(IslandIndex { island, slot }) = self.state.body(body).index {
                    self.islands[island].members[slot as usize].idle = 0;
                }
            }
        }
        joined.into_iter().for_each(|island| _ = self.islands[island].forced.insert(pair));
    }

    /// Puts the bodies of a mechanism, or one other that has no closed form, into one island, and has that resolve its joints.
    pub fn tie(&mut self, bodies: &[u32]) {
        let island = bodies.iter().fold(None, |island, &body| Some(self.add_member(island, body)));
        bodies.iter().for_each(|&body| self.rouse(body));
        island.into_iter().for_each(|island| self.islands[island].jolted = !self.model.joints.is_empty());
    }

    /// [Disturbs](Self::disturb) a body, if it is a member, for an edit. However many of those there are, the island isn't busy.
    pub fn rouse(&mut self, body: u32) {
        if let Some(index) = self.state.body(body).index {
            let island = &self.islands[index.island];
            let before = (island.cuts, island.control);
            self.disturb(index);
            let island = &mut self.islands[index.island];
            (island.cuts, island.control) = before;
        }
    }

    /// Brings a body, and any island that it is in, into `island`, which must be waiting. Returns where they all are.
    pub fn add_member(&mut self, island: Option<u32>, body: u32) -> u32 {
        if let Some(IslandIndex { island: own, .. }) = self.state.body(body).index {
            self.cut(own);
            return island.filter(|&island| island != own).map_or(own, |island| self.merge(island, own));
        }
        let island = island.unwrap_or_else(|| {
            let island = self.islands.create(self.state.time);
            self.schedule(island);
            island
        });
        self.state.set_trajectory(self.model, body, Trajectory::waiting(self.state.view(self.model).instant(body)));
        self.state.set_resting(self.model, body, false);
        self.push_member(island, Member { body, calm_since: self.state.time, ..Member::default() });
        island
    }

    pub fn push_member(&mut self, island: u32, member: Member) {
        let members = &mut self.islands[island].members;
        self.state.body_mut(member.body).index = Some(IslandIndex { island, slot: members.len() as u32 });
        members.push(member);
    }

    /// The island's last member takes its slot. Its pairs stay.
    pub fn remove_member(&mut self, IslandIndex { island, slot }: IslandIndex) -> Member {
        let members = &mut self.islands[island].members;
        let member = members.swap_remove(slot as usize);
        self.state.body_mut(member.body).index = None;
        if let Some(moved) = members.get(slot as usize) {
            self.state.body_mut(moved.body).index = Some(IslandIndex { island, slot });
        }
        member
    }

    /// Frees an island's place if it has no members left, and returns whether it did.
    pub fn dissolve_if_empty(&mut self, island: u32) -> bool {
        let empty = self.islands[island].members.is_empty();
        if empty {
            self.islands.take(island);
        }
        empty
    }

    fn merge(&mut self, a: u32, b: u32) -> u32 {
        let (larger, smaller) =
            if self.islands[a].members.len() >= self.islands[b].members.len() { (a, b) } else { (b, a) };
        self.islands.purge(larger);
        self.islands.purge(smaller);
        let smaller = self.islands.take(smaller);
        smaller.members.into_iter().for_each(|member| self.push_member(larger, member));
        let island = &mut self.islands[larger];
        island.unsorted += smaller.pairs.len();
        for pair in smaller.pairs.into_iter().filter(|pair| island.paired.insert(pair.colliders)) {
            let material = island.materials.place(self.model, pair.colliders);
            island.pairs.push(ContactPair { role: Role::New, material, ..pair });
        }
        island.forced.extend(smaller.forced);
        island.impacts.extend(smaller.impacts);
        island.control.take_in(&smaller.control);
        island.account.take_in(&smaller.account);
        (island.cuts, island.jolted) = (island.cuts.max(smaller.cuts), island.jolted || smaller.jolted);
        island.moved_boxes += smaller.moved_boxes;
        larger
    }

    /// Frees a body of its island and of all its pairs, and wakes the bodies that it touched. It must be given a new
    /// trajectory next. The cost follows the number of its neighbours, once their islands have been cut.
    pub fn detach(&mut self, broadphase: &SweepAndPrune, body: u32) {
        let (own_colliders, mut found) = (&self.model.body(body).colliders, Vec::new());
        for &own in own_colliders {
            broadphase.overlapping(broadphase.bounds(own), &mut found);
            for &other in &found {
                let (view, pair) = (self.state.view(self.model), self.model.pair(own, other));
                if let Some(index) = self.state.body(self.model.collider(other).body).index
                    && self.islands.has_pair(index.island, pair)
                    && view.closest(pair, self.state.time, self.model.tolerance(pair)).is_some()
                {
                    self.disturb(index);
                }
            }
        }
        self.islands.detach(own_colliders);
        if let Some(index) = self.state.body(body).index {
            self.cut(index.island);
            self.remove_member(index);
            self.dissolve_if_empty(index.island);
        }
    }

    /// Cuts a member's island because of something that its substeps couldn't show. That the member was idle or calm in
    /// those no longer counts.
    pub fn disturb(&mut self, IslandIndex { island, slot }: IslandIndex) {
        self.cut(island);
        let member = &mut self.islands[island].members[slot as usize];
        (member.idle, member.support, member.calm_since, member.drift) = (0, None, self.state.time, Twist::default());
    }

    /// Disturbs the members that are joined to, or in contact with, a driven body whose trajectory is about to change.
    pub fn disturb_around(&mut self, broadphase: &SweepAndPrune, body: u32) {
        for (_, joint) in self.model.whole_joints(body) {
            for index in joint.bodies.map(|link| self.state.body(link?).index).into_iter().flatten() {
                self.disturb(index);
                self.islands[index.island].jolted = true;
            }
        }
        let (mut islands, mut found) = (Vec::new(), Vec::new());
        for &collider in &self.model.body(body).colliders {
            broadphase.overlapping(broadphase.bounds(collider), &mut found);
            let island_of = |&other: &u32| Some(self.state.body(self.model.collider(other).body).index?.island);
            islands.extend(found.iter().filter_map(island_of));
        }
        islands.sort_unstable();
        islands.dedup();
        for island in islands {
            for place in 0..self.islands[island].pairs.len() {
                let pair = &self.islands[island].pairs[place];
                if pair.has_manifolds() && pair.bodies.contains(&body) {
                    let slots = pair.bodies.map(|body| self.state.body(body).slot_in(island));
                    slots.into_iter().flatten().for_each(|slot| self.disturb(IslandIndex { island, slot }));
                }
            }
        }
    }

    /// Tells an island that `outsider`'s boxes have reached it, if the pair's other body is in one that is awake.
    /// Returns whether the island sees to the pair from now to the end of its substep.
    #[inline]
    pub fn hand_to_island(&mut self, pair: Pair, outsider: u32) -> bool {
        let [a, b] = self.model.bodies_of(pair);
        let other = self.state.body(if a == outsider { b } else { a });
        let Some(IslandIndex { island, .. }) = other.index.filter(|_| other.trajectory.is_solved()) else {
            return false;
        };
        let (known, trajectory) =
            (!self.islands.add_pair(self.model, island, pair), &self.state.body(outsider).trajectory);
        match (trajectory.is_driven(), trajectory.motion.start == self.state.time) {
            (true, true) => self.cut(island),
            (driven, _) => return driven && known,
        }
        true
    }
}

/// The bodies of an island by slot, which is far quicker to read than each body's own index is.
pub(crate) struct MemberIndex<'a> {
    island: u32,
    bodies: &'a [u32],
}

impl<'a> MemberIndex<'a> {
    /// `bodies` is working memory.
    pub fn new(island: u32, members: &[Member], bodies: &'a mut Vec<u32>) -> Self {
        bodies.clear();
        bodies.extend(members.iter().map(|member| member.body));
        Self { island, bodies }
    }

    /// The slot of one of a pair's bodies, if that is a member.
    #[inline]
    pub fn slot(&self, state: &State, pair: &ContactPair, side: usize) -> Option<u32> {
        if self.bodies.get(pair.slots[side] as usize) == Some(&pair.bodies[side]) {
            return Some(pair.slots[side]);
        }
        state.body(pair.bodies[side]).slot_in(self.island)
    }
}
