//! Running a scene, a contact query or a path check, and what comes of it: summaries, trajectories, events, plots and animations.
//!
//! The command and the Python package both go through this crate, so they give the same results and the same messages.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.

mod contact;
pub mod look;
pub mod path;
mod plot;
mod record;
pub mod rows;
mod simulation;

pub use contact::{Clearance, Contact, ContactReport, Course, LeafSphere, MeshPair, Question, Start, Touch};
pub use plot::{Curve, Panel, Plot, PlotFile};
pub use record::RunFiles;
pub use rows::{DataFrame, Series};
pub use simulation::{
    BallContact, BodySummary, CueSummary, EnergyFlows, Gain, Meeting, NamedEvent, Overlap, Pot, Recorder,
    RulingSummary, RunOptions, SceneReport, ShotSummary, Simulation, Stats, Summary, Verification, hash_text,
    status_word,
};
pub use simulation::{ContactSummary, JOINT_COLUMNS, JointSummary, Opening, joint_numbers, joint_word};
