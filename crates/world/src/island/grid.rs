//! The instants at which an island's substeps end.
//!
//! They end on multiples of their own length, so that islands that are about to merge are usually in step already. But a
//! controller that changes a motor cuts the substep, and the rest of it was solved in vain. So an island expects the next
//! change after as long again as the last took to come, and divides the time until then evenly.

use crate::tuning::joints::{CORNER_SLACK, SHORTEST_TICK};
use crate::tuning::substeps::{SHORTEST_SHARE, STRETCH};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Grid {
    /// When a motor was last changed.
    last_tick: f64,
    /// Just after the next change is expected, so that rounding can't begin a substep before it.
    next_tick: f64,
}

impl Grid {
    /// Counts a change of a motor.
    pub fn tick(&mut self, now: f64) {
        if now - self.last_tick >= SHORTEST_TICK {
            (self.last_tick, self.next_tick) = (now, 2.0 * now - self.last_tick + CORNER_SLACK);
        }
    }

    /// The end of a substep that starts `now`, and is to have about this length.
    pub fn end(&self, now: f64, length: f64) -> f64 {
        let left = self.next_tick - now;
        let end = if left > 2.0 * CORNER_SLACK {
            now + left / (left / length - STRETCH).ceil().max(1.0)
        } else {
            ((now / length + SHORTEST_SHARE).floor() + 1.0) * length
        };
        end.max(now.next_up())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn substeps_divide_a_controllers_period_and_then_go_back_to_their_own_multiples() {
        let mut grid = Grid::default();
        [0.09, 0.1, 0.1].into_iter().for_each(|now| grid.tick(now));
        let ends = std::iter::successors(Some(0.1), |&now| Some(grid.end(now, 0.008))).skip(1);
        assert!(ends.zip([0.105, 0.11, 0.12, 0.128]).all(|(end, wanted)| (end - wanted).abs() <= 2.0 * CORNER_SLACK));
    }
}
