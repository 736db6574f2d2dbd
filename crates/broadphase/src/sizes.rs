//! Which sizes of box share a tier.
//!
//! A query visits every tier, so there should be few. But it must also look as far as a tier's largest box could
//! reach, so a tier should not hold many boxes that are much smaller than that.

use crate::tuning::{FINEST_GRADE, HANDFUL, SMALLER_PER_LARGEST, TIER_SLACK};
use carom_geometry::Aabb;

/// The grade of boxes that are infinite, or as good as. It is always among the giants.
pub const BOUNDLESS: usize = 63;

/// The class of a box's longest side. Each grade is twice as long as the one below.
#[inline]
pub fn grade(bounds: &Aabb) -> usize {
    // The exponent's bits put NaN, from a side with both ends at one infinity, with the infinite.
    let exponent = |side: f64| (side.to_bits() >> 52 & 0x7ff) as i32 - 1022;
    let size = bounds.size();
    (exponent(size.x).max(exponent(size.y)).max(exponent(size.z)) - FINEST_GRADE).clamp(0, BOUNDLESS as i32) as usize
}

/// The length that the boxes of a grade are under, in metres.
pub fn ceiling(grade: usize) -> f64 {
    (1u64 << grade) as f64 / f64::from(1 << -FINEST_GRADE)
}

/// The number of boxes in each grade.
pub type Census = [usize; BOUNDLESS + 1];

/// A division of the grades into the giants and then tiers, from the largest down.
#[derive(Clone, Debug)]
pub struct Plan {
    /// For each grade, 0 for the giants or one more than its tier.
    tiers: [u8; BOUNDLESS + 1],
}

impl Plan {
    /// Takes each grade into the tier above for as long as it fits.
    pub fn new(census: &Census) -> Self {
        let mut tiers = [0; BOUNDLESS + 1];
        let (mut tier, mut top) = (0, BOUNDLESS);
        for grade in (0..BOUNDLESS).rev() {
            if !fits(census, grade, top, 1) {
                (tier, top) = (tier + 1, grade);
            }
            tiers[grade] = tier;
        }
        Self { tiers }
    }

    /// The tier of a grade, or `None` for the giants.
    #[inline]
    pub fn tier(&self, grade: usize) -> Option<usize> {
        usize::from(self.tiers[grade]).checked_sub(1)
    }

    /// The highest grade of each tier.
    pub fn tops(&self) -> impl Iterator<Item = usize> {
        (0..BOUNDLESS).rev().filter(|&grade| self.is_top(grade))
    }

    /// Whether the plan is still good enough. It is judged more leniently than it was made, so that a census that
    /// wavers doesn't keep overturning it.
    pub fn suits(&self, census: &Census) -> bool {
        let mut top = BOUNDLESS;
        let all_fit = (0..BOUNDLESS).rev().all(|grade| {
            if self.is_top(grade) {
                top = grade;
            }
            grade == top || fits(census, grade, top, TIER_SLACK)
        });
        all_fit && self.tiers[0] <= Self::new(census).tiers[0] + 1
    }

    fn is_top(&self, grade: usize) -> bool {
        grade == BOUNDLESS || self.tiers[grade] != self.tiers[grade + 1]
    }
}

/// Whether a grade may be in the tier that starts at `top`, with the limits multiplied by `slack`.
fn fits(census: &Census, grade: usize, top: usize, slack: usize) -> bool {
    // Boxes of half the size pack eight times as densely, so each grade down is allowed an eighth as many.
    let allowed = (SMALLER_PER_LARGEST * slack * census[top]).checked_shr(3 * (top - grade) as u32).unwrap_or(0);
    census[grade] <= allowed
        || census[grade..=top].iter().sum::<usize>() <= HANDFUL * slack
        || (top != BOUNDLESS && census[grade] <= HANDFUL / 2 * slack)
}
