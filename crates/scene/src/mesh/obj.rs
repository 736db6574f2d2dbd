//! Wavefront OBJ.
//!
//! `tobj` gives no line numbers and misreads some of what exporters write, so it is given only checked `v` and `f`
//! statements in their plainest form.

use super::Soup;
use crate::error::{quoted, refuse};
use crate::{Error, Result, limits, text};
use carom_geometry::Vec3;
use std::borrow::Cow;

pub(super) fn parse(text: &str) -> Result<Soup> {
    let mut clean = Clean::default();
    for (line, statement) in statements(text) {
        clean.add(&statement, line).map_err(|error| error.at_line(line))?;
    }
    let (index, line) = clean.highest;
    if index > clean.vertex_count {
        let cause = format!("the face names vertex {index}, but there are only {}", clean.vertex_count);
        return Err(Error::input(cause).at_line(line));
    }
    if clean.faces.is_empty() {
        // `tobj` drops the vertices that no face uses, and a hull is made of just those.
        (1..=clean.vertex_count).for_each(|index| clean.faces += &format!("f {index}\n"));
    }
    let plain = clean.vertices + &clean.faces;
    let no_materials = |_: &_| Err(tobj::LoadError::OpenFileFailed);
    let (models, _) =
        tobj::load_obj_buf(&mut plain.as_bytes(), &tobj::LoadOptions::default(), no_materials).map_err(Error::input)?;
    let mesh = models.into_iter().next().map(|model| model.mesh).unwrap_or_default();

    let vertices = mesh.positions.as_chunks().0.iter().map(|&xyz| Vec3::from(xyz)).collect();
    let (mut soup, mut rest) = (Soup { vertices, faces: Vec::new() }, &mesh.indices[..]);
    let arities = mesh.face_arities.iter().map(|&arity| arity as usize).chain(std::iter::repeat(3));
    for arity in arities {
        let Some(corners) = rest.split_off(..arity) else { break };
        soup.add_polygon(corners)?;
    }
    Ok(soup)
}

/// Each statement without its comment and with its continued lines joined, and the line that it starts on.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let bare = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim_matches(text::is_blank));
    let mut lines = (1..).zip(bare);
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut statement = Cow::Borrowed(first);
        // Only geometry is continued: a name may be a Windows path that ends in a backslash.
        while statement.ends_with('\\')
            && first.split([' ', '\t', '\\']).next().is_some_and(|word| word.len() == 1 && "vfVF".contains(word))
        {
            let joined = statement.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(_, line)| line));
        }
        Some((number, statement))
    })
}

/// The geometry in plain form.
#[derive(Default)]
struct Clean {
    vertices: String,
    faces: String,
    vertex_count: i64,
    triangle_count: usize,
    /// The highest vertex that a face names, and that face's line. It may come later in the file.
    highest: (i64, usize),
}

impl Clean {
    fn add(&mut self, statement: &str, line: usize) -> Result<()> {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v" | "V") => self.add_vertex(words),
            Some("f" | "F" | "fo") => self.add_face(words, line),
            Some("surf") => refuse!("this is a free-form surface; export the model as polygons"),
            _ => Ok(()),
        }
    }

    /// Weights and colours after the three coordinates are left out.
    fn add_vertex<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) -> Result<()> {
        self.vertices.push('v');
        for count in 0..3 {
            let Some(word) = words.next() else { refuse!("a vertex needs 3 coordinates, and this one has {count}") };
            self.vertices.push(' ');
            self.vertices += zmij::Buffer::new().format(text::coordinate(word)?);
        }
        self.vertices.push('\n');
        self.vertex_count += 1;
        Ok(())
    }

    fn add_face<'a>(&mut self, words: impl Iterator<Item = &'a str>, line: usize) -> Result<()> {
        let mut corners = 0usize;
        self.faces.push('f');
        for word in words {
            let digits = word.split('/').next().unwrap_or(word);
            self.faces.push(' ');
            match digits.parse::<i64>() {
                Err(_) => refuse!("{} is not a vertex number", quoted(word)),
                Ok(0) => refuse!("the face names vertex 0, but an OBJ counts its vertices from 1"),
                Ok(back @ ..0) if back < -self.vertex_count => {
                    refuse!("the face names vertex {back}, but only {} come before it", self.vertex_count)
                }
                Ok(back @ ..0) => self.faces += &(self.vertex_count + 1 + back).to_string(),
                Ok(index) => {
                    self.faces += digits;
                    if index > self.highest.0 {
                        self.highest = (index, line);
                    }
                }
            }
            corners += 1;
        }
        if corners < 3 {
            refuse!("a face needs at least 3 corners, and this one has {corners}");
        }
        self.faces.push('\n');
        self.triangle_count += corners - 2;
        limits::CORNERS.check(corners)?;
        limits::TRIANGLES.check(self.triangle_count)
    }
}
