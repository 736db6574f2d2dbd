//! Tables with a fixed set of keys.

use super::{Schema, Setting, Step, Value};
use carom_io::{Error, Result, quoted, suggestion};
use serde_json::json;

/// Declares a table of a scene: a struct whose fields are its keys, and whose doc comments describe them in the schema.
///
/// A key with no `= default` is required. `..field: Other` last takes in all the keys of another table. The struct also
/// gets a field `line`, the line that the table starts on.
///
/// A table that is declared `for` one or more of the engine's builders is an [`Apply`](super::Apply) of each. A key that
/// ends in `=> setter` is then handed to the builder's method of that name, so that one line is all that a new key needs.
macro_rules! table {
    (
        $(#[doc = $about:literal])*
        struct $name:ident $(for $($builder:ty),+)? {
            $($(#[doc = $doc:literal])+ $key:ident: $type:ty $(= $default:expr)? $(=> $setter:ident)?,)*
            $(..$rest:ident: $other:ty,)?
        }
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug)]
        pub(crate) struct $name {
            $($(#[doc = $doc])+ pub $key: $type,)*
            $(pub $rest: $other,)?
            #[allow(dead_code, reason = "only a table that can be wrong as a whole needs it")]
            pub line: usize,
        }

        $crate::setting::table!(@apply $name [$($($builder),+)?] $($($key $setter)?)*);

        impl $crate::setting::Table for $name {
            const REQUIRED: &[Option<&str>] = &[$($crate::setting::table!(@required $key $($default)?)),*];

            fn slot(&mut self, key: &str) -> Option<&mut dyn $crate::setting::Setting> {
                match key {
                    $(_ if key == const { $crate::setting::key_name(stringify!($key)) } => Some(&mut self.$key),)*
                    _ => None $(.or_else(|| self.$rest.slot(key)))?,
                }
            }

            fn keys() -> Vec<(&'static str, &'static str, $crate::setting::Schema)> {
                let own: Vec<(&str, &str, _)> = vec![$(($crate::setting::key_name(stringify!($key)), concat!($($doc),+), <$type as $crate::setting::Setting>::schema())),*];
                own.into_iter()$(.chain(<$other>::keys()))?.collect()
            }
        }

        impl $crate::setting::Setting for $name {
            fn blank() -> Self {
                Self {
                    $($key: $crate::setting::table!(@default $($default)?),)*
                    $($rest: <$other>::blank(),)?
                    line: 0,
                }
            }

            fn schema() -> $crate::setting::Schema {
                $crate::setting::schema_of_table::<Self>(concat!($($about),*))
            }

            fn assign(&mut self, value: &$crate::setting::Value) -> carom_io::Result<()> {
                *self = Self::blank();
                self.line = value.line;
                $crate::setting::assign_table(self, value, None)
            }

            fn child(&mut self, step: &$crate::setting::Step) -> carom_io::Result<&mut dyn $crate::setting::Setting> {
                $crate::setting::child_of_table(self, step)
            }
        }
    };
    (@apply $name:ident []) => {};
    (@apply $name:ident [$builder:ty] $($key:ident $setter:ident)*) => {
        impl $crate::setting::Apply<$builder> for $name {
            fn apply(&self, mut builder: $builder) -> $builder {
                $(if let Some(argument) = $crate::setting::Argument::argument(&self.$key) {
                    builder = builder.$setter(argument);
                })*
                builder
            }

            fn sets_any(&self) -> bool {
                $($crate::setting::Argument::argument(&self.$key).is_some())||*
            }
        }
    };
    (@apply $name:ident [$builder:ty, $($others:ty),+] $($keys:ident)*) => {
        $crate::setting::table!(@apply $name [$builder] $($keys)*);
        $crate::setting::table!(@apply $name [$($others),+] $($keys)*);
    };
    (@required $key:ident) => { Some($crate::setting::key_name(stringify!($key))) };
    (@required $key:ident $default:expr) => { None };
    (@default) => { $crate::setting::Setting::blank() };
    (@default $default:expr) => { $default };
}
pub(crate) use table;

/// The key of a field, which is written with `r#` if it is one of Rust's own words.
pub(crate) const fn key_name(field: &'static str) -> &'static str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}

/// What [`table!`] knows of a struct.
pub(crate) trait Table {
    /// For each key, its name if it must be given.
    const REQUIRED: &[Option<&str>];

    /// The setting of a key in lower case.
    fn slot(&mut self, key: &str) -> Option<&mut dyn Setting>;

    /// Each key's name, description and schema.
    fn keys() -> Vec<(&'static str, &'static str, Schema)>;
}

fn slot_in_any_case<'a, T: Table>(table: &'a mut T, key: &str) -> Result<&'a mut dyn Setting> {
    let has_capitals = key.bytes().any(|byte| byte.is_ascii_uppercase());
    let slot = if has_capitals { table.slot(&key.to_ascii_lowercase()) } else { table.slot(key) };
    slot.ok_or_else(|| {
        let known = T::keys().into_iter().map(|(name, ..)| name);
        Error::input(format_args!("unknown key {}; {}", quoted(key), suggestion(key, known)))
    })
}

pub(super) fn repeated(key: &str, entry: &Value) -> Error {
    Error::input(format_args!("the key {} is given twice", quoted(key))).at_line(entry.line)
}

/// Reads the entries of `value` into a blank table, all but the one with the key `except`.
pub(crate) fn assign_table<T: Table>(table: &mut T, value: &Value, except: Option<&str>) -> Result<()> {
    let entries = value.entries()?;
    for (place, (key, entry)) in entries.clone().enumerate() {
        if entries.clone().take(place).any(|(earlier, _)| earlier.eq_ignore_ascii_case(key)) {
            return Err(repeated(key, entry));
        }
        if except.is_none_or(|except| !key.eq_ignore_ascii_case(except)) {
            let assigned = slot_in_any_case(table, key).and_then(|slot| slot.assign(entry).map_err(|e| e.within(key)));
            assigned.map_err(|error| error.at_line(entry.line))?;
        }
    }
    match T::REQUIRED.iter().flatten().find(|key| value.get(key).is_none()) {
        Some(key) => Err(Error::input(format_args!("the key \"{key}\" is missing")).at_line(value.line)),
        None => Ok(()),
    }
}

pub(crate) fn child_of_table<'a, T: Table>(table: &'a mut T, step: &Step) -> Result<&'a mut dyn Setting> {
    slot_in_any_case(table, &step.name)
}

pub(crate) fn schema_of_table<T: Table>(about: &str) -> Schema {
    let described = T::keys().into_iter().map(|(name, doc, mut schema)| {
        schema["description"] = doc.trim().into();
        (name.to_owned(), schema)
    });
    json!({
        "type": "object",
        "description": about.trim(),
        "properties": described.collect::<serde_json::Map<_, _>>(),
        "required": T::REQUIRED.iter().flatten().collect::<Vec<_>>(),
        "additionalProperties": false,
    })
}
