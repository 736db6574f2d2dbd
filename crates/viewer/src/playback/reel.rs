//! A run that can be wound to any time.
//!
//! A scout world goes ahead and leaves checkpoints. An earlier time is shown by stepping a copy of the checkpoint
//! before it, which gives the very same run, since a world's results don't depend on where its steps are cut.

use super::log::Log;
use carom::{BodyRef, BodyState, EventKind, Touch, World};
use carom_io::{Error, Result};
use carom_scene::Schedule;

/// How long an impact stays marked, in simulated seconds.
pub const LINGER: f64 = 0.2;
/// No more than this many are kept from before the last step.
const MOST_LINGERING: usize = 500;
/// The longest step of a continuous world, which keeps paths smooth and the window responsive.
const LONGEST_STEP: f64 = 1.0 / 60.0;
/// The steps between checkpoints at first. That doubles whenever there are too many.
const FIRST_SPACING: f64 = 8.0;
const MOST_CHECKPOINTS: usize = 48;

/// The run at one time.
#[derive(Clone)]
struct Take {
    world: World,
    /// The recent impacts, in order.
    impacts: Vec<(f64, Touch)>,
    /// How many times the run had been changed by then.
    era: usize,
}

impl Take {
    /// Steps towards `time`. A discrete world takes whole steps only, and so may pass it.
    fn step(&mut self, time: f64, schedule: &Schedule) -> Result<()> {
        let (now, dt) = (self.world.time(), stride(schedule));
        let steps = (now / dt).round();
        let tick = if steps * dt > now { steps * dt } else { (steps + 1.0) * dt };
        self.world.step_to(tick.min(if schedule.is_discrete { schedule.duration } else { time }))?;

        let stale = self.impacts.partition_point(|(when, _)| *when < now - LINGER);
        self.impacts.drain(..stale.max(self.impacts.len().saturating_sub(MOST_LINGERING)));
        self.impacts.extend(self.world.events().iter().filter_map(|event| match event.kind {
            EventKind::Impact(impact) => Some((event.time, impact.touch)),
            _ => None,
        }));
        Ok(())
    }
}

fn stride(schedule: &Schedule) -> f64 {
    if schedule.is_discrete { schedule.dt } else { schedule.dt.min(LONGEST_STEP) }
}

pub struct Reel {
    schedule: Schedule,
    scout: Take,
    /// `None` while it is the scout that is shown, so that a heavy scene is simulated only once.
    shown: Option<Take>,
    /// The time that is shown: the shown world's own, or for a discrete one, an instant of its last step.
    time: f64,
    /// In order. The first of each era is kept for good.
    checkpoints: Vec<Take>,
    spacing: f64,
    /// Why the scout can go no further.
    fault: Option<Error>,
    pub log: Log,
}

impl Reel {
    pub fn new(world: World, schedule: Schedule) -> Self {
        let (log, time, spacing) = (Log::new(&world), world.time(), FIRST_SPACING * stride(&schedule));
        let scout = Take { world, impacts: Vec::new(), era: 0 };
        Self { schedule, checkpoints: vec![scout.clone()], scout, shown: None, time, spacing, fault: None, log }
    }

    fn take(&self) -> &Take {
        self.shown.as_ref().unwrap_or(&self.scout)
    }

    pub fn world(&self) -> &World {
        &self.take().world
    }

    pub fn state(&self, body: &BodyRef) -> BodyState {
        let earlier = (self.time < self.world().time()).then(|| body.state_at(self.time).ok());
        earlier.flatten().unwrap_or_else(|| body.state())
    }

    pub fn impacts(&self) -> &[(f64, Touch)] {
        &self.take().impacts
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn scouted(&self) -> f64 {
        self.scout.world.time()
    }

    pub fn end(&self) -> f64 {
        if self.scout.world.stopped().is_some() { self.scouted() } else { self.schedule.duration }
    }

    /// Takes at most one step towards showing `time`.
    pub fn approach(&mut self, time: f64) -> Result<()> {
        let checkpoint = &self.checkpoints[self.checkpoints.partition_point(|it| it.world.time() <= time).max(1) - 1];
        if time >= self.scouted() {
            self.shown = None;
            if time > self.scouted() {
                self.step_scout(time)?;
            }
        } else if time < self.time || checkpoint.world.time() > self.world().time() || checkpoint.era != self.take().era
        {
            self.shown = Some(checkpoint.clone());
        } else if let Some(shown) = self.shown.as_mut().filter(|shown| shown.world.time() < time) {
            shown.step(time, &self.schedule)?;
        }
        self.time = time.min(self.world().time());
        Ok(())
    }

    /// Sends the scout one step further. False if it is at the end.
    pub fn scout(&mut self) -> bool {
        if self.scouted() >= self.end() || self.fault.is_some() {
            return false;
        }
        self.shown.get_or_insert_with(|| self.scout.clone());
        self.step_scout(self.end()).is_ok()
    }

    /// Shows one step more. False at the end.
    pub fn run_on(&mut self) -> bool {
        self.time < self.end() && self.approach(self.end()).is_ok()
    }

    /// When the run that is shown was last changed, or else began.
    pub fn era_start(&self) -> f64 {
        self.checkpoints.iter().find(|it| it.era == self.take().era).map_or(0.0, |first| first.world.time())
    }

    fn step_scout(&mut self, time: f64) -> Result<()> {
        if self.fault.is_none() {
            self.fault = self.scout.step(time, &self.schedule).err();
        }
        self.fault.clone().map_or(Ok(()), Err)?;
        self.log.record(&self.scout.world);
        if self.checkpoints.last().is_some_and(|last| self.scouted() >= last.world.time() + self.spacing) {
            self.checkpoints.push(self.scout.clone());
            self.thin();
        }
        Ok(())
    }

    fn thin(&mut self) {
        if self.checkpoints.len() > MOST_CHECKPOINTS + self.scout.era {
            let (mut era, mut keep) = (None, false);
            self.checkpoints.retain(|checkpoint| {
                keep = era.replace(checkpoint.era) != Some(checkpoint.era) || !keep;
                keep
            });
            self.spacing *= 2.0;
        }
    }

    /// Goes on from `world`, a changed copy of the one shown, for up to `duration`. What came after is forgotten.
    pub fn branch(&mut self, world: World, duration: f64) {
        self.time = world.time();
        self.schedule.duration = self.time + duration;
        self.scout = Take { world, impacts: Vec::new(), era: self.take().era + 1 };
        self.checkpoints.retain(|checkpoint| checkpoint.world.time() < self.time);
        self.checkpoints.push(self.scout.clone());
        self.log.rewind_to(&self.scout.world);
        (self.shown, self.fault) = (None, None);
    }
}
