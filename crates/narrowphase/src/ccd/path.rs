//! The straight path of one vertex as seen from another.

use super::Step;
use carom_geometry::Vec3;

/// The vector from one moving vertex to another: `start + time * drift`.
///
/// Only differences are kept, so rounding is in proportion to a pair's size and travel, not to where it is. With `u`
/// for half an epsilon, `start` and `drift` put each coordinate within `2 u size` of its true value at any time.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub start: Vec3,
    pub drift: Vec3,
}

impl Path {
    #[inline(always)]
    pub fn between(from: &Step<Vec3>, to: &Step<Vec3>) -> Self {
        let start = to.before - from.before;
        Self { start, drift: (to.after - from.after) - start }
    }

    #[inline(always)]
    pub fn at(&self, time: f64) -> Vec3 {
        self.start + self.drift * time
    }

    /// For each coordinate, the sum of the sizes of its terms.
    #[inline(always)]
    pub fn size(&self) -> Vec3 {
        self.start.abs() + self.drift.abs()
    }
}
