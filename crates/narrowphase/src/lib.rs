//! Triangle tests, times of impact and contact manifolds for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

pub mod bsp;
pub mod ccd;
pub mod convex;
mod interrupt;
pub mod mesh;
pub mod pair;
mod parabola;
pub mod triangle;
mod tuning;

pub use interrupt::Interrupt;
