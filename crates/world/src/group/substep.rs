//! One substep of one group.

use super::contacts::Linked;
use super::link::{Link, OUTSIDE, Role};
use super::pace::end_of;
use super::{Group, map_members};
use crate::cast::Stage;
use crate::course::{Regime, twist_of, with_twist};
use crate::error::OVERFLOW;
use crate::flight::gyroscopic_gain;
use crate::{Vec3, World};
use carom_solver::{Coupling, Mover, Outcome, Solver, Twist, with_help_at_hand};

/// How often a crowd takes in the bodies about to reach it, and then theirs, in one substep.
const RECRUITING_ROUNDS: usize = 3;
/// The guard has a substep solved this many times before it holds bodies back: for a few bodies, and for a crowd.
const ATTEMPTS: [u32; 2] = [6, 4];
/// How many repairs a crowd's substep is given before it is solved again.
const REPAIRS: u32 = 4;

impl World {
    pub(crate) fn substep(&mut self, group: u32) {
        if self.groups[group].links.len() > self.groups[group].pace.grain {
            with_help_at_hand(|| self.take_substep(group));
        } else {
            self.take_substep(group);
        }
    }

    fn take_substep(&mut self, group: u32) {
        self.stopwatch.charge(|costs| &mut costs.events);
        self.cut(group);
        let undisturbed = self.groups[group].cuts == 0 && self.groups[group].forced.is_empty();
        if undisturbed && !(self.release_idle(group) && self.review(group)) {
            return;
        }
        let (group, stride) = self.gather(group);
        self.vet(group);
        self.stopwatch.charge(|costs| &mut costs.contacts);
        let attempts = self.propose(group, stride);
        self.commit(group, attempts);
        self.stopwatch.charge(|costs| &mut costs.guard);
    }

    /// Takes in the groups and bodies that this one reaches, and finds the contacts. Returns where they all are, and
    /// the length of their substep.
    fn gather(&mut self, mut group: u32) -> (u32, f64) {
        let (mut surveyed, mut stride, mut rounds) = (None, f64::INFINITY, 0);
        loop {
            while let Some(body) = self.groups[group].neighbours.pop() {
                if self.stage().course(body).is_solved() {
                    group = self.enlist(Some(group), body);
                }
            }
            let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
            stride = stride.min(entry.stride(stage));
            let length = end_of(self.cast.time, stride) - self.cast.time;
            for slot in 0..self.groups[group].members.len() {
                if !self.groups[group].members[slot].boxed {
                    self.cover(group, slot, self.cast.time + 2.0 * length);
                }
            }
            if !self.groups[group].neighbours.is_empty() {
                continue;
            }
            if !self.survey(group, length, surveyed.replace(group) != Some(group)) {
                return (group, stride);
            }

            rounds += 1;
            let summoned = self.sort_links(group, rounds <= RECRUITING_ROUNDS);
            if summoned.is_empty() {
                return (group, stride);
            }
            group = summoned.into_iter().fold(group, |group, body| self.enlist(Some(group), body));
        }
    }

    /// Drops the dead links, and returns the bodies that are summoned. If none may be, their links are watched.
    fn sort_links(&mut self, group: u32, recruiting: bool) -> Vec<u32> {
        let mut summoned = Vec::new();
        self.groups.unlink(group, |link| {
            if link.role == Role::Summoning && recruiting {
                summoned.push(link.bodies[usize::from(link.slots[1] == OUTSIDE)]);
            } else if link.role == Role::Summoning {
                link.role = Role::Watched;
                link.let_go();
            }
            link.role == Role::Dead
        });
        summoned
    }

    /// Gives the members motions that the guard has passed, and returns how many attempts that took.
    fn propose(&mut self, group: u32, planned: f64) -> u32 {
        let (mut attempt, mut stride) = (0, planned);
        loop {
            self.groups[group].span[1] = end_of(self.cast.time, stride);
            let converged = self.solve(group, attempt);
            self.stopwatch.charge(|costs| &mut costs.solver);
            attempt += 1;
            if self.guard(group, None) || self.groups[group].is_crowd() && (0..REPAIRS).any(|_| self.mend(group)) {
                return attempt;
            }
            // A body that won't yield can make a problem that has no answer, and then no effort helps.
            let hopeless = attempt > 1 && !converged && self.is_pressed(group);
            if attempt < ATTEMPTS[usize::from(self.groups[group].is_crowd())] && !hopeless {
                // The first breach is most often a contact that was missed. Later ones ask for a shorter step.
                stride *= if attempt > 1 { 0.5 } else { 1.0 };
                self.insist(group);
                self.vet(group);
            } else if self.hold_back(group) {
                return attempt;
            } else {
                (attempt, stride) = (0, planned);
            }
            self.stopwatch.costs.retries += 1;
            self.stopwatch.charge(|costs| &mut costs.guard);
        }
    }

    fn mend(&mut self, group: u32) -> bool {
        let changed = self.repair(group);
        self.guard(group, Some(&changed))
    }

    /// Whether a body that moves, and won't yield, bears on a few bodies.
    fn is_pressed(&self, group: u32) -> bool {
        let (stage, entry) = (self.stage(), &self.groups[group]);
        let presses = |link: &Link| {
            let yields = stage.yields(link.bodies);
            link.loaded && (0..2).any(|side| !yields[side] && !stage.course(link.bodies[side]).motion.is_still())
        };
        !entry.is_crowd() && entry.links.iter().any(presses)
    }

    /// Returns whether the solver came near enough to an answer.
    fn solve(&mut self, group: u32, attempt: u32) -> bool {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let ([now, ends], solver) = (entry.span, &mut self.scratch.solver);
        let length = ends - now;
        solver.clear();
        map_members(&entry.members, solver.movers_mut(), |_, member| stage.forced_mover(member.body, length));
        let allowance = entry.couple(stage, solver, &mut self.scratch.anchors);

        let contacts = Linked { stage, links: &entry.links, stances: &self.scratch.stances, laws: &entry.laws, length };
        let step = entry.effort(solver.coupling_count(), allowance, attempt);
        let report = solver.solve(&step, &contacts);
        self.stopwatch.costs.sweeps += u64::from(report.sweeps);

        for (slot, member) in (0..).zip(&entry.members) {
            let (mover, Outcome { mean, last }) = (&solver.movers()[slot as usize], solver.outcome(slot));
            let (first, live) = (mover.twist, self.cast.body_mut(member.body));
            let motion = &mut live.course.motion;
            (motion.velocity, motion.acceleration, motion.spin) = (mean.velocity, Vec3::zeros(), mean.spin);
            // A body that nothing has pushed follows its parabola, and not the chord of it.
            let falls = |share: f64, twist: Twist| first.plus(share, &mover.gain).velocity == twist.velocity;
            if falls(0.5, mean) && falls(1.0, last) {
                (motion.velocity, motion.acceleration) = (first.velocity, live.acceleration);
            }
            (live.course.regime, live.until) = (Regime::Solved { ends, first, last }, ends);
            if !(mean.at(Vec3::repeat(1.0)) + last.at(Vec3::repeat(1.0))).iter().all(|part| part.abs() <= OVERFLOW) {
                let last = Twist::default();
                (*motion, live.course.regime) = (with_twist(motion, last), Regime::Solved { ends, first, last });
                self.scratch.overflowed = Some(member.body);
            }
        }
        report.residual <= step.precision.max(0.01 * step.tolerable)
    }

    /// Takes stock of a substep that the guard has passed, and foresees the meetings of the pairs that it didn't solve.
    fn commit(&mut self, group: u32, attempts: u32) {
        self.stopwatch.costs.substeps += 1;
        let mut watched = std::mem::take(&mut self.scratch.found);
        self.take_stock(group, attempts, &mut watched);
        watched.iter().for_each(|&link| self.predict(self.groups[group].links[link as usize].pair));
        self.scratch.found = watched;
        self.tidy(group);
        self.schedule(group);
    }
}

impl Stage<'_> {
    /// A member as the solver sees it at the start of a substep.
    #[inline]
    fn forced_mover(&self, body: u32, length: f64) -> Mover {
        let (live, rigid) = (self.cast.body(body), self.model.body(body));
        let motion = &live.course.motion;
        let twist = if let Regime::Solved { first, .. } = live.course.regime { first } else { twist_of(motion) };
        let spin = gyroscopic_gain(rigid, &motion.rotation, twist.spin, length);
        Mover { twist, gain: Twist { velocity: live.acceleration * length, spin }, ..self.mover(body, motion) }
    }
}

impl Group {
    /// Tells the solver of every hold, and of the driven bodies that they lean on. Returns the least allowance.
    fn couple(&mut self, stage: Stage, solver: &mut Solver, anchors: &mut Vec<u32>) -> f64 {
        let (members, mut allowance) = (self.members.len() as u32, f64::INFINITY);
        anchors.clear();
        for (index, link) in (0..).zip(&mut self.links).filter(|(_, link)| link.is_solved()) {
            for (slot, body) in link.slots.iter_mut().zip(link.bodies).filter(|(slot, _)| **slot >= members) {
                // Neighbouring links mostly lean on the same few bodies. One that comes twice does no harm.
                let recent = anchors.iter().enumerate().rev().take(8).find(|(_, anchor)| **anchor == body);
                *slot = recent.map(|(place, _)| members + place as u32).unwrap_or_else(|| {
                    anchors.push(body);
                    solver.add_mover(stage.mover(body, &stage.instant(body)))
                });
            }
            link.coupling = solver.coupling_count() as u32;
            allowance = allowance.min(link.terms.allowance);
            for contact in 0..link.contacts {
                let points = link.points(contact);
                let (resists_turning, key) = (self.laws.resists_turning(link), [index, contact.into()]);
                solver.add_coupling(Coupling { movers: link.slots, points, resists_turning, key });
            }
        }
        allowance
    }
}
