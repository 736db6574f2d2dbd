//! The controls of the cue.

use super::Playback;
use super::cue::Tool;
use crate::show::CueAction;
use carom::billiards::{CueClearance, Shot};
use kiss3d::egui::{Color32, Sense, Slider, Ui, Vec2, vec2};

/// The radius of the ball on which the tip is placed, in points.
const BALL: f32 = 34.0;

impl Playback {
    pub(super) fn cue_controls(&mut self, ui: &mut Ui) -> Option<CueAction> {
        let is_ready = self.ready_cue().is_some();
        let cue = self.cue.as_mut()?;
        ui.separator();
        ui.strong(format!("Shot on \"{}\"", cue.ball));
        let controls = ui.add_enabled_ui(is_ready, |ui| {
            ui.horizontal(|ui| {
                ui.label("Mouse");
                for (tool, name) in [(Tool::Aim, "Aims"), (Tool::Place, "Places"), (Tool::Orbit, "Orbits")] {
                    ui.selectable_value(&mut cue.tool, tool, name);
                }
            });
            ui.add(
                Slider::new(&mut cue.direction, -180.0..=180.0)
                    .drag_value_speed(0.02)
                    .custom_formatter(|x, _| format!("{x:.2}"))
                    .text("direction"),
            );
            ui.add(Slider::new(&mut cue.speed, 0.1..=12.0).logarithmic(true).text("speed, m/s"));
            ui.add(Slider::new(&mut cue.elevation, 0.0..=90.0).text("elevation"));
            let row = ui.horizontal(|ui| {
                tip_picker(ui, &mut cue.tip);
                ui.vertical(|ui| {
                    ui.monospace(format!("side {:+.2}\ntop  {:+.2}", cue.tip[0], cue.tip[1]));
                    ui.button("Shoot (Enter)").clicked()
                })
            });
            row.inner.inner
        });
        if !is_ready {
            ui.weak("Wait for the balls to stop.");
        } else if let Some(refusal) = &cue.refusal {
            ui.colored_label(Color32::LIGHT_RED, refusal);
        } else if cue.ball_in(self.reel.world()).is_none() {
            ui.colored_label(Color32::YELLOW, "Click the cloth to put the ball back.");
        } else if let Some(CueClearance { obstacle: Some(obstacle), least_elevation, .. }) = cue.clearance() {
            let remedy = least_elevation.map_or(String::new(), |least| format!(" It clears at {least:.1}°."));
            ui.weak(format!("A real cue would meet {obstacle}.{remedy}"));
        }
        if is_ready {
            self.renew_forecast();
        }
        controls.inner.then_some(CueAction::Shoot)
    }
}

/// A ball as the cue sees it, with a ring at the miscue limit. A double click goes back to its centre.
fn tip_picker(ui: &mut Ui, tip: &mut [f64; 2]) {
    let (response, painter) = ui.allocate_painter(Vec2::splat(2.0 * BALL), Sense::CLICK | Sense::DRAG);
    let center = response.rect.center();
    if response.double_clicked() {
        *tip = [0.0; 2];
    } else if let Some(pointer) = response.interact_pointer_pos() {
        let [side, top] = [pointer.x - center.x, center.y - pointer.y].map(|points| f64::from(points / BALL));
        *tip = [side, top].map(|offset| offset / (side.hypot(top) / Shot::MISCUE_LIMIT).max(1.0));
    }
    painter.circle_filled(center, BALL, Color32::from_rgb(240, 237, 225));
    painter.circle_stroke(center, BALL * Shot::MISCUE_LIMIT as f32, (1.0, Color32::GRAY));
    painter.circle_filled(center + vec2(tip[0] as f32, -tip[1] as f32) * BALL, 5.0, Color32::from_rgb(40, 100, 200));
}
