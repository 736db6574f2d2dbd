//! Carom's side of a run.

use crate::timing::on_threads;
use anyhow::Result;
use carom_trial::{Engine, Report, STEP, Scene, State};
use carom_world::{World, internal};

#[derive(clap::Args)]
pub struct Options {
    threads: usize,
    /// As JSON
    job: String,
}

/// Runs one job in this process.
pub fn run(options: &Options) -> Result<()> {
    on_threads(options.threads, || carom_trial::serve::<Carom>(&options.job))?
}

pub struct Carom {
    world: World,
    movers: usize,
}

impl Engine for Carom {
    fn new(scene: &Scene) -> Result<Self> {
        let mut world = carom_testbed::benchmark::world(scene)?;
        internal::measure_costs(&mut world);
        Ok(Self { world, movers: scene.movers.len() })
    }

    fn step(&mut self) -> Result<()> {
        Ok(self.world.step(STEP)?)
    }

    fn states(&self) -> impl Iterator<Item = State> {
        self.world.bodies().take(self.movers).map(|body| body.state()).map(|state| State {
            position: state.pose.position.into(),
            rotation: state.pose.rotation.coords.into(),
            velocity: state.velocity.into(),
        })
    }

    fn annotate(&self, report: &mut Report) {
        let costs = internal::costs(&self.world);
        let stages =
            [("Events", costs.events), ("Contacts", costs.contacts), ("Solver", costs.solver), ("Guard", costs.guard)];
        let counts = [("Substeps", costs.substeps), ("Retries", costs.retries), ("Iterations", costs.iterations)];
        report.stages = stages.map(|(name, seconds)| (name.into(), seconds)).into();
        report.counts = counts.map(|(name, count)| (name.into(), count as f64)).into();
        report.reported_lost = Some(self.world.time_lost());
    }
}
