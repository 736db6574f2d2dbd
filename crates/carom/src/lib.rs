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

#[doc(inline)]
pub use carom_billiards as billiards;
pub use carom_narrowphase::ccd;
pub use carom_world::*;
pub use nalgebra;
