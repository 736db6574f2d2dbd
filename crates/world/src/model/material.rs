//! Materials, and how two of them combine.

use crate::Error;
use crate::error::{not_negative, positive, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What a body is made of.
///
/// A pair's friction is the geometric mean of the two. Its restitution, rolling friction and spinning friction are
/// the larger. A [`Pairing`] overrides that for two named materials.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Material {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) density: f64,
    pub(crate) friction: f64,
    pub(crate) restitution: f64,
    pub(crate) rolling_friction: f64,
    pub(crate) spinning_friction: f64,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: None,
            density: 1000.0,
            friction: 0.5,
            restitution: 0.0,
            rolling_friction: 0.0,
            spinning_friction: 0.0,
        }
    }
}

impl Material {
    /// The default material, under a name that a [`Pairing`] can refer to.
    pub fn named(name: impl Into<Arc<str>>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// In kg/m³. 1000 by default.
    pub fn density(self, density: f64) -> Self {
        Self { density, ..self }
    }

    /// Coulomb's coefficient. 0.5 by default.
    pub fn friction(self, friction: f64) -> Self {
        Self { friction, ..self }
    }

    /// The rebound speed over the approach speed, from 0 (the default) to 1.
    pub fn restitution(self, restitution: f64) -> Self {
        Self { restitution, ..self }
    }

    /// A ball that rolls on a level plane slows by this times gravity. 0 by default.
    pub fn rolling_friction(self, rolling_friction: f64) -> Self {
        Self { rolling_friction, ..self }
    }

    /// In metres: the torque about the normal for each newton of normal force. 0 by default.
    pub fn spinning_friction(self, spinning_friction: f64) -> Self {
        Self { spinning_friction, ..self }
    }

    /// The name given to [`Material::named`].
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Checks that every number is in its range, as adding a body does.
    pub fn check(&self) -> Result<(), Error> {
        positive("density", self.density)?;
        CombinedMaterial::of(self).check()
    }
}

/// How two named materials meet. What it leaves unsaid is combined from the materials as usual.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Pairing {
    pub(crate) materials: [Arc<str>; 2],
    pub(crate) friction: Option<f64>,
    pub(crate) restitution: Option<f64>,
    pub(crate) rolling_friction: Option<f64>,
    pub(crate) spinning_friction: Option<f64>,
    pub(crate) bounce_threshold: Option<f64>,
    pub(crate) slow_friction: Option<[f64; 2]>,
    pub(crate) restitution_by_speed: Vec<[f64; 2]>,
}

impl Pairing {
    /// A pairing of the materials with these names, in either order.
    pub fn new(a: impl Into<Arc<str>>, b: impl Into<Arc<str>>) -> Self {
        let (friction, restitution, rolling_friction, spinning_friction, bounce_threshold, slow_friction) =
            Default::default();
        Self {
            materials: [a.into(), b.into()],
            friction,
            restitution,
            rolling_friction,
            spinning_friction,
            bounce_threshold,
            slow_friction,
            restitution_by_speed: Vec::new(),
        }
    }

    /// See [`Material::friction`].
    pub fn friction(self, friction: f64) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// See [`Material::restitution`].
    pub fn restitution(self, restitution: f64) -> Self {
        Self { restitution: Some(restitution), ..self }
    }

    /// See [`Material::rolling_friction`].
    pub fn rolling_friction(self, rolling_friction: f64) -> Self {
        Self { rolling_friction: Some(rolling_friction), ..self }
    }

    /// See [`Material::spinning_friction`].
    pub fn spinning_friction(self, spinning_friction: f64) -> Self {
        Self { spinning_friction: Some(spinning_friction), ..self }
    }

    /// In m/s: a slower impact doesn't bounce, and a ball that is knocked off a plane more slowly stays on it.
    pub fn bounce_threshold(self, speed: f64) -> Self {
        Self { bounce_threshold: Some(speed), ..self }
    }

    /// Adds `extra * exp(-decay * slip)` to the friction, for a slip speed in m/s and a `decay` in s/m.
    pub fn slow_friction(self, extra: f64, decay: f64) -> Self {
        Self { slow_friction: Some([extra, decay]), ..self }
    }

    /// Makes restitution follow straight lines through `[approach speed in m/s, restitution]`, in order of speed.
    /// It is level beyond the first and the last.
    pub fn restitution_by_speed(self, points: impl Into<Vec<[f64; 2]>>) -> Self {
        Self { restitution_by_speed: points.into(), ..self }
    }

    /// Checks that every number is in its range, as making a world does.
    pub fn check(&self) -> Result<(), Error> {
        self.slow_friction.iter().flatten().try_for_each(|&value| not_negative("slow_friction", value).map(drop))?;
        let mut slower = -1.0;
        for &[speed, restitution] in &self.restitution_by_speed {
            slower = require(not_negative("a speed", speed)? > slower, "each speed", "above the one before", speed)?;
            CombinedMaterial { restitution, ..CombinedMaterial::default() }.check()?;
        }
        self.over(CombinedMaterial::default(), [0.0; 2]).check()
    }

    /// What this makes of the usual combination, at these speeds of approach and slip.
    pub(crate) fn over(&self, usual: CombinedMaterial, [approach, slip]: [f64; 2]) -> CombinedMaterial {
        let points = &self.restitution_by_speed;
        let faster = points.partition_point(|&[speed, _]| speed <= approach);
        let by_speed = match (faster.checked_sub(1).map(|slower| points[slower]), points.get(faster)) {
            (Some([from, low]), Some([to, high])) => Some(low + (high - low) * (approach - from) / (to - from)),
            (Some([_, level]), None) | (None, Some(&[_, level])) => Some(level),
            (None, None) => None,
        };
        let extra = self.slow_friction.map_or(0.0, |[extra, decay]| extra * libm::exp(-decay * slip));
        CombinedMaterial {
            friction: self.friction.unwrap_or(usual.friction) + extra,
            restitution: by_speed.or(self.restitution).unwrap_or(usual.restitution),
            rolling_friction: self.rolling_friction.unwrap_or(usual.rolling_friction),
            spinning_friction: self.spinning_friction.unwrap_or(usual.spinning_friction),
            bounce_threshold: self.bounce_threshold.unwrap_or(usual.bounce_threshold),
        }
    }
}

/// The coefficients of one contact, combined from its two materials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CombinedMaterial {
    pub friction: f64,
    pub restitution: f64,
    pub rolling_friction: f64,
    pub spinning_friction: f64,
    pub bounce_threshold: f64,
}

impl CombinedMaterial {
    pub fn of(&Material { friction, restitution, rolling_friction, spinning_friction, .. }: &Material) -> Self {
        Self { friction, restitution, rolling_friction, spinning_friction, bounce_threshold: 0.0 }
    }

    #[inline]
    pub fn mixed(&self, other: &CombinedMaterial, bounce_threshold: f64) -> Self {
        Self {
            friction: if self.friction == other.friction {
                self.friction
            } else {
                (self.friction * other.friction).sqrt()
            },
            restitution: self.restitution.max(other.restitution),
            rolling_friction: self.rolling_friction.max(other.rolling_friction),
            spinning_friction: self.spinning_friction.max(other.spinning_friction),
            bounce_threshold,
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        not_negative("friction", self.friction)?;
        require((0.0..=1.0).contains(&self.restitution), "restitution", "from 0 to 1", self.restitution)?;
        not_negative("rolling_friction", self.rolling_friction)?;
        not_negative("spinning_friction", self.spinning_friction)?;
        not_negative("bounce_threshold", self.bounce_threshold).map(drop)
    }
}
