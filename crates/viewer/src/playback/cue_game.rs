//! Playing under a game's rules, against the bot or another person.

use super::Playback;
use crate::show::CueAction;
use carom::World;
use carom::billiards::{Bot, Choice, Error, Game, Rules, Shot};
use kiss3d::egui::{ComboBox, Ui};

/// A game, as it will stand once the shot that is shown has ended.
pub(super) struct Match {
    pub game: Game,
    /// Whether the bot takes player 1's turns.
    pub has_bot: bool,
    shake: f64,
    /// When the last shot began. Before that, the timeline shows an earlier state of the game.
    since: f64,
    /// What was last ruled or chosen.
    said: String,
    call: Option<String>,
    call_pocket: Option<String>,
    /// Whether a safety or a push out is called.
    declines: bool,
}

impl Match {
    /// `opening` is the scene's own shot, which is the first that is shown.
    pub fn new(game: Game, opening: Option<Shot>) -> Result<Self, Error> {
        let mut position = game.position().clone();
        carom_world::internal::measure_costs(position.world_mut());
        let game = Game::resume(position, game.standing().clone())?;
        let (since, said, call, call_pocket, declines) = Default::default();
        let mut new = Self { game, has_bot: true, shake: 1.0, since, said, call, call_pocket, declines };
        opening.iter().try_for_each(|shot| new.shoot(shot).map(drop))?;
        Ok(new)
    }

    pub fn is_for_bot(&self) -> bool {
        self.has_bot && self.game.standing().turn == 1 && self.game.standing().winner.is_none()
    }

    /// Whether a table that is at rest at this time is the one to be played on.
    pub fn is_current(&self, time: f64) -> bool {
        time >= self.since
    }

    fn name(&self, player: usize) -> &'static str {
        if self.has_bot { ["You", "The bot"][player] } else { ["Player 0", "Player 1"][player] }
    }

    /// Rules on a shot, and gives the world just after the stroke.
    fn shoot(&mut self, shot: &Shot) -> Result<World, Error> {
        let (mut struck, who) = (self.game.position().clone(), self.name(self.game.standing().turn));
        struck.strike(&shot.clone().ball(self.game.cue_ball()))?;
        let (_, ruling) = self.game.shoot(shot)?;
        (self.said, self.since) = (format!("{who}: {ruling}"), struck.world().time());
        (self.call, self.call_pocket, self.declines) = Default::default();
        Ok(struck.into_world())
    }

    /// Plays the person's shot with what has been called, or else the bot's turn. `None` if the bot hands the table
    /// back.
    pub fn play(&mut self, shot: Shot) -> Result<Option<World>, Error> {
        if self.is_for_bot() {
            let bot = Bot::new(0).shake(self.shake);
            bot.choice(&self.game).into_iter().try_for_each(|choice| self.choose(choice))?;
            if !self.is_for_bot() {
                return Ok(None);
            }
            let stroke = bot.stroke(&self.game, &bot.plan(&self.game)?);
            stroke.place.into_iter().try_for_each(|location| self.game.place(location))?;
            return self.shoot(&stroke.shot()).map(Some);
        }
        let shot = self.call_pocket.iter().fold(self.call.iter().fold(shot, Shot::call), Shot::call_pocket);
        let may_push = self.game.standing().may_push_out;
        self.shoot(&shot.push_out(self.declines && may_push).safety(self.declines && !may_push)).map(Some)
    }

    fn choose(&mut self, choice: Choice) -> Result<(), Error> {
        let (mut game, count) = (self.game.clone(), |game: &Game| game.position().world().bodies().count());
        game.choose(choice)?;
        // The scene has no looks for balls that it didn't start with.
        if count(&game) != count(&self.game) {
            return self.choose(Choice::Play);
        }
        self.said += &format!("\n{}: {choice}", self.name(self.game.standing().turn));
        self.game = game;
        Ok(())
    }

    fn report(&self, ui: &mut Ui) {
        let standing = self.game.standing();
        let [first, second] = [0, 1].map(|player| {
            let group = standing.solids.map_or("", |solids| if solids == player { " (solids)" } else { " (stripes)" });
            format!("{}{group} {}", self.name(player), standing.score[player])
        });
        ui.label(format!("{first}, {second}"));
        ui.weak(&self.said);
        match standing.winner {
            Some(winner) => ui.strong(format!("Winner: {}. R racks again.", self.name(winner))),
            None => ui.label(format!("To play: {}, on {}", self.name(standing.turn), self.game.balls_on().join(" "))),
        };
        if standing.in_hand.is_some() {
            ui.label("Ball in hand: let the mouse place it.");
        }
        if standing.free_ball {
            ui.label("Free ball.");
        }
    }

    /// The choices and the calls that are open to the person at the table.
    fn offer(&mut self, ui: &mut Ui) -> Result<(), Error> {
        let (standing, position) = (self.game.standing().clone(), self.game.position());
        let is_called = standing.rules == Rules::EightBall && !standing.is_break;
        if is_called || standing.on_colour || standing.free_ball {
            let objects = position.balls().map(|(name, _)| name).filter(|&name| name != "cue");
            pick(
                ui,
                "ball called",
                &mut self.call,
                if standing.free_ball { objects.collect() } else { self.game.balls_on() },
            );
        }
        if is_called {
            pick(ui, "pocket", &mut self.call_pocket, position.pockets().map(|(name, _)| name).collect());
        }
        if is_called || standing.may_push_out {
            ui.checkbox(&mut self.declines, if is_called { "Safety" } else { "Push out" });
        }
        let clicked = ui.horizontal_wrapped(|ui| {
            Vec::from_iter(standing.choices.into_iter().filter(|choice| ui.button(choice.to_string()).clicked()))
        });
        clicked.inner.into_iter().try_for_each(|choice| self.choose(choice))
    }
}

fn pick(ui: &mut Ui, label: &str, chosen: &mut Option<String>, names: Vec<&str>) {
    const NONE: &str = "any";
    ComboBox::from_label(label).selected_text(chosen.as_deref().unwrap_or(NONE)).show_ui(ui, |ui| {
        ui.selectable_value(chosen, None, NONE);
        names.into_iter().for_each(|name| drop(ui.selectable_value(chosen, Some(name.into()), name)));
    });
}

impl Playback {
    /// Once a shot has ended, shows the table as the referee has left it. Says whether it is then the bot's turn.
    pub(super) fn follow_game(&mut self) -> bool {
        let is_ready = self.ready_cue().is_some();
        let Some(cue) = self.cue.as_mut().filter(|_| is_ready) else { return false };
        let Some(playing) = &cue.playing else { return false };
        let (world, is_for_bot) = (playing.game.position().world(), playing.is_for_bot() && cue.refusal.is_none());
        cue.ball = playing.game.cue_ball().into();
        if world.hash() != self.reel.world().hash() {
            let world = world.clone();
            self.go_on_from(world);
        }
        is_for_bot
    }

    /// How the game stands. While a shot runs, that would give its end away.
    pub(super) fn game_controls(&mut self, ui: &mut Ui) -> Option<CueAction> {
        let (is_for_bot, is_ready) = (self.follow_game(), self.ready_cue().is_some());
        let cue = self.cue.as_mut()?;
        let playing = cue.playing.as_mut()?;
        ui.separator();
        ui.strong(format!("A game of {}", playing.game.standing().rules));
        ui.checkbox(&mut playing.has_bot, "Against the bot");
        ui.add_enabled(playing.has_bot, kiss3d::egui::Slider::new(&mut playing.shake, 0.0..=10.0).text("its shake"));
        if is_ready {
            playing.report(ui);
        }
        if is_ready
            && !is_for_bot
            && let Err(error) = playing.offer(ui)
        {
            cue.refusal = Some(error.to_string());
        }
        is_for_bot.then_some(CueAction::Shoot)
    }
}
