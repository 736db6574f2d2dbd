//! What `carom inspect` says of a scene.

use crate::{Simulation, joint_word};
use carom::{Kind, ShapeKind};
use carom_io::Result;
use carom_io::readable::{Columns, counted, number};
use carom_scene::{Scene, Stop};
use serde::Serialize;
use std::fmt::{self, Display};

/// A scene as it is built, before it runs. It prints as a table, and serializes as `carom inspect --json`.
#[derive(Clone, Debug, Serialize)]
pub struct SceneReport {
    version: u32,
    duration: f64,
    dt: f64,
    stop: Stop,
    files: Vec<String>,
    bodies: Vec<BodyReport>,
    joints: Vec<JointReport>,
    warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct JointReport {
    name: String,
    r#type: &'static str,
    /// `None` is the world.
    a: Option<String>,
    b: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    limits: Option<[f64; 2]>,
    motor: bool,
}

#[derive(Clone, Debug, Serialize)]
struct BodyReport {
    name: String,
    kind: &'static str,
    shape: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    triangles: Option<usize>,
    /// Only a dynamic body has these.
    #[serde(skip_serializing_if = "Option::is_none")]
    mass: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<f64>,
}

/// The `type` of a shape, and how many triangles it has if it is a mesh.
fn shape_facts(shape: ShapeKind) -> (&'static str, Option<usize>) {
    let word = match shape {
        ShapeKind::Mesh { mesh, .. } => return ("mesh", Some(mesh.faces().len())),
        ShapeKind::Sphere { .. } => "sphere",
        ShapeKind::Cuboid { .. } => "box",
        ShapeKind::Capsule { .. } => "capsule",
        ShapeKind::Cylinder { .. } => "cylinder",
        ShapeKind::Plane { .. } => "plane",
        ShapeKind::Hull { .. } => "hull",
        ShapeKind::Prism { .. } => "prism",
        ShapeKind::Compound { .. } => "compound",
        ShapeKind::Tiles { .. } => "tiles",
        ShapeKind::None => "none",
        _ => "other",
    };
    (word, None)
}

impl SceneReport {
    /// Builds the scene, and so finds every fault that a run would before its first step.
    pub fn new(scene: &Scene) -> Result<Self> {
        let simulation = Simulation::start(scene)?;
        let bodies = simulation.world().bodies().map(|body| {
            let (shape, triangles) = shape_facts(body.shape().kind());
            let kind = match body.kind() {
                Kind::Static => "static",
                Kind::Kinematic => "kinematic",
                _ => "dynamic",
            };
            let [mass, skin] = [body.mass(), body.skin()].map(|it| (body.kind() == Kind::Dynamic).then_some(it));
            BodyReport { name: body.name().into(), kind, shape, triangles, mass, skin }
        });
        let name = |id| simulation.name(id).to_owned();
        let joints = simulation.world().joints().map(|joint| JointReport {
            name: joint.name().into(),
            r#type: joint_word(joint.kind()),
            a: joint.a().map(name),
            b: name(joint.b()),
            limits: joint.limits(),
            motor: joint.motor().is_some(),
        });
        let schedule = simulation.schedule();
        Ok(Self {
            version: carom_io::FORMAT_VERSION,
            duration: schedule.duration,
            dt: schedule.dt,
            stop: schedule.stop,
            files: scene.files().iter().map(|path| path.display().to_string()).collect(),
            bodies: bodies.collect(),
            joints: joints.collect(),
            warnings: simulation.warnings().into(),
        })
    }
}

impl Display for SceneReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bodies = Columns::default();
        bodies.row(["body", "kind", "shape", "mass", "skin"]);
        for body in &self.bodies {
            let triangles = body.triangles.map(|count| format!(", {}", counted(count as u64, "triangle", "triangles")));
            let [mass, skin] = [body.mass, body.skin].map(|it| it.map(number).unwrap_or_default());
            bodies.row([
                &body.name,
                body.kind,
                &format!("{}{}", body.shape, triangles.unwrap_or_default()),
                &mass,
                &skin,
            ]);
        }
        let mut run = Columns::default();
        run.row(["bodies", &self.bodies.len().to_string()]);
        run.row(["duration", &format!("{} s", number(self.duration))]);
        run.row(["dt", &format!("{} s", number(self.dt))]);
        run.row(["stop", self.stop.word()]);
        self.files.iter().for_each(|file| run.row(["file", file]));
        self.warnings.iter().for_each(|warning| run.row(["warning", warning]));
        writeln!(f, "{bodies}")?;
        if !self.joints.is_empty() {
            let mut joints = Columns::default();
            joints.row(["joint", "type", "a", "b", "limits", "motor"]);
            for JointReport { name, r#type, a, b, limits, motor } in &self.joints {
                let limits =
                    limits.map(|[low, high]| format!("{} to {}", number(low), number(high))).unwrap_or_default();
                joints.row([
                    name.as_str(),
                    r#type,
                    a.as_deref().unwrap_or("(world)"),
                    b,
                    &limits,
                    if *motor { "yes" } else { "" },
                ]);
            }
            writeln!(f, "{joints}")?;
        }
        write!(f, "{run}")
    }
}
