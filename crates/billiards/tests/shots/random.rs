//! Random shots on every table, watched for anything that no real ball does.

use carom_billiards::{Ball, Position, Preset, Rack, Shot, Table};
use carom_world::{EventKind, Kind, Status, Vec3, World};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// Each table with its balls' radius and its noses' height.
const TABLES: [(Preset, f64, f64); 7] = [
    (Preset::Pool8ft, 0.028575, 0.036576),
    (Preset::CaromMatch, 0.03075, 0.0386),
    (Preset::Pool9ft, 0.028575, 0.036576),
    (Preset::Pool7ft, 0.028575, 0.036576),
    (Preset::Snooker, 0.02625, 0.03675),
    (Preset::Carom, 0.03075, 0.037),
    (Preset::Open, 0.028575, 0.036576),
];
const SHOTS_IN_A_GAME: u64 = 4;

/// Balls of which many are frozen to a cushion or to each other.
fn scattered(table: &Table, [radius, nose]: [f64; 2], random: &mut Pcg64) -> Position {
    let [x, y] = table.size().unwrap_or([2.0, 1.0]).map(|side| 0.5 * side - (nose * (2.0 * radius - nose)).sqrt());
    let mut balls: Vec<Ball> = Vec::new();
    let count = random.random_range(2..10);
    while balls.len() < count {
        let mut location = [random.random_range(-x..x), random.random_range(-y..y)];
        match (random.random_range(0..5), balls.last()) {
            (0, _) => location[0] = x.copysign(location[0]),
            (1, _) => location[1] = y.copysign(location[1]),
            (2 | 3, Some(last)) => {
                let along_a_cushion = f64::from(random.random_range(0..4)) * 90.0;
                let degrees = if random.random() { along_a_cushion } else { random.random_range(0.0..360.0) };
                let (sin, cos) = degrees.to_radians().sin_cos();
                location = [last.location()[0] + 2.0 * radius * cos, last.location()[1] + 2.0 * radius * sin];
            }
            _ => {}
        }
        let is_clear = |ball: &Ball| {
            (ball.location()[0] - location[0]).hypot(ball.location()[1] - location[1]) > 2.0 * radius - 1e-15
        };
        if location[0].abs() <= x && location[1].abs() <= y && balls.iter().all(is_clear) {
            balls.push(Ball::new(balls.len().to_string(), location));
        }
    }
    // One that is frozen to a cushion's line may be over a pocket.
    Position::new(table, &balls).unwrap_or_else(|_| scattered(table, [radius, nose], random))
}

fn random_shot(position: &Position, random: &mut Pcg64) -> Option<Shot> {
    let names: Vec<_> = position.balls().map(|(name, _)| name).collect();
    let (cue, target) = (names.first()?, names.choose(random)?);
    let speed = 0.1 * 100f64.powf(random.random::<f64>().sqrt());
    let shot = match random.random_range(0..8) {
        0 => Shot::direction(f64::from(random.random_range(0..4)) * 90.0, speed),
        1 | 2 if target != cue => Shot::aim(target, speed),
        3..=6 if target != cue => Shot::aim(target, speed).cut(random.random_range(-80.0..80.0)),
        _ => Shot::direction(random.random_range(0.0..360.0), speed),
    };
    let mut sometimes = |share: f64, range| if random.random_bool(share) { random.random_range(range) } else { 0.0 };
    let shot = shot.side(sometimes(0.6, -0.35..0.35)).top(sometimes(0.7, -0.35..0.35));
    Some(shot.elevation(sometimes(0.2, 0.0..85.0)).ball(cue))
}

/// Replays a shot, and looks at it at each event, between each two, and every 0.1 s.
fn audit(mut world: World, table: &Table, [radius, nose]: [f64; 2]) -> Result<(), String> {
    let (mut whole, began, mut work) = (world.clone(), world.time(), 0);
    whole.step_while(began + 600.0, || (work += 1, work < 20_000).1).map_err(|error| error.to_string())?;
    if whole.stopped().is_none() {
        return Err(format!("still moving after {} s and {} events", whole.time() - began, whole.events().len()));
    }
    let mut times: Vec<_> =
        whole.events().windows(2).flat_map(|two| [two[0].time, 0.5 * (two[0].time + two[1].time)]).collect();
    times.extend((0..).map(|tick| began + f64::from(tick) * 0.1).take_while(|&time| time < whole.time()));
    times.push(began + 600.0);
    times.sort_by(f64::total_cmp);

    let half = table.size().map_or([f64::INFINITY; 2], |size| size.map(|side| 0.5 * side));
    let balls: Vec<_> = world.bodies().filter(|body| body.kind() == Kind::Dynamic).map(|body| body.id()).collect();
    let (mut before, mut slack) = (f64::INFINITY, None);
    for time in times {
        world.step_to(time).map_err(|error| error.to_string())?;
        let (mut centers, mut energy) = (Vec::with_capacity(balls.len()), 0.0);
        for ball in balls.iter().map(|&ball| world.body(ball).unwrap().state()) {
            if matches!(ball.status, Status::Moving | Status::Resting) {
                centers.push(ball.pose.position);
                energy += 0.5 * ball.velocity.norm_squared() + 0.2 * (radius * ball.angular_velocity).norm_squared();
                energy += 9.81 * (ball.pose.position.z - radius);
            }
        }
        if energy > before + *slack.get_or_insert(1e-6 * energy + 1e-9) {
            return Err(format!("energy grew by {} J/kg at {time} s", energy - before));
        }
        before = energy;
        for (index, center) in centers.iter().enumerate() {
            let nearest = centers[..index].iter().map(|other| (other - center).norm()).fold(f64::INFINITY, f64::min);
            if nearest < 2.0 * radius - 1e-5 || center.z < radius - 1e-5 || is_in_cushion(center, half, [radius, nose])
            {
                return Err(format!("a ball at {center:?} overlaps something at {time} s"));
            }
        }
    }
    for event in whole.events().iter().filter(|event| event.kind == EventKind::OffTable) {
        if whole.body(event.a).is_ok_and(|ball| ball.state().pose.position.z < nose) {
            return Err(format!("a ball leaked through a rail at {} s", event.time));
        }
    }
    match whole.verify().filter(|overlap| overlap.broken) {
        Some(overlap) => Err(format!("{overlap:?} at rest")),
        None if whole.hash() != world.hash() => Err("the steps changed the result".into()),
        None => Ok(()),
    }
}

/// Whether a ball is cut by a nose, or is behind one and under it. It leaves out the ends of each, by the pockets.
fn is_in_cushion(center: &Vec3, half: [f64; 2], [radius, nose]: [f64; 2]) -> bool {
    let [to_end, to_side] = [half[0] - center.x.abs(), half[1] - center.y.abs()];
    let is_in =
        |gap: f64| gap.powi(2) + (center.z - nose).powi(2) < (radius - 1e-5).powi(2) || gap < 0.0 && center.z < nose;
    is_in(to_end) && to_side > 0.1 || is_in(to_side) && to_end > 0.1 && center.x.abs() > 0.11
}

/// Plays one game's shots, each from where the last ended, and returns how many there were.
fn play(seed: u64) -> Result<u64, String> {
    let mut random = Pcg64::seed_from_u64(seed);
    let &(preset, radius, nose) = TABLES.choose(&mut random).unwrap();
    let table = Table::new(preset);
    let racks = [
        Some(Rack::EightBall),
        Some(Rack::NineBall),
        Some(Rack::Snooker),
        Some(Rack::ThreeCushion),
        Some(Rack::TenBall),
        None,
        None,
        None,
    ];
    let gap = *[0.0, 0.0, 1e-7, Rack::USUAL_GAP, 1e-3].choose(&mut random).unwrap();
    let mut position = match racks.choose(&mut random).unwrap() {
        Some(rack) => {
            Position::new(&table, &table.rack(*rack, gap, seed).unwrap()).map_err(|error| error.to_string())?
        }
        None => scattered(&table, [radius, nose], &mut random),
    };
    for count in 0..SHOTS_IN_A_GAME {
        let Some(shot) = random_shot(&position, &mut random) else { return Ok(count) };
        position.strike(&shot).map_err(|error| error.to_string())?;
        audit(position.world().clone(), &table, [radius, nose])
            .map_err(|fault| format!("{preset:?}, shot {count}: {fault}"))?;
        position.settle().unwrap();
    }
    Ok(SHOTS_IN_A_GAME)
}

fn play_until(shots: u64) {
    let (mut played, mut faults) = (0, Vec::new());
    for seed in 0.. {
        match play(seed) {
            Ok(count) => played += count,
            Err(fault) => faults.push(format!("game {seed}, {fault}")),
        }
        if played >= shots || faults.len() == 200 {
            break;
        }
    }
    assert!(faults.is_empty(), "in {played} shots:\n{}", faults.join("\n"));
}

#[test]
fn a_thousand_random_shots_are_sound() {
    play_until(1000);
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_thousand_random_shots_are_sound() {
    play_until(100_000);
}
