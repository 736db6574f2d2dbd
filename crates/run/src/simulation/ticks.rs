//! The instants that a run steps to.

/// Evenly spaced instants from time 0. Each is computed afresh, so that no rounding adds up.
pub(super) struct Ticks {
    count: f64,
    /// An instant is `count * period / rate`. One of the two is 1, so that it is rounded once.
    period: f64,
    rate: f64,
}

impl Ticks {
    pub const NEVER: Self = Self { count: 1.0, period: f64::INFINITY, rate: 1.0 };

    /// The first is after `start`.
    pub fn every(period: f64, start: f64) -> Self {
        Self::starting(period, 1.0, start.next_up())
    }

    /// The first is at `start` or after it.
    pub fn at_rate(rate: f64, start: f64) -> Self {
        Self::starting(1.0, rate, start)
    }

    fn starting(period: f64, rate: f64, start: f64) -> Self {
        let mut ticks = Self { count: ((start * rate / period).floor() - 1.0).max(0.0), period, rate };
        while ticks.take_up_to(start.next_down()).is_some() {}
        ticks
    }

    pub fn next(&self) -> f64 {
        self.count * self.period / self.rate
    }

    /// Takes the next one, unless it is after `time`.
    pub fn take_up_to(&mut self, time: f64) -> Option<f64> {
        Some(self.next()).filter(|&next| next <= time).inspect(|_| self.count += 1.0)
    }
}
