//! A parsed value of any type, with the line that it is on.

use super::syntax;
use carom_io::{Error, Result, limits, quoted, refuse};
use std::borrow::Cow;

/// A value of a scene file, or one that is given for a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Value<'a> {
    /// What it is.
    pub data: Data<'a>,
    /// From 1, or 0 if it isn't from a file.
    pub line: usize,
}

/// What a [`Value`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum Data<'a> {
    /// JSON's `null`, which is the same as leaving a key out.
    Null,
    /// True or false.
    Flag(bool),
    /// It may be NaN or infinite, which is refused by the key that it is for.
    Number(f64),
    /// Text in quotes.
    Text(Cow<'a, str>),
    /// Text from a command line or a cell, which is read as whatever its key needs.
    Typed(Cow<'a, str>),
    /// The items of a list.
    List(Vec<Value<'a>>),
    /// The keys and values of a table.
    Table(Vec<(Cow<'a, str>, Value<'a>)>),
}

impl<'a> From<Data<'a>> for Value<'a> {
    fn from(data: Data<'a>) -> Self {
        Self { data, line: 0 }
    }
}

impl<'a> Value<'a> {
    /// What a user typed: `2.5`, `rest`, `1,0,0`, or a list, a table or a quoted text in TOML or JSON.
    pub fn typed(text: &'a str) -> Result<Self> {
        let text = text.trim();
        // NumPy prints an array with only spaces between its numbers, and so pandas saves one.
        let words = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).map(str::split_whitespace);
        let numbers =
            words.and_then(|words| words.map(|word| word.parse().ok().map(|x| Data::Number(x).into())).collect());
        if let Some(numbers) = numbers {
            return Ok(Data::List(numbers).into());
        }
        if text.starts_with(['[', '{', '"', '\'']) {
            return syntax::parse_inline(text);
        }
        Ok(Data::Typed(text.into()).into())
    }

    /// A value that another language has made.
    pub fn of_json(json: &'a serde_json::Value, depth: usize) -> Result<Self> {
        use serde_json::Value as Json;
        limits::NESTING.check(depth)?;
        let inner = |json| Self::of_json(json, depth + 1);
        Ok(Self::from(match json {
            Json::Null => Data::Null,
            Json::Bool(flag) => Data::Flag(*flag),
            Json::Number(number) => Data::Number(number.as_f64().unwrap_or(f64::NAN)),
            Json::String(text) => Data::Text(text.into()),
            Json::Array(items) => Data::List(items.iter().map(inner).collect::<Result<_>>()?),
            Json::Object(entries) => {
                Data::Table(entries.iter().map(|(key, json)| Ok((key.into(), inner(json)?))).collect::<Result<_>>()?)
            }
        }))
    }

    /// The error for a value that isn't what is `wanted`.
    pub fn mismatch(&self, wanted: &str) -> Error {
        let found = match &self.data {
            Data::Null => "null".into(),
            Data::Flag(flag) => flag.to_string(),
            Data::Number(number) if *number == 0.0 || (1e-5..1e16).contains(&number.abs()) => number.to_string(),
            Data::Number(number) => format!("{number:e}"),
            Data::Text(text) => format!("the text {}", quoted(text)),
            Data::Typed(text) if text.is_empty() => "empty".into(),
            Data::Typed(text) => quoted(text),
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".into(),
        };
        Error::input(format_args!("must be {wanted}, not {found}")).at_line(self.line)
    }

    /// A finite number within [`limits::MAGNITUDE`].
    pub fn number(&self) -> Result<f64> {
        let number = match &self.data {
            Data::Number(number) => *number,
            Data::Typed(text) => text.parse().map_err(|_| self.mismatch("a number"))?,
            _ => return Err(self.mismatch("a number")),
        };
        match number.abs() {
            ..=limits::MAGNITUDE => Ok(number),
            ..f64::INFINITY => refuse!("{number:e} is past the limit of {:e}", limits::MAGNITUDE),
            _ => Err(self.mismatch("a finite number")),
        }
    }

    /// True or false, which a cell may write in other ways.
    pub fn flag(&self) -> Result<bool> {
        match &self.data {
            Data::Flag(flag) => Ok(*flag),
            // A column of flags with a gap in it is saved by pandas as 1.0 and 0.0.
            Data::Typed(text) => match text.to_ascii_lowercase().as_str() {
                "true" | "yes" | "1" | "1.0" | "1,0" => Ok(true),
                "false" | "no" | "0" | "0.0" | "0,0" => Ok(false),
                _ => Err(self.mismatch("true or false")),
            },
            _ => Err(self.mismatch("true or false")),
        }
    }

    /// Text. A whole number serves too, as balls are named by numbers.
    pub fn text(&self) -> Result<Cow<'_, str>> {
        match &self.data {
            Data::Text(text) | Data::Typed(text) => Ok(Cow::Borrowed(text)),
            Data::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => Ok(number.to_string().into()),
            _ => Err(self.mismatch("text")),
        }
    }

    /// The items of a list, which may be typed with only commas between them.
    pub fn list(&self) -> Result<Cow<'_, [Value<'_>]>> {
        match &self.data {
            Data::List(items) => Ok(Cow::Borrowed(items)),
            Data::Typed(text) if !text.is_empty() => {
                // Python prints a tuple in round brackets.
                let text = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
                Ok(text.split(',').map(|item| Value::from(Data::Typed(item.trim().into()))).collect())
            }
            _ => Err(self.mismatch("a list")),
        }
    }

    /// A table's entries. One that is null counts as left out.
    pub fn entries(&self) -> Result<impl Iterator<Item = (&str, &Value<'a>)> + Clone> {
        let Data::Table(entries) = &self.data else { return Err(self.mismatch("a table of keys")) };
        Ok(entries.iter().filter(|(_, value)| value.data != Data::Null).map(|(key, value)| (&**key, value)))
    }

    /// The entry of a table with this key, in any letter case.
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.entries().ok()?.find(|(other, _)| other.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    /// A hash of the contents that leaves out their layout. It is long enough to stand for them.
    pub fn digest(&self) -> u128 {
        let mut bytes = Vec::with_capacity(128);
        self.encode(&mut bytes);
        carom_io::digest(&bytes)
    }

    fn encode(&self, bytes: &mut Vec<u8>) {
        fn head(bytes: &mut Vec<u8>, tag: u8, number: u64) {
            bytes.push(tag);
            bytes.extend(number.to_le_bytes());
        }
        fn words(bytes: &mut Vec<u8>, text: &str) {
            head(bytes, b's', text.len() as u64);
            bytes.extend(text.as_bytes());
        }
        match &self.data {
            Data::Null => head(bytes, b'0', 0),
            Data::Flag(flag) => head(bytes, b'b', u64::from(*flag)),
            Data::Number(number) => head(bytes, b'n', number.to_bits()),
            Data::Text(text) | Data::Typed(text) => words(bytes, text),
            Data::List(items) => {
                head(bytes, b'[', items.len() as u64);
                items.iter().for_each(|item| item.encode(bytes));
            }
            Data::Table(entries) => {
                head(bytes, b'{', entries.len() as u64);
                for (key, value) in entries {
                    words(bytes, key);
                    value.encode(bytes);
                }
            }
        }
    }
}
