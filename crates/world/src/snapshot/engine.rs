//! The engine's part of a snapshot: its own state as it is, from which it carries on bit for bit.
//!
//! This is one CBOR item and then a seal, which is the CRC-32 of the engine's [signature](super::reference) and of both
//! parts. The signature isn't stored. So the seal fails in another engine, and also once either part has been edited,
//! and the lasting part is then used alone. That is why nothing here needs checking, and why all of it may change.

use super::{format, reference, write};
use crate::island::Islands;
use crate::model::Collider;
use crate::queue::EventQueue;
use crate::state::State;
use crate::{Aabb, Error, World};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Serialize, Deserialize)]
pub(super) struct EngineState<'a> {
    /// The numbers of each body's colliders.
    colliders: Vec<Cow<'a, [u32]>>,
    /// Each free number, and the body that last had it.
    free_colliders: Vec<[u32; 2]>,
    /// One for each collider that is in play.
    boxes: Vec<Option<Aabb>>,
    state: Cow<'a, State>,
    islands: Cow<'a, Islands>,
    queue: Cow<'a, EventQueue>,
}

fn seal(parts: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(reference::signature());
    hasher.update(parts);
    hasher.finalize().to_le_bytes()
}

/// Adds the engine's part to `content`, which holds the lasting part.
pub(super) fn append(world: &World, content: &mut Vec<u8>) {
    write(&EngineState::of(world), content);
    content.extend(seal(content));
}

impl<'a> EngineState<'a> {
    pub fn of(world: &'a World) -> Self {
        let boxes = (0..world.model.colliders.len() as u32).map(|collider| *world.broadphase.bounds(collider));
        Self {
            colliders: world.model.bodies.iter().map(|properties| properties.colliders[..].into()).collect(),
            free_colliders: world
                .model
                .free_colliders
                .iter()
                .map(|&free| [free, world.model.collider(free).body])
                .collect(),
            boxes: boxes.map(|bounds| (bounds != Aabb::EMPTY).then_some(bounds)).collect(),
            state: Cow::Borrowed(&world.state),
            islands: Cow::Borrowed(&world.islands),
            queue: Cow::Borrowed(&world.queue),
        }
    }

    /// The state that begins at `start` in `content`, if this engine wrote all of that.
    pub fn unseal(content: &[u8], start: usize) -> Option<Self> {
        let (parts, _) = content.split_last_chunk().filter(|(parts, found)| seal(parts) == **found)?;
        ciborium::from_reader(parts.get(start..)?).ok()
    }

    pub fn resume(self, saved: &format::World) -> Result<World, Error> {
        let mut model = saved.model(|body, _| self.colliders[body][..].into())?;
        model.colliders.resize(self.boxes.len(), Collider::vacant());
        for [free, body] in self.free_colliders {
            model.colliders[free as usize].body = body;
            model.free_colliders.push(free);
        }
        let mut world = World::of(model);
        for (collider, bounds) in (0..).zip(&self.boxes) {
            bounds.iter().for_each(|bounds| world.broadphase.set(collider, bounds));
        }
        (world.state, world.islands) = (self.state.into_owned(), self.islands.into_owned());
        world.queue = self.queue.into_owned();
        world.islands.reindex();
        Ok(world)
    }
}
