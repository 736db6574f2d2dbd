//! COLLADA: every triangle of the scene, placed by its nodes, in metres.
//!
//! The XML is parsed by `roxmltree`. Of the crates for the format itself, `mesh-loader` loses instances and the up axis,
//! and `dae-parser` refuses many exporters' files for their version or their metadata. Both round to f32.

mod colors;
mod geometry;
mod xml;

use super::assembly::{Object, assemble};
use super::words::coordinate;
use super::{Soup, Up};
use carom_geometry::turn;
use carom_io::{Error, Result, choose, memory, quoted, refuse};
use carom_world::Vec3;
use nalgebra::{Isometry3, Matrix4};
use roxmltree::{Document, Node};
use rustc_hash::FxHashMap;
use xml::{attribute, blame, child, children, exactly};

/// The bytes that `roxmltree` takes for a tag or an attribute, with the text that follows a tag.
const NODE_MEMORY: usize = 150;

/// An element with its place in another.
type Instance<'a> = (Node<'a, 'a>, Matrix4<f64>);

pub(super) fn parse(text: &str) -> Result<Soup> {
    memory::check(text.bytes().filter(|byte| b"<=".contains(byte)).count(), NODE_MEMORY, "to read it")?;
    let document = Document::parse(text).map_err(|error| {
        let line = if matches!(error, roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream) {
            0
        } else {
            error.pos().row
        };
        Error::input(format_args!("this is not XML, or is cut short: {error}")).at_line(line as usize)
    })?;
    let root = document.root_element();
    if !root.has_tag_name("COLLADA") {
        refuse!("this is XML, but not COLLADA");
    }
    let (metres, up) = conventions(root)?;
    let (metres, up) = (metres.unwrap_or(1.0), up.unwrap_or(Up::Y));
    let library = Library::of(root);
    let scaled = |element| (element, Matrix4::new_scaling(metres));
    let instances = library.shown(root)?.into_iter().map(scaled).collect();
    let mut soup = assemble(Object { mesh: Soup::default(), instances }, |&element| {
        let mut object = library.object(element).map_err(blame(element))?;
        let (own_metres, own_up) = conventions(element)?;
        if own_metres.is_some_and(|own| own != metres) || own_up.is_some_and(|own| own != up) {
            let cause = "this element has a unit or an up axis of its own, and the whole file's are used instead";
            object.mesh.oddities.push(blame(element)(Error::input(cause)));
        }
        Ok(object)
    })?;
    soup.up = up;
    Ok(soup)
}

/// The unit in metres and the up axis, if an element says what they are.
fn conventions(element: Node) -> Result<(Option<f64>, Option<Up>)> {
    let stated = |name| child(element, "asset").and_then(|asset| child(asset, name));
    let metres = |unit: Node| match coordinate(unit.attribute("meter").unwrap_or("1").trim()) {
        Ok(metres) if metres > 0.0 => Ok(metres),
        _ => Err(blame(unit)(Error::input("the unit must be a number of metres above 0"))),
    };
    let axes = [("X_UP", Up::X), ("Y_UP", Up::Y), ("Z_UP", Up::Z)];
    let up = |axis: Node| Some(choose(axis.text()?, &axes).map_err(blame(axis)));
    Ok((stated("unit").map(metres).transpose()?, stated("up_axis").and_then(up).transpose()?))
}

/// The elements that others can refer to, by their tags and ids. Exporters give one id to elements of different tags.
struct Library<'a> {
    elements: FxHashMap<(&'a str, &'a str), Node<'a, 'a>>,
    bindings: colors::Bindings<'a>,
}

impl<'a> Library<'a> {
    fn of(root: Node<'a, 'a>) -> Self {
        let entry = |element: Node<'a, 'a>| Some(((element.tag_name().name(), element.attribute("id")?), element));
        // The first of an id wins.
        Self { elements: root.descendants().rev().filter_map(entry).collect(), bindings: colors::bindings(root) }
    }

    fn find(&self, url: &str, tags: &[&str]) -> Option<Node<'a, 'a>> {
        tags.iter().find_map(|&tag| self.elements.get(&(tag, url.trim_start_matches('#'))).copied())
    }

    /// The element with one of these tags that an attribute refers to.
    fn follow(&self, from: Node, link: &str, tags: &[&str]) -> Result<Node<'a, 'a>> {
        let url = attribute(from, link)?;
        let decoded = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        let missing =
            || blame(from)(Error::input(format_args!("there is no <{}> {} in this file", tags[0], quoted(url))));
        self.find(url, tags).or_else(|| self.find(&decoded, tags)).ok_or_else(missing)
    }

    /// The file's scene, or else its first. With no scene, every geometry as it is.
    fn shown(&self, root: Node<'a, 'a>) -> Result<Vec<Node<'a, 'a>>> {
        if let Some(instance) = child(root, "scene").and_then(|scene| child(scene, "instance_visual_scene")) {
            return Ok(vec![self.follow(instance, "url", &["visual_scene"])?]);
        }
        let all = |tag| root.descendants().filter(move |element| element.has_tag_name(tag));
        Ok(all("visual_scene").next().map_or_else(|| all("geometry").collect(), |scene| vec![scene]))
    }

    fn object(&self, element: Node<'a, 'a>) -> Result<Object<Node<'a, 'a>>> {
        let (mut mesh, mut instances) = (Soup::default(), Vec::new());
        match element.tag_name().name() {
            "geometry" => mesh = geometry::read(element, self)?,
            "controller" => instances.push(self.controlled(element)?),
            _ => instances = self.contents(element)?,
        }
        if element.has_tag_name("visual_scene") {
            // A skin is placed by its bind matrix, and the node that holds it doesn't move it.
            for instance in element.descendants().filter(|it| it.has_tag_name("instance_controller")) {
                let controller = self.follow(instance, "url", &["controller"])?;
                instances.extend(child(controller, "skin").map(|_| (controller, Matrix4::identity())));
            }
        }
        Ok(Object { mesh, instances })
    }

    /// What a node or a scene holds, but for the skins of the scene's own nodes.
    fn contents(&self, node: Node<'a, 'a>) -> Result<Vec<Instance<'a>>> {
        let is_in_scene = node.ancestors().any(|it| it.has_tag_name("visual_scene"));
        let (mut placement, mut contents) = (Matrix4::identity(), Vec::new());
        for element in node.children() {
            match element.tag_name().name() {
                "node" => contents.push(element),
                "instance_node" => contents.push(self.follow(element, "url", &["node"])?),
                "instance_geometry" => contents.push(self.follow(element, "url", &["geometry"])?),
                "instance_controller" => {
                    let controller = self.follow(element, "url", &["controller"])?;
                    contents.extend((!is_in_scene || child(controller, "skin").is_none()).then_some(controller));
                }
                _ => placement *= transform(element).map_err(blame(element))?,
            }
        }
        Ok(contents.into_iter().map(|element| (element, placement)).collect())
    }

    /// The mesh of a skin in the pose that it was bound in, or the mesh that a morph starts from.
    fn controlled(&self, controller: Node<'a, 'a>) -> Result<Instance<'a>> {
        let Some(control) = children(controller, "skin").chain(children(controller, "morph")).next() else {
            refuse!("this controller has neither a <skin> nor a <morph>");
        };
        let bound = child(control, "bind_shape_matrix").map(exactly::<16>).transpose()?;
        let placement = bound.map_or_else(Matrix4::identity, |rows| Matrix4::from_row_slice(&rows));
        Ok((self.follow(control, "source", &["geometry", "controller"])?, placement))
    }
}

/// One of the transforms of a node, which multiply in their order. Any other element changes nothing.
fn transform(element: Node) -> Result<Matrix4<f64>> {
    Ok(match element.tag_name().name() {
        "matrix" => Matrix4::from_row_slice(&exactly::<16>(element)?),
        "translate" => Matrix4::new_translation(&Vec3::from(exactly(element)?)),
        "scale" => Matrix4::new_nonuniform_scaling(&Vec3::from(exactly(element)?)),
        "rotate" => {
            let [x, y, z, degrees] = exactly(element)?;
            turn(Vec3::new(x, y, z).try_normalize(0.0).unwrap_or_default() * degrees.to_radians()).to_homogeneous()
        }
        "lookat" => {
            let numbers = exactly::<9>(element)?;
            let [eye, target, up] = [0, 3, 6].map(|first| Vec3::from_column_slice(&numbers[first..first + 3]));
            // The node looks along its -z.
            Isometry3::face_towards(&eye.into(), &(2.0 * eye - target).into(), &up).to_homogeneous()
        }
        "skew" => refuse!("a <skew> isn't read; export the model with its transforms as matrices"),
        _ => Matrix4::identity(),
    })
}
