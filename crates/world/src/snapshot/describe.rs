//! From a world to the lasting part of its snapshot.

use super::catalog::Catalog;
use super::format::{self, Doing};
use super::values::each;
use crate::body::Traits;
use crate::course::Regime;
use crate::group::{Calm, Load};
use crate::rolling::Phase;
use crate::{Kind, Vec3, World};
use std::collections::BTreeMap;

impl World {
    pub(super) fn describe(&self) -> format::World {
        let (mut catalog, torques) = (Catalog::default(), self.ledger.torques.iter().copied().collect());
        let slots = (0..self.model.bodies.len() as u32).map(|body| format::Slot {
            generation: self.model.body(body).generation,
            body: self.describe_body(body, &mut catalog, &torques),
        });
        format::World {
            settings: (&self.model.settings).into(),
            slots: slots.collect(),
            shapes: catalog.shapes,
            free: self.model.free_bodies.clone(),
            time: self.cast.time,
            impacts: self.ledger.impacts,
            time_lost: self.ledger.time_lost,
            stopped_at: self.ledger.contact.as_ref().map(Into::into),
            piles: self.describe_piles(),
            passing: self.cast.passing.iter().map(|pair| pair.map(|each| self.describe_collider(each))).collect(),
            began_touching: self.cast.began_touching.iter().copied().collect(),
        }
    }

    fn describe_body(&self, body: u32, catalog: &mut Catalog, torques: &BTreeMap<u32, Vec3>) -> Option<format::Body> {
        let (doing, rigid, instant) = (self.doing(body)?, self.model.body(body), self.stage().instant(body));
        let Traits { name, kind, material, mass, skin, locked, collides, sensor, sink, layers, mask, stop_on_contact } =
            Traits::clone(&rigid.traits);
        let pose = instant.pose_at(self.cast.time);
        let force = (self.cast.body(body).acceleration - self.acceleration(body, Vec3::zeros())) * rigid.mass;
        Some(format::Body {
            shape: catalog.place(&rigid.shape),
            name,
            kind: kind.into(),
            material: (&material).into(),
            mass,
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
            torque: torques.get(&body).copied().unwrap_or_default().into(),
            doing,
            new: self.is_newcomer(body),
        })
    }

    /// `None` if the body has been removed.
    fn doing(&self, body: u32) -> Option<Doing> {
        Some(match self.stage().course(body).regime {
            Regime::Out(sink) => Doing::Sunk { sink: sink?.into() },
            Regime::Driven { .. } if self.model.body(body).traits.kind == Kind::Dynamic => Doing::Frozen,
            Regime::Driven { ends } if ends.is_finite() => Doing::Steered { until: ends },
            Regime::Rolling(rolling) => Doing::OnPlane {
                plane: self.describe_collider(rolling.footing.plane),
                sliding: rolling.phase == Phase::Sliding,
            },
            _ => Doing::Free,
        })
    }

    fn describe_collider(&self, collider: u32) -> format::Collider {
        [self.model.collider(collider).body, self.model.collider(collider).leaf]
    }

    fn describe_load(&self, Load { pair, normal, points, friction, torque }: Load) -> format::Load {
        format::Load {
            pair: pair.map(|each| self.describe_collider(each)),
            normal: normal.into(),
            points: points.into_iter().map(|(point, force)| (point.into(), force)).collect(),
            friction: friction.into(),
            torque: torque.into(),
        }
    }

    fn describe_piles(&self) -> Vec<format::Pile> {
        let firsts = self.cast.bodies.iter().filter_map(|live| Some((live.seat.filter(|seat| seat.slot == 0)?, live)));
        let member = |Calm { body, resting, since, drift }| format::Member {
            body,
            resting,
            calm_since: since,
            drift: [drift.velocity.into(), drift.spin.into()],
        };
        let piles = firsts.map(|(seat, live)| {
            let (group, stage) = (&self.groups[seat.group], self.stage());
            let sleep = if let Regime::Asleep { carrier } = live.course.regime { Some(carrier) } else { None };
            format::Pile {
                members: group.calms(stage).map(member).collect(),
                asleep: sleep.is_some(),
                carrier: sleep.flatten(),
                unreported: each(group.unreported()),
                loads: group.loads(stage).into_iter().map(|load| self.describe_load(load)).collect(),
            }
        });
        piles.collect()
    }
}
