//! The triangles of one `<geometry>`, in its own axes.

use super::xml::{attribute, blame, child, children, list};
use super::{Library, colors};
use crate::Soup;
use crate::words::{coordinate, whole};
use carom_io::{Error, Result, refuse};
use carom_world::Vec3;
use roxmltree::Node;

pub(super) fn read<'a>(geometry: Node<'a, 'a>, library: &Library<'a>) -> Result<Soup> {
    let mut soup = Soup::default();
    let Some(mesh) = child(geometry, "mesh") else {
        soup.oddities.push(blame(geometry)(Error::input("this geometry is not a <mesh>, and is passed over")));
        return Ok(soup);
    };
    if let Some(positions) = child(mesh, "vertices").and_then(|vertices| input(vertices, "POSITION")) {
        // Some exporters give the sources of all their meshes the same ids.
        let id = attribute(positions, "source")?.trim_start_matches('#');
        let own = children(mesh, "source").find(|source| source.attribute("id") == Some(id));
        let source = own.map_or_else(|| library.follow(positions, "source", &["source"]), Ok)?;
        add_vertices(&mut soup, source, library).map_err(blame(source))?;
    }
    for primitive in mesh.children() {
        let first = soup.faces.len();
        add_faces(&mut soup, primitive).map_err(blame(primitive))?;
        soup.colors.extend(colors::diffuse(geometry, primitive, library).map(|color| (first..soup.faces.len(), color)));
    }
    Ok(soup)
}

fn input<'a, 'b>(parent: Node<'a, 'b>, semantic: &str) -> Option<Node<'a, 'b>> {
    children(parent, "input").find(|input| input.attribute("semantic") == Some(semantic))
}

fn count(element: Node, name: &str, default: usize) -> Result<usize> {
    element.attribute(name).map_or(Ok(default), |word| Ok(whole(word.trim())? as usize))
}

fn add_vertices(soup: &mut Soup, source: Node, library: &Library) -> Result<()> {
    let Some(accessor) = child(source, "technique_common").and_then(|it| child(it, "accessor")) else {
        refuse!("the positions have no <accessor>");
    };
    let numbers = match child(source, "float_array") {
        Some(array) => list(array, coordinate),
        None => list(library.follow(accessor, "source", &["float_array"])?, coordinate),
    }?;
    let (offset, stride) = (count(accessor, "offset", 0)?, count(accessor, "stride", 3)?);
    // A parameter with no name is a number to skip.
    let named = children(accessor, "param").enumerate().filter(|(_, param)| param.has_attribute("name"));
    let [x, y, z] = *named.map(|(place, _)| place).collect::<Vec<_>>().first_chunk().unwrap_or(&[0, 1, 2]);
    if stride <= z {
        refuse!("a position needs 3 coordinates, and these have {stride}");
    }
    let mut records = numbers.get(offset..).unwrap_or_default().chunks(stride).filter(|record| record.len() > z);
    records.try_for_each(|record| soup.add_vertex(Vec3::new(record[x], record[y], record[z])))
}

/// Adds the faces of one of a mesh's elements, if it is of a kind that has any.
fn add_faces(soup: &mut Soup, primitive: Node) -> Result<()> {
    let tag = primitive.tag_name().name();
    if !["triangles", "polylist", "polygons", "trifans", "tristrips"].contains(&tag) {
        return Ok(());
    }
    let layout = Layout::of(primitive)?;
    let mut lists = primitive.children().filter(|it| it.has_tag_name("p") || it.has_tag_name("ph"));
    match tag {
        "triangles" => lists.try_for_each(|list| {
            let corners = layout.corners(list)?;
            let (triangles, []) = corners.as_chunks::<3>() else { refuse!("the last triangle has under 3 corners") };
            triangles.iter().try_for_each(|triangle| soup.add_face(triangle, 0))
        }),
        "polylist" => {
            let sizes = child(primitive, "vcount").map_or(Ok(Vec::new()), |sizes| list(sizes, whole))?;
            let corners = lists.next().map_or(Ok(Vec::new()), |list| layout.corners(list))?;
            let (mut rest, wanted) = (&corners[..], sizes.iter().map(|&size| size as usize).sum::<usize>());
            if wanted != corners.len() {
                refuse!("<vcount> adds up to {wanted} corners, and <p> has {}", corners.len());
            }
            sizes.iter().filter_map(|&size| rest.split_off(..size as usize)).try_for_each(|face| soup.add_face(face, 0))
        }
        "polygons" => lists.try_for_each(|polygon| add_polygon(soup, polygon, &layout).map_err(blame(polygon))),
        "trifans" => lists.try_for_each(|list| {
            let corners = layout.corners(list)?;
            corners.array_windows().skip(1).try_for_each(|&[b, c]| soup.add_face(&[corners[0], b, c], 0))
        }),
        _ => lists.try_for_each(|list| soup.add_strip(&layout.corners(list)?)),
    }
}

/// A `<p>`, or a `<ph>`, which holds one and then an `<h>` for each hole.
fn add_polygon(soup: &mut Soup, polygon: Node, layout: &Layout) -> Result<()> {
    let Some(outline) = child(polygon, "p") else { return soup.add_face(&layout.corners(polygon)?, 0) };
    let (mut corners, mut holes) = (layout.corners(outline)?, Vec::new());
    for hole in children(polygon, "h") {
        let hole = layout.corners(hole)?;
        if hole.len() >= 3 {
            holes.push(corners.len() as u32);
            corners.extend(hole);
        }
    }
    soup.add_polygon(&corners, &holes)
}

/// A corner is `stride` numbers, of which the one at `offset` is its vertex. The rest are for normals and the like.
struct Layout {
    offset: usize,
    stride: usize,
}

impl Layout {
    fn of(primitive: Node) -> Result<Self> {
        let mut offsets = children(primitive, "input").map(|input| count(input, "offset", 0));
        let last = offsets.try_fold(0, |last, offset| offset.map(|offset| offset.max(last)))?;
        let offset = input(primitive, "VERTEX").map_or(Ok(0), |vertex| count(vertex, "offset", 0))?;
        Ok(Self { offset, stride: last + 1 })
    }

    fn corners(&self, element: Node) -> Result<Vec<u32>> {
        // A corner that has no normal or texture coordinates may have -1 for them.
        let mut numbers = list(element, |word| if word == "-1" { Ok(u32::MAX) } else { whole(word) })?;
        if !numbers.len().is_multiple_of(self.stride) {
            let tag = element.tag_name().name();
            refuse!("each corner has {} numbers, and <{tag}> ends in the middle of one", self.stride);
        }
        let mut places = 0..;
        numbers.retain(|_| places.next().is_some_and(|place| place % self.stride == self.offset));
        Ok(numbers)
    }
}
