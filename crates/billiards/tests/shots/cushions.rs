//! Cushions, jaws and pockets.

use crate::{R, after_impact, assert_near, degrees, rolling, state};
use carom_billiards::{Ball, Position, Preset, Shot, Table};
use carom_world::{Body, Shape, Status};

fn pool(balls: &[Ball]) -> Position {
    Position::new(&Table::new(Preset::Pool9ft), balls).unwrap()
}

/// Mathavan, Jackson and Parkin's fit to their measurements (2009).
#[test]
fn a_snooker_ball_rebounds_as_measured() {
    for speed in [0.6, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5] {
        let ball = rolling("cue", [0.9, 0.8648], [0.0, speed], 0.02625);
        let left = state(&after_impact(&Position::new(&Table::new(Preset::Snooker), &[ball]).unwrap()), "cue");
        let (ratio, measured) = (-left.velocity.y / speed, -0.0877 * speed + 1.131 - 0.0953 / speed);
        println!("{speed} m/s: {ratio:.3}, measured {measured:.3}");
        assert_near(ratio, measured, 0.04);
        assert_eq!(left.velocity.z, 0.0);
    }
}

#[test]
fn a_smooth_cushion_on_smooth_cloth_is_a_mirror() {
    let table = Table::new(Preset::Carom).cushion_friction(0.0).sliding_friction(0.0).cushion_restitution(0.8);
    let ball = Ball::new("cue", [0.0; 2]).velocity([1.0, 2.0, 0.0]);
    let left = state(&after_impact(&Position::new(&table, &[ball]).unwrap()), "cue");
    assert_near(left.velocity.x, 1.0, 1e-12);
    assert_near(left.velocity.y, -1.6, 1e-9);
    assert_near(left.pose.position.y, 0.71 - (0.037f64 * (2.0 * 0.03075 - 0.037)).sqrt(), 1e-12);
}

#[test]
fn side_takes_off_the_cushion() {
    let mut position = pool(&[Ball::new("cue", [0.0; 2])]);
    position.strike(&Shot::direction(0.0, 2.0).side(0.4)).unwrap();
    let to_the_right = degrees(-state(&after_impact(&position), "cue").velocity);
    assert!((8.0..35.0).contains(&to_the_right), "{to_the_right}");
}

#[test]
fn every_pocket_takes_a_ball_and_gives_its_name() {
    for preset in [Preset::Pool9ft, Preset::Pool7ft, Preset::Snooker] {
        let empty = Position::new(&Table::new(preset), &[Ball::new("cue", [0.0; 2])]).unwrap();
        assert_eq!(empty.pockets().count(), 6);
        for (name, [x, y]) in empty.pockets() {
            let mut position = empty.clone();
            position.place("cue", [if x == 0.0 { x } else { x - 0.4 * x.signum() }, y - 0.4 * y.signum()]).unwrap();
            let outcome = position.shoot(&Shot::towards([x, y], 1.0)).unwrap();
            assert_eq!(outcome.pocketed().collect::<Vec<_>>(), [("cue", name)]);
            assert_eq!((outcome.cushions("cue").count(), position.location("cue").unwrap()), (0, None));
        }
    }
}

#[test]
fn jaws_rattle_some_balls_in_and_others_out() {
    let play = |offset: f64, speed: f64| {
        let mut position = pool(&[rolling("1", [0.8, 0.5 + offset], [speed, 0.2 * speed], R)]);
        let outcome = position.settle().unwrap();
        let jaws: Vec<_> = outcome.incidents().filter(|it| it.jaw).map(|it| it.other).take(2).collect();
        (
            jaws == ["foot-cushion", "foot-left-cushion"],
            outcome.pocketed().any(|(_, pocket)| pocket == "foot-left-pocket"),
        )
    };
    let offsets = || (-60..40).map(|millimetres| f64::from(millimetres) * 1e-3);
    assert!(offsets().any(|offset| play(offset, 2.0) == (true, false)), "nothing rattles out");
    assert!(offsets().any(|offset| play(offset, 2.0) == (true, true)), "nothing rattles in");
}

#[test]
fn a_ball_that_clears_the_rail_is_off_the_table() {
    let mut position = pool(&[Ball::new("cue", [0.6, 0.3])]);
    let outcome = position.shoot(&Shot::direction(90.0, 4.0).elevation(45.0)).unwrap();
    assert_eq!(outcome.off_table().collect::<Vec<_>>(), ["cue"]);
    assert_eq!(state(&position, "cue").status, Status::OffTable);
}

#[test]
fn nothing_is_too_small_for_a_cushion_to_stop() {
    for radius in [0.005, 0.018, 0.02, 0.022, 0.025] {
        let mut position = pool(&[rolling("1", [0.6, 0.0], [0.0, 2.0], radius).radius(radius)]);
        position.settle().unwrap();
        assert!(position.location("1").unwrap().is_some_and(|[_, y]| y.abs() < 0.635), "{radius}");
    }
    let mut position = pool(&[]);
    let chalk = Body::dynamic(Shape::cuboid([0.02; 3]).unwrap()).position([0.6, 0.5, 0.01]).velocity([0.0, 2.0, 0.0]);
    let chalk = position.world_mut().add(chalk).unwrap();
    position.settle().unwrap();
    let rests = position.world().body(chalk).unwrap().state();
    assert!(rests.status == Status::Resting && rests.pose.position.y < 0.635, "{rests:?}");
}

/// Measured on a match table, at 0.8 to 1.3 m/s: once it rolls again, a ball has 0.556 of the speed that it came with.
#[test]
fn a_match_cushion_is_deader_than_the_usual_one_as_measured() {
    let ratio = |table: Table| {
        let position = Position::new(&table, &[rolling("cue", [0.0, 0.679], [0.0, 1.05], 0.03075)]).unwrap();
        let bounced = after_impact(&position);
        -state(&crate::after(&bounced, |event| event.kind == carom_world::EventKind::Roll), "cue").velocity.y / 1.05
    };
    let table = Table::new(Preset::CaromMatch);
    println!("{}", ratio(table));
    assert!((ratio(table) - 0.556).abs() < (ratio(Table::new(Preset::Carom)) - 0.556).abs());
    assert_near(ratio(table.cushion_restitution(0.908).cushion_fade(0.018)), ratio(table), 0.0);
    assert_near(ratio(table.cushion_restitution(0.908 - 0.018 * 1.05)), ratio(table), 1e-3);
}
