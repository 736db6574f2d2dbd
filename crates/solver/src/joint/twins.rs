//! Rows that act along the same line: a joint's motor, armature, limit, friction and damping.
//!
//! They are as springs side by side, so the matrix needs only one row for all that are free. That makes a hinge two blocks
//! where it would be three or four, and the cost of a factor goes as the cube of that. With `cᵢ` their compliances and `eᵢ`
//! their errors, the one row has the compliance `c = 1 / Σ 1/cᵢ` and the error `Σ eᵢ c/cᵢ`. Each takes the portion `c/cᵢ`
//! of its step, and an offset that evens out their errors. The offsets add up to nothing, so they move no body.

use super::mechanism::Row;

/// A twin's part in the step of their one row.
#[derive(Clone, Copy, Default)]
pub(super) struct Split {
    pub portion: f64,
    pub offset: f64,
}

/// The places of the set bits.
#[inline(always)]
fn chosen(mut bits: u8) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// That of the twins which have a bit in `free`. There must be one.
#[inline]
pub(super) fn compliance(twins: &[Row], free: u8) -> f64 {
    1.0 / chosen(free).map(|twin| 1.0 / twins[twin].compliance).sum::<f64>()
}

/// Writes the split of each of those, and returns the error of their one row.
#[inline]
pub(super) fn split(twins: &[Row], free: u8, errors: &[f64], splits: &mut [Split]) -> f64 {
    let (whole, mut error) = (compliance(twins, free), 0.0);
    for own in chosen(free) {
        let portion = whole / twins[own].compliance;
        // As differences, since a rigid twin's error is all but the whole one, and its compliance is all but zero.
        let pull: f64 =
            chosen(free & !(1 << own)).map(|other| (errors[other] - errors[own]) / twins[other].compliance).sum();
        splits[own] = Split { portion, offset: portion * pull };
        error += portion * errors[own];
    }
    error
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_split_of_the_one_rows_step_satisfies_each_free_twin() {
        let twins = [1e-12, 5.0, 0.3, 40.0].map(|compliance| Row { compliance, ..Row::default() });
        let (errors, response, mut splits) = ([0.7, -2.0, 9.0, 0.1], 3.0, [Split::default(); 4]);
        for free in 1..16 {
            let step = -split(&twins, free, &errors, &mut splits) / (response + compliance(&twins, free));
            let steps = chosen(free).map(|twin| (twin, splits[twin].portion * step + splits[twin].offset));
            let moved = response * steps.clone().map(|(_, step)| step).sum::<f64>();
            assert!(
                steps.clone().all(|(twin, own)| (errors[twin] + moved + twins[twin].compliance * own).abs() < 1e-12)
            );
        }
    }
}
