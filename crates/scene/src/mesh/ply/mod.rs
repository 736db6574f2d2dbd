//! PLY, binary and text.

mod plain;

use super::Soup;
use crate::error::refuse;
use crate::{Error, Result, limits};
use carom_geometry::Vec3;
use plain::{CORNER_LISTS, Plain};
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{Encoding, Header, Payload, Property, PropertyAccess, PropertyAccessResult};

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
            _ if CORNER_LISTS.contains(&name) => self.corners = integers(property),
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
    let plain = Plain::of(bytes)?;
    let (header, payload) = read(&plain)?;
    // Each element of this name with its line, which in a binary file is 0.
    let all = |name: &'static str| {
        let before: usize = header.elements.values().take_while(|it| it.name != name).map(|it| it.count).sum();
        let lines = plain.lines.iter().skip(plain.header_length + before).copied().chain(std::iter::repeat(0));
        payload.get(name).into_iter().flatten().zip(lines)
    };
    let mut soup = Soup::default();
    for (vertex, line) in all("vertex") {
        soup.add_vertex(vertex.position).map_err(|error| error.at_line(line))?;
    }
    let mut add = |corners: &[i64], line| {
        let corners = corners.iter().map(|&index| u32::try_from(index)).collect::<Result<Vec<_>, _>>();
        let corners = corners.map_err(|_| Error::input("a face names a negative vertex"));
        corners.and_then(|corners| soup.add_polygon(&corners)).map_err(|error| error.at_line(line))
    };
    all("face").try_for_each(|(face, line)| add(&face.corners, line))?;
    for (strips, line) in all("tristrips") {
        for strip in strips.corners.split(|&index| index == -1) {
            for (number, &[a, b, c]) in strip.array_windows().enumerate() {
                add(&if number % 2 == 0 { [a, b, c] } else { [b, a, c] }, line)?;
            }
        }
    }
    Ok(soup)
}

fn read(plain: &Plain) -> Result<(Header, Payload<Element>)> {
    let line_of = |error: &ParseError| error.line().and_then(|line| plain.lines.get(line.checked_sub(1)?).copied());
    let fault = |error, cause| Error::input(cause).at_line(line_of(&error).unwrap_or(0));
    let (parser, mut reader) = (Parser::<Element>::new(), Reader::new(&plain.bytes[..]));
    let header = parser.read_header(&mut reader);
    let header = header.map_err(|error| fault(error, "the header has a format, a count or a type that PLY doesn't"))?;
    check(&header, plain.bytes.len())?;
    let payload = parser.read_payload(&mut reader, &header).map_err(|error| match error.kind() {
        std::io::ErrorKind::UnexpectedEof => Error::input("it holds less than its header says, and may be cut short"),
        _ => fault(error, "an element doesn't have the numbers that the header gives it"),
    })?;
    // A count that is too low would lose faces, and bytes that were added as to text would shift every number.
    if reader.into_inner().iter().any(|&byte| byte != 0 && !byte.is_ascii_whitespace()) {
        let hint = if header.encoding == Encoding::Ascii { "" } else { "; its line ends may have been converted" };
        refuse!("it holds more than its header says{hint}");
    }
    Ok((header, payload))
}

fn check(header: &Header, length: usize) -> Result<()> {
    let mut promised = 0;
    for (name, element) in &header.elements {
        limits::TRIANGLES.check(if name == "face" { element.count } else { element.count / 3 })?;
        promised += element.count;
        if promised > length {
            refuse!("the header promises {promised} elements, more than the file can hold");
        }
        let has = |property: &&str| element.count == 0 || element.properties.contains_key(*property);
        match name.as_str() {
            "vertex" if !["x", "y", "z"].iter().all(has) => refuse!("its vertices lack one of the properties x, y, z"),
            "face" if !CORNER_LISTS.iter().any(has) => refuse!("its faces have no list \"vertex_indices\""),
            _ => {}
        }
    }
    Ok(())
}
