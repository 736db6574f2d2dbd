//! 3MF: a zip archive of XML parts, whose build places objects that are meshes or are made of other objects.
//!
//! Meshes and units are read by the `threemf` crate. Its own model leaves out which part of the archive an object is in,
//! which slicers use for every object, so the frame round the meshes is declared here.

use super::Soup;
use super::assembly::{self, assemble};
use super::words::coordinate;
use carom_io::{Error, Result, limits, memory, quoted, refuse, text};
use carom_world::Vec3;
use nalgebra::{Matrix3x4, Matrix4};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::hash_map::Entry;
use std::io::{Cursor, Read};
use std::path::Path;
use threemf::model::{Mesh, Unit};
use zip::ZipArchive;

/// The bytes that a vertex or a triangle takes once it is parsed, in a list that may have doubled.
const ELEMENT_MEMORY: usize = 48;

#[derive(Deserialize)]
struct Relationships {
    #[serde(rename = "Relationship", default)]
    all: Vec<Relationship>,
}

#[derive(Deserialize)]
struct Relationship {
    #[serde(rename = "@Type")]
    kind: String,
    #[serde(rename = "@Target")]
    target: String,
}

#[derive(Deserialize)]
struct Model {
    #[serde(rename = "@unit", default)]
    unit: Unit,
    #[serde(rename = "@requiredextensions", default)]
    required_extensions: Vec<String>,
    resources: Resources,
    #[serde(default)]
    build: Instances,
}

#[derive(Deserialize)]
struct Resources {
    #[serde(rename = "$value", default)]
    all: Vec<Resource>,
}

/// Colours and textures may come between the objects.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Resource {
    Object(Object),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Object {
    #[serde(rename = "@id")]
    id: u64,
    #[serde(rename = "@type")]
    kind: Option<String>,
    mesh: Option<Mesh>,
    #[serde(default)]
    components: Instances,
}

/// The items of a build, or the components of an object.
#[derive(Default, Deserialize)]
struct Instances {
    #[serde(rename = "item", alias = "component", default)]
    all: Vec<Instance>,
}

#[derive(Deserialize)]
struct Instance {
    #[serde(rename = "@objectid")]
    object: u64,
    /// The part that the object is in, if it is another.
    #[serde(rename = "@path")]
    part: Option<String>,
    #[serde(rename = "@transform")]
    transform: Option<String>,
}

/// An object's part of the archive, and its number there.
type Name = (String, u64);

/// A model's unit in metres, and those of its objects that have yet to be used.
struct Part {
    metres: f64,
    objects: FxHashMap<u64, Object>,
}

struct Package {
    archive: ZipArchive<Cursor<Vec<u8>>>,
    parts: FxHashMap<String, Part>,
}

pub(super) fn parse(bytes: Vec<u8>) -> Result<Soup> {
    let damaged =
        |error| Error::input(format_args!("a 3MF is a zip archive, and this is none, or is cut short: {error}"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let relationships: Relationships = read_part(&mut archive, "_rels/.rels")?;
    let Some(root) = relationships.all.iter().find(|it| it.kind.ends_with("/3dmodel")) else {
        refuse!("the archive has no 3D model in it");
    };
    let root = part_name(&root.target);
    let model: Model = read_part(&mut archive, &root)?;

    // These are the usual prefixes of the extensions for production and for materials.
    let unknown = model.required_extensions.iter().filter(|prefix| !["p", "m"].contains(&prefix.as_str()));
    let warn = |prefix: &String| {
        Error::input(format_args!("it needs the extension {}, and only its plain meshes are read", quoted(prefix)))
    };
    let mesh = Soup { oddities: unknown.map(warn).collect(), ..Soup::default() };
    let part = Part::of(&model.unit, model.resources);
    let build = assembly::Object { mesh, instances: model.build.placed(&root, part.metres)? };
    let mut package = Package { archive, parts: FxHashMap::from_iter([(root, part)]) };
    assemble(build, |name| package.object(name))
}

/// The names of parts are URIs from the root of the archive, in any letter case.
fn part_name(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().trim_start_matches('/').to_ascii_lowercase()
}

fn read_part<T: DeserializeOwned>(archive: &mut ZipArchive<Cursor<Vec<u8>>>, name: &str) -> Result<T> {
    let place = archive.file_names().position(|own| own.is_ok_and(|own| part_name(&own) == name));
    let Some(place) = place else { refuse!("the archive has no part {}, so it is not a whole 3MF", quoted(name)) };
    let mut read = || {
        let (file, mut bytes) = (archive.by_index(place).map_err(Error::input)?, Vec::new());
        let length = file.size();
        limits::FILE_BYTES.check(length)?;
        bytes.try_reserve_exact(length as usize)?;
        // One byte more than it should have, so that the end is reached and the checksum is tested.
        file.take(length + 1).read_to_end(&mut bytes).map_err(Error::input)?;
        parse_xml(&text::decode(bytes)?)
    };
    read().map_err(|error| error.in_file(Path::new(name)).nested())
}

fn parse_xml<T: DeserializeOwned>(text: &str) -> Result<T> {
    memory::check(text.bytes().filter(|&byte| byte == b'<').count(), ELEMENT_MEMORY, "to read it")?;
    let mut parser = quick_xml::de::Deserializer::from_str(text);
    T::deserialize(&mut parser).map_err(|error| {
        let before = text.bytes().take(parser.get_ref().get_ref().buffer_position() as usize);
        Error::input(format_args!("this is not valid 3MF: {error}"))
            .at_line(1 + before.filter(|&it| it == b'\n').count())
    })
}

impl Part {
    fn of(unit: &Unit, resources: Resources) -> Self {
        let metres = match unit {
            Unit::Micron => 1e-6,
            Unit::Millimeter => 1e-3,
            Unit::Centimeter => 1e-2,
            Unit::Inch => 0.0254,
            Unit::Foot => 0.3048,
            Unit::Meter => 1.0,
        };
        let object = |resource| if let Resource::Object(object) = resource { Some((object.id, object)) } else { None };
        Self { metres, objects: resources.all.into_iter().filter_map(object).collect() }
    }
}

impl Package {
    /// An object in metres.
    fn object(&mut self, (name, id): &Name) -> Result<assembly::Object<Name>> {
        let part = match self.parts.entry(name.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let model: Model = read_part(&mut self.archive, name)?;
                new.insert(Part::of(&model.unit, model.resources))
            }
        };
        let Some(object) = part.objects.remove(id) else { refuse!("it places object {id}, which isn't there") };
        let mut mesh = Soup::default();
        if let Some(kind @ ("support" | "solidsupport" | "other")) = object.kind.as_deref() {
            let cause =
                format!("object {id} has the type \"{kind}\", so it is no part of the model, and is passed over");
            mesh.oddities.push(Error::input(cause));
            return Ok(assembly::Object { mesh, instances: Vec::new() });
        }
        let in_object = |error: Error| error.within(format_args!("object {id}"));
        object.mesh.iter().try_for_each(|own| add_mesh(&mut mesh, own, part.metres)).map_err(in_object)?;
        Ok(assembly::Object { mesh, instances: object.components.placed(name, part.metres).map_err(in_object)? })
    }
}

fn add_mesh(soup: &mut Soup, mesh: &Mesh, metres: f64) -> Result<()> {
    mesh.vertices.vertex.iter().try_for_each(|it| soup.add_vertex(Vec3::new(it.x, it.y, it.z) * metres))?;
    let mut faces = mesh.triangles.triangle.iter().map(|it| [it.v1, it.v2, it.v3]);
    faces.try_for_each(|face| soup.add_face(&face.map(|corner| corner.try_into().unwrap_or(u32::MAX)), 0))
}

impl Instances {
    fn placed(&self, own_part: &str, metres: f64) -> Result<Vec<(Name, Matrix4<f64>)>> {
        let placed = |instance: &Instance| {
            let part = instance.part.as_deref().map_or_else(|| own_part.into(), part_name);
            let placement = instance.transform.as_deref().map(|text| placement(text, metres)).transpose()?;
            Ok(((part, instance.object), placement.unwrap_or_else(Matrix4::identity)))
        };
        self.all.iter().map(placed).collect()
    }
}

/// A transform lists where the three axes go, and then where the origin does.
fn placement(transform: &str, metres: f64) -> Result<Matrix4<f64>> {
    let numbers = transform.split_whitespace().map(coordinate).collect::<Result<Vec<f64>>>()?;
    if numbers.len() != 12 {
        refuse!("a transform needs 12 numbers, and {} has {}", quoted(transform), numbers.len());
    }
    let mut placement = Matrix3x4::from_column_slice(&numbers).insert_row(3, 0.0);
    placement.column_mut(3).scale_mut(metres);
    placement[(3, 3)] = 1.0;
    Ok(placement)
}
