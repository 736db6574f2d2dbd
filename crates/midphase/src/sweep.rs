//! The first time at which items of two moving trees meet.
//!
//! Each pair of volumes carries a window of time outside which they are apart. In it their relative motion is taken
//! as straight, with the margin grown by how far it can stray. That gives each child a narrower window, in which the
//! motion is straighter still. A window in which it strays too far to be of use is halved.

use crate::lanes::{self, Drift};
use crate::near::{Pair, ordered};
use crate::node::{ROUNDING, Volume, lanes_by, lanes_of};
use crate::snapshot::{Moving, Snapshot};
use crate::tuning::{DEEPEST_HALVING, HALVE_AT, MOST_HALVINGS, RELINEARISE_AT};
use std::collections::HashSet;

/// The test of two items. It is given them, their window, the best time so far, and whether they may come again in
/// another window.
type Leaf<'a> = dyn FnMut([u32; 2], [f64; 2], f64, bool) -> Option<f64> + 'a;

struct Sweep<'a> {
    pair: &'a Pair<'a>,
    bodies: [&'a Moving<'a>; 2],
    /// In the common unit.
    margin: f64,
    best: f64,
    found: bool,
    halvings: u32,
    leaf: &'a mut Leaf<'a>,
}

impl Sweep<'_> {
    fn too_late(&self, time: f64) -> bool {
        time > self.best || (self.found && time == self.best)
    }

    /// Searches a window, with the motion linearised anew about its middle.
    fn renew(&mut self, volumes: [&Volume; 2], [from, until]: [f64; 2], halved: u32) {
        if !self.too_late(from) {
            let window = [from, until.min(self.best)];
            self.descend(volumes, window, &Snapshot::new(self.pair, self.bodies, window), true, halved);
        }
    }

    fn descend(&mut self, volumes: [&Volume; 2], window: [f64; 2], snapshot: &Snapshot, fresh: bool, halved: u32) {
        let (pair, [from, until]) = (self.pair, window);
        let side = pair.side_to_open(volumes);
        let (opened, probe) = (volumes[side], volumes[1 - side]);
        let (opened_size, probe_size) = (pair.size(side, opened), pair.size(1 - side, probe));
        let range = [(from - snapshot.time) / snapshot.half, (until - snapshot.time) / snapshot.half];
        let elapsed = range[0].abs().max(range[1].abs());

        // The volume that moves is only shifted, so its turn is an error in proportion to its size, the `smear`. That
        // is least if the larger volume is held still.
        let lanes_move = opened_size < probe_size;
        let stray = snapshot.stray(pair, volumes, if lanes_move { side } else { 1 - side }, elapsed);
        let smear = snapshot.turn * elapsed;
        let error = stray + smear * opened_size.min(probe_size);
        let detail = opened_size + self.margin + snapshot.slack;
        if !fresh && error > RELINEARISE_AT * detail {
            return self.renew(volumes, window, halved);
        }

        let (probe_smear, lane_smear) = if lanes_move { (0.0, smear) } else { (smear, 0.0) };
        let margin = (self.margin + stray + probe_smear * probe_size) * (1.0 + ROUNDING) + snapshot.slack;
        let [shift, turn] = snapshot.drifts[side];
        let margin_by_size = (lane_smear * pair.scales[side]) as f32;
        let drift = Drift { shift, turn, lanes_move, margin_by_size, range: [range[0] as f32, range[1] as f32] };
        pair.open(side, opened, |children| {
            let spans = lanes::sweep(children, probe, &snapshot.views[side], &drift, margin as f32);
            let time_at = |s: f32| snapshot.time + f64::from(s) * snapshot.half;
            // An end that no axis has moved stays exactly as it was, whichever way its f32 was rounded.
            let window_of = |lane: usize| {
                let (enter, exit) = (spans.enter[lane], spans.exit[lane]);
                let first = if enter > drift.range[0] { time_at(enter).max(from).min(until) } else { from };
                [first, if exit < drift.range[1] { time_at(exit).min(until).max(first) } else { until }]
            };
            if error > HALVE_AT * detail && halved < DEEPEST_HALVING && self.halvings < MOST_HALVINGS {
                let all = lanes_of(spans.hits).map(window_of).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
                return all.into_iter().for_each(|window| self.halve(volumes, window, halved));
            }
            for lane in lanes_by(spans.hits, &spans.enter) {
                let [from, until] = window_of(lane);
                if self.too_late(from) {
                    break;
                }
                let (link, window) = (children.node.links[lane], [from, until.min(self.best)]);
                if link.is_item() && probe.link.is_item() {
                    self.offer(ordered(side, link.index(), probe.link.index()), window, halved);
                } else {
                    self.descend(ordered(side, &children.volume(lane), probe), window, snapshot, false, halved);
                }
            }
        });
    }

    fn halve(&mut self, volumes: [&Volume; 2], [from, until]: [f64; 2], halved: u32) {
        let middle = 0.5 * from + 0.5 * until;
        self.halvings += 1;
        if from < middle && middle < until {
            self.renew(volumes, [from, middle], halved + 1);
            self.renew(volumes, [middle, until], halved + 1);
        } else {
            self.renew(volumes, [from, until], DEEPEST_HALVING);
        }
    }

    fn offer(&mut self, items: [u32; 2], window: [f64; 2], halved: u32) {
        if let Some(time) = (self.leaf)(items, window, self.best, halved > 0).filter(|&time| time <= self.best) {
            (self.best, self.found) = (time, true);
        }
    }
}

fn search(a: &Moving, b: &Moving, window: [f64; 2], margin: f64, leaf: &mut Leaf) -> Option<f64> {
    let pair = &Pair::new(a.tree, b.tree)?;
    let margin = margin * pair.per_metre;
    let mut sweep = Sweep { pair, bodies: [a, b], margin, best: window[1], found: false, halvings: 0, leaf };
    sweep.renew(pair.roots.each_ref(), window, 0);
    sweep.found.then_some(sweep.best)
}

/// The least time, between the finite `from` and `until`, that `leaf` gives for any pair of items.
///
/// `leaf(i, j, from, until)` is called at most once for each item `i` of `a` and `j` of `b` that may come within
/// `margin`, the earliest first. Before its `from` they surely don't, and its `until` is the best time so far.
#[inline]
pub fn earliest(
    a: Moving,
    b: Moving,
    from: f64,
    until: f64,
    margin: f64,
    mut leaf: impl FnMut(u32, u32, f64, f64) -> Option<f64>,
) -> Option<f64> {
    let mut offered: Option<HashSet<[u32; 2]>> = None;
    search(&a, &b, [from, until], margin, &mut |items, window, best, may_recur| {
        let new = !may_recur || offered.get_or_insert_default().insert(items);
        if new { leaf(items[0], items[1], window[0], best) } else { None }
    })
}

/// As [`earliest`], but `leaf` only has to search a short window, and may get the same pair again with a later one.
///
/// Outside its windows a pair is further apart than `margin`. This saves work when the bodies turn a long way.
#[inline]
pub fn earliest_by_window(
    a: Moving,
    b: Moving,
    from: f64,
    until: f64,
    margin: f64,
    mut leaf: impl FnMut(u32, u32, f64, f64) -> Option<f64>,
) -> Option<f64> {
    search(&a, &b, [from, until], margin, &mut |[i, j], [from, until], _, _| leaf(i, j, from, until))
}
