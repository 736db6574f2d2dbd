//! The columns that bodies and joints may have in a batch's rows.

use carom::{BodyState, Vec3};
use carom_io::{Error, Result, choose};
use carom_run::rows::{Row, STATE_COLUMNS};
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// Columns that tell how a body or a joint ended. It is parsed from its name, and groups are written in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ColumnGroup {
    /// `NAME.x` to `NAME.z`, which every batch has.
    Position,
    /// `NAME.qx` to `NAME.qw`.
    Rotation,
    /// `NAME.vx` to `NAME.vz`, and the angular velocity as `NAME.wx` to `NAME.wz`.
    Velocity,
    /// `NAME.fx` to `NAME.fz`: the sum of the forces of lasting contacts on the body.
    Contacts,
    /// `joints.NAME.position` and the rest of each joint's readings. They follow the columns of all the bodies.
    Joints,
    /// More of what the balls on a table did. They come last, and a scene with a game always has them.
    Shot,
}

impl FromStr for ColumnGroup {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        choose(
            word,
            &[
                ("position", Self::Position),
                ("rotation", Self::Rotation),
                ("velocity", Self::Velocity),
                ("contacts", Self::Contacts),
                ("joints", Self::Joints),
                ("shot", Self::Shot),
            ],
        )
    }
}

impl ColumnGroup {
    /// What follows the body's name in each column's name.
    pub(super) fn suffixes(self) -> &'static [&'static str] {
        match self {
            Self::Position => &STATE_COLUMNS[..3],
            Self::Rotation => &STATE_COLUMNS[3..7],
            Self::Velocity => &STATE_COLUMNS[7..],
            Self::Contacts => &["fx", "fy", "fz"],
            Self::Joints | Self::Shot => &[],
        }
    }

    /// `force` is that of the body's contacts.
    pub(super) fn write(self, state: &BodyState, force: &Vec3, row: &mut Row) {
        match self {
            Self::Position => row.numbers(state.pose.position.as_slice()),
            Self::Rotation => row.numbers(state.pose.rotation.coords.as_slice()),
            Self::Velocity => row.numbers(state.velocity.as_slice()).numbers(state.angular_velocity.as_slice()),
            Self::Contacts => row.numbers(force.as_slice()),
            Self::Joints | Self::Shot => row,
        };
    }
}
