//! The engine against closed forms, conservation laws and brute force.

mod agreement;
mod common;
mod edits;
mod fits;
mod flight;
mod interrupts;
mod joints;
mod loads;
mod mechanics;
mod meetings;
mod rest;
mod robots;
mod snapshots;
mod stress;
