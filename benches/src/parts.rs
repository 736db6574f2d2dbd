//! A hundred turned parts fall into a bin, at two finenesses.

use crate::table::{Table, duration, figure};
use crate::timing::{Contender, alternate, on_threads, timed};
use carom_testbed::{Random, lathed, mesh_box, ring};
use carom_world::{Body, Shape, Vec3, World};

/// Simulated, in seconds. By then they have all landed.
const DURATION: f64 = 1.4;

#[derive(clap::Args)]
pub struct Options {
    /// The facets round a coarse part; a fine one has ten times as many
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u32).range(3..=1000))]
    facets: u32,
    /// How many parts fall
    #[arg(long, default_value_t = 100)]
    parts: u32,
    /// Runs of each
    #[arg(long, default_value_t = 3)]
    rounds: u32,
}

/// A bush, a bolt, a flange and an O-ring, each about 50 mm across.
fn shapes(facets: u32) -> [Shape; 4] {
    let bush = [[0.015, 0.0], [0.025, 0.0], [0.025, 0.02], [0.015, 0.02]];
    let bolt = [[0.0, 0.0], [0.015, 0.0], [0.015, 0.008], [0.007, 0.008], [0.007, 0.05], [0.0, 0.05]];
    let flange = [[0.005, 0.0], [0.025, 0.0], [0.025, 0.004], [0.01, 0.004], [0.01, 0.03], [0.005, 0.03]];
    [lathed(&bush, facets), lathed(&bolt, facets), lathed(&flange, facets), ring(0.02, facets, 8)]
}

fn world(parts: u32, facets: u32) -> anyhow::Result<World> {
    let (mut world, mut random, shapes) = (World::default(), Random::new(1), shapes(facets));
    let height = 0.2 + 0.11 * f64::from(parts / 9);
    world.add(Body::stationary(mesh_box(Vec3::new(0.36, 0.36, height), false)).position([0.0, 0.0, 0.5 * height]))?;
    for (index, shape) in (0..parts).zip(shapes.iter().cycle()) {
        let cell = Vec3::new(f64::from(index % 3) - 1.0, f64::from(index / 3 % 3) - 1.0, f64::from(index / 9) + 0.6);
        world.add(Body::dynamic(shape.clone()).position(cell * 0.11).rotation(random.rotation()))?;
    }
    world.prepare()?;
    Ok(world)
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let facets = [options.facets, 10 * options.facets];
    let worlds = [world(options.parts, facets[0])?, world(options.parts, facets[1])?];
    let seconds = on_threads(1, || {
        let contender = |world: &World| {
            let world = world.clone();
            Box::new(move || timed(|| world.clone().step(DURATION)).1) as Contender
        };
        alternate(options.rounds, worlds.each_ref().map(contender))
    })?;
    let mut table = Table::new(&["Facets round a part", "Time for 1.4 s", "Over the coarse parts'"]);
    for (facets, own) in facets.into_iter().zip(seconds) {
        table.row([facets.to_string(), duration(own), figure(own / seconds[0])]);
    }
    print!("{table}");
    Ok(())
}
