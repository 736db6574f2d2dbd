//! Playing on a table: aiming, the paths that the shot would give, and the shot.

use super::Playback;
use super::cue_game::Match;
use super::reel::Reel;
use crate::picture::{Finish, Paint, Pen, Picture};
use crate::show::CueAction;
use carom::billiards::{CueClearance, Position, Preset, Shot};
use carom::{BodyRef, Kind, ShapeKind, Status, Vec3, World};
use carom_run::look::Color;
use carom_scene::Scene;
use std::time::{Duration, Instant};

/// How long a change of aim may hold up a frame. The rest of its forecast is worked out in spare time.
const FORECAST_BUDGET: Duration = Duration::from_millis(25);
/// How far ahead a shot is forecast, in seconds.
const LONGEST_FORECAST: f64 = 30.0;
/// Where each length of the stick ends, in metres from the tip, with its radius and its colour.
const STICK: [(f64, f64, Color); 4] = [
    (0.02, 0.0062, Color([235, 235, 240])),
    (0.4, 0.0072, Color([226, 192, 140])),
    (0.8, 0.009, Color([226, 192, 140])),
    (1.4, 0.012, Color([58, 32, 22])),
];

/// What a press of the mouse on the table does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Aim,
    Place,
    Orbit,
}

pub(super) struct Cue {
    /// Knows the table and its balls. Its world is swapped for the one shown.
    position: Position,
    pub ball: String,
    pub tool: Tool,
    /// In degrees.
    pub direction: f64,
    pub elevation: f64,
    pub speed: f64,
    /// Right of and above the centre, in ball radii.
    pub tip: [f64; 2],
    /// Why the last thing asked for couldn't be done.
    pub refusal: Option<String>,
    /// The game, if the scene has one.
    pub playing: Option<Match>,
    forecast: Option<Forecast>,
}

struct Forecast {
    shot: Shot,
    /// The hash of the world that the shot is played in.
    from: u64,
    reel: Option<Reel>,
    clearance: Option<CueClearance>,
}

impl Cue {
    /// `None` unless the scene has a table with balls. A game whose balls start moving is only watched.
    pub fn of(scene: &Scene) -> carom_io::Result<Option<Self>> {
        let Some(position) = scene.position()? else { return Ok(None) };
        let ball = position.balls().map(|(name, _)| name.to_owned()).min_by_key(|name| name != "cue");
        let game = if position.watch().cue_ball().is_none() { scene.game()? } else { None };
        let playing = game.map(|(game, opening)| Match::new(game, opening)).transpose()?;
        let ((direction, elevation, tip, refusal, forecast), tool) = (Default::default(), Tool::Aim);
        Ok(ball.map(|ball| Self {
            position,
            ball,
            tool,
            direction,
            elevation,
            speed: 2.5,
            tip,
            refusal,
            playing,
            forecast,
        }))
    }

    pub fn is_ball(&self, name: &str) -> bool {
        self.position.id(name).is_ok()
    }

    /// How a ball is marked, so that its spin can be seen.
    pub fn finish(&self, ball: &str) -> Finish {
        match (self.position.table().preset(), ball.parse::<u32>()) {
            (Preset::Snooker | Preset::Carom | Preset::CaromMatch, _) | (_, Err(_)) => Finish::Dotted,
            (_, Ok(9..=15)) => Finish::Striped,
            _ => Finish::Spotted,
        }
    }

    /// Works on the forecast. False if there is nothing to do.
    pub fn scout(&mut self) -> bool {
        self.forecast.as_mut().and_then(|forecast| forecast.reel.as_mut()).is_some_and(Reel::run_on)
    }

    fn shot(&self) -> Shot {
        let [side, top] = self.tip;
        Shot::direction(self.direction, self.speed).ball(&self.ball).elevation(self.elevation).side(side).top(top)
    }

    /// A copy of `world` with a change made. A change that is refused leaves its reason.
    fn changed<T>(
        &mut self,
        world: &World,
        change: impl FnOnce(&mut Position) -> Result<T, carom::billiards::Error>,
    ) -> Option<World> {
        self.position.world_mut().clone_from(world);
        self.refusal = change(&mut self.position).err().map(|error| error.to_string());
        self.refusal.is_none().then(|| self.position.world().clone())
    }

    fn struck(&mut self, world: &World) -> Option<World> {
        let shot = self.shot();
        self.changed(world, |position| position.strike(&shot))
    }

    /// As [`Self::struck`], under the rules if there is a game.
    fn played(&mut self, world: &World) -> Option<World> {
        let shot = self.shot();
        let Some(playing) = &mut self.playing else { return self.struck(world) };
        let played = playing.play(shot);
        self.refusal = played.as_ref().err().map(ToString::to_string);
        played.ok().flatten()
    }

    /// A copy of `world` with the ball moved, which a game allows only when it is in hand.
    fn placed(&mut self, world: &World, location: [f64; 2]) -> Option<World> {
        let ball = self.ball.clone();
        let Some(Match { game, .. }) = &mut self.playing else {
            return self.changed(world, |position| position.place(&ball, location));
        };
        self.refusal = game.place(location).err().map(|error| error.to_string());
        self.refusal.is_none().then(|| game.position().world().clone())
    }

    /// What is in the way of the stick, for the shot that is forecast.
    pub fn clearance(&self) -> Option<&CueClearance> {
        self.forecast.as_ref()?.clearance.as_ref()
    }

    /// The centre and radius of the ball to be struck, unless it has left play.
    pub fn ball_in(&self, world: &World) -> Option<(Vec3, f64)> {
        let body = world.body(self.position.id(&self.ball).ok()?).ok()?;
        Some((body.state().pose.position, radius_at_rest(&body)?))
    }

    fn draw_stick(&self, picture: &mut Picture, (center, radius): (Vec3, f64)) {
        let [(sin, cos), (rise, run)] = [self.direction, self.elevation].map(|degrees| degrees.to_radians().sin_cos());
        let (back, right) = (Vec3::new(-run * cos, -run * sin, rise), Vec3::new(sin, -cos, 0.0));
        let tip = center + (right * self.tip[0] + back.cross(&right) * self.tip[1] + back * 1.6) * radius;
        // Even a level stroke is drawn with the butt raised, to clear the rails.
        let back = if rise < 0.1 { (back.xy().normalize()).push(0.1).normalize() } else { back };
        STICK.iter().fold(tip, |from, &(length, radius, color)| {
            picture.rod([from, tip + back * length], radius, Paint::new(color, Finish::Gloss));
            tip + back * length
        });
    }
}

fn radius_at_rest(body: &BodyRef) -> Option<f64> {
    let ShapeKind::Sphere { radius, .. } = body.shape().kind() else { return None };
    (body.state().status == Status::Resting).then_some(radius)
}

impl Playback {
    /// The cue, if there is one and nothing is moving.
    pub(super) fn ready_cue(&self) -> Option<&Cue> {
        let moves = |body: BodyRef| body.kind() == Kind::Dynamic && body.state().status == Status::Moving;
        self.cue
            .as_ref()
            .filter(|_| !self.reel.world().bodies().any(moves))
            .filter(|cue| cue.playing.as_ref().is_none_or(|playing| playing.is_current(self.reel.time())))
    }

    /// Does what the player asks, and says whether a shot was played.
    pub(super) fn handle_cue(&mut self, action: CueAction) -> bool {
        self.follow_game();
        let is_ready = self.ready_cue().is_some();
        let (Some(cue), world) = (self.cue.as_mut().filter(|_| is_ready), self.reel.world()) else { return false };
        let mut changed = None;
        match (action, cue.ball_in(world).filter(|_| cue.tool != Tool::Place)) {
            (CueAction::Shoot, _) => changed = cue.played(world),
            (CueAction::Turn(degrees), _) => {
                cue.direction = (cue.direction + degrees + 180.0).rem_euclid(360.0) - 180.0
            }
            (CueAction::ToggleAim, _) => cue.tool = if cue.tool == Tool::Aim { Tool::Orbit } else { Tool::Aim },
            (CueAction::Point { ray, .. }, _) if ray.z >= 0.0 => {}
            (CueAction::Point { eye, ray }, Some((center, _))) => {
                let offset = eye + ray * ((center.z - eye.z) / ray.z) - center;
                cue.direction = offset.y.atan2(offset.x).to_degrees();
            }
            (CueAction::Point { eye, ray }, None) => {
                changed = cue.placed(world, (eye - ray * (eye.z / ray.z)).xy().into());
            }
        }
        let Some(world) = changed else { return false };
        self.go_on_from(world);
        matches!(action, CueAction::Shoot)
    }

    /// Makes the timeline go on from a changed copy of the world that is shown.
    pub(super) fn go_on_from(&mut self, mut world: World) {
        world.set_history(true);
        self.reel.branch(world, self.start.schedule().duration);
    }

    /// Starts a new forecast if the shot or the balls have changed since the last.
    pub(super) fn renew_forecast(&mut self) {
        let (Some(cue), world) = (&mut self.cue, self.reel.world()) else { return };
        let (shot, from, began) = (cue.shot(), world.hash(), Instant::now());
        if cue.forecast.as_ref().is_none_or(|old| old.shot != shot || old.from != from) {
            let mut schedule = self.start.schedule();
            schedule.duration = world.time() + schedule.duration.min(LONGEST_FORECAST);
            let struck = cue.ball_in(world).and_then(|_| cue.struck(world));
            let clearance = struck.as_ref().and_then(|_| cue.position.cue_clearance(&shot).ok());
            cue.forecast =
                Some(Forecast { shot, from, reel: struck.map(|world| Reel::new(world, schedule)), clearance });
            while began.elapsed() < FORECAST_BUDGET && cue.scout() {}
        }
    }

    /// The stick, the path of each ball, and a ghost of it where it would stop.
    pub(super) fn draw_forecast(&self, picture: &mut Picture) {
        let (Some(cue), world) = (self.ready_cue(), self.reel.world()) else { return };
        let forecast = cue.forecast.as_ref().filter(|forecast| forecast.from == world.hash());
        let (Some(future), Some(ball)) = (forecast.and_then(|it| it.reel.as_ref()), cue.ball_in(world)) else { return };
        cue.draw_stick(picture, ball);
        for (figure, later) in self.figures().zip(future.world().bodies()) {
            let (Some(piece), end) = (figure.pieces.first(), later.state().pose) else { continue };
            if end.position != figure.state.pose.position {
                picture.polyline(future.log.path(later.id(), [0.0, future.time()]), Pen::new(piece.color, 0.9, 1.6));
                if let Some(radius) = radius_at_rest(&later) {
                    picture.ball(end.position, radius, Paint::glass(piece.color, 0.14));
                }
            }
        }
    }
}
