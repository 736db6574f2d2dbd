//! What a joint measures between its two bodies, and how fast that changes.

use crate::Twist;
use carom_geometry::{Quat, Vec3, perpendiculars};
use std::f64::consts::TAU;

/// The ways in which a joint lets its second body move against its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    /// It turns about an axis.
    Hinge,
    /// It travels along an axis, and doesn't turn.
    Slider,
    /// It turns in every way about a point.
    Ball,
    /// It doesn't move.
    Fixed,
    /// It moves in every way, but for the distance between two points.
    Distance,
}

/// A joint at one instant, in world axes.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// From each body's centre to its anchor.
    pub arms: [Vec3; 2],
    /// From the first anchor to the second.
    pub gap: Vec3,
    /// Axes that are fixed in each body. Their x is the joint's axis, and they are the same at a position of zero.
    pub frames: [Quat; 2],
}

/// A length or an angle of a joint, and its row of the Jacobian.
#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    /// In metres or radians.
    pub value: f64,
    /// The force on the second body for each unit of force along the row. It is zero for an angle.
    pub(crate) push: Vec3,
    /// The same for the torque about each body's centre. The first body feels the opposite of its own.
    pub(crate) turns: [Vec3; 2],
}

impl Gauge {
    #[inline(always)]
    pub(crate) fn angle(value: f64, axis: Vec3) -> Self {
        Self { value, push: Vec3::zeros(), turns: [axis; 2] }
    }

    /// How fast it grows when the two bodies have these velocities.
    #[inline]
    pub fn rate(&self, [a, b]: &[Twist; 2]) -> f64 {
        self.push.dot(&(b.velocity - a.velocity)) + self.turns[1].dot(&b.spin) - self.turns[0].dot(&a.spin)
    }
}

/// How many of [`Placement::lock`] a kind of joint has, and how many of those, which come first, are lengths.
#[inline(always)]
pub(crate) fn lock_counts(kind: JointKind) -> [u8; 2] {
    match kind {
        JointKind::Hinge => [5, 3],
        JointKind::Slider => [5, 2],
        JointKind::Ball => [3, 3],
        JointKind::Fixed => [6, 3],
        JointKind::Distance => [0, 0],
    }
}

/// Whether a kind of joint's position is an angle.
#[inline(always)]
pub(crate) fn turns(kind: JointKind) -> bool {
    matches!(kind, JointKind::Hinge | JointKind::Ball)
}

#[inline(always)]
fn unit(index: u8) -> Vec3 {
    Vec3::new(f64::from(index == 0), f64::from(index == 1), f64::from(index == 2))
}

impl Placement {
    /// The joint once each body has moved by a shift, and turned about its centre.
    #[inline(always)]
    pub(crate) fn moved(&self, shifts: [Vec3; 2], [first, second]: [&Quat; 2]) -> Self {
        let arms = [first * self.arms[0], second * self.arms[1]];
        let gap = self.gap + (shifts[1] - shifts[0]) + (arms[1] - self.arms[1]) - (arms[0] - self.arms[0]);
        Self { arms, gap, frames: [first * self.frames[0], second * self.frames[1]] }
    }

    /// The joint's axis, as it is fixed in one of the bodies.
    #[inline(always)]
    pub fn axis(&self, side: usize) -> Vec3 {
        self.frames[side] * Vec3::x()
    }

    /// The gap along a direction that turns with the first body.
    #[inline(always)]
    fn offset(&self, direction: Vec3) -> Gauge {
        let turns = [(self.arms[0] + self.gap).cross(&direction), self.arms[1].cross(&direction)];
        Gauge { value: self.gap.dot(&direction), push: direction, turns }
    }

    /// One of the lengths and angles that the joint keeps at zero.
    #[inline(always)]
    pub(crate) fn lock(&self, kind: JointKind, index: u8) -> Gauge {
        let [_, lengths] = lock_counts(kind);
        match kind {
            JointKind::Slider if index < lengths => self.offset(self.frames[0] * unit(index + 1)),
            _ if index < lengths => self.offset(unit(index)),
            JointKind::Hinge => {
                let (axis, across) = (self.axis(1), self.frames[0] * unit(index - 2));
                Gauge::angle(axis.dot(&across), axis.cross(&across))
            }
            _ => {
                let (between, own) = (self.frames[0].inverse() * self.frames[1], unit(index - lengths));
                Gauge::angle(2.0 * between.imag().dot(&own) * between.w.signum(), self.frames[0] * own)
            }
        }
    }

    /// The joint's position. Of the angles that differ by whole turns, it is the nearest to `near`.
    #[inline(always)]
    pub fn position(&self, kind: JointKind, near: f64) -> Gauge {
        match kind {
            JointKind::Hinge | JointKind::Ball => {
                // The twist that is left once the one axis has been swung onto the other by the shortest way.
                let (between, [first, second]) =
                    (self.frames[0].inverse() * self.frames[1], [self.axis(0), self.axis(1)]);
                let angle = 2.0 * libm::atan2(between.i, between.w);
                let gradient = (first + second) / (1.0 + first.dot(&second)).max(f64::EPSILON.sqrt());
                Gauge::angle(angle + TAU * ((near - angle) / TAU).round(), gradient)
            }
            JointKind::Slider => self.offset(self.axis(0)),
            JointKind::Distance => self.offset(self.gap.try_normalize(0.0).unwrap_or_else(|| self.axis(0))),
            JointKind::Fixed => Gauge::angle(0.0, Vec3::zeros()),
        }
    }

    /// The angle between the two bodies' axes.
    #[inline(always)]
    pub fn swing(&self) -> Gauge {
        let [first, second] = [self.axis(0), self.axis(1)];
        let across = first.cross(&second);
        let axis = across.try_normalize(0.0).unwrap_or_else(|| perpendiculars(first)[0]);
        Gauge::angle(libm::atan2(across.norm(), first.dot(&second)), axis)
    }

    /// How far the second anchor is from where the joint keeps it, and the angle by which its body is turned from that.
    #[inline]
    pub fn opening(&self, kind: JointKind) -> (Vec3, f64) {
        let [count, lengths] = lock_counts(kind);
        let angle = (lengths..count).map(|index| self.lock(kind, index).value.powi(2)).sum::<f64>().sqrt();
        match kind {
            JointKind::Slider => (self.gap - self.axis(0) * self.gap.dot(&self.axis(0)), angle),
            JointKind::Distance => (Vec3::zeros(), angle),
            _ => (self.gap, angle),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use carom_geometry::turn;

    #[test]
    fn each_rate_is_the_derivative_of_its_value() {
        let twists = [
            Twist { velocity: Vec3::new(0.3, -1.0, 0.4), spin: Vec3::new(1.0, 0.7, -0.2) },
            Twist { velocity: Vec3::new(-0.8, 0.1, 0.9), spin: Vec3::new(-0.4, 1.3, 0.6) },
        ];
        let (frame, arms) = (turn(Vec3::new(0.4, -1.2, 0.9)), [Vec3::new(0.2, 0.5, -0.1), Vec3::new(-0.7, 0.1, 0.3)]);
        for (kind, gap, between) in [
            (JointKind::Hinge, Vec3::zeros(), Vec3::x() * 2.0),
            (JointKind::Slider, frame * Vec3::x(), Vec3::zeros()),
            (JointKind::Ball, Vec3::zeros(), Vec3::new(0.5, 1.0, -0.8)),
            (JointKind::Fixed, Vec3::zeros(), Vec3::zeros()),
            (JointKind::Distance, Vec3::new(1.0, 2.0, 0.5), Vec3::y()),
        ] {
            let gauges = |time: f64| {
                let start = Placement { arms, gap, frames: [frame, frame * turn(between)] };
                let turns = twists.map(|twist| turn(twist.spin * time));
                let at = start.moved(twists.map(|twist| twist.velocity * time), turns.each_ref());
                let locks = (0..lock_counts(kind)[0]).map(|index| at.lock(kind, index));
                locks
                    .chain([at.position(kind, 0.0)])
                    .chain((kind == JointKind::Ball).then(|| at.swing()))
                    .collect::<Vec<_>>()
            };
            for ((before, now), after) in gauges(-1e-6).iter().zip(gauges(0.0)).zip(gauges(1e-6)) {
                assert!(((after.value - before.value) / 2e-6 - now.rate(&twists)).abs() < 1e-7, "{kind:?}");
            }
        }
    }
}
