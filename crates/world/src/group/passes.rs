//! Passes over a group's members and links, which a crowd shares among threads.
//!
//! Whatever one thread does alone limits what a second can gain. So a pass leaves a few bytes about each link or
//! member, and the work that must be done in order reads only those.

use super::Member;
use super::link::Link;
use crate::cast::Live;
use carom_solver::prefetch;

/// Up to this many members are not worth a second thread.
pub(super) const MEMBERS_A_THREAD: usize = 300;

/// What the parts of a pass find. How it is cut up depends on the threads, so the way of joining them mustn't matter.
pub(super) trait Finding: Default + Send {
    fn and(self, other: Self) -> Self;
}

impl Finding for () {
    fn and(self, (): ()) {}
}

/// Whether any part says yes.
impl Finding for bool {
    fn and(self, other: bool) -> bool {
        self || other
    }
}

/// The last body that any part names.
impl Finding for Option<u32> {
    fn and(self, other: Self) -> Self {
        self.max(other)
    }
}

/// Visits two lists of one length piece by piece, each with its place counted from `first`. If there are several
/// threads, no piece is longer than `grain`.
fn in_pieces<A: Send, B: Send, F: Finding>(
    (a, b): (&mut [A], &mut [B]),
    first: usize,
    grain: usize,
    visit: &(impl Fn(usize, &mut [A], &mut [B]) -> F + Sync),
) -> F {
    if a.len() <= grain || rayon::current_num_threads() == 1 {
        return visit(first, a, b);
    }
    let half = a.len() / 2;
    let ((low_a, high_a), (low_b, high_b)) = (a.split_at_mut(half), b.split_at_mut(half));
    let (low, high) = rayon::join(
        || in_pieces((low_a, low_b), first, grain, visit),
        || in_pieces((high_a, high_b), first + half, grain, visit),
    );
    low.and(high)
}

/// Visits each slot from `first` on, in two lists that have something for each member.
pub(super) fn each_slot<A: Send, B: Send, F: Finding>(
    (a, b): (&mut [A], &mut [B]),
    first: usize,
    visit: impl Fn(usize, &mut A, &mut B, &mut F) + Sync,
) -> F {
    in_pieces((&mut a[first..], &mut b[first..]), first, MEMBERS_A_THREAD, &|first, a, b| {
        let mut found = F::default();
        (first..).zip(a).zip(b).for_each(|((slot, a), b)| visit(slot, a, b, &mut found));
        found
    })
}

/// Visits the body of each member, with its number and its slot, in no set order.
pub(super) fn each_body<F: Finding>(
    bodies: &mut [Live],
    (group, members): (u32, &[Member]),
    visit: impl Fn(u32, u32, &mut Live, &mut F) + Sync,
) -> F {
    // Threads can only be given runs of the world's bodies, which is wasteful unless a good share are members.
    if members.len() <= MEMBERS_A_THREAD || 4 * members.len() < bodies.len() || rayon::current_num_threads() == 1 {
        let mut found = F::default();
        for (slot, member) in (0..).zip(members) {
            visit(member.body, slot, &mut bodies[member.body as usize], &mut found);
        }
        return found;
    }
    let nothing = &mut vec![(); bodies.len()];
    each_slot((bodies, nothing), 0, |body, live, (), found| {
        if let Some(seat) = live.seat.filter(|seat| seat.group == group) {
            visit(body as u32, seat.slot, live, found);
        }
    })
}

/// What the last pass over the links left about one of them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Note {
    /// The link's own.
    pub slots: [u32; 2],
    /// Its first contact's number in the solver.
    pub coupling: u32,
    /// How many contacts it gives the solver, and how many points the first has.
    pub contacts: u8,
    pub first_points: u8,
    pub resists_turning: bool,
    /// Whether what follows the pass must look at the link itself.
    pub marked: bool,
}

/// The places of the links that are marked.
pub(super) fn marked(notes: &[Note]) -> impl Iterator<Item = usize> {
    notes.iter().enumerate().filter(|(_, note)| note.marked).map(|(place, _)| place)
}

/// One pass over the links.
pub(super) trait Pass: Copy + Sync {
    type Found: Finding;

    /// Prefetches what the visit to a link will need, a few links ahead of it.
    fn expect(&self, link: &Link);

    /// Returns whether to mark the link. `coupling` is from its last note.
    fn visit(&self, link: &mut Link, coupling: u32, found: &mut Self::Found) -> bool;
}

/// Visits every link, and takes a note of it. More than `grain` links are worth a second thread.
pub(super) fn each_link<P: Pass>((links, notes): (&mut [Link], &mut Vec<Note>), grain: usize, pass: P) -> P::Found {
    const AHEAD: usize = 6;
    notes.resize(links.len(), Note::default());
    in_pieces((links, notes), 0, grain, &|_, links, notes| {
        // With its own copy, the loop needn't read the pass again after each store.
        let (pass, mut found) = (pass, P::Found::default());
        for (index, note) in notes.iter_mut().enumerate() {
            links.get(index + 4 * AHEAD).into_iter().for_each(prefetch);
            links.get(index + AHEAD).into_iter().for_each(|link| pass.expect(link));
            let link = &mut links[index];
            let marked = pass.visit(link, note.coupling, &mut found);
            *note = Note { coupling: note.coupling, marked, ..link.note() };
        }
        found
    })
}

impl Link {
    #[inline]
    pub fn note(&self) -> Note {
        Note {
            slots: self.slots,
            contacts: if self.is_solved() { self.contacts } else { 0 },
            first_points: self.first_points,
            resists_turning: self.resists_turning,
            ..Note::default()
        }
    }
}
