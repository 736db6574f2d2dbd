//! A PLY file as exporters write it, rewritten in the narrow form that the parser takes.

use crate::words::loose_number;
use carom_io::{Error, Result, memory, quoted, refuse, text};

/// The names of the lists that hold a face's corners.
pub(super) const CORNER_LISTS: [&str; 2] = ["vertex_indices", "vertex_index"];

/// The parser has no 64-bit integers. Those that matter are declared as doubles with this after their names, and their
/// bits are read back.
pub(super) const AS_BITS: &str = "_as_bits";

pub(super) struct Plain {
    pub bytes: Vec<u8>,
    /// For each line of text that was kept, its number in the file.
    pub lines: Vec<usize>,
    /// How many of those are the header's.
    pub header_length: usize,
}

impl Plain {
    pub fn of(mut bytes: Vec<u8>) -> Result<Self> {
        memory::check(bytes.len(), 2, "to read it")?;
        let binary = binary_start(&bytes).map(|start| bytes.split_off(start));
        let text = text::decode(bytes)?;
        let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
        let mut plain = Self { bytes: Vec::new(), lines: Vec::new(), header_length: 0 };
        plain.add_header(&mut lines, binary.is_none())?;
        plain.header_length = plain.lines.len();
        for (number, line) in lines {
            line.split_whitespace().try_for_each(|word| plain.add_number(word)).map_err(|it| it.at_line(number))?;
            plain.end_line(number)?;
        }
        let binary = binary.unwrap_or_default();
        plain.bytes.try_reserve_exact(binary.len())?;
        plain.bytes.extend(binary);
        Ok(plain)
    }

    fn end_line(&mut self, number: usize) -> Result<()> {
        self.bytes.push(b'\n');
        memory::push(&mut self.lines, number)
    }

    fn add_header<'a>(&mut self, lines: &mut impl Iterator<Item = (usize, &'a str)>, is_text: bool) -> Result<()> {
        let mut has_elements = false;
        for (number, line) in lines {
            let lower = line.to_lowercase();
            let kept = match lower.split_whitespace().collect::<Vec<_>>()[..] {
                ["ply"] | ["end_header"] | ["format", ..] => lower.clone(),
                _ if self.lines.is_empty() => refuse!("it doesn't begin with \"ply\", so it is not a PLY file"),
                ["element", name, count] => {
                    has_elements = true;
                    format!("element {} {count}", known(name, &["vertex", "face", "tristrips"], number))
                }
                ["property", ref rest @ ..] => property(rest, is_text, number),
                ["comment" | "obj_info", ..] => continue,
                // Some exporters leave the word "comment" off their signature.
                _ if !has_elements => continue,
                _ => {
                    let cause = format!("{} is not a line of a PLY header", quoted(line));
                    return Err(Error::input(cause).at_line(number));
                }
            };
            self.bytes.extend(kept.as_bytes());
            self.end_line(number)?;
            if kept == "end_header" {
                return Ok(());
            }
        }
        refuse!("the header has no \"end_header\", so the file may be cut short")
    }

    fn add_number(&mut self, word: &str) -> Result<()> {
        let mut digits = zmij::Buffer::new();
        let plain = match loose_number(word) {
            None => refuse!("{} is not a number", quoted(word)),
            Some(_) if word.parse::<i64>().is_ok() => word,
            Some(number) if number.is_finite() => digits.format_finite(number),
            // The parser has no word for NaN, which is harmless in a normal. It reads this as infinity.
            Some(_) => "1e999",
        };
        self.bytes.try_reserve(plain.len() + 2)?;
        self.bytes.extend(plain.as_bytes());
        self.bytes.push(b' ');
        Ok(())
    }
}

/// Where the data begin, if they are binary.
fn binary_start(bytes: &[u8]) -> Option<usize> {
    let (mut length, mut is_binary) = (0, false);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        length += line.len();
        let line = String::from_utf8_lossy(line).to_lowercase();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["format", format, ..] => is_binary = format.starts_with("binary"),
            ["end_header"] => return is_binary.then_some(length),
            _ => {}
        }
    }
    None
}

/// A name that matters, or else one that is unique. Those of other things may have any characters, or be repeated.
fn known(name: &str, wanted: &[&str], line: usize) -> String {
    if wanted.contains(&name) { name.into() } else { format!("on_line_{line}") }
}

/// Text needs no types, so it gets the widest: its coordinates keep all their digits, and a colour may be `255.0`.
fn property(words: &[&str], is_text: bool, line: usize) -> String {
    let typed = |kind: &str, name: String| match kind {
        _ if is_text => format!("double {name}"),
        "int64" | "uint64" => format!("double {name}{AS_BITS}"),
        "float16" if name.starts_with("on_line") => format!("ushort {name}"),
        _ => format!("{kind} {name}"),
    };
    match *words {
        ["list", count, item, name, ..] => {
            let count = if is_text { "uint" } else { count };
            format!("property list {count} {}", typed(item, known(name, &CORNER_LISTS, line)))
        }
        [kind, name, ..] => format!("property {}", typed(kind, known(name, &["x", "y", "z"], line))),
        _ => "property".into(),
    }
}
