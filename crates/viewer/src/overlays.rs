//! What can be drawn over the bodies to explain them.

use crate::picture::{Paint, Pen, Picture};
use carom::{Aabb, Pose, TreeKind, TriMesh, Vec3};
use carom_geometry::Frame;
use carom_midphase::{RoundedBox, Tree};
use carom_run::look::{Color, Surface};
use clap::builder::RangedI64ValueParser;
use clap::{Args, ValueEnum};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

pub const CONTACT: Pen = Pen::new(Color([255, 214, 64]), 1.0, 1.6).on_top();
pub const IMPACT: Pen = Pen::new(Color([255, 72, 72]), 1.0, 2.2).on_top();
pub const FORCE: Pen = Pen::new(Color([96, 255, 128]), 1.0, 2.0).on_top();
pub const JOINT: Pen = Pen::new(Color([255, 255, 255]), 1.0, 2.0).on_top();
pub const LIMIT: Pen = Pen::new(Color([255, 110, 220]), 0.9, 1.4).on_top();
pub const SWEPT_BOX: Pen = Pen::new(Color([120, 255, 170]), 0.7, 1.0);
pub const ASLEEP: Color = Color([84, 96, 128]);
pub const ALONE: Color = Color([200, 200, 200]);
const VOLUME: Color = Color([120, 205, 255]);
/// The length of a contact's normal, in pixels.
pub const NORMAL_LENGTH: f64 = 26.0;
/// The same for the greatest force.
pub const FORCE_LENGTH: f64 = 90.0;
pub const DEEPEST_LEVEL: u32 = 8;

pub fn level_parser() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(0..=i64::from(DEEPEST_LEVEL))
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Overlays")]
pub struct Overlays {
    /// Mark contacts in yellow and impacts in red, with their normals
    #[arg(long)]
    pub contacts: bool,
    /// Draw the force at each lasting contact in green, in proportion to the greatest
    #[arg(long)]
    pub forces: bool,
    /// Mark joints in white, with their limits in pink
    #[arg(long)]
    pub joints: bool,
    /// Paint the bodies of each island in one colour, and those in none grey
    #[arg(long)]
    pub islands: bool,
    /// Outline the swept boxes that the broadphase sorts
    #[arg(long)]
    pub boxes: bool,
    /// Draw the paths that the bodies have taken
    #[arg(long)]
    pub paths: bool,
    /// Paint sleeping bodies grey-blue
    #[arg(long)]
    pub sleeping: bool,
    /// Draw what a robot's links collide with, in place of their visuals
    #[arg(long)]
    pub shapes: bool,
    /// Draw one level of this kind of tree round each mesh
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub tree: Option<Volumes>,
    /// The level of the tree; 0 is its root
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = level_parser())]
    pub level: u32,
    /// Draw the tree and the path of this body alone
    #[arg(long, value_name = "NAME")]
    pub body: Option<String>,
}

impl Overlays {
    /// Whether the overlays that can be kept to one body are drawn for this one.
    pub fn covers(&self, name: &str) -> bool {
        self.body.as_ref().is_none_or(|chosen| chosen == name)
    }
}

/// A kind of tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Volumes {
    Sphere,
    Aabb,
    Obb,
}

/// The level that was last drawn of each mesh's tree. Meshes are known by address, so it must not outlive them.
#[derive(Default)]
pub struct Levels(RefCell<HashMap<*const TriMesh, Level>>);

type Level = ((Volumes, u32), Rc<[RoundedBox]>);

impl Levels {
    /// Draws the level that the overlays ask for, if any, round a mesh at `pose`.
    pub fn draw(&self, picture: &mut Picture, overlays: &Overlays, mesh: &TriMesh, pose: &Pose) {
        let Some(kind) = overlays.tree else { return };
        let (volumes, body) = (self.of(mesh, kind, overlays.level), Frame::from(*pose));
        // Volumes overlap more as they get more numerous, so each is made fainter.
        let opacity = 0.16 / (volumes.len() as f64).powf(0.18);
        for volume in volumes.iter() {
            let frame = Frame { basis: body.basis * volume.frame.basis, origin: body.to_world(volume.frame.origin) };
            if volume.radius > 0.0 {
                picture.ball(frame.origin, volume.radius, Paint::glass(VOLUME, opacity));
            } else {
                picture.surface(Surface::cube(), &frame, volume.half, Paint::glass(VOLUME, 0.6 * opacity));
                picture.wire_box(&Aabb::around(Vec3::zeros(), volume.half), &frame, Pen::new(VOLUME, 0.55, 1.0));
            }
        }
    }

    fn of(&self, mesh: &TriMesh, volumes: Volumes, level: u32) -> Rc<[RoundedBox]> {
        let mut known = self.0.borrow_mut();
        if let Some((_, boxes)) = known.get(&(mesh as *const _)).filter(|(which, _)| *which == (volumes, level)) {
            return boxes.clone();
        }
        let kind = match volumes {
            Volumes::Sphere => TreeKind::Sphere { depth: level },
            Volumes::Aabb => TreeKind::Aabb,
            Volumes::Obb => TreeKind::Obb,
        };
        let boxes: Rc<[_]> = Tree::of_mesh(mesh, kind).level(level).into();
        known.insert(mesh, ((volumes, level), boxes.clone()));
        boxes
    }
}
