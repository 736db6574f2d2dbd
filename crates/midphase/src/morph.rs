//! A tree over items whose points move in straight lines, each its own way.
//!
//! Every volume has a box at time 0 and a box at time 1. The box that slides from one to the other holds its items
//! all the way, and is no larger for a long step. One box round the whole sweep would grow with the step, until every
//! pair of a fast mesh's triangles had to be tested.

use crate::Tree;
use crate::near::ordered;
use crate::node::{Link, WIDTH, lanes_by, lanes_of};
use carom_geometry::Aabb;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

/// A box by its six sides: the low x, y and z, then the high ones negated, so that lower always means larger.
type Sides = [f64; 6];

/// The relative rounding error of a time at which two sides meet, which is a quotient of differences.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

#[derive(Clone, Copy, Debug)]
struct Volume {
    /// At time 0 and at time 1.
    boxes: [Sides; 2],
    link: Link,
}

impl Volume {
    fn girth(&self) -> f64 {
        -self.boxes.as_flattened().iter().sum::<f64>()
    }
}

#[derive(Clone, Debug)]
struct Node {
    /// By time, side and lane. A lane that isn't used has an empty box.
    sides: [[[f64; WIDTH]; 6]; 2],
    links: [Link; WIDTH],
    used: u8,
}

impl Node {
    fn empty(links: [Link; WIDTH], used: u8) -> Self {
        Self { sides: [[[f64::INFINITY; WIDTH]; 6]; 2], links, used }
    }

    #[inline(always)]
    fn volume(&self, lane: usize) -> Volume {
        Volume { boxes: self.gather(|lanes| lanes[lane]), link: self.links[lane] }
    }

    /// One value for each side, at each time.
    #[inline(always)]
    fn gather(&self, pick: impl Fn(&[f64; WIDTH]) -> f64) -> [Sides; 2] {
        let mut boxes = [[0.0; 6]; 2];
        for (side, lanes) in boxes.as_flattened_mut().iter_mut().zip(self.sides.as_flattened()) {
            *side = pick(lanes);
        }
        boxes
    }

    fn enclosing(&self) -> [Sides; 2] {
        self.gather(|lanes| lanes.iter().fold(f64::INFINITY, |low, &x| if x < low { x } else { low }))
    }
}

/// A bounding-volume tree that is built once and refitted for each step. Its boxes must be finite.
#[derive(Clone, Debug)]
pub struct MorphTree {
    /// Parents come before their children. The first has just the root, in its first lane.
    nodes: Vec<Node>,
}

impl MorphTree {
    /// The tree whose items are the boxes, at rest.
    pub fn new(boxes: &[Aabb]) -> Self {
        let tree = Tree::of_boxes(boxes);
        let shifted = |link: Link| if link.is_item() { link } else { Link::node(link.index() as usize + 1) };
        let root = tree.root.map(|root| shifted(root.link));
        let top = Node::empty([root.unwrap_or_default(); WIDTH], u8::from(root.is_some()));
        let rest = tree.nodes.iter().map(|node| Node::empty(node.links.map(shifted), node.used));
        let mut tree = Self { nodes: std::iter::once(top).chain(rest).collect() };
        tree.refit(|item| [boxes[item as usize]; 2]);
        tree
    }

    /// Keeps the branches, and fits them to each item's box at time 0 and at time 1.
    #[inline]
    pub fn refit(&mut self, boxes_of: impl Fn(u32) -> [Aabb; 2]) {
        let sides = |Aabb { min, max }: Aabb| [min.x, min.y, min.z, -max.x, -max.y, -max.z];
        for index in (0..self.nodes.len()).rev() {
            for lane in lanes_of(self.nodes[index].used) {
                let boxes = match self.nodes[index].links[lane] {
                    link if link.is_item() => boxes_of(link.index()).map(sides),
                    link => self.nodes[link.index() as usize].enclosing(),
                };
                for (lanes, &side) in self.nodes[index].sides.as_flattened_mut().iter_mut().zip(boxes.as_flattened()) {
                    lanes[lane] = side;
                }
            }
        }
    }

    /// Calls `leaf(i, j, from)` once for each item `i` of this tree and `j` of `other` whose boxes may meet, roughly
    /// the earliest first. They are apart before `from`. Once `leaf` has given a time, only earlier pairs are offered.
    pub fn earliest(&self, other: &Self, mut leaf: impl FnMut(u32, u32, f64) -> Option<f64>) {
        if other.nodes[0].used != 0 {
            let mut search = Search { trees: [self, other], best: f64::INFINITY, leaf: &mut leaf };
            search.lanes(0, &self.nodes[0], self.nodes[0].used, &other.nodes[0].volume(0));
        }
    }

    /// As [`Self::earliest`], for each pair of two different items of this tree, in one order only.
    pub fn earliest_within(&self, mut leaf: impl FnMut(u32, u32, f64) -> Option<f64>) {
        let mut search = Search { trees: [self, self], best: f64::INFINITY, leaf: &mut leaf };
        // Every pair of items is under two different lanes of exactly one node.
        for node in &self.nodes {
            for lane in lanes_of(node.used) {
                search.lanes(0, node, node.used & ((1 << lane) - 1), &node.volume(lane));
            }
        }
    }
}

struct Search<'a> {
    trees: [&'a MorphTree; 2],
    best: f64,
    leaf: &'a mut dyn FnMut(u32, u32, f64) -> Option<f64>,
}

impl Search<'_> {
    /// Pairs some lanes of a node of tree `side` with a volume of the other tree.
    fn lanes(&mut self, side: usize, node: &Node, lanes: u8, probe: &Volume) {
        let (hits, enter) = dispatch!(Level::new(), simd => meetings(simd, node, probe));
        for lane in lanes_by(hits & lanes, &enter) {
            if enter[lane] >= self.best {
                break;
            }
            let link = node.links[lane];
            if link.is_item() && probe.link.is_item() {
                let [i, j] = ordered(side, link.index(), probe.link.index());
                self.best = (self.leaf)(i, j, enter[lane]).map_or(self.best, |time| time.min(self.best));
                continue;
            }
            let child = node.volume(lane);
            let open_child = probe.link.is_item() || (!link.is_item() && child.girth() > probe.girth());
            let (side, opened, other) = if open_child { (side, &child, probe) } else { (1 - side, probe, &child) };
            let inner = &self.trees[side].nodes[opened.link.index() as usize];
            self.lanes(side, inner, inner.used, other);
        }
    }
}

/// The lanes that the probe may meet, and for each a time before which it doesn't.
#[inline(always)]
fn meetings<S: Simd>(simd: S, node: &Node, probe: &Volume) -> (u8, [f64; WIDTH]) {
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let (mut enter, mut exit, mut apart) = (zero, one, 0);
    for side in 0..6 {
        // The gap between a side and the one facing it changes steadily, and its sign at each end is exact.
        let first = f64x8::load_array_ref(simd, &node.sides[0][side]) + probe.boxes[0][(side + 3) % 6];
        let last = f64x8::load_array_ref(simd, &node.sides[1][side]) + probe.boxes[1][(side + 3) % 6];
        let (apart_first, apart_last, closes) = (first.simd_gt(zero), last.simd_gt(zero), first / (first - last));
        apart |= (apart_first & apart_last).to_bitmask();
        enter = enter.max(apart_first.select(closes, zero));
        exit = exit.min(apart_last.select(closes, one));
    }
    let enter = enter * (1.0 - ROUNDING);
    (!(apart | enter.simd_gt(exit).to_bitmask()) as u8, enter.to_array())
}
