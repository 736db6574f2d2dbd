//! Random mechanisms for the stress test.

use crate::Random;
use crate::stress::{Energy, GRAVITY, Scene, add_room, any_material, any_shape};
use carom_world::{Body, BodyId, Joint, Motor, Settings, Vec3, World};

/// Up to thirty bodies, whose masses differ by up to ten thousand, are joined into trees and loops and thrown.
///
/// A third of the scenes have nothing that could take energy or give it. A third have contacts, limits, friction and joints
/// that break. The rest have motors too, which may fight each other.
pub(crate) fn mechanism(random: &mut Random) -> Scene {
    let energy = [Energy::Kept, Energy::Dissipated, Energy::Driven][random.below(3)];
    let gravity = if random.chance(0.85) { GRAVITY } else { 0.0 };
    let mut world = World::new(Settings::default().gravity([0.0, 0.0, -gravity]).sleep(random.chance(0.7))).unwrap();
    let (size, count, ratio) =
        (random.log_between(0.02, 3.0), random.log_between(1.0, 30.0), random.log_between(1.0, 1e4));
    let (speed, half) = ((GRAVITY * size).sqrt(), size * (1.0 + count.cbrt()));
    if energy != Energy::Kept {
        add_room(&mut world, random, half);
    }
    let (fastest, mut links, mut joints) =
        (speed * random.log_between(0.1, 10.0), Vec::<(BodyId, Vec3)>::new(), Vec::new());
    for _ in 0..count.round() as usize {
        let parent = links.get(links.len().saturating_sub(1 + random.below(3))).copied().filter(|_| random.chance(0.9));
        let position = parent.map_or(Vec3::zeros(), |(_, at)| at) + random.direction() * (1.1 * size);
        if position.amax() > half - 0.52 * size
            || links.iter().any(|(_, other)| (other - position).norm() < 1.04 * size)
        {
            continue;
        }
        let mass = random.log_between(1.0, ratio);
        let body = Body::dynamic(any_shape(random, size, 9)).position(position).rotation(random.rotation()).mass(mass);
        let body = body.velocity(random.direction() * fastest).material(any_material(random));
        let id = world.add(if energy == Energy::Kept { body.mask(0) } else { body }).unwrap();
        let closing = links.get(random.below(5 * links.len() + 1)).copied().filter(|&other| Some(other) != parent);
        let grounded = (parent.is_none() && random.chance(0.7) || random.chance(0.05)).then_some((None, Vec3::zeros()));
        for (other, at) in [parent, closing].into_iter().flatten().map(|(id, at)| (Some(id), at)).chain(grounded) {
            let anchor = at.lerp(&position, random.between(0.2, 0.8)) + random.vector(-0.1, 0.1) * size;
            let (joint, unit) = any_joint(random, (other, id), [anchor, position], size, energy != Energy::Kept);
            let Some(unit) = unit else {
                world.add_joint(joint).unwrap();
                continue;
            };
            // The force that would bear the link's weight, and the speed at which it would fall, along the joint.
            let scale = Scale { unit, force: mass * GRAVITY * size / unit, speed: speed * unit / size };
            let joint = equipped(random, joint, scale, energy);
            let leader = joints.get(random.below(12 * joints.len() + 1));
            let joint = leader.into_iter().fold(joint, |joint, &(leader, own)| {
                joint.follows(leader, random.between(-2.0, 2.0) * unit / own, 0.0)
            });
            joints.push((world.add_joint(joint).unwrap(), unit));
        }
        links.push((id, position));
    }
    // The joints first stop whatever they don't allow.
    world.step(1e-9).unwrap();
    Scene { world, duration: 8.0 * size / speed.max(0.5 * fastest), energy }
}

/// Sizes that suit one joint's position, and the force and the speed along it.
#[derive(Clone, Copy)]
struct Scale {
    unit: f64,
    force: f64,
    speed: f64,
}

/// A joint of any type, and if it is to be given options, a length or an angle that suits its position.
fn any_joint(
    random: &mut Random,
    (a, b): (Option<BodyId>, BodyId),
    [anchor, center]: [Vec3; 2],
    size: f64,
    has_limits: bool,
) -> (Joint, Option<f64>) {
    match random.below(10) {
        0..4 => (Joint::hinge(a, b, anchor, random.direction()), Some(1.0)),
        4 => (Joint::slider(a, b, anchor, random.direction()), Some(size)),
        5 | 6 => (Joint::ball(a, b, anchor), None),
        7 if has_limits => (Joint::ball(a, b, anchor).cone(random.log_between(0.05, 2.0)), Some(1.0)),
        7 => (Joint::ball(a, b, anchor), None),
        8 => (Joint::fixed(a, b, anchor), None),
        _ => (Joint::distance(a, b, anchor, center + random.direction() * (0.1 * size)), None),
    }
}

/// Gives a joint some of the options that a scene of this sort may have.
fn equipped(random: &mut Random, mut joint: Joint, Scale { unit, force, speed }: Scale, energy: Energy) -> Joint {
    let mut maybe = |share: f64, change: &dyn Fn(Joint, &mut Random) -> Joint| {
        if random.chance(share) {
            joint = change(joint.clone(), random);
        }
    };
    let lossy = f64::from(energy != Energy::Kept);
    maybe(0.15, &|joint, random| joint.armature(force * unit / (speed * speed) * random.log_between(0.01, 10.0)));
    maybe(0.5 * lossy, &|joint, random| {
        let limits = [-random.log_between(0.01, 1.5), random.log_between(0.01, 1.5)];
        joint
            .limits(limits.map(|limit| limit * unit))
            .restitution([0.0, 1.0, random.between(0.0, 1.0)][random.below(3)])
    });
    maybe(0.2 * lossy, &|joint, random| joint.friction(force * random.log_between(0.01, 3.0)));
    maybe(0.2 * lossy, &|joint, random| joint.damping(force / speed * random.log_between(0.01, 100.0)));
    maybe(0.1 * lossy, &|joint, random| joint.break_force(force * random.log_between(1.0, 100.0)));
    maybe(0.3 * f64::from(energy == Energy::Driven), &|joint, random| {
        let (target, rate) = (unit * random.between(-1.0, 1.0), speed * random.between(-1.0, 1.0));
        let motor = match random.below(4) {
            0 => Motor::default().velocity(rate),
            1 => Motor::default().position([[0.0, 0.0], [(target / rate).abs(), target]]),
            2 => Motor::default()
                .position(target)
                .stiffness(force / unit * random.log_between(0.1, 1e3))
                .damping(force / speed),
            _ => Motor::default().force(force * random.between(-3.0, 3.0)),
        };
        joint.motor(if random.chance(0.8) { motor.max_force(force * random.log_between(0.1, 100.0)) } else { motor })
    });
    joint
}
