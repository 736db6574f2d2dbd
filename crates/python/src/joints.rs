//! Joints and forces as arrays.

use crate::arrays::flattened;
use crate::error::{Result, refused};
use crate::names::Names;
use crate::records::{CONTACT_FORCES, JOINTS, Record};
use carom::{ContactForce, JointId, JointState, World};
use carom_run::joint_numbers;
use pyo3::prelude::*;

/// A joint's numbers, and then 1 if it has broken.
pub fn joint_row(state: &JointState) -> [f64; 10] {
    let mut row = [f64::from(state.broken); 10];
    row[..9].copy_from_slice(&joint_numbers(state));
    row
}

pub fn joint_names(world: &World) -> Vec<String> {
    world.joints().map(|joint| joint.name().into()).collect()
}

pub fn joint_id(world: &World, name: &str) -> Result<JointId> {
    let found = world.joints().find(|joint| joint.name() == name);
    found.map(|joint| joint.id()).ok_or_else(|| refused(format_args!("there is no joint named \"{name}\"")))
}

pub fn joints(py: Python, world: &World) -> PyResult<Record> {
    JOINTS.of(py, (joint_names(world), flattened(py, world.joints().map(|joint| joint_row(&joint.state())).collect())))
}

/// Each force may have the time of its sample.
pub fn contact_forces(py: Python, names: &Names, forces: &[(f64, ContactForce)]) -> PyResult<Record> {
    let row = |(time, ContactForce { touch, force, .. }): &(f64, ContactForce)| {
        let mut row = [*time; 10];
        row[1..].copy_from_slice([touch.point, touch.normal, *force].map(<[f64; 3]>::from).as_flattened());
        row
    };
    let (a, b): (Vec<_>, Vec<_>) =
        forces.iter().map(|(_, it)| (names.name(it.touch.a), names.name(it.touch.b))).unzip();
    CONTACT_FORCES.of(py, (a, b, flattened(py, forces.iter().map(row).collect())))
}

/// Those of a world now.
pub fn forces_now(world: &World) -> Vec<(f64, ContactForce)> {
    world.contact_forces().map(|force| (world.time(), force)).collect()
}
