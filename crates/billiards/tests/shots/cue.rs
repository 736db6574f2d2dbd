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
fn a_masse_curves_without_leaving_the_cloth() {
    for (speed, elevation) in [(3.5, 60.0), (5.0, 80.0), (4.0, 45.0)] {
        let mut position = struck(&Shot::direction(0.0, speed).side(0.45).top(-0.2).elevation(elevation), [0.0, 5.0]);
        let sets_out = degrees(state(&position, "cue").velocity);
        for _ in 0..300 {
            position.world_mut().step(0.01).unwrap();
            assert_near(state(&position, "cue").pose.position.z, R, 1e-9);
        }
        assert!(sets_out - degrees(state(&position, "cue").velocity) > 20.0);
    }
}

/// The engine's own impact with a slate of the lesser restitution is the check of the cue's closed form.
#[test]
fn a_cue_that_follows_through_deadens_the_slate() {
    let shot = Shot::direction(10.0, 4.0).side(0.3).top(-0.2).elevation(65.0);
    let held = leaves(&shot.clone().follow_through(0.4));
    let mut dead =
        Position::new(&Table::new(Preset::Open).cloth_restitution(0.3), &[Ball::new("cue", [0.0; 2])]).unwrap();
    dead.strike(&shot.follow_through(0.0)).unwrap();
    let bounced = state(&after_impact(&dead), "cue");
    assert_near((held.velocity - bounced.velocity).norm(), 0.0, 1e-9);
    assert_near((held.angular_velocity - bounced.angular_velocity).norm(), 0.0, 1e-7);
}

#[test]
fn a_heavier_end_squirts_more() {
    let squirt = |end_mass: f64| degrees(leaves(&Shot::direction(0.0, 2.0).side(0.4).end_mass(end_mass)).velocity);
    assert_near(squirt(0.0), 0.0, 0.0);
    assert_near(squirt(0.17 / 30.0), 1.58608, 1e-5);
    assert_near(squirt(0.017), (0.84f64.sqrt() / 13.1).atan().to_degrees(), 1e-12);
}

/// A cone's lower side must pass over the ball behind, or over the top of the cushion's face.
#[test]
fn the_stick_must_be_raised_over_what_is_behind_the_ball() {
    let taper = (0.0085f64 / 1.47).atan();
    let needs = |balls: &[Ball], elevation: f64| {
        let position = Position::new(&Table::new(Preset::Pool9ft), balls).unwrap();
        let room = position.cue_clearance(&Shot::direction(0.0, 2.0).elevation(elevation)).unwrap();
        (room.obstacle, room.least_elevation.unwrap().to_radians())
    };
    // How far a point is below the stick's surface, if it is this far behind and above the ball's centre.
    let below = |[behind, above]: [f64; 2], elevation: f64| {
        let (sin, cos) = elevation.sin_cos();
        (behind * sin - above * cos - 0.0065 - (behind * cos + above * sin - R) * taper.tan()) * taper.cos()
    };
    let pair = [Ball::new("cue", [0.0; 2]), Ball::new("1", [-0.1, 0.0])];
    let (obstacle, least) = needs(&pair, 10.0);
    assert_eq!((obstacle.as_deref(), needs(&pair, 25.0).0), (Some("1"), None));
    assert_near(below([0.1, 0.0], least), R, 3e-5);
    let (obstacle, least) = needs(&[Ball::new("cue", [-1.07, 0.0])], 0.0);
    assert_eq!(obstacle.as_deref(), Some("head-cushion"));
    assert_near(below([0.2, 0.044576 - R], least), 0.0, 5e-5);
    assert_eq!(needs(&[Ball::new("cue", [0.5, 0.0])], 0.0), (None, 0.0));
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
