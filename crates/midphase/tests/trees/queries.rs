use crate::{KINDS, pose, soup, vector};
use carom_geometry::{Aabb, Frame, Motion, Pose, TriMesh, Vec3};
use carom_midphase::{Moving, Tree, earliest, earliest_by_window, near_pairs, nearest};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use std::collections::{BTreeMap, BTreeSet};

/// Two meshes and their trees. Counts, kinds, scale and distance from the origin all change with the seed.
struct Case {
    rng: Pcg64,
    size: f64,
    meshes: [TriMesh; 2],
    trees: [Tree; 2],
}

impl Case {
    fn new(seed: usize, most: u32) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed as u64);
        let size = [1.0, 1e-25, 1e-4, 1e4, 1e25][seed % 5];
        let center = vector(&mut rng, size * [0.0, 1.0, 1e7][seed % 3]);
        let meshes = [1.0, [1.0, 0.1, 3.0][seed / 3 % 3]].map(|share| {
            let count = [1, 2, 9, most, most, most][rng.random_range(0..6)];
            soup(&mut rng, count, size * share, center)
        });
        let trees = [Tree::of_mesh(&meshes[0], KINDS[seed % 4]), Tree::of_mesh(&meshes[1], KINDS[seed / 4 % 4])];
        Self { rng, size, meshes, trees }
    }

    /// A frame that puts the second mesh about `apart` sizes from the first.
    fn frame(&mut self, apart: f64) -> Frame {
        let [a, b] = [0, 1].map(|side| self.meshes[side].bounds().center());
        Pose::at(a).then(&pose(&mut self.rng, apart * self.size)).then(&Pose::at(-b)).into()
    }

    fn pairs(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let [a, b] = [0, 1].map(|side| self.meshes[side].faces().len() as u32);
        (0..a).flat_map(move |i| (0..b).map(move |j| (i, j)))
    }

    fn distance(&self, (i, j): (u32, u32), frame: &Frame) -> f64 {
        let others = self.meshes[1].triangle(j).map(|corner| frame.to_world(corner));
        let squares = self.meshes[0].triangle(i).map(|corner| others.map(|other| (corner - other).norm_squared()));
        squares.into_iter().flatten().fold(f64::INFINITY, f64::min).sqrt()
    }
}

#[test]
fn near_pairs_gives_each_close_pair_once_and_few_others() {
    let (mut close, mut offered) = (0, 0);
    for seed in 0..240 {
        let mut case = Case::new(seed, 100);
        let (frame, margin) = (case.frame(1.0), case.size * 0.3);
        let mut found = BTreeSet::new();
        near_pairs(&case.trees[0], &case.trees[1], &frame, margin, |i, j| assert!(found.insert((i, j))));
        for pair in case.pairs().filter(|&pair| case.distance(pair, &frame) <= margin) {
            assert!(found.contains(&pair), "seed {seed} lost {pair:?}");
            close += 1;
        }
        offered += found.len();
    }
    assert!(close > 1000 && offered < 2 * close, "{offered} offered for {close}");
}

#[test]
fn nearest_finds_the_least_distance() {
    for seed in 0..240 {
        let mut case = Case::new(seed, 60);
        let frame = case.frame([1.0, 4.0, 1e4][seed / 7 % 3]);
        let least = case.pairs().map(|pair| case.distance(pair, &frame)).fold(f64::INFINITY, f64::min);
        let search =
            |limit| nearest(&case.trees[0], &case.trees[1], &frame, limit, |i, j| case.distance((i, j), &frame));
        assert_eq!((search(f64::INFINITY), search(0.5 * least)), (least, 0.5 * least), "seed {seed}");
    }
}

#[test]
fn a_ray_through_a_corner_is_offered_its_triangle() {
    for seed in 0..240 {
        let mut case = Case::new(seed, 100);
        for (index, triangle) in case.meshes[0].triangles().enumerate() {
            let mut offset = vector(&mut case.rng, case.size * [0.1, 3.0, 1e6][index % 3]);
            offset[index % 3] *= (index % 2) as f64;
            let origin = triangle[0] + offset;
            let leaf = |item| (item == index as u32).then_some(1.0);
            assert_eq!(case.trees[0].along_ray(origin, triangle[0] - origin, 1.0, leaf), Some(1.0), "seed {seed}");
        }
    }
}

#[test]
fn no_moving_pair_is_close_outside_its_windows() {
    let mut close = 0;
    for seed in 0..400 {
        let mut case = Case::new(seed, 20);
        let (size, from, span) = (case.size, 3.0, [1.0, 1.0 / 240.0][seed % 2]);
        let meeting = from + span * case.rng.random_range(0.0..1.0);
        let motions = [0, 1].map(|side| {
            let mut pick = |sizes: [f64; 4]| {
                let size = sizes[case.rng.random_range(0..4)];
                vector(&mut case.rng, size)
            };
            Motion {
                start: meeting,
                pivot: case.meshes[side].bounds().center() + pick([0.0, 0.1, 1.0, 2.0]) * size,
                velocity: pick([0.0, 1.0, 5.0, 1e5]) * size,
                acceleration: pick([0.0, 0.0, 3.0, 100.0]) * size,
                spin: pick([0.0, 0.3, 4.0, 40.0]),
                ..Motion::still(pose(&mut case.rng, 0.5 * size))
            }
        });
        let [a, b] = [0, 1].map(|side| Moving { tree: &case.trees[side], motion: &motions[side], turns: true });
        let (margin, mut starts, mut windows) = (0.3 * size, BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        earliest(a, b, from, from + span, margin, |i, j, from, _| {
            assert!(starts.insert((i, j), from).is_none());
            None
        });
        earliest_by_window(a, b, from, from + span, margin, |i, j, from, until| {
            windows.entry((i, j)).or_default().push(from..=until);
            None
        });
        let mut first_close = BTreeMap::new();
        for time in (0..=40).map(|i| from + span * f64::from(i) / 40.0).chain([meeting]) {
            let frame = motions[0].pose_at(time).relative(&motions[1].pose_at(time)).into();
            for pair in case.pairs().filter(|&pair| case.distance(pair, &frame) <= margin) {
                assert!(starts[&pair] <= time && windows[&pair].iter().any(|w| w.contains(&time)), "seed {seed}");
                first_close.entry(pair).or_insert(time);
                close += 1;
            }
        }
        let found = earliest(a, b, from, from + span, margin, |i, j, _, _| first_close.get(&(i, j)).copied());
        assert_eq!(found, first_close.values().copied().reduce(f64::min), "seed {seed}");
    }
    assert!(close > 1000);
}

#[test]
fn a_spinner_far_above_a_floor_offers_nothing_however_long_it_turns() {
    let cube = |half| Tree::of_boxes(&[Aabb::around(Vec3::zeros(), half)]);
    let (floor, top) = (cube(Vec3::new(100.0, 100.0, 0.1)), cube(Vec3::repeat(0.1)));
    let (still, spinning) =
        (Motion::still(Pose::default()), Motion::steady(Pose::at(Vec3::z()), Vec3::zeros(), Vec3::x() * 1e9));
    let (a, b) =
        (Moving { tree: &floor, motion: &still, turns: true }, Moving { tree: &top, motion: &spinning, turns: true });
    assert_eq!(earliest(a, b, 0.0, 600.0, 0.0, |_, _, from, _| Some(from)), None);
    assert_eq!(earliest(b, a, 0.0, 600.0, 0.0, |_, _, from, _| Some(from)), None);
}

#[test]
fn built_and_refitted_boxes_match_plain_overlap() {
    let mut rng = Pcg64::seed_from_u64(1);
    for count in [0, 1, 2, 9, 6000] {
        let mut scatter = |size| (0..count).map(|_| Aabb::around(vector(&mut rng, size), Vec3::repeat(0.1))).collect();
        let (before, after): (Vec<_>, Vec<_>) = (scatter(1.0), scatter(3.0));
        let check = |tree: &Tree, boxes: &[Aabb]| {
            for probe in [Aabb::around(Vec3::x(), Vec3::repeat(0.5)), Aabb::EVERYWHERE] {
                let mut found = BTreeSet::new();
                tree.near_box(&probe, &Frame::IDENTITY, 0.0, |item| assert!(found.insert(item as usize)));
                assert!((0..count).all(|i| !boxes[i].overlaps(&probe) || found.contains(&i)));
                assert!(found.iter().all(|&i| boxes[i].overlaps(&probe.grown(1e-3))));
            }
        };
        let mut tree = Tree::of_boxes(&before);
        check(&tree, &before);
        tree.refit(&after);
        check(&tree, &after);
    }
}

#[test]
fn equal_and_geometrically_spaced_boxes_still_build() {
    let spaced = (0..2000).map(|i| Aabb::around(Vec3::x() * 0.7f64.powi(i), Vec3::zeros())).collect();
    for boxes in [vec![Aabb::around(Vec3::x(), Vec3::zeros()); 2000], spaced] {
        assert_eq!(Tree::of_boxes(&boxes).level(24).len(), 2000);
    }
}

#[test]
fn every_level_holds_every_corner() {
    for seed in 0..24 {
        let Case { meshes: [mesh, _], trees: [tree, _], .. } = Case::new(seed, 100);
        for volumes in (0..5).map(|depth| tree.level(depth)) {
            for &vertex in mesh.vertices() {
                let outside =
                    |v: &carom_midphase::RoundedBox| (v.frame.to_local(vertex).abs() - v.half).sup(&Vec3::zeros());
                assert!(volumes.iter().any(|volume| outside(volume).norm() <= volume.radius), "seed {seed}");
            }
        }
    }
}

#[test]
fn the_tree_is_the_same_on_any_number_of_threads() {
    let mesh = soup(&mut Pcg64::seed_from_u64(2), 10_000, 1.0, Vec3::zeros());
    for kind in KINDS {
        let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool(1).install(|| Tree::of_mesh(&mesh, kind)) == pool(3).install(|| Tree::of_mesh(&mesh, kind)));
    }
}
