//! What a mechanism's impulses come to: each joint's reaction, and the work that was done.

use super::laws::{Subject, each_row};
use super::mechanism::{Mechanism, RowDetail, halves, six};
use super::plan::Law;
use super::problem::Given;
use super::{Drive, JointKind, Reaction};
use crate::Work;
use crate::tuning::FREE_SHARE;
use carom_geometry::Vec3;

impl Mechanism {
    /// The work that the driven links do through the present impulses.
    pub fn driven_work(&self, given: Given) -> f64 {
        let drives = |link: usize| self.links[link].slot.is_none() && self.links[link].twist != Default::default();
        let twist = |link: usize| {
            if drives(link) { six(self.links[link].twist.velocity, self.links[link].twist.spin) } else { [0.0; 6] }
        };
        let mut work = 0.0;
        if (0..self.links.len()).any(drives) {
            each_row(given, |_, index, row| {
                work -= self.rows[row].impulse * self.along(given.plan, (index, row), twist)
            });
        }
        work
    }

    /// Adds what the present impulses do to each joint's second body. `arm` gives that body's arm as the rows have it.
    pub fn add_reactions(&self, given: Given, arm: impl Fn(usize) -> Vec3, reactions: &mut [Reaction]) {
        each_row(given, |Subject { law, .. }, index, row| {
            let mut add = |joint: usize, place: usize| {
                let [push, turn] =
                    halves(self.jacobian[place][1]).map(|part| part * (self.rows[row].impulse / self.duration));
                reactions[joint].force += push;
                reactions[joint].torque += turn - arm(joint).cross(&push);
            };
            add(index, row);
            if let (Law::Follow, Some(leader)) = (law, given.plan.joints[index].leader) {
                add(leader as usize, given.plan.leader_rows[index]);
            }
        });
    }

    /// Finds the reactions, and adds the mechanism's work. The rows must be those of the last pass.
    pub fn account(&mut self, given: Given, work: &mut Work) {
        let mut reactions = std::mem::take(&mut self.reactions);
        reactions.clone_from(&self.first_reactions);
        self.add_reactions(given, |joint| self.placements[joint].0.arms[1], &mut reactions);
        work.driven += self.driven + self.driven_work(given);
        let mut braking = 0.0;
        each_row(given, |subject @ Subject { joint, law, .. }, index, row| {
            let (RowDetail { first_rate: first, mean_rate: mean, base, .. }, own) =
                (self.details[row], &self.rows[row]);
            let last = self.free_rate(given.plan, (index, row))
                + self.along(given.plan, (index, row), |link| self.changes[link]);
            let (total, reaction) = (base + own.impulse, &mut reactions[index]);
            let done = 0.5 * (base * (first + mean) + own.impulse * (mean + last));
            if matches!((law, joint.drive), (Law::Motor, Drive::Rigid { .. }) | (Law::Friction(_), _)) {
                // A rigid row creeps by its trace of compliance. Gravity is credited with all of that, and the row with half.
                work.roughness += 2.0 * own.compliance * total * total * f64::from(own.bounds[0] < own.bounds[1]);
            }
            match law {
                Law::Motor => {
                    (work.driven, work.exchanged) = (work.driven + done, work.exchanged + done.abs());
                    (reaction.effort, reaction.is_saturated) =
                        (total / self.duration, own.bounds.contains(&own.impulse));
                    if let Drive::Spring { stiffness, damping, .. } = joint.drive {
                        braking += damping * mean * mean * self.duration;
                        // The mean of a parabola differs by this from that of its ends, which the force was taken at.
                        work.strain += (stiffness * mean * (last - first)).abs() * self.duration.powi(2) / 12.0;
                    }
                }
                Law::Damping(_) => (work.viscous, work.exchanged) = (work.viscous + done, work.exchanged + done.abs()),
                Law::Friction(_) => work.friction += done,
                Law::Armature => {
                    (0..2).for_each(|end| work.armatures[end] += 0.5 * joint.armature * [first, last][end].powi(2))
                }
                Law::Lock(_) | Law::Follow | Law::Limit | Law::Cone => {
                    self.add_rigid_work(subject, row, last, work);
                    reaction.is_limited |= law == Law::Limit && total != 0.0;
                    if total == 0.0 && matches!(law, Law::Limit | Law::Cone) {
                        reaction.accelerations[usize::from(law == Law::Cone)] = (last - first) / self.duration;
                    }
                }
            }
            match law {
                Law::Friction(axis) | Law::Damping(axis) if subject.is_spin() => {
                    let torque = halves(self.jacobian[row][1])[1] * (total / self.duration);
                    (0..3).for_each(|i| reaction.rows.0[law.slot() - usize::from(axis) + i] += torque[i] as f32);
                }
                _ => reaction.rows.0[law.slot()] = (total / self.duration) as f32,
            }
        });
        work.braking += if braking > 0.0 { braking * self.servoed_share(given, &reactions) } else { 0.0 };
        self.reactions = reactions;
    }

    /// From 1, while only the joints that motors hold are moving, down towards 0 as any other moves too.
    fn servoed_share(&self, given: Given, reactions: &[Reaction]) -> f64 {
        let mut travels = [0.0_f64; 2];
        for (index, joint, kind) in given.each().filter(|&(index, ..)| given.plan.joints[index].leader.is_none()) {
            let [a, b] = given.plan.joints[index].links.map(|link| &self.links[link as usize]);
            let travel = match kind {
                JointKind::Fixed => 0.0,
                JointKind::Hinge | JointKind::Ball => (b.angles - a.angles).norm() * joint.length,
                _ => (self.placements[index].0.gap.norm() - joint.placement.gap.norm()).abs(),
            };
            let holds = !matches!(joint.drive, Drive::Spring { damping: 0.0, .. }) && !reactions[index].is_saturated;
            let longest = &mut travels[usize::from(!holds || kind == JointKind::Ball)];
            *longest = longest.max(travel);
        }
        let [held, free] = [travels[0], travels[1] / FREE_SHARE].map(|travel| travel * travel);
        held / (held + free + f64::MIN_POSITIVE)
    }

    /// A row that keeps a value is booked as a contact's normal is.
    fn add_rigid_work(&self, subject: Subject, row: usize, last: f64, work: &mut Work) {
        let RowDetail { first_rate, mean_rate, base, bounce, is_easing, .. } = self.details[row];
        let total = base + self.rows[row].impulse;
        let arrival = if bounce == 0.0 { first_rate } else { -bounce / subject.joint.restitution };
        work.impacts += 0.5 * total * (arrival + last);
        let moved = total * mean_rate;
        if is_easing {
            work.driven += moved;
        } else if self.plan.has_loops() && matches!(subject.law, Law::Lock(_)) {
            // It is a stiff spring that is still at both ends of the substep. Of its travel, gravity is credited with all
            // and a motor with half, so this is the most that it can have supplied.
            work.driven += moved.max(0.5 * moved);
        }
        work.roughness += total.abs() * (first_rate.abs() + mean_rate.abs() + last.abs());
        work.load += total.abs() / subject.scale();
    }
}
