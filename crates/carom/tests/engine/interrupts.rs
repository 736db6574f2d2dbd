//! Work that is called off in the middle, as Ctrl-C does. The world must be able to go on.

use crate::common::{cube, floor, mesh_box, state};
use carom::{Body, BodyId, Kind, Status, Vec3, Warning, World};
use carom_world::internal::{Interrupt, interruptibly};
use std::sync::atomic::{AtomicU32, Ordering};

fn make_due(interrupt: &Interrupt) {
    interrupt.raise();
    while !interrupt.is_due() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// A stack of two mesh slabs, with a third and a cube falling onto it. Gives the cube.
fn falling_stack() -> (World, BodyId) {
    let (mut world, slab) = (World::default(), Body::dynamic(mesh_box(Vec3::new(2.0, 2.0, 0.5), true)));
    world.add(floor()).unwrap();
    for z in [0.25, 0.77, 1.5] {
        world.add(slab.clone().position([0.0, 0.0, z])).unwrap();
    }
    let top = world.add(cube(Kind::Dynamic, 0.5).position([0.0, 0.0, 2.5])).unwrap();
    (world, top)
}

#[test]
fn a_stack_settles_as_it_would_have_wherever_its_step_was_interrupted() {
    let (mut whole, top) = falling_stack();
    whole.step_to(3.0).unwrap();
    // The hook is called from within impacts and substeps, once for each of the four contacts at least.
    for call in 0..4 {
        let (mut world, interrupt) = (falling_stack().0, Interrupt::default());
        let (raised, calls) = (interrupt.clone(), AtomicU32::new(0));
        world.set_hook(move |_| {
            if calls.fetch_add(1, Ordering::Relaxed) == call {
                make_due(&raised);
            }
        });
        interruptibly(&mut world, &interrupt, |world| world.step_to(3.0)).unwrap();
        assert!(world.time() < 0.5, "call {call} stopped it at {} s", world.time());

        for mut each in [World::load(&world.save()).unwrap(), world] {
            while each.time() < 3.0 {
                assert!(each.verify().is_none_or(|worst| !worst.broken), "call {call}, at {} s", each.time());
                each.step(0.05).unwrap();
            }
            let (found, wanted) = (state(&each, top), state(&whole, top));
            assert_eq!(found.status, Status::Resting);
            assert!((found.pose.position - wanted.pose.position).norm() < 0.01, "call {call}: {found:?}");
        }
    }
}

#[test]
fn new_bodies_are_seen_to_after_an_interrupted_start() {
    let (mut world, interrupt) = (World::default(), Interrupt::default());
    world.add(floor()).unwrap();
    let id = world.add(cube(Kind::Dynamic, 1.0).position([0.0, 0.0, 0.3])).unwrap();
    make_due(&interrupt);
    interruptibly(&mut world, &interrupt, |world| world.step(1.0)).unwrap();
    assert_eq!(world.time(), 0.0);
    assert!(matches!(world.prepare().unwrap()[..], [Warning::Overlap { .. }]));
    world.step(3.0).unwrap();
    assert!((state(&world, id).pose.position.z - 0.5).abs() < 0.002);
}
