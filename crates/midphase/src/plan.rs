//! Decides which items go under which node, before any volume is fitted.

use crate::node::{Link, WIDTH, narrow};
use crate::tuning::{LEAST_SPREAD, PARALLEL_ITEMS, SAH_BINS, SAH_LEVELS, SAH_LINE_WEIGHT, SAH_SAMPLES};
use carom_geometry::Aabb;
use rayon::prelude::*;
use std::ops::Range;

#[derive(Clone, Copy)]
struct Extent {
    min: [f32; 4],
    max: [f32; 4],
}

impl Extent {
    const EMPTY: Self = Self { min: [f32::INFINITY; 4], max: [f32::NEG_INFINITY; 4] };

    #[inline(always)]
    fn union(mut self, other: &Self) -> Self {
        for i in 0..4 {
            self.min[i] = if self.min[i] < other.min[i] { self.min[i] } else { other.min[i] };
            self.max[i] = if self.max[i] > other.max[i] { self.max[i] } else { other.max[i] };
        }
        self
    }

    fn side(&self, axis: usize) -> f32 {
        self.max[axis] - self.min[axis]
    }

    /// Half the surface area. The small term tells apart boxes that are only lines.
    fn area(&self) -> f32 {
        let (x, y, z) = (self.side(0), self.side(1), self.side(2));
        x * y + y * z + z * x + SAH_LINE_WEIGHT * (x * x + y * y + z * z)
    }
}

/// An item as the planner sees it.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    extent: Extent,
    pub index: u32,
}

impl Item {
    pub fn new(index: usize, bounds: &Aabb) -> Self {
        let padded = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
        Self {
            extent: Extent { min: padded(narrow(bounds.min)), max: padded(narrow(bounds.max)) },
            index: index as u32,
        }
    }

    #[inline(always)]
    fn center(&self) -> [f32; 4] {
        std::array::from_fn(|i| 0.5 * (self.extent.min[i] + self.extent.max[i]))
    }
}

/// One node: for each child, a run of the reordered items and what stands for it.
pub(crate) type Plan = Vec<(Range<usize>, Link)>;

/// Where a run of items is in the tree.
#[derive(Clone, Copy)]
struct Place {
    level: u32,
    /// The middle of the octree cell, whose sides are `2 / 2^level` long.
    cell: [f32; 3],
    first_item: usize,
}

/// Reorders two or more items and plans their nodes, parents first. The top `octree_levels` split cubes in eight.
pub(crate) fn plan(items: &mut [Item], octree_levels: u32) -> Vec<Plan> {
    let mut plans = Vec::new();
    plan_node(items, Place { level: 0, cell: [0.0; 3], first_item: 0 }, octree_levels, &mut plans);
    plans
}

fn plan_node(items: &mut [Item], place: Place, octree_levels: u32, plans: &mut Vec<Plan>) {
    let runs = if place.level < octree_levels { octants(items, place) } else { clusters(items, place) };
    let (this, parallel) = (plans.len(), items.len() >= PARALLEL_ITEMS);
    plans.push(Vec::new());
    let mut rest = items;
    let parts = runs.iter().map(|(run, cell)| {
        let place = Place { level: place.level + 1, cell: *cell, first_item: place.first_item + run.start };
        (rest.split_off_mut(..run.len()).expect("the runs tile the items"), place)
    });
    let child = |(part, place): (&mut [Item], Place), plans: &mut Vec<Plan>| {
        let link = if let [item] = part { Link::item(item.index) } else { Link::node(plans.len()) };
        if !link.is_item() {
            plan_node(part, place, octree_levels, plans);
        }
        (place.first_item..place.first_item + part.len(), link)
    };
    plans[this] = if parallel {
        let apart = |part| {
            let mut own = Vec::new();
            (child(part, &mut own), own)
        };
        let subtrees: Vec<_> = parts.collect::<Vec<_>>().into_par_iter().map(apart).collect();
        subtrees.into_iter().map(|((run, link), own)| (run, graft(link, own, plans))).collect()
    } else {
        parts.map(|part| child(part, plans)).collect()
    };
}

/// Appends a subtree that was planned by itself, and returns its new link.
fn graft(root: Link, mut subtree: Vec<Plan>, plans: &mut Vec<Plan>) -> Link {
    let offset = plans.len();
    let moved = |link: Link| if link.is_item() { link } else { Link::node(link.index() as usize + offset) };
    subtree.iter_mut().flatten().for_each(|(_, link)| *link = moved(*link));
    plans.append(&mut subtree);
    moved(root)
}

/// Runs of items in order, each with the middle of its octree cell.
type Runs = Vec<(Range<usize>, [f32; 3])>;

/// Each item goes to the eighth of the cell that has its middle.
fn octants(items: &mut [Item], place: Place) -> Runs {
    let step = 0.5 / (1 << place.level) as f32;
    let mut runs = vec![(0..items.len(), place.cell)];
    for axis in 0..3 {
        let halve = |(run, cell): (Range<usize>, [f32; 3])| {
            let cut = run.start + partition(&mut items[run.clone()], |item| item.center()[axis] < cell[axis]);
            let (mut low, mut high) = (cell, cell);
            (low[axis], high[axis]) = (cell[axis] - step, cell[axis] + step);
            [(run.start..cut, low), (cut..run.end, high)]
        };
        runs = runs.into_iter().flat_map(halve).filter(|(run, _)| !run.is_empty()).collect();
    }
    runs
}

/// Splits the longest run again and again until the node is full.
fn clusters(items: &mut [Item], place: Place) -> Runs {
    if items.len() <= WIDTH {
        return (0..items.len()).map(|i| (i..i + 1, place.cell)).collect();
    }
    // A run that fits in one node is left whole to keep nodes full, except at the root, which every query tests.
    let short = if place.level == 0 { 1 } else { WIDTH };
    let mut runs = Vec::with_capacity(WIDTH);
    runs.push((0..items.len(), place.cell));
    while runs.len() < WIDTH {
        let longest = (0..runs.len()).max_by_key(|&i| runs[i].0.len()).unwrap_or(0);
        let run = runs[longest].0.clone();
        if run.len() <= short {
            break;
        }
        let cut = run.start + split(&mut items[run.clone()], place.level < SAH_LEVELS);
        runs[longest].0.end = cut;
        runs.insert(longest + 1, (cut..run.end, place.cell));
    }
    runs
}

/// Parts the items across the axis on which their middles spread most, and returns how many are on the low side.
fn split(items: &mut [Item], by_area: bool) -> usize {
    let sample = items.iter().step_by(items.len() / SAH_SAMPLES + 1);
    let centers =
        sample.clone().fold(Extent::EMPTY, |all, item| all.union(&Extent { min: item.center(), max: item.center() }));
    let axis = (1..3).fold(0, |best, axis| if centers.side(axis) > centers.side(best) { axis } else { best });
    if !by_area || centers.side(axis) < LEAST_SPREAD {
        let half = items.len() / 2;
        items.select_nth_unstable_by(half, |a, b| a.center()[axis].total_cmp(&b.center()[axis]));
        return half;
    }
    // A little under the number of bins keeps the highest item in the last one.
    let per_length = (SAH_BINS as f32 - 0.01) / centers.side(axis);
    let position =
        |item: &Item| (0.5 * (item.extent.min[axis] + item.extent.max[axis]) - centers.min[axis]) * per_length;
    let mut bins = [(Extent::EMPTY, 0.0); SAH_BINS];
    for item in sample {
        let (extent, count) = &mut bins[(position(item) as u8 as usize).min(SAH_BINS - 1)];
        (*extent, *count) = (extent.union(&item.extent), *count + 1.0);
    }
    // The surface area heuristic. The first and last bins are never empty, so neither side of any cut is.
    let mut costs = [0.0; SAH_BINS];
    let (mut low, mut high) = ((Extent::EMPTY, 0.0), (Extent::EMPTY, 0.0));
    for cut in 1..SAH_BINS {
        for (side, bin, cost) in [(&mut low, cut - 1, cut), (&mut high, SAH_BINS - cut, SAH_BINS - cut)] {
            *side = (side.0.union(&bins[bin].0), side.1 + bins[bin].1);
            costs[cost] += side.0.area() * side.1;
        }
    }
    let cut = (2..SAH_BINS).fold(1, |best, cut| if costs[cut] < costs[best] { cut } else { best });
    partition(items, |item| position(item) < cut as f32)
}

/// Moves the items that pass to the front, with no branch to mispredict, and counts them.
fn partition(items: &mut [Item], passes: impl Fn(&Item) -> bool) -> usize {
    let mut count = 0;
    for i in 0..items.len() {
        let passed = passes(&items[i]);
        items.swap(count, i);
        count += usize::from(passed);
    }
    count
}
