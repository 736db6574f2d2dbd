//! A scene as a show.

mod cue;
mod cue_game;
mod cue_panel;
mod drag;
mod draw;
mod facts;
mod joints;
mod log;
mod reel;
#[cfg(test)]
mod tests;

use crate::camera::Camera;
use crate::overlays::{Levels, Overlays};
use crate::picture::Picture;
use crate::show::{CueAction, Drag, Facts, Show};
use carom::{Aabb, BodyRef, BodyState, Kind, Status, Vec3};
use carom_io::Result;
use carom_run::Simulation;
use carom_run::look::{self, Piece};
use carom_scene::{Actor, Scene};
use carom_world::internal;
use cue::{Cue, Tool};
use kiss3d::egui::Ui;
use reel::Reel;

/// How many times the scene's size a plane is drawn out to, which is past where it has faded away.
pub const PLANE_REACH: f64 = 40.0;

pub struct Playback {
    /// The scene at time 0.
    start: Simulation,
    /// The box round it then.
    stage: Aabb,
    looks: Vec<Vec<Piece>>,
    reel: Reel,
    levels: Levels,
    cue: Option<Cue>,
    grip: Option<drag::Grip>,
}

/// A body at the time that is shown.
struct Figure<'a> {
    actor: &'a Actor,
    body: BodyRef<'a>,
    state: BodyState,
    pieces: &'a [Piece],
}

impl Playback {
    pub fn new(scene: &Scene) -> Result<Self> {
        let start = Simulation::start(scene)?;
        let mut world = start.world().clone();
        world.set_history(true);
        internal::measure_costs(&mut world);
        Ok(Self {
            stage: look::stage(&world),
            looks: look::of_actors(&start, PLANE_REACH)?,
            reel: Reel::new(world, start.schedule()),
            levels: Levels::default(),
            cue: Cue::of(scene)?,
            grip: None,
            start,
        })
    }

    pub fn warnings(&self) -> &[String] {
        self.start.warnings()
    }

    fn figures(&self) -> impl Iterator<Item = Figure<'_>> {
        let cast = self.start.actors().iter().zip(self.reel.world().bodies()).zip(&self.looks);
        cast.map(|((actor, body), pieces)| Figure { actor, body, state: self.reel.state(&body), pieces })
    }

    /// The first body that is drawn along a ray, and how far off it is.
    fn body_along(&self, eye: Vec3, ray: Vec3) -> Option<(f64, &Actor)> {
        let hits = self.in_play().filter_map(|it| Some((look::along(it.pieces, &it.state.pose, eye, ray)?, it.actor)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn in_play(&self) -> impl Iterator<Item = Figure<'_>> {
        self.figures().filter(|figure| !matches!(figure.state.status, Status::Pocketed | Status::OffTable))
    }
}

impl Show for Playback {
    fn time(&self) -> f64 {
        self.reel.time()
    }

    fn end(&self) -> f64 {
        self.reel.end()
    }

    fn step(&self) -> f64 {
        self.start.schedule().dt
    }

    fn approach(&mut self, time: f64) -> Result<()> {
        self.reel.approach(time)
    }

    fn scout(&mut self) -> bool {
        self.cue.as_mut().is_some_and(Cue::scout) || self.reel.scout()
    }

    fn scouted(&self) -> f64 {
        self.reel.scouted()
    }

    fn marks(&self) -> Vec<f64> {
        self.reel.log.marks.clone()
    }

    fn impact_after(&self, time: f64) -> Option<f64> {
        self.reel.impacts().iter().map(|(when, _)| *when).find(|&when| when > time)
    }

    /// The bodies, and the ground under them. Those that have strayed far are left out, lest the rest shrink to
    /// nothing, unless nothing else moves.
    fn sights(&self) -> Vec<Aabb> {
        let nearby = self.stage.grown(0.3 * self.stage.size().norm());
        let seen = |figure: Figure| {
            let bounds = look::bounds_at(&figure.body, &figure.state.pose).filter(|_| !figure.pieces.is_empty())?;
            Some((bounds, figure.actor.kind, figure.state.status))
        };
        let (near, far): (Vec<_>, Vec<_>) =
            self.in_play().filter_map(seen).partition(|(bounds, ..)| nearby.contains(bounds));
        let is_still = near.iter().all(|&(_, kind, status)| kind == Kind::Static || status != Status::Moving);
        let strays = far.iter().filter(|&&(_, kind, _)| is_still && kind != Kind::Static);
        let mut sights: Vec<Aabb> = near.iter().chain(strays).map(|(bounds, ..)| *bounds).collect();
        if sights.is_empty() {
            return vec![self.stage];
        }
        let middle = sights.iter().fold(Aabb::EMPTY, |all, each| all.union(each)).center();
        sights.extend(look::feet(self.start.world(), middle).map(|foot| Aabb::of([foot])));
        sights
    }

    /// A scene whose gravity is along y is a side-on game, drawn in the xy plane.
    fn angles(&self) -> [f64; 2] {
        let gravity = self.start.world().gravity();
        match self.cue {
            Some(_) => [-90.0, 52.0],
            None if gravity.y.abs() > gravity.z.abs() => [-90.0, 76.0],
            None => [-68.0, 30.0],
        }
    }

    fn draw(&self, picture: &mut Picture, overlays: &Overlays) {
        self.in_play().for_each(|figure| self.draw_body(picture, overlays, &figure));
        if overlays.paths {
            self.figures().filter(|it| overlays.covers(&it.actor.name)).for_each(|it| self.draw_path(picture, &it));
        }
        if overlays.contacts {
            self.draw_contacts(picture);
        }
        if overlays.forces {
            self.draw_forces(picture);
        }
        self.draw_joints(picture, overlays);
        self.draw_forecast(picture);
    }

    fn facts(&self, chosen: Option<&str>) -> Vec<Facts> {
        let body = chosen.and_then(|name| self.figures().find(|figure| figure.actor.name == name));
        body.as_ref().map(facts::of_body).into_iter().chain([self.world_facts(), self.costs()]).collect()
    }

    fn has_body(&self, name: &str) -> bool {
        self.start.actors().iter().any(|actor| actor.name == name)
    }

    fn pick(&mut self, camera: &Camera, ray: Vec3) -> Option<String> {
        let name = self.body_along(camera.eye(), ray)?.1.name.to_string();
        if let Some(cue) = self.cue.as_mut().filter(|cue| cue.is_ball(&name)) {
            cue.ball.clone_from(&name);
        }
        Some(name)
    }

    fn drag(&mut self, drag: Drag) -> bool {
        self.handle_drag(drag)
    }

    fn controls(&mut self, ui: &mut Ui) -> Option<CueAction> {
        self.game_controls(ui).or(self.cue_controls(ui))
    }

    fn is_aiming(&self) -> bool {
        self.ready_cue().is_some_and(|cue| cue.tool != Tool::Orbit)
    }

    fn cue(&mut self, action: CueAction) -> bool {
        self.handle_cue(action)
    }
}
