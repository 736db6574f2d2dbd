//! Times that can be compared on a machine whose speed drifts.

use std::hint::black_box;
use std::time::Instant;

/// One side of a comparison: it does its work once, and says how many seconds that took.
pub type Contender<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// What `work` gives, and how many seconds it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = black_box(work());
    (result, start.elapsed().as_secs_f64())
}

/// The CPU seconds that `work` took on all of this process's threads, which other programs hardly change.
pub fn cpu_timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = cpu_time::ProcessTime::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// A contender whose time is the mean of `work` over the cases.
pub fn mean_over<'a, C, T>(cases: &'a [C], mut work: impl FnMut(&C) -> T + 'a) -> Contender<'a> {
    Box::new(move || timed(|| cases.iter().for_each(|case| drop(black_box(work(case))))).1 / cases.len() as f64)
}

/// Each contender's seconds in each round. They take turns, so that a slow spell falls on all of them alike.
pub fn in_turns<const N: usize>(rounds: u32, mut contenders: [Contender; N]) -> [Vec<f64>; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            samples.push(contender());
        }
    }
    samples
}

/// Each contender's median seconds.
pub fn alternate<const N: usize>(rounds: u32, contenders: [Contender; N]) -> [f64; N] {
    in_turns(rounds, contenders).map(median)
}

/// The median of the rounds' ratios. Where two sides are close, it is far steadier than the ratio of their medians.
pub fn ratio(above: &[f64], below: &[f64]) -> f64 {
    median(above.iter().zip(below).map(|(above, below)| above / below).collect())
}

/// The middle value, or the mean of the middle two. It is NaN for no values.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => f64::NAN,
        count => 0.5 * (values[(count - 1) / 2] + values[count / 2]),
    }
}

/// Runs `work` with rayon limited to this many threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> anyhow::Result<T> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[test]
    fn contenders_take_turns_and_get_their_own_medians() {
        let clock = Cell::new(0.0);
        let tick = || Box::new(|| clock.replace(clock.get() + 1.0)) as Contender;
        assert_eq!(alternate(4, [tick(), tick()]), [3.0, 4.0]);
    }
}
