//! Making groups again from their bodies and the forces between them, for a snapshot that another engine wrote.

use super::link::Link;
use super::{Group, Member};
use crate::cast::Stage;
use crate::model::Pair;
use crate::{Impact, Vec3, World};
use carom_solver::Twist;
use rustc_hash::FxHashMap;

/// What the first collider of a pair does to the second over one patch, in world axes.
pub(crate) struct Load {
    pub pair: Pair,
    pub normal: Vec3,
    /// Each point, with its force along the normal.
    pub points: Vec<(Vec3, f64)>,
    pub friction: Vec3,
    pub torque: Vec3,
}

/// How near a body is to rest.
pub(crate) struct Calm {
    pub body: u32,
    pub resting: bool,
    pub since: f64,
    /// How far it has moved and turned since then.
    pub drift: Twist,
}

/// What is known of a group, whose bodies are in flight so far.
pub(crate) struct Remains {
    pub members: Vec<Calm>,
    pub loads: Vec<Load>,
}

impl Group {
    /// The impacts that wait for the end of its substep.
    pub fn unreported(&self) -> &[Impact] {
        &self.impacts
    }

    pub fn calms<'a>(&'a self, stage: Stage<'a>) -> impl Iterator<Item = Calm> {
        let calm = move |&Member { body, calm_since: since, drift, .. }| Calm {
            body,
            resting: stage.cast.body(body).resting,
            since,
            drift,
        };
        self.members.iter().map(calm)
    }

    /// Those of its last substep.
    pub fn loads(&self, stage: Stage) -> Vec<Load> {
        let mut loads = Vec::new();
        for link in self.links.iter().filter(|link| link.is_solved() && link.loaded) {
            for (contact, facet) in link.facets(stage, f64::INFINITY).into_iter().enumerate() {
                let (forces, pair, normal) = (link.forces(contact), link.pair, facet.normal);
                let points = facet.points.into_iter().zip(forces.normal).filter(|(_, force)| *force > 0.0).collect();
                loads.push(Load { pair, normal, points, friction: forces.friction, torque: forces.torque });
            }
        }
        loads
    }
}

impl Link {
    /// Gives each point's force to the nearest point of the contact that best faces the same way.
    fn bear(&mut self, stage: Stage, load: &Load) {
        let facets = self.facets(stage, f64::INFINITY);
        let facing = |contact: &usize| facets[*contact].normal.dot(&load.normal);
        let aside = |contact: &usize| {
            let gaps = facets[*contact].points.iter().flat_map(|own| load.points.iter().map(move |(at, _)| own - at));
            gaps.map(|gap| gap.norm_squared()).fold(f64::INFINITY, f64::min) * (1.0 + 100.0 * (1.0 - facing(contact)))
        };
        let alike = (0..facets.len()).filter(|contact| facing(contact) > 0.9);
        let Some(contact) = alike.min_by(|a, b| aside(a).total_cmp(&aside(b))) else { return };
        let (points, mut forces) = (&facets[contact].points, self.forces(contact));
        for (at, force) in &load.points {
            let apart = |point: &usize| (points[*point] - at).norm_squared();
            let nearest = (0..points.len()).min_by(|a, b| apart(a).total_cmp(&apart(b)));
            nearest.into_iter().for_each(|point| forces.normal[point] += force);
        }
        (forces.friction, forces.torque) = (forces.friction + load.friction, forces.torque + load.torque);
        self.set_forces(contact, forces);
        self.loaded = true;
    }
}

impl World {
    /// Makes the group and finds its contacts. Without their forces to start from, a deep pile would sag and shift.
    fn revive(&mut self, Remains { members, loads }: &Remains) -> u32 {
        let (now, group) = (self.cast.time, self.enlist(None, members[0].body));
        members[1..].iter().for_each(|member| _ = self.enlist(Some(group), member.body));
        for (slot, &Calm { body, resting, since, drift }) in members.iter().enumerate() {
            let member = &mut self.groups[group].members[slot];
            (member.calm_since, member.drift) = (since, drift);
            self.set_resting(body, resting);
            self.cover(group, slot, now);
        }
        self.survey_now(group);

        let (stage, links) = (Stage { model: &self.model, cast: &self.cast }, &mut self.groups[group].links);
        let mut solved: FxHashMap<Pair, &mut Link> =
            links.iter_mut().filter(|link| link.is_solved()).map(|link| (link.pair, link)).collect();
        for load in loads {
            solved.get_mut(&load.pair).into_iter().for_each(|link| link.bear(stage, load));
        }
        group
    }

    pub(crate) fn revive_awake(&mut self, remains: &Remains, unreported: Vec<Impact>) {
        let (group, now) = (self.revive(remains), self.cast.time);
        // A review needs what a substep shows, and would drop the impacts if it split the group.
        (self.groups[group].impacts, self.groups[group].next_review) = (unreported, now.next_up());
    }

    /// The bodies are left for [`Self::look_ahead`].
    pub(crate) fn revive_asleep(&mut self, remains: &Remains, carrier: Option<u32>) {
        let (group, cast) = (self.revive(remains), &self.cast);
        let belongs =
            |body: &u32| cast.body(*body).seat.map_or(cast.body(*body).course.is_driven(), |seat| seat.group == group);
        self.groups.unlink(group, |link| !link.bodies.iter().all(belongs));
        let entry = &mut self.groups[group];
        // The new version voids the substep that it was given.
        (entry.asleep, entry.carrier, entry.version) = (true, carrier, entry.version.wrapping_add(1));
        remains.members.iter().for_each(|member| self.put_to_sleep(member.body, carrier));
    }
}
