//! Bounding-volume trees and their pair traversal for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
