//! Joints from their descriptions.

use super::check_name;
use crate::description::{FollowsTable, JointKeys, JointTable};
use crate::setting::{Apply, Item, Located, Setting, Text, Value};
use carom::{BodyId, Joint, JointId, JointKind, Motor, Vec3, World};
use carom_io::{Error, Result, quoted, refuse, suggestion};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// Handles by name.
struct Named<'a, T>(&'static str, FxHashMap<Cow<'a, str>, T>);

impl<T: Copy> Named<'_, T> {
    fn find(&self, name: &Located<Text>) -> Result<T> {
        self.1.get(name.value.as_str()).copied().ok_or_else(|| {
            let mut known: Vec<&str> = self.1.keys().map(|name| &**name).collect();
            known.sort_unstable();
            let hint = if known.is_empty() { "there are none".into() } else { suggestion(&name.value, known) };
            Error::input(format_args!("there is no {} {}; {hint}", self.0, quoted(&name.value))).at_line(name.line)
        })
    }
}

fn bodies_of(world: &World) -> Named<'static, BodyId> {
    Named("body", world.bodies().map(|body| (body.name().into_owned().into(), body.id())).collect())
}

fn joints_of(world: &World) -> Named<'static, JointId> {
    Named("joint", world.joints().map(|joint| (joint.name().into_owned().into(), joint.id())).collect())
}

fn in_joint(error: Error, table: &JointTable) -> Error {
    error.at_line(table.line).within(table.name().unwrap_or_default()).within("joints")
}

/// Adds joints to a world that has their bodies. One may follow another that comes later.
pub(super) fn add_all(world: &mut World, tables: &[JointTable]) -> Result<()> {
    if tables.is_empty() {
        return Ok(());
    }
    let (bodies, mut joints) = (bodies_of(world), joints_of(world));
    let mut ids = Vec::with_capacity(tables.len());
    for table in tables {
        let name = table.name().unwrap_or_default();
        let mut add = || {
            check_name(name)?;
            if joints.1.contains_key(name) {
                refuse!("two joints are named {}", quoted(name));
            }
            let id =
                world.add_joint(table.keys.configure(describe(world, table, &bodies)?, table.r#type)?.name(name))?;
            joints.1.insert(name.to_owned().into(), id);
            Ok(id)
        };
        ids.push(add().map_err(|error| in_joint(error, table))?);
    }
    for (table, id) in tables.iter().zip(ids) {
        follow(world, id, table.keys.follows.as_ref(), &joints).map_err(|error| in_joint(error, table))?;
    }
    Ok(())
}

fn follow(world: &mut World, id: JointId, follows: Option<&FollowsTable>, joints: &Named<JointId>) -> Result<()> {
    let Some(&FollowsTable { ref joint, ratio, offset, line }) = follows else { return Ok(()) };
    let followed =
        joints.find(joint).and_then(|leader| Ok(world.change_joint(id, |it| it.follows(leader, ratio, offset))?));
    followed.map_err(|error| error.at_line(line).within("follows"))
}

/// The joint's type, its bodies and its place.
fn describe(world: &World, table: &JointTable, bodies: &Named<BodyId>) -> Result<Joint> {
    let a = table.a.as_ref().map(|name| bodies.find(name)).transpose().map_err(|error| error.within("a"))?;
    let b = bodies.find(&table.b).map_err(|error| error.within("b"))?;
    let fault = |key: &str, line: usize, why: &str| Err(Error::input(why).at_line(line).within(key));
    let position = |body: BodyId| Ok::<_, Error>(world.body(body)?.state().pose.position);
    let (given, own) = (table.anchor.map(Vec3::from), position(b)?);
    let axis = match &table.axis {
        Some(axis) if axis.value == [0.0; 3] => {
            return fault("axis", axis.line, "it has no length, so it has no direction");
        }
        axis => axis.as_ref().map(|axis| axis.value),
    };
    Ok(match (table.r#type, &table.anchor_b, axis) {
        _ if a == Some(b) => {
            return fault("b", table.b.line, "it is the same body as a, and a joint can't join a body to itself");
        }
        (JointKind::Distance, on_b, _) => {
            let Some(on_a) = given.or(a.map(position).transpose()?) else {
                refuse!("a distance from the world needs an \"anchor\"");
            };
            Joint::distance(a, b, on_a, on_b.as_ref().map_or(own, |anchor| anchor.value.into()))
        }
        (_, Some(anchor), _) => return fault("anchor_b", anchor.line, "only a distance has a second anchor"),
        (JointKind::Hinge, _, Some(axis)) => Joint::hinge(a, b, given.unwrap_or(own), axis),
        (JointKind::Slider, _, Some(axis)) => Joint::slider(a, b, given.unwrap_or(own), axis),
        (JointKind::Ball, _, axis) => axis.into_iter().fold(Joint::ball(a, b, given.unwrap_or(own)), Joint::axis),
        (JointKind::Fixed, ..) => Joint::fixed(a, b, given.unwrap_or(own)),
        _ => refuse!("the key \"axis\" is missing"),
    })
}

impl JointKeys {
    /// Gives a joint of this kind the keys that are there, but for `follows`.
    fn configure(&self, mut joint: Joint, kind: JointKind) -> Result<Joint> {
        let (range, (key, other, why)) = match kind {
            JointKind::Ball => {
                (&self.twist, ("limits", &self.limits, "a ball's limits are its \"cone\" and its \"twist\""))
            }
            _ => (&self.limits, ("twist", &self.twist, "only a ball has a twist; others have \"limits\"")),
        };
        if let Some(other) = other {
            return Err(Error::input(why).at_line(other.line).within(key));
        }
        joint = range.iter().fold(joint, |joint, range| joint.limits(range.value.0));
        Ok(self.motor.iter().fold(self.apply(joint), |joint, motor| joint.motor(motor.apply(Motor::default()))))
    }
}

/// Adds a joint from the value that it would have in a JSON file. After an error the world is as it was.
pub fn add_joint(world: &mut World, document: &serde_json::Value) -> Result<()> {
    let label = document["name"].as_str().unwrap_or_default();
    let table =
        JointTable::read(&Value::of_json(document, 0)?).map_err(|error| error.within(label).within("joints"))?;
    let before = world.joints().count();
    add_all(world, &[table]).or_else(|error| {
        let added = world.joints().find(|joint| joint.name() == label).filter(|_| world.joints().count() > before);
        added.map(|joint| joint.id()).map(|id| world.remove_joint(id)).transpose()?;
        Err(error)
    })
}

/// Gives a joint other values for some of its keys. `null` takes one away. After an error the world is as it was.
pub fn change_joint(world: &mut World, id: JointId, document: &serde_json::Value) -> Result<()> {
    let (kind, name) = world.joint(id).map(|joint| (joint.kind(), joint.name().into_owned()))?;
    let mut change = || {
        let keys = JointKeys::read(&Value::of_json(document, 0)?)?;
        let leader =
            keys.follows.as_ref().map(|it| Ok::<_, Error>((joints_of(world).find(&it.joint)?, it))).transpose()?;
        let mut outcome = Ok(());
        world.change_joint(id, |old| {
            let emptied = document.as_object().into_iter().flatten().filter(|(_, value)| value.is_null());
            let new = emptied.map(|(key, _)| key).try_fold(old.clone(), |joint, key| without(joint, key));
            let new = new.and_then(|joint| keys.configure(joint, kind)).map_err(|error| outcome = Err(error));
            new.map_or(old, |new| {
                leader.into_iter().fold(new, |new, (leader, it)| new.follows(leader, it.ratio, it.offset))
            })
        })?;
        outcome
    };
    change().map_err(|error: Error| error.within(name).within("joints"))
}

/// The joint as it would be with a key left out.
fn without(joint: Joint, key: &str) -> Result<Joint> {
    Ok(match key {
        "limits" | "twist" => joint.limits(None),
        "cone" => joint.cone(None),
        "motor" => joint.motor(None),
        "follows" => joint.follows(None, 1.0, 0.0),
        "break_force" => joint.break_force(None),
        "break_torque" => joint.break_torque(None),
        _ => refuse!("{} can't be taken away; give it a value", quoted(key)),
    })
}
