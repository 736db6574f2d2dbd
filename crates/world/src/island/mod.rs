//! Islands: sets of bodies that contacts and joints connect.
//!
//! An island has its own clock. It proposes a substep, has the guard check that, and leaves its members' trajectories
//! for other bodies to be checked against. An impact cuts the substep short, and the rest is proposed again. An island
//! that sleeps keeps its contact pairs, and has no event in the queue.

mod energy;
mod footing;
mod grid;
mod membership;
mod pairs;
pub(crate) mod passes;
mod step_control;
mod update;

pub(crate) use energy::{Account, Audit};
pub(crate) use membership::{MemberIndex, Membership};
pub(crate) use step_control::{StepControl, StepDemands};
pub(crate) use update::{Update, grounds};

use crate::Vec3;
use crate::contact::{BodyCache, ContactPair, MaterialTable};
use crate::model::{Mechanism, Pair};
use crate::state::{DeferredImpact, Ledger, Phase, SupportPlane, View};
use crate::tuning::islands::LARGE_ISLAND;
use crate::union_find::UnionFind;
use carom_solver::Twist;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Island {
    /// Counts its substeps and its cuts. Its queued event names the version that it is for.
    pub version: u32,
    pub members: Vec<Member>,
    /// Every pair of colliders whose boxes overlap, and of which at least one is a member's. Two islands that are
    /// near each other both have the pairs between them.
    pub pairs: Vec<ContactPair>,
    /// The colliders of each of those.
    #[serde(skip)]
    pub paired: FxHashSet<Pair>,
    pub materials: MaterialTable,
    /// How many pairs have been added since they were last sorted.
    pub unsorted: usize,
    /// How many boxes have been moved since the pairs were last checked against them.
    pub moved_boxes: usize,
    /// The count of [detachments](Islands::detach) when it last dropped the pairs of detached bodies.
    purged_at: u32,
    /// The present substep's first and last time. They are equal while it waits for the next.
    pub span: [f64; 2],
    pub asleep: bool,
    /// Whether any member may have been idle for long enough to leave.
    pub has_idle_members: bool,
    /// How many times it has been cut since it last finished a substep.
    pub cuts: u32,
    /// Pairs that have touched since then, and are to be solved however they look.
    pub forced: BTreeSet<Pair>,
    /// Whether its joints are to be resolved as in an impact before its next substep.
    pub jolted: bool,
    pub impacts: Vec<DeferredImpact>,
    /// A moving kinematic body that bears some of its load.
    pub carrier: Option<u32>,
    /// When it is next split into its connected parts, and those that are calm put to sleep.
    pub next_split: f64,
    pub control: StepControl,
    pub account: Account,
    /// What the present substep does to the energy. The world's ledger gets it as that ends.
    pub entry: Ledger,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Member {
    pub body: u32,
    /// Whether the island has a pair for everything that the body's boxes overlap.
    pub boxed: bool,
    /// For how many substeps nothing has pressed on it but, perhaps, its support plane.
    pub idle: u8,
    pub support: Option<SupportPlane>,
    /// The normals of the static or kinematic faces that press on it.
    pub grounds: [Option<Vec3>; 2],
    /// The sum of its contacts' forces, each times its arm along it, in N m. It is above zero only where the body is
    /// pulled apart, as a link of a chain is.
    pub tension: f64,
    /// How far it has moved and turned against the carrier since `calm_since`.
    pub drift: Twist,
    pub calm_since: f64,
    /// Its velocities against the carrier at that time.
    pub calm_twist: Twist,
    /// How it last moved, if it is a ball that is alone on its footing.
    pub phase: Option<Phase>,
}

impl Island {
    /// Whether solving it again costs enough to be worth avoiding. It then takes in what is about to land on it without
    /// a bounce, and has its breaches repaired where they are.
    pub fn is_large(&self) -> bool {
        self.members.len() > LARGE_ISLAND + self.control.uncounted
    }

    /// Its members' mechanisms.
    pub fn mechanisms<'a>(&self, view: View<'a>) -> impl Iterator<Item = &'a Arc<Mechanism>> {
        let members = if view.model.joints.is_empty() { &[] } else { &self.members[..] };
        members.iter().filter_map(move |member| view.mechanism_led_by(member.body))
    }

    /// Unites the slots of each mechanism's members.
    pub fn unite_mechanisms(&self, view: View, sets: &mut UnionFind) {
        for mechanism in self.mechanisms(view) {
            let slots = || view.moving_links(mechanism).filter_map(|body| Some(view.state.body(body).index?.slot));
            slots().zip(slots().skip(1)).for_each(|(a, b)| sets.unite(a, b));
        }
    }

    /// Of the present substep, in seconds.
    pub fn length(&self) -> f64 {
        self.span[1] - self.span[0]
    }
}

/// What the passes over one island leave for each other. It means nothing between substeps.
#[derive(Default)]
pub(crate) struct IslandScratch {
    pub cache: BodyCache,
    /// One for each pair.
    pub notes: Vec<passes::PairNote>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Islands {
    slots: Vec<Island>,
    free: Vec<u32>,
    /// How many times a body has been detached.
    detachments: u32,
    /// By collider: that count just after its body was last detached.
    detached_at: Vec<u32>,
}

impl Islands {
    /// An island with no members, which waits for its first substep.
    pub fn create(&mut self, now: f64) -> u32 {
        let island = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Island::default());
            self.slots.len() as u32 - 1
        });
        (self[island].span, self[island].next_split, self[island].purged_at) = ([now; 2], now, self.detachments);
        island
    }

    /// Empties an island's place, and returns what was there.
    pub fn take(&mut self, island: u32) -> Island {
        self.free.push(island);
        let version = self[island].version.wrapping_add(1);
        std::mem::replace(&mut self[island], Island { version, ..Island::default() })
    }

    /// Each island that has members, with its number.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Island)> {
        (0..).zip(&self.slots).filter(|(_, island)| !island.members.is_empty())
    }
}

impl Index<u32> for Islands {
    type Output = Island;

    #[inline]
    fn index(&self, island: u32) -> &Island {
        &self.slots[island as usize]
    }
}

impl IndexMut<u32> for Islands {
    #[inline]
    fn index_mut(&mut self, island: u32) -> &mut Island {
        &mut self.slots[island as usize]
    }
}
