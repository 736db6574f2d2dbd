//! The boxes of one column, in leaves that are kept in order of key: a box's low x.

use crate::coarse::{Block, Coarse, Filter, WIDTH};
use crate::set_bits;
use crate::tuning::MERGED_LEAF;
use fearless_simd::Simd;

/// A column's place in its tier, on y and z.
pub type Cell = [i64; 2];

#[derive(Clone, Debug)]
struct Leaf {
    block: Block,
    ids: [u32; WIDTH],
    /// A bit for each slot in use.
    used: u32,
    /// The lowest and highest key allowed here. Neighbours share an end, so any number of keys may be equal.
    keys: [i64; 2],
    cell: Cell,
}

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    key: i64,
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
    /// The column that holds the box `id`.
    pub fn cell(&self, id: u32) -> Cell {
        self.all[self.places[id as usize].leaf as usize].cell
    }

    /// Overwrites the box `id` if `bounds` belongs in the same leaf, and says whether it did.
    #[inline]
    pub fn overwrite(&mut self, id: u32, bounds: &Coarse, cell: Cell) -> bool {
        let place = &mut self.places[id as usize];
        let leaf = &mut self.all[place.leaf as usize];
        let stays = leaf.cell == cell && (leaf.keys[0]..=leaf.keys[1]).contains(&bounds.min[0]);
        if stays {
            place.key = bounds.min[0];
            leaf.block.put(place.slot as usize, bounds);
        }
        stays
    }

    /// Asserts that each leaf is either among those `in_use`, once, or else free and empty.
    pub fn validate(&self, mut in_use: Vec<u32>) {
        assert!(self.free.iter().all(|&leaf| self.count(leaf) == 0), "a free leaf holds boxes");
        in_use.extend(&self.free);
        in_use.sort_unstable();
        assert!(in_use.into_iter().eq(0..self.all.len() as u32), "a leaf is lost or shared");
    }

    fn open(&mut self, keys: [i64; 2], cell: Cell) -> u32 {
        if let Some(index) = self.free.pop() {
            let leaf = &mut self.all[index as usize];
            (leaf.keys, leaf.cell) = (keys, cell);
            return index;
        }
        self.all.push(Leaf { block: Block::default(), ids: [0; WIDTH], used: 0, keys, cell });
        self.all.len() as u32 - 1
    }

    fn count(&self, leaf: u32) -> u32 {
        self.all[leaf as usize].used.count_ones()
    }

    /// Gives the box `id` a slot in a leaf that has room.
    #[inline]
    fn occupy(&mut self, index: u32, id: u32, key: i64) -> usize {
        let leaf = &mut self.all[index as usize];
        let slot = leaf.used.trailing_ones() as usize;
        leaf.ids[slot] = id;
        leaf.used |= 1 << slot;
        if id as usize >= self.places.len() {
            self.places.resize(id as usize + 1, Place::default());
        }
        self.places[id as usize] = Place { key, leaf: index, slot: slot as u8 };
        slot
    }

    fn vacate(&mut self, index: u32, slot: usize) {
        self.all[index as usize].used &= !(1 << slot);
    }

    fn transfer(&mut self, from: u32, from_slot: usize, to: u32) {
        let id = self.all[from as usize].ids[from_slot];
        self.vacate(from, from_slot);
        let slot = self.occupy(to, id, self.places[id as usize].key);
        let [from, to] = self.all.get_disjoint_mut([from as usize, to as usize]).expect("the leaves differ");
        to.block.copy(slot, &from.block, from_slot);
    }
}

/// A leaf, with the lowest key allowed in it.
#[derive(Clone, Copy, Debug)]
struct Fence {
    key: i64,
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

    pub fn insert(&mut self, leaves: &mut Leaves, id: u32, bounds: &Coarse, cell: Cell) {
        if self.fences.is_empty() {
            let keys = [i64::MIN, i64::MAX];
            self.fences.push(Fence { key: keys[0], leaf: leaves.open(keys, cell) });
        }
        let key = bounds.min[0];
        let mut at = self.last_for(key);
        if leaves.count(self.fences[at].leaf) == WIDTH as u32 {
            self.split(leaves, at);
            at += usize::from(key >= self.fences[at + 1].key);
        }
        let leaf = self.fences[at].leaf;
        let slot = leaves.occupy(leaf, id, key);
        leaves.all[leaf as usize].block.put(slot, bounds);
        self.count += 1;
    }

    pub fn remove(&mut self, leaves: &mut Leaves, id: u32) {
        let Place { leaf, slot, .. } = leaves.places[id as usize];
        leaves.vacate(leaf, slot as usize);
        self.count -= 1;
        let left = leaves.count(leaf);
        if self.count == 0 {
            leaves.free.extend(self.fences.drain(..).map(|fence| fence.leaf));
        } else if left <= MERGED_LEAF / 2 {
            let candidates = &self.fences[..=self.last_for(leaves.all[leaf as usize].keys[0])];
            let at = candidates.iter().rposition(|fence| fence.leaf == leaf).expect("a leaf is in its own lane");
            let has_room = |fence: &Fence| left == 0 || left + leaves.count(fence.leaf) <= MERGED_LEAF;
            if let Some(other) =
                [at.wrapping_sub(1), at + 1].into_iter().find(|&other| self.fences.get(other).is_some_and(has_room))
            {
                self.merge(leaves, at, other);
            }
        }
    }

    /// Adds to `found` the boxes that pass the filter, from the leaves that allow any key between the two `keys`.
    #[inline(always)]
    pub fn candidates<S: Simd>(
        &self,
        simd: S,
        leaves: &Leaves,
        keys: [i64; 2],
        filter: &Filter<S>,
        found: &mut Vec<u32>,
    ) {
        let first = self.fences.partition_point(|fence| fence.key < keys[0]).saturating_sub(1);
        for fence in self.fences[first..].iter().take_while(|fence| fence.key <= keys[1]) {
            let leaf = &leaves.all[fence.leaf as usize];
            let hits = filter.candidates(simd, &leaf.block) & leaf.used;
            found.extend(set_bits(hits.into()).map(|slot| leaf.ids[slot % WIDTH]));
        }
    }

    /// Asserts that the leaves cover every key in order, and that each box is stored as `bounds_of` gives it, in a
    /// leaf that allows its key. Adds the leaves to `in_use`.
    pub fn validate(
        &self,
        leaves: &Leaves,
        cell: Cell,
        in_use: &mut Vec<u32>,
        mut bounds_of: impl FnMut(u32) -> Coarse,
    ) {
        let (mut covered, mut count) = (i64::MIN, 0);
        for fence in &self.fences {
            let Leaf { block, ids, used, keys: [low, high], cell: own } = &leaves.all[fence.leaf as usize];
            assert!(*own == cell && fence.key == *low && covered == *low && low <= high, "a leaf is out of place");
            for slot in set_bits((*used).into()) {
                let id = ids[slot];
                let (bounds, place) = (bounds_of(id), leaves.places[id as usize]);
                assert!(block.holds(slot, &bounds) && place.key == bounds.min[0], "box {id} is stale");
                assert!((*low..=*high).contains(&place.key), "box {id} is in the wrong leaf");
                assert_eq!((place.leaf, usize::from(place.slot)), (fence.leaf, slot), "box {id} has lost its place");
                count += 1;
            }
            covered = *high;
            in_use.push(fence.leaf);
        }
        assert_eq!((covered, count), (i64::MAX, self.count), "a lane's end or count is wrong");
    }

    /// The position of the last leaf that allows `key`.
    fn last_for(&self, key: i64) -> usize {
        self.fences.partition_point(|fence| fence.key <= key) - 1
    }

    /// Moves the upper half of the full leaf at position `at` into a new one after it.
    fn split(&mut self, leaves: &mut Leaves, at: usize) {
        let index = self.fences[at].leaf;
        let lower = &mut leaves.all[index as usize];
        let mut slots: [_; WIDTH] = std::array::from_fn(|slot| (leaves.places[lower.ids[slot] as usize].key, slot));
        slots.select_nth_unstable_by_key(WIDTH / 2, |&(key, _)| key);
        let median = slots[WIDTH / 2].0;
        let (keys, cell) = ([median, lower.keys[1]], lower.cell);
        lower.keys[1] = median;
        let upper = leaves.open(keys, cell);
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
