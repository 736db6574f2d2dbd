//! What Carom's own tools see of the engine. The crate `carom` exports none of it, so it may change with the engine.

pub use crate::costs::Costs;

use crate::costs::Stopwatch;
use crate::{Aabb, BodyRef, Pose, Shape, World};
use carom_narrowphase::pair::Geometry;

/// The geometry of each part, with its pose in the shape's axes.
pub fn geometries(shape: &Shape) -> impl Iterator<Item = (&Geometry, Pose)> {
    shape.leaves().iter().map(|leaf| (&*leaf.geometry, leaf.pose))
}

/// Whether one of a body's [`geometries`] is a sensor.
pub fn is_sensor_at(body: &BodyRef, geometry: usize) -> bool {
    body.shape().leaves().get(geometry).and_then(|leaf| leaf.own.sensor).unwrap_or(body.is_sensor())
}

/// The boxes that the broadphase has round a body's parts, which hold the next stretch of its path.
pub fn swept_boxes<'a>(&BodyRef { world, index }: &BodyRef<'a>) -> impl Iterator<Item = Aabb> + use<'a> {
    world.model.body(index).colliders.iter().map(|&collider| *world.broadphase.bounds(collider))
}

/// Starts timing the stages of each step, from zero.
pub fn measure_costs(world: &mut World) {
    world.stopwatch = Stopwatch { costs: Costs::default(), lap: Some(std::time::Instant::now()) };
}

/// What the stages have cost since [`measure_costs`].
pub fn costs(world: &World) -> Costs {
    world.stopwatch.costs
}
