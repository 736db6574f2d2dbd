//! Short ways to make bodies and to read them.

use carom::{Body, BodyId, BodyState, EventKind, Kind, Material, Settings, Shape, Vec3, World};
pub use carom_testbed::{Random, mesh_box, ring, sheet};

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
