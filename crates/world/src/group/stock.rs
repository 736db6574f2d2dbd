//! What a group learns from a substep that stands: its impacts, who is idle, who is calm, and how fast it should go.

use super::guard::Verdict;
use super::link::{Build, Link};
use super::membership::IDLE_SUBSTEPS;
use super::passes::{Finding, each_slot, marked};
use super::patches::Hold;
use super::review::CALM_DRIFT;
use super::{Group, Member};
use crate::World;
use crate::cast::Stage;
use crate::rolling::Footing;
use carom_geometry::Motion;
use carom_solver::Twist;

/// What a pass over the members leaves to be done.
#[derive(Default)]
struct Stirrings {
    /// Whether one that was resting has moved.
    woken: bool,
    /// Whether one may have been idle for long enough to leave.
    idlers: bool,
}

impl Finding for Stirrings {
    fn and(self, other: Self) -> Self {
        Self { woken: self.woken || other.woken, idlers: self.idlers || other.idlers }
    }
}

impl World {
    /// Notes what the substep has shown about each member, and about the pace. Lists the links that weren't solved,
    /// and that may meet or part in it.
    pub(super) fn take_stock(&mut self, group: u32, attempts: u32, verdict: &Verdict, watched: &mut Vec<u32>) {
        self.note_members(group);
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let (crowd, length) = (entry.is_crowd(), entry.span[1] - entry.span[0]);
        watched.clear();
        for index in marked(&self.scratch.notes) {
            let link = &mut entry.links[index];
            if link.is_solved() {
                if std::mem::take(&mut link.struck) {
                    entry.impacts.extend(link.impact(stage, &self.scratch.solver, length));
                }
                if link.build == Build::Concave && link.loaded {
                    link.add_tension(stage, &mut entry.members);
                }
                if link.loaded || crowd {
                    entry.note_support(stage, index);
                }
            } else if link.may_meet(stage) {
                watched.push(index as u32);
            }
        }
        entry.merge_impacts();
        entry.pace.rate = (verdict.haste / length).max(0.5 * entry.pace.rate);
        entry.pace.grain = if verdict.concave >= 16 { 16 } else { 256 };
        entry.pace.note(attempts > 2 || crowd && entry.cuts > 0, crowd);
    }

    /// Counts each member's drift, and takes it to be idle unless it is in contact with another in a crowd.
    fn note_members(&mut self, group: u32) {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let (notes, glances) = (&self.scratch.notes, &mut self.scratch.ranks.glances);
        let (count, length) = (entry.members.len() as u32, entry.span[1] - entry.span[0]);
        entry.carrier = None;
        for (link, note) in entry.links.iter().zip(notes).filter(|(_, note)| note.contacts > 0) {
            match note.slots.iter().position(|&slot| slot >= count) {
                None => note.slots.iter().for_each(|&slot| glances[slot as usize].held = true),
                Some(side) if entry.carrier.is_none() && link.loaded => {
                    entry.carrier = Some(link.bodies[side]).filter(|&body| !stage.course(body).motion.is_still());
                }
                Some(_) => {}
            }
        }
        let (crowd, carrier) = (entry.is_crowd(), entry.carrier.map(|body| &stage.course(body).motion));
        let found = each_slot((&mut entry.members, glances), 0, |_, member, glance, found: &mut Stirrings| {
            member.idle = if crowd && glance.held { 0 } else { member.idle.saturating_add(1) };
            (member.footing, member.grounds, member.tension) = (None, [None; 2], 0.0);
            found.idlers |= member.idle >= IDLE_SUBSTEPS;
            found.woken |= member.stirs(stage, carrier, length) && stage.cast.body(member.body).resting;
        });
        entry.has_idlers = found.idlers;
        for slot in (0..entry.members.len()).take_while(|_| found.woken) {
            let Member { body, calm_since, .. } = self.groups[group].members[slot];
            if calm_since == self.cast.time + length {
                self.set_resting(body, false);
            }
        }
    }
}

impl Member {
    /// Adds a substep to its drift. Returns whether that is now too far for it to be calm, and so begins anew.
    #[inline]
    fn stirs(&mut self, stage: Stage, carrier: Option<&Motion>, length: f64) -> bool {
        let (now, rigid, motion) = (stage.cast.time, stage.model.body(self.body), &stage.course(self.body).motion);
        let mut twist = Twist { velocity: motion.velocity_at(now + 0.5 * length), spin: motion.spin };
        if let Some(carrier) = carrier {
            let carried = Twist { velocity: carrier.point_velocity(motion.position, now), spin: carrier.spin };
            twist = twist.plus(-1.0, &carried);
        }
        self.drift = self.drift.plus(length, &twist);
        let stirs =
            self.drift.velocity.norm() + self.drift.spin.norm() * rigid.reach > (CALM_DRIFT * rigid.grain).min(2e-3);
        if stirs {
            (self.drift, self.calm_since) = (Twist::default(), now + length);
        }
        stirs
    }
}

impl Group {
    /// Two bodies make one impact, however many of their parts meet.
    fn merge_impacts(&mut self) {
        self.impacts.sort_unstable_by_key(|impact| {
            ([impact.touch.a, impact.touch.b], impact.touch.parts, impact.speed.to_bits())
        });
        self.impacts.dedup_by(|part, whole| {
            let same = [part.touch.a, part.touch.b] == [whole.touch.a, whole.touch.b];
            whole.impulse += if same { part.impulse } else { 0.0 };
            same
        });
    }

    /// Notes what one link's holds do for its members.
    #[inline]
    fn note_support(&mut self, stage: Stage, link: usize) {
        let (link, count, crowd) = (&self.links[link], self.members.len() as u32, self.is_crowd());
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
        // A ball that creeps about under a pile would leave it and join it again and again.
        let creeps = || {
            let step = stage.course(member.body).motion.velocity.norm() * stage.model.settings.substep;
            step <= 0.5 * stage.model.body(member.body).grain
        };
        let may_stand = link.build == Build::Plane && link.loaded && member.footing.is_none() && member.idle > 0;
        match (may_stand && !(crowd && creeps())).then(|| stage.footing(link.pair)).flatten().filter(is_settled) {
            Some(footing) => member.footing = Some(footing),
            None => member.idle = 0,
        }
        if link.build == Build::Plane {
            return;
        }
        for hold in link.holds().iter().filter(|hold| hold.forces.total() > 0.0) {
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
