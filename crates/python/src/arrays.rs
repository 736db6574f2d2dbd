//! Numbers in bulk. Arrays cross as flat and contiguous, and Python gives them their shapes.

use crate::error::{Result, refused};
use carom::{BodyState, Pose, Quat, Vec3};
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

pub type Flat<'py, T = f64> = PyReadonlyArray1<'py, T>;
pub type Array<'py, T = f64> = Bound<'py, PyArray1<T>>;

/// A copy in rows of `N`, which no Python thread can change once the GIL is let go.
pub fn rows<T: Element + Copy, const N: usize>(flat: &Flat<T>) -> Result<Vec<[T; N]>> {
    Ok(flat.as_slice().map_err(refused)?.as_chunks().0.to_vec())
}

pub fn points(flat: &Flat) -> Result<Vec<Vec3>> {
    Ok(rows::<_, 3>(flat)?.into_iter().map(Vec3::from).collect())
}

pub fn flattened<const N: usize>(py: Python<'_>, rows: Vec<[f64; N]>) -> Array<'_> {
    PyArray1::from_vec(py, rows.into_flattened())
}

/// From `x, y, z, qx, qy, qz, qw`. The world checks the rotation's length.
pub fn pose([x, y, z, rotation @ ..]: [f64; 7]) -> Pose {
    Pose::new(Vec3::new(x, y, z), Quat::new_unchecked(rotation.into()))
}

pub fn pose_row(Pose { position: at, rotation: turn }: Pose) -> [f64; 7] {
    [at.x, at.y, at.z, turn.i, turn.j, turn.k, turn.w]
}

/// In the order of a trajectory's columns.
pub fn state_row(state: &BodyState) -> [f64; 13] {
    let mut row = [0.0; 13];
    row[..7].copy_from_slice(&pose_row(state.pose));
    row[7..10].copy_from_slice(state.velocity.as_slice());
    row[10..].copy_from_slice(state.angular_velocity.as_slice());
    row
}

/// A time or a distance, a point and a normal. A miss is infinitely far, and has no vectors.
pub fn hit_row(hit: Option<(f64, Vec3, Vec3)>) -> [f64; 7] {
    let (when, p, n) = hit.unwrap_or((f64::INFINITY, Vec3::repeat(f64::NAN), Vec3::repeat(f64::NAN)));
    [when, p.x, p.y, p.z, n.x, n.y, n.z]
}
