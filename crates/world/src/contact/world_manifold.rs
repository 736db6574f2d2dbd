//! A contact manifold in world axes, as impacts and reports use it.

use crate::{Pose, Vec3};
use smallvec::{SmallVec, smallvec};

/// Points with one normal.
#[derive(Clone, Debug)]
pub(crate) struct WorldManifold {
    /// From the first collider to the second.
    pub normal: Vec3,
    pub pieces: [u32; 2],
    pub points: SmallVec<[Vec3; 4]>,
}

/// Where two balls at these poses meet. `radius` is the second one's.
#[inline]
pub(crate) fn ball_manifold([first, second]: &[Pose; 2], radius: f64) -> WorldManifold {
    let normal = (second.position - first.position).try_normalize(0.0).unwrap_or_else(Vec3::z);
    WorldManifold { normal, pieces: [0; 2], points: smallvec![second.position - normal * radius] }
}
