//! Meshes that start round a circle, move to its middle, and stop where they touch.

use crate::camera::Camera;
use crate::overlays::{DEEPEST_LEVEL, IMPACT, Levels, NORMAL_LENGTH, Overlays, SWEPT_BOX};
use crate::picture::{Finish, Paint, Pen, Picture};
use crate::show::{CueAction, Facts, Show};
use carom::{Aabb, Pose, TreeKind, TriMesh, Vec3};
use carom_geometry::{Frame, Motion, Triangle};
use carom_io::Result;
use carom_narrowphase::mesh::{LeafSpheres, MeshTree, Sphere, distance, first_leaf_touch, first_touch};
use carom_run::look::{Color, Surface};
use kiss3d::egui::{Slider, Ui};
use std::f64::consts::{PI, TAU};
use std::sync::Arc;
use std::time::Instant;

/// The seconds that a mesh would take to reach the middle.
const JOURNEY: f64 = 3.0;
const LEAVES: [Color; 2] = [Color([255, 255, 255]), Color([130, 255, 150])];
const LIT: Color = Color([255, 235, 60]);

struct Guest {
    name: String,
    tree: MeshTree,
    leaves: LeafSpheres,
    surface: Arc<Surface>,
    motion: Motion,
    /// When it touches another.
    stop: f64,
}

impl Guest {
    fn pose_at(&self, time: f64) -> Pose {
        self.motion.pose_at(time.min(self.stop))
    }

    fn motion_from(&self, time: f64) -> Motion {
        if time < self.stop { self.motion } else { Motion::still(self.pose_at(time)) }
    }

    fn bounds_at(&self, time: f64) -> Aabb {
        self.tree.mesh().bounds().placed(&self.pose_at(time))
    }

    /// The leaf sphere that `point` is deepest in.
    fn leaf_at(&self, point: Vec3, time: f64) -> Sphere {
        let pose = self.pose_at(time);
        let placed = self.leaves.spheres().iter().map(|leaf| Sphere { center: pose.to_world(leaf.center), ..*leaf });
        let depth = |leaf: &Sphere| leaf.radius - (point - leaf.center).norm();
        placed.max_by(|a, b| depth(a).total_cmp(&depth(b))).unwrap_or(Sphere { center: point, radius: 0.0 })
    }
}

fn octree(mesh: TriMesh, depth: u32) -> (MeshTree, LeafSpheres) {
    let tree = MeshTree::new(mesh, TreeKind::Sphere { depth });
    let leaves = LeafSpheres::of(&tree).expect("a sphere octree has leaf spheres");
    (tree, leaves)
}

struct Touch {
    time: f64,
    guests: [usize; 2],
    point: Vec3,
    normal: Vec3,
    spheres: [Sphere; 2],
    /// The triangles that touch, or the nearest two when it is the spheres that do.
    triangles: [u32; 2],
    gap: f64,
}

pub struct Meeting {
    guests: Vec<Guest>,
    touches: Vec<Touch>,
    depth: u32,
    /// Whether they stop as soon as their leaf spheres touch.
    coarse: bool,
    time: f64,
    query_seconds: f64,
    levels: Levels,
}

impl Meeting {
    pub fn new(meshes: Vec<(String, TriMesh)>, depth: u32, coarse: bool) -> Self {
        let count = meshes.len() as f64;
        let widest = meshes.iter().map(|(_, mesh)| mesh.bounds().size().norm()).fold(0.0, f64::max);
        // Neighbours start with room for a Ritter sphere, which is somewhat larger than the least one.
        let radius = if meshes.len() > 1 { 0.7 * widest / (PI / count).sin() } else { 0.0 };
        let guest = |(index, (name, mesh)): (usize, (String, TriMesh))| {
            let (sin, cos) = (TAU * index as f64 / count).sin_cos();
            let inward = Vec3::new(cos, sin, 0.0) * radius;
            let motion = Motion::steady(Pose::at(-inward - mesh.bounds().center()), inward / JOURNEY, Vec3::zeros());
            let surface = Arc::new(Surface::creased(mesh.triangles()));
            let (tree, leaves) = octree(mesh, depth);
            Guest { name, tree, leaves, surface, motion, stop: JOURNEY }
        };
        let guests = meshes.into_iter().enumerate().map(guest).collect();
        let (touches, levels) = Default::default();
        let mut meeting = Self { guests, touches, depth, coarse, time: 0.0, query_seconds: 0.0, levels };
        meeting.plan();
        meeting
    }

    /// Finds the touches in order. Each stops two meshes, which the rest may then run into.
    fn plan(&mut self) {
        let (start, count) = (Instant::now(), self.guests.len());
        self.touches.clear();
        self.guests.iter_mut().for_each(|guest| guest.stop = JOURNEY);
        loop {
            let from = self.touches.last().map_or(0.0, |touch| touch.time);
            let pairs = (0..count).flat_map(|b| (0..b).map(move |a| [a, b]));
            let moving = pairs.filter(|pair| pair.iter().any(|&guest| self.guests[guest].stop > from));
            let touches = moving.filter_map(|pair| self.touch(pair, from));
            let Some(first) = touches.min_by(|a, b| a.time.total_cmp(&b.time)) else { break };
            for guest in first.guests {
                self.guests[guest].stop = self.guests[guest].stop.min(first.time);
            }
            self.touches.push(first);
        }
        self.query_seconds = start.elapsed().as_secs_f64();
        self.time = self.time.min(self.end());
    }

    fn touch(&self, guests: [usize; 2], from: f64) -> Option<Touch> {
        let [a, b] = guests.map(|guest| &self.guests[guest]);
        let (motion_a, motion_b) = (&a.motion_from(from), &b.motion_from(from));
        if self.coarse {
            let hit = first_leaf_touch(&a.leaves, motion_a, &b.leaves, motion_b, from, JOURNEY)?;
            let (time, point, normal, spheres) = (hit.time, hit.point, hit.normal, hit.spheres);
            let reach = 4.0 * (spheres[0].radius + spheres[1].radius);
            let nearest = distance(&a.tree, &a.pose_at(time), &b.tree, &b.pose_at(time), reach)?;
            Some(Touch { time, guests, point, normal, spheres, triangles: nearest.triangles, gap: nearest.distance })
        } else {
            let hit = first_touch(&a.tree, motion_a, &b.tree, motion_b, from, JOURNEY)?;
            let (time, point, normal, triangles) = (hit.time, hit.point, hit.normal, hit.triangles);
            let spheres = [a, b].map(|guest| guest.leaf_at(point, time));
            Some(Touch { time, guests, point, normal, spheres, triangles, gap: 0.0 })
        }
    }

    fn past_touches(&self) -> impl Iterator<Item = &Touch> {
        self.touches.iter().filter(|touch| touch.time <= self.time)
    }

    fn triangle(&self, touch: &Touch, side: usize) -> Triangle {
        let guest = &self.guests[touch.guests[side]];
        guest.tree.mesh().triangle(touch.triangles[side]).map(|corner| guest.pose_at(touch.time).to_world(corner))
    }

    fn draw_touch(&self, picture: &mut Picture, touch: &Touch) {
        for (side, (sphere, color)) in touch.spheres.iter().zip(LEAVES).enumerate() {
            picture.wire_sphere(sphere.center, sphere.radius, color);
            let [a, b, c] = self.triangle(touch, side);
            picture.glowing_triangle([a, b, c], LIT);
            picture.polyline([a, b, c, a], Pen::new(LIT, 1.0, 1.5).on_top());
        }
    }
}

impl Show for Meeting {
    fn time(&self) -> f64 {
        self.time
    }

    fn end(&self) -> f64 {
        self.guests.iter().map(|guest| guest.stop).fold(0.0, f64::max)
    }

    fn step(&self) -> f64 {
        1.0 / 60.0
    }

    fn approach(&mut self, time: f64) -> Result<()> {
        self.time = time;
        Ok(())
    }

    fn marks(&self) -> Vec<f64> {
        self.touches.iter().map(|touch| touch.time).collect()
    }

    fn impact_after(&self, time: f64) -> Option<f64> {
        self.marks().into_iter().find(|&mark| mark > time)
    }

    fn sights(&self) -> Vec<Aabb> {
        self.guests.iter().map(|guest| guest.bounds_at(self.time)).collect()
    }

    fn angles(&self) -> [f64; 2] {
        [-90.0, 45.0]
    }

    fn draw(&self, picture: &mut Picture, overlays: &Overlays) {
        for (index, guest) in self.guests.iter().enumerate() {
            let (pose, color) = (guest.pose_at(self.time), Color::nth(index));
            picture.surface(&guest.surface, &pose.into(), Vec3::repeat(1.0), Paint::new(color, Finish::Gloss));
            if overlays.boxes {
                let swept = guest.bounds_at(self.time).union(&guest.bounds_at(self.time + self.step()));
                picture.wire_box(&swept, &Frame::IDENTITY, SWEPT_BOX);
            }
            if overlays.covers(&guest.name) {
                self.levels.draw(picture, overlays, guest.tree.mesh(), &pose);
                if overlays.paths {
                    picture
                        .line([0.0, self.time].map(|time| guest.bounds_at(time).center()), Pen::new(color, 1.0, 1.5));
                }
            }
        }
        for touch in self.past_touches() {
            self.draw_touch(picture, touch);
            if overlays.contacts {
                picture.pin(touch.point, touch.normal, NORMAL_LENGTH, IMPACT);
            }
        }
    }

    fn facts(&self, _: Option<&str>) -> Vec<Facts> {
        let total = |count: fn(&Guest) -> usize| self.guests.iter().map(count).sum::<usize>().to_string();
        let meshes = vec![
            ("triangles", total(|guest| guest.tree.mesh().faces().len())),
            ("leaf spheres", total(|guest| guest.leaves.spheres().len())),
            ("search", format!("{:.3} ms", 1e3 * self.query_seconds)),
        ];
        let touch = |touch: &Touch| {
            let [a, b] =
                [0, 1].map(|side| format!("{} of {}", touch.triangles[side], self.guests[touch.guests[side]].name));
            let (time, gap) = (format!("{:.9} s", touch.time), format!("{:.3} mm", 1e3 * touch.gap));
            ("Touch", vec![("time", time), ("triangle", a), ("triangle", b), ("gap", gap)])
        };
        [("Meshes", meshes)].into_iter().chain(self.past_touches().map(touch)).collect()
    }

    fn has_body(&self, name: &str) -> bool {
        self.guests.iter().any(|guest| guest.name == name)
    }

    fn pick(&mut self, camera: &Camera, ray: Vec3) -> Option<String> {
        let reach = |guest: &Guest| {
            let frame = Frame::from(guest.pose_at(self.time));
            guest.surface.ray_distance(frame.to_local(camera.eye()), frame.unrotate(ray))
        };
        let hits = self.guests.iter().filter_map(|guest| Some((reach(guest)?, guest)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, guest)| guest.name.clone())
    }

    fn controls(&mut self, ui: &mut Ui) -> Option<CueAction> {
        let was_over = self.time == self.end();
        let deepened = ui.add(Slider::new(&mut self.depth, 0..=DEEPEST_LEVEL).text("octree depth")).changed();
        if deepened {
            for guest in &mut self.guests {
                (guest.tree, guest.leaves) = octree(guest.tree.mesh().clone(), self.depth);
            }
        }
        if ui.checkbox(&mut self.coarse, "Stop at the leaf spheres").changed() || deepened {
            self.plan();
            self.time = if was_over { self.end() } else { self.time };
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cubes(count: usize, depth: u32, coarse: bool) -> Meeting {
        let vertices =
            Surface::cube().vertices.iter().map(|[position, _]| Vec3::from(position.map(f64::from))).collect();
        let cube = TriMesh::new(vertices, Surface::cube().faces.clone()).unwrap();
        Meeting::new(vec![("cube".into(), cube); count], depth, coarse)
    }

    #[test]
    fn cubes_stop_face_to_face_however_many_there_are() {
        for count in [2, 3, 4, 7] {
            let meeting = cubes(count, 2, false);
            let centers: Vec<_> = meeting.guests.iter().map(|guest| guest.pose_at(JOURNEY).position).collect();
            for (index, center) in centers.iter().enumerate() {
                let others = centers.iter().enumerate().filter(|(other, _)| *other != index);
                let nearest = others.map(|(_, other)| (other - center).amax()).fold(f64::INFINITY, f64::min);
                assert!((2.0..2.0 + 1e-7).contains(&nearest), "{nearest} among {count}");
            }
        }
    }

    #[test]
    fn a_coarse_meeting_stops_sooner_with_its_spheres_touching() {
        let coarse = cubes(2, 1, true);
        let [a, b] = coarse.touches[0].spheres;
        assert!(((a.center - b.center).norm() - a.radius - b.radius).abs() < 1e-8);
        assert!(coarse.end() < cubes(2, 1, false).end());
    }
}
