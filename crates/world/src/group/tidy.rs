//! Keeping a large group in the order in which it is read.
//!
//! A crowd outgrows the caches. Memory that is read in one stream then costs about a fiftieth of what it does at
//! random, so members are kept in the order of the bodies' tables, and links in that of the solver's regions.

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
            (region.unwrap_or(u32::MAX), link.bodies[0].max(link.bodies[1]))
        });
        // What the links point to is copied in the same order. The old copies must outlast that, or their memory
        // would be used again.
        let renew = |closeness: &mut Box<Closeness>| std::mem::replace(closeness, closeness.clone());
        drop(entry.links.iter_mut().filter_map(|link| link.closeness.as_mut()).map(renew).collect::<Vec<_>>());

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
