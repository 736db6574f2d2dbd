//! The guard's last resort, which can't fail: bodies that would cross are moved as one.
//!
//! Such a zone keeps its momentum, unless it would cross a body that won't yield. Then it moves with that body, its
//! anchor. A zone that would need two anchors is being crushed.

use super::guard::Verdict;
use crate::course::{Course, Regime};
use crate::model::Pair;
use crate::sets::Sets;
use crate::{Vec3, World};
use carom_geometry::Motion;
use carom_solver::Twist;

#[derive(Clone, Copy)]
struct Anchor {
    body: u32,
    /// The zone's body that it presses on, and their colliders.
    pressed: u32,
    pair: Pair,
}

struct Zones {
    sets: Sets,
    /// By a zone's first slot.
    anchors: Vec<Option<Anchor>>,
    /// By slot: what the solver proposed for a body that is now in a zone.
    proposed: Vec<Option<Course>>,
}

impl World {
    /// Returns the guard's last verdict if the substep now stands. If not, a crushed pair has been let through, and it
    /// is to be solved again.
    pub(super) fn hold_back(&mut self, group: u32, mut verdict: Verdict) -> Option<Verdict> {
        let count = self.groups[group].members.len();
        let mut zones = Zones { sets: Sets::default(), anchors: vec![None; count], proposed: vec![None; count] };
        zones.sets.reset(count);
        loop {
            match self.widen(group, &mut zones) {
                Ok(true) => self.move_zones(group, &mut zones),
                Ok(false) => break,
                Err(press) => {
                    self.give_way(group, &zones, press);
                    return None;
                }
            }
            verdict = self.guard(group, Some(&zones.proposed.iter().map(Option::is_some).collect::<Vec<_>>()));
        }
        let entry = &mut self.groups[group];
        self.ledger.time_lost += (entry.span[1] - entry.span[0]) * zones.proposed.iter().flatten().count() as f64;
        let is_held = |slot: &u32| zones.proposed.get(*slot as usize).is_some_and(Option::is_some);
        entry.links.iter_mut().filter(|link| link.slots.iter().any(is_held)).for_each(|link| link.forget_forces());
        Some(verdict)
    }

    /// Joins what each breached link joins. Returns whether that changed anything, or the anchor that is crushing.
    fn widen(&self, group: u32, zones: &mut Zones) -> Result<bool, Anchor> {
        let mut changed = false;
        for link in self.groups[group].links.iter().filter(|link| link.breached) {
            let yields = self.stage().yields(link.bodies);
            for side in (0..2).filter(|&side| yields[side]) {
                let proposed = &mut zones.proposed[link.slots[side] as usize];
                changed |= proposed.is_none();
                proposed.get_or_insert(*self.stage().course(link.bodies[side]));
            }
            let side = usize::from(yields[1]);
            let (mut zone, mut anchor) = (zones.sets.root(link.slots[side]), None);
            if yields != [true; 2] {
                anchor = Some(Anchor { body: link.bodies[1 - side], pressed: link.bodies[side], pair: link.pair });
            } else if let other = zones.sets.root(link.slots[0])
                && other != zone
            {
                zones.sets.unite(zone, other);
                (anchor, zone, changed) = (zones.anchors[zone.max(other) as usize], zone.min(other), true);
            }
            if let Some(new) = anchor {
                let is_still = |anchor: Anchor| self.stage().course(anchor.body).motion.is_still();
                match zones.anchors[zone as usize] {
                    Some(old) if old.body == new.body || is_still(old) && is_still(new) => {}
                    Some(old) => return Err(if is_still(new) { old } else { new }),
                    None => (zones.anchors[zone as usize], changed) = (Some(new), true),
                }
            }
        }
        // A lock on moving is an anchor too. One on turning gives way, by the little that a substep turns.
        for (slot, member) in (0..).zip(&self.groups[group].members) {
            if let Some(anchor) = zones.anchors[zones.sets.root(slot) as usize] {
                let twist = crate::course::twist_of(&self.stage().course(anchor.body).motion);
                if self.model.body(member.body).unlocked(twist).velocity != twist.velocity {
                    return Err(anchor);
                }
            }
        }
        Ok(changed)
    }

    fn move_zones(&mut self, group: u32, zones: &mut Zones) {
        let (members, [now, ends]) = (&self.groups[group].members, self.groups[group].span);
        let mut held: Vec<_> = (0..)
            .zip(members)
            .zip(&zones.proposed)
            .filter_map(|((slot, member), course)| Some((member.body, zones.sets.root(slot) as usize, (*course)?)))
            .collect();
        // Each zone's momentum, and its mass along each axis, which a lock makes infinite.
        let mut sums = vec![[Vec3::zeros(); 2]; members.len()];
        for (body, zone, course) in &held {
            let rigid = self.model.body(*body);
            sums[*zone][0] += course.motion.velocity_at(0.5 * (now + ends)) * rigid.mass;
            sums[*zone][1] += rigid.inverse_mass.map(f64::recip);
        }
        // An anchor may be held back too, by something stronger still.
        held.sort_by_key(|(body, ..)| std::cmp::Reverse(self.model.body(*body).strength()));
        for (body, zone, proposed) in held {
            let (start, rigid) = (proposed.motion, self.model.body(body));
            let velocity = sums[zone][0].component_div(&sums[zone][1]);
            let motion = match zones.anchors[zone] {
                Some(anchor) => self.stage().course(anchor.body).motion.carrying(start.pose_at(now), now),
                None => Motion { velocity, acceleration: Vec3::zeros(), spin: Vec3::zeros(), ..start },
            };
            // Half of what it had against the zone is taken away, so that a jam works itself loose.
            let Regime::Solved { first, last, .. } = proposed.regime else { continue };
            let common = Twist { velocity: motion.point_velocity(start.position, now), spin: motion.spin };
            let [before, after] = [first, last].map(|twist| twist.plus(-1.0, &common));
            let energy = |twist: &Twist| rigid.kinetic_energy(&start.rotation, twist);
            let last =
                rigid.unlocked(common.plus(0.5, if energy(&after) < energy(&before) { &after } else { &before }));
            let motion =
                if motion.turns() { motion } else { Motion { pivot: start.pivot, position: start.position, ..motion } };
            self.cast.body_mut(body).course = Course { motion, regime: Regime::Solved { ends, first, last } };
        }
    }

    fn give_way(&mut self, group: u32, zones: &Zones, press: Anchor) {
        for (member, course) in self.groups[group].members.iter().zip(&zones.proposed) {
            course.iter().for_each(|course| self.cast.body_mut(member.body).course = *course);
        }
        for link in &mut self.groups[group].links {
            link.forget_forces();
            if link.pair == press.pair {
                link.waive();
            }
        }
        self.crush(press.pair, [press.pressed, press.body]);
    }
}
