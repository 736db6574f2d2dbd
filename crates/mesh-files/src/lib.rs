//! Mesh files: OBJ, STL, PLY, OFF, glTF, 3MF and COLLADA.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod assembly;
mod collada;
mod gltf;
mod obj;
mod off;
mod ply;
mod report;
mod soup;
mod stl;
mod three_mf;
mod words;

pub use report::MeshReport;
pub use soup::{Soup, Up};

use carom_io::{Error, Result, Warned, refuse, text};
use carom_world::{TriMesh, Vec3};
use std::path::Path;

/// How the bytes of a file are got.
pub type Fetch<'a> = &'a dyn Fn(&Path) -> Result<Vec<u8>>;

/// Parses the bytes of a file, and may fetch others by their names beside it.
type Reader = fn(Vec<u8>, Fetch) -> Result<Soup>;

const READERS: [(&str, Reader); 8] = [
    ("obj", |bytes, _| obj::parse(&text::decode(bytes)?)),
    ("stl", |bytes, _| stl::parse(bytes)),
    ("ply", |bytes, _| ply::parse(bytes)),
    ("off", |bytes, _| off::parse(&text::decode(bytes)?)),
    ("gltf", gltf::parse),
    ("glb", gltf::parse),
    ("3mf", |bytes, _| three_mf::parse(bytes)),
    ("dae", |bytes, _| collada::parse(&text::decode(bytes)?)),
];

/// The extensions of files that hold a CAD model's exact surfaces, and no triangles.
const CAD_MODELS: [&str; 12] =
    ["step", "stp", "iges", "igs", "brep", "x_t", "sat", "sldprt", "ipt", "f3d", "fcstd", "catpart"];

/// The bytes that it takes to weld and measure each triangle of a mesh.
const SURVEY_MEMORY: usize = 290;

/// Reads a mesh file, with its triangles in the file's order.
///
/// The unit and the up axis of a 3MF or COLLADA file are converted to metres with z up. Others are taken as they are.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<Warned<TriMesh>> {
    let path = path.as_ref();
    let Warned { value: soup, warnings } = read_soup(path, &text::read_bytes)?;
    let mesh = soup.fitted(None, Vec3::repeat(1.0)).into_mesh(SURVEY_MEMORY).map_err(|error| error.in_file(path))?;
    Ok(Warned { value: mesh, warnings })
}

/// Reads a mesh file that may have points alone.
pub fn read_soup(path: &Path, fetch: Fetch) -> Result<Warned<Soup>> {
    let read = || {
        let extension = text::extension(path);
        // Some of these are archives, which would be refused as such.
        if CAD_MODELS.contains(&extension.as_str()) {
            return Err(Error::input(text::CAD_MODEL));
        }
        let bytes = fetch(path)?;
        reader(&extension)?(bytes, &|name| fetch(&path.with_file_name(name)))
    };
    let mut soup = read().map_err(|error| error.in_file(path))?;
    let warnings = soup.take_oddities().map(|oddity: Error| oddity.warning(path)).collect();
    Ok(Warned { value: soup, warnings })
}

/// The reader for a file's extension. One with none, such as a pipe, is read as OBJ.
fn reader(extension: &str) -> Result<Reader> {
    match READERS.iter().find(|(known, _)| *known == if extension.is_empty() { "obj" } else { extension }) {
        Some(&(_, reader)) => Ok(reader),
        None => refuse!(
            "\".{extension}\" is not a mesh format that Carom reads; export it as OBJ, STL, PLY, OFF, glTF, 3MF or COLLADA"
        ),
    }
}

/// Whether a file's name is that of a mesh.
pub fn is_mesh_file(path: &Path) -> bool {
    READERS.iter().any(|(known, _)| *known == text::extension(path))
}
