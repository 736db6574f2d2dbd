//! What Carom's own tools see of the engine. The crate `carom` exports none of it, so it may change with the engine.

pub use crate::costs::Costs;
pub use crate::model::check_inertia;
pub use crate::query::{Balance, balance};
pub use crate::state::Ledger;
pub use carom_narrowphase::Interrupt;

use crate::costs::Stopwatch;
use crate::model::JointProperties;
use crate::{Aabb, BodyRef, JointKind, JointRef, Pose, Quat, Shape, Warning, World};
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
    !world.state.newcomers.is_empty() || !world.state.untied.is_empty()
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

/// A number that the bodies of one island share, if a body is in one.
pub fn island_of(&BodyRef { world, index }: &BodyRef) -> Option<u32> {
    world.state.body(index).index.map(|index| index.island)
}

/// How a joint is drawn and judged.
#[derive(Clone, Copy, Debug)]
pub struct JointFacts {
    /// Axes that are fixed in each body, as they are turned in that body's shape. Their x is the joint's axis, and they are
    /// the same at a position of zero.
    pub frames: [Quat; 2],
    /// The length of its larger body, in metres.
    pub length: f64,
    /// The most radians by which a ball's two axes lean apart.
    pub cone: Option<f64>,
    /// Whether it has a motor.
    pub is_driven: bool,
    /// How far the promise lets it open, in metres: as a rule, and in a hard impact or a pile.
    pub allowances: [f64; 2],
    /// How far it is open now, in metres, with its limits left aside.
    pub gap: f64,
}

/// See [`JointFacts`].
pub fn joint_facts(joint: &JointRef) -> JointFacts {
    let own @ &JointProperties { frames, length, allowances, ref options, .. } = joint.properties();
    let (placement, _) = joint.world.view().joint_instant(own);
    let is_rod = own.kind == JointKind::Distance && options.limits.is_none();
    let gap = if is_rod { joint.state().opening } else { placement.opening(own.solved_kind()).0.norm() };
    let gap = if own.broken { 0.0 } else { gap };
    JointFacts { frames, length, cone: options.cone, is_driven: options.motor.is_some(), allowances, gap }
}

/// Starts timing the stages of each step, from zero.
pub fn measure_costs(world: &mut World) {
    world.stopwatch = Stopwatch { costs: Costs::default(), lap: Some(std::time::Instant::now()) };
}

/// What the stages have cost since [`measure_costs`].
pub fn costs(world: &World) -> Costs {
    world.stopwatch.costs
}
