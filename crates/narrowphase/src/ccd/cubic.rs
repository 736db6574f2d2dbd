//! The volume of the tetrahedron on four moving vertices. They can only touch when it is zero.

use super::path::Path;
use crate::parabola::positive_for;
use crate::triangle::axis::UNDERFLOW;
use crate::triangle::permanent;
use crate::tuning::CUBIC_STEPS;

/// What the volume may be out by, as a share of the permanent of its paths' sizes, which bounds all its terms.
///
/// In half epsilons: 6 from the three paths, 8 from forming the coefficients, 8 from the value and derivatives, 15
/// from the root of their parabola, and 3 from adding the step to the time. That is 40, and this allows 48.
const ROUNDING: f64 = 24.0 * f64::EPSILON;

/// The determinant of three paths, as a polynomial in time.
pub(super) struct Cubic {
    /// The constant comes first.
    coefficients: [f64; 4],
    /// The true determinant has the computed one's sign wherever that is further than this from zero.
    error: f64,
}

impl Cubic {
    #[inline(always)]
    pub fn new(u: Path, v: Path, w: Path) -> Self {
        let normal =
            [u.start.cross(&v.start), u.start.cross(&v.drift) + u.drift.cross(&v.start), u.drift.cross(&v.drift)];
        let coefficients = [
            normal[0].dot(&w.start),
            normal[1].dot(&w.start) + normal[0].dot(&w.drift),
            normal[2].dot(&w.start) + normal[1].dot(&w.drift),
            normal[2].dot(&w.drift),
        ];
        Self { coefficients, error: ROUNDING * permanent(u.size(), v.size(), w.size()) + UNDERFLOW }
    }

    /// Moves `time` on for as long as the sign is sure. `None` if it is sure all the way to `until`.
    #[inline(always)]
    pub fn first_doubt(&self, mut time: f64, until: f64) -> Option<f64> {
        let [c0, c1, c2, c3] = self.coefficients;
        for _ in 0..CUBIC_STEPS {
            let value = c0 + time * (c1 + time * (c2 + time * c3));
            if value.abs() <= 2.0 * self.error {
                break;
            }
            let (sign, left) = (value.signum(), 1.0 - time);
            let (rate, curve) = (c1 + time * (2.0 * c2 + time * 3.0 * c3), c2 + time * 3.0 * c3);
            // For a step h of at most `left`, the last term `c3 h³` is at least `min(c3 left, 0) h²`.
            time += positive_for(value.abs() - self.error, sign * rate, sign * curve + (sign * c3 * left).min(0.0));
            if time > until {
                return None;
            }
        }
        Some(time)
    }
}
