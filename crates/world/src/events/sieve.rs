//! Quick proofs that a ball misses something which its box overlaps.
//!
//! The box round a long slanting path is mostly empty, so most of what the broadphase finds is never met. These tests
//! need no search, and may only err by saying that a pair might meet.

use crate::{Aabb, Vec3};
use carom_geometry::Motion;

/// Far more than the rounding of any of these sums, and far less than would let many misses through.
const SAFETY: f64 = 1.0 + 1e-9;

/// A ball's path between two times.
#[derive(Clone, Copy)]
pub(crate) struct BallPath {
    from: f64,
    pub until: f64,
    /// At `from`.
    position: Vec3,
    velocity: Vec3,
    acceleration: Vec3,
    radius: f64,
}

impl BallPath {
    #[inline]
    pub fn new(motion: &Motion, radius: f64, from: f64, until: f64) -> Self {
        let (position, velocity) = (motion.position_at(from), motion.velocity_at(from));
        Self { from, until, position, velocity, acceleration: motion.acceleration, radius }
    }

    /// Whether it surely stays clear of another ball, whose motion holds up to `until`.
    ///
    /// As one sees it, the other's parabola lies in the triangle of its two ends and of where their tangents cross. It
    /// is enough that all three are beyond a plane that faces the nearest point of the chord.
    #[inline]
    pub fn misses_ball(&self, other: &Motion, radius: f64, until: f64) -> bool {
        let length = until.min(self.until) - self.from;
        let start = other.position_at(self.from) - self.position;
        let lead = (other.velocity_at(self.from) - self.velocity) * length;
        let chord = lead + (other.acceleration - self.acceleration) * (0.5 * length * length);
        let (along, squared) = (-start.dot(&chord), chord.norm_squared());
        let axis = if along > 0.0 { start + chord * (along / squared).min(1.0) } else { start };
        let least = axis.dot(&start) + axis.dot(&chord).min(0.5 * axis.dot(&lead)).min(0.0);
        let reach = SAFETY * (self.radius + radius) + (SAFETY - 1.0) * 1e-3 * (start.amax() + self.position.amax());
        least > 0.0 && least * least > reach * reach * axis.norm_squared()
    }

    /// Whether it surely stays clear of a box, as seen along any of the box's edges.
    #[inline]
    pub fn misses_box(&self, bounds: &Aabb) -> bool {
        let length = self.until - self.from;
        let bulge = self.acceleration * (0.125 * length * length);
        let half = self.velocity * (0.5 * length) + bulge * 2.0;
        let (offset, extent) = (bounds.center() - self.position - half, bounds.size() * 0.5);
        let is_beside = |i: usize, j: usize| {
            let [across, bent] = [offset, bulge].map(|vector| (half[i] * vector[j] - half[j] * vector[i]).abs());
            let clear = across - SAFETY * (half[i].abs() * extent[j] + half[j].abs() * extent[i] + bent);
            clear > 0.0 && clear * clear > SAFETY * self.radius * self.radius * (half[i] * half[i] + half[j] * half[j])
        };
        is_beside(0, 1) || is_beside(1, 2) || is_beside(2, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pose;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn only_misses_are_sieved_out_and_most_of_them_are() {
        let (mut random, mut counts) = (rand_pcg::Pcg64::seed_from_u64(1), [[0; 2]; 2]);
        for _ in 0..20_000 {
            let mut vector = |size: f64| Vec3::from_fn(|_, _| random.random_range(-size..size));
            let mut motion = || Motion {
                acceleration: vector(1.0),
                ..Motion::steady(Pose::at(vector(1.0)), vector(2.0), Vec3::zeros())
            };
            let (own, other, bounds) = (motion(), motion(), Aabb::of([vector(1.0), vector(1.0)]));
            let path = BallPath::new(&own, 0.2, 0.1, 1.1);
            let times = || (0..=200).map(|step| 0.1 + f64::from(step) / 200.0);
            let to_ball = |time| (own.position_at(time) - other.position_at(time)).norm() - 0.3;
            let to_box =
                |time| (own.position_at(time) - own.position_at(time).sup(&bounds.min).inf(&bounds.max)).norm();
            let misses = [times().all(|time| to_ball(time) > 0.2), times().all(|time| to_box(time) > 0.2)];
            let sieved = [path.misses_ball(&other, 0.3, 5.0), path.misses_box(&bounds)];
            for kind in 0..2 {
                assert!(misses[kind] || !sieved[kind]);
                counts[kind] = [counts[kind][0] + u32::from(sieved[kind]), counts[kind][1] + u32::from(misses[kind])];
            }
        }
        assert!(counts.iter().all(|[sieved, misses]| 2 * sieved > *misses && *misses < 19_500), "{counts:?}");
    }
}
