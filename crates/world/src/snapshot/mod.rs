//! Saving a whole world, and loading it in this release or any later one.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 8 | `carom\0ws` |
//! | 4 | The format's version, little-endian |
//! | 4 | The CRC-32 of all that follows, little-endian |
//! | One CBOR item | The lasting part: see [`format`] |
//! | The rest | The engine's part, which only the engine that wrote it reads: see [`engine`] |

mod catalog;
mod describe;
mod engine;
mod format;
mod islands;
mod joints;
mod rebuild;
mod reference;
mod values;

use crate::{Error, World};

const MAGIC: [u8; 8] = *b"carom\0ws";
const VERSION: u32 = 1;

fn write(value: &impl serde::Serialize, bytes: &mut Vec<u8>) {
    ciborium::into_writer(value, bytes).expect("writing to memory can't fail");
}

fn refusal(why: impl Into<String>) -> Error {
    Error::Snapshot(why.into())
}

impl World {
    /// The whole world as bytes, for [`Self::load`]. The hook and the last step's events and motions are left out.
    pub fn save(&self) -> Vec<u8> {
        let mut content = Vec::new();
        write(&describe::describe(self), &mut content);
        engine::append(self, &mut content);
        [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&content).to_le_bytes(), &content].concat()
    }

    /// The world that [`Self::save`] made these bytes from, with the same handles.
    ///
    /// In the release that saved it, it carries on bit for bit. A later release starts from the same state, finds the
    /// contacts again, and carries on in its own way.
    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        let foreign = || refusal("it doesn't begin as one does");
        let (version, rest) = bytes.strip_prefix(&MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(foreign)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(refusal(format!("its format is version {version}, which needs a newer Carom")));
        }
        let whole = rest.split_first_chunk().filter(|(sum, content)| crc32fast::hash(content).to_le_bytes() == **sum);
        let (_, content) = whole.ok_or_else(|| refusal("it is cut short or damaged"))?;
        Self::read(content).map_err(|error| match error {
            Error::Snapshot(_) => error,
            _ => refusal(error.to_string()),
        })
    }

    fn read(content: &[u8]) -> Result<Self, Error> {
        let mut rest = content;
        let saved: format::World = ciborium::from_reader(&mut rest).map_err(|error| match error {
            ciborium::de::Error::Semantic(_, why) => refusal(why),
            _ => refusal("it is not well-formed CBOR"),
        })?;
        let mut world = match engine::EngineState::unseal(content, content.len() - rest.len()) {
            Some(state) => state.resume(&saved)?,
            None => saved.rebuild()?,
        };
        world.state.journal.contact = saved.stopped_at.as_ref().map(|touch| saved.checked_touch(touch)).transpose()?;
        (world.state.journal.impacts, world.state.journal.time_lost) = saved.checked_totals()?;
        world.state.journal.set_pending(saved.checked_pending()?);
        world.state.history.restart(world.state.time);
        Ok(world)
    }
}
