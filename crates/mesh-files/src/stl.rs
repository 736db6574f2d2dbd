//! STL, binary and text.

use super::Soup;
use super::words::point;
use carom_io::{Error, Result, limits, quoted, refuse, text};
use carom_world::Vec3;
use rustc_hash::FxHashMap;
use std::io::Cursor;

const HEADER: usize = 84;
const FACET: usize = 50;

pub(super) fn parse(bytes: Vec<u8>) -> Result<Soup> {
    let declared = bytes.get(80..).and_then(|rest| rest.first_chunk()).map(|&count| u32::from_le_bytes(count) as usize);
    let present = bytes.len().saturating_sub(HEADER) / FACET;
    // Many binary files begin with "solid" too, so the length decides. Read as a count, text is far too large.
    let is_padded =
        |count: usize| (1..present).contains(&count) && bytes[HEADER + FACET * count..].iter().all(|&it| it == 0);
    if let Some(count) = declared.filter(|&count| count == present || is_padded(count)) {
        return parse_binary(bytes, count);
    }
    let text = text::decode(bytes)?;
    match declared {
        Some(declared) if text.contains('\0') => {
            refuse!("the header of this binary STL says {declared} triangles, but the file holds {present}")
        }
        _ => parse_text(&text),
    }
}

fn parse_binary(mut bytes: Vec<u8>, count: usize) -> Result<Soup> {
    limits::TRIANGLES.check(count)?;
    bytes[0] = 0; // or `stl_io` takes a header that begins with "solid" for text
    let (mut soup, mut places, mut bytes) = (Soup::default(), FxHashMap::default(), Cursor::new(bytes));
    for facet in stl_io::create_stl_reader(&mut bytes).map_err(Error::input)? {
        // Corners with the same bits are one vertex. How many there will be isn't known, so room is asked for as they come.
        places.try_reserve(3)?;
        let mut face = [0; 3];
        for (place, corner) in face.iter_mut().zip(facet.map_err(Error::input)?.vertices) {
            *place = *places.entry(corner.0.map(f32::to_bits)).or_insert(soup.vertices.len() as u32);
            if *place as usize == soup.vertices.len() {
                soup.add_vertex(Vec3::from(corner.0.map(f64::from)))?;
            }
        }
        soup.add_face(&face, 0)?;
    }
    Ok(soup)
}

/// `stl_io` would round text to f32, and silently stop after the first of several solids.
fn parse_text(text: &str) -> Result<Soup> {
    let (mut soup, mut corners, mut unended) = (Soup::default(), Vec::new(), false);
    let mut read = |line: &str| {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            match word.trim_start_matches('\u{feff}').to_ascii_lowercase().as_str() {
                "vertex" => {
                    corners.push(soup.vertices.len() as u32);
                    soup.add_vertex(point(&mut words)?)?;
                }
                "endloop" if corners.len() < 3 => {
                    refuse!("a facet needs 3 vertices, and this one has {}", corners.len())
                }
                "endloop" => soup.add_face(&std::mem::take(&mut corners), 0)?,
                "facet" | "endsolid" if !corners.is_empty() => refuse!("the facet before this has no \"endloop\""),
                "facet" => unended = true,
                "normal" => drop(words.nth(2)),
                "outer" | "loop" | "endfacet" => {}
                keyword @ ("solid" | "endsolid" | "end" | "color") => {
                    unended &= keyword == "color";
                    break;
                }
                comment if comment.starts_with('#') => break,
                _ => refuse!("{} is not a word of STL", quoted(word)),
            }
        }
        Ok(())
    };
    (1..).zip(text.lines()).try_for_each(|(number, line)| read(line).map_err(|error| error.at_line(number)))?;
    if unended {
        refuse!("there is no \"endsolid\" after the last facet, so the file may be cut short");
    }
    Ok(soup)
}
