//! What never changes about a body in a world.

use super::{Attachments, BodyDefinition, Leaf};
use crate::error::{bounded, finite, positive, require};
use crate::tuning::tolerances::{MESH_SKIN, SOLID_SKIN};
use crate::{Body, Collides, Error, Kind, Mat3, Pose, Quat, Shape, ShapeKind, Vec3};
use carom_geometry::{MassProperties, Solid};
use carom_narrowphase::pair::{Form, Geometry, Matter};
use carom_solver::{Inertia, Twist};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct BodyProperties {
    pub shape: Shape,
    /// Shared among bodies that are added one after another, and are alike.
    pub definition: Arc<BodyDefinition>,
    pub generation: u32,
    pub colliders: SmallVec<[u32; 1]>,
    /// Zero unless the body is dynamic.
    pub mass: f64,
    /// Along each world axis.
    pub inverse_mass: Vec3,
    /// The centre of mass in the shape's axes. For a body that isn't dynamic, the shape's origin.
    pub center: Vec3,
    /// The principal moments of inertia.
    pub moments: Vec3,
    /// The principal axes as columns, in the shape's axes.
    pub axes: Mat3,
    /// Infinite unless the body is dynamic.
    pub skin: f64,
    /// The skin that its size would give it: the scale of a movement too small to matter.
    pub default_skin: f64,
    /// The greatest distance of the shape from `center`.
    pub reach: f64,
    /// The radius, if the body is a free ball that can roll in closed form.
    pub ball: Option<f64>,
    /// Whether it has one collider, in the shape's own axes.
    pub plain: bool,
    /// Whether its spin changes in free flight.
    pub tumbles: bool,
    /// Whether it is free to turn, and its shape and its inertia are the same all round its own z axis.
    pub is_revolved: bool,
    pub is_damped: bool,
    pub is_belt: bool,
    /// What joints make of it, if it has had any.
    pub attachments: Option<Box<Attachments>>,
}

/// The greatest damping, in 1/s, which the shortest substep can just follow.
const MOST_DAMPING: f64 = 1e4;

/// A moment may be over the sum of the other two by this share, as those of a plate are once they have been rounded.
const ROUNDED_MOMENTS: f64 = 0.01;

/// The default skin of one part.
pub(crate) fn default_skin(geometry: &Geometry) -> f64 {
    if geometry.is_mesh() { MESH_SKIN * geometry.bounds().size().norm() } else { SOLID_SKIN * geometry.thickness() }
}

impl BodyProperties {
    pub fn new(shape: Shape, definition: BodyDefinition) -> Result<Self, Error> {
        definition.material.check()?;
        let given_mass = definition.mass.map(|mass| positive("mass", mass)).transpose()?;
        let given_skin = definition.skin.map(|skin| positive("skin", skin)).transpose()?;
        // Hitboxes weigh nothing, unless the body is nothing else.
        let is_solid = |leaf: &Leaf| !leaf.own.sensor.unwrap_or(definition.sensor);
        let any_solid = shape.leaves().iter().any(is_solid);
        let weighed = || shape.leaves().iter().filter(|leaf| is_solid(leaf) || !any_solid);
        let mut default_skin = weighed().map(|leaf| default_skin(&leaf.geometry)).fold(f64::INFINITY, f64::min);

        let dynamic = definition.kind == Kind::Dynamic;
        for (name, rate) in ["linear_damping", "angular_damping"].into_iter().zip(definition.damping) {
            require((0.0..=MOST_DAMPING).contains(&rate), name, "from 0 to 10,000", rate)?;
        }
        bounded("gravity_scale", definition.gravity_scale)?;
        let is_belt = finite("surface_velocity", definition.surface_velocity)? != Vec3::zeros();
        let given_inertia = definition.inertia.map(|inertia| check_inertia(inertia, given_mass)).transpose()?;
        // A body with no shape is given the size of a cube with its inertia.
        let size = given_inertia.zip(given_mass).map(|(inertia, mass)| (2.0 * inertia.trace() / mass).sqrt());
        let size = size.filter(|_| dynamic && shape.leaves().is_empty());
        default_skin = size.map_or(default_skin, |size| SOLID_SKIN * size);
        let skin = if dynamic { given_skin.unwrap_or(default_skin) } else { f64::INFINITY };
        let mut matter = MassProperties::centered(0.0, Vec3::zeros());
        if dynamic {
            let unfit = |leaf: &Leaf| leaf.geometry.plane().is_some() || leaf.tile.is_some();
            if matches!(shape.kind(), ShapeKind::Tiles { .. }) || shape.leaves().iter().any(unfit) {
                return Err(Error::Invalid("a plane or a tile map can't be dynamic".into()));
            }
            if shape.leaves().is_empty() {
                let lack = || Error::Invalid("a dynamic body with no shape needs a mass and an inertia".into());
                matter.mass = size.and(given_mass).ok_or_else(lack)?;
            } else {
                matter = weigh(weighed(), &definition, skin);
                positive("the mass that the shape and its density give", matter.mass)?;
                matter = given_mass.map_or(matter, |mass| MassProperties { mass, ..matter.scaled(mass / matter.mass) });
            }
            matter.inertia = given_inertia.unwrap_or(matter.inertia);
            matter.center = definition.center_of_mass.map_or(Ok(matter.center), |at| finite("center_of_mass", at))?;
        }

        let (moments, axes) = principal(&matter.inertia);
        let reach_of = |leaf: &Leaf| {
            let (center, radius) = leaf.geometry.sphere();
            (leaf.pose.to_world(center) - matter.center).norm() + radius
        };
        let (unlocked, isotropic) = (definition.locked == [false; 6], moments.max() <= moments.min() * (1.0 + 1e-13));
        let ball = match shape.leaves() {
            [only]
                if dynamic
                    && unlocked
                    && isotropic
                    && !is_belt
                    && is_solid(only)
                    && only.pose.position == matter.center =>
            {
                only.geometry.ball()
            }
            _ => None,
        };
        let is_round = |leaf: &Leaf| {
            let is_turned = matches!(leaf.geometry.form(), Form::Solid(Solid::Capsule { .. } | Solid::Cylinder { .. }));
            is_turned && leaf.pose == Pose::default() && matter.center.xy().amax() == 0.0
        };
        let is_symmetric = unlocked && !is_belt && axes == Mat3::identity() && moments.x == moments.y;
        Ok(Self {
            is_revolved: is_symmetric && matches!(shape.leaves(), [only] if is_round(only)),
            mass: matter.mass,
            inverse_mass: Vec3::from_fn(|i, _| if dynamic && !definition.locked[i] { 1.0 / matter.mass } else { 0.0 }),
            center: matter.center,
            reach: shape.leaves().iter().map(reach_of).fold(size.unwrap_or(0.0), f64::max),
            tumbles: !isotropic && definition.locked[3..].iter().filter(|locked| **locked).count() < 2,
            plain: matches!(shape.leaves(), [only] if only.pose == Pose::default() && only.geometry.ball() == ball),
            is_damped: dynamic && definition.damping != [0.0; 2],
            is_belt,
            attachments: None,
            generation: 0,
            colliders: SmallVec::new(),
            moments: if isotropic { Vec3::repeat(moments.x) } else { moments },
            axes,
            skin,
            default_skin,
            ball,
            shape,
            definition: Arc::new(definition),
        })
    }

    /// What stands in the place of a body that has been removed.
    pub fn vacant() -> Result<Self, Error> {
        let nothing = Body::stationary(Shape::none());
        Self::new(nothing.shape, nothing.definition)
    }

    /// The principal axes as columns, in world axes.
    #[inline]
    pub fn basis(&self, rotation: &Quat) -> Mat3 {
        rotation.to_rotation_matrix().into_inner() * self.axes
    }

    #[inline]
    pub fn momentum(&self, rotation: &Quat, spin: Vec3) -> Vec3 {
        self.inertia(rotation).momentum(spin)
    }

    /// The inertia of the body when it is turned so.
    #[inline]
    pub fn inertia(&self, rotation: &Quat) -> Inertia {
        let [.., x, y, z] = self.definition.locked;
        let axes = if self.moments.x == self.moments.y && self.moments.x == self.moments.z {
            Mat3::identity()
        } else {
            self.basis(rotation)
        };
        Inertia { axes, moments: self.moments, locked: [x, y, z] }
    }

    #[inline]
    pub fn inverse_inertia(&self, rotation: &Quat) -> Mat3 {
        if self.ball.is_some() {
            return Mat3::from_diagonal_element(1.0 / self.moments.x);
        }
        self.inertia(rotation).inverse()
    }

    /// The velocities without their locked components.
    #[inline]
    pub fn unlocked(&self, Twist { velocity, spin }: Twist) -> Twist {
        let keep = |vector: Vec3, first: usize| {
            Vec3::from_fn(|i, _| if self.definition.locked[first + i] { 0.0 } else { vector[i] })
        };
        Twist { velocity: keep(velocity, 0), spin: keep(spin, 3) }
    }

    pub fn kinetic_energy(&self, rotation: &Quat, twist: &Twist) -> f64 {
        0.5 * (self.mass * twist.velocity.norm_squared() + twist.spin.dot(&self.momentum(rotation, twist.spin)))
    }

    /// A dynamic body yields to one whose dominance is at least its own.
    #[inline]
    pub fn dominance(&self) -> u8 {
        match self.definition.collides {
            Collides::Never | Collides::Lite => 0,
            Collides::Passive | Collides::Active => 1,
            Collides::Fixed => 2,
        }
    }
}

/// An inertia that some body could have, made exactly symmetric.
pub fn check_inertia(inertia: Mat3, mass: Option<f64>) -> Result<Mat3, Error> {
    inertia.iter().try_for_each(|&element| bounded("inertia", element).map(drop))?;
    let (symmetric, largest) = ((inertia + inertia.transpose()) * 0.5, inertia.amax().max(f64::MIN_POSITIVE));
    let moments = (symmetric / largest).symmetric_eigenvalues() * largest;
    let why = if mass.is_none() {
        "an inertia needs a mass beside it".into()
    } else if (inertia - symmetric).amax() > 1e-6 * largest {
        "an inertia must be symmetric".into()
    } else if moments.min() <= 0.0 || 2.0 * moments.max() > moments.sum() + ROUNDED_MOMENTS * moments.max() {
        let [x, y, z] = [0, 1, 2].map(|i| format!("{:.5e}", moments[i]).parse().unwrap_or(moments[i]));
        format!(
            "no body has this inertia: of its principal moments, {x}, {y} and {z}, each must be above 0 and no more than \
             the sum of the other two"
        )
    } else {
        return positive("the least moment of inertia", moments.min()).map(|_| symmetric);
    };
    Err(Error::Invalid(why))
}

fn weigh<'a>(leaves: impl Iterator<Item = &'a Leaf>, definition: &BodyDefinition, skin: f64) -> MassProperties {
    let part = |leaf: &Leaf| {
        let density = leaf.own.material.as_ref().unwrap_or(&definition.material).density;
        leaf.geometry.matter().map(|matter| match matter {
            Matter::Volume(unit) => unit.placed(&leaf.pose).scaled(density),
            Matter::Shell(unit) => unit.placed(&leaf.pose).scaled(density * skin),
        })
    };
    match leaves.filter_map(part).collect::<SmallVec<[_; 1]>>()[..] {
        [only] => only,
        ref several => MassProperties::sum(several),
    }
}

/// The principal moments, none of them zero, and a right-handed basis of their axes.
fn principal(inertia: &Mat3) -> (Vec3, Mat3) {
    let largest = inertia.amax();
    let (moments, mut axes) = if (inertia - Mat3::from_diagonal(&inertia.diagonal())).amax() <= 1e-15 * largest {
        (inertia.diagonal(), Mat3::identity())
    } else {
        let eigen = (inertia / largest).symmetric_eigen();
        (eigen.eigenvalues * largest, eigen.eigenvectors)
    };
    axes.set_column(2, &axes.column(0).cross(&axes.column(1)));
    (moments.map(|moment| moment.max(1e-12 * largest)), axes)
}
