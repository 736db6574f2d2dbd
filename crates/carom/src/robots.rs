//! Robots: their kinematics, and certain checks of their paths.
//!
//! A [`Robot`] is read from the joints that a world has. With the feature `urdf`, `Urdf` adds those from a file.
//!
//! ```
//! use carom::robots::{PathChecker, Robot};
//! use carom::{Body, Joint, Shape, World};
//!
//! let mut world = World::default();
//! let boom = world.add(Body::dynamic(Shape::cuboid([1.0, 0.1, 0.1])?).position([0.5, 0.0, 0.0]))?;
//! world.add_joint(Joint::hinge(None, boom, [0.0; 3], [0.0, 0.0, 1.0]))?;
//! let wire = world.add(Body::stationary(Shape::capsule(1e-4, 2.0)?).position([0.0, 0.9, 0.0]))?;
//!
//! let robot = Robot::new(&world, [boom])?;
//! let checker = PathChecker::new(&world, &robot, 0.0)?;
//! assert!(checker.segment(&[0.0], &[1.5])?.is_none());
//! assert_eq!(checker.segment(&[0.0], &[3.0])?.map(|hit| hit.b), Some(wire));
//! # Ok::<(), carom::Error>(())
//! ```

pub use carom_robot::{PathChecker, PathHit, Robot, Separation};
#[cfg(feature = "urdf")]
pub use carom_urdf::Urdf;
