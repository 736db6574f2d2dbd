//! Adding a robot's links and joints to a world.

use crate::model::{Joint, Link};
use crate::{Urdf, Visual, inertia, listed, pairs};
use carom_geometry::turn;
use carom_io::{Error, Result, quoted, refuse, suggestion};
use carom_robot::POSITION_SLACK;
use carom_world::internal::{are_touching, max_force, may_collide, solid_parts};
use carom_world::{Body, BodyId, JointKind, Motor, Pose, Vec3, World};
use std::sync::Arc;

/// The motor's name that stands for the rest of the joints.
const EVERY_JOINT: &str = "*";

/// What a robot has become in a world.
pub struct Added {
    /// Each link's body, and what is drawn on it.
    pub links: Vec<(BodyId, Arc<[Visual]>)>,
    /// What was odd about its files, and what has been mended.
    pub warnings: Vec<String>,
}

/// `finish` has the last word on each body. After an error, the world may have part of the robot.
pub fn add_robot(urdf: &Urdf, world: &mut World, finish: &dyn Fn(Body) -> Body) -> Result<Added> {
    let (model, links) = (&urdf.model, &urdf.model.links[..]);
    let positions = urdf.start_positions().map_err(|error| error.within("joints"))?;
    let motors = urdf.motors().map_err(|error| error.within("motors"))?;
    let poses = poses(links, urdf.pose, &positions);
    let welds = pairs::welds(links);
    // A first link that is only a name for the world stays with it.
    let is_nothing = |link: &Link| !link.has_shape() && link.matter.mass <= 0.0;
    let is_adrift =
        |(child, joint): (usize, &Joint)| welds[joint.parent] != 0 || welds[child] == 0 || joint.kind.is_none();
    let is_world =
        model.joints().all(is_adrift) && links.iter().zip(&welds).all(|(link, &weld)| weld != 0 || is_nothing(link));
    let moving: Vec<_> = welds.iter().map(|&weld| (weld != 0 || urdf.free_base && !is_world).then_some(weld)).collect();
    let mended = inertia::mend(links, &poses, &moving, &urdf.material)?;

    let mut bodies = Vec::new();
    for (((link, pose), matter), weld) in links.iter().zip(&poses).zip(&mended.matter).zip(&moving) {
        let dynamic = || {
            Body::dynamic(link.shape.clone()).mass(matter.mass).center_of_mass(matter.center).inertia(matter.inertia)
        };
        let body = weld.map_or_else(|| Body::stationary(link.shape.clone()), |_| dynamic());
        let body = body.name(urdf.full_name(&link.name)).position(pose.position).rotation(pose.rotation);
        bodies.push(
            world.add(finish(body.material(urdf.material.clone()))).map_err(|it| Error::from(it).within(&link.name))?,
        );
    }
    let mut joints = vec![None; links.len()];
    for (child, joint) in model.joints().filter(|&(child, _)| moving[child].is_some()) {
        let Some(blank) = joint.placed([bodies[joint.parent], bodies[child]], &poses[child], positions[child]) else {
            continue;
        };
        let added = world.add_joint(blank.name(urdf.full_name(&joint.name)).motor(motors[child].clone()));
        joints[child] = Some(added.map_err(|error| Error::from(error).within(&joint.name))?);
    }
    for (child, (leader, ratio, offset)) in model.joints().filter_map(|(child, joint)| Some((child, joint.mimic?))) {
        joints[child]
            .map(|id| world.change_joint(id, |joint| joint.follows(joints[leader], ratio, offset)))
            .transpose()?;
    }
    let crossed = urdf.exclude_pairs(world, &bodies, &welds)?;

    let named = |some: &[usize]| listed(some.iter().map(|&link| &links[link].name));
    let crossed = listed(crossed.iter().map(|&[a, b]| format!("{} with {}", links[a].name, links[b].name)));
    let notes = [
        ("these links have no mass, and are given a very small one", named(&mended.massless)),
        ("these links have no mass, and are given that of their shapes", named(&mended.weighed)),
        (
            "no body has the inertias of these links, and they are given the nearest that one can",
            named(&mended.impossible),
        ),
        (
            "these links cross at the start, so they pass through each other, on a path too; give `joints` a start that is clear",
            crossed,
        ),
    ];
    let notes = notes.into_iter().filter_map(|(cause, names)| model.warning(cause, names));
    Ok(Added {
        links: bodies.into_iter().zip(links).map(|(id, link)| (id, link.visuals.clone())).collect(),
        warnings: model.warnings.iter().cloned().chain(notes).collect(),
    })
}

/// Where each link is, with each joint at the position that its child has in `positions`.
fn poses(links: &[Link], base: Pose, positions: &[f64]) -> Vec<Pose> {
    let mut poses: Vec<Pose> = Vec::with_capacity(links.len());
    for (link, &position) in links.iter().zip(positions) {
        poses.push(link.joint.as_ref().map_or(base, |joint| {
            let along = joint.axis * position;
            let moved = if joint.kind == Some(JointKind::Slider) {
                Pose::at(along)
            } else {
                Pose::new(Vec3::zeros(), turn(along))
            };
            poses[joint.parent].then(&joint.origin).then(&moved)
        }));
    }
    poses
}

impl Joint {
    /// The engine's joint, for a child that is at `pose`. One that floats has none.
    fn placed(&self, [a, b]: [BodyId; 2], pose: &Pose, position: f64) -> Option<carom_world::Joint> {
        let axis = pose.rotation * self.axis;
        let joint = match self.kind? {
            JointKind::Hinge => carom_world::Joint::hinge(a, b, pose.position, axis),
            JointKind::Slider => carom_world::Joint::slider(a, b, pose.position, axis),
            JointKind::Ball => carom_world::Joint::ball(a, b, pose.position).axis(axis),
            _ => carom_world::Joint::fixed(a, b, pose.position),
        };
        Some(joint.position(position).limits(self.limits).damping(self.damping).friction(self.friction))
    }
}

impl Urdf {
    fn full_name(&self, own: &str) -> String {
        format!("{}/{own}", self.name)
    }

    /// The hinge or slider of a name, with its child.
    fn find(&self, name: &str) -> Result<(usize, &Joint)> {
        match self.model.joints().find(|(_, joint)| joint.name == name) {
            Some(found) if found.1.has_position() => Ok(found),
            Some(_) => refuse!("{} is neither a hinge nor a slider, so it has no position", quoted(name)),
            None => {
                let known = self.model.joints().filter(|(_, it)| it.has_position()).map(|(_, it)| it.name.as_str());
                refuse!("there is no joint {}; {}", quoted(name), suggestion(name, known))
            }
        }
    }

    /// By each joint's child.
    fn start_positions(&self) -> Result<Vec<f64>> {
        let mut positions = vec![0.0; self.model.links.len()];
        self.positions.keys().try_for_each(|name| self.find(name).map(drop))?;
        for (child, joint) in self.model.joints() {
            let (given, [low, high]) = (self.positions.get(&joint.name), joint.limits.unwrap_or([f64::MIN, f64::MAX]));
            positions[child] = given.map_or(0.0, |&given| given).clamp(low, high);
            if let Some(given) =
                given.filter(|&given| !(0.0..=POSITION_SLACK).contains(&(given - positions[child]).abs()))
            {
                refuse!("{} can't start at {given}: its limits are {low} and {high}", quoted(&joint.name));
            }
        }
        for (child, joint) in self.model.joints() {
            let Some((leader, ratio, offset)) = joint.mimic else { continue };
            let led = ratio * positions[leader] + offset;
            if self.positions.get(&joint.name).is_some_and(|given| (given - led).abs() > POSITION_SLACK) {
                let leader = self.model.links[leader].joint.as_ref().map_or("", |leader| &leader.name);
                refuse!("{} mimics {}, which starts it at {led}; set that one", quoted(&joint.name), quoted(leader));
            }
            positions[child] = led;
        }
        Ok(positions)
    }

    /// By each joint's child.
    fn motors(&self) -> Result<Vec<Option<Motor>>> {
        let mut motors = vec![None; self.model.links.len()];
        self.motors.keys().filter(|&name| name != EVERY_JOINT).try_for_each(|name| self.find(name).map(drop))?;
        for (child, joint) in self.model.joints().filter(|(_, joint)| joint.has_position()) {
            let usual = self.motors.get(EVERY_JOINT).filter(|_| joint.mimic.is_none());
            let bounded =
                |motor: &Motor| max_force(motor).or(joint.effort).into_iter().fold(motor.clone(), Motor::max_force);
            motors[child] = self.motors.get(&joint.name).or(usual).map(bounded);
        }
        Ok(motors)
    }

    /// Lets through each other the links that aren't to collide. It gives those of which that is so only because they cross.
    fn exclude_pairs(&self, world: &mut World, bodies: &[BodyId], welds: &[usize]) -> Result<Vec<[usize; 2]>> {
        let links = &self.model.links;
        let shaped: Vec<usize> = (0..links.len()).filter(|&link| links[link].has_shape()).collect();
        let pairs = || shaped.iter().flat_map(|&a| shaped.iter().filter(move |&&b| b > a).map(move |&b| [a, b]));
        let by_rule = pairs().filter(|&[a, b]| !self.self_collision || welds[a] == welds[b]);
        for [a, b] in by_rule.chain(pairs::joined(links)).chain(self.model.disabled.iter().copied()) {
            if links[a].has_shape() && links[b].has_shape() {
                world.set_collide(bodies[a], bodies[b], false)?;
            }
        }
        let parts =
            bodies.iter().map(|&id| Ok(Vec::from_iter(solid_parts(&world.body(id)?)))).collect::<Result<Vec<_>>>()?;
        let cross = |&[a, b]: &[usize; 2]| {
            parts[a].iter().any(|own| {
                parts[b].iter().any(|other| may_collide(world, own, other) && are_touching(world, own, other))
            })
        };
        let crossed: Vec<[usize; 2]> = pairs().filter(cross).collect();
        crossed.iter().try_for_each(|&[a, b]| world.set_collide(bodies[a], bodies[b], false))?;
        Ok(crossed)
    }
}
