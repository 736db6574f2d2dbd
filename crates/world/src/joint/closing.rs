//! Keeping joints closed between the two ends of a substep.
//!
//! The solver closes them at the ends. In between, each link goes along a parabola at a steady spin, so its anchors stray
//! by the square of the substep. Bowing each link's path to meet its parent's half way leaves only the cube. What is left
//! then, as in a loop, asks for a shorter substep.

use crate::model::{JointProperties, Mechanism, Model};
use crate::state::{JointMemory, State};
use crate::tuning::joints::{ANGLE_OPENING, BOWED_FROM, CUBIC_STRAY, KEPT_OPENING, LONGEST_TURN, ROOM_TO_GROW, TORN};
use crate::{JointKind, Pose, Vec3};
use carom_solver::Placement;

/// The shift of its second body that would close a joint, and how far it is open or past its limits, in metres and in
/// radians. Its position is taken to be the nearest to `near`.
#[inline]
pub(crate) fn opening(joint: &JointProperties, placement: &Placement, near: f64) -> (Vec3, [f64; 2]) {
    let (mut gap, mut angle) = placement.opening(joint.solved_kind());
    if let Some([low, high]) = joint.range() {
        let position = placement.position(joint.solved_kind(), near).value;
        let excess = position - position.max(low).min(high);
        match joint.kind {
            JointKind::Slider => gap += placement.axis(0) * excess,
            JointKind::Distance => gap += placement.gap * (excess / position.max(f64::MIN_POSITIVE)),
            _ => angle = angle.max(excess.abs()),
        }
    }
    joint.options.cone.into_iter().for_each(|cone| angle = angle.max(placement.swing().value - cone));
    (-gap, [gap.norm(), angle])
}

/// The check of one substep, with its working memory.
#[derive(Default)]
pub(crate) struct Closing {
    /// By link: its pose half way, and how far its path is bowed there.
    poses: Vec<Pose>,
    bows: Vec<Vec3>,
}

impl JointProperties {
    /// How far it is let open, in metres and in radians.
    #[inline]
    fn allowed(&self, in_pile: bool) -> [f64; 2] {
        let allowance = self.allowance(in_pile);
        [allowance, (KEPT_OPENING * ANGLE_OPENING).max(allowance / (0.5 * self.length))]
    }
}

impl Closing {
    fn place(&mut self, model: &Model, state: &State, mechanism: &Mechanism, time: f64) {
        self.poses.clear();
        self.poses.extend(mechanism.links.iter().map(|&link| state.view(model).link_pose(link, time)));
    }

    #[inline]
    fn placement(&self, joint: &JointProperties, links: [u32; 2]) -> Placement {
        joint.placement(links.map(|link| &self.poses[link as usize]))
    }

    /// Notes how the joints are at the start of a substep. One that kinematic bodies are pulling apart is torn: it goes on
    /// the list of those that break.
    pub fn begin(&mut self, model: &Model, state: &mut State, mechanism: &Mechanism, in_pile: bool) {
        self.place(model, state, mechanism, state.time);
        let (is_hauled, mut worst) = (state.view(model).is_hauled(mechanism), (TORN, None));
        for (&index, rows) in mechanism.joints.iter().zip(mechanism.plan.joints()) {
            let (joint, memory) = (model.joint(index), &mut state.joints[index as usize]);
            let (before, allowed) = (memory.opening, joint.allowed(in_pile));
            let placement = self.placement(joint, rows.links);
            memory.position = placement.position(joint.solved_kind(), memory.position).value;
            (_, memory.opening) = opening(joint, &placement, memory.position);
            for part in (0..2).filter(|_| is_hauled && memory.borne.is_some()) {
                let grows = memory.opening[part] - before[part] > 0.1 * ROOM_TO_GROW * allowed[part];
                if grows && memory.opening[part] > worst.0 * allowed[part] {
                    worst = (memory.opening[part] / allowed[part], Some(index));
                }
            }
        }
        state.breaking.extend(worst.1);
    }

    /// Bows the links' paths where that is needed. Returns the most that a joint then opens, over what it may.
    pub fn check(
        &mut self,
        model: &Model,
        state: &mut State,
        mechanism: &Mechanism,
        length: f64,
        in_pile: bool,
    ) -> f64 {
        self.place(model, state, mechanism, state.time + 0.5 * length);
        let share = self.widest(model, state, mechanism, length, in_pile);
        if share <= BOWED_FROM {
            return share;
        }
        self.bows.clear();
        self.bows.resize(self.poses.len(), Vec3::zeros());
        for &(place, side) in mechanism.plan.tree() {
            let (index, links) = (mechanism.joints[place as usize], mechanism.plan.joints()[place as usize].links);
            let (joint, link) = (model.joint(index), links[side] as usize);
            let Some(body) = mechanism.links[link].filter(|&body| state.body(body).trajectory.is_solved()) else {
                continue;
            };
            // A joint that is free along some way passes on its parent's bow there too.
            self.bows[link] = self.bows[links[1 - side] as usize];
            self.poses[link].position += self.bows[link];
            let memory = &state.joints[index as usize];
            let (shift, ..) = opening(joint, &self.placement(joint, links), memory.position);
            let shift = if memory.opening[0] > joint.allowance(in_pile) {
                Vec3::zeros()
            } else if side == 1 {
                shift
            } else {
                -shift
            };
            let free = model.body(body).inverse_mass.map(|inverse| f64::from(inverse > 0.0));
            let bow = (self.bows[link] + shift).component_mul(&free);
            self.poses[link].position += bow - std::mem::replace(&mut self.bows[link], bow);
            let motion = &mut state.body_mut(body).trajectory.motion;
            motion.velocity += bow * (4.0 / length);
            motion.acceleration -= bow * (8.0 / (length * length));
        }
        self.widest(model, state, mechanism, length, in_pile)
    }

    fn widest(&self, model: &Model, state: &State, mechanism: &Mechanism, length: f64, in_pile: bool) -> f64 {
        let mut widest = 0.0_f64;
        for (&index, rows) in mechanism.joints.iter().zip(mechanism.plan.joints()) {
            let (joint, &JointMemory { position, opening: first, .. }) =
                (model.joint(index), &state.joints[index as usize]);
            let placement = self.placement(joint, rows.links);
            let (_, [mut gap, angle]) = opening(joint, &placement, position);
            let turns = joint
                .bodies
                .map(|link| link.map_or(Vec3::zeros(), |body| state.body(body).trajectory.motion.spin * length));
            let cubes = [0, 1].map(|side| turns[side].cross(&placement.arms[side]) * turns[side].norm_squared());
            gap += CUBIC_STRAY * (cubes[1] - cubes[0]).norm();
            for ((found, first), allowed) in [gap, angle].into_iter().zip(first).zip(joint.allowed(in_pile)) {
                // What was open at the start is no fault of this substep.
                widest = widest.max(found / allowed).min(widest.max((found - first) / (ROOM_TO_GROW * allowed)));
            }
            widest = widest.max((turns[1] - turns[0]).norm_squared() / LONGEST_TURN.powi(2));
        }
        widest
    }
}
