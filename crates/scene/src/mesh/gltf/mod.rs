//! glTF and GLB: every triangle of the default scene, placed by its nodes.

mod document;

use super::{Fetch, Soup};
use crate::error::{quoted, refuse};
use crate::{Error, Result, limits};
use base64::Engine;
use carom_geometry::Vec3;
use document::Opened;
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::{Source, View};
use gltf::mesh::{Mode, Semantic};
use gltf::{Accessor, Document, Mesh, Primitive};
use nalgebra::Matrix4;
use std::path::Path;

pub(super) fn parse(bytes: Vec<u8>, beside: Fetch) -> Result<Soup> {
    let Opened { document, placements, mut blob } = Opened::of(bytes)?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        Source::Bin => blob.take().ok_or_else(|| Error::input("the binary chunk is missing")),
        Source::Uri(uri) => fetch(uri, beside),
    });
    let buffers = buffers.collect::<Result<Vec<_>>>()?;

    // A small file can place one mesh many times, so the whole is counted before any of it is read.
    let placed = placed_meshes(&document, &placements)?;
    let sizes: Vec<usize> =
        document.meshes().map(|mesh| mesh.primitives().map(size).fold(0, usize::saturating_add)).collect();
    limits::TRIANGLES.check(placed.iter().map(|(mesh, _)| sizes[mesh.index()]).fold(0, usize::saturating_add))?;
    let mut soup = Soup::default();
    for (mesh, placement) in &placed {
        mesh.primitives().try_for_each(|primitive| add(&mut soup, &primitive, placement, &buffers))?;
    }
    Ok(soup)
}

/// How many triangles it has, or could have with its vertices.
fn size(primitive: Primitive) -> usize {
    let [vertices, indices] =
        [primitive.get(&Semantic::Positions), primitive.indices()].map(|it| it.map_or(0, |it| it.count()));
    let is_joined = matches!(primitive.mode(), Mode::TriangleStrip | Mode::TriangleFan);
    (vertices.max(indices) / if is_joined { 1 } else { 3 }).max(1)
}

/// Each mesh of the default scene with its place there. With no scene, every mesh as it is.
fn placed_meshes<'a>(document: &'a Document, placements: &[Matrix4<f64>]) -> Result<Vec<(Mesh<'a>, Matrix4<f64>)>> {
    let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) else {
        return Ok(document.meshes().map(|mesh| (mesh, Matrix4::identity())).collect());
    };
    let mut placed = Vec::new();
    let mut seen = vec![false; document.nodes().len()];
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Matrix4::identity())).collect();
    waiting.reverse();
    while let Some((node, parent)) = waiting.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            refuse!("node {} has two parents, or is its own ancestor", node.index());
        }
        let placement = parent * placements[node.index()];
        placed.extend(node.mesh().map(|mesh| (mesh, placement)));
        let first_child = waiting.len();
        waiting.extend(node.children().map(|child| (child, placement)));
        waiting[first_child..].reverse();
    }
    Ok(placed)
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

fn add(soup: &mut Soup, primitive: &Primitive, placement: &Matrix4<f64>, buffers: &[Vec<u8>]) -> Result<()> {
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(()) };
    check(&positions, Dimensions::Vec3, &[DataType::F32])?;
    if let Some(indices) = primitive.indices() {
        check(&indices, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])?;
    }
    let cut_short = || Error::input("a buffer is shorter than its meshes need");
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let first = soup.vertices.len() as u32;
    for position in reader.read_positions().ok_or_else(cut_short)? {
        soup.add_vertex((placement * Vec3::from(position.map(f64::from)).push(1.0)).xyz())?;
    }
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(cut_short)?.into_u32().map(|i| i.saturating_add(first)).collect(),
        None => (first..soup.vertices.len() as u32).collect(),
    };
    let mirrored = placement.determinant() < 0.0;
    let mut add =
        |[a, b, c]: [u32; 3], flip: bool| soup.add_polygon(&if flip != mirrored { [a, c, b] } else { [a, b, c] });
    let mut runs = indices.array_windows::<3>().enumerate();
    match primitive.mode() {
        Mode::Triangles => runs.step_by(3).try_for_each(|(_, &run)| add(run, false)),
        Mode::TriangleStrip => runs.try_for_each(|(number, &run)| add(run, number % 2 == 1)),
        Mode::TriangleFan => runs.try_for_each(|(_, &[_, b, c])| add([indices[0], b, c], false)),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Ok(()),
    }
}

/// The `gltf` crate's readers assume all of this, and panic or misread where it doesn't hold.
fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Result<()> {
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
