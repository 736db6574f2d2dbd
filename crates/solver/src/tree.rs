//! Ways through the tree of regions, on as many threads as there are.
//!
//! The regions lie in order: leaves at even places, and between them the contacts that cross each cut. Totals are joined
//! in the tree's order, whichever thread finds them.

use crate::batch::{Change, Totals};
use crate::lanes::Real;
use crate::machine::fork;
use crate::region::Region;

/// A part of the tree, with its slots.
pub(crate) struct Subtree<'a, T: Real> {
    pub regions: &'a mut [Region<T>],
    pub changes: &'a mut [Change<T>],
    /// For each slot, the change at the start of the last iteration, and the conjugate direction.
    pub trails: &'a mut [[Change<T>; 2]],
}

type Visit<'a, T> = dyn Fn(&mut Region<T>, &mut [Change<T>], Option<&mut [[Change<T>; 2]]>) -> Totals + Sync + 'a;
type Write<'a, T> = dyn Fn(&mut Region<T>, Option<&mut [Change<T>]>) -> Totals + Sync + 'a;

impl<T: Real> Subtree<'_, T> {
    /// Its two halves, and the region between them. It mustn't be a leaf.
    fn halve(&mut self) -> (Subtree<'_, T>, &mut Region<T>, Subtree<'_, T>) {
        let (left, rest) = self.regions.split_at_mut(self.regions.len() / 2);
        let (crossing, right) = rest.split_at_mut(1);
        let cut = left[left.len() / 2].slots.len();
        let ((low, high), (low_trails, high_trails)) = (self.changes.split_at_mut(cut), self.trails.split_at_mut(cut));
        let left = Subtree { regions: left, changes: low, trails: low_trails };
        (left, &mut crossing[0], Subtree { regions: right, changes: high, trails: high_trails })
    }

    /// Visits every region after those below it. Only a leaf is given the trails.
    pub fn walk(mut self, visit: &Visit<T>) -> Totals {
        if let [leaf] = self.regions {
            return visit(leaf, self.changes, Some(self.trails));
        }
        let (left, _, right) = self.halve();
        let (first, second) = fork(|| left.walk(visit), || right.walk(visit));
        first.and(second).and(visit(&mut self.regions[self.regions.len() / 2], self.changes, None))
    }

    /// Has `write` work on the rows of every region side by side. A leaf is given its changes at once. A region that
    /// crosses a cut is not, and gets them in `finish` once those below it are done.
    pub fn write(mut self, write: &Write<T>, finish: &Write<T>) -> Totals {
        if let [leaf] = self.regions {
            return write(leaf, Some(self.changes));
        }
        let (left, crossing, right) = self.halve();
        let ((first, second), third) =
            fork(|| fork(|| left.write(write, finish), || right.write(write, finish)), || write(crossing, None));
        finish(&mut self.regions[self.regions.len() / 2], Some(self.changes));
        first.and(second).and(third)
    }

    /// Has `visit` work on the rows of every region side by side, with no need of the changes.
    pub fn each(self, visit: &(dyn Fn(&mut Region<T>) -> Totals + Sync)) -> Totals {
        self.write(&|region, _| visit(region), &|_, _| Totals::default())
    }
}
