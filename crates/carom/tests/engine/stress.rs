//! Random scenes, in which the promise is checked by brute force, joints must hold, and no energy may be made.
//!
//! `CAROM_STRESS=0..5000 cargo test --release --test engine stress -- --nocapture` runs any range of seeds. A seed's last
//! digit chooses its kind of scene, so `3..5000/10`, which takes every tenth, runs only mechanisms.

use crate::common::kinetic_energy;
use carom::{EventKind, Kind};
use carom_testbed::Random;
use carom_testbed::stress::{Energy, Scene, any_scene, volley};
use carom_world::internal::joint_facts;
use rayon::prelude::*;

/// Seeds of volleys that each showed a fault: a rebound within a substep that made energy, an overlap of two edges that was
/// measured too deep, a facet with no closing point, and a rebound that read as a dip in energy.
const REGRESSIONS: [u64; 7] = [338, 537, 1931, 472, 1512, 3206, 3532];

/// The share of the greatest kinetic energy so far by which the energy may rise.
const PROMISED_GAIN: f64 = 1e-3;

/// The share that may be lost where nothing dissipates.
const MOST_LOST: f64 = 5e-3;

/// Returns the seconds lost, and whether anything was crushed.
fn run(Scene { mut world, duration, energy }: Scene, seed: u64) -> Result<(f64, bool), String> {
    let mut random = Random::new(!seed);
    world.prepare().map_err(|error| error.to_string())?;
    let dynamic = || world.bodies().filter(|body| body.kind() == Kind::Dynamic);
    let (mass, gravity) = (dynamic().map(|body| body.mass()).sum::<f64>(), world.gravity().norm());
    // A rigid frame sags as its joints take up the load, by a small share of what they may open. A motion that would
    // cover no more than that in the whole run is none.
    let play = world.joints().map(|joint| joint_facts(&joint).allowances[0]).fold(0.0, f64::max);
    let rounding = dynamic().map(|body| 1e-9 * body.mass() * gravity * body.skin()).sum::<f64>()
        + mass * (0.01 * gravity * play + (play / duration).powi(2));
    let (first, mut crushed) = (world.energy(), false);
    let (mut least, mut most_kinetic) = (first, kinetic_energy(&world));
    while world.time() < duration {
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
            if let Some(joint) = world.joints().find(|joint| joint_facts(joint).gap > joint_facts(joint).allowances[1])
            {
                return Err(format!("at {time} s, {} is open: {:?}", joint.name(), joint_facts(&joint)));
            }
            let now = world.energy();
            (least, most_kinetic) = (least.min(now), most_kinetic.max(kinetic_energy(&world)));
            if energy != Energy::Driven && now - least > PROMISED_GAIN * most_kinetic + rounding {
                return Err(format!("at {time} s, {} J were made, with {most_kinetic} J of motion", now - least));
            }
        }
    }
    if energy == Energy::Kept && first - world.energy() > MOST_LOST * most_kinetic + rounding {
        return Err(format!("{} J were lost, with {most_kinetic} J of motion", first - world.energy()));
    }
    if crushed && energy != Energy::Driven {
        return Err("a body was crushed by nothing".into());
    }
    Ok((world.time_lost(), crushed))
}

#[test]
fn random_scenes_keep_the_promise_and_make_no_energy() {
    let range = std::env::var("CAROM_STRESS").unwrap_or("0..60".into());
    let (first, end) = range.split_once("..").expect("CAROM_STRESS is a range such as 0..5000");
    let (end, every) = end.split_once('/').map_or((end, 1), |(end, every)| (end, every.parse().unwrap()));
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).step_by(every).collect();
    let timed = |&seed: &u64| (seed, std::time::Instant::now(), run(any_scene(seed), seed));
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
fn neither_a_jam_nor_a_widening_gap_makes_energy_in_a_fit() {
    // In the first two a solve runs away. In the others a gap would open under a bush that has all but stopped.
    for seed in [274, 614, 234, 784, 984] {
        assert_eq!(run(any_scene(seed), seed), Ok((0.0, false)), "seed {seed}");
    }
}

#[test]
fn fast_bodies_in_contact_are_pushed_out_as_fast_as_they_sink() {
    for seed in [54, 62, 82, 94, 125, 339] {
        assert_eq!(run(volley(&mut Random::new(seed), 1e3), seed), Ok((0.0, false)), "seed {seed}");
    }
}

#[test]
fn volleys_that_are_hard_to_get_right_keep_the_promise() {
    for seed in REGRESSIONS {
        assert_eq!(run(volley(&mut Random::new(seed), 1e3), seed).err(), None, "seed {seed}");
    }
}
