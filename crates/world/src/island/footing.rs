//! A ball that is alone on a static floor of any kind, at any slope.
//!
//! It obeys the law that a ball on a level plane has in closed form. The solver already has the same friction, so what
//! is left is to end a substep where one phase of the motion gives way to the next, and to say so.

use super::Islands;
use crate::Kind;
use crate::model::Collider;
use crate::state::{Phase, SupportPlane, View};
use crate::tuning::rolling::{CREEP, NO_SLIP};

impl Islands {
    /// The floor that an island stands on, if it is one ball that touches nothing else.
    pub fn footing(&self, view: View, island: u32) -> Option<SupportPlane> {
        let [member] = &self[island].members[..] else { return None };
        view.model.body(member.body).ball.filter(|_| !view.is_tied(member.body))?;
        let mut footing = None;
        for pair in self.current_pairs(&self[island]).filter(|pair| pair.is_solved()) {
            for place in 0..pair.manifold_count.into() {
                let (normal, points) = pair.placed(view, place, view.state.time);
                if points.iter().any(|point| point.gap <= pair.tolerances.rest() + pair.tolerances.slop()) {
                    let (floor, normal) = if pair.bodies[1] == member.body { (0, normal) } else { (1, -normal) };
                    let support = SupportPlane { plane: pair.colliders[floor], normal };
                    footing.replace(support).is_none().then_some(())?;
                }
            }
        }
        let bears = |support: &SupportPlane| view.state.body(member.body).acceleration.dot(&support.normal) < 0.0;
        let is_still = |floor: &Collider| floor.kind == Kind::Static && !view.model.body(floor.body).is_belt;
        footing.filter(|support| is_still(view.model.collider(support.plane)) && bears(support))
    }
}

impl SupportPlane {
    /// How a ball moves on it now, and for how many seconds it will go on so.
    pub fn phase(&self, view: View, ball: u32) -> (Phase, f64) {
        let (properties, motion, material) =
            (view.model.body(ball), view.instant(ball), self.material(view.model, ball));
        let (normal, radius, gravity) = (self.normal, properties.reach, view.state.body(ball).acceleration);
        let (weight, gyration) = (-gravity.dot(&normal), properties.moments.x / (properties.mass * radius * radius));
        let velocity = motion.velocity - normal * motion.velocity.dot(&normal);
        let (slip, creep) = (velocity + normal.cross(&motion.spin) * radius, CREEP * properties.default_skin);
        let lasts = |speed: f64, slowing: f64| if slowing > 0.0 { speed / slowing } else { f64::INFINITY };
        let (slip_speed, speed, twist) = (slip.norm(), velocity.norm(), motion.spin.dot(&normal).abs());
        if slip_speed > creep + NO_SLIP * speed {
            let slowing = material.friction * weight * (1.0 + 1.0 / gyration) - gravity.dot(&slip) / slip_speed;
            (Phase::Sliding, lasts(slip_speed, slowing))
        } else if speed > creep {
            let slowing = material.rolling_friction * weight - gravity.dot(&velocity) / (speed * (1.0 + gyration));
            (Phase::Rolling, lasts(speed, slowing))
        } else if twist * radius > creep {
            (
                Phase::Spinning,
                lasts(twist, material.spinning_friction * weight * properties.mass / properties.moments.x),
            )
        } else if gravity.cross(&normal).norm() <= material.rolling_friction * weight * (1.0 + gyration) {
            (Phase::Still, f64::INFINITY)
        } else {
            // It is turning back on a slope.
            (Phase::Rolling, f64::INFINITY)
        }
    }
}
