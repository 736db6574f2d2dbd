//! What a solve did at each joint: its forces, and whether it breaks or its motor stalls.

use crate::EventKind;
use crate::model::{JointProperties, Mechanism, Model};
use crate::state::{JointMemory, State};
use crate::tuning::joints::{BLOW_TIME, REACHED, STALLING_TIME};
use carom_solver::Reaction;

/// The share of its strength that a force and a torque of these sizes take.
fn strain(joint: &JointProperties, [force, torque]: [f64; 2]) -> f64 {
    let share = |load: f64, strength: Option<f64>| strength.map_or(0.0, |strength| load / strength);
    share(force, joint.options.break_force).max(share(torque, joint.options.break_torque))
}

/// The joint that is strained most, if that is past its strength.
fn weakest(strains: impl Iterator<Item = (u32, f64)>) -> Option<(u32, f64)> {
    strains.filter(|&(_, strain)| strain > 1.0).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The joint that an impact breaks first, and the share of the impact that it bears until then.
pub(crate) fn weakest_in_impact(model: &Model, mechanism: &Mechanism, reactions: &[Reaction]) -> Option<(u32, f64)> {
    let of = |(&index, it): (&u32, &Reaction)| {
        (index, strain(model.joint(index), [it.force, it.torque].map(|it| it.norm() / BLOW_TIME)))
    };
    weakest(mechanism.joints.iter().zip(reactions).map(of)).map(|(index, strain)| (index, 1.0 / strain))
}

/// Keeps the reactions of a substep of this length. The joint that they strain most breaks, if that is past its strength.
/// The others may then bear less, so only one does at a time.
pub(crate) fn keep_reactions(
    model: &Model,
    state: &mut State,
    mechanism: &Mechanism,
    reactions: &[Reaction],
    length: f64,
) {
    let now = state.time;
    let keep = |(&index, reaction): (&u32, &Reaction)| {
        let (joint, memory) = (model.joint(index), &mut state.joints[index as usize]);
        let &Reaction { force, torque, effort, rows, accelerations, .. } = reaction;
        let is_stopped = is_stopped(joint, memory, reaction, now);
        *memory = JointMemory { force, torque, effort, rows, accelerations, is_stopped, ..*memory };
        // What is beyond the last substep's load may be a blow, whose force is its impulse over a set time.
        let load =
            |(now, before): (f64, f64)| now.min(before) + (now - before).max(0.0) * (length / BLOW_TIME).min(1.0);
        let before = memory.borne.unwrap_or([f64::INFINITY; 2]);
        (index, strain(joint, [(force.norm(), before[0]), (torque.norm(), before[1])].map(load)))
    };
    let broken = weakest(mechanism.joints.iter().zip(reactions).map(keep));
    state.breaking.extend(broken.map(|(index, _)| index));
}

/// Whether a rigid motor is held by its own limit, or by more than any force of its own could move.
fn is_stopped(joint: &JointProperties, memory: &JointMemory, reaction: &Reaction, now: f64) -> bool {
    let Some(motor) = joint.options.motor.as_ref().filter(|motor| motor.is_rigid()) else { return false };
    let margin = REACHED * joint.allowances[1] / joint.scale();
    let way = match (&motor.position, &motor.velocity) {
        (Some(table), _) => Some(table.at(now)[0] - memory.position).filter(|lag| lag.abs() > 2.0 * margin),
        (None, table) => table.as_ref().map(|table| table.at(now)[0]),
    };
    let is_blocked = |([low, high], way): ([f64; 2], f64)| {
        way > 0.0 && memory.position > high - margin || way < 0.0 && memory.position < low + margin
    };
    joint.range().zip(way).is_some_and(is_blocked) || motor.max_force.is_none() && reaction.is_saturated
}

/// Notes the loads of a substep of this length that stands, and reports the motors that have newly stalled.
pub(crate) fn settle_joints(model: &Model, state: &mut State, mechanism: &Mechanism, length: f64) {
    for &index in &mechanism.joints {
        let memory = &mut state.joints[index as usize];
        let (force, had_stalled) = (memory.force.norm(), memory.stopped_for >= STALLING_TIME);
        let before = memory.borne.replace([force, memory.torque.norm()]).map_or(force, |[force, _]| force);
        memory.steadiness = if force > 2.0 * before { 2.0 * before / force } else { 1.0 };
        memory.stopped_for = if memory.is_stopped { memory.stopped_for + length } else { 0.0 };
        if memory.stopped_for >= STALLING_TIME && !had_stalled {
            state.report(model, model.joint(index).b(), EventKind::Stall { joint: model.joint_id(index) });
        }
    }
}
