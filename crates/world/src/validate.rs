//! The invariants that hold between steps. Debug builds check them after each one.

use crate::contact::{ContactPair, PairKind};
use crate::events::is_valid;
use crate::island::{Island, Islands};
use crate::model::Relation;
use crate::queue::{EventQueue, Task};
use crate::state::{IslandIndex, Mode, View};
use crate::{Aabb, Kind};
use carom_broadphase::SweepAndPrune;
use rustc_hash::FxHashSet;

/// Panics with the invariant that is broken, if one is.
pub(crate) fn validate(view: View, islands: &Islands, queue: &EventQueue, broadphase: &SweepAndPrune) {
    validate_bodies(view, islands);
    validate_queue(view, islands, queue);
    for (index, island) in islands.iter() {
        validate_island(view, index, island);
    }
    validate_ties(view);
    validate_pairs(view, islands, broadphase);
    broadphase.validate();
    validate_broadphase(view, broadphase);
}

fn validate_bodies(view: View, islands: &Islands) {
    let state = view.state;
    assert_eq!(state.bodies.len(), view.model.bodies.len(), "every body of the model has a state");
    assert_eq!(
        state.moving as usize,
        state.bodies.iter().filter(|body| !body.resting).count(),
        "the count of moving bodies"
    );
    for (body, own) in (0..).zip(&state.bodies) {
        let is_member = matches!(own.trajectory.mode, Mode::Solved { .. } | Mode::Asleep { .. });
        assert_eq!(own.index.is_some(), is_member, "body {body} is in an island just when it is solved or asleep");
        if let Some(IslandIndex { island, slot }) = own.index {
            assert_eq!(islands[island].members[slot as usize].body, body, "body {body} is where its index says");
        }
        if own.trajectory.is_in_play() {
            assert!(own.trajectory.motion.start <= state.time, "body {body}'s trajectory has begun");
            assert!(own.until >= state.time, "body {body} has been checked up to now");
        }
    }
    for pair in state.passing.iter() {
        let in_play = view.model.bodies_of(pair).iter().all(|&body| view.trajectory(body).is_in_play());
        assert!(in_play, "the passing pair {pair:?} is in play");
    }
}

/// What has no closed form is in an island, and a joint's bodies are in the same one.
fn validate_ties(view: View) {
    if !view.state.untied.is_empty() || !view.state.newcomers.is_empty() {
        return;
    }
    let moves = |&body: &u32| view.trajectory(body).is_in_play() && !view.trajectory(body).is_driven();
    let island = |body: u32| view.state.body(body).index.map(|index| index.island);
    for body in (0..view.state.bodies.len() as u32).filter(moves) {
        assert!(!view.is_tied(body) || island(body).is_some(), "body {body} is tied, and so is in an island");
        for (index, joint) in view.model.whole_joints(body) {
            let is_listed = view.model.body(body).mechanism().is_some_and(|it| it.joints.binary_search(&index).is_ok());
            assert!(is_listed, "joint {index} is in its bodies' mechanism");
            let is_together =
                joint.bodies.into_iter().flatten().filter(moves).all(|other| island(other) == island(body));
            assert!(is_together, "joint {index} is within one island");
        }
    }
}

/// Nothing is overdue, and whatever has an end in time has an event for it.
fn validate_queue(view: View, islands: &Islands, queue: &EventQueue) {
    let mut queued = FxHashSet::default();
    for event in queue.iter().filter(|event| is_valid(view, islands, event)) {
        assert!(event.time >= view.state.time, "{event:?} isn't overdue");
        queued.insert((event.task as u8, event.about[0], event.time.to_bits()));
    }
    for (index, island) in islands.iter() {
        let is_queued = queued.contains(&(Task::Substep as u8, index, island.span[1].to_bits()));
        assert_eq!(is_queued, !island.asleep, "island {index} has a substep queued just when it is awake");
    }
    for (body, own) in (0..).zip(&view.state.bodies) {
        if own.trajectory.is_in_play() && !own.trajectory.is_solved() && own.until.is_finite() && !own.is_newcomer() {
            assert!(queued.contains(&(Task::Renew as u8, body, own.until.to_bits())), "body {body} is to be renewed");
            let spins_on = own.trajectory.tumbles_at();
            let is_queued = queued.contains(&(Task::Tumble as u8, body, spins_on.to_bits()));
            assert!(is_queued || spins_on.is_infinite() || own.until == view.state.time, "body {body} is to tumble on");
        }
    }
}

fn validate_island(view: View, index: u32, island: &Island) {
    let [from, until] = island.span;
    assert!(island.asleep || (from..=until).contains(&view.state.time), "island {index}'s substep spans the present");
    for (slot, member) in (0..).zip(&island.members) {
        let own = view.state.body(member.body);
        assert_eq!(own.index, Some(IslandIndex { island: index, slot }), "a member knows its place");
        assert_eq!(view.model.body(member.body).definition.kind, Kind::Dynamic, "a member is dynamic");
        match own.trajectory.mode {
            Mode::Solved { ends, .. } => assert!(!island.asleep && ends == until, "a member keeps its island's clock"),
            _ => assert!(island.asleep, "a member sleeps only with its island"),
        }
    }
}

/// Each pair is sound and is indexed, and no overlap of an awake member's boxes lacks its pair.
fn validate_pairs(view: View, islands: &Islands, broadphase: &SweepAndPrune) {
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    for (index, island) in islands.iter() {
        for pair in islands.current_pairs(island) {
            assert!(
                seen.insert((index, pair.colliders)) && islands.has_pair(index, pair.colliders),
                "a pair is indexed, and only once"
            );
            validate_pair(view, index, pair);
        }
    }
    let members = islands.iter().filter(|(_, island)| !island.asleep).flat_map(|(_, island)| &island.members);
    for &own in members.filter(|member| member.boxed).flat_map(|member| &view.model.body(member.body).colliders) {
        broadphase.overlapping(broadphase.bounds(own), &mut found);
        for &other in &found {
            let (colliders, theirs) = (view.model.pair(own, other), view.state.body(view.model.collider(other).body));
            // A body that has just joined an island, or been put in place, is paired when its boxes are next renewed.
            let is_pending = theirs.is_newcomer()
                || theirs.index.is_some_and(|index| !islands[index.island].members[index.slot as usize].boxed);
            let is_needed = view.model.relation(colliders) != Relation::None && !is_pending;
            let index = view.state.body(view.model.collider(own).body).index;
            let is_paired = index.is_some_and(|index| seen.contains(&(index.island, colliders)));
            assert!(!is_needed || is_paired, "the overlapping boxes {colliders:?} have a contact pair");
        }
    }
}

fn validate_pair(view: View, island: u32, pair: &ContactPair) {
    let [a, b] = pair.colliders;
    assert_eq!(pair.colliders, view.model.pair(a, b), "a pair is in the narrowphase's order");
    assert_eq!(pair.bodies, view.model.bodies_of(pair.colliders), "a pair names its colliders' bodies");
    assert!(pair.bodies.iter().any(|&body| view.state.body(body).slot_in(island).is_some()), "a pair has a member");
    assert!(pair.bodies.iter().all(|&body| view.trajectory(body).is_in_play()), "a pair's bodies are in play");
    assert!(!pair.gap_bound.is_nan() && pair.travel >= 0.0, "a pair's bounds are numbers");
    if pair.kind != PairKind::Balls {
        assert_eq!(usize::from(pair.manifold_count), pair.manifolds().len(), "a pair counts its manifolds");
    }
    for manifold in 0..pair.manifold_count {
        assert!((1..=4).contains(&pair.points(manifold)), "a manifold has one to four points");
    }
}

/// Just the colliders that are in play have boxes, and each box holds its collider.
fn validate_broadphase(view: View, broadphase: &SweepAndPrune) {
    let now = view.state.time;
    for (body, properties) in (0..).zip(&view.model.bodies) {
        let trajectory = view.trajectory(body);
        for &collider in &properties.colliders {
            let bounds = broadphase.bounds(collider);
            if !trajectory.is_in_play() {
                assert_eq!(*bounds, Aabb::EMPTY, "collider {collider} is out of play, and has no box");
            } else if view.model.collider(collider).geometry.plane().is_none() {
                // A turned box is bounded differently at each time, but its middle is always inside.
                let middle =
                    view.pose(collider, now).to_world(view.model.collider(collider).geometry.bounds().center());
                let is_held = bounds.grown(f64::EPSILON.sqrt() * middle.amax()).contains(&Aabb::of([middle]));
                assert!(is_held, "collider {collider} is in its box");
            }
        }
    }
}
