//! An impact at one point, between two bodies that keep their own clocks.

use super::Impacts;
use super::hit::Hit;
use crate::model::Model;
use crate::state::{SupportPlane, View, twist_of, with_twist};
use crate::{Mat3, Vec3};
use carom_solver::{ImpactBody, SupportContact, collide};

impl Impacts<'_> {
    pub(super) fn resolve_lone(&mut self, hit: &mut Hit) {
        let view = self.predictor.view();
        let (yields, mut twists) = (view.yields(hit.bodies), hit.instants.each_ref().map(twist_of));
        if hit.approach > 0.0 {
            let (mut a, mut b) = (impact_body(view, hit, 0, yields[0]), impact_body(view, hit, 1, yields[1]));
            let (normal, material) = (hit.manifolds[hit.fastest.0].normal, &hit.material);
            match collide(&mut a, &mut b, normal, material.friction, material.restitution) {
                Some(impulse) => {
                    twists = [a.twist, b.twist];
                    self.report(hit, impulse);
                }
                None => hit.lasting = true,
            }
        }
        for side in (0..2).filter(|&side| yields[side]) {
            let (motion, landing) =
                (with_twist(&hit.instants[side], twists[side]), hit.landing(self.predictor.view(), side));
            self.predictor.state.rebound(self.predictor.model, hit.bodies[side], motion, landing);
        }
        if hit.lasting {
            self.predictor.membership().join(hit.pair);
        }
        for side in (0..2).filter(|&side| yields[side] && !hit.lasting) {
            self.predictor.look_ahead(hit.bodies[side]);
        }
    }
}

#[inline]
fn impact_body(view: View, hit: &Hit, side: usize, yields: bool) -> ImpactBody {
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
        support: view.trajectory(body).support().map(|support| support_contact(view.model, body, support)),
    }
}

/// A ball's contact with the plane that it is on.
#[inline]
pub(super) fn support_contact(model: &Model, ball: u32, support: SupportPlane) -> SupportContact {
    let friction = support.material(model, ball).friction;
    SupportContact { normal: support.normal, radius: model.body(ball).reach, friction }
}
