//! Mesh files, and one mesh moved until it touches another.

use crate::arrays::{Array, Flat, flattened, hit_row, points, rows};
use crate::error::{Result, refused};
use crate::work::{Manner, launch};
use carom::TriMesh;
use carom_io::Warned;
use carom_run::{Clearance, Course, LeafSphere, MeshPair, Question, Touch};
use numpy::PyArray1;
use pyo3::prelude::*;
use std::path::PathBuf;

/// What was read from a file, once its warnings have been given.
fn heed<T>(py: Python, read: Warned<T>) -> Result<T> {
    py.import("carom._scene")?.call_method1("warn", (read.warnings,))?;
    Ok(read.value)
}

/// A mesh's vertices and faces.
#[pyfunction]
pub fn read_mesh(py: Python<'_>, path: PathBuf) -> Result<(Array<'_>, Array<'_, u32>)> {
    let mesh = heed(py, launch(py, |_| Ok(carom_mesh_files::read_mesh(path)?))?)?;
    let vertices = PyArray1::from_iter(py, mesh.vertices().iter().flatten().copied());
    Ok((vertices, PyArray1::from_slice(py, mesh.faces().as_flattened())))
}

/// Which of a table's columns each of a motion's thirteen numbers is, by the rules of a motions file.
#[pyfunction]
pub fn motion_columns(header: Vec<String>) -> Result<[Option<usize>; 13]> {
    Course::columns(&header).map_err(|error| refused(format_args!("motions: {error}")))
}

#[derive(FromPyObject)]
pub enum Motions<'py> {
    Rows(Flat<'py>),
    One(Option<[f64; 3]>, Option<[f64; 4]>, Option<[f64; 3]>, Option<[f64; 3]>),
    File(PathBuf),
}

/// For each motion: its time, point and normal; its two triangles; whether it is unsure; its two leaf spheres, if a
/// depth was given; how it starts, if from a touch; and its clearance's distance, time and points, if that was asked for.
type Answers<'py> = (Array<'py>, Array<'py, i64>, Array<'py, bool>, Array<'py>, Vec<&'static str>, Array<'py>);

/// The tree, the depth, the scale of both meshes and of each, and whether to go on from a touch and to find clearances.
type Asked = (Option<String>, Option<u64>, [Option<f64>; 3], bool, bool);

#[pyfunction]
pub fn contact<'py>(
    py: Python<'py>,
    meshes: [(Flat, Flat<u32>); 2],
    motions: Motions,
    duration: f64,
    asked: Asked,
    manner: Manner,
) -> Result<Answers<'py>> {
    let (tree, depth, [scale, scales @ ..], from_touch, clearance) = asked;
    let question = Question { tree, depth, scale, scales, from_touch, clearance };
    let [a, b] = meshes.map(|(vertices, faces)| TriMesh::new(points(&vertices)?, rows(&faces)?).map_err(refused));
    let courses = match motions {
        Motions::Rows(flat) => rows(&flat)?.into_iter().map(Course::from_row).collect(),
        Motions::One(position, rotation, velocity, angular_velocity) => {
            vec![Course { position, rotation, velocity, angular_velocity }]
        }
        Motions::File(path) => heed(py, launch(py, |_| Ok(Course::read_all(path)?))?)?,
    };
    let report =
        manner.launch(py, move |watch| Ok(MeshPair::new(a?, b?, question)?.contacts(&courses, duration, watch)?))?;

    let touches = || report.contacts.iter().map(|contact| contact.touch);
    let numbers = touches().map(|touch| hit_row(touch.map(|it| (it.time, it.point.into(), it.normal.into()))));
    let triangles =
        touches().flat_map(|touch| touch.and_then(|it| it.triangles).map_or([-1; 2], |it| it.map(i64::from)));
    let unsure = touches().map(|touch| touch.is_some_and(|it| it.unsure));
    let leaf = |LeafSphere { center: [x, y, z], radius }| [x, y, z, radius];
    let leaves = |touch: Option<Touch>| touch.and_then(|it| it.spheres).map_or([[f64::NAN; 4]; 2], |it| it.map(leaf));
    let spheres = if depth.is_some() { touches().flat_map(leaves).collect() } else { Vec::new() };
    let gaps = report.contacts.iter().filter(|_| clearance).map(|contact| match contact.clearance {
        Some(Clearance { distance, time, points: [[x, y, z], [p, q, r]] }) => [distance, time, x, y, z, p, q, r],
        None => [f64::NAN; 8],
    });
    Ok((
        flattened(py, numbers.collect()),
        PyArray1::from_iter(py, triangles),
        PyArray1::from_iter(py, unsure),
        flattened(py, spheres),
        report.contacts.iter().filter_map(|contact| contact.start).map(Into::into).collect(),
        flattened(py, gaps.collect()),
    ))
}
