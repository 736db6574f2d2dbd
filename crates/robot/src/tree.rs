//! The tree that a world's joints make of some of its bodies.

use carom_geometry::turn;
use carom_world::internal::{joint_poses, leader_of};
use carom_world::{BodyId, Error, JointId, JointKind, JointRef, Kind, Pose, Vec3, World};
use rustc_hash::{FxHashMap, FxHashSet};

/// A turn about x or a travel along it, by `ratio` times one of the robot's positions plus `offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Freedom {
    pub turns: bool,
    pub coordinate: usize,
    pub ratio: f64,
    pub offset: f64,
}

impl Freedom {
    pub fn amount(&self, positions: &[f64]) -> f64 {
        self.ratio * positions[self.coordinate] + self.offset
    }

    pub fn reversed(self) -> Self {
        Self { ratio: -self.ratio, offset: -self.offset, ..self }
    }

    fn pose(&self, positions: &[f64]) -> Pose {
        let along = Vec3::x() * self.amount(positions);
        if self.turns { Pose::new(Vec3::zeros(), turn(along)) } else { Pose::at(along) }
    }
}

/// How a link hangs on its parent: its pose there is `before`, then its freedom, then `after`.
#[derive(Clone, Debug)]
pub(crate) struct Mount {
    /// An earlier link, or the world.
    pub parent: Option<usize>,
    pub before: Pose,
    pub freedom: Option<Freedom>,
    pub after: Pose,
}

impl Mount {
    pub fn rigid(parent: Option<usize>, pose: Pose) -> Self {
        Self { parent, before: pose, freedom: None, after: Pose::default() }
    }

    pub fn pose(&self, positions: &[f64]) -> Pose {
        self.freedom.map_or(self.before, |freedom| self.before.then(&freedom.pose(positions))).then(&self.after)
    }
}

pub(crate) fn inverse(pose: &Pose) -> Pose {
    pose.relative(&Pose::default())
}

fn is_rigid(joint: &JointRef) -> bool {
    joint.kind() != JointKind::Distance && !joint.state().broken
}

fn is_dynamic(world: &World, id: BodyId) -> bool {
    world.body(id).is_ok_and(|body| body.kind() == Kind::Dynamic)
}

/// The other dynamic bodies that joints tie to these, directly or not, but not by way of any that are `taken`.
pub(crate) fn attached(world: &World, bodies: &[BodyId], taken: &[BodyId]) -> Vec<BodyId> {
    let mut neighbours = FxHashMap::<BodyId, Vec<BodyId>>::default();
    for (a, b) in world.joints().filter(is_rigid).filter_map(|joint| Some((joint.a()?, joint.b()))) {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    let mut seen: FxHashSet<BodyId> = bodies.iter().chain(taken).copied().collect();
    let (mut found, mut open) = (Vec::new(), bodies.to_vec());
    while let Some(body) = open.pop() {
        let first = found.len();
        found.extend(
            neighbours.remove(&body).into_iter().flatten().filter(|&id| is_dynamic(world, id) && seen.insert(id)),
        );
        open.extend(&found[first..]);
    }
    found
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    /// Each comes after its parent.
    pub links: Vec<BodyId>,
    pub mounts: Vec<Mount>,
    /// Those of the links that are held or joined on, and aren't the robot's own. Their joints stay as they stand.
    pub held: Vec<BodyId>,
    /// The joints that have a position of their own.
    pub joints: Vec<JointId>,
    /// Every joint that moves, in order.
    pub freedoms: Vec<(JointId, Freedom)>,
}

impl Tree {
    pub fn of(world: &World, given: impl IntoIterator<Item = BodyId>) -> Result<Self, Error> {
        let joints: Vec<JointRef> = world.joints().filter(is_rigid).collect();
        let mut bodies = given.into_iter().map(|id| world.body(id).map(|_| id)).collect::<Result<Vec<_>, _>>()?;
        let mut members = FxHashSet::default();
        bodies.retain(|&id| members.insert(id));
        let moves = |id: &BodyId| is_dynamic(world, *id);
        let mut tree = Self { held: attached(world, &bodies, &[]), ..Self::default() };
        members.extend(&tree.held);
        bodies.extend(&tree.held);

        // Whatever isn't dynamic is one with the world, which `None` stands for.
        let node = |end: Option<BodyId>| end.filter(moves);
        let is_ours = |end: Option<BodyId>| node(end).is_none_or(|body| members.contains(&body));
        let (mut sets, mut branches) = (FxHashMap::default(), Vec::new());
        for joint in joints.into_iter().filter(|joint| is_ours(joint.a()) && is_ours(Some(joint.b()))) {
            let root = |end| std::iter::successors(Some(node(end)), |set| sets.get(set).copied()).last().flatten();
            let [a, b] = [joint.a(), Some(joint.b())].map(root);
            if a != b {
                sets.insert(b, a);
                branches.push(joint);
            }
        }

        tree.number_joints(&branches);
        let mut growth = Growth { world, tree, branches: FxHashMap::default(), placed: FxHashSet::default() };
        for joint in branches.iter().rev() {
            for (side, end) in [joint.a(), Some(joint.b())].into_iter().enumerate() {
                growth.branches.entry(end).or_default().push((*joint, side));
            }
        }
        let ends = branches.iter().flat_map(|joint| [joint.a(), Some(joint.b())]);
        let children: FxHashSet<BodyId> = branches.iter().map(JointRef::b).collect();
        let footings = ends.filter(|&end| node(end).is_none() && end.is_none_or(|body| !members.contains(&body)));
        let mut roots: Vec<Option<BodyId>> = footings.chain(bodies.into_iter().map(Some)).collect();
        roots.sort_by_key(|&root| node(root).map(|body| children.contains(&body)));
        for root in roots {
            growth.grow_from(root, root.is_some_and(|body| members.contains(&body)))?;
        }
        Ok(growth.tree)
    }

    /// A joint takes its position from the first of those that it follows, directly or not.
    fn number_joints(&mut self, branches: &[JointRef]) {
        let is_own = |joint: &&JointRef| joint.a().into_iter().chain([joint.b()]).all(|end| !self.held.contains(&end));
        let moving = || {
            branches.iter().filter(|joint| matches!(joint.kind(), JointKind::Hinge | JointKind::Slider)).filter(is_own)
        };
        let leaders: FxHashMap<JointId, _> = moving().map(|joint| (joint.id(), leader_of(joint))).collect();
        let follow = |&(id, ratio, offset): &(JointId, f64, f64)| {
            let (leader, own_ratio, own_offset) = leaders[&id].filter(|(leader, ..)| leaders.contains_key(leader))?;
            Some((leader, ratio * own_ratio, ratio * own_offset + offset))
        };
        // Joints that follow each other round in a ring have no first, and keep their own positions.
        let first = |id| {
            let line = std::iter::successors(Some((id, 1.0, 0.0)), follow).take(leaders.len());
            line.last().filter(|last| follow(last).is_none()).unwrap_or((id, 1.0, 0.0))
        };
        self.joints = moving().map(JointRef::id).filter(|&id| first(id).0 == id).collect();
        let freedom = |joint: &JointRef| {
            let (leader, ratio, offset) = first(joint.id());
            let coordinate = self.joints.partition_point(|&other| other < leader);
            (joint.id(), Freedom { turns: joint.kind() == JointKind::Hinge, coordinate, ratio, offset })
        };
        self.freedoms = moving().map(freedom).collect();
    }

    /// A link, and then each of its ancestors.
    pub fn lineage(&self, link: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(link, |&link| self.mounts[link].parent)
    }

    /// Whether a link may be gripping one that is held: it hangs on the link that holds that, or beside it, as a finger does.
    pub fn may_grip(&self, link: usize, held: usize) -> bool {
        let is_held = |link: usize| self.held.contains(&self.links[link]);
        // The first link of the rigid body that a link is part of.
        let rigid_root = |link: Option<usize>| self.lineage(link).find(|&each| self.mounts[each].freedom.is_some());
        let Some(holder) = rigid_root(Some(held)).filter(|_| is_held(held)) else { return false };
        let palm = rigid_root(self.mounts[holder].parent);
        let is_beside = |each: usize| palm.is_some() && rigid_root(self.mounts[each].parent) == palm;
        self.lineage(Some(link)).any(|each| each == holder || self.mounts[each].freedom.is_some() && is_beside(each))
    }

    pub fn poses(&self, positions: &[f64]) -> Vec<Pose> {
        let mut poses: Vec<Pose> = Vec::with_capacity(self.mounts.len());
        for mount in &self.mounts {
            let own = mount.pose(positions);
            poses.push(mount.parent.map_or(own, |parent| poses[parent].then(&own)));
        }
        poses
    }
}

/// A tree that is being grown, depth first.
struct Growth<'a> {
    world: &'a World,
    tree: Tree,
    /// The joints of each body and of the world, last first, with the side of each that it is on.
    branches: FxHashMap<Option<BodyId>, Vec<(JointRef<'a>, usize)>>,
    placed: FxHashSet<Option<BodyId>>,
}

impl Growth<'_> {
    /// Adds all that hangs on a body or on the world. The root stays where it is now.
    fn grow_from(&mut self, root: Option<BodyId>, is_link: bool) -> Result<(), Error> {
        if !self.placed.insert(root) {
            return Ok(());
        }
        let world = self.world;
        let pose_of =
            |end: Option<BodyId>| end.map_or(Ok(Pose::default()), |id| Ok::<_, Error>(world.body(id)?.state().pose));
        let mut open = vec![(root, Mount::rigid(None, pose_of(root)?))];
        while let Some((end, mount)) = open.pop() {
            // What hangs on something that is no link hangs on the world.
            let (parent, base) = match end.filter(|_| is_link || end != root) {
                Some(body) => {
                    self.tree.links.push(body);
                    self.tree.mounts.push(mount);
                    (Some(self.tree.links.len() - 1), Pose::default())
                }
                None => (None, mount.before),
            };
            for (joint, side) in self.branches.remove(&end).unwrap_or_default() {
                let child = [Some(joint.b()), joint.a()][side];
                if !self.placed.insert(child) {
                    continue;
                }
                let freedoms = &self.tree.freedoms;
                let freedom = freedoms.binary_search_by_key(&joint.id(), |it| it.0).ok().map(|at| freedoms[at].1);
                let mount = if freedom.is_none() && joint.kind() != JointKind::Fixed {
                    Mount::rigid(parent, base.then(&pose_of(end)?.relative(&pose_of(child)?)))
                } else {
                    let poses = joint_poses(&joint);
                    let freedom = freedom.map(|freedom| if side == 0 { freedom } else { freedom.reversed() });
                    Mount { parent, before: base.then(&poses[side]), freedom, after: inverse(&poses[1 - side]) }
                };
                open.push((child, mount));
            }
        }
        Ok(())
    }
}
