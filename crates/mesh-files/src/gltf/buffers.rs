//! The bytes that accessors are read from.

use crate::Fetch;
use base64::Engine;
use carom_io::{Error, Result, limits, quoted, refuse};
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::{Source, View};
use gltf::{Accessor, Buffer, Document};
use std::borrow::Cow;
use std::path::Path;

/// Each buffer of a file. One that can't be had is a fault only if a mesh needs it.
pub(super) struct Buffers<'a>(Vec<Result<Cow<'a, [u8]>>>);

impl<'a> Buffers<'a> {
    pub fn of(document: &Document, mut blob: Option<&'a [u8]>, beside: Fetch) -> Self {
        let read = |buffer: Buffer| match buffer.source() {
            Source::Bin => blob.take().map(Cow::Borrowed).ok_or_else(|| Error::input("the binary chunk is missing")),
            Source::Uri(uri) => fetch(uri, beside).map(Cow::Owned),
        };
        Self(document.buffers().map(read).collect())
    }

    pub fn get(&self, buffer: &Buffer) -> Option<&[u8]> {
        self.0.get(buffer.index())?.as_deref().ok()
    }

    /// Why an accessor couldn't be read.
    pub fn fault(&self) -> Error {
        let unread = self.0.iter().find_map(|buffer| buffer.as_ref().err().cloned());
        unread.unwrap_or_else(|| Error::input("a buffer is shorter than its meshes need"))
    }
}

fn fetch(uri: &str, beside: Fetch) -> Result<Vec<u8>> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        let bytes = base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim_end_matches('='));
        return bytes.map_err(|error| Error::input(format_args!("an embedded buffer is damaged: {error}")));
    }
    if uri.contains("://") || uri.starts_with("data:") {
        refuse!("the buffer {} is neither a file beside this one nor embedded as base64", quoted(uri));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    beside(Path::new(&*name)).map_err(|error| Error::input(format_args!("its buffer {}: {error}", quoted(&name))))
}

/// The `gltf` crate's readers assume all of this, and panic or misread where it doesn't hold.
pub(super) fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Result<()> {
    if accessor.view().is_none() && accessor.sparse().is_none() {
        refuse!("accessor {} has no data; if the meshes are compressed, export them without that", accessor.index());
    }
    let fits = |view: View, offset: usize, count: usize| {
        let is_small = |number: usize| number as u64 <= limits::FILE_BYTES.most;
        [view.offset(), view.length(), offset, count].into_iter().all(is_small)
            && count > 0
            && view.stride().is_none_or(|stride| stride >= accessor.size())
    };
    let sound = accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && accessor.view().is_none_or(|view| fits(view, accessor.offset(), accessor.count()))
        && accessor.sparse().is_none_or(|sparse| {
            let (indices, values) = (sparse.indices(), sparse.values());
            fits(indices.view(), indices.offset(), sparse.count())
                && fits(values.view(), values.offset(), sparse.count())
        });
    if !sound {
        refuse!("accessor {} has a type, a count or a stride that glTF doesn't allow there", accessor.index());
    }
    Ok(())
}
