//! What a lasting contact remembers, and the quads that it uses, against measurements made from nothing.

use crate::shapes::{pose, seeded, torus, vector};
use carom_geometry::{Frame, Hull, Pose, Solid, Vec3, turn};
use carom_midphase::TreeKind;
use carom_narrowphase::convex::{Piece, Witness, gap, gap_again};
use carom_narrowphase::mesh::MeshTree;
use carom_narrowphase::pair::{Form, Geometry, Manifolds, Proximity, Reach, closest};

#[test]
fn hulls_that_are_measured_again_and_again_get_the_gaps_of_a_fresh_search() {
    let mut overlaps = 0;
    for mut rng in (0..200).map(seeded) {
        let [a, b] = [5, 30].map(|count| (0..count).map(|_| vector(&mut rng, 1.0)).collect::<Vec<_>>());
        let [a, b] = [a, b].map(|points| Solid::Hull(Box::new(Hull::new(&points).unwrap())));
        let (mut place, mut witness, mut axis) = (Pose::at(Vec3::x() * 4.0), Witness::default(), None);
        for step in 0..30 {
            let (first, second) = (Piece::from(&a), Piece::from(&b).placed(&place.into()));
            let (found, fresh) =
                (gap_again(&first, &second, axis, &mut witness, f64::INFINITY), gap(&first, &second, axis));
            assert!((found.distance - fresh.distance).abs() < 1e-12, "{found:?} is not {fresh:?}");
            assert!(((found.on_b - found.on_a).dot(&found.normal) - found.distance).abs() < 1e-9);
            (axis, overlaps) = (Some(found.normal), overlaps + usize::from(found.distance < 0.0));
            // They stay about touching, and now and then turn so far that the witness is of no use.
            let rotation = turn(vector(&mut rng, if step % 10 == 0 { 2.0 } else { 0.01 })) * place.rotation;
            let lift = if step % 10 == 0 { 3.0 } else { -found.distance };
            place = Pose::new(place.position + found.normal * lift, rotation);
        }
    }
    assert!(overlaps > 1000, "{overlaps}");
}

#[test]
fn a_ring_of_quads_has_the_least_gap_of_its_triangles_and_a_point_there() {
    let ring = Geometry::new(Form::Mesh(MeshTree::new(torus(12), TreeKind::Obb)));
    let ball = Geometry::new(Form::Solid(Solid::Sphere { radius: 0.3 }));
    let (margin, slop, mut met) = (0.1, 1e-3, 0);
    let reach = Reach {
        near: margin,
        margin,
        drift: Default::default(),
        rest: 0.0,
        slop,
        warp: Some(1e-9),
        grounds: &[],
        interrupt: &Default::default(),
    };
    for (seed, other) in (0..600).zip([&ring, &ball].into_iter().cycle()) {
        let (mut rng, mut proximity) = (seeded(seed), Proximity::default());
        let mut place = pose(&mut rng, 1.8);
        for _ in 0..4 {
            let (frame, mut manifolds) = (Frame::from(place), Manifolds::new());
            let truth = closest(&ring, other, &frame, f64::INFINITY).unwrap().gap;
            if truth.distance <= 0.0 {
                break;
            }
            let least = proximity.measure(&ring, other, &frame, &reach, &mut manifolds);
            assert!(least <= truth.distance + 1e-12 && least >= truth.distance.min(margin) - slop, "seed {seed}");
            assert_eq!(manifolds.is_empty(), truth.distance > margin, "seed {seed}");
            if let Some(manifold) = manifolds.first() {
                let (_, points) = manifold.placed(&[Frame::from(Pose::default()), frame]);
                let gaps = points.iter().map(|point| point.gap);
                assert!((gaps.fold(f64::INFINITY, f64::min) - truth.distance).abs() <= slop, "seed {seed}");
                met += 1;
            }
            let step = (truth.normal * -0.8 + vector(&mut rng, 0.1)) * truth.distance;
            place.position += step;
            proximity.travel(step.norm());
        }
    }
    assert!(met > 500, "{met}");
}
