//! A set of unordered pairs, in which one item's pairs are found without looking at the others.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Each pair is stored in both orders, so an item's partners are one range of the tree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PairSet(BTreeSet<[u32; 2]>);

impl PairSet {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn contains(&self, pair: [u32; 2]) -> bool {
        self.0.contains(&pair)
    }

    /// Returns whether the pair is new.
    pub fn insert(&mut self, [a, b]: [u32; 2]) -> bool {
        self.0.insert([a, b]) | self.0.insert([b, a])
    }

    /// Returns whether the pair was there.
    pub fn remove(&mut self, [a, b]: [u32; 2]) -> bool {
        self.0.remove(&[a, b]) | self.0.remove(&[b, a])
    }

    /// In ascending order.
    pub fn partners(&self, item: u32) -> impl Iterator<Item = u32> {
        self.0.range([item, 0]..=[item, u32::MAX]).map(|pair| pair[1])
    }

    /// Removes every pair that `item` is in.
    pub fn isolate(&mut self, item: u32) {
        while let Some(partner) = { self.partners(item).next() } {
            self.remove([item, partner]);
        }
    }

    /// Each pair once, with its lower number first.
    pub fn iter(&self) -> impl Iterator<Item = [u32; 2]> {
        self.0.iter().copied().filter(|[a, b]| a < b)
    }
}
