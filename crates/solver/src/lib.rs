//! Impacts, resting contact and friction for Carom: numbers in, numbers out, and no shapes.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! [`collide`] resolves one impact of two bodies. A [`Solver`] resolves any number of rigid contacts at once, over a
//! substep or at an instant.

mod batch;
mod impact;
mod lanes;
mod prepare;
mod problem;
mod sweep;
mod system;
mod zone;

pub use impact::{Striker, Support, collide};
pub use problem::{Contact, Coupling, Impulses, Mover, Outcome, Point, Report, Step, Twist};

use problem::Problem;
use system::System;

/// From this many contacts, changes of velocity are found in f32, eight at a time. Such crowds get too few sweeps
/// to reach even that precision.
const SINGLE_PRECISION_FROM: usize = 96;

/// Gives the contact that a coupling stands for, between its two bodies.
pub type Describe<'a> = dyn Fn(&Coupling, [&Mover; 2]) -> Contact + Sync + 'a;

/// A set of bodies and contacts, and the memory to solve it. It is meant to be cleared and used again.
#[derive(Default)]
pub struct Solver {
    problem: Problem,
    double: System<f64>,
    single: System<f32>,
}

impl Solver {
    /// Forgets every body and contact.
    pub fn clear(&mut self) {
        self.problem.movers.clear();
        self.problem.couplings.clear();
    }

    /// Adds a body, and returns its number.
    #[inline]
    pub fn add_mover(&mut self, mover: Mover) -> u32 {
        self.problem.movers.push(mover);
        self.problem.movers.len() as u32 - 1
    }

    /// Adds a contact, and returns its number.
    #[inline]
    pub fn add_coupling(&mut self, coupling: Coupling) -> u32 {
        self.problem.couplings.push(coupling);
        self.problem.couplings.len() as u32 - 1
    }

    /// The bodies, by number.
    #[inline]
    pub fn movers(&self) -> &[Mover] {
        &self.problem.movers
    }

    /// How many contacts there are.
    pub fn coupling_count(&self) -> usize {
        self.problem.couplings.len()
    }

    fn is_single(&self) -> bool {
        self.coupling_count() >= SINGLE_PRECISION_FROM
    }

    /// Finds the impulses. `describe` is asked once for each contact, on any thread. The answer has the same bits on
    /// any number of threads and with any SIMD instructions.
    pub fn solve(&mut self, step: &Step, describe: &Describe) -> Report {
        if self.is_single() {
            self.single.solve(&self.problem, step, describe)
        } else {
            self.double.solve(&self.problem, step, describe)
        }
    }

    /// What the last solve did to a body.
    #[inline]
    pub fn outcome(&self, mover: u32) -> Outcome {
        if self.is_single() {
            self.single.outcome(&self.problem, mover)
        } else {
            self.double.outcome(&self.problem, mover)
        }
    }

    /// What the last solve applied at a contact.
    #[inline]
    pub fn impulses(&self, coupling: u32) -> Impulses {
        if self.is_single() { self.single.impulses(coupling) } else { self.double.impulses(coupling) }
    }
}

/// Runs both, side by side if that is worth it and there is a second thread.
#[inline]
pub fn fork<A: Send, B: Send>(worth_it: bool, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if worth_it && rayon::current_num_threads() > 1 { rayon::join(a, b) } else { (a(), b()) }
}
