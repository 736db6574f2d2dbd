//! Positions, games and the bot. A shot crosses as the JSON of a scene's `shot`.

use crate::arrays::{Array, Flat};
use crate::error::{Result, refused};
use crate::records::{self, Record};
use crate::scene::{Scene, parse};
use crate::work::{Manner, briefly, each};
use carom::billiards::{Bot, Error, Outcome, Rules, Ruling, Shot};
use carom_run::ShotSummary;
use carom_scene::{Stroke, hinted};
use numpy::PyArray1;
use pyo3::prelude::*;
use rayon::prelude::*;
use serde_json::json;

type Point = [f64; 2];
/// A row of numbers for each shot, and the words of its fouls.
type Rows<'py> = (Array<'py>, Vec<String>);
/// A pocket's name, its target, its mouth, and the centre and the radius of its hole.
type Pocket = (&'static str, Point, f64, Point, f64);
/// How many numbers of a row are about the whole shot, and how many are about each ball.
const ROW: [usize; 2] = [7, 3];

pub fn stroke(shot: &str) -> Result<Stroke> {
    Ok(Stroke::from_json(&parse(shot)?)?)
}

fn shot_of(text: &str) -> Result<Shot> {
    Ok(stroke(text)?.shot_with([])?)
}

#[pyclass(frozen, module = "carom._native")]
pub struct Position(carom::billiards::Position);

impl Position {
    fn asked<T>(&self, answer: std::result::Result<T, Error>) -> Result<T> {
        Ok(answer.map_err(|error| hinted(error, &self.0))?)
    }
}

#[pymethods]
impl Position {
    #[new]
    fn new(py: Python, scene: &Scene) -> Result<Self> {
        briefly(py, || scene.0.position()?.map(Self).ok_or_else(|| refused("there is no table")))
    }

    fn size(&self) -> Option<Point> {
        self.0.table().size()
    }

    fn spots(&self) -> Vec<(&'static str, Point)> {
        self.0.table().spots()
    }

    fn diamonds(&self) -> Vec<Point> {
        self.0.table().diamonds()
    }

    fn pockets(&self) -> Vec<Pocket> {
        self.0.table().pockets().map(|it| (it.name, it.target, it.mouth, it.center, it.radius)).collect()
    }

    /// The point to send a ball at, for it to drop in a pocket.
    fn target(&self, ball: &str, pocket: &str) -> Result<Point> {
        let pockets = Vec::from_iter(self.0.table().pockets().map(|it| (it.name, it)));
        if pockets.is_empty() {
            return Err(refused("this table has no pockets"));
        }
        let pocket = carom_io::choose(pocket, &pockets).map_err(|error| error.within("pocket"))?;
        Ok(self.asked(self.0.location(ball))?.map_or(pocket.target, |location| pocket.target_from(location)))
    }

    fn radius(&self, ball: &str) -> Result<f64> {
        self.asked(self.0.radius(ball))
    }

    fn ghost_ball(&self, ball: &str, target: Point, cue: &str) -> Result<Point> {
        self.asked(self.0.ghost_ball(ball, target, cue))
    }

    fn blockers(&self, ball: &str, to: Point) -> Result<Vec<String>> {
        self.asked(self.0.blockers(ball, to))
    }

    fn direction(&self, shot: &str) -> Result<f64> {
        self.asked(self.0.direction(&shot_of(shot)?))
    }

    fn aim_to_send(&self, shot: &str, ball: &str, target: Point) -> Result<Option<f64>> {
        self.asked(self.0.aim_to_send(&shot_of(shot)?, ball, target))
    }

    fn cue_clearance(&self, shot: &str) -> Result<(Option<String>, Option<f64>)> {
        self.asked(self.0.cue_clearance(&shot_of(shot)?)).map(|room| (room.obstacle, room.least_elevation))
    }

    fn shoot_many<'py>(&self, py: Python<'py>, shots: Shots<'py>, manner: Manner) -> Result<Rows<'py>> {
        shots.play(py, &self.0, &manner, |shot, row| {
            let mut position = self.0.clone();
            let outcome = position.shoot(shot)?;
            Ok(describe(&self.0, &position, &outcome, &Ruling::default(), row))
        })
    }
}

/// The keys that all the shots share, how many shots there are, and the keys that have a number for each.
#[derive(FromPyObject)]
struct Shots<'py>(String, usize, Vec<(String, Flat<'py>)>);

impl<'py> Shots<'py> {
    /// `play` fills in a shot's row. An error is that of the first shot that has one.
    fn play(
        self,
        py: Python<'py>,
        position: &carom::billiards::Position,
        manner: &Manner,
        play: impl Fn(&Shot, &mut [f64]) -> std::result::Result<String, Error> + Sync,
    ) -> Result<Rows<'py>> {
        let (mut stroke, count, width) = (stroke(&self.0)?, self.1, ROW[0] + ROW[1] * position.balls().count());
        let column =
            |(name, numbers): &(String, Flat)| Ok((stroke.key(name)?, numbers.as_slice().map_err(refused)?.to_vec()));
        let columns = self.2.iter().map(column).collect::<Result<Vec<_>>>()?;
        carom_io::memory::check(count, 8 * width, format_args!("for {count} shots"))?;
        let mut rows = vec![0.0; count * width];
        let fouls = manner.perform(py, |watch| {
            watch.begin(count as u64);
            let one = |(place, row): (usize, &mut [f64])| {
                watch.check()?;
                watch.advance(1);
                let shot = stroke.shot_with(columns.iter().map(|(key, numbers)| (key, numbers[place])));
                let played = shot.and_then(|shot| play(&shot, row).map_err(|error| hinted(error, position)));
                played.map_err(|error| carom_io::Error::new(error.kind(), format_args!("shot {place}: {error}")))
            };
            let all: Vec<_> = rows.par_chunks_mut(width).enumerate().map(one).collect();
            Ok(all.into_iter().collect::<carom_io::Result<Vec<_>>>()?)
        })?;
        Ok((PyArray1::from_vec(py, rows), fouls))
    }
}

/// Fills in a row, as `Shots` in Python reads it, and gives the fouls. Balls and pockets go by their places, and -1 is
/// none. A ball's pocket is -2 if it went off the table.
fn describe(
    before: &carom::billiards::Position,
    after: &carom::billiards::Position,
    outcome: &Outcome,
    ruling: &Ruling,
    row: &mut [f64],
) -> String {
    let number = |place: Option<usize>| place.map_or(-1.0, |place| place as f64);
    let (whole, balls) = row.split_at_mut(ROW[0]);
    whole.copy_from_slice(&[
        outcome.duration(),
        number(outcome.first_hit().and_then(|hit| before.balls().position(|(name, _)| name == hit))),
        f64::from(outcome.first_hits().count() > 1),
        outcome.cue_ball().map_or(0, |ball| outcome.cushions(ball).count()) as f64,
        ruling.points.into(),
        ruling.penalty.into(),
        ruling.continues.into(),
    ]);
    let (potted, off) = (Vec::from_iter(outcome.pocketed()), Vec::from_iter(outcome.off_table()));
    for ((name, _), cells) in before.balls().zip(balls.chunks_mut(ROW[1])) {
        let [x, y] = after.location(name).ok().flatten().unwrap_or([f64::NAN; 2]);
        let pocket =
            potted.iter().find(|pot| pot.0 == name).and_then(|pot| before.pockets().position(|it| it.0 == pot.1));
        cells.copy_from_slice(&[x, y, if off.contains(&name) { -2.0 } else { number(pocket) }]);
    }
    Vec::from_iter(ruling.fouls.iter().map(ToString::to_string)).join(" ")
}

/// It never changes: each move gives a new game.
#[pyclass(frozen, module = "carom._native")]
pub struct Game(carom::billiards::Game);

impl Game {
    fn moved<T>(
        &self,
        make: impl FnOnce(&mut carom::billiards::Game) -> std::result::Result<T, Error>,
    ) -> Result<(Self, T)> {
        let mut game = self.0.clone();
        let done = make(&mut game).map_err(|error| hinted(error, self.0.position()))?;
        Ok((Self(game), done))
    }
}

fn record(py: Python, (outcome, ruling): (Outcome, Ruling)) -> PyResult<Record> {
    records::outcome(py, &ShotSummary::new(&outcome, Some(ruling)))
}

fn bot((seed, shake, effort): (u64, f64, f64)) -> Bot {
    Bot::new(seed).shake(shake).effort(effort)
}

#[pymethods]
impl Game {
    #[new]
    fn new(py: Python, scene: &Scene) -> Result<Self> {
        briefly(py, || scene.0.game()?.map(|(game, _)| Self(game)).ok_or_else(|| refused("there is no game")))
    }

    /// The JSON of the scene's `game` that stands as this one does.
    fn keys(&self) -> String {
        let it = self.0.standing();
        let group = it.solids.map_or("open", |player| if player == it.turn { "solids" } else { "stripes" });
        let on = (it.rules == Rules::Snooker && it.on_colour).then_some("colour");
        let (in_hand, choices) =
            (it.in_hand.map(|area| area.to_string()), Vec::from_iter(it.choices.iter().map(ToString::to_string)));
        let keys = json!({
            "rules": it.rules.to_string(), "turn": it.turn, "break": it.is_break, "score": it.score, "in_hand": in_hand,
            "choices": choices, "winner": it.winner, "group": group, "fouls": it.fouls, "may_push_out": it.may_push_out,
            "on": on, "free_ball": it.free_ball, "target": it.target,
        });
        keys.to_string()
    }

    fn balls(&self) -> Vec<(&str, Point)> {
        self.0.position().balls().collect()
    }

    fn pockets(&self) -> Vec<&str> {
        self.0.position().pockets().map(|(name, _)| name).collect()
    }

    fn cue_ball(&self) -> &str {
        self.0.cue_ball()
    }

    fn balls_on(&self) -> Vec<&str> {
        self.0.balls_on()
    }

    fn place(&self, location: Point) -> Result<Self> {
        Ok(self.moved(|game| game.place(location))?.0)
    }

    fn choose(&self, word: &str) -> Result<Self> {
        let offered = Vec::from_iter(self.0.standing().choices.iter().map(|&choice| (choice.to_string(), choice)));
        if offered.is_empty() {
            return Err(refused("there is no choice to make now"));
        }
        let choice =
            carom_io::choose(word, &Vec::from_iter(offered.iter().map(|(word, choice)| (word.as_str(), *choice))))?;
        Ok(self.moved(|game| game.choose(choice))?.0)
    }

    /// Plays a shot in each game, on every core.
    #[staticmethod]
    fn shoot_each(py: Python, turns: Vec<(Py<Self>, String)>) -> Result<Vec<(Self, Record)>> {
        let played = each(py, &turns, |(game, shot)| {
            let shot = shot_of(shot)?;
            game.get().moved(|game| game.shoot(&shot))
        })?;
        played.into_iter().map(|(game, played)| Ok((game, record(py, played)?))).collect()
    }

    fn shoot_many<'py>(&self, py: Python<'py>, shots: Shots<'py>, manner: Manner) -> Result<Rows<'py>> {
        shots.play(py, self.0.position(), &manner, |shot, row| {
            let mut game = self.0.clone();
            let (outcome, ruling) = game.shoot(shot)?;
            Ok(describe(self.0.position(), game.position(), &outcome, &ruling, row))
        })
    }

    /// The JSON of the bot's plan: where it puts the ball, its odds, and its shot. A bot is its seed, shake and effort.
    fn plan(&self, py: Python, player: (u64, f64, f64)) -> Result<String> {
        let game = self.0.clone();
        let it = crate::work::launch(py, move |_| Ok(bot(player).plan(&game).map_err(carom_io::Error::from)?))?;
        let shot = json!({
            "speed": it.speed, "direction": it.direction, "side": it.side, "top": it.top,
            "call": it.call, "call_pocket": it.call_pocket, "safety": it.safety,
        });
        Ok(json!({ "place": it.place, "odds": it.odds, "shot": shot }).to_string())
    }

    fn play(&self, py: Python, player: (u64, f64, f64)) -> Result<(Self, Option<Record>)> {
        let own = Self(self.0.clone());
        let (game, played) = crate::work::launch(py, move |_| own.moved(|game| bot(player).play(game)))?;
        Ok((game, played.map(|played| record(py, played)).transpose()?))
    }
}
