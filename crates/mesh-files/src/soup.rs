//! Vertices and triangles as a reader finds them.

use carom_io::{Error, Result, limits, memory, refuse};
use carom_world::{TriMesh, Vec3};
use std::ops::Range;

/// The axis that is up in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// As COLLADA allows.
    X,
    /// As in glTF and in most games.
    Y,
    /// As in Carom and in most CAD.
    #[default]
    Z,
}

impl Up {
    /// The same point with z up. What is to the right stays so, by COLLADA's table of the three conventions.
    fn upright(self, point: Vec3) -> Vec3 {
        match self {
            Self::X => Vec3::new(-point.y, -point.z, point.x),
            Self::Y => Vec3::new(point.x, -point.z, point.y),
            Self::Z => point,
        }
    }
}

/// What a reader has found so far.
#[derive(Clone, Debug, Default)]
pub struct Soup {
    /// In the order of the file.
    pub vertices: Vec<Vec3>,
    /// The three vertices of each triangle, counted from 0.
    pub faces: Vec<[u32; 3]>,
    /// What the file says is up, if its format has a way to say so.
    pub up: Up,
    /// Runs of faces that the file gives a colour, in order.
    pub(super) colors: Vec<(Range<usize>, [u8; 3])>,
    /// How many faces had under three corners, and the line of the first.
    pub(super) short_faces: (usize, usize),
    /// What else was odd about the file.
    pub(super) oddities: Vec<Error>,
}

impl Soup {
    /// Points or triangles that are given in memory. What is wrong with the faces shows when the mesh is made.
    pub fn new(vertices: &[[f64; 3]], faces: &[[u32; 3]]) -> Result<Self> {
        limits::TRIANGLES.check(faces.len())?;
        let mut soup = Self { faces: faces.to_vec(), ..Self::default() };
        vertices.iter().try_for_each(|&vertex| soup.add_vertex(Vec3::from(vertex)))?;
        Ok(soup)
    }

    /// Red, green and blue, if the file gives them to a face. Only COLLADA's are read.
    pub fn color_of(&self, face: usize) -> Option<[u8; 3]> {
        let (faces, color) = self.colors.get(self.colors.partition_point(|(faces, _)| faces.end <= face))?;
        faces.contains(&face).then_some(*color)
    }

    pub(super) fn add_vertex(&mut self, vertex: Vec3) -> Result<()> {
        if !vertex.iter().all(|x| x.abs() <= limits::MAGNITUDE) {
            refuse!(
                "vertex {} (counting from 0) is not finite, or is past {:e}",
                self.vertices.len(),
                limits::MAGNITUDE
            );
        }
        memory::push(&mut self.vertices, vertex)
    }

    /// Adds the face on this line, which may be concave or a little warped. Line 0 means none.
    pub(super) fn add_face(&mut self, corners: &[u32], line: usize) -> Result<()> {
        if corners.len() < 3 {
            self.pass_over_face(line);
        }
        self.add_polygon(corners, &[]).map_err(|error| error.at_line(line))
    }

    /// Counts a face that has too few corners to have an area.
    pub(super) fn pass_over_face(&mut self, line: usize) {
        let (count, first) = self.short_faces;
        self.short_faces = (count + 1, if count == 0 { line } else { first });
    }

    /// Adds a polygon whose outline is followed, from each place in `holes` on, by the corners of a hole in it.
    pub(super) fn add_polygon(&mut self, corners: &[u32], holes: &[u32]) -> Result<()> {
        if let Some(index) = corners.iter().find(|&&index| index as usize >= self.vertices.len()) {
            refuse!("a face names vertex {index} (counting from 0), but there are only {}", self.vertices.len());
        }
        limits::CORNERS.check(corners.len())?;
        self.faces.try_reserve(corners.len() + 2 * holes.len())?;
        match corners[..holes.first().map_or(corners.len(), |&first| first as usize)] {
            [] | [_] | [_, _] => {}
            [a, b, c] if holes.is_empty() => self.faces.push([a, b, c]),
            ref outline => self.triangulate(outline, corners, holes),
        }
        limits::TRIANGLES.check(self.faces.len())
    }

    /// Adds a strip, in which each corner after the second makes a triangle with the two before it.
    pub(super) fn add_strip(&mut self, corners: &[u32]) -> Result<()> {
        let mut triangles = corners.array_windows().enumerate();
        triangles
            .try_for_each(|(place, &[a, b, c])| self.add_face(&if place % 2 == 0 { [a, b, c] } else { [b, a, c] }, 0))
    }

    fn triangulate(&mut self, outline: &[u32], corners: &[u32], holes: &[u32]) {
        let at = |index: u32| self.vertices[index as usize] - self.vertices[outline[0] as usize];
        let fan = outline[1..].windows(2).map(|pair| [outline[0], pair[0], pair[1]]);
        let areas = fan.clone().map(|[_, b, c]| at(b).cross(&at(c)));
        let normal: Vec3 = areas.clone().sum();
        // The fan from the first corner is what other programs show, and is right unless a blade folds back.
        if holes.is_empty() && areas.clone().all(|area| area.dot(&normal) > 0.0) || normal == Vec3::zeros() {
            return self.faces.extend(fan);
        }
        let (across, up) = ((normal.iamax() + 1) % 3, (normal.iamax() + 2) % 3);
        let mut ears: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(corners.iter().map(|&index| [at(index)[across], at(index)[up]]), holes, &mut ears);
        self.faces.extend(ears.as_chunks().0.iter().map(|ear: &[u32; 3]| {
            let [a, b, c] = ear.map(|corner| corners[corner as usize]);
            if (at(b) - at(a)).cross(&(at(c) - at(a))).dot(&normal) < 0.0 { [a, c, b] } else { [a, b, c] }
        }));
    }

    /// All that the reader of the file should be warned of.
    pub(super) fn take_oddities(&mut self) -> impl Iterator<Item = Error> + use<> {
        let (count, line) = std::mem::take(&mut self.short_faces);
        let short = match count {
            0 => None,
            1 => Some("a face with under 3 corners has no area, and is passed over".into()),
            _ => Some(format!("{count} faces with under 3 corners have no area, and are passed over")),
        };
        short.map(|cause| Error::input(cause).at_line(line)).into_iter().chain(std::mem::take(&mut self.oddities))
    }

    /// A copy with only the vertices that faces use, in the order that they do, however the file numbered them.
    /// With no faces, it has all the points.
    pub fn compacted(&self) -> Result<Self> {
        memory::check(self.vertices.len() + self.faces.len() / 4, 56, "to copy the mesh")?;
        if self.faces.is_empty() || self.faces.iter().flatten().any(|&index| index as usize >= self.vertices.len()) {
            return Ok(self.clone());
        }
        let (mut vertices, mut places) = (Vec::new(), vec![None; self.vertices.len()]);
        let mut place_of = |index: u32| {
            *places[index as usize].get_or_insert_with(|| {
                vertices.push(self.vertices[index as usize]);
                vertices.len() as u32 - 1
            })
        };
        let faces = self.faces.iter().map(|face| face.map(&mut place_of)).collect();
        Ok(Self { vertices, faces, up: self.up, ..Self::default() })
    }

    /// Turned so that z is up where `up`, or else the file's own axis, was; and then scaled along each axis.
    pub fn fitted(mut self, up: Option<Up>, scale: Vec3) -> Self {
        let up = up.unwrap_or(std::mem::take(&mut self.up));
        self.vertices.iter_mut().for_each(|vertex| *vertex = up.upright(*vertex).component_mul(&scale));
        // A mirror turns a surface inside out, unless its corners are taken the other way round.
        if scale.iter().filter(|&&factor| factor < 0.0).count() % 2 == 1 {
            self.faces.iter_mut().for_each(|face| face.swap(1, 2));
        }
        self
    }

    /// The mesh, if there is the memory to spend `bytes` more on each of its triangles.
    pub fn into_mesh(self, bytes: usize) -> Result<TriMesh> {
        memory::check(self.faces.len(), bytes, format_args!("for a mesh of {} triangles", self.faces.len()))?;
        match (self.faces.len(), self.vertices.len()) {
            (0, 0) => refuse!("there are no vertices or faces in it, so it is not a mesh"),
            (0, _) => refuse!("there are vertices but no faces in it; points and lines have no surface to collide"),
            _ => TriMesh::new(self.vertices, self.faces).map_err(Error::input),
        }
    }
}
