//! Mending a crowd's substep where it is breached, without solving all of it again.
//!
//! The bodies of a breached link and their neighbours have their paths bent as little as will keep them apart. Every
//! other body keeps its path, and all keep their last velocities: the next substep sees to those.

use super::contacts::Linked;
use super::link::Link;
use super::passes::{Note, marked};
use crate::cast::Stage;
use crate::course::twist_of;
use crate::{Vec3, World};
use carom_solver::{Contact, Contacts, Coupling, Mover, Point, Solver, Step, Twist};

/// How far a mended pair may go towards its floor.
const LEEWAY: f64 = 0.4;

/// The contacts of a repair. Their gaps are those left at the end of the substep, and their unknowns are changes of
/// the mean velocities. One repair may take in much of a pile, so they are kept small.
#[derive(Default)]
struct Mends {
    /// Each one's normal, and which of its bodies yield.
    normals: Vec<(Vec3, [bool; 2])>,
    points: Vec<Point>,
}

/// A coupling's key is its place among the normals, and that of its first point.
impl Contacts for Mends {
    fn describe(&self, coupling: &Coupling, _: [&Mover; 2]) -> Contact {
        let ([place, first], count) = (coupling.key.map(|place| place as usize), usize::from(coupling.points));
        let (normal, yields) = self.normals[place];
        let mut contact = Contact { normal, yields, push_speed: 1e9, ..Contact::default() };
        contact.points[..count].copy_from_slice(&self.points[first..][..count]);
        contact
    }
}

struct Repair<'a> {
    solver: &'a mut Solver,
    /// By slot: the body's number in the solver, or 0 if it keeps its path.
    numbers: Vec<u32>,
    contacts: Mends,
}

impl Repair<'_> {
    fn number(&self, slot: u32) -> u32 {
        self.numbers.get(slot as usize).copied().unwrap_or(0)
    }

    fn add(&mut self, link: &Link, contact: &Contact, points: u8, offset: Vec3) {
        let movers = link.slots.map(|slot| self.number(slot));
        let yields = [0, 1].map(|side| contact.yields[side] && movers[side] > 0);
        // Arms are from the second body's centre, and the stand-in for bodies that keep their paths is elsewhere.
        let shift = match movers {
            [first @ (1..), 0] => {
                self.solver.movers()[first as usize].position + offset - self.solver.movers()[0].position
            }
            _ => Vec3::zeros(),
        };
        let key = [self.contacts.normals.len() as u32, self.contacts.points.len() as u32];
        self.solver.add_coupling(Coupling { movers, points, resists_turning: false, key });
        self.contacts.normals.push((contact.normal, yields));
        let shifted = |point: &Point| Point { arm: point.arm + shift, gap: point.gap };
        self.contacts.points.extend(contact.points[..points.into()].iter().map(shifted));
    }
}

impl World {
    /// Returns whether each member's path has changed, by slot.
    pub(super) fn repair(&mut self, group: u32) -> Vec<bool> {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &self.groups[group]);
        let ([now, ends], mut freed) = (entry.span, vec![false; entry.members.len()]);
        let notes = &self.scratch.notes;
        let free = |freed: &mut [bool], note: &Note| {
            note.slots.iter().for_each(|&slot| freed.get_mut(slot as usize).into_iter().for_each(|free| *free = true))
        };
        marked(notes).filter(|&index| entry.links[index].breached).for_each(|index| free(&mut freed, &notes[index]));
        let core = freed.clone();
        let is_in = |set: &[bool], note: &Note| note.slots.iter().any(|&slot| set.get(slot as usize) == Some(&true));
        notes.iter().filter(|note| note.contacts > 0 && is_in(&core, note)).for_each(|note| free(&mut freed, note));

        let solver = &mut self.scratch.mender;
        solver.clear();
        solver.add_mover(Mover {
            anchored: true,
            position: stage.course(entry.members[0].body).motion.position,
            ..Mover::default()
        });
        let mut number = |body: u32| {
            solver.add_mover(Mover { twist: Twist::default(), ..stage.mover(body, &stage.course(body).motion) })
        };
        let numbers = entry
            .members
            .iter()
            .zip(&freed)
            .map(|(member, &free)| if free { number(member.body) } else { 0 })
            .collect();
        let mut repair = Repair { solver, numbers, contacts: Mends::default() };
        let linked = Linked {
            stage,
            links: &entry.links,
            lineup: self.scratch.ranks.lineup(),
            laws: &entry.laws,
            length: ends - now,
        };
        let mut allowance = f64::INFINITY;
        for ((index, link), note) in (0..).zip(&entry.links).zip(notes) {
            if is_in(&freed, note) && (note.contacts > 0 || link.breached) {
                allowance = allowance.min(link.terms.allowance);
                link.add_to(&mut repair, &linked, index, ends);
            }
        }

        let precision = 0.02 * allowance / (ends - now);
        let step = Step {
            length: ends - now,
            push_share: 1.0,
            precision,
            tolerable: f64::INFINITY,
            sweeps: [16, 0],
            pushing_sweeps: 0,
            direct_above: f64::INFINITY,
        };
        // The guard has kept the substep's impulses by now.
        repair.solver.trade_memory(&mut self.scratch.solver);
        repair.solver.solve(&step, &repair.contacts);
        for (member, &number) in entry.members.iter().zip(&repair.numbers).filter(|(_, number)| **number > 0) {
            let (motion, change) =
                (&mut self.cast.body_mut(member.body).course.motion, repair.solver.outcome(number).mean);
            (motion.velocity, motion.spin) = (motion.velocity + change.velocity, motion.spin + change.spin);
        }
        repair.solver.trade_memory(&mut self.scratch.solver);
        freed
    }
}

impl Link {
    /// Its contacts may not get much worse, and where it is breached it must get better.
    fn add_to(&self, repair: &mut Repair, linked: &Linked, index: u32, ends: f64) {
        let (stage, terms, now) = (linked.stage, self.terms, linked.stage.cast.time);
        let motions = self.bodies.map(|body| &stage.course(body).motion);
        let [a, b] = motions.map(|motion| Mover {
            position: motion.position_at(now),
            twist: Twist { velocity: motion.velocity_at(0.5 * (now + ends)), ..twist_of(motion) },
            ..Mover::default()
        });
        let (offset, leeway) = (b.position - a.position, LEEWAY * (terms.rest - terms.floor()));
        for place in 0..self.contacts {
            let points = self.points(place);
            let coupling = Coupling { movers: self.slots, points, resists_turning: false, key: [index, place.into()] };
            let mut contact = linked.describe(&coupling, [&a, &b]);
            for Point { arm, gap } in &mut contact.points[..points.into()] {
                let left =
                    *gap + (b.twist.at(*arm) - a.twist.at(*arm + offset)).dot(&contact.normal) * (ends - now) + leeway;
                *gap = if self.breached { left } else { left.max(0.0) };
            }
            repair.add(self, &contact, points, offset);
        }

        let Some(breach) = self.closeness.as_ref().map(|closeness| closeness.breach).filter(|_| self.breached) else {
            return;
        };
        for time in [breach, 0.5 * (breach + ends), ends] {
            // Two surfaces that have crossed, or a pair that is deep in, no longer show which way is out.
            let shallow = if terms.rest > 0.0 { 0.0 } else { -0.2 * f64::from(self.foresight) };
            let Some(found) = stage.closest(self.pair, time, terms.rest).filter(|found| found.gap.distance > shallow)
            else {
                return;
            };
            let [pose, _] = stage.poses(self.pair, time);
            let (normal, point) = (pose.rotation * found.gap.normal, pose.to_world(found.gap.on_b));
            let rate = (motions[1].point_velocity(point, time) - motions[0].point_velocity(point, time)).dot(&normal);
            let mut contact = Contact { normal, yields: stage.yields(self.bodies), ..Contact::default() };
            let gap = found.gap.distance + rate.min(0.0) * (ends - time) - terms.rest + leeway;
            contact.points[0] = Point { arm: point - motions[1].position_at(time), gap };
            repair.add(self, &contact, 1, offset);
        }
    }
}
