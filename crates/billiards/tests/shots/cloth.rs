//! Balls on endless cloth.

use crate::{R, after, after_impact, assert_near, degrees, rolling, state};
use carom_billiards::{Ball, Position, Preset, Rack, Shot, Table};
use carom_world::{EventKind, Vec3};

fn ideal() -> Table {
    Table::new(Preset::Open).ball_friction(0.0).ball_restitution(1.0)
}

fn rolls(position: &Position, ball: &str) -> Position {
    after(position, |event| event.kind == EventKind::Roll && event.a == position.id(ball).unwrap())
}

/// The cue ball is about to hit "1" along +x, and send it this many degrees to the left.
fn cut(table: &Table, cue: Ball, cut: f64) -> Position {
    let (sin, cos) = cut.to_radians().sin_cos();
    Position::new(table, &[cue.position([-1e-9, 0.0]), Ball::new("1", [2.0 * R * cos, 2.0 * R * sin])]).unwrap()
}

fn stun(speed: f64) -> Ball {
    Ball::new("cue", [0.0; 2]).velocity([speed, 0.0, 0.0])
}

#[test]
fn balls_that_have_pushed_each_other_rest_as_soon_as_they_stop() {
    let table = Table::new(Preset::Pool9ft);
    let rack = Position::new(&table, &table.rack(Rack::EightBall, Rack::USUAL_GAP, 0).unwrap()).unwrap();
    // About one break in fifteen has a slow ball lean on another.
    for step in 0..60 {
        let mut played = rack.clone();
        played.shoot(&Shot::direction(-0.5 + f64::from(step) / 300.0, 8.0)).unwrap();
        assert!(played.world().bodies().all(|body| !body.is_asleep()), "break {step} left a ball to the solver");
    }
}

#[test]
fn a_stunned_ball_slides_rolls_and_stops() {
    let mut position = Position::new(&ideal(), &[stun(2.0)]).unwrap();
    let rolling = rolls(&position, "cue");
    assert_near(rolling.world().time(), 0.291248, 1e-6);
    assert_near(state(&rolling, "cue").velocity.x, 1.428571, 1e-6);
    assert_near(state(&rolling, "cue").pose.position.x, 0.499282, 1e-6);
    position.settle().unwrap();
    assert_near(position.location("cue").unwrap().unwrap()[0], 10.900996, 1e-6);
}

#[test]
fn a_spinning_ball_curves_along_a_parabola() {
    let position = Position::new(&ideal(), &[stun(1.0).angular_velocity([-60.0, -40.0, 0.0])]).unwrap();
    let rolling = rolls(&position, "cue");
    assert_near(rolling.world().time(), 0.399657, 1e-6);
    assert_near((state(&rolling, "cue").pose.position - Vec3::new(0.277305, 0.097887, R)).norm(), 0.0, 1e-6);
}

#[test]
fn spin_about_the_vertical_dies_at_the_same_rate_for_any_ball() {
    for radius in [0.02, R, 0.04] {
        let top = Ball::new("top", [0.0; 2]).radius(radius).angular_velocity([0.0, 0.0, 21.8]);
        let mut position = Position::new(&ideal(), &[top, Ball::new("other", [1.0, 0.0])]).unwrap();
        assert_near(position.settle().unwrap().duration(), 2.0, 1e-12);
    }
}

#[test]
fn stunned_balls_part_at_a_right_angle() {
    for angle in [5.0, 30.0, 55.0, 85.0] {
        let parted = after_impact(&cut(&ideal(), stun(2.0), angle));
        assert_near(degrees(state(&parted, "1").velocity) - degrees(state(&parted, "cue").velocity), 90.0, 1e-6);
    }
}

#[test]
fn a_rolling_ball_is_deflected_by_about_thirty_degrees() {
    let deflection = |angle: f64| {
        let parted = after_impact(&cut(&ideal(), rolling("cue", [0.0; 2], [1.0, 0.0], R), angle));
        -degrees(state(&rolls(&parted, "cue"), "cue").velocity)
    };
    assert_near(deflection(30.0), 33.6705, 1e-4);
    assert_near(deflection(28.1255), 33.7490, 1e-4);
    assert!(deflection(28.1255) > deflection(28.0).max(deflection(28.25)));
}

#[test]
fn throw_and_transferred_spin_follow_the_measured_friction() {
    for (speed, angle) in [(0.5, 3.0), (0.5, 30.0), (1.5, 30.0), (4.0, 60.0)] {
        let (sin, cos) = f64::to_radians(angle).sin_cos();
        let friction = 0.009951 + 0.108 * (-1.088 * speed * sin).exp();
        let normal = 0.975 * speed * cos;
        let across = (friction * normal).min(speed * sin / 7.0);
        let thrown = state(&after_impact(&cut(&Table::new(Preset::Open), stun(speed), angle)), "1");
        assert_near(angle - degrees(thrown.velocity), across.atan2(normal).to_degrees(), 1e-5);
        assert_near(thrown.angular_velocity.z, 2.5 * across / R, 1e-5);
    }
}

#[test]
fn unequal_masses_share_momentum() {
    let parted = after_impact(&cut(&ideal(), stun(1.0).mass(0.51), 0.0));
    assert_near(state(&parted, "cue").velocity.x, 0.5, 1e-7);
    assert_near(state(&parted, "1").velocity.x, 1.5, 1e-7);
}

#[test]
fn a_large_ball_rides_up_on_a_small_one() {
    let balls = [stun(4.0).radius(0.035), Ball::new("1", [0.1, 0.0])];
    let parted = after_impact(&Position::new(&ideal(), &balls).unwrap());
    assert!(state(&parted, "cue").velocity.z > 0.2);
    assert_near(state(&parted, "1").velocity.z, 0.0, 1e-12);
}

#[test]
fn follow_into_a_touching_row_takes_few_impacts() {
    for gap in [0.0, 1e-6, 1e-4, 1e-3] {
        let mut balls = vec![stun(0.5).position([-0.1, 0.0]).angular_velocity([0.0, 1.5 / R, 0.0])];
        balls.extend((0..4).map(|place| Ball::new(place.to_string(), [f64::from(place) * (2.0 * R + gap), 0.0])));
        let mut position = Position::new(&Table::new(Preset::Open), &balls).unwrap();
        position.settle().unwrap();
        assert!(position.world().stopped().is_some() && position.world().impacts() < 200, "{gap}");
    }
}
