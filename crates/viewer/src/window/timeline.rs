//! The playback buttons, and the timeline with a tick at each impact.

use super::App;
use super::player::SPEEDS;
use kiss3d::egui::{Button, Color32, Frame, Panel, Rangef, Rect, Sense, Slider, Ui, vec2};

const TRACK_HEIGHT: f32 = 22.0;

impl App<'_> {
    pub(super) fn timeline_panel(&mut self, ui: &mut Ui) {
        let frame = Frame::side_top_panel(ui.style()).inner_margin(8);
        Panel::bottom("timeline").resizable(false).exact_size(64.0).frame(frame).show(ui, |ui| {
            let width = ui.available_width();
            ui.horizontal(|ui| self.buttons(ui));
            self.track(ui, width);
        });
    }

    fn buttons(&mut self, ui: &mut Ui) {
        let label = if self.player.is_playing() { "Pause" } else { "Play" };
        if ui.add(Button::new(label).min_size(vec2(56.0, 0.0))).clicked() {
            self.toggle_playing();
        }
        for (label, steps) in [("Back", -1.0), ("Step", 1.0)] {
            if ui.button(label).clicked() {
                self.player.step(&*self.show, steps);
            }
        }
        if ui.button("Next impact").clicked() {
            self.player.next_impact(&*self.show);
        }
        ui.separator();
        let speed = Slider::new(&mut self.player.speed, SPEEDS[0]..=SPEEDS[1]).logarithmic(true).text("speed");
        ui.add(speed.custom_formatter(|x, _| format!("{x:.*}", (1.0 - x.log10().floor()).max(0.0) as usize)));
        ui.separator();
        ui.monospace(format!("{:.6} s of {:.6}", self.show.time(), self.show.end()));
    }

    fn track(&mut self, ui: &mut Ui, width: f32) {
        let (response, painter) = ui.allocate_painter(vec2(width, TRACK_HEIGHT), Sense::CLICK | Sense::DRAG);
        let (track, end) = (response.rect.shrink(2.0), self.show.end().max(f64::MIN_POSITIVE));
        if let Some(pointer) = response.interact_pointer_pos() {
            self.player.go_to(end * f64::from((pointer.x - track.left()) / track.width()));
        }
        let x = |time: f64| track.left() + track.width() * (time / end).min(1.0) as f32;
        let span = |until: f64| Rect::from_x_y_ranges(Rangef::new(track.left(), x(until)), track.y_range());
        painter.rect_filled(track, 3.0, Color32::from_gray(12));
        painter.rect_filled(span(self.show.scouted()), 3.0, Color32::from_gray(52));
        painter.rect_filled(span(self.show.time()), 3.0, Color32::from_rgb(36, 84, 128));
        let mut ticks: Vec<f32> = self.show.marks().into_iter().map(|time| x(time).round()).collect();
        ticks.dedup();
        for tick in ticks {
            painter.vline(tick, track.y_range().shrink(4.0), (1.0, Color32::from_rgb(255, 110, 96)));
        }
        painter.vline(x(self.player.position(&*self.show)), response.rect.y_range(), (3.0, Color32::WHITE));
    }
}
