//! The boxes that no grid would help with: the infinite ones, and the few largest.

use crate::row::Row;
use carom_geometry::Aabb;
use fearless_simd::Simd;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Giants {
    row: Row,
    /// The id in each slot of the row.
    ids: Vec<u32>,
    slots: FxHashMap<u32, usize>,
    free: Vec<usize>,
}

impl Giants {
    pub fn set(&mut self, id: u32, bounds: &Aabb) {
        let slot = *self.slots.entry(id).or_insert_with(|| self.free.pop().unwrap_or(self.ids.len()));
        if slot == self.ids.len() {
            self.ids.push(id);
            self.row.resize(self.ids.len());
        }
        self.ids[slot] = id;
        self.row.put(slot, bounds);
    }

    pub fn remove(&mut self, id: u32) {
        if let Some(slot) = self.slots.remove(&id) {
            self.row.vacate(slot);
            self.free.push(slot);
        }
    }

    /// Whether few enough slots are left over from boxes that have gone.
    pub fn is_compact(&self) -> bool {
        self.free.len() <= self.slots.len() + 128
    }

    /// Adds to `found` the boxes that overlap `bounds`, in no particular order.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, bounds: &Aabb, found: &mut Vec<u32>) {
        self.row.overlapping(simd, bounds, |slot| found.push(self.ids[slot]));
    }
}
