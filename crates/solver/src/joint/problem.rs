//! What the solver is told of joints, and what it says of them.

use super::{JointKind, MechanismPlan, Placement};
use carom_geometry::Vec3;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// What a motor does in one solve. Lengths are radians, and forces are torques, where the joint turns.
#[derive(Clone, Copy, Debug)]
pub enum Drive {
    /// It moves the joint so far in a substep, and leaves it at this speed. At an instant it only has the speed.
    Rigid {
        /// In the substep.
        travel: f64,
        /// At its end.
        speed: f64,
        /// The greatest force, or at an instant the greatest impulse.
        most: f64,
    },
    /// Its force is `force`, less `stiffness` times the travel since the start, and less `damping` times the speed.
    Spring {
        /// With the joint at rest where it starts.
        force: f64,
        /// For each unit of travel.
        stiffness: f64,
        /// For each unit of speed.
        damping: f64,
        /// The greatest force.
        most: f64,
    },
}

/// One joint at the start of a solve. It has only the rows that its [plan](super::JointRows) gives it.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// Where it is.
    pub placement: Placement,
    /// Its position, to within half a turn.
    pub position: f64,
    /// The least and the greatest position.
    pub limits: [f64; 2],
    /// The greatest [swing](Placement::swing).
    pub cone: f64,
    /// Newton's coefficient at a limit.
    pub restitution: f64,
    /// A slower approach to a limit doesn't bounce, in m/s.
    pub bounce_threshold: f64,
    /// Its motor.
    pub drive: Drive,
    /// The greatest force of friction.
    pub friction: f64,
    /// The force for each unit of speed.
    pub damping: f64,
    /// The mass that moves with its position.
    pub armature: f64,
    /// Its position is the first of these times its leader's, plus the second.
    pub gearing: [f64; 2],
    /// The length that makes its angles into metres.
    pub length: f64,
    /// How far it may be open, in metres.
    pub allowance: f64,
    /// An opening too small to act on, in metres.
    pub slop: f64,
    /// The greatest force, in newtons, by which it is brought within its limits or into step with its leader.
    pub strongest: f64,
    /// The force for each metre that it is open, in N/m, if its mechanism has loops. A chain that is taut between two
    /// walls can bear no weight until it has given a little.
    pub stiffness: f64,
    /// A guess at the answer.
    pub warm: JointForces,
}

/// The force along each of a joint's rows, as a guess for the next substep.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct JointForces(pub(super) [f32; 17]);

/// What a joint did to its second body: mean forces over a substep, or impulses at an instant.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reaction {
    /// In world axes.
    pub force: Vec3,
    /// About its anchor, in world axes.
    pub torque: Vec3,
    /// Of the motor.
    pub effort: f64,
    /// Along each row.
    pub rows: JointForces,
    /// Those of its position and of its swing, over a substep in which no limit acted on them.
    pub accelerations: [f64; 2],
    /// Whether the motor gave all that it could.
    pub is_saturated: bool,
    /// Whether a limit of its position acted.
    pub is_limited: bool,
}

/// The mechanisms of a problem.
#[derive(Default)]
pub(crate) struct Mechanisms {
    entries: Vec<(Arc<MechanismPlan>, Range<usize>, Range<usize>)>,
    links: Vec<u32>,
    joints: Vec<Joint>,
}

/// One of those.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub plan: &'a Arc<MechanismPlan>,
    /// Each link's body.
    pub links: &'a [u32],
    pub joints: &'a [Joint],
}

impl Mechanisms {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.links.clear();
        self.joints.clear();
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn add(
        &mut self,
        plan: &Arc<MechanismPlan>,
        links: impl Iterator<Item = u32>,
        joints: impl Iterator<Item = Joint>,
    ) {
        let (first_link, first_joint) = (self.links.len(), self.joints.len());
        self.links.extend(links);
        self.joints.extend(joints);
        self.entries.push((Arc::clone(plan), first_link..self.links.len(), first_joint..self.joints.len()));
    }

    pub(super) fn get(&self, index: usize) -> Given<'_> {
        let (plan, links, joints) = &self.entries[index];
        Given { plan, links: &self.links[links.clone()], joints: &self.joints[joints.clone()] }
    }
}

impl Given<'_> {
    /// Each joint, with its number and its kind.
    pub fn each(&self) -> impl Iterator<Item = (usize, &Joint, JointKind)> {
        self.joints.iter().zip(&self.plan.joints).enumerate().map(|(index, (joint, rows))| (index, joint, rows.kind))
    }
}
