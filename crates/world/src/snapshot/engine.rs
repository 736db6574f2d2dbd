//! The engine's part of a snapshot: its own state as it is, from which it carries on bit for bit.
//!
//! This is one CBOR item and then a seal, which is the CRC-32 of the engine's [signature](super::reference) and of both
//! parts. The signature isn't stored. So the seal fails in another engine, and also once either part has been edited,
//! and the lasting part is then used alone. That is why nothing here needs checking, and why all of it may change.

use super::{format, reference, write};
use crate::agenda::Agenda;
use crate::cast::Cast;
use crate::collider::Collider;
use crate::group::Groups;
use crate::world::Ledger;
use crate::{Aabb, Error, World};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Serialize, Deserialize)]
pub(super) struct State<'a> {
    /// The numbers of each body's.
    colliders: Vec<Cow<'a, [u32]>>,
    free_colliders: Cow<'a, [u32]>,
    /// One for each collider that is in play.
    boxes: Vec<Option<Aabb>>,
    cast: Cow<'a, Cast>,
    groups: Cow<'a, Groups>,
    agenda: Cow<'a, Agenda>,
    ledger: Cow<'a, Ledger>,
}

fn seal(parts: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(reference::signature());
    hasher.update(parts);
    hasher.finalize().to_le_bytes()
}

/// Adds the engine's part to `content`, which holds the lasting part.
pub(super) fn append(world: &World, content: &mut Vec<u8>) {
    write(&State::of(world), content);
    content.extend(seal(content));
}

impl<'a> State<'a> {
    pub fn of(world: &'a World) -> Self {
        let boxes = (0..world.model.colliders.len() as u32).map(|collider| *world.boxes.bounds(collider));
        Self {
            colliders: world.model.bodies.iter().map(|rigid| rigid.colliders[..].into()).collect(),
            free_colliders: world.model.free_colliders[..].into(),
            boxes: boxes.map(|bounds| (bounds != Aabb::EMPTY).then_some(bounds)).collect(),
            cast: Cow::Borrowed(&world.cast),
            groups: Cow::Borrowed(&world.groups),
            agenda: Cow::Borrowed(&world.agenda),
            ledger: Cow::Borrowed(&world.ledger),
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
        model.free_colliders = self.free_colliders.into_owned();
        let mut world = World::of(model);
        for (collider, bounds) in (0..).zip(&self.boxes) {
            bounds.iter().for_each(|bounds| world.boxes.set(collider, bounds));
        }
        (world.cast, world.groups) = (self.cast.into_owned(), self.groups.into_owned());
        (world.agenda, world.ledger) = (self.agenda.into_owned(), self.ledger.into_owned());
        world.groups.reindex();
        Ok(world)
    }
}

/// For `#[serde(with)]` on a field that holds the library's types, which have no layout of their own to keep.
macro_rules! stored_as {
    ($module:ident, $holder:ident<$name:ident>, $there:expr, $back:expr) => {
        pub(crate) mod $module {
            use crate::snapshot::format;
            use serde::{Deserialize, Deserializer, Serialize, Serializer};

            type Held = $holder<crate::$name>;

            pub fn serialize<S: Serializer>(held: &Held, serializer: S) -> Result<S::Ok, S::Error> {
                let stored: $holder<format::$name> = $there(held);
                stored.serialize(serializer)
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Held, D::Error> {
                Ok($back(&$holder::<format::$name>::deserialize(deserializer)?))
            }
        }
    };
}

stored_as!(as_impacts, Vec<Impact>, crate::snapshot::values::each, crate::snapshot::values::each);
stored_as!(as_sink, Option<Sink>, crate::snapshot::values::optional, crate::snapshot::values::optional);
