//! Keeping a large group in the order in which it is read.
//!
//! A crowd outgrows the caches. Memory that is read in one stream then costs about a fiftieth of what it does at
//! random, so members are kept in the order of the bodies' tables, and links in that of the solver's regions.

use super::link::Link;
use super::patches::Closeness;
use crate::World;
use crate::cast::Seat;

/// A group with fewer links than this fits the caches in any order.
const LARGE: usize = 2000;

impl World {
    /// Sorts a group that has just been solved, once an eighth of its links are out of order.
    pub(super) fn tidy(&mut self, group: u32) {
        let (entry, solver) = (&mut self.groups[group], &self.scratch.solver);
        if entry.links.len() < LARGE || entry.strays < entry.links.len() / 8 || entry.pace.beat % 8 != 0 {
            return;
        }
        entry.strays = 0;
        entry.links.sort_by_cached_key(|link| {
            let region = link.slots.iter().filter_map(|&slot| solver.region(slot)).min();
            // By region, then those in contact, then by body. Three whole numbers would take twice the memory.
            region.unwrap_or(u32::MAX) << 26
                | u32::from(!link.is_near()) << 25
                | (link.bodies[0].max(link.bodies[1]) % (1 << 25))
        });
        order_closenesses(&mut entry.links);

        entry.members.sort_unstable_by_key(|member| member.body);
        let mut slots = vec![0; entry.members.len()];
        for (slot, member) in (0..).zip(&entry.members) {
            if let Some(old) = self.cast.body_mut(member.body).seat.replace(Seat { group, slot }) {
                slots[old.slot as usize] = slot;
            }
        }
        for slot in entry.links.iter_mut().flat_map(|link| &mut link.slots) {
            *slot = slots.get(*slot as usize).copied().unwrap_or(*slot);
        }
    }
}

/// Deals out the memory that the links point to in the links' own order. Copies would do too, but for a moment they
/// would take as much again.
fn order_closenesses(links: &mut [Link]) {
    let mut boxes: Vec<&mut Box<Closeness>> = links.iter_mut().filter_map(|link| link.closeness.as_mut()).collect();
    let mut by_address: Vec<usize> = (0..boxes.len()).collect();
    by_address.sort_by_cached_key(|&place| std::ptr::from_ref::<Closeness>(boxes[place]).addr());
    // Each cycle of the permutation is closed by trades, in which two links swap their memory but not its contents.
    for start in 0..boxes.len() {
        let mut place = start;
        loop {
            let next = std::mem::replace(&mut by_address[place], place);
            let Ok([own, other]) = boxes.get_disjoint_mut([place, next]) else { break };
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
    use crate::{Body, Shape};

    #[test]
    fn links_keep_their_closenesses_and_get_them_in_order_of_address() {
        let mut world = World::default();
        (0..2).for_each(|_| _ = world.add(Body::dynamic(Shape::sphere(1.0).unwrap())).unwrap());
        let link = |number: u32| Link {
            stamp: number,
            closeness: (!number.is_multiple_of(5))
                .then(|| Box::new(Closeness { grace: number.into(), ..Closeness::default() })),
            ..Link::new(&world.model, [0, 1], &mut Default::default())
        };
        let mut links: Vec<Link> = (0..200).map(link).collect();
        links.sort_by_key(|link| link.stamp * 37 % 101);
        order_closenesses(&mut links);
        let held = || links.iter().filter_map(|link| Some((link.stamp, link.closeness.as_deref()?)));
        assert_eq!(held().filter(|(number, closeness)| closeness.grace == f64::from(*number)).count(), 160);
        assert!(held().map(|(_, closeness)| std::ptr::from_ref(closeness)).is_sorted());
    }
}
