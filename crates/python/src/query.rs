//! Queries. Single answers cross as JSON, and those in bulk as arrays.

use crate::arrays::{Array, Flat, flattened, points, pose, pose_row};
use crate::error::{Result, refused};
use crate::names::merged;
use crate::work::{briefly, each};
use crate::world::{Shape, World};
use carom_world::{BodyId, HitKind, Nearest, Place, RayHit, ShapeHit, Slide, Trace, Vec3};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::{Value, json};

/// A filter, and the world that it is asked of as that is at the time.
#[pyclass(frozen, module = "carom._native")]
pub struct Query {
    world: Py<World>,
    mask: u64,
    sensors: bool,
    without: Vec<BodyId>,
    gap: Option<f64>,
}

type Answer = std::result::Result<Value, carom_world::Error>;

impl Query {
    fn of<'a>(&self, world: &'a World) -> carom_world::Query<'a> {
        let query = world.world.query().mask(self.mask).sensors(self.sensors);
        let query = self.without.iter().copied().fold(query, carom_world::Query::without);
        self.gap.into_iter().fold(query, carom_world::Query::gap)
    }

    fn idle_world<'py>(&'py self, py: Python<'py>) -> Result<PyRef<'py, World>> {
        self.world
            .try_borrow(py)
            .map_err(|_| refused("the world is busy: its hook and other threads can't use it during a step"))
    }

    fn ask(&self, py: Python, question: impl FnOnce(&carom_world::Query, &World) -> Answer + Send) -> Result<String> {
        let world = &*self.idle_world(py)?;
        briefly(py, || Ok(question(&self.of(world), world)?.to_string()))
    }
}

#[pymethods]
impl Query {
    #[new]
    fn new(world: PyRef<World>, mask: u64, sensors: bool, without: Vec<String>, gap: Option<f64>) -> Result<Self> {
        let without = without.iter().map(|name| world.id(name)).collect::<Result<_>>()?;
        Ok(Self { world: world.into(), mask, sensors, without, gap })
    }

    fn containing(&self, py: Python, point: [f64; 3]) -> Result<String> {
        self.ask(py, |query, world| Ok(query.containing(point)?.iter().map(|it| place(world, it)).collect()))
    }

    fn contains<'py>(&self, py: Python<'py>, at: Flat) -> Result<Array<'py, bool>> {
        let world = self.idle_world(py)?;
        let query = self.of(&world);
        Ok(numpy::PyArray1::from_vec(py, each(py, &points(&at)?, |&point| Ok(query.contains(point)?))?))
    }

    fn cast_ray(&self, py: Python, origin: [f64; 3], direction: [f64; 3], max_distance: f64) -> Result<String> {
        self.ask(py, |query, world| {
            let answer = |RayHit { place: at, distance, point, normal, .. }| {
                merged(spot(world, &at, point, normal), json!({ "distance": distance }))
            };
            Ok(query.cast_ray(origin, direction, max_distance)?.map(answer).into())
        })
    }

    /// For each ray, its distance, point and normal; and the name of the body that it meets.
    fn cast_rays<'py>(
        &self,
        py: Python<'py>,
        origins: Flat,
        directions: Flat,
        max_distance: f64,
    ) -> Result<(Array<'py>, Vec<Option<Bound<'py, PyString>>>)> {
        const MISS: [f64; 7] = [f64::INFINITY, f64::NAN, f64::NAN, f64::NAN, f64::NAN, f64::NAN, f64::NAN];
        let world = self.idle_world(py)?;
        let (query, rays) = (self.of(&world), points(&origins)?.into_iter().zip(points(&directions)?));
        let hits = each(py, &Vec::from_iter(rays), |&(from, along)| Ok(query.cast_ray(from, along, max_distance)?))?;
        let row = |RayHit { distance, point: p, normal: n, .. }| [distance, p.x, p.y, p.z, n.x, n.y, n.z];
        let name = |hit: &Option<RayHit>| Some(PyString::intern(py, world.names.name(hit.as_ref()?.place.body)?));
        Ok((flattened(py, hits.iter().map(|hit| hit.map_or(MISS, row)).collect()), hits.iter().map(name).collect()))
    }

    fn nearest_to_point(&self, py: Python, point: [f64; 3], max_distance: f64) -> Result<String> {
        self.ask(py, |query, world| Ok(query.nearest_to_point(point, max_distance)?.map(|it| gap(world, &it)).into()))
    }

    fn nearest(&self, py: Python, shape: &Shape, at: [f64; 7], max_distance: f64) -> Result<String> {
        self.ask(py, |query, world| {
            Ok(query.nearest(&shape.0, pose(at), max_distance)?.map(|it| gap(world, &it)).into())
        })
    }

    fn overlapping(&self, py: Python, shape: &Shape, at: [f64; 7]) -> Result<String> {
        self.ask(py, |query, world| {
            Ok(query.overlapping(&shape.0, pose(at))?.iter().map(|it| gap(world, it)).collect())
        })
    }

    fn cast_shape(&self, py: Python, shape: &Shape, at: [f64; 7], travel: [f64; 3], turn: [f64; 3]) -> Result<String> {
        self.ask(py, |query, world| {
            Ok(query.cast_shape(&shape.0, pose(at), travel, turn)?.map(|hit| shape_hit(world, &hit)).into())
        })
    }

    fn trace(&self, py: Python, shape: &Shape, at: [f64; 7], travel: [f64; 3]) -> Result<String> {
        self.ask(py, |query, world| {
            let Trace { pose, hit, remainder, .. } = query.trace(&shape.0, pose(at), travel)?;
            let hit = hit.map(|hit| shape_hit(world, &hit));
            Ok(json!({ "position": pose.position, "hit": hit, "remainder": remainder }))
        })
    }

    fn move_and_slide(
        &self,
        py: Python,
        shape: &Shape,
        at: [f64; 7],
        travel: [f64; 3],
        velocity: [f64; 3],
    ) -> Result<String> {
        self.ask(py, |query, world| {
            let slide @ Slide { pose, hits, .. } = &query.move_and_slide(&shape.0, pose(at), travel)?;
            let hits: Vec<_> = hits.iter().map(|hit| shape_hit(world, hit)).collect();
            Ok(json!({ "position": pose.position, "hits": hits, "velocity": slide.clip(velocity) }))
        })
    }
}

fn place(world: &World, &Place { body, part, tile, triangle, .. }: &Place) -> Value {
    let part_name = world.names.part_name(body, part);
    json!({ "body": world.names.name(body), "part": part, "part_name": part_name, "tile": tile, "triangle": triangle })
}

fn spot(world: &World, at: &Place, point: Vec3, normal: Vec3) -> Value {
    merged(place(world, at), json!({ "point": point, "normal": normal }))
}

fn gap(world: &World, found: &Nearest) -> Value {
    let own = json!({ "distance": found.distance, "own_point": found.own_point, "own_part": found.own_part });
    merged(spot(world, &found.place, found.point, found.normal), own)
}

pub fn shape_hit(world: &World, hit: &ShapeHit) -> Value {
    let kind = match hit.kind {
        HitKind::Hit => "hit",
        HitKind::AtStart => "at_start",
        _ => "unsure",
    };
    let (ShapeHit { fraction, own_part, .. }, pose) = (hit, pose_row(hit.pose));
    let own = json!({
        "kind": kind, "fraction": fraction, "position": pose[..3], "rotation": pose[3..], "own_part": own_part,
    });
    merged(spot(world, &hit.place, hit.point, hit.normal), own)
}
