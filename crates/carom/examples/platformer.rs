//! A platformer on a tile map. The hero skids over ice, rides a lift, and jumps up through a one-way ledge.
//!
//! The map lies in the xy plane, so gravity is along -y and the hero is locked into that plane.

use carom::{Axis, Body, BodyId, Error, Material, Pose, Settings, Shape, TileMap, Vec3, World};

const FRAME: f64 = 1.0 / 60.0;
const LEVEL: [&str; 6] =
    ["..............#", "..............#", "..............#", "..............#", "###=======....#", "###############"];

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default().gravity([0.0, -20.0, 0.0]))?;
    let map = TileMap::from_rows(&LEVEL, 1.0, 1.0).legend('=', Material::named("ice").friction(0.0));
    world.add(Body::stationary(Shape::tiles(map)?))?;
    let lift = world.add(Body::kinematic(Shape::cuboid([3.9, 0.5, 1.0])?).position([12.0, -4.5, 0.5]))?;
    let ledge = world.add(Body::stationary(Shape::cuboid([4.0, 0.1, 1.0])?).position([12.0, 0.0, 0.5]))?;
    let hero = Body::dynamic(Shape::cuboid([0.6, 1.0, 0.6])?).position([2.0, -3.5, 0.5]);
    let hero = world.add(hero.lock([Axis::Z, Axis::Rx, Axis::Ry, Axis::Rz]))?;

    // The ledge holds only what comes down on top of it. It was added first, so the normal points away from it.
    world.set_hook(move |meeting| {
        if meeting.touch().a == ledge && meeting.touch().normal.y < 0.7 {
            meeting.ignore();
        }
    });

    // Run as far as the ice, then let go. Nothing slows the hero there, not even the seams between tiles.
    for _ in 0..20 {
        world.set_velocity(hero, [5.0, 0.0, 0.0], Vec3::zeros())?;
        world.step(FRAME)?;
    }
    let speed = world.body(hero)?.state().velocity.x;
    play(&mut world, 1.0)?;
    assert!(speed > 4.5 && (world.body(hero)?.state().velocity.x - speed).abs() < 1e-6);
    println!("skidding at {speed:.2} m/s, at x = {:.2}", position(&world, hero)?.x);

    play(&mut world, 2.0)?;
    assert_eq!(underfoot(&world, hero)?, Some(lift));
    world.steer(lift, Pose::at(Vec3::new(12.0, -2.0, 0.5)), 2.0)?;
    play(&mut world, 3.0)?;
    assert!((position(&world, hero)?.y + 1.25).abs() < 0.01);
    println!("carried up to y = {:.2}", position(&world, hero)?.y);

    world.set_velocity(hero, [0.0, 10.0, 0.0], Vec3::zeros())?;
    play(&mut world, 2.0)?;
    assert_eq!(underfoot(&world, hero)?, Some(ledge));
    println!("standing on the ledge, at y = {:.2}", position(&world, hero)?.y);
    Ok(())
}

fn play(world: &mut World, seconds: f64) -> Result<(), Error> {
    (0..(seconds / FRAME).round() as u32).try_for_each(|_| world.step(FRAME))
}

fn position(world: &World, body: BodyId) -> Result<Vec3, Error> {
    Ok(world.body(body)?.state().pose.position)
}

/// What the hero stands on, if anything.
fn underfoot(world: &World, hero: BodyId) -> Result<Option<BodyId>, Error> {
    let hit = world.query().without(hero).cast_ray(position(world, hero)?, -Vec3::y(), 0.52)?;
    Ok(hit.map(|hit| hit.place.body))
}
