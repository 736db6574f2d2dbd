//! What the window and the renderer need of anything that they play.

use crate::camera::Camera;
use crate::overlays::Overlays;
use crate::picture::Picture;
use carom::{Aabb, Vec3};
use carom_io::Result;
use kiss3d::egui::Ui;

/// Rows of a label and a value, under a heading.
pub type Facts = (&'static str, Vec<(&'static str, String)>);

/// What a player can do at a table.
#[derive(Clone, Copy, Debug)]
pub enum CueAction {
    /// Aims at the point along a ray, or puts the ball there.
    Point {
        eye: Vec3,
        ray: Vec3,
    },
    /// Turns the aim to the left, in degrees.
    Turn(f64),
    ToggleAim,
    Shoot,
}

/// What the pointer does to a body that it drags, with the ray from the eye through it.
#[derive(Clone, Copy, Debug)]
pub enum Drag {
    Begin { eye: Vec3, ray: Vec3 },
    Move { eye: Vec3, ray: Vec3 },
    End,
}

/// Something that moves from time 0 to an end. What it shows at a time doesn't depend on how it got there.
pub trait Show {
    /// The time that is shown, in seconds.
    fn time(&self) -> f64;

    /// The latest that it can end. This falls when it is found to stop sooner.
    fn end(&self) -> f64;

    /// The length of one step.
    fn step(&self) -> f64;

    /// Does at most about one step's work towards showing `time`, which is from 0 to the end.
    fn approach(&mut self, time: f64) -> Result<()>;

    /// Works one step further ahead of what is shown. False once there is nothing left to do.
    fn scout(&mut self) -> bool {
        false
    }

    /// How far ahead it has been worked out.
    fn scouted(&self) -> f64 {
        self.end()
    }

    /// The times of the impacts found so far, in order. Some are left out where they are dense.
    fn marks(&self) -> Vec<f64>;

    /// The first impact after `time`, if the last approach came upon it.
    fn impact_after(&self, time: f64) -> Option<f64>;

    /// The boxes that the camera should have in sight.
    fn sights(&self) -> Vec<Aabb>;

    /// The azimuth and elevation, in degrees, that it is best seen from.
    fn angles(&self) -> [f64; 2];

    fn draw(&self, picture: &mut Picture, overlays: &Overlays);

    /// The panel's figures, with those of the `chosen` body.
    fn facts(&self, chosen: Option<&str>) -> Vec<Facts>;

    fn has_body(&self, name: &str) -> bool;

    /// The name of the body that a click along `ray` from the camera means. On a table, a ball is then the one to strike.
    fn pick(&mut self, camera: &Camera, ray: Vec3) -> Option<String>;

    /// Drags a body on a spring, and says whether one is held.
    fn drag(&mut self, _: Drag) -> bool {
        false
    }

    /// Adds its own controls to the panel.
    fn controls(&mut self, ui: &mut Ui) -> Option<CueAction>;

    /// Whether a press of the mouse is for the cue, and not for the camera.
    fn is_aiming(&self) -> bool {
        false
    }

    /// Does what the player asks, and says whether a shot was played.
    fn cue(&mut self, _: CueAction) -> bool {
        false
    }
}
