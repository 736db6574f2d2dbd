//! Handing an island to the solver, and turning its answer into the members' trajectories.

use super::Workspace;
use super::constraints::IslandContacts;
use crate::Vec3;
use crate::error::OVERFLOW;
use crate::island::Island;
use crate::island::passes::{PairNote, each_body, each_slot};
use crate::model::Model;
use crate::state::{Mode, MotionState, State, View, gyroscopic_gain, twist_of, with_twist};
use crate::tuning::effort::{CONVERGED, RECENT_DRIVEN};
use carom_solver::{Constraint, Solver, SolverBody, Twist, Velocities};

pub(super) struct Solved {
    pub iterations: u32,
    /// Whether the solver came near enough to an answer.
    pub converged: bool,
}

/// Gives every member a trajectory for the island's span. `allowance` is the least among its contacts.
pub(super) fn solve(
    model: &Model,
    state: &mut State,
    (index, island): (u32, &mut Island),
    Workspace { solver, island: scratch, driven, .. }: &mut Workspace,
    allowance: f64,
    attempt: u32,
) -> Solved {
    let (view, length, ends) = (state.view(model), island.length(), island.span[1]);
    each_slot((solver.restart(island.members.len()), &mut island.members), 0, |_, body, member, ()| {
        *body = forced_body(view, member.body, length);
    });
    add_constraints(view, island, &mut scratch.notes, solver, driven);

    let options = island.solve_options(solver.constraint_count(), allowance, attempt);
    let report = solver.solve(&options, &IslandContacts::new(view, island, scratch.cache.read()));

    let overflowed =
        each_body(&mut state.bodies, (index, &island.members), |body, slot, state, last: &mut Option<u32>| {
            if !follow(state, &solver.bodies()[slot as usize], solver.velocities(slot), ends) {
                *last = Some(body).max(*last);
            }
        });
    state.journal.overflowed = overflowed.or(state.journal.overflowed);
    let converged = report.residual <= options.precision.max(CONVERGED * options.tolerable);
    Solved { iterations: report.iterations, converged }
}

/// A member as the solver sees it at the start of a substep, with what gravity and its own spin would add.
#[inline]
fn forced_body(view: View, body: u32, length: f64) -> SolverBody {
    let state = view.state.body(body);
    let motion = &state.trajectory.motion;
    let twist = if let Mode::Solved { first, .. } = state.trajectory.mode { first } else { twist_of(motion) };
    let spin = gyroscopic_gain(view.model.body(body), &motion.rotation, twist.spin, length);
    SolverBody { twist, gain: Twist { velocity: state.acceleration * length, spin }, ..view.solver_body(body, motion) }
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
/// false.
#[inline]
fn follow(state: &mut MotionState, body: &SolverBody, Velocities { mean, mut last }: Velocities, ends: f64) -> bool {
    let (first, motion) = (body.twist, &mut state.trajectory.motion);
    (motion.velocity, motion.acceleration, motion.spin) = (mean.velocity, Vec3::zeros(), mean.spin);
    // A body that nothing has pushed follows its parabola, and not the chord of it.
    let falls = |share: f64, twist: Twist| first.plus(share, &body.gain).velocity == twist.velocity;
    if falls(0.5, mean) && falls(1.0, last) {
        (motion.velocity, motion.acceleration) = (first.velocity, state.acceleration);
    }
    let finite = (mean.at(Vec3::repeat(1.0)) + last.at(Vec3::repeat(1.0))).iter().all(|part| part.abs() <= OVERFLOW);
    if !finite {
        last = Twist::default();
        *motion = with_twist(motion, last);
    }
    (state.trajectory.mode, state.until) = (Mode::Solved { ends, first, last }, ends);
    finite
}
