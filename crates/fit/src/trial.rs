//! One run of the scene beside one recording.

use crate::tracks::{ROTATION, Recording, Sample};
use carom::{BodyId, BodyState, Quat, Vec3};
use carom_io::{Error, ErrorKind, Result, Watch, limits, quoted, refuse, suggestion};
use carom_run::Simulation;
use carom_run::rows::STATE_COLUMNS;
use carom_scene::{Data, Key, Scene, Sort};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// In seconds: an error of velocity counts as the distance that it would make in this time.
const VELOCITY_SECONDS: f64 = 0.1;

/// A key whose value is sought.
#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub key: Key,
    low: f64,
    high: f64,
}

impl Unknown {
    pub fn new(scene: &mut Scene, key: &str, [low, high]: [f64; 2]) -> Result<Self> {
        let key = scene.key(key)?;
        let problem = match key.sort() {
            Sort::Number if low < high && (high - low).is_finite() => return Ok(Self { key, low, high }),
            Sort::Number => format!("the bounds must be finite, with the lower one first, not {low} and {high}"),
            Sort::Several => "only a single number can be fitted; name one part of this, such as its x".into(),
            _ => "only a number that can take any value between two bounds can be fitted".into(),
        };
        Err(Error::input(problem).within(key.text()))
    }

    /// The value at this share of the way from its lower bound to its upper one.
    pub fn value(&self, share: f64) -> f64 {
        (self.low + share * (self.high - self.low)).clamp(self.low, self.high)
    }
}

/// A recording, with the scene as it was then.
#[derive(Debug)]
pub(crate) struct Trial {
    scene: Scene,
    pub recording: Recording,
    /// For each body that the recording has, its handle and the metres that it counts a radian as.
    bodies: Vec<Option<(BodyId, f64)>>,
    pub runs: AtomicU64,
}

impl Trial {
    /// With `placed`, each body starts as its samples at time 0 have it.
    pub fn new(scene: &Scene, recording: Recording, names: &[(String, usize)], placed: bool) -> Result<Self> {
        let mut scene = scene.clone();
        let starts = recording.samples.iter().take_while(|sample| placed && sample.time == 0.0);
        if placed && starts.clone().next().is_none() {
            let cause = "this recording has no row at time 0 to start from";
            return Err(Error::input(cause).at_line(recording.samples[0].line));
        }
        for sample in starts {
            place(&mut scene, &names[sample.body].0, sample)
                .map_err(|error| error.without_line().at_line(sample.line))?;
        }
        // What is wrong with the scene shows when it is built, unless the values that are sought put it right.
        let _ = scene.prepare();
        Ok(Self { scene, recording, bodies: Vec::new(), runs: AtomicU64::new(0) })
    }

    /// The scene with each unknown at a share of its range.
    pub fn start(&self, unknowns: &[Unknown], shares: &[f64]) -> Result<Simulation> {
        let values = unknowns.iter().zip(shares).map(|(it, &share)| (&it.key, Data::Number(it.value(share))));
        Simulation::new(self.scene.build_with(values)?)
    }

    /// Finds the recording's bodies in a world of its scene.
    pub fn cast(&mut self, simulation: &Simulation, names: &[(String, usize)]) -> Result<()> {
        self.bodies = vec![None; names.len()];
        for sample in &self.recording.samples {
            if self.bodies[sample.body].is_some() {
                continue;
            }
            let name = &names[sample.body].0;
            let Some((actor, body)) = simulation.movers().find(|(actor, _)| actor.name == name) else {
                let hint = suggestion(name, simulation.movers().map(|(actor, _)| actor.name.as_str()));
                let cause = format!("the scene has no body {} that can move; {hint}", quoted(name));
                return Err(Error::input(cause).at_line(sample.line));
            };
            let reach = 0.5 * body.shape().bounds().size().max();
            self.bodies[sample.body] = Some((actor.id, if reach > 0.0 && reach.is_finite() { reach } else { 1.0 }));
        }
        let (last, end) = (&self.recording.samples[self.recording.samples.len() - 1], simulation.schedule().duration);
        // A track in milliseconds, or by the wall clock, would otherwise be fitted for hours.
        if last.time > 1.05 * end {
            let cause = format!(
                "the time {} is past the scene's end at {end} s; times are seconds from its start, and \
                 world.duration sets its end",
                last.time
            );
            return Err(Error::input(cause).at_line(last.line));
        }
        limits::STEPS.check((last.time / simulation.schedule().dt) as u64)
    }

    /// The samples up to this share of the recording's time, and at least those of its first instant after 0.
    pub fn samples(&self, horizon: f64) -> &[Sample] {
        let samples = &self.recording.samples;
        let first = samples.iter().map(|sample| sample.time).find(|&time| time > 0.0).unwrap_or_default();
        let end = first + horizon * (samples[samples.len() - 1].time - first);
        if horizon < 1.0 { &samples[..samples.partition_point(|sample| sample.time <= end)] } else { samples }
    }

    /// Runs a simulation, and shows `visit` the state of each sample's body at its time. A body that has left play
    /// stays where it left.
    pub fn follow(
        &self,
        mut simulation: Simulation,
        samples: &[Sample],
        watch: &Watch,
        mut visit: impl FnMut(&Sample, &BodyState, f64),
    ) -> Result<()> {
        self.runs.fetch_add(1, Relaxed);
        let (schedule, mut steps) = (simulation.schedule(), 0.0);
        watch.over(simulation.world_mut(), |world| {
            for sample in samples {
                while world.time() < sample.time && world.stopped().is_none() {
                    steps += 1.0;
                    let time = if schedule.is_discrete { steps * schedule.dt } else { sample.time };
                    world.step_while(time, || !watch.is_cancelled())?;
                    watch.check()?;
                }
                let Some((id, reach)) = self.bodies[sample.body] else { refuse!("a body of the tracks is missing") };
                let body = world.body(id)?;
                visit(
                    sample,
                    &if sample.time < world.time() { body.state_at(sample.time)? } else { body.state() },
                    reach,
                );
            }
            Ok(())
        })
    }

    /// Each measurement's error in metres, up to a horizon. `None` if the scene can't be run with these values.
    pub fn errors(&self, unknowns: &[Unknown], shares: &[f64], horizon: f64, watch: &Watch) -> Option<Vec<f64>> {
        watch.check().ok()?;
        let samples = self.samples(horizon);
        let mut errors = Vec::with_capacity(3 * samples.len());
        let compare = |sample: &Sample, state: &BodyState, reach| push_errors(sample, state, reach, &mut errors);
        self.follow(self.start(unknowns, shares).ok()?, samples, watch, compare).ok()?;
        errors.iter().all(|error| error.is_finite()).then_some(errors)
    }

    /// Why [`Self::errors`] gives nothing.
    pub fn failure(&self, unknowns: &[Unknown], shares: &[f64], watch: &Watch) -> Error {
        let run = self.start(unknowns, shares).and_then(|it| self.follow(it, self.samples(1.0), watch, |_, _, _| ()));
        run.err().unwrap_or_else(|| Error::new(ErrorKind::Input, "no values within the bounds give a run"))
    }
}

fn push_errors(sample: &Sample, state: &BodyState, reach: f64, errors: &mut Vec<f64>) {
    let mut compare = |first: usize, got: Vec3, weight: f64| {
        let measured = sample.numbers[first..first + 3].iter().zip(got.iter()).filter(|(it, _)| !it.is_nan());
        errors.extend(measured.map(|(measured, got)| (got - measured) * weight));
    };
    compare(0, state.pose.position, 1.0);
    compare(7, state.velocity, VELOCITY_SECONDS);
    compare(10, state.angular_velocity, VELOCITY_SECONDS * reach);
    if let [x, y, z, w] = sample.numbers[ROTATION]
        && !w.is_nan()
    {
        // Twice the sine of half the angle, along the axis: the chord that a point at `reach` from that axis is off by.
        let turn = state.pose.rotation * Quat::new_unchecked([x, y, z, w].into()).inverse();
        errors.extend(turn.imag().iter().map(|each| 2.0 * reach * each * turn.w.signum()));
    }
}

/// Sets the keys of a body, or of a ball on the table, to what was measured of it.
fn place(scene: &mut Scene, name: &str, sample: &Sample) -> Result<()> {
    let is_ball = scene.has_table() && scene.clone().key(&format!("bodies.{name}")).is_err();
    let owner = format!("{}.{name}", if is_ball { "balls" } else { "bodies" });
    for (first, key) in [(0, "position"), (7, "velocity"), (10, "angular_velocity")] {
        // A ball's position is its point of the cloth.
        for (axis, letter) in STATE_COLUMNS.iter().enumerate().take(if is_ball && first == 0 { 2 } else { 3 }) {
            if let number = sample.numbers[first + axis]
                && !number.is_nan()
            {
                scene.set(&format!("{owner}.{key}.{letter}"), &format!("{number:?}"))?;
            }
        }
    }
    match &sample.numbers[ROTATION] {
        rotation if is_ball || rotation[0].is_nan() => Ok(()),
        rotation => scene.set(&format!("{owner}.rotation"), &format!("{rotation:?}")),
    }
}
