//! One pair of colliders in lasting contact: its manifolds, what is cached about it, and the user's hook.

mod body_cache;
mod cache;
mod fit;
mod hook;
mod pair;
mod world_manifold;

pub(crate) use body_cache::{BodyCache, CachedBodies, CachedBody, CachedPair};
pub(crate) use cache::{CachedManifold, ContactCache};
pub(crate) use fit::GapDemand;
pub(crate) use hook::Hook;
pub use hook::Meeting;
pub(crate) use pair::{ContactPair, Grounds, MaterialTable, OUTSIDE, PairKind, Role};
pub(crate) use world_manifold::{WorldManifold, ball_manifold};
