//! Keeping a large island in the order in which it is read.
//!
//! Such an island outgrows the processor's caches. Memory that is read in one stream then costs about a fiftieth of
//! what it does at random, so members are kept in the order of the bodies' tables, and pairs in that of the solver's
//! regions.

use crate::contact::{ContactCache, ContactPair};
use crate::island::Island;
use crate::state::{IslandIndex, State};
use crate::tuning::threads::{REORDER_EVERY, REORDER_FROM, REORDER_SHARE};
use carom_solver::Solver;

/// Sorts an island that `solver` has just solved, if enough of its pairs are out of order.
pub(super) fn reorder(state: &mut State, (index, island): (u32, &mut Island), solver: &Solver) {
    let count = island.pairs.len();
    if count < REORDER_FROM || island.unsorted < count / REORDER_SHARE || island.control.count % REORDER_EVERY != 0 {
        return;
    }
    island.unsorted = 0;
    island.pairs.sort_by_cached_key(|pair| {
        let region = pair.slots.iter().filter_map(|&slot| solver.region(slot)).min();
        // By region, then those in contact, then by body. Three whole numbers would take twice the memory.
        region.unwrap_or(u32::MAX) << 26
            | u32::from(!pair.has_manifolds()) << 25
            | (pair.bodies[0].max(pair.bodies[1]) % (1 << 25))
    });
    order_caches(&mut island.pairs);

    island.members.sort_unstable_by_key(|member| member.body);
    let mut slots = vec![0; island.members.len()];
    for (slot, member) in (0..).zip(&island.members) {
        if let Some(old) = state.body_mut(member.body).index.replace(IslandIndex { island: index, slot }) {
            slots[old.slot as usize] = slot;
        }
    }
    for slot in island.pairs.iter_mut().flat_map(|pair| &mut pair.slots) {
        *slot = slots.get(*slot as usize).copied().unwrap_or(*slot);
    }
}

/// Deals out the memory that the pairs point to in the pairs' own order. Copies would do too, but for a moment they
/// would take as much again.
fn order_caches(pairs: &mut [ContactPair]) {
    let mut caches: Vec<&mut Box<ContactCache>> = pairs.iter_mut().filter_map(|pair| pair.cache.as_mut()).collect();
    let mut by_address: Vec<usize> = (0..caches.len()).collect();
    by_address.sort_by_cached_key(|&place| std::ptr::from_ref::<ContactCache>(caches[place]).addr());
    // Each cycle of the permutation is closed by trades, in which two pairs swap their memory but not its contents.
    for start in 0..caches.len() {
        let mut place = start;
        loop {
            let next = std::mem::replace(&mut by_address[place], place);
            let Ok([own, other]) = caches.get_disjoint_mut([place, next]) else { break };
            if next == start {
                break;
            }
            std::mem::swap(*own, *other);
            std::mem::swap(&mut ***own, &mut ***other);
            place = next;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Body, Shape, World};

    #[test]
    fn pairs_keep_their_caches_and_get_them_in_order_of_address() {
        let mut world = World::default();
        (0..2).for_each(|_| _ = world.add(Body::dynamic(Shape::sphere(1.0).unwrap())).unwrap());
        let pair = |number: u32| ContactPair {
            outsider_version: number,
            cache: (!number.is_multiple_of(5))
                .then(|| Box::new(ContactCache { initial_overlap: number.into(), ..ContactCache::default() })),
            ..ContactPair::new(&world.model, [0, 1], &mut Default::default())
        };
        let mut pairs: Vec<ContactPair> = (0..200).map(pair).collect();
        pairs.sort_by_key(|pair| pair.outsider_version * 37 % 101);
        order_caches(&mut pairs);
        let held = || pairs.iter().filter_map(|pair| Some((pair.outsider_version, pair.cache.as_deref()?)));
        assert_eq!(held().filter(|(number, cache)| cache.initial_overlap == f64::from(*number)).count(), 160);
        assert!(held().map(|(_, cache)| std::ptr::from_ref(cache)).is_sorted());
    }
}
