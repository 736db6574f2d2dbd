//! A shot and a game, from their keys.

use crate::description::{Description, GameKeys, Group, ShotKeys};
use crate::setting::{Apply, Data, Key, Setting, Text, Value};
use crate::{Scene, Setup};
use carom::World;
use carom::billiards::{CueClearance, Error as Refusal, Game, Outcome, Position, Rules, Shot, Standing};
use carom_billiards::Referee;
use carom_io::{Error, Result, quoted, refuse, suggestion};

const COLOURS: [&str; 6] = ["yellow", "green", "brown", "blue", "pink", "black"];

/// The keys of a `[shot]` by themselves, for playing many shots from one position.
#[derive(Clone, Debug)]
pub struct Stroke(ShotKeys);

impl Stroke {
    /// From the value that `shot` would have in a JSON file.
    pub fn from_json(document: &serde_json::Value) -> Result<Self> {
        Value::of_json(document, 0).and_then(|value| ShotKeys::read(&value)).map(Self).map_err(|it| it.within("shot"))
    }

    /// Follows a key such as `speed` once, for [`Self::shot_with`].
    pub fn key(&mut self, name: &str) -> Result<Key> {
        Key::resolve(name, &mut self.0).map_err(|error| error.within("shot"))
    }

    /// The shot, with other numbers at some keys.
    pub fn shot_with<'a>(&self, numbers: impl IntoIterator<Item = (&'a Key, f64)>) -> Result<Shot> {
        let mut keys = self.0.clone();
        let assigned =
            numbers.into_iter().try_for_each(|(key, number)| key.assign(&mut keys, &Data::Number(number).into()));
        assigned.and_then(|()| shot(&keys)).map_err(|error| error.within("shot"))
    }
}

fn shot(keys: &ShotKeys) -> Result<Shot> {
    let Some(speed) = keys.speed.map(|speed| speed.0) else { refuse!("the key \"speed\" is missing") };
    Ok(keys.apply(match (&keys.aim, &keys.pocket, keys.direction, keys.towards) {
        (Some(_), _, Some(_), _) => {
            refuse!("it has both an aim and a direction; with an aim, turn the shot by its cut")
        }
        (Some(_), _, _, Some(_)) | (_, _, Some(_), Some(_)) => {
            refuse!("it goes towards a point, so it can't have an aim or a direction")
        }
        (None, Some(_), ..) => refuse!("it has a pocket, so it needs the ball to pot as its aim"),
        (Some(ball), Some(pocket), ..) => Shot::pot(ball, pocket, speed),
        (Some(ball), None, ..) => Shot::aim(ball, speed),
        (None, None, _, Some(point)) => Shot::towards(point, speed),
        (None, None, direction, None) => Shot::direction(direction.unwrap_or(0.0), speed),
    }))
}

/// How the game stands, and the colour that its `on` nominates.
fn standing(keys: &GameKeys, position: &Position) -> Result<(Standing, Option<Text>)> {
    let Some(rules) = keys.rules else { refuse!("the key \"rules\" is missing") };
    let mut standing = if keys.r#break { Standing::opening(rules) } else { Standing::new(rules) };
    // The game refuses what is out of range, under its name.
    let small = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
    (standing.turn, standing.winner) = (small(keys.turn) as usize, keys.winner.map(|it| small(it) as usize));
    (standing.score, standing.fouls) = (keys.score.map(small), keys.fouls.map(small));
    (standing.may_push_out, standing.free_ball) = (keys.may_push_out, keys.free_ball);
    (standing.in_hand, standing.choices) = (keys.in_hand.or(standing.in_hand), keys.choices.clone());
    standing.target = keys.target.map_or(standing.target, small);
    standing.solids = match keys.group {
        Group::Open => None,
        Group::Solids => Some(standing.turn),
        Group::Stripes => Some(usize::from(standing.turn == 0)),
    };
    let Some(on) = &keys.on else { return Ok((standing, None)) };
    if rules != Rules::Snooker {
        refuse!("only snooker has a choice of the ball on; at {rules} it follows from the balls on the table");
    }
    let is_there = |name: &str| position.balls().any(|(ball, _)| ball == name);
    let has_reds = position.balls().any(|(ball, _)| ball != "cue" && !COLOURS.contains(&ball));
    let lowest = if has_reds { Some("red") } else { COLOURS.into_iter().find(|colour| is_there(colour)) };
    standing.on_colour = lowest != Some(on);
    match on.as_str() {
        _ if !standing.on_colour => Ok((standing, None)),
        "colour" | "color" => Ok((standing, None)),
        colour if COLOURS.contains(&colour) && is_there(colour) => Ok((standing, Some(on.clone()))),
        _ => {
            let present = COLOURS.into_iter().filter(|colour| is_there(colour));
            let hint = suggestion(on, has_reds.then_some("red").into_iter().chain(["colour"]).chain(present));
            Err(Error::input(format_args!("{} can't be on; {hint}", quoted(on))).within("on"))
        }
    }
}

/// The description's shot and its game, if it has them.
fn terms(description: &Description, position: &Position) -> Result<(Option<Shot>, Option<Standing>)> {
    let game = description.game.as_ref().map(|keys| standing(keys, position));
    let (standing, nominated) = game.transpose().map_err(|error| in_game(error, description))?.unzip();
    let called = |keys: &ShotKeys| match nominated.flatten().filter(|_| keys.call.is_none()) {
        Some(colour) => shot(keys).map(|shot| shot.call(colour)),
        None => shot(keys),
    };
    Ok((description.shot.as_ref().map(called).transpose().map_err(|error| in_shot(error, description))?, standing))
}

/// Strikes the ball. Gives an outcome that has yet to follow it, and a referee if there is a game.
pub(super) fn begin(description: &Description, position: &mut Position) -> Result<(Outcome, Option<Referee>)> {
    let (shot, standing) = terms(description, position)?;
    let begun = match (&shot, standing) {
        (_, Some(standing)) => {
            Referee::check_game(position, &standing).map_err(|error| in_game(error.into(), description))?;
            Referee::begin(position, &standing, shot.as_ref()).map(|(referee, outcome)| (outcome, Some(referee)))
        }
        (Some(shot), None) => position.strike(shot).map(|outcome| (outcome, None)),
        (None, None) => Ok((position.watch(), None)),
    };
    begun.map_err(|error| in_shot(hinted(error, position), description))
}

/// A refusal at this position, with the names that a wrong one may have meant.
pub fn hinted(error: Refusal, position: &Position) -> Error {
    let Refusal::NoSuchBall(name) = &error else { return error.into() };
    let pockets = position.pockets().filter(|_| name.contains("pocket"));
    let hint = suggestion(name, position.balls().chain(pockets).map(|(name, _)| name));
    Error::input(format_args!("there is no ball {}; {hint}", quoted(name)))
}

fn in_shot(error: Error, description: &Description) -> Error {
    error.at_line(description.shot.as_ref().map_or(0, |shot| shot.line)).within("shot")
}

fn in_game(error: Error, description: &Description) -> Error {
    error.at_line(description.game.as_ref().map_or(0, |game| game.line)).within("game")
}

impl Scene {
    /// Whether the scene has a `[game]`.
    pub fn has_game(&self) -> bool {
        self.description.game.is_some()
    }

    /// The scene's game, if it has one, with all its bodies and before any shot; and its shot.
    pub fn game(&self) -> Result<Option<(Game, Option<Shot>)>> {
        let Some(mut position) = self.position()? else { return Ok(None) };
        let (shot, Some(standing)) = terms(&self.description, &position).map_err(|it| self.blame(it))? else {
            return Ok(None);
        };
        let unplayed = Description { shot: None, game: None, ..self.description.clone() };
        *position.world_mut() = super::setup(self, &unplayed).map_err(|error| self.blame(error))?.world;
        position.world_mut().prepare()?;
        let game =
            Game::resume(position, standing).map_err(|error| self.blame(in_game(error.into(), &self.description)))?;
        Ok(Some((game, shot)))
    }

    /// Whether there is room for the stick to strike this ball in the scene's world at time 0, if it has a shot.
    pub fn cue_clearance(&self, world: &World, ball: &str) -> Result<Option<CueClearance>> {
        let Some(keys) = &self.description.shot else { return Ok(None) };
        let racked = self.racked.as_ref().filter(|_| self.changes().is_empty()).map(|it| it.position.clone());
        let Some(mut position) = racked.map_or_else(|| self.position(), |it| Ok(Some(it)))? else { return Ok(None) };
        position.world_mut().clone_from(world);
        Ok(Some(position.cue_clearance(&shot(keys)?.ball(ball))?))
    }

    /// Builds the world with the balls that the scene lists at these points, in order, and with this shot.
    pub fn build_shot(&self, locations: &[[f64; 2]], stroke: Stroke) -> Result<Setup> {
        let mut description = Description { shot: Some(stroke.0), ..self.description.clone() };
        description.balls.iter_mut().zip(locations).for_each(|(ball, location)| ball.position = location.map(Some));
        super::setup(self, &description)
    }
}
