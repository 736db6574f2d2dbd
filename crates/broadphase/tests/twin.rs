//! Holds the broadphase against a list that is searched from end to end.

use carom_broadphase::SweepAndPrune;
use carom_geometry::{Aabb, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

#[derive(Clone, Default)]
struct Twins {
    fast: SweepAndPrune,
    plain: Vec<Option<Aabb>>,
}

impl Twins {
    fn set(&mut self, id: u32, bounds: Aabb) {
        self.plain.resize(self.plain.len().max(id as usize + 1), None);
        self.plain[id as usize] = Some(bounds);
        self.fast.set(id, &bounds);
    }

    fn remove(&mut self, id: u32) {
        if let Some(bounds) = self.plain.get_mut(id as usize) {
            *bounds = None;
        }
        self.fast.remove(id);
        assert_eq!(self.fast.bounds(id), &Aabb::EMPTY);
    }

    fn present(&self) -> impl DoubleEndedIterator<Item = (u32, Aabb)> {
        self.plain.iter().enumerate().filter_map(|(id, bounds)| Some((id as u32, (*bounds)?)))
    }

    fn rebuild(&mut self) {
        let mut fast = SweepAndPrune::default();
        self.present().rev().for_each(|(id, _)| fast.set(id, self.fast.bounds(id)));
        self.fast = fast;
    }

    /// Returns how many boxes both found.
    fn check(&self, query: &Aabb) -> usize {
        let expected: Vec<_> = self.present().filter(|(_, bounds)| bounds.overlaps(query)).map(|(id, _)| id).collect();
        let mut found = vec![u32::MAX];
        self.fast.overlapping(query, &mut found);
        assert_eq!(found, expected, "{query:?}");
        found.len()
    }
}

fn vector(mut component: impl FnMut() -> f64) -> Vec3 {
    Vec3::new(component(), component(), component())
}

fn scattered(rng: &mut Pcg64, spread: f64, size: f64) -> Aabb {
    Aabb::around(vector(|| rng.random_range(-spread..spread)), vector(|| rng.random_range(0.0..size)))
}

/// Sets, nudges, removes and queries at random, in worlds on both sides of the small one's limit.
fn churn(draw: impl Fn(&mut Pcg64, u32) -> Aabb) {
    for ids in [5, 64, 128, 140, 700, 2500] {
        let rng = &mut Pcg64::seed_from_u64(ids.into());
        let mut twins = Twins::default();
        let mut hits = 0;
        for step in 0..16_000 {
            let id = rng.random_range(0..ids.min(step / 2 + 1));
            let bounds = draw(rng, step);
            let draining = (11_000..14_000).contains(&step);
            match rng.random_range(0..10) {
                choice if choice == 0 || (draining && choice < 9) => twins.remove(id),
                1..4 if twins.fast.bounds(id) != &Aabb::EMPTY => {
                    let Aabb { min, max } = *twins.fast.bounds(id);
                    let shift = (max - min) * rng.random_range(-0.3..0.3);
                    twins.set(id, Aabb { min: min + shift, max: max + shift });
                }
                _ => twins.set(id, bounds),
            }
            if step % 8 == 0 {
                hits += twins.check(&draw(rng, step)) + twins.check(twins.fast.bounds(id));
            }
            if step % 40 == 0 {
                twins.fast.validate();
            }
            if step % 500 == 0 {
                twins.check(&Aabb::EVERYWHERE);
                twins = twins.clone();
            }
            if step == 9000 {
                twins.rebuild();
            }
        }
        assert!(hits > 300, "only {hits} overlaps were compared");
    }
}

#[test]
fn boxes_of_one_size() {
    churn(|rng, _| scattered(rng, 12.0, 1.0));
}

#[test]
fn sizes_that_differ_by_a_million() {
    churn(|rng, _| {
        let size = 10f64.powf(rng.random_range(-3.0..3.0));
        scattered(rng, 20.0 * size, size)
    });
}

#[test]
fn a_world_that_changes_its_scale_and_crowding() {
    let phases = [(1.0, 0.01), (1e4, 0.01), (0.3, 0.01), (500.0, 30.0)];
    churn(|rng, step| {
        let (spread, size) = phases[step as usize / 4000];
        scattered(rng, spread, size)
    });
}

#[test]
fn clusters_far_from_the_origin() {
    churn(|rng, _| {
        let center = Vec3::repeat([0.0, 1e9, -1e9, 1e15, 1e300][rng.random_range(0..5)]);
        let near = scattered(rng, 0.1, 0.02);
        Aabb { min: near.min + center, max: near.max + center }
    });
}

#[test]
fn flat_boxes_that_touch_or_miss_by_one_bit() {
    churn(|rng, _| {
        let corner = vector(|| f64::from(rng.random_range(-6..6)));
        let far = corner + vector(|| f64::from(rng.random_range(0..2)));
        let mut blur = |x: f64| [x.next_down(), x, x, x.next_up()][rng.random_range(0..4)];
        Aabb { min: corner.map(&mut blur), max: far.map(&mut blur) }
    });
}

#[test]
fn layers_and_towers_on_each_axis() {
    for stretch in [[0.0, 40.0, 40.0], [40.0, 40.0, 0.0], [0.0, 0.0, 900.0], [900.0, 0.0, 0.0]] {
        churn(|rng, _| {
            let center = vector(|| rng.random_range(-1.0..1.0)).component_mul(&Vec3::from(stretch));
            Aabb::around(center, Vec3::repeat(0.5))
        });
    }
}

#[test]
fn infinite_inverted_and_undefined_sides() {
    let odd = [f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, f64::NAN, 0.0, -0.0, 1e4, -1e4];
    for share in [0.01, 0.4] {
        churn(|rng, _| {
            let Aabb { min, max } = scattered(rng, 10.0, 1.0);
            let mut spoil = |x| if rng.random_bool(share) { odd[rng.random_range(0..odd.len())] } else { x };
            Aabb { min: min.map(&mut spoil), max: max.map(&mut spoil) }
        });
    }
}

#[test]
fn an_empty_world_finds_nothing() {
    let mut twins = Twins::default();
    assert_eq!(twins.check(&Aabb::EVERYWHERE), 0);
    (0..1000).for_each(|id| twins.set(id, Aabb::around(Vec3::zeros(), Vec3::zeros())));
    assert_eq!(twins.check(&Aabb::EVERYWHERE), 1000);
    twins.fast.validate();
    (0..1001).for_each(|id| twins.remove(id));
    twins.fast.validate();
    assert_eq!(twins.check(&Aabb::EVERYWHERE), 0);
}
