//! When two moving shapes first come within a given gap.

use super::{Form, Geometry};
use crate::Interrupt;
use crate::convex::{Core, Guess, Outcome, Piece, Span, advance, advance_ball, gap};
use crate::tuning::EARLY_START;
use carom_geometry::{Frame, Motion, Pose, Vec3};
use carom_midphase::{Moving, earliest};

/// A shape and how it moves. A ball about its own pivot should be given no spin, which it doesn't need.
#[derive(Clone, Copy, Debug)]
pub struct Mover<'a> {
    /// The shape.
    pub geometry: &'a Geometry,
    /// The motion of the shape's own axes.
    pub motion: &'a Motion,
}

impl Mover<'_> {
    /// The radius of a ball whose centre is the pivot.
    #[inline]
    fn centered_ball(&self) -> Option<f64> {
        self.geometry.ball().filter(|_| self.motion.pivot == Vec3::zeros())
    }

    /// The greatest distance from the pivot of a point that a turn moves.
    #[inline]
    fn lever(&self) -> f64 {
        let (center, radius) = self.geometry.sphere();
        (center - self.motion.pivot).norm() + if self.geometry.ball().is_some() { 0.0 } else { radius }
    }
}

/// A bound on how much the gap between any two pieces can change between two times.
#[inline]
pub fn relative_travel(a: Mover, b: Mover, from: f64, until: f64) -> f64 {
    let (first, second, length) = (a.motion, b.motion, until - from);
    let velocity = second.velocity_at(from) - first.velocity_at(from);
    let gained = (second.acceleration - first.acceleration).norm() * length;
    if !first.turns() && !second.turns() {
        return (velocity.norm() + gained) * length;
    }
    // As seen from the larger shape, the smaller one's pivot drifts, and the rest of it turns about that.
    let (larger, smaller) = if a.geometry.sphere().1 >= b.geometry.sphere().1 { (a, b) } else { (b, a) };
    let (spin, offset) = (larger.motion.spin, second.position_at(from) - first.position_at(from));
    let sway = if larger.motion.turns() { spin.norm() * length * (velocity.norm() + gained) } else { 0.0 };
    let drift = (velocity - spin.cross(&offset)).norm() + gained + sway;
    (drift + (second.spin - first.spin).norm() * smaller.lever()) * length
}

/// The time up to which two shapes stay further apart than the span's level, whatever spin each that turns may have. It is
/// the span's start if they may be within twice that now, and infinite if they stay apart to its end.
#[inline]
pub fn apart_however_turned(a: Mover, b: Mover, span: Span) -> f64 {
    let ball = |each: &Mover| {
        let (center, radius) = each.geometry.sphere();
        Piece { core: Core::Point(Vec3::zeros()), radius: (center - each.motion.pivot).norm() + radius }
    };
    let (obstacle, radius) = match (a.motion.turns(), a.geometry.form()) {
        (true, _) => (ball(&a), ball(&b).radius),
        (false, Form::Solid(solid)) => (about_pivot(&solid.into(), a.motion), ball(&b).radius),
        (false, _) => {
            let bounds = a.geometry.bounds();
            let core = Core::Cuboid(Frame { origin: bounds.center(), ..Frame::IDENTITY }, bounds.size() * 0.5);
            (about_pivot(&core.into(), a.motion), ball(&b).radius)
        }
    };
    let nearest = |center: Vec3| {
        let found = gap(&obstacle, &Piece { core: Core::Point(center), radius }, None);
        (found.distance, found.normal)
    };
    let offset = b.motion.position_at(span.from) - a.motion.position_at(span.from);
    let (middle, reach) = obstacle.core.sphere();
    let is_inside = || matches!(obstacle.core, Core::Cuboid(frame, half) if frame.to_local(offset).abs() <= half);
    if obstacle.radius.is_infinite() || is_inside() || nearest(offset).0 <= 2.0 * span.level {
        return span.from;
    }
    let size = middle.amax() + reach + obstacle.radius + radius;
    advance_ball(a.motion, b.motion, size, span, nearest).time().unwrap_or(f64::INFINITY)
}

/// A piece of a shape that doesn't turn, in world axes about the pivot.
#[inline]
fn about_pivot<'a>(piece: &Piece<'a>, motion: &Motion) -> Piece<'a> {
    let mut frame = Frame::from(Pose::new(Vec3::zeros(), motion.rotation));
    frame.origin = -frame.rotate(motion.pivot);
    piece.placed(&frame)
}

/// The first touch of two shapes within a span. An interrupted search is unsure from the start.
#[inline]
pub fn first_touch(a: Mover, b: Mover, span: Span, interrupt: &Interrupt) -> Outcome {
    if let (Some(first), Some(second)) = (a.centered_ball(), b.centered_ball()) {
        let reach = first + second;
        return advance_ball(a.motion, b.motion, reach, span, |offset| {
            let distance = offset.norm();
            (distance - reach, if distance > 0.0 { offset * (1.0 / distance) } else { Vec3::z() })
        });
    }
    match a.geometry.convex_with(b.geometry) {
        Some([first, second]) => of_pieces(&first, a.motion, &second, b.motion, span, Guess::default()),
        None => through_trees(a, b, span, interrupt),
    }
}

fn through_trees(a: Mover, b: Mover, span: Span, interrupt: &Interrupt) -> Outcome {
    let [first, second] = [a, b].map(|each| Moving { tree: each.geometry.tree(), motion: each.motion, turns: true });
    let mut outcome = Outcome::Clear;
    earliest(first, second, span.from, span.until, span.level.max(0.0), |i, j, from, until| {
        if interrupt.is_due() {
            outcome = Outcome::Unsure(span.from);
            return Some(span.from);
        }
        let from = span.from + EARLY_START * (from - span.from).max(0.0);
        let (own, other) = (a.geometry.piece(i), b.geometry.piece(j));
        let found = of_pieces(&own, a.motion, &other, b.motion, Span { from, until, ..span }, Guess::default());
        outcome = outcome.or_earlier(found);
        found.time()
    });
    outcome
}

/// The first touch of two pieces. A ball against something that doesn't turn has a quicker search of its own.
#[inline]
pub(super) fn of_pieces(a: &Piece, first: &Motion, b: &Piece, second: &Motion, span: Span, guess: Guess) -> Outcome {
    if let Core::Point(center) = b.core
        && center == second.pivot
        && !first.turns()
    {
        let (obstacle, mut axis) = (about_pivot(a, first), guess.axis);
        let (middle, radius) = obstacle.core.sphere();
        return advance_ball(first, second, middle.amax() + radius + a.radius + b.radius, span, |center| {
            let found = gap(&obstacle, &Piece { core: Core::Point(center), radius: b.radius }, axis);
            axis = Some(found.normal);
            (found.distance, found.normal)
        });
    }
    advance(a, first, b, second, span, guess)
}
