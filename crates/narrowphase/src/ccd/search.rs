//! The first touch of a vertex and a face, or of two edges.
//!
//! Either pair touches when the origin is in their difference: a triangle or a parallelogram whose corners move in
//! straight lines. Two proofs that it isn't take turns to move time on. The sign of a cubic passes over any span in
//! which the four vertices aren't coplanar, however close they slide. A separating axis passes over the rest.

use super::cubic::Cubic;
use super::path::Path;
use super::{Impact, Step};
use crate::mesh::TouchKind;
use crate::parabola::positive_for;
use crate::triangle::axis::{UNDERFLOW, across, gap_along, magnitudes, towards_segment};
use crate::tuning::CCD_ROUNDS;
use carom_geometry::Vec3;
use std::array::from_fn;

/// What a height along an axis may be out by, as a share of the paths' sizes along it.
///
/// In half epsilons: 2 from the path, 2 from placing it, 4 from the dot products, 10 from the root, and 2 from adding
/// the step to the time. That is 20, and this allows 24.
const ROUNDING: f64 = 12.0 * f64::EPSILON;

type Vertex = Step<Vec3>;

/// The first touch, up to `until`, of a vertex and a face whose coordinates have been checked.
#[inline]
pub(super) fn vertex_face(vertex: &Vertex, [p, q, r]: [&Vertex; 3], until: f64) -> Option<Impact> {
    let corners = [Path::between(vertex, p), Path::between(vertex, q), Path::between(vertex, r)];
    search(&corners, || Cubic::new(Path::between(p, q), Path::between(p, r), corners[0]), until)
}

/// The same for two edges.
#[inline]
pub(super) fn edge_edge([p, q]: [&Vertex; 2], [r, s]: [&Vertex; 2], until: f64) -> Option<Impact> {
    let corners = [Path::between(p, r), Path::between(p, s), Path::between(q, s), Path::between(q, r)];
    search(&corners, || Cubic::new(Path::between(p, q), Path::between(r, s), corners[0]), until)
}

/// `corners` go round the outline of the difference.
#[inline(always)]
fn search<const N: usize>(corners: &[Path; N], cubic: impl FnOnce() -> Cubic, until: f64) -> Option<Impact> {
    if parted_by_a_coordinate(corners) {
        return None;
    }
    let cubic = cubic();
    let mut time = cubic.first_doubt(0.0, until)?;
    let errors = magnitudes(&from_fn::<_, N, _>(|i| corners[i].size())) * ROUNDING;
    for _ in 0..CCD_ROUNDS {
        let difference = Difference { corners, places: from_fn(|i| corners[i].at(time)), errors };
        let Some(axis) = difference.separating_axis() else {
            return Some(if time == 0.0 { Impact::AT_START } else { Impact { time, kind: TouchKind::Hit } });
        };
        let mut step = difference.parted_for(axis.direction, Vec3::zeros());
        if let Some(edge) = axis.edge.filter(|_| time + step <= until) {
            step = step.max(difference.parted_for(axis.direction, difference.turn_with(edge, axis.direction)));
        }
        if time + step > until {
            return None;
        }
        time = cubic.first_doubt(time + step, until)?;
    }
    Some(Impact { time, kind: TouchKind::Unsure })
}

/// Whether all the corners stay on one side of zero in x, y or z. Rounding never turns a sign round, so this is sure.
#[inline(always)]
fn parted_by_a_coordinate<const N: usize>(corners: &[Path; N]) -> bool {
    let parted = |k: usize| {
        let (mut above, mut below) = (true, true);
        for Path { start, drift } in corners {
            above &= (start[k] > 0.0) & (start[k] > -drift[k]);
            below &= (start[k] < 0.0) & (start[k] < -drift[k]);
        }
        above | below
    };
    parted(0) | parted(1) | parted(2)
}

/// A unit vector along which every corner is surely above the origin.
struct Axis {
    direction: Vec3,
    /// The side of the outline that it is square to, if it points at the middle part of one.
    edge: Option<usize>,
}

/// The difference at one time.
struct Difference<'a, const N: usize> {
    corners: &'a [Path; N],
    places: [Vec3; N],
    /// What rounding may add to each coordinate.
    errors: Vec3,
}

impl<const N: usize> Difference<'_, N> {
    #[inline(always)]
    fn error_along(&self, direction: Vec3) -> f64 {
        direction.abs().dot(&self.errors) + UNDERFLOW
    }

    /// The axis with the widest gap, or `None` if none leaves room for a step beyond what rounding may hide.
    #[inline(always)]
    fn separating_axis(&self) -> Option<Axis> {
        let places = &self.places;
        let (mut best, mut widest) = (None, 0.0);
        let mut consider = |direction: Vec3, edge: Option<usize>| {
            let (direction, gap) = gap_along(direction, places);
            let room = gap - 2.0 * self.error_along(direction);
            if room > widest {
                (best, widest) = (Some(Axis { direction, edge }), room);
            }
        };
        let normal = across(places[1] - places[0], places[N - 1] - places[0]);
        consider(if normal.dot(&places[0]) < 0.0 { -normal } else { normal }, None);
        for edge in 0..N {
            let (direction, between_ends) = towards_segment(places[edge], places[(edge + 1) % N]);
            consider(direction, between_ends.then_some(edge));
        }
        best
    }

    /// How long every corner surely stays above the origin along `direction + h turn`, which is any axis at all.
    #[inline(always)]
    fn parted_for(&self, direction: Vec3, turn: Vec3) -> f64 {
        let (error, error_rate) = (self.error_along(direction), turn.abs().dot(&self.errors));
        let above_for = |(place, Path { drift, .. }): (&Vec3, &Path)| {
            let rate = direction.dot(drift) + turn.dot(place) - error_rate;
            positive_for(direction.dot(place) - error, rate, turn.dot(drift))
        };
        self.places.iter().zip(self.corners).map(above_for).fold(f64::INFINITY, f64::min)
    }

    /// The rate of change that keeps an axis square to a turning edge. In a plane, where the cubic says nothing, a
    /// fixed axis would crawl: the edge's far end swings across it long before anything touches.
    #[inline(always)]
    fn turn_with(&self, edge: usize, direction: Vec3) -> Vec3 {
        let next = (edge + 1) % N;
        let (along, drift) =
            (self.places[next] - self.places[edge], self.corners[next].drift - self.corners[edge].drift);
        let turn = along.cross(&direction).cross(&drift) / along.norm_squared();
        // An edge that is all but a point turns too fast to follow without overflow.
        if turn.norm_squared() < 1e40 { turn } else { Vec3::zeros() }
    }
}
