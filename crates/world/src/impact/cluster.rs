//! An impact at several points, or on bodies that are in lasting contact.
//!
//! The contacts that carry load take part too, and don't bounce, so a stack answers a blow as one body would. So do
//! the joints of every body that it reaches.

use super::Impacts;
use super::hit::Hit;
use super::lone::support_contact;
use crate::Vec3;
use crate::contact::ContactPair;
use crate::events::Predictor;
use crate::island::{Island, Update};
use crate::joint::{JointSolve, Occasion, top_speed, weakest_in_impact};
use crate::model::{CombinedMaterial, Mechanism};
use crate::queue::{QueuedEvent, Task};
use crate::state::{Ledger, Mode, SupportPlane, Trajectory, View, twist_of, with_twist};
use crate::tuning::effort::DIRECT_STEPS;
use crate::tuning::impacts::{
    DIRECT_BUDGET, DIRECT_PRECISION, FEW_CONSTRAINTS, ITERATION_BUDGET, ITERATIONS, LANDS_WITH, MOST_GAIN, PRECISION,
    STAYS_ON_PLANE, TOLERABLE, UNSOLVABLE,
};
use crate::tuning::islands::WORK_OF_MEMBER;
use crate::tuning::joints::IMPACT_PRECISION;
use crate::union_find::UnionFind;
use carom_solver::{Constraint, Contact, Contacts, Effort, Point, Solver, SolverBody, Twist, Work};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::sync::Arc;

/// The bodies and contacts of one impact, as they are given to the solver.
#[derive(Default)]
struct Cluster {
    /// By their numbers in the solver.
    bodies: Vec<u32>,
    numbers: FxHashMap<u32, u32>,
    contacts: Vec<ClusterContact>,
    points: Vec<Vec3>,
    mechanisms: Vec<Arc<Mechanism>>,
}

/// What one contact has besides its points.
struct ClusterContact {
    normal: Vec3,
    belt: Vec3,
    friction: f64,
    restitution: f64,
    yields: [bool; 2],
}

impl Cluster {
    /// A body's number in the solver, to which it is added if it is new.
    fn number(&mut self, (view, solver): (View, &mut Solver), body: u32) -> u32 {
        *self.numbers.entry(body).or_insert_with(|| {
            self.bodies.push(body);
            solver.add_body(view.solver_body(body, &view.instant(body)))
        })
    }

    /// Adds the mechanisms of the bodies that it has. It must be the last to add any body.
    fn add_mechanisms(&mut self, (view, solver): (View, &mut Solver)) {
        let mut seen = FxHashSet::default();
        let moving =
            self.bodies.iter().filter(|&&body| !view.model.joints.is_empty() && !view.trajectory(body).is_driven());
        let all = moving.filter_map(|&body| view.model.body(body).mechanism());
        let mechanisms: Vec<_> = all.filter(|mechanism| seen.insert(mechanism.joints[0])).cloned().collect();
        mechanisms
            .iter()
            .flat_map(|each| each.links.iter().flatten())
            .for_each(|&body| _ = self.number((view, solver), body));
        if !mechanisms.is_empty() {
            let world = solver.add_body(SolverBody { driven: true, ..SolverBody::default() });
            let (solve, mut poses) = (JointSolve::new(Occasion::Impact, false, solver.bodies()), Vec::new());
            for mechanism in &mechanisms {
                let numbers: Vec<u32> =
                    mechanism.links.iter().map(|link| link.map_or(world, |body| self.numbers[&body])).collect();
                solve.add(view, solver, mechanism, &numbers, &mut poses);
            }
        }
        self.mechanisms = mechanisms;
    }

    fn add(
        &mut self,
        (view, solver): (View, &mut Solver),
        bodies: [u32; 2],
        normal: Vec3,
        points: &[Vec3],
        &CombinedMaterial { friction, restitution, .. }: &CombinedMaterial,
    ) {
        let (numbers, belt) =
            (bodies.map(|body| self.number((view, solver), body)), view.belt(bodies[1]) - view.belt(bodies[0]));
        let key = [self.contacts.len() as u32, self.points.len() as u32];
        solver.add_constraint(Constraint { bodies: numbers, points: points.len() as u8, resists_turning: false, key });
        self.contacts.push(ClusterContact { normal, belt, friction, restitution, yields: view.yields(bodies) });
        self.points.extend(points);
    }

    /// Adds those of an island's contacts that the hits can reach: the ones that are closed, and that either bear load or
    /// wouldn't bounce. One that would is left for an impact of its own.
    fn add_island(&mut self, (view, solver): (View, &mut Solver), island: &Island, hits: &[Hit], sets: &mut UnionFind) {
        let material = |pair: &ContactPair| pair.material(view.model, &island.materials, || [0.0; 2]);
        let closed = |pair: &ContactPair| pair.tolerances.rest() + pair.tolerances.slop();
        let takes_part = |pair: &&ContactPair| {
            pair.is_solved()
                && pair.gap_bound <= closed(pair)
                && (pair.loaded || island.is_overcut() || material(pair).restitution == 0.0)
                && hits.iter().all(|hit| hit.pair != pair.colliders)
        };
        // The last place stands for the hits.
        let struck = island.members.len() as u32;
        sets.reset(island.members.len() + 1);
        for (slot, _) in (0..).zip(&island.members).filter(|(_, member)| self.numbers.contains_key(&member.body)) {
            sets.unite(slot, struck);
        }
        island.unite_mechanisms(view, sets);
        for ContactPair { slots: [a, b], .. } in island.pairs.iter().filter(takes_part) {
            if *a.max(b) < struck {
                sets.unite(*a, *b);
            }
        }
        for pair in island.pairs.iter().filter(takes_part) {
            if sets.root(pair.slots[0].min(pair.slots[1])) == sets.root(struck) {
                let material = CombinedMaterial { restitution: 0.0, ..material(pair) };
                for manifold in pair.world_manifolds(view, closed(pair)).iter().filter(|each| !each.points.is_empty()) {
                    self.add((view, solver), pair.bodies, manifold.normal, &manifold.points, &material);
                }
            }
        }
    }

    /// Adds the contact of each rolling ball with its plane.
    fn add_supports(&mut self, (view, solver): (View, &mut Solver)) {
        for number in 0..self.bodies.len() {
            let ball = self.bodies[number];
            if let Some(support) = view.trajectory(ball).support() {
                let (plane, contact) =
                    (view.model.collider(support.plane).body, support_contact(view.model, ball, support));
                let under = solver.bodies()[number].position - contact.normal * contact.radius;
                let material = CombinedMaterial { friction: contact.friction, ..CombinedMaterial::default() };
                self.add((view, solver), [plane, ball], contact.normal, &[under], &material);
            }
        }
    }
}

/// A constraint's key is its contact's place, and that of its first point.
impl Contacts for Cluster {
    fn describe(&self, constraint: &Constraint, [_, second]: [&SolverBody; 2], contact: &mut Contact) {
        let ClusterContact { normal, belt, friction, restitution, yields } = self.contacts[constraint.key[0] as usize];
        *contact = Contact { belt, friction, restitution, ..Contact::on_face(normal, yields) };
        let points = &self.points[constraint.key[1] as usize..][..constraint.points.into()];
        for (point, slot) in points.iter().zip(&mut contact.points) {
            *slot = Point::over_face(point - second.position, normal, 0.0);
        }
    }
}

impl Impacts<'_> {
    /// Stops whatever motion an island's joints don't allow, and has those that strike their limits rebound. Its substep is
    /// queued again.
    pub fn resolve_jolt(&mut self, index: u32) {
        self.predictor.membership().cut(index);
        self.predictor.islands[index].jolted = false;
        let view = self.predictor.view();
        let speed =
            self.predictor.islands[index].mechanisms(view).map(|each| top_speed(view, each)).fold(0.0, f64::max);
        if speed > 0.0 {
            self.find_contacts(index);
            self.resolve_cluster(&[], &[index], speed);
        }
        self.predictor.membership().schedule(index);
    }

    /// With no hits, it is a jolt of the islands' joints. `speed` is the scale of the velocities that may change.
    pub(super) fn resolve_cluster(&mut self, hits: &[Hit], islands: &[u32], speed: f64) {
        // Part of the way through a substep, velocities are a little off what the joints allow. A rebound from those could
        // make energy, and would be cut back.
        let is_jointed = |&index: &u32| {
            let island = &self.predictor.islands[index];
            !island.is_large() && island.mechanisms(self.predictor.view()).next().is_some()
        };
        if hits.iter().any(|hit| hit.material.restitution > 0.0) && islands.iter().any(is_jointed) {
            self.resolve_cluster(&[], islands, speed);
        }
        let (view, mut cluster) = (self.predictor.view(), Cluster::default());
        self.solver.clear();
        let jolted = islands
            .iter()
            .filter(|_| hits.is_empty())
            .flat_map(|&island| self.predictor.islands[island].mechanisms(view));
        jolted.flat_map(|each| view.moving_links(each)).for_each(|body| _ = cluster.number((view, self.solver), body));
        for hit in hits {
            for manifold in &hit.manifolds {
                cluster.add((view, self.solver), hit.bodies, manifold.normal, &manifold.points, &hit.material);
            }
        }
        islands.iter().for_each(|&island| {
            cluster.add_island((view, self.solver), &self.predictor.islands[island], hits, self.sets)
        });
        cluster.add_supports((view, self.solver));
        cluster.add_mechanisms((view, self.solver));

        let joints: usize = cluster.mechanisms.iter().map(|mechanism| mechanism.joints.len()).sum();
        let count = (cluster.contacts.len() + joints).max(1);
        let iterations = (ITERATION_BUDGET / count).clamp(ITERATIONS[0], ITERATIONS[1]) as u32;
        let precision =
            PRECISION[usize::from(count > FEW_CONSTRAINTS)].max(if joints > 0 { IMPACT_PRECISION } else { 0.0 })
                * speed;
        let effort = Effort {
            precision,
            tolerable: TOLERABLE * speed,
            iterations: [iterations; 2],
            direct_precision: precision.max(DIRECT_PRECISION * speed),
            direct_steps: DIRECT_STEPS[0],
            direct_budget: DIRECT_BUDGET,
        };
        let report = (speed > 0.0).then(|| self.solver.impact(&effort, &cluster));
        let work =
            report.map_or(0, |report| (report.iterations as usize * count + report.direct_work) / WORK_OF_MEMBER);
        for &island in islands {
            let Island { control, members, .. } = &mut self.predictor.islands[island];
            control.count_cut(members.len(), work);
        }
        // A few contacts that don't converge have no answer: something is trapped, which is for the guard to find.
        let report = report.filter(|report| report.residual <= UNSOLVABLE * speed || count > FEW_CONSTRAINTS);
        let share = report.map_or(1.0, |_| self.break_weakest(&cluster, islands));
        let entry = report.and_then(|report| self.audit(&cluster, &report.work, share));
        if let Some(entry) = &entry {
            self.predictor.state.ledger.add(entry, 1.0);
            // Bodies that are still closing meet again once the joint has broken, and that is their impact.
            if hits.iter().all(|hit| share * (1.0 + hit.material.restitution) >= 1.0) {
                self.report_cluster(hits, share);
            }
        }
        self.apply_cluster(&cluster, hits, entry.map(|_| share));
        islands.iter().filter(|_| entry.is_some()).for_each(|&island| self.pass_on(island));
    }

    /// Has the joint that the solver's answer strains most break, if that is past its strength. Returns the share of the
    /// impulses that pass until then.
    fn break_weakest(&mut self, cluster: &Cluster, islands: &[u32]) -> f64 {
        let weakest = |(place, each): (usize, &Arc<Mechanism>)| {
            weakest_in_impact(self.predictor.model, each, self.solver.reactions(place))
        };
        let Some((joint, share)) =
            cluster.mechanisms.iter().enumerate().filter_map(weakest).min_by(|a, b| a.1.total_cmp(&b.1))
        else {
            return 1.0;
        };
        if !self.predictor.state.breaking.contains(&joint) {
            self.predictor.state.breaking.push(joint);
        }
        islands.iter().for_each(|&island| self.predictor.islands[island].jolted = true);
        share
    }

    /// The velocities that a `share` of the solver's answer leaves a body with.
    fn twist_after(&self, number: u32, share: f64) -> Twist {
        let (before, after) = (&self.solver.bodies()[number as usize].twist, self.solver.velocities(number).last);
        if share == 1.0 { after } else { before.plus(share, &after.plus(-1.0, before)) }
    }

    /// What a `share` of the solver's answer does to the energy. An answer that would make energy has none, and is not used.
    fn audit(&self, cluster: &Cluster, work: &Work, share: f64) -> Option<Ledger> {
        let (mut before, driven) = (work.armatures[0], share * work.driven);
        let mut after = before + share * (work.armatures[1] - before);
        for ((number, &body), own) in
            (0..).zip(&cluster.bodies).zip(self.solver.bodies()).filter(|(_, own)| !own.driven)
        {
            let mass = self.predictor.model.body(body).mass;
            let energy = |twist: &Twist| {
                mass * twist.velocity.norm_squared() + twist.spin.dot(&own.inertia.momentum(twist.spin))
            };
            (before, after) =
                (before + 0.5 * energy(&own.twist), after + 0.5 * energy(&self.twist_after(number, share)));
        }
        let impacts = after - before - driven;
        (impacts <= MOST_GAIN * (before + driven.abs())).then_some(Ledger { driven, impacts, ..Ledger::default() })
    }

    /// Queues the impacts that one has set off within an island, so that a blow runs through it in one instant.
    fn pass_on(&mut self, island: u32) {
        let Predictor { model, state, islands, queue, .. } = &mut self.predictor;
        let (view, island) = (state.view(model), &islands[island]);
        for pair in island.pairs.iter().filter(|pair| pair.is_solved() && !pair.loaded && !island.is_overcut()) {
            let material = pair.material(model, &island.materials, || [0.0; 2]);
            let touches = pair.gap_bound <= pair.tolerances.rest() + LANDS_WITH * pair.tolerances.slop();
            if material.restitution > 0.0
                && touches
                && !island.forced.contains(&pair.colliders)
                && pair.is_struck(view, &material)
            {
                let versions = pair.bodies.map(|body| state.body(body).version);
                queue.push(QueuedEvent { time: state.time, task: Task::Touch, about: pair.colliders, versions });
            }
        }
    }

    /// Wakes the islands that are hit, ends their substeps now, and finds their contacts at this instant.
    pub(super) fn cut_islands(&mut self, hits: &[Hit]) -> SmallVec<[u32; 2]> {
        let mut islands = SmallVec::<[u32; 2]>::new();
        for &body in hits.iter().flat_map(|hit| &hit.bodies) {
            let island = self.predictor.state.body(body).index.map(|index| index.island);
            if let Some(index) = island.filter(|island| !islands.contains(island)) {
                islands.push(index);
                self.predictor.membership().cut(index);
                self.find_contacts(index);
            }
        }
        islands
    }

    fn find_contacts(&mut self, index: u32) {
        self.predictor.islands.purge(index);
        let (view, broadphase) = (self.predictor.state.view(self.predictor.model), &*self.predictor.broadphase);
        Update { view, broadphase, index, island: &mut self.predictor.islands[index], scratch: self.scratch }
            .at_instant();
    }

    /// Two bodies make one impact, at their fastest hit, however many of their parts meet.
    fn report_cluster(&mut self, hits: &[Hit], share: f64) {
        let (mut first, mut impacts) = (0, SmallVec::<[([u32; 2], &Hit, f64); 4]>::new());
        for hit in hits {
            let constraints = first..first + hit.manifolds.len() as u32;
            first = constraints.end;
            let impulse = constraints.map(|constraint| self.solver.impulses(constraint, share).total()).sum();
            impacts.push((self.predictor.model.bodies_in_order(hit.pair), hit, impulse));
        }
        impacts.sort_by(|p, q| p.0.cmp(&q.0).then(q.1.approach.total_cmp(&p.1.approach)));
        for parts in impacts.chunk_by(|p, q| p.0 == q.0) {
            self.report(parts[0].1, parts.iter().map(|part| part.2).sum());
        }
    }

    /// Gives every body its new velocities, from this `share` of the answer if there is one, and sends it on its way.
    fn apply_cluster(&mut self, cluster: &Cluster, hits: &[Hit], share: Option<f64>) {
        let (model, solved) = (self.predictor.model, share.is_some());
        for (number, &body) in (0..).zip(&cluster.bodies) {
            let view = self.predictor.view();
            let instant = view.instant(body);
            let twist = share.map_or(twist_of(&instant), |share| self.twist_after(number, share));
            let motion = with_twist(&instant, twist);
            match view.trajectory(body).mode {
                Mode::Driven { .. } => {}
                Mode::Solved { .. } => self.predictor.state.set_trajectory(model, body, Trajectory::waiting(motion)),
                _ => {
                    let landing = hits.iter().filter(|hit| hit.bodies[1] == body).find_map(|hit| hit.landing(view, 1));
                    // Another contact may have thrown it clear of the plane that it landed on.
                    let stays = |support: &SupportPlane| {
                        twist.velocity.dot(&support.normal) <= STAYS_ON_PLANE * twist.velocity.norm()
                    };
                    self.predictor.state.rebound(model, body, motion, landing.filter(stays));
                }
            }
        }
        for hit in hits.iter().filter(|hit| hit.lasting || !solved && hit.approach > 0.0) {
            self.predictor.membership().join(hit.pair);
        }
        for &body in &cluster.bodies {
            let state = self.predictor.state.body(body);
            if state.index.is_none() && !state.trajectory.is_driven() {
                self.predictor.look_ahead(body);
            }
        }
    }
}
