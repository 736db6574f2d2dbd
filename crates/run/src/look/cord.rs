//! How a distance joint is drawn: as a thin cylinder between its anchors.

use super::{Color, Piece, Role, Surface};
use carom::{JointKind, JointRef, JointState, Pose, Vec3};
use carom_geometry::{Frame, Mat3, perpendiculars};
use carom_world::internal::joint_facts;

/// Its radius, as a share of the length of its larger body.
const RADIUS: f64 = 0.015;
const COLOR: Color = Color([214, 218, 226]);

/// The cord of a distance joint, in world axes. Once the joint has broken, it has no size.
pub fn cord(joint: &JointRef, state: &JointState) -> Option<Piece> {
    (joint.kind() == JointKind::Distance).then(|| {
        let ([from, to], radius) = (state.anchors, RADIUS * joint_facts(joint).length);
        let axis = (to - from).try_normalize(0.0).unwrap_or_else(Vec3::z);
        let [first, second] = perpendiculars(axis);
        let rotation = Frame { basis: Mat3::from_columns(&[first, second, axis]), origin: from }.rotation();
        let scale = if state.broken { Vec3::zeros() } else { Vec3::new(radius, radius, 0.5 * (to - from).norm()) };
        let (surface, pose) = (Surface::cylinder().clone(), Pose::new(0.5 * (from + to), rotation));
        Piece { surface, pose, scale, color: COLOR, opacity: 1.0, role: Role::Shape }
    })
}
