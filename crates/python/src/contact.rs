//! Mesh files, and one mesh moved until it touches another.

use crate::arrays::{Array, Flat, points, rows};
use crate::error::{Result, json, refused};
use crate::work::Manner;
use carom_scene::{Course, MeshPair};
use carom_world::TriMesh;
use numpy::PyArray1;
use pyo3::prelude::*;
use std::path::PathBuf;

/// A mesh's vertices and faces.
#[pyfunction]
pub fn read_mesh(py: Python<'_>, path: PathBuf) -> Result<(Array<'_>, Array<'_, u32>)> {
    let mesh = crate::work::perform(py, |_| Ok(carom_scene::read_mesh(path)?))?;
    let vertices = PyArray1::from_iter(py, mesh.vertices().iter().flatten().copied());
    Ok((vertices, PyArray1::from_slice(py, mesh.faces().as_flattened())))
}

#[derive(FromPyObject)]
pub enum Motions<'py> {
    Rows(Flat<'py>),
    One(Option<[f64; 3]>, Option<[f64; 4]>, Option<[f64; 3]>, Option<[f64; 3]>),
    File(PathBuf),
}

/// The report as JSON.
#[pyfunction]
pub fn contact(
    py: Python,
    meshes: [(Flat, Flat<u32>); 2],
    motions: Motions,
    duration: f64,
    tree: Option<&str>,
    depth: Option<u64>,
    manner: Manner,
) -> Result<String> {
    let [a, b] = meshes.map(|(vertices, faces)| TriMesh::new(points(&vertices)?, rows(&faces)?).map_err(refused));
    let courses = match motions {
        Motions::Rows(flat) => rows(&flat)?.into_iter().map(Course::from_row).collect(),
        Motions::One(position, rotation, velocity, angular_velocity) => {
            vec![Course { position, rotation, velocity, angular_velocity }]
        }
        Motions::File(path) => Course::read_all(path)?,
    };
    manner.perform(py, |watch| json(&MeshPair::new(a?, b?, tree, depth)?.contacts(&courses, duration, watch)?))
}
