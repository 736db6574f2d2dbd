//! The least gap between two moving shapes that don't touch.
//!
//! It is branch and bound in time. A few samples give a gap. The search for a touch then finds the first time at which the
//! shapes come closer than that, the two pieces that do are followed to their closest, and it goes on with the new gap.

use super::{Closest, Form, Mover, closest, first_touch};
use crate::Interrupt;
use crate::convex::{Outcome, Span, gap};
use crate::mesh::sweep_meshes;
use crate::tuning::{CLEARANCE_PRECISION, CLEARANCE_SAMPLES, GOLDEN_SECTIONS, MESH_TOUCH_GAP, TURN_AT_A_TIME};
use carom_geometry::Frame;

/// When two shapes are closest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passing {
    /// In seconds.
    pub time: f64,
    /// Their gap then.
    pub closest: Closest,
}

/// The least gap between the finite `from` and `until`, if it is under `limit`. No gap is less by more than
/// `CLEARANCE_PRECISION` of it. A search that finds a touch ends there.
pub fn least_gap(a: Mover, b: Mover, [from, until]: [f64; 2], limit: f64) -> Option<Passing> {
    let frame = |time: f64| Frame::from(a.motion.pose_at(time).relative(&b.motion.pose_at(time)));
    let gap_of = |best: &Option<Passing>| best.map_or(limit, |best| best.closest.gap.distance);
    let improve = |best: &mut Option<Passing>, time: f64| {
        let found = closest(a.geometry, b.geometry, &frame(time), gap_of(best));
        *best = found.map(|closest| Passing { time, closest }).or(*best);
    };
    let descend = |best: &mut Option<Passing>, step: f64| {
        let Some(Passing { time, closest: Closest { pieces: [i, j], .. } }) = *best else { return };
        let [own, other] =
            a.geometry.convex_with(b.geometry).unwrap_or_else(|| [a.geometry.piece(i), b.geometry.piece(j)]);
        improve(
            best,
            local_minimum(|time| gap(&own, &other.placed(&frame(time)), None).distance, time, step, [from, until]),
        );
    };

    let (mut best, step) = (None, (until - from) / CLEARANCE_SAMPLES as f64);
    (0..=CLEARANCE_SAMPLES).for_each(|sample| improve(&mut best, until.min(from + step * sample as f64)));
    descend(&mut best, step);
    let rounding = MESH_TOUCH_GAP * a.geometry.sphere().1.min(b.geometry.sphere().1);
    let (mut time, longest) = (from, TURN_AT_A_TIME / a.motion.spin.norm().max(b.motion.spin.norm()));
    while time < until && gap_of(&best) > 2.0 * rounding {
        let level = gap_of(&best) * (1.0 - CLEARANCE_PRECISION) - rounding;
        let span = Span { from: time, until: until.min(time + longest), level };
        let outcome = match (a.geometry.form(), b.geometry.form()) {
            (Form::Mesh(own), Form::Mesh(other)) => {
                sweep_meshes([own, other], [a.motion, b.motion], span, level + rounding)
                    .map_or(Outcome::Clear, |found| Outcome::Touch(found.time))
            }
            _ => first_touch(a, b, span, &Interrupt::default()),
        };
        time = match outcome {
            Outcome::Clear => span.until,
            Outcome::Unsure(later) => later,
            Outcome::Touch(later) => {
                improve(&mut best, later);
                descend(&mut best, CLEARANCE_PRECISION * step);
                later
            }
        }
        .max(time.next_up());
    }
    best
}

/// Where a function is least near `start`. Steps that begin at `step` double while it falls, and golden sections then
/// narrow the last two.
fn local_minimum(function: impl Fn(f64) -> f64, start: f64, step: f64, [from, until]: [f64; 2]) -> f64 {
    let (mut middle, mut least, mut ends) = (start, function(start), [start; 2]);
    for (side, mut step) in [(1, step), (0, -step)] {
        while middle == start || (middle > start) == (side == 1) {
            ends[side] = (middle + step).clamp(from, until);
            let value = function(ends[side]);
            if value >= least {
                break;
            }
            (ends[1 - side], middle, least, step) = (middle, ends[side], value, 2.0 * step);
        }
    }
    for _ in 0..GOLDEN_SECTIONS {
        let wider = usize::from(ends[1] - middle > middle - ends[0]);
        let probe = middle + 0.5 * (3.0 - 5.0_f64.sqrt()) * (ends[wider] - middle);
        match function(probe) {
            value if value < least => (ends[1 - wider], middle, least) = (middle, probe, value),
            _ => ends[wider] = probe,
        }
    }
    middle
}
