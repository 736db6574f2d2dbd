//! Where the balls stand at the start of a game.

use crate::error::within;
use crate::{Ball, Error, Table};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const NUMBERS: [&str; 15] = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"];
/// In three-cushion, how far the cue ball starts to the side of the head spot, over the table's width.
const CAROM_OFFSET: f64 = 0.1825 / 1.42;

/// The opening position of a game. Each has a ball "cue" at negative x, and a ball "1" to break at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rack {
    /// "1" to "15" in a triangle: 1 on the foot spot, 8 in the middle, and a solid and a stripe at the corners.
    EightBall,
    /// "1" to "9" in a diamond: 1 on the foot spot and 9 in the middle.
    NineBall,
    /// The reds "1" to "15", row by row from the apex, and "yellow", "green", "brown", "blue", "pink" and "black".
    Snooker,
    /// The red "1" on the foot spot and the yellow "2" on the head spot.
    ThreeCushion,
    /// "1" to "10" in a triangle: 1 on the foot spot and 10 in the middle.
    TenBall,
}

impl Rack {
    /// In metres: the largest gap in a well-made rack.
    pub const USUAL_GAP: f64 = 5e-5;
}

impl Table {
    /// The balls of a rack, the cue ball first and the others in order of value. Neighbours are a random distance
    /// apart of at most `gap` metres, so 0 is a frozen rack. The gaps, and the order of a pool rack, follow from `seed`.
    pub fn rack(&self, rack: Rack, gap: f64, seed: u64) -> Result<Vec<Ball>, Error> {
        self.check()?;
        within("rack_gap", gap, 0.0..=0.01)?;
        let (mut random, quarter) = (Pcg64::seed_from_u64(seed), 0.25 * self.length);
        let mut balls = Vec::with_capacity(22);
        balls.push(Ball::new("cue", [-quarter, 0.0]));
        let (rows, apex, places): (&[usize], _, _) = match rack {
            Rack::EightBall => (&[1, 2, 3, 4, 5], quarter, eight_ball_places(&mut random)),
            Rack::NineBall => (&[1, 2, 3, 2, 1], quarter, nine_ball_places(&mut random)),
            Rack::TenBall => (&[1, 2, 3, 4], quarter, ten_ball_places(&mut random)),
            // The apex red is as near to the pink as it can be without touching.
            Rack::Snooker => (&[1, 2, 3, 4, 5], quarter + 2.0 * self.ball_radius + gap + 0.001, (0..15).collect()),
            Rack::ThreeCushion => {
                let spots =
                    [("cue", [-quarter, -CAROM_OFFSET * self.width]), ("1", [quarter, 0.0]), ("2", [-quarter, 0.0])];
                return Ok(spots.map(|(name, spot)| Ball::new(name, spot)).into());
            }
        };
        let spots = self.lattice(rows, apex, gap, &mut random);
        balls.extend(NUMBERS.iter().zip(places).map(|(name, place)| Ball::new(name, spots[place])));
        if rack == Rack::Snooker {
            let mut colours = self.colour_spots();
            // A short table has no room for the reds before the black's spot.
            colours[5].1[0] = colours[5].1[0].max(spots[14][0] + 2.0 * self.ball_radius + gap);
            let [baulk, yellow] = colours[0].1;
            balls[0].location = [baulk, 0.5 * yellow];
            balls.extend(colours.map(|(name, spot)| Ball::new(name, spot)));
        }
        Ok(balls)
    }

    /// The places in these rows, from the apex back. They are `gap / 2` too far apart, and each strays by up to
    /// `gap / 4`, so every gap is from 0 to `gap`.
    fn lattice(&self, rows: &[usize], apex: f64, gap: f64, random: &mut Pcg64) -> Vec<[f64; 2]> {
        let pitch = 2.0 * self.ball_radius + 0.5 * gap;
        let places = rows.iter().enumerate().flat_map(|(row, &count)| (0..count).map(move |place| (row, count, place)));
        let spot = |(row, count, place): (usize, usize, usize)| {
            let [x, y] = in_unit_disc(random).map(|share| 0.25 * gap * share);
            let across = place as f64 - 0.5 * (count - 1) as f64;
            [apex + row as f64 * pitch * 0.75f64.sqrt() + x, across * pitch + y]
        };
        places.map(spot).collect()
    }
}

fn in_unit_disc(random: &mut Pcg64) -> [f64; 2] {
    loop {
        let [x, y]: [f64; 2] = std::array::from_fn(|_| random.random_range(-1.0..1.0));
        if x * x + y * y <= 1.0 {
            return [x, y];
        }
    }
}

/// The place in the lattice of each ball, by its number.
fn eight_ball_places(random: &mut Pcg64) -> Vec<usize> {
    let (mut corners, mut free) = ([10, 14], [1, 2, 3, 5, 6, 7, 8, 9, 11, 12, 13]);
    corners.shuffle(random);
    free.shuffle(random);
    let mut places = [&[0, corners[0]], &free[..5], &[4, corners[1]], &free[5..]].concat();
    places[1..7].shuffle(random);
    places[8..].shuffle(random);
    places
}

fn nine_ball_places(random: &mut Pcg64) -> Vec<usize> {
    let mut places = vec![0, 1, 2, 3, 5, 6, 7, 8, 4];
    places[1..8].shuffle(random);
    places
}

fn ten_ball_places(random: &mut Pcg64) -> Vec<usize> {
    let mut places = vec![0, 1, 2, 3, 5, 6, 7, 8, 9, 4];
    places[1..9].shuffle(random);
    places
}
