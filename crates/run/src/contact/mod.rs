//! Moving one mesh until it touches another.

mod course;
mod report;

pub use course::Course;
pub use report::{Clearance, Contact, ContactReport, LeafSphere, Start, Touch};

use carom::{Pose, TriMesh, Vec3};
use carom_geometry::Motion;
use carom_io::{Error, Result, Watch, limits, memory, refuse};
use carom_narrowphase::mesh::{self, LeafSpheres, MeshTree, Seated, TouchKind, first_leaf_touch, first_touch};
use carom_narrowphase::pair::{Form, Geometry, Mover, least_gap};
use carom_scene::{tree_kind, tree_named};
use rayon::prelude::*;
use report::Stats;
use std::f64::consts::TAU;
use std::time::Instant;

const TURNS_AT_A_TIME: f64 = 8.0;
/// The bytes that it takes to build a tree, for each triangle; and those of a motion, its answer and its line of the table.
const TRIANGLE_MEMORY: usize = 350;
const MOTION_MEMORY: usize = 900;

/// What is asked about two meshes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    /// `aabb`, `obb` or `sphere`. Only `sphere` with a `depth` changes the answers.
    pub tree: Option<String>,
    /// That of the leaf spheres whose first touch is wanted.
    pub depth: Option<u64>,
    /// The factor by which both meshes are scaled about their origins.
    pub scale: Option<f64>,
    /// A further factor for each.
    pub scales: [Option<f64>; 2],
    /// Whether meshes that start touching hit only where they would cross.
    pub from_touch: bool,
    /// Whether a miss is to say how close it came.
    pub clearance: bool,
}

impl Question {
    fn scaled(&self, side: usize, mesh: TriMesh) -> Result<TriMesh> {
        let mut factor = 1.0;
        for (name, scale) in [("scale", self.scale), (["scale of A", "scale of B"][side], self.scales[side])] {
            match scale {
                Some(scale) if !(scale > 0.0 && scale.is_finite()) => {
                    refuse!("the {name} must be a finite number above 0, not {scale}")
                }
                _ => factor *= scale.unwrap_or(1.0),
            }
        }
        if factor == 1.0 {
            return Ok(mesh);
        }
        let size = factor * mesh.bounds().min.amax().max(mesh.bounds().max.amax());
        if !(1.0 / limits::MAGNITUDE..=limits::MAGNITUDE).contains(&size) {
            refuse!("a scale of {factor:e} would make a mesh {size:e} m across");
        }
        match TriMesh::new(mesh.vertices().iter().map(|vertex| vertex * factor).collect(), mesh.faces().to_vec()) {
            Ok(mesh) => Ok(mesh),
            Err(error) => refuse!("at a scale of {factor:e}, {error}"),
        }
    }
}

/// Two meshes with their trees. The first stays where it is, and the second is moved.
#[derive(Debug)]
pub struct MeshPair {
    shapes: [Geometry; 2],
    question: Question,
    /// There if the answer is to be the first touch of these.
    leaves: Option<[LeafSpheres; 2]>,
    setup_seconds: f64,
}

impl MeshPair {
    /// Builds the trees.
    pub fn new(a: TriMesh, b: TriMesh, question: Question) -> Result<Self> {
        let (began, depth) = (Instant::now(), question.depth);
        if depth.is_some() && (question.from_touch || question.clearance) {
            refuse!("a depth asks for the touch of leaf spheres, which can't start from a touch or give a clearance");
        }
        let tree = question.tree.as_deref().map(tree_named).transpose()?;
        let (a, b) = (question.scaled(0, a)?, question.scaled(1, b)?);
        let kinds = [tree_kind(tree, depth, &a)?, tree_kind(tree, depth, &b)?];
        memory::check(a.faces().len() + b.faces().len(), TRIANGLE_MEMORY, "for the trees of the meshes")?;
        let meshes: [MeshTree; 2] = rayon::join(|| MeshTree::new(a, kinds[0]), || MeshTree::new(b, kinds[1])).into();
        let leaves = depth.and_then(|_| Some([LeafSpheres::of(&meshes[0])?, LeafSpheres::of(&meshes[1])?]));
        let shapes = meshes.map(|mesh| Geometry::new(Form::Mesh(mesh)));
        Ok(Self { shapes, question, leaves, setup_seconds: began.elapsed().as_secs_f64() })
    }

    fn meshes(&self) -> [&MeshTree; 2] {
        self.shapes.each_ref().map(|shape| match shape.form() {
            Form::Mesh(mesh) => mesh,
            _ => unreachable!("both were made from meshes"),
        })
    }

    /// The first touch on each course within `duration` seconds, found on the current rayon pool.
    pub fn contacts(&self, courses: &[Course], duration: f64, watch: &Watch) -> Result<ContactReport> {
        if !(duration > 0.0 && duration <= limits::MAGNITUDE) {
            refuse!("the duration must be a finite number of seconds above 0, not {duration}");
        }
        memory::check(courses.len(), MOTION_MEMORY, format_args!("for {} motions", courses.len()))?;
        let [a, b] = self.meshes().map(MeshTree::mesh);
        let motions = courses.iter().enumerate().map(|(place, course)| {
            let named =
                |error: Error| if courses.len() > 1 { error.within(format_args!("motion {place}")) } else { error };
            course.motion(a, b, duration).map_err(named)
        });
        let motions = motions.collect::<Result<Vec<Motion>>>()?;
        let began = Instant::now();
        watch.begin(motions.len() as u64);
        let answer = |motion: &Motion| {
            let contact = self.contact(motion, duration, watch)?;
            watch.advance(1);
            Ok(contact)
        };
        let contacts = motions.par_iter().with_max_len(16).map(answer).collect::<Result<_>>()?;
        let stats = Stats { setup_seconds: self.setup_seconds, query_seconds: began.elapsed().as_secs_f64() };
        Ok(ContactReport { version: carom_io::FORMAT_VERSION, stats, contacts })
    }

    fn contact(&self, motion: &Motion, duration: f64, watch: &Watch) -> Result<Contact> {
        let begins =
            self.question.from_touch.then(|| mesh::Start::of(self.meshes(), [&Pose::default(), &motion.pose_at(0.0)]));
        let start = begins.map(|begins| match begins {
            mesh::Start::Apart => Start::Apart,
            mesh::Start::Touching(_) => Start::Touching,
            mesh::Start::Crossed => Start::Crossed,
        });
        let seated = if let Some(mesh::Start::Touching(seated)) = &begins { Some(seated) } else { None };
        for span in spans(motion, duration) {
            watch.check()?;
            if let touch @ Some(_) = self.touch(motion, seated, span) {
                return Ok(Contact { hit: true, start, touch, clearance: None });
            }
        }
        let mut clearance = None;
        for span in spans(motion, duration).take_while(|_| self.question.clearance) {
            watch.check()?;
            clearance = self.closer(motion, span, clearance).or(clearance);
        }
        Ok(Contact { hit: false, start, touch: None, clearance })
    }

    /// The least gap between two times, if that is less than the `least` so far.
    fn closer(&self, motion: &Motion, span: [f64; 2], least: Option<Clearance>) -> Option<Clearance> {
        let a = Mover { geometry: &self.shapes[0], motion: &Motion::still(Pose::default()) };
        let limit = least.map_or(f64::INFINITY, |least| least.distance);
        let found = least_gap(a, Mover { geometry: &self.shapes[1], motion }, span, limit)?;
        let gap = found.closest.gap;
        Some(Clearance {
            distance: gap.distance.max(0.0),
            time: found.time,
            points: [gap.on_a.into(), gap.on_b.into()],
        })
    }

    fn touch(&self, motion: &Motion, seated: Option<&Seated>, [from, until]: [f64; 2]) -> Option<Touch> {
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
        let found = match (seated, self.meshes()) {
            (Some(seated), _) => seated.first_crossing([&still, motion], from, until)?,
            (None, [a, b]) => first_touch(a, &still, b, motion, from, until)?,
        };
        Some(Touch { triangles: Some(found.triangles), ..plain(found.time, found.kind, found.point, found.normal) })
    }
}

/// The duration a few turns at a time, so that a long search can be cancelled.
fn spans(motion: &Motion, duration: f64) -> impl Iterator<Item = [f64; 2]> {
    let period = TAU / motion.spin.norm();
    // A mesh that only spins does nothing new after one turn.
    let end = if motion.velocity == Vec3::zeros() { duration.min(period) } else { duration };
    let span = move |from: f64| (from < end).then(|| [from, end.min(from + TURNS_AT_A_TIME * period)]);
    std::iter::successors(span(0.0), move |&[_, until]| span(until))
}
