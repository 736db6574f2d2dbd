//! A few boxes side by side, tested at once.

use carom_geometry::{Aabb, Vec3};
use fearless_simd::{f64x8, prelude::*};

/// The slots in a block.
pub const WIDTH: usize = 16;

/// Boxes as a structure of arrays. A vacant slot holds NaN, which overlaps nothing, not even an infinite box.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Block {
    min: [[f64; WIDTH]; 3],
    max: [[f64; WIDTH]; 3],
}

impl Block {
    pub const VACANT: Self = Self { min: [[f64::NAN; WIDTH]; 3], max: [[f64::NAN; WIDTH]; 3] };

    #[inline]
    pub fn get(&self, slot: usize) -> Aabb {
        Aabb { min: Vec3::from(self.min.map(|side| side[slot])), max: Vec3::from(self.max.map(|side| side[slot])) }
    }

    #[inline]
    pub fn put(&mut self, slot: usize, bounds: &Aabb) {
        for axis in 0..3 {
            self.min[axis][slot] = bounds.min[axis];
            self.max[axis][slot] = bounds.max[axis];
        }
    }

    #[inline]
    pub fn vacate(&mut self, slot: usize) {
        self.min[0][slot] = f64::NAN;
    }

    /// A bit for each slot whose box overlaps `bounds`.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, bounds: &Aabb) -> u64 {
        let mut hits = 0;
        for first in (0..WIDTH).step_by(8) {
            let mut all = fearless_simd::mask64x8::splat(simd, true);
            for axis in 0..3 {
                let min = f64x8::from_slice(simd, &self.min[axis][first..first + 8]);
                let max = f64x8::from_slice(simd, &self.max[axis][first..first + 8]);
                all = all & min.simd_le(bounds.max[axis]) & max.simd_ge(bounds.min[axis]);
            }
            hits |= all.to_bitmask() << first;
        }
        hits
    }
}

/// The positions of the ones in `bits`, from the lowest.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
