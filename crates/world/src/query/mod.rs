//! Reading a world, and questions about where things are, asked of a world or of a bare shape.

mod balance;
mod bsp;
mod cast;
mod forces;
mod found;
mod joints;
mod near;
mod point;
mod ray;
mod read;
mod slide;
mod target;
mod towards;
mod verify;

pub use balance::{Balance, balance};
pub use bsp::{Bsp, BspHit};
pub use forces::ContactForce;
pub use found::{Clearance, HitKind, Nearest, Place, RayHit, ShapeHit};
pub use joints::{JointRef, JointState};
pub use read::{BodyRef, BodyState, Status};
pub use slide::{Slide, Trace};
pub use verify::Overlap;

use crate::{BodyId, Error, Pose, Shape, World};
use smallvec::SmallVec;

/// What to search, and what to leave out. [`World::query`] and [`Shape::query`] make one.
///
/// Bodies count as still, where they are now. Arguments and answers are in world axes. A mesh is a surface, so a shape
/// that is wholly inside one doesn't overlap it. `B` is what answers name a body by: nothing, for a bare shape.
///
/// ```
/// # use carom_world as carom;
/// use carom::{Body, Shape, World};
///
/// let mut world = World::default();
/// let floor = world.add(Body::stationary(Shape::plane([0.0, 0.0, 1.0])?))?;
/// let player = world.add(Body::dynamic(Shape::sphere(0.5)?).position([0.0, 0.0, 2.0]))?;
///
/// let below = world.query().without(player).cast_ray([0.0, 0.0, 2.0], [0.0, 0.0, -1.0], 10.0)?.unwrap();
/// assert_eq!((below.place.body, below.distance), (floor, 2.0));
/// # Ok::<(), carom::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Query<'a, B = BodyId> {
    subject: Subject<'a, B>,
    mask: u64,
    sensors: bool,
    left_out: SmallVec<[BodyId; 2]>,
    gap: Option<f64>,
    past_touch: bool,
}

#[derive(Clone, Debug)]
enum Subject<'a, B> {
    World(&'a World, fn(BodyId) -> B),
    Shape(&'a Shape, Pose, B),
}

impl Shape {
    /// Begins a query of this shape alone, at a pose.
    pub fn query(&self, pose: Pose) -> Result<Query<'_, ()>, Error> {
        Ok(Query::of(Subject::Shape(self, crate::error::valid_pose(pose)?, ())))
    }
}

impl<'a, B> Query<'a, B> {
    fn of(subject: Subject<'a, B>) -> Self {
        Self { subject, mask: u64::MAX, sensors: false, left_out: SmallVec::new(), gap: None, past_touch: false }
    }

    /// Finds only what is on one of these layers. See [`Body::layers`](crate::Body::layers).
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }

    /// Whether sensors and sinks count, with the sensor parts of the shape that is asked about. By default they don't.
    pub fn sensors(self, sensors: bool) -> Self {
        Self { sensors, ..self }
    }

    /// Whether [`Self::cast_shape`] lets a mesh leave a mesh that it starts touching, or slide along it. It is then stopped
    /// only where the two would cross, and no more than 1e-5 of its diagonal short of that. By default it isn't let go.
    pub fn past_touch(self, past_touch: bool) -> Self {
        Self { past_touch, ..self }
    }

    /// In metres: how far [`Self::trace`] and [`Self::move_and_slide`] keep a shape from what it meets. By default a
    /// thousandth of the smallest extent of its thinnest part, or half that share of a mesh's diagonal.
    pub fn gap(self, gap: f64) -> Self {
        Self { gap: Some(gap), ..self }
    }
}

impl Query<'_> {
    /// Leaves a body out, as well as those already left out.
    pub fn without(mut self, body: BodyId) -> Self {
        self.left_out.push(body);
        self
    }
}
