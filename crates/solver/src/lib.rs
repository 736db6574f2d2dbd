//! Impacts, resting contact and friction for Carom: numbers in, numbers out, and no shapes.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! [`collide`] resolves one impact of two bodies. A [`Solver`] resolves any number of rigid contacts at once, over a
//! substep or at an instant.

mod banded;
mod batch;
mod direct;
mod envelope;
mod impact;
mod kernel;
mod lanes;
mod machine;
mod prepare;
mod problem;
mod region;
mod system;
mod tree;

pub use impact::{ImpactBody, SupportContact, collide};
pub use machine::{prefetch, set_aside, with_second_thread_awake};
pub use problem::{Constraint, Contact, Impulses, Point, Report, SolveOptions, SolverBody, Twist, Velocities};

use problem::Problem;
use system::System;

/// From this many contacts, changes of velocity are found in f32, eight at a time. Such piles get too few iterations
/// to reach even that precision.
const SINGLE_PRECISION_FROM: usize = 96;

/// Where the solver gets its contacts.
pub trait Contacts: Sync {
    /// The contact that a constraint stands for, between its two bodies.
    fn describe(&self, constraint: &Constraint, bodies: [&SolverBody; 2]) -> Contact;

    /// Says that a constraint will be asked for after the next few, and then that it will be among them, so that what
    /// describes it can be [prefetched](prefetch) in two steps.
    #[inline]
    fn prefetch(&self, _coupling: &Constraint, _next: bool) {}
}

/// Contacts that are ready, each at the first number of its constraint's key.
impl Contacts for Vec<Contact> {
    fn describe(&self, constraint: &Constraint, _: [&SolverBody; 2]) -> Contact {
        self[constraint.key[0] as usize]
    }
}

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
        self.problem.bodies.clear();
        self.problem.constraints.clear();
    }

    /// [Sets aside](set_aside) room for a pile of up to this many bodies.
    pub fn reserve(&mut self, bodies: usize) {
        set_aside(&mut self.problem.bodies, bodies);
        self.single.reserve(bodies);
    }

    /// Adds a body, and returns its number.
    #[inline]
    pub fn add_body(&mut self, body: SolverBody) -> u32 {
        self.problem.bodies.push(body);
        self.problem.bodies.len() as u32 - 1
    }

    /// Adds a contact, and returns its number.
    #[inline]
    pub fn add_constraint(&mut self, constraint: Constraint) -> u32 {
        self.problem.constraints.push(constraint);
        self.problem.constraints.len() as u32 - 1
    }

    /// The bodies, by number.
    #[inline]
    pub fn bodies(&self) -> &[SolverBody] {
        &self.problem.bodies
    }

    /// Forgets every contact, and gives the first `count` bodies to be overwritten. There are no others.
    pub fn restart(&mut self, count: usize) -> &mut [SolverBody] {
        self.problem.constraints.clear();
        self.problem.bodies.resize(count, SolverBody::default());
        &mut self.problem.bodies
    }

    /// How many contacts there are.
    pub fn constraint_count(&self) -> usize {
        self.problem.constraints.len()
    }

    fn is_single(&self) -> bool {
        self.constraint_count() >= SINGLE_PRECISION_FROM
    }

    /// Finds the impulses. Each contact is asked for once, on any thread. The answer has the same bits on
    /// any number of threads and with any SIMD instructions.
    pub fn solve(&mut self, step: &SolveOptions, contacts: &impl Contacts) -> Report {
        if self.is_single() {
            self.single.solve(&self.problem, step, contacts)
        } else {
            self.double.solve(&self.problem, step, contacts)
        }
    }

    /// Trades working memory with another solver, so that two which take turns need only the larger's. Each keeps its
    /// bodies, contacts and [regions](Self::region), but neither's velocities or impulses may be read until it solves again.
    pub fn trade_memory(&mut self, other: &mut Self) {
        self.single.trade_memory(&mut other.single);
    }

    /// What the last solve did to a body.
    #[inline]
    pub fn velocities(&self, body: u32) -> Velocities {
        if self.is_single() {
            self.single.velocities(&self.problem, body)
        } else {
            self.double.velocities(&self.problem, body)
        }
    }

    /// The part of space that the last solve put a body in, unless nothing can move it. Contacts that come in this
    /// order are read from memory in one stream.
    #[inline]
    pub fn region(&self, body: u32) -> Option<u32> {
        if self.is_single() { self.single.region(body) } else { self.double.region(body) }
    }

    /// What the last solve applied at a contact.
    #[inline]
    pub fn impulses(&self, constraint: u32) -> Impulses {
        if self.is_single() { self.single.impulses(constraint) } else { self.double.impulses(constraint) }
    }
}
