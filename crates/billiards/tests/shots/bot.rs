//! Whole games, by the bot and by a player who shoots anywhere.

use carom_billiards::{Ball, Bot, Game, Position, Preset, Rules, Shot, Standing, Table};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const GAMES: [(Rules, Preset); 4] = [
    (Rules::NineBall, Preset::Pool9ft),
    (Rules::EightBall, Preset::Pool9ft),
    (Rules::Snooker, Preset::Snooker),
    (Rules::ThreeCushion, Preset::CaromMatch),
];

/// What some games came to.
#[derive(Debug, Default)]
struct Tally {
    shots: u32,
    fouls: u32,
    visits: u32,
    points: u32,
    /// The games that were won at the first visit after the break, or in the one that the break began.
    run_outs: u32,
    highest_run: u32,
}

fn play(effort: f64, (rules, preset): (Rules, Preset), games: u64) -> Tally {
    let mut tally = Tally::default();
    for seed in 0..games {
        // Three-cushion has only one opening, so there it is the bot that must differ from game to game.
        let bot = Bot::new(if rules == Rules::ThreeCushion { seed } else { 0 }).effort(effort);
        let mut game = Game::new(&Table::new(preset), rules, seed).unwrap();
        let (mut score, mut misses, mut run) = ([0; 2], 0, 0);
        for turns in 0.. {
            assert!(turns < 2000, "{rules} game {seed} doesn't end");
            let (player, is_break) = (game.standing().turn, game.standing().is_break);
            let played = bot.play(&mut game).unwrap_or_else(|error| panic!("{rules} game {seed}: {error}"));
            let Some((_, ruling)) = played else { continue };
            score[player] += ruling.points;
            score[1 - player] += ruling.penalty;
            run += ruling.points;
            assert_eq!(game.standing().score, score);
            tally.shots += 1;
            tally.fouls += u32::from(!ruling.fouls.is_empty());
            tally.points += ruling.points;
            tally.highest_run = tally.highest_run.max(run);
            if !ruling.continues {
                (tally.visits, run) = (tally.visits + 1, 0);
            }
            if let Some(winner) = ruling.winner {
                assert!(score[winner] > score[1 - winner]);
                tally.run_outs += u32::from(winner == player && misses == 0);
                break;
            }
            misses += u32::from(!ruling.continues && !is_break);
        }
    }
    tally
}

#[test]
fn the_bot_finishes_each_kind_of_game_and_seldom_fouls() {
    let tallies = GAMES.map(|game| play(0.2, game, 2));
    let [fouls, shots] = tallies.iter().fold([0; 2], |[fouls, shots], it| [fouls + it.fouls, shots + it.shots]);
    assert!(fouls * 5 <= shots, "{tallies:?}");
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_games_of_each_kind_with_pockets() {
    GAMES[..3].iter().for_each(|&game| println!("{}: {:?}", game.0, play(1.0, game, 100)));
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_games_of_three_cushion() {
    println!("three-cushion: {:?}", play(1.0, GAMES[3], 100));
}

/// The odds are held against fresh strokes, by bots with other seeds.
#[test]
fn a_plan_has_the_odds_that_it_says() {
    let balls = [Ball::new("cue", [-0.8, -0.1]), Ball::new("9", [0.4, 0.1])];
    let position = Position::new(&Table::new(Preset::Pool9ft), &balls).unwrap();
    let game = Game::resume(position, Standing::new(Rules::NineBall)).unwrap();
    let odds = [0.0, 1.5].map(|shake| {
        let plan = Bot::new(0).shake(shake).plan(&game).unwrap();
        assert_eq!(plan, Bot::new(0).shake(shake).plan(&game).unwrap());
        let wins = |seed: &u64| {
            let stroke = Bot::new(*seed).shake(shake).stroke(&game, &plan);
            game.clone().shoot(&stroke.shot()).unwrap().1.winner == Some(0)
        };
        let share = (1..=400).filter(wins).count() as f64 / 400.0;
        // Three standard errors of the plan's 49 tries.
        assert!((plan.odds - share).abs() <= 3.0 * (share * (1.0 - share) / 49.0).sqrt(), "{} for {share}", plan.odds);
        share
    });
    assert!(odds[0] == 1.0 && (0.2..0.9).contains(&odds[1]), "{odds:?}");
}

/// Wild shots reach the corners of the rules that the bot stays out of.
#[test]
fn whatever_is_played_the_game_can_go_on() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(0);
    for (seed, (rules, preset)) in (0..24).zip(GAMES.into_iter().cycle()) {
        let mut game = Game::new(&Table::new(preset), rules, seed).unwrap();
        for _ in 0..150 {
            game.standing().choices.clone().choose(&mut random).into_iter().for_each(|&it| game.choose(it).unwrap());
            let Some(ball) = game.balls_on().choose(&mut random).map(|&name| name.to_owned()) else { break };
            let elevation = if random.random_bool(0.2) { random.random_range(0.0..50.0) } else { 0.0 };
            let shot = Shot::aim(ball, random.random_range(0.2..8.0)).cut(random.random_range(-60.0..60.0));
            let (before, (_, ruling)) = (game.standing().turn, game.shoot(&shot.elevation(elevation)).unwrap());
            assert!(ruling.fouls.is_empty() || ruling.points == 0 && !ruling.continues);
            assert!(ruling.winner.is_some() || (game.standing().turn == before) == ruling.continues);
            assert_eq!(game.balls_on().is_empty(), ruling.winner.is_some());
        }
    }
}
