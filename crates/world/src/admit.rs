//! Bodies that have just been put in place: what they start inside, on or across.

use crate::agenda::{Due, Task};
use crate::course::Regime;
use crate::model::{Pair, Relation};
use crate::{Error, Warning, World};
use carom_geometry::{Frame, Motion};
use carom_narrowphase::pair::closest;

/// What the newcomers were found to be touching.
#[derive(Default)]
struct Findings {
    tasks: Vec<(Task, Pair)>,
    touching: Vec<Pair>,
    overlapping: Vec<(Pair, f64)>,
}

impl World {
    /// Sees to the bodies that have been added or moved since the last step, as the next step would.
    ///
    /// Solids that overlap will be eased apart. Meshes that touch, or cross by mere rounding, are parted by a fraction
    /// of their skins. Meshes that truly cross are an error, which stands until one is moved or removed.
    pub fn prepare(&mut self) -> Result<Vec<Warning>, Error> {
        if self.ledger.newcomers.is_empty() {
            return Ok(Vec::new());
        }
        let findings = self.examine_newcomers();
        let is_meshes = |pair: &Pair| self.model.terms(*pair).rest > 0.0;
        self.part_meshes(&findings.touching.iter().copied().filter(is_meshes).collect::<Vec<_>>())?;

        for &pair in &findings.touching {
            if self.model.may_stop(pair) {
                self.cast.began_touching.insert(self.model.bodies_in_order(pair));
            }
            let (ball, footing) = (self.model.collider(pair[1]).body, self.stage().footing(pair));
            if let Some(footing) = footing.filter(|_| self.is_newcomer(ball))
                && let instant = self.stage().instant(ball)
                && instant.velocity.dot(&footing.normal) == 0.0
            {
                self.launch(ball, instant, Some(footing));
            }
        }
        let newcomers = std::mem::take(&mut self.ledger.newcomers);
        newcomers.iter().for_each(|&body| self.cast.body_mut(body).stride = self.first_stride(body));
        for &(pair, _) in &findings.overlapping {
            self.cast.began_touching.insert(self.model.bodies_in_order(pair));
            self.hold_together(pair);
        }
        self.set_off(&newcomers, findings.tasks);
        let warn = |(pair, depth): (Pair, f64)| {
            let [a, b] = self.model.bodies_in_order(pair).map(|body| self.model.id(body));
            Warning::Overlap { a, b, depth }
        };
        Ok(findings.overlapping.into_iter().map(warn).collect())
    }

    /// Takes in the bodies of a snapshot, which are all newcomers so far, without moving any or warning of any. Those
    /// that `is_new` stay newcomers.
    pub(crate) fn admit_as_they_are(&mut self, is_new: impl Fn(u32) -> bool) {
        let cast = &self.cast;
        self.ledger.newcomers.retain(|&body| !matches!(cast.body(body).course.regime, Regime::Out(_)));
        let tasks = self.examine_newcomers().tasks;
        let (new, bodies): (Vec<u32>, Vec<u32>) = self.ledger.newcomers.iter().partition(|&&body| is_new(body));
        self.ledger.newcomers = new;
        bodies.iter().for_each(|&body| self.cast.body_mut(body).stride = self.first_stride(body));
        self.set_off(&bodies, tasks);
    }

    /// Looks ahead for the bodies that keep their own clocks, and puts tasks on the agenda for now.
    fn set_off(&mut self, bodies: &[u32], tasks: Vec<(Task, Pair)>) {
        for &body in bodies {
            if !self.stage().course(body).is_solved() {
                self.look_ahead(body);
            }
        }
        for (task, pair) in tasks {
            let versions = self.model.bodies_of(pair).map(|body| self.cast.body(body).version);
            self.agenda.push(Due { time: self.cast.time, task, about: pair, versions });
        }
    }

    /// A newcomer has no stride yet.
    #[inline]
    pub(crate) fn is_newcomer(&self, body: u32) -> bool {
        self.cast.body(body).stride == 0.0
    }

    fn examine_newcomers(&self) -> Findings {
        let (mut findings, mut found, stage) = (Findings::default(), Vec::new(), self.stage());
        for &own in self.ledger.newcomers.iter().flat_map(|&body| &self.model.body(body).colliders) {
            self.boxes.overlapping(self.boxes.bounds(own), &mut found);
            for &other in
                found.iter().filter(|&&other| other < own || !self.is_newcomer(self.model.collider(other).body))
            {
                self.examine(self.model.pair(own, other), &mut findings);
            }
        }
        for &pair in &self.cast.passing {
            let moved = self.model.bodies_of(pair).iter().any(|&body| self.is_newcomer(body));
            if moved && stage.closest(pair, self.cast.time, stage.clearance(pair)).is_none() {
                findings.tasks.push((Task::Leave, pair));
            }
        }
        findings
    }

    fn examine(&self, pair: Pair, findings: &mut Findings) {
        let (stage, now) = (self.stage(), self.cast.time);
        match self.model.relation(pair) {
            _ if self.cast.passing.contains(&pair) => {}
            Relation::None => {}
            Relation::Sinking => findings.tasks.extend(stage.is_sunk(pair).then_some((Task::Enter, pair))),
            Relation::Sensing => {
                findings.tasks.extend(stage.closest(pair, now, f64::MIN_POSITIVE).map(|_| (Task::Enter, pair)))
            }
            Relation::Solid => {
                let terms = self.model.terms(pair);
                match stage.closest(pair, now, terms.rounding()).map(|found| -found.gap.distance) {
                    Some(depth)
                        if terms.rest == 0.0
                            && depth > 2.0 * terms.slop()
                            && stage.yields(self.model.bodies_of(pair)) != [false; 2] =>
                    {
                        findings.overlapping.push((pair, depth));
                        findings.touching.push(pair);
                    }
                    Some(_) => findings.touching.push(pair),
                    None => {}
                }
            }
        }
    }

    /// A solid body that this one, if it were on `motion` now, would be closer to than `limit` gives for their pair.
    /// `motion_of` gives the other bodies' motions, or `None` to leave one out.
    pub(crate) fn first_within(
        &self,
        body: u32,
        motion: &Motion,
        motion_of: impl Fn(u32) -> Option<Motion>,
        limit: impl Fn(Pair) -> f64,
    ) -> Option<u32> {
        let (now, mut found) = (self.cast.time, Vec::new());
        self.model.body(body).colliders.iter().find_map(|&own| {
            self.boxes.overlapping(
                &self.model.collider(own).sweep(motion, now, now).grown(self.box_margin(body)),
                &mut found,
            );
            found.iter().find_map(|&other| {
                let (pair, obstacle) = (self.model.pair(own, other), self.model.collider(other).body);
                let dynamic = self.model.body(body).mass + self.model.body(obstacle).mass > 0.0;
                let theirs = motion_of(obstacle).filter(|_| dynamic && self.model.relation(pair) == Relation::Solid)?;
                let [a, b] = self.model.both(pair);
                let [first, second] =
                    [a, b].map(|each| each.motion(if each.body == body { motion } else { &theirs }).pose_at(now));
                closest(&a.geometry, &b.geometry, &Frame::from(first.relative(&second)), limit(pair)).map(|_| obstacle)
            })
        })
    }

    /// A body that this one would be inside, by more than the promise allows, if it were on `motion` now.
    pub(crate) fn obstacle(&self, body: u32, motion: &Motion) -> Option<u32> {
        let floor = |pair: Pair| self.model.terms(pair).floor().min(self.model.terms(pair).rounding());
        self.first_within(body, motion, |other| Some(self.stage().course(other).motion), floor)
    }
}
