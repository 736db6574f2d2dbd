//! An impact at one point, between two bodies that touch nothing else but, if they are balls, a floor.

use super::Impacts;
use super::hit::Hit;
use crate::model::Model;
use crate::state::{SupportPlane, Trajectory, View, twist_of, with_twist};
use crate::{Mat3, Vec3};
use carom_geometry::Motion;
use carom_solver::{ImpactBody, SupportContact, Twist, collide};

impl Impacts<'_> {
    /// What each body stands on, unless either is in lasting contact with more than one floor.
    #[inline]
    pub(super) fn supports(&self, hit: &Hit) -> Option<[Option<SupportPlane>; 2]> {
        let view = self.predictor.view();
        let support = |side: usize| match view.state.body(hit.bodies[side]).index {
            None => Some(view.trajectory(hit.bodies[side]).support()),
            Some(index) => self
                .predictor
                .islands
                .footing(view, index.island)
                .filter(|footing| !hit.pair.contains(&footing.plane))
                .map(Some),
        };
        Some([support(0)?, support(1)?])
    }

    pub(super) fn resolve_lone(&mut self, hit: &mut Hit, supports: [Option<SupportPlane>; 2]) {
        let view = self.predictor.view();
        let (yields, mut twists) = (view.yields(hit.bodies), hit.instants.each_ref().map(twist_of));
        if hit.approach > 0.0 {
            let [mut a, mut b] = [0, 1].map(|side| impact_body(view, hit, side, yields[side], supports[side]));
            let (normal, material) = (hit.manifolds[hit.fastest.0].normal, &hit.material);
            // To friction, a belt is a body that slides by.
            let belts = hit.bodies.map(|body| view.belt(body)).map(|belt| belt - normal * belt.dot(&normal));
            (a.twist.velocity, b.twist.velocity) = (a.twist.velocity + belts[0], b.twist.velocity + belts[1]);
            match collide(&mut a, &mut b, normal, material.friction, material.restitution) {
                Some(impulse) => {
                    twists = [a.twist, b.twist];
                    (0..2).for_each(|side| twists[side].velocity -= belts[side]);
                    self.book_lone(hit, yields, &twists);
                    self.report(hit, impulse);
                }
                None => hit.lasting = true,
            }
        }
        for side in (0..2).filter(|&side| yields[side]) {
            self.send_off(hit, side, with_twist(&hit.instants[side], twists[side]), supports[side]);
        }
        if hit.lasting {
            self.predictor.membership().join(hit.pair);
        }
        for side in (0..2).filter(|&side| yields[side]) {
            if self.predictor.state.body(hit.bodies[side]).index.is_none() {
                self.predictor.look_ahead(hit.bodies[side]);
            }
        }
    }

    /// A gain can only be the work of a belt, or of a body that wouldn't yield. What that did beyond the gain isn't worth finding.
    #[inline]
    fn book_lone(&mut self, hit: &Hit, yields: [bool; 2], twists: &[Twist; 2]) {
        let change = |side: usize| {
            let (properties, instant) = (self.predictor.model.body(hit.bodies[side]), &hit.instants[side]);
            properties.kinetic_energy(&instant.rotation, &twists[side])
                - properties.kinetic_energy(&instant.rotation, &twist_of(instant))
        };
        let change: f64 = (0..2).filter(|&side| yields[side]).map(change).sum();
        let drives = |side: usize| {
            !yields[side] && twists[side] != Twist::default() || self.predictor.model.body(hit.bodies[side]).is_belt
        };
        let is_driven = change > 0.0 && (0..2).any(drives);
        let ledger = &mut self.predictor.state.ledger;
        *if is_driven { &mut ledger.driven } else { &mut ledger.impacts } += change;
    }

    /// Gives one side its new motion. A ball stays on its floor unless it leaves fast enough to bounce.
    #[inline]
    fn send_off(&mut self, hit: &Hit, side: usize, mut motion: Motion, support: Option<SupportPlane>) {
        let (model, body) = (self.predictor.model, hit.bodies[side]);
        let Some((index, support)) = self.predictor.state.body(body).index.zip(support) else {
            let landing = hit.landing(self.predictor.view(), side);
            return self.predictor.state.rebound(model, body, motion, landing);
        };
        let rising = motion.velocity.dot(&support.normal);
        if rising.abs() <= support.material(model, body).bounce_threshold {
            motion.velocity -= support.normal * rising;
        }
        self.predictor.membership().disturb(index);
        self.predictor.state.set_resting(model, body, false);
        self.predictor.state.set_trajectory(model, body, Trajectory::waiting(motion));
    }
}

#[inline]
fn impact_body(view: View, hit: &Hit, side: usize, yields: bool, support: Option<SupportPlane>) -> ImpactBody {
    let (body, instant) = (hit.bodies[side], &hit.instants[side]);
    let (properties, twist, arm) = (view.model.body(body), twist_of(instant), hit.fastest.1 - instant.position);
    if !yields {
        return ImpactBody { twist, arm, inverse_mass: Vec3::zeros(), inverse_inertia: Mat3::zeros(), support: None };
    }
    ImpactBody {
        twist,
        arm,
        inverse_mass: properties.inverse_mass,
        inverse_inertia: properties.inverse_inertia(&instant.rotation),
        support: support.map(|support| support_contact(view.model, body, support)),
    }
}

/// A ball's contact with the plane that it is on.
#[inline]
pub(super) fn support_contact(model: &Model, ball: u32, support: SupportPlane) -> SupportContact {
    let friction = support.material(model, ball).friction;
    SupportContact { normal: support.normal, radius: model.body(ball).reach, friction }
}
