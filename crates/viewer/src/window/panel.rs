//! The side panel, the list of keys, and errors.

use super::App;
use super::input::{KEYS, MOUSE};
use crate::overlays::{DEEPEST_LEVEL, Volumes};
use crate::show::Facts;
use kiss3d::egui::{Align2, Area, Color32, Context, Frame, Grid, Id, Panel, Rect, RichText, ScrollArea, Slider, Ui};

const WIDTH: f32 = 250.0;
const MARGIN: f32 = 12.0;

impl App<'_> {
    pub(super) fn side_panel(&mut self, ui: &mut Ui) {
        Panel::left("side").resizable(false).exact_size(WIDTH).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                ui.add_space(6.0);
                ui.spacing_mut().slider_width = 84.0;
                ui.horizontal(|ui| {
                    ui.heading("Carom");
                    ui.toggle_value(&mut self.keys_shown, "Keys (H)");
                });
                if let Some(action) = self.show.controls(ui) {
                    self.cue(action);
                }
                self.overlay_controls(ui);
                let frames = vec![
                    ("frame", format!("{:.1} ms", 1e3 * self.frame_seconds)),
                    ("draw calls", self.draw_calls.to_string()),
                ];
                let facts = self.show.facts(self.overlays.body.as_deref());
                for (index, facts) in facts.into_iter().chain([("Drawing", frames)]).enumerate() {
                    table(ui, index, facts);
                }
            });
        });
    }

    fn overlay_controls(&mut self, ui: &mut Ui) {
        heading(ui, "Overlays");
        let overlays = &mut self.overlays;
        Grid::new("overlays").show(ui, |ui| {
            ui.checkbox(&mut overlays.contacts, "Contacts");
            ui.checkbox(&mut overlays.boxes, "Swept boxes");
            ui.end_row();
            ui.checkbox(&mut overlays.paths, "Paths");
            ui.checkbox(&mut overlays.sleeping, "Sleeping");
            ui.end_row();
            ui.checkbox(&mut overlays.forces, "Forces");
            ui.checkbox(&mut overlays.joints, "Joints");
            ui.end_row();
            ui.checkbox(&mut overlays.islands, "Islands");
            ui.checkbox(&mut overlays.shapes, "Shapes");
        });
        ui.horizontal(|ui| {
            ui.selectable_value(&mut overlays.tree, None, "No tree");
            for (kind, name) in [(Volumes::Sphere, "Spheres"), (Volumes::Aabb, "AABB"), (Volumes::Obb, "OBB")] {
                ui.selectable_value(&mut overlays.tree, Some(kind), name);
            }
        });
        ui.add_enabled(overlays.tree.is_some(), Slider::new(&mut overlays.level, 0..=DEEPEST_LEVEL).text("level"));
        ui.weak(overlays.body.as_ref().map_or("Click a body to choose it.".into(), |name| format!("Chosen: {name}")));
    }

    pub(super) fn notices(&self, context: &Context, free: Rect) {
        let free = free.shrink(MARGIN);
        if self.keys_shown {
            Area::new(Id::new("keys")).pivot(Align2::RIGHT_TOP).fixed_pos(free.right_top()).show(context, |ui| {
                let keys = KEYS.iter().map(|(key, purpose, _)| (key.name(), *purpose)).chain(MOUSE);
                let rows = keys.map(|(key, purpose)| (key, purpose.to_owned())).collect();
                Frame::popup(ui.style()).show(ui, |ui| rows_of(ui, Id::new("keys"), rows));
            });
        }
        if let Some(error) = &self.error {
            Area::new(Id::new("error")).fixed_pos(free.min).show(context, |ui| {
                ui.set_max_width(free.width().max(WIDTH));
                let text = RichText::new(error).monospace().color(Color32::WHITE);
                Frame::popup(ui.style()).fill(Color32::from_rgb(150, 24, 24)).show(ui, |ui| ui.label(text));
            });
        }
    }
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.separator();
    ui.strong(text);
}

fn table(ui: &mut Ui, index: usize, (title, rows): Facts) {
    heading(ui, title);
    rows_of(ui, Id::new(("facts", index)), rows);
}

fn rows_of(ui: &mut Ui, id: Id, rows: Vec<(&str, String)>) {
    Grid::new(id).min_col_width(84.0).min_row_height(14.0).show(ui, |ui| {
        for (label, value) in rows {
            ui.label(label);
            ui.monospace(value);
            ui.end_row();
        }
    });
}
