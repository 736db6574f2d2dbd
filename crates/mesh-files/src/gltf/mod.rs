//! glTF and GLB: every triangle of the default scene, placed by its nodes or its joints.

mod buffers;
mod document;
mod skin;

use super::{Fetch, Soup};
use buffers::{Buffers, check};
use carom_io::{Error, Result, limits, memory, quoted, refuse};
use carom_world::Vec3;
use document::Opened;
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};
use gltf::{Document, Mesh, Node, Primitive};
use nalgebra::Matrix4;

pub(super) fn parse(bytes: Vec<u8>, beside: Fetch) -> Result<Soup> {
    let opened = Opened::of(bytes)?;
    let document = opened.document(false)?;
    let file = File { buffers: Buffers::of(&document, opened.blob.as_deref(), beside), opened: &opened };
    let posed = opened.has_skins().then(|| file.read(&opened.document(true)?));
    let mut soup = match posed {
        None => file.read(&document)?,
        Some(Ok(soup)) => soup,
        Some(Err(fault)) => {
            let mut soup = file.read(&document)?;
            let cause = format!("its skinned meshes are read as they were bound, and not as they are posed: {fault}");
            soup.oddities.push(Error::input(cause));
            soup
        }
    };
    soup.oddities.extend(opened.unknown_extensions().map(|name| {
        Error::input(format_args!(
            "it needs the extension {}, which Carom doesn't know, so its shape may be wrong",
            quoted(name)
        ))
    }));
    Ok(soup)
}

struct File<'a> {
    opened: &'a Opened,
    buffers: Buffers<'a>,
}

/// Where the vertices of a mesh go.
enum Placement {
    Rigid(Matrix4<f64>),
    /// By the matrix of each joint of its skin.
    Skinned(Vec<Matrix4<f64>>),
}

impl File<'_> {
    fn read(&self, document: &Document) -> Result<Soup> {
        let (order, placements) = place_nodes(document, &self.opened.placements)?;
        let meshes: Vec<(Mesh, Option<&Node>)> = match document.scenes().len() {
            // With no scene, every mesh is taken as it is.
            0 => document.meshes().map(|mesh| (mesh, None)).collect(),
            _ => order.iter().filter_map(|node| Some((node.mesh()?, Some(node)))).collect(),
        };
        // A small file can place one mesh many times, so the whole is counted before any of it is read.
        let sizes: Vec<usize> =
            document.meshes().map(|mesh| mesh.primitives().map(size).fold(0, usize::saturating_add)).collect();
        limits::TRIANGLES.check(meshes.iter().map(|(mesh, _)| sizes[mesh.index()]).fold(0, usize::saturating_add))?;

        let mut soup = Soup::default();
        for (mesh, node) in meshes {
            let is_rigid = |node: &&Node| !self.opened.is_skinned(node.index());
            let placement = match node.and_then(Node::skin) {
                Some(skin) => Placement::Skinned(skin::joints(&skin, &placements, &self.buffers)?),
                None => Placement::Rigid(
                    node.filter(is_rigid).and_then(|it| placements[it.index()]).unwrap_or_else(Matrix4::identity),
                ),
            };
            mesh.primitives().try_for_each(|primitive| self.add(&mut soup, &primitive, &placement))?;
        }
        Ok(soup)
    }

    fn add(&self, soup: &mut Soup, primitive: &Primitive, placement: &Placement) -> Result<()> {
        let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(()) };
        check(&positions, Dimensions::Vec3, &[DataType::F32])?;
        if let Some(indices) = primitive.indices() {
            check(&indices, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])?;
        }
        // Either one for all the vertices, or one for each.
        let matrices = match placement {
            Placement::Rigid(matrix) => vec![*matrix],
            Placement::Skinned(joints) => skin::blend(primitive, positions.count(), joints, &self.buffers)?,
        };
        let (reader, unread) = (primitive.reader(|buffer| self.buffers.get(&buffer)), || self.buffers.fault());
        let first = soup.vertices.len() as u32;
        for (position, matrix) in reader.read_positions().ok_or_else(unread)?.zip(matrices.iter().cycle()) {
            soup.add_vertex((matrix * Vec3::from(position.map(f64::from)).push(1.0)).xyz())?;
        }
        memory::check(primitive.indices().unwrap_or(positions).count(), 2 * size_of::<u32>(), "to read it")?;
        let indices: Vec<u32> = match primitive.indices() {
            Some(_) => reader.read_indices().ok_or_else(unread)?.into_u32().map(|i| i.saturating_add(first)).collect(),
            None => (first..soup.vertices.len() as u32).collect(),
        };
        let mirrored = matrices.first().is_some_and(|matrix| matrix.determinant() < 0.0);
        let mut add =
            |[a, b, c]: [u32; 3], flip: bool| soup.add_face(&if flip != mirrored { [a, c, b] } else { [a, b, c] }, 0);
        let mut runs = indices.array_windows::<3>().enumerate();
        match primitive.mode() {
            Mode::Triangles => runs.step_by(3).try_for_each(|(_, &run)| add(run, false)),
            Mode::TriangleStrip => runs.try_for_each(|(number, &run)| add(run, number % 2 == 1)),
            Mode::TriangleFan => runs.try_for_each(|(_, &[_, b, c])| add([indices[0], b, c], false)),
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Ok(()),
        }
    }
}

/// How many triangles it has, or could have with its vertices.
fn size(primitive: Primitive) -> usize {
    let [vertices, indices] =
        [primitive.get(&Semantic::Positions), primitive.indices()].map(|it| it.map_or(0, |it| it.count()));
    let is_joined = matches!(primitive.mode(), Mode::TriangleStrip | Mode::TriangleFan);
    (vertices.max(indices) / if is_joined { 1 } else { 3 }).max(1)
}

/// Where each node is in the scene, if it is in it.
type Placements = Vec<Option<Matrix4<f64>>>;

/// The nodes of the default scene in their order, and their placements, from each one's `own` place in its parent.
fn place_nodes<'a>(document: &'a Document, own: &[Matrix4<f64>]) -> Result<(Vec<Node<'a>>, Placements)> {
    let (mut order, mut placements) = (Vec::new(), vec![None; own.len()]);
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut waiting: Vec<_> =
        scene.into_iter().flat_map(|it| it.nodes()).map(|node| (node, Matrix4::identity())).collect();
    waiting.reverse();
    while let Some((node, parent)) = waiting.pop() {
        let placement = parent * own[node.index()];
        if placements[node.index()].replace(placement).is_some() {
            refuse!("node {} has two parents, or is its own ancestor", node.index());
        }
        let first_child = waiting.len();
        waiting.extend(node.children().map(|child| (child, placement)));
        waiting[first_child..].reverse();
        order.push(node);
    }
    Ok((order, placements))
}
