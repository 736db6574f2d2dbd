//! What bodies that do nothing add to a step.

use super::Choice;
use crate::table::{Table, duration};
use crate::timing::{Contender, in_turns, median, ratio, timed};
use anyhow::{Result, ensure};
use carom_testbed::benchmark::{arena, movers};
use carom_trial::{Arena, STEP, Scene};
use carom_world::{Body, Kind, Settings, Shape, World};

/// Few enough that the heap is still tumbling at the end.
const STEPS: u32 = 90;

/// Times 100 hulls that fall in a heap on a floor: alone, and beside a field of cubes that sleep or are static.
pub fn measure(choice: &Choice) -> Result<Table> {
    let mut heap = Scene::new("hulls", 0.16, choice.seed)?;
    heap.movers.truncate(100);
    let count = (1e4 * choice.scale) as usize;
    let fields = [("nothing", Kind::Static, 0), ("sleeping", Kind::Dynamic, count), ("static", Kind::Static, count)];
    let worlds = fields.iter().map(|&(_, kind, count)| prepared(&heap, kind, count)).collect::<Result<Vec<_>>>()?;
    let contender = |side: usize| -> Contender {
        let start = &worlds[side];
        Box::new(move || {
            let mut world = start.clone();
            let (outcome, seconds) = timed(|| fall(&mut world));
            outcome.map_or(f64::NAN, |()| seconds / f64::from(STEPS))
        })
    };
    // These runs are short, so they can afford more rounds.
    let times = in_turns(10 * choice.rounds, [0, 1, 2].map(contender));
    let mut table = Table::new(&["Beside 100 hulls", "Awake at the end", "A step", "Added"]);
    for (((name, _, count), mut world), time) in fields.into_iter().zip(worlds).zip(&times) {
        fall(&mut world)?;
        table.row([
            if count == 0 { name.into() } else { format!("{count} {name} cubes") },
            awake(&world).to_string(),
            duration(median(time.clone())),
            format!("{:.1}%", 100.0 * (ratio(time, &times[0]) - 1.0)),
        ]);
    }
    Ok(table)
}

/// A world in which the cubes have fallen asleep, and the heap has just been let go.
fn prepared(heap: &Scene, kind: Kind, cubes: usize) -> Result<World> {
    let mut world = World::new(Settings::default().history(false))?;
    let cube = Shape::cuboid([0.5; 3])?;
    let spot = |i: usize| [10.0 + (i % 100) as f64, (i / 100) as f64 - 50.0, 0.25];
    for body in
        arena(Arena::Floor)?.into_iter().chain((0..cubes).map(|i| Body::new(kind, cube.clone()).position(spot(i))))
    {
        world.add(body)?;
    }
    world.step(3.0)?;
    ensure!(awake(&world) == 0, "{} cubes on a floor didn't fall asleep", awake(&world));
    for body in movers(heap)? {
        world.add(body)?;
    }
    world.prepare()?;
    Ok(world)
}

fn fall(world: &mut World) -> Result<()> {
    Ok((0..STEPS).try_for_each(|_| world.step(STEP))?)
}

fn awake(world: &World) -> usize {
    world.bodies().filter(|body| body.kind() == Kind::Dynamic && !body.is_asleep()).count()
}
