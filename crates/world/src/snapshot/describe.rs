//! From a world to the lasting part of its snapshot.

use super::catalog::Catalog;
use super::format::{self, Doing};
use super::islands::{Load, loads};
use super::values::each;
use crate::island::{Island, Islands, Member};
use crate::model::{BodyDefinition, Model};
use crate::state::{Fate, Mode, Phase, View};
use crate::{Event, EventKind, Kind, Vec3, World};

pub(super) fn describe(world: &World) -> format::World {
    let view @ View { model, state } = world.view();
    let mut catalog = Catalog::default();
    let slots = (0..model.bodies.len() as u32).map(|body| format::Slot {
        generation: model.body(body).generation,
        body: describe_body(view, body, &mut catalog),
    });
    // In the order of their first bodies, since the islands' own numbers don't last.
    let firsts = state.bodies.iter().filter_map(|body| body.index.filter(|index| index.slot == 0));
    format::World {
        settings: (&model.settings).into(),
        slots: slots.collect(),
        shapes: catalog.shapes,
        free: model.free_bodies.clone(),
        time: state.time,
        impacts: state.journal.impacts,
        time_lost: state.journal.time_lost,
        stopped_at: state.journal.contact.as_ref().map(Into::into),
        piles: firsts.map(|index| describe_island(view, &world.islands, &world.islands[index.island])).collect(),
        passing: state.passing.iter().map(|pair| pair.map(|each| describe_collider(model, each))).collect(),
        began_touching: state.began_touching.iter().collect(),
        pending: state.journal.pending().filter_map(describe_pending).collect(),
        joints: super::joints::describe(view),
        free_joints: model.joints.free.clone(),
        excluded: model.joints.excluded.iter().copied().collect(),
    }
}

fn describe_pending(event: &Event) -> Option<format::Pending> {
    match event.kind {
        EventKind::Impact(impact) => Some(format::Pending::Impact((&impact).into())),
        EventKind::Exit { b, parts } => {
            Some(format::Pending::Exit { bodies: [event.a, b].map(|id| [id.index, id.generation]), parts })
        }
        _ => None,
    }
}

fn describe_body(view: View, body: u32, catalog: &mut Catalog) -> Option<format::Body> {
    let (doing, properties, instant) = (doing(view, body)?, view.model.body(body), view.instant(body));
    let BodyDefinition {
        name,
        kind,
        material,
        mass,
        inertia,
        center_of_mass,
        damping,
        gravity_scale,
        surface_velocity,
        skin,
        locked,
        collides,
        sensor,
        sink,
        layers,
        mask,
        stop_on_contact,
    } = BodyDefinition::clone(&properties.definition);
    let pose = instant.pose_at(view.state.time);
    let force = (view.state.body(body).acceleration - view.model.acceleration(body, Vec3::zeros())) * properties.mass;
    let keyframes = view.state.paths.get(&body).into_iter().flatten();
    Some(format::Body {
        shape: catalog.place(&properties.shape),
        name,
        kind: kind.into(),
        material: (&material).into(),
        mass,
        inertia: inertia.map(Into::into),
        center_of_mass: center_of_mass.map(Into::into),
        damping: (damping != [0.0; 2]).then_some(damping),
        gravity_scale: (gravity_scale != 1.0).then_some(gravity_scale),
        surface_velocity: properties.is_belt.then_some(surface_velocity.into()),
        path: keyframes.map(|(time, pose)| (*time, pose.position.into(), pose.rotation.coords.into())).collect(),
        skin,
        lock: locked,
        collides: collides.into(),
        sensor,
        sink: sink.map(Into::into),
        layers,
        mask,
        stop_on_contact,
        position: pose.position.into(),
        rotation: pose.rotation.coords.into(),
        velocity: instant.velocity.into(),
        angular_velocity: instant.spin.into(),
        force: force.into(),
        torque: view.state.torques.get(&body).copied().unwrap_or_default().into(),
        doing,
        new: view.state.body(body).is_newcomer(),
    })
}

/// `None` if the body has been removed.
fn doing(view: View, body: u32) -> Option<Doing> {
    Some(match view.trajectory(body).mode {
        Mode::Out(Fate::Removed) => return None,
        Mode::Out(Fate::Pocketed) => Doing::Sunk { sink: format::Sink::Pocket },
        Mode::Out(Fate::OffTable) => Doing::Sunk { sink: format::Sink::OffTable },
        Mode::Driven { .. } if view.model.body(body).definition.kind == Kind::Dynamic => Doing::Frozen,
        Mode::Driven { ends } if ends.is_finite() => Doing::Steered { until: ends },
        Mode::Rolling(rolling) => Doing::OnPlane {
            plane: describe_collider(view.model, rolling.support.plane),
            sliding: rolling.phase == Phase::Sliding,
        },
        _ => Doing::Free,
    })
}

fn describe_collider(model: &Model, collider: u32) -> format::Collider {
    [model.collider(collider).body, model.collider(collider).leaf]
}

fn describe_island(view: View, islands: &Islands, island: &Island) -> format::Pile {
    let member = |&Member { body, calm_since, drift, .. }| format::Member {
        body,
        resting: view.state.body(body).resting,
        calm_since,
        drift: [drift.velocity.into(), drift.spin.into()],
    };
    let load = |Load { pair, normal, points, friction, torque }| format::Load {
        pair: pair.map(|each| describe_collider(view.model, each)),
        normal: normal.into(),
        points: points.into_iter().map(|(point, force)| (point.into(), force)).collect(),
        friction: friction.into(),
        torque: torque.into(),
    };
    format::Pile {
        members: island.members.iter().map(member).collect(),
        asleep: island.asleep,
        carrier: island.carrier.filter(|_| island.asleep),
        unreported: each(island.impacts.iter().map(|impact| &impact.0)),
        loads: loads(view, islands, island).into_iter().map(load).collect(),
    }
}
