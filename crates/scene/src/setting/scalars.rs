//! Single values, each with the range that it allows.

use super::{Data, Item, Schema, Setting, Sort, Step, Value, table};
use carom::{Quat, Vec3};
use carom_geometry::turn;
use carom_io::{Error, Result, quoted, refuse};
use serde_json::json;

/// Text that is cheap to copy, and when short touches no memory that other threads use.
pub type Text = smol_str::SmolStr;

/// Makes a type a [`Setting`] with no parts.
macro_rules! scalar {
    ($type:ty, $sort:ident, $blank:expr, $schema:tt, |$value:ident| $read:expr) => {
        impl Setting for $type {
            fn blank() -> Self {
                $blank
            }

            fn schema() -> Schema {
                json!($schema)
            }

            fn assign(&mut self, $value: &Value) -> Result<()> {
                *self = $read;
                Ok(())
            }

            fn sort(&self) -> Sort {
                Sort::$sort
            }
        }
    };
}

/// A number above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Positive(pub f64);

/// A number that is 0 or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NonNegative(pub f64);

/// A number of either sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NonZero(pub f64);

/// A number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Share(pub f64);

/// Red, green, blue and opacity, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Color(pub [u8; 4]);

fn number_that(value: &Value, wanted: &str, holds: impl Fn(f64) -> bool) -> Result<f64> {
    Some(value.number()?).filter(|&number| holds(number)).ok_or_else(|| value.mismatch(wanted))
}

scalar!(f64, Number, 0.0, { "type": "number" }, |value| value.number()?);
scalar!(Positive, Number, Self(1.0), { "type": "number", "exclusiveMinimum": 0 }, |value| {
    Self(number_that(value, "above 0", |number| number > 0.0)?)
});
scalar!(NonNegative, Number, Self(0.0), { "type": "number", "minimum": 0 }, |value| {
    Self(number_that(value, "0 or more", |number| number >= 0.0)?)
});
scalar!(NonZero, Number, Self(1.0), { "type": "number", "not": { "const": 0 } }, |value| {
    Self(number_that(value, "above or below 0", |number| number != 0.0)?)
});
scalar!(Share, Number, Self(0.0), { "type": "number", "minimum": 0, "maximum": 1 }, |value| {
    Self(number_that(value, "from 0 to 1", |number| (0.0..=1.0).contains(&number))?)
});
scalar!(u64, Whole, 0, { "type": "integer", "minimum": 0 }, |value| {
    let is_exact = |number: f64| number.fract() == 0.0 && (0.0..(1u64 << 53) as f64).contains(&number);
    number_that(value, "a whole number from 0 to 2^53 - 1", is_exact)? as u64
});
scalar!(bool, Flag, false, { "type": "boolean" }, |value| value.flag()?);
scalar!(Text, Text, Text::default(), { "type": ["string", "integer"] }, |value| value.text()?.into());
scalar!(Color, Text, Self([255; 4]), { "anyOf": [{ "type": "string" }, <[Share; 3]>::schema()] }, |value| {
    match value.text().ok().and_then(|text| color::parse_color(text.trim()).ok()) {
        Some(color) => Self(color.to_alpha_color::<color::Srgb>().to_rgba8().to_u8_array()),
        None => {
            let wanted = |_| value.mismatch("a CSS colour such as \"tomato\" or \"#ff6347\", or 3 numbers from 0 to 1");
            let [red, green, blue] = <[Share; 3]>::read(value).map_err(wanted)?.map(|x| (x.0 * 255.0).round() as u8);
            Self([red, green, blue, 255])
        }
    }
});

/// Makes an enum a [`Setting`] that is one of some words, in any letter case. The first is its blank.
macro_rules! words {
    ($type:ty { $first:literal => $blank:expr $(, $word:literal => $meaning:expr)* $(,)? }) => {
        impl $crate::setting::Item for $type {}

        impl $crate::setting::Argument for $type {
            type Plain = Self;

            fn argument(&self) -> Option<Self> {
                Some(*self)
            }
        }

        impl $crate::setting::Setting for $type {
            fn blank() -> Self {
                $blank
            }

            fn schema() -> $crate::setting::Schema {
                serde_json::json!({ "enum": [$first $(, $word)*] })
            }

            fn assign(&mut self, value: &$crate::setting::Value) -> carom_io::Result<()> {
                *self = carom_io::choose(&value.text()?, &[($first, $blank) $(, ($word, $meaning))*])?;
                Ok(())
            }

            fn sort(&self) -> $crate::setting::Sort {
                $crate::setting::Sort::Word
            }
        }
    };
}
pub(crate) use words;

/// A value with its line, for one that can only be checked against the rest of the scene.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Located<T> {
    pub value: T,
    pub line: usize,
}

impl<T: Setting> Item for Located<T> {}

impl<T: Setting> Setting for Located<T> {
    fn blank() -> Self {
        Self { value: T::blank(), line: 0 }
    }

    fn schema() -> Schema {
        T::schema()
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        self.line = value.line;
        self.value.assign(value)
    }

    fn sort(&self) -> Sort {
        self.value.sort()
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        self.value.child(step)
    }
}

table! {
    /// A turn about an axis.
    struct Turn {
        /// The axis, of any length but 0.
        axis: [f64; 3],
        /// The angle, anticlockwise as seen from the tip of the axis.
        degrees: f64,
    }
}

/// A rotation in either of its written forms. A key can name a part of either, and so changes the form.
#[derive(Clone, Debug)]
pub(crate) enum Rotation {
    Quaternion([f64; 4]),
    Turn(Turn),
}

impl Rotation {
    pub const NONE: Self = Self::Quaternion([0.0, 0.0, 0.0, 1.0]);

    pub fn quaternion(&self) -> Result<Quat> {
        match self {
            Self::Quaternion(xyzw) => unit_quaternion(*xyzw),
            Self::Turn(Turn { axis, degrees, .. }) => match Vec3::from(*axis).try_normalize(1e-150) {
                Some(axis) => Ok(turn(axis * degrees.to_radians())),
                None => refuse!("the axis is zero, so it has no direction"),
            },
        }
    }
}

/// Scales `[x, y, z, w]` to length 1. One that has that length but for rounding keeps its bits.
pub fn unit_quaternion(xyzw: [f64; 4]) -> Result<Quat> {
    let quaternion = nalgebra::Quaternion::from(xyzw);
    if (quaternion.norm_squared() - 1.0).abs() <= 4.0 * f64::EPSILON {
        return Ok(Quat::new_unchecked(quaternion));
    }
    Quat::try_new(quaternion, 1e-150).ok_or_else(|| Error::input("the quaternion is zero; no rotation is [0, 0, 0, 1]"))
}

impl Setting for Rotation {
    fn blank() -> Self {
        Self::NONE
    }

    fn schema() -> Schema {
        json!({ "anyOf": [<[f64; 4]>::schema(), Turn::schema()] })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        *self = match value.data {
            Data::Table(_) => Self::Turn(Turn::read(value)?),
            _ => Self::Quaternion(Setting::read(value)?),
        };
        self.quaternion().map(drop)
    }

    fn sort(&self) -> Sort {
        Sort::Rotation
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        let names_turn = step.name.len() > 1;
        match (&*self, names_turn) {
            (Self::Turn(_), false) => *self = Self::Quaternion(self.quaternion()?.coords.into()),
            (Self::Quaternion([0.0, 0.0, 0.0, _]), true) => {
                *self = Self::Turn(Turn { axis: [0.0, 0.0, 1.0], degrees: 0.0, line: 0 });
            }
            (Self::Quaternion(_), true) => {
                refuse!("it has no {}, as it is a quaternion and not {{ axis, degrees }}", quoted(&step.name))
            }
            _ => {}
        }
        match self {
            Self::Quaternion(xyzw) => xyzw.child(step),
            Self::Turn(turn) => turn.child(step),
        }
    }
}
