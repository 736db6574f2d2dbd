//! Checks of a robot's paths.

use crate::arrays::{Array, flattened, hit_row};
use crate::error::Result;
use crate::names::Names;
use crate::robot::{Robot, Rows};
use crate::work::{Manner, briefly, launch};
use crate::world::World;
use carom::robots::{self, Separation};
use carom::{BodyId, Vec3};
use carom_run::path::with_held;
use pyo3::prelude::*;
use std::sync::Arc;

/// A row of numbers for each question, and the names of its two bodies.
type Answers<'py> = (Array<'py>, Vec<[Option<String>; 2]>);

#[pyclass(frozen, module = "carom._native")]
pub struct PathChecker {
    checker: robots::PathChecker,
    names: Arc<Names>,
}

#[pymethods]
impl PathChecker {
    #[new]
    fn new(
        py: Python,
        world: &World,
        robot: &Robot,
        margin: f64,
        held: Vec<[String; 2]>,
        with_self: bool,
    ) -> Result<Self> {
        let robot = with_held(&world.world, robot.kinematics(world)?, &robot.name, &held)?;
        let (names, world) = (world.names.clone(), world.world.clone());
        let checker = launch(py, move |_| Ok(robots::PathChecker::new(&world, &robot, margin)?))?;
        Ok(Self { checker: if with_self { checker } else { checker.without_self_collision() }, names })
    }

    /// The time, the point and the normal of each first touch.
    fn segments<'py>(&self, py: Python<'py>, starts: Rows, ends: Rows, manner: Manner) -> Result<Answers<'py>> {
        let segments: Vec<_> =
            starts.split()?.into_iter().zip(ends.split()?).map(|(a, b)| [a, b].map(Vec::from)).collect();
        self.answer(py, &segments, manner, |[from, to]| {
            let hit = self.checker.segment(from, to)?;
            Ok((hit_row(hit.map(|it| (it.time, it.point, it.normal))), hit.map(|it| [it.a, it.b])))
        })
    }

    /// The distance, the point on the link, the normal and the other point of each.
    fn clearances<'py>(&self, py: Python<'py>, positions: Rows, manner: Manner) -> Result<Answers<'py>> {
        let poses: Vec<_> = positions.split()?.into_iter().map(Vec::from).collect();
        self.answer(py, &poses, manner, |positions| {
            let (found, mut row) = (self.checker.clearance(positions)?, [0.0; 10]);
            row[..7].copy_from_slice(&hit_row(found.map(|it| (it.distance, it.points[0], it.normal))));
            row[7..].copy_from_slice(found.map_or(Vec3::repeat(f64::NAN), |it| it.points[1]).as_slice());
            Ok((row, found.map(|Separation { a, b, .. }| [a, b])))
        })
    }
}

impl PathChecker {
    /// A single question is answered on the calling thread, since a planner may ask one after another.
    fn answer<'py, Q: Sync, const N: usize>(
        &self,
        py: Python<'py>,
        questions: &[Q],
        manner: Manner,
        ask: impl Fn(&Q) -> Result<([f64; N], Option<[BodyId; 2]>)> + Sync,
    ) -> Result<Answers<'py>> {
        let answers = match questions {
            [only] => vec![briefly(py, || ask(only))?],
            _ => manner.each(py, questions, ask)?,
        };
        let named = |pair: Option<[BodyId; 2]>| [0, 1].map(|side| self.names.name(pair?[side]).map(String::from));
        let (rows, names) = answers.into_iter().map(|(row, pair)| (row, named(pair))).unzip();
        Ok((flattened(py, rows), names))
    }
}
