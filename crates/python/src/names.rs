//! The names of a world's bodies and parts, and its reports in those terms. They can be read while it steps.

use crate::error::{Result, refused};
use carom_world::{BodyId, BodyRef, Event, EventKind, Overlap, Touch, Warning, World, internal};
use serde_json::{Value, json};
use std::collections::HashMap;

#[derive(Clone, Default)]
pub struct Names {
    ids: HashMap<String, BodyId>,
    /// Each body's name, and those of its parts that have one.
    labels: HashMap<BodyId, (String, Vec<(u32, String)>)>,
}

impl Names {
    pub fn of(world: &World) -> Self {
        let mut names = Self::default();
        world.bodies().for_each(|body| names.add(body));
        names
    }

    pub fn add(&mut self, body: BodyRef) {
        let numbers = 0..internal::geometries(body.shape()).count() as u32;
        let parts = numbers.filter_map(|part| Some((part, body.part_name(part)?.into()))).collect();
        self.ids.insert(body.name().into(), body.id());
        self.labels.insert(body.id(), (body.name().into(), parts));
    }

    pub fn remove(&mut self, id: BodyId) {
        self.labels.remove(&id).into_iter().for_each(|(name, _)| _ = self.ids.remove(&name));
    }

    pub fn has(&self, name: &str) -> bool {
        self.ids.contains_key(name)
    }

    pub fn id(&self, name: &str) -> Result<BodyId> {
        self.ids.get(name).copied().ok_or_else(|| refused(format_args!("there is no body named \"{name}\"")))
    }

    pub fn name(&self, id: BodyId) -> Option<&str> {
        Some(&self.labels.get(&id)?.0)
    }

    pub fn part_name(&self, id: BodyId, part: u32) -> Option<&str> {
        let (_, parts) = self.labels.get(&id)?;
        Some(&parts[parts.binary_search_by_key(&part, |(number, _)| *number).ok()?].1)
    }

    pub fn overlap(&self, Overlap { a, b, depth, tolerance, broken, .. }: Overlap) -> Value {
        json!({ "a": self.name(a), "b": self.name(b), "depth": depth, "tolerance": tolerance, "broken": broken })
    }

    pub fn warning(&self, warning: Warning) -> Option<String> {
        let Warning::Overlap { a, b, depth, .. } = warning else { return None };
        Some(format!("{} and {} start overlapping by {depth:.6} m, and are eased apart", self.name(a)?, self.name(b)?))
    }

    fn pair(&self, [a, b]: [BodyId; 2], parts: [u32; 2]) -> Value {
        let (part_a, part_b) = (self.part_name(a, parts[0]), self.part_name(b, parts[1]));
        json!({ "a": self.name(a), "b": self.name(b), "part_a": part_a, "part_b": part_b })
    }

    pub fn touch(&self, touch: &Touch) -> Value {
        let place = json!({ "point": touch.point, "normal": touch.normal, "tile": touch.tile });
        merged(self.pair([touch.a, touch.b], touch.parts), place)
    }

    /// As a run's events are written. Those know only the bodies that the scene began with.
    pub fn event(&self, event: &Event) -> Option<Value> {
        let (kind, more) = match event.kind {
            EventKind::Impact(it) => {
                ("impact", merged(self.touch(&it.touch), json!({ "speed": it.speed, "impulse": it.impulse })))
            }
            EventKind::Enter { b, parts, .. } => ("enter", self.pair([event.a, b], parts)),
            EventKind::Exit { b, parts, .. } => ("exit", self.pair([event.a, b], parts)),
            EventKind::Roll => ("roll", Value::Null),
            EventKind::Rest => ("rest", Value::Null),
            EventKind::Pocket { pocket, .. } => ("pocket", json!({ "pocket": self.name(pocket) })),
            EventKind::OffTable => ("off_table", Value::Null),
            EventKind::Crush { b, .. } => ("crush", json!({ "b": self.name(b) })),
            _ => return None,
        };
        Some(merged(json!({ "time": event.time, "type": kind, "a": self.name(event.a) }), more))
    }
}

/// The keys of both objects.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
