//! TOML and JSON, read into values that know their lines.

use super::{Data, Value};
use carom_io::{Error, Result, limits, memory, quoted};
use jiter::{Jiter, JiterError, Peek};
use std::borrow::Cow;
use toml::de::{DeTable, DeValue};

/// Where each line of a text ends.
struct Lines(Vec<usize>);

impl Lines {
    /// Refuses a text that has too many values, or whose parser would run out of memory, at so much for each byte.
    fn of(text: &str, memory_of: impl Fn(u8) -> usize) -> Result<Self> {
        limits::VALUES.check(text.bytes().filter(|byte| matches!(byte, b',' | b'=' | b'[' | b'{')).count())?;
        memory::check(text.bytes().map(memory_of).sum(), 1, "to parse it")?;
        Ok(Self(text.match_indices('\n').map(|(offset, _)| offset).collect()))
    }

    fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }
}

pub(crate) fn parse_toml(text: &str) -> Result<Value<'_>> {
    // The parser takes a kilobyte for each, so they are counted first.
    limits::BODIES.check(text.lines().filter(|line| line.trim_start().starts_with("[[bodies]]")).count())?;
    // It holds every token and every event at once, and has a tree for each table.
    let lines = Lines::of(text, |byte| match byte {
        b',' | b'=' => 290,
        b'[' | b'{' => 550,
        b'\n' | b'#' => 90,
        _ => 8,
    })?;
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        syntax_error("TOML", error.message(), text, offset).at_line(lines.at(offset))
    })?;
    from_toml(DeValue::Table(table.into_inner()), 0, &|offset| lines.at(offset), 0)
}

pub(crate) fn parse_json(text: &str) -> Result<Value<'_>> {
    let lines = Lines::of(text, |byte| match byte {
        b',' => 100,
        b'[' | b'{' => 200,
        b'\n' => 16,
        _ => 2,
    })?;
    JsonReader::read(text, &|offset| lines.at(offset))
}

/// One value in either syntax.
pub(super) fn parse_inline(text: &str) -> Result<Value<'_>> {
    match DeValue::parse(text) {
        Ok(value) => from_toml(value.into_inner(), 0, &|_| 0, 0),
        Err(error) => JsonReader::read(text, &|_| 0).map_err(|_| syntax_error("TOML", error.message(), text, 0)),
    }
}

/// Shows the line at fault, and names the characters that a word processor puts in and that look right, or a
/// Windows path's.
fn syntax_error(syntax: &str, message: &str, text: &str, offset: usize) -> Error {
    let offset = text.floor_char_boundary(offset);
    let start = text[..offset].rfind('\n').map_or(0, |end| end + 1).max(offset.saturating_sub(40));
    let line = text[text.floor_char_boundary(start)..].lines().next().unwrap_or("");
    let hint = line.chars().find_map(|c| match c {
        '\u{2018}'..='\u{201f}' => Some("it has curly quotes, where straight ones are needed"),
        '\u{2013}' | '\u{2212}' => Some("it has a dash, where a plain - is needed"),
        '\u{a0}' | '\u{200b}' | '\u{202f}' | '\u{feff}' => Some("it has a no-break or invisible space"),
        '\\' => Some(carom_io::text::BACKSLASH),
        _ => None,
    });
    let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
    Error::input(format_args!("{} is not {syntax}: {message}{hint}", quoted(line.trim())))
}

type LineAt<'a> = &'a dyn Fn(usize) -> usize;

fn from_toml<'a>(value: DeValue<'a>, line: usize, line_at: LineAt, depth: usize) -> Result<Value<'a>> {
    limits::NESTING.check(depth).map_err(|error| error.at_line(line))?;
    let inner = |value, offset| from_toml(value, line_at(offset), line_at, depth + 1);
    let data = match value {
        DeValue::Boolean(flag) => Data::Flag(flag),
        DeValue::String(text) => Data::Text(text),
        DeValue::Datetime(date) => Data::Text(date.to_string().into()),
        DeValue::Float(number) => Data::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Integer(number) if number.radix() == 10 => Data::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Integer(number) => {
            Data::Number(u128::from_str_radix(number.as_str(), number.radix()).map_or(f64::INFINITY, |n| n as f64))
        }
        DeValue::Array(items) => {
            let items = items.into_iter().map(|item| (item.span().start, item.into_inner()));
            Data::List(items.map(|(offset, item)| inner(item, offset)).collect::<Result<_>>()?)
        }
        DeValue::Table(entries) => {
            let entries = entries.into_iter().map(|(key, value)| {
                let value = inner(value.into_inner(), key.span().start)?;
                Ok((key.into_inner(), value))
            });
            Data::Table(entries.collect::<Result<_>>()?)
        }
    };
    Ok(Value { data, line })
}

struct JsonReader<'a, 'b> {
    text: &'a str,
    jiter: Jiter<'a>,
    line_at: LineAt<'b>,
}

/// A fault of syntax, which is worded last, or any other.
enum Fault {
    Syntax(JiterError),
    Other(Error),
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

impl<'a, 'b> JsonReader<'a, 'b> {
    fn read(text: &'a str, line_at: LineAt<'b>) -> Result<Value<'a>> {
        // Python writes NaN, which is better refused by its key than as bad syntax.
        let mut reader = Self { text, jiter: Jiter::new(text.as_bytes()).with_allow_inf_nan(), line_at };
        reader.document().map_err(|fault| match fault {
            Fault::Other(error) => error,
            Fault::Syntax(JiterError { error_type, index }) => {
                syntax_error("JSON", &error_type.to_string(), text, index).at_line(line_at(index))
            }
        })
    }

    fn document(&mut self) -> Result<Value<'a>, Fault> {
        let value = self.value(0)?;
        self.jiter.finish()?;
        Ok(value)
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>, Fault> {
        let peek = self.jiter.peek()?;
        let line = (self.line_at)(self.jiter.current_index());
        limits::NESTING.check(depth).map_err(|error| Fault::Other(error.at_line(line)))?;
        let data = match peek {
            Peek::Null => self.jiter.known_null().map(|()| Data::Null)?,
            Peek::True | Peek::False => Data::Flag(self.jiter.known_bool(peek)?),
            Peek::String => Data::Text(Self::lasting(self.text, self.jiter.known_str()?)),
            Peek::Array => {
                let (mut items, mut next) = (Vec::new(), self.jiter.known_array()?);
                while next.is_some() {
                    items.push(self.value(depth + 1)?);
                    next = self.jiter.array_step()?;
                }
                Data::List(items)
            }
            Peek::Object => {
                let mut entries = Vec::new();
                let mut next = self.jiter.known_object()?.map(|key| Self::lasting(self.text, key));
                while let Some(key) = next {
                    entries.push((key, self.value(depth + 1)?));
                    next = self.jiter.next_key()?.map(|key| Self::lasting(self.text, key));
                }
                Data::Table(entries)
            }
            _ => Data::Number(self.jiter.known_float(peek)?),
        };
        Ok(Value { data, line })
    }

    /// `piece` as a part of `text` if it is one, as a string with no escapes is, and otherwise as a copy.
    fn lasting(text: &'a str, piece: &str) -> Cow<'a, str> {
        let start = piece.as_ptr().addr().checked_sub(text.as_ptr().addr());
        let within = start.and_then(|start| text.get(start..start.checked_add(piece.len())?));
        within.map_or_else(|| piece.to_owned().into(), Cow::Borrowed)
    }
}
