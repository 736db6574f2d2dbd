//! An impact at several points, or on bodies that are in lasting contact.

use crate::course::{Regime, twist_of, with_twist};
use crate::hit::Hit;
use crate::material::Law;
use crate::{Vec3, World};
use carom_geometry::Motion;
use carom_solver::{Contact, Coupling, Mover, Point, Step, Twist};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Up to this many contacts get all the sweeps that they need.
const FEW: usize = 50;

/// The bodies and contacts of one impact, as they are given to the solver.
#[derive(Default)]
struct Cluster {
    /// Each body as it is just before, by its number in the solver.
    bodies: Vec<(u32, Motion)>,
    numbers: FxHashMap<u32, u32>,
    contacts: Vec<Contact>,
}

impl World {
    /// The contacts that carry load take part too, and don't bounce.
    pub(crate) fn resolve_cluster(&mut self, hits: &[Hit]) {
        let mut cluster = Cluster::default();
        let groups = self.rouse(hits);
        self.scratch.solver.clear();
        for hit in hits {
            for facet in &hit.facets {
                self.couple(&mut cluster, hit.bodies, facet.normal, &facet.points, &hit.law);
            }
        }
        for group in groups {
            for (bodies, facet, law) in self.bearing_facets(group, hits) {
                self.couple(&mut cluster, bodies, facet.normal, &facet.points, &Law { restitution: 0.0, ..law });
            }
        }
        for index in 0..cluster.bodies.len() {
            let (ball, instant) = cluster.bodies[index];
            if let Some(footing) = self.stage().course(ball).footing() {
                let (plane, support) = (self.model.collider(footing.plane).body, self.support(ball, footing));
                let (under, law) = (instant.position - support.normal * support.radius, Law::default());
                self.couple(
                    &mut cluster,
                    [plane, ball],
                    support.normal,
                    &[under],
                    &Law { friction: support.friction, ..law },
                );
            }
        }

        let (count, speed) = (cluster.contacts.len().max(1), hits.iter().map(|hit| hit.approach).fold(0.0, f64::max));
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
        let solved = speed > 0.0
            && (self.scratch.solver.solve(&step, &cluster.contacts).residual <= 0.01 * speed || count > FEW);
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

    fn couple(&mut self, cluster: &mut Cluster, bodies: [u32; 2], normal: Vec3, points: &[Vec3], law: &Law) {
        let movers = bodies.map(|body| {
            *cluster.numbers.entry(body).or_insert_with(|| {
                let instant = self.stage().instant(body);
                cluster.bodies.push((body, instant));
                self.scratch.solver.add_mover(self.stage().mover(body, &instant))
            })
        });
        let mut contact = Contact { normal, yields: self.stage().yields(bodies), ..Contact::default() };
        (contact.friction, contact.restitution) = (law.friction, law.restitution);
        let center = cluster.bodies[movers[1] as usize].1.position;
        points
            .iter()
            .zip(&mut contact.points)
            .for_each(|(point, slot)| *slot = Point { arm: point - center, gap: 0.0 });
        let key = [cluster.contacts.len() as u32, 0];
        self.scratch.solver.add_coupling(Coupling { movers, points: points.len() as u8, resists_turning: false, key });
        cluster.contacts.push(contact);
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
        for (number, &(body, instant)) in (0..).zip(&cluster.bodies) {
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
        for &(body, _) in &cluster.bodies {
            if self.cast.body(body).seat.is_none() && !self.stage().course(body).is_driven() {
                self.look_ahead(body);
            }
        }
    }
}

impl crate::cast::Stage<'_> {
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
