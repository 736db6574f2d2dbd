//! A 3D rigid-body engine with continuous collision. Nothing passes through anything, at any speed or step size, and
//! impacts happen at their true instants.
//!
//! ```
//! use carom::{Body, Material, Shape, World};
//!
//! let mut world = World::default();
//! world.add(Body::stationary(Shape::plane([0.0, 0.0, 1.0])?))?;
//! let rubber = Material::default().restitution(0.8);
//! let ball = world.add(Body::dynamic(Shape::sphere(0.1)?).position([0.0, 0.0, 2.0]).material(rubber))?;
//!
//! for _ in 0..60 {
//!     world.step(1.0 / 60.0)?;
//!     for event in world.events() {
//!         println!("{:.6} s: {:?}", event.time, event.kind);
//!     }
//! }
//! println!("the ball is at {}", world.body(ball)?.state().pose.position);
//! # Ok::<(), carom::Error>(())
//! ```
//!
//! Units are SI, axes are right-handed, z is up, and angles are in radians. Vectors and rotations are [`nalgebra`]'s.

pub mod billiards;
pub mod ccd;
pub mod robots;

// Every name here is kept for good, with its public methods. What only Carom's own tools need stays out.
pub use carom_world::{Aabb, Mat3, Pose, Quat, Vec3};
pub use carom_world::{Axis, Body, BodyId, BodyRef, BodyState, Collides, Kind, Sink, Status};
pub use carom_world::{Bsp, BspHit, Clearance, HitKind, Nearest, Place, Query, RayHit, ShapeHit, Slide, Trace};
pub use carom_world::{ContactForce, Joint, JointId, JointKind, JointRef, JointState, Motor, Timetable};
pub use carom_world::{Detection, Error, Material, Pairing, Settings, World};
pub use carom_world::{Event, EventKind, Impact, Meeting, Overlap, Stop, Touch, Warning};
pub use carom_world::{MeshError, Part, Shape, ShapeKind, TileMap, TreeKind, TriMesh};
pub use nalgebra;
