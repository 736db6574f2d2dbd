//! Moving one mesh until it touches another.

mod course;
mod report;

pub use course::Course;
pub use report::{Contact, ContactReport, LeafSphere, Touch};

use carom::{Pose, TriMesh, Vec3};
use carom_geometry::Motion;
use carom_io::{Error, Result, Watch, limits, memory, refuse};
use carom_narrowphase::mesh::{LeafSpheres, MeshTree, TouchKind, first_leaf_touch, first_touch};
use carom_scene::{tree_kind, tree_named};
use rayon::prelude::*;
use report::Stats;
use std::f64::consts::TAU;
use std::time::Instant;

const TURNS_AT_A_TIME: f64 = 8.0;
/// The bytes that it takes to build a tree, for each triangle; and those of a motion, its answer and its line of the table.
const TRIANGLE_MEMORY: usize = 350;
const MOTION_MEMORY: usize = 900;

/// Two meshes with their trees. The first stays where it is, and the second is moved.
#[derive(Debug)]
pub struct MeshPair {
    meshes: [MeshTree; 2],
    /// There if the answer is to be the first touch of these.
    leaves: Option<[LeafSpheres; 2]>,
    setup_seconds: f64,
}

impl MeshPair {
    /// Builds the trees. `tree` is `aabb`, `obb` or `sphere`; only `sphere` with a `depth` changes the answers.
    pub fn new(a: TriMesh, b: TriMesh, tree: Option<&str>, depth: Option<u64>) -> Result<Self> {
        let began = Instant::now();
        let tree = tree.map(tree_named).transpose()?;
        let kinds = [tree_kind(tree, depth, &a)?, tree_kind(tree, depth, &b)?];
        memory::check(a.faces().len() + b.faces().len(), TRIANGLE_MEMORY, "for the trees of the meshes")?;
        let meshes: [MeshTree; 2] = rayon::join(|| MeshTree::new(a, kinds[0]), || MeshTree::new(b, kinds[1])).into();
        let leaves = depth.and_then(|_| Some([LeafSpheres::of(&meshes[0])?, LeafSpheres::of(&meshes[1])?]));
        Ok(Self { meshes, leaves, setup_seconds: began.elapsed().as_secs_f64() })
    }

    /// The first touch on each course within `duration` seconds, found on the current rayon pool.
    pub fn contacts(&self, courses: &[Course], duration: f64, watch: &Watch) -> Result<ContactReport> {
        if !(duration > 0.0 && duration <= limits::MAGNITUDE) {
            refuse!("the duration must be a finite number of seconds above 0, not {duration}");
        }
        memory::check(courses.len(), MOTION_MEMORY, format_args!("for {} motions", courses.len()))?;
        let [a, b] = self.meshes.each_ref().map(MeshTree::mesh);
        let motions = courses.iter().enumerate().map(|(place, course)| {
            let named =
                |error: Error| if courses.len() > 1 { error.within(format_args!("motion {place}")) } else { error };
            course.motion(a, b, duration).map_err(named)
        });
        let motions = motions.collect::<Result<Vec<Motion>>>()?;
        let began = Instant::now();
        watch.begin(motions.len() as u64);
        let answer = |motion: &Motion| {
            let touch = self.first_touch(motion, duration, watch)?;
            watch.advance(1);
            Ok(Contact { hit: touch.is_some(), touch })
        };
        let contacts = motions.par_iter().with_max_len(16).map(answer).collect::<Result<_>>()?;
        let stats = Stats { setup_seconds: self.setup_seconds, query_seconds: began.elapsed().as_secs_f64() };
        Ok(ContactReport { version: carom_io::FORMAT_VERSION, stats, contacts })
    }

    /// Searches a few turns at a time, so that a long search can be cancelled.
    fn first_touch(&self, motion: &Motion, duration: f64, watch: &Watch) -> Result<Option<Touch>> {
        let period = TAU / motion.spin.norm();
        // A mesh that only spins does nothing new after one turn.
        let end = if motion.velocity == Vec3::zeros() { duration.min(period) } else { duration };
        let mut from = 0.0;
        while from < end {
            watch.check()?;
            let until = end.min(from + TURNS_AT_A_TIME * period);
            if let Some(touch) = self.touch(motion, from, until) {
                return Ok(Some(touch));
            }
            from = until;
        }
        Ok(None)
    }

    fn touch(&self, motion: &Motion, from: f64, until: f64) -> Option<Touch> {
        let still = Motion::still(Pose::default());
        let plain = |time, kind, point: Vec3, normal: Vec3| Touch {
            time,
            point: point.into(),
            normal: normal.into(),
            triangles: None,
            spheres: None,
            unsure: kind == TouchKind::Unsure,
        };
        if let Some([a, b]) = &self.leaves {
            let found = first_leaf_touch(a, &still, b, motion, from, until)?;
            let spheres =
                found.spheres.map(|sphere| LeafSphere { center: sphere.center.into(), radius: sphere.radius });
            return Some(Touch { spheres: Some(spheres), ..plain(found.time, found.kind, found.point, found.normal) });
        }
        let found = first_touch(&self.meshes[0], &still, &self.meshes[1], motion, from, until)?;
        Some(Touch { triangles: Some(found.triangles), ..plain(found.time, found.kind, found.point, found.normal) })
    }
}
