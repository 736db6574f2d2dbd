//! Impacts, resting contact and friction for Carom: numbers in, numbers out, and no shapes.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! [`collide`] resolves one impact of two bodies. A [`Solver`] resolves any number of rigid contacts at once, over a
//! substep or at an instant.

mod batch;
mod direct;
mod envelope;
mod impact;
mod lanes;
mod machine;
mod prepare;
mod problem;
mod slender;
mod sweep;
mod system;
mod tree;
mod zone;

pub use impact::{Striker, Support, collide};
pub use machine::{prefetch, set_aside, with_help_at_hand};
pub use problem::{Contact, Coupling, Impulses, Mover, Outcome, Point, Report, Step, Twist};

use problem::Problem;
use system::System;

/// From this many contacts, changes of velocity are found in f32, eight at a time. Such crowds get too few sweeps
/// to reach even that precision.
const SINGLE_PRECISION_FROM: usize = 96;

/// Where the solver gets its contacts.
pub trait Contacts: Sync {
    /// The contact that a coupling stands for, between its two bodies.
    fn describe(&self, coupling: &Coupling, movers: [&Mover; 2]) -> Contact;

    /// Says that a coupling will be asked for after the next few, and then that it will be among them, so that what
    /// describes it can be [prefetched](prefetch) in two steps.
    #[inline]
    fn expect(&self, _coupling: &Coupling, _next: bool) {}
}

/// Contacts that are ready, each at the first number of its coupling's key.
impl Contacts for Vec<Contact> {
    fn describe(&self, coupling: &Coupling, _: [&Mover; 2]) -> Contact {
        self[coupling.key[0] as usize]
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
        self.problem.movers.clear();
        self.problem.couplings.clear();
    }

    /// [Sets aside](set_aside) room for a crowd of up to this many bodies.
    pub fn expect_crowd(&mut self, bodies: usize) {
        set_aside(&mut self.problem.movers, bodies);
        self.single.expect_crowd(bodies);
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

    /// Forgets every contact, and gives the first `count` bodies to be overwritten. There are no others.
    pub fn restart(&mut self, count: usize) -> &mut [Mover] {
        self.problem.couplings.clear();
        self.problem.movers.resize(count, Mover::default());
        &mut self.problem.movers
    }

    /// How many contacts there are.
    pub fn coupling_count(&self) -> usize {
        self.problem.couplings.len()
    }

    fn is_single(&self) -> bool {
        self.coupling_count() >= SINGLE_PRECISION_FROM
    }

    /// Finds the impulses. Each contact is asked for once, on any thread. The answer has the same bits on
    /// any number of threads and with any SIMD instructions.
    pub fn solve(&mut self, step: &Step, contacts: &impl Contacts) -> Report {
        if self.is_single() {
            self.single.solve(&self.problem, step, contacts)
        } else {
            self.double.solve(&self.problem, step, contacts)
        }
    }

    /// Trades working memory with another solver, so that two which take turns need only the larger's. Each keeps its
    /// bodies, contacts and [regions](Self::region), but neither's outcomes or impulses may be read until it solves again.
    pub fn trade_memory(&mut self, other: &mut Self) {
        self.single.trade_memory(&mut other.single);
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

    /// The part of space that the last solve put a body in, unless nothing can move it. Contacts that come in this
    /// order are read from memory in one stream.
    #[inline]
    pub fn region(&self, mover: u32) -> Option<u32> {
        if self.is_single() { self.single.region(mover) } else { self.double.region(mover) }
    }

    /// What the last solve applied at a contact.
    #[inline]
    pub fn impulses(&self, coupling: u32) -> Impulses {
        if self.is_single() { self.single.impulses(coupling) } else { self.double.impulses(coupling) }
    }
}
