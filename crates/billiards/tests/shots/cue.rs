//! What the cue does.

use crate::{R, after_impact, assert_near, degrees, state};
use carom_billiards::{Ball, Position, Preset, Shot, Table};
use carom_world::{BodyState, Vec3};

fn struck(shot: &Shot, other: [f64; 2]) -> Position {
    let balls = [Ball::new("cue", [0.0; 2]), Ball::new("1", other)];
    let mut position = Position::new(&Table::new(Preset::Open).ball_friction(0.0), &balls).unwrap();
    position.strike(shot).unwrap();
    position
}

fn leaves(shot: &Shot) -> BodyState {
    state(&struck(shot, [0.0, 5.0]), "cue")
}

#[test]
fn an_elastic_tip_keeps_momentum_and_energy() {
    let (stick, ball) = (0.567, 0.17);
    let left =
        leaves(&Shot::direction(40.0, 3.0).side(0.3).top(-0.2).elevation(25.0).tip_restitution(1.0).squirt(false));
    let stick_after = 3.0 - ball * left.velocity.norm() / stick;
    let energy = ball * (left.velocity.norm_squared() + 0.4 * R * R * left.angular_velocity.norm_squared());
    assert_near(energy + stick * stick_after * stick_after, stick * 9.0, 1e-12);
    assert_near(degrees(left.velocity), 40.0, 1e-12);
    assert_near((-left.velocity.z / left.velocity.norm()).asin().to_degrees(), 25.0, 1e-12);
}

#[test]
fn two_fifths_of_a_radius_above_centre_rolls_at_once() {
    let left = leaves(&Shot::direction(0.0, 2.0).top(0.4));
    assert_near(left.velocity.x, 1.73 * 2.0 / (1.0 + 0.17 / 0.567 + 0.4), 1e-12);
    assert_near((left.angular_velocity * R - Vec3::y() * left.velocity.x).norm(), 0.0, 1e-12);
}

#[test]
fn right_hand_side_spins_anticlockwise_and_squirts_left() {
    let left = leaves(&Shot::direction(0.0, 2.0).side(0.4));
    assert_near(degrees(left.velocity), 1.58608, 1e-5);
    assert_near(left.angular_velocity.z * R, left.velocity.norm(), 1e-12);
}

#[test]
fn a_cut_sends_the_ball_that_far_to_the_left() {
    for cut in [-70.0, 0.0, 30.0] {
        let position = struck(&Shot::aim("1", 2.0).cut(cut), [0.2, 0.3]);
        let path = degrees(state(&position, "cue").velocity);
        assert_near(degrees(state(&after_impact(&position), "1").velocity) - path, cut, 1e-8);
    }
}

#[test]
fn draw_brings_the_ball_back() {
    let mut position = struck(&Shot::aim("1", 2.0).top(-0.5), [0.2, 0.0]);
    assert_eq!(position.settle().unwrap().first_hit(), Some("1"));
    assert!(matches!(position.location("cue").unwrap(), Some([x, 0.0]) if x < -0.5));
}

#[test]
fn a_raised_cue_jumps_a_ball() {
    let mut position = struck(&Shot::aim("1", 4.0).elevation(45.0), [0.35, 0.0]);
    let down = state(&position, "cue").velocity.z;
    assert_near(state(&after_impact(&position), "cue").velocity.z, -0.5 * down, 1e-12);
    assert_eq!(position.settle().unwrap().first_hit(), None);
}

/// Coriolis: the ball ends up rolling parallel to the line from its foot to where the cue points at the cloth.
#[test]
fn a_masse_ends_along_coriolis_line() {
    let (side, top, elevation) = (0.4, -0.2, 70f64);
    let mut position =
        struck(&Shot::direction(0.0, 2.0).side(side).top(top).elevation(elevation).squirt(false), [0.0, 5.0]);
    position.world_mut().step(1.5).unwrap();
    let (sin, cos) = elevation.to_radians().sin_cos();
    assert_near(degrees(state(&position, "cue").velocity), degrees(Vec3::new((cos + top) / sin, -side, 0.0)), 1e-6);
}

#[test]
fn bad_shots_are_refused_by_name() {
    let mut position = Position::new(&Table::new(Preset::Open), &[Ball::new("cue", [0.0; 2])]).unwrap();
    for (shot, words) in [
        (Shot::direction(0.0, 2.0).side(0.4).top(0.4), "miscue limit"),
        (Shot::direction(0.0, 2.0).side(f64::NAN), "miscue limit"),
        (Shot::direction(f64::NAN, 2.0), "direction"),
        (Shot::direction(0.0, -1.0), "speed"),
        (Shot::direction(0.0, 2.0).elevation(91.0), "elevation"),
        (Shot::direction(0.0, 2.0).cut(5.0), "a ball to aim at"),
        (Shot::aim("9", 2.0), "no ball named \"9\""),
        (Shot::aim("cue", 2.0), "at itself"),
    ] {
        let error = position.shoot(&shot).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
