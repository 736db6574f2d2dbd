//! The guard: no substep stands until every pair that it solved is shown to stay above its floor throughout.

use super::link::{Build, Link, Role};
use super::passes::{Finding, Pass, each_link, each_slot};
use super::patches::Hold;
use super::stance::{Couple, Lineup, Stance};
use super::survey::grounds;
use crate::cast::Stage;
use crate::{Impact, Vec3, World};
use carom_geometry::Frame;
use carom_narrowphase::convex::Span;
use carom_narrowphase::pair::{Patch, Point, first_touch, relative_travel};
use carom_solver::{Impulses, Solver, prefetch};
use smallvec::smallvec;

/// What the guard made of a substep. It marks the links that are breached, and those that there is more to note of.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdict {
    pub breached: bool,
    /// The greatest share of its foresight that a pair in contact travels.
    pub haste: f64,
    /// How many concave pairs are in contact.
    pub concave: usize,
}

impl Finding for Verdict {
    fn and(self, other: Self) -> Self {
        let (breached, haste) = (self.breached || other.breached, self.haste.max(other.haste));
        Self { breached, haste, concave: self.concave + other.concave }
    }
}

#[derive(Clone, Copy)]
struct Guard<'a> {
    stage: Stage<'a>,
    lineup: Lineup<'a>,
    solver: &'a Solver,
    changed: Option<&'a [bool]>,
    span: [f64; 2],
    crowd: bool,
}

fn is_new(changed: Option<&[bool]>, slot: u32) -> bool {
    changed.is_none_or(|changed| changed.get(slot as usize) == Some(&true))
}

impl Pass for Guard<'_> {
    type Found = Verdict;

    #[inline(always)]
    fn expect(&self, link: &Link) {
        if self.changed.is_none() {
            if link.brisk {
                link.prefetch_stances(self.lineup);
                link.closeness.as_deref().into_iter().for_each(prefetch);
            } else if link.is_near() {
                link.prefetch_hold();
            }
        }
    }

    #[inline(always)]
    fn visit(&self, link: &mut Link, coupling: u32, verdict: &mut Verdict) -> bool {
        let [from, until] = self.span;
        if self.changed.is_none() && link.is_solved() {
            link.keep_impulses(self.solver, coupling, self.lineup, until - from);
        }
        if link.role != Role::Engaged || link.slots.into_iter().any(|slot| is_new(self.changed, slot)) {
            link.check(self.stage, self.lineup, from, until);
        }
        verdict.breached |= link.breached;
        if !link.is_solved() {
            return link.breached || link.may_meet(self.stage);
        }
        if link.build != Build::Plane && link.travel > verdict.haste * f64::from(link.foresight) * (1.0 - 1e-9) {
            verdict.haste = verdict.haste.max(link.travel / f64::from(link.foresight));
        }
        verdict.concave += usize::from(link.build == Build::Concave);
        let inner = link.slots.iter().all(|&slot| (slot as usize) < self.lineup.stances.len());
        !(self.crowd && inner) || link.breached || link.struck || link.build == Build::Concave && link.loaded
    }
}

impl World {
    /// Checks the members' motions. Either they come from the solver, whose impulses are then kept, or some have
    /// `changed` since the last check, by slot.
    pub(super) fn guard(&mut self, group: u32, changed: Option<&[bool]>) -> Verdict {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &self.groups[group]);
        let (span @ [from, until], count) = (entry.span, entry.members.len());
        // Boxes reach into the next substep, so that its links are there when it starts.
        let horizon = until + (until - from);
        let outgrown = each_slot(self.scratch.ranks.resize(count), 0, |slot, stance, glance, any: &mut bool| {
            if is_new(changed, slot as u32) {
                let member = &entry.members[slot];
                *stance = Stance::new(stage, member.body);
                *glance = stance.glance(until - from, !member.is_covered(stage, &self.boxes, horizon));
                *any |= glance.outgrown;
            }
        });
        if outgrown {
            self.cover_outgrown(group, horizon);
        }
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let (lineup, solver) = (self.scratch.ranks.lineup(), &self.scratch.solver);
        let guard = Guard { stage, lineup, solver, changed, span, crowd: entry.is_crowd() };
        each_link((&mut entry.links, &mut self.scratch.notes), entry.pace.grain, guard)
    }

    /// Gives each breached link every contact within its travel, and the one at which it was breached.
    pub(super) fn insist(&mut self, group: u32) {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let length = entry.span[1] - entry.span[0];
        for link in entry.links.iter_mut().filter(|link| link.breached) {
            let time = link.closeness.as_ref().map_or(stage.cast.time, |closeness| closeness.breach);
            let margin = link.terms.rest + link.terms.allowance + link.travel.min(link.foresight.into());
            if !link.insisted {
                link.measure(
                    stage,
                    None,
                    [0.5 * (margin + link.terms.rest), margin],
                    1.2 * length,
                    &grounds(&entry.members, link, stage.up()),
                );
            }
            if link.build != Build::Balls {
                link.add_breach(stage, time);
            }
        }
    }
}

impl Link {
    #[inline(always)]
    fn check(&mut self, stage: Stage, lineup: Lineup, from: f64, until: f64) {
        self.breached = false;
        let rough = lineup.closing_speed(self).map_or(f64::INFINITY, |speed| speed * (until - from));
        if rough <= self.trifling() && self.clear - rough > self.terms.floor() {
            (self.travel, self.brisk) = (rough, false);
        } else {
            self.check_sharply(stage, lineup, from, until);
            self.brisk = self.travel > 0.03 * self.terms.allowance;
        }
    }

    /// Whether it wasn't solved, and may meet or part in the substep that has been checked.
    #[inline]
    pub(super) fn may_meet(&self, stage: Stage) -> bool {
        self.role != Role::Engaged
            && (self.clear - self.travel <= self.terms.rest + self.terms.slop()
                || stage.cast.passing.contains(&self.pair))
    }

    #[inline(never)]
    fn check_sharply(&mut self, stage: Stage, lineup: Lineup, from: f64, until: f64) {
        let (floor, couple) = (self.terms.floor(), Couple::of(self, lineup));
        self.travel = match couple {
            Some(couple) => couple.travel(until - from, self.negligible()),
            None if let Some(speed) = lineup.against_scenery(stage, self) => speed * (until - from),
            None => {
                let motions = stage.motions(self.pair);
                let [a, b] = stage.movers(self.pair, &motions);
                relative_travel(a, b, from, until)
            }
        };
        let safe = self.role != Role::Engaged
            || self.clear - self.travel > floor
            || couple.is_some_and(|couple| couple.least_between_spheres(until - from) > floor);
        if !safe {
            self.check_closely(stage, Span { from, until, level: floor });
        }
    }

    fn check_closely(&mut self, stage: Stage, span: Span) {
        let motions = stage.motions(self.pair);
        let [a, b] = stage.movers(self.pair, &motions);
        let outcome = match &self.closeness {
            Some(closeness) => {
                closeness.proximity.first_touch(a, b, Span { level: span.level - closeness.grace, ..span }, self.travel)
            }
            None => first_touch(a, b, span),
        };
        if let Some(time) = outcome.time() {
            (self.breached, self.closeness.get_or_insert_default().breach) = (true, time);
        }
    }

    /// Keeps the solver's answer as the start of the next one.
    #[inline]
    fn keep_impulses(&mut self, solver: &Solver, coupling: u32, lineup: Lineup, length: f64) {
        let mut total = 0.0;
        for contact in 0..self.contacts {
            let impulses = solver.impulses(coupling + u32::from(contact));
            total += impulses.total();
            self.set_forces(contact.into(), impulses.scaled(1.0 / length));
        }
        // Rounding leaves a trace of force between bodies that merely touch, which would keep them in the group for good.
        let moves = |slot: u32| {
            let mass = lineup.glances.get(slot as usize).map(|glance| f64::from(glance.mass));
            mass.is_some_and(|mass| total * length > 1e-9 * self.terms.allowance * mass)
        };
        let presses = self.slots.into_iter().any(moves);
        self.struck |= presses && !self.loaded && self.clear > self.terms.rest + self.terms.slop();
        self.loaded = presses || self.clear < self.terms.rest - 2.0 * self.terms.slop();
    }

    /// The impact of a pair that has newly met in a substep of this length, if it was fast enough to be one.
    pub(super) fn impact(&mut self, stage: Stage, solver: &Solver, length: f64) -> Option<Impact> {
        let [a, b] = self.slots.map(|slot| &solver.movers()[slot as usize]);
        let all = || (0..self.contacts.into()).map(|contact| (contact, self.forces(contact)));
        let (hardest, forces) =
            all().max_by(|p, q| p.1.total().total_cmp(&q.1.total())).filter(|(_, forces)| forces.total() > 0.0)?;
        let facet = self.facets(stage, f64::INFINITY).swap_remove(hardest);
        let point =
            facet.points.iter().zip(forces.normal).map(|(point, force)| point * force).sum::<Vec3>() / forces.total();
        let speed = (a.twist.at(point - a.position) - b.twist.at(point - b.position)).dot(&facet.normal);
        let impulse = all().map(|(_, forces)| forces.total() * length).sum();
        (speed > stage.model.settings.bounce_threshold).then(|| {
            // A blow is no guide to the next substep's force.
            self.forget_forces();
            Impact { touch: stage.touch(self.pair, facet.pieces, point, facet.normal), speed, impulse }
        })
    }

    /// Adds a hold for the two points that were closest at `time`, which no filter may drop.
    fn add_breach(&mut self, stage: Stage, time: f64) {
        let limit = self.terms.rest + self.terms.allowance;
        let Some(found) = stage.closest(self.pair, time, limit) else { return };
        let [then, now] =
            [time, stage.cast.time].map(|time| stage.poses(self.pair, time)).map(|[a, b]| Frame::from(a.relative(&b)));
        let (normal, on_b) = (found.gap.normal, then.to_local(found.gap.on_b));
        let floor = normal.dot(&found.gap.on_b) - found.gap.distance;
        let closeness = self.closeness.get_or_insert_default();
        // A pair that has come round a corner since the start isn't described by one plane.
        if normal.dot(&now.to_world(on_b)) - floor >= found.gap.distance - self.terms.slop() {
            let patch = Patch { normal, pieces: found.pieces, points: smallvec![Point { on_b, floor }] };
            closeness.holds.push(Hold { patch, forces: Impulses::default() });
            self.insisted = true;
            self.count_holds();
        }
    }
}
