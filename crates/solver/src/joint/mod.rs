//! Joints, solved a whole mechanism at a time.
//!
//! Each iteration of a pass goes over the contacts, and then solves every mechanism exactly for what they have left. So a
//! joint holds at any ratio of masses, however few iterations a pile gets. All of it is in f64.

mod geometry;
mod laws;
mod mechanism;
mod plan;
mod problem;
mod twins;
mod welds;
mod work;

pub use geometry::{Gauge, JointKind, Placement};
pub(crate) use mechanism::{Six, dot, six};
pub use plan::{JointRows, MechanismPlan};
pub(crate) use problem::Mechanisms;
pub use problem::{Drive, Joint, JointForces, Reaction};

use crate::batch::{Change, Totals};
use crate::cholesky::Block;
use crate::lanes::Real;
use crate::machine::fork;
use crate::problem::Problem;
use crate::region::Purpose;
use crate::tuning::{CLOSING_ROUNDS, JOINT_COMPLIANCE, JOINT_PRECISION, MECHANISMS_PER_TASK, MOST_COUPLED};
use crate::{Inertia, Report, SolverBody, Twist, Velocities, Work};
use carom_geometry::{Mat3, Vec3};
use mechanism::{Link, Mechanism, halves};
use plan::Node;
use problem::Given;
use smallvec::SmallVec;
use std::sync::Arc;

/// The working memory of a problem's mechanisms.
#[derive(Default)]
pub(crate) struct Joints {
    /// The first `count` are those of the problem.
    pool: Vec<Mechanism>,
    count: usize,
    unit_mass: f64,
    is_whole_problem: bool,
    /// By slot: its mechanism and its link there. It is empty unless the contacts may be coupled.
    links_by_slot: Vec<Option<[usize; 2]>>,
}

/// One row as the direct solve takes it, in the problem's unit of mass.
pub(crate) struct RowView {
    /// The slot of each body that it moves, with its force and its torque on that.
    pub terms: SmallVec<[(u32, [Vec3; 2]); 4]>,
    pub bias: f64,
    pub compliance: f64,
    pub bounds: [f64; 2],
    pub impulse: f64,
    pub response: f64,
    pub weight: f64,
}

/// What a mechanism's joints take from the response to three impulses, at one node. Nodes are counted through all of them.
pub(crate) type Passage = (u32, Block<3>);

impl Link {
    #[inline]
    fn set_inertia(&mut self, inertia: &Inertia, plan: &MechanismPlan) {
        self.inverse_inertia = inertia.inverse();
        if !plan.welds.is_empty() {
            self.inertia = inertia.axes * Mat3::from_diagonal(&inertia.moments) * inertia.axes.transpose();
        }
    }
}

impl Mechanism {
    fn gather<T: Real>(&mut self, changes: &[Change<T>]) {
        for (link, own) in self.links.iter().zip(&mut self.changes) {
            *own = link.slot.map_or([0.0; 6], |slot| std::array::from_fn(|i| changes[slot as usize][i].into()));
        }
    }

    fn scatter<T: Real>(&self, changes: &mut [Change<T>]) {
        for (link, own) in self.links.iter().zip(&self.changes) {
            link.slot.into_iter().for_each(|slot| (0..6).for_each(|i| changes[slot as usize][i] = T::of(own[i])));
        }
    }

    /// Takes the bodies and the joints as they are at the start. No body of the problem is heavier than `heaviest`.
    fn load(&mut self, problem: &Problem, given: Given, homes: &[Option<[u32; 2]>], heaviest: f64) {
        self.plan = Arc::clone(given.plan);
        self.links.clear();
        self.links.extend(given.links.iter().map(|&number| {
            let SolverBody { twist, inverse_mass, ref inertia, .. } = problem.bodies[number as usize];
            let slot = homes[number as usize].map(|[_, slot]| slot);
            let mut link = Link { slot, inverse_mass, twist, ..Link::default() };
            link.set_inertia(inertia, given.plan);
            link
        }));
        self.changes.resize(given.links.len(), [0.0; 6]);
        self.placements.clear();
        self.placements.extend(given.joints.iter().map(|joint| (joint.placement, joint.position)));
        self.first_reactions.clear();
        self.first_reactions.resize(given.joints.len(), Reaction::default());
        self.details.clear();
        self.details.resize(given.plan.laws.len(), Default::default());
        self.rows.resize(given.plan.laws.len(), Default::default());
        self.jacobian.resize(given.plan.jacobian_rows, Default::default());
        self.effects.resize(given.plan.jacobian_rows, Default::default());

        let mass =
            given.links.iter().map(|&number| mass_of(&problem.bodies[number as usize])).sum::<f64>().max(heaviest);
        let length = given.joints.iter().map(|joint| joint.length).fold(0.0, f64::max);
        (self.give, self.driven) = ([mass, mass * length * length].map(|inertia| JOINT_COMPLIANCE / inertia), 0.0);
        self.write_geometry(given, true);
    }

    /// Finds how the links move with their present changes.
    fn drift(&mut self, problem: &Problem, given: Given, precision: f64) {
        for ((link, &number), &change) in self.links.iter_mut().zip(given.links).zip(&self.changes) {
            let [velocity, spin] = halves(change);
            let (mean, _) =
                problem.drift(&problem.bodies[number as usize], self.duration, &Twist { velocity, spin }, precision);
            Self::set_motion(link, &mean, self.duration);
        }
    }

    /// Gives the links the impulses that the rows start with.
    fn warm_start<T: Real>(&mut self, plan: &MechanismPlan, changes: &[Change<T>]) {
        self.gather(changes);
        for node in plan.nodes() {
            let mut impulses = [0.0; 3];
            node.all_rows().for_each(|row| impulses[node.lane(row)] += self.rows[row].impulse);
            self.push_rows(node, node.rows.clone(), &impulses);
        }
    }
}

/// Zero if it is driven. One that is locked in place has only its inertia to go by.
fn mass_of(body: &SolverBody) -> f64 {
    match body.inverse_mass.max() {
        _ if body.driven => 0.0,
        0.0 => body.inertia.moments.max(),
        inverse => 1.0 / inverse,
    }
}

/// The halves don't depend on the threads, so neither does the order of the sums.
fn in_halves(all: &mut [Mechanism], first: usize, visit: &(impl Fn(usize, &mut Mechanism) -> Totals + Sync)) -> Totals {
    if all.len() <= MECHANISMS_PER_TASK {
        return (first..).zip(all).fold(Totals::default(), |totals, (index, each)| totals.and(visit(index, each)));
    }
    let (low, high) = all.split_at_mut(all.len() / 2);
    let second = first + low.len();
    let (low, high) = fork(|| in_halves(low, first, visit), || in_halves(high, second, visit));
    low.and(high)
}

impl Joints {
    fn active(&mut self) -> impl Iterator<Item = &mut Mechanism> {
        self.pool[..self.count].iter_mut()
    }

    fn with<'a>(&'a mut self, problem: &'a Problem) -> impl Iterator<Item = (&'a mut Mechanism, Given<'a>)> {
        self.active().enumerate().map(|(index, mechanism)| (mechanism, problem.mechanisms.get(index)))
    }

    /// Visits each mechanism with its number, on several threads if there are many.
    fn side_by_side(&mut self, visit: &(impl Fn(usize, &mut Mechanism) -> Totals + Sync)) -> Totals {
        in_halves(&mut self.pool[..self.count], 0, visit)
    }

    fn scatter<T: Real>(&mut self, changes: &mut [Change<T>]) {
        self.active().for_each(|mechanism| mechanism.scatter(changes));
    }

    /// Whether there is nothing but mechanisms that are each solved at once, so that momentum could only do harm.
    pub fn is_whole_problem(&self) -> bool {
        self.is_whole_problem
    }

    /// Whether the contacts are few enough to be [coupled](crate::coupled), and every mechanism has one factor.
    pub fn couples_contacts(&self) -> bool {
        !self.links_by_slot.is_empty()
    }

    /// If a slot is a link's: that of its host, and three rows on it with their effects, for the whole rigid body.
    pub fn on_whole(&self, slot: u32, rows: &[Six; 3]) -> Option<(u32, [[Six; 2]; 3])> {
        let [index, link] = self.links_by_slot[slot as usize]?;
        let mechanism @ Mechanism { plan, links, .. } = &self.pool[index];
        Some((links[plan.hosts[link]].slot?, rows.each_ref().map(|row| mechanism.on_whole(plan, link, row))))
    }

    /// Adds, in order, the passages of three impulses that have these effects on the slots of hosts or of loose bodies.
    pub fn pass_on(&mut self, pushes: &[Option<(u32, [Six; 3])>; 2], passages: &mut Vec<Passage>) {
        let mut first = 0;
        for (index, mechanism) in self.pool[..self.count].iter_mut().enumerate() {
            let own = pushes.iter().flatten().filter_map(|(slot, effects)| {
                self.links_by_slot[*slot as usize].filter(|home| home[0] == index).map(|[_, host]| (host, effects))
            });
            if own.clone().next().is_some() {
                let plan = Arc::clone(&mechanism.plan);
                mechanism.pass_on(&plan, own, |node, block| passages.push(((first + node) as u32, block)));
            }
            first += mechanism.plan.sizes()[1];
        }
    }

    /// The share of some impulses, with their passages, up to which the same rows of the joints stay free.
    pub fn share_to_bound<'a>(
        &self,
        impulses: impl Iterator<Item = (Vec3, &'a [Passage])>,
        passed: &mut Vec<[f64; 3]>,
    ) -> f64 {
        let mechanisms = &self.pool[..self.count];
        passed.clear();
        passed.resize(mechanisms.iter().map(|each| each.plan.sizes()[1]).sum(), [0.0; 3]);
        for (impulse, passages) in impulses {
            for (node, block) in passages {
                (0..3).for_each(|lane| passed[*node as usize][lane] += Vec3::from(block[lane]).dot(&impulse));
            }
        }
        let mut rest = &mut passed[..];
        let share = |each: &Mechanism| {
            let own = rest.split_off_mut(..each.plan.sizes()[1])?;
            own.iter().any(|node| *node != [0.0; 3]).then(|| each.share_to_bound(own))
        };
        mechanisms.iter().filter_map(share).fold(f64::INFINITY, f64::min)
    }

    pub fn reactions(&self, mechanism: usize) -> &[Reaction] {
        &self.pool[mechanism].reactions
    }

    /// Writes the rows of the start, and adds their first impulses to the changes.
    pub fn begin<T: Real>(
        &mut self,
        problem: &Problem,
        purpose: Purpose,
        homes: &[Option<[u32; 2]>],
        changes: &mut [Change<T>],
    ) {
        (self.count, self.unit_mass) = (problem.mechanisms.len(), problem.unit_mass);
        self.pool.resize_with(self.pool.len().max(self.count), Mechanism::default);
        let heaviest = problem.bodies.iter().take_while(|_| self.count > 0).map(mass_of).fold(0.0, f64::max);
        self.side_by_side(&|index, mechanism| {
            let given = problem.mechanisms.get(index);
            mechanism.load(problem, given, homes, heaviest);
            match purpose {
                Purpose::Substep(substep) => {
                    mechanism.duration = substep.length;
                    mechanism.begin_substep(given);
                    // The first guess is that each link goes on as it was going.
                    for (&number, change) in given.links.iter().zip(&mut mechanism.changes) {
                        let kick = problem.first_kick(&problem.bodies[number as usize], substep.length);
                        *change = six(-kick.velocity, -kick.spin);
                    }
                    mechanism.drift(problem, given, T::ROUNDING);
                    mechanism.aim(given);
                }
                Purpose::Impact => {
                    mechanism.duration = 1.0;
                    mechanism.begin_impact(given);
                }
                Purpose::Separation(length) => {
                    mechanism.duration = length;
                    mechanism.begin_separation(given);
                }
            }
            mechanism.warm_start(given.plan, changes);
            Totals::default()
        });
        self.scatter(changes);
        let are_whole = self.active().all(|each| each.plan.parts.len() == 1);
        self.is_whole_problem = problem.constraints.is_empty() && are_whole;
        self.links_by_slot.clear();
        if are_whole && self.count > 0 && (1..=MOST_COUPLED).contains(&problem.constraints.len()) {
            self.links_by_slot.resize(changes.len(), None);
            for (index, mechanism) in self.pool[..self.count].iter().enumerate() {
                for (link, slot) in mechanism.links.iter().enumerate().filter_map(|(link, own)| Some((link, own.slot?)))
                {
                    self.links_by_slot[slot as usize] = Some([index, link]);
                }
            }
        }
    }

    /// One iteration, whose totals are as those of [the contacts](crate::region::Region::iterate).
    pub fn iterate<T: Real>(&mut self, changes: &mut [Change<T>], momentum: f64, precision: f64) -> Totals {
        let mut totals = self.side_by_side(&|_, mechanism| {
            mechanism.gather(changes);
            mechanism.advance(momentum);
            mechanism.solve(&Arc::clone(&mechanism.plan), JOINT_PRECISION * precision)
        });
        self.scatter(changes);
        totals.sums[0] /= self.unit_mass;
        totals
    }

    /// Corrects the changes until the joints are truly closed at the end of the substep, whatever that does to the contacts.
    /// Returns the worst error that there was at first, in m/s.
    pub fn close<T: Real>(&mut self, problem: &Problem, changes: &mut [Change<T>], report: &mut Report) -> f64 {
        let worst = self.side_by_side(&|index, mechanism| {
            mechanism.gather(changes);
            let (given, mut first) = (problem.mechanisms.get(index), None);
            for round in 0..=CLOSING_ROUNDS {
                mechanism.drift(problem, given, T::ROUNDING);
                let error = mechanism.aim(given);
                // An error that grows shows that the substep is too long for this to converge.
                if error > *first.get_or_insert(error) * 2.0 || error == 0.0 || round == CLOSING_ROUNDS {
                    break;
                }
                mechanism.solve(given.plan, 0.0);
            }
            Totals { most: first.unwrap_or(0.0), ..Totals::default() }
        });
        self.scatter(changes);
        report.opening = self.active().map(|mechanism| mechanism.opening).fold(0.0, f64::max);
        worst.most
    }

    /// Notes the impulses before a pass that is to be undone.
    pub fn keep_impulses(&mut self) {
        for Mechanism { rows, details, .. } in self.active() {
            rows.iter().zip(details).for_each(|(row, detail)| detail.base = row.impulse);
        }
    }

    pub fn restore_impulses(&mut self) {
        for Mechanism { rows, details, .. } in self.active() {
            rows.iter_mut().zip(details).for_each(|(row, detail)| row.impulse = detail.base);
        }
    }

    /// Writes the rows of the end of the substep, and adds their first impulses to the changes. Returns whether any limit is
    /// to rebound.
    pub fn end<T: Real>(&mut self, problem: &Problem, velocities: &[Velocities], changes: &mut [Change<T>]) -> bool {
        self.keep_impulses();
        let rebounds = self.side_by_side(&|index, mechanism| {
            let given = problem.mechanisms.get(index);
            let mut reactions = std::mem::take(&mut mechanism.first_reactions);
            mechanism.add_reactions(given, |joint| given.joints[joint].placement.arms[1], &mut reactions);
            mechanism.first_reactions = reactions;
            mechanism.driven = mechanism.driven_work(given);
            for (link, &number) in mechanism.links.iter_mut().zip(given.links) {
                link.twist = velocities[number as usize].last;
                if problem.bodies[number as usize].inertia.tumbles() {
                    link.set_inertia(&problem.bodies[number as usize].inertia.turned(link.angles), given.plan);
                }
            }
            mechanism.write_geometry(given, false);
            let rebounds = mechanism.end_substep(given);
            mechanism.warm_start(given.plan, changes);
            Totals { most: rebounds.into(), ..Totals::default() }
        });
        self.scatter(changes);
        rebounds.most > 0.0
    }

    /// Asks every limit that was struck for this much more of its rebound.
    pub fn add_rebound(&mut self, share: f64) {
        for Mechanism { rows, details, .. } in self.active() {
            rows.iter_mut().zip(details).for_each(|(row, detail)| row.bias -= share * detail.bounce);
        }
    }

    /// Finds the reactions of the last pass and those before it, and adds their work.
    pub fn account<T: Real>(&mut self, problem: &Problem, changes: &[Change<T>], work: &mut Work) {
        for (mechanism, given) in self.with(problem) {
            mechanism.gather(changes);
            mechanism.account(given, work);
        }
    }

    /// The slots of each two bodies that a row acts on.
    pub fn joined_slots(&self) -> impl Iterator<Item = [u32; 2]> {
        self.pool[..self.count].iter().flat_map(|mechanism| {
            mechanism.plan.nodes().flat_map(move |node| {
                let slots = move || node.ends().filter_map(|(link, ..)| mechanism.links[link as usize].slot);
                slots().flat_map(move |a| slots().filter(move |&b| a < b).map(move |b| [a, b]))
            })
        })
    }

    /// Each link's slot, inverse mass and inverse inertia, in the problem's unit of mass.
    pub fn inverse_masses(&self) -> impl Iterator<Item = (u32, Vec3, Mat3)> {
        let links = self.pool[..self.count].iter().flat_map(|mechanism| &mechanism.links);
        links.filter_map(|link| {
            Some((link.slot?, link.inverse_mass * self.unit_mass, link.inverse_inertia * self.unit_mass))
        })
    }

    /// Visits the rows that can have an impulse.
    pub fn each_row(&self, mut visit: impl FnMut(RowView)) {
        for mechanism in &self.pool[..self.count] {
            for node in mechanism.plan.nodes() {
                for (lane, index) in
                    node.all_rows().enumerate().filter(|&(_, index)| mechanism.rows[index].bounds != [0.0; 2])
                {
                    let (row, unit) = (&mechanism.rows[index], self.unit_mass);
                    let term = |(link, first, side): (u32, usize, usize)| {
                        Some((mechanism.links[link as usize].slot?, halves(mechanism.jacobian[first + lane][side])))
                    };
                    visit(RowView {
                        terms: node.ends().filter_map(term).collect(),
                        bias: row.bias,
                        compliance: row.compliance * unit,
                        bounds: row.bounds.map(|bound| bound / unit),
                        impulse: row.impulse / unit,
                        response: mechanism.details[index].response * unit,
                        weight: row.weight,
                    });
                }
            }
        }
    }

    /// Sets the impulses of those rows, in the same order and unit.
    pub fn set_impulses(&mut self, mut impulses: impl Iterator<Item = f64>) {
        let unit = self.unit_mass;
        for Mechanism { plan, rows, .. } in self.active() {
            for index in plan.nodes().flat_map(Node::all_rows) {
                if rows[index].bounds != [0.0; 2] {
                    rows[index].impulse = unit * impulses.next().unwrap_or(0.0);
                }
            }
        }
    }
}
