//! Vertices, edges and triangles on straight paths.

use crate::shapes::{lattice_point, pose, seeded, triangle, vector};
use crate::twin::{feature_distance, triangle_distance};
use carom_geometry::Vec3;
use carom_narrowphase::ccd::{self, CcdError, Impact, Step};
use rand::RngExt;
use std::array::from_fn;

/// The first point against the other three, or the first two against the last two.
fn ask(split: usize, [p, q, r, s]: [Vec3; 4], [t, u, v, w]: [Vec3; 4]) -> Result<Option<Impact>, CcdError> {
    match split {
        1 => ccd::vertex_face(Step::new(p, t), Step::new([q, r, s], [u, v, w])),
        _ => ccd::edge_edge(Step::new([p, q], [t, u]), Step::new([r, s], [v, w])),
    }
}

fn at<const N: usize>(before: [Vec3; N], after: [Vec3; N], time: f64) -> [Vec3; N] {
    from_fn(|i| before[i].lerp(&after[i], time))
}

/// Every number is a whole one of under 50 bits, times a power of two, so the touch that is planted is exact.
#[test]
fn an_exact_touch_is_never_missed_or_late() {
    for seed in 0..200_000 {
        let (rng, split) = (&mut seeded(seed), 1 + seed % 2);
        let flatten = [Vec3::repeat(1.0), Vec3::new(1.0, 1.0, 0.0), Vec3::x()][seed / 2 % 3];
        let fineness = [0.0, 1.0, 2f64.powi(10), 2f64.powi(30)][seed / 6 % 4];
        let mut point = || {
            let flat =
                (lattice_point(rng) * 2f64.powi(30) + vector(rng, fineness).map(f64::round)).component_mul(&flatten);
            Vec3::new(flat.x + 3.0 * flat.y, flat.y - flat.x, 5.0 * flat.x + flat.z) * 16.0
        };
        let (mut places, velocities): ([Vec3; 4], [Vec3; 4]) = (from_fn(|_| point()), from_fn(|_| point()));
        let [u, v, time] = [4, 4, 16].map(|parts| f64::from(rng.random_range(0..=parts)) / f64::from(parts));
        if split == 1 {
            places[0] = places[1].lerp(&places[2].lerp(&places[3], v), u);
        } else {
            let shift = places[2].lerp(&places[3], v) - places[0].lerp(&places[1], u);
            (places[0], places[1]) = (places[0] + shift, places[1] + shift);
        }
        let scale = 2f64.powi([-38, -100, 40, -400, -1000][seed / 24 % 5]);
        let [before, after] = [-time, 1.0 - time].map(|h| from_fn(|i| (places[i] + velocities[i] * h) * scale));
        let found = ask(split, before, after).unwrap();
        assert!(found.is_some_and(|found| found.time() <= time), "seed {seed}: {found:?} for {time}");
    }
}

#[test]
fn what_is_reported_is_a_touch() {
    let (mut hits, mut unsure) = (0, 0);
    for seed in 0..60_000 {
        let (rng, split) = (&mut seeded(seed), 1 + seed % 2);
        let (flatten, place) = (Vec3::new(1.0, 1.0, (seed / 2 % 2) as f64), pose(rng, 1.0));
        let mut point = || match seed % 3 {
            0 => lattice_point(rng).component_mul(&flatten),
            _ => place.to_world(vector(rng, 1.0).component_mul(&flatten)),
        };
        let [before, after] = [(); 2].map(|()| from_fn(|_| point()));
        if let Some(found) = ask(split, before, after).unwrap() {
            let places = at(before, after, found.time());
            let gap = feature_distance(&places[..split], &places[split..]);
            assert!(gap < 1e-11, "seed {seed}: {gap:e}");
            assert_eq!(found.at_start(), found.time() == 0.0);
            (hits, unsure) = (hits + 1, unsure + usize::from(!found.converged()));
        }
    }
    // The few that do not converge are on the lattice, and meet at a tangent.
    assert!(hits > 10_000 && unsure < hits / 1000, "{unsure} of {hits}");
}

#[test]
fn close_sliding_is_no_impact_even_as_the_pair_turns() {
    let (x, y, z) = (Vec3::x(), Vec3::y(), Vec3::z());
    let (hair, place) = (1e-10, pose(&mut seeded(0), 1.0));
    let slides = [
        // Over a face that tilts by 45 degrees, and along an edge that does so within the face's plane.
        (1, [z * hair - y * 0.2, -x - y, x - y, y], [z * hair + y * 0.2, -x - y - z, x - y + z, y]),
        (1, [y * hair, -x, x, -y], [y * hair, -x - y, x + y, -y]),
        // Edges that stay parallel as they turn.
        (2, [y * hair - x, y * hair + x, -x, x], [y * hair - x - y, y * hair + x + y, -x - y, x + y]),
    ];
    for (split, before, after) in slides {
        let [before, after] = [before, after].map(|points| points.map(|point| place.to_world(point)));
        assert_eq!(ask(split, before, after), Ok(None));
    }
}

#[test]
fn triangles_touch_when_their_distance_first_closes() {
    let mut hits = 0;
    for seed in 0..1500 {
        let rng = &mut seeded(seed);
        let flatten = Vec3::new(1.0, 1.0, (seed % 3).min(1) as f64);
        let [a0, a1, b0, b1] =
            [-0.7, 0.7, 0.7, -0.7].map(|x| triangle(rng, Vec3::x() * x, 1.0).map(|p| p.component_mul(&flatten)));
        let gap_at = |time| triangle_distance(&at(a0, a1, time), &at(b0, b1, time));
        let found = ccd::triangles(Step::new(a0, a1), Step::new(b0, b1)).unwrap();
        // No two points close faster than 10, so these steps pass over no touch.
        let (mut time, end) = (0.0, found.map_or(1.0, |found| found.time() - 1e-3));
        while time < end && gap_at(time) > 1e-6 {
            time += gap_at(time) / 10.0;
        }
        assert!(time >= end || gap_at(time + 1e-4) > 0.0, "seed {seed}");
        if let Some(found) = found {
            assert!(gap_at(found.time()) < 1e-9, "seed {seed}");
            assert_eq!(found.at_start(), gap_at(0.0) < 1e-12, "seed {seed}");
            hits += 1;
        }
    }
    assert!(hits > 500, "{hits}");
}

#[test]
fn bad_coordinates_are_refused_by_vertex() {
    let good = [Vec3::zeros(); 4];
    for (bad, error) in
        [(f64::NAN, CcdError::NotFinite(2)), (f64::NEG_INFINITY, CcdError::NotFinite(2)), (1e31, CcdError::TooFar(2))]
    {
        let spoilt = from_fn(|i| if i == 2 { Vec3::new(0.0, bad, 0.0) } else { good[i] });
        assert_eq!((ask(1, good, spoilt), ask(2, spoilt, good)), (Err(error), Err(error)));
        let face = Step::new([good[0]; 3], [spoilt[0], spoilt[1], spoilt[2]]);
        assert_eq!(ccd::triangles(face, Step::still([good[0]; 3])), Err(error));
    }
}
