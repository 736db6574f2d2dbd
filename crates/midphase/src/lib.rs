//! Bounding-volume trees and their pair traversal for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! Every kind of [`Tree`] has the same nodes: up to eight boxes with rounded edges, side by side for SIMD. An
//! axis-aligned box, an oriented box and a sphere are all such boxes, so any two trees can be paired. Queries may
//! offer an item that turns out to be too far, but never leave one out.

mod fit;
mod lanes;
mod morph;
mod near;
mod node;
mod plan;
mod ray;
mod snapshot;
mod sweep;
mod tree;
mod tuning;

pub use morph::MorphTree;
pub use near::{near_pairs, nearest};
pub use snapshot::Moving;
pub use sweep::{earliest, earliest_by_window};
pub use tree::{RoundedBox, Tree, TreeKind};
