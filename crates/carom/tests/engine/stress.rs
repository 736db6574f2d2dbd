//! Random scenes, in which the promise is checked by brute force and no energy may be made.
//!
//! `CAROM_STRESS=0..5000 cargo test --release --test engine stress -- --nocapture` runs any range of seeds.

use carom::{EventKind, Kind, World};
use carom_testbed::Random;
use carom_testbed::stress::{Scene, any_scene};
use rayon::prelude::*;

/// Seeds that each showed a fault: a rebound within a substep that made energy, an overlap of two edges that was
/// measured too deep, a facet with no closing point, and a rebound that read as a dip in energy.
const REGRESSIONS: [u64; 7] = [338, 537, 1931, 472, 1512, 3206, 3532];

/// Returns the seconds lost, and whether anything was crushed.
fn run(seed: u64) -> Result<(f64, bool), String> {
    let mut random = Random::new(seed);
    let Scene { mut world, duration, driven, gravity } = any_scene(&mut random);
    world.prepare().map_err(|error| error.to_string())?;
    let dynamic = |world: &World| -> Vec<_> {
        let bodies = world.bodies().filter(|body| body.kind() == Kind::Dynamic);
        bodies.map(|body| (body.mass(), body.skin(), body.state().center_of_mass.z)).collect()
    };
    // Undoing an overlap lifts a body by up to its skin.
    let lift: f64 = dynamic(&world).iter().map(|(mass, skin, _)| mass * gravity * skin).sum();
    let (mut ceiling, mut crushed) = (f64::INFINITY, false);
    while world.time() < duration {
        let kinetic =
            world.energy() - dynamic(&world).iter().map(|(mass, _, height)| mass * gravity * height).sum::<f64>();
        ceiling = ceiling.min(world.energy() + 1e-3 * kinetic + lift + 1e-12);
        // The promise holds between steps too, so each is looked at in several places.
        let (from, until) = (world.time(), duration.min(world.time() + random.log_between(1e-3, 1.0)));
        let looks = (200.0 * (until - from) / duration).ceil();
        for look in 1..=looks as u32 {
            let time = if f64::from(look) == looks { until } else { from + (until - from) * f64::from(look) / looks };
            world.step_to(time).map_err(|error| error.to_string())?;
            crushed |= world.events().iter().any(|event| matches!(event.kind, EventKind::Crush { .. }));
            if let Some(overlap) = world.verify().filter(|overlap| overlap.broken) {
                return Err(format!("at {time} s, {overlap:?}"));
            }
            if !driven && world.energy() > ceiling {
                return Err(format!(
                    "at {time} s, {} J were made, with {kinetic} J of motion",
                    world.energy() - ceiling
                ));
            }
        }
    }
    if crushed && !driven {
        return Err("a body was crushed by nothing".into());
    }
    Ok((world.time_lost(), crushed))
}

#[test]
fn random_scenes_keep_the_promise_and_make_no_energy() {
    let range = std::env::var("CAROM_STRESS").unwrap_or("0..60".into());
    let (first, end) = range.split_once("..").expect("CAROM_STRESS is a range such as 0..5000");
    let regressions = REGRESSIONS.into_iter().filter(|_| std::env::var("CAROM_STRESS").is_err());
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).chain(regressions).collect();
    let timed = |&seed: &u64| (seed, std::time::Instant::now(), run(seed));
    let results: Vec<_> = seeds
        .par_iter()
        .with_max_len(1)
        .map(timed)
        .map(|(seed, began, result)| (seed, result, began.elapsed()))
        .collect();

    let failures: Vec<_> = results
        .iter()
        .filter_map(|(seed, result, _)| Some(format!("seed {seed}: {}", result.as_ref().err()?)))
        .collect();
    let losers: Vec<_> = results
        .iter()
        .filter_map(|(seed, result, _)| Some((seed, *result.as_ref().ok().filter(|(lost, _)| *lost > 0.0)?)))
        .collect();
    let slowest = results.iter().map(|(seed, _, took)| (took, seed)).max();
    println!("{} scenes; {} lost time; the slowest, with its seed: {slowest:?}", results.len(), losers.len());
    println!("seed, seconds lost and whether a body was crushed: {losers:.6?}");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn fast_bodies_in_contact_are_pushed_out_as_fast_as_they_sink() {
    for seed in [54, 62, 82, 94, 125, 339] {
        assert_eq!(run(seed), Ok((0.0, false)), "seed {seed}");
    }
}
