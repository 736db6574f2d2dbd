//! Sweep-and-prune over swept boxes for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! Boxes are sorted into *tiers* by size. A tier is a sparse grid of columns over y and z. The boxes of one column, its
//! *lane*, are kept in *leaves* that are in order of x, which is the axis of the sweep. A leaf holds up to 32 boxes in
//! no order, and tests them together with SIMD. So a box that moves a little is overwritten where it is, one that moves
//! far changes leaf, and the rest keep their order. The few largest boxes, the *giants*, are in a plain list or *row*
//! that every query tests. A small world is one such row, in order of id.
//!
//! The last test is always made in f64 on the boxes as they were given. The layout decides how soon an answer comes,
//! and never what it is.

mod coarse;
mod giants;
mod grid;
mod lane;
mod order;
mod row;
mod sizes;
mod tier;
mod tuning;

use carom_geometry::Aabb;
use fearless_simd::{Level, dispatch};
use grid::Grid;
use row::Row;
use tuning::SMALL_WORLD;

/// A changing set of boxes that finds those which overlap a given one.
///
/// Boxes may be flat, infinite, and of any mix of sizes. Ids should be small and dense: memory grows with the
/// largest.
///
/// ```
/// use carom_broadphase::SweepAndPrune;
/// use carom_geometry::{Aabb, Vec3};
///
/// let cube = |x| Aabb::around(Vec3::new(x, 0.0, 0.0), Vec3::repeat(0.5));
/// let mut boxes = SweepAndPrune::default();
/// boxes.set(0, &cube(0.0));
/// boxes.set(1, &cube(5.0));
/// boxes.set(2, &cube(1.0));
///
/// let mut found = Vec::new();
/// boxes.overlapping(boxes.bounds(2), &mut found);
/// assert_eq!(found, [0, 2]);
/// ```
#[derive(Clone, Debug)]
pub struct SweepAndPrune {
    boxes: Vec<Option<Aabb>>,
    layout: Layout,
    simd: Level,
}

#[derive(Clone, Debug)]
enum Layout {
    ById(Row),
    Grid(Box<Grid>),
}

impl Default for SweepAndPrune {
    fn default() -> Self {
        Self { boxes: Vec::new(), layout: Layout::ById(Row::default()), simd: Level::new() }
    }
}

impl SweepAndPrune {
    /// Adds the box `id`, or moves it.
    ///
    /// When the sizes or the crowding of the boxes have changed a great deal, this lays them all out again. That
    /// happens at most once in as many calls as a quarter of the boxes.
    #[inline]
    pub fn set(&mut self, id: u32, bounds: &Aabb) {
        let index = id as usize;
        if index >= self.boxes.len() {
            self.grow(index + 1);
        }
        self.boxes[index] = Some(*bounds);
        match &mut self.layout {
            Layout::ById(row) => row.put(index, bounds),
            Layout::Grid(grid) => grid.set(id, bounds, &self.boxes),
        }
    }

    /// Takes the box `id` away, if it is there.
    pub fn remove(&mut self, id: u32) {
        let index = id as usize;
        if self.boxes.get_mut(index).and_then(Option::take).is_some() {
            match &mut self.layout {
                Layout::ById(row) => row.vacate(index),
                Layout::Grid(grid) => grid.remove(id),
            }
        }
    }

    /// Replaces the contents of `found` with the ids, in ascending order, of exactly those boxes for which
    /// [`Aabb::overlaps`] holds with `bounds`.
    pub fn overlapping(&self, bounds: &Aabb, found: &mut Vec<u32>) {
        found.clear();
        match &self.layout {
            Layout::ById(row) => {
                dispatch!(self.simd, simd => row.overlapping(simd, bounds, |id| found.push(id as u32)))
            }
            Layout::Grid(grid) => dispatch!(self.simd, simd => grid.overlapping(simd, bounds, &self.boxes, found)),
        }
    }

    /// The box last set for `id`, or [`Aabb::EMPTY`] if there is none.
    #[inline]
    pub fn bounds(&self, id: u32) -> &Aabb {
        self.boxes.get(id as usize).and_then(Option::as_ref).unwrap_or(&Aabb::EMPTY)
    }

    /// Checks that every box is where a query would look for it, that nothing else is, and that all the counts agree.
    /// It takes time in proportion to the number of boxes.
    ///
    /// # Panics
    ///
    /// If any of that fails, which is a bug in this crate.
    pub fn validate(&self) {
        match &self.layout {
            Layout::ById(row) => {
                assert!(self.boxes.len() <= SMALL_WORLD, "a large world has no grid");
                row.validate(self.boxes.iter().map(Option::as_ref));
            }
            Layout::Grid(grid) => grid.validate(&self.boxes),
        }
    }

    #[cold]
    fn grow(&mut self, ids: usize) {
        self.boxes.resize(ids, None);
        if let Layout::ById(row) = &mut self.layout {
            if ids <= SMALL_WORLD {
                row.resize(ids);
            } else {
                self.layout = Layout::Grid(Box::new(Grid::of(&self.boxes)));
            }
        }
    }
}

/// The positions of the ones in `bits`, from the lowest. Its length is known, so it extends a list quickly.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        lowest
    })
}
