//! A whole solve, in one precision.
//!
//! Contacts are rigid, and a substep is a step of RATTLE (Andersen, 1983), with contacts that may open:
//!
//! 1. The bodies get half of gravity, and impulses along the contacts of the start. They then drift freely for the whole
//!    substep. The impulses are those that leave no true gap below zero at the end, and no slip but what friction can't
//!    stop.
//! 2. They get the other half of gravity, and impulses along the contacts of the end, which stop every closed contact from
//!    closing further.
//!
//! The step is the same backwards as forwards, so it is of second order and its energy doesn't drift. Overlaps are undone
//! by a pass of their own between the two, which moves the bodies but whose impulses are thrown away.

use crate::batch::{Change, Packed, Totals, twist_of};
use crate::coupled::Coupled;
use crate::direct::Direct;
use crate::joint::Joints;
use crate::lanes::Real;
use crate::layout::Layout;
use crate::machine::{fork, set_aside};
use crate::pass::Base;
use crate::problem::Problem;
use crate::region::{Purpose, Region, Source, Task};
use crate::tree::Subtree;
use crate::tuning::{
    BODIES_PER_TASK, CUTS, MAX_ROUNDS, MAX_ROUNDS_WORK, PUSH_PRECISION, REBOUND_SHARES, WORTH_PUSHING,
};
use crate::{Contacts, Effort, Impulses, Inertia, Load, Report, SolverBody, Substep, Twist, Velocities, Work};
use carom_geometry::{Vec3, half_turn};
use fearless_simd::Level;

pub(crate) struct System<T: Real> {
    pub level: Level,
    pub layout: Layout,
    /// The [tree](crate::tree) of cuts, and after it any regions that are left from a larger one.
    pub regions: Vec<Region<T>>,
    /// By slot.
    pub changes: Vec<Change<T>>,
    pub coupled: Coupled,
    pub direct: Direct,
    pub joints: Joints,
    trails: Vec<[Change<T>; 2]>,
    /// The changes that the first pass found, before any pushing.
    unpushed: Vec<Change<T>>,
    /// By body.
    packed: Vec<Packed<T>>,
    velocities: Vec<Velocities>,
    /// That of the last problem.
    pub unit_mass: f64,
    /// What an impulse of 1 in its answer stands for, in N s.
    unit_impulse: f64,
}

impl<T: Real> Default for System<T> {
    fn default() -> Self {
        let (layout, regions, changes, coupled, direct, joints, trails, unpushed, packed, velocities) =
            Default::default();
        Self {
            level: Level::new(),
            layout,
            regions,
            changes,
            coupled,
            direct,
            joints,
            trails,
            unpushed,
            packed,
            velocities,
            unit_mass: 1.0,
            unit_impulse: 1.0,
        }
    }
}

/// One body, with what the solve keeps of it.
struct BodyEntry<'a, T> {
    problem: &'a Problem,
    body: &'a SolverBody,
    /// What contacts have added in the present pass, and what the first pass added before any pushing.
    changes: [Twist; 2],
    packed: &'a mut Packed<T>,
    velocities: &'a mut Velocities,
}

impl<T: Real> System<T> {
    pub fn substep(
        &mut self,
        problem: &Problem,
        substep: &Substep,
        effort: &Effort,
        contacts: &dyn Contacts,
    ) -> Report {
        let (mut report, length) = (Report::default(), substep.length);
        report.points = problem.constraints.iter().map(|constraint| usize::from(constraint.points)).sum();
        let deepest = self.begin(problem, Purpose::Substep(substep), contacts);

        // 1. The mean velocities. The rows are linear, so they are aimed again at what each answer really does.
        for round in 1..=MAX_ROUNDS {
            report.residual = self.pass(effort.iterations[0], Base::Unused, effort, &mut report);
            let disturbed = self.joints.close(problem, &mut self.changes, &mut report);
            if problem.constraints.is_empty()
                || report.residual > if substep.rough { effort.precision } else { effort.tolerable }
            {
                break;
            }
            self.each_body(problem, &|entry| entry.drift(length, entry.changes[0]));
            let misfit = self.perform(Task::AimAtEndPose(substep)).most.max(disturbed);
            if misfit <= effort.precision {
                break;
            }
            if report.residual > effort.precision || round == MAX_ROUNDS || report.direct_work > MAX_ROUNDS_WORK {
                report.misfit = misfit;
                break;
            }
        }
        self.unpushed.clone_from(&self.changes);
        if substep.push_share > 0.0 && deepest > WORTH_PUSHING[usize::from(!substep.exact)] {
            self.perform(Task::AimAtPushing(substep));
            self.joints.keep_impulses();
            // What is left over is undone in later substeps, so a pile needn't pay for a direct solve.
            let direct_budget = if substep.exact { effort.direct_budget } else { [0; 2] };
            let precision = effort.precision.max(PUSH_PRECISION * effort.tolerable);
            let effort = Effort { precision, direct_precision: precision, direct_budget, ..*effort };
            // How hard that is says nothing about the substep's own solve.
            let Report { iterated_residual, factorings, .. } = report;
            let left = self.pass(effort.iterations[1], Base::Unused, &effort, &mut report);
            report.iterated_residual = iterated_residual;
            report.is_jammed = substep.exact && report.factorings > factorings && left > effort.tolerable;
            self.regions.iter_mut().take(self.layout.region_count()).for_each(Region::restore_impulses);
            self.joints.close(problem, &mut self.changes, &mut report);
            self.joints.restore_impulses();
        }

        // 2. The last velocities.
        let unit_mass = self.unit_mass;
        self.each_body(problem, &|entry| entry.reach_end(length, unit_mass));
        self.changes.fill(Default::default());
        let ended = self.perform(Task::End(substep));
        let rebounds = self.joints.end(problem, &self.velocities, &mut self.changes);
        self.finish(problem, rebounds || ended.most > 0.0, effort, &mut report);
        report.work.driven += ended.sums[0] * self.unit_mass;
        self.add_work_of_loads(problem, length, &mut report.work);
        self.unit_impulse *= if substep.steadies { 2.0 } else { 1.0 };
        report
    }

    pub fn impact(&mut self, problem: &Problem, effort: &Effort, contacts: &dyn Contacts) -> Report {
        let mut report = Report::default();
        self.begin(problem, Purpose::Impact, contacts);
        self.regions.iter_mut().take(self.layout.region_count()).for_each(Region::end_at_once);
        self.finish(problem, true, effort, &mut report);
        report
    }

    pub fn separate(&mut self, problem: &Problem, length: f64, effort: &Effort, contacts: &dyn Contacts) -> Report {
        let mut report = Report::default();
        self.begin(problem, Purpose::Separation(length), contacts);
        report.residual = self.pass(effort.iterations[0], Base::Unused, effort, &mut report);
        self.each_body(problem, &|entry| entry.velocities.mean = entry.body.twist.plus(1.0, &entry.changes[0]));
        report
    }

    /// Lays the problem out, and writes the rows of the start. Returns the deepest overlap, in slops.
    fn begin(&mut self, problem: &Problem, purpose: Purpose, contacts: &dyn Contacts) -> f64 {
        let Self { layout, regions, packed, velocities, .. } = self;
        let mut arrange = || layout.arrange(problem, regions);
        let mut pack = || pack_all(problem, purpose, packed, velocities);
        _ = if problem.constraints.len() > CUTS[0] { fork(arrange, pack) } else { (arrange(), pack()) };
        (self.unit_mass, self.unit_impulse) = (problem.unit_mass, problem.unit_mass);
        self.changes.clear();
        self.changes.resize(self.layout.slot_count(), Default::default());
        self.trails.clear();
        self.trails.resize(self.changes.len(), Default::default());
        self.unpushed.clear();
        self.direct.forget_problem();

        let (level, packed) = (self.level, std::mem::take(&mut self.packed));
        let source = Source { problem, packed: &packed, contacts, purpose };
        let deepest =
            self.tree().write(&|region, changes| region.prepare(level, &source, changes), &|region, changes| {
                region.perform(level, Task::WarmStart, &packed, changes)
            });
        self.packed = packed;
        self.joints.begin(problem, purpose, &self.layout.homes, &mut self.changes);
        deepest.most
    }

    fn add_work_of_loads(&self, problem: &Problem, length: f64, work: &mut Work) {
        for &(body, Load { torque, damping }) in &problem.loads {
            let (Twist { velocity, spin }, body) = (self.velocities(body).mean, &problem.bodies[body as usize]);
            let linear = velocity.norm_squared() / body.inverse_mass.max().max(f64::MIN_POSITIVE);
            let lost = length * (damping[0] * linear + damping[1] * spin.dot(&body.inertia.momentum(spin)));
            let driven = length * torque.dot(&spin);
            (work.driven, work.viscous) = (work.driven + driven, work.viscous - lost);
            work.exchanged += driven.abs() + lost;
        }
    }

    /// Finds the last velocities, and the work that was done. Newton's law at many points, or with friction, can make
    /// energy. Then the rebound is cut back until it doesn't.
    fn finish(&mut self, problem: &Problem, may_rebound: bool, effort: &Effort, report: &mut Report) {
        let (mut asked, mut residual) = (0.0, 0.0);
        for share in REBOUND_SHARES {
            if may_rebound {
                self.regions
                    .iter_mut()
                    .take(self.layout.region_count())
                    .for_each(|region| region.add_rebound(share - asked));
                self.joints.add_rebound(share - asked);
            }
            (asked, residual) = (share, self.pass(effort.iterations[1], Base::Applied, effort, report));
            let [driven, friction, impacts, roughness, load] =
                self.perform(Task::Account).sums.map(|sum| sum * self.unit_mass);
            report.work = Work { driven, friction, impacts, roughness, load, ..Work::default() };
            self.joints.account(problem, &self.changes, &mut report.work);
            let Work { friction, impacts, roughness, load, .. } = report.work;
            if !may_rebound || friction + impacts <= T::ROUNDING * roughness + load * residual.min(effort.precision) {
                break;
            }
        }
        report.residual = report.residual.max(residual);
        self.each_body(problem, &|entry| entry.velocities.last = entry.velocities.last.plus(1.0, &entry.changes[0]));
    }

    pub fn tree(&mut self) -> Subtree<'_, T> {
        Subtree {
            regions: &mut self.regions[..self.layout.region_count()],
            changes: &mut self.changes,
            trails: &mut self.trails,
        }
    }

    fn perform(&mut self, task: Task) -> Totals {
        let (level, packed) = (self.level, std::mem::take(&mut self.packed));
        let perform = |region: &mut Region<T>, task, changes: Option<&mut [Change<T>]>| {
            region.perform(level, task, &packed, changes)
        };
        let totals = match task {
            Task::End(_) => self.tree().write(&|region, changes| perform(region, task, changes), &|region, changes| {
                perform(region, Task::WarmStart, changes)
            }),
            Task::WarmStart | Task::Account => {
                self.tree().walk(&|region, changes, _| perform(region, task, Some(changes)))
            }
            Task::AimAtEndPose(_) | Task::AimAtPushing(_) => self.tree().each(&|region| perform(region, task, None)),
        };
        self.packed = packed;
        totals
    }

    fn each_body(&mut self, problem: &Problem, visit: &(impl Fn(&mut BodyEntry<T>) + Sync)) {
        let (homes, lists) = (&self.layout.homes, [&self.changes, &self.unpushed]);
        let twist = |list: &Vec<Change<T>>, body: usize| {
            homes[body].and_then(|[_, slot]| list.get(slot as usize)).map_or(Twist::default(), twist_of)
        };
        in_pieces((&mut self.packed, &mut self.velocities), 0, &|index, packed, velocities| {
            let changes = lists.map(|list| twist(list, index));
            visit(&mut BodyEntry { problem, body: &problem.bodies[index], changes, packed, velocities });
        });
    }

    pub fn reserve(&mut self, bodies: usize) {
        let slots = bodies + (1 << CUTS.len());
        set_aside(&mut self.layout.order, bodies);
        set_aside(&mut self.packed, bodies);
        set_aside(&mut self.velocities, bodies);
        set_aside(&mut self.trails, slots);
        [&mut self.changes, &mut self.unpushed].into_iter().for_each(|list| set_aside(list, slots));
    }

    pub fn trade_memory(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
        std::mem::swap(&mut self.layout.homes, &mut other.layout.homes);
    }

    #[inline]
    pub fn velocities(&self, body: u32) -> &Velocities {
        &self.velocities[body as usize]
    }

    #[inline]
    pub fn region(&self, body: u32) -> Option<u32> {
        self.layout.homes.get(body as usize)?.map(|[leaf, _]| leaf)
    }

    #[inline]
    pub fn impulses(&self, constraint: u32, factor: f64) -> Impulses {
        let [region, member] = self.layout.places[constraint as usize];
        self.regions[region as usize].impulses(member, factor * self.unit_impulse)
    }
}

/// Visits two lists of one length, each item with its place counted from `first`.
fn in_pieces<A: Send, B: Send>(
    (a, b): (&mut [A], &mut [B]),
    first: usize,
    visit: &(impl Fn(usize, &mut A, &mut B) + Sync),
) {
    if a.len() <= BODIES_PER_TASK {
        return (first..).zip(a).zip(b).for_each(|((index, a), b)| visit(index, a, b));
    }
    let half = a.len() / 2;
    let ((low_a, high_a), (low_b, high_b)) = (a.split_at_mut(half), b.split_at_mut(half));
    fork(|| in_pieces((low_a, low_b), first, visit), || in_pieces((high_a, high_b), first + half, visit));
}

/// Packs the bodies as they are at the start.
fn pack_all<T: Real>(
    problem: &Problem,
    purpose: Purpose,
    packed: &mut Vec<Packed<T>>,
    velocities: &mut Vec<Velocities>,
) {
    let &Problem { ref bodies, unit_mass, .. } = problem;
    packed.resize(bodies.len(), Packed { dynamics: Default::default(), motion: Default::default() });
    velocities.resize(bodies.len(), Velocities::default());
    for ((body, packed), velocities) in bodies.iter().zip(packed).zip(velocities) {
        *velocities = Velocities { mean: body.twist, last: body.twist, pushed: Vec3::zeros() };
        let mut entry = BodyEntry { problem, body, changes: Default::default(), packed, velocities };
        entry.pack_dynamics(&body.inertia, unit_mass);
        if let Purpose::Substep(&Substep { length, .. }) = purpose {
            // The first guess is that each body goes on as it was going.
            entry.drift(length, Twist::default().plus(-1.0, &problem.first_kick(body, length)));
        }
    }
}

impl<T: Real> BodyEntry<'_, T> {
    /// Packs its masses, with the last of its velocities so far.
    #[inline]
    fn pack_dynamics(&mut self, inertia: &Inertia, unit_mass: f64) {
        let (Twist { velocity, spin }, inverse) = (self.velocities.last, inertia.inverse() * unit_mass);
        let others = Vec3::new(inverse.m12, inverse.m23, inverse.m31);
        let vectors = [velocity, spin, self.body.inverse_mass * unit_mass, inverse.diagonal(), others];
        (0..15).for_each(|i| self.packed.dynamics[i / 8][i % 8] = T::of(vectors[i / 3][i % 3]));
    }

    /// Finds and packs the motion that a change of its first velocities gives, and the spin that it then ends with.
    #[inline]
    fn drift(&mut self, length: f64, change: Twist) {
        (self.velocities.mean, self.velocities.last.spin) = self.problem.drift(self.body, length, &change, T::ROUNDING);
        let Twist { velocity, spin } = self.velocities.mean;
        let (shift, angles) = (velocity * length, spin * length);
        let [sine, cosine] = half_turn(angles);
        let Twist { velocity: v, spin: w } = change;
        self.packed.motion = [
            [shift.x, shift.y, shift.z, angles.x, angles.y, angles.z, sine, cosine].map(T::of),
            [v.x, v.y, v.z, w.x, w.y, w.z, 0.0, 0.0].map(T::of),
        ];
    }

    /// Moves it to the end of the substep, and packs it as it is there. It keeps none of the speed of any pushing.
    #[inline]
    fn reach_end(&mut self, length: f64, unit_mass: f64) {
        let (SolverBody { twist, acceleration, inertia, .. }, [moving, kept]) = (self.body, self.changes);
        self.drift(length, moving);
        let turned = inertia.turned(self.velocities.mean.spin * length);
        if moving.spin != kept.spin {
            // Pushing turns the body with its spin, so that it changes no energy.
            let (mean, last) = self.problem.drift(self.body, length, &kept, T::ROUNDING);
            let unpushed = inertia.turned(mean.spin * length);
            self.velocities.last.spin = if inertia.tumbles() && inertia.locked == [false; 3] {
                turned.axes * unpushed.axes.tr_mul(&last)
            } else {
                last
            };
        }
        self.velocities.last.velocity = twist.velocity + acceleration * length + kept.velocity;
        self.velocities.pushed = moving.velocity - kept.velocity;
        if let Some(load) = self.problem.load_of(self.body) {
            // The two halves are damped at velocities whose mean is that of the substep, which is of second order.
            let Velocities { mean, last, .. } = self.velocities;
            last.velocity += load.kick(inertia, twist, length).velocity;
            *last = last.plus(1.0, &load.kick(&turned, &mean.plus(1.0, mean).plus(-1.0, twist), length));
        }
        self.pack_dynamics(&turned, unit_mass);
    }
}
