//! Pairs of items that are close, with both trees at rest.

use crate::Tree;
use crate::lanes::gaps;
use crate::node::{Children, Node, ROUNDING, ROUNDING_F64, View, Volume, lanes_by, lanes_of, taxicab};
use crate::tuning::ENDLESS_MARGIN;
use carom_geometry::{Aabb, Frame};

/// Two trees, and what their units are worth in the larger of the two.
pub(crate) struct Pair<'a> {
    pub trees: [&'a Tree; 2],
    pub roots: [Volume; 2],
    pub scales: [f64; 2],
    /// One over the common unit.
    pub per_metre: f64,
}

impl<'a> Pair<'a> {
    /// `None` if either tree is empty.
    #[inline(always)]
    pub fn new(a: &'a Tree, b: &'a Tree) -> Option<Self> {
        let per_metre = 1.0 / a.unit.max(b.unit);
        Some(Self {
            trees: [a, b],
            roots: [a.root?, b.root?],
            scales: [a.unit * per_metre, b.unit * per_metre],
            per_metre,
        })
    }

    /// The size of a volume of tree `side`, in the common unit.
    #[inline(always)]
    pub fn size(&self, side: usize, volume: &Volume) -> f64 {
        f64::from(volume.size) * self.scales[side]
    }

    /// Which of two volumes to look inside: the larger, unless it is a single item.
    #[inline(always)]
    pub fn side_to_open(&self, [a, b]: [&Volume; 2]) -> usize {
        usize::from(a.link.is_item() || (!b.link.is_item() && self.size(1, b) > self.size(0, a)))
    }

    /// Calls `with` on what is in a volume. A tree of one item has no node, so it gets one with a single lane.
    #[inline(always)]
    pub fn open<T>(&self, side: usize, volume: &Volume, with: impl FnOnce(Children) -> T) -> T {
        let lone;
        with(if volume.link.is_item() {
            lone = Node::of([*volume]);
            Children { node: &lone.0, axes: Some(&lone.1) }
        } else {
            self.trees[side].children(volume.link)
        })
    }
}

/// The pair that has `own` on `side`.
#[inline(always)]
pub(crate) fn ordered<T>(side: usize, own: T, other: T) -> [T; 2] {
    if side == 0 { [own, other] } else { [other, own] }
}

/// A simultaneous descent of two trees, which every query at rest uses.
struct Descent<'a> {
    pair: Pair<'a>,
    views: [View; 2],
    /// What rounding may add to a gap, in the common unit.
    slack: f64,
    /// Volumes further apart than this, in the common unit, are passed over.
    margin: f32,
}

impl<'a> Descent<'a> {
    #[inline]
    fn new(a: &'a Tree, b: &'a Tree, b_in_a: &Frame, margin: f64) -> Option<Self> {
        let pair = Pair::new(a, b)?;
        let origin = (b_in_a.to_world(b.origin) - a.origin) * pair.per_metre;
        let remoteness = (taxicab(a.origin) + taxicab(b.origin) + taxicab(b_in_a.origin)) * pair.per_metre;
        let slack = ROUNDING * (1.0 + taxicab(origin)) + ROUNDING_F64 * remoteness;
        let views = View::both(&Frame { origin, ..*b_in_a }, pair.scales);
        let mut descent = Self { pair, views, slack, margin: 0.0 };
        descent.set_margin(margin);
        Some(descent)
    }

    fn set_margin(&mut self, metres: f64) {
        let margin = metres * self.pair.per_metre * (1.0 + ROUNDING) + self.slack;
        self.margin = if margin < ENDLESS_MARGIN { margin as f32 } else { f32::INFINITY };
    }

    fn visit_all(&self, volumes: [&Volume; 2], visit: &mut dyn FnMut(u32, u32)) {
        let side = self.pair.side_to_open(volumes);
        let probe = volumes[1 - side];
        self.pair.open(side, volumes[side], |children| {
            for lane in lanes_of(gaps(children, probe, &self.views[side], self.margin).0) {
                let link = children.node.links[lane];
                if link.is_item() && probe.link.is_item() {
                    let [i, j] = ordered(side, link.index(), probe.link.index());
                    visit(i, j);
                } else {
                    self.visit_all(ordered(side, &children.volume(lane), probe), visit);
                }
            }
        });
    }

    /// Takes the closest child first, and shrinks the margin to the least distance found: branch and bound.
    fn close_in(&mut self, volumes: [&Volume; 2], least: &mut f64, leaf: &mut dyn FnMut(u32, u32) -> f64) {
        let side = self.pair.side_to_open(volumes);
        let (probe, pair) = (volumes[1 - side], Pair { ..self.pair });
        pair.open(side, volumes[side], |children| {
            let (near, gaps) = gaps(children, probe, &self.views[side], self.margin);
            for lane in lanes_by(near, &gaps) {
                if gaps[lane] > self.margin || *least <= 0.0 {
                    break;
                }
                let child = children.volume(lane);
                let [a, b] = ordered(side, &child, probe);
                if a.link.is_item() && b.link.is_item() {
                    *least = least.min(leaf(a.link.index(), b.link.index()));
                    self.set_margin(*least);
                } else {
                    self.close_in([a, b], least, leaf);
                }
            }
        });
    }
}

/// Visits, once each and in a fixed order, every pair of an item of `a` and one of `b` that may be within `margin`.
#[inline]
pub fn near_pairs(a: &Tree, b: &Tree, b_in_a: &Frame, margin: f64, mut visit: impl FnMut(u32, u32)) {
    if let Some(descent) = Descent::new(a, b, b_in_a, margin) {
        descent.visit_all(descent.pair.roots.each_ref(), &mut visit);
    }
}

/// The least distance that `leaf` gives for any pair of items, or `limit` if none is less. It stops at zero.
///
/// The closest volumes are tried first. `leaf` must not give less than the true distance between the two items.
#[inline]
pub fn nearest(a: &Tree, b: &Tree, b_in_a: &Frame, limit: f64, mut leaf: impl FnMut(u32, u32) -> f64) -> f64 {
    let mut least = limit;
    if let Some(mut descent) = Descent::new(a, b, b_in_a, limit) {
        let roots = descent.pair.roots;
        descent.close_in(roots.each_ref(), &mut least, &mut leaf);
    }
    least
}

impl Tree {
    /// Visits once each item that may be within `margin` of the box `bounds`, placed by `frame` in this tree's axes.
    #[inline]
    pub fn near_box(&self, bounds: &Aabb, frame: &Frame, margin: f64, mut visit: impl FnMut(u32)) {
        near_pairs(self, &Tree::of_boxes(&[*bounds]), frame, margin, |item, _| visit(item));
    }
}
