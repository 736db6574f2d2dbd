//! An island's manifolds, as the solver takes them.

use crate::Vec3;
use crate::contact::{CachedBodies, ContactPair, MaterialTable, PairKind};
use crate::island::Island;
use crate::state::{View, who_yields};
use crate::tuning::effort::{PUSH_SPEED, SINKING};
use carom_geometry::Frame;
use carom_solver::{Constraint, Contact, Contacts, Point, SolverBody, prefetch};

/// A solid ball that is to slow by µ g as it rolls needs a torque of µ (1 + 2/5) R for each newton.
const ROLLING_INERTIA: f64 = 1.4;

/// A constraint's key is its pair's place, and the manifold's place in the pair.
pub(super) struct IslandContacts<'a> {
    pub view: View<'a>,
    pairs: &'a [ContactPair],
    cached: CachedBodies<'a>,
    materials: &'a MaterialTable,
    length: f64,
}

impl<'a> IslandContacts<'a> {
    pub fn new(view: View<'a>, island: &'a Island, cached: CachedBodies<'a>) -> Self {
        Self { view, pairs: &island.pairs, cached, materials: &island.materials, length: island.length() }
    }

    #[inline(always)]
    fn frame(&self, pair: &ContactPair, side: usize) -> Frame {
        match self.cached.side(pair, side) {
            Some(body) => body.frame,
            None => self.view.pose(pair.colliders[side], self.view.state.time).into(),
        }
    }

    #[inline(always)]
    fn dominance(&self, pair: &ContactPair, side: usize) -> u8 {
        self.cached.dominance(pair, side).unwrap_or_else(|| self.view.dominance(pair.bodies[side]))
    }
}

impl Contacts for IslandContacts<'_> {
    #[inline(always)]
    fn prefetch(&self, constraint: &Constraint, next: bool) {
        let pair = &self.pairs[constraint.key[0] as usize];
        if !next {
            prefetch(pair);
        } else if pair.kind == PairKind::Balls {
            self.cached.bodies.get(pair.slots[1] as usize).into_iter().for_each(|body| prefetch(&body.reach));
        } else {
            pair.prefetch_first_manifold();
            let bodies = pair.slots.iter().filter_map(|&slot| self.cached.bodies.get(slot as usize));
            bodies.for_each(|body| prefetch(&body.frame));
        }
    }

    #[inline(always)]
    fn describe(&self, constraint: &Constraint, [a, b]: [&SolverBody; 2]) -> Contact {
        let &Self { view, pairs, cached, materials, length } = self;
        let (pair, index) = (&pairs[constraint.key[0] as usize], constraint.key[1] as usize);
        let (offset, tolerances) = (b.position - a.position, pair.tolerances);
        let mut points = [Point::default(); 4];
        let normal = if pair.kind == PairKind::Balls {
            let normal = offset.try_normalize(0.0).unwrap_or_else(Vec3::z);
            let radius = cached.side(pair, 1).map_or_else(|| view.model.body(pair.bodies[1]).reach, |ball| ball.reach);
            points[0] = Point { arm: normal * -radius, gap: pair.gap_bound };
            normal
        } else {
            let (first, second, manifold) =
                (self.frame(pair, 0), self.frame(pair, 1), &pair.manifolds()[index].manifold);
            let normal = first.rotate(manifold.normal);
            for (point, slot) in manifold.points.iter().zip(&mut points) {
                let on_b = second.to_world(point.on_b);
                let gap = normal.dot(&(on_b - first.origin)) - point.floor - tolerances.rest;
                *slot = Point { arm: on_b - b.position, gap };
            }
            normal
        };
        let arm = points[0].arm;
        let material = pair.material(view.model, materials, || {
            let velocity = b.twist.at(arm) - a.twist.at(arm + offset);
            [-velocity.dot(&normal), velocity.cross(&normal).norm()]
        });
        let radius = if b.driven { arm + offset } else { arm }.dot(&normal).abs();
        let speed =
            (b.twist.velocity - a.twist.velocity).abs().sum() + (b.twist.spin - a.twist.spin).cross(&arm).abs().sum();
        Contact {
            normal,
            points,
            yields: who_yields([self.dominance(pair, 0), self.dominance(pair, 1)]),
            friction: material.friction,
            rolling: ROLLING_INERTIA * material.rolling_friction * radius,
            spinning: material.spinning_friction,
            restitution: material.restitution,
            bounce_threshold: material.bounce_threshold,
            slop: tolerances.slop(),
            push_speed: PUSH_SPEED * tolerances.allowance + SINKING * speed,
            warm: pair.forces(index).scaled(length),
        }
    }
}
