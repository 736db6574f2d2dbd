//! The guard: no substep stands until every pair that it solved is shown to stay above its floor throughout.

use super::for_each;
use super::link::{Hold, Link, Role};
use super::survey::grounds;
use crate::cast::Stage;
use crate::{Impact, Vec3, World};
use carom_geometry::Frame;
use carom_narrowphase::convex::Span;
use carom_narrowphase::pair::{Patch, Point, first_touch, relative_travel};
use carom_solver::{Impulses, Solver};
use smallvec::smallvec;
use std::sync::atomic::{AtomicBool, Ordering};

impl World {
    /// Checks the members' motions, and returns whether all is well. `solved` says that they come from the solver,
    /// whose impulses are then kept.
    pub(super) fn guard(&mut self, group: u32, solved: bool) -> bool {
        let [from, until] = self.groups[group].span;
        // Boxes reach into the next substep, so that its links are there when it starts.
        (0..self.groups[group].members.len()).for_each(|slot| self.cover(group, slot, until + (until - from)));
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let (solver, breached) = (&self.scratch.solver, AtomicBool::new(false));
        for_each(&mut entry.links, entry.pace.grain, &|link| {
            if solved && link.role == Role::Engaged && link.near {
                link.keep_impulses(stage, solver, until - from);
            }
            link.check(stage, from, until);
            if link.breached {
                breached.store(true, Ordering::Relaxed);
            }
        });
        !breached.into_inner()
    }

    /// Gives each breached link every contact within its travel, and the one at which it was breached.
    pub(super) fn insist(&mut self, group: u32) {
        let (stage, entry) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group]);
        let length = entry.span[1] - entry.span[0];
        for link in entry.links.iter_mut().filter(|link| link.breached) {
            let time = link.contact.as_ref().map_or(stage.cast.time, |contact| contact.breach);
            let margin = link.terms.rest + link.terms.allowance + link.travel.min(link.foresight);
            if link.contact.as_ref().is_none_or(|contact| !contact.insisted) {
                link.measure(
                    stage,
                    [0.5 * (margin + link.terms.rest), margin],
                    1.2 * length,
                    &grounds(&entry.members, link, stage.up()),
                );
            }
            link.add_breach(stage, time);
        }
    }
}

impl Link {
    #[inline]
    fn check(&mut self, stage: Stage, from: f64, until: f64) {
        let motions = stage.motions(self.pair);
        let [a, b] = stage.movers(self.pair, &motions);
        (self.travel, self.breached) = (relative_travel(a, b, from, until), false);
        let floor = self.terms.floor();
        if self.role != Role::Engaged || self.clear - self.travel > floor {
            return;
        }
        let outcome = match &self.contact {
            Some(contact) => {
                contact.proximity.first_touch(a, b, Span { from, until, level: floor - contact.grace }, self.travel)
            }
            None => first_touch(a, b, Span { from, until, level: floor }),
        };
        if let Some(time) = outcome.time() {
            (self.breached, self.contact.get_or_insert_default().breach) = (true, time);
        }
    }

    /// Keeps the solver's answer as the start of the next one, and notes an impact if the pair has newly met.
    #[inline]
    fn keep_impulses(&mut self, stage: Stage, solver: &Solver, length: f64) {
        let Some(contact) = self.contact.as_deref_mut() else { return };
        let (was_loaded, mut total) = (self.loaded, 0.0);
        for (coupling, hold) in (self.coupling..).zip(&mut contact.holds) {
            let impulses = solver.impulses(coupling);
            (hold.forces, total) = (impulses.scaled(1.0 / length), total + impulses.total());
        }
        self.loaded = total > 0.0 || self.clear < self.terms.rest - 2.0 * self.terms.slop();
        if total > 0.0 && !was_loaded {
            self.note_impact(stage, solver, total);
        }
    }

    fn note_impact(&mut self, stage: Stage, solver: &Solver, impulse: f64) {
        let ([a, b], poses) =
            (self.slots.map(|slot| &solver.movers()[slot as usize]), stage.poses(self.pair, stage.cast.time));
        let Some(contact) = self.contact.as_deref_mut() else { return };
        let Some(hold) = contact.holds.iter().max_by(|p, q| p.forces.total().total_cmp(&q.forces.total())) else {
            return;
        };
        let facet = hold.facet(&poses, f64::INFINITY);
        let point = facet.points.iter().zip(hold.forces.normal).map(|(point, force)| point * force).sum::<Vec3>()
            / hold.forces.total();
        let speed = (a.twist.at(point - a.position) - b.twist.at(point - b.position)).dot(&facet.normal);
        if speed > stage.model.settings.bounce_threshold {
            let touch = stage.touch(self.pair, facet.pieces, point, facet.normal);
            (self.struck, contact.impact) = (true, Some(Box::new(Impact { touch, speed, impulse })));
            // A blow is no guide to the next substep's force.
            contact.holds.iter_mut().for_each(|hold| hold.forces = Impulses::default());
        }
    }

    /// Adds a hold for the two points that were closest at `time`, which no filter may drop.
    fn add_breach(&mut self, stage: Stage, time: f64) {
        let limit = self.terms.rest + self.terms.allowance;
        let Some(found) = stage.closest(self.pair, time, limit) else { return };
        let [then, now] =
            [time, stage.cast.time].map(|time| stage.poses(self.pair, time)).map(|[a, b]| Frame::from(a.relative(&b)));
        let (normal, on_b) = (found.gap.normal, then.to_local(found.gap.on_b));
        let floor = normal.dot(&found.gap.on_b) - found.gap.distance;
        let contact = self.contact.get_or_insert_default();
        // A pair that has come round a corner since the start isn't described by one plane.
        if normal.dot(&now.to_world(on_b)) - floor >= found.gap.distance - self.terms.slop() {
            let patch = Patch { normal, pieces: found.pieces, points: smallvec![Point { on_b, floor }] };
            contact.holds.push(Hold { patch, forces: Impulses::default() });
            (self.near, contact.insisted) = (true, true);
        }
    }
}
