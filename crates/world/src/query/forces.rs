//! Reading the forces at contacts.

use crate::contact::ContactPair;
use crate::state::{Mode, View};
use crate::{Touch, Vec3, World};

/// The force at one point of a lasting contact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactForce {
    /// Who touches, and where.
    pub touch: Touch,
    /// On the second body, friction included, in newtons and world axes.
    pub force: Vec3,
}

impl World {
    /// Each point at which bodies in lasting contact press on each other, awake or asleep. Its force is that of the last
    /// substep, on average over it. Where more points share a load than it needs, only their sum is determined.
    pub fn contact_forces(&self) -> impl Iterator<Item = ContactForce> + '_ {
        let view = self.view();
        let pairs = self.islands.iter().flat_map(|(_, island)| self.islands.current_pairs(island));
        let solved = pairs.filter(|pair| pair.is_solved()).flat_map(move |pair| forces_of(view, pair));
        solved.chain((0..self.state.bodies.len() as u32).filter_map(move |body| under_rolling_ball(view, body)))
    }
}

/// `force` is on the pair's second collider, which need not be of the touch's second body.
fn directed(touch: Touch, second: u32, force: Vec3) -> ContactForce {
    ContactForce { touch, force: if touch.b.index == second { force } else { -force } }
}

fn forces_of(view: View, pair: &ContactPair) -> Vec<ContactForce> {
    let mut found = Vec::new();
    for (place, manifold) in pair.world_manifolds(view, f64::INFINITY).into_iter().enumerate() {
        let forces = pair.forces(place);
        for ((point, load), friction) in
            manifold.points.into_iter().zip(forces.normal).zip(forces.friction).filter(|it| it.0.1 > 0.0)
        {
            let touch = view.touch(pair.colliders, manifold.pieces, point, manifold.normal);
            found.push(directed(touch, pair.bodies[1], manifold.normal * load + friction));
        }
    }
    found
}

/// A ball that rolls in closed form is given by its plane all the acceleration that gravity and its force don't give.
fn under_rolling_ball(view: View, body: u32) -> Option<ContactForce> {
    let (state, ball) = (view.state.body(body), view.model.body(body));
    let Mode::Rolling(rolling) = &state.trajectory.mode else { return None };
    let (normal, motion) = (rolling.support.normal, &state.trajectory.motion);
    let point = motion.position_at(view.state.time) - normal * ball.reach;
    let touch = view.touch([rolling.support.plane, ball.colliders[0]], [0; 2], point, normal);
    Some(directed(touch, body, (motion.acceleration - state.acceleration) * ball.mass))
}
