//! Short ways to make bodies and to read them.

use carom::{Body, BodyId, BodyState, EventKind, Kind, Material, Settings, Shape, Vec3, World};
pub use carom_testbed::{Random, lathed, mesh_box, ring, sheet};

pub fn weightless() -> World {
    World::new(Settings::default().gravity(Vec3::zeros())).unwrap()
}

pub fn elastic() -> Material {
    Material::default().friction(0.0).restitution(1.0)
}

pub fn floor() -> Body {
    Body::stationary(Shape::plane(Vec3::z()).unwrap())
}

pub fn ball(radius: f64) -> Body {
    Body::dynamic(Shape::sphere(radius).unwrap())
}

pub fn cube(kind: Kind, side: f64) -> Body {
    Body::new(kind, Shape::cuboid([side; 3]).unwrap())
}

pub fn state(world: &World, id: BodyId) -> BodyState {
    world.body(id).unwrap().state()
}

/// Those of the last step.
pub fn impact_times(world: &World) -> Vec<f64> {
    world.events().iter().filter(|event| matches!(event.kind, EventKind::Impact(_))).map(|event| event.time).collect()
}

/// A plane, a box and a mesh, each with its top at z = 0.
pub fn floors(side: f64) -> [Body; 3] {
    let slab = Body::stationary(Shape::cuboid([side, side, 1.0]).unwrap()).position([0.0, 0.0, -0.5]);
    [floor(), slab, Body::stationary(sheet(side, 6))]
}

/// A world of one body on another, and the upper one.
pub fn world_on(settings: Settings, lower: Body, upper: Body) -> (World, BodyId) {
    let mut world = World::new(settings).unwrap();
    world.add(lower).unwrap();
    let id = world.add(upper).unwrap();
    (world, id)
}

/// The angle between a body's own z axis and the world's.
pub fn tilt(world: &World, id: BodyId) -> f64 {
    (state(world, id).pose.rotation * Vec3::z()).angle(&Vec3::z())
}

pub fn kinetic_energy(world: &World) -> f64 {
    let dynamic = world.bodies().filter(|body| body.kind() == Kind::Dynamic);
    world.energy() + dynamic.map(|body| body.mass() * world.gravity().dot(&body.state().center_of_mass)).sum::<f64>()
}
