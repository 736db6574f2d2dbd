//! The values that only a body's keys have.

use crate::setting::{Data, Item, Rotation, Schema, Setting, Step, Value, table};
use carom::{Mat3, Vec3};
use carom_io::Result;
use serde_json::json;

table! {
    /// Where a kinematic body is at one time.
    struct Keyframe {
        /// In seconds. One at 0 is where the body starts.
        time: f64,
        /// In metres. By default the one before.
        position: Option<[f64; 3]> = None,
        /// A quaternion x, y, z, w, or an axis and degrees. By default the one before.
        rotation: Option<Rotation> = None,
    }
}

impl Item for Keyframe {}

/// An inertia in either of its written forms.
#[derive(Clone, Debug)]
pub(crate) enum Inertia {
    Moments([f64; 3]),
    Matrix([[f64; 3]; 3]),
}

impl Inertia {
    pub fn matrix(&self) -> Mat3 {
        match *self {
            Self::Moments(moments) => Mat3::from_diagonal(&Vec3::from(moments)),
            Self::Matrix(rows) => Mat3::from(rows).transpose(),
        }
    }
}

impl Setting for Inertia {
    fn blank() -> Self {
        Self::Moments([0.0; 3])
    }

    fn schema() -> Schema {
        json!({ "anyOf": [<[f64; 3]>::schema(), <[[f64; 3]; 3]>::schema()] })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        let has_rows =
            matches!(&value.data, Data::List(items) if items.iter().any(|item| matches!(item.data, Data::List(_))));
        *self = if has_rows { Self::Matrix(Setting::read(value)?) } else { Self::Moments(Setting::read(value)?) };
        Ok(())
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        match self {
            Self::Moments(moments) => moments.child(step),
            Self::Matrix(rows) => rows.child(step),
        }
    }
}
