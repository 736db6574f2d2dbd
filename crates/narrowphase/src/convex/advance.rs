//! When two moving convex pieces first come within a given gap, by conservative advancement.
//!
//! Each round takes the best axis, bounds the gap along it from below by a parabola in time, and moves on to that
//! parabola's root. No step can pass a touch. Near one the axis turns with the features that give it, so that the steps
//! converge as Newton's do.

use super::{Core, Feature, Piece, Witness, gap_again, gap_along};
use crate::parabola::positive_for;
use crate::tuning::{
    ADVANCE_ROUNDS, AT_ONCE, GAP_NOISE, GAP_NOISE_CURVED, SQUARE, STEP_TRIALS, STEP_TRIALS_UNHALVED,
    TURNING_AXIS_WITHIN, WHEEL_SPIN,
};
use carom_geometry::{Frame, Motion, Vec3};

/// What a search found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The pair stays apart.
    Clear,
    /// The gap has closed at this time, to within rounding, and not before.
    Touch(f64),
    /// The pair is apart up to this time, where the search ran out of rounds.
    Unsure(f64),
}

impl Outcome {
    /// The time after which nothing is known.
    pub fn time(self) -> Option<f64> {
        match self {
            Self::Clear => None,
            Self::Touch(time) | Self::Unsure(time) => Some(time),
        }
    }

    /// Whichever of the two comes first.
    pub fn or_earlier(self, other: Self) -> Self {
        if other.time().is_some_and(|time| self.time().is_none_or(|own| time < own)) { other } else { self }
    }
}

/// What to search for.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The first time, in seconds.
    pub from: f64,
    /// The last time, which is finite.
    pub until: f64,
    /// The gap that counts as a touch, in metres. A pair that starts within it touches only if it closes further.
    pub level: f64,
}

/// What is known of two pieces before a search.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guess {
    /// From the first to the second, in world axes when the search begins.
    pub axis: Option<Vec3>,
    /// New, or from these two pieces.
    pub witness: Witness,
}

impl From<Option<Vec3>> for Guess {
    #[inline]
    fn from(axis: Option<Vec3>) -> Self {
        Self { axis, witness: Witness::default() }
    }
}

/// A moving pair, as the search sees it: a gap at one time, and a bound on how fast that can close.
trait Probe {
    /// Measures the gap at `time`.
    fn gap_at(&mut self, time: f64) -> f64;
    /// From the last measurement: for how long the gap surely falls by less than `room`, and whether it is falling.
    fn safe_for(&self, room: f64, rounding: f64, limit: f64) -> (f64, bool);
}

/// Advances from `time`, up to which the pair is known to be apart.
///
/// A gap is uncertain by one `rounding`, so a pair within two of the level may already be at it. Such a pair aims three
/// below its own gap, which leaves it room to slide or to leave without being said to touch.
#[inline(always)]
fn search(probe: &mut impl Probe, span: Span, rounding: f64, mut time: f64) -> Outcome {
    let mut aim = span.level;
    for _ in 0..ADVANCE_ROUNDS {
        let gap = probe.gap_at(time);
        let starts_touching = time == span.from && gap <= span.level + 2.0 * rounding;
        if starts_touching {
            // Meshes are kept a positive gap apart, and the lower aim must not let them cross.
            aim = if span.level > 0.0 && gap > 0.0 {
                (gap - 3.0 * rounding).max(0.5 * gap)
            } else {
                gap - 3.0 * rounding
            };
        } else if gap > span.level + 2.0 * rounding {
            aim = span.level;
        } else if gap <= aim + rounding {
            return Outcome::Touch(time);
        }
        let (step, closing) = probe.safe_for(gap - aim, rounding, span.until - time);
        if step >= span.until - time {
            return Outcome::Clear;
        }
        if starts_touching && closing && step < AT_ONCE || time + step == time || step.is_nan() {
            return Outcome::Touch(time);
        }
        time += step;
    }
    Outcome::Unsure(time)
}

/// How far a gap can be trusted: the rounding of sizes, of places, and of the clock at the pair's speed.
#[inline]
fn rounding(size: f64, a: &Motion, b: &Motion, time: f64) -> f64 {
    let speed = (b.velocity_at(time) - a.velocity_at(time)).amax() + (a.spin.amax() + b.spin.amax()) * size;
    GAP_NOISE * size + 1e-15 * (a.position_at(time).amax() + b.position_at(time).amax() + speed * time.abs())
}

/// A ball against something that doesn't turn, where the gap along an axis is exactly a parabola.
struct BallProbe<'a, F> {
    obstacle: &'a Motion,
    ball: &'a Motion,
    nearest: F,
    rate: f64,
    bend: f64,
}

impl<F: FnMut(Vec3) -> (f64, Vec3)> Probe for BallProbe<'_, F> {
    #[inline(always)]
    fn gap_at(&mut self, time: f64) -> f64 {
        let (gap, axis) = (self.nearest)(self.ball.position_at(time) - self.obstacle.position_at(time));
        self.rate = axis.dot(&(self.ball.velocity_at(time) - self.obstacle.velocity_at(time)));
        self.bend = axis.dot(&(self.obstacle.acceleration - self.ball.acceleration));
        gap
    }

    #[inline(always)]
    fn safe_for(&self, room: f64, _: f64, _: f64) -> (f64, bool) {
        (positive_for(room, self.rate, -0.5 * self.bend), self.rate <= 0.0)
    }
}

/// [`advance`] for a ball about its pivot and an obstacle that doesn't turn, of this overall size. `nearest` gives
/// the gap and the axis from the obstacle, for the ball's centre as seen from the obstacle's pivot.
#[inline]
pub fn advance_ball(
    obstacle: &Motion,
    ball: &Motion,
    size: f64,
    span: Span,
    nearest: impl FnMut(Vec3) -> (f64, Vec3),
) -> Outcome {
    let rounding = rounding(size, obstacle, ball, span.from);
    search(&mut BallProbe { obstacle, ball, nearest, rate: 0.0, bend: 0.0 }, span, rounding, span.from)
}

/// A piece at one instant, with the origin at the first body's pivot.
struct Posed<'a> {
    piece: Piece<'a>,
    pivot: Vec3,
    /// The part of the spin that changes what the piece covers.
    spin: Vec3,
    /// The greatest distance of the core from the pivot.
    reach: f64,
    /// The greatest speed of a point of the core about the pivot.
    rim_speed: f64,
    /// How fast `spin` itself swings round, in rad/s.
    swing: f64,
}

impl<'a> Posed<'a> {
    #[inline]
    fn new(piece: &Piece<'a>, motion: &Motion, time: f64, pivot: Vec3) -> Self {
        let basis = motion.rotation_at(time).to_rotation_matrix().into_inner();
        let piece = piece.placed(&Frame { basis, origin: pivot - basis * motion.pivot });
        let mut posed = Self { piece, pivot, spin: motion.spin, reach: 0.0, rim_speed: 0.0, swing: 0.0 };
        if motion.turns() {
            let (center, radius) = piece.core.sphere();
            let speed_of = |point: Vec3| motion.spin.cross(&(point - pivot)).norm();
            posed.reach = (center - pivot).norm() + radius;
            posed.rim_speed = match piece.core {
                Core::Segment([p, q]) => speed_of(p).max(speed_of(q)),
                _ => speed_of(center) + motion.spin.norm() * radius,
            };
            // A cylinder's spin about its own axis moves no surface, so it is left out of the bound. The rest of the
            // spin then changes direction at that rate, as seen from the cylinder.
            if let Core::Cylinder { axis, .. } = piece.core
                && center == pivot
                && let about = motion.spin.dot(&axis)
                && about * about > WHEEL_SPIN * motion.spin.norm_squared()
            {
                posed.spin -= axis * about;
                (posed.rim_speed, posed.swing) = (posed.spin.norm() * radius, about.abs());
            }
        }
        posed
    }

    /// A bound on any point's acceleration along a fixed axis: `axis·(w × (w × r)) = (axis × w)·(w × r)`.
    #[inline]
    fn bend(&self, axis: Vec3) -> f64 {
        let lean = if self.swing > 0.0 { self.spin.norm() + self.swing } else { axis.cross(&self.spin).norm() };
        lean * self.rim_speed
    }
}

struct PieceProbe<'a> {
    pieces: [&'a Piece<'a>; 2],
    motions: [&'a Motion; 2],
    posed: [Posed<'a>; 2],
    time: f64,
    guess: Guess,
    gap: f64,
    level: f64,
}

impl<'a> PieceProbe<'a> {
    #[inline]
    fn pose(pieces: [&Piece<'a>; 2], [a, b]: [&Motion; 2], time: f64) -> [Posed<'a>; 2] {
        let offset = b.position_at(time) - a.position_at(time);
        [Posed::new(pieces[0], a, time, Vec3::zeros()), Posed::new(pieces[1], b, time, offset)]
    }
}

impl Probe for PieceProbe<'_> {
    fn gap_at(&mut self, time: f64) -> f64 {
        if time != self.time {
            (self.posed, self.time) = (Self::pose(self.pieces, self.motions, time), time);
        }
        let found =
            gap_again(&self.posed[0].piece, &self.posed[1].piece, self.guess.axis, &mut self.guess.witness, self.level);
        (self.guess.axis, self.gap) = (Some(found.normal), found.distance);
        self.gap
    }

    fn safe_for(&self, room: f64, rounding: f64, limit: f64) -> (f64, bool) {
        let ([a, b], [first, second]) = (&self.posed, self.motions);
        let axis = self.guess.axis.unwrap_or_else(Vec3::z);
        let velocity = second.velocity_at(self.time) - first.velocity_at(self.time);
        let (rate, pull) = (axis.dot(&velocity), -axis.dot(&(second.acceleration - first.acceleration)));
        let is_plane = matches!(a.piece.core, Core::Plane { .. });
        if is_plane && axis.cross(&first.spin) != Vec3::zeros() {
            return self.step_along(self.turning_axis(axis, first.spin, velocity, limit), room, rounding, 0.0);
        }
        if a.rim_speed + b.rim_speed == 0.0 {
            return (positive_for(room, rate, -0.5 * pull), rate <= 0.0);
        }

        // However far it turns, a piece stays in its sphere about the pivot.
        let top = |posed: &Posed, up: Vec3| {
            if posed.rim_speed > 0.0 { posed.reach } else { up.dot(&(posed.piece.core.support(up) - posed.pivot)) }
        };
        let clear =
            axis.dot(&b.pivot) - top(a, axis) - top(b, -axis) - (self.gap - room + a.piece.radius + b.piece.radius);
        let whole_turn = if clear > 0.0 { positive_for(clear, rate, -0.5 * pull) } else { 0.0 };
        let (leans, bend) = ([axis.cross(&a.spin), axis.cross(&b.spin)], (a.bend(axis) + b.bend(axis) + pull).max(0.0));
        let fixed = self.step_along(Axis { axis, leans, rate, bend, limit }, room, rounding, whole_turn);

        // Along a fixed axis, the far end of a tilting face or edge seems to close, and the steps shrink with the gap.
        if fixed.0 >= limit || is_plane || room > TURNING_AXIS_WITHIN * (a.reach + b.reach) {
            return fixed;
        }
        let spin = self.spin_of_axis(axis);
        if axis.cross(&spin) == Vec3::zeros() {
            return fixed;
        }
        let (step, closing) = self.step_along(self.turning_axis(axis, spin, velocity, limit), room, rounding, 0.0);
        (step.max(fixed.0), closing && fixed.1)
    }
}

/// How the gap along a unit vector changes. To first order in `h`, the point `r` from a piece's pivot is at the height
/// `r·(axis + h lean)` along it.
struct Axis {
    axis: Vec3,
    leans: [Vec3; 2],
    /// The speed at which the pivots part.
    rate: f64,
    /// A bound on the acceleration with which any two points close, for the next `limit` seconds.
    bend: f64,
    limit: f64,
}

impl PieceProbe<'_> {
    /// The spin that keeps the axis square to the face or the edges which give it.
    fn spin_of_axis(&self, axis: Vec3) -> Vec3 {
        let ([a, b], [first, second]) = (&self.posed, self.motions.map(|motion| motion.spin));
        let about = |edge: Vec3, spin: Vec3| axis.cross(&edge) * axis.cross(&edge).dot(&spin);
        match (a.piece.core.facing(axis), b.piece.core.facing(-axis)) {
            (Feature::Face(own), Feature::Face(other)) => {
                if own.dot(&axis) >= -other.dot(&axis) {
                    first
                } else {
                    second
                }
            }
            (Feature::Face(_), _) => first,
            (_, Feature::Face(_)) => second,
            (Feature::Edge(own), Feature::Edge(other))
                if let sine = axis.dot(&own.cross(&other))
                    && sine.abs() > SQUARE =>
            {
                (other * axis.cross(&own).dot(&first) - own * axis.cross(&other).dot(&second)) / sine
            }
            (Feature::Edge(own), _) => about(own, first),
            (_, Feature::Edge(other)) => about(other, second),
            _ => Vec3::zeros(),
        }
    }

    /// An axis that turns with a constant `spin`. A piece that turns at `u` against it moves a point along it with an
    /// acceleration of `axis·(u × (u × r) + (u × spin) × r)`.
    fn turning_axis(&self, axis: Vec3, spin: Vec3, velocity: Vec3, limit: f64) -> Axis {
        let ([_, b], [first, second]) = (&self.posed, self.motions);
        let (turn, swing, acceleration) =
            (spin.norm(), spin.cross(&axis).norm(), second.acceleration - first.acceleration);
        let (limit, pull) = (limit.min(1.0 / turn), acceleration.norm());
        let speed = velocity.norm() + pull * limit;
        let mut bend =
            swing * (pull * limit + 2.0 * speed + turn * (b.pivot.norm() + speed * limit)) - axis.dot(&acceleration);
        let leans = [0, 1].map(|side| {
            let (posed, against) = (&self.posed[side], self.motions[side].spin - spin);
            let (center, radius) = posed.piece.core.sphere();
            bend += (against.norm_squared() + against.cross(&spin).norm()) * ((center - posed.pivot).norm() + radius);
            axis.cross(&against)
        });
        Axis { axis, leans, rate: axis.dot(&(velocity - spin.cross(&b.pivot))), bend: bend.max(0.0), limit }
    }

    /// For how long the gap along an axis surely falls by less than `room`, which is at least `known` seconds, and whether
    /// it is falling. The lowest of all points at one time is one support query, and the least of their parabolas is concave.
    #[inline]
    fn step_along(
        &self,
        Axis { axis, leans, rate, bend, limit }: Axis,
        room: f64,
        rounding: f64,
        known: f64,
    ) -> (f64, bool) {
        let [a, b] = &self.posed;
        let (floor, mut step, mut closing) = (self.gap - room + a.piece.radius + b.piece.radius, limit, false);
        for round in 0..STEP_TRIALS {
            if step <= known {
                return (known, false);
            }
            let (on_a, on_b) =
                (a.piece.core.support(axis + leans[0] * step), b.piece.core.support(-axis - leans[1] * step));
            let room = (axis.dot(&(on_b - on_a)) - floor).max(room);
            let rate = rate + (on_b - b.pivot).dot(&leans[1]) - on_a.dot(&leans[0]);
            if room + step * (rate - 0.5 * bend * step) >= -0.25 * rounding {
                return (step, closing);
            }
            // A curved side has a new lowest point for every step that is tried, so only halving makes the trials end.
            (step, closing) = (
                positive_for(room, rate, -0.5 * bend).min(step) * if round < STEP_TRIALS_UNHALVED { 1.0 } else { 0.5 },
                rate <= 0.0,
            );
        }
        (0.0, true)
    }
}

/// The first touch of two pieces, each in its own body's axes. Only `a` may be a plane.
pub fn advance(a: &Piece, first: &Motion, b: &Piece, second: &Motion, span: Span, guess: Guess) -> Outcome {
    let (pieces, motions) = ([a, b], [first, second]);
    let posed = PieceProbe::pose(pieces, motions, span.from);
    let extent = |posed: &Posed| {
        let (center, radius) = posed.piece.core.sphere();
        (center - posed.pivot).amax() + radius + posed.piece.radius
    };
    let curved = pieces.iter().any(|piece| matches!(piece.core, Core::Cylinder { .. }));
    let size = extent(&posed[0]) + extent(&posed[1]);
    let rounding = rounding(size, first, second, span.from) + if curved { GAP_NOISE_CURVED * size } else { 0.0 };
    let mut probe =
        PieceProbe { pieces, motions, posed, time: span.from, guess, gap: 0.0, level: span.level + 2.0 * rounding };
    let mut safe = 0.0;
    if let Some(axis) = guess.axis {
        probe.gap = gap_along(&probe.posed[0].piece, &probe.posed[1].piece, axis);
        let (room, length) = (probe.gap - span.level, span.until - span.from);
        safe = if room > 2.0 * rounding { probe.safe_for(room, rounding, length).0 } else { 0.0 };
        if safe >= length {
            return Outcome::Clear;
        }
    }
    search(&mut probe, span, rounding, span.from + safe.max(0.0))
}
