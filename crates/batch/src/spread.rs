//! The values that `--vary` gives a key.

use carom_io::{Result, limits, quoted, refuse};
use carom_scene::{Data, Sort, Value};
use std::f64::consts::TAU;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Spread {
    Numbers(Vec<f64>),
    Words(Vec<String>),
    Grid {
        first: f64,
        last: f64,
        count: u64,
    },
    Uniform {
        low: f64,
        high: f64,
    },
    Normal {
        mean: f64,
        deviation: f64,
    },
    /// Drawn evenly over all rotations.
    Rotations,
}

fn number(text: &str) -> Result<f64> {
    Value::from(Data::Typed(text.trim().into())).number()
}

/// Two numbers that are spread evenly from 0 up to 1, from 128 random bits.
fn shares(bits: u128) -> [f64; 2] {
    [bits as u64, (bits >> 64) as u64].map(|half| (half >> 11) as f64 / (1u64 << 53) as f64)
}

/// A unit quaternion that is spread evenly over all rotations, by Shoemake's method. On the unit sphere in four
/// dimensions, the squared length of one pair of coordinates is uniform, and so is the angle of each pair.
fn rotation(bits: u128) -> [f64; 4] {
    let [split, _] = shares(carom_io::digest(&bits.to_le_bytes()));
    let [(x, y), (z, w)] = shares(bits).map(|share| libm::sincos(TAU * share));
    let (first, second) = ((1.0 - split).sqrt(), split.sqrt());
    [first * x, first * y, second * z, second * w]
}

impl Spread {
    pub fn parse(text: &str, sort: Sort) -> Result<Self> {
        let text = text.trim();
        match sort {
            Sort::Rotation if text.eq_ignore_ascii_case("random") => Ok(Self::Rotations),
            Sort::Rotation => {
                refuse!("this holds several values; draw it with \"random\", vary rotation.degrees, or use a case file")
            }
            Sort::Several | Sort::Number | Sort::Whole if text.eq_ignore_ascii_case("random") => {
                refuse!("\"random\" draws a whole rotation; draw each number with uniform(low,high) or normal(mean,sd)")
            }
            Sort::Several => {
                refuse!("this holds several values; vary one of them, as in position.x, or use a case file")
            }
            Sort::Flag | Sort::Word | Sort::Text => {
                Ok(Self::Words(text.split(',').map(|word| word.trim().into()).collect()))
            }
            Sort::Number | Sort::Whole if text.contains('(') => Self::distribution(text),
            Sort::Number | Sort::Whole if text.contains(':') => Self::grid(text),
            Sort::Number | Sort::Whole => text.split(',').map(number).collect::<Result<_>>().map(Self::Numbers),
        }
    }

    fn distribution(text: &str) -> Result<Self> {
        let call = text.strip_suffix(')').and_then(|call| call.split_once('('));
        let parts = call.and_then(|(name, both)| Some((name.trim().to_lowercase(), both.split_once(',')?)));
        let Some((name, (first, second))) = parts.filter(|(name, _)| name == "uniform" || name == "normal") else {
            refuse!("{} is neither uniform(low,high) nor normal(mean,sd)", quoted(text))
        };
        match (name.as_str(), number(first)?, number(second)?) {
            ("uniform", low, high) if low > high => refuse!("uniform(low,high) needs the lower number first"),
            ("uniform", low, high) => Ok(Self::Uniform { low, high }),
            (_, _, ..0.0) => refuse!("normal(mean,sd) needs an sd of 0 or more"),
            (_, mean, deviation) => Ok(Self::Normal { mean, deviation }),
        }
    }

    fn grid(text: &str) -> Result<Self> {
        let [first, last, count] = text.split(':').collect::<Vec<_>>()[..] else {
            refuse!("{} is not a grid, which is first:last:count", quoted(text))
        };
        let (first, last, count) = (number(first)?, number(last)?, number(count)?);
        if count < 1.0 || count.fract() != 0.0 {
            refuse!("a grid is first:last:count, and its count must be a whole number from 1, not {count}");
        }
        limits::CASES.check(count as u64)?;
        Ok(Self::Grid { first, last, count: count as u64 })
    }

    /// How many values it multiplies the cases by.
    pub fn len(&self) -> u64 {
        match self {
            Self::Numbers(numbers) => numbers.len() as u64,
            Self::Words(words) => words.len() as u64,
            Self::Grid { count, .. } => *count,
            Self::Uniform { .. } | Self::Normal { .. } | Self::Rotations => 1,
        }
    }

    /// The value at `place`, or else the one that `noise`, 128 random bits, draws.
    pub fn value(&self, place: u64, sort: Sort, noise: impl Fn() -> u128) -> Data<'_> {
        let whole = |rounding: fn(f64) -> f64, x: f64| if sort == Sort::Whole { rounding(x) } else { x };
        Data::Number(match *self {
            Self::Words(ref words) => return Data::Typed(words[place as usize].as_str().into()),
            // As text, it is written in its row just as `--set` or a case file takes it.
            Self::Rotations => return Data::Typed(serde_json::json!(rotation(noise())).to_string().into()),
            Self::Numbers(ref numbers) => numbers[place as usize],
            Self::Grid { first, .. } if place == 0 => first,
            Self::Grid { last, count, .. } if place == count - 1 => last,
            // In this order of operations, a grid between whole numbers has the nearest f64 to each value.
            Self::Grid { first, last, count } => {
                (first * (count - 1 - place) as f64 + last * place as f64) / (count - 1) as f64
            }
            Self::Uniform { low, high } => whole(f64::floor, (low + (high - low) * shares(noise())[0]).min(high)),
            // Box and Muller's method, on `libm` so that every machine of a cluster draws the same bits.
            Self::Normal { mean, deviation } => {
                let [radial, angular] = shares(noise());
                whole(f64::round, mean + deviation * (-2.0 * libm::log(1.0 - radial)).sqrt() * libm::cos(TAU * angular))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str, count: u64) -> Vec<f64> {
        let spread = Spread::parse(text, Sort::Number).unwrap();
        let value = |n: u64| Value::from(spread.value(n, Sort::Number, || carom_io::digest(&n.to_le_bytes()))).number();
        (0..count).map(|n| value(n).unwrap()).collect()
    }

    #[test]
    fn a_grid_has_the_numbers_that_one_would_type() {
        assert_eq!(values("0:1:11", 11), [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]);
    }

    #[test]
    fn draws_have_the_moments_of_their_distributions() {
        for (text, mean, variance, kurtosis) in [("uniform(1,4)", 2.5, 0.75, 1.8), ("Normal( -1, 2 )", -1.0, 4.0, 3.0)]
        {
            let draws = values(text, 200_000);
            let moment = |power| draws.iter().map(|x| (x - mean).powi(power)).sum::<f64>() / draws.len() as f64;
            assert!(moment(1).abs() < 0.02 && (moment(2) / variance - 1.0).abs() < 0.02, "{text}");
            assert!((moment(4) / (variance * variance) - kurtosis).abs() < 0.1, "{text}");
        }
    }

    #[test]
    fn random_rotations_favour_no_direction_and_no_angle() {
        let draw = |n: u32| carom_scene::unit_quaternion(rotation(carom_io::digest(&n.to_le_bytes()))).unwrap();
        let draws: Vec<_> = (0..40_000).map(draw).collect();
        let share = |holds: &dyn Fn(&carom::Quat) -> bool| draws.iter().filter(|it| holds(it)).count() as f64 / 4e4;
        // Each entry of the matrix is uniform from -1 to 1, and the angle is below t with the odds (t - sin t) / pi.
        for entry in 0..9 {
            assert!((share(&|turn| turn.to_rotation_matrix().matrix()[entry] > 0.5) - 0.25).abs() < 0.01, "{entry}");
        }
        for angle in [1.0, 2.0, 3.0] {
            assert!((share(&|turn| turn.angle() < angle) - 2.0 * (angle - angle.sin()) / TAU).abs() < 0.01, "{angle}");
        }
    }

    #[test]
    fn a_spread_that_means_nothing_is_refused() {
        for text in
            ["", "1,,2", "1:2", "0:1:0.1", "0:1:0", "0:1:1e20", "uniform(2,1)", "normal(0,-1)", "gauss(0,1)", "nan"]
        {
            assert!(Spread::parse(text, Sort::Number).is_err(), "{text}");
        }
    }
}
