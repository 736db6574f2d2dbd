//! How a pocket's cut and a ball's speed decide what drops.

use crate::{R, rolling};
use carom_billiards::{Ball, Position, Preset, Table};

/// Of 80 parallel lines at a corner, at this many degrees to the long rail, how many drop there.
fn drops(table: &Table, degrees: f64, speed: f64) -> usize {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let is_in = |line: &i32| {
        let start = [1.24 - 0.6 * cos, 0.605 - 0.6 * sin + 0.002 * f64::from(*line)];
        let Ok(mut position) = Position::new(table, &[rolling("1", start, [speed * cos, speed * sin], R)]) else {
            return false;
        };
        position.world_mut().step(1.8 / speed).unwrap();
        position.location("1").unwrap().is_none()
    };
    (-40..40).filter(is_in).count()
}

#[test]
fn speed_shrinks_a_pocket() {
    for degrees in [5.0, 15.0] {
        let counts = [0.8, 3.0, 8.0, 11.0].map(|speed| drops(&Table::new(Preset::Pool9ft), degrees, speed));
        assert!(counts[0] > counts[1] && counts.is_sorted_by(|a, b| a >= b) && counts[3] > 0, "{degrees}: {counts:?}");
    }
}

#[test]
fn open_jaws_and_a_deep_shelf_make_a_pocket_harder() {
    let table = Table::new(Preset::Pool9ft);
    let count = |table: Table| drops(&table, 10.0, 3.0);
    assert!(count(table.corner_jaw_angle(136.0)) > count(table.corner_jaw_angle(148.0)));
    assert!(count(table.corner_shelf(0.02)) > count(table.corner_shelf(0.07)));
    assert!(count(table.jaw_restitution(0.3)) > count(table));
    assert_eq!(table.side_hole(0.09).side_shelf(0.01).pockets().nth(1).unwrap().center, [0.0, 0.735]);
    for (table, words) in
        [(table.corner_hole(0.01), "corner_hole must be"), (Table::new(Preset::Carom).side_shelf(0.01), "no pockets")]
    {
        let error = Position::new(&table, &[]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_fast_ball_that_hops_in_bounces_out_of_the_back() {
    for preset in [Preset::Pool9ft, Preset::Snooker] {
        let table = Table::new(preset);
        let [x, y] = table.size().unwrap().map(|side| 0.5 * side);
        for (start, [along, across]) in [([0.0, y - 0.15], [0.0, 1.0]), ([x - 0.15, y - 0.15], [0.5f64.sqrt(); 2])] {
            let play = |speed: f64, rising: f64| {
                let ball = Ball::new("1", start).velocity([speed * along, speed * across, rising]);
                let mut position = Position::new(&table, &[ball]).unwrap();
                let mut outcome = position.watch();
                position.world_mut().step(0.15).unwrap();
                outcome.record(position.world());
                (
                    outcome.pocketed().count(),
                    outcome.incidents().any(|it| it.jaw),
                    position.location("1").unwrap().is_some(),
                )
            };
            assert_eq!(play(9.0, 0.5), (0, true, true), "{preset:?} from {start:?}");
            assert_eq!(play(9.0, 0.0), (1, false, false));
            assert_eq!(play(2.5, 0.5).0, 1);
        }
    }
}

#[test]
fn a_jaw_is_not_a_cushion() {
    let mut position =
        Position::new(&Table::new(Preset::Pool9ft), &[rolling("1", [0.04, 0.4], [0.0, 0.4], R)]).unwrap();
    let outcome = position.settle().unwrap();
    assert!(outcome.incidents().any(|incident| incident.jaw));
    assert_eq!(outcome.cushions("1").count(), 0);
}
