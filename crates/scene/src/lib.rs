//! Scene files: their keys, how a key is changed, and the world that they describe.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod assets;
mod build;
mod description;
mod scene;
mod setting;
mod setup;
mod templates;

pub use assets::Assets;
pub use build::{Stroke, add_joint, change_joint, hinted, tree_kind, tree_named};
pub use carom_urdf::{Visual, VisualForm, is_robot_file};
pub use description::{Stop, looks_like_key, schema};
pub use scene::{Scene, is_scene_file};
pub use setting::{Data, Key, Sort, Text, Value, unit_quaternion};
pub use setup::{Actor, Game, PartLabel, Schedule, Setup};
pub use templates::Templates;
