//! Ways through the tree of zones, on as many threads as there are.
//!
//! The zones lie in order: leaves at even places, and between them the contacts that cross each cut. Tallies are joined
//! in the tree's order, whichever thread finds them.

use crate::Contacts;
use crate::lanes::Real;
use crate::machine::fork;
use crate::sweep::Change;
use crate::zone::{Source, Tally, Zone};
use fearless_simd::Level;

/// A part of the tree, with its slots.
pub(crate) struct Subtree<'a, T: Real> {
    pub zones: &'a mut [Zone<T>],
    pub changes: &'a mut [Change<T>],
    pub trails: &'a mut [[Change<T>; 2]],
}

type Visit<'a, T> = dyn Fn(&mut Zone<T>, &mut [Change<T>], Option<&mut [[Change<T>; 2]]>) -> Tally + Sync + 'a;

impl<T: Real> Subtree<'_, T> {
    /// Its two halves, and the zone between them. It mustn't be a leaf.
    fn halve(&mut self) -> (Subtree<'_, T>, &mut Zone<T>, Subtree<'_, T>) {
        let (left, crossing, right) = around_middle(self.zones);
        let cut = left[left.len() / 2].slots.len();
        let ((low, high), (low_trails, high_trails)) = (self.changes.split_at_mut(cut), self.trails.split_at_mut(cut));
        let left = Subtree { zones: left, changes: low, trails: low_trails };
        (left, crossing, Subtree { zones: right, changes: high, trails: high_trails })
    }

    /// Visits every zone after those below it. Only a leaf is given the trails.
    pub fn walk(mut self, visit: &Visit<T>) -> Tally {
        if let [leaf] = self.zones {
            return visit(leaf, self.changes, Some(self.trails));
        }
        let (left, _, right) = self.halve();
        let (first, second) = fork(|| left.walk(visit), || right.walk(visit));
        first.and(second).and(visit(&mut self.zones[self.zones.len() / 2], self.changes, None))
    }

    /// Prepares and warms up every zone. One that crosses a cut waits for those below it only to warm up.
    pub fn prepare(mut self, level: Level, source: &Source<T, impl Contacts>) -> Tally {
        if let [leaf] = self.zones {
            return leaf.prepare(level, source, Some(self.changes));
        }
        let (left, crossing, right) = self.halve();
        let ((first, second), third) = fork(
            || fork(|| left.prepare(level, source), || right.prepare(level, source)),
            || crossing.prepare(level, source, None),
        );
        self.zones[self.zones.len() / 2].warm_up(level, self.changes);
        first.and(second).and(third)
    }
}

/// Visits the zones in any order, for work that changes no body.
pub(crate) fn each<T: Real>(zones: &mut [Zone<T>], visit: &(dyn Fn(&mut Zone<T>) -> Tally + Sync)) -> Tally {
    if let [leaf] = zones {
        return visit(leaf);
    }
    let (left, crossing, right) = around_middle(zones);
    let ((first, second), third) = fork(|| fork(|| each(left, visit), || each(right, visit)), || visit(crossing));
    first.and(second).and(third)
}

fn around_middle<A>(list: &mut [A]) -> (&mut [A], &mut A, &mut [A]) {
    let (left, rest) = list.split_at_mut(list.len() / 2);
    let (middle, right) = rest.split_at_mut(1);
    (left, &mut middle[0], right)
}
