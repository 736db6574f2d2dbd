//! What a scene's bodies look like, for the viewer and for glTF files.

mod cord;
mod plane;
mod surface;
mod table;
mod visuals;

pub use cord::cord;
pub use plane::{feet, stage};
pub use surface::{Surface, narrow};

use crate::Simulation;
use carom::{Aabb, BodyRef, Kind, Pose, ShapeKind, Vec3};
use carom_geometry::{Frame, Solid, Triangle};
use carom_io::{Result, memory};
use carom_narrowphase::pair::{Form, Geometry};
use carom_scene::Actor;
use carom_world::internal;
use plane::Planes;
use std::collections::HashMap;
use std::sync::Arc;

const SENSOR_OPACITY: f64 = 0.35;
/// The bytes that it takes to make a triangle into a part of a [`Surface`].
const TRIANGLE_MEMORY: usize = 500;

/// Red, green and blue, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 3]);

impl Color {
    const GROUND: Self = Self([96, 103, 117]);
    const SCENERY: Self = Self([170, 177, 190]);

    fn with_opacity([red, green, blue, opacity]: [u8; 4]) -> (Self, f64) {
        (Self([red, green, blue]), f64::from(opacity) / 255.0)
    }

    /// One of a cycle of colours that are easy to tell apart.
    pub fn nth(index: usize) -> Self {
        const CYCLE: [[u8; 3]; 8] = [
            [74, 155, 232],
            [240, 140, 60],
            [96, 196, 128],
            [226, 86, 96],
            [164, 122, 226],
            [236, 200, 72],
            [72, 200, 204],
            [232, 130, 190],
        ];
        Self(CYCLE[index % CYCLE.len()])
    }
}

/// A surface that is stretched, painted and fixed to a body.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Shared by all the pieces of one shape.
    pub surface: Arc<Surface>,
    /// In the body's axes.
    pub pose: Pose,
    /// Along the surface's own axes.
    pub scale: Vec3,
    /// The part's, the body's, or one that is chosen for it.
    pub color: Color,
    /// From 0 to 1.
    pub opacity: f64,
    /// What it shows.
    pub role: Role,
}

impl Piece {
    /// The box round it, on a body at `pose`.
    pub fn bounds_at(&self, pose: &Pose) -> Aabb {
        let Aabb { min, max } = self.surface.bounds();
        Aabb::of([min, max].map(|corner| corner.component_mul(&self.scale))).placed(&pose.then(&self.pose))
    }
}

/// What a piece shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What its body collides with.
    Shape,
    /// A plane, as a polygon at z = 0 that faces up.
    Plane,
    /// What a robot's link looks like.
    Visual,
    /// The shape of a link that has visuals.
    Covered,
}

impl Role {
    /// `shapes` asks for what links collide with, in place of their visuals.
    pub fn is_drawn(self, shapes: bool) -> bool {
        self != if shapes { Self::Visual } else { Self::Covered }
    }
}

/// How many times `ray` it is from `eye` to the first of the pieces of a body at `pose`, but for its planes.
pub fn along(pieces: &[Piece], pose: &Pose, eye: Vec3, ray: Vec3) -> Option<f64> {
    let reach = |piece: &Piece| {
        let frame = Frame::from(pose.then(&piece.pose));
        let [from, along] = [frame.to_local(eye), frame.unrotate(ray)].map(|it| it.component_div(&piece.scale));
        piece.surface.ray_distance(from, along)
    };
    pieces.iter().filter(|piece| piece.role != Role::Plane).filter_map(reach).min_by(f64::total_cmp)
}

/// The box round a body at `pose`, unless it has no end.
pub fn bounds_at(body: &BodyRef, pose: &Pose) -> Option<Aabb> {
    let own = body.shape().bounds();
    own.size().norm().is_finite().then(|| own.placed(pose))
}

/// The pieces of each actor, in order. A plane reaches `plane_reach` times the size of the scene from its middle.
pub fn of_actors(simulation: &Simulation, plane_reach: f64) -> Result<Vec<Vec<Piece>>> {
    let mut tailor = Tailor { planes: Planes::of(simulation.world(), plane_reach), made: HashMap::new() };
    let meshes = visuals::read(simulation.actors());
    let look = |(actor, body)| tailor.dress(actor, &body, &meshes);
    let parts = simulation.world().bodies().map(|body| 1 + internal::geometries(body.shape()).count()).sum();
    memory::check(parts, 2 * size_of::<Piece>(), "to draw the bodies")?;
    let mut looks =
        simulation.actors().iter().zip(simulation.world().bodies()).map(look).collect::<Result<Vec<_>>>()?;
    table::furnish(simulation, &mut looks);
    Ok(looks)
}

struct Tailor {
    planes: Planes,
    made: HashMap<*const Geometry, Arc<Surface>>,
}

impl Tailor {
    fn dress(&mut self, actor: &Actor, body: &BodyRef, meshes: &visuals::Meshes) -> Result<Vec<Piece>> {
        let mut pieces = match actor.visuals {
            Some(_) => self.visuals(actor, meshes, paint(actor, body, 0, false))?,
            None => Vec::new(),
        };
        let solid = if pieces.is_empty() { Role::Shape } else { Role::Covered };
        for (index, (geometry, place)) in internal::geometries(body.shape()).enumerate() {
            let is_plane = geometry.plane().is_some();
            let (color, opacity) = paint(actor, body, index, is_plane);
            let surfaces = match geometry.form() {
                Form::Solid(Solid::Plane { normal }) => {
                    vec![self.planes.patch(&body.state().pose.then(&place), *normal)]
                }
                _ => self.surfaces(geometry)?,
            };
            let role = if is_plane { Role::Plane } else { solid };
            let piece =
                |(surface, pose, scale)| Piece { surface, pose: place.then(&pose), scale, color, opacity, role };
            pieces.extend(surfaces.into_iter().map(piece));
        }
        Ok(pieces)
    }

    /// Each with its pose and its scale. The simple solids are all made of three surfaces.
    fn surfaces(&mut self, geometry: &Geometry) -> Result<Vec<(Arc<Surface>, Pose, Vec3)>> {
        let ball = |radius, z| (Surface::ball().clone(), Pose::at(Vec3::z() * z), Vec3::repeat(radius));
        let rod = |radius, half| (Surface::cylinder().clone(), Pose::default(), Vec3::new(radius, radius, half));
        let mut own = |triangles: &dyn Fn() -> usize, make: &dyn Fn() -> Surface| {
            if !self.made.contains_key(&std::ptr::from_ref(geometry)) {
                let triangles = triangles();
                memory::check(triangles, TRIANGLE_MEMORY, format_args!("to draw a shape of {triangles} triangles"))?;
            }
            let surface = self.made.entry(geometry).or_insert_with(|| Arc::new(make()));
            Result::<_>::Ok(vec![(surface.clone(), Pose::default(), Vec3::repeat(1.0))])
        };
        Ok(match *geometry.form() {
            Form::Solid(Solid::Sphere { radius } | Solid::Capsule { radius, half: 0.0 }) => vec![ball(radius, 0.0)],
            Form::Solid(Solid::Capsule { radius, half }) => {
                vec![rod(radius, half), ball(radius, -half), ball(radius, half)]
            }
            Form::Solid(Solid::Cylinder { radius, half }) => vec![rod(radius, half)],
            Form::Solid(Solid::Cuboid(bounds)) => {
                vec![(Surface::cube().clone(), Pose::at(bounds.center()), 0.5 * bounds.size())]
            }
            Form::Solid(ref solid) => own(&|| facet_count(solid), &|| Surface::flat(facets(solid)))?,
            Form::Union(ref solids) => {
                own(&|| solids.iter().map(facet_count).sum(), &|| Surface::flat(solids.iter().flat_map(facets)))?
            }
            Form::Mesh(ref mesh) => own(&|| mesh.mesh().faces().len(), &|| Surface::creased(mesh.mesh().triangles()))?,
        })
    }
}

/// The sides of a hull or a box.
fn facets(solid: &Solid) -> Vec<Triangle> {
    match solid {
        Solid::Hull(hull) => hull.triangles().collect(),
        _ => surface::box_triangles(&solid.bounds()).collect(),
    }
}

fn facet_count(solid: &Solid) -> usize {
    if let Solid::Hull(hull) = solid { hull.triangles().count() } else { 12 }
}

/// The colour and opacity of one of a body's geometries. A tile map has one geometry for each material.
fn paint(actor: &Actor, body: &BodyRef, index: usize, is_plane: bool) -> (Color, f64) {
    let chosen = actor.parts.as_ref().and_then(|parts| parts.get(index)?.color).or(actor.color);
    let (color, opacity) = match chosen {
        _ if index > 0 && matches!(body.shape().kind(), ShapeKind::Tiles { .. }) => (Color::nth(index - 1), 1.0),
        Some(own) => Color::with_opacity(own),
        None if is_plane => (Color::GROUND, 1.0),
        None if actor.kind == Kind::Static => (Color::SCENERY, 1.0),
        None => (Color::nth(actor.id.index()), 1.0),
    };
    (color, if internal::is_sensor_at(body, index) { opacity.min(SENSOR_OPACITY) } else { opacity })
}
