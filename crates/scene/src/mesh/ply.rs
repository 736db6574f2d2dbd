//! PLY, binary and text.

use super::Soup;
use crate::error::{quoted, refuse};
use crate::{Error, Result, limits, text};
use carom_geometry::Vec3;
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

/// What matters of a vertex, a face or a set of triangle strips.
struct Element {
    position: Vec3,
    corners: Vec<i64>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { position: Vec3::repeat(f64::NAN), corners: Vec::new() }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match name {
            "x" => self.position.x = number(property),
            "y" => self.position.y = number(property),
            "z" => self.position.z = number(property),
            "vertex_indices" | "vertex_index" => self.corners = integers(property),
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

fn number(property: Property) -> f64 {
    match property {
        Property::Double(x) => x,
        Property::Int(x) => x.into(),
        Property::UInt(x) => x.into(),
        other => other.to_f32_lossy().map_or(f64::NAN, f64::from),
    }
}

fn integers(property: Property) -> Vec<i64> {
    fn widen<T: Into<i64>>(list: Vec<T>) -> Vec<i64> {
        list.into_iter().map(T::into).collect()
    }
    match property {
        Property::ListChar(list) => widen(list),
        Property::ListUChar(list) => widen(list),
        Property::ListShort(list) => widen(list),
        Property::ListUShort(list) => widen(list),
        Property::ListInt(list) => widen(list),
        Property::ListUInt(list) => widen(list),
        _ => Vec::new(),
    }
}

pub(super) fn parse(bytes: Vec<u8>) -> Result<Soup> {
    let bytes = normalized(bytes)?;
    let (parser, mut reader) = (Parser::<Element>::new(), Reader::new(&bytes[..]));
    let header = parser.read_header(&mut reader).map_err(fault)?;
    let mut promised = 0usize;
    for (name, element) in &header.elements {
        limits::TRIANGLES.check(if name == "face" { element.count } else { element.count / 3 })?;
        promised += element.count;
        if promised > bytes.len() {
            refuse!("the header promises {} of {}, more than the file can hold", element.count, quoted(name));
        }
    }
    let payload = parser.read_payload(&mut reader, &header).map_err(fault)?;
    let all = |name: &str| payload.get(name).into_iter().flatten();

    let mut soup = Soup::default();
    all("vertex").try_for_each(|vertex| soup.add_vertex(vertex.position))?;
    let mut add = |corners: &[i64]| match corners.iter().map(|&i| u32::try_from(i)).collect::<Result<Vec<_>, _>>() {
        Ok(corners) => soup.add_polygon(&corners),
        Err(_) => refuse!("a face names a negative vertex"),
    };
    all("face").try_for_each(|face| add(&face.corners))?;
    for strip in all("tristrips").flat_map(|strips| strips.corners.split(|&index| index == -1)) {
        for (number, &[a, b, c]) in strip.array_windows().enumerate() {
            add(&if number % 2 == 0 { [a, b, c] } else { [b, a, c] })?;
        }
    }
    Ok(soup)
}

/// The parser's message on one line, without its line number or its copy of the text.
fn fault(error: ParseError) -> Error {
    let (message, line) = (error.to_string(), error.line().unwrap_or(0));
    let first = message.lines().next().unwrap_or("").trim_start_matches(&format!("Line {line}: "));
    let detail = message.rsplit_once("\tError: ").and_then(|(_, detail)| detail.lines().next()).unwrap_or("");
    Error::input(format!("{first} {detail}").trim_end()).at_line(line)
}

/// The file with its text, which is only the header of a binary file, as plain UTF-8.
fn normalized(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let find = |word: &[u8], within: &[u8]| within.windows(word.len()).position(|window| window == word);
    let data = match find(b"end_header", &bytes) {
        Some(end) if find(b"format binary", &bytes[..end]).is_some() => bytes.split_off(end),
        _ => Vec::new(),
    };
    Ok([text::decode(bytes)?.into_bytes(), data].concat())
}
