//! Shots whose rulings the rule books give.

use crate::{R, assert_near};
use carom_billiards::Foul::{
    FreeBallSnooker, HeadString, IllegalBreak, Jump, NoHit, NoRail, OffTable, Scratch, WrongBall, WrongPot,
};
use carom_billiards::{Ball, Choice, Game, InHand, Position, Preset, Rules, Ruling, Shot, Standing, Table};

/// Balls in line with the left side pocket of any table, and one out of the way.
const CUE: (&str, [f64; 2]) = ("cue", [0.0, 0.15]);
const IN_LINE: [f64; 2] = [0.0, 0.45];
const AWAY: [f64; 2] = [1.0, -0.4];
const SIDE: &str = "left-side-pocket";

fn game(rules: Rules, balls: &[(&str, [f64; 2])], change: impl FnOnce(&mut Standing)) -> Game {
    let preset = match rules {
        Rules::Snooker => Preset::Snooker,
        Rules::ThreeCushion => Preset::Carom,
        _ => Preset::Pool9ft,
    };
    let (balls, mut standing) =
        (Vec::from_iter(balls.iter().map(|&(name, at)| Ball::new(name, at))), Standing::new(rules));
    change(&mut standing);
    Game::resume(Position::new(&Table::new(preset), &balls).unwrap(), standing).unwrap()
}

/// Pots the ball in line, and stops the cue ball.
fn pot() -> Shot {
    Shot::direction(90.0, 1.5).top(-0.2)
}

/// Pots it, and follows it in.
fn follow_in() -> Shot {
    Shot::direction(90.0, 2.0).top(0.45)
}

fn miss() -> Shot {
    Shot::direction(180.0, 0.05)
}

fn rule(game: &mut Game, shot: Shot) -> Ruling {
    game.shoot(&shot).unwrap().1
}

fn location(game: &Game, ball: &str) -> Option<[f64; 2]> {
    game.position().location(ball).unwrap()
}

#[test]
fn each_foul_at_nine_ball_gives_ball_in_hand() {
    for (lowest, shot, fouls) in [
        ("1", miss(), vec![NoHit]),
        ("3", pot(), vec![WrongBall]),
        ("1", Shot::direction(90.0, 0.26), vec![NoRail]),
        ("1", follow_in(), vec![Scratch]),
        ("1", Shot::direction(80.0, 5.0).elevation(45.0), vec![NoHit, OffTable]),
    ] {
        let mut game = game(Rules::NineBall, &[CUE, (lowest, IN_LINE), ("2", [-1.0, -0.4]), ("9", AWAY)], |_| ());
        assert!(game.place([0.3, 0.0]).is_err());
        assert_eq!(rule(&mut game, shot).fouls, fouls);
        assert_eq!((game.standing().turn, game.standing().in_hand), (1, Some(InHand::Table)));
        game.place([0.3, 0.0]).unwrap();
    }
}

#[test]
fn a_fair_nine_wins_and_a_foul_one_is_spotted_behind_what_is_there() {
    let mut won = game(Rules::NineBall, &[CUE, ("9", IN_LINE)], |_| ());
    let ruling = rule(&mut won, pot());
    assert_eq!(
        (ruling.points, ruling.continues, won.standing().winner, won.standing().score),
        (1, false, Some(0), [1, 0])
    );
    assert!(won.shoot(&miss()).unwrap_err().to_string().contains("over"));

    let mut fouled = game(Rules::NineBall, &[CUE, ("9", IN_LINE), ("1", [0.635, 0.0])], |_| ());
    assert_eq!(rule(&mut fouled, pot()).respotted, ["9"]);
    assert_near(location(&fouled, "9").unwrap()[0], 0.635 + 2.0 * R, 1e-4);
}

#[test]
fn three_fouls_in_a_row_lose_the_rack() {
    let mut game = game(Rules::NineBall, &[CUE, ("9", AWAY)], |_| ());
    let winners = [(); 5].map(|()| rule(&mut game, miss()).winner);
    assert_eq!((winners, game.standing().score), ([None, None, None, None, Some(1)], [0, 1]));
}

#[test]
fn a_push_out_follows_only_a_fair_break_and_can_be_handed_back() {
    let mut soft = Game::new(&Table::new(Preset::Pool9ft), Rules::NineBall, 0).unwrap();
    assert!(soft.place([-0.5, 0.0]).unwrap_err().to_string().contains("head string"));
    let mut hard = soft.clone();
    assert!(rule(&mut soft, Shot::aim("1", 0.6)).fouls.contains(&IllegalBreak));
    assert!(soft.shoot(&miss().push_out(true)).is_err());
    assert_eq!(rule(&mut hard, Shot::aim("1", 7.0).top(-0.1)).fouls, []);
    let pusher = hard.standing().turn;
    assert_eq!(rule(&mut hard, miss().push_out(true)).fouls, []);
    hard.choose(Choice::Pass).unwrap();
    assert_eq!((hard.standing().turn, hard.standing().may_push_out), (pusher, false));
    assert!(hard.choose(Choice::Pass).is_err());
}

#[test]
fn a_split_hit_is_a_tie_that_pool_allows_and_snooker_does_not() {
    let split = |rules, [a, b, c]: [&'static str; 3]| {
        let mut game = game(rules, &[("cue", [0.0; 2]), (a, [0.4, 0.03]), (b, [0.4, -0.03]), (c, [-1.0, 0.0])], |_| ());
        let (outcome, ruling) = game.shoot(&Shot::direction(0.0, 3.0)).unwrap();
        assert!(outcome.first_hits().count() == 2 && outcome.to_string().contains("in a tie"));
        ruling.fouls.contains(&WrongBall)
    };
    assert!(!split(Rules::NineBall, ["2", "1", "9"]) && !split(Rules::NineBall, ["1", "2", "9"]));
    assert!(split(Rules::Snooker, ["1", "pink", "black"]) && !split(Rules::Snooker, ["1", "2", "black"]));
}

#[test]
fn a_ball_that_is_frozen_to_a_cushion_is_not_driven_to_it() {
    let frozen = 0.635 - (0.036576 * (2.0 * R - 0.036576)).sqrt();
    let fouls = |y: f64| {
        rule(&mut game(Rules::NineBall, &[("cue", [0.5, 0.4]), ("9", [0.5, y])], |_| ()), Shot::aim("9", 0.3)).fouls
    };
    assert_eq!((fouls(frozen), fouls(frozen - 0.005)), (vec![NoRail], vec![]));
}

#[test]
fn a_called_ball_decides_the_groups_and_nothing_else_does() {
    let open =
        game(Rules::EightBall, &[CUE, ("12", IN_LINE), ("3", [-1.0, -0.4]), ("13", [-0.8, -0.4]), ("8", AWAY)], |_| ());
    for shot in [pot().call("3"), pot().call("12").call_pocket("foot-left-pocket"), pot().safety(true)] {
        let mut game = open.clone();
        assert_eq!(rule(&mut game, shot), Ruling::default());
        assert_eq!((game.standing().solids, game.standing().turn, location(&game, "12")), (None, 1, None));
    }
    let mut game = open;
    assert!(game.shoot(&pot().call("8")).is_err());
    assert!(rule(&mut game, pot().call("12").call_pocket(SIDE)).continues);
    assert_eq!((game.standing().solids, game.balls_on()), (Some(1), vec!["13"]));
    assert!(rule(&mut game, Shot::aim("3", 2.0)).fouls.contains(&WrongBall));
}

#[test]
fn the_eight_wins_only_last_fairly_and_where_it_was_called() {
    for (solids, shot, winner) in [
        (0, pot().call("8").call_pocket(SIDE), 0),
        (0, pot().call("8").call_pocket("right-side-pocket"), 1),
        (0, follow_in(), 1),
        (1, pot(), 1),
    ] {
        let mut game = game(Rules::EightBall, &[CUE, ("8", IN_LINE), ("12", AWAY)], |it| it.solids = Some(solids));
        assert_eq!(rule(&mut game, shot).winner, Some(winner));
    }
}

#[test]
fn an_eight_ball_break_leaves_its_choices() {
    let mut soft = Game::new(&Table::new(Preset::Pool9ft), Rules::EightBall, 0).unwrap();
    rule(&mut soft, Shot::aim("1", 0.6));
    assert_eq!(soft.standing().choices, [Choice::Play, Choice::Rebreak, Choice::PassBreak]);
    soft.choose(Choice::PassBreak).unwrap();
    assert_eq!(*soft.standing(), Standing::opening(Rules::EightBall));
    assert_near(location(&soft, "1").unwrap()[0], 0.635, 1e-4);

    let eight =
        game(Rules::EightBall, &[CUE, ("8", IN_LINE), ("1", AWAY), ("9", [-1.0, 0.0])], |it| it.is_break = true);
    let (mut fair, mut foul) = (eight.clone(), eight);
    assert!(rule(&mut fair, pot()).continues);
    assert_eq!(
        (location(&fair, "8"), &fair.standing().choices[..]),
        (Some([0.635, 0.0]), &[Choice::Play, Choice::Rebreak][..])
    );
    fair.choose(Choice::Rebreak).unwrap();
    assert_eq!(fair.position().balls().count(), 16);
    assert_eq!((rule(&mut foul, follow_in()).winner, foul.standing().in_hand), (None, Some(InHand::Kitchen)));
    assert!(rule(&mut foul, Shot::aim("9", 2.0)).fouls.contains(&HeadString));
}

#[test]
fn snooker_goes_red_and_colour_and_then_up_the_colours() {
    let balls = [("cue", [0.0, -0.3]), ("1", [0.0, 0.75]), ("blue", [0.0, -0.75]), ("black", AWAY)];
    let mut game = game(Rules::Snooker, &balls, |_| ());
    assert_eq!(rule(&mut game, Shot::direction(90.0, 1.5).top(-0.45)).points, 1);
    assert_eq!(game.balls_on(), ["blue", "black"]);
    let ruling = rule(&mut game, Shot::pot("blue", "right-side-pocket", 2.0).top(-0.45));
    assert_eq!((ruling.points, location(&game, "blue"), game.balls_on()), (5, Some([0.0; 2]), vec!["blue"]));
    assert_eq!(game.standing().score, [6, 0]);
}

#[test]
fn a_foul_at_snooker_costs_the_greatest_ball_concerned() {
    for (ball, on_colour, shot, fouls, penalty) in [
        ("2", false, miss(), vec![NoHit], 4),
        ("2", false, follow_in(), vec![Scratch], 4),
        ("pink", false, pot(), vec![WrongBall, WrongPot], 6),
        ("yellow", true, pot().call("blue"), vec![WrongBall, WrongPot], 5),
        ("yellow", true, miss(), vec![NoHit], 7),
    ] {
        let balls = [CUE, (ball, IN_LINE), ("1", AWAY), ("blue", [-1.0, -0.4])];
        let mut game = game(Rules::Snooker, &balls, |it| it.on_colour = on_colour);
        let ruling = rule(&mut game, shot);
        assert_eq!((&ruling.fouls, game.standing().score), (&fouls, [0, penalty]));
        assert_eq!(location(&game, ball).is_some(), ball != "2" || fouls == [NoHit]);
        assert_eq!(game.standing().in_hand, (fouls == [Scratch]).then_some(InHand::D));
        assert_eq!(game.standing().choices, [Choice::Play, Choice::Pass]);
    }
    let mut jump = game(Rules::Snooker, &[("cue", [-1.0, 0.0]), ("blue", [-0.78, 0.0]), ("1", [0.6, 0.0])], |_| ());
    assert_eq!(rule(&mut jump, Shot::aim("1", 2.8).elevation(45.0)).fouls, [Jump]);
}

#[test]
fn a_colour_whose_spot_is_taken_gets_the_highest_free_one() {
    let spots = Table::new(Preset::Snooker).spots();
    let balls = [CUE, ("yellow", IN_LINE), ("1", spots[0].1), ("black", spots[5].1)];
    let mut game = game(Rules::Snooker, &balls, |it| it.on_colour = true);
    assert_eq!((rule(&mut game, pot()).points, location(&game, "yellow")), (2, Some(spots[4].1)));
}

#[test]
fn a_foul_that_snookers_gives_a_free_ball() {
    let balls = [CUE, ("pink", IN_LINE), ("1", [0.5, 0.15]), ("blue", [0.25, 0.16])];
    let mut hidden = game(Rules::Snooker, &balls, |_| ());
    rule(&mut hidden, miss().elevation(90.0));
    assert!(hidden.standing().free_ball);
    let mut snookers = hidden.clone();
    let ruling = rule(&mut hidden, pot().call("pink"));
    assert_eq!((ruling.points, &ruling.respotted[..], hidden.standing().on_colour), (1, &["pink".into()][..], true));
    assert_eq!(rule(&mut snookers, Shot::aim("blue", 0.24).call("blue")).fouls, [FreeBallSnooker]);

    let mut in_sight = game(Rules::Snooker, &balls[..3], |_| ());
    rule(&mut in_sight, miss());
    assert!(!in_sight.standing().free_ball);
}

#[test]
fn the_last_black_ends_the_frame_unless_the_scores_are_level() {
    for (score, shot, winner) in
        [([10, 16], pot(), Some(0)), ([10, 18], pot(), Some(1)), ([30, 0], miss(), Some(0)), ([10, 17], pot(), None)]
    {
        let mut game = game(Rules::Snooker, &[CUE, ("black", IN_LINE)], |it| it.score = score);
        assert_eq!(rule(&mut game, shot).winner, winner);
        if winner.is_none() {
            assert_eq!((game.standing().in_hand, game.balls_on()), (Some(InHand::D), vec!["black"]));
        }
    }
}

#[test]
fn a_carom_needs_three_cushions_before_the_second_ball() {
    let opening = Game::new(&Table::new(Preset::Carom), Rules::ThreeCushion, 0).unwrap();
    let mut scores = opening.clone();
    let ruling = rule(&mut scores, Shot::direction(7.75, 3.2).side(0.2).top(0.25));
    assert_eq!((ruling.points, ruling.continues), (1, true));
    assert_eq!(rule(&mut opening.clone(), Shot::aim("2", 1.0)).fouls, [WrongBall]);

    let mut direct = game(Rules::ThreeCushion, &[("cue", [0.0; 2]), ("1", [0.3, 0.04]), ("2", [0.6, -0.24])], |_| ());
    let (outcome, ruling) = direct.shoot(&Shot::direction(0.0, 1.0).top(0.4)).unwrap();
    assert!(outcome.incidents().any(|it| (it.ball, it.other) == ("cue", "2")));
    assert_eq!((ruling, direct.cue_ball()), (Ruling::default(), "2"));
    let (outcome, ruling) = direct.shoot(&Shot::direction(-90.0, 6.0).elevation(45.0)).unwrap();
    assert_eq!((outcome.cue_ball(), ruling.fouls, location(&direct, "2")), (Some("2"), vec![OffTable], Some([0.0; 2])));
}

#[test]
fn a_game_refuses_balls_that_are_not_its_own() {
    for (names, words) in [(["cue", "12"], "no part in nine-ball"), (["cue", "1"], "to be the \"9\"")] {
        let balls = [Ball::new(names[0], [0.0; 2]), Ball::new(names[1], AWAY)];
        let position = Position::new(&Table::new(Preset::Pool9ft), &balls).unwrap();
        let error = Game::resume(position, Standing::new(Rules::NineBall)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
