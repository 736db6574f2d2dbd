//! The links, joints and materials of a URDF file, through `urdf-rs`.
//!
//! That crate refuses much that ROS reads, such as a limit with no velocity, a repeated element or an undeclared prefix. It
//! names no line, and it passes over a word in a vector that is no number. So each element is first cut down to what Carom
//! uses and has its numbers checked, and is then handed over by itself.

use crate::xml::Element;
use carom_io::{Error, Result, limits, quoted, refuse};

pub(crate) const XACRO: &str = "this is a xacro file, whose macros have to be expanded first:\n    \
                                pip install xacro\n    xacro ROBOT.urdf.xacro > ROBOT.urdf";

/// What begins something that xacro replaces. `$(find ...)` is left in files that are meant to be read as they are.
const EXPRESSIONS: [&str; 5] = ["${", "$(arg ", "$(env ", "$(optenv ", "$(eval "];

/// The elements that say nothing of a robot's mechanics, and so may hold anything.
const FOREIGN: [&str; 4] = ["gazebo", "transmission", "ros2_control", "sensor"];

/// What `urdf-rs` has made of an element, and the line that it starts on.
pub(crate) type Placed<T> = (T, usize);

#[derive(Default)]
pub(crate) struct Elements {
    pub name: Option<String>,
    pub links: Vec<Placed<urdf_rs::Link>>,
    pub joints: Vec<Placed<urdf_rs::Joint>>,
    pub materials: Vec<urdf_rs::Material>,
    /// The faults that are passed over, such as those in what is only drawn.
    pub oddities: Vec<Error>,
}

/// An attribute's name, how many numbers it holds or else 0, and what it is if it is left out.
type Attribute = (&'static str, usize, Missing);

#[derive(Clone, Copy)]
enum Missing {
    Wrong,
    Fine,
    Means(&'static str),
}

/// The attributes and the children of an element that are used.
fn grammar(tag: &str) -> (&'static [Attribute], &'static [&'static str]) {
    use Missing::{Fine, Means, Wrong};
    const ZERO: Missing = Means("0");
    match tag {
        "link" => (&[("name", 0, Wrong)], &["inertial", "visual", "collision"]),
        "inertial" => (&[], &["origin", "mass", "inertia"]),
        "mass" => (&[("value", 1, ZERO)], &[]),
        "inertia" => (
            &[
                ("ixx", 1, ZERO),
                ("ixy", 1, ZERO),
                ("ixz", 1, ZERO),
                ("iyy", 1, ZERO),
                ("iyz", 1, ZERO),
                ("izz", 1, ZERO),
            ],
            &[],
        ),
        "visual" => (&[], &["origin", "geometry", "material"]),
        "collision" => (&[], &["origin", "geometry"]),
        "origin" => (&[("xyz", 3, Fine), ("rpy", 3, Fine), ("quat_xyzw", 4, Fine)], &[]),
        "geometry" => (&[], &["box", "cylinder", "capsule", "sphere", "mesh"]),
        "box" => (&[("size", 3, Wrong)], &[]),
        "cylinder" | "capsule" => (&[("radius", 1, Wrong), ("length", 1, Wrong)], &[]),
        "sphere" => (&[("radius", 1, Wrong)], &[]),
        "mesh" => (&[("filename", 0, Wrong), ("scale", 3, Fine)], &[]),
        "material" => (&[("name", 0, Means(""))], &["color"]),
        "color" => (&[("rgba", 4, Wrong)], &[]),
        "joint" => (
            &[("name", 0, Wrong), ("type", 0, Wrong)],
            &["origin", "parent", "child", "axis", "limit", "dynamics", "mimic"],
        ),
        "parent" | "child" => (&[("link", 0, Wrong)], &[]),
        "axis" => (&[("xyz", 3, Means("1 0 0"))], &[]),
        "limit" => (&[("lower", 1, Fine), ("upper", 1, Fine), ("effort", 1, Fine), ("velocity", 1, ZERO)], &[]),
        "dynamics" => (&[("damping", 1, Fine), ("friction", 1, Fine)], &[]),
        "mimic" => (&[("joint", 0, Wrong), ("multiplier", 1, Fine), ("offset", 1, Fine)], &[]),
        _ => (&[], &[]),
    }
}

impl Elements {
    pub fn parse(text: &str) -> Result<Self> {
        let root = Element::parse(text)?;
        match root.tag.as_str() {
            "robot" => {}
            "mujoco" | "sdf" => refuse!("this is a <{}> model, and Carom reads robots only as URDF", root.tag),
            other => refuse!("this is XML, but not URDF: it begins with <{other}>, not <robot>"),
        }
        if let Some(line) = first_macro(&root) {
            return Err(Error::input(XACRO).at_line(line));
        }
        let mut elements = Self { name: root.get("name").map(str::to_owned), ..Self::default() };
        // The versions differ in what a limit that is left out means. Only the first has no quaternions.
        let version = root.get("version").filter(|it| it.parse().is_ok_and(|it: f64| it > 1.1)).unwrap_or("1.1");
        for element in root.children.iter().filter(|it| ["link", "joint", "material"].contains(&it.tag.as_str())) {
            let parsed = elements.tidied(element).and_then(|tidy| {
                urdf_rs::read_from_string(&format!("<robot version=\"{version}\">{tidy}</robot>")).map_err(Error::input)
            });
            let blame = |error: Error| error.at_line(element.line).within(element.get("name").unwrap_or(&element.tag));
            match parsed.map_err(blame) {
                Ok(robot) => {
                    elements.links.extend(robot.links.into_iter().map(|link| (link, element.line)));
                    elements.joints.extend(robot.joints.into_iter().map(|joint| (joint, element.line)));
                    elements.materials.extend(robot.materials);
                }
                Err(error) if element.tag == "material" => elements.oddities.push(error),
                Err(error) => return Err(error),
            }
        }
        Ok(elements)
    }

    fn tidied(&mut self, element: &Element) -> Result<Element> {
        let (tag, (attributes, children)) = (&element.tag, grammar(&element.tag));
        let mut tidy = Element { tag: tag.clone(), ..Element::default() };
        let fault = |cause: String| Error::input(cause).at_line(element.line);
        for &(name, count, missing) in attributes {
            let value = match (element.get(name), missing) {
                (Some(word), _) if name == "type" => {
                    joint_type(word).map_err(|error| error.at_line(element.line))?.into()
                }
                (Some(text), _) if count == 0 => text.to_owned(),
                (Some(text), _) => {
                    let wanted = if count == 1 { "a number".into() } else { format!("{count} numbers") };
                    let cause =
                        |end| fault(format!("the {name} of <{tag}> must be {wanted}, not {}{end}", quoted(text)));
                    // Bullet takes a vector's first numbers, so files that were written for it may have more.
                    let found = numbers(text, tag).filter(|it| it.len() == count || count > 1 && it.len() > count);
                    let found = found.ok_or_else(|| cause(""))?;
                    self.oddities.extend((found.len() > count).then(|| cause("; the first are used")));
                    found[..count].concat()
                }
                (None, Missing::Means(value)) => value.to_owned(),
                (None, Missing::Fine) => continue,
                (None, Missing::Wrong) => return Err(fault(format!("<{tag}> needs the attribute \"{name}\""))),
            };
            tidy.attributes.push((name.to_owned(), value));
        }
        for &own in children {
            // As in ROS, the first counts of what there can be only one of.
            for child in element.all(own).take(if matches!(own, "visual" | "collision") { usize::MAX } else { 1 }) {
                match self.tidied(child) {
                    Ok(child) => tidy.children.push(child),
                    Err(error) if matches!(own, "visual" | "material") => self.oddities.push(error),
                    Err(error) => return Err(error),
                }
            }
            match own {
                _ if tidy.all(own).next().is_some() => {}
                "mass" | "inertia" => {
                    tidy.children.push(self.tidied(&Element { tag: own.into(), ..Element::default() })?)
                }
                "parent" | "child" => return Err(fault(format!("<joint> needs a <{own}>"))),
                _ => {}
            }
        }
        tidy.children.truncate(if tag == "geometry" { 1 } else { usize::MAX });
        // Exporters leave empty ones behind for links that have no shape.
        let is_empty = |child: &Element| match child.tag.as_str() {
            "visual" | "collision" => child.all("geometry").all(|geometry| geometry.children.is_empty()),
            _ => false,
        };
        tidy.children.retain(|child| !is_empty(child));
        match element.children.first().filter(|_| tag == "geometry" && tidy.children.is_empty()) {
            Some(other) => {
                Err(fault(format!("there is no shape <{}>; choose from {}", other.tag, children.join(", "))))
            }
            None => Ok(tidy),
        }
    }
}

fn joint_type(word: &str) -> Result<&'static str> {
    let types = ["revolute", "continuous", "prismatic", "fixed", "planar", "floating", "spherical"];
    carom_io::choose(word, &types.map(|known| (known, known)))
}

/// The text of each number, if it has nothing else. One number may stand for a mesh's whole scale.
fn numbers(text: &str, tag: &str) -> Option<Vec<String>> {
    let is_allowed = |x: &f64| x.abs() <= limits::MAGNITUDE || tag == "limit" && !x.is_nan();
    let number =
        |word: &str| word.trim_end_matches([',', '.']).parse().ok().filter(is_allowed).map(|x| format!("{x:e} "));
    let numbers: Vec<String> = text.split_whitespace().map(number).collect::<Option<_>>()?;
    Some(if tag == "mesh" && numbers.len() == 1 { vec![numbers.concat(); 3] } else { numbers })
}

/// The line of the first thing that xacro would have replaced.
pub(crate) fn first_macro(element: &Element) -> Option<usize> {
    let has_expression = |(_, value): &(String, String)| EXPRESSIONS.iter().any(|start| value.contains(start));
    if element.tag.starts_with("xacro:") || element.attributes.iter().any(has_expression) {
        return Some(element.line);
    }
    element.children.iter().filter(|child| !FOREIGN.contains(&child.tag.as_str())).find_map(first_macro)
}
