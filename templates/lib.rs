//! The scenes and meshes that `carom new` writes.
//!
//! This crate is internal to Carom and may change in any release.

/// Each file's path from the project's root, such as `scenes/chain.toml`, and its bytes.
pub const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
