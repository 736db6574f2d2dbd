//! An island's mechanisms through one substep.

use super::Plan;
use crate::Pose;
use crate::island::Island;
use crate::joint::{Closing, JointSolve, Occasion, keep_reactions, next_stop, settle_joints};
use crate::model::{Mechanism, Model};
use crate::state::{State, View};
use carom_solver::{Solver, SolverBody};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Mechanisms {
    /// In the order in which the solver has them.
    pub list: Vec<Arc<Mechanism>>,
    closing: Closing,
    numbers: Vec<u32>,
    poses: Vec<Pose>,
    /// Whether their island was a pile when the substep began.
    in_pile: bool,
}

impl Mechanisms {
    /// Finds an island's mechanisms, and has the plan end where something happens to one of their joints.
    pub fn begin(&mut self, model: &Model, state: &mut State, island: &Island, plan: &mut Plan) {
        self.list.clear();
        self.list.extend(island.mechanisms(state.view(model)).cloned());
        self.in_pile = island.is_pile();
        for mechanism in &self.list {
            self.closing.begin(model, state, mechanism, self.in_pile);
            let (time, strikes) = next_stop(state.view(model), mechanism, !island.is_large());
            if time < plan.until {
                (plan.until, plan.strike) = (time, strikes.then_some(time));
            }
        }
    }

    pub fn joint_count(&self) -> usize {
        self.list.iter().map(|mechanism| mechanism.joints.len()).sum()
    }

    /// Gives the solver those that are `wanted`. `number` gives a link's number there, unless the solver lacks it.
    pub fn add_to(&mut self, view: View, solver: &mut Solver, occasion: Occasion, number: impl Fn(u32) -> Option<u32>) {
        if self.list.is_empty() {
            return;
        }
        let solve = JointSolve::new(occasion, self.in_pile, solver.bodies());
        for mechanism in
            self.list.iter().filter(|mechanism| view.moving_links(mechanism).all(|body| number(body).is_some()))
        {
            self.numbers.clear();
            for &link in &mechanism.links {
                // In a repair, the unknowns are changes of velocity, and a driven body has none.
                let driven =
                    link.filter(|_| !matches!(occasion, Occasion::Repair(_))).map(|body| (body, view.instant(body)));
                let still = SolverBody { driven: true, ..SolverBody::default() };
                let added =
                    || solver.add_body(driven.map_or(still, |(body, instant)| view.solver_body(body, &instant)));
                self.numbers.push(link.and_then(&number).unwrap_or_else(added));
            }
            solve.add(view, solver, mechanism, &self.numbers, &mut self.poses);
        }
    }

    /// See [`Closing::check`].
    pub fn keep_closed(&mut self, model: &Model, state: &mut State, length: f64) -> f64 {
        self.list.iter().map(|each| self.closing.check(model, state, each, length, self.in_pile)).fold(0.0, f64::max)
    }

    /// See [`keep_reactions`].
    pub fn keep_reactions(&self, model: &Model, state: &mut State, solver: &Solver, length: f64) {
        for (place, mechanism) in self.list.iter().enumerate() {
            keep_reactions(model, state, mechanism, solver.reactions(place), length);
        }
    }

    /// See [`settle_joints`].
    pub fn settle(&self, model: &Model, state: &mut State, length: f64) {
        self.list.iter().for_each(|mechanism| settle_joints(model, state, mechanism, length));
    }
}
