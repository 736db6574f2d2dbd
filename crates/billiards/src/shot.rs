//! The cue, and what it does to a ball.

use crate::Error;
use crate::error::within;
use carom_world::Vec3;
use smol_str::SmolStr;

/// A ball's mass over that of the end of the cue, which the ball's turning pushes aside.
const BALL_OVER_END_MASS: f64 = 30.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Aim {
    Degrees(f64),
    Ball(SmolStr),
    Point([f64; 2]),
}

/// One stroke of the cue. Its numbers are checked when it is played.
///
/// The aim is that of the cue stick. It allows for neither squirt, swerve nor throw.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Shot {
    pub(crate) ball: SmolStr,
    pub(crate) aim: Aim,
    cut: f64,
    speed: f64,
    elevation: f64,
    side: f64,
    top: f64,
    cue_mass: f64,
    tip_restitution: f64,
    squirt: bool,
}

impl Shot {
    /// In ball radii: further from the centre than this, the tip slips.
    pub const MISCUE_LIMIT: f64 = 0.5;

    fn new(aim: Aim, speed: f64) -> Self {
        let (ball, [cut, elevation, side, top]) = (SmolStr::new_static("cue"), [0.0; 4]);
        Self { ball, aim, cut, speed, elevation, side, top, cue_mass: 0.567, tip_restitution: 0.73, squirt: true }
    }

    /// A level stroke through the centre of the ball "cue", this many degrees from +x towards +y. `speed` is the
    /// stick's, in m/s.
    pub fn direction(degrees: f64, speed: f64) -> Self {
        Self::new(Aim::Degrees(degrees), speed)
    }

    /// As [`Self::direction`], full at another ball.
    pub fn aim(ball: impl AsRef<str>, speed: f64) -> Self {
        Self::new(Aim::Ball(SmolStr::new(ball)), speed)
    }

    /// As [`Self::direction`], at a point of the cloth.
    pub fn towards(point: [f64; 2], speed: f64) -> Self {
        Self::new(Aim::Point(point), speed)
    }

    /// Strikes this ball, and not "cue".
    pub fn ball(self, name: impl AsRef<str>) -> Self {
        Self { ball: SmolStr::new(name), ..self }
    }

    /// For a shot that is [aimed](Self::aim) at a ball: the degrees by which it sends that ball to the left of the cue ball's path.
    pub fn cut(self, cut: f64) -> Self {
        Self { cut, ..self }
    }

    /// In degrees, from 0 to 90: how far the butt is raised.
    pub fn elevation(self, elevation: f64) -> Self {
        Self { elevation, ..self }
    }

    /// In ball radii: how far right of the centre the tip strikes, as seen along the cue.
    pub fn side(self, side: f64) -> Self {
        Self { side, ..self }
    }

    /// In ball radii: how far above the centre the tip strikes, as seen along the cue.
    pub fn top(self, top: f64) -> Self {
        Self { top, ..self }
    }

    /// In kg. 0.567 by default.
    pub fn cue_mass(self, cue_mass: f64) -> Self {
        Self { cue_mass, ..self }
    }

    /// 0.73 by default.
    pub fn tip_restitution(self, tip_restitution: f64) -> Self {
        Self { tip_restitution, ..self }
    }

    /// Whether side turns the ball a little away from the side that is struck. It does by default.
    pub fn squirt(self, squirt: bool) -> Self {
        Self { squirt, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        within("speed", self.speed, 0.0..=100.0)?;
        within("cut", self.cut, -90.0..=90.0)?;
        within("elevation", self.elevation, 0.0..=90.0)?;
        within("cue_mass", self.cue_mass, 0.001..=1000.0)?;
        within("tip_restitution", self.tip_restitution, 0.0..=1.0)?;
        match self.aim {
            Aim::Degrees(degrees) => within("direction", degrees, -1e6..=1e6)?,
            Aim::Point(point) => {
                point.into_iter().try_for_each(|each| within("the point aimed at", each, -1e6..=1e6))?
            }
            Aim::Ball(_) => {}
        }
        if self.cut != 0.0 && !matches!(self.aim, Aim::Ball(_)) {
            return Err(Error::Invalid("a cut needs a ball to aim at".into()));
        }
        let (Self { side, top, .. }, limit) = (self, Self::MISCUE_LIMIT);
        match (side * side + top * top).sqrt() {
            offset if offset <= limit + 1e-12 => Ok(()),
            offset => Err(Error::Invalid(format!(
                "side {side} and top {top} are {offset:.3} radii from the centre, which is past the miscue limit of {limit}"
            ))),
        }
    }

    /// The level unit vector to aim along, for a target at `offset` that is met when the centres are `reach` apart.
    pub(crate) fn heading_to(&self, offset: Vec3, reach: f64) -> Result<Vec3, Error> {
        let distance = offset.norm();
        if distance == 0.0 {
            return Err(Error::ball(&self.ball, "can't be aimed at itself"));
        }
        // The path passes the target's centre `reach sin(cut)` to the right.
        let (ahead, sin) = (offset / distance, (reach * libm::sin(self.cut.to_radians()) / distance).clamp(-1.0, 1.0));
        Ok(ahead * (1.0 - sin * sin).sqrt() + ahead.cross(&Vec3::z()) * sin)
    }

    /// The velocity and the spin with which a ball at rest leaves the tip. Any part of the velocity that is downward
    /// then meets the slate.
    pub(crate) fn twist(&self, heading: Vec3, [radius, mass]: [f64; 2]) -> [Vec3; 2] {
        let (&Self { side, top, .. }, (sin, cos)) = (self, sin_cos_degrees(self.elevation));
        let (along, right) = (heading * cos - Vec3::z() * sin, heading.cross(&Vec3::z()));
        let up = right.cross(&along);
        let inertia = 1.0 + mass / self.cue_mass + 2.5 * (side * side + top * top);
        let speed = (1.0 + self.tip_restitution) * self.speed / inertia;
        let spin = (up * side - right * top) * (2.5 * speed / radius);

        let square = 1.0 - side * side;
        let squirt =
            if self.squirt { 2.5 * side * square.sqrt() / (1.0 + BALL_OVER_END_MASS + 2.5 * square) } else { 0.0 };
        [(along - right * squirt) * (speed / (1.0 + squirt * squirt).sqrt()), spin]
    }
}

/// Exact at each quarter turn, so that a shot along the table stays on its line.
pub(crate) fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][(quarters as i64).rem_euclid(4) as usize]
}
