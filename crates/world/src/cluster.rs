//! An impact at several points, or on bodies that are in lasting contact.

use crate::cast::Stage;
use crate::course::{Regime, twist_of, with_twist};
use crate::hit::Hit;
use crate::material::Law;
use crate::{Vec3, World};
use carom_geometry::Motion;
use carom_solver::{Contact, Contacts, Coupling, Mover, Solver, Step, Twist};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Up to this many contacts get all the sweeps that they need.
const FEW: usize = 50;

/// The bodies and contacts of one impact, as they are given to the solver. A blow on a crowd has all of the crowd's.
#[derive(Default)]
struct Cluster {
    /// By their numbers in the solver.
    bodies: Vec<u32>,
    numbers: FxHashMap<u32, u32>,
    sides: Vec<Side>,
    points: Vec<Vec3>,
}

/// What one contact has besides its points.
struct Side {
    normal: Vec3,
    friction: f64,
    restitution: f64,
    yields: [bool; 2],
}

impl Cluster {
    fn couple(
        &mut self,
        stage: Stage,
        solver: &mut Solver,
        bodies: [u32; 2],
        normal: Vec3,
        points: &[Vec3],
        law: &Law,
    ) {
        let movers = bodies.map(|body| {
            *self.numbers.entry(body).or_insert_with(|| {
                self.bodies.push(body);
                solver.add_mover(stage.mover(body, &stage.instant(body)))
            })
        });
        let key = [self.sides.len() as u32, self.points.len() as u32];
        solver.add_coupling(Coupling { movers, points: points.len() as u8, resists_turning: false, key });
        let (friction, restitution) = (law.friction, law.restitution);
        self.sides.push(Side { normal, friction, restitution, yields: stage.yields(bodies) });
        self.points.extend(points);
    }
}

/// A coupling's key is its side's place, and that of its first point.
impl Contacts for Cluster {
    fn describe(&self, coupling: &Coupling, [_, second]: [&Mover; 2]) -> Contact {
        let Side { normal, friction, restitution, yields } = self.sides[coupling.key[0] as usize];
        let mut contact = Contact { normal, friction, restitution, yields, ..Contact::default() };
        let points = &self.points[coupling.key[1] as usize..][..coupling.points.into()];
        points.iter().zip(&mut contact.points).for_each(|(point, slot)| slot.arm = point - second.position);
        contact
    }
}

impl World {
    /// The contacts that carry load take part too, and don't bounce.
    pub(crate) fn resolve_cluster(&mut self, hits: &[Hit]) {
        let mut cluster = Cluster::default();
        let groups = self.rouse(hits);
        let stage = Stage { model: &self.model, cast: &self.cast };
        self.scratch.solver.clear();
        for hit in hits {
            for facet in &hit.facets {
                cluster.couple(stage, &mut self.scratch.solver, hit.bodies, facet.normal, &facet.points, &hit.law);
            }
        }
        for (bodies, facet, law) in groups.into_iter().flat_map(|group| self.groups[group].bearing_facets(stage, hits))
        {
            let law = Law { restitution: 0.0, ..law };
            cluster.couple(stage, &mut self.scratch.solver, bodies, facet.normal, &facet.points, &law);
        }
        for index in 0..cluster.bodies.len() {
            let ball = cluster.bodies[index];
            if let Some(footing) = self.stage().course(ball).footing() {
                let (plane, support) = (self.model.collider(footing.plane).body, self.support(ball, footing));
                let under = self.scratch.solver.movers()[index].position - support.normal * support.radius;
                let law = Law { friction: support.friction, ..Law::default() };
                cluster.couple(stage, &mut self.scratch.solver, [plane, ball], support.normal, &[under], &law);
            }
        }

        let (count, speed) = (cluster.sides.len().max(1), hits.iter().map(|hit| hit.approach).fold(0.0, f64::max));
        let step = Step {
            length: 0.0,
            push_share: 0.0,
            tolerable: 1e-3 * speed,
            pushing_sweeps: 0,
            direct_above: f64::INFINITY,
            precision: 1e-12 * speed,
            sweeps: [0, (20_000 / count).clamp(24, 400) as u32],
        };
        // A few contacts that don't converge have no answer: something is trapped, which is for the guard to find.
        let solved =
            speed > 0.0 && (self.scratch.solver.solve(&step, &cluster).residual <= 0.01 * speed || count > FEW);
        if solved {
            self.report_cluster(hits);
        }
        self.carry_on(&cluster, hits, solved);
    }

    /// Wakes the groups that are hit, ends their substeps now, and finds their contacts.
    fn rouse(&mut self, hits: &[Hit]) -> SmallVec<[u32; 2]> {
        let mut groups = SmallVec::<[u32; 2]>::new();
        for &body in hits.iter().flat_map(|hit| &hit.bodies) {
            if let Some(seat) = self.cast.body(body).seat.filter(|seat| !groups.contains(&seat.group)) {
                groups.push(seat.group);
                self.interrupt(seat.group);
            }
        }
        groups
    }

    fn report_cluster(&mut self, hits: &[Hit]) {
        // Two bodies make one impact, at their fastest hit, however many of their parts meet.
        let (mut first, mut impacts) = (0, SmallVec::<[([u32; 2], &Hit, f64); 4]>::new());
        for hit in hits {
            let couplings = first..first + hit.facets.len() as u32;
            first = couplings.end;
            let impulse = couplings.map(|coupling| self.scratch.solver.impulses(coupling).total()).sum();
            impacts.push((self.model.bodies_in_order(hit.pair), hit, impulse));
        }
        impacts.sort_by(|p, q| p.0.cmp(&q.0).then(q.1.approach.total_cmp(&p.1.approach)));
        for parts in impacts.chunk_by(|p, q| p.0 == q.0) {
            self.report_impact(parts[0].1, parts.iter().map(|part| part.2).sum());
        }
    }

    /// Gives every body its new velocities, and sends it on its way.
    fn carry_on(&mut self, cluster: &Cluster, hits: &[Hit], solved: bool) {
        for (number, &body) in (0..).zip(&cluster.bodies) {
            let instant = self.stage().instant(body);
            let twist = if solved { self.scratch.solver.outcome(number).last } else { twist_of(&instant) };
            match self.stage().course(body).regime {
                Regime::Driven { .. } => {}
                Regime::Solved { .. } => self.set_solved(body, with_twist(&instant, twist)),
                _ => {
                    let landing = hits.iter().filter(|hit| hit.bodies[1] == body).find_map(|hit| self.landing(hit, 1));
                    // Another contact may have thrown it clear of the plane that it landed on.
                    let stays = |footing: &crate::rolling::Footing| {
                        twist.velocity.dot(&footing.normal) <= 1e-9 * twist.velocity.norm()
                    };
                    self.rebound(body, with_twist(&instant, twist), landing.filter(stays));
                }
            }
        }
        hits.iter()
            .filter(|hit| hit.lasting || !solved && hit.approach > 0.0)
            .for_each(|hit| self.hold_together(hit.pair));
        for &body in &cluster.bodies {
            if self.cast.body(body).seat.is_none() && !self.stage().course(body).is_driven() {
                self.look_ahead(body);
            }
        }
    }
}

impl Stage<'_> {
    /// The body as the solver sees it, with no forces.
    #[inline]
    pub fn mover(&self, body: u32, instant: &Motion) -> Mover {
        let (rigid, position, twist) = (self.model.body(body), instant.position, twist_of(instant));
        if self.course(body).is_driven() {
            return Mover { position, twist, anchored: true, ..Mover::default() };
        }
        let (inverse_mass, whitening) = (rigid.inverse_mass, rigid.whitening(&instant.rotation));
        Mover { position, twist, gain: Twist::default(), inverse_mass, whitening, anchored: false }
    }
}
