//! The description of a ball.

use crate::error::within;
use crate::frame::ABOVE_HOLES;
use crate::table::{MASSES, RADII};
use crate::{Error, Table};
use carom_world::{Body, Shape, Vec3};
use smol_str::SmolStr;

/// In metres: the most that a ball ever overlaps anything.
const SKIN: f64 = 1e-5;

/// A ball to be put on a table.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Ball {
    pub(crate) name: SmolStr,
    pub(crate) location: [f64; 2],
    pub(crate) velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
    radius: Option<f64>,
    mass: Option<f64>,
}

impl Ball {
    /// One of the table's own balls, at rest over a point of the cloth.
    pub fn new(name: impl AsRef<str>, location: [f64; 2]) -> Self {
        let (velocity, angular_velocity, radius, mass) = Default::default();
        Self { name: SmolStr::new(name), location, velocity, angular_velocity, radius, mass }
    }

    /// Moves it to another point of the cloth, in metres.
    pub fn position(self, location: [f64; 2]) -> Self {
        Self { location, ..self }
    }

    /// In m/s.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// In rad/s.
    pub fn angular_velocity(self, angular_velocity: impl Into<Vec3>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// In metres. By default the table's.
    pub fn radius(self, radius: f64) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// In kg. By default the table's, whatever the radius.
    pub fn mass(self, mass: f64) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The point of the cloth that it is over.
    pub fn location(&self) -> [f64; 2] {
        self.location
    }

    /// Its radius and its mass on this table.
    pub(crate) fn build(&self, table: &Table) -> [f64; 2] {
        [self.radius.unwrap_or(table.ball_radius), self.mass.unwrap_or(table.ball_mass)]
    }

    pub(crate) fn body(&self, table: &Table) -> Result<Body, Error> {
        let [radius, mass] = self.build(table);
        within("radius", radius, RADII).and(within("mass", mass, MASSES)).map_err(|error| self.refused(error))?;
        let body = Body::dynamic(Shape::sphere(radius)?).mass(mass).skin(SKIN).mask(!ABOVE_HOLES);
        Ok(body.material(table.ball_material(radius)).name(self.name()))
    }

    pub(crate) fn refused(&self, error: impl std::fmt::Display) -> Error {
        Error::ball(&self.name, format_args!("can't be used: {error}"))
    }
}
