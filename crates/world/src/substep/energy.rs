//! Measuring what a substep does to the energy, and taking back what it would make.

use crate::Vec3;
use crate::contact::{ContactPair, Role};
use crate::island::{Audit, Island};
use crate::model::{BodyProperties, Model};
use crate::state::{Mode, State, View};
use crate::tuning::energy::{MOST_LEVERAGE, MOST_TAKEN_WITHIN};
use carom_solver::{Inertia, Report, Solver, SolverBody, Twist, Velocities};

/// Audits the solver's answer, given the precision that it was asked for and the finest, in m/s. The sums are taken in the members'
/// order, so that they don't depend on the threads.
pub(super) fn audit(view: View, island: &Island, solver: &Solver, report: &Report, precisions: [f64; 2]) -> Audit {
    let (length, mut audit) =
        (island.length(), Audit { work: report.work, kinetic: report.work.armatures, ..Audit::default() });
    let mut total_mass = 0.0;
    for ((slot, member), SolverBody { twist, inertia, .. }) in (0..).zip(&island.members).zip(solver.bodies()) {
        // The solver may have been given more inertia than the body has.
        let (&BodyProperties { mass, moments, .. }, acceleration) =
            (view.model.body(member.body), view.state.body(member.body).acceleration);
        let (inertia, Velocities { mean, last, pushed }) = (Inertia { moments, ..*inertia }, solver.velocities(slot));
        let last_momentum = inertia.turned(mean.spin * length).momentum(last.spin);
        audit.kinetic[0] +=
            0.5 * (mass * twist.velocity.norm_squared() + twist.spin.dot(&inertia.momentum(twist.spin)));
        audit.kinetic[1] += 0.5 * (mass * last.velocity.norm_squared() + last.spin.dot(&last_momentum));
        audit.forced += mass * length * acceleration.dot(&(mean.velocity - pushed));
        audit.lifted -= mass * length * acceleration.dot(pushed);
        audit.fall += 0.5 * mass * acceleration.norm_squared() * length * length;
        total_mass += mass;
    }
    // In a jam, impulses that oppose each other can grow without bound, and such a solve must not excuse its own error. So
    // each member counts as bearing no more than a multiple of the momentum that all the energy about could give them.
    let momentum = (2.0 * total_mass * (audit.kinetic[0] + audit.fall + report.work.driven.abs())).sqrt();
    let load = report.work.load.min(MOST_LEVERAGE * island.members.len() as f64 * momentum);
    let noise = |precision: f64| if load > 0.0 { load * precision } else { 0.0 };
    [audit.noise, audit.least_noise] =
        precisions.map(|precision| noise(precision) + f64::EPSILON.sqrt() * audit.kinetic[0]);
    let is_eased = |pair: &ContactPair| {
        pair.gap_bound < pair.tolerances.rest() - pair.tolerances.slop() && view.began_touching(pair.colliders)
    };
    audit.easing = !view.state.began_touching.is_empty() && island.pairs.iter().any(is_eased);
    audit
}

/// Books a substep that the guard has passed. Any energy beyond what the island may gain is taken from its last
/// velocities. The guard has changed their motions if they are `guarded`.
pub(super) fn settle(model: &Model, state: &mut State, island: &mut Island, audit: &Audit, guarded: bool) {
    let audit = &if guarded { audit_again(state.view(model), island, audit) } else { *audit };
    let excess = island.account.book(audit, island.length());
    island.entry = audit.entry();
    if excess > 0.0 {
        slow_down(model, state, island, excess);
        island.entry.error -= excess;
    }
}

/// The audit of motions that the guard has changed. A body that it has held up counts as lifted, and one that it has
/// made to follow a moving body as driven.
#[cold]
fn audit_again(view: View, island: &Island, solved: &Audit) -> Audit {
    let ([now, ends], mut audit, mut forced) = (island.span, *solved, 0.0);
    audit.kinetic[1] = solved.work.armatures[1];
    for member in &island.members {
        let (properties, own) = (view.model.body(member.body), view.state.body(member.body));
        let [first, last] = [now, ends].map(|time| own.trajectory.instant(properties, time));
        audit.kinetic[1] += own.trajectory.energy(properties, Vec3::zeros(), ends);
        forced += properties.mass * own.acceleration.dot(&(last.position - first.position));
    }
    audit.lifted = solved.forced - forced;
    let drives = |pair: &ContactPair| {
        let yields = view.yields(pair.bodies);
        pair.role == Role::Guarded
            && (0..2).any(|side| !yields[side] && !view.trajectory(pair.bodies[side]).motion.is_still())
    };
    if island.pairs.iter().any(drives) {
        audit.work.driven += (audit.kinetic[1] - solved.kinetic[1]).max(0.0);
    }
    audit
}

/// Slows the members' motion against their centre of mass, which keeps their momentum, and if that isn't enough, all of it.
#[cold]
fn slow_down(model: &Model, state: &mut State, island: &Island, excess: f64) {
    let (mut kinetic, mut momentum, mut masses) = (0.0, Vec3::zeros(), Vec3::zeros());
    for member in &island.members {
        let (properties, trajectory) = (model.body(member.body), &state.body(member.body).trajectory);
        let Mode::Solved { ends, last, .. } = trajectory.mode else { continue };
        kinetic += properties.kinetic_energy(&trajectory.motion.rotation_at(ends), &last);
        momentum += last.velocity * properties.mass;
        // A lock makes the mass along its axis infinite.
        masses += properties.inverse_mass.map(f64::recip);
    }
    let common = Twist { velocity: momentum.component_div(&masses), spin: Vec3::zeros() };
    let outer = 0.5 * momentum.dot(&common.velocity);
    let inner = (kinetic - outer).max(0.0);
    let kept = |energy: f64, taken: f64| if energy > taken { (1.0 - taken / energy).sqrt() } else { 0.0 };
    let within = excess.min(MOST_TAKEN_WITHIN * inner);
    let whole = kept(kinetic - within, excess - within);
    let shares = [kept(inner, within) * whole, whole];
    for member in &island.members {
        if let Mode::Solved { last, .. } = &mut state.body_mut(member.body).trajectory.mode {
            *last = Twist::default().plus(shares[0], &last.plus(-1.0, &common)).plus(shares[1], &common);
        }
    }
}
