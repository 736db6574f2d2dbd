//! What can go wrong, and the checks on arguments.

use carom_geometry::{MeshError, Pose, Quat, Vec3};

/// Why a call was refused. Unless its variant says otherwise, the world is as it was before the call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is out of its range.
    #[error("{name} must be {wanted}, not {value:?}")]
    #[non_exhaustive]
    Range {
        /// The quantity, as a scene file names it.
        name: &'static str,
        /// What it may be.
        wanted: &'static str,
        /// What it was.
        value: f64,
    },
    /// Arguments make no sense together, or don't describe a shape.
    #[error("{0}")]
    Invalid(String),
    /// A handle names a body that has been removed, or none that this world has had. See [`BodyId`](crate::BodyId).
    #[error("there is no such body: it was removed, or was never in this world")]
    NoSuchBody,
    /// A handle names a joint that has been removed, or none that this world has had.
    #[error("there is no such joint: it was removed, or was never in this world")]
    NoSuchJoint,
    /// Two meshes cross where they were put, or touch with no room to part them.
    #[error("the meshes {a} and {b} start crossed, or wedged together with no room to part them")]
    #[non_exhaustive]
    Crossed {
        /// One body's name.
        a: String,
        /// The other's.
        b: String,
    },
    /// A pose would put one body inside another.
    #[error("{body} can't be put there: it would be inside {obstacle}")]
    #[non_exhaustive]
    Blocked {
        /// The name of the body that was to be moved.
        body: String,
        /// The name of the body in its way.
        obstacle: String,
    },
    /// A body's state overflowed. The step ended there and the body was frozen, so the world can be stepped again.
    #[error("the state of {body} stopped being finite at {time} s")]
    #[non_exhaustive]
    NotFinite {
        /// The body's name.
        body: String,
        /// In seconds.
        time: f64,
    },
    /// Bytes are not a snapshot that this release can read.
    #[error("not a usable snapshot: {0}")]
    Snapshot(String),
}

impl From<MeshError> for Error {
    fn from(error: MeshError) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// No length, speed, time or mass may be larger. Their fourth powers stay far from overflow.
pub(crate) const LARGEST: f64 = 1e30;

/// A state with a larger number in it has stopped being finite, as far as any product of it goes.
pub(crate) const OVERFLOW: f64 = 1e60;

pub(crate) fn require(holds: bool, name: &'static str, wanted: &'static str, value: f64) -> Result<f64, Error> {
    if holds { Ok(value) } else { Err(Error::Range { name, wanted, value }) }
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    require(value > 0.0 && value.is_finite(), name, "a finite number above zero", value)?;
    require((1.0 / LARGEST..=LARGEST).contains(&value), name, "between 1e-30 and 1e30", value)
}

pub(crate) fn not_negative(name: &'static str, value: f64) -> Result<f64, Error> {
    require((0.0..=LARGEST).contains(&value), name, "a number from 0 to 1e30", value)
}

pub(crate) fn bounded(name: &'static str, value: f64) -> Result<f64, Error> {
    require(value.abs() <= LARGEST, name, "finite and at most 1e30", value)
}

pub(crate) fn finite(name: &'static str, vector: Vec3) -> Result<Vec3, Error> {
    vector.iter().try_for_each(|&x| bounded(name, x).map(drop))?;
    Ok(vector)
}

/// The pose, with a rotation that is of unit length to the last few bits.
pub(crate) fn valid_pose(pose: Pose) -> Result<Pose, Error> {
    let length = pose.rotation.coords.norm();
    require((length - 1.0).abs() < 1e-3, "the length of rotation", "1", length)?;
    let rotation = if (length - 1.0).abs() < 1e-15 { pose.rotation } else { Quat::new_normalize(*pose.rotation) };
    Ok(Pose::new(finite("position", pose.position)?, rotation))
}
