//! Sweep-and-prune over swept boxes for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
