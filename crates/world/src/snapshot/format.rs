//! The lasting part of a snapshot: all that a user has set or can see, and nothing of how the engine works.
//!
//! Stored files have these names for good. A new field needs a `#[serde(default)]`, and no field may be renamed or
//! change its meaning. Units are SI, vectors are in world axes, and rotations are `[x, y, z, w]`. Fields without a
//! comment are the arguments of the library's builders. Bodies and shapes go by their places in the lists.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub(super) type Vector = [f64; 3];

/// A body, and one of its colliders. They count through a compound's parts, with nested ones flattened. A tile map
/// has one for the tiles that its legend lacks, and then one for each number of the legend, but for those not in use.
pub(super) type Collider = [u32; 2];

#[derive(Serialize, Deserialize)]
pub(super) struct World {
    pub settings: Settings,
    /// A compound comes after its parts.
    pub shapes: Vec<Shape>,
    pub slots: Vec<Slot>,
    /// The slots with no body. The last is the next to be filled.
    pub free: Vec<u32>,
    pub time: f64,
    pub impacts: u64,
    pub time_lost: f64,
    /// The touch at which the world has stopped.
    pub stopped_at: Option<Touch>,
    pub piles: Vec<Pile>,
    /// A sensor and what is in it, or two solids that are let through each other until they are clear.
    pub passing: Vec<[Collider; 2]>,
    /// Two bodies that were put in place overlapping or touching, and so don't stop on contact.
    pub began_touching: Vec<[u32; 2]>,
    /// What edits since the last step have caused, for the next step to report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<Pending>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<JointSlot>,
    /// As `free`, for those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub free_joints: Vec<u32>,
    /// Two bodies that have been set not to collide.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<[u32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct JointSlot {
    pub generation: u32,
    pub joint: Option<Joint>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Joint {
    pub kind: JointKind,
    pub name: Option<Arc<str>>,
    pub a: Option<u32>,
    pub b: u32,
    /// From each body's centre of mass, in its shape's axes. The world's is from the origin.
    pub anchors: [Vector; 2],
    /// Axes that are fixed in each body's shape. Their x is the joint's axis, and they are the same at a position of zero.
    pub frames: [[f64; 4]; 2],
    /// The position that it was added at, which is a rod's length.
    pub start: f64,
    pub limits: Option<[f64; 2]>,
    pub cone: Option<f64>,
    pub motor: Option<Motor>,
    /// The leader's slot and generation, the ratio and the offset.
    pub follows: Option<([u32; 2], f64, f64)>,
    pub friction: f64,
    pub damping: f64,
    pub armature: f64,
    pub restitution: f64,
    pub break_force: Option<f64>,
    pub break_torque: Option<f64>,
    pub collide: bool,
    /// These five are as its state gives them.
    pub broken: bool,
    pub position: f64,
    pub effort: f64,
    pub force: Vector,
    pub torque: Vector,
    /// For how many seconds its motor has been stopped by something that won't yield.
    pub stopped_for: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Motor {
    pub position: Option<Vec<[f64; 2]>>,
    pub velocity: Option<Vec<[f64; 2]>>,
    pub force: Option<Vec<[f64; 2]>>,
    pub stiffness: Option<f64>,
    pub damping: Option<f64>,
    pub max_force: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Pending {
    Impact(Impact),
    /// The sensor and then the body that left it, each as its slot and generation.
    Exit {
        bodies: [[u32; 2]; 2],
        parts: [u32; 2],
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Settings {
    pub gravity: Vector,
    pub sleep: bool,
    pub bounce_threshold: f64,
    pub detection: Detection,
    pub substep: f64,
    #[serde(default = "default_accuracy")]
    pub accuracy: f64,
    pub stop_at_rest: bool,
    pub stop_at_contact: bool,
    pub history: bool,
    pub pairings: Vec<Pairing>,
}

fn default_accuracy() -> f64 {
    crate::Settings::default().accuracy
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pairing {
    pub materials: [Arc<str>; 2],
    pub friction: Option<f64>,
    pub restitution: Option<f64>,
    pub rolling_friction: Option<f64>,
    pub spinning_friction: Option<f64>,
    pub bounce_threshold: Option<f64>,
    pub slow_friction: Option<[f64; 2]>,
    pub restitution_by_speed: Vec<[f64; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Material {
    pub name: Option<Arc<str>>,
    pub density: f64,
    pub friction: f64,
    pub restitution: f64,
    pub rolling_friction: f64,
    pub spinning_friction: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    Sphere { radius: f64 },
    Box { size: Vector },
    Capsule { radius: f64, length: f64 },
    Cylinder { radius: f64, length: f64 },
    Plane { normal: Vector },
    Hull { points: Vec<Vector> },
    Mesh { vertices: Vec<Vector>, faces: Vec<[u32; 3]>, tree: Tree },
    Prism { points: Vec<[f64; 2]>, height: f64 },
    Compound { parts: Vec<Part> },
    Tiles { columns: usize, tiles: Vec<u32>, size: f64, height: f64, legend: Vec<(u32, Material)> },
    None,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Tree {
    Aabb,
    Obb,
    Sphere { depth: u32 },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Part {
    pub shape: usize,
    pub position: Vector,
    pub rotation: [f64; 4],
    pub name: Option<Arc<str>>,
    pub material: Option<Material>,
    pub sensor: Option<bool>,
    pub layers: Option<u64>,
    pub mask: Option<u64>,
}

/// A handle is a slot's place and its generation.
#[derive(Serialize, Deserialize)]
pub(super) struct Slot {
    pub generation: u32,
    pub body: Option<Body>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    pub shape: usize,
    pub name: Option<Arc<str>>,
    pub kind: Kind,
    pub material: Material,
    pub mass: Option<f64>,
    /// By columns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inertia: Option<[Vector; 3]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub center_of_mass: Option<Vector>,
    /// The linear and the angular.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub damping: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gravity_scale: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surface_velocity: Option<Vector>,
    /// The time, the position and the rotation of each keyframe that is still to come.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<(f64, Vector, [f64; 4])>,
    pub skin: Option<f64>,
    /// Along x, y and z, and then about them.
    pub lock: [bool; 6],
    pub collides: Collides,
    pub sensor: bool,
    pub sink: Option<Sink>,
    pub layers: u64,
    pub mask: u64,
    pub stop_on_contact: bool,
    pub position: Vector,
    pub rotation: [f64; 4],
    pub velocity: Vector,
    pub angular_velocity: Vector,
    pub force: Vector,
    pub torque: Vector,
    pub doing: Doing,
    /// Whether it has been added or moved since the last step.
    pub new: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Doing {
    /// What its kind says, or its pile.
    Free,
    /// A kinematic body that stops at this time.
    Steered { until: f64 },
    /// A dynamic body that has stopped on contact.
    Frozen,
    /// A ball on a level plane.
    OnPlane { plane: Collider, sliding: bool },
    /// It has left play by a sink.
    Sunk { sink: Sink },
}

/// Dynamic bodies in lasting contact.
#[derive(Serialize, Deserialize)]
pub(super) struct Pile {
    pub members: Vec<Member>,
    pub asleep: bool,
    /// The kinematic body that it sleeps on, and moves with.
    pub carrier: Option<u32>,
    /// Impacts that have happened, and that no step has reported yet.
    pub unreported: Vec<Impact>,
    pub loads: Vec<Load>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub body: u32,
    pub resting: bool,
    /// It has hardly moved since this time, and so is that much nearer to rest.
    pub calm_since: f64,
    /// How far it has moved since then, and turned as a rotation vector.
    pub drift: [Vector; 2],
}

/// What one collider does to another over one manifold of their contact, in newtons.
#[derive(Serialize, Deserialize)]
pub(super) struct Load {
    pub pair: [Collider; 2],
    /// From the first to the second.
    pub normal: Vector,
    /// Each point, with its force along the normal.
    pub points: Vec<(Vector, f64)>,
    pub friction: Vector,
    /// Against rolling and spinning, in N m.
    pub torque: Vector,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Touch {
    /// Each one's slot and generation.
    pub bodies: [[u32; 2]; 2],
    pub parts: [u32; 2],
    pub point: Vector,
    pub normal: Vector,
    pub tile: Option<[u32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Impact {
    pub touch: Touch,
    pub speed: f64,
    pub impulse: f64,
}

/// The stored words for one of the library's enums. A variant that is missing here doesn't compile.
macro_rules! words {
    ($name:ident: $($variant:ident),+) => {
        #[derive(Clone, Copy, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(super) enum $name { $($variant),+ }

        impl From<crate::$name> for $name {
            fn from(value: crate::$name) -> Self {
                match value { $(crate::$name::$variant => Self::$variant),+ }
            }
        }

        impl From<$name> for crate::$name {
            fn from(word: $name) -> Self {
                match word { $($name::$variant => Self::$variant),+ }
            }
        }
    };
}

words!(Detection: Continuous, Discrete);
words!(JointKind: Hinge, Slider, Ball, Fixed, Distance);
words!(Kind: Dynamic, Static, Kinematic);
words!(Collides: Never, Lite, Passive, Active, Fixed);
words!(Sink: Pocket, OffTable);
