//! A table, its balls and a shot, from their keys.

use super::materials::apply;
use super::{PartLabel, check_name, schedule, settings};
use crate::description::{BallKeys, Description, ShotKeys, TableKeys};
use crate::error::{quoted, refuse, suggestion};
use crate::{Actor, Error, Result, Schedule};
use carom_billiards::{Ball, Error as Refusal, Outcome, Position, Preset, Rack, Shot, Table};
use carom_world::{BodyRef, Kind, Settings, ShapeKind};

/// A table with its balls set out, before any shot. A case that changes only where they are, or the shot, copies it.
#[derive(Debug)]
pub(crate) struct Racked {
    settings: Settings,
    balls: Vec<Ball>,
    pub position: Position,
    actors: Vec<Actor>,
}

impl Racked {
    /// The scene's own, if it has a table.
    pub fn of(description: &Description) -> Result<Option<Self>> {
        let Some(keys) = &description.table else { return Ok(None) };
        let (table, balls) = (table(keys), balls(keys, &description.balls)?);
        let settings = settings(description, &schedule(description)?, table.settings())?;
        let position = Position::with_settings(&table, &balls, settings.clone());
        let position = position.map_err(|error| blame(error, keys, &description.balls))?;
        Ok(Some(Self { settings, balls, actors: actors(&position, keys.rack), position }))
    }
}

/// The position just after the shot, who is in it, and an outcome that has yet to follow it.
pub(super) fn start(
    description: &Description,
    keys: &TableKeys,
    schedule: &Schedule,
    racked: Option<&Racked>,
) -> Result<(Position, Vec<Actor>, Outcome)> {
    let (table, balls) = (table(keys), balls(keys, &description.balls)?);
    let settings = settings(description, schedule, table.settings())?;
    let racked = racked.filter(|racked| *racked.position.table() == table && racked.settings == settings);
    let copied = racked.and_then(|racked| {
        let position =
            if racked.balls == balls { Ok(racked.position.clone()) } else { racked.position.rearranged(&balls)? };
        Some(position.map(|position| (position, racked.actors.clone())))
    });
    let fresh = || {
        let position = Position::with_settings(&table, &balls, settings)?;
        let actors = actors(&position, keys.rack);
        Ok((position, actors))
    };
    let (mut position, mut actors) = copied.unwrap_or_else(fresh).map_err(|it| blame(it, keys, &description.balls))?;
    for ball in description.balls.iter().filter(|ball| ball.color.is_some()) {
        actors[position.id(&ball.name)?.index()].color = ball.color.map(|color| color.0);
    }
    let outcome = match &description.shot {
        Some(shot) => strike(&mut position, shot).map_err(|error| error.at_line(shot.line).within("shot"))?,
        None => position.watch(),
    };
    Ok((position, actors, outcome))
}

fn table(keys: &TableKeys) -> Table {
    let lengths =
        [keys.length, keys.width, keys.ball_radius, keys.cushion_height, keys.corner_pocket, keys.side_pocket];
    let table = apply(
        Table::new(keys.preset),
        lengths.map(|it| Some(it?.0)),
        [
            Table::length,
            Table::width,
            Table::ball_radius,
            Table::cushion_height,
            Table::corner_pocket,
            Table::side_pocket,
        ],
    );
    let table = apply(
        table,
        [keys.ball_restitution, keys.cloth_restitution, keys.cushion_restitution].map(|it| Some(it?.0)),
        [Table::ball_restitution, Table::cloth_restitution, Table::cushion_restitution],
    );
    let table = apply(
        table,
        [keys.ball_friction, keys.sliding_friction, keys.rolling_friction, keys.cushion_friction].map(|it| Some(it?.0)),
        [Table::ball_friction, Table::sliding_friction, Table::rolling_friction, Table::cushion_friction],
    );
    let rest = [keys.ball_mass.map(|it| it.0), keys.spin_deceleration.map(|it| it.0)];
    apply(table, rest, [Table::ball_mass, Table::spin_deceleration])
}

/// The rack's balls with their changes, and then the others.
fn balls(keys: &TableKeys, listed: &[BallKeys]) -> Result<Vec<Ball>> {
    let racked = keys.rack.map(|rack| table(keys).rack(rack, keys.rack_gap.0, keys.seed)).transpose();
    let mut balls = racked.map_err(|error| blame(error, keys, &[]))?.unwrap_or_default();
    let mut unchanged = vec![true; balls.len()];
    for own in listed {
        // A second entry for one ball is added too, and so is refused for its name.
        let place = unchanged.iter().zip(&balls).position(|(&unchanged, ball)| unchanged && ball.name() == own.name);
        let ball = ball(own, place.map(|place| &balls[place]), &balls);
        let ball = ball.map_err(|error| error.at_line(own.line).within(&own.name).within("balls"))?;
        match place {
            Some(place) => (balls[place], unchanged[place]) = (ball, false),
            None => balls.push(ball),
        }
    }
    Ok(balls)
}

fn ball(keys: &BallKeys, racked: Option<&Ball>, others: &[Ball]) -> Result<Ball> {
    check_name(&keys.name)?;
    let [Some(x), Some(y)] = [0, 1].map(|axis| keys.position[axis].or(racked.map(|ball| ball.location()[axis]))) else {
        if others.is_empty() || others.iter().any(|ball| ball.name() == keys.name) {
            refuse!("it needs a position");
        }
        let hint = suggestion(&keys.name, others.iter().map(Ball::name));
        refuse!("there is no such ball yet, and a new one needs a position; {hint}");
    };
    let ball = Ball::new(&keys.name, [x, y]).velocity(keys.velocity).angular_velocity(keys.angular_velocity);
    Ok(apply(ball, [keys.radius, keys.mass].map(|it| Some(it?.0)), [Ball::radius, Ball::mass]))
}

fn strike(position: &mut Position, keys: &ShotKeys) -> Result<Outcome> {
    let Some(speed) = keys.speed else { refuse!("the key \"speed\" is missing") };
    let shot = match (&keys.aim, keys.direction) {
        (Some(_), Some(_)) => refuse!("it has both an aim and a direction; with an aim, turn the shot by its cut"),
        (Some(ball), None) => Shot::at(ball, speed.0),
        (None, direction) => Shot::along(direction.unwrap_or(0.0), speed.0),
    };
    let shot = shot.ball(&keys.ball).cut(keys.cut).elevation(keys.elevation).side(keys.side).top(keys.top);
    let cue = [keys.cue_mass.map(|it| it.0), keys.tip_restitution.map(|it| it.0)];
    let struck = position.strike(&apply(shot.squirt(keys.squirt), cue, [Shot::cue_mass, Shot::tip_restitution]));
    struck.map_err(|error| match error {
        Refusal::NoSuchBall(name) => {
            let hint = suggestion(&name, position.balls().map(|(name, _)| name));
            Error::input(format_args!("there is no ball {}; {hint}", quoted(&name)))
        }
        error => error.into(),
    })
}

/// Gives an error the line of the ball that it names, or else the table's.
fn blame(error: Refusal, table: &TableKeys, listed: &[BallKeys]) -> Error {
    match &error {
        Refusal::Ball { name, problem, .. } => {
            // Of two that overlap, the one that is named first may be where the rack has it.
            let is_other = |ball: &&BallKeys| problem.ends_with(&format!("\"{}\"", ball.name));
            let ball = listed.iter().rfind(|ball| ball.name == name).or_else(|| listed.iter().find(is_other));
            Error::input(&error).at_line(ball.map_or(table.line, |ball| ball.line))
        }
        _ => Error::from(error).at_line(table.line).within("table"),
    }
}

impl From<Refusal> for Error {
    fn from(error: Refusal) -> Self {
        if let Refusal::World(error) = error { error.into() } else { Self::input(error) }
    }
}

/// Every body of a position, in its usual colours.
pub(crate) fn actors(position: &Position, rack: Option<Rack>) -> Vec<Actor> {
    let preset = position.table().preset();
    let cloth = if preset == Preset::Carom { [0x2466a8, 0x1a5089] } else { [0x1f7a4d, 0x15603b] };
    let actor = |body: BodyRef| {
        let (mut parts, name) = (None, body.name());
        let color = match body.shape().kind() {
            _ if body.kind() != Kind::Static => ball_color(&name, rack, preset).map(opaque),
            ShapeKind::Plane { .. } => Some(opaque(cloth[0])),
            ShapeKind::Compound { .. } if body.is_sensor() => Some([0; 4]),
            ShapeKind::Compound { parts: all } => {
                let label = |name: Option<&str>| PartLabel {
                    name: name.map(Into::into),
                    color: (name == Some("rail")).then_some(opaque(0x5c3a21)),
                };
                parts = Some((0..all.len() as u32).map(|part| label(body.part_name(part))).collect());
                Some(opaque(cloth[1]))
            }
            _ => Some(opaque(0x0c0c0e)),
        };
        Actor { name: name.into(), id: body.id(), kind: body.kind(), color, parts }
    };
    position.world().bodies().map(actor).collect()
}

fn opaque(rgb: u32) -> [u8; 4] {
    (rgb << 8 | 0xff).to_be_bytes()
}

fn ball_color(name: &str, rack: Option<Rack>, preset: Preset) -> Option<u32> {
    const YELLOW: u32 = 0xf2c114;
    const BLUE: u32 = 0x2f6be0;
    const RED: u32 = 0xd62a22;
    const GREEN: u32 = 0x35c06f;
    const BLACK: u32 = 0x1c1c1f;
    const POOL: [u32; 8] = [YELLOW, BLUE, RED, 0x8447bd, 0xf07a1a, GREEN, 0x9c2a33, BLACK];
    let game = rack.or(match preset {
        Preset::Snooker => Some(Rack::Snooker),
        Preset::Carom => Some(Rack::ThreeCushion),
        _ => None,
    });
    Some(match (name, game) {
        ("cue" | "white", _) => 0xf7f4e8,
        ("yellow", _) | ("2", Some(Rack::ThreeCushion)) => YELLOW,
        ("green", _) => GREEN,
        ("brown", _) => 0x9a6232,
        ("blue", _) => BLUE,
        ("pink", _) => 0xf59ab5,
        ("black", _) => BLACK,
        ("red", _) | (_, Some(Rack::Snooker | Rack::ThreeCushion)) => RED,
        (number, _) => POOL[number.parse::<usize>().ok()?.checked_sub(1)? % POOL.len()],
    })
}
