//! Joints in a solve: what the solver is told of them, and what is made of its answer.
//!
//! A mechanism's bodies never leave their island, and its joints are solved with the contacts, in substeps and in impacts.

mod closing;
mod drive;
mod inertia;
mod limits;
mod reactions;

pub(crate) use closing::{Closing, opening};
pub(crate) use inertia::add_inertia;
pub(crate) use limits::next_stop;
pub(crate) use reactions::{keep_reactions, settle_joints, weakest_in_impact};

use crate::model::{JointProperties, Mechanism};
use crate::state::{JointMemory, View};
use crate::tuning::joints::{KEPT_OPENING, LOOP_STIFFNESS, SLOP};
use crate::{Pose, Timetable};
use carom_solver::{Drive, Joint, Solver, SolverBody};
use drive::Reach;
use std::sync::Arc;

/// What a solve of joints is for.
#[derive(Clone, Copy)]
pub(crate) enum Occasion {
    /// A substep that ends at this time.
    Substep(f64),
    Impact,
    /// Bending paths that end at this time.
    Repair(f64),
}

/// What the joints of one solve have in common.
#[derive(Clone, Copy)]
pub(crate) struct JointSolve {
    pub occasion: Occasion,
    /// Whether they are in a pile, and so may open further.
    pub in_pile: bool,
    /// That of all the bodies that the solve moves, in kg, and the greatest speed among them, in m/s.
    pub mass: f64,
    pub speed: f64,
}

impl JointSolve {
    /// For the bodies that a solver has.
    pub fn new(occasion: Occasion, in_pile: bool, bodies: &[SolverBody]) -> Self {
        let masses = bodies.iter().map(|body| body.inverse_mass.max()).filter(|&inverse| inverse > 0.0);
        let speed = bodies.iter().map(|body| body.twist.velocity.amax()).fold(0.0, f64::max);
        Self { occasion, in_pile, mass: masses.map(f64::recip).sum(), speed }
    }

    /// Gives the solver a mechanism, whose links have these `numbers` there.
    pub fn add(
        &self,
        view: View,
        solver: &mut Solver,
        mechanism: &Arc<Mechanism>,
        numbers: &[u32],
        poses: &mut Vec<Pose>,
    ) {
        let time = if let Occasion::Repair(ends) = self.occasion { ends } else { view.state.time };
        poses.clear();
        poses.extend(mechanism.links.iter().map(|&link| view.link_pose(link, time)));
        let reach = Reach { view, mechanism, poses, solve: self };
        let joints = mechanism.joints.iter().enumerate().map(|(place, &index)| {
            self.describe(&reach, place, view.model.joint(index), &view.state.joints[index as usize])
        });
        solver.add_mechanism(&mechanism.plan, numbers.iter().copied(), joints);
    }

    #[inline]
    fn describe(&self, reach: &Reach, place: usize, joint: &JointProperties, memory: &JointMemory) -> Joint {
        let (options, settings) = (&joint.options, &reach.view.model.settings);
        let placement =
            joint.placement(reach.mechanism.plan.joints()[place].links.map(|link| &reach.poses[link as usize]));
        let allowance = joint.allowance(self.in_pile);
        let idle = Drive::Spring { force: 0.0, stiffness: 0.0, damping: 0.0, most: 0.0 };
        let greatest_load = self.strongest(0.0) + self.mass * self.speed.powi(2) / joint.length;
        // A lever can multiply that without bound, so the joint stiffens as it opens.
        let hardening = 1.0 + (memory.opening[0] / allowance).powi(2);
        Joint {
            placement,
            position: memory.position,
            limits: joint.range().unwrap_or_default(),
            cone: options.cone.unwrap_or_default(),
            restitution: options.restitution,
            bounce_threshold: settings.bounce_threshold,
            drive: options.motor.as_ref().map_or(idle, |motor| reach.drive(place, joint, motor, &placement)),
            friction: options.friction,
            damping: options.damping,
            armature: options.armature,
            gearing: options.follows.map_or([0.0; 2], |(_, ratio, offset)| [ratio, offset]),
            length: joint.length,
            allowance,
            slop: SLOP[usize::from(self.in_pile)] * allowance / settings.accuracy.max(1.0),
            strongest: self.strongest(0.0),
            stiffness: LOOP_STIFFNESS * hardening * greatest_load / allowance,
            warm: memory.rows,
        }
    }
}

impl JointProperties {
    /// How far it is let open, in metres. That leaves a margin within the promise.
    #[inline]
    pub fn allowance(&self, in_pile: bool) -> f64 {
        KEPT_OPENING * self.allowances[usize::from(in_pile)]
    }
}

/// The greatest speed of any of a mechanism's links, or that any of its motors is to have now, in m/s.
pub(crate) fn top_speed(view: View, mechanism: &Mechanism) -> f64 {
    let of_link = |&body: &u32| {
        let instant = view.instant(body);
        instant.velocity.norm() + instant.spin.norm() * view.model.joint(mechanism.joints[0]).length
    };
    let of_motor = |joint: &JointProperties| {
        let motor = joint.options.motor.as_ref().filter(|motor| motor.is_sudden())?;
        let read =
            |table: &Option<Timetable>, part: usize| table.as_ref().map(|table| table.at(view.state.time)[part].abs());
        Some(read(&motor.position, 1).or(read(&motor.velocity, 0))? * joint.scale())
    };
    let motors = mechanism.joints.iter().filter_map(|&index| of_motor(view.model.joint(index)));
    mechanism.links.iter().flatten().map(of_link).chain(motors).fold(0.0, f64::max)
}

/// Whether a mechanism's motors leave it as it is from now on, so that it may sleep. One that turns slowly doesn't.
pub(crate) fn may_sleep(view: View, mechanism: &Mechanism) -> bool {
    let is_idle = |&index: &u32| {
        let (joint, now) = (view.model.joint(index), view.state.time);
        let Some(motor) = &joint.options.motor else { return true };
        let wanted = motor.velocity.as_ref().filter(|_| motor.position.is_none()).map_or(0.0, |table| table.at(now)[0]);
        let (placement, twists) = view.joint_instant(joint);
        let is_running = wanted != 0.0 && placement.position(joint.solved_kind(), 0.0).rate(&twists) / wanted > 0.5;
        motor.next_corner(now).is_infinite() && !is_running
    };
    !view.is_hauled(mechanism) && mechanism.joints.iter().all(is_idle)
}
