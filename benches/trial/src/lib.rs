//! The benchmark scenes, and one timed run of any engine on them. Each engine's program is a thin shell round [`serve`],
//! so both sides get the same bodies, the same clock and the same checks.

mod arena;
mod mesh;
mod run;
mod scene;

pub use arena::{Arena, Scenery, Wall};
pub use mesh::Mesh;
pub use run::{Engine, Job, Report, STEP, State, serve};
pub use scene::{BallJoint, Mover, SCENES, Scene, Shape};
