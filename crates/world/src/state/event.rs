//! What a world reports.

use crate::{BodyId, JointId, Vec3};

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// When, in seconds.
    pub time: f64,
    /// The body that it happened to: the first of an impact, or the sensor.
    pub a: BodyId,
    /// What happened.
    pub kind: EventKind,
}

/// What happened to an [`Event`]'s body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// It newly met another body, faster than the bounce threshold.
    Impact(Impact),
    /// A body came into this sensor, or began inside it.
    #[non_exhaustive]
    Enter {
        /// The body that came in.
        b: BodyId,
        /// Which part of each, as in [`Touch::parts`].
        parts: [u32; 2],
    },
    /// A body left this sensor, or one of the two left play or was removed. The handle of a removed body is no longer
    /// valid, but can be compared.
    #[non_exhaustive]
    Exit {
        /// The body that left.
        b: BodyId,
        /// Which part of each, as in [`Touch::parts`].
        parts: [u32; 2],
    },
    /// A ball on a plane stopped sliding, and rolls.
    Roll,
    /// It came to rest.
    Rest,
    /// It dropped into a pocket, and left play.
    #[non_exhaustive]
    Pocket {
        /// The body that is the pocket.
        pocket: BodyId,
    },
    /// It went off the table, and left play.
    OffTable,
    /// It was trapped by a body that wouldn't yield. The two ignore each other until they are clear.
    #[non_exhaustive]
    Crush {
        /// The body that wouldn't yield.
        b: BodyId,
    },
    /// A joint broke, of which it is the second body. That happens under too great a load, when kinematic bodies pull the
    /// joint apart, and when either body leaves play.
    #[non_exhaustive]
    Break {
        /// The joint.
        joint: JointId,
    },
    /// The rigid motor of such a joint was stopped by the joint's limit, or with no greatest force of its own, by anything.
    #[non_exhaustive]
    Stall {
        /// The joint.
        joint: JointId,
    },
}

/// Where two bodies meet. `a` is the one that was added first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The first body.
    pub a: BodyId,
    /// The second body.
    pub b: BodyId,
    /// Which part of each: a compound's parts count from 0, with nested ones flattened. Otherwise 0.
    pub parts: [u32; 2],
    /// In world axes, in metres.
    pub point: Vec3,
    /// The unit normal, from `a` to `b`.
    pub normal: Vec3,
    /// The row and the column, if one of the two is a tile map.
    pub tile: Option<[u32; 2]>,
}

/// One impact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Who met, and where.
    pub touch: Touch,
    /// The speed of approach along the normal, in m/s.
    pub speed: f64,
    /// The impulse along the normal, in N s.
    pub impulse: f64,
}

/// Something about newly added bodies that may not be what was meant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Two bodies start overlapping. They are eased apart, and gain no speed from it.
    #[non_exhaustive]
    Overlap {
        /// One body.
        a: BodyId,
        /// The other.
        b: BodyId,
        /// How deep, in metres.
        depth: f64,
    },
    /// A body is so far from the origin that the rounding of its place nears a skin, so the promise may not hold.
    #[non_exhaustive]
    FarFromOrigin {
        /// The body.
        body: BodyId,
        /// The greatest coordinate that would be safe, in metres.
        safe: f64,
    },
    /// A kinematic body has a lock, which has no effect: it keeps the velocities that it is given.
    #[non_exhaustive]
    IgnoredLock {
        /// The body.
        body: BodyId,
    },
}
