//! The guard: no substep stands until every pair that it solved is shown to stay above its floor throughout.

use super::link::{Build, Link, Role};
use super::patches::Hold;
use super::stance::{Couple, Stance};
use super::survey::grounds;
use super::{for_each, map_members};
use crate::cast::Stage;
use crate::{Impact, Vec3, World};
use carom_geometry::Frame;
use carom_narrowphase::convex::Span;
use carom_narrowphase::pair::{Patch, Point, first_touch, relative_travel};
use carom_solver::{Impulses, Solver};
use smallvec::smallvec;

impl World {
    /// Checks the members' motions, and returns whether all is well. Either they come from the solver, whose impulses
    /// are then kept, or some have `changed` since the last check, by slot.
    pub(super) fn guard(&mut self, group: u32, changed: Option<&[bool]>) -> bool {
        let [from, until] = self.groups[group].span;
        let is_new = |slot: u32| changed.is_none_or(|changed| changed.get(slot as usize) == Some(&true));
        // Boxes reach into the next substep, so that its links are there when it starts.
        let (horizon, mut outgrown) = (until + (until - from), std::mem::take(&mut self.scratch.outgrown));
        let (stage, boxes) = (self.stage(), &self.boxes);
        map_members(&self.groups[group].members, &mut outgrown, |slot, member| {
            is_new(slot as u32) && !member.is_covered(stage, boxes, horizon)
        });
        (0..outgrown.len()).filter(|&slot| outgrown[slot]).for_each(|slot| self.cover(group, slot, horizon));
        self.scratch.outgrown = outgrown;
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        map_members(&entry.members, &mut self.scratch.stances, |_, member| Stance::new(stage, member));
        let solver = &self.scratch.solver;
        !for_each(&mut entry.links, &self.scratch.stances, entry.pace.grain, &|link| {
            if changed.is_none() && link.is_solved() {
                link.keep_impulses(solver, &self.scratch.stances, until - from);
            }
            if link.role != Role::Engaged || link.slots.into_iter().any(is_new) {
                link.check(stage, &self.scratch.stances, from, until);
            }
            link.breached
        })
    }

    /// Gives each breached link every contact within its travel, and the one at which it was breached.
    pub(super) fn insist(&mut self, group: u32) {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let length = entry.span[1] - entry.span[0];
        for link in entry.links.iter_mut().filter(|link| link.breached) {
            let (time, insisted) = link
                .closeness
                .as_ref()
                .map_or((stage.cast.time, false), |closeness| (closeness.breach, closeness.insisted));
            let margin = link.terms.rest + link.terms.allowance + link.travel.min(link.foresight.into());
            if !insisted {
                link.measure(
                    stage,
                    &[],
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
    #[inline]
    fn check(&mut self, stage: Stage, stances: &[Stance], from: f64, until: f64) {
        let (floor, couple) = (self.terms.floor(), Couple::of(self, stances));
        self.breached = false;
        self.travel = match couple {
            Some(couple) => couple.travel(until - from, self.negligible()),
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
    fn keep_impulses(&mut self, solver: &Solver, stances: &[Stance], length: f64) {
        let mut total = 0.0;
        for contact in 0..self.contacts {
            let impulses = solver.impulses(self.coupling + u32::from(contact));
            total += impulses.total();
            self.set_forces(contact.into(), impulses.scaled(1.0 / length));
        }
        // Rounding leaves a trace of force between bodies that merely touch, which would keep them in the group for good.
        let moves = |slot: u32| {
            stances.get(slot as usize).is_some_and(|body| total * length > 1e-9 * self.terms.allowance * body.mass)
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
            closeness.insisted = true;
            self.count_holds();
        }
    }
}
