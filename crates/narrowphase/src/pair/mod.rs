//! Any two shapes: how far apart they are, where they meet, and when they first touch.
//!
//! A [`Geometry`] is one convex piece or a tree of them. If one of a pair is a plane, it must come first.

mod clearance;
mod distance;
mod encounter;
mod gather;
mod geometry;
mod manifold;
mod placed;
mod proximity;
mod quads;
mod surface;
mod touch;

pub use clearance::{Passing, least_gap};
pub use distance::{Closest, closest};
pub use gather::Reach;
pub use geometry::{Form, Geometry, Matter};
pub use manifold::{Manifold, Manifolds, Point};
pub use proximity::Proximity;
pub use surface::Surface;
pub use touch::{Mover, apart_however_turned, first_touch, relative_travel};
