//! A window and an offscreen renderer for Carom's scenes: the commands `carom view` and `carom render`.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! A `Show` is something that moves in time: a simulated scene, a robot on a path, or meshes that meet. It draws its present instant into
//! a `Picture`, which is plain data, and a `Screen` puts that in the window or in a file.

mod camera;
mod gpu;
mod meeting;
mod movie;
mod options;
mod overlays;
mod picture;
mod playback;
mod posing;
mod render;
mod show;
mod window;

pub use render::Render;
pub use window::View;
