//! A ball bounces at a jittery frame rate, and every bounce still comes at its true instant.

use carom::{Body, Error, EventKind, Material, Shape, World};

fn main() -> Result<(), Error> {
    let (height, restitution) = (2.0, 0.8);
    let mut world = World::default();
    world.add(Body::stationary(Shape::plane([0.0, 0.0, 1.0])?))?;
    let rubber = Material::default().restitution(restitution);
    world.add(Body::dynamic(Shape::sphere(0.1)?).position([0.0, 0.0, height + 0.1]).material(rubber))?;

    // The first frame is as long as a loading screen, and holds two bounces.
    let frames = [2.0].into_iter().chain([0.016, 0.004, 0.033, 0.017, 0.25].repeat(8));
    let fall = f64::sqrt(2.0 * height / 9.81);
    let (mut due, mut flight, mut bounces) = (fall, 2.0 * fall, 0);
    for dt in frames {
        world.step(dt)?;
        for event in world.events() {
            if let EventKind::Impact(impact) = event.kind {
                println!("bounce at {:.9} s, at {:.3} m/s, in a frame of {dt} s", event.time, impact.speed);
                assert!((event.time - due).abs() < 1e-9);
                flight *= restitution;
                (due, bounces) = (due + flight, bounces + 1);
            }
        }
    }
    assert_eq!(bounces, 7);
    Ok(())
}
