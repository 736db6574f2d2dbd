//! The cue, and what it does to a ball.

use crate::error::within;
use crate::materials::LEAST_HOP;
use crate::roster::Member;
use crate::{Error, Table};
use carom_world::Vec3;
use smol_str::SmolStr;

/// A ball's mass over that of the end of the cue, which the ball's turning pushes aside.
const BALL_OVER_END_MASS: f64 = 30.0;
/// A stroke is a massé, whose cue holds the ball down, if it has side and the cue is raised, or if the cue is steep and
/// strikes off centre. These are the elevations in degrees, and the offsets in radii, over which each sets in. What is
/// left is a jump, whose cue is got out of the way.
const MASSE_WITH_SIDE: [[f64; 2]; 2] = [[25.0, 40.0], [0.1, 0.25]];
const STEEP_MASSE: [[f64; 2]; 2] = [[50.0, 60.0], [0.15, 0.3]];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Aim {
    Degrees(f64),
    Ball(SmolStr),
    Point([f64; 2]),
    /// A ball, and the pocket to send it to.
    Pot(SmolStr, SmolStr),
}

/// What a player says before a shot.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Call {
    pub ball: Option<SmolStr>,
    pub pocket: Option<SmolStr>,
    pub safety: bool,
    pub push_out: bool,
}

/// One stroke of the cue. Its numbers are checked when it is played.
///
/// The aim is that of the cue stick. Only that of [`Shot::pot`] allows for squirt, swerve and throw.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Shot {
    pub(crate) ball: SmolStr,
    pub(crate) aim: Aim,
    cut: f64,
    speed: f64,
    pub(crate) elevation: f64,
    pub(crate) side: f64,
    pub(crate) top: f64,
    cue_mass: f64,
    tip_restitution: f64,
    squirt: bool,
    end_mass: Option<f64>,
    follow_through: Option<f64>,
    pub(crate) call: Call,
}

impl Shot {
    /// In ball radii: further from the centre than this, the tip slips.
    pub const MISCUE_LIMIT: f64 = 0.5;

    fn new(aim: Aim, speed: f64) -> Self {
        let (ball, [cut, elevation, side, top]) = (SmolStr::new_static("cue"), [0.0; 4]);
        let ((cue_mass, tip_restitution, squirt), (end_mass, follow_through, call)) =
            ((0.567, 0.73, true), Default::default());
        Self {
            ball,
            aim,
            cut,
            speed,
            elevation,
            side,
            top,
            cue_mass,
            tip_restitution,
            squirt,
            end_mass,
            follow_through,
            call,
        }
    }

    /// A level stroke through the centre of the ball "cue", this many degrees from +x towards +y. `speed` is the
    /// stick's, in m/s.
    pub fn direction(degrees: f64, speed: f64) -> Self {
        Self::new(Aim::Degrees(degrees), speed)
    }

    /// As [`Self::direction`], full at another ball, or at a pocket's target.
    pub fn aim(ball: impl AsRef<str>, speed: f64) -> Self {
        Self::new(Aim::Ball(SmolStr::new(ball)), speed)
    }

    /// As [`Self::direction`], at a point of the cloth.
    pub fn towards(point: [f64; 2], speed: f64) -> Self {
        Self::new(Aim::Point(point), speed)
    }

    /// As [`Self::direction`], with the aim that sends a ball at a pocket's target once squirt, swerve and throw are
    /// allowed for. It calls that ball and that pocket.
    pub fn pot(ball: impl AsRef<str>, pocket: impl AsRef<str>, speed: f64) -> Self {
        Self::new(Aim::Pot(SmolStr::new(&ball), SmolStr::new(&pocket)), speed).call(ball).call_pocket(pocket)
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

    /// In kg: the mass of the end of the cue, which makes the squirt. By default a thirtieth of the ball's.
    pub fn end_mass(self, end_mass: f64) -> Self {
        Self { end_mass: Some(end_mass), ..self }
    }

    /// From 0 to 1: how much of the ball's rebound from the slate a raised cue holds down. By default it is 1 for a
    /// massé, which is steep and off centre, and 0 for a jump.
    pub fn follow_through(self, follow_through: f64) -> Self {
        Self { follow_through: Some(follow_through), ..self }
    }

    /// In a game: the ball that is called at eight-ball, or nominated at snooker.
    pub fn call(self, ball: impl AsRef<str>) -> Self {
        Self { call: Call { ball: Some(SmolStr::new(ball)), ..self.call }, ..self }
    }

    /// At eight-ball: the pocket that is called.
    pub fn call_pocket(self, pocket: impl AsRef<str>) -> Self {
        Self { call: Call { pocket: Some(SmolStr::new(pocket)), ..self.call }, ..self }
    }

    /// At eight-ball: whether a safety is called, so that the turn passes whatever drops.
    pub fn safety(self, safety: bool) -> Self {
        Self { call: Call { safety, ..self.call }, ..self }
    }

    /// At nine-ball, straight after the break: whether it is a push out.
    pub fn push_out(self, push_out: bool) -> Self {
        Self { call: Call { push_out, ..self.call }, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        within("speed", self.speed, 0.0..=100.0)?;
        within("cut", self.cut, -90.0..=90.0)?;
        within("elevation", self.elevation, 0.0..=90.0)?;
        within("cue_mass", self.cue_mass, 0.001..=1000.0)?;
        within("tip_restitution", self.tip_restitution, 0.0..=1.0)?;
        within("end_mass", self.end_mass.unwrap_or(0.0), 0.0..=1000.0)?;
        within("follow_through", self.follow_through.unwrap_or(0.0), 0.0..=1.0)?;
        match self.aim {
            Aim::Degrees(degrees) => within("direction", degrees, -1e6..=1e6)?,
            Aim::Point(point) => {
                point.into_iter().try_for_each(|each| within("the point aimed at", each, -1e6..=1e6))?
            }
            Aim::Pot(..) if self.cut != 0.0 => {
                return Err(Error::Invalid("a shot that is aimed to pot a ball finds its own cut".into()));
            }
            Aim::Ball(_) | Aim::Pot(..) => {}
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

    /// Unit vectors along the cue, and to the right and up as seen along it.
    pub(crate) fn axes(&self, heading: Vec3) -> [Vec3; 3] {
        let (sin, cos) = sin_cos_degrees(self.elevation);
        let (along, right) = (heading * cos - Vec3::z() * sin, heading.cross(&Vec3::z()));
        [along, right, right.cross(&along)]
    }

    /// The velocity and the spin with which a ball at rest leaves the tip. Any part of the velocity that is downward
    /// then meets the slate.
    pub(crate) fn twist(&self, heading: Vec3, Member { radius, mass, .. }: Member, table: &Table) -> [Vec3; 2] {
        let (&Self { side, top, .. }, [along, right, up]) = (self, self.axes(heading));
        let inertia = 1.0 + mass / self.cue_mass + 2.5 * (side * side + top * top);
        let speed = (1.0 + self.tip_restitution) * self.speed / inertia;
        let spin = (up * side - right * top) * (2.5 * speed / radius);

        let (square, ratio) = (1.0 - side * side, self.end_mass.map_or(BALL_OVER_END_MASS, |end| mass / end));
        let squirt = if self.squirt { 2.5 * side * square.sqrt() / (1.0 + ratio + 2.5 * square) } else { 0.0 };
        let velocity = (along - right * squirt) * (speed / (1.0 + squirt * squirt).sqrt());
        match self.follow_through.unwrap_or_else(|| self.usual_follow_through()) {
            held if held > 0.0 && velocity.z < 0.0 => {
                off_the_slate([velocity, spin], radius, table.sliding_friction, table.cloth_restitution * (1.0 - held))
            }
            _ => [velocity, spin],
        }
    }

    fn usual_follow_through(&self) -> f64 {
        let ramp = |value: f64, [from, to]: [f64; 2]| ((value - from) / (to - from)).clamp(0.0, 1.0);
        let share = |offset: f64, [elevations, offsets]: [[f64; 2]; 2]| {
            ramp(self.elevation, elevations) * ramp(offset, offsets)
        };
        share(self.side.abs(), MASSE_WITH_SIDE).max(share(libm::hypot(self.side, self.top), STEEP_MASSE))
    }
}

/// A ball's velocity and spin after it is driven into the slate. A unit impulse along the cloth takes 7/2 off its slip.
fn off_the_slate([velocity, spin]: [Vec3; 2], radius: f64, friction: f64, restitution: f64) -> [Vec3; 2] {
    let (level, rebound) = (velocity.xy().push(0.0), -restitution * velocity.z);
    let slip = level + Vec3::z().cross(&spin) * radius;
    let grip = (slip / -3.5).cap_magnitude(friction * (rebound - velocity.z));
    let hop = if rebound > LEAST_HOP { rebound } else { 0.0 };
    [level + grip + Vec3::z() * hop, spin + grip.cross(&Vec3::z()) * (2.5 / radius)]
}

/// Exact at each quarter turn, so that a shot along the table stays on its line.
pub(crate) fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][(quarters as i64).rem_euclid(4) as usize]
}
