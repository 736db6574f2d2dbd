//! The part of a world that a step never changes. Copies of a world share it.

use crate::collider::{Collider, Nature};
use crate::material::Law;
use crate::rigid::{Rigid, grain};
use crate::{BodyId, Collides, Kind, Settings};
use std::borrow::Cow;
use std::sync::Arc;

/// Two colliders, in the order that [`Model::pair`] gives.
pub(crate) type Pair = [u32; 2];

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub settings: Settings,
    pub bodies: Vec<Rigid>,
    pub colliders: Vec<Collider>,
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

/// The lengths by which one pair's contact is judged, in metres. All follow from its tolerance.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Terms {
    /// The tolerance, or less if that would let one shape get a quarter of the way through the other.
    pub allowance: f64,
    /// The gap at which the pair bounces and rests: half the tolerance for two meshes, and otherwise zero.
    pub rest: f64,
}

impl Terms {
    /// A gap or an overlap too small to act on.
    #[inline]
    pub fn slop(&self) -> f64 {
        0.03 * self.allowance
    }

    /// A pair that is put in place closer than this is touching.
    pub fn rounding(&self) -> f64 {
        self.allowance * if self.rest > 0.0 { 1e-4 } else { 1e-7 }
    }

    /// The gap that the guard keeps.
    #[inline]
    pub fn floor(&self) -> f64 {
        self.allowance * if self.rest > 0.0 { 0.02 } else { -0.9 }
    }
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
        let (bodies, colliders, free_bodies, free_colliders) = Default::default();
        Self { settings, bodies, colliders, free_bodies, free_colliders, paired_names, pairings }
    }

    #[inline]
    pub fn body(&self, body: u32) -> &Rigid {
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
        self.body(body).traits.name.as_deref().map_or_else(|| format!("body{body}").into(), Cow::from)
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
        if meets { Relation::Solid } else { Relation::None }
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
        if skin.is_finite() { skin } else { grain(&a.geometry).min(grain(&b.geometry)) }
    }

    #[inline]
    pub fn terms(&self, pair: Pair) -> Terms {
        let ([a, b], tolerance) = (self.both(pair), self.tolerance(pair));
        match a.geometry.thickness().max(b.geometry.thickness()) {
            0.0 => Terms { allowance: tolerance, rest: 0.5 * tolerance },
            thickness => Terms { allowance: tolerance.min(0.25 * thickness), rest: 0.0 },
        }
    }

    /// The pair's coefficients. `speeds` gives those of approach and of slip, if they matter.
    #[inline]
    pub fn law(&self, pair: Pair, speeds: impl FnOnce() -> [f64; 2]) -> Law {
        let [a, b] = self.both(pair);
        let usual = a.law.mixed(&b.law, self.settings.bounce_threshold);
        let place = |(a, b): (u32, u32)| self.pairings.binary_search_by_key(&[a.min(b), a.max(b)], |each| each.0).ok();
        match a.paired.zip(b.paired).and_then(place) {
            Some(place) => self.settings.pairings[self.pairings[place].1].over(usual, speeds()),
            None => usual,
        }
    }
}
