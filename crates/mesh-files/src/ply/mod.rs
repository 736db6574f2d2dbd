//! PLY, binary and text.

mod plain;

use super::Soup;
use carom_io::{Error, Result, limits, memory, refuse};
use carom_world::Vec3;
use plain::{AS_BITS, CORNER_LISTS, Plain};
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{Encoding, Header, Payload, Property, PropertyAccess, PropertyAccessResult};

/// The bytes of an [`Element`] in a list that may have doubled, with the corners of a triangle.
const ELEMENT_MEMORY: usize = 2 * size_of::<Element>() + 32;

/// What matters of a vertex, a face or a set of triangle strips.
struct Element {
    position: Vec3,
    corners: Vec<f64>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { position: Vec3::repeat(f64::NAN), corners: Vec::new() }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let integer = |bits: f64| bits.to_bits().cast_signed() as f64;
        let (name, property) = match (name.strip_suffix(AS_BITS), property) {
            (Some(name), Property::Double(bits)) => (name, Property::Double(integer(bits))),
            (Some(name), Property::ListDouble(list)) => {
                (name, Property::ListDouble(list.into_iter().map(integer).collect()))
            }
            (_, property) => (name, property),
        };
        match name {
            "x" => self.position.x = number(property),
            "y" => self.position.y = number(property),
            "z" => self.position.z = number(property),
            _ if CORNER_LISTS.contains(&name) => self.corners = numbers(property),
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

fn numbers(property: Property) -> Vec<f64> {
    fn widen<T: Into<f64>>(list: Vec<T>) -> Vec<f64> {
        list.into_iter().map(T::into).collect()
    }
    match property {
        Property::ListChar(list) => widen(list),
        Property::ListUChar(list) => widen(list),
        Property::ListShort(list) => widen(list),
        Property::ListUShort(list) => widen(list),
        Property::ListInt(list) => widen(list),
        Property::ListUInt(list) => widen(list),
        Property::ListFloat(list) => widen(list),
        Property::ListDouble(list) => list,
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
    for (face, line) in all("face") {
        soup.add_face(&indices(&face.corners).map_err(|error| error.at_line(line))?, line)?;
    }
    for (strips, line) in all("tristrips") {
        let mut strips = strips.corners.split(|&index| index == -1.0);
        strips.try_for_each(|strip| soup.add_strip(&indices(strip)?)).map_err(|error| error.at_line(line))?;
    }
    Ok(soup)
}

fn indices(corners: &[f64]) -> Result<Vec<u32>> {
    match corners.iter().find(|&&corner| f64::from(corner as u32) != corner) {
        Some(corner) => refuse!("a face names vertex {corner}, and vertices are counted from 0"),
        None => Ok(corners.iter().map(|&corner| corner as u32).collect()),
    }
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
        let has = |property: &&str| {
            element.count == 0
                || [property.to_string(), format!("{property}{AS_BITS}")]
                    .iter()
                    .any(|it| element.properties.contains_key(it))
        };
        match name.as_str() {
            "vertex" if !["x", "y", "z"].iter().all(has) => refuse!("its vertices lack one of the properties x, y, z"),
            "face" if !CORNER_LISTS.iter().any(has) => refuse!("its faces have no list \"vertex_indices\""),
            _ => {}
        }
    }
    memory::check(promised, ELEMENT_MEMORY, "to read it")
}
