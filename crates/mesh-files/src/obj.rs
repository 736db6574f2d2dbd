//! Wavefront OBJ, of which only the `v` and `f` statements matter.
//!
//! `tobj` gives no line numbers, reorders vertices, and misreads some of what exporters write.

use super::Soup;
use super::words::{point, without_comment};
use carom_io::{Error, Result, limits, memory, quoted, refuse};
use std::borrow::Cow;

pub(super) fn parse(text: &str) -> Result<Soup> {
    let mut model = Model::default();
    for (line, statement) in statements(text) {
        model.add(&statement, line).map_err(|error| error.at_line(line))?;
    }
    model.into_soup()
}

/// Each statement without its comment and with its continued lines joined, and the line that it starts on.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = (1..).zip(text.lines().map(without_comment));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut statement = Cow::Borrowed(first);
        // Only geometry is continued: a name may be a Windows path that ends in a backslash.
        while statement.ends_with('\\') && matches!(first.split([' ', '\t', '\\']).next(), Some("v" | "V" | "f" | "F"))
        {
            let joined = statement.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(_, line)| line));
        }
        Some((number, statement))
    })
}

/// What has been read. Faces wait for the end, as one may name a vertex that comes after it.
#[derive(Default)]
struct Model {
    soup: Soup,
    /// The corners of all the faces end to end, counted from 0, and how many each face has.
    corners: Vec<u32>,
    sizes: Vec<u32>,
    /// The highest vertex that a face names, counted from 1, and that face's line.
    highest: (i64, usize),
}

impl Model {
    fn add(&mut self, statement: &str, line: usize) -> Result<()> {
        let mut words = statement.split_whitespace();
        match words.next() {
            // A weight or a colour after the three coordinates is left unread.
            Some("v" | "V") => self.soup.add_vertex(point(&mut words)?),
            Some("f" | "F" | "fo") => self.add_face(words, line),
            Some("surf") => refuse!("this is a free-form surface; export the model as polygons"),
            _ => Ok(()),
        }
    }

    fn add_face<'a>(&mut self, words: impl Iterator<Item = &'a str>, line: usize) -> Result<()> {
        let first = self.corners.len();
        for word in words {
            let number = self.vertex_number(word)?;
            if number > self.highest.0 {
                self.highest = (number, line);
            }
            memory::push(&mut self.corners, (number - 1) as u32)?;
        }
        let size = self.corners.len() - first;
        if size < 3 {
            self.corners.truncate(first);
            self.soup.pass_over_face(line);
            return Ok(());
        }
        limits::CORNERS.check(size)?;
        memory::push(&mut self.sizes, size as u32)?;
        // A polygon has two triangles fewer than it has corners.
        limits::TRIANGLES.check(self.corners.len() - 2 * self.sizes.len())
    }

    /// The vertex, counted from 1, of a corner such as `7/2/3`, or `-1` for the last so far.
    fn vertex_number(&self, corner: &str) -> Result<i64> {
        let count = self.soup.vertices.len() as i64;
        match corner.split('/').next().unwrap_or(corner).parse() {
            Err(_) => refuse!("{} is not a vertex number", quoted(corner)),
            Ok(0) => refuse!("the face names vertex 0, but an OBJ counts its vertices from 1"),
            Ok(back) if back < -count => refuse!("the face names vertex {back}, but only {count} come before it"),
            Ok(back @ ..0) => Ok(count + 1 + back),
            Ok(number) => Ok(number),
        }
    }

    fn into_soup(self) -> Result<Soup> {
        let Self { mut soup, corners, sizes, highest: (highest, line) } = self;
        if highest > soup.vertices.len() as i64 {
            let cause = format!("the face names vertex {highest}, but there are only {}", soup.vertices.len());
            return Err(Error::input(cause).at_line(line));
        }
        let mut rest = &corners[..];
        for face in sizes.into_iter().filter_map(|size| rest.split_off(..size as usize)) {
            soup.add_face(face, 0)?;
        }
        Ok(soup)
    }
}
