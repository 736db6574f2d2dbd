//! Bodies, the step, events and queries for Carom.
//!
//! This crate is internal to Carom and may change in any release. Depend on `carom`.
//!
//! Each folder uses only those above it in this table. `docs/architecture.md` describes how they work together.
//!
//! | Folder | Job |
//! |---|---|
//! | `model` | What a step never changes: shapes, masses, joints, materials and settings |
//! | `state` | What it does change: each body's trajectory, and the reports so far |
//! | `contact` | One contact pair, its manifolds and its cache |
//! | `joint` | What the solver is told of joints, and what is made of its answer |
//! | `island` | Bodies in lasting contact: who is a member, and the narrowphase update of their pairs |
//! | `events` | Bodies that keep their own clocks, and the prediction of what they meet |
//! | `impact` | One instant at which bodies touch |
//! | `substep` | One substep of one island: sleep, solve, guard and commit |
//! | `world.rs` | The world that owns all of these, and its step |
//! | `edit`, `query`, `snapshot` | What users do between steps |

mod contact;
mod costs;
mod edit;
mod error;
mod events;
mod impact;
pub mod internal;
mod island;
mod joint;
mod model;
mod query;
mod queue;
mod snapshot;
mod state;
mod substep;
mod tuning;
mod union_find;
mod validate;
mod world;

pub use carom_geometry::{Aabb, Mat3, MeshError, Pose, Quat, TriMesh, Vec3};
pub use carom_midphase::TreeKind;
pub use contact::Meeting;
pub use error::Error;
pub use model::{Axis, Body, BodyId, Collides, Detection, Kind, Material, Pairing, Settings, Sink};
pub use model::{Joint, JointId, JointKind, Motor, Timetable};
pub use model::{Part, Shape, ShapeKind, TileMap};
pub use query::{BodyRef, BodyState, ContactForce, JointRef, JointState, Overlap, Status};
pub use query::{Bsp, BspHit, Clearance, HitKind, Nearest, Place, Query, RayHit, ShapeHit, Slide, Trace};
pub use state::{Event, EventKind, Impact, Touch, Warning};
pub use world::{Stop, World};
