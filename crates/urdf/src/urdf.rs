//! The choices that make one robot of a model.

use crate::model::clean;
use crate::{Disk, Model, add_robot};
use carom_robot::Robot;
use carom_world::{Body, Error, Material, Motor, Pose, Quat, Vec3, World};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// A robot from a URDF file, to be added to a world. A clone shares the meshes.
///
/// Each link becomes a body `NAME/LINK` whose pose is the link's frame, and each joint a joint `NAME/JOINT` with the file's
/// own zero. What no body could have, such as no mass, is mended with a warning.
#[derive(Clone, Debug)]
#[must_use]
pub struct Urdf {
    pub(crate) model: Arc<Model>,
    pub(crate) name: String,
    pub(crate) pose: Pose,
    pub(crate) free_base: bool,
    pub(crate) self_collision: bool,
    pub(crate) material: Material,
    pub(crate) positions: BTreeMap<String, f64>,
    pub(crate) motors: BTreeMap<String, Motor>,
}

/// A model with none of the choices made.
pub fn of_model(model: Arc<Model>) -> Urdf {
    let (pose, material, positions, motors) = Default::default();
    Urdf { name: model.name.clone(), model, pose, free_base: false, self_collision: true, material, positions, motors }
}

impl Urdf {
    /// Reads a URDF file and its collision meshes. A `package://` is looked for in the folders above the file, and then in
    /// `ROS_PACKAGE_PATH`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(path.as_ref(), None)
    }

    /// The same, with an SRDF file that names pairs of links which don't collide.
    pub fn open_with_srdf(path: impl AsRef<Path>, srdf: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(path.as_ref(), Some(srdf.as_ref()))
    }

    fn read(path: &Path, srdf: Option<&Path>) -> Result<Self, Error> {
        Model::read(path, srdf, &Disk)
            .map(|model| of_model(Arc::new(model)))
            .map_err(|error| Error::Invalid(error.to_string()))
    }

    /// What the names of its bodies and joints begin with. By default the name in the file.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Where its first link's frame is, in metres.
    pub fn position(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// How that is turned.
    pub fn rotation(mut self, rotation: Quat) -> Self {
        self.pose.rotation = rotation;
        self
    }

    /// Whether its first link moves. By default that is static, as are the links that are fixed to it.
    pub fn free_base(self, free_base: bool) -> Self {
        Self { free_base, ..self }
    }

    /// Whether its links collide with each other, as they do by default. Those that are joined, or that cross at the start,
    /// never do.
    pub fn self_collision(self, self_collision: bool) -> Self {
        Self { self_collision, ..self }
    }

    /// What its links are made of.
    pub fn material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// The position that a joint starts at. By default 0, or the nearer of its limits.
    pub fn joint(mut self, joint: &str, position: f64) -> Self {
        self.positions.insert(clean(joint), position);
        self
    }

    /// Gives a joint a motor, whose greatest force is by default the joint's `effort`. The name `*` stands for each hinge and
    /// slider that has no motor of its own and mimics no other.
    pub fn motor(mut self, joint: &str, motor: Motor) -> Self {
        self.motors.insert(clean(joint), motor);
        self
    }

    /// Adds it to a world, and gives the robot with the warnings about it. After an error the world is as it was.
    pub fn add_to(&self, world: &mut World) -> Result<(Robot, Vec<String>), Error> {
        let mut changed = world.clone();
        let added =
            add_robot(self, &mut changed, &|body: Body| body).map_err(|error| Error::Invalid(error.to_string()))?;
        let robot = Robot::new(&changed, added.links.iter().map(|(id, _)| *id))?;
        *world = changed;
        Ok((robot, added.warnings))
    }
}
