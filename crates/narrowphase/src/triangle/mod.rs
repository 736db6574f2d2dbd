//! Two triangles at rest: whether they touch, their closest points, and the axis that parts them best.
//!
//! Every function takes coplanar pairs, and triangles that are only a line or a point.

pub(crate) mod axis;
mod closest;
mod planes;

pub use closest::closest_points;
pub(crate) use planes::permanent;
pub use planes::{best_axis, touch};

/// The corner after each corner.
pub(crate) const NEXT: [usize; 3] = [1, 2, 0];
/// The corner before each corner.
const PREVIOUS: [usize; 3] = [2, 0, 1];
