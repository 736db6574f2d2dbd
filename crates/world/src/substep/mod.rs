//! One substep of one island.
//!
//! The solver only proposes motions. They stand once the guard has shown that no pair passes its least gap on the way.
//! `Substep::run_stages` lists the stages.

mod commit;
mod constraints;
mod energy;
mod gather;
mod guard;
mod impact_zones;
mod landing;
mod lone_ball;
mod mechanisms;
mod reorder;
mod repair;
mod room;
mod sleep;
mod solve;

pub(crate) use sleep::put_to_sleep;

use crate::contact::Hook;
use crate::costs::Stopwatch;
use crate::events::Predictor;
use crate::island::passes::PairNote;
use crate::island::{Audit, Island, IslandScratch};
use crate::state::Trajectory;
use crate::tuning::energy::{REFUSALS, REFUSED_ERROR};
use crate::tuning::guard::{ATTEMPTS, MAX_HALVINGS_FOR_CRUSH, PUSHING_ATTEMPTS, REPAIRS};
use crate::tuning::joints::CORNER_SLACK;
use crate::tuning::substeps::MAX_HALVINGS_FOR_JOINTS;
use crate::union_find::UnionFind;
use carom_solver::{Solver, with_second_thread_awake};
use guard::Verdict;
use impact_zones::Holding;
use solve::Solved;

/// Working memory, which is used again for every substep and impact. A clone starts with none.
#[derive(Default)]
pub(crate) struct Workspace {
    pub solver: Solver,
    pub island: IslandScratch,
    pub sets: UnionFind,
    /// For repairs, while the first solver still holds the substep's impulses.
    repair_solver: Solver,
    /// The driven bodies in the solver, which come after the members.
    driven: Vec<u32>,
    /// Bodies that are joining the island or leaving it, or pairs that are to be predicted.
    list: Vec<u32>,
    split: sleep::SplitScratch,
    mechanisms: mechanisms::Mechanisms,
}

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What a substep sets out to be.
#[derive(Clone, Copy)]
struct Plan {
    /// In seconds. The substep ends on a multiple of this.
    length: f64,
    /// It ends no later than this.
    until: f64,
    /// Whether that is just before a landing.
    stops_short: bool,
    /// When the speed of a joint is to jump, if that is the same time.
    strike: Option<f64>,
    /// Whether it undoes overlaps, and opens gaps.
    pushes: bool,
    /// The least among the pairs that are solved and the skins of jointed members, in metres.
    allowance: f64,
    /// The greatest that gravity and forces give a member, in m/s².
    acceleration: f64,
}

/// How a substep came to stand.
struct Passed {
    /// How many times the guard was shown it.
    attempts: u32,
    verdict: Verdict,
    /// Of the solver's motions.
    audit: Audit,
    /// Whether the guard has changed those.
    guarded: bool,
}

/// The stages of a substep are given only the parts of this that they need.
pub(crate) struct Substep<'a> {
    pub predictor: Predictor<'a>,
    pub workspace: &'a mut Workspace,
    pub hook: Option<&'a Hook>,
    pub stopwatch: &'a mut Stopwatch,
    /// The island's number, which changes when it merges into a larger one.
    pub index: u32,
}

impl Substep<'_> {
    pub fn run(&mut self) {
        if self.island().pairs.len() > self.island().control.pairs_per_task {
            with_second_thread_awake(|| self.run_stages());
        } else {
            self.run_stages();
        }
    }

    fn run_stages(&mut self) {
        self.stopwatch.charge(|costs| &mut costs.events);
        self.begin();

        // 1. Release the members that nothing holds, split the island where it has come apart, and let calm parts sleep.
        if !sleep::release_and_split(&mut self.predictor, self.workspace, self.index) {
            return;
        }

        // 2. Take in the bodies and islands that it reaches, choose the length, and update the manifolds.
        let mut plan;
        (self.index, plan) = gather::gather(&mut self.predictor, self.workspace, self.index);
        if self.hook.is_some() {
            plan.allowance = self.revise_pairs();
        }
        plan.until = lone_ball::follow_phase(&mut self.predictor, self.index, plan.length);
        let Predictor { model, state, islands, .. } = &mut self.predictor;
        self.workspace.mechanisms.begin(model, state, &islands[self.index], &mut plan);
        self.stopwatch.charge(|costs| &mut costs.contacts);

        // 3. Solve and guard, until the guard passes the motions.
        let Some(Passed { attempts, verdict, audit, guarded }) = self.solve_until_safe(plan) else {
            return self.abandon();
        };

        // 4. Keep what the substep has shown, predict the pairs that weren't solved, and queue the next substep.
        energy::settle(
            self.predictor.model,
            self.predictor.state,
            &mut self.predictor.islands[self.index],
            &audit,
            guarded,
        );
        let island = &mut self.predictor.islands[self.index];
        self.workspace.mechanisms.settle(self.predictor.model, self.predictor.state, island.length());
        island.jolted = plan.strike == Some(island.span[1]);
        island.control.count_facets(verdict.facets / island.length(), audit.is_lossy());
        commit::commit(&mut self.predictor, self.workspace, self.index, attempts, &verdict);
        self.stopwatch.costs.substeps += 1;
        self.stopwatch.charge(|costs| &mut costs.guard);
    }

    fn island(&self) -> &Island {
        &self.predictor.islands[self.index]
    }

    /// Brings the members to the end of the last substep.
    fn begin(&mut self) {
        if self.island().is_large() {
            self.workspace.island.cache.reserve(self.predictor.state.bodies.len());
            self.workspace.solver.reserve(self.predictor.state.bodies.len());
        }
        self.predictor.membership().cut(self.index);
        self.predictor.islands.purge(self.index);
    }

    /// Gives the members motions that the guard has passed.
    ///
    /// A breach is answered by ever stronger means: a local repair, the missing contacts, a shorter substep, rigid
    /// impact zones, and at last a crush. It gives up only for an interrupt, or for a joint that is to break first.
    fn solve_until_safe(&mut self, planned: Plan) -> Option<Passed> {
        let (mut attempt, mut plan, index, large) = (0, planned, self.index, self.island().is_large());
        while !self.predictor.state.interrupt.is_due() && self.predictor.state.breaking.is_empty() {
            let solved = self.solve_until_sound(&mut plan, attempt);
            attempt += 1;
            let (Predictor { model, state, islands, .. }, workspace) = (&mut self.predictor, &*self.workspace);
            workspace.mechanisms.keep_reactions(model, state, &workspace.solver, islands[index].length());
            if !state.breaking.is_empty() {
                break;
            }

            let mut verdict = guard::check(&mut self.predictor, self.workspace, index, None);
            let passed = |verdict, guarded| Some(Passed { attempts: attempt, verdict, audit: solved.audit, guarded });
            let repaired = verdict.breached;
            for _ in (0..REPAIRS).take_while(|_| large) {
                if verdict.breached {
                    let Predictor { model, state, islands, .. } = &mut self.predictor;
                    let changed = repair::repair(model, state, &islands[index], self.workspace);
                    verdict = guard::check(&mut self.predictor, self.workspace, index, Some(&changed));
                }
            }
            if self.predictor.state.interrupt.is_due() {
                break;
            }
            if !verdict.breached {
                return passed(verdict, repaired);
            }

            // A body that won't yield can make a problem that has no answer, and then no effort helps.
            // Two meshes that travel far for their gap may only seem to leave no room.
            let is_short = !guard::outruns_gap(self.island());
            let hopeless =
                attempt > 1 && !solved.converged && is_short && guard::is_pressed(self.predictor.view(), self.island());
            if attempt < ATTEMPTS[usize::from(large)] && !hopeless {
                // The first breach is most often a contact that was missed. Later ones ask for a shorter substep.
                plan.length *= if attempt > 1 { 0.5 } else { 1.0 };
                let Predictor { model, state, islands, .. } = &mut self.predictor;
                let widened = guard::add_missed_contacts(state.view(model), &mut islands[index], plan.length);
                // A body that is wedged into two overlaps can't be pushed out of both, and trying deepens one. So every
                // other attempt asks only that nothing gets worse, which is always possible. So do a pile's last ones.
                plan.pushes =
                    (!islands[index].is_pile() || attempt < PUSHING_ATTEMPTS) && (widened || attempt.is_multiple_of(2));
            } else {
                let shortest = planned.length / f64::from(1 << MAX_HALVINGS_FOR_CRUSH);
                match impact_zones::hold_back(&mut self.predictor, self.workspace, index, verdict) {
                    Holding::Held(verdict) => return passed(verdict, true),
                    Holding::Interrupted => break,
                    // Nothing is crushed before it is touched, so shorter substeps bring the press up to it first.
                    Holding::Crushing(press)
                        if plan.length > shortest && !(is_short && press.has_arrived(self.predictor.view())) =>
                    {
                        (plan.length, plan.pushes) = (0.5 * plan.length, attempt.is_multiple_of(2));
                    }
                    Holding::Crushing(press) => {
                        press.crush(self.predictor.model, self.predictor.state, &mut self.predictor.islands[index]);
                        (attempt, plan) = (0, planned);
                    }
                }
            }
            plan.allowance = self.revise_pairs();
            self.stopwatch.costs.retries += 1;
            self.stopwatch.charge(|costs| &mut costs.guard);
        }
        None
    }

    /// Solves the substep again, with more effort or a shorter length, while its energy shows it to be wrong, or to
    /// have a landing whose instant matters, or while its joints open too far.
    fn solve_until_sound(&mut self, plan: &mut Plan, attempt: u32) -> Solved {
        let Predictor { model, state, islands, .. } = &mut self.predictor;
        let (island, settings, mut refusals) = (&mut islands[self.index], &model.settings, 0);
        loop {
            let end = island.control.grid.end(state.time, plan.length);
            island.span[1] = plan.strike.filter(|&time| time <= end + CORNER_SLACK).unwrap_or(end).min(plan.until);
            let solved = solve::solve(model, state, (self.index, island), self.workspace, plan, [attempt, refusals]);
            self.stopwatch.costs.iterations += u64::from(solved.report.iterations);
            self.stopwatch.charge(|costs| &mut costs.solver);
            let opening =
                self.workspace.mechanisms.keep_closed(model, state, island.length()).max(solved.report.opening);
            island.control.count_opening(opening, island.length());
            if opening > 1.0 && island.length() > settings.substep / f64::from(1 << MAX_HALVINGS_FOR_JOINTS) {
                plan.length = 0.5 * plan.length.min(island.length());
                self.stopwatch.costs.retries += 1;
                continue;
            }
            let Workspace { island: scratch, solver, .. } = &*self.workspace;
            if room::make_room(state.view(model), island, &scratch.notes, solver, &solved) {
                self.stopwatch.costs.retries += 1;
                continue;
            }
            // A large island lifts few of its members at once, and finds out after the fact, which saves it a solve.
            if !island.is_large() && island.account.is_overdrawn_by_lift(&solved.audit, island.length()) {
                island.account.overdrawn = true;
                self.stopwatch.costs.retries += 1;
                continue;
            }
            let is_jolted = !island.is_large() && island.account.is_jolted(&solved.audit, settings.accuracy);
            if is_jolted && !plan.stops_short {
                let (view, solver) = (state.view(model), &self.workspace.solver);
                if let Some(end) = landing::end_before_landing(view, island, solver, plan.length) {
                    (plan.until, plan.stops_short) = (plan.until.min(end), true);
                    self.stopwatch.costs.retries += 1;
                    continue;
                }
            }
            // What an unfinished solve leaves over says nothing about the length.
            let error = if solved.converged {
                island.account.relative_error(&solved.audit, island.length(), settings.accuracy)
            } else {
                0.0
            };
            let error = error.max(REFUSED_ERROR * solved.report.misfit * island.length() / plan.allowance);
            let has_contacts = self.workspace.solver.constraint_count() > 0;
            let too_long = island.control.count_error(error, [island.length(), settings.substep], has_contacts)
                && error > REFUSED_ERROR;
            if refusals == REFUSALS || !too_long && !island.account.refuses(&solved.audit) {
                return solved;
            }
            if solved.converged || refusals > 0 {
                plan.length = 0.5 * plan.length.min(island.length());
            }
            refusals += 1;
            self.stopwatch.costs.retries += 1;
        }
    }

    /// Has the island wait for this substep again, as it did before it began.
    #[cold]
    fn abandon(&mut self) {
        let Predictor { model, state, islands, .. } = &mut self.predictor;
        let island = &mut islands[self.index];
        island.span = [state.time; 2];
        for member in &island.members {
            state.set_trajectory(model, member.body, Trajectory::waiting(state.view(model).instant(member.body)));
        }
        self.predictor.membership().schedule(self.index);
    }

    /// Has the hook see any new contacts, and takes fresh notes of the pairs. Returns their least allowance.
    fn revise_pairs(&mut self) -> f64 {
        let Predictor { model, state, islands, .. } = &mut self.predictor;
        let (island, notes) = (&mut islands[self.index], &mut self.workspace.island.notes);
        self.hook.into_iter().for_each(|hook| island.ask_hook(model, state, hook));
        notes.clear();
        notes.extend(island.pairs.iter().map(PairNote::of));
        let solved = island.pairs.iter().filter(|pair| pair.is_solved());
        let demand = island.gap_demand(island.length());
        solved.map(|pair| pair.coming_allowance(model, &demand)).fold(island.control.joint_skin, f64::min)
    }
}
