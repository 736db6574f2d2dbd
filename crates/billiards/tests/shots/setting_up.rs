//! Racks, placing balls, and playing on.

use crate::R;
use carom_billiards::{Ball, Position, Preset, Rack, Shot, Table, rearranged};

fn distance([a, b]: [&Ball; 2]) -> f64 {
    (a.location()[0] - b.location()[0]).hypot(a.location()[1] - b.location()[1])
}

#[test]
fn racked_neighbours_are_within_the_gap() {
    let table = Table::new(Preset::Pool9ft);
    for (rack, neighbours) in [(Rack::EightBall, 30), (Rack::NineBall, 16), (Rack::TenBall, 18)] {
        for (seed, gap) in (0..30).zip([0.0, 5e-5, 1e-3].into_iter().cycle()) {
            let balls = table.rack(rack, gap, seed).unwrap();
            let pairs = balls.iter().enumerate().flat_map(|(i, a)| balls[..i].iter().map(move |b| [a, b]));
            let gaps: Vec<_> = pairs.map(|pair| distance(pair) - 2.0 * R).filter(|&each| each < 0.01).collect();
            assert_eq!(gaps.len(), neighbours);
            assert!(gaps.iter().all(|each| (-1e-15..=gap + 1e-15).contains(each)), "{gaps:?}");
        }
    }
}

#[test]
fn an_eight_ball_rack_follows_the_rules() {
    let table = Table::new(Preset::Pool9ft);
    for seed in 0..20 {
        let balls = table.rack(Rack::EightBall, 0.0, seed).unwrap();
        assert_eq!((balls[1].location(), balls[8].location()[1]), ([0.635, 0.0], 0.0));
        assert!((balls[8].location()[0] - 0.635 - 12f64.sqrt() * R).abs() < 1e-12);
        let corners: Vec<_> = (1..16).filter(|&number| balls[number].location()[1].abs() > 3.5 * R).collect();
        assert!(matches!(corners[..], [2..=7, 9..=15]), "{corners:?}");
        assert_eq!(balls, table.rack(Rack::EightBall, 0.0, seed).unwrap());
        assert_ne!(balls, table.rack(Rack::EightBall, 0.0, seed + 1).unwrap());
    }
}

#[test]
fn a_misplaced_ball_is_named() {
    for (location, words) in [
        ([0.05, 0.0], "\"b\" at (0.05, 0) overlaps the ball \"a\""),
        ([1.26, 0.0], "\"b\" at (1.26, 0) is off the cloth: it overlaps foot-cushion"),
        ([2.0, 0.0], "\"b\" at (2, 0) is off the cloth"),
        ([0.0, 0.66], "\"b\" at (0, 0.66) is off the cloth"),
        ([f64::NAN, 0.0], "\"b\" at (NaN, 0) is off the cloth"),
    ] {
        let balls = [Ball::new("a", [0.0; 2]), Ball::new("b", location)];
        let error = Position::new(&Table::new(Preset::Pool9ft), &balls).unwrap_err().to_string();
        assert!(error.ends_with(words), "{error}");
    }
}

#[test]
fn a_rearranged_position_plays_as_a_new_one() {
    let table = Table::new(Preset::Pool9ft);
    let [first, second] = [1, 2].map(|seed| table.rack(Rack::EightBall, Rack::USUAL_GAP, seed).unwrap());
    let template = Position::new(&table, &first).unwrap();
    let hashes = [Position::new(&table, &second), rearranged(&template, &second).unwrap()].map(|position| {
        let mut position = position.unwrap();
        position.shoot(&Shot::aim("1", 7.0)).unwrap();
        position.world().hash()
    });
    assert_eq!(hashes[0], hashes[1]);
    assert!(rearranged(&template, &second[1..]).is_none());
}

#[test]
fn play_goes_on_after_a_scratch() {
    let balls = [Ball::new("cue", [0.0, 0.0]), Ball::new("8", [0.0, 0.4])];
    let mut position = Position::new(&Table::new(Preset::Pool9ft), &balls).unwrap();
    let scratch = position.shoot(&Shot::direction(-90.0, 1.0)).unwrap();
    assert_eq!(scratch.to_string(), "cue hits no ball\ncue drops in right-side-pocket at 0.65 s\n");
    assert!(position.shoot(&Shot::aim("8", 1.0)).unwrap_err().to_string().contains("has left play"));

    position.place("cue", [0.0, 0.2]).unwrap();
    let pot = position.shoot(&Shot::aim("8", 1.0).top(-0.3)).unwrap();
    assert_eq!((pot.first_hit(), pot.pocketed().collect()), (Some("8"), vec![("8", "left-side-pocket")]));
    assert_eq!(position.balls().map(|(name, _)| name).collect::<Vec<_>>(), ["cue"]);
}
