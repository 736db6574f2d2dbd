//! Steadying the light links of a mechanism that bears a great load.
//!
//! A force `F` at an arm `r` turns a link back into line as a torsion spring of stiffness `F r` would, and a rod of length
//! `L` pulls its ends into line with a stiffness of `F / L`. Where that vibration is too quick for the substep, the link is
//! given the inertia that makes it slow enough (Andrews, Teichmann and Kry, 2017). Weights and equilibria stay as they are,
//! and the energy is judged with the true inertia, so a substep in which the difference tells is made shorter.

use crate::state::View;
use crate::tuning::joints::LONGEST_PHASE;
use crate::{JointKind, Vec3};
use carom_solver::SolverBody;

/// Raises the inertia of a member as far as a substep of this length needs.
#[inline]
pub(crate) fn add_inertia(view: View, member: u32, body: &mut SolverBody, length: f64) {
    let (rotation, axes) = (view.trajectory(member).motion.rotation, body.inertia.axes);
    let (mut turning, mut moving) = (Vec3::zeros(), 0.0);
    for (index, joint) in view.model.whole_joints(member) {
        let memory = &view.state.joints[index as usize];
        let arm = rotation * joint.anchors[usize::from(joint.bodies[0] != Some(member))];
        let [arm, force] =
            [arm, memory.force * memory.steadiness].map(|vector| axes.tr_mul(&vector).map(|part| part * part));
        // About each principal axis, only the parts across it count.
        turning += Vec3::from_fn(|i, _| ((arm.sum() - arm[i]) * (force.sum() - force[i])).abs().sqrt());
        if joint.kind == JointKind::Distance && joint.options.motor.is_none() {
            moving += 2.0 * force.sum().sqrt() / memory.position.max(joint.allowances[1]);
        }
    }
    let (share, moments) = ((length / LONGEST_PHASE).powi(2), &mut body.inertia.moments);
    if (0..3).any(|i| share * turning[i] > moments[i]) {
        // A body whose moments are equal has no axes, and no moment of any body is over the sum of the other two.
        let raised = if moments.min() == moments.max() {
            Vec3::repeat(share * turning.max())
        } else {
            moments.sup(&(turning * share))
        };
        *moments = raised.add_scalar((2.0 * raised.max() - raised.sum()).max(0.0));
    }
    let factor = (share * moving * body.inverse_mass.max()).max(1.0);
    (body.inverse_mass, body.acceleration) = (body.inverse_mass / factor, body.acceleration / factor);
}
