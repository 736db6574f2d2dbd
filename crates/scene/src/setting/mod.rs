//! Typed values that read themselves from a scene file, can be changed by a key, and describe themselves as a schema.
//!
//! A table is declared once, with [`table!`], and all three follow from that declaration. So does the call of the
//! engine's setter for each key.

mod apply;
mod collections;
mod key;
mod scalars;
mod syntax;
mod table;
mod value;

pub(crate) use apply::{Apply, Argument};
pub(crate) use collections::{Item, Map, OpenMap};
pub use key::Key;
pub(crate) use key::Step;
pub(crate) use scalars::{Color, Located, NonNegative, NonZero, Positive, Rotation, Share, words};
pub use scalars::{Text, unit_quaternion};
pub(crate) use syntax::{parse_json, parse_toml};
pub(crate) use table::{Table, assign_table, child_of_table, key_name, schema_of_table, table};
pub use value::{Data, Value};

use carom_io::{Result, quoted, refuse};

/// A JSON Schema.
pub(crate) type Schema = serde_json::Value;

/// What sort of value a setting holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// Any number, perhaps within a range.
    Number,
    /// A whole number from 0.
    Whole,
    /// True or false.
    Flag,
    /// One of a few words, such as `rest`, in any letter case.
    Word,
    /// A name, a path or a colour.
    Text,
    /// A quaternion, or an axis and an angle.
    Rotation,
    /// Any other list or table.
    Several,
}

/// A part of a scene's description.
pub(crate) trait Setting {
    /// The value before anything is read into it.
    fn blank() -> Self
    where
        Self: Sized;

    fn schema() -> Schema
    where
        Self: Sized;

    /// Replaces all of this with `value`, if that is allowed.
    fn assign(&mut self, value: &Value) -> Result<()>;

    fn sort(&self) -> Sort {
        Sort::Several
    }

    /// The part that one step of a key names. An optional part that isn't there yet is added.
    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        refuse!("this is a single value, with no {} in it", quoted(&step.name))
    }

    /// Where in a list the item of this name is, so that a key need search for it only once.
    fn place_of(&self, _name: &str) -> Option<usize> {
        None
    }

    /// Reads a new one. An error has the value's line, unless it has a more exact one.
    fn read(value: &Value) -> Result<Self>
    where
        Self: Sized,
    {
        let mut setting = Self::blank();
        setting.assign(value).map_err(|error| error.at_line(value.line))?;
        Ok(setting)
    }
}
