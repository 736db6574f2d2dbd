//! A robot as its file has it: a tree of links with their shapes.

use crate::elements::{Elements, Placed, XACRO};
use crate::locate::Files;
use crate::shapes::{Visual, collision_shape, pose_of, visuals};
use crate::{listed, pairs};
use carom_geometry::{MassProperties, perpendiculars};
use carom_io::{Error, Result, quoted, refuse, suggestion, text};
use carom_world::{JointKind, Mat3, Pose, Shape, ShapeKind, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use urdf_rs::JointType;

/// A URDF file that has been read, with its meshes and perhaps its SRDF.
#[derive(Debug)]
pub struct Model {
    pub(crate) path: PathBuf,
    pub(crate) name: String,
    /// Depth first, so each comes after its parent.
    pub(crate) links: Vec<Link>,
    /// The pairs that its SRDF lets through each other.
    pub(crate) disabled: Vec<[usize; 2]>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub name: String,
    pub shape: Shape,
    pub visuals: Arc<[Visual]>,
    /// As the file has it, which no body may be able to have.
    pub matter: MassProperties,
    /// The joint that it hangs on.
    pub joint: Option<Joint>,
}

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub name: String,
    pub parent: usize,
    /// `None` for one that floats.
    pub kind: Option<JointKind>,
    /// The child's pose in the parent, at a position of zero.
    pub origin: Pose,
    /// A unit vector in the child's axes.
    pub axis: Vec3,
    pub limits: Option<[f64; 2]>,
    pub effort: Option<f64>,
    pub damping: f64,
    pub friction: f64,
    /// The link of the first joint that it follows, directly or not, with the ratio and the offset.
    pub mimic: Option<(usize, f64, f64)>,
}

impl Joint {
    pub fn has_position(&self) -> bool {
        matches!(self.kind, Some(JointKind::Hinge | JointKind::Slider))
    }
}

impl Link {
    pub fn has_shape(&self) -> bool {
        !matches!(self.shape.kind(), ShapeKind::None)
    }

    /// Its parent, if it is fixed to that.
    pub fn welded_to(&self) -> Option<usize> {
        self.joint.as_ref().filter(|joint| joint.kind == Some(JointKind::Fixed)).map(|joint| joint.parent)
    }
}

/// Whether a file's name is that of a robot.
pub fn is_robot_file(path: &Path) -> bool {
    ["urdf", "xacro"].contains(&text::extension(path).as_str())
}

/// A name that a key can hold.
pub(crate) fn clean(name: &str) -> String {
    name.replace(|letter: char| letter == '.' || letter.is_control(), "_")
}

impl Model {
    /// Reads a URDF file and its collision meshes, and an SRDF file if there is one. An error names its file.
    pub fn read(path: &Path, srdf: Option<&Path>, files: &dyn Files) -> Result<Self> {
        let read = || {
            let elements = Elements::parse(&text::decode(files.bytes(path)?)?)?;
            if elements.links.is_empty() {
                let cause = if text::extension(path) == "xacro" { XACRO } else { "there is no <link> in it" };
                return Err(Error::input(cause));
            }
            Self::of(elements, path, files)
        };
        let mut model = read().map_err(|error| error.in_file(path))?;
        if let Some(srdf) = srdf {
            let read = files.bytes(srdf).and_then(text::decode).and_then(|text| pairs::read_srdf(&text, &model.links));
            let (disabled, oddity) = read.map_err(|error| error.in_file(srdf))?;
            model.warnings.extend(oddity.map(|oddity| oddity.warning(srdf)));
            model.disabled = disabled;
        }
        Ok(model)
    }

    fn of(
        Elements { name, links, joints, materials, oddities }: Elements,
        path: &Path,
        files: &dyn Files,
    ) -> Result<Self> {
        let order = depth_first(&links, &joints)?;
        let inline = links.iter().flat_map(|(link, _)| &link.visual).filter_map(|visual| visual.material.as_ref());
        let materials: Vec<_> = materials.iter().chain(inline).collect();
        let build = |(link, line): &Placed<urdf_rs::Link>| {
            let blame = |error: Error| error.at_line(*line).within(&link.name);
            let (shape, oddities) = collision_shape(link, path, files).map_err(blame)?;
            let (name, visuals) = (clean(&link.name), visuals(link, &materials, path).into());
            let link = Link { name, shape, visuals, matter: matter_of(&link.inertial), joint: None };
            Ok((link, Vec::from_iter(oddities.into_iter().map(blame))))
        };
        let built: Vec<Result<_>> = links.par_iter().map(build).collect();
        let built: Vec<(Link, Vec<Error>)> = built.into_iter().collect::<Result<_>>()?;

        let name = name.or_else(|| Some(path.file_stem()?.to_string_lossy().into())).unwrap_or_default();
        let oddities = oddities.into_iter().chain(built.iter().flat_map(|(_, oddities)| oddities.clone()));
        let warnings = oddities.map(|oddity| oddity.warning(path)).collect();
        let mut model = Self {
            path: path.into(),
            name: clean(&name).replace('/', "_"),
            links: Vec::new(),
            disabled: Vec::new(),
            warnings,
        };
        let mut places = vec![0; links.len()];
        for &(link, joint) in &order {
            let mut own = built[link].0.clone();
            if let Some((joint, parent)) = joint {
                let (joint, line) = &joints[joint];
                own.joint =
                    Some(model.hang(joint, places[parent]).map_err(|error| error.at_line(*line).within(&joint.name))?);
            }
            places[link] = model.links.len();
            model.links.push(own);
        }
        check_unique("links", model.links.iter().map(|link| (&link.name, 0)))?;
        check_unique("joints", model.joints().map(|(_, joint)| (&joint.name, 0)))?;
        model.settle_joints(&joints);
        let bare = listed(model.links.iter().filter(|link| !link.has_shape()).map(|link| &link.name));
        model.warn("these links have no collision shape, and touch nothing", bare);
        Ok(model)
    }

    /// The name that its file gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each joint, with its child.
    pub(crate) fn joints(&self) -> impl Iterator<Item = (usize, &Joint)> {
        self.links.iter().enumerate().filter_map(|(child, link)| Some((child, link.joint.as_ref()?)))
    }

    fn warn(&mut self, cause: &str, names: Option<String>) {
        self.warnings.extend(self.warning(cause, names));
    }

    /// What is odd about some of its links or joints, if there are any.
    pub(crate) fn warning(&self, cause: &str, names: Option<String>) -> Option<String> {
        names.map(|names| Error::input(format_args!("{cause}: {names}")).warning(&self.path))
    }

    /// The joint of a link that is about to be added. A planar one is two sliders and a hinge, so it adds two links first.
    fn hang(&mut self, given: &urdf_rs::Joint, parent: usize) -> Result<Joint> {
        let kind = match given.joint_type {
            JointType::Revolute | JointType::Continuous | JointType::Planar => Some(JointKind::Hinge),
            JointType::Prismatic => Some(JointKind::Slider),
            JointType::Fixed => Some(JointKind::Fixed),
            JointType::Spherical => Some(JointKind::Ball),
            JointType::Floating => None,
        };
        let axis = match (Vec3::from(given.axis.xyz.0).try_normalize(0.0), kind) {
            (None, Some(JointKind::Hinge | JointKind::Slider)) => {
                refuse!("its axis has no length, so it has no direction")
            }
            (axis, _) => axis.unwrap_or_else(Vec3::x),
        };
        let urdf_rs::JointLimit { lower, upper, effort, .. } = given.limit;
        let is_limited = matches!(given.joint_type, JointType::Revolute | JointType::Prismatic) && lower < upper;
        let limit = |limit: f64| if limit.abs() > carom_io::limits::MAGNITUDE { limit * f64::INFINITY } else { limit };
        let resistance = given.dynamics.clone().filter(|_| kind != Some(JointKind::Fixed)).unwrap_or_default();
        let mut joint = Joint {
            name: clean(&given.name),
            parent,
            kind,
            origin: pose_of(&given.origin),
            axis,
            limits: is_limited.then(|| [lower, upper].map(limit)),
            effort: Some(limit(effort)).filter(|&effort| effort > 0.0 && effort.is_finite()),
            damping: resistance.damping.max(0.0),
            friction: resistance.friction.max(0.0),
            mimic: None,
        };
        if given.joint_type == JointType::Planar {
            // With the usual normals of x, y and z, the two directions are the other two axes.
            let next = Vec3::ith((axis.iamax() + 1) % 3, 1.0);
            let first = (next - axis * axis.dot(&next)).try_normalize(0.0).unwrap_or(perpendiculars(axis)[0]);
            for (suffix, axis) in [("x", first), ("y", axis.cross(&first))] {
                let name = format!("{}_{suffix}", joint.name);
                let slider = Joint { name: name.clone(), kind: Some(JointKind::Slider), axis, ..joint.clone() };
                let matter = MassProperties::centered(0.0, Vec3::zeros());
                (joint.parent, joint.origin) = (self.links.len(), Pose::default());
                self.links.push(Link { name, shape: Shape::none(), visuals: [].into(), matter, joint: Some(slider) });
            }
            joint.name += "_angle";
        }
        Ok(joint)
    }

    /// Ties each mimic to the first joint of its line, and warns of the mimics and the limits that mean nothing.
    fn settle_joints(&mut self, given: &[Placed<urdf_rs::Joint>]) {
        let moving = self.joints().filter(|(_, joint)| joint.has_position());
        let children: BTreeMap<String, usize> = moving.map(|(child, joint)| (joint.name.clone(), child)).collect();
        let given: BTreeMap<usize, &urdf_rs::Joint> =
            given.iter().filter_map(|(joint, _)| Some((*children.get(&clean(&joint.name))?, joint))).collect();
        let follow = |&(child, ratio, offset): &(usize, f64, f64)| {
            let mimic = given.get(&child)?.mimic.as_ref()?;
            let leader = *children.get(&clean(&mimic.joint))?;
            Some((leader, ratio * mimic.multiplier.unwrap_or(1.0), ratio * mimic.offset.unwrap_or(0.0) + offset))
        };
        let (mut unled, mut unlimited) = (Vec::new(), Vec::new());
        for (&child, &own) in &given {
            let first = std::iter::successors(Some((child, 1.0, 0.0)), follow).take(given.len() + 1).last();
            let Some(joint) = &mut self.links[child].joint else { continue };
            joint.mimic = first.filter(|first| first.0 != child && follow(first).is_none());
            if joint.mimic.is_some() {
                // As in ROS, it goes wherever its leader takes it. Makers often copy the leader's limits to a mirrored one.
                joint.limits = None;
                continue;
            }
            unled.extend(own.mimic.is_some().then_some(&own.name));
            unlimited.extend((joint.limits.is_none() && own.joint_type != JointType::Continuous).then_some(&own.name));
        }
        self.warn(
            "these joints mimic none that is there and moves by itself, so they move by themselves",
            listed(unled),
        );
        self.warn(
            "the limits of these joints are missing, equal or the wrong way round, so they have none",
            listed(unlimited),
        );
    }
}

fn matter_of(inertial: &urdf_rs::Inertial) -> MassProperties {
    let urdf_rs::Inertia { ixx, ixy, ixz, iyy, iyz, izz } = inertial.inertia;
    let inertia = Mat3::new(ixx, ixy, ixz, ixy, iyy, iyz, ixz, iyz, izz);
    MassProperties { mass: inertial.mass.value, center: Vec3::zeros(), inertia }.placed(&pose_of(&inertial.origin))
}

/// The place of each name.
fn check_unique<'a>(what: &str, names: impl Iterator<Item = (&'a String, usize)>) -> Result<BTreeMap<&'a str, usize>> {
    let mut places = BTreeMap::new();
    for (place, (name, line)) in names.enumerate() {
        if places.insert(name.as_str(), place).is_some() {
            return Err(Error::input(format_args!("two {what} are named {}", quoted(name))).at_line(line));
        }
    }
    Ok(places)
}

/// A link, with its joint and its parent unless it is the root, by their places in the file.
type Branch = (usize, Option<(usize, usize)>);

fn depth_first(links: &[Placed<urdf_rs::Link>], joints: &[Placed<urdf_rs::Joint>]) -> Result<Vec<Branch>> {
    let places = check_unique("links", links.iter().map(|(link, line)| (&link.name, *line)))?;
    check_unique("joints", joints.iter().map(|(joint, line)| (&joint.name, *line)))?;
    let (mut children, mut parents) = (vec![Vec::new(); links.len()], vec![None; links.len()]);
    for (index, (joint, line)) in joints.iter().enumerate() {
        let fault = |cause: String| Error::input(cause).at_line(*line).within(&joint.name);
        let find = |name: &str| {
            let unknown =
                || fault(format!("there is no link {}; {}", quoted(name), suggestion(name, places.keys().copied())));
            places.get(name).copied().ok_or_else(unknown)
        };
        let (parent, child) = (find(&joint.parent.link)?, find(&joint.child.link)?);
        if let Some(other) = parents[child].replace(&joint.name) {
            let (child, other) = (quoted(&joint.child.link), quoted(other));
            return Err(fault(format!("{child} is the child of {other} too; close a loop with [[joints]] in a scene")));
        }
        children[parent].push((child, Some((index, parent))));
    }
    let mut open: Vec<Branch> =
        (0..links.len()).filter(|&link| parents[link].is_none()).map(|root| (root, None)).collect();
    if let [(first, _), (second, _), ..] = open[..] {
        let [first, name] = [first, second].map(|root| quoted(&links[root].0.name));
        return Err(Error::input(format_args!("no joint connects {name} with {first}")).at_line(links[second].1));
    }
    let mut order = Vec::new();
    while let Some(branch) = open.pop() {
        open.extend(children[branch.0].drain(..).rev());
        order.push(branch);
    }
    match children.iter().flatten().next() {
        Some(&(link, _)) => {
            let cause = format!("{} hangs on links that are each other's parents", quoted(&links[link].0.name));
            Err(Error::input(cause).at_line(links[link].1))
        }
        None => Ok(order),
    }
}
