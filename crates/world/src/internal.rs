//! What Carom's own tools see of the engine. The crate `carom` exports none of it, so it may change with the engine.

pub use crate::costs::Costs;
pub use crate::model::check_inertia;
pub use crate::query::{Balance, balance};
pub use crate::state::Ledger;
pub use carom_narrowphase::Interrupt;

use crate::costs::Stopwatch;
use crate::model::{BodyProperties, Collider, JointProperties, Nature, Relation};
use crate::{Aabb, BodyId, BodyRef, Error, JointId, JointKind, JointRef, Kind, Motor, Pose, Quat, Shape};
use crate::{Body, Mat3, Material, Vec3, Warning, World};
use carom_geometry::MassProperties;
use carom_narrowphase::pair::Geometry;
use std::sync::Arc;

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
    let name = |id: BodyId| world.model.name(id.index);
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

/// One part of a body that pushes what it meets.
#[derive(Clone, Debug)]
pub struct SolidPart {
    /// Its body.
    pub body: BodyId,
    /// Its shape.
    pub geometry: Arc<Geometry>,
    /// In its body's shape.
    pub pose: Pose,
    collider: u32,
}

/// The parts of a body that are neither sensors nor sinks. One that has left play has none.
pub fn solid_parts<'a>(&BodyRef { world, index }: &BodyRef<'a>) -> impl Iterator<Item = SolidPart> + use<'a> {
    let is_in_play = world.view().trajectory(index).is_in_play();
    world.model.body(index).colliders.iter().filter_map(move |&collider| {
        let Collider { geometry, local, nature, .. } = world.model.collider(collider);
        let (body, pose) = (world.model.id(index), local.as_deref().copied().unwrap_or_default());
        (is_in_play && *nature == Nature::Solid).then(|| SolidPart { body, geometry: geometry.clone(), pose, collider })
    })
}

/// Whether two parts would collide if one of them were moved into the other, even if neither is dynamic.
pub fn may_collide(world: &World, a: &SolidPart, b: &SolidPart) -> bool {
    let pair = world.model.pair(a.collider, b.collider);
    let [a, b] = world.model.both(pair);
    if a.kind == Kind::Dynamic || b.kind == Kind::Dynamic {
        return world.model.relation(pair) == Relation::Solid;
    }
    a.body != b.body && a.mask & b.layers != 0 && b.mask & a.layers != 0 && !world.model.joints.unpairs(a.body, b.body)
}

/// Whether two parts cross or touch where they are now, as the next step would judge it of newcomers.
pub fn are_touching(world: &World, a: &SolidPart, b: &SolidPart) -> bool {
    let pair = world.model.pair(a.collider, b.collider);
    world.view().closest(pair, world.time(), world.model.tolerances(pair).rounding()).is_some()
}

/// Puts several bodies somewhere else at once, at rest. `positions` tells the whole turns of their joints.
pub fn set_poses(world: &mut World, poses: &[(BodyId, Pose)], positions: &[(JointId, f64)]) -> Result<(), Error> {
    world.set_poses(poses, positions)
}

/// A joint's anchor and [axes](JointFacts::frames) in each body's shape, or in the world.
pub fn joint_poses(joint: &JointRef) -> [Pose; 2] {
    let JointProperties { bodies, anchors, frames, .. } = joint.properties();
    let center = |side: usize| bodies[side].map_or(Vec3::zeros(), |body| joint.world.model.body(body).center);
    [0, 1].map(|side| Pose::new(center(side) + anchors[side], frames[side]))
}

/// The joint that one follows, with the ratio and the offset.
pub fn leader_of(joint: &JointRef) -> Option<(JointId, f64, f64)> {
    joint.properties().options.follows.filter(|_| joint.world.model.leader(joint.properties()).is_some())
}

/// The matter that a dynamic body of this shape would have.
pub fn weigh(shape: &Shape, material: &Material) -> Result<MassProperties, Error> {
    let Body { shape, definition, .. } = Body::dynamic(shape.clone()).material(material.clone());
    let BodyProperties { mass, center, moments, axes, .. } = BodyProperties::new(shape, definition)?;
    Ok(MassProperties { mass, center, inertia: axes * Mat3::from_diagonal(&moments) * axes.transpose() })
}

/// A motor's greatest force, if it has one.
pub fn max_force(motor: &Motor) -> Option<f64> {
    motor.max_force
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
    JointFacts { frames, length, cone: options.cone, allowances, gap }
}

/// Starts timing the stages of each step, from zero.
pub fn measure_costs(world: &mut World) {
    world.stopwatch = Stopwatch { costs: Costs::default(), lap: Some(std::time::Instant::now()) };
}

/// What the stages have cost since [`measure_costs`].
pub fn costs(world: &World) -> Costs {
    world.stopwatch.costs
}
