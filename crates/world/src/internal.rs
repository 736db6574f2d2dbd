//! What Carom's own tools see of the engine. The crate `carom` exports none of it, so it may change with the engine.

pub use crate::costs::Costs;
pub use crate::query::{Balance, balance};
pub use crate::state::Ledger;
pub use carom_narrowphase::Interrupt;

use crate::costs::Stopwatch;
use crate::{Aabb, BodyRef, Pose, Shape, Warning, World};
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

/// Does `work`, in which a step or [`World::prepare`] ends early once `interrupt` is due, even from within a substep.
/// The world is then sound and can go on, but has forgotten some contact forces, so its later bits may differ.
pub fn interruptibly<T>(world: &mut World, interrupt: &Interrupt, work: impl FnOnce(&mut World) -> T) -> T {
    let own = std::mem::replace(&mut world.state.interrupt, interrupt.clone());
    let outcome = work(world);
    world.state.interrupt = own;
    outcome
}

/// Whether [`World::prepare`] has anything to do.
pub fn has_newcomers(world: &World) -> bool {
    !world.state.newcomers.is_empty()
}

/// A warning in words, with the names of its bodies.
pub fn warning_text(world: &World, warning: &Warning) -> String {
    let name = |id: crate::BodyId| world.model.name(id.index);
    let rounded = |value: f64| format!("{value:.5e}").parse().unwrap_or(value);
    match *warning {
        Warning::Overlap { a, b, depth } => {
            format!("{} and {} start overlapping by {} m, and are eased apart", name(a), name(b), rounded(depth))
        }
        Warning::FarFromOrigin { body, safe } => format!(
            "{} is so far from the origin that rounding may let bodies sink into each other; keep it within {safe:.0e} m",
            name(body)
        ),
        Warning::IgnoredLock { body } => {
            format!("{} is kinematic, so its lock has no effect: it keeps the velocities that it is given", name(body))
        }
    }
}

/// Starts timing the stages of each step, from zero.
pub fn measure_costs(world: &mut World) {
    world.stopwatch = Stopwatch { costs: Costs::default(), lap: Some(std::time::Instant::now()) };
}

/// What the stages have cost since [`measure_costs`].
pub fn costs(world: &World) -> Costs {
    world.stopwatch.costs
}
