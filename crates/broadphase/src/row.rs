//! A short row of boxes that are all tested, exactly, on every query.

use crate::set_bits;
use carom_geometry::Aabb;
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};

const WIDTH: usize = 8;

/// Boxes as a structure of arrays. A vacant slot holds NaN, which overlaps nothing, not even an infinite box.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Block {
    min: [[f64; WIDTH]; 3],
    max: [[f64; WIDTH]; 3],
}

const VACANT: Block = Block { min: [[f64::NAN; WIDTH]; 3], max: [[f64::NAN; WIDTH]; 3] };

#[derive(Clone, Debug, Default)]
pub struct Row {
    blocks: Vec<Block>,
}

impl Row {
    /// Adds vacant slots or drops the last ones.
    pub fn resize(&mut self, slots: usize) {
        self.blocks.resize(slots.div_ceil(WIDTH), VACANT);
    }

    #[inline]
    pub fn put(&mut self, slot: usize, bounds: &Aabb) {
        let block = &mut self.blocks[slot / WIDTH];
        for axis in 0..3 {
            block.min[axis][slot % WIDTH] = bounds.min[axis];
            block.max[axis][slot % WIDTH] = bounds.max[axis];
        }
    }

    pub fn vacate(&mut self, slot: usize) {
        self.blocks[slot / WIDTH].min[0][slot % WIDTH] = f64::NAN;
    }

    /// Asserts that the first slots hold just these boxes, bit for bit, and that any others are vacant.
    pub fn validate<'a>(&self, mut expected: impl Iterator<Item = Option<&'a Aabb>>) {
        for (block, lane) in self.blocks.iter().flat_map(|block| (0..WIDTH).map(move |lane| (block, lane))) {
            let holds = |bounds: &Aabb| {
                let same = |stored: f64, given: f64| stored.to_bits() == given.to_bits();
                (0..3).all(|i| same(block.min[i][lane], bounds.min[i]) && same(block.max[i][lane], bounds.max[i]))
            };
            assert!(expected.next().flatten().map_or(block.min[0][lane].is_nan(), holds), "a row's slot is stale");
        }
        assert!(expected.next().is_none(), "a row is too short");
    }

    /// Reports each slot whose box overlaps `bounds`, in order.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, bounds: &Aabb, mut report: impl FnMut(usize)) {
        // The hits of 64 slots are gathered into a word, so as to branch seldom.
        for (word, blocks) in self.blocks.chunks(64 / WIDTH).enumerate() {
            let mut hits = 0;
            for block in blocks.iter().rev() {
                let mut all = mask64x8::splat(simd, true);
                for axis in 0..3 {
                    all &= f64x8::from_slice(simd, &block.min[axis]).simd_le(bounds.max[axis])
                        & f64x8::from_slice(simd, &block.max[axis]).simd_ge(bounds.min[axis]);
                }
                hits = hits << WIDTH | all.to_bitmask();
            }
            for bit in set_bits(hits) {
                report(word * 64 + bit);
            }
        }
    }
}
