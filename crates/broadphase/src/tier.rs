//! A sparse grid of columns for boxes of like size.

use crate::lane::{Address, Cell, Lane, Leaves};
use crate::sizes::{BOUNDLESS, ceiling};
use carom_geometry::{Aabb, Vec3};
use fearless_simd::Simd;
use rustc_hash::FxHashMap;

/// Columns are widened until the average box is in one that holds this many.
const CROWD: usize = 48;
/// The four columns round the x axis stay apart however wide they are.
const FEWEST_COLUMNS: usize = 4;

/// Each box is in the one column that holds its low corner.
#[derive(Clone, Debug)]
pub struct Tier {
    columns: FxHashMap<Cell, Lane>,
    /// Emptied lanes, kept for their memory.
    spare: Vec<Lane>,
    /// Columns to the metre.
    fineness: f64,
    /// The fineness at which a column is twice as wide as the largest box allowed.
    finest: f64,
    /// No box that has been here was longer than this, on each axis.
    reach: Vec3,
    count: usize,
    /// The sum of the squares of the columns' counts. Over `count`, it is the crowd that the average box is in.
    squares: usize,
}

impl Tier {
    /// An empty tier for grades up to `top`, with columns as wide as suits boxes with these low corners.
    pub fn new(top: usize, corners: &[Vec3]) -> Self {
        let finest = 0.5 / ceiling(top);
        let mut tier = Self {
            columns: FxHashMap::default(),
            spare: Vec::new(),
            fineness: finest,
            finest,
            reach: Vec3::zeros(),
            count: 0,
            squares: 0,
        };
        let mut counts = FxHashMap::<Cell, usize>::default();
        while tier.can_widen() {
            counts.clear();
            for corner in corners {
                *counts.entry(tier.cell(corner)).or_default() += 1;
            }
            let squares: usize = counts.values().map(|count| count * count).sum();
            if counts.len() <= FEWEST_COLUMNS || squares >= CROWD * corners.len() {
                break;
            }
            // Twice the width makes at most four times the crowd, so this many doublings can't overshoot.
            let doublings = (CROWD * corners.len() / squares).ilog(4) + 1;
            tier.fineness /= f64::from(1 << doublings);
        }
        tier
    }

    /// Whether the columns' width is still good enough for the boxes in them.
    pub fn is_tuned(&self) -> bool {
        let sparse = self.squares < CROWD / 4 * self.count && self.columns.len() > 4 * FEWEST_COLUMNS;
        let crowded = self.squares > 8 * CROWD * self.count;
        !(sparse && self.can_widen() || crowded && self.fineness < self.finest)
    }

    fn can_widen(&self) -> bool {
        self.fineness * ceiling(BOUNDLESS - 1) > 1.0
    }

    /// The column that holds a point. Queries rely only on its never falling as the point rises, which neither
    /// rounding nor saturation upsets. The shift stands in for `floor`, a library call on plain x86-64.
    #[inline(always)]
    pub fn cell(&self, point: &Vec3) -> Cell {
        let scale = self.fineness * 16.0;
        [(point.y * scale) as i64 >> 4, (point.z * scale) as i64 >> 4]
    }

    /// Makes queries look far enough to find this box.
    #[inline]
    pub fn allow_for(&mut self, bounds: &Aabb) {
        let size = bounds.size();
        for axis in 0..3 {
            if size[axis] >= self.reach[axis] {
                self.reach[axis] = size[axis].next_up();
            }
        }
    }

    pub fn insert(&mut self, leaves: &mut Leaves, id: u32, bounds: &Aabb, address: Address) {
        let lane = self.columns.entry(address.cell).or_insert_with(|| self.spare.pop().unwrap_or_default());
        self.squares += 2 * lane.count() + 1;
        self.count += 1;
        lane.insert(leaves, id, bounds, address);
    }

    pub fn remove(&mut self, leaves: &mut Leaves, id: u32, cell: Cell) {
        let lane = self.columns.get_mut(&cell).expect("a box's column exists");
        lane.remove(leaves, id);
        self.count -= 1;
        self.squares -= 2 * lane.count() + 1;
        if lane.count() == 0 {
            self.spare.extend(self.columns.remove(&cell));
        }
    }

    /// Adds to `found` the boxes that overlap `bounds`, in no particular order.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, leaves: &Leaves, bounds: &Aabb, found: &mut Vec<u32>) {
        if self.count == 0 {
            return;
        }
        // A box that overlaps has its low corner between this point and `bounds.max`.
        let lowest = (bounds.min - self.reach).map(|x| x.max(f64::NEG_INFINITY));
        let (first, last) = (self.cell(&lowest), self.cell(&bounds.max));
        let span = |axis: usize| (last[axis] - first[axis] + 1).max(1);
        if span(0).saturating_mul(span(1)) < self.columns.len() as i64 {
            for y in first[0]..last[0] + 1 {
                for z in first[1]..last[1] + 1 {
                    if let Some(lane) = self.columns.get(&[y, z]) {
                        lane.overlapping(simd, leaves, lowest.x, bounds, found);
                    }
                }
            }
        } else {
            for (cell, lane) in &self.columns {
                if (0..2).all(|axis| (first[axis]..=last[axis]).contains(&cell[axis])) {
                    lane.overlapping(simd, leaves, lowest.x, bounds, found);
                }
            }
        }
    }
}
