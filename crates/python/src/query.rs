//! Queries. Single answers cross as records, and those in bulk as arrays.

use crate::arrays::{Array, Flat, flattened, hit_row, points, pose};
use crate::error::{Result, refused};
use crate::records::{Record, Records};
use crate::work::{briefly, each};
use crate::world::{Shape, World};
use carom::{BodyId, RayHit};
use pyo3::prelude::*;
use pyo3::types::PyString;

/// A filter, and the world that it is asked of as that is at the time.
#[pyclass(frozen, module = "carom._native")]
pub struct Query {
    world: Py<World>,
    mask: u64,
    sensors: bool,
    without: Vec<BodyId>,
    gap: Option<f64>,
}

impl Query {
    fn of<'a>(&self, world: &'a World) -> carom::Query<'a> {
        let query = world.world.query().mask(self.mask).sensors(self.sensors);
        let query = self.without.iter().copied().fold(query, carom::Query::without);
        self.gap.into_iter().fold(query, carom::Query::gap)
    }

    fn idle_world<'py>(&'py self, py: Python<'py>) -> Result<PyRef<'py, World>> {
        self.world
            .try_borrow(py)
            .map_err(|_| refused("the world is busy: its hook and other threads can't use it during a step"))
    }

    /// Asks a question without the GIL, and has `record` put the answer in the package's terms.
    fn ask<A: Send, R>(
        &self,
        py: Python,
        question: impl FnOnce(&carom::Query) -> std::result::Result<A, carom::Error> + Send,
        record: impl FnOnce(Records, A) -> PyResult<R>,
    ) -> Result<R> {
        let world = &*self.idle_world(py)?;
        let answer = briefly(py, || Ok(question(&self.of(world))?))?;
        Ok(record(world.records(py), answer)?)
    }
}

#[pymethods]
impl Query {
    #[new]
    fn new(world: PyRef<World>, mask: u64, sensors: bool, without: Vec<String>, gap: Option<f64>) -> Result<Self> {
        let without = without.iter().map(|name| world.id(name)).collect::<Result<_>>()?;
        Ok(Self { world: world.into(), mask, sensors, without, gap })
    }

    fn containing(&self, py: Python, point: [f64; 3]) -> Result<Vec<Record>> {
        self.ask(py, |query| query.containing(point), |records, found| records.list(&found, Records::place))
    }

    fn contains<'py>(&self, py: Python<'py>, at: Flat) -> Result<Array<'py, bool>> {
        let world = self.idle_world(py)?;
        let query = self.of(&world);
        Ok(numpy::PyArray1::from_vec(py, each(py, &points(&at)?, |&point| Ok(query.contains(point)?))?))
    }

    fn cast_ray(&self, py: Python, origin: [f64; 3], direction: [f64; 3], max_distance: f64) -> Result<Option<Record>> {
        let question = |query: &carom::Query| query.cast_ray(origin, direction, max_distance);
        self.ask(py, question, |records, hit| records.optional(hit, Records::ray_hit))
    }

    /// For each ray, its distance, point and normal; and the name of the body that it meets.
    fn cast_rays<'py>(
        &self,
        py: Python<'py>,
        origins: Flat,
        directions: Flat,
        max_distance: f64,
    ) -> Result<(Array<'py>, Vec<Option<Bound<'py, PyString>>>)> {
        let world = self.idle_world(py)?;
        let (query, rays) = (self.of(&world), points(&origins)?.into_iter().zip(points(&directions)?));
        let hits = each(py, &Vec::from_iter(rays), |&(from, along)| Ok(query.cast_ray(from, along, max_distance)?))?;
        let row = |hit: &Option<RayHit>| hit_row(hit.map(|hit| (hit.distance, hit.point, hit.normal)));
        let name = |hit: &Option<RayHit>| Some(PyString::intern(py, world.names.name(hit.as_ref()?.place.body)?));
        Ok((flattened(py, hits.iter().map(row).collect()), hits.iter().map(name).collect()))
    }

    fn nearest_to_point(&self, py: Python, point: [f64; 3], max_distance: f64) -> Result<Option<Record>> {
        let question = |query: &carom::Query| query.nearest_to_point(point, max_distance);
        self.ask(py, question, |records, found| records.optional(found, Records::nearest))
    }

    fn nearest(&self, py: Python, shape: &Shape, at: [f64; 7], max_distance: f64) -> Result<Option<Record>> {
        let question = |query: &carom::Query| query.nearest(&shape.0, pose(at), max_distance);
        self.ask(py, question, |records, found| records.optional(found, Records::nearest))
    }

    fn overlapping(&self, py: Python, shape: &Shape, at: [f64; 7]) -> Result<Vec<Record>> {
        let question = |query: &carom::Query| query.overlapping(&shape.0, pose(at));
        self.ask(py, question, |records, found| records.list(&found, Records::nearest))
    }

    fn cast_shape(
        &self,
        py: Python,
        shape: &Shape,
        at: [f64; 7],
        travel: [f64; 3],
        turn: [f64; 3],
    ) -> Result<Option<Record>> {
        let question = |query: &carom::Query| query.cast_shape(&shape.0, pose(at), travel, turn);
        self.ask(py, question, |records, hit| records.optional(hit, Records::shape_hit))
    }

    fn trace(&self, py: Python, shape: &Shape, at: [f64; 7], travel: [f64; 3]) -> Result<Record> {
        self.ask(py, |query| query.trace(&shape.0, pose(at), travel), |records, trace| records.trace(&trace))
    }

    fn move_and_slide(
        &self,
        py: Python,
        shape: &Shape,
        at: [f64; 7],
        travel: [f64; 3],
        velocity: [f64; 3],
    ) -> Result<Record> {
        let question = |query: &carom::Query| query.move_and_slide(&shape.0, pose(at), travel);
        self.ask(py, question, |records, slide| records.slide(&slide, velocity))
    }
}
