//! Mending a large island's substep where it is breached, without solving all of it again.
//!
//! The bodies of a breached pair and their neighbours have their paths bent as little as will keep them apart. Every
//! other body keeps its path, and all keep their last velocities, which the next substep corrects. So no momentum is at
//! stake, and all are bent as if they weighed the same: iterations would hardly move a heavy body off a light one.

use super::Workspace;
use crate::Vec3;
use crate::contact::ContactPair;
use crate::island::Island;
use crate::island::passes::{PairNote, marked};
use crate::joint::Occasion;
use crate::model::Model;
use crate::state::{State, View};
use crate::tuning::guard::{REPAIR_DEEPEST, REPAIR_ITERATIONS, REPAIR_LEEWAY, REPAIR_PRECISION};
use carom_solver::{Constraint, Contact, Contacts, Effort, Point, Solver, SolverBody, Twist};

/// The contacts of a repair. Their gaps are those left at the end of the substep, and their unknowns are changes of
/// the mean velocities. One repair may take in much of a pile, so they are kept small.
#[derive(Default)]
struct RepairContacts {
    /// Each one's normal, and which of its bodies yield.
    normals: Vec<(Vec3, [bool; 2])>,
    /// Each point from the second body's centre, and its gap.
    points: Vec<(Vec3, f64)>,
}

/// A constraint's key is its place among the normals, and that of its first point.
impl Contacts for RepairContacts {
    fn describe(&self, constraint: &Constraint, _: [&SolverBody; 2], contact: &mut Contact) {
        let ([place, first], count) = (constraint.key.map(|place| place as usize), usize::from(constraint.points));
        let (normal, yields) = self.normals[place];
        *contact = Contact::on_face(normal, yields);
        for (point, &(arm, gap)) in contact.points.iter_mut().zip(&self.points[first..][..count]) {
            *point = Point::over_face(arm, normal, gap);
        }
    }
}

struct Repair<'a> {
    solver: &'a mut Solver,
    /// By slot: the body's number in the solver, or 0 if it keeps its path.
    numbers: Vec<u32>,
    contacts: RepairContacts,
}

/// Bends the paths round the breached pairs. Returns whether each member's path has changed, by slot.
pub(super) fn repair(model: &Model, state: &mut State, island: &Island, workspace: &mut Workspace) -> Vec<bool> {
    let (view, notes, [now, ends]) = (state.view(model), &workspace.island.notes, island.span);
    let mut freed = bodies_near_breaches(island, notes);
    // Bending one link alone would open its joints.
    let slot = |body: u32| Some(view.state.body(body).index?.slot as usize);
    for mechanism in &workspace.mechanisms.list {
        let slots = || view.moving_links(mechanism).filter_map(slot);
        if slots().any(|slot| freed[slot]) {
            slots().for_each(|slot| freed[slot] = true);
        }
    }

    let solver = &mut workspace.repair_solver;
    solver.clear();
    let position = view.trajectory(island.members[0].body).motion.position;
    solver.add_body(SolverBody { driven: true, position, ..SolverBody::default() });
    let mut number = |body: u32| {
        let mut own = SolverBody { twist: Twist::default(), ..view.solver_body(body, &view.trajectory(body).motion) };
        let mass = model.body(body).mass;
        (own.inverse_mass, own.inertia.moments) = (own.inverse_mass * mass, own.inertia.moments / mass);
        solver.add_body(own)
    };
    let numbers = island.members.iter().zip(&freed).map(|(member, &free)| if free { number(member.body) } else { 0 });
    let mut repair = Repair { numbers: numbers.collect(), solver, contacts: RepairContacts::default() };
    let mut allowance = f64::INFINITY;
    for (pair, note) in island.pairs.iter().zip(notes) {
        if has_body_in(&freed, note) && (note.manifolds > 0 || pair.breached) {
            allowance = allowance.min(pair.tolerances.allowance);
            repair.add_pair(view, pair, ends);
        }
    }

    let number = |body: u32| slot(body).map(|slot| repair.numbers[slot]).filter(|&number| number > 0);
    workspace.mechanisms.add_to(view, repair.solver, Occasion::Repair(ends), number);

    let effort = Effort {
        precision: REPAIR_PRECISION * allowance / (ends - now),
        tolerable: f64::INFINITY,
        iterations: [REPAIR_ITERATIONS, 0],
        direct_precision: 0.0,
        direct_steps: 0,
        direct_budget: [0; 2],
    };
    // The guard has kept the substep's impulses by now, so the first solver's memory can be borrowed.
    repair.solver.trade_memory(&mut workspace.solver);
    repair.solver.separate(ends - now, &effort, &repair.contacts);
    for (member, &number) in island.members.iter().zip(&repair.numbers).filter(|(_, number)| **number > 0) {
        let (motion, change) =
            (&mut state.body_mut(member.body).trajectory.motion, repair.solver.velocities(number).mean);
        (motion.velocity, motion.spin) = (motion.velocity + change.velocity, motion.spin + change.spin);
    }
    repair.solver.trade_memory(&mut workspace.solver);
    freed
}

fn has_body_in(set: &[bool], note: &PairNote) -> bool {
    note.slots.iter().any(|&slot| set.get(slot as usize) == Some(&true))
}

/// By slot: whether a member is in a breached pair, or is in contact with one that is.
fn bodies_near_breaches(island: &Island, notes: &[PairNote]) -> Vec<bool> {
    let mut near = vec![false; island.members.len()];
    let add = |set: &mut [bool], note: &PairNote| {
        note.slots.iter().for_each(|&slot| set.get_mut(slot as usize).into_iter().for_each(|is_in| *is_in = true));
    };
    marked(notes).filter(|&index| island.pairs[index].breached).for_each(|index| add(&mut near, &notes[index]));
    let breached = near.clone();
    notes
        .iter()
        .filter(|note| note.manifolds > 0 && has_body_in(&breached, note))
        .for_each(|note| add(&mut near, note));
    near
}

impl Repair<'_> {
    /// A pair's contacts may not get much worse, and where it is breached it must get better.
    fn add_pair(&mut self, view: View, pair: &ContactPair, ends: f64) {
        let (tolerances, now) = (pair.tolerances, view.state.time);
        let motions = pair.bodies.map(|body| &view.trajectory(body).motion);
        let [first, second] = motions.map(|motion| motion.position_at(now));
        let (offset, leeway) = (second - first, REPAIR_LEEWAY * (tolerances.rest() - tolerances.least_gap));
        for place in 0..pair.manifold_count.into() {
            let [(normal, before), (_, after)] = [now, ends].map(|time| pair.placed(view, place, time));
            let points = before.iter().zip(&after).map(|(before, after)| {
                let left = after.gap - tolerances.rest() + leeway;
                (before.on_b - second, if pair.breached { left } else { left.max(0.0) })
            });
            self.add_contact(view, pair, (normal, offset), points);
        }

        let Some(breach) = pair.cache.as_ref().map(|cache| cache.breach_time).filter(|_| pair.breached) else { return };
        for time in [breach, 0.5 * (breach + ends), ends] {
            // Two surfaces that have crossed, or a pair that is deep in, no longer show which way is out.
            let deepest =
                if tolerances.keeps_gap() { 0.0 } else { -REPAIR_DEEPEST * f64::from(pair.speculative_distance) };
            let found =
                view.closest(pair.colliders, time, tolerances.rest()).filter(|found| found.gap.distance > deepest);
            let Some(found) = found else { return };
            let [pose, _] = view.poses(pair.colliders, time);
            let (normal, point) = (pose.rotation * found.gap.normal, pose.to_world(found.gap.on_b));
            let rate = (motions[1].point_velocity(point, time) - motions[0].point_velocity(point, time)).dot(&normal);
            let gap = found.gap.distance + rate.min(0.0) * (ends - time) - tolerances.rest() + leeway;
            self.add_contact(view, pair, (normal, offset), [(point - motions[1].position_at(time), gap)].into_iter());
        }
    }

    /// `offset` is from the first body's centre to the second's.
    fn add_contact(
        &mut self,
        view: View,
        pair: &ContactPair,
        (normal, offset): (Vec3, Vec3),
        points: impl ExactSizeIterator<Item = (Vec3, f64)>,
    ) {
        let bodies = pair.slots.map(|slot| self.numbers.get(slot as usize).copied().unwrap_or(0));
        let yields = [0, 1].map(|side| view.yields(pair.bodies)[side] && bodies[side] > 0);
        // Arms are from the second body's centre, and the stand-in for bodies that keep their paths is elsewhere.
        let shift = match bodies {
            [first @ (1..), 0] => {
                self.solver.bodies()[first as usize].position + offset - self.solver.bodies()[0].position
            }
            _ => Vec3::zeros(),
        };
        let key = [self.contacts.normals.len() as u32, self.contacts.points.len() as u32];
        self.solver.add_constraint(Constraint { bodies, points: points.len() as u8, resists_turning: false, key });
        self.contacts.normals.push((normal, yields));
        self.contacts.points.extend(points.map(|(arm, gap)| (arm + shift, gap)));
    }
}
