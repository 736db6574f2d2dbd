//! Ways through the tree of regions, on as many threads as there are.
//!
//! The regions lie in order: leaves at even places, and between them the contacts that cross each cut. Tallies are joined
//! in the tree's order, whichever thread finds them.

use crate::Contacts;
use crate::kernel::Change;
use crate::lanes::Real;
use crate::machine::fork;
use crate::region::{Reduction, Region, Source};
use fearless_simd::Level;

/// A part of the tree, with its slots.
pub(crate) struct Subtree<'a, T: Real> {
    pub regions: &'a mut [Region<T>],
    pub changes: &'a mut [Change<T>],
    pub trails: &'a mut [[Change<T>; 2]],
}

type Visit<'a, T> = dyn Fn(&mut Region<T>, &mut [Change<T>], Option<&mut [[Change<T>; 2]]>) -> Reduction + Sync + 'a;

impl<T: Real> Subtree<'_, T> {
    /// Its two halves, and the region between them. It mustn't be a leaf.
    fn halve(&mut self) -> (Subtree<'_, T>, &mut Region<T>, Subtree<'_, T>) {
        let (left, crossing, right) = around_middle(self.regions);
        let cut = left[left.len() / 2].slots.len();
        let ((low, high), (low_trails, high_trails)) = (self.changes.split_at_mut(cut), self.trails.split_at_mut(cut));
        let left = Subtree { regions: left, changes: low, trails: low_trails };
        (left, crossing, Subtree { regions: right, changes: high, trails: high_trails })
    }

    /// Visits every region after those below it. Only a leaf is given the trails.
    pub fn walk(mut self, visit: &Visit<T>) -> Reduction {
        if let [leaf] = self.regions {
            return visit(leaf, self.changes, Some(self.trails));
        }
        let (left, _, right) = self.halve();
        let (first, second) = fork(|| left.walk(visit), || right.walk(visit));
        first.and(second).and(visit(&mut self.regions[self.regions.len() / 2], self.changes, None))
    }

    /// Prepares and warms up every region. One that crosses a cut waits for those below it only to warm up.
    pub fn prepare(mut self, level: Level, source: &Source<T, impl Contacts>) -> Reduction {
        if let [leaf] = self.regions {
            return leaf.prepare(level, source, Some(self.changes));
        }
        let (left, crossing, right) = self.halve();
        let ((first, second), third) = fork(
            || fork(|| left.prepare(level, source), || right.prepare(level, source)),
            || crossing.prepare(level, source, None),
        );
        self.regions[self.regions.len() / 2].warm_up(level, self.changes);
        first.and(second).and(third)
    }
}

/// Visits the regions in any order, for work that changes no body.
pub(crate) fn each<T: Real>(
    regions: &mut [Region<T>],
    visit: &(dyn Fn(&mut Region<T>) -> Reduction + Sync),
) -> Reduction {
    if let [leaf] = regions {
        return visit(leaf);
    }
    let (left, crossing, right) = around_middle(regions);
    let ((first, second), third) = fork(|| fork(|| each(left, visit), || each(right, visit)), || visit(crossing));
    first.and(second).and(third)
}

fn around_middle<A>(list: &mut [A]) -> (&mut [A], &mut A, &mut [A]) {
    let (left, rest) = list.split_at_mut(list.len() / 2);
    let (middle, right) = rest.split_at_mut(1);
    (left, &mut middle[0], right)
}
