//! A sword swings right through its target within one frame. The hit is still found, with its instant and its parts.

use carom::{Body, Error, EventKind, Part, Shape, World};

const HITBOX: u64 = 1 << 1;
const HURTBOX: u64 = 1 << 2;

/// A fighter's solid body, two hurtboxes, and a blade held out along x at a given height.
fn fighter(blade_height: f64) -> Result<Shape, Error> {
    let hurtbox = |shape, name| Part::new(shape).name(name).sensor(true).layers(HURTBOX).mask(HITBOX);
    let blade = Part::new(Shape::cuboid([1.2, 0.02, 0.05])?).name("blade").position([0.9, 0.0, blade_height]);
    Shape::compound([
        Part::new(Shape::capsule(0.25, 1.3)?).position([0.0, 0.0, 0.9]),
        hurtbox(Shape::sphere(0.15)?, "head").position([0.0, 0.0, 1.65]),
        hurtbox(Shape::cuboid([0.4, 0.5, 0.7])?, "chest").position([0.0, 0.0, 1.1]),
        blade.sensor(true).layers(HITBOX).mask(HURTBOX),
    ])
}

fn main() -> Result<(), Error> {
    let mut world = World::default();
    let knight = world.add(Body::kinematic(fighter(1.65)?).name("knight"))?;
    world.add(Body::kinematic(fighter(1.1)?).name("rogue").position([0.0, 1.2, 0.0]))?;

    // Half a turn in one frame: the blade is far from the rogue both before and after.
    let (dt, spin) = (1.0 / 60.0, 60.0 * std::f64::consts::PI);
    world.set_velocity(knight, [0.0; 3], [0.0, 0.0, spin])?;
    world.step(dt)?;

    let mut hits = Vec::new();
    for event in world.events() {
        if let EventKind::Enter { b, parts: [own, other], .. } = event.kind {
            let (attacker, victim) = (world.body(event.a)?, world.body(b)?);
            if let (Some("blade"), Some(part)) = (attacker.part_name(own), victim.part_name(other)) {
                println!(
                    "{} hits {}'s {part} {:.3} ms into the frame",
                    attacker.name(),
                    victim.name(),
                    1e3 * event.time
                );
                hits.push((part, event.time));
            }
        }
    }
    // The flat of the blade, 0.01 m from its middle, meets a head of radius 0.15 m that is 1.2 m away.
    let angle = f64::acos(0.16 / 1.2);
    assert!(matches!(hits[..], [("head", time)] if (time * spin - angle).abs() < 1e-9));
    Ok(())
}
