//! Sharing a problem out among regions.
//!
//! A large problem is cut in half by position, several times. Two halves share no body, so they can be iterated over
//! side by side with no locks, and then the contacts between them. The cuts depend on the problem alone, and so the bits
//! don't depend on the threads.

use crate::SolverBody;
use crate::lanes::Real;
use crate::machine::fork;
use crate::problem::Problem;
use crate::region::Region;
use crate::tuning::{CUTS, REMADE_ABOVE};
use carom_geometry::Vec3;

#[derive(Default)]
pub(crate) struct Layout {
    /// How many constraints the regions may have before they are made anew.
    room: usize,
    /// Each leaf's first slot, and then the end of the last.
    starts: Vec<u32>,
    /// The bodies that move, leaf by leaf.
    pub order: Vec<Spot>,
    /// Each body's leaf and slot, or `None` if it doesn't move.
    pub homes: Vec<Option<[u32; 2]>>,
    /// Each constraint's region, and its place among that region's members.
    pub places: Vec<[u32; 2]>,
}

/// A body, and roughly where it is.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    body: u32,
    at: [f32; 3],
}

impl Layout {
    pub fn region_count(&self) -> usize {
        2 * self.starts.len() - 3
    }

    pub fn slot_count(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    /// Gives each body a slot in a leaf, and each constraint to the lowest region that has both its bodies.
    pub fn arrange<T: Real>(&mut self, Problem { bodies, constraints, .. }: &Problem, regions: &mut Vec<Region<T>>) {
        let cuts = CUTS.partition_point(|&count| constraints.len() > count) as u32;
        self.place_bodies(bodies, cuts);
        if constraints.len() > self.room.max(REMADE_ABOVE) {
            // Freed together, their lists leave one place for the new ones. One by one, each would leave a hole that is
            // too small for the next.
            regions.clear();
            self.room = constraints.len() + constraints.len() / 16;
        }
        regions.resize_with(regions.len().max(2 << cuts), Region::default);
        for (place, region) in regions.iter_mut().enumerate().take(self.region_count()) {
            let leaves = 1 << place.trailing_ones();
            let first_leaf = (place + 1 - leaves) / 2;
            region.slots = self.starts[first_leaf] as usize..self.starts[first_leaf + leaves] as usize;
            region.members.clear();
        }
        self.places.clear();
        for (index, constraint) in constraints.iter().enumerate() {
            let [a, b] = constraint.bodies.map(|body| self.homes[body as usize]);
            let [leaf_a, leaf_b] = [a.or(b), b.or(a)].map(|home| home.map_or(0, |[leaf, _]| leaf));
            let height = u32::BITS - (leaf_a ^ leaf_b).leading_zeros();
            let first_leaf = leaf_a >> height << height;
            let (region, first) = (2 * first_leaf + (1 << height) - 1, self.starts[first_leaf as usize]);
            let members = &mut regions[region as usize].members;
            self.places.push([region, members.len() as u32]);
            members.push((index as u32, [a, b].map(|home| home.map_or(0, |[_, slot]| slot - first))));
        }
    }

    fn place_bodies(&mut self, bodies: &[SolverBody], cuts: u32) {
        let origin = bodies.first().map_or(Vec3::zeros(), |body| body.position);
        let spot =
            |(body, each): (u32, &SolverBody)| Spot { body, at: (each.position - origin).map(|x| x as f32).into() };
        self.order.clear();
        self.order.extend((0..).zip(bodies).filter(|(_, body)| !body.driven).map(spot));
        self.homes.clear();
        self.homes.resize(bodies.len(), None);
        self.starts.clear();
        self.starts.push(0);
        cut(&mut self.order, cuts);
        each_leaf(&self.order, cuts, &mut |leaf| {
            // A leaf's first slot is kept for bodies that don't move.
            let (index, first) = (self.starts.len() as u32 - 1, self.starts[self.starts.len() - 1] + 1);
            leaf.iter().zip(first..).for_each(|(spot, slot)| self.homes[spot.body as usize] = Some([index, slot]));
            self.starts.push(first + leaf.len() as u32);
        });
    }
}

/// Halves the bodies across their longest side, `cuts` times over.
fn cut(bodies: &mut [Spot], cuts: u32) {
    if cuts == 0 || bodies.len() < 2 {
        return;
    }
    let (mut low, mut high) = (bodies[0].at, bodies[0].at);
    for Spot { at, .. } in &*bodies {
        low = std::array::from_fn(|i| if at[i] < low[i] { at[i] } else { low[i] });
        high = std::array::from_fn(|i| if at[i] > high[i] { at[i] } else { high[i] });
    }
    let (axis, middle) = (Vec3::from_fn(|i, _| (high[i] - low[i]).into()).imax(), bodies.len() / 2);
    // The bits of numbers that aren't below zero are in their order.
    let key = |spot: &Spot| u64::from((spot.at[axis] - low[axis]).to_bits()) << 32 | u64::from(spot.body);
    bodies.select_nth_unstable_by_key(middle, key);
    let (low, high) = bodies.split_at_mut(middle);
    if cuts > 1 {
        fork(|| cut(low, cuts - 1), || cut(high, cuts - 1));
    }
}

/// Visits in order the pieces that [`cut`] has made.
fn each_leaf(bodies: &[Spot], cuts: u32, visit: &mut impl FnMut(&[Spot])) {
    if cuts == 0 {
        return visit(bodies);
    }
    let (low, high) = bodies.split_at(bodies.len() / 2);
    each_leaf(low, cuts - 1, visit);
    each_leaf(high, cuts - 1, visit);
}
