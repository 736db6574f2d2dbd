//! A sparse grid of columns for boxes of like size.

use crate::coarse::{Coarse, Filter, LONGEST, in_units};
use crate::lane::{Cell, Lane, Leaves};
use crate::sizes::ceiling;
use crate::tuning::{BOXES_PER_COLUMN, CROWDED_COLUMNS, SPARSE_COLUMNS};
use carom_geometry::{Aabb, Vec3};
use fearless_simd::Simd;
use rustc_hash::FxHashMap;

/// Columns start at y = 0 and z = 0, so the four that meet at the x axis never merge, however wide they are made.
const FEWEST_COLUMNS: usize = 4;
/// The least `shift`, at which a column is twice as wide as the largest box allowed.
const NARROWEST: u32 = LONGEST.ilog2() + 1;

/// Each box is in the one column that holds its low corner.
#[derive(Clone, Debug)]
pub struct Tier {
    columns: FxHashMap<Cell, Lane>,
    /// Emptied lanes, kept for their memory.
    spare: Vec<Lane>,
    /// Units to the metre.
    scale: f64,
    /// A column is two to this power units wide.
    shift: u32,
    /// No box that has been here was longer than this, in units on each axis.
    reach: [i64; 3],
    count: usize,
    /// The sum of the squares of the columns' counts. Over `count`, it is the number in the average box's column.
    squares: usize,
}

impl Tier {
    /// An empty tier for grades up to `top`, with columns as wide as suits boxes with these low corners.
    pub fn new(top: usize, corners: &[Vec3]) -> Self {
        let mut tier = Self {
            columns: FxHashMap::default(),
            spare: Vec::new(),
            scale: LONGEST as f64 / ceiling(top),
            shift: NARROWEST,
            reach: [0; 3],
            count: 0,
            squares: 0,
        };
        let mut counts = FxHashMap::<Cell, usize>::default();
        // This ends by a shift of 63, which leaves only the fewest columns.
        loop {
            counts.clear();
            for corner in corners {
                *counts.entry(tier.cell(&in_units(corner, tier.scale))).or_default() += 1;
            }
            let squares: usize = counts.values().map(|count| count * count).sum();
            if counts.len() <= FEWEST_COLUMNS || squares >= BOXES_PER_COLUMN * corners.len() {
                return tier;
            }
            // Twice the width makes at most four times as many in a column, so this many doublings can't overshoot.
            let doublings = ((BOXES_PER_COLUMN * corners.len() - 1) / squares).ilog(4) + 1;
            tier.shift = (tier.shift + doublings).min(63);
        }
    }

    /// Whether the columns' width is still good enough for the boxes in them.
    pub fn is_tuned(&self) -> bool {
        let sparse = self.squares < BOXES_PER_COLUMN / SPARSE_COLUMNS * self.count
            && self.columns.len() > SPARSE_COLUMNS * FEWEST_COLUMNS;
        let crowded = self.squares > CROWDED_COLUMNS * BOXES_PER_COLUMN * self.count && self.shift > NARROWEST;
        !(sparse || crowded)
    }

    #[inline(always)]
    pub fn cell(&self, point: &[i64; 3]) -> Cell {
        [point[1] >> self.shift, point[2] >> self.shift]
    }

    /// Puts a box into this tier's units, and makes queries look far enough to find it.
    #[inline]
    pub fn admit(&mut self, bounds: &Aabb) -> Coarse {
        let coarse = Coarse::new(bounds, self.scale);
        for axis in 0..3 {
            self.reach[axis] = self.reach[axis].max(coarse.side(axis));
        }
        coarse
    }

    pub fn insert(&mut self, leaves: &mut Leaves, id: u32, bounds: &Coarse, cell: Cell) {
        let lane = self.columns.entry(cell).or_insert_with(|| self.spare.pop().unwrap_or_default());
        self.squares += 2 * lane.count() + 1;
        self.count += 1;
        lane.insert(leaves, id, bounds, cell);
    }

    pub fn remove(&mut self, leaves: &mut Leaves, id: u32) {
        let cell = leaves.cell(id);
        let lane = self.columns.get_mut(&cell).expect("a box's column exists");
        lane.remove(leaves, id);
        self.count -= 1;
        self.squares -= 2 * lane.count() + 1;
        if lane.count() == 0 {
            self.spare.extend(self.columns.remove(&cell));
        }
    }

    /// Asserts that each box is in its own column and within the reach of queries, and that the sums are right. Adds
    /// the ids that are here to `present`, and the leaves that hold them to `in_use`.
    pub fn validate(&self, leaves: &Leaves, boxes: &[Option<Aabb>], present: &mut Vec<u32>, in_use: &mut Vec<u32>) {
        for (&cell, lane) in &self.columns {
            assert!(lane.count() > 0, "an empty column is kept");
            lane.validate(leaves, cell, in_use, |id| {
                let bounds = Coarse::new(boxes[id as usize].as_ref().expect("a removed box is held"), self.scale);
                assert_eq!(self.cell(&bounds.min), cell, "box {id} is in the wrong column");
                assert!((0..3).all(|i| bounds.side(i) <= self.reach[i].min(LONGEST)), "box {id} is too long");
                present.push(id);
                bounds
            });
        }
        let counts = || self.columns.values().map(Lane::count);
        assert_eq!(self.count, counts().sum::<usize>(), "a tier's count is stale");
        assert_eq!(self.squares, counts().map(|count| count * count).sum::<usize>(), "a tier's crowding is stale");
        assert!(self.spare.iter().all(|lane| lane.count() == 0), "a spare lane holds boxes");
    }

    /// Adds to `found`, in no particular order, the boxes that overlap `bounds` and a few that don't.
    #[inline(always)]
    pub fn candidates<S: Simd>(&self, simd: S, leaves: &Leaves, bounds: &Aabb, found: &mut Vec<u32>) {
        let query = Coarse::new(bounds, self.scale);
        let filter = Filter::new(simd, &query);
        // A box that overlaps has its low corner between this point and the query's high corner.
        let lowest = [0, 1, 2].map(|axis| query.min[axis].saturating_sub(self.reach[axis]));
        let keys = [lowest[0], query.max[0]];
        let (first, last) = (self.cell(&lowest), self.cell(&query.max));
        let span = |axis: usize| (last[axis] - first[axis] + 1).max(1);
        if span(0).saturating_mul(span(1)) <= self.columns.len() as i64 {
            for y in first[0]..last[0] + 1 {
                for z in first[1]..last[1] + 1 {
                    if let Some(lane) = self.columns.get(&[y, z]) {
                        lane.candidates(simd, leaves, keys, &filter, found);
                    }
                }
            }
        } else {
            for (cell, lane) in &self.columns {
                if (0..2).all(|axis| (first[axis]..=last[axis]).contains(&cell[axis])) {
                    lane.candidates(simd, leaves, keys, &filter, found);
                }
            }
        }
    }
}
