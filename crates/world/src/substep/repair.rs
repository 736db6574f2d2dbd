//! Mending a large island's substep where it is breached, without solving all of it again.
//!
//! The bodies of a breached pair and their neighbours have their paths bent as little as will keep them apart. Every
//! other body keeps its path, and all keep their last velocities, which the next substep corrects.

use super::Workspace;
use super::constraints::IslandContacts;
use crate::Vec3;
use crate::contact::ContactPair;
use crate::island::Island;
use crate::island::passes::{PairNote, marked};
use crate::model::Model;
use crate::state::{State, twist_of};
use crate::tuning::guard::{REPAIR_DEEPEST, REPAIR_ITERATIONS, REPAIR_LEEWAY, REPAIR_PRECISION};
use carom_solver::{Constraint, Contact, Contacts, Point, SolveOptions, Solver, SolverBody, Twist};

/// Faster than any overlap needs to be undone, in m/s, and still far from overflow in f32.
const UNLIMITED_SPEED: f64 = 1e9;

/// The contacts of a repair. Their gaps are those left at the end of the substep, and their unknowns are changes of
/// the mean velocities. One repair may take in much of a pile, so they are kept small.
#[derive(Default)]
struct RepairContacts {
    /// Each one's normal, and which of its bodies yield.
    normals: Vec<(Vec3, [bool; 2])>,
    points: Vec<Point>,
}

/// A constraint's key is its place among the normals, and that of its first point.
impl Contacts for RepairContacts {
    fn describe(&self, constraint: &Constraint, _: [&SolverBody; 2]) -> Contact {
        let ([place, first], count) = (constraint.key.map(|place| place as usize), usize::from(constraint.points));
        let (normal, yields) = self.normals[place];
        let mut contact = Contact { normal, yields, push_speed: UNLIMITED_SPEED, ..Contact::default() };
        contact.points[..count].copy_from_slice(&self.points[first..][..count]);
        contact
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
    let freed = bodies_near_breaches(island, notes);

    let solver = &mut workspace.repair_solver;
    solver.clear();
    let position = view.trajectory(island.members[0].body).motion.position;
    solver.add_body(SolverBody { driven: true, position, ..SolverBody::default() });
    let mut number = |body: u32| {
        solver.add_body(SolverBody { twist: Twist::default(), ..view.solver_body(body, &view.trajectory(body).motion) })
    };
    let numbers = island.members.iter().zip(&freed).map(|(member, &free)| if free { number(member.body) } else { 0 });
    let mut repair = Repair { numbers: numbers.collect(), solver, contacts: RepairContacts::default() };
    let (contacts, mut allowance) = (IslandContacts::new(view, island, workspace.island.cache.read()), f64::INFINITY);
    for ((index, pair), note) in (0..).zip(&island.pairs).zip(notes) {
        if has_body_in(&freed, note) && (note.manifolds > 0 || pair.breached) {
            allowance = allowance.min(pair.tolerances.allowance);
            repair.add_pair(&contacts, (index, pair), ends);
        }
    }

    let options = SolveOptions {
        length: ends - now,
        push_share: 1.0,
        precision: REPAIR_PRECISION * allowance / (ends - now),
        tolerable: f64::INFINITY,
        iterations: [REPAIR_ITERATIONS, 0],
        pushing_iterations: 0,
        direct_above: f64::INFINITY,
    };
    // The guard has kept the substep's impulses by now, so the first solver's memory can be borrowed.
    repair.solver.trade_memory(&mut workspace.solver);
    repair.solver.solve(&options, &repair.contacts);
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
    fn add_pair(&mut self, contacts: &IslandContacts, (index, pair): (u32, &ContactPair), ends: f64) {
        let (view, tolerances, now) = (contacts.view, pair.tolerances, contacts.view.state.time);
        let motions = pair.bodies.map(|body| &view.trajectory(body).motion);
        let [a, b] = motions.map(|motion| SolverBody {
            position: motion.position_at(now),
            twist: Twist { velocity: motion.velocity_at(0.5 * (now + ends)), ..twist_of(motion) },
            ..SolverBody::default()
        });
        let (offset, leeway) = (b.position - a.position, REPAIR_LEEWAY * (tolerances.rest - tolerances.least_gap()));
        for place in 0..pair.manifold_count {
            let points = pair.points(place);
            let constraint =
                Constraint { bodies: pair.slots, points, resists_turning: false, key: [index, place.into()] };
            let mut contact = contacts.describe(&constraint, [&a, &b]);
            for Point { arm, gap } in &mut contact.points[..points.into()] {
                let left =
                    *gap + (b.twist.at(*arm) - a.twist.at(*arm + offset)).dot(&contact.normal) * (ends - now) + leeway;
                *gap = if pair.breached { left } else { left.max(0.0) };
            }
            self.add_contact(pair, &contact, points, offset);
        }

        let Some(breach) = pair.cache.as_ref().map(|cache| cache.breach_time).filter(|_| pair.breached) else { return };
        for time in [breach, 0.5 * (breach + ends), ends] {
            // Two surfaces that have crossed, or a pair that is deep in, no longer show which way is out.
            let deepest =
                if tolerances.rest > 0.0 { 0.0 } else { -REPAIR_DEEPEST * f64::from(pair.speculative_distance) };
            let found =
                view.closest(pair.colliders, time, tolerances.rest).filter(|found| found.gap.distance > deepest);
            let Some(found) = found else { return };
            let [pose, _] = view.poses(pair.colliders, time);
            let (normal, point) = (pose.rotation * found.gap.normal, pose.to_world(found.gap.on_b));
            let rate = (motions[1].point_velocity(point, time) - motions[0].point_velocity(point, time)).dot(&normal);
            let mut contact = Contact { normal, yields: view.yields(pair.bodies), ..Contact::default() };
            let gap = found.gap.distance + rate.min(0.0) * (ends - time) - tolerances.rest + leeway;
            contact.points[0] = Point { arm: point - motions[1].position_at(time), gap };
            self.add_contact(pair, &contact, 1, offset);
        }
    }

    /// `offset` is from the first body's centre to the second's.
    fn add_contact(&mut self, pair: &ContactPair, contact: &Contact, points: u8, offset: Vec3) {
        let bodies = pair.slots.map(|slot| self.numbers.get(slot as usize).copied().unwrap_or(0));
        let yields = [0, 1].map(|side| contact.yields[side] && bodies[side] > 0);
        // Arms are from the second body's centre, and the stand-in for bodies that keep their paths is elsewhere.
        let shift = match bodies {
            [first @ (1..), 0] => {
                self.solver.bodies()[first as usize].position + offset - self.solver.bodies()[0].position
            }
            _ => Vec3::zeros(),
        };
        let key = [self.contacts.normals.len() as u32, self.contacts.points.len() as u32];
        self.solver.add_constraint(Constraint { bodies, points, resists_turning: false, key });
        self.contacts.normals.push((contact.normal, yields));
        let shifted = |point: &Point| Point { arm: point.arm + shift, gap: point.gap };
        self.contacts.points.extend(contact.points[..points.into()].iter().map(shifted));
    }
}
