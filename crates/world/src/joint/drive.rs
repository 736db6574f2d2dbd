//! What a motor asks of one solve.

use super::{JointSolve, Occasion};
use crate::model::{JointProperties, Mechanism};
use crate::state::View;
use crate::tuning::joints::{BLOW_TIME, CATCHING_UP, REACHED, STRONGEST};
use crate::{Motor, Pose, Timetable};
use carom_solver::{Drive, Placement, Twist};

/// A mechanism at the start of a solve.
pub(super) struct Reach<'a> {
    pub view: View<'a>,
    pub mechanism: &'a Mechanism,
    /// Of each link's centre.
    pub poses: &'a [Pose],
    pub solve: &'a JointSolve,
}

impl JointSolve {
    /// The force, in newtons, of what has no greatest force of its own and aims at this speed. It is far more than any
    /// motion needs, and is reached only against what won't yield.
    pub(super) fn strongest(&self, speed: f64) -> f64 {
        self.mass * (STRONGEST[0] + STRONGEST[1] * self.speed.max(speed))
    }
}

impl Reach<'_> {
    pub fn drive(&self, place: usize, joint: &JointProperties, motor: &Motor, placement: &Placement) -> Drive {
        let (now, index) = (self.view.state.time, self.mechanism.joints[place]);
        let length = if let Occasion::Substep(ends) = self.solve.occasion { ends - now } else { 0.0 };
        let position = placement.position(joint.solved_kind(), self.view.state.joints[index as usize].position).value;
        // No timetable has a corner within a substep.
        let read = |table: &Option<Timetable>, share: f64| {
            table.as_ref().map(|table| table.at(now)).map(|[value, rate]| value + rate * share * length)
        };
        if !motor.is_rigid() {
            let (stiffness, damping) = (motor.stiffness.unwrap_or(0.0), motor.damping.unwrap_or(0.0));
            let force = read(&motor.force, 0.5).unwrap_or(0.0)
                + stiffness * (read(&motor.position, 0.5).unwrap_or(joint.start) - position)
                + damping * read(&motor.velocity, 0.5).unwrap_or(0.0);
            return Drive::Spring { force, stiffness, damping, most: motor.max_force.unwrap_or(f64::INFINITY) };
        }

        let [mut travel, mut speed] = match motor.position.as_ref().map(|table| table.at(now)) {
            Some([target, rate]) => {
                let fastest = read(&motor.velocity, 0.5).map(f64::abs).filter(|&speed| speed > 0.0);
                let braking =
                    || motor.max_force.map_or(f64::INFINITY, |force| force / self.inertia(place, joint, placement));
                let is_there = (target - position).abs() * joint.scale() <= REACHED * joint.allowance(false);
                let [closed, closing] = catch_up(
                    (target - position).abs(),
                    length,
                    fastest,
                    if is_there { f64::INFINITY } else { braking() },
                );
                [rate * length + closed.copysign(target - position), rate + closing.copysign(target - position)]
            }
            None => [read(&motor.velocity, 0.5).unwrap_or(0.0) * length, read(&motor.velocity, 1.0).unwrap_or(0.0)],
        };
        // One that nothing could stop doesn't fight its own limits.
        if let Some([low, high]) = joint.range().filter(|_| motor.max_force.is_none()) {
            let margin = REACHED * joint.allowance(self.solve.in_pile) / joint.scale();
            let room = if speed < 0.0 { position + travel - low } else { high - position - travel };
            (travel, speed) = (
                travel.max((low - position).min(0.0)).min((high - position).max(0.0)),
                if room > margin { speed } else { 0.0 },
            );
        }
        let unbounded = || self.solve.strongest(speed.abs() * joint.scale()) * joint.scale();
        let most = match self.solve.occasion {
            Occasion::Substep(_) => motor.max_force.unwrap_or_else(unbounded),
            _ => motor.max_force.map_or_else(|| unbounded() * BLOW_TIME, |_| 0.0),
        };
        Drive::Rigid { travel, speed, most }
    }

    /// The inertia that a joint's motor moves, if the other joints hold still: that of the links beyond it.
    fn inertia(&self, place: usize, joint: &JointProperties, placement: &Placement) -> f64 {
        let (plan, links) = (&self.mechanism.plan, &self.mechanism.links);
        let mut is_beyond = vec![plan.tree().iter().all(|&(other, _)| other as usize != place); links.len()];
        for &(other, side) in plan.tree() {
            let ends = plan.joints()[other as usize].links.map(|link| link as usize);
            is_beyond[ends[side]] |= other as usize == place || is_beyond[ends[1 - side]];
        }
        let second = &self.poses[plan.joints()[place].links[1] as usize];
        let (anchor, axis) = (second.position + placement.arms[1], placement.axis(0));
        let inertia = |((link, pose), _): ((&Option<u32>, &Pose), bool)| {
            let properties = self.view.model.body((*link)?);
            let turning = Twist { velocity: axis.cross(&(pose.position - anchor)), spin: axis };
            let moment = || 2.0 * properties.kinetic_energy(&pose.rotation, &turning);
            Some(if joint.turns() && properties.mass > 0.0 { moment() } else { properties.mass })
        };
        joint.options.armature
            + links.iter().zip(self.poses).zip(is_beyond).filter(|it| it.1).filter_map(inertia).sum::<f64>()
    }
}

/// How much of its `lag` a motor makes up in `length` seconds, and how fast it is catching up then. It goes no faster than
/// it could stop from with half of its `braking` acceleration, so that it doesn't overshoot.
fn catch_up(lag: f64, length: f64, fastest: Option<f64>, braking: f64) -> [f64; 2] {
    let fastest = fastest.unwrap_or(f64::INFINITY);
    let mut left = (lag * (1.0 - CATCHING_UP * length)).max(0.0);
    if length > 0.0 {
        left = left.max(lag - fastest * length).max((lag.sqrt() - 0.5 * braking.sqrt() * length).max(0.0).powi(2));
    }
    [lag - left, if left > 0.0 { (CATCHING_UP * left).min(fastest).min((braking * left).sqrt()) } else { 0.0 }]
}
