//! Penetration depths, against a search of the directions.
//!
//! The overlap along any axis is at least the depth. So a depth is right if it is the overlap along its own normal, and
//! no other axis has less.

use crate::shapes::{lattice_point, seeded, vector};
use carom_geometry::{Aabb, Frame, Hull, Pose, Solid, Vec3, turn};
use carom_narrowphase::convex::{Core, Piece, gap, gap_along};
use rand::RngExt;
use rand_pcg::Pcg64;
use std::f64::consts::FRAC_PI_2;

const KINDS: usize = 6;

/// A solid whose sizes are round numbers, so that two often match. The last kind is `None`, for a triangle.
fn solid(rng: &mut Pcg64, kind: usize) -> Option<Solid> {
    let [a, b, c] = [(); 3].map(|()| [0.25, 0.5, 1.0, 2.0][rng.random_range(0..4)]);
    Some(match kind % KINDS {
        0 => Solid::Sphere { radius: a },
        1 => Solid::Capsule { radius: a, half: b },
        2 => Solid::Cylinder { radius: a, half: b },
        3 => Solid::Cuboid(Aabb::around(Vec3::zeros(), Vec3::new(a, b, c))),
        4 => loop {
            if let Ok(hull) = Hull::new(&[(); 7].map(|()| lattice_point(rng) * 0.5)) {
                break Solid::Hull(Box::new(hull));
            }
        },
        _ => return None,
    })
}

/// The directions of a core's edges, or of its axis.
fn edges(core: &Core) -> Vec<Vec3> {
    let sides = |[p, q, r]: [Vec3; 3]| [q - p, r - q, p - r];
    match *core {
        Core::Segment([p, q]) => vec![q - p],
        Core::Triangle(corners) => sides(corners).into(),
        Core::Cuboid(frame, _) => frame.basis.column_iter().map(Vec3::from).collect(),
        Core::Cylinder { axis, .. } => vec![axis],
        Core::Hull(frame, hull) => hull.triangles().flat_map(sides).map(|side| frame.rotate(side)).collect(),
        _ => Vec::new(),
    }
}

/// The greatest gap along the axes that are square to two edges, which is exact for polyhedra. For a curved side it is
/// the best of random walks uphill from many directions.
fn best_gap(a: &Piece, b: &Piece, rng: &mut Pcg64) -> f64 {
    let (edges, offset) = ([edges(&a.core), edges(&b.core)].concat(), b.core.sphere().0 - a.core.sphere().0);
    let crossed = edges.iter().flat_map(|p| edges.iter().map(move |q| p.cross(q)));
    let radial = edges.iter().flat_map(|&edge| [edge, -edge, edge.cross(&offset).cross(&edge)]);
    let axes = crossed.chain(radial).filter_map(|axis| axis.try_normalize(1e-12));
    let mut best = axes.map(|axis| gap_along(a, b, axis)).fold(f64::NEG_INFINITY, f64::max);
    for _ in 0..12 {
        let (mut axis, mut height, mut step) = (Vec3::zeros(), f64::NEG_INFINITY, 1.0);
        for _ in 0..400 {
            let tried = (axis + vector(rng, step)).normalize();
            if gap_along(a, b, tried) > height {
                (axis, height) = (tried, gap_along(a, b, tried));
            }
            step *= 0.96;
        }
        best = best.max(height);
    }
    best
}

#[test]
fn every_pair_of_pieces_overlaps_by_the_least_over_all_directions() {
    let mut overlaps = 0;
    for seed in 0..150 * KINDS * KINDS {
        let rng = &mut seeded(seed);
        let solids = [solid(rng, seed), solid(rng, seed / KINDS)];
        let triangle = |rng: &mut Pcg64| Core::Triangle([(); 3].map(|()| lattice_point(rng))).into();
        let [a, b] = [0, 1].map(|i| solids[i].as_ref().map_or_else(|| triangle(rng), Piece::from));
        let quarters = turn(Vec3::ith(rng.random_range(0..3), FRAC_PI_2 * f64::from(rng.random_range(0..3))));
        let nudge = [1e-12, 1e-7, 1e-3][rng.random_range(0..3)];
        let pose = match seed / (KINDS * KINDS) % 5 {
            0 => Pose::new(Vec3::zeros(), quarters),
            1 => Pose::at(Vec3::z() * rng.random_range(-1.0..1.0)),
            2 => Pose::new(lattice_point(rng) * 0.25, quarters),
            3 => Pose::new(Vec3::z() * 0.25 + vector(rng, nudge), turn(vector(rng, nudge)) * quarters),
            _ => Pose::new(vector(rng, 1.0), turn(vector(rng, 3.0))),
        };
        let common = if rng.random_bool(0.5) { Frame::IDENTITY } else { crate::shapes::pose(rng, 10.0).into() };
        let (a, b) = (a.placed(&common), b.placed(&pose.into()).placed(&common));

        let (found, best) = (gap(&a, &b, None), best_gap(&a, &b, rng));
        let curved = [a, b].iter().any(|piece| matches!(piece.core, Core::Cylinder { .. }));
        let error = if curved { 1e-6 } else { 1e-9 };
        // The normal of a ball whose centre is all but on the other core is only this exact.
        assert!((found.distance - gap_along(&a, &b, found.normal)).abs() < 1e-6, "seed {seed}: {found:?}");
        assert!(found.distance > best - error, "seed {seed}: {found:?} is deeper than {best}");
        assert!((found.on_a + found.normal * found.distance - found.on_b).norm() < 1e-4, "seed {seed}: {found:?}");
        overlaps += usize::from(found.distance < 0.0);
    }
    assert!(overlaps > 4000, "{overlaps}");
}
