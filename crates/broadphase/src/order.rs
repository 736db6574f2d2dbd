//! Sorts the few ids that a query finds.

use crate::tuning::{FEWEST_RANK_SORTED, MOST_RANK_SORTED};
use fearless_simd::{Simd, i32x16, prelude::*};

/// Sorts distinct ids. Each one of a short list goes to the position given by the number that are below it.
#[inline(always)]
pub fn sort<S: Simd>(simd: S, ids: &mut [u32]) {
    if !(FEWEST_RANK_SORTED..=MOST_RANK_SORTED).contains(&ids.len()) {
        return ids.sort_unstable();
    }
    // Most processors compare only signed lanes. Flipping the top bit keeps the order.
    let mut signed = [0; MOST_RANK_SORTED];
    for (signed, id) in signed.iter_mut().zip(&*ids) {
        *signed = id.cast_signed() ^ i32::MIN;
    }
    let count = ids.len();
    for first in (0..count).step_by(16) {
        let group = i32x16::from_slice(simd, &signed[first..first + 16]);
        let mut ranks = i32x16::splat(simd, 0);
        for &other in &signed[..count] {
            ranks -= group.simd_gt(other).to_vector();
        }
        for (&rank, &id) in ranks.as_slice().iter().zip(&signed[first..count]) {
            ids[rank as usize] = (id ^ i32::MIN).cast_unsigned();
        }
    }
}
