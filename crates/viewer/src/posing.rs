//! A robot that is posed by sliders, or that follows a path until it first touches something. Nothing is simulated.

use crate::camera::Camera;
use crate::overlays::{CONTACT, IMPACT, NORMAL_LENGTH, Overlays};
use crate::picture::{Finish, Paint, Pen, Picture};
use crate::playback::PLANE_REACH;
use crate::show::{CueAction, Facts, Show};
use carom::robots::{PathChecker, PathHit, Robot, Separation};
use carom::{Aabb, BodyId, JointKind, Pose, Vec3};
use carom_io::Result;
use carom_run::Simulation;
use carom_run::look::{self, Color, Piece, Role};
use carom_run::path::own_name;
use kiss3d::egui::{Label, Slider, SliderClamping, Ui};
use std::f64::consts::PI;

const TOUCHING: Color = Color([255, 84, 72]);
/// The trace of a path up to its first touch, and beyond that.
const TRACE: [Pen; 2] = [Pen::new(Color([96, 255, 128]), 1.0, 2.0), Pen::new(TOUCHING, 0.7, 1.5)];
/// How many lines a segment's trace is made of, unless that would give the whole path more than the second number.
const TRACE_LINES: [usize; 2] = [32, 4096];

pub struct Posing {
    start: Simulation,
    looks: Vec<Vec<Piece>>,
    robot: Robot,
    checker: PathChecker,
    /// Each joint's label, and how far its slider goes.
    sliders: Vec<(String, [f64; 2])>,
    /// Each segment between these takes one second.
    waypoints: Vec<Vec<f64>>,
    touch: Option<(f64, PathHit)>,
    /// Where the link that travels furthest is, by time.
    trace: Vec<(f64, Vec3)>,
    time: f64,
    positions: Vec<f64>,
    /// Of every body, at those positions.
    poses: Vec<Pose>,
    clearance: Option<Separation>,
}

impl Posing {
    /// With no waypoints, the robot stands as it starts.
    pub fn new(start: Simulation, (name, robot): (&str, Robot), margin: f64, waypoints: Vec<Vec<f64>>) -> Result<Self> {
        let world = start.world();
        let checker = PathChecker::new(world, &robot, margin)?;
        let slider = |(&id, limits): (&carom::JointId, &[f64; 2])| {
            let joint = world.joint(id)?;
            let usual = if joint.kind() == JointKind::Hinge { PI } else { 1.0 };
            let range = limits.map(|end| if end.is_finite() { end } else { usual.copysign(end) });
            Ok((own_name(&joint.name(), name).to_owned(), range))
        };
        let hit = |(place, [from, to]): (usize, &[Vec<f64>; 2])| {
            checker.segment(from, to).map(|hit| hit.map(|hit| (place as f64 + hit.time, hit))).transpose()
        };
        let mut posing = Self {
            looks: look::of_actors(&start, PLANE_REACH)?,
            sliders: robot.joints().iter().zip(robot.limits()).map(slider).collect::<Result<_>>()?,
            touch: waypoints.array_windows().enumerate().find_map(hit).transpose()?,
            waypoints: if waypoints.is_empty() { vec![robot.positions(world)?] } else { waypoints },
            poses: world.bodies().map(|body| body.state().pose).collect(),
            trace: Vec::new(),
            time: 0.0,
            positions: Vec::new(),
            clearance: None,
            start,
            robot,
            checker,
        };
        posing.trace = posing.longest_trace()?;
        posing.approach(0.0)?;
        Ok(posing)
    }

    fn segments(&self) -> usize {
        self.waypoints.len() - 1
    }

    fn positions_at(&self, time: f64) -> Vec<f64> {
        let [from, to] =
            [time.floor(), time.ceil()].map(|place| &self.waypoints[(place as usize).min(self.segments())]);
        from.iter().zip(to).map(|(from, to)| from + (to - from) * time.fract()).collect()
    }

    fn longest_trace(&self) -> Result<Vec<(f64, Vec3)>> {
        let lines = (TRACE_LINES[1] / self.segments().max(1)).clamp(1, TRACE_LINES[0]);
        let mut traces = vec![Vec::new(); self.robot.links().len()];
        for time in (0..=lines * self.segments()).map(|line| line as f64 / lines as f64) {
            let poses = self.robot.forward_kinematics(&self.positions_at(time))?;
            traces.iter_mut().zip(poses).for_each(|(trace, pose)| trace.push((time, pose.position)));
        }
        let length = |trace: &[(f64, Vec3)]| trace.array_windows().map(|[a, b]| (b.1 - a.1).norm()).sum::<f64>();
        Ok(traces.into_iter().max_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or_default())
    }

    fn pose(&mut self, positions: Vec<f64>) -> Result<()> {
        for (id, pose) in self.robot.links().iter().zip(self.robot.forward_kinematics(&positions)?) {
            self.poses[id.index()] = pose;
        }
        self.clearance = self.checker.clearance(&positions)?;
        self.positions = positions;
        Ok(())
    }

    /// The two bodies that touch, in the pose that is shown.
    fn touching(&self) -> Option<[BodyId; 2]> {
        let at_touch = self.touch.filter(|(time, _)| self.positions == self.positions_at(*time));
        let crossed = self.clearance.filter(|gap| gap.distance <= 0.0);
        at_touch.map(|(_, hit)| [hit.a, hit.b]).or(crossed.map(|gap| [gap.a, gap.b]))
    }

    fn name_of(&self, body: BodyId) -> String {
        self.start.actors()[body.index()].name.to_string()
    }
}

impl Show for Posing {
    fn time(&self) -> f64 {
        self.time
    }

    fn end(&self) -> f64 {
        self.touch.map_or(self.segments() as f64, |(time, _)| time)
    }

    fn step(&self) -> f64 {
        1.0 / 60.0
    }

    fn approach(&mut self, time: f64) -> Result<()> {
        self.time = time;
        self.pose(self.positions_at(time))
    }

    fn marks(&self) -> Vec<f64> {
        self.touch.iter().map(|(time, _)| *time).collect()
    }

    fn impact_after(&self, time: f64) -> Option<f64> {
        self.marks().into_iter().find(|&mark| mark > time)
    }

    fn sights(&self) -> Vec<Aabb> {
        let placed =
            self.looks.iter().zip(&self.poses).flat_map(|(pieces, pose)| pieces.iter().map(move |it| (it, pose)));
        let bodies = placed.filter(|(piece, _)| piece.role != Role::Plane).map(|(piece, pose)| piece.bounds_at(pose));
        bodies.chain([Aabb::of(self.trace.iter().map(|(_, point)| *point))]).collect()
    }

    fn angles(&self) -> [f64; 2] {
        [-50.0, 25.0]
    }

    fn draw(&self, picture: &mut Picture, overlays: &Overlays) {
        let touching = self.touching();
        for ((actor, pieces), pose) in self.start.actors().iter().zip(&self.looks).zip(&self.poses) {
            let is_touching = touching.is_some_and(|pair| pair.contains(&actor.id));
            for piece in pieces.iter().filter(|piece| piece.role.is_drawn(overlays.shapes)) {
                let (color, finish) = match piece.role {
                    Role::Plane => (piece.color, Finish::Ground),
                    _ => (if is_touching { TOUCHING } else { piece.color }, Finish::Gloss),
                };
                let paint = Paint { color, finish, opacity: piece.opacity };
                picture.surface(&piece.surface, &pose.then(&piece.pose).into(), piece.scale, paint);
            }
        }
        for [(time, from), (_, to)] in self.trace.array_windows() {
            picture.line([*from, *to], TRACE[usize::from(*time >= self.end())]);
        }
        if let Some((_, hit)) = self.touch {
            picture.pin(hit.point, hit.normal, NORMAL_LENGTH, IMPACT);
        }
        if let Some(gap) = self.clearance.filter(|_| overlays.contacts) {
            picture.line(gap.points, CONTACT);
        }
    }

    fn facts(&self, _: Option<&str>) -> Vec<Facts> {
        let pair = |a, b| [("link", self.name_of(a)), ("body", self.name_of(b))];
        let gap = self.clearance.map(|gap| {
            let distance = ("distance", format!("{:.3} mm", 1e3 * gap.distance.max(0.0)));
            ("Clearance", [distance].into_iter().chain(pair(gap.a, gap.b)).collect())
        });
        let touch = self.touch.map(|(time, hit)| {
            let when = [("segment", format!("{:.0}", time - hit.time)), ("time", format!("{:.6}", hit.time))];
            ("First touch", [when, pair(hit.a, hit.b)].concat())
        });
        let clear =
            (self.segments() > 0).then(|| ("Path", vec![("segments", format!("all {} clear", self.segments()))]));
        gap.into_iter().chain(touch.or(clear)).collect()
    }

    fn has_body(&self, name: &str) -> bool {
        self.start.actors().iter().any(|actor| actor.name == name)
    }

    fn pick(&mut self, camera: &Camera, ray: Vec3) -> Option<String> {
        let cast = self.start.actors().iter().zip(&self.looks).zip(&self.poses);
        let hits =
            cast.filter_map(|((actor, pieces), pose)| Some((look::along(pieces, pose, camera.eye(), ray)?, actor)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, actor)| actor.name.to_string())
    }

    fn controls(&mut self, ui: &mut Ui) -> Option<CueAction> {
        let mut positions = self.positions.clone();
        ui.scope(|ui| {
            ui.spacing_mut().slider_width *= 1.9;
            for ((label, [low, high]), position) in self.sliders.iter().zip(&mut positions) {
                ui.add(Label::new(label).truncate());
                let slider = Slider::new(position, *low..=*high).clamping(SliderClamping::Edits);
                ui.add(slider.custom_formatter(|position, _| format!("{position:.3}")));
            }
        });
        if positions != self.positions {
            // Only a limit too large to be a position is refused, and the slider then stays where it was.
            _ = self.pose(positions);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use carom_scene::{Assets, Scene};
    use serde_json::json;

    #[test]
    fn a_path_ends_at_its_first_touch_with_the_two_bodies_marked() {
        let boom = json!({ "name": "crane/boom", "shape": { "type": "sphere", "radius": 0.1 }, "position": [1, 0, 0] });
        let post = json!({ "kind": "static", "shape": { "type": "sphere", "radius": 0.1 }, "position": [-1, 0, 0] });
        let slew = json!({ "type": "hinge", "b": "crane/boom", "anchor": [0, 0, 0], "axis": [0, 0, 1] });
        let scene = json!({ "bodies": [boom, post], "joints": [slew] });
        let start = Simulation::start(&Scene::from_json(&scene, ".".as_ref(), Assets::default()).unwrap()).unwrap();
        let robot = Robot::named(start.world(), "crane").unwrap();
        let mut posing = Posing::new(start, ("crane", robot), 0.0, vec![vec![0.0], vec![2.0], vec![4.0]]).unwrap();
        let angle = PI - 2.0 * 0.1_f64.asin();
        assert!((posing.end() - angle / 2.0).abs() < 1e-8, "{}", posing.end());
        assert_eq!(posing.touching(), None);
        posing.approach(posing.end()).unwrap();
        assert!((posing.poses[0].position - Vec3::new(angle.cos(), angle.sin(), 0.0)).norm() < 1e-7);
        assert_eq!(posing.touching().map(|pair| pair.map(BodyId::index)), Some([0, 1]));
    }
}
