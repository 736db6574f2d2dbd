//! An impact at several points, or on bodies that are in lasting contact.
//!
//! The contacts that carry load take part too, and don't bounce, so a stack answers a blow as one body would.

use super::Impacts;
use super::hit::Hit;
use super::lone::support_contact;
use crate::Vec3;
use crate::contact::{ContactPair, WorldManifold};
use crate::island::{Island, Update};
use crate::model::CombinedMaterial;
use crate::state::{Mode, SupportPlane, Trajectory, View, twist_of, with_twist};
use crate::tuning::impacts::{
    FEW_CONSTRAINTS, ITERATION_BUDGET, ITERATIONS, PRECISION, STAYS_ON_PLANE, TOLERABLE, UNSOLVABLE,
};
use carom_solver::{Constraint, Contact, Contacts, SolveOptions, Solver, SolverBody};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The bodies and contacts of one impact, as they are given to the solver.
#[derive(Default)]
struct Cluster {
    /// By their numbers in the solver.
    bodies: Vec<u32>,
    numbers: FxHashMap<u32, u32>,
    contacts: Vec<ClusterContact>,
    points: Vec<Vec3>,
}

/// What one contact has besides its points.
struct ClusterContact {
    normal: Vec3,
    friction: f64,
    restitution: f64,
    yields: [bool; 2],
}

impl Cluster {
    fn add(
        &mut self,
        (view, solver): (View, &mut Solver),
        bodies: [u32; 2],
        normal: Vec3,
        points: &[Vec3],
        &CombinedMaterial { friction, restitution, .. }: &CombinedMaterial,
    ) {
        let numbers = bodies.map(|body| {
            *self.numbers.entry(body).or_insert_with(|| {
                self.bodies.push(body);
                solver.add_body(view.solver_body(body, &view.instant(body)))
            })
        });
        let key = [self.contacts.len() as u32, self.points.len() as u32];
        solver.add_constraint(Constraint { bodies: numbers, points: points.len() as u8, resists_turning: false, key });
        self.contacts.push(ClusterContact { normal, friction, restitution, yields: view.yields(bodies) });
        self.points.extend(points);
    }

    /// Adds an island's contacts that are closed, and that either bear load or wouldn't bounce. One that would is left
    /// for an impact of its own.
    fn add_island(&mut self, (view, solver): (View, &mut Solver), island: &Island, hits: &[Hit]) {
        let is_hit = |pair: &ContactPair| hits.iter().any(|hit| hit.pair == pair.colliders);
        for pair in island.pairs.iter().filter(|pair| pair.is_solved() && !is_hit(pair)) {
            let material = pair.material(view.model, &island.materials, || [0.0; 2]);
            if pair.loaded || island.is_large() || material.restitution == 0.0 {
                let material = CombinedMaterial { restitution: 0.0, ..material };
                let closed = pair.world_manifolds(view, pair.tolerances.rest + pair.tolerances.slop());
                for WorldManifold { normal, points, .. } in closed.iter().filter(|each| !each.points.is_empty()) {
                    self.add((view, solver), pair.bodies, *normal, points, &material);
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
    fn describe(&self, constraint: &Constraint, [_, second]: [&SolverBody; 2]) -> Contact {
        let ClusterContact { normal, friction, restitution, yields } = self.contacts[constraint.key[0] as usize];
        let mut contact = Contact { normal, friction, restitution, yields, ..Contact::default() };
        let points = &self.points[constraint.key[1] as usize..][..constraint.points.into()];
        points.iter().zip(&mut contact.points).for_each(|(point, slot)| slot.arm = point - second.position);
        contact
    }
}

impl Impacts<'_> {
    pub(super) fn resolve_cluster(&mut self, hits: &[Hit], islands: &[u32]) {
        let (view, mut cluster) = (self.predictor.view(), Cluster::default());
        self.solver.clear();
        for hit in hits {
            for manifold in &hit.manifolds {
                cluster.add((view, self.solver), hit.bodies, manifold.normal, &manifold.points, &hit.material);
            }
        }
        islands
            .iter()
            .for_each(|&island| cluster.add_island((view, self.solver), &self.predictor.islands[island], hits));
        cluster.add_supports((view, self.solver));

        let (count, speed) = (cluster.contacts.len().max(1), hits.iter().map(|hit| hit.approach).fold(0.0, f64::max));
        let options = SolveOptions {
            length: 0.0,
            push_share: 0.0,
            tolerable: TOLERABLE * speed,
            pushing_iterations: 0,
            direct_above: f64::INFINITY,
            precision: PRECISION * speed,
            iterations: [0, (ITERATION_BUDGET / count).clamp(ITERATIONS[0], ITERATIONS[1]) as u32],
        };
        // A few contacts that don't converge have no answer: something is trapped, which is for the guard to find.
        let solved = speed > 0.0
            && (self.solver.solve(&options, &cluster).residual <= UNSOLVABLE * speed || count > FEW_CONSTRAINTS);
        if solved {
            self.report_cluster(hits);
        }
        self.apply_cluster(&cluster, hits, solved);
    }

    /// Wakes the islands that are hit, ends their substeps now, and finds their contacts at this instant.
    pub(super) fn cut_islands(&mut self, hits: &[Hit]) -> SmallVec<[u32; 2]> {
        let mut islands = SmallVec::<[u32; 2]>::new();
        for &body in hits.iter().flat_map(|hit| &hit.bodies) {
            let island = self.predictor.state.body(body).index.map(|index| index.island);
            if let Some(index) = island.filter(|island| !islands.contains(island)) {
                islands.push(index);
                self.predictor.membership().cut(index);
                self.predictor.islands.purge(index);
                let (view, broadphase) = (self.predictor.state.view(self.predictor.model), &*self.predictor.broadphase);
                Update { view, broadphase, index, island: &mut self.predictor.islands[index], scratch: self.scratch }
                    .at_instant();
            }
        }
        islands
    }

    /// Two bodies make one impact, at their fastest hit, however many of their parts meet.
    fn report_cluster(&mut self, hits: &[Hit]) {
        let (mut first, mut impacts) = (0, SmallVec::<[([u32; 2], &Hit, f64); 4]>::new());
        for hit in hits {
            let constraints = first..first + hit.manifolds.len() as u32;
            first = constraints.end;
            let impulse = constraints.map(|constraint| self.solver.impulses(constraint).total()).sum();
            impacts.push((self.predictor.model.bodies_in_order(hit.pair), hit, impulse));
        }
        impacts.sort_by(|p, q| p.0.cmp(&q.0).then(q.1.approach.total_cmp(&p.1.approach)));
        for parts in impacts.chunk_by(|p, q| p.0 == q.0) {
            self.report(parts[0].1, parts.iter().map(|part| part.2).sum());
        }
    }

    /// Gives every body its new velocities, and sends it on its way.
    fn apply_cluster(&mut self, cluster: &Cluster, hits: &[Hit], solved: bool) {
        let model = self.predictor.model;
        for (number, &body) in (0..).zip(&cluster.bodies) {
            let view = self.predictor.view();
            let instant = view.instant(body);
            let twist = if solved { self.solver.velocities(number).last } else { twist_of(&instant) };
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
