//! Continuous collision of vertices, edges, triangles and meshes whose vertices move in straight lines.
//!
//! Positions are in metres. Time is the share of one step: each vertex is at `before` at time 0, at `after` at time 1,
//! and moves between them at a steady speed.
//!
//! No impact is ever missed or reported late, rounding included, and coplanar, parallel and degenerate input needs no
//! care. In return, a pair that passes within about 1e-14 of its size and travel is reported as an impact.
//!
//! ```
//! use carom::{Vec3, ccd};
//!
//! let floor = ccd::Step::still([Vec3::zeros(), Vec3::x(), Vec3::y()]);
//! let falling = ccd::Step::new(Vec3::new(0.2, 0.2, 1.0), Vec3::new(0.2, 0.2, -3.0));
//!
//! let impact = ccd::vertex_face(falling, floor)?.expect("the vertex goes through the floor");
//! assert!(impact.time() <= 0.25 && impact.time() > 0.25 - 1e-12);
//! # Ok::<(), ccd::CcdError>(())
//! ```

pub use carom_narrowphase::ccd::{CcdError, DeformingMesh, Feature, Impact, MeshImpact, Step};
pub use carom_narrowphase::ccd::{edge_edge, triangles, vertex_face};
