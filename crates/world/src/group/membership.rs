//! How bodies join groups and leave them, and how groups merge and are cut short.

use super::Member;
use super::link::{Link, Role};
use super::passes::each_body;
use crate::agenda::{Due, Task};
use crate::cast::{Cast, Seat, Stage};
use crate::course::Course;
use crate::model::{Pair, Relation};
use crate::{Aabb, EventKind, Kind, World};
use carom_broadphase::SweepAndPrune;
use carom_geometry::Motion;
use carom_solver::Twist;

/// A member that nothing has held for this many substeps goes back to its own clock.
pub(super) const IDLE_SUBSTEPS: u8 = 2;

impl World {
    /// Has a member wait at `instant` for its group's next substep.
    #[inline]
    pub(crate) fn set_solved(&mut self, body: u32, instant: Motion) {
        self.set_course(body, Course::waiting(instant));
    }

    /// Ends a group's substep, or its sleep, now. It takes its next substep at this same instant.
    pub(crate) fn cut(&mut self, group: u32) {
        let (now, entry) = (self.cast.time, &mut self.groups[group]);
        let [from, until] = std::mem::replace(&mut entry.span, [now; 2]);
        let slept = std::mem::take(&mut entry.asleep);
        if from == until && !slept {
            return;
        }
        entry.cuts = if now == until { 0 } else { entry.cuts + 1 };
        if now == until {
            entry.forced.clear();
        }
        // Nothing has counted the travel of what a group leans on while it slept.
        let is_kinematic = |body: &u32| self.model.body(*body).traits.kind == Kind::Kinematic;
        for link in entry.links.iter_mut().take_while(|_| slept) {
            if entry.carrier.is_some() || link.bodies.iter().any(is_kinematic) {
                link.travel = f64::INFINITY;
            }
        }
        for slot in (0..entry.members.len()).take_while(|_| slept) {
            let member = &mut self.groups[group].members[slot];
            (member.boxed, member.calm_since, member.drift) = (false, now, Twist::default());
            self.set_resting(self.groups[group].members[slot].body, false);
        }
        self.have_wait(group);
        if now > from {
            let mut impacts = std::mem::take(&mut self.groups[group].impacts);
            impacts.drain(..).for_each(|impact| self.report(impact.touch.a.index, EventKind::Impact(impact)));
            self.groups[group].impacts = impacts;
        }
        self.schedule(group);
    }

    /// As [`Self::set_solved`] for every member, where it is now.
    fn have_wait(&mut self, group: u32) {
        let (model, now, members) = (&*self.model, self.cast.time, &self.groups[group].members);
        for member in members.iter().take_while(|_| model.settings.history) {
            self.history.record(member.body, &self.cast.body(member.body).course);
        }
        let overflowed =
            each_body(&mut self.cast.bodies, (group, members), |body, _, live, overflowed: &mut Option<u32>| {
                let rigid = model.body(body);
                if !live.set_course(rigid, Course::waiting(live.course.instant(rigid, now)), now) {
                    *overflowed = Some(body).max(*overflowed);
                }
            });
        self.scratch.overflowed = overflowed.or(self.scratch.overflowed);
    }

    /// Cuts a group for an impact, and finds its contacts as they are at this instant.
    pub(crate) fn interrupt(&mut self, group: u32) {
        self.cut(group);
        self.survey_now(group);
    }

    pub(super) fn schedule(&mut self, group: u32) {
        let entry = &mut self.groups[group];
        entry.version = entry.version.wrapping_add(1);
        self.agenda.push(Due {
            time: entry.span[1],
            task: Task::Substep,
            about: [group; 2],
            versions: [entry.version; 2],
        });
    }

    /// Puts a pair that is in lasting contact into one group.
    pub(crate) fn hold_together(&mut self, pair: Pair) {
        let mut group = None;
        for body in self.model.bodies_of(pair) {
            if !self.stage().course(body).is_driven() {
                group = Some(self.enlist(group, body));
                let slot = self.cast.body(body).seat.map(|seat| (seat.group, seat.slot as usize));
                slot.into_iter().for_each(|(group, slot)| self.groups[group].members[slot].idle = 0);
            }
        }
        group.into_iter().for_each(|group| self.groups[group].forced.push(pair));
    }

    /// Brings a body, and any group that it is in, into `group`, which must be waiting. Returns where they all are.
    pub(super) fn enlist(&mut self, group: Option<u32>, body: u32) -> u32 {
        if let Some(Seat { group: own, .. }) = self.cast.body(body).seat {
            self.cut(own);
            return group.filter(|&group| group != own).map_or(own, |group| self.merge(group, own));
        }
        let group = group.unwrap_or_else(|| {
            let group = self.groups.create(self.cast.time);
            self.schedule(group);
            group
        });
        self.set_solved(body, self.stage().instant(body));
        self.set_resting(body, false);
        self.seat(group, Member { body, calm_since: self.cast.time, ..Member::default() });
        group
    }

    pub(super) fn seat(&mut self, group: u32, member: Member) {
        let members = &mut self.groups[group].members;
        self.cast.body_mut(member.body).seat = Some(Seat { group, slot: members.len() as u32 });
        members.push(member);
    }

    fn unseat(&mut self, Seat { group, slot }: Seat) -> Member {
        let members = &mut self.groups[group].members;
        let member = members.swap_remove(slot as usize);
        self.cast.body_mut(member.body).seat = None;
        if let Some(moved) = members.get(slot as usize) {
            self.cast.body_mut(moved.body).seat = Some(Seat { group, slot });
        }
        member
    }

    fn merge(&mut self, a: u32, b: u32) -> u32 {
        let (larger, smaller) =
            if self.groups[a].members.len() >= self.groups[b].members.len() { (a, b) } else { (b, a) };
        let smaller = self.groups.take(smaller);
        smaller.members.into_iter().for_each(|member| self.seat(larger, member));
        let entry = &mut self.groups[larger];
        entry.strays += smaller.links.len();
        let relink = |link: Link| Link { role: Role::Fresh, law: entry.laws.place(&self.model, link.pair), ..link };
        entry.links.extend(smaller.links.into_iter().map(relink));
        entry.forced.extend(smaller.forced);
        entry.neighbours.extend(smaller.neighbours);
        entry.impacts.extend(smaller.impacts);
        entry.pace.rate = entry.pace.rate.max(smaller.pace.rate);
        entry.cuts = entry.cuts.max(smaller.cuts);
        entry.reboxed += smaller.reboxed;
        larger
    }

    /// Sends the idle members off on their own clocks. Returns whether any members are left.
    pub(super) fn release_idle(&mut self, group: u32) -> bool {
        if !std::mem::take(&mut self.groups[group].has_idlers) {
            return true;
        }
        let mut released = std::mem::take(&mut self.scratch.migrants);
        for slot in (0..self.groups[group].members.len()).rev() {
            if self.groups[group].members[slot].idle >= IDLE_SUBSTEPS {
                let Member { body, footing, .. } = self.unseat(Seat { group, slot: slot as u32 });
                self.rebound(body, self.stage().instant(body), footing);
                released.push(body);
            }
        }
        let left = released.is_empty() || self.drop_strays(group);
        released.drain(..).for_each(|body| self.look_ahead(body));
        self.scratch.migrants = released;
        left
    }

    /// Drops the links that have no member, and the group itself if it has none. Returns whether it is still there.
    fn drop_strays(&mut self, group: u32) -> bool {
        let roll = Roll::call(group, &self.groups[group].members, &mut self.scratch.roll);
        self.groups.unlink(group, |link| (0..2).all(|side| roll.slot(&self.cast, link, side).is_none()));
        let empty = self.groups[group].members.is_empty();
        if empty {
            self.groups.take(group);
        }
        !empty
    }

    /// Frees a body of every group, and wakes those that it touched. It must be given a new course next.
    pub(crate) fn detach(&mut self, body: u32) {
        if let Some(seat) = self.cast.body(body).seat {
            self.cut(seat.group);
            self.unseat(seat);
            self.drop_strays(seat.group);
        }
        for group in 0..self.groups.slots.len() as u32 {
            self.disturb_neighbours(group, body);
            self.groups.unlink(group, |link| link.bodies.contains(&body));
            self.groups[group].impacts.retain(|impact| ![impact.touch.a.index, impact.touch.b.index].contains(&body));
        }
    }

    /// Cuts a member's group because of something that its substeps couldn't show. That the member was idle or calm in
    /// those no longer counts.
    pub(crate) fn disturb(&mut self, Seat { group, slot }: Seat) {
        self.cut(group);
        let member = &mut self.groups[group].members[slot as usize];
        (member.idle, member.footing, member.calm_since, member.drift) = (0, None, self.cast.time, Twist::default());
    }

    /// Disturbs those of a group's members that are in contact with a body.
    fn disturb_neighbours(&mut self, group: u32, body: u32) {
        for index in 0..self.groups[group].links.len() {
            let link = &self.groups[group].links[index];
            if link.is_near() && link.bodies.contains(&body) {
                let seats = link.bodies.map(|body| self.cast.body(body).seat.filter(|seat| seat.group == group));
                seats.into_iter().flatten().for_each(|seat| self.disturb(seat));
            }
        }
    }

    /// Cuts the groups that are in contact with a driven body whose course is about to change.
    pub(crate) fn disturb_around(&mut self, body: u32) {
        let (mut groups, found) = (Vec::new(), &mut self.scratch.found);
        for &collider in &self.model.body(body).colliders {
            self.boxes.overlapping(self.boxes.bounds(collider), found);
            groups.extend(
                found.iter().filter_map(|&other| Some(self.cast.body(self.model.collider(other).body).seat?.group)),
            );
        }
        groups.sort_unstable();
        groups.dedup();
        for group in groups {
            self.disturb_neighbours(group, body);
        }
    }

    /// Tells a group that `outsider`'s boxes have reached it, if the pair's other body is in one that is awake.
    /// Returns whether the group sees to the pair from now to the end of its substep.
    #[inline]
    pub(crate) fn leave_to_group(&mut self, pair: Pair, outsider: u32) -> bool {
        let [a, b] = self.model.bodies_of(pair);
        let other = self.cast.body(if a == outsider { b } else { a });
        let Some(Seat { group, .. }) = other.seat.filter(|_| other.course.is_solved()) else { return false };
        let (known, course) = (!self.link(group, pair), self.stage().course(outsider));
        match (course.is_driven(), course.motion.start == self.cast.time) {
            (true, true) => self.cut(group),
            (driven, _) => return driven && known,
        }
        true
    }

    /// Returns whether the link is new.
    fn link(&mut self, group: u32, pair: Pair) -> bool {
        let new = self.groups.linked.insert(pair);
        if new {
            let entry = &mut self.groups[group];
            entry.strays += 1;
            entry.links.push(Link::new(&self.model, pair, &mut entry.laws));
        }
        new
    }

    /// Covers the members that the lineup shows to need it.
    pub(super) fn cover_outgrown(&mut self, group: u32, until: f64) {
        for slot in 0..self.scratch.ranks.glances.len() {
            if std::mem::take(&mut self.scratch.ranks.glances[slot].outgrown) {
                self.cover(group, slot, until);
            }
        }
    }

    /// Makes a member's boxes hold its motion up to `until`, and links whatever they newly reach.
    #[inline]
    pub(super) fn cover(&mut self, group: u32, slot: usize, until: f64) {
        let member = &mut self.groups[group].members[slot];
        let (body, boxed, now) = (member.body, std::mem::replace(&mut member.boxed, true), self.cast.time);
        for index in 0..self.model.body(body).colliders.len() {
            let (rigid, motion) = (self.model.body(body), &self.stage().course(body).motion);
            let (own, collider) = (rigid.colliders[index], self.model.collider(rigid.colliders[index]));
            let needed = collider.sweep(motion, now, until).grown(rigid.skin);
            if !boxed || !self.boxes.bounds(own).contains(&needed) {
                // With room to spare, the box lasts for several substeps.
                let (spare, ahead) = (needed.grown(0.05 * collider.foresight), motion.velocity * (until - now));
                let bounds = spare.union(&Aabb { min: spare.min + ahead, max: spare.max + ahead });
                let before = *self.boxes.bounds(own);
                self.boxes.set(own, &bounds);
                self.groups[group].reboxed += 1;
                self.link_overlaps(group, own, boxed.then_some(&before));
            }
        }
    }

    /// Whatever overlaps the box that the collider had `before` is linked already.
    fn link_overlaps(&mut self, group: u32, own: u32, before: Option<&Aabb>) {
        let mut found = std::mem::take(&mut self.scratch.found);
        self.boxes.overlapping(self.boxes.bounds(own), &mut found);
        found.retain(|&other| before.is_none_or(|before| !before.overlaps(self.boxes.bounds(other))));
        for &other in &found {
            let (pair, body) = (self.model.pair(own, other), self.model.collider(other).body);
            if self.model.relation(pair) != Relation::None {
                self.link(group, pair);
                let live = self.cast.body(body);
                if let Some(seat) = live.seat.filter(|seat| seat.group != group && live.course.is_solved()) {
                    self.groups[group].neighbours.push(body);
                    self.groups[seat.group].neighbours.push(self.model.collider(own).body);
                }
            }
        }
        self.scratch.found = found;
    }
}

/// The bodies of a group by slot, which is far quicker to read than their seats are.
pub(super) struct Roll<'a> {
    group: u32,
    bodies: &'a [u32],
}

impl<'a> Roll<'a> {
    pub fn call(group: u32, members: &[Member], bodies: &'a mut Vec<u32>) -> Self {
        bodies.clear();
        bodies.extend(members.iter().map(|member| member.body));
        Self { group, bodies }
    }

    /// The slot of one of a link's bodies, if that is a member.
    #[inline]
    pub fn slot(&self, cast: &Cast, link: &Link, side: usize) -> Option<u32> {
        if self.bodies.get(link.slots[side] as usize) == Some(&link.bodies[side]) {
            return Some(link.slots[side]);
        }
        cast.body(link.bodies[side]).seat.filter(|seat| seat.group == self.group).map(|seat| seat.slot)
    }
}

impl Member {
    /// Whether its boxes already hold its motion up to `until`.
    #[inline]
    pub(super) fn is_covered(&self, stage: Stage, boxes: &SweepAndPrune, until: f64) -> bool {
        let (rigid, motion) = (stage.model.body(self.body), &stage.course(self.body).motion);
        let needed = |own: u32| stage.model.collider(own).sweep(motion, stage.cast.time, until).grown(rigid.skin);
        self.boxed && rigid.colliders.iter().all(|&own| boxes.bounds(own).contains(&needed(own)))
    }
}
