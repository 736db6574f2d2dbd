//! Passes over an island's members and pairs, which a large island shares among threads.
//!
//! Whatever one thread does alone limits what a second can gain. So a pass leaves a note of a few bytes about each
//! pair, and the work that must be done in order reads only the notes.

use super::Member;
use crate::contact::ContactPair;
use crate::state::MotionState;
use crate::tuning::threads::{MEMBERS_PER_TASK, PREFETCH_AHEAD, SPARSEST_MEMBERS};
use carom_solver::prefetch;

/// What the parts of a pass find. How it is cut up depends on the threads, so the way of joining them mustn't matter.
pub(crate) trait Reduce: Default + Send {
    fn and(self, other: Self) -> Self;
}

impl Reduce for () {
    fn and(self, (): ()) {}
}

/// Whether any part says yes.
impl Reduce for bool {
    fn and(self, other: bool) -> bool {
        self || other
    }
}

/// The last body that any part names.
impl Reduce for Option<u32> {
    fn and(self, other: Self) -> Self {
        self.max(other)
    }
}

/// Visits two lists of one length piece by piece, each with its place counted from `first`. If there are several
/// threads, no piece is longer than `per_task`.
fn in_pieces<A: Send, B: Send, R: Reduce>(
    (a, b): (&mut [A], &mut [B]),
    first: usize,
    per_task: usize,
    visit: &(impl Fn(usize, &mut [A], &mut [B]) -> R + Sync),
) -> R {
    if a.len() <= per_task || rayon::current_num_threads() == 1 {
        return visit(first, a, b);
    }
    let half = a.len() / 2;
    let ((low_a, high_a), (low_b, high_b)) = (a.split_at_mut(half), b.split_at_mut(half));
    let (low, high) = rayon::join(
        || in_pieces((low_a, low_b), first, per_task, visit),
        || in_pieces((high_a, high_b), first + half, per_task, visit),
    );
    low.and(high)
}

/// Visits each slot from `first` on, in two lists that have something for each member.
pub(crate) fn each_slot<A: Send, B: Send, R: Reduce>(
    (a, b): (&mut [A], &mut [B]),
    first: usize,
    visit: impl Fn(usize, &mut A, &mut B, &mut R) + Sync,
) -> R {
    in_pieces((&mut a[first..], &mut b[first..]), first, MEMBERS_PER_TASK, &|first, a, b| {
        let mut found = R::default();
        (first..).zip(a).zip(b).for_each(|((slot, a), b)| visit(slot, a, b, &mut found));
        found
    })
}

/// Visits the state of each member, with its body's number and its slot, in no set order.
pub(crate) fn each_body<R: Reduce>(
    bodies: &mut [MotionState],
    (island, members): (u32, &[Member]),
    visit: impl Fn(u32, u32, &mut MotionState, &mut R) + Sync,
) -> R {
    // Threads can only be given runs of the world's bodies, which is wasteful unless a good share are members.
    let is_sparse = SPARSEST_MEMBERS * members.len() < bodies.len();
    if members.len() <= MEMBERS_PER_TASK || is_sparse || rayon::current_num_threads() == 1 {
        let mut found = R::default();
        for (slot, member) in (0..).zip(members) {
            visit(member.body, slot, &mut bodies[member.body as usize], &mut found);
        }
        return found;
    }
    let nothing = &mut vec![(); bodies.len()];
    each_slot((bodies, nothing), 0, |body, state, (), found| {
        if let Some(slot) = state.slot_in(island) {
            visit(body as u32, slot, state, found);
        }
    })
}

/// What the last pass over the pairs left about one of them.
#[derive(Clone, Copy, Default)]
pub(crate) struct PairNote {
    /// The pair's own.
    pub slots: [u32; 2],
    /// The number of its first constraint in the solver.
    pub constraint: u32,
    /// How many manifolds it gives the solver.
    pub manifolds: u8,
    pub first_points: u8,
    pub resists_turning: bool,
    /// Whether what follows the pass must look at the pair itself.
    pub marked: bool,
}

impl PairNote {
    #[inline]
    pub fn of(pair: &ContactPair) -> Self {
        Self {
            slots: pair.slots,
            manifolds: if pair.is_solved() { pair.manifold_count } else { 0 },
            first_points: pair.first_points,
            resists_turning: pair.resists_turning,
            ..Self::default()
        }
    }
}

/// The places of the pairs that are marked.
pub(crate) fn marked(notes: &[PairNote]) -> impl Iterator<Item = usize> {
    notes.iter().enumerate().filter(|(_, note)| note.marked).map(|(place, _)| place)
}

/// One pass over the pairs.
pub(crate) trait PairPass: Copy + Sync {
    type Found: Reduce;

    /// Prefetches what the visit to a pair will need, a few pairs ahead of it.
    fn prefetch(&self, pair: &ContactPair);

    /// Returns whether to mark the pair. `constraint` is from its last note.
    fn visit(&self, pair: &mut ContactPair, constraint: u32, found: &mut Self::Found) -> bool;
}

/// Visits every pair, and takes a note of it. More than `per_task` pairs are worth a second thread.
pub(crate) fn each_pair<P: PairPass>(
    (pairs, notes): (&mut [ContactPair], &mut Vec<PairNote>),
    per_task: usize,
    pass: P,
) -> P::Found {
    notes.resize(pairs.len(), PairNote::default());
    in_pieces((pairs, notes), 0, per_task, &|_, pairs, notes| {
        // With its own copy, the loop needn't read the pass again after each store.
        let (pass, mut found) = (pass, P::Found::default());
        for (index, note) in notes.iter_mut().enumerate() {
            pairs.get(index + 4 * PREFETCH_AHEAD).into_iter().for_each(prefetch);
            pairs.get(index + PREFETCH_AHEAD).into_iter().for_each(|pair| pass.prefetch(pair));
            let pair = &mut pairs[index];
            let marked = pass.visit(pair, note.constraint, &mut found);
            *note = PairNote { constraint: note.constraint, marked, ..PairNote::of(pair) };
        }
        found
    })
}
