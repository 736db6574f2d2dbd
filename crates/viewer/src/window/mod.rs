//! `carom view`: the window.

mod input;
mod panel;
mod player;
mod source;
mod timeline;

use crate::camera::{Camera, Pixel, Viewport};
use crate::gpu::Screen;
use crate::options::{Options, not_negative};
use crate::overlays::Overlays;
use crate::picture::Picture;
use crate::show::Show;
use carom_io::{Result, Watch};
use clap::Args;
use kiss3d::egui::{self, Id, LayerId, Ui, UiBuilder};
use player::Player;
use source::Source;
use std::time::{Duration, Instant};

const DEFAULT_SIZE: [u16; 2] = [1200, 760];
/// After the first of these with nothing happening, frames are the second apart, to spare the battery.
const DOZE: [Duration; 2] = [Duration::from_millis(1500), Duration::from_millis(100)];
/// The camera is framed afresh in this many of the first frames, while the window and its panels find their sizes.
const SETTLING_FRAMES: u64 = 3;
/// A longer frame, in seconds, moves the playhead only this far, so that a stall skips nothing.
const LONGEST_FRAME: f64 = 0.25;

/// The arguments of `carom view`.
#[derive(Args, Debug)]
pub struct View {
    /// Start paused at this time
    #[arg(long, value_name = "SECONDS", value_parser = not_negative, allow_negative_numbers = true)]
    time: Option<f64>,
    #[command(flatten)]
    options: Options,
}

impl View {
    /// Shows the window until it is closed. Call it from the main thread.
    pub fn run(&self, watch: &Watch) -> Result<()> {
        let mut app = App::new(&self.options, self.time)?;
        let size = self.options.size.unwrap_or(DEFAULT_SIZE);
        let mut screen = Screen::on_display(&self.options.title(), size.map(u32::from))?;
        screen.window.egui_context().set_theme(egui::Theme::Dark);
        let (mut title, mut last_frame, mut last_busy) = (String::new(), Instant::now(), Instant::now());
        while !app.quitting && !watch.is_cancelled() {
            let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed().as_secs_f64();
            screen.window.draw_ui(|context| app.interact(context));
            let picture = app.advance(elapsed);
            app.quitting |= !screen.draw(&picture)?;
            app.frame_seconds += 0.2 * (last_frame.elapsed().as_secs_f64() - app.frame_seconds);
            if title != app.title() {
                title = app.title();
                screen.window.set_title(&title);
            }
            if !app.player.is_idle() || screen.window.egui_context().input(|input| !input.events.is_empty()) {
                last_busy = Instant::now();
            } else if last_busy.elapsed() > DOZE[0] {
                std::thread::sleep(DOZE[1]);
            }
        }
        Ok(())
    }
}

/// All that the window shows and remembers.
struct App<'a> {
    options: &'a Options,
    show: Box<dyn Show>,
    source: Source,
    player: Player,
    camera: Camera,
    overlays: Overlays,
    /// Why the last reload or step failed.
    error: Option<String>,
    frames: u64,
    keys_shown: bool,
    quitting: bool,
    /// A running mean.
    frame_seconds: f64,
    draw_calls: usize,
}

impl<'a> App<'a> {
    fn new(options: &'a Options, time: Option<f64>) -> Result<Self> {
        let (show, files) = options.open()?;
        let mut player = Player::new(options.speed_for(show.end()));
        if let Some(time) = time {
            player.go_to(time);
        }
        Ok(Self {
            camera: options.camera(&*show, Viewport::whole(Pixel::repeat(1.0))),
            overlays: options.overlays.clone(),
            source: Source::new(files),
            options,
            show,
            player,
            error: None,
            frames: 0,
            keys_shown: false,
            quitting: false,
            frame_seconds: 0.0,
            draw_calls: 0,
        })
    }

    fn title(&self) -> String {
        let fault = if self.error.is_some() { " (error)" } else { "" };
        format!("{}{fault} - {} - Carom", self.options.title(), self.player.status(&*self.show))
    }

    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.error = Some(error.to_string());
        }
    }

    fn interact(&mut self, context: &egui::Context) {
        let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(context.viewport_rect());
        let ui = &mut Ui::new(context.clone(), Id::new("window"), whole);
        self.side_panel(ui);
        self.timeline_panel(ui);
        let free = ui.available_rect_before_wrap();
        let [size, free_min, free_max] =
            [context.viewport_rect().max, free.min, free.max].map(|corner| input::pixel(context, corner.to_vec2()));
        let free_max = free_max.sup(&free_min.add_scalar(1.0));
        self.camera.viewport = Viewport { size, free_min, free_max };
        self.frames += 1;
        if self.frames <= SETTLING_FRAMES {
            self.options.frame(&mut self.camera, &self.show.sights());
        }
        self.pointer(ui, free);
        self.keyboard(context);
        self.notices(context, free);
    }

    fn advance(&mut self, elapsed: f64) -> Picture {
        if self.source.was_saved() {
            self.reload();
        }
        let outcome = self.player.advance(&mut *self.show, elapsed.min(LONGEST_FRAME));
        self.report(outcome);
        let mut picture = Picture::new(self.camera);
        self.show.draw(&mut picture, &self.overlays);
        self.draw_calls = picture.draw_calls();
        picture
    }

    /// A scene that fails to load leaves the last good one. One that loads is shown at the same time, if paused.
    fn reload(&mut self) {
        let reloaded = self.options.open().map(|(show, files)| {
            if !self.player.is_playing() {
                self.player.go_to(self.player.position(&*self.show));
            }
            (self.show, self.source, self.error) = (show, Source::new(files), None);
        });
        self.report(reloaded);
    }
}
