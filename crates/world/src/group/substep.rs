//! One substep of one group.

use super::Group;
use super::contacts::Linked;
use super::guard::Verdict;
use super::link::{Link, OUTSIDE, Role};
use super::pace::{Demands, end_of};
use super::passes::{Finding, Note, each_body, each_slot};
use crate::cast::{Live, Stage};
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

/// What a substep sets out to be.
#[derive(Clone, Copy)]
struct Plan {
    /// In seconds.
    stride: f64,
    /// The least among its contacts.
    allowance: f64,
}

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
        if self.groups[group].is_crowd() {
            self.scratch.ranks.expect_crowd(self.cast.bodies.len());
            self.scratch.solver.expect_crowd(self.cast.bodies.len());
        }
        self.cut(group);
        let undisturbed = self.groups[group].cuts == 0 && self.groups[group].forced.is_empty();
        if undisturbed && !(self.release_idle(group) && self.review(group)) {
            return;
        }
        let (group, mut plan) = self.gather(group);
        if self.hook.is_some() {
            plan.allowance = self.revise(group);
        }
        self.stopwatch.charge(|costs| &mut costs.contacts);
        let (attempts, verdict) = self.propose(group, plan);
        self.commit(group, attempts, &verdict);
        self.stopwatch.charge(|costs| &mut costs.guard);
    }

    /// Takes in the groups and bodies that this one reaches, and finds the contacts. Returns where they all are.
    fn gather(&mut self, mut group: u32) -> (u32, Plan) {
        let (mut surveyed, mut stride, mut rounds) = (None, f64::INFINITY, 0);
        // Members that join come after the rest, unless they bring a larger group.
        let (mut lined_up, mut demands) = (None, Demands::default());
        loop {
            while let Some(body) = self.groups[group].neighbours.pop() {
                if self.stage().course(body).is_solved() {
                    group = self.enlist(Some(group), body);
                }
            }
            demands = if lined_up.replace(group) == Some(group) {
                demands.and(self.line_up(group, self.scratch.ranks.stances.len()))
            } else {
                self.line_up(group, 0)
            };
            stride = stride.min(self.groups[group].stride(self.model.settings.substep, &demands));
            let length = end_of(self.cast.time, stride) - self.cast.time;
            self.cover_outgrown(group, self.cast.time + 2.0 * length);
            if !self.groups[group].neighbours.is_empty() {
                continue;
            }
            let found = self.survey(group, length, &demands, surveyed.replace(group) != Some(group));
            rounds += 1;
            let mut summoned = std::mem::take(&mut self.scratch.migrants);
            if found.unsettled {
                self.sort_links(group, (rounds <= RECRUITING_ROUNDS).then_some(&mut summoned));
            }
            let complete = summoned.is_empty();
            group = summoned.drain(..).fold(group, |group, body| self.enlist(Some(group), body));
            self.scratch.migrants = summoned;
            if complete {
                return (group, Plan { stride, allowance: found.allowance });
            }
        }
    }

    /// Drops the dead links, and lists the bodies that are summoned. If there is no list, their links are watched.
    fn sort_links(&mut self, group: u32, mut summoned: Option<&mut Vec<u32>>) {
        let (links, notes) = (&mut self.groups.slots[group as usize].links, &mut self.scratch.notes);
        for index in (0..notes.len()).rev() {
            if !notes[index].marked {
                continue;
            }
            let link = &mut links[index];
            match (link.role, &mut summoned) {
                (Role::Dead, _) => {
                    self.groups.linked.remove(&links.swap_remove(index).pair);
                    notes.swap_remove(index);
                }
                (_, Some(summoned)) => summoned.push(link.bodies[usize::from(link.slots[1] == OUTSIDE)]),
                (_, None) => {
                    link.role = Role::Watched;
                    link.let_go();
                }
            }
        }
    }

    /// Gives the members motions that the guard has passed. Returns how many attempts that took, and its last verdict.
    fn propose(&mut self, group: u32, planned: Plan) -> (u32, Verdict) {
        let (mut attempt, mut plan, crowd) = (0, planned, self.groups[group].is_crowd());
        loop {
            self.groups[group].span[1] = end_of(self.cast.time, plan.stride);
            let converged = self.solve(group, plan.allowance, attempt);
            self.stopwatch.charge(|costs| &mut costs.solver);
            attempt += 1;
            let mut verdict = self.guard(group, None);
            for _ in 0..REPAIRS {
                if crowd && verdict.breached {
                    let changed = self.repair(group);
                    verdict = self.guard(group, Some(&changed));
                }
            }
            if !verdict.breached {
                return (attempt, verdict);
            }
            // A body that won't yield can make a problem that has no answer, and then no effort helps.
            let hopeless = attempt > 1 && !converged && self.is_pressed(group);
            if attempt < ATTEMPTS[usize::from(crowd)] && !hopeless {
                // The first breach is most often a contact that was missed. Later ones ask for a shorter step.
                plan.stride *= if attempt > 1 { 0.5 } else { 1.0 };
                self.insist(group);
            } else if let Some(verdict) = self.hold_back(group, verdict) {
                return (attempt, verdict);
            } else {
                (attempt, plan) = (0, planned);
            }
            plan.allowance = self.revise(group);
            self.stopwatch.costs.retries += 1;
            self.stopwatch.charge(|costs| &mut costs.guard);
        }
    }

    /// Has the hook see any new contacts, and takes fresh notes of the links. Returns their least allowance.
    fn revise(&mut self, group: u32) -> f64 {
        self.vet(group);
        let links = &self.groups[group].links;
        self.scratch.notes.clear();
        self.scratch.notes.extend(links.iter().map(Link::note));
        links.iter().filter(|link| link.is_solved()).map(|link| link.terms.allowance).fold(f64::INFINITY, f64::min)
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
    fn solve(&mut self, group: u32, allowance: f64, attempt: u32) -> bool {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let ([now, ends], solver, lineup) = (entry.span, &mut self.scratch.solver, self.scratch.ranks.lineup());
        let length = ends - now;
        each_slot((solver.restart(entry.members.len()), &mut entry.members), 0, |_, mover, member, ()| {
            *mover = stage.forced_mover(member.body, length);
        });
        entry.couple(stage, &mut self.scratch.notes, solver, &mut self.scratch.anchors);

        let contacts = Linked { stage, links: &entry.links, lineup, laws: &entry.laws, length };
        let step = entry.effort(solver.coupling_count(), allowance, attempt);
        let report = solver.solve(&step, &contacts);
        self.stopwatch.costs.sweeps += u64::from(report.sweeps);

        let solver = &*solver;
        let overflowed = each_body(
            &mut self.cast.bodies,
            (group, &entry.members),
            |body, slot, live, overflowed: &mut Option<u32>| {
                if !live.follow(&solver.movers()[slot as usize], solver.outcome(slot), ends) {
                    *overflowed = Some(body).max(*overflowed);
                }
            },
        );
        self.scratch.overflowed = overflowed.or(self.scratch.overflowed);
        report.residual <= step.precision.max(0.01 * step.tolerable)
    }

    /// Takes stock of a substep that the guard has passed, and foresees the meetings of the pairs that it didn't solve.
    fn commit(&mut self, group: u32, attempts: u32, verdict: &Verdict) {
        self.stopwatch.costs.substeps += 1;
        let mut watched = std::mem::take(&mut self.scratch.found);
        self.take_stock(group, attempts, verdict, &mut watched);
        watched.iter().for_each(|&link| self.predict(self.groups[group].links[link as usize].pair));
        self.scratch.found = watched;
        self.tidy(group);
        self.schedule(group);
    }
}

impl Live {
    /// Takes the course that the solver has found, unless that overflows. Then it is stopped, and the answer is false.
    #[inline]
    fn follow(&mut self, mover: &Mover, Outcome { mean, mut last }: Outcome, ends: f64) -> bool {
        let (first, motion) = (mover.twist, &mut self.course.motion);
        (motion.velocity, motion.acceleration, motion.spin) = (mean.velocity, Vec3::zeros(), mean.spin);
        // A body that nothing has pushed follows its parabola, and not the chord of it.
        let falls = |share: f64, twist: Twist| first.plus(share, &mover.gain).velocity == twist.velocity;
        if falls(0.5, mean) && falls(1.0, last) {
            (motion.velocity, motion.acceleration) = (first.velocity, self.acceleration);
        }
        let finite =
            (mean.at(Vec3::repeat(1.0)) + last.at(Vec3::repeat(1.0))).iter().all(|part| part.abs() <= OVERFLOW);
        if !finite {
            last = Twist::default();
            *motion = with_twist(motion, last);
        }
        (self.course.regime, self.until) = (Regime::Solved { ends, first, last }, ends);
        finite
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
    /// Tells the solver of every hold, and of the driven bodies that they lean on.
    fn couple(&mut self, stage: Stage, notes: &mut [Note], solver: &mut Solver, anchors: &mut Vec<u32>) {
        let members = self.members.len() as u32;
        anchors.clear();
        for ((index, link), note) in (0..).zip(&mut self.links).zip(notes).filter(|(_, note)| note.contacts > 0) {
            for side in 0..2 {
                if note.slots[side] >= members {
                    // Neighbouring links mostly lean on the same few bodies. One that comes twice does no harm.
                    let body = link.bodies[side];
                    let recent = anchors.iter().enumerate().rev().take(8).find(|(_, anchor)| **anchor == body);
                    link.slots[side] = recent.map(|(place, _)| members + place as u32).unwrap_or_else(|| {
                        anchors.push(body);
                        solver.add_mover(stage.mover(body, &stage.instant(body)))
                    });
                    note.slots[side] = link.slots[side];
                }
            }
            let Note { slots: movers, first_points: points, resists_turning, .. } = *note;
            note.coupling = solver.add_coupling(Coupling { movers, points, resists_turning, key: [index, 0] });
            for contact in 1..note.contacts {
                let (points, key) = (link.points(contact), [index, contact.into()]);
                solver.add_coupling(Coupling { movers, points, resists_turning, key });
            }
        }
    }
}
