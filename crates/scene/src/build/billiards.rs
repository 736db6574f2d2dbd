//! A table, its balls and a shot, from their keys.

use super::table_colors::actors;
use super::{check_name, schedule, settings};
use crate::description::{BallKeys, Description, TableKeys};
use crate::setting::Apply;
use crate::{Actor, Game, Schedule};
use carom::Settings;
use carom::billiards::{Ball, Error as Refusal, Position, Table};
use carom_io::{Error, Result, refuse, suggestion};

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

/// The position just after the shot, who is in it, and what a run needs to follow it.
pub(super) fn start(
    description: &Description,
    keys: &TableKeys,
    schedule: &Schedule,
    racked: Option<&Racked>,
) -> Result<(Position, Vec<Actor>, Game)> {
    let (table, balls) = (table(keys), balls(keys, &description.balls)?);
    let settings = settings(description, schedule, table.settings())?;
    let racked = racked.filter(|racked| *racked.position.table() == table && racked.settings == settings);
    let copied = racked.and_then(|racked| {
        let position = if racked.balls == balls {
            Ok(racked.position.clone())
        } else {
            carom_billiards::rearranged(&racked.position, &balls)?
        };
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
    let (outcome, referee) = super::play::begin(description, &mut position)?;
    let game = Game::new(&position, outcome, referee);
    Ok((position, actors, game))
}

pub(super) fn table(keys: &TableKeys) -> Table {
    keys.apply(Table::new(keys.preset))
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
    Ok(keys.apply(Ball::new(&keys.name, [x, y])))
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
