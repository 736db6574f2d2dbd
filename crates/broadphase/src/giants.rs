//! The boxes that no grid would help with: the infinite ones, and the few largest.

use crate::row::Row;
use crate::tuning::SPARE_GIANT_SLOTS;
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
        self.free.len() <= self.slots.len() + SPARE_GIANT_SLOTS
    }

    /// Asserts that each slot is either free or holds its box, and adds the ids that are here to `present`.
    pub fn validate(&self, boxes: &[Option<Aabb>], present: &mut Vec<u32>) {
        let is_used = |slot: usize| self.slots.get(&self.ids[slot]) == Some(&slot);
        let mut free = self.free.clone();
        free.sort_unstable();
        assert!((0..self.ids.len()).filter(|&slot| !is_used(slot)).eq(free), "the giants' free list is wrong");
        assert_eq!(self.slots.len() + self.free.len(), self.ids.len(), "a giant has no slot");
        let slots = || self.ids.iter().enumerate().map(|(slot, &id)| is_used(slot).then_some(id));
        self.row.validate(slots().map(|id| boxes[id? as usize].as_ref()));
        present.extend(slots().flatten());
    }

    /// Adds to `found` the boxes that overlap `bounds`, in no particular order.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, bounds: &Aabb, found: &mut Vec<u32>) {
        self.row.overlapping(simd, bounds, |slot| found.push(self.ids[slot]));
    }
}
