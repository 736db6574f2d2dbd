//! What drives a joint.

use crate::Error;
use crate::error::{bounded, not_negative, require};
use crate::tuning::joints::CORNER_SLACK;
use std::sync::Arc;

/// A value that is constant, or that follows straight lines through `[time, value]`. It is level before the first and after
/// the last. Times are the world's, in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Timetable(pub(crate) Arc<[[f64; 2]]>);

impl From<f64> for Timetable {
    fn from(value: f64) -> Self {
        Self([[0.0, value]].into())
    }
}

impl From<Vec<[f64; 2]>> for Timetable {
    fn from(points: Vec<[f64; 2]>) -> Self {
        Self(points.into())
    }
}

impl<const N: usize> From<[[f64; 2]; N]> for Timetable {
    fn from(points: [[f64; 2]; N]) -> Self {
        Self(points.into())
    }
}

impl Timetable {
    fn check(&self, name: &'static str) -> Result<(), Error> {
        require(!self.0.is_empty(), "the number of points in a timetable", "at least 1", 0.0)?;
        let mut earlier = f64::NEG_INFINITY;
        for &[time, value] in self.0.iter() {
            bounded(name, value)?;
            earlier = require(bounded("a time", time)? > earlier, "each time", "later than the one before", time)?;
        }
        Ok(())
    }

    /// The points after a time. One that is all but reached has been passed.
    fn after(&self, time: f64) -> &[[f64; 2]] {
        &self.0[self.0.partition_point(|point| point[0] <= time + CORNER_SLACK)..]
    }

    /// The value at a time, and the rate at which it goes on from there.
    pub(crate) fn at(&self, time: f64) -> [f64; 2] {
        let next = self.0.len() - self.after(time).len();
        match (self.0[next.saturating_sub(1)], self.0.get(next).filter(|_| next > 0)) {
            ([from, first], Some([until, last])) => {
                let rate = (last - first) / (until - from);
                [first + rate * (time - from), rate]
            }
            ([_, level], None) => [level, 0.0],
        }
    }
}

/// A joint's motor. Lengths are radians, and forces are N m, where the joint turns.
///
/// With a stiffness or a damping, it gives `force + stiffness (position - q) + damping (velocity - q')`, for the joint's
/// position `q`. With neither, it holds its position, or else its velocity, rigidly. With only a force, it just pushes. The
/// default holds the joint still.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Motor {
    pub(crate) position: Option<Timetable>,
    pub(crate) velocity: Option<Timetable>,
    pub(crate) force: Option<Timetable>,
    pub(crate) stiffness: Option<f64>,
    pub(crate) damping: Option<f64>,
    pub(crate) max_force: Option<f64>,
}

impl Motor {
    /// The position that it goes to. A spring's is by default the one that the joint was added at.
    pub fn position(self, position: impl Into<Timetable>) -> Self {
        Self { position: Some(position.into()), ..self }
    }

    /// The velocity that it keeps. For a rigid motor that has a position too, it is the fastest that it catches up with that.
    pub fn velocity(self, velocity: impl Into<Timetable>) -> Self {
        Self { velocity: Some(velocity.into()), ..self }
    }

    /// The force that it pushes with.
    pub fn force(self, force: impl Into<Timetable>) -> Self {
        Self { force: Some(force.into()), ..self }
    }

    /// The force for each unit by which the joint is short of the position.
    pub fn stiffness(self, stiffness: f64) -> Self {
        Self { stiffness: Some(stiffness), ..self }
    }

    /// The force for each unit by which the joint is short of the velocity.
    pub fn damping(self, damping: f64) -> Self {
        Self { damping: Some(damping), ..self }
    }

    /// The greatest force that it gives, either way.
    pub fn max_force(self, max_force: f64) -> Self {
        Self { max_force: Some(max_force), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        for (name, table) in [("position", &self.position), ("velocity", &self.velocity), ("force", &self.force)] {
            table.iter().try_for_each(|table| table.check(name))?;
        }
        for (name, value) in [("stiffness", self.stiffness), ("damping", self.damping), ("max_force", self.max_force)] {
            value.map(|value| not_negative(name, value)).transpose()?;
        }
        Ok(())
    }

    pub(crate) fn is_rigid(&self) -> bool {
        let has_target = self.position.is_some() || self.velocity.is_some();
        self.stiffness.is_none() && self.damping.is_none() && (has_target || self.force.is_none())
    }

    /// Whether it changes its joint's speed in an instant.
    pub(crate) fn is_sudden(&self) -> bool {
        self.is_rigid() && self.max_force.is_none()
    }

    /// The next time at which one of its timetables has a corner.
    pub(crate) fn next_corner(&self, now: f64) -> f64 {
        let tables = [&self.position, &self.velocity, &self.force].into_iter().flatten();
        let next = tables.filter(|table| table.0.len() > 1).filter_map(|table| table.after(now).first());
        next.map(|point| point[0]).fold(f64::INFINITY, f64::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timetable_is_straight_between_its_points_and_level_beyond_them() {
        let table = Timetable::from([[1.0, 2.0], [3.0, 6.0], [4.0, 5.0]]);
        let found = [0.0, 1.0, 2.5, 3.0, 4.0, 9.0].map(|time| table.at(time));
        assert_eq!(found, [[2.0, 0.0], [2.0, 2.0], [5.0, 2.0], [6.0, -1.0], [5.0, 0.0], [5.0, 0.0]]);
        let motor = Motor::default().force(table).velocity(7.0);
        assert_eq!([-1.0, 1.0, 4.0].map(|time| motor.next_corner(time)), [1.0, 3.0, f64::INFINITY]);
    }
}
