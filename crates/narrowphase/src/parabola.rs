//! The first root of a parabola. Every search for a time of impact bounds a gap from below by one, and steps to
//! its root.

/// For how long `room + rate h + curve h²` stays positive, given that `room` is.
///
/// The answer is exact for coefficients that are a few roundings from these, since neither form cancels.
#[inline(always)]
pub(crate) fn positive_for(room: f64, rate: f64, curve: f64) -> f64 {
    let half = 0.5 * rate;
    match half * half - curve * room {
        square if square >= 0.0 && half < 0.0 => room / (square.sqrt() - half),
        square if curve < 0.0 => (half + square.sqrt()) / -curve,
        _ => f64::INFINITY,
    }
}
