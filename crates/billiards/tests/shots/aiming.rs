//! The table's geometry, and aims that allow for the physics.

use crate::{R, assert_near};
use carom_billiards::{Ball, Position, Preset, Rack, Shot, Table};
use rand::{RngExt, SeedableRng};

fn on(preset: Preset, balls: &[(&str, [f64; 2])]) -> Position {
    Position::new(&Table::new(preset), &Vec::from_iter(balls.iter().map(|&(name, at)| Ball::new(name, at)))).unwrap()
}

#[test]
fn spots_and_diamonds_are_where_the_rule_books_put_them() {
    let pool = Table::new(Preset::Pool8ft);
    assert_eq!(pool.size(), Some([2.2352, 1.1176]));
    assert_eq!(pool.spots(), [("head", [-0.5588, 0.0]), ("center", [0.0; 2]), ("foot", [0.5588, 0.0])]);
    let diamonds = pool.diamonds();
    assert_eq!(diamonds.len(), 24);
    for (a, b) in diamonds.iter().zip(diamonds.iter().cycle().skip(1)) {
        assert_near((a[0] - b[0]).hypot(a[1] - b[1]), 11.0 * 0.0254, 1e-12);
    }
    let ten = pool.rack(Rack::TenBall, 0.0, 3).unwrap();
    assert_eq!((ten.len(), ten[1].location(), ten[10].location()[1]), (11, [0.5588, 0.0], 0.0));
    let (name, [x, _]) = Table::new(Preset::Snooker).spots()[5];
    assert_eq!(name, "black");
    assert_near(3.569 / 2.0 - x, 0.324, 1e-12);
}

#[test]
fn a_ball_that_is_rolled_at_a_target_drops_from_any_fair_angle() {
    for preset in [Preset::Pool9ft, Preset::Pool7ft, Preset::Snooker] {
        for pocket in Table::new(preset).pockets() {
            let [x, y] = pocket.target;
            let (axis, widest) = if x == 0.0 { (y.atan2(0.0), 35) } else { (y.signum().atan2(x.signum()), 45) };
            for degrees in (-widest..=widest).step_by(5) {
                let (sin, cos) = (axis + f64::from(degrees).to_radians()).sin_cos();
                let mut position = on(preset, &[("cue", [x - 0.5 * cos, y - 0.5 * sin])]);
                let outcome = position.shoot(&Shot::aim(pocket.name, 1.0).top(0.4)).unwrap();
                assert_eq!(Vec::from_iter(outcome.pocketed()), [("cue", pocket.name)], "{preset:?} at {degrees}");
            }
        }
    }
}

#[test]
fn the_corrected_aim_sends_the_ball_through_its_target_where_the_ghost_ball_does_not() {
    let (mut random, mut worst_plain) = (rand_pcg::Pcg64::seed_from_u64(1), 0.0f64);
    for _ in 0..200 {
        let (sin, cos) = random.random_range(-1.0..1.0f64).sin_cos();
        let position = on(Preset::Open, &[("cue", [-0.8 * cos, 0.8 * sin]), ("1", [0.0; 2])]);
        let [side, top] = [(); 2].map(|()| random.random_range(-0.35..0.35));
        let (speed, elevation) = (random.random_range(1.0..3.0), random.random_range(0.0..4.0));
        let stroke = |shot: Shot| shot.side(side).top(top).elevation(elevation);
        let miss_in_a_metre = |shot: Shot| {
            let mut trial = position.clone();
            trial.shoot(&stroke(shot)).unwrap();
            trial.location("1").unwrap().map(|[x, y]| y.atan2(x).abs()).unwrap()
        };
        let direction = position.aim_to_send(&stroke(Shot::direction(0.0, speed)), "1", [1.0, 0.0]).unwrap().unwrap();
        assert!(miss_in_a_metre(Shot::direction(direction, speed)) < 1e-4);
        let ghost = position.ghost_ball("1", [1.0, 0.0], "cue").unwrap();
        assert_near(ghost[0].hypot(ghost[1]) + ghost[0], 0.0, 1e-15);
        worst_plain = worst_plain.max(miss_in_a_metre(Shot::towards(ghost, speed)));
    }
    assert!(worst_plain > 0.1);
}

#[test]
fn a_pot_is_made_or_refused() {
    let position = on(Preset::Pool9ft, &[("cue", [-0.5, 0.2]), ("1", [0.5, 0.1])]);
    let outcome = position.clone().shoot(&Shot::pot("1", "foot-left-pocket", 2.0).side(-0.4)).unwrap();
    assert_eq!(outcome.pocketed().next(), Some(("1", "foot-left-pocket")));
    for (pocket, speed, words) in
        [("head-left-pocket", 2.0, "too thin"), ("foot-left-pocket", 0.1, "too low"), ("top", 2.0, "no pocket named")]
    {
        let error = position.clone().shoot(&Shot::pot("1", pocket, speed)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_ball_that_hangs_in_the_jaws_is_sent_on_into_the_hole() {
    let mut position = on(Preset::Pool9ft, &[("cue", [0.8, 0.2]), ("1", [1.253, 0.621])]);
    let outcome = position.shoot(&Shot::pot("1", "foot-left-pocket", 1.5).top(-0.4)).unwrap();
    assert_eq!(outcome.pocketed().next(), Some(("1", "foot-left-pocket")));
}

#[test]
fn blockers_are_what_a_straight_path_would_meet_in_order() {
    let balls = [
        ("cue", [0.0; 2]),
        ("far", [0.6, 0.057]),
        ("near", [0.3, 0.0]),
        ("wide", [0.45, -0.0572]),
        ("behind", [-2.0 * R, 0.0]),
    ];
    let position = on(Preset::Pool9ft, &balls);
    assert_eq!(position.blockers("cue", [2.0, 0.0]).unwrap(), ["near", "far", "foot-cushion"]);
    assert!(position.blockers("cue", position.ghost_ball("near", [1.0, 0.3], "cue").unwrap()).unwrap().is_empty());
}
