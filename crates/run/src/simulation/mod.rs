//! Running a scene.

mod events;
mod game;
mod inspect;
mod readings;
mod summary;
mod ticks;
mod verify;

pub use events::{Meeting, NamedEvent};
pub use game::{BallContact, CueSummary, Pot, RulingSummary, ShotSummary};
pub use inspect::SceneReport;
pub use readings::{ContactSummary, JOINT_COLUMNS, JointSummary, joint_numbers, joint_word};
pub use summary::{BodySummary, EnergyFlows, Stats, Summary};
pub use summary::{hash_text, status_word};
pub use verify::{Gain, Opening, Overlap, Verification};

use carom::{BodyId, BodyRef, BodyState, JointId, Kind, Status, Warning, World};
use carom_io::{Error, Result, Watch, limits, memory, refuse, text};
use carom_scene::{Actor, Game, Scene, Schedule, Setup, Stop};
use carom_world::internal::warning_text;
use rustc_hash::FxHashSet;
use std::path::Path;
use std::time::{Duration, Instant};
use ticks::Ticks;

/// How long a step may take by the clock before it is broken off, to write its events and to heed Ctrl-C.
const STINT: Duration = Duration::from_millis(20);
/// How many times larger than its snapshot a world is while it is loaded.
const SNAPSHOT_GROWTH: usize = 6;
/// How many overlaps at the start are warned of one by one.
const MOST_WARNINGS: usize = 10;

/// What a run does besides stepping.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunOptions {
    /// How many times a second [`Recorder::sample`] is called, if it is at all.
    pub fps: Option<f64>,
    /// Whether to check by brute force, after every `dt`, that nothing has passed into anything.
    pub verify: bool,
}

/// What takes note of a run as it goes. It can't change the result.
pub trait Recorder {
    /// Called for each multiple of 1/fps, at which [`Simulation::states_at`] can be read.
    fn sample(&mut self, _simulation: &Simulation, _time: f64) -> Result<()> {
        Ok(())
    }

    /// Called after each step, of whatever length, when [`Simulation::events`] has its events.
    fn stepped(&mut self, _simulation: &Simulation) -> Result<()> {
        Ok(())
    }

    /// Called by [`Simulation::run_to_files`] on those that it makes, once the run has ended well.
    fn finish(self: Box<Self>, _simulation: &Simulation) -> Result<()> {
        Ok(())
    }
}

/// A scene's world, with the names of its bodies and the plan of its run.
#[derive(Debug)]
pub struct Simulation {
    world: World,
    /// In the order in which they were added, which is that of their handles.
    actors: Vec<Actor>,
    schedule: Schedule,
    warnings: Vec<String>,
    /// The joints whose motors have been warned of.
    stalled: FxHashSet<JointId>,
    game: Option<Game>,
    verification: Option<Verification>,
    setup_seconds: f64,
    simulate_seconds: f64,
}

impl Simulation {
    /// Builds a scene's world, at time 0.
    pub fn start(scene: &Scene) -> Result<Self> {
        let began = Instant::now();
        let mut simulation = Self::new(scene.build()?).map_err(|error| scene.blame(error))?;
        simulation.measure_cue(scene)?;
        simulation.warnings.splice(..0, scene.warnings());
        simulation.setup_seconds = scene.read_seconds() + began.elapsed().as_secs_f64();
        Ok(simulation)
    }

    /// Gets a world ready for its first step, and finds what is wrong with where its bodies start.
    pub fn new(Setup { mut world, actors, schedule, game, warnings }: Setup) -> Result<Self> {
        let found = world.prepare()?;
        let mut new = Self {
            world,
            actors,
            schedule,
            warnings,
            game,
            stalled: FxHashSet::default(),
            verification: None,
            setup_seconds: 0.0,
            simulate_seconds: 0.0,
        };
        new.warnings.extend(found.iter().take(MOST_WARNINGS).map(|warning| warning_text(&new.world, warning)));
        if let Some(rest) = found.get(MOST_WARNINGS..).filter(|rest| !rest.is_empty()) {
            let overlaps = rest.iter().all(|warning| matches!(warning, Warning::Overlap { .. }));
            let what = if overlaps { "pairs start overlapping" } else { "warnings about how bodies start" };
            new.warnings.push(format!("{} more {what}", rest.len()));
        }
        Ok(new)
    }

    /// Takes up a run of `scene` from the snapshot in a file. The scene gives only the run's duration and step.
    pub fn load(scene: &Scene, path: &Path) -> Result<Self> {
        let mut simulation = Self::start(scene)?;
        simulation.world = text::parse_file(path, |bytes| {
            memory::check(bytes.len(), SNAPSHOT_GROWTH, "to load it")?;
            let (world, duration) = (World::load(&bytes)?, simulation.schedule.duration);
            let is_same = |(body, actor): (BodyRef, &Actor)| body.id() == actor.id && *body.name() == *actor.name;
            if world.bodies().count() != simulation.actors.len() || !world.bodies().zip(&simulation.actors).all(is_same)
            {
                refuse!("this is a snapshot of another scene, with other bodies");
            }
            if world.time() > duration {
                refuse!("it was saved at {} s, past the scene's end at {duration} s; set world.duration", world.time());
            }
            Ok(world)
        })?;
        simulation.game.iter_mut().for_each(|game| game.outcome = None);
        let ignored = scene.changes().iter().filter(|key| !["world.duration", "world.dt"].contains(&key.as_str()));
        simulation.warnings = ignored.map(|key| format!("{key} is as the snapshot has it, whatever is set")).collect();
        Ok(simulation)
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to step or change by hand.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Every body of the scene, in order.
    pub fn actors(&self) -> &[Actor] {
        &self.actors
    }

    /// The body of the scene with this handle.
    pub fn actor(&self, id: BodyId) -> Option<&Actor> {
        self.actors.get(id.index()).filter(|actor| actor.id == id)
    }

    fn name(&self, id: BodyId) -> &str {
        self.actor(id).map_or("", |actor| &actor.name)
    }

    /// The bodies that results list: those that aren't static.
    pub fn movers(&self) -> impl Iterator<Item = (&Actor, BodyRef<'_>)> {
        let moving = self.actors.iter().filter(|actor| actor.kind != Kind::Static);
        moving.filter_map(|actor| Some((actor, self.world.body(actor.id).ok()?)))
    }

    /// The state of each of those that is in play at the time of a sample.
    pub fn states_at(&self, time: f64) -> impl Iterator<Item = Result<(&Actor, BodyState)>> {
        self.movers().filter_map(move |(actor, body)| {
            Some(self.state_in_play(&body, time).transpose()?.map(|state| (actor, state)))
        })
    }

    /// The state of a body at the time of a sample, unless it has left play.
    pub(crate) fn state_in_play(&self, body: &BodyRef, time: f64) -> Result<Option<BodyState>> {
        let state = if time == self.world.time() { body.state() } else { body.state_at(time)? };
        Ok(Some(state).filter(|state| !matches!(state.status, Status::Pocketed | Status::OffTable)))
    }

    /// The events of the last step, in time order.
    pub fn events(&self) -> impl Iterator<Item = NamedEvent<'_>> {
        self.world.events().iter().filter_map(|event| self.named(event))
    }

    /// How long the run is.
    pub fn schedule(&self) -> Schedule {
        self.schedule
    }

    /// What was odd about the scene, though it could be built, and then about its run.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Why the run has ended, or would if its time were up now.
    pub fn stopped(&self) -> Stop {
        match self.world.stopped() {
            None => Stop::Duration,
            Some(carom::Stop::Contact(_)) => Stop::Contact,
            Some(_) => Stop::Rest,
        }
    }

    /// Runs to the end, on the current rayon pool.
    pub fn run(&mut self, options: RunOptions, recorders: &mut [&mut dyn Recorder], watch: &Watch) -> Result<()> {
        let began = self.world.time();
        let milliseconds = |time: f64| ((time - began) * 1e3) as u64;
        watch.begin(milliseconds(self.schedule.duration));
        self.advance(options, recorders, watch, |time| {
            watch.reach(milliseconds(time));
            Ok(())
        })
    }

    /// Runs to the end, and tells `heed` the time that it has reached between steps.
    ///
    /// A continuous world's results don't depend on its steps, so it goes straight to each instant that is looked at.
    pub fn advance(
        &mut self,
        options: RunOptions,
        recorders: &mut [&mut dyn Recorder],
        watch: &Watch,
        mut heed: impl FnMut(f64) -> Result<()>,
    ) -> Result<()> {
        let (Schedule { duration, dt, is_discrete, .. }, start) = (self.schedule, self.world.time());
        let mut samples = sample_ticks(options.fps, start, duration)?;
        let mut steps = if is_discrete || options.verify { Ticks::every(dt, start) } else { Ticks::NEVER };
        loop {
            let target = steps.next().min(duration).min(if is_discrete { f64::INFINITY } else { samples.next() });
            let is_whole = self.step_towards(target, watch)?;
            // A step that was broken off may have left some of the events of its last instant.
            let settled = if is_whole { self.world.time() } else { self.world.time().next_down() };
            recorders.iter_mut().try_for_each(|recorder| recorder.stepped(self))?;
            while let Some(time) = samples.take_up_to(settled) {
                recorders.iter_mut().try_for_each(|recorder| recorder.sample(self, time))?;
            }
            let is_over = settled == duration || self.world.stopped().is_some();
            if (steps.take_up_to(settled).is_some() || is_over) && options.verify {
                self.verify();
            }
            if is_over {
                return Ok(());
            }
            watch.check()?;
            heed(self.world.time())?;
        }
    }

    /// False if the step was broken off.
    fn step_towards(&mut self, time: f64, watch: &Watch) -> Result<bool> {
        let (began, mut is_whole) = (Instant::now(), true);
        let go_on = || {
            is_whole = began.elapsed() < STINT && !watch.is_cancelled();
            is_whole
        };
        watch.over(&mut self.world, |world| world.step_while(time, go_on))?;
        self.simulate_seconds += began.elapsed().as_secs_f64();
        self.note_stalls();
        self.game.iter_mut().flat_map(|game| &mut game.outcome).for_each(|outcome| outcome.record(&self.world));
        Ok(is_whole && !watch.is_cancelled() || self.world.stopped().is_some())
    }
}

fn sample_ticks(fps: Option<f64>, start: f64, end: f64) -> Result<Ticks> {
    let Some(fps) = fps else { return Ok(Ticks::NEVER) };
    if !(fps > 0.0 && fps.is_finite()) {
        return Err(Error::input(format_args!("must be a finite number above 0, not {fps}")).within("fps"));
    }
    limits::SAMPLES.check(((end - start) * fps) as u64)?;
    Ok(Ticks::at_rate(fps, start))
}
