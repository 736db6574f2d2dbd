//! OFF, the Object File Format of Geomview: two counts, then a line for each vertex and for each face.
//!
//! `off-rs` would round coordinates to f32. It also refuses `COFF` and `NOFF`, and the header that ModelNet's files have.

use super::Soup;
use super::words::{point, whole, without_comment};
use carom_io::{Error, Result, limits, refuse};

pub(super) fn parse(text: &str) -> Result<Soup> {
    let mut lines = (1..).zip(text.lines().map(without_comment)).filter(|(_, line)| !line.is_empty());
    let mut next =
        || lines.next().ok_or_else(|| Error::input("it holds less than its header says, and may be cut short"));
    let (number, first) = next()?;
    let rest = after_keyword(first).map_err(|error| error.at_line(number))?;
    let (number, line) = if rest.is_empty() { next()? } else { (number, rest) };
    let [vertices, faces] = counts(line).map_err(|error| error.at_line(number))?;

    let mut soup = Soup::default();
    for _ in 0..vertices {
        // A normal, a colour or texture coordinates after the three coordinates are left unread.
        let (number, line) = next()?;
        let added = point(&mut line.split_whitespace()).and_then(|vertex| soup.add_vertex(vertex));
        added.map_err(|error| error.at_line(number))?;
    }
    for _ in 0..faces {
        let (number, line) = next()?;
        soup.add_face(&corners(line).map_err(|error| error.at_line(number))?, number)?;
    }
    lines.next().map_or(Ok(soup), |(number, _)| Err(Error::input("it holds more than its header says").at_line(number)))
}

/// What follows the keyword on the first line. The keyword may be left out, and the counts may follow it with no space.
fn after_keyword(line: &str) -> Result<&str> {
    let Some(at) = line.to_ascii_uppercase().find("OFF") else { return Ok(line) };
    let (prefix, rest) = (&line[..at], line[at + "OFF".len()..].trim_start());
    if !prefix.chars().all(|letter| "STCN".contains(letter)) || rest.to_ascii_uppercase().starts_with("BINARY") {
        refuse!("this is a binary OFF, or one that is not in three dimensions; export it as plain OFF");
    }
    Ok(rest)
}

/// How many vertices and faces there are. The count of edges that may follow means nothing.
fn counts(line: &str) -> Result<[u32; 2]> {
    let mut numbers = line.split_whitespace().map(str::parse);
    let (Some(Ok(vertices)), Some(Ok(faces))) = (numbers.next(), numbers.next()) else {
        refuse!("an OFF file begins with \"OFF\" and then its counts of vertices and faces, and this doesn't");
    };
    limits::TRIANGLES.check(u32::max(faces, vertices / 3)).map(|()| [vertices, faces])
}

/// A face is its number of corners, then those, and then perhaps a colour.
fn corners(line: &str) -> Result<Vec<u32>> {
    let mut numbers = line.split_whitespace().map(whole);
    let count = numbers.next().unwrap_or(Ok(0))? as usize;
    limits::CORNERS.check(count)?;
    let corners = numbers.take(count).collect::<Result<Vec<_>>>()?;
    if corners.len() < count {
        refuse!("the face should have {count} corners, and has {}", corners.len());
    }
    Ok(corners)
}
