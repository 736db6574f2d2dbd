//! The parts of a compound.

use crate::error::valid_pose;
use crate::{Error, Material, Pose, Quat, Shape, Vec3};
use carom_narrowphase::pair::{Form, Geometry};
use std::sync::Arc;

/// One shape in a compound. What it leaves unsaid, it takes from the body.
#[derive(Clone, Debug)]
#[must_use]
pub struct Part {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    pub(crate) own: Own,
}

/// What a part may have of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Own {
    pub name: Option<Arc<str>>,
    pub material: Option<Material>,
    pub sensor: Option<bool>,
    pub layers: Option<u64>,
    pub mask: Option<u64>,
}

impl Part {
    /// A part at the compound's origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::default(), own: Own::default() }
    }

    /// Where the part's origin is in the compound, in metres.
    pub fn position(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// How the part is turned in the compound.
    pub fn rotation(mut self, rotation: Quat) -> Self {
        self.pose.rotation = rotation;
        self
    }

    /// A name by which events can tell this part from the others.
    pub fn name(mut self, name: impl Into<Arc<str>>) -> Self {
        self.own.name = Some(name.into());
        self
    }

    /// What the part is made of.
    pub fn material(mut self, material: Material) -> Self {
        self.own.material = Some(material);
        self
    }

    /// Whether the part only reports what enters and leaves it, as a hitbox does. Such a part has no mass.
    pub fn sensor(mut self, sensor: bool) -> Self {
        self.own.sensor = Some(sensor);
        self
    }

    /// See [`Body::layers`](crate::Body::layers).
    pub fn layers(mut self, layers: u64) -> Self {
        self.own.layers = Some(layers);
        self
    }

    /// See [`Body::mask`](crate::Body::mask).
    pub fn mask(mut self, mask: u64) -> Self {
        self.own.mask = Some(mask);
        self
    }

    /// The part's shape.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The part's pose in the compound.
    pub fn pose(&self) -> Pose {
        self.pose
    }
}

/// One geometry of a shape, with all nesting undone.
#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    pub geometry: Arc<Geometry>,
    pub pose: Pose,
    pub own: Own,
    /// Which part it is. A tile map's leaves, one for each material, are all one part.
    pub part: u32,
    /// The side of a tile, if it belongs to a tile map.
    pub tile: Option<f64>,
    /// The polygon, if it is a prism.
    pub outline: Option<Arc<[[f64; 2]]>>,
}

impl Leaf {
    pub fn new(form: Form) -> Self {
        Self {
            geometry: Arc::new(Geometry::new(form)),
            pose: Pose::default(),
            own: Own::default(),
            part: 0,
            tile: None,
            outline: None,
        }
    }
}

pub(super) fn flatten(parts: &[Part]) -> Result<Vec<Leaf>, Error> {
    let mut leaves: Vec<Leaf> = Vec::new();
    for Part { shape, pose, own: outer } in parts {
        let (pose, first) = (valid_pose(*pose)?, leaves.last().map_or(0, |leaf| leaf.part + 1));
        outer.material.iter().try_for_each(Material::check)?;
        leaves.extend(shape.leaves().iter().map(|leaf| {
            let own = Own {
                name: leaf.own.name.clone().or_else(|| outer.name.clone()),
                material: leaf.own.material.clone().or_else(|| outer.material.clone()),
                sensor: leaf.own.sensor.or(outer.sensor),
                layers: leaf.own.layers.or(outer.layers),
                mask: leaf.own.mask.or(outer.mask),
            };
            Leaf { pose: pose.then(&leaf.pose), own, part: first + leaf.part, ..leaf.clone() }
        }));
    }
    Ok(leaves)
}
