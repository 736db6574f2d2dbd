//! The description of a body, before it is added to a world.

use crate::{Mat3, Material, Pose, Quat, Shape, Vec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A handle to a body. Once the body is removed the handle is refused, even if another body takes its place.
///
/// Handles follow from the order of a world's additions and removals alone. So they hold in its clones, in its snapshots
/// and in a world that is built by the same calls, and can be stored or sent. For the same reason, no world can tell
/// that a handle is from an unrelated one, where it may name some other body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BodyId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl BodyId {
    /// A small number that no other body in the world has at the same time. Until a body is removed, it counts
    /// them from 0 in the order in which they were added.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Gravity, forces and contacts.
    Dynamic,
    /// Nothing.
    Static,
    /// Its own velocities, whatever it meets.
    Kinematic,
}

/// Who moves when two dynamic bodies meet. Static and kinematic bodies stop every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Collides {
    /// Meets no dynamic body.
    Never,
    /// Is pushed by active and fixed bodies, and pushes nothing.
    Lite,
    /// Pushes and is pushed by active bodies, is pushed by fixed ones, and passes through other passive ones.
    Passive,
    /// Pushes and is pushed by active and passive bodies, pushes lite ones, and is pushed by fixed ones.
    #[default]
    Active,
    /// Pushes lite, passive and active bodies, and passes through other fixed ones.
    Fixed,
}

/// A way to move, in world axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Along x.
    X,
    /// Along y.
    Y,
    /// Along z.
    Z,
    /// About x.
    Rx,
    /// About y.
    Ry,
    /// About z.
    Rz,
}

/// What becomes of a body whose centre of mass enters a sink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sink {
    /// It is pocketed.
    Pocket,
    /// It is off the table.
    OffTable,
}

/// A body to be added to a world. Its numbers are checked when it is added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    pub(crate) shape: Shape,
    pub(crate) definition: BodyDefinition,
    pub(crate) pose: Pose,
    pub(crate) velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
    pub(crate) force: Vec3,
    pub(crate) torque: Vec3,
    pub(crate) path: Vec<(f64, Pose)>,
}

/// What never changes about a body, its shape aside.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BodyDefinition {
    pub name: Option<Arc<str>>,
    pub kind: Kind,
    pub material: Material,
    pub mass: Option<f64>,
    pub inertia: Option<Mat3>,
    pub center_of_mass: Option<Vec3>,
    /// Of its velocity and of its spin.
    pub damping: [f64; 2],
    pub gravity_scale: f64,
    pub surface_velocity: Vec3,
    pub skin: Option<f64>,
    /// By [`Axis`].
    pub locked: [bool; 6],
    pub collides: Collides,
    pub sensor: bool,
    pub sink: Option<Sink>,
    pub layers: u64,
    pub mask: u64,
    pub stop_on_contact: bool,
}

impl Body {
    /// A body of this kind, at rest at the origin, of the default material.
    pub fn new(kind: Kind, shape: Shape) -> Self {
        let definition = BodyDefinition {
            name: None,
            kind,
            material: Material::default(),
            mass: None,
            inertia: None,
            center_of_mass: None,
            damping: [0.0; 2],
            gravity_scale: 1.0,
            surface_velocity: Vec3::zeros(),
            skin: None,
            locked: [false; 6],
            collides: Collides::Active,
            sensor: false,
            sink: None,
            layers: 1,
            mask: u64::MAX,
            stop_on_contact: false,
        };
        let (pose, velocity, angular_velocity, force, torque, path) = Default::default();
        Self { shape, definition, pose, velocity, angular_velocity, force, torque, path }
    }

    /// A body that gravity, forces and contacts move.
    pub fn dynamic(shape: Shape) -> Self {
        Self::new(Kind::Dynamic, shape)
    }

    /// A body that never moves. (`static` is a keyword.)
    pub fn stationary(shape: Shape) -> Self {
        Self::new(Kind::Static, shape)
    }

    /// A body that keeps its velocities whatever it meets.
    pub fn kinematic(shape: Shape) -> Self {
        Self::new(Kind::Kinematic, shape)
    }

    /// A static region that takes any dynamic body out of play when its centre of mass enters.
    pub fn sink(sink: Sink, shape: Shape) -> Self {
        Self::stationary(shape).with(|definition| definition.sink = Some(sink))
    }

    fn with(mut self, change: impl FnOnce(&mut BodyDefinition)) -> Self {
        change(&mut self.definition);
        self
    }

    /// The name that errors use. By default `body0`, `body1` and so on.
    pub fn name(self, name: impl Into<Arc<str>>) -> Self {
        self.with(|definition| definition.name = Some(name.into()))
    }

    /// Where the shape's own origin is, in metres.
    pub fn position(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// How the shape is turned about its own origin.
    pub fn rotation(mut self, rotation: Quat) -> Self {
        self.pose.rotation = rotation;
        self
    }

    /// The velocity of the centre of mass, in m/s. A kinematic body's centre is its shape's origin.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// In rad/s, in world axes.
    pub fn angular_velocity(self, angular_velocity: impl Into<Vec3>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// The material of every part that has none of its own.
    pub fn material(self, material: Material) -> Self {
        self.with(|definition| definition.material = material)
    }

    /// In kg. By default it follows from the density, and an open mesh is a shell as thick as its skin.
    pub fn mass(self, mass: f64) -> Self {
        self.with(|definition| definition.mass = Some(mass))
    }

    /// In kg m², about the centre of mass and in the shape's axes. It needs a [mass](Self::mass). By default it follows from
    /// the shape.
    pub fn inertia(self, inertia: impl Into<Mat3>) -> Self {
        self.with(|definition| definition.inertia = Some(inertia.into()))
    }

    /// In the shape's axes, in metres. By default it follows from the shape.
    pub fn center_of_mass(self, center: impl Into<Vec3>) -> Self {
        self.with(|definition| definition.center_of_mass = Some(center.into()))
    }

    /// A steady force on a dynamic body's centre of mass, in newtons and world axes.
    pub fn force(self, force: impl Into<Vec3>) -> Self {
        Self { force: force.into(), ..self }
    }

    /// A steady torque on a dynamic body, in N m and world axes.
    pub fn torque(self, torque: impl Into<Vec3>) -> Self {
        Self { torque: torque.into(), ..self }
    }

    /// The rate at which its velocity dies away, in 1/s, up to 10,000. 0 by default.
    pub fn linear_damping(self, rate: f64) -> Self {
        self.with(|definition| definition.damping[0] = rate)
    }

    /// The same for its spin.
    pub fn angular_damping(self, rate: f64) -> Self {
        self.with(|definition| definition.damping[1] = rate)
    }

    /// What the world's gravity is multiplied by for this body. 1 by default.
    pub fn gravity_scale(self, scale: f64) -> Self {
        self.with(|definition| definition.gravity_scale = scale)
    }

    /// Makes it a belt, whose surface runs at this velocity, in m/s and the shape's axes. Friction sees that, and the body
    /// isn't moved by it.
    pub fn surface_velocity(self, velocity: impl Into<Vec3>) -> Self {
        self.with(|definition| definition.surface_velocity = velocity.into())
    }

    /// Has a kinematic body reach each pose at its time, at constant velocities and turning the short way, and stay at the
    /// last. Times are the world's, and must be after the present and in order. Moving the body by hand ends its path.
    pub fn path(self, keyframes: impl IntoIterator<Item = (f64, Pose)>) -> Self {
        Self { path: keyframes.into_iter().collect(), ..self }
    }

    /// In metres: the most that this body may overlap another, or stand off another mesh. By default 2% of the
    /// smallest extent of its thinnest part, or 1% of a mesh's diagonal.
    pub fn skin(self, skin: f64) -> Self {
        self.with(|definition| definition.skin = Some(skin))
    }

    /// Keeps a dynamic body from moving in these ways.
    pub fn lock(self, axes: impl IntoIterator<Item = Axis>) -> Self {
        self.with(|definition| axes.into_iter().for_each(|axis| definition.locked[axis as usize] = true))
    }

    /// Who moves when this body meets another dynamic one.
    pub fn collides(self, collides: Collides) -> Self {
        self.with(|definition| definition.collides = collides)
    }

    /// Whether the body only reports what enters and leaves it, and pushes nothing.
    pub fn sensor(self, sensor: bool) -> Self {
        self.with(|definition| definition.sensor = sensor)
    }

    /// The layers that it is on, a bit for each. By default the lowest bit.
    pub fn layers(self, layers: u64) -> Self {
        self.with(|definition| definition.layers = layers)
    }

    /// A pair interacts when each one's mask has one of the other's layers. By default every bit is set.
    pub fn mask(self, mask: u64) -> Self {
        self.with(|definition| definition.mask = mask)
    }

    /// Whether the body freezes at its first true touch of a body that it didn't touch when it was added.
    pub fn stop_on_contact(self, stop_on_contact: bool) -> Self {
        self.with(|definition| definition.stop_on_contact = stop_on_contact)
    }
}
