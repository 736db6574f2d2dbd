//! A robot's readings, its motors' targets and its kinematics.
//!
//! Readings and targets are those of a list of worlds that are copies of one, so that one call serves them all.

use crate::arrays::{Array, Flat, flattened, pose, pose_row, state_row};
use crate::error::{Result, refused};
use crate::work::briefly;
use crate::world::World;
use carom::{BodyId, JointId, Motor, Vec3, robots};
use carom_io::limits::MAGNITUDE;
use carom_run::path::{body_named, own_name, robot_name};
use numpy::PyArray1;
use pyo3::prelude::*;

#[pyclass(frozen, module = "carom._native")]
pub struct Robot {
    #[pyo3(get)]
    pub name: String,
    /// Those that it had when it was asked for. Its kinematics are read afresh for each call, since its base may move.
    links: Vec<BodyId>,
    joints: Vec<JointId>,
    motors: Vec<JointId>,
}

#[pymethods]
impl Robot {
    #[new]
    fn new(world: &World, name: Option<&str>) -> Result<Self> {
        let (world, known) = (&world.world, world.names.owners());
        let name = robot_name(name, &known)?;
        let robot = robots::Robot::named(world, name)?;
        let is_own = |id: &BodyId| world.body(*id).is_ok_and(|body| own_name(&body.name(), name) != body.name());
        let is_driven = |id: &JointId| world.joint(*id).is_ok_and(|joint| joint.motor().is_some());
        Ok(Self {
            name: name.into(),
            links: robot.links().iter().copied().filter(is_own).collect(),
            joints: robot.joints().into(),
            motors: robot.joints().iter().copied().filter(is_driven).collect(),
        })
    }

    /// Those of its links, its joints and its motors, without its own.
    fn names(&self, world: &World) -> Result<[Vec<String>; 3]> {
        let link = |&id: &BodyId| Ok(own_name(&world.world.body(id)?.name(), &self.name).into());
        let joint = |&id: &JointId| Ok(own_name(&world.world.joint(id)?.name(), &self.name).into());
        let joints = |ids: &[JointId]| ids.iter().map(joint).collect::<Result<_>>();
        Ok([self.links.iter().map(link).collect::<Result<_>>()?, joints(&self.joints)?, joints(&self.motors)?])
    }

    fn limits<'py>(&self, py: Python<'py>, world: &World) -> Result<Array<'py>> {
        Ok(flattened(py, self.kinematics(world)?.limits().into()))
    }

    /// Each joint's position, velocity and effort.
    fn joint_states<'py>(&self, py: Python<'py>, worlds: Vec<PyRef<World>>) -> Result<Array<'py>> {
        let states = worlds.iter().flat_map(|it| self.joints.iter().map(|&id| Ok(it.world.joint(id)?.state())));
        let rows = states.map(|state: Result<_>| state.map(|it| [it.position, it.velocity, it.effort]));
        Ok(flattened(py, rows.collect::<Result<_>>()?))
    }

    fn link_states<'py>(&self, py: Python<'py>, worlds: Vec<PyRef<World>>) -> Result<Array<'py>> {
        let bodies = worlds.iter().flat_map(|it| self.links.iter().map(|&id| it.world.body(id)));
        Ok(flattened(py, bodies.map(|body| Ok(state_row(&body?.state()))).collect::<Result<_>>()?))
    }

    /// The sum of the forces of contact on each link.
    fn link_forces<'py>(&self, py: Python<'py>, worlds: Vec<PyRef<World>>) -> Array<'py> {
        let sums = |world: &PyRef<World>| {
            let mut sums = vec![Vec3::zeros(); self.links.len()];
            for contact in world.world.contact_forces() {
                for (body, sign) in [(contact.touch.a, -1.0), (contact.touch.b, 1.0)] {
                    if let Some(link) = self.links.iter().position(|&own| own == body) {
                        sums[link] += contact.force * sign;
                    }
                }
            }
            sums
        };
        flattened(py, worlds.iter().flat_map(sums).map(<[f64; 3]>::from).collect())
    }

    /// The targets are positions, velocities and forces. Each has the places of some motors, and a row for each world.
    fn set_targets(&self, mut worlds: Vec<PyRefMut<World>>, targets: [Option<(Vec<usize>, Flat)>; 3]) -> Result<()> {
        const SETTERS: [fn(Motor, f64) -> Motor; 3] = [Motor::position, Motor::velocity, Motor::force];
        let mut given = Vec::new();
        for ((places, values), set) in targets.iter().zip(SETTERS).filter_map(|(it, set)| Some((it.as_ref()?, set))) {
            let values = values.as_slice().map_err(refused)?;
            if let Some(value) = values.iter().find(|value| !(-MAGNITUDE..=MAGNITUDE).contains(*value)) {
                return Err(refused(format_args!("a target must be a number within ±{MAGNITUDE:e}, not {value}")));
            }
            given.push((places, values, set));
        }
        let mut changes = Vec::new();
        for (row, world) in worlds.iter().enumerate() {
            for (place, &id) in self.motors.iter().enumerate() {
                let joint = world.world.joint(id)?;
                let lost = || refused(format_args!("{} has lost its motor", joint.name()));
                let own = given.iter().filter_map(|(places, values, set)| {
                    Some((values[row * places.len() + places.iter().position(|&it| it == place)?], set))
                });
                let motor = joint.motor().ok_or_else(lost)?.clone();
                changes.push((row, id, own.fold(motor, |motor, (value, set)| set(motor, value))));
            }
        }
        let change = |(row, id, motor): (usize, _, Motor)| worlds[row].world.change_joint(id, |it| it.motor(motor));
        Ok(changes.into_iter().try_for_each(change)?)
    }

    fn set_positions(&self, py: Python, world: &mut World, positions: Vec<f64>) -> Result<()> {
        let robot = self.kinematics(world)?;
        briefly(py, || Ok(robot.set_positions(&mut world.world, &positions)?))
    }

    /// For each of `count` sets of positions, the pose of one link or of each.
    fn poses<'py>(&self, py: Python<'py>, world: &World, link: Option<&str>, positions: Rows) -> Result<Array<'py>> {
        let (robot, chosen) = (self.kinematics(world)?, link.map(|link| self.link(world, link)).transpose()?);
        let place = |id: &BodyId| robot.links().iter().position(|own| own == id);
        let places: Vec<usize> =
            chosen.as_ref().map_or(&self.links[..], std::slice::from_ref).iter().filter_map(place).collect();
        let mut rows = Vec::new();
        for positions in positions.split()? {
            let poses = robot.forward_kinematics(positions)?;
            rows.extend(places.iter().map(|&place| pose_row(poses[place])));
        }
        Ok(flattened(py, rows))
    }

    /// By columns.
    fn jacobians<'py>(&self, py: Python<'py>, world: &World, link: &str, positions: Rows) -> Result<Array<'py>> {
        let (robot, link, mut numbers) = (self.kinematics(world)?, self.link(world, link)?, Vec::new());
        for positions in positions.split()? {
            numbers.extend_from_slice(robot.jacobian(link, positions)?.as_slice());
        }
        Ok(PyArray1::from_vec(py, numbers))
    }

    fn reach(
        &self,
        py: Python,
        world: &World,
        link: &str,
        to: ([f64; 7], bool),
        near: Vec<f64>,
    ) -> Result<Option<Vec<f64>>> {
        let (robot, link, (to, is_turned)) = (self.kinematics(world)?, self.link(world, link)?, (pose(to.0), to.1));
        Ok(py.detach(|| robot.inverse_kinematics(link, to.position, is_turned.then_some(to.rotation), &near))?)
    }
}

/// Sets of joints' positions: how many there are, and their numbers.
#[derive(FromPyObject)]
pub struct Rows<'py>(usize, Flat<'py>);

impl Rows<'_> {
    /// A robot may have no joints, and so rows of no length.
    pub fn split(&self) -> Result<Vec<&[f64]>> {
        let numbers = self.1.as_slice().map_err(refused)?;
        let width = numbers.len().checked_div(self.0).unwrap_or(0);
        Ok((0..self.0).map(|row| &numbers[row * width..][..width]).collect())
    }
}

impl Robot {
    pub fn kinematics(&self, world: &World) -> Result<robots::Robot> {
        let robot = robots::Robot::new(&world.world, self.links.iter().copied())?;
        if robot.joints() != self.joints {
            return Err(refused(format_args!("the joints of {} have changed; ask the world for it again", self.name)));
        }
        Ok(robot)
    }

    fn link(&self, world: &World, name: &str) -> Result<BodyId> {
        Ok(body_named(&world.world, &self.links, &self.name, name, "link")?)
    }
}
