//! Saving a whole world, so that it carries on bit for bit.
//!
//! A snapshot is the eight bytes `carom\0ws`, the format's version and a checksum of the rest (each a little-endian
//! u64), and then CBOR with named fields. Shapes are saved once each, as what they were made from.

use crate::agenda::Agenda;
use crate::body::Traits;
use crate::cast::Cast;
use crate::collider::Collider;
use crate::group::Groups;
use crate::model::Model;
use crate::rigid::Rigid;
use crate::world::Ledger;
use crate::{Aabb, Error, Settings, Shape, World};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::HashMap;

const MAGIC: [u8; 8] = *b"carom\0ws";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    settings: Cow<'a, Settings>,
    shapes: Vec<Shape>,
    bodies: Vec<SavedBody<'a>>,
    free_bodies: Cow<'a, [u32]>,
    free_colliders: Cow<'a, [u32]>,
    /// One for each collider that is in play.
    boxes: Vec<Option<Aabb>>,
    cast: Cow<'a, Cast>,
    groups: Cow<'a, Groups>,
    agenda: Cow<'a, Agenda>,
    ledger: Cow<'a, Ledger>,
}

#[derive(Serialize, Deserialize)]
struct SavedBody<'a> {
    shape: usize,
    traits: Cow<'a, Traits>,
    generation: u32,
    colliders: Cow<'a, [u32]>,
}

/// Folds words into one, so that a change to any bit changes about half of the result's.
pub(crate) fn digest(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0x243f_6a88_85a3_08d3, |digest, word| {
        let mixed = (digest ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31)
    })
}

fn checksum(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    digest(
        words
            .iter()
            .copied()
            .map(u64::from_le_bytes)
            .chain(rest.iter().copied().map(u64::from))
            .chain([bytes.len() as u64]),
    )
}

impl World {
    /// The whole world as bytes, from which [`Self::load`] carries on exactly as this one would. The hook and the last
    /// step's events are left out.
    pub fn save(&self) -> Vec<u8> {
        let (mut shapes, mut places) = (Vec::new(), HashMap::new());
        let bodies = self.model.bodies.iter().map(|rigid| {
            let shape = *places.entry(rigid.shape.identity()).or_insert_with(|| {
                shapes.push(rigid.shape.clone());
                shapes.len() - 1
            });
            SavedBody {
                shape,
                traits: Cow::Borrowed(&rigid.traits),
                generation: rigid.generation,
                colliders: rigid.colliders[..].into(),
            }
        });
        let boxes = (0..self.model.colliders.len() as u32).map(|collider| Some(*self.boxes.bounds(collider)));
        let saved = Saved {
            settings: Cow::Borrowed(&self.model.settings),
            bodies: bodies.collect(),
            shapes,
            free_bodies: self.model.free_bodies[..].into(),
            free_colliders: self.model.free_colliders[..].into(),
            boxes: boxes.map(|bounds| bounds.filter(|bounds| *bounds != Aabb::EMPTY)).collect(),
            cast: Cow::Borrowed(&self.cast),
            groups: Cow::Borrowed(&self.groups),
            agenda: Cow::Borrowed(&self.agenda),
            ledger: Cow::Borrowed(&self.ledger),
        };
        let mut bytes = [MAGIC, VERSION.to_le_bytes(), [0; 8]].concat();
        ciborium::into_writer(&saved, &mut bytes).expect("writing to memory can't fail");
        let sum = checksum(&bytes[24..]);
        bytes[16..24].copy_from_slice(&sum.to_le_bytes());
        bytes
    }

    /// The world that [`Self::save`] made these bytes from, in this release or an earlier one.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |why: &str| Error::Snapshot(why.into());
        let (&[MAGIC, version, sum, ..], _) = bytes.as_chunks() else {
            return Err(refuse("it doesn't begin as one does"));
        };
        if u64::from_le_bytes(version) != VERSION {
            return Err(refuse(&format!(
                "its format is version {}, which needs a newer Carom",
                u64::from_le_bytes(version)
            )));
        }
        if u64::from_le_bytes(sum) != checksum(&bytes[24..]) {
            return Err(refuse("it is cut short or damaged"));
        }
        let saved: Saved = ciborium::from_reader(&bytes[24..]).map_err(|error| refuse(&error.to_string()))?;
        let mut world = Self::of(saved.model()?);
        for (collider, bounds) in (0..).zip(&saved.boxes) {
            bounds.iter().for_each(|bounds| world.boxes.set(collider, bounds));
        }
        (world.cast, world.groups) = (saved.cast.into_owned(), saved.groups.into_owned());
        (world.agenda, world.ledger) = (saved.agenda.into_owned(), saved.ledger.into_owned());
        world.groups.reindex();
        world.history.restart(world.cast.time);
        Ok(world)
    }
}

impl Saved<'_> {
    fn model(&self) -> Result<Model, Error> {
        let at_odds = || Error::Snapshot("its parts don't agree".into());
        self.settings.check()?;
        let mut model = Model::new(self.settings.clone().into_owned());
        (model.free_bodies, model.free_colliders) = (self.free_bodies.to_vec(), self.free_colliders.to_vec());
        model.colliders.resize(self.boxes.len(), Collider::vacant());
        for (index, body) in (0..).zip(&self.bodies) {
            let shape = self
                .shapes
                .get(body.shape)
                .filter(|shape| shape.leaves().len() == body.colliders.len())
                .ok_or_else(at_odds)?;
            let rigid = Rigid::new(shape.clone(), body.traits.clone().into_owned())?;
            for (leaf, &collider) in body.colliders.iter().enumerate() {
                *model.colliders.get_mut(collider as usize).ok_or_else(at_odds)? =
                    Collider::new(index, &rigid, leaf, &model.paired_names);
            }
            model.bodies.push(Rigid { generation: body.generation, colliders: body.colliders[..].into(), ..rigid });
        }
        if model.bodies.len() == self.cast.bodies.len() { Ok(model) } else { Err(at_odds()) }
    }
}
