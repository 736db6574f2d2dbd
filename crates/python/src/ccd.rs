//! Times of impact for vertices on straight paths.

use crate::arrays::{Array, Flat, flattened, points, rows};
use crate::error::{Result, refused};
use crate::work::{briefly, each, launch};
use carom::Vec3;
use carom::ccd::{self, Feature, Impact, Step};
use pyo3::prelude::*;
use std::sync::Arc;

/// For each pair: its time, which is infinite for a miss, whether it touches at the start, and whether the search
/// converged. `corners` is how many vertices the first of a pair has: 1, 2 or 3.
#[pyfunction]
pub fn primitive_impacts<'py>(py: Python<'py>, corners: usize, before: Flat, after: Flat) -> Result<Array<'py>> {
    let (before, after, size) = (points(&before)?, points(&after)?, if corners == 3 { 6 } else { 4 });
    let pairs: Vec<_> = before.chunks_exact(size).zip(after.chunks_exact(size)).enumerate().collect();
    let answers = each(py, &pairs, |&(index, ends @ (before, after))| {
        let impact = match corners {
            1 => ccd::vertex_face(Step::new(before[0], after[0]), step(ends, 1)),
            2 => ccd::edge_edge(step(ends, 0), step(ends, 2)),
            _ => ccd::triangles(step(ends, 0), step(ends, 3)),
        };
        let row = |impact: Impact| [impact.time(), impact.at_start().into(), impact.converged().into()];
        Ok(impact.map_err(|error| refused(format_args!("pair {index}: {error}")))?.map_or([f64::INFINITY, 0., 1.], row))
    })?;
    Ok(flattened(py, answers))
}

fn step<const N: usize>((before, after): (&[Vec3], &[Vec3]), first: usize) -> Step<[Vec3; N]> {
    Step::new(std::array::from_fn(|i| before[first + i]), std::array::from_fn(|i| after[first + i]))
}

/// The time, whether it is at the start, whether it converged, and each feature's kind and indices.
type MeshImpact = (f64, bool, bool, [(&'static str, Vec<u32>); 2]);

#[pyclass(module = "carom._native")]
pub struct DeformingMesh(Arc<ccd::DeformingMesh>);

#[pymethods]
impl DeformingMesh {
    #[new]
    fn new(py: Python, vertices: Flat, faces: Flat<u32>) -> Result<Self> {
        let (vertices, faces) = (points(&vertices)?, rows(&faces)?);
        launch(py, move |_| Ok(Self(Arc::new(ccd::DeformingMesh::new(&vertices, &faces).map_err(refused)?))))
    }

    fn set_step(&mut self, py: Python, before: Flat, after: Flat) -> Result<()> {
        let (before, after) = (points(&before)?, points(&after)?);
        briefly(py, || Arc::make_mut(&mut self.0).set_step(&before, &after).map_err(refused))
    }

    /// With another mesh, or else with itself.
    fn first_impact(&self, py: Python, other: Option<&Self>) -> Result<Option<MeshImpact>> {
        let (own, other) = (self.0.clone(), other.map(|other| other.0.clone()));
        let search = move |_: &_| Ok(other.map_or_else(|| own.first_self_impact(), |other| own.first_impact(&other)));
        let Some(found) = launch(py, search)? else { return Ok(None) };
        let features = found.features().map(|feature| match feature {
            Feature::Vertex(index) => ("vertex", vec![index]),
            Feature::Edge(ends) => ("edge", ends.to_vec()),
            Feature::Face(index) => ("face", vec![index]),
        });
        Ok(Some((found.impact().time(), found.impact().at_start(), found.impact().converged(), features)))
    }
}
