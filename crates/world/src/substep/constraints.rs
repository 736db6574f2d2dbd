//! An island's manifolds, as the solver takes them.

use crate::Vec3;
use crate::contact::{CachedBodies, ContactPair, MaterialTable, PairKind};
use crate::island::Island;
use crate::state::{View, who_yields};
use crate::tuning::effort::{PUSH_SPEED, SINKING};
use carom_geometry::Frame;
use carom_narrowphase::convex;
use carom_narrowphase::pair::Manifold;
use carom_solver::{Constraint, Contact, Contacts, Feature, Point, SolverBody, Surface, prefetch};

/// A solid ball that is to slow by µ g as it rolls needs a torque of µ (1 + 2/5) R for each newton.
const ROLLING_INERTIA: f64 = 1.4;

/// A constraint's key is its pair's place, and the manifold's place in the pair.
pub(super) struct IslandContacts<'a> {
    view: View<'a>,
    pairs: &'a [ContactPair],
    cached: CachedBodies<'a>,
    materials: &'a MaterialTable,
}

impl<'a> IslandContacts<'a> {
    pub fn new(view: View<'a>, island: &'a Island, cached: CachedBodies<'a>) -> Self {
        Self { view, pairs: &island.pairs, cached, materials: &island.materials }
    }

    #[inline(always)]
    fn frame(&self, pair: &ContactPair, side: usize) -> Frame {
        match self.cached.side(pair, side) {
            Some(body) => body.frame,
            None => self.view.pose(pair.colliders[side], self.view.state.time).into(),
        }
    }

    /// Writes the geometry of two balls, whose centres are `offset` apart.
    #[inline(always)]
    fn describe_balls(&self, pair: &ContactPair, offset: Vec3, contact: &mut Contact) {
        contact.normal = offset.try_normalize(0.0).unwrap_or_else(Vec3::z);
        contact.points[0] = Point { span: offset, ..Point::default() };
        for (side, surface) in contact.surfaces.iter_mut().enumerate() {
            let cached = self.cached.side(pair, side).map(|ball| ball.reach);
            let radius = cached.unwrap_or_else(|| self.view.model.body(pair.bodies[side]).reach);
            *surface = Surface { radius, ..Surface::default() };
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
    fn describe(&self, constraint: &Constraint, [a, b]: [&SolverBody; 2], contact: &mut Contact) {
        let &Self { view, pairs, materials, .. } = self;
        let (pair, index) = (&pairs[constraint.key[0] as usize], constraint.key[1] as usize);
        let (offset, tolerances) = (b.position - a.position, pair.tolerances);
        if pair.kind == PairKind::Balls {
            self.describe_balls(pair, offset, contact);
        } else {
            let frames = [self.frame(pair, 0), self.frame(pair, 1)];
            describe_manifold(&pair.manifolds()[index].manifold, &frames, b.position, contact);
        }
        let (normal, arm) = (contact.normal, || pair.placed(view, index, view.state.time).1[0].on_b - b.position);
        let material = pair.material(view.model, materials, || {
            let arm = arm();
            let velocity = b.twist.at(arm) - a.twist.at(arm + offset);
            [-velocity.dot(&normal), velocity.cross(&normal).norm()]
        });
        let radius = || (arm() + if b.driven { offset } else { Vec3::zeros() }).dot(&normal).abs();
        let swing = (b.twist.spin - a.twist.spin).cross(&contact.points[0].anchor);
        let speed = (b.twist.velocity - a.twist.velocity).abs().sum() + swing.abs().sum();
        contact.yields = who_yields([self.dominance(pair, 0), self.dominance(pair, 1)]);
        (contact.friction, contact.spinning) = (material.friction, material.spinning_friction);
        contact.rolling =
            if material.rolling_friction > 0.0 { ROLLING_INERTIA * material.rolling_friction * radius() } else { 0.0 };
        (contact.restitution, contact.bounce_threshold) = (material.restitution, material.bounce_threshold);
        (contact.rest, contact.slop) = (tolerances.rest(), tolerances.slop());
        contact.push_speed = PUSH_SPEED * tolerances.allowance + SINKING * speed;
        contact.belt =
            if pair.has_belt { view.belt(pair.bodies[1]) - view.belt(pair.bodies[0]) } else { Vec3::zeros() };
        contact.warm = pair.forces(index);
    }
}

/// Writes a manifold's geometry in world axes, with the colliders in these frames and the second body's centre there.
#[inline(always)]
fn describe_manifold(manifold: &Manifold, frames: &[Frame; 2], center: Vec3, contact: &mut Contact) {
    contact.normal = manifold.normal_in(frames);
    for ((own, frame), surface) in manifold.surfaces.iter().zip(frames).zip(&mut contact.surfaces) {
        surface.feature = match own.feature {
            convex::Feature::Vertex => Feature::Vertex,
            convex::Feature::Edge(direction) => Feature::Edge(frame.rotate(direction)),
            convex::Feature::Face(_) => Feature::Face,
        };
        (surface.radius, surface.cylinder) =
            (own.radius, own.cylinder.map(|(axis, radius)| (frame.rotate(axis), radius)));
    }
    let (apart, origin) = (frames[1].origin - frames[0].origin, frames[1].origin - center);
    for (own, point) in manifold.points.iter().zip(&mut contact.points) {
        let [first, second] = [frames[0].rotate(own.anchors[0]), frames[1].rotate(own.anchors[1])];
        *point = Point { anchor: origin + second, span: apart + second - first, rolls: own.rolls };
    }
}
