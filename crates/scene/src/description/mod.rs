//! The keys of a scene file. Their doc comments are the descriptions in the JSON Schema.
//!
//! A key that ends in `=> setter` goes straight to that method of the engine's builder. The others are used in `build`.

mod billiards;
mod body;
mod game;
mod grid;
mod heights;
mod joint;
mod robot;
mod shape;

pub(crate) use billiards::{BallKeys, ShotKeys, TableKeys};
pub(crate) use body::{Inertia, Keyframe};
pub(crate) use game::{GameKeys, Group};
pub(crate) use grid::Grid;
pub(crate) use heights::{Extent, Heights};
pub(crate) use joint::{FollowsTable, JointKeys, JointTable, MotorTable};
pub(crate) use robot::{Base, RobotTable};
pub(crate) use shape::{Block, Fit, Form, Heightfield, PartTable, ShapeSetting, Tiles};

use crate::setting::{
    Color, Item, Located, Map, NonNegative, Positive, Rotation, Setting, Share, Table, Text, Value, assign_table,
    table, words,
};
use carom::{Axis, Body, Collides, Detection, Kind, Material, Pairing, Part, Settings};
use carom_io::{FORMAT_VERSION, Result, limits, refuse};

table! {
    /// A Carom scene. Units are SI, axes are right-handed, and z is up.
    struct Description {
        /// The version of this format.
        version: u64 = FORMAT_VERSION.into(),
        /// What holds for the whole run.
        world: WorldTable = Setting::blank(),
        /// Named materials.
        materials: Map<MaterialKeys> = Map::new(),
        /// Overrides of how two named materials combine.
        pairs: Vec<PairTable> = Vec::new(),
        /// A billiard table, which stands for ordinary bodies and materials.
        table: Option<TableKeys> = None,
        /// The balls on the table, beside its rack's or in place of them.
        balls: Vec<BallKeys> = Vec::new(),
        /// A stroke of the cue on the table.
        shot: Option<ShotKeys> = None,
        /// The rules that the shot is judged by.
        game: Option<GameKeys> = None,
        /// The bodies.
        bodies: Vec<BodyTable> = Vec::new(),
        /// Robots, each of which stands for bodies and joints.
        robots: Vec<RobotTable> = Vec::new(),
        /// The joints between bodies.
        joints: Vec<JointTable> = Vec::new(),
    }
}

table! {
    /// What holds for the whole run.
    struct WorldTable for Settings {
        /// In m/s². By default 9.81 along -z.
        gravity: [f64; 3] = [0.0, 0.0, -9.81] => gravity,
        /// In seconds: the run ends at exactly this time at the latest. By default 10, or 600 with a table.
        duration: Option<NonNegative> = None,
        /// The step, in seconds. By default 1/60. Only discrete detection depends on it.
        dt: Positive = Positive(1.0 / 60.0),
        /// The longest substep of bodies in lasting contact, in seconds. By default 1/60.
        substep: Option<Positive> = None => substep,
        /// How closely lasting contact is followed: 10 aims at a tenth of the error. By default 1.
        accuracy: Option<Positive> = None => accuracy,
        /// What ends the run before its duration: nothing, all bodies at rest, or the first touch. By default
        /// nothing, or rest with a table.
        stop: Option<Stop> = None,
        /// Whether resting bodies sleep, and cost nothing until they are touched. By default true.
        sleep: bool = true => sleep,
        /// In m/s: a slower impact doesn't bounce. By default 0.05, or 0.001 with a table.
        bounce_threshold: Option<NonNegative> = None => bounce_threshold,
        /// How impacts are found. Discrete detection is for comparison, and may tunnel.
        detection: Detection = Detection::Continuous => detection,
    }
}

table! {
    /// What a body is made of.
    struct MaterialKeys for Material {
        /// In kg/m³. By default 1000.
        density: Option<Positive> = None => density,
        ..surface: SurfaceKeys,
    }
}

table! {
    struct SurfaceKeys for Material, Pairing {
        /// Coulomb's coefficient. A material's is 0.5 by default, and a pair's the geometric mean of its two.
        friction: Option<NonNegative> = None => friction,
        /// Rebound speed over approach speed. A material's is 0 by default, and a pair's the larger of its two.
        restitution: Option<Share> = None => restitution,
        /// A ball that rolls on a level plane slows by this times gravity. Defaults are as for restitution.
        rolling_friction: Option<NonNegative> = None => rolling_friction,
        /// In metres: the torque about the normal for each newton of normal force. Defaults are as for restitution.
        spinning_friction: Option<NonNegative> = None => spinning_friction,
    }
}

table! {
    /// How two named materials meet.
    struct PairTable {
        /// The names of the two, in either order.
        materials: Located<Vec<Text>>,
        ..surface: SurfaceKeys,
    }
}

table! {
    /// What a part may have of its own, and otherwise takes from its body.
    struct SharedKeys for Body, Part {
        /// The name of a material. Material keys that are given beside it win.
        material: Option<Located<Text>> = None,
        /// Whether it only reports what enters and leaves it, and pushes nothing.
        sensor: Option<bool> = None => sensor,
        /// The layers that it is on. By default "default".
        layers: Option<Vec<Text>> = None,
        /// A pair interacts when each one's mask has one of the other's layers. By default every layer.
        mask: Option<Vec<Text>> = None,
        /// How it is drawn: a CSS colour, or red, green and blue from 0 to 1.
        color: Option<Color> = None,
        ..keys: MaterialKeys,
    }
}

table! {
    /// A rigid body.
    struct BodyTable for Body {
        /// Unique, with no dot. By default body0, body1 and so on, by its place in the list.
        name: Option<Located<Text>> = None,
        /// What moves it. By default one with a path is kinematic; a plane, a tile map, a bitmap or a heightfield is
        /// static; and the rest are dynamic.
        kind: Option<Kind> = None,
        /// Makes it a static region that takes a dynamic body out of play when that body's centre comes into it.
        sink: Option<carom::Sink> = None,
        /// Its shape.
        shape: ShapeSetting,
        /// Where the shape's own origin is, in metres.
        position: [f64; 3] = [0.0; 3] => position,
        /// How it is turned about that origin: a quaternion x, y, z, w, or an axis and degrees.
        rotation: Rotation = Rotation::NONE,
        /// Of the centre of mass, in m/s.
        velocity: [f64; 3] = [0.0; 3] => velocity,
        /// In world axes, in rad/s.
        angular_velocity: [f64; 3] = [0.0; 3] => angular_velocity,
        /// In kg. By default it follows from the density, and an open mesh is a shell as thick as its skin.
        mass: Option<Positive> = None => mass,
        /// In kg m², about the centre of mass and in the shape's axes: three moments, or 3 by 3. It needs a mass.
        inertia: Option<Located<Inertia>> = None,
        /// In the shape's axes, in metres. By default it follows from the shape.
        center_of_mass: Option<[f64; 3]> = None => center_of_mass,
        /// A steady force on the centre of mass, in newtons and world axes.
        force: [f64; 3] = [0.0; 3] => force,
        /// A steady torque, in N m and world axes.
        torque: [f64; 3] = [0.0; 3] => torque,
        /// The rate at which its velocity dies away, in 1/s.
        linear_damping: Option<NonNegative> = None => linear_damping,
        /// The rate at which its spin dies away, in 1/s.
        angular_damping: Option<NonNegative> = None => angular_damping,
        /// What gravity is multiplied by for this body. By default 1.
        gravity_scale: f64 = 1.0 => gravity_scale,
        /// The velocity at which its surface runs, as a belt's does, in m/s and its own axes. Only friction sees it.
        surface_velocity: [f64; 3] = [0.0; 3] => surface_velocity,
        /// The poses that a kinematic body goes through at constant velocities. It stays at the last.
        path: Vec<Keyframe> = Vec::new(),
        /// In metres: the most that it may overlap another body, or stand off another mesh.
        skin: Option<Positive> = None => skin,
        /// World axes that it can't move along or turn about.
        lock: Vec<Axis> = Vec::new() => lock,
        /// Who moves when it meets another dynamic body. By default "active".
        collides: Collides = Collides::Active => collides,
        /// Whether it freezes at its first touch, while the rest go on.
        stop_on_contact: bool = false => stop_on_contact,
        ..shared: SharedKeys,
    }
}

/// What ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    /// Its time is up.
    Duration,
    /// Nothing moves.
    Rest,
    /// Two bodies that were apart at the start touch.
    Contact,
}

impl Stop {
    /// The word for it in scenes and results.
    pub fn word(self) -> &'static str {
        match self {
            Self::Duration => "duration",
            Self::Rest => "rest",
            Self::Contact => "contact",
        }
    }
}

words!(Stop { "duration" => Stop::Duration, "rest" => Stop::Rest, "contact" => Stop::Contact });
words!(Detection { "continuous" => Detection::Continuous, "discrete" => Detection::Discrete });
words!(Kind { "dynamic" => Kind::Dynamic, "static" => Kind::Static, "kinematic" => Kind::Kinematic });
words!(Axis { "x" => Axis::X, "y" => Axis::Y, "z" => Axis::Z, "rx" => Axis::Rx, "ry" => Axis::Ry, "rz" => Axis::Rz });
words!(Collides {
    "never" => Collides::Never,
    "lite" => Collides::Lite,
    "passive" => Collides::Passive,
    "active" => Collides::Active,
    "fixed" => Collides::Fixed,
});

impl Item for PairTable {}

impl Item for BodyTable {
    fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|name| name.value.as_str())
    }

    fn label(place: usize) -> Text {
        smol_str::format_smolstr!("body{place}")
    }

    fn placed(&mut self, place: usize) {
        self.name.get_or_insert_with(|| Located { value: Self::label(place), line: self.line });
    }
}

impl Description {
    /// Reads a whole scene. The version comes first, as a later one may have keys that this one doesn't.
    pub fn of(document: &Value) -> Result<Self> {
        if let Some(version) = document.get("version") {
            let checked = u64::read(version).and_then(check_version);
            checked.map_err(|error| error.at_line(version.line).within("version"))?;
        }
        for bodies in ["bodies", "balls", "joints"].into_iter().filter_map(|key| document.get(key)?.list().ok()) {
            limits::BODIES.check(bodies.len())?;
        }
        let mut description = Self::blank();
        assign_table(&mut description, document, Some("$schema"))?;
        Ok(description)
    }
}

/// Whether a name is a path into one of a scene's tables, even if the rest of it is misspelt.
pub fn looks_like_key(name: &str) -> bool {
    name.split_once('.').is_some_and(|(table, _)| Description::blank().slot(&table.to_ascii_lowercase()).is_some())
}

pub(crate) fn check_version(version: u64) -> Result<()> {
    if version != u64::from(FORMAT_VERSION) {
        refuse!("this release of Carom reads version {FORMAT_VERSION} of the scene format, not {version}");
    }
    Ok(())
}

/// The JSON Schema of scene files.
pub fn schema() -> serde_json::Value {
    let mut schema = Description::schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Carom scene".into();
    schema["properties"]["$schema"] = serde_json::json!({ "type": "string" });
    schema["definitions"]["shape"] = Form::schema();
    schema
}
