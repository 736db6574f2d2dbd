//! The gaps of the commonest contacts, in closed form.
//!
//! Most pairs meet at a point over a face, or where two edges cross. Each function finds such features, and answers only if
//! they prove themselves: if the closest points lie within them, along an axis that parts the cores by just that much. Any
//! other pair is left to the general search.

use super::{Core, Gap};
use crate::tuning::{DEEP_OVERLAP, PARALLEL_EDGES, SAME_CONTACT};
use carom_geometry::{Frame, Vec3};

/// The gap between two cores, if it has a closed form. An overlap has one only near the `guess`.
#[inline]
pub(super) fn closed_gap(a: &Core, b: &Core, guess: Option<Vec3>) -> Option<Gap> {
    let found = match (a, b) {
        (Core::Cuboid(first, own), Core::Cuboid(second, other)) => between_boxes((first, *own), (second, *other)),
        (Core::Triangle(_) | Core::Quad(_), Core::Triangle(_) | Core::Quad(_)) => None,
        (Core::Triangle(corners), _) => over_flat(a, corners, b, guess?),
        (Core::Quad(corners), _) => over_flat(a, corners, b, guess?),
        (Core::Cuboid(frame, half), _) => over_box(frame, *half, b, guess?),
        (Core::Segment(own), Core::Segment(other)) => crossing(*own, *other).filter(|found| found.distance > 0.0),
        _ => None,
    }?;
    let is_lasting = || {
        guess.is_some_and(|guess| guess.dot(&found.normal) > SAME_CONTACT)
            && found.distance >= -DEEP_OVERLAP * a.sphere().1.min(b.sphere().1)
    };
    (found.distance > 0.0 || is_lasting()).then_some(found)
}

#[inline(always)]
fn over_face(on_b: Vec3, normal: Vec3, distance: f64) -> Gap {
    Gap { distance, normal, on_a: on_b - normal * distance, on_b }
}

/// A core whose lowest point is over a triangle or a quadrilateral, on the side that `up` points to.
#[inline]
fn over_flat(flat: &Core, corners: &[Vec3], other: &Core, up: Vec3) -> Option<Gap> {
    let facing = flat.flat_normal()?;
    let normal = if facing.dot(&up) < 0.0 { -facing } else { facing };
    let (lowest, mut from) = (other.support(-normal), corners[corners.len() - 1]);
    let is_within = |&to: &Vec3| {
        let from = std::mem::replace(&mut from, to);
        (to - from).cross(&(lowest - from)).dot(&facing) >= 0.0
    };
    corners.iter().all(is_within).then(|| over_face(lowest, normal, normal.dot(&lowest) - flat.height(normal)))
}

/// A core whose lowest point is over the face of a box that looks most along `up`.
#[inline]
fn over_box(frame: &Frame, half: Vec3, other: &Core, up: Vec3) -> Option<Gap> {
    let local = frame.unrotate(up);
    over_box_face(frame, half, (local.iamax(), local[local.iamax()].signum()), other)
}

#[inline(always)]
fn over_box_face(frame: &Frame, half: Vec3, (axis, sign): (usize, f64), other: &Core) -> Option<Gap> {
    let normal = frame.basis.column(axis) * sign;
    let lowest = other.support(-normal);
    let local = frame.to_local(lowest);
    let distance = local[axis] * sign - half[axis];
    // A point that is inside must be nearer to this face than to any other.
    let is_within = |i: usize| local[i].abs() - half[i] <= distance.min(0.0);
    (is_within((axis + 1) % 3) && is_within((axis + 2) % 3) && distance > -half[axis])
        .then(|| over_face(lowest, normal, distance))
}

/// Two segments that cross, with the normal from the first to the second.
#[inline]
fn crossing([p, q]: [Vec3; 2], [r, s]: [Vec3; 2]) -> Option<Gap> {
    let (own, other, offset) = (q - p, s - r, r - p);
    let across = own.cross(&other);
    let area = across.norm_squared();
    let [on_own, on_other] = [other, own].map(|edge| offset.cross(&edge).dot(&across));
    let is_within = |share: f64| (0.0..=area).contains(&share);
    (area > PARALLEL_EDGES * own.norm_squared() * other.norm_squared() && is_within(on_own) && is_within(on_other))
        .then(|| {
            let normal = across * (1.0 / area.sqrt()).copysign(across.dot(&offset));
            over_face(r + other * (on_other / area), normal, normal.dot(&offset))
        })
}

/// By the best of the fifteen axes that can part two boxes (Gottschalk, Lin and Manocha, 1996).
fn between_boxes((first, own): (&Frame, Vec3), (second, other): (&Frame, Vec3)) -> Option<Gap> {
    let (turn, offset) = (first.basis.tr_mul(&second.basis), first.to_local(second.origin));
    let (leans, back) = (turn.abs(), turn.tr_mul(&offset));
    let faces = [offset.abs() - own - leans * other, back.abs() - other - leans.tr_mul(&own)];
    let side = usize::from(faces[1].max() > faces[0].max());
    let (face, mut best, mut edges) = (faces[side].imax(), faces[side].max(), None);
    for (i, j) in (0..9).map(|pair| (pair / 3, pair % 3)) {
        let ([p, q], [r, s]) = ([(i + 1) % 3, (i + 2) % 3], [(j + 1) % 3, (j + 2) % 3]);
        let (along, square) = (offset[q] * turn[(p, j)] - offset[p] * turn[(q, j)], 1.0 - turn[(i, j)] * turn[(i, j)]);
        let reach =
            own[p] * leans[(q, j)] + own[q] * leans[(p, j)] + other[r] * leans[(i, s)] + other[s] * leans[(i, r)];
        // Squares with their signs are in the same order as the gaps, and need no root.
        let gap = along.abs() - reach;
        if square > PARALLEL_EDGES && gap * gap.abs() > best * best.abs() * square {
            (best, edges) = (gap / square.sqrt(), Some((i, j, along.signum())));
        }
    }
    let Some((i, j, sign)) = edges else {
        return match side {
            0 => over_box_face(first, own, (face, offset[face].signum()), &Core::Cuboid(*second, other)),
            _ => {
                over_box_face(second, other, (face, -back[face].signum()), &Core::Cuboid(*first, own)).map(Gap::flipped)
            }
        };
    };
    let axis = first.basis.column(i).cross(&second.basis.column(j)) * sign;
    let edge = |frame: &Frame, half: Vec3, along: usize, outward: Vec3| {
        let mut corner = half.zip_map(&frame.unrotate(outward), f64::copysign);
        [-half[along], half[along]].map(|end| {
            corner[along] = end;
            frame.to_world(corner)
        })
    };
    let found = crossing(edge(first, own, i, axis), edge(second, other, j, -axis))?;
    // Edges that have passed each other give the normal the wrong way round.
    let way = found.normal.dot(&axis).signum();
    Some(Gap { normal: found.normal * way, distance: found.distance * way, ..found })
}

#[cfg(test)]
mod tests {
    use super::super::gap::between;
    use super::*;
    use carom_geometry::{Pose, turn};
    use rand::{RngExt, SeedableRng};

    #[test]
    fn each_closed_form_agrees_with_the_general_search() {
        let (mut random, mut counts) = (rand_pcg::Pcg64::seed_from_u64(1), [0; 4]);
        for round in 0..20_000 {
            let mut vector = |low: f64, high: f64| Vec3::from_fn(|_, _| random.random_range(low..high));
            let mut core = |kind: usize, size: f64| {
                let frame = Frame::from(Pose::new(vector(-1.0, 1.0), turn(vector(-3.0, 3.0))));
                match kind {
                    0 => Core::Cuboid(frame, vector(0.1, 1.0) * size),
                    1 => Core::Triangle([0; 3].map(|_| vector(-3.0, 3.0))),
                    2 => Core::Segment([0; 2].map(|_| vector(-1.0, 1.0))),
                    _ => Core::Cylinder { center: frame.origin, axis: frame.rotate(Vec3::z()), radius: 0.2, half: 0.3 },
                }
            };
            let [first, second] = [[0, 0], [1, 3], [0, 3], [2, 2]][round % 4];
            let (a, b) = (core(first, 1.0), core(second, 0.5));
            let wanted = between(&a, &b, None, &mut Default::default(), f64::INFINITY);
            if let Some(found) = closed_gap(&a, &b, Some(wanted.normal)) {
                assert!((found.distance - wanted.distance).abs() < 1e-9, "{found:?} is not {wanted:?}");
                assert!((-b.height(-found.normal) - a.height(found.normal) - found.distance).abs() < 1e-12);
                assert!((b.height(-found.normal) + found.normal.dot(&found.on_b)).abs() < 1e-12);
                counts[round % 4] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
    }
}
