//! The part of a world that a step never changes. Copies of a world share it.

mod body;
mod collider;
mod joint;
mod material;
mod mechanism;
mod motor;
mod properties;
mod settings;
mod shape;
mod tolerances;

pub(crate) use body::BodyDefinition;
pub use body::{Axis, Body, BodyId, Collides, Kind, Sink};
pub(crate) use collider::{Collider, Nature, POINT, point_motion};
pub(crate) use joint::JointOptions;
pub use joint::{Joint, JointId, JointKind};
pub(crate) use material::CombinedMaterial;
pub use material::{Material, Pairing};
pub(crate) use mechanism::{Attachments, JointProperties, Joints, Mechanism};
pub use motor::{Motor, Timetable};
pub use properties::check_inertia;
pub(crate) use properties::{BodyProperties, default_skin};
pub use settings::{Detection, Settings};
pub(crate) use shape::{Leaf, Own, Recipe};
pub use shape::{Part, Shape, ShapeKind, TileMap};
pub(crate) use tolerances::Tolerances;

use crate::Vec3;
use std::borrow::Cow;
use std::sync::Arc;

/// Two colliders, in the order that [`Model::pair`] gives.
pub(crate) type Pair = [u32; 2];

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub settings: Settings,
    pub bodies: Vec<BodyProperties>,
    pub colliders: Vec<Collider>,
    pub joints: Joints,
    /// Whether any body has ever been damped.
    pub has_damping: bool,
    pub free_bodies: Vec<u32>,
    pub free_colliders: Vec<u32>,
    /// The materials that pairings name, in order.
    pub paired_names: Vec<Arc<str>>,
    /// For the places of two of those, the lower first, their pairing's index. In order.
    pairings: Vec<([u32; 2], usize)>,
}

/// What two colliders are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    None,
    Solid,
    Sensing,
    Sinking,
}

impl Model {
    pub fn new(settings: Settings) -> Self {
        let mut paired_names: Vec<_> = settings.pairings.iter().flat_map(|pairing| pairing.materials.clone()).collect();
        paired_names.sort();
        paired_names.dedup();
        let place = |name: &Arc<str>| paired_names.partition_point(|other| other < name) as u32;
        let key = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let keys = settings.pairings.iter().map(|pairing| key(pairing.materials.each_ref().map(place)));
        let pairings = keys.zip(0..).collect::<std::collections::BTreeMap<_, _>>().into_iter().collect();
        let (bodies, colliders, joints, has_damping, free_bodies, free_colliders) = Default::default();
        Self { settings, bodies, colliders, joints, has_damping, free_bodies, free_colliders, paired_names, pairings }
    }

    #[inline]
    pub fn body(&self, body: u32) -> &BodyProperties {
        &self.bodies[body as usize]
    }

    #[inline]
    pub fn collider(&self, collider: u32) -> &Collider {
        &self.colliders[collider as usize]
    }

    #[inline]
    pub fn both(&self, [a, b]: Pair) -> [&Collider; 2] {
        [self.collider(a), self.collider(b)]
    }

    #[inline]
    pub fn bodies_of(&self, [a, b]: Pair) -> [u32; 2] {
        [self.collider(a).body, self.collider(b).body]
    }

    pub fn bodies_in_order(&self, pair: Pair) -> [u32; 2] {
        let [a, b] = self.bodies_of(pair);
        [a.min(b), a.max(b)]
    }

    #[inline]
    pub fn id(&self, body: u32) -> BodyId {
        BodyId { index: body, generation: self.body(body).generation }
    }

    pub fn name(&self, body: u32) -> Cow<'_, str> {
        self.body(body).definition.name.as_deref().map_or_else(|| format!("body{body}").into(), Cow::from)
    }

    /// Two colliders in the order that the narrowphase wants.
    #[inline]
    pub fn pair(&self, a: u32, b: u32) -> Pair {
        if (self.collider(a).rank, b) > (self.collider(b).rank, a) { [a, b] } else { [b, a] }
    }

    #[inline]
    pub fn relation(&self, pair: Pair) -> Relation {
        use Collides::{Active, Fixed, Never, Passive};
        let [a, b] = self.both(pair);
        let unmoving = a.kind == Kind::Static && b.kind == Kind::Static;
        if a.body == b.body || unmoving || a.mask & b.layers == 0 || b.mask & a.layers == 0 || b.rank == f64::INFINITY {
            return Relation::None;
        }
        let dynamic = [a, b].map(|each| each.kind == Kind::Dynamic);
        let meets = match (a.nature, b.nature) {
            (Nature::Sink, _) => return if dynamic[1] { Relation::Sinking } else { Relation::None },
            (_, Nature::Sink) => return if dynamic[0] { Relation::Sinking } else { Relation::None },
            (Nature::Sensor, _) | (_, Nature::Sensor) => return Relation::Sensing,
            _ if dynamic == [false; 2] => self.may_stop(pair),
            _ if dynamic != [true; 2] => true,
            _ => match (a.collides, b.collides) {
                (Never, _) | (_, Never) | (Fixed, Fixed) | (Passive, Passive) => false,
                (first, second) => matches!(first, Active | Fixed) || matches!(second, Active | Fixed),
            },
        };
        if meets && !self.joints.unpairs(a.body, b.body) { Relation::Solid } else { Relation::None }
    }

    /// Whether the world, or either body, is set to stop on contact.
    #[inline]
    pub fn may_stop(&self, pair: Pair) -> bool {
        self.settings.stop_at_contact || self.both(pair).iter().any(|collider| collider.stops)
    }

    /// The smaller skin of the pair's dynamic bodies, or with none, the smaller that they would have.
    #[inline]
    pub fn tolerance(&self, pair: Pair) -> f64 {
        let [a, b] = self.both(pair);
        let skin = self.body(a.body).skin.min(self.body(b.body).skin);
        if skin.is_finite() { skin } else { default_skin(&a.geometry).min(default_skin(&b.geometry)) }
    }

    /// Two meshes in lasting contact may have wider ones of their own.
    #[inline]
    pub fn tolerances(&self, pair: Pair) -> Tolerances {
        let [a, b] = self.both(pair);
        match a.geometry.thickness().max(b.geometry.thickness()) {
            0.0 => Tolerances::of_meshes(self.tolerance(pair).min(a.mesh_allowances[0]).min(b.mesh_allowances[0])),
            thickness => Tolerances::of_solid(self.tolerance(pair), thickness),
        }
    }

    /// The most that two meshes may have once they are at rest.
    pub fn resting_allowance(&self, pair: Pair) -> f64 {
        let [a, b] = self.both(pair);
        a.mesh_allowances[1].min(b.mesh_allowances[1])
    }

    /// A body's boxes are grown by this, so that two overlap before their shapes reach the gap at which they bounce.
    #[inline]
    pub fn box_margin(&self, body: u32) -> f64 {
        Some(self.body(body).skin).filter(|skin| skin.is_finite()).unwrap_or(0.0)
    }

    pub fn gravity_on(&self, body: u32) -> Vec3 {
        self.settings.gravity * self.body(body).definition.gravity_scale
    }

    /// What gravity and a force in newtons do to a body, along the axes on which it is free.
    pub fn acceleration(&self, body: u32, force: Vec3) -> Vec3 {
        let (inverse, gravity) = (self.body(body).inverse_mass, self.gravity_on(body));
        Vec3::from_fn(|i, _| if inverse[i] > 0.0 { gravity[i] + force[i] * inverse[i] } else { 0.0 })
    }

    /// Gives a body and its colliders their numbers, using again those that removals have freed.
    pub fn insert(&mut self, mut properties: BodyProperties) -> u32 {
        let index = self.free_bodies.pop().unwrap_or(self.bodies.len() as u32);
        self.has_damping |= properties.is_damped;
        if let Some(alike) = self.bodies.last().filter(|last| last.definition == properties.definition) {
            properties.definition = Arc::clone(&alike.definition);
        }
        for leaf in 0..properties.shape.leaves().len() {
            let collider = Collider::new(index, &properties, leaf, &self.paired_names);
            properties.colliders.push(self.free_colliders.pop().unwrap_or(self.colliders.len() as u32));
            match self.colliders.get_mut(properties.colliders[leaf] as usize) {
                Some(place) => *place = collider,
                None => self.colliders.push(collider),
            }
        }
        match self.bodies.get_mut(index as usize) {
            Some(place) => *place = BodyProperties { generation: place.generation, ..properties },
            None => self.bodies.push(properties),
        }
        index
    }

    /// Frees the numbers of a body and of its colliders. `vacant` takes its place.
    pub fn remove(&mut self, body: u32, vacant: BodyProperties) {
        let generation = self.body(body).generation.wrapping_add(1);
        let old = std::mem::replace(&mut self.bodies[body as usize], BodyProperties { generation, ..vacant });
        for &collider in &old.colliders {
            // It still names the body, whose version voids the events that were queued for it.
            self.colliders[collider as usize] = Collider { body, ..Collider::vacant() };
        }
        for [a, b] in Vec::from_iter(self.joints.excluded.iter().copied().filter(|pair| pair.contains(&body))) {
            self.joints.exclude(a, b, false);
        }
        self.free_colliders.extend(old.colliders);
        self.free_bodies.push(body);
    }

    /// The pair's combined material. `speeds` gives those of approach and of slip, if they matter.
    #[inline]
    pub fn material(&self, pair: Pair, speeds: impl FnOnce() -> [f64; 2]) -> CombinedMaterial {
        let [a, b] = self.both(pair);
        let usual = a.material.mixed(&b.material, self.settings.bounce_threshold);
        let place = |(a, b): (u32, u32)| self.pairings.binary_search_by_key(&[a.min(b), a.max(b)], |each| each.0).ok();
        match a.paired.zip(b.paired).and_then(place) {
            Some(place) => self.settings.pairings[self.pairings[place].1].over(usual, speeds()),
            None => usual,
        }
    }
}
