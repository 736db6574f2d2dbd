//! One part of a body, as the collision pipeline sees it.

use super::{BodyProperties, CombinedMaterial};
use crate::tuning::contacts::{FINEST_DETAIL, MESH_DETAIL};
use crate::tuning::fits::{NARROWEST, RESTING_OF_SHEET, RESTING_OF_WIDTH, SHEET};
use crate::{Aabb, Collides, Kind, Pose, Quat, Vec3};
use carom_geometry::{Frame, Motion, Solid};
use carom_narrowphase::pair::{Form, Geometry};
use std::sync::{Arc, LazyLock};

pub(crate) static POINT: LazyLock<Arc<Geometry>> =
    LazyLock::new(|| Arc::new(Geometry::new(Form::Solid(Solid::Sphere { radius: 0.0 }))));

/// What a collider does to those it meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nature {
    Solid,
    Sensor,
    Sink,
}

#[derive(Clone, Debug)]
pub(crate) struct Collider {
    pub body: u32,
    /// Which of the shape's leaves it is.
    pub leaf: u32,
    pub geometry: Arc<Geometry>,
    /// Its pose in the body's shape, unless that is the identity.
    pub local: Option<Box<Pose>>,
    /// The radius, if it is a ball.
    pub ball: Option<f64>,
    /// Of a pair, the higher rank comes first: a plane, then the larger shape, and a ball last.
    pub rank: f64,
    /// The furthest that contacts are looked for ahead of it, in metres. Much further, and they would describe a
    /// side of it that is no longer the one in front.
    pub speculative_distance: f64,
    /// About the length of one of its pieces, in metres.
    pub facet: f64,
    /// If it is a mesh, the allowance that it starts with against another, and the most that it may rest with.
    pub mesh_allowances: [f64; 2],
    /// Its material's own coefficients.
    pub material: CombinedMaterial,
    /// Its material's place among those that pairings name.
    pub paired: Option<u32>,
    pub nature: Nature,
    pub kind: Kind,
    pub collides: Collides,
    pub stops: bool,
    pub layers: u64,
    pub mask: u64,
}

impl Collider {
    pub fn new(body: u32, properties: &BodyProperties, index: usize, paired_names: &[Arc<str>]) -> Self {
        let (leaf, definition) = (&properties.shape.leaves()[index], &properties.definition);
        let (geometry, material) = (&leaf.geometry, leaf.own.material.as_ref().unwrap_or(&definition.material));
        let radius = geometry.sphere().1;
        let detail = if geometry.is_mesh() {
            (MESH_DETAIL / f64::from(geometry.piece_count()).sqrt()).clamp(FINEST_DETAIL, 1.0)
        } else {
            1.0
        };
        let nature = match (definition.sink, leaf.own.sensor.unwrap_or(definition.sensor)) {
            (Some(_), _) => Nature::Sink,
            (None, true) => Nature::Sensor,
            (None, false) => Nature::Solid,
        };
        Self {
            body,
            leaf: index as u32,
            geometry: geometry.clone(),
            local: Some(leaf.pose).filter(|pose| *pose != Pose::default()).map(Box::new),
            ball: geometry.ball(),
            rank: if geometry.ball().is_some() { -1.0 / radius } else { radius },
            speculative_distance: radius * detail,
            facet: 2.0 * radius / f64::from(geometry.piece_count()).sqrt(),
            mesh_allowances: if geometry.is_mesh() { mesh_allowances(geometry) } else { [0.0; 2] },
            material: CombinedMaterial::of(material),
            paired: material
                .name
                .as_ref()
                .and_then(|name| paired_names.binary_search(name).ok())
                .map(|index| index as u32),
            nature,
            kind: definition.kind,
            collides: definition.collides,
            stops: definition.stop_on_contact,
            layers: leaf.own.layers.unwrap_or(definition.layers),
            mask: leaf.own.mask.unwrap_or(definition.mask),
        }
    }

    /// What stands in the place of one that has been removed.
    pub fn vacant() -> Self {
        Self {
            body: 0,
            leaf: 0,
            geometry: POINT.clone(),
            local: None,
            ball: None,
            rank: 0.0,
            speculative_distance: 0.0,
            facet: 0.0,
            mesh_allowances: [0.0; 2],
            material: CombinedMaterial::default(),
            paired: None,
            nature: Nature::Solid,
            kind: Kind::Static,
            collides: Collides::Never,
            stops: false,
            layers: 0,
            mask: 0,
        }
    }

    /// Whether it is a ball that `body` turns about its own centre, which changes nothing.
    #[inline]
    pub fn is_round(&self, body: &Motion) -> bool {
        self.ball.is_some() && self.local.as_ref().map_or(Vec3::zeros(), |pose| pose.position) == body.pivot
    }

    /// The motion of the collider's own axes.
    #[inline]
    pub fn motion(&self, body: &Motion) -> Motion {
        if self.is_round(body) {
            return point_motion(body);
        }
        self.local.as_ref().map_or(*body, |local| body.of_part(local))
    }

    /// A box round all that it covers between two times.
    #[inline]
    pub fn swept_bounds(&self, body: &Motion, from: f64, until: f64) -> Aabb {
        let path = body.path_bounds(from, until);
        if let Some(radius) = self.ball.filter(|_| self.is_round(body)) {
            return path.grown(radius);
        }
        let motion = self.motion(body);
        let basis = motion.rotation_at(from).to_rotation_matrix().into_inner();
        let frame = Frame { basis, origin: -(basis * motion.pivot) };
        let about_pivot = match self.geometry.plane() {
            Some(_) if motion.turns() => Aabb::EVERYWHERE,
            Some(normal) => half_space(frame.rotate(normal), frame.origin),
            None => {
                let (center, radius) = self.geometry.sphere();
                let reach = (center - motion.pivot).norm() + radius;
                let turned = frame.bounds(self.geometry.bounds()).grown(motion.spin.norm() * (until - from) * reach);
                Aabb { min: turned.min.sup(&Vec3::repeat(-reach)), max: turned.max.inf(&Vec3::repeat(reach)) }
            }
        };
        Aabb { min: path.min + about_pivot.min, max: path.max + about_pivot.max }
    }
}

fn mesh_allowances(mesh: &Geometry) -> [f64; 2] {
    let (diagonal, width) = (mesh.bounds().size().norm(), mesh.width());
    let resting = if width > SHEET * diagonal { RESTING_OF_WIDTH * width } else { RESTING_OF_SHEET * diagonal };
    [resting.min(NARROWEST * diagonal), resting]
}

/// The motion of a body's pivot alone.
#[inline]
pub(crate) fn point_motion(body: &Motion) -> Motion {
    Motion { pivot: Vec3::zeros(), rotation: Quat::identity(), spin: Vec3::zeros(), ..*body }
}

/// A plane that is square to an axis has one finite side, which keeps it out of most bodies' way.
fn half_space(normal: Vec3, point: Vec3) -> Aabb {
    let (mut bounds, axis) = (Aabb::EVERYWHERE, normal.iamax());
    if normal.iter().filter(|&&each| each != 0.0).count() == 1 {
        *if normal[axis] > 0.0 { &mut bounds.max[axis] } else { &mut bounds.min[axis] } = point[axis];
    }
    bounds
}
