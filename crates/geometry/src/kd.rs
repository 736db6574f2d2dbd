//! A k-d tree that is only an order of a slice: the middle item of each range splits the rest, on x, y and z in turn.

use crate::{Aabb, Vec3};

/// Puts items in the tree's order, in which those that follow each other are mostly close together.
pub(crate) fn arrange<T>(items: &mut [T], place: &impl Fn(&T) -> Vec3) {
    fn split<T>(items: &mut [T], axis: usize, place: &impl Fn(&T) -> Vec3) {
        if items.len() > 1 {
            let order = |a: &T, b: &T| place(a)[axis].total_cmp(&place(b)[axis]);
            let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, order);
            split(low, (axis + 1) % 3, place);
            split(high, (axis + 1) % 3, place);
        }
    }
    split(items, 0, place);
}

/// Calls `found` with each of the [arranged](arrange) items that is in `region`.
pub(crate) fn visit<T>(items: &[T], place: &impl Fn(&T) -> Vec3, region: &Aabb, found: &mut impl FnMut(&T)) {
    fn search<T>(items: &[T], axis: usize, place: &impl Fn(&T) -> Vec3, region: &Aabb, found: &mut impl FnMut(&T)) {
        let middle = items.len() / 2;
        let Some(item) = items.get(middle) else { return };
        let point = place(item);
        if region.contains(&Aabb { min: point, max: point }) {
            found(item);
        }
        if region.min[axis] <= point[axis] {
            search(&items[..middle], (axis + 1) % 3, place, region, found);
        }
        if point[axis] <= region.max[axis] {
            search(&items[middle + 1..], (axis + 1) % 3, place, region, found);
        }
    }
    search(items, 0, place, region, found);
}
