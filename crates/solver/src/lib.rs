//! Impacts, resting contact and friction for Carom: numbers in, numbers out.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! [`collide`] resolves one impact of two bodies. A [`Solver`] resolves any number of rigid contacts at once, over a
//! substep or at an instant. Friction is solved with the normal impulses, at each point, in `kernel.rs`.
//! Joints are solved in the same passes, a whole mechanism at a time, in `joint/`.

mod batch;
mod cholesky;
mod coupled;
mod direct;
mod geometry;
mod inertia;
mod joint;
mod kernel;
mod lanes;
mod layout;
mod lone;
mod machine;
mod pass;
mod problem;
mod region;
mod rows;
mod system;
mod tree;
mod tuning;

pub use inertia::Inertia;
pub use joint::{Drive, Gauge, Joint, JointForces, JointKind, JointRows, MechanismPlan, Placement, Reaction};
pub use lone::{ImpactBody, SupportContact, collide};
pub use machine::{prefetch, set_aside, with_second_thread_awake};
pub use problem::{
    Constraint, Contact, Effort, Feature, Impulses, Load, Point, Report, SolverBody, Substep, Surface, Twist,
    Velocities, Work,
};

use problem::Problem;
use std::sync::Arc;
use system::System;
use tuning::{SINGLE_PRECISION_FROM, SINGLE_PRECISION_RATIO};

/// Where the solver gets its contacts.
pub trait Contacts: Sync {
    /// Overwrites `contact` with the one that a constraint stands for, between its two bodies. Points beyond the
    /// constraint's count may be left as they are.
    fn describe(&self, constraint: &Constraint, bodies: [&SolverBody; 2], contact: &mut Contact);

    /// Says that a constraint will be asked for after the next few, and then that it will be among them, so that what
    /// describes it can be [prefetched](prefetch) in two steps.
    #[inline]
    fn prefetch(&self, _constraint: &Constraint, _next: bool) {}
}

/// Contacts that are ready, each at the first number of its constraint's key.
impl Contacts for Vec<Contact> {
    fn describe(&self, constraint: &Constraint, _: [&SolverBody; 2], contact: &mut Contact) {
        *contact = self[constraint.key[0] as usize];
    }
}

/// A set of bodies and contacts, and the memory to solve it. It is meant to be cleared and used again.
///
/// Each contact is asked for once in a solve, on any thread. The answer has the same bits on any number of threads and
/// with any SIMD instructions.
#[derive(Default)]
pub struct Solver {
    problem: Problem,
    double: System<f64>,
    single: System<f32>,
    /// Whether the last solve was in f32.
    is_single: bool,
}

/// Calls a method of the system that has the problem's precision.
macro_rules! in_precision {
    ($solver:ident.$($call:tt)+) => {
        if $solver.is_single { $solver.single.$($call)+ } else { $solver.double.$($call)+ }
    };
}

impl Solver {
    /// Forgets every body and contact.
    pub fn clear(&mut self) {
        self.restart(0);
    }

    /// Forgets every contact, and gives the first `count` bodies to be overwritten. There are no others.
    pub fn restart(&mut self, count: usize) -> &mut [SolverBody] {
        self.problem.constraints.clear();
        self.problem.loads.clear();
        self.problem.mechanisms.clear();
        self.problem.bodies.resize(count, SolverBody::default());
        &mut self.problem.bodies
    }

    /// [Sets aside](set_aside) room for up to this many bodies.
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

    /// Has a torque and damping act on a body through a substep.
    pub fn add_load(&mut self, body: u32, load: Load) {
        self.problem.loads.push((body, load));
        self.problem.bodies[body as usize].load = self.problem.loads.len() as u32;
    }

    /// Adds a mechanism: the number of the body that each of its links is, and its joints, both in the plan's order.
    pub fn add_mechanism(
        &mut self,
        plan: &Arc<MechanismPlan>,
        links: impl Iterator<Item = u32>,
        joints: impl Iterator<Item = Joint>,
    ) {
        self.problem.mechanisms.add(plan, links, joints);
    }

    /// What the last solve applied at each joint of a mechanism, which are counted in the order in which they were added.
    pub fn reactions(&self, mechanism: usize) -> &[Reaction] {
        in_precision!(self.joints.reactions(mechanism))
    }

    /// The bodies, by number.
    #[inline]
    pub fn bodies(&self) -> &[SolverBody] {
        &self.problem.bodies
    }

    /// How many contacts there are.
    #[inline]
    pub fn constraint_count(&self) -> usize {
        self.problem.constraints.len()
    }

    /// Moves the bodies through a substep.
    pub fn substep(&mut self, substep: &Substep, effort: &Effort, contacts: &dyn Contacts) -> Report {
        self.choose_precision();
        in_precision!(self.substep(&self.problem, substep, effort, contacts))
    }

    /// Resolves an impact, in which every contact is closed and no energy is made.
    pub fn impact(&mut self, effort: &Effort, contacts: &dyn Contacts) -> Report {
        self.choose_precision();
        in_precision!(self.impact(&self.problem, effort, contacts))
    }

    /// Finds the least changes of velocity that undo every overlap in `length` seconds, and close no gap too far.
    pub fn separate(&mut self, length: f64, effort: &Effort, contacts: &dyn Contacts) -> Report {
        self.choose_precision();
        in_precision!(self.separate(&self.problem, length, effort, contacts))
    }

    fn choose_precision(&mut self) {
        let [least, most] = self.problem.find_inverse_masses();
        self.is_single = self.constraint_count() >= SINGLE_PRECISION_FROM && most <= SINGLE_PRECISION_RATIO * least;
    }

    /// Trades working memory with another solver, so that two which take turns need only the larger's. Each keeps its
    /// bodies, contacts and [regions](Self::region), but neither's answer may be read until it solves again.
    pub fn trade_memory(&mut self, other: &mut Self) {
        self.single.trade_memory(&mut other.single);
    }

    /// What the last solve did to a body.
    #[inline]
    pub fn velocities(&self, body: u32) -> &Velocities {
        in_precision!(self.velocities(body))
    }

    /// The part of space that the last solve put a body in, unless nothing can move it. Contacts that come in this
    /// order are read from memory in one stream.
    #[inline]
    pub fn region(&self, body: u32) -> Option<u32> {
        in_precision!(self.region(body))
    }

    /// What the last solve applied at a contact, times `factor`.
    #[inline]
    pub fn impulses(&self, constraint: u32, factor: f64) -> Impulses {
        in_precision!(self.impulses(constraint, factor))
    }
}
