//! A robot: its links, its joints and its kinematics.

use crate::inverse::Target;
use crate::tree::{Mount, Tree, attached};
use crate::tuning::POSITION_SLACK;
use carom_world::{BodyId, Error, JointId, Pose, Quat, Vec3, World, internal};
use nalgebra::Matrix6xX;

/// Some of a world's bodies, as a tree of links whose poses follow from the positions of their joints.
///
/// It is a copy, which the world's steps don't change. So a base that is free stays where it was when the robot was made,
/// and a ball joint stays as it was bent. Wherever it takes `positions`, they are those of [`Self::joints`] in order.
#[derive(Clone, Debug)]
pub struct Robot {
    pub(crate) tree: Tree,
    pub(crate) limits: Vec<[f64; 2]>,
}

pub(crate) fn invalid<T>(why: impl Into<String>) -> Result<T, Error> {
    Err(Error::Invalid(why.into()))
}

impl Robot {
    /// The robot that has these links, and carries every other dynamic body that joints tie to them, as that stands now.
    ///
    /// It leaves out distance joints, and any joint that closes a loop with earlier ones.
    pub fn new(world: &World, links: impl IntoIterator<Item = BodyId>) -> Result<Self, Error> {
        let tree = Tree::of(world, links)?;
        let range = |&id: &JointId| Ok(world.joint(id)?.limits().unwrap_or([f64::NEG_INFINITY, f64::INFINITY]));
        Ok(Self { limits: tree.joints.iter().map(range).collect::<Result<_, Error>>()?, tree })
    }

    /// The robot whose links are the bodies with names of the form `name/LINK`, as those from a URDF file are.
    pub fn named(world: &World, name: &str) -> Result<Self, Error> {
        let prefix = format!("{name}/");
        let robot = Self::new(world, world.bodies().filter(|body| body.name().starts_with(&prefix)).map(|it| it.id()))?;
        if robot.links().is_empty() {
            let owner = |body: carom_world::BodyRef| Some(body.name().split_once('/')?.0.to_owned());
            let known = Vec::from_iter(std::collections::BTreeSet::from_iter(world.bodies().filter_map(owner)));
            let hint =
                if known.is_empty() { "there are none".into() } else { format!("choose from {}", known.join(", ")) };
            return invalid(format!("there is no robot {name:?}; {hint}"));
        }
        Ok(robot)
    }

    /// Its links, each after the one that it hangs on.
    pub fn links(&self) -> &[BodyId] {
        &self.tree.links
    }

    /// Its hinges and sliders in the order of their handles, but for those that follow another.
    pub fn joints(&self) -> &[JointId] {
        &self.tree.joints
    }

    /// The least and the greatest position of each of those. They are infinite where there is no limit.
    pub fn limits(&self) -> &[[f64; 2]] {
        &self.limits
    }

    /// The positions that its joints have in a world now.
    pub fn positions(&self, world: &World) -> Result<Vec<f64>, Error> {
        self.joints().iter().map(|&id| Ok(world.joint(id)?.state().position)).collect()
    }

    /// Puts its links where these positions have them, at rest. The motors keep their targets.
    ///
    /// It is refused if a joint would be past a limit, or a link inside something.
    pub fn set_positions(&self, world: &mut World, positions: &[f64]) -> Result<(), Error> {
        let mut positions = self.checked(positions)?.to_vec();
        for ((&id, position), &[low, high]) in self.joints().iter().zip(&mut positions).zip(&self.limits) {
            if !(low - POSITION_SLACK..=high + POSITION_SLACK).contains(position) {
                let name = world.joint(id)?.name();
                return invalid(format!("{name} can't be at {position}: its limits are {low} and {high}"));
            }
            *position = position.clamp(low, high);
        }
        let poses = self.forward_kinematics(&positions)?;
        let is_held = |link: usize| self.tree.mounts[link].parent.is_some();
        let moves = |&(link, (id, _)): &(usize, (BodyId, Pose))| {
            is_held(link) || world.body(id).is_ok_and(|it| it.mass() > 0.0)
        };
        let poses: Vec<_> = self.links().iter().copied().zip(poses).enumerate().filter(moves).map(|it| it.1).collect();
        let positions: Vec<_> =
            self.tree.freedoms.iter().map(|(id, freedom)| (*id, freedom.amount(&positions))).collect();
        internal::set_poses(world, &poses, &positions)
    }

    /// Makes a body one more link, which has the pose `grasp` in the axes of `link`. Whatever is joined to that body goes
    /// with it. The world isn't changed.
    pub fn hold(mut self, world: &World, body: BodyId, link: BodyId, grasp: Pose) -> Result<Self, Error> {
        if self.links().contains(&body) {
            return invalid("the body to hold is one of the robot's links already");
        }
        let grasp = Target::new(grasp.position, Some(grasp.rotation)).map(|_| grasp)?;
        let (holder, pose) = (Some(self.place_of(link)?), world.body(body)?.state().pose);
        for part in [body].into_iter().chain(attached(world, &[body], self.links())) {
            self.tree.mounts.push(Mount::rigid(holder, grasp.then(&pose.relative(&world.body(part)?.state().pose))));
            self.tree.links.push(part);
            self.tree.held.push(part);
        }
        Ok(self)
    }

    /// The pose of each of its [links](Self::links).
    pub fn forward_kinematics(&self, positions: &[f64]) -> Result<Vec<Pose>, Error> {
        Ok(self.tree.poses(self.checked(positions)?))
    }

    /// The pose of one link.
    pub fn pose(&self, link: BodyId, positions: &[f64]) -> Result<Pose, Error> {
        Ok(self.forward_kinematics(positions)?[self.place_of(link)?])
    }

    /// The velocity of a link's origin and then its spin, in world axes, with a column for a unit speed of each joint.
    pub fn jacobian(&self, link: BodyId, positions: &[f64]) -> Result<Matrix6xX<f64>, Error> {
        Ok(self.jacobian_at(self.place_of(link)?, &self.forward_kinematics(positions)?))
    }

    /// Positions within the limits that bring a link's origin to `position`, and turn it to `rotation` if that is given.
    ///
    /// The search starts from `near`, and then from ever further off. It gives the same answer each time, and pays no heed
    /// to obstacles. `None` means that it found nothing, as for a pose that is out of reach.
    pub fn inverse_kinematics(
        &self,
        link: BodyId,
        position: impl Into<Vec3>,
        rotation: impl Into<Option<Quat>>,
        near: &[f64],
    ) -> Result<Option<Vec<f64>>, Error> {
        Ok(Target::new(position.into(), rotation.into())?.solve(self, self.place_of(link)?, self.checked(near)?))
    }

    pub(crate) fn jacobian_at(&self, link: usize, poses: &[Pose]) -> Matrix6xX<f64> {
        let mut jacobian = Matrix6xX::zeros(self.joints().len());
        for mount in self.tree.lineage(Some(link)).map(|each| &self.tree.mounts[each]) {
            let Some(freedom) = mount.freedom else { continue };
            let joint = mount.parent.map_or(mount.before, |parent| poses[parent].then(&mount.before));
            let axis = joint.rotation * Vec3::x() * freedom.ratio;
            let twist = if freedom.turns {
                [axis.cross(&(poses[link].position - joint.position)), axis]
            } else {
                [axis, Vec3::zeros()]
            };
            jacobian
                .column_mut(freedom.coordinate)
                .iter_mut()
                .zip(twist.iter().flatten())
                .for_each(|(sum, part)| *sum += part);
        }
        jacobian
    }

    fn place_of(&self, link: BodyId) -> Result<usize, Error> {
        self.links()
            .iter()
            .position(|&own| own == link)
            .map_or_else(|| invalid("that body isn't one of the robot's links"), Ok)
    }

    pub(crate) fn checked<'a>(&self, positions: &'a [f64]) -> Result<&'a [f64], Error> {
        if positions.len() != self.joints().len() {
            return invalid(format!("the robot needs {} positions, not {}", self.joints().len(), positions.len()));
        }
        match positions.iter().find(|position| !position.is_finite()) {
            Some(position) => invalid(format!("a position must be a finite number, not {position}")),
            None => Ok(positions),
        }
    }
}
