//! The playhead: where the show should be, and getting it there without holding up the window.

use crate::show::Show;
use carom_io::Result;
use std::time::{Duration, Instant};

/// The slowest and fastest playback, as multiples of real time. At the slowest, a rifle bullet moves 1 mm a second.
pub const SPEEDS: [f64; 2] = [1e-6, 16.0];
/// How long one frame may spend simulating, and how much of that may go to looking ahead.
const BUDGET: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(6)];
/// The search for an impact goes in steps of at most this many seconds, since a longer one may leap over it.
const SEARCH_STEP: f64 = 1.0 / 60.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Goal {
    Stay,
    Play,
    Reach(f64),
    ImpactAfter(f64),
}

pub struct Player {
    goal: Goal,
    pub speed: f64,
    scouting: bool,
}

impl Player {
    pub fn new(speed: f64) -> Self {
        Self { goal: Goal::Play, speed, scouting: true }
    }

    /// What it is doing, in a few words.
    pub fn status(&self, show: &dyn Show) -> String {
        match self.goal {
            Goal::Stay => format!("paused at {:.6} s", show.time()),
            Goal::Play => "playing".into(),
            Goal::Reach(_) | Goal::ImpactAfter(_) => "seeking".into(),
        }
    }

    pub fn is_playing(&self) -> bool {
        self.goal == Goal::Play
    }

    pub fn is_idle(&self) -> bool {
        self.goal == Goal::Stay && !self.scouting
    }

    /// Where the playhead is, or is on its way to.
    pub fn position(&self, show: &dyn Show) -> f64 {
        if let Goal::Reach(time) = self.goal { time } else { show.time() }
    }

    pub fn play(&mut self) {
        self.goal = Goal::Play;
    }

    pub fn pause(&mut self) {
        self.goal = Goal::Stay;
    }

    /// Pauses or plays. From the end, it plays again from the start.
    pub fn toggle(&mut self, show: &mut dyn Show) -> Result<()> {
        self.goal = if self.is_playing() { Goal::Stay } else { Goal::Play };
        if self.is_playing() && show.time() >= show.end() { show.approach(0.0) } else { Ok(()) }
    }

    pub fn go_to(&mut self, time: f64) {
        self.goal = Goal::Reach(time.max(0.0));
    }

    /// Moves by whole steps of the scene, which slow motion shortens in proportion.
    pub fn step(&mut self, show: &dyn Show, steps: f64) {
        self.go_to(self.position(show) + steps * show.step() * self.speed.min(1.0));
    }

    pub fn next_impact(&mut self, show: &dyn Show) {
        self.goal = Goal::ImpactAfter(show.time());
    }

    pub fn hasten(&mut self, factor: f64) {
        self.speed = (self.speed * factor).clamp(SPEEDS[0], SPEEDS[1]);
    }

    /// Does one frame's work, `elapsed` seconds after the last. A scene too heavy for its speed just plays slower.
    pub fn advance(&mut self, show: &mut dyn Show, elapsed: f64) -> Result<()> {
        let (start, played) = (Instant::now(), show.time() + self.speed * elapsed);
        while self.work(show, played).inspect_err(|_| self.pause())? && start.elapsed() < BUDGET[0] {}
        while start.elapsed() < BUDGET[1] {
            self.scouting = show.scout();
            if !self.scouting {
                break;
            }
        }
        Ok(())
    }

    /// Does one piece of work towards the goal, and says whether this frame has more.
    fn work(&mut self, show: &mut dyn Show, played: f64) -> Result<bool> {
        let (target, then) = match self.goal {
            Goal::Stay => return Ok(false),
            Goal::Play => (played, if played < show.end() { Goal::Play } else { Goal::Stay }),
            Goal::Reach(time) => (time, Goal::Stay),
            Goal::ImpactAfter(time) => match show.impact_after(time) {
                Some(impact) => (show.time(), Goal::Reach(impact)),
                None if show.time() < show.end() => (show.time() + show.step().min(SEARCH_STEP), self.goal),
                None => (show.time(), Goal::Reach(time)),
            },
        };
        let target = target.min(show.end());
        if show.time() != target {
            return show.approach(target).map(|()| true);
        }
        self.goal = then;
        Ok(matches!(then, Goal::Reach(_)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::playback::Playback;
    use carom_scene::{Assets, Scene};

    #[test]
    fn next_impact_finds_each_bounce_of_a_run_that_is_already_worked_out_and_then_stays() {
        let ball = serde_json::json!({
            "shape": { "type": "sphere", "radius": 1 }, "position": [0, 0, 6], "restitution": 1
        });
        let scene = serde_json::json!({
            "world": { "gravity": [0, 0, -10], "duration": 6 }, "bodies": [{ "shape": { "type": "plane" } }, ball]
        });
        let show = &mut Playback::new(&Scene::from_json(&scene, ".".as_ref(), Assets::default()).unwrap()).unwrap();
        while show.scout() {}
        let mut player = Player::new(1.0);
        for expected in [1.0, 3.0, 5.0, 5.0] {
            player.next_impact(show);
            while player.goal != Goal::Stay {
                player.advance(show, 0.0).unwrap();
            }
            assert!((show.time() - expected).abs() < 1e-9, "{} for {expected}", show.time());
        }
    }
}
