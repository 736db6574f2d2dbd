//! Where to point the cue, and what is in a ball's way.

use crate::error::within;
use crate::plan::{Point, bearing, point, reach, turn, unit, vector};
use crate::roster::Member;
use crate::shot::{Aim, sin_cos_degrees};
use crate::{Ball, Error, Position, Preset, Shot, Table};
use carom_world::{Pose, Shape, Vec3};

/// In radians: how near to the line to its target the object ball must be sent.
const TRUE_ENOUGH: f64 = 1e-6;
/// Each try takes the error down some twenty times, unless throw changes fast with the cut.
const MOST_TRIES: usize = 12;
/// In metres: how much smaller a ball is made when its path is swept, so that it leaves what it starts touching.
const SLIMMING: f64 = 2e-5;

impl Position {
    /// The degrees from +x towards +y at which a shot points the cue.
    pub fn direction(&self, shot: &Shot) -> Result<f64, Error> {
        shot.check()?;
        Ok(bearing(self.heading(shot)?).to_degrees())
    }

    /// The level unit vector that a shot points the cue along.
    pub(crate) fn heading(&self, shot: &Shot) -> Result<Vec3, Error> {
        let (ball, center) = self.in_play(&shot.ball)?;
        match &shot.aim {
            &Aim::Degrees(degrees) => {
                let (sin, cos) = sin_cos_degrees(degrees);
                Ok(Vec3::new(cos, sin, 0.0))
            }
            &Aim::Point(there) => shot.heading_to(vector(there) - center, 0.0),
            Aim::Ball(name) => match self.in_play(name) {
                Ok((target, there)) => shot.heading_to(there - center, reach(ball.radius, target.radius)),
                Err(error) => shot.heading_to(
                    vector(self.table().pocket(name).or(Err(error))?.target_from(point(center))) - center,
                    0.0,
                ),
            },
            Aim::Pot(name, pocket) => {
                let target = self.table().pocket(pocket)?.target_from(point(self.in_play(name)?.1));
                let found = self.aim_to_send(shot, name, target)?;
                let cause =
                    || format!("can't be sent to {pocket} by this stroke: the cut is too thin, or the speed too low");
                found.map(|degrees| unit(degrees.to_radians())).ok_or_else(|| Error::ball(name, cause()))
            }
        }
    }

    /// Where the ball `cue` is when it touches `ball` on the side away from `target`.
    pub fn ghost_ball(&self, ball: &str, target: [f64; 2], cue: &str) -> Result<[f64; 2], Error> {
        let (object, center) = self.in_play(ball)?;
        Ok(point(center - line_to(ball, center, target)? * reach(self.radius(cue)?, object.radius)))
    }

    /// What a ball would run into on a straight path to a point, the nearest first: balls, cushions and other bodies.
    /// What it only touches at the end, as it does the object ball at the ghost ball, is not in the way.
    pub fn blockers(&self, ball: &str, to: [f64; 2]) -> Result<Vec<String>, Error> {
        let (member, center) = self.in_play(ball)?;
        to.into_iter().try_for_each(|each| within("the point to go to", each, -1e6..=1e6))?;
        let (world, shape) = (self.world(), Shape::sphere(member.radius - SLIMMING)?);
        let (pose, mut query) = (Pose::at(center + Vec3::z() * member.radius), world.query().without(member.id));
        let mut names = Vec::new();
        while let Some(hit) = query.cast_shape(&shape, pose, vector(to) - center, Vec3::zeros())? {
            names.push(world.body(hit.place.body)?.name().into_owned());
            query = query.without(hit.place.body);
        }
        Ok(names)
    }

    /// The direction, in degrees, in which the stroke of `shot` sends `ball` at a point, once squirt, swerve and throw
    /// are allowed for. It takes no notice of the shot's own aim, nor of anything in the way. `None` if no direction
    /// does.
    pub fn aim_to_send(&self, shot: &Shot, ball: &str, target: [f64; 2]) -> Result<Option<f64>, Error> {
        shot.check()?;
        let ((cue, from), (object, center)) = (self.in_play(&shot.ball)?, self.in_play(ball)?);
        if cue.id == object.id {
            return Err(Error::ball(ball, "can't be aimed at itself"));
        }
        line_to(ball, center, target)?;
        Rehearsal::new(self, [cue, object], [from, center].map(point))?.aim(shot, target)
    }
}

/// The unit vector from a ball to its target.
fn line_to(ball: &str, center: Vec3, target: Point) -> Result<Vec3, Error> {
    target.into_iter().try_for_each(|each| within("the target", each, -1e6..=1e6))?;
    (vector(target) - center).try_normalize(0.0).ok_or_else(|| Error::ball(ball, "is already at its target"))
}

/// Two balls by themselves on endless cloth, to try a stroke on.
pub(crate) struct Rehearsal {
    alone: Position,
    together: Position,
    locations: [Vec3; 2],
    reach: f64,
}

impl Rehearsal {
    /// Of a cue ball and an object ball.
    pub fn new(position: &Position, members: [Member; 2], locations: [Point; 2]) -> Result<Self, Error> {
        let ball =
            |side: usize, name| Ball::new(name, locations[side]).radius(members[side].radius).mass(members[side].mass);
        let (balls, open) = ([ball(0, "cue"), ball(1, "object")], Table::new(Preset::Open));
        let Table { preset, corner_pocket, side_pocket, corner_cut, side_cut, .. } = open;
        let table = Table { preset, corner_pocket, side_pocket, corner_cut, side_cut, ..*position.table() };
        let settings = position.roster.settings.clone().stop_at_contact(false).stop_at_rest(true);
        Ok(Self {
            alone: Position::with_settings(&table, &balls[..1], settings.clone().history(true))?,
            together: Position::with_settings(&table, &balls, settings)?,
            locations: locations.map(vector),
            reach: reach(members[0].radius, members[1].radius),
        })
    }

    /// See [`Position::aim_to_send`].
    ///
    /// The cue ball's path has one shape in whatever direction it is sent, so a single run of it alone gives the aim
    /// that reaches any ghost ball. The ghost ball is then moved round by the throw that each try shows.
    pub fn aim(&self, shot: &Shot, target: Point) -> Result<Option<f64>, Error> {
        let stroke = |degrees: f64| {
            let mut stroke = shot.clone().ball("cue").cut(0.0);
            stroke.aim = Aim::Degrees(degrees);
            stroke
        };
        let (mut alone, [from, center]) = (self.alone.clone(), self.locations);
        alone.shoot(&stroke(0.0))?;
        let wanted = vector(target) - center;
        let (mut line, mut best) = (bearing(wanted), (f64::INFINITY, 0.0));
        for _ in 0..MOST_TRIES {
            let to_ghost = center - unit(line) * self.reach - from;
            let Some(arrival) = arrival(&alone, from, to_ghost.norm())? else { break };
            let (degrees, mut trial) = (turn(arrival, to_ghost).to_degrees(), self.together.clone());
            trial.shoot(&stroke(degrees))?;
            let Some(sent) = trial.location("object")?.map(|end| vector(end) - center).filter(|it| it.norm() > 0.0)
            else {
                break;
            };
            let error = turn(wanted, sent);
            if error.abs() >= best.0 {
                break;
            }
            (best, line) = ((error.abs(), degrees), line - error);
            if best.0 < TRUE_ENOUGH {
                break;
            }
        }
        // A hopping ball makes throw jump, so the last of the error may stay. This much is 2 mm in a metre.
        Ok((best.0 < 2e-3).then_some(best.1))
    }
}

/// Where a ball that has run alone was when it first got this far from its start, as an offset from there.
fn arrival(alone: &Position, from: Vec3, distance: f64) -> Result<Option<Vec3>, Error> {
    let (ball, end) = (alone.world().body(alone.id("cue")?)?, alone.world().time());
    let offset = |time: f64| ball.state_at(time).map(|state| state.pose.position.xy().push(0.0) - from);
    let (mut early, mut late) = (0.0, end.min(0.01));
    while offset(late)?.norm() < distance {
        if late == end {
            return Ok(None);
        }
        (early, late) = (late, end.min(1.5 * late));
    }
    for _ in 0..24 {
        let middle = 0.5 * (early + late);
        *if offset(middle)?.norm() < distance { &mut early } else { &mut late } = middle;
    }
    Ok(Some(offset(late)?))
}
