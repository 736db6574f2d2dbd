//! The signed distance between two convex pieces.

use super::closed::closed_gap;
use super::epa::shallower_axis;
use super::gjk::{Closest, Precision, Witness, closest};
use super::piece::outwards;
use super::{Core, Piece};
use crate::triangle::axis::UNDERFLOW;
use crate::tuning::{
    CLEARLY_APART, DEEP_OVERLAP, FEW_FACES, FLATS_APART, GJK_PRECISION, GJK_PRECISION_CURVED, LEAST_SEPARATION,
    MOST_REFINEMENTS, OVER_FACE, POINT_CLEARANCE, SEPARATION, SETTLED_ON_CURVE, SETTLED_ON_FACE, TRIAL_SHIFTS,
};
use carom_geometry::{Vec3, point_on_segment, point_on_triangle};

/// How two pieces stand to each other along their best axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// The gap along `normal`, in metres: the distance, or less than zero by the overlap.
    pub distance: f64,
    /// The unit axis, from the first piece to the second.
    pub normal: Vec3,
    /// The first piece's closest or deepest point.
    pub on_a: Vec3,
    /// The second piece's.
    pub on_b: Vec3,
}

impl Gap {
    /// The same gap, seen from the second piece.
    pub fn flipped(self) -> Self {
        Self { distance: self.distance, normal: -self.normal, on_a: self.on_b, on_b: self.on_a }
    }
}

/// The gap along the unit vector `axis`, which points from `a` to `b`. Only `a` may be a plane, with its normal.
#[inline(always)]
pub fn gap_along(a: &Piece, b: &Piece, axis: Vec3) -> f64 {
    -b.core.height(-axis) - a.core.height(axis) - a.radius - b.radius
}

/// The signed distance. At most one of the pieces may be a plane.
///
/// With no `guess`, an overlap is the least in any direction: the penetration depth. With a recent axis as the guess,
/// it is the least near that axis, which keeps the normal of a resting contact steady.
#[inline]
pub fn gap(a: &Piece, b: &Piece, guess: Option<Vec3>) -> Gap {
    gap_again(a, b, guess, &mut Witness::default(), f64::INFINITY)
}

/// As [`gap`], for two pieces that are measured again and again with the same witness. A gap beyond `far` is only
/// wanted roughly, and may be understated by a small share of that excess.
#[inline]
pub fn gap_again(a: &Piece, b: &Piece, guess: Option<Vec3>, witness: &mut Witness, far: f64) -> Gap {
    let cores = match (&a.core, &b.core) {
        (&Core::Plane { normal, point }, other) => from_plane(normal, point, other),
        (other, &Core::Plane { normal, point }) => from_plane(normal, point, other).flipped(),
        (other, &Core::Point(point)) => to_point(other, point, guess),
        (&Core::Point(point), other) => to_point(other, point, guess.map(|axis| -axis)).flipped(),
        (own, other) => closed_gap(own, other, guess)
            .unwrap_or_else(|| between(own, other, guess, witness, far + a.radius + b.radius)),
    };
    Gap {
        distance: cores.distance - a.radius - b.radius,
        normal: cores.normal,
        on_a: cores.on_a + cores.normal * a.radius,
        on_b: cores.on_b - cores.normal * b.radius,
    }
}

#[inline]
fn from_plane(normal: Vec3, point: Vec3, other: &Core) -> Gap {
    let on_b = other.support(-normal);
    let distance = normal.dot(&(on_b - point));
    Gap { distance, normal, on_a: on_b - normal * distance, on_b }
}

/// Closed forms for a point that is clear of the core.
#[inline]
fn to_point(core: &Core, point: Vec3, guess: Option<Vec3>) -> Gap {
    let (on_a, offset) = match *core {
        Core::Point(other) => (other, point - other),
        Core::Segment([p, q]) => {
            let on_a = point_on_segment(p, q, point);
            (on_a, point - on_a)
        }
        Core::Triangle(ref triangle) => {
            let on_a = point_on_triangle(triangle, point);
            let (offset, [p, q, r]) = (point - on_a, triangle);
            // Over the face, its own normal is free of the rounding in `on_a`, which a large triangle would magnify.
            let normal = (q - p).cross(&(r - p));
            let above = normal * (normal.dot(&(point - p)) / normal.norm_squared());
            (on_a, if (offset - above).norm_squared() <= OVER_FACE * above.norm_squared() { above } else { offset })
        }
        Core::Quad([p, q, r, s]) => {
            let [first, second] = [[p, q, s], [q, r, s]].map(|half| to_point(&Core::Triangle(half), point, guess));
            return if second.distance < first.distance { second } else { first };
        }
        Core::Cuboid(ref frame, half) => {
            let local = frame.to_local(point);
            let offset = frame.rotate(local - local.sup(&-half).inf(&half));
            (point - offset, offset)
        }
        Core::Cylinder { center, axis, radius, half } => {
            let (local, out) = (point - center, outwards(axis, point - center));
            let along = local.dot(&axis);
            let offset = axis * (along - along.clamp(-half, half)) + out * (local.dot(&out) - radius).max(0.0);
            (point - offset, offset)
        }
        _ => return between(core, &Core::Point(point), guess, &mut Witness::default(), f64::INFINITY),
    };
    let distance = offset.norm();
    if distance > POINT_CLEARANCE * on_a.amax() && distance > UNDERFLOW {
        Gap { distance, normal: offset * (1.0 / distance), on_a, on_b: point }
    } else {
        between(core, &Core::Point(point), guess, &mut Witness::default(), f64::INFINITY)
    }
}

/// The gap between any two cores, by GJK.
///
/// Cores that touch or overlap are moved apart along the best axis so far, and their closest points then give a better
/// one. The gap along it never falls, so this climbs to the nearest local best. With no guess, the expanding polytope
/// algorithm then looks for a better one in all other directions.
pub(super) fn between(a: &Core, b: &Core, guess: Option<Vec3>, witness: &mut Witness, far: f64) -> Gap {
    let ((center_a, reach_a), (center_b, reach_b)) = (a.sphere(), b.sphere());
    let size = (reach_a + reach_b).max(UNDERFLOW);
    let curved = matches!(a, Core::Cylinder { .. }) || matches!(b, Core::Cylinder { .. });
    // Pieces of two meshes are kept apart, however little, so an overlap along the guess only shows that it is out of date.
    let flat = [a, b].iter().all(|core| matches!(core, Core::Triangle(_) | Core::Quad(_)));
    let precision =
        Precision { least: size * if curved { GJK_PRECISION_CURVED } else { GJK_PRECISION }, far: f64::INFINITY };
    let clear = size * if flat { FLATS_APART } else { CLEARLY_APART };
    let along = |axis: Vec3| -b.height(-axis) - a.height(axis);
    let as_gap = |found: Closest| Gap { distance: found.gap, normal: found.normal, on_a: found.on_a, on_b: found.on_b };

    let mut axis = guess.or_else(|| (center_b - center_a).try_normalize(0.0)).unwrap_or_else(Vec3::z);
    let mut best = along(axis);
    let unsure = guess.is_none() || best < -DEEP_OVERLAP * reach_a.min(reach_b);
    if best > clear || unsure || flat {
        let far = if curved { far.max(clear) } else { f64::INFINITY };
        let found = closest(a, b, Vec3::zeros(), axis, Precision { far, ..precision }, witness);
        if found.gap > clear {
            return as_gap(found);
        }
        if found.gap > best {
            (axis, best) = (found.normal, found.gap);
        }
    }
    // Other axes are tried as a start. Even a recent one can be on the wrong side of a corner, as when a box slides
    // onto the next tile.
    if unsure || best < -clear {
        let (most, found_axis) = (if unsure { usize::MAX } else { FEW_FACES }, axis);
        let mut consider = |candidate: Vec3| {
            let gap = along(candidate);
            if gap > best {
                (axis, best) = (candidate, gap);
            }
        };
        // Moving them apart along the line of their middles finds an axis between two edges, which no face has.
        let mut apart = |share: f64| closest(a, b, (center_b - center_a) * share, found_axis, precision, witness);
        let mut tries = TRIAL_SHIFTS.into_iter().filter(|_| unsure).map(|share| (share, apart(share)));
        if let Some((_, found)) =
            tries.find(|(share, found)| found.gap + found.normal.dot(&(center_b - center_a)) * share > clear)
        {
            consider(found.normal);
        }
        a.face_normals(most, &mut consider);
        b.face_normals(most, |normal| consider(-normal));
    }

    let room = (SEPARATION * reach_a.min(reach_b)).max(LEAST_SEPARATION * CLEARLY_APART * size);
    let mut climb = |mut axis: Vec3, mut best: f64| {
        let mut climbs = 0;
        loop {
            let found = closest(a, b, axis * (room - best).max(0.0), axis, precision, witness);
            if found.gap > clear && !found.flat {
                return as_gap(closest(a, b, Vec3::zeros(), found.normal, precision, witness));
            }
            climbs += 1;
            if 1.0 - found.normal.dot(&axis) < if found.flat { SETTLED_ON_FACE } else { SETTLED_ON_CURVE }
                || climbs == MOST_REFINEMENTS
            {
                return as_gap(found);
            }
            (axis, best) = (found.normal, found.gap);
        }
    };
    let nearby = climb(axis, best);
    if guess.is_some() {
        return nearby;
    }
    // The points of a climb are askew by its last turn times the depth, so a deep overlap is measured once more.
    let again = (nearby.distance < -DEEP_OVERLAP * reach_a.min(reach_b)).then_some((nearby.normal, nearby.distance));
    let better = shallower_axis(a, b, nearby.normal, -nearby.distance).map(|axis| (axis, along(axis)));
    better.or(again).map_or(nearby, |(axis, best)| climb(axis, best))
}
