//! The engine against closed forms, conservation laws and brute force.

mod common;
mod edits;
mod flight;
mod interrupts;
mod meetings;
mod rest;
mod snapshots;
mod stress;
