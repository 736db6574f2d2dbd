//! Ending a substep at the instant when something happens to a joint.

use crate::model::{JointProperties, Mechanism};
use crate::state::{JointMemory, View};
use crate::tuning::joints::{CORNER_SLACK, REACHED, SHORT_OF_LIMIT};

/// The time by which a substep must end, and whether a joint's speed then jumps: at a limit, or at a timetable's corner.
/// Only if `is_exact` are limits looked for, since a substep also stops a joint at one, a little late.
pub(crate) fn next_stop(view: View, mechanism: &Mechanism, is_exact: bool) -> (f64, bool) {
    let (now, mut corner, mut strike) = (view.state.time, f64::INFINITY, f64::INFINITY);
    for (&index, rows) in mechanism.joints.iter().zip(mechanism.plan.joints()) {
        let joint = view.model.joint(index);
        if let Some(motor) = &joint.options.motor {
            let next = if motor.is_sudden() && motor.position.is_some() { &mut strike } else { &mut corner };
            *next = next.min(motor.next_corner(now));
        }
        if is_exact && (rows.cone || joint.range().is_some_and(|[low, high]| low < high)) {
            strike =
                strike.min((now + time_to_limit(view, joint, &view.state.joints[index as usize])).max(now.next_up()));
        }
    }
    (corner.min(strike), strike <= corner + CORNER_SLACK)
}

/// The seconds until a joint is just short of a limit, if it goes on as it has been going and is then fast enough to bounce.
fn time_to_limit(view: View, joint: &JointProperties, memory: &JointMemory) -> f64 {
    let ((placement, twists), [acceleration, swinging]) = (view.joint_instant(joint), memory.accelerations);
    let time = |gap: f64, rate: f64, acceleration: f64| {
        let [gap, rate, acceleration] = [gap, rate, acceleration].map(|each| each * joint.scale());
        let way = gap - SHORT_OF_LIMIT * joint.allowance(false);
        let arrival = (rate * rate + 2.0 * acceleration * way).sqrt();
        let strikes = gap > REACHED * joint.allowance(false)
            && rate + arrival > 0.0
            && arrival > view.model.settings.bounce_threshold;
        if strikes && gap.is_finite() { 2.0 * way / (rate + arrival) } else { f64::INFINITY }
    };
    let by_position = joint.range().map_or(f64::INFINITY, |[low, high]| {
        let position = placement.position(joint.solved_kind(), memory.position);
        let rate = position.rate(&twists);
        time(high - position.value, rate, acceleration).min(time(position.value - low, -rate, -acceleration))
    });
    let by_swing = |cone: f64| time(cone - placement.swing().value, placement.swing().rate(&twists), swinging);
    by_position.min(joint.options.cone.map_or(f64::INFINITY, by_swing))
}
