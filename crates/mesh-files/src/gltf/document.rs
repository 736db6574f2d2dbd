//! The part of a glTF file that says where its triangles are.
//!
//! The `gltf` crate refuses a whole file for a texture, an animation or an attribute that it doesn't know, so it is
//! shown none of them.

use carom_io::{Error, Result, memory, quoted, refuse, text};
use carom_world::{Quat, Vec3};
use gltf::json::validation::Error as Invalid;
use gltf::{Document, Glb};
use nalgebra::{Matrix4, Quaternion};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const COMPRESSIONS: [&str; 4] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization"];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// How the names begin of the extensions that change only how a model is shaded.
const SHADING: [&str; 6] =
    ["KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_", "EXT_lights_"];
/// The bytes that a value of the JSON takes once it is parsed, with its share of a table and of the copies made of it.
const VALUE_MEMORY: usize = 400;

pub(super) struct Opened {
    root: Value,
    /// Each node's place in its parent. The `gltf` crate would round it to single precision.
    pub placements: Vec<Matrix4<f64>>,
    /// A GLB's binary chunk.
    pub blob: Option<Vec<u8>>,
}

impl Opened {
    pub fn of(bytes: Vec<u8>) -> Result<Self> {
        memory::check(bytes.len(), 1, "to read it")?;
        let (json, blob) = match bytes[..] {
            [b'g', b'l', b'T', b'F', _, _, _, _, ..12, 0, 0, 0, ..] => {
                refuse!("the GLB header gives a length shorter than itself")
            }
            [b'g', b'l', b'T', b'F', ..] => {
                let damaged = |error| Error::input(format_args!("the GLB is cut short, or not version 2: {error}"));
                let Glb { json, bin, .. } = Glb::from_slice(&bytes).map_err(damaged)?;
                (json.into_owned(), bin.map(Vec::from))
            }
            _ => (bytes, None),
        };
        let json = text::decode(json)?;
        let values = json.bytes().filter(|&byte| byte == b',').count();
        memory::check(values * VALUE_MEMORY + 3 * json.len(), 1, "to read it")?;
        let mut root: Value = serde_json::from_str(&json).map_err(invalid)?;
        make_integers(&mut root);
        refuse_unsupported(&root)?;
        let placement = |node: &mut Value| Node::deserialize(&*node).map(|node| node.placement()).map_err(invalid);
        let placements = items(&mut root, "nodes").map(placement).collect::<Result<_>>()?;
        Ok(Self { root, placements, blob })
    }

    pub fn has_skins(&self) -> bool {
        (0..self.placements.len()).any(|node| self.is_skinned(node))
    }

    pub fn is_skinned(&self, node: usize) -> bool {
        !self.root["nodes"][node]["skin"].is_null()
    }

    /// The file's meshes and nodes, with or without its skins.
    pub fn document(&self, with_skins: bool) -> Result<Document> {
        let mut root = self.root.clone();
        keep_geometry(&mut root, with_skins);
        blank_unused_accessors(&mut root);
        checked(serde_json::from_value(root).map_err(invalid)?)
    }

    /// The extensions that the file can't be shown without, and that may change its shape.
    pub fn unknown_extensions(&self) -> impl Iterator<Item = &str> {
        let required = self.root["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
        required.filter(|name| !SHADING.iter().any(|start| name.starts_with(start)))
    }
}

/// glTF lets an integer be written as `4.0`, and the crate doesn't.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(entries) => entries.values_mut().for_each(make_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&x| f64::from(x as u32).to_bits() == x.to_bits()) {
                *value = json!(whole as u32);
            }
        }
    }
}

fn invalid(error: serde_json::Error) -> Error {
    Error::input(format_args!("this is not valid glTF: {error}"))
}

fn refuse_unsupported(root: &Value) -> Result<()> {
    let lists = |key: &str, name: &str| root[key].as_array().is_some_and(|all| all.iter().any(|it| it == name));
    if let Some(version) = root["asset"]["version"].as_str().filter(|version| !version.starts_with('2')) {
        refuse!("this is version {} of glTF; export it as version 2", quoted(version));
    }
    if let Some(name) = COMPRESSIONS.into_iter().find(|name| lists("extensionsRequired", name)) {
        refuse!("the meshes are compressed with {name}; export them without compression");
    }
    if lists("extensionsUsed", INSTANCING) {
        refuse!("copies of its meshes are placed with {INSTANCING}; export it without GPU instances");
    }
    Ok(())
}

/// The items of the list that a table has at `key`, if it has one.
fn items<'a>(table: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    table.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn keep(table: &mut Value, keys: &[&str]) {
    if let Some(table) = table.as_object_mut() {
        table.retain(|key, _| keys.contains(&key.as_str()));
    }
}

fn keep_geometry(root: &mut Value, with_skins: bool) {
    let [skins, skin] = if with_skins { ["skins", "skin"] } else { [""; 2] };
    keep(root, &["asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers", skins]);
    items(root, "skins").for_each(|skin| keep(skin, &["joints", "inverseBindMatrices"]));
    // glTF lets an empty scene have no list of nodes, and the crate doesn't.
    for scene in items(root, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    items(root, "nodes").for_each(|node| keep(node, &["mesh", "children", skin]));
    for primitive in items(root, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
        keep(primitive, &["attributes", "indices", "mode"]);
        if let Some(attributes) = primitive.get_mut("attributes").and_then(Value::as_object_mut) {
            let is_of_skin = |name: &str| name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
            attributes.retain(|name, _| name == "POSITION" || with_skins && is_of_skin(name));
        }
    }
}

/// Puts an accessor of one zero in the place of each that no mesh or skin uses, so that none of those is judged.
fn blank_unused_accessors(root: &mut Value) {
    let mut used =
        BTreeSet::from_iter(items(root, "skins").filter_map(|skin| skin.get("inverseBindMatrices")?.as_u64()));
    for primitive in items(root, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
        let attributes =
            primitive.get("attributes").and_then(Value::as_object).into_iter().flat_map(|all| all.values());
        used.extend(attributes.chain(primitive.get("indices")).filter_map(Value::as_u64));
    }
    for (_, accessor) in (0..).zip(items(root, "accessors")).filter(|(index, _)| !used.contains(index)) {
        *accessor = json!({ "componentType": 5126, "count": 1, "type": "SCALAR" });
    }
}

fn checked(root: gltf::json::Root) -> Result<Document> {
    // The validator itself looks these up unchecked.
    let attributes = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|each| each.attributes.values());
    if let Some(index) = attributes.into_iter().find(|index| index.value() >= root.accessors.len()) {
        refuse!("a mesh names accessor {index}, which isn't there");
    }
    // Exporters often leave out the bounds of positions, which aren't needed here. An accessor needs no buffer view.
    let is_harmless = |(path, fault): &(gltf::json::Path, Invalid)| {
        *fault == Invalid::Missing && [".min", ".max", ".bufferView"].iter().any(|key| path.as_str().ends_with(key))
    };
    match Document::from_json(root.clone()) {
        Err(gltf::Error::Validation(faults)) if faults.iter().all(is_harmless) => {
            Ok(Document::from_json_without_validation(root))
        }
        checked => checked.map_err(Error::input),
    }
}

#[derive(Deserialize)]
struct Node {
    /// Column by column.
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
}

impl Node {
    fn placement(&self) -> Matrix4<f64> {
        if let Some(matrix) = &self.matrix {
            return Matrix4::from_column_slice(matrix);
        }
        let rotation = self.rotation.and_then(|xyzw| Quat::try_new(Quaternion::from(xyzw), 0.0)).unwrap_or_default();
        let scaled = rotation.to_homogeneous().prepend_nonuniform_scaling(&Vec3::from(self.scale.unwrap_or([1.0; 3])));
        scaled.append_translation(&Vec3::from(self.translation.unwrap_or_default()))
    }
}
