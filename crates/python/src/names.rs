//! The names of a world's bodies and parts. They can be read while it steps.

use crate::error::{Result, refused};
use carom::{BodyId, BodyRef, Shape, ShapeKind, World};
use std::collections::{BTreeSet, HashMap};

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
        let numbers = 0..part_count(body.shape());
        let parts = numbers.filter_map(|part| Some((part, body.part_name(part)?.into()))).collect();
        self.ids.insert(body.name().into(), body.id());
        self.labels.insert(body.id(), (body.name().into(), parts));
    }

    /// Frees a removed body's name. Its handle keeps the name until [`Self::forget`], since events may still have it.
    pub fn release(&mut self, name: &str) {
        self.ids.remove(name);
    }

    pub fn forget(&mut self, id: BodyId) {
        self.labels.remove(&id);
    }

    pub fn has(&self, name: &str) -> bool {
        self.ids.contains_key(name)
    }

    /// What comes before the slash in names such as `arm/hand`.
    pub fn owners(&self) -> Vec<&str> {
        Vec::from_iter(BTreeSet::from_iter(self.ids.keys().filter_map(|name| Some(name.split_once('/')?.0))))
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
}

/// Nested compounds are flattened, and any other shape is one part.
fn part_count(shape: &Shape) -> u32 {
    match shape.kind() {
        ShapeKind::Compound { parts, .. } => parts.iter().map(|part| part_count(part.shape())).sum(),
        _ => 1,
    }
}
