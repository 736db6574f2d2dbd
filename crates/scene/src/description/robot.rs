//! The keys of a robot.

use super::{MotorTable, SharedKeys};
use crate::setting::{Item, Located, Map, OpenMap, Positive, Rotation, Text, table, words};
use carom::Body;

table! {
    /// A robot from a URDF file. Its links are the bodies NAME/LINK, and its joints are NAME/JOINT.
    struct RobotTable for Body {
        /// Unique among robots, with no dot or slash. By default robot0, robot1 and so on, by its place in the list.
        name: Option<Located<Text>> = None,
        /// The URDF file.
        file: Text,
        /// An SRDF file, which names pairs of links that don't collide.
        srdf: Option<Text> = None,
        /// Whether its first link is fixed where it starts, as it is by default, or free.
        base: Base = Base::Fixed,
        /// Where that link's frame is, in metres.
        position: [f64; 3] = [0.0; 3],
        /// How it is turned: a quaternion x, y, z, w, or an axis and degrees.
        rotation: Rotation = Rotation::NONE,
        /// Whether its links collide with each other. By default true, but for those that are joined or cross at the start.
        self_collision: bool = true,
        /// Where its joints start, by their names in the file. The rest are at 0, or at the nearer limit.
        joints: OpenMap<f64> = OpenMap(Map::new()),
        /// Its joints' motors. The name "*" stands for the rest of the joints, but for those that mimic another.
        motors: OpenMap<MotorTable> = OpenMap(Map::new()),
        /// What gravity is multiplied by for its links. 0 is an arm that compensates for its weight.
        gravity_scale: f64 = 1.0 => gravity_scale,
        /// In metres: the most that a link may overlap another body, or stand off another mesh.
        skin: Option<Positive> = None => skin,
        ..shared: SharedKeys,
    }
}

/// Whether a robot's first link moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Fixed,
    Free,
}

words!(Base { "fixed" => Base::Fixed, "free" => Base::Free });

impl Item for RobotTable {
    fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|name| name.value.as_str())
    }

    fn label(place: usize) -> Text {
        smol_str::format_smolstr!("robot{place}")
    }

    fn placed(&mut self, place: usize) {
        self.name.get_or_insert_with(|| Located { value: Self::label(place), line: self.line });
    }
}
