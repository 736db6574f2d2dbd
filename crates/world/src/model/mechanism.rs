//! The joints of a world, and the mechanisms that they make of its bodies.

use super::{BodyProperties, JointOptions, Model};
use crate::error::require;
use crate::tuning::joints::{OPENING, OPENING_WITHOUT_SHAPE};
use crate::{Error, JointId, JointKind, Kind, Quat, Vec3};
use carom_solver::{JointRows, MechanismPlan};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A joint in a world.
#[derive(Clone, Debug)]
pub(crate) struct JointProperties {
    pub kind: JointKind,
    /// `None` stands for the world, and only the first can be that.
    pub bodies: [Option<u32>; 2],
    /// From each body's centre, in its shape's axes. The world's is from the origin.
    pub anchors: [Vec3; 2],
    /// See [`Placement::frames`](carom_solver::Placement::frames). Each is in its shape's axes.
    pub frames: [Quat; 2],
    /// The position that it was added at.
    pub start: f64,
    pub options: JointOptions,
    pub broken: bool,
    /// The length of its larger body, which makes its angles into metres.
    pub length: f64,
    /// How far it may open, in metres: as a rule, and in a pile.
    pub allowances: [f64; 2],
}

impl JointProperties {
    /// One that is whole. Its bodies must be in the model.
    pub fn new(
        model: &Model,
        (kind, bodies): (JointKind, [Option<u32>; 2]),
        (anchors, frames, start): ([Vec3; 2], [Quat; 2], f64),
        options: JointOptions,
    ) -> Self {
        let dynamic = || bodies.into_iter().flatten().map(|body| model.body(body)).filter(|body| body.mass > 0.0);
        let shaped = || dynamic().filter(|body| !body.colliders.is_empty());
        let longest = shaped().map(|body| body.shape.bounds().size().max()).reduce(f64::max);
        let usual = longest.map_or(OPENING_WITHOUT_SHAPE, |length| OPENING * length);
        let tolerance = shaped().map(|body| body.skin).reduce(f64::min).unwrap_or(usual);
        let length = longest.unwrap_or(OPENING_WITHOUT_SHAPE / OPENING);
        let allowances = [usual.min(tolerance), tolerance];
        Self { kind, bodies, anchors, frames, start, options, broken: false, length, allowances }
    }

    /// Its second body.
    #[inline]
    pub fn b(&self) -> u32 {
        self.bodies[1].unwrap_or_default()
    }

    /// The kind that it is solved as. A cone of no width has no side to push from.
    #[inline]
    pub fn solved_kind(&self) -> carom_solver::JointKind {
        match self.kind {
            JointKind::Ball if self.options.cone != Some(0.0) => carom_solver::JointKind::Ball,
            JointKind::Hinge | JointKind::Ball => carom_solver::JointKind::Hinge,
            JointKind::Slider => carom_solver::JointKind::Slider,
            JointKind::Fixed => carom_solver::JointKind::Fixed,
            JointKind::Distance => carom_solver::JointKind::Distance,
        }
    }

    /// The positions that it allows. A distance that nothing else governs is a rod, and no length is below zero.
    #[inline]
    pub fn range(&self) -> Option<[f64; 2]> {
        let JointOptions { limits, motor, follows, .. } = &self.options;
        let range = match (self.kind, *limits) {
            (JointKind::Distance, None) if motor.is_none() && follows.is_none() => Some([self.start; 2]),
            (JointKind::Distance, Some([..=0.0, high])) => Some([f64::NEG_INFINITY, high]),
            _ => *limits,
        };
        range.filter(|range| range.iter().any(|limit| limit.is_finite()))
    }

    /// The metres that a unit of its position stands for.
    #[inline]
    pub fn scale(&self) -> f64 {
        if self.turns() { self.length } else { 1.0 }
    }

    #[inline]
    pub fn turns(&self) -> bool {
        matches!(self.kind, JointKind::Hinge | JointKind::Ball)
    }

    /// Its bodies in order, if they pass through each other.
    fn unpaired(&self) -> Option<[u32; 2]> {
        let a = self.bodies[0].filter(|_| !self.options.collide)?;
        Some([a.min(self.b()), a.max(self.b())])
    }
}

/// Dynamic bodies that whole joints connect. They are always in one island.
#[derive(Debug)]
pub(crate) struct Mechanism {
    /// The dynamic bodies, heaviest first, and then what they are joined to.
    pub links: Vec<Option<u32>>,
    /// In the plan's order.
    pub joints: Vec<u32>,
    pub plan: Arc<MechanismPlan>,
}

/// What joints make of one body.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attachments {
    /// In order, and broken ones too.
    pub joints: Vec<u32>,
    pub mechanism: Option<Arc<Mechanism>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Joints {
    /// Each place's generation, and its joint.
    pub slots: Vec<(u32, Option<JointProperties>)>,
    pub free: Vec<u32>,
    /// How many whole joints let each two bodies through each other, and one more if they are excluded.
    unpaired: FxHashMap<[u32; 2], u32>,
    /// The bodies, in order, that [`World::set_collide`](crate::World::set_collide) lets through each other.
    pub excluded: BTreeSet<[u32; 2]>,
    /// By joint: those that follow it.
    followers: FxHashMap<u32, Vec<u32>>,
    /// Bodies whose mechanisms are out of date.
    stale: Vec<u32>,
}

impl Joints {
    /// Whether the world has never had a joint.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    #[inline]
    pub fn unpairs(&self, a: u32, b: u32) -> bool {
        !self.unpaired.is_empty() && self.unpaired.contains_key(&[a.min(b), a.max(b)])
    }

    /// Excludes two bodies or takes that back, and says whether it is a change.
    pub fn exclude(&mut self, a: u32, b: u32, is_excluded: bool) -> bool {
        let pair = [a.min(b), a.max(b)];
        let is_change = if is_excluded { self.excluded.insert(pair) } else { self.excluded.remove(&pair) };
        if is_change {
            self.count_unpaired(pair, is_excluded);
        }
        is_change
    }

    fn count_unpaired(&mut self, pair: [u32; 2], is_added: bool) {
        let count = self.unpaired.remove(&pair).unwrap_or(0);
        self.unpaired.extend(Some((pair, if is_added { count + 1 } else { count - 1 })).filter(|it| it.1 > 0));
    }

    pub fn get(&self, id: JointId) -> Option<&JointProperties> {
        self.slots.get(id.index()).filter(|(generation, _)| *generation == id.generation)?.1.as_ref()
    }

    /// Every joint, broken or not, with its number.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &JointProperties)> {
        (0..).zip(&self.slots).filter_map(|(index, (_, joint))| Some((index, joint.as_ref()?)))
    }

    pub fn has_stale_mechanisms(&self) -> bool {
        !self.stale.is_empty()
    }
}

impl BodyProperties {
    /// Its joints, broken ones too.
    #[inline]
    pub fn joints(&self) -> &[u32] {
        self.attachments.as_ref().map_or(&[], |attachments| &attachments.joints)
    }

    #[inline]
    pub fn mechanism(&self) -> Option<&Arc<Mechanism>> {
        self.attachments.as_ref()?.mechanism.as_ref()
    }
}

impl Model {
    #[inline]
    pub fn joint(&self, joint: u32) -> &JointProperties {
        self.joints.slots[joint as usize].1.as_ref().expect("a joint that is named is there")
    }

    pub fn joint_id(&self, joint: u32) -> JointId {
        JointId { index: joint, generation: self.joints.slots[joint as usize].0 }
    }

    pub fn joint_name(&self, joint: u32) -> Cow<'_, str> {
        self.joint(joint).options.name.as_deref().map_or_else(|| format!("joint{joint}").into(), Cow::from)
    }

    /// A body's whole joints.
    pub fn whole_joints(&self, body: u32) -> impl Iterator<Item = (u32, &JointProperties)> {
        self.body(body).joints().iter().map(|&joint| (joint, self.joint(joint))).filter(|(_, joint)| !joint.broken)
    }

    /// The whole joint that one follows.
    pub fn leader(&self, joint: &JointProperties) -> Option<u32> {
        joint
            .options
            .follows
            .map(|(leader, ..)| leader)
            .filter(|&id| self.joints.get(id).is_some_and(|it| !it.broken))
            .map(|id| id.index)
    }

    /// Checks that a joint suits its bodies.
    pub fn check_joint(&self, joint: &JointProperties) -> Result<(), Error> {
        let (name, invalid) = (self.name(joint.b()), |why: String| Err(Error::Invalid(why)));
        if joint.bodies[0] == joint.bodies[1] {
            return invalid(format!("a joint can't join {name} to itself"));
        }
        if joint.bodies.into_iter().flatten().all(|body| self.body(body).mass == 0.0) {
            return invalid(format!(
                "neither {name} nor what it is joined to is dynamic, so the joint could move nothing"
            ));
        }
        let is_rod = joint.kind == JointKind::Distance && joint.range() == Some([joint.start; 2]);
        require(!is_rod || joint.start > joint.allowances[0], "a rod's length", "above 0", joint.start).map(drop)
    }

    /// Gives a joint its number, using again those that removals have freed.
    pub fn insert_joint(&mut self, joint: JointProperties) -> u32 {
        let index = self.joints.free.pop().unwrap_or_else(|| {
            self.joints.slots.push((0, None));
            self.joints.slots.len() as u32 - 1
        });
        self.replace_joint(index, Some(joint));
        index
    }

    pub fn remove_joint(&mut self, index: u32) {
        self.replace_joint(index, None);
        let generation = &mut self.joints.slots[index as usize].0;
        *generation = generation.wrapping_add(1);
        self.joints.free.push(index);
    }

    /// Puts a joint, or none, in a place. The mechanisms that this changes are out of date until [`Self::regroup`].
    pub fn replace_joint(&mut self, index: u32, new: Option<JointProperties>) {
        let layout = |joint: &JointProperties| {
            (joint.broken, joint.options.follows.map(|it| it.0), rows_of(joint, [0; 2], None))
        };
        let old = self.joints.slots[index as usize].1.take();
        let is_laid_out_anew = old.as_ref().map(layout) != new.as_ref().map(layout);
        for (joint, is_new) in
            [(&old, false), (&new, true)].into_iter().filter_map(|(it, is_new)| Some((it.as_ref()?, is_new)))
        {
            if let Some(pair) = joint.unpaired().filter(|_| !joint.broken) {
                self.joints.count_unpaired(pair, is_new);
            }
            if is_laid_out_anew {
                self.list_joint(index, joint, is_new);
            }
        }
        self.joints.slots[index as usize].1 = new;
    }

    /// Puts a joint in the lists of its bodies and of its leader, or takes it out.
    fn list_joint(&mut self, index: u32, joint: &JointProperties, is_in: bool) {
        let update = |list: &mut Vec<u32>| {
            if is_in {
                list.insert(list.partition_point(|&other| other < index), index)
            } else {
                list.retain(|&other| other != index)
            }
        };
        joint
            .options
            .follows
            .iter()
            .for_each(|(leader, ..)| update(self.joints.followers.entry(leader.index).or_default()));
        for body in joint.bodies.into_iter().flatten() {
            let attachments = self.bodies[body as usize].attachments.get_or_insert_default();
            update(&mut attachments.joints);
            // Its mechanism may come apart anywhere, as at a leader, so all of it is looked at again.
            let former = attachments.mechanism.take();
            for body in former.iter().flat_map(|mechanism| &mechanism.links).flatten().chain([&body]) {
                self.bodies[*body as usize].attachments.iter_mut().for_each(|each| each.mechanism = None);
                self.joints.stale.push(*body);
            }
        }
    }

    /// Finds the mechanisms that are out of date again. They depend only on which joints there are.
    pub fn regroup(&mut self) {
        let mut done = FxHashSet::default();
        for body in std::mem::take(&mut self.joints.stale) {
            if self.body(body).mass > 0.0 && self.whole_joints(body).next().is_some() && !done.contains(&body) {
                let mechanism = Arc::new(self.mechanism_round(body));
                for &body in mechanism.links.iter().flatten() {
                    let link = &mut self.bodies[body as usize];
                    link.attachments.get_or_insert_default().mechanism =
                        (link.mass > 0.0).then(|| Arc::clone(&mechanism));
                    done.insert(body);
                }
            }
        }
    }

    fn mechanism_round(&self, first: u32) -> Mechanism {
        let moves = |link: &Option<u32>| link.is_some_and(|body| self.body(body).definition.kind == Kind::Dynamic);
        let (mut open, mut joints) =
            (self.whole_joints(first).map(|(index, _)| index).collect::<Vec<_>>(), FxHashSet::default());
        let mut links = FxHashSet::default();
        while let Some(index) = open.pop() {
            if joints.insert(index) {
                let follows = |&other: &u32| !self.joint(other).broken && self.leader(self.joint(other)) == Some(index);
                open.extend(self.joints.followers.get(&index).into_iter().flatten().copied().filter(follows));
                open.extend(self.leader(self.joint(index)));
                for body in
                    self.joint(index).bodies.into_iter().filter(|&link| links.insert(link)).filter(moves).flatten()
                {
                    open.extend(self.whole_joints(body).map(|(index, _)| index));
                }
            }
        }
        let (mut links, mut joints) = (Vec::from_iter(links), Vec::from_iter(joints));
        let mass = |link: &Option<u32>| link.map_or(0.0, |body| self.body(body).mass);
        links.sort_unstable_by(|a, b| mass(b).total_cmp(&mass(a)).then(a.cmp(b)));
        joints.sort_unstable();
        let places: FxHashMap<Option<u32>, u32> = links.iter().copied().zip(0..).collect();
        let rows = |&index: &u32| {
            let joint = self.joint(index);
            let leader = self.leader(joint).map(|leader| joints.partition_point(|&other| other < leader) as u32);
            let is_free = |link: &Option<u32>| {
                let definition = link.map(|body| &self.body(body).definition);
                moves(link) && definition.is_some_and(|it| it.locked == [false; 6] && !it.stop_on_contact)
            };
            let is_weld = joint.kind == JointKind::Fixed && joint.bodies.iter().all(is_free);
            JointRows { is_weld, ..rows_of(joint, joint.bodies.map(|link| places[&link]), leader) }
        };
        let plan =
            MechanismPlan::new(links.iter().filter(|link| moves(link)).count(), joints.iter().map(rows).collect());
        Mechanism { links, joints, plan: Arc::new(plan) }
    }
}

fn rows_of(joint: &JointProperties, links: [u32; 2], leader: Option<u32>) -> JointRows {
    let JointOptions { cone, ref motor, friction, damping, armature, .. } = joint.options;
    JointRows {
        kind: joint.solved_kind(),
        links,
        limits: joint.range().is_some(),
        cone: cone.is_some_and(|cone| cone > 0.0),
        drive: motor.is_some(),
        friction: friction > 0.0,
        damping: damping > 0.0,
        armature: armature > 0.0,
        leader,
        is_weld: false,
    }
}
