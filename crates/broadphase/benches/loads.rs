//! Times `set` and `overlapping` on the kinds of world that strain a broadphase.
//!
//! Each figure is for one body in the quickest of many rounds, which leaves out time given to other processes.

use carom_broadphase::SweepAndPrune;
use carom_geometry::{Aabb, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::time::Instant;

/// Bodies are timed in batches short enough to fall within one turn on a processor.
const BATCH: usize = 1000;

fn direction(rng: &mut Pcg64) -> Vec3 {
    Vec3::from_fn(|_, _| rng.random_range(-1.0..1.0)).normalize()
}

fn lattice([nx, ny, nz]: [usize; 3], spacing: f64) -> Vec<Vec3> {
    let spot = |i: usize| Vec3::new((i / nz / ny) as f64, (i / nz % ny) as f64, (i % nz) as f64) * spacing;
    (0..nx * ny * nz).map(spot).collect()
}

/// Renews the first `moving` boxes in each round, after setting them all once.
fn time(name: &str, count: usize, moving: usize, mut next: impl FnMut(usize, &mut Pcg64) -> Aabb) {
    let rng = &mut Pcg64::seed_from_u64(1);
    let (mut world, mut found) = (SweepAndPrune::default(), Vec::new());
    (0..count).for_each(|id| world.set(id as u32, &next(id, rng)));
    let renewals = moving.max(BATCH);
    let mut quickest = vec![[f64::INFINITY; 2]; renewals.div_ceil(BATCH)];
    let mut overlaps = 0;
    for _ in 0..(200_000 / renewals).max(6) {
        let boxes: Vec<_> = (0..renewals).map(|i| ((i % moving) as u32, next(i % moving, rng))).collect();
        overlaps = 0;
        for (batch, [set, query]) in boxes.chunks(BATCH).zip(&mut quickest) {
            let start = Instant::now();
            batch.iter().for_each(|(id, bounds)| world.set(*id, bounds));
            *set = set.min(start.elapsed().as_secs_f64());
            let start = Instant::now();
            for (_, bounds) in batch {
                world.overlapping(bounds, &mut found);
                overlaps += found.len();
            }
            *query = query.min(start.elapsed().as_secs_f64());
        }
    }
    let [set, query] = [0, 1].map(|i| quickest.iter().map(|times| times[i]).sum::<f64>() * 1e9 / renewals as f64);
    println!("{name:<24}{set:>8.0}{query:>16.0}{:>8.1}", overlaps as f64 / renewals as f64);
}

/// Balls of radius 0.1 that touch their neighbours and tremble.
fn resting(name: &str, shape: [usize; 3], moving: Option<usize>) {
    let spots = lattice(shape, 0.2);
    time(name, spots.len(), moving.unwrap_or(spots.len()), |id, rng| {
        Aabb::around(spots[id] + direction(rng) * 0.002, Vec3::repeat(0.11))
    });
}

/// Balls of radius 0.1 at 20 m/s, which leave a cube by one side and come in by the other.
fn gas(name: &str, side: usize, spacing: f64) {
    let mut spots = lattice([side; 3], spacing);
    time(name, spots.len(), spots.len(), |id, rng| {
        let start = spots[id];
        let end = start + direction(rng) * 20.0 * rng.random_range(1.0 / 60.0..1.0 / 15.0);
        spots[id] = end.map(|x| x.rem_euclid(side as f64 * spacing));
        Aabb::of([start, end]).grown(0.1)
    });
}

fn main() {
    println!("{:<24}{:>8}{:>16}{:>8}", "load", "set, ns", "overlapping, ns", "found");
    resting("45 in a row", [45, 1, 1], None);
    gas("gas of 4,913", 17, 20.0 / 17.0);
    gas("thin gas of 4,913", 17, 100.0);
    resting("pile of 10,000", [20, 20, 25], None);
    resting("pile of 100,000", [40, 50, 50], None);
    resting("layer of 10,000", [100, 100, 1], None);
    resting("wall of 10,000", [1, 100, 100], None);
    resting("tower of 10,000", [1, 1, 10_000], None);
    resting("100 moving in 10,100", [101, 100, 1], Some(100));
}
