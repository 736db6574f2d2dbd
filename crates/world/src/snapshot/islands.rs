//! Islands as the lasting part of a snapshot has them: their bodies, and the forces between those.

use crate::Vec3;
use crate::contact::ContactPair;
use crate::events::Predictor;
use crate::island::{Island, IslandScratch, Islands, Update};
use crate::model::Pair;
use crate::state::{DeferredImpact, View};
use crate::substep::put_to_sleep;
use crate::tuning::contacts::{ALIKE_NORMALS, NORMAL_PENALTY};
use crate::tuning::tolerances::MESH_REST_GAP;
use carom_solver::Twist;
use rustc_hash::{FxHashMap, FxHashSet};

/// What the first collider of a pair does to the second over one manifold, in world axes.
pub(super) struct Load {
    pub pair: Pair,
    pub normal: Vec3,
    /// Each point, with its force along the normal.
    pub points: Vec<(Vec3, f64)>,
    pub friction: Vec3,
    pub torque: Vec3,
}

/// A member, and how near it is to rest.
pub(super) struct SavedMember {
    pub body: u32,
    pub resting: bool,
    pub calm_since: f64,
    /// How far it has moved and turned since then.
    pub drift: Twist,
}

/// What is known of an island, whose bodies are in flight so far.
pub(super) struct SavedIsland {
    pub members: Vec<SavedMember>,
    pub loads: Vec<Load>,
}

/// The forces of an island's last substep.
pub(super) fn loads(view: View, islands: &Islands, island: &Island) -> Vec<Load> {
    let mut loads = Vec::new();
    for pair in islands.current_pairs(island).filter(|pair| pair.is_solved() && pair.loaded) {
        for (place, manifold) in pair.world_manifolds(view, f64::INFINITY).into_iter().enumerate() {
            let (forces, normal) = (pair.forces(place), manifold.normal);
            let points = manifold.points.into_iter().zip(forces.normal).filter(|(_, force)| *force > 0.0).collect();
            loads.push(Load {
                pair: pair.colliders,
                normal,
                points,
                friction: forces.friction.iter().sum(),
                torque: forces.torque,
            });
        }
    }
    loads
}

/// Gives each point's force to the nearest point of the manifold that best faces the same way.
fn apply_load(pair: &mut ContactPair, view: View, load: &Load) {
    let manifolds = pair.world_manifolds(view, f64::INFINITY);
    let facing = |place: &usize| manifolds[*place].normal.dot(&load.normal);
    let aside = |place: &usize| {
        let gaps = manifolds[*place].points.iter().flat_map(|own| load.points.iter().map(move |(at, _)| own - at));
        gaps.map(|gap| gap.norm_squared()).fold(f64::INFINITY, f64::min)
            * (1.0 + NORMAL_PENALTY * (1.0 - facing(place)))
    };
    let alike = (0..manifolds.len()).filter(|place| facing(place) > ALIKE_NORMALS);
    let Some(place) = alike.min_by(|a, b| aside(a).total_cmp(&aside(b))) else { return };
    let (points, mut forces) = (&manifolds[place].points, pair.forces(place));
    let total: f64 = load.points.iter().map(|(_, force)| force).sum();
    for (at, force) in load.points.iter().filter(|(_, force)| *force > 0.0) {
        let apart = |point: &usize| (points[*point] - at).norm_squared();
        let nearest = (0..points.len()).min_by(|a, b| apart(a).total_cmp(&apart(b)));
        if let Some(point) = nearest {
            forces.normal[point] += force;
            forces.friction[point] += load.friction * (force / total);
        }
    }
    forces.torque += load.torque;
    pair.set_forces(place, forces);
    pair.loaded = true;
}

impl SavedIsland {
    /// Makes the island and finds its contacts. Without their forces to start from, a deep pile would sag and shift.
    fn restore(&self, predictor: &mut Predictor) -> u32 {
        let index = predictor.membership().add_member(None, self.members[0].body);
        self.members[1..].iter().for_each(|member| _ = predictor.membership().add_member(Some(index), member.body));
        let Predictor { model, state, islands, broadphase, found, .. } = predictor;
        for (slot, &SavedMember { body, resting, calm_since, drift }) in self.members.iter().enumerate() {
            let member = &mut islands[index].members[slot];
            (member.calm_since, member.drift) = (calm_since, drift);
            state.set_resting(model, body, resting);
            islands.cover(state.view(model), (broadphase, found), (index, slot), state.time);
        }
        let (view, island) = (state.view(model), &mut islands[index]);
        let loaded: FxHashSet<Pair> = self.loads.iter().map(|load| load.pair).collect();
        // The gap that two meshes keep isn't stored, but it is the one that they are at.
        for pair in island.pairs.iter_mut().filter(|pair| pair.tolerances.keeps_gap()) {
            if loaded.contains(&pair.colliders)
                && let Some(found) = view.closest(pair.colliders, state.time, model.tolerance(pair.colliders))
            {
                pair.set_allowance(found.gap.distance / MESH_REST_GAP);
            }
        }
        Update { view, broadphase, index, island, scratch: &mut IslandScratch::default() }.at_instant();

        let mut solved: FxHashMap<Pair, &mut ContactPair> =
            island.pairs.iter_mut().filter(|pair| pair.is_solved()).map(|pair| (pair.colliders, pair)).collect();
        for load in &self.loads {
            solved.get_mut(&load.pair).into_iter().for_each(|pair| apply_load(pair, view, load));
        }
        index
    }

    pub fn restore_awake(&self, predictor: &mut Predictor, unreported: Vec<DeferredImpact>) {
        let index = self.restore(predictor);
        // A split needs what a substep shows, and would drop the impacts.
        let island = &mut predictor.islands[index];
        (island.impacts, island.next_split) = (unreported, predictor.state.time.next_up());
    }

    /// The bodies are left to look ahead once all have been restored.
    pub fn restore_asleep(&self, predictor: &mut Predictor, carrier: Option<u32>) {
        let index = self.restore(predictor);
        let Predictor { model, state, islands, .. } = predictor;
        let belongs =
            |&body: &u32| state.body(body).slot_in(index).is_some() || state.body(body).trajectory.is_driven();
        islands.remove_pairs(index, |pair| !pair.bodies.iter().all(belongs));
        let island = &mut islands[index];
        // The new version voids the substep that it was given.
        (island.asleep, island.carrier, island.version) = (true, carrier, island.version.wrapping_add(1));
        self.members.iter().for_each(|member| put_to_sleep(model, state, member.body, carrier));
    }
}
