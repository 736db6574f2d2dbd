//! Mesh files: OBJ, STL, PLY and glTF.

mod gltf;
mod obj;
mod ply;
mod report;
mod stl;

pub use report::MeshReport;

use crate::error::refuse;
use crate::{Error, Result, limits, text};
use carom_geometry::{TriMesh, Vec3};
use std::path::Path;

/// Reads an OBJ, STL, PLY or glTF file. It keeps the file's order, units and axes.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<TriMesh> {
    let path = path.as_ref();
    read_soup(path, &text::read_bytes)?.into_mesh().map_err(|error| error.in_file(path))
}

/// How the bytes of a file are got.
pub(crate) type Fetch<'a> = &'a dyn Fn(&Path) -> Result<Vec<u8>>;

/// Reads a mesh file that may have points alone.
pub(crate) fn read_soup(path: &Path, fetch: Fetch) -> Result<Soup> {
    let parse = |bytes| match text::extension(path).as_str() {
        "obj" | "" => obj::parse(&text::decode(bytes)?),
        "stl" => stl::parse(bytes),
        "ply" => ply::parse(bytes),
        "gltf" | "glb" => gltf::parse(bytes, &|name| fetch(&path.with_file_name(name))),
        other => refuse!("\".{other}\" is not a mesh format that Carom reads; export it as OBJ, STL, PLY or glTF"),
    };
    fetch(path).and_then(parse).map_err(|error| error.in_file(path))
}

/// Whether a file's name is that of a mesh.
pub(crate) fn is_mesh_file(path: &Path) -> bool {
    ["obj", "stl", "ply", "gltf", "glb"].contains(&text::extension(path).as_str())
}

/// What a reader has found so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Soup {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<[u32; 3]>,
}

impl Soup {
    pub fn add_vertex(&mut self, vertex: Vec3) -> Result<()> {
        if !vertex.iter().all(|x| x.abs() <= limits::MAGNITUDE) {
            refuse!(
                "vertex {} (counting from 0) is not finite, or is past {:e}",
                self.vertices.len(),
                limits::MAGNITUDE
            );
        }
        self.vertices.push(vertex);
        Ok(())
    }

    /// Adds a polygon, which may be concave or a little warped. With under three corners it adds nothing.
    fn add_polygon(&mut self, corners: &[u32]) -> Result<()> {
        if let Some(index) = corners.iter().find(|&&index| index as usize >= self.vertices.len()) {
            refuse!("a face names vertex {index} (counting from 0), but there are only {}", self.vertices.len());
        }
        limits::CORNERS.check(corners.len())?;
        match *corners {
            [] | [_] | [_, _] => {}
            [a, b, c] => self.faces.push([a, b, c]),
            _ => self.triangulate(corners),
        }
        limits::TRIANGLES.check(self.faces.len())
    }

    fn triangulate(&mut self, corners: &[u32]) {
        let at = |index: u32| self.vertices[index as usize] - self.vertices[corners[0] as usize];
        let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
        let areas = fan.clone().map(|[_, b, c]| at(b).cross(&at(c)));
        let normal: Vec3 = areas.clone().sum();
        // The fan from the first corner is what other programs show, and is right unless a blade folds back.
        if areas.clone().all(|area| area.dot(&normal) > 0.0) || normal == Vec3::zeros() {
            return self.faces.extend(fan);
        }
        let (across, up) = ((normal.iamax() + 1) % 3, (normal.iamax() + 2) % 3);
        let mut ears: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(corners.iter().map(|&index| [at(index)[across], at(index)[up]]), &[], &mut ears);
        self.faces.extend(ears.as_chunks().0.iter().map(|ear: &[u32; 3]| {
            let [a, b, c] = ear.map(|corner| corners[corner as usize]);
            if (at(b) - at(a)).cross(&(at(c) - at(a))).dot(&normal) < 0.0 { [a, c, b] } else { [a, b, c] }
        }));
    }

    /// A copy with only the vertices that faces use, in the order that they do, however the file numbered them.
    /// With no faces, it has all the points.
    pub fn compacted(&self) -> Self {
        // What is wrong with faces that were given in memory shows when the mesh is made.
        if self.faces.is_empty() || self.faces.iter().flatten().any(|&index| index as usize >= self.vertices.len()) {
            return self.clone();
        }
        let (mut vertices, mut places) = (Vec::new(), vec![None; self.vertices.len()]);
        let mut place_of = |index: u32| {
            *places[index as usize].get_or_insert_with(|| {
                vertices.push(self.vertices[index as usize]);
                vertices.len() as u32 - 1
            })
        };
        let faces = self.faces.iter().map(|face| face.map(&mut place_of)).collect();
        Self { vertices, faces }
    }

    pub fn into_mesh(self) -> Result<TriMesh> {
        match (self.faces.len(), self.vertices.len()) {
            (0, 0) => refuse!("there are no vertices or faces in it, so it is not a mesh"),
            (0, _) => refuse!("there are vertices but no faces in it; points and lines have no surface to collide"),
            _ => TriMesh::new(self.vertices, self.faces).map_err(Error::input),
        }
    }
}
