//! Shots, against closed forms, measurements and conservation laws.

mod aiming;
mod bot;
mod cloth;
mod cue;
mod cushions;
mod pockets;
mod random;
mod rules;
mod setting_up;

use carom_billiards::{Ball, Position};
use carom_world::{BodyState, Event, EventKind, Vec3};

const R: f64 = 0.028575;

#[track_caller]
fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance, "{got} is not within {tolerance} of {want}");
}

/// A ball of this radius that rolls with no slip.
fn rolling(name: &str, location: [f64; 2], [x, y]: [f64; 2], radius: f64) -> Ball {
    Ball::new(name, location).velocity([x, y, 0.0]).angular_velocity([-y / radius, x / radius, 0.0])
}

fn state(position: &Position, ball: &str) -> BodyState {
    position.world().body(position.id(ball).unwrap()).unwrap().state()
}

/// A copy of the position just after the first event of this kind.
fn after(position: &Position, wanted: impl Fn(&Event) -> bool) -> Position {
    let (mut whole, mut part) = (position.clone(), position.clone());
    whole.settle().unwrap();
    let time = whole.world().events().iter().find(|event| wanted(event)).expect("no such event").time;
    part.world_mut().step_to(time).unwrap();
    part
}

fn after_impact(position: &Position) -> Position {
    after(position, |event| matches!(event.kind, EventKind::Impact(_)))
}

/// From +x towards +y.
fn degrees(vector: Vec3) -> f64 {
    vector.y.atan2(vector.x).to_degrees()
}
