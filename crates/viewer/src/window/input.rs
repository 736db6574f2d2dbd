//! The keys and the mouse.

use super::App;
use crate::camera::Pixel;
use crate::overlays::{DEEPEST_LEVEL, Volumes};
use crate::show::{CueAction, Drag};
use kiss3d::egui::{self, Context, Key, PointerButton, Rect, Sense, Ui};

/// One press changes the speed by the square root of ten.
const SPEED_STEP: f64 = 3.162_277_660_168_379_5;

/// In degrees.
const AIM_STEP: f64 = 0.1;

/// A key, what it is for, and what it does.
type Binding = (Key, &'static str, fn(&mut App));

pub const KEYS: [Binding; 28] = [
    (Key::Space, "play or pause", |app| app.toggle_playing()),
    (Key::ArrowRight, "one step on", |app| app.player.step(&*app.show, 1.0)),
    (Key::ArrowLeft, "one step back", |app| app.player.step(&*app.show, -1.0)),
    (Key::ArrowUp, "faster", |app| app.player.hasten(SPEED_STEP)),
    (Key::ArrowDown, "slower", |app| app.player.hasten(SPEED_STEP.recip())),
    (Key::N, "next impact", |app| app.player.next_impact(&*app.show)),
    (Key::Home, "to the start", |app| app.player.go_to(0.0)),
    (Key::End, "to the end", |app| app.player.go_to(app.show.end())),
    (Key::C, "contacts", |app| app.overlays.contacts ^= true),
    (Key::G, "contact forces", |app| app.overlays.forces ^= true),
    (Key::K, "joints and limits", |app| app.overlays.joints ^= true),
    (Key::I, "islands", |app| app.overlays.islands ^= true),
    (Key::B, "swept boxes", |app| app.overlays.boxes ^= true),
    (Key::P, "paths", |app| app.overlays.paths ^= true),
    (Key::S, "sleeping bodies", |app| app.overlays.sleeping ^= true),
    (Key::V, "shapes or visuals", |app| app.overlays.shapes ^= true),
    (Key::T, "next kind of tree", |app| app.overlays.tree = next_tree(app.overlays.tree)),
    (Key::PageDown, "a level deeper", |app| app.overlays.level = (app.overlays.level + 1).min(DEEPEST_LEVEL)),
    (Key::PageUp, "a level higher", |app| app.overlays.level = app.overlays.level.saturating_sub(1)),
    (Key::A, "aim or orbit", |app| app.cue(CueAction::ToggleAim)),
    (Key::J, "aim a little left", |app| app.cue(CueAction::Turn(AIM_STEP))),
    (Key::L, "aim a little right", |app| app.cue(CueAction::Turn(-AIM_STEP))),
    (Key::Enter, "shoot", |app| app.cue(CueAction::Shoot)),
    (Key::F, "frame the scene", |app| app.camera.frame(&app.show.sights())),
    (Key::R, "reload", |app| app.reload()),
    (Key::H, "this list", |app| app.keys_shown ^= true),
    (Key::Escape, "choose no body", |app| app.overlays.body = None),
    (Key::Q, "quit", |app| app.quitting = true),
];

/// The keys that go on acting while they are held. The rest act once, since most of them toggle. X11 also repeats a key
/// that is down when the window learns that it has the focus.
const REPEATING: [Key; 8] =
    [Key::ArrowRight, Key::ArrowLeft, Key::ArrowUp, Key::ArrowDown, Key::PageDown, Key::PageUp, Key::J, Key::L];

pub const MOUSE: [(&str, &str); 6] = [
    ("Drag", "orbit, or aim"),
    ("Shift drag", "pull a body on a spring"),
    ("Middle drag", "orbit"),
    ("Right drag", "pan"),
    ("Wheel", "zoom"),
    ("Click", "choose a body"),
];

fn next_tree(tree: Option<Volumes>) -> Option<Volumes> {
    match tree {
        None => Some(Volumes::Sphere),
        Some(Volumes::Sphere) => Some(Volumes::Aabb),
        Some(Volumes::Aabb) => Some(Volumes::Obb),
        Some(Volumes::Obb) => None,
    }
}

/// From the interface's points, which are larger than pixels on a dense screen.
pub fn pixel(context: &Context, points: egui::Vec2) -> Pixel {
    Pixel::new(points.x.into(), points.y.into()) * f64::from(context.pixels_per_point())
}

impl App<'_> {
    pub(super) fn toggle_playing(&mut self) {
        let outcome = self.player.toggle(&mut *self.show);
        self.report(outcome);
    }

    pub(super) fn cue(&mut self, action: CueAction) {
        if self.show.cue(action) {
            self.player.play();
        }
    }

    pub(super) fn keyboard(&mut self, context: &Context) {
        if context.egui_wants_keyboard_input() {
            return;
        }
        for event in context.input(|input| input.events.clone()) {
            if let egui::Event::Key { key, pressed: true, repeat, .. } = event
                && (!repeat || REPEATING.contains(&key))
            {
                KEYS.iter().filter(|(bound, ..)| *bound == key).for_each(|(.., action)| action(self));
            }
        }
    }

    pub(super) fn pointer(&mut self, ui: &mut Ui, free: Rect) {
        let response = ui.allocate_rect(free, Sense::CLICK | Sense::DRAG);
        let drag = pixel(ui.ctx(), response.drag_delta());
        let ray = response.interact_pointer_pos().map(|position| self.camera.ray(pixel(ui.ctx(), position.to_vec2())));
        let is_primary = response.clicked() || response.dragged_by(PointerButton::Primary);
        let (eye, is_shifted) = (self.camera.eye(), ui.input(|input| input.modifiers.shift));
        if response.drag_started_by(PointerButton::Primary) && is_shifted {
            // By now the pointer has moved on from where it was pressed.
            let pressed =
                ui.input(|input| input.pointer.press_origin()).map(|at| self.camera.ray(pixel(ui.ctx(), at.to_vec2())));
            if pressed.is_some_and(|ray| self.show.drag(Drag::Begin { eye, ray })) {
                self.player.play();
            }
        }
        let is_holding =
            self.show.drag(ray.filter(|_| response.dragged()).map_or(Drag::End, |ray| Drag::Move { eye, ray }));
        match ray {
            _ if is_holding => {}
            Some(ray) if is_primary && self.show.is_aiming() => self.cue(CueAction::Point { eye, ray }),
            Some(ray) if response.clicked() => self.overlays.body = self.show.pick(&self.camera, ray),
            _ if response.dragged_by(PointerButton::Secondary) => self.camera.pan(drag),
            _ => self.camera.orbit(drag),
        }
        if response.hovered() {
            self.camera.zoom((0.012 * f64::from(ui.input(|input| input.smooth_scroll_delta.y))).exp());
        }
    }
}
