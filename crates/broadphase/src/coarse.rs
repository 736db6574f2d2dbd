//! Boxes in whole units, and a filter that tests 32 of them at once on their low 16 bits.
//!
//! Rounding to units never reverses an order, so boxes that overlap still do. The filter looks only at differences,
//! which wrap round, so it is as sharp far from the origin as near it.

use carom_geometry::{Aabb, Vec3};
use fearless_simd::{Simd, i16x32, prelude::*};

/// The boxes in a block.
pub const WIDTH: usize = 32;
/// No side of a box in a block is longer than this many units. The rest of 15 bits is left for the query's side.
pub const LONGEST: i64 = 1 << 10;

/// A box in units.
#[derive(Clone, Copy, Debug)]
pub struct Coarse {
    pub min: [i64; 3],
    pub max: [i64; 3],
}

impl Coarse {
    /// `scale` is in units to the metre. It is a power of two, so that the product is exact.
    #[inline(always)]
    pub fn new(bounds: &Aabb, scale: f64) -> Self {
        Self { min: in_units(&bounds.min, scale), max: in_units(&bounds.max, scale) }
    }

    #[inline(always)]
    pub fn side(&self, axis: usize) -> i64 {
        self.max[axis].saturating_sub(self.min[axis])
    }
}

#[inline(always)]
pub fn in_units(point: &Vec3, scale: f64) -> [i64; 3] {
    [(point.x * scale) as i64, (point.y * scale) as i64, (point.z * scale) as i64]
}

/// The low bits of boxes, as a structure of arrays.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub struct Block {
    min: [[i16; WIDTH]; 3],
    max: [[i16; WIDTH]; 3],
}

impl Block {
    #[inline]
    pub fn put(&mut self, slot: usize, bounds: &Coarse) {
        for axis in 0..3 {
            self.min[axis][slot] = bounds.min[axis] as i16;
            self.max[axis][slot] = bounds.max[axis] as i16;
        }
    }

    /// Whether a slot has the low bits of this box.
    pub fn holds(&self, slot: usize, bounds: &Coarse) -> bool {
        (0..3).all(|i| self.min[i][slot] == bounds.min[i] as i16 && self.max[i][slot] == bounds.max[i] as i16)
    }

    #[inline]
    pub fn copy(&mut self, slot: usize, from: &Block, from_slot: usize) {
        for axis in 0..3 {
            self.min[axis][slot] = from.min[axis][from_slot];
            self.max[axis][slot] = from.max[axis][from_slot];
        }
    }
}

/// A query, made ready to test blocks.
pub struct Filter<S: Simd> {
    min: [i16x32<S>; 3],
    max: [i16x32<S>; 3],
    /// All ones for an axis that can be tested, and zero for one on which the query is too long.
    usable: [i16x32<S>; 3],
}

impl<S: Simd> Filter<S> {
    #[inline(always)]
    pub fn new(simd: S, query: &Coarse) -> Self {
        let zeros = [i16x32::splat(simd, 0); 3];
        let mut filter = Self { min: zeros, max: zeros, usable: zeros };
        for axis in 0..3 {
            filter.min[axis] = i16x32::splat(simd, query.min[axis] as i16);
            filter.max[axis] = i16x32::splat(simd, query.max[axis] as i16);
            filter.usable[axis] = i16x32::splat(simd, -i16::from(query.side(axis) <= i64::from(i16::MAX) - LONGEST));
        }
        filter
    }

    /// A bit for each slot whose box may overlap the query.
    ///
    /// Where two spans overlap, each one's high end less the other's low end is at least zero, and the two differences
    /// add up to the two lengths. On a usable axis that sum fits in 15 bits, so neither wraps to a negative.
    #[inline(always)]
    pub fn candidates(&self, simd: S, block: &Block) -> u32 {
        let mut signs = i16x32::splat(simd, 0);
        for axis in 0..3 {
            let (min, max) = (i16x32::from_slice(simd, &block.min[axis]), i16x32::from_slice(simd, &block.max[axis]));
            signs |= ((self.max[axis] - min) | (max - self.min[axis])) & self.usable[axis];
        }
        !signs.simd_lt(0).to_bitmask() as u32
    }
}
