//! The boxes of one column, in leaves that are kept in order of x.

use crate::block::{Block, WIDTH, set_bits};
use carom_geometry::Aabb;
use fearless_simd::Simd;

/// Two neighbouring leaves become one when they hold no more than this. It is short of a full leaf, so that one
/// box going to and fro doesn't split and merge them each time.
const MERGED: u32 = WIDTH as u32 * 3 / 4;

/// A column's place in its tier, on y and z.
pub type Cell = [i64; 2];

/// What a box is sorted by: its low x. Never NaN.
#[inline]
fn key(bounds: &Aabb) -> f64 {
    bounds.min.x.max(f64::NEG_INFINITY)
}

/// Which lane a leaf is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub tier: usize,
    pub cell: Cell,
}

#[derive(Clone, Debug)]
struct Leaf {
    block: Block,
    ids: [u32; WIDTH],
    /// A bit for each slot in use.
    used: u32,
    /// The lowest and highest key allowed here. Neighbours share an end, so any number of keys may be equal.
    keys: [f64; 2],
    address: Address,
}

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    leaf: u32,
    slot: u8,
}

/// The leaves of all the lanes, and where each box is among them.
#[derive(Clone, Debug, Default)]
pub struct Leaves {
    all: Vec<Leaf>,
    free: Vec<u32>,
    places: Vec<Place>,
}

impl Leaves {
    /// The lane that holds the box `id`.
    pub fn address(&self, id: u32) -> Address {
        self.all[self.places[id as usize].leaf as usize].address
    }

    /// Overwrites the box `id` if `bounds` belongs in the same leaf, and says whether it did.
    #[inline]
    pub fn overwrite(&mut self, id: u32, bounds: &Aabb, address: Address) -> bool {
        let place = self.places[id as usize];
        let leaf = &mut self.all[place.leaf as usize];
        let stays = leaf.address == address && (leaf.keys[0]..=leaf.keys[1]).contains(&key(bounds));
        if stays {
            leaf.block.put(place.slot as usize, bounds);
        }
        stays
    }

    fn open(&mut self, keys: [f64; 2], address: Address) -> u32 {
        if let Some(index) = self.free.pop() {
            let leaf = &mut self.all[index as usize];
            (leaf.keys, leaf.address) = (keys, address);
            return index;
        }
        self.all.push(Leaf { block: Block::VACANT, ids: [0; WIDTH], used: 0, keys, address });
        self.all.len() as u32 - 1
    }

    fn count(&self, leaf: u32) -> u32 {
        self.all[leaf as usize].used.count_ones()
    }

    /// Adds a box to a leaf that has room.
    fn put(&mut self, index: u32, id: u32, bounds: &Aabb) {
        let leaf = &mut self.all[index as usize];
        let slot = leaf.used.trailing_ones() as usize;
        leaf.block.put(slot, bounds);
        leaf.ids[slot] = id;
        leaf.used |= 1 << slot;
        if id as usize >= self.places.len() {
            self.places.resize(id as usize + 1, Place::default());
        }
        self.places[id as usize] = Place { leaf: index, slot: slot as u8 };
    }

    fn vacate(&mut self, index: u32, slot: usize) {
        let leaf = &mut self.all[index as usize];
        leaf.block.vacate(slot);
        leaf.used &= !(1 << slot);
    }

    fn transfer(&mut self, from: u32, slot: usize, to: u32) {
        let leaf = &self.all[from as usize];
        let (id, bounds) = (leaf.ids[slot], leaf.block.get(slot));
        self.vacate(from, slot);
        self.put(to, id, &bounds);
    }
}

/// A leaf, with the lowest key allowed in it.
#[derive(Clone, Copy, Debug)]
struct Fence {
    key: f64,
    leaf: u32,
}

/// Leaves that between them cover every key, in order. An empty lane has none.
#[derive(Clone, Debug, Default)]
pub struct Lane {
    fences: Vec<Fence>,
    count: usize,
}

impl Lane {
    /// The number of boxes.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn insert(&mut self, leaves: &mut Leaves, id: u32, bounds: &Aabb, address: Address) {
        if self.fences.is_empty() {
            let keys = [f64::NEG_INFINITY, f64::INFINITY];
            self.fences.push(Fence { key: keys[0], leaf: leaves.open(keys, address) });
        }
        let key = key(bounds);
        let mut at = self.last_for(key);
        if leaves.count(self.fences[at].leaf) == WIDTH as u32 {
            self.split(leaves, at);
            at += usize::from(key >= self.fences[at + 1].key);
        }
        leaves.put(self.fences[at].leaf, id, bounds);
        self.count += 1;
    }

    pub fn remove(&mut self, leaves: &mut Leaves, id: u32) {
        let Place { leaf, slot } = leaves.places[id as usize];
        leaves.vacate(leaf, slot as usize);
        self.count -= 1;
        let left = leaves.count(leaf);
        if self.count == 0 {
            leaves.free.extend(self.fences.drain(..).map(|fence| fence.leaf));
        } else if left <= MERGED / 2 {
            let candidates = &self.fences[..=self.last_for(leaves.all[leaf as usize].keys[0])];
            let at = candidates.iter().rposition(|fence| fence.leaf == leaf).expect("a leaf is in its own lane");
            let has_room = |fence: &Fence| left == 0 || left + leaves.count(fence.leaf) <= MERGED;
            if let Some(other) =
                [at.wrapping_sub(1), at + 1].into_iter().find(|&other| self.fences.get(other).is_some_and(has_room))
            {
                self.merge(leaves, at, other);
            }
        }
    }

    /// Adds to `found` the boxes that overlap `bounds`, given that none of those has a key under `lowest`.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, leaves: &Leaves, lowest: f64, bounds: &Aabb, found: &mut Vec<u32>) {
        let first = self.fences.partition_point(|fence| fence.key < lowest).saturating_sub(1);
        for fence in &self.fences[first..] {
            if fence.key > bounds.max.x {
                break;
            }
            let leaf = &leaves.all[fence.leaf as usize];
            for slot in set_bits(leaf.block.overlapping(simd, bounds)) {
                found.push(leaf.ids[slot]);
            }
        }
    }

    /// The position of the last leaf that allows `key`.
    fn last_for(&self, key: f64) -> usize {
        self.fences.partition_point(|fence| fence.key <= key) - 1
    }

    /// Moves the upper half of the full leaf at position `at` into a new one after it.
    fn split(&mut self, leaves: &mut Leaves, at: usize) {
        let index = self.fences[at].leaf;
        let lower = &mut leaves.all[index as usize];
        let mut slots: [_; WIDTH] = std::array::from_fn(|slot| (key(&lower.block.get(slot)), slot));
        slots.select_nth_unstable_by(WIDTH / 2, |a, b| a.0.total_cmp(&b.0));
        let median = slots[WIDTH / 2].0;
        let (keys, address) = ([median, lower.keys[1]], lower.address);
        lower.keys[1] = median;
        let upper = leaves.open(keys, address);
        for &(_, slot) in &slots[WIDTH / 2..] {
            leaves.transfer(index, slot, upper);
        }
        self.fences.insert(at + 1, Fence { key: median, leaf: upper });
    }

    /// Gives the boxes and the keys of the leaf at position `from` to its neighbour at `to`.
    fn merge(&mut self, leaves: &mut Leaves, from: usize, to: usize) {
        let (gone, kept) = (self.fences[from].leaf, self.fences[to].leaf);
        for slot in set_bits(leaves.all[gone as usize].used.into()) {
            leaves.transfer(gone, slot, kept);
        }
        let end = usize::from(from > to);
        leaves.all[kept as usize].keys[end] = leaves.all[gone as usize].keys[end];
        self.fences[to].key = leaves.all[kept as usize].keys[0];
        self.fences.remove(from);
        leaves.free.push(gone);
    }
}
