//! Handing an island to the solver, and turning its answer into the members' trajectories.

use super::constraints::IslandContacts;
use super::energy::audit;
use super::{Plan, Workspace};
use crate::Vec3;
use crate::error::OVERFLOW;
use crate::island::passes::{PairNote, each_body, each_slot};
use crate::island::{Audit, Island};
use crate::joint::{self, Occasion};
use crate::model::Model;
use crate::state::{Mode, MotionState, State, View, twist_of, with_twist};
use crate::tuning::effort::{CONVERGED, LOADED_INERTIA, MIXED_MASSES, RECENT_DRIVEN};
use crate::tuning::joints::WORK_OF_JOINT;
use crate::tuning::substeps::{STEADY_FORCE, UNSEEN_BULGE};
use carom_geometry::Motion;
use carom_solver::{Constraint, Load, Report, Solver, SolverBody, Twist, Velocities};

pub(super) struct Solved {
    pub report: Report,
    /// Whether the solver reached the precision that it was asked for.
    pub converged: bool,
    pub audit: Audit,
}

/// Gives every member a trajectory for the island's span. The guard has refused `attempt` solves of this substep so far,
/// and the island's account `refusals`.
pub(super) fn solve(
    model: &Model,
    state: &mut State,
    (index, island): (u32, &mut Island),
    Workspace { solver, island: scratch, driven, mechanisms, .. }: &mut Workspace,
    plan: &Plan,
    [attempt, refusals]: [u32; 2],
) -> Solved {
    let (view, ends) = (state.view(model), island.span[1]);
    let bodies = solver.restart(island.members.len());
    each_slot((bodies, &mut island.members), 0, |_, body, member, ()| *body = forced_body(view, member.body));
    let is_mixed = island.is_pile() && has_mixed_masses(bodies);
    if is_mixed {
        add_inertia(model, island, bodies);
    }
    for (member, body) in island.members.iter().zip(bodies).take_while(|_| !mechanisms.list.is_empty()) {
        joint::add_inertia(view, member.body, body, island.length());
    }
    add_loads(view, island, solver);
    add_constraints(view, island, &mut scratch.notes, solver, driven);
    mechanisms.add_to(view, solver, Occasion::Substep(ends), |body| view.state.body(body).slot_in(index));
    let pairs = scratch.notes.iter().filter(|note| note.manifolds > 0).count();

    let (constraints, substep) = (solver.constraint_count(), island.substep(plan.pushes, plan.stops_short));
    let precision = island.precision(plan.allowance, plan.acceleration, model.settings.accuracy);
    let rows = constraints + WORK_OF_JOINT * mechanisms.joint_count();
    let effort =
        island.effort(rows, [precision, plan.allowance, model.settings.accuracy], is_mixed, attempt + refusals);
    let report = solver.substep(&substep, &effort, &IslandContacts::new(view, island, scratch.cache.read()));
    let converged = report.residual <= CONVERGED * precision;
    let finest = precision.min(island.finest_precision(plan.allowance, plan.acceleration));
    let audit = audit(view, island, solver, &report, [precision, finest]);
    island.control.count_residual(&report, substep.length);
    island.control.count_solve(&report, converged, [island.members.len(), pairs, constraints], &audit);

    let overflowed =
        each_body(&mut state.bodies, (index, &island.members), |body, slot, state, last: &mut Option<u32>| {
            let unseen = UNSEEN_BULGE * model.body(body).default_skin;
            if !follow(state, solver.bodies()[slot as usize].twist, solver.velocities(slot), ends, unseen) {
                *last = Some(body).max(*last);
            }
        });
    state.journal.overflowed = overflowed.or(state.journal.overflowed);
    Solved { report, converged, audit }
}

/// A member as the solver sees it at the start of a substep.
#[inline]
fn forced_body(view: View, body: u32) -> SolverBody {
    let state = view.state.body(body);
    let motion = &state.trajectory.motion;
    let twist = if let Mode::Solved { first, .. } = state.trajectory.mode { first } else { twist_of(motion) };
    SolverBody { twist, acceleration: state.acceleration, ..view.solver_body(body, motion) }
}

/// Tells the solver of the members' torques and damping.
fn add_loads(view: View, island: &Island, solver: &mut Solver) {
    for (slot, member) in
        (0..).zip(&island.members).take_while(|_| view.model.has_damping || !view.state.torques.is_empty())
    {
        let (properties, torque) = (view.model.body(member.body), view.state.torques.get(&member.body));
        if properties.is_damped || torque.is_some() {
            let damping = properties.definition.damping.map(|rate| rate.min(1.0 / island.length()));
            solver.add_load(slot, Load { torque: torque.copied().unwrap_or_default(), damping });
        }
    }
}

fn has_mixed_masses(bodies: &[SolverBody]) -> bool {
    let inverses = bodies.iter().map(|body| body.inverse_mass.max()).filter(|&inverse| inverse > 0.0);
    let [least, most] = inverses.fold([f64::INFINITY, 0.0], |[least, most], each| [each.min(least), each.max(most)]);
    most > MIXED_MASSES * least
}

/// Gives a light member of a pile more inertia while it bears a heavy one.
///
/// Under a load `F`, a body of reach `r` tips or rolls aside as if on a spring of stiffness `F / r`. Where that is far
/// quicker than the substep, the step can't follow it, and the iterations can't pass the load on. Taking that stiffness
/// implicitly adds `h² F / r` to the mass (Andrews, Teichmann and Kry, 2017). Weights and equilibria stay as they are.
fn add_inertia(model: &Model, island: &Island, bodies: &mut [SolverBody]) {
    let masses = || island.members.iter().map(|member| model.body(member.body).mass);
    let mut loads = vec![0.0; bodies.len()];
    for pair in island.pairs.iter().filter(|pair| pair.is_solved()) {
        let load: f64 = (0..pair.manifold_count.into()).map(|manifold| pair.forces(manifold).total()).sum();
        pair.slots.iter().for_each(|&slot| loads.get_mut(slot as usize).into_iter().for_each(|sum| *sum += load));
    }
    let share = LOADED_INERTIA * island.length().powi(2) / model.settings.accuracy;
    for (((body, member), load), mass) in bodies.iter_mut().zip(&island.members).zip(loads).zip(masses()) {
        let factor = (share * load / (model.body(member.body).reach * mass)).max(1.0);
        (body.inverse_mass, body.acceleration) = (body.inverse_mass / factor, body.acceleration / factor);
        body.inertia.moments *= factor;
    }
}

/// Tells the solver of every manifold, and of the driven bodies that they lean on.
fn add_constraints(
    view: View,
    island: &mut Island,
    notes: &mut [PairNote],
    solver: &mut Solver,
    driven: &mut Vec<u32>,
) {
    let members = island.members.len() as u32;
    driven.clear();
    for ((index, pair), note) in (0..).zip(&mut island.pairs).zip(notes).filter(|(_, note)| note.manifolds > 0) {
        for side in 0..2 {
            if note.slots[side] >= members {
                // Neighbouring pairs mostly lean on the same few bodies. One that comes twice does no harm.
                let body = pair.bodies[side];
                let recent = driven.iter().enumerate().rev().take(RECENT_DRIVEN).find(|(_, other)| **other == body);
                pair.slots[side] = recent.map(|(place, _)| members + place as u32).unwrap_or_else(|| {
                    driven.push(body);
                    solver.add_body(view.solver_body(body, &view.instant(body)))
                });
                note.slots[side] = pair.slots[side];
            }
        }
        let PairNote { slots: bodies, first_points: points, resists_turning, .. } = *note;
        note.constraint = solver.add_constraint(Constraint { bodies, points, resists_turning, key: [index, 0] });
        for manifold in 1..note.manifolds {
            let (points, key) = (pair.points(manifold), [index, manifold.into()]);
            solver.add_constraint(Constraint { bodies, points, resists_turning, key });
        }
    }
}

/// Gives a body the trajectory that the solver has found, unless that overflows. Then it is stopped, and the answer is
/// false. A path that bulges from its chord by less than `unseen` metres is left straight, which is quicker to check.
#[inline]
fn follow(state: &mut MotionState, first: Twist, velocities: &Velocities, ends: f64, unseen: f64) -> bool {
    let (motion, &Velocities { mean, mut last, .. }) = (&mut state.trajectory.motion, velocities);
    let (length, gained) = (ends - motion.start, last.velocity - first.velocity);
    (motion.velocity, motion.acceleration, motion.spin) = (mean.velocity, Vec3::zeros(), mean.spin);
    // A steady force gives a parabola, whose mean velocity is that of its ends. A blow doesn't, and keeps the chord.
    let (unsteadiness, size) = ((first.velocity + gained * 0.5 - mean.velocity).amax(), gained.amax());
    if unsteadiness < STEADY_FORCE * size && size * length > 8.0 * unseen {
        (motion.velocity, motion.acceleration) = (mean.velocity - gained * 0.5, gained / length);
    }
    let finite = (mean.at(Vec3::repeat(1.0)) + last.at(Vec3::repeat(1.0))).iter().all(|part| part.abs() <= OVERFLOW);
    if !finite {
        last = Twist::default();
        *motion = Motion { acceleration: Vec3::zeros(), ..with_twist(motion, last) };
    }
    // Another island may have bounded its gap to this body by the motion that it was waiting with.
    state.version = state.version.wrapping_add(1);
    (state.trajectory.mode, state.until) = (Mode::Solved { ends, first, last }, ends);
    finite
}
