//! Dragging a body on a spring.

use super::Playback;
use crate::show::Drag;
use carom::{BodyId, Joint, JointId, Kind, Motor, Vec3, World};

/// The spring's natural frequency with its body, in rad/s. Under gravity the body hangs `g / FREQUENCY²` below the pointer.
const FREQUENCY: f64 = 20.0;
/// Its damping, as a share of that which just stops it from swinging.
const DAMPING_RATIO: f64 = 0.7;
/// The least simulated time between two moves of the spring, in seconds. The run keeps a copy of the world for each.
const LEAST_INTERVAL: f64 = 0.04;

/// A body that is held.
pub(super) struct Grip {
    body: BodyId,
    /// In the body's axes.
    point: Vec3,
    /// How far that point was from the eye when it was taken hold of, which is where the pointer is taken to be.
    depth: f64,
    /// The spring, where it pulls to, and since when.
    spring: Option<(JointId, Vec3, f64)>,
}

impl Grip {
    /// Moves the spring's far end, or with no `target`, takes the spring away.
    fn pull(&mut self, world: &mut World, target: Option<Vec3>) -> Result<(), carom::Error> {
        // The run may have been wound back to before it.
        self.spring.take().into_iter().for_each(|(spring, ..)| _ = world.remove_joint(spring));
        let Some(target) = target else { return Ok(()) };
        let (mass, pose) = world.body(self.body).map(|body| (body.mass(), body.state().pose))?;
        let motor = Motor::default().position(0.0).stiffness(mass * FREQUENCY * FREQUENCY);
        let motor = motor.damping(2.0 * DAMPING_RATIO * mass * FREQUENCY);
        let spring =
            world.add_joint(Joint::distance(None, self.body, target, pose.to_world(self.point)).motor(motor))?;
        self.spring = Some((spring, target, world.time()));
        Ok(())
    }
}

impl Playback {
    /// Returns whether a body is held.
    pub(super) fn handle_drag(&mut self, drag: Drag) -> bool {
        let target = match drag {
            Drag::Begin { eye, ray } => {
                let hit = self.body_along(eye, ray).filter(|(_, actor)| actor.kind == Kind::Dynamic);
                self.grip = hit.and_then(|(depth, actor)| {
                    let pose = self.reel.world().body(actor.id).ok()?.state().pose;
                    Some(Grip { body: actor.id, point: pose.to_local(eye + ray * depth), depth, spring: None })
                });
                return self.grip.is_some();
            }
            Drag::Move { eye, ray } => self.grip.as_ref().map(|grip| eye + ray * grip.depth),
            Drag::End => None,
        };
        let (Some(mut grip), now) = (self.grip.take(), self.reel.world().time()) else { return false };
        let is_due =
            |(_, before, since): (_, Vec3, f64)| target != Some(before) && (now - since).abs() >= LEAST_INTERVAL;
        if target.is_none() || grip.spring.is_none_or(is_due) {
            let mut world = self.reel.world().clone();
            // A body that has left play is let go.
            let is_held = grip.pull(&mut world, target).is_ok() && target.is_some();
            self.reel.branch(world, self.start.schedule().duration);
            if !is_held {
                return false;
            }
        }
        self.grip = Some(grip);
        true
    }
}
