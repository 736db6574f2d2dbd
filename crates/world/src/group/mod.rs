//! Bodies in lasting contact.
//!
//! A group is a set of bodies whose boxes overlap. It has its own clock: it proposes a substep, has that guarded, and
//! leaves the motions for other bodies to be checked against. An impact cuts the substep short, and the rest is
//! proposed again. A group that sleeps keeps its contacts, and is on no agenda.

mod contacts;
mod guard;
mod hold;
mod link;
mod membership;
mod pace;
mod passes;
mod patches;
mod repair;
mod review;
mod revive;
mod stance;
mod stock;
mod substep;
mod survey;
mod tidy;

use crate::model::Pair;
use crate::rolling::Footing;
use crate::{Impact, Vec3};
use carom_solver::Twist;
use link::{Laws, Link};
use pace::Pace;
pub(crate) use passes::Note;
pub(crate) use revive::{Calm, Load, Remains};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
pub(crate) use stance::Ranks;
use std::ops::{Index, IndexMut};

/// A group of more bodies than this is a crowd. Cutting it short is costly, so it takes in whatever is about to
/// reach it, and its impacts are resolved within the substep.
const CROWD: usize = 24;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Group {
    /// Counts its substeps and its cuts.
    pub version: u32,
    members: Vec<Member>,
    /// Every pair of colliders whose boxes overlap, and of which at least one is a member's.
    links: Vec<Link>,
    laws: Laws,
    /// How many links have been added since they were last sorted.
    strays: usize,
    /// How many boxes have been moved since links were last checked against them.
    reboxed: usize,
    /// The present substep's first and last time. They are equal while it waits for the next.
    span: [f64; 2],
    asleep: bool,
    /// Whether any member may have been idle for long enough to leave.
    has_idlers: bool,
    /// How many times it has been cut since it last finished a substep.
    cuts: u32,
    /// Pairs that have touched since then, and are to be solved however they look.
    forced: Vec<Pair>,
    /// Members of other groups whose boxes have reached this one.
    neighbours: Vec<u32>,
    /// The impacts within the present substep, to be reported at its end.
    #[serde(with = "crate::snapshot::as_impacts")]
    impacts: Vec<Impact>,
    /// A moving kinematic body that bears some of its load.
    carrier: Option<u32>,
    next_review: f64,
    pace: Pace,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Member {
    body: u32,
    /// Whether it has boxes that the group has linked.
    boxed: bool,
    /// For how many substeps nothing has held it but, perhaps, its footing.
    idle: u8,
    footing: Option<Footing>,
    /// The normals of the static or kinematic faces that press on it.
    grounds: [Option<Vec3>; 2],
    /// The sum of its contacts' forces, each times its arm along it, in N m. Only what is hooked can be stretched.
    tension: f64,
    /// How far it has moved and turned against the carrier since `calm_since`.
    drift: Twist,
    calm_since: f64,
}

impl Group {
    fn is_crowd(&self) -> bool {
        self.members.len() > CROWD
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Groups {
    slots: Vec<Group>,
    free: Vec<u32>,
    /// The pair of every link of every group.
    #[serde(skip)]
    linked: FxHashSet<Pair>,
}

impl Groups {
    /// A group with no members, which waits for its first substep.
    fn create(&mut self, now: f64) -> u32 {
        let group = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Group::default());
            self.slots.len() as u32 - 1
        });
        (self[group].span, self[group].next_review) = ([now; 2], now);
        group
    }

    /// Empties a group's place, and returns what was there. Its links stay linked.
    fn take(&mut self, group: u32) -> Group {
        self.free.push(group);
        let version = self[group].version.wrapping_add(1);
        std::mem::replace(&mut self[group], Group { version, ..Group::default() })
    }

    /// Drops those of a group's links that are `unwanted`.
    fn unlink(&mut self, group: u32, mut unwanted: impl FnMut(&mut Link) -> bool) {
        let (links, mut index) = (&mut self.slots[group as usize].links, 0);
        while let Some(link) = links.get_mut(index) {
            if unwanted(link) {
                self.linked.remove(&links.swap_remove(index).pair);
            } else {
                index += 1;
            }
        }
    }

    /// The pairs that began overlapping, and are still being eased apart.
    pub fn easing(&self) -> FxHashSet<Pair> {
        let has_grace = |link: &&Link| link.closeness.as_ref().is_some_and(|closeness| closeness.grace > 0.0);
        let graced = self.slots.iter().flat_map(|group| &group.links).filter(has_grace).map(|link| link.pair);
        // A group that has yet to take its first substep hasn't measured them.
        let unmeasured =
            self.slots.iter().filter(|group| group.span[0] == group.span[1]).flat_map(|group| &group.forced);
        graced.chain(unmeasured.copied()).collect()
    }

    /// Restores what a snapshot leaves out.
    pub fn reindex(&mut self) {
        self.linked = self.slots.iter().flat_map(|group| &group.links).map(|link| link.pair).collect();
    }
}

impl Index<u32> for Groups {
    type Output = Group;

    #[inline]
    fn index(&self, group: u32) -> &Group {
        &self.slots[group as usize]
    }
}

impl IndexMut<u32> for Groups {
    #[inline]
    fn index_mut(&mut self, group: u32) -> &mut Group {
        &mut self.slots[group as usize]
    }
}
