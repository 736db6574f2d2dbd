//! Stepping one world, or many at once.

use crate::error::Result;
use crate::hook::{self, Failure};
use crate::work::{Manner, Signals, briefly, perform};
use crate::world::World;
use carom_io::Watch;
use carom_world::internal::{has_newcomers, warning_text};
use pyo3::prelude::*;
use rayon::prelude::*;
use std::time::Instant;

/// A step that is expected to take fewer seconds than this is taken on the calling thread. Handing it to another and back
/// costs more than most steps of a control loop do.
const BRIEF: f64 = 1e-3;

/// The seconds that a world's last step simulated, and those that it took.
#[derive(Clone, Copy)]
pub struct Pace([f64; 2]);

impl Default for Pace {
    fn default() -> Self {
        Self([0.0, f64::INFINITY])
    }
}

impl Pace {
    fn is_brief(self, span: f64) -> bool {
        let [simulated, taken] = self.0;
        taken * span.max(simulated) < BRIEF * simulated
    }
}

impl World {
    /// Sees to new bodies, and gives the warnings about them.
    pub fn admit(&mut self, watch: &Watch) -> Result<Vec<String>> {
        if !has_newcomers(&self.world) {
            return Ok(Vec::new());
        }
        self.pace = Pace::default();
        let warnings = watch.over(&mut self.world, carom::World::prepare)?;
        Ok(warnings.iter().map(|warning| warning_text(&self.world, warning)).collect())
    }

    /// However the step ends, its events are kept. The hook is held only meanwhile, so that Python can collect it.
    fn step_while(
        &mut self,
        time: f64,
        hook: Option<Py<PyAny>>,
        watch: Option<&Watch>,
        mut go_on: impl FnMut() -> bool,
    ) -> Result<()> {
        self.forget_removed();
        let (failure, began, span) = (Failure::default(), Instant::now(), time - self.world.time());
        hook.into_iter().for_each(|hook| hook::set(&mut self.world, self.names.clone(), hook, failure.clone()));
        let mut step = |world: &mut carom::World| world.step_while(time, || go_on() && !failure.has_happened());
        let stepped = match watch {
            Some(watch) => watch.over(&mut self.world, step),
            None => step(&mut self.world),
        };
        self.world.events().clone_into(&mut self.events);
        self.world.clear_hook();
        self.pace = Pace([span, began.elapsed().as_secs_f64()]);
        failure.raise()?;
        Ok(stepped?)
    }

    fn step_watched(&mut self, time: f64, hook: Option<Py<PyAny>>, watch: &Watch) -> Result<()> {
        self.step_while(time, hook, Some(watch), || !watch.is_cancelled())
    }

    pub fn step_alone(&mut self, py: Python, time: f64, hook: Option<Py<PyAny>>) -> Result<()> {
        if hook.is_some() || !self.pace.is_brief(time - self.world.time()) {
            return perform(py, |watch| self.step_watched(time, hook, watch));
        }
        briefly(py, || {
            let mut signals = Signals::default();
            let stepped = self.step_while(time, None, None, || signals.are_quiet());
            signals.raise().and(stepped)
        })
    }
}

/// Moves each world on by `dt`, and gives the warnings about new bodies. One that fails doesn't stop the others.
#[pyfunction]
pub fn step_each(
    py: Python,
    mut worlds: Vec<PyRefMut<World>>,
    hooks: Vec<Option<Py<PyAny>>>,
    dt: f64,
    manner: Manner,
) -> Result<Vec<String>> {
    let worlds: Vec<(&mut World, _)> = worlds.iter_mut().map(|world| &mut **world).zip(hooks).collect();
    let outcomes: Vec<Result<Vec<String>>> = manner.perform(py, |watch| {
        let step = |(world, hook): (&mut World, _)| {
            let warnings = world.admit(watch)?;
            world.step_watched(world.world.time() + dt, hook, watch).map(|()| warnings)
        };
        Ok(worlds.into_par_iter().map(step).collect())
    })?;
    Ok(outcomes.into_iter().collect::<Result<Vec<_>>>()?.concat())
}
