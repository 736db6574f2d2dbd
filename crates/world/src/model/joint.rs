//! The description of a joint, before it is added to a world.

use crate::error::{bounded, finite, not_negative, positive, require};
use crate::{BodyId, Error, Motor, Vec3};
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;
use std::sync::Arc;

/// A handle to a joint. It lasts as a [`BodyId`] does, and also once the joint has broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JointId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl JointId {
    /// A small number that no other joint in the world has at the same time. Until a joint is removed, it counts them from
    /// 0 in the order in which they were added.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// The ways in which a joint lets its second body move against its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// See [`Joint::hinge`].
    Hinge,
    /// See [`Joint::slider`].
    Slider,
    /// See [`Joint::ball`].
    Ball,
    /// See [`Joint::fixed`].
    Fixed,
    /// See [`Joint::distance`].
    Distance,
}

/// A joint to be added to a world. Its numbers are checked when it is added.
///
/// It joins a body `b` to a body `a`, or to the world if `a` is `None`. Anchors and axes are in world axes, with the bodies
/// where they are when it is added. Its position is b's turn about the axis by the right-hand rule, counting whole turns, or
/// b's travel along the axis, or a distance's own length. Where that is an angle, the forces along it are in N m.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    pub(crate) kind: JointKind,
    pub(crate) a: Option<BodyId>,
    pub(crate) b: BodyId,
    pub(crate) anchors: [Vec3; 2],
    pub(crate) axis: Option<Vec3>,
    pub(crate) position: f64,
    pub(crate) options: JointOptions,
}

/// What can be changed about a joint once it has been added.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct JointOptions {
    pub name: Option<Arc<str>>,
    pub limits: Option<[f64; 2]>,
    pub cone: Option<f64>,
    pub motor: Option<Motor>,
    /// The leader, the ratio and the offset.
    pub follows: Option<(JointId, f64, f64)>,
    pub friction: f64,
    pub damping: f64,
    pub armature: f64,
    pub restitution: f64,
    pub break_force: Option<f64>,
    pub break_torque: Option<f64>,
    pub collide: bool,
}

impl Joint {
    pub(crate) fn new(kind: JointKind, a: Option<BodyId>, b: BodyId, anchors: [Vec3; 2]) -> Self {
        Self { kind, a, b, anchors, axis: None, position: 0.0, options: JointOptions::default() }
    }

    /// Lets `b` turn about an axis through the anchor.
    pub fn hinge(a: impl Into<Option<BodyId>>, b: BodyId, anchor: impl Into<Vec3>, axis: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Hinge, a.into(), b, [anchor.into(); 2]).axis(axis)
    }

    /// Lets `b` travel along an axis. Its reaction is given about the anchor.
    pub fn slider(a: impl Into<Option<BodyId>>, b: BodyId, anchor: impl Into<Vec3>, axis: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Slider, a.into(), b, [anchor.into(); 2]).axis(axis)
    }

    /// Lets `b` turn in every way about the anchor.
    pub fn ball(a: impl Into<Option<BodyId>>, b: BodyId, anchor: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Ball, a.into(), b, [anchor.into(); 2])
    }

    /// Fixes `b` to `a`. Its reaction is given about the anchor.
    pub fn fixed(a: impl Into<Option<BodyId>>, b: BodyId, anchor: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Fixed, a.into(), b, [anchor.into(); 2])
    }

    /// A rod between a point of each body. With limits from 0 it is a rope, and with a motor's stiffness a spring.
    pub fn distance(a: impl Into<Option<BodyId>>, b: BodyId, on_a: impl Into<Vec3>, on_b: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Distance, a.into(), b, [on_a.into(), on_b.into()])
    }

    fn with(mut self, change: impl FnOnce(&mut JointOptions)) -> Self {
        change(&mut self.options);
        self
    }

    /// The name that errors use. By default `joint0`, `joint1` and so on.
    pub fn name(self, name: impl Into<Arc<str>>) -> Self {
        self.with(|options| options.name = Some(name.into()))
    }

    /// The axis, of any length but 0. A ball's points by default from the anchor to b's centre of mass.
    pub fn axis(self, axis: impl Into<Vec3>) -> Self {
        Self { axis: Some(axis.into()), ..self }
    }

    /// The position that a hinge, a slider or a ball has when it is added. 0 by default.
    pub fn position(self, position: f64) -> Self {
        Self { position, ..self }
    }

    /// The least and the greatest position, of which one may be infinite. A ball's are on its twist about its axis.
    pub fn limits(self, limits: impl Into<Option<[f64; 2]>>) -> Self {
        self.with(|options| options.limits = limits.into())
    }

    /// The most radians by which a ball's axis in `b` leans from that in `a`.
    pub fn cone(self, cone: impl Into<Option<f64>>) -> Self {
        self.with(|options| options.cone = cone.into())
    }

    /// What drives its position.
    pub fn motor(self, motor: impl Into<Option<Motor>>) -> Self {
        self.with(|options| options.motor = motor.into())
    }

    /// Keeps its position at `ratio` times that of `leader`, plus `offset`, as gears do. Force passes both ways. It stops
    /// following once the leader breaks or is removed.
    pub fn follows(self, leader: impl Into<Option<JointId>>, ratio: f64, offset: f64) -> Self {
        self.with(|options| options.follows = leader.into().map(|leader| (leader, ratio, offset)))
    }

    /// The greatest force of its friction. A ball has it about every axis.
    pub fn friction(self, friction: f64) -> Self {
        self.with(|options| options.friction = friction)
    }

    /// The force against each unit of its speed. A ball has it about every axis.
    pub fn damping(self, damping: f64) -> Self {
        self.with(|options| options.damping = damping)
    }

    /// Inertia that moves with its position, as a geared motor's rotor does, in kg m² or in kg.
    pub fn armature(self, armature: f64) -> Self {
        self.with(|options| options.armature = armature)
    }

    /// The speed of rebound from a limit over that of approach, from 0 (the default) to 1.
    pub fn restitution(self, restitution: f64) -> Self {
        self.with(|options| options.restitution = restitution)
    }

    /// It breaks under a greater force, in newtons. An impact's force is its impulse over 1/60 s.
    pub fn break_force(self, force: impl Into<Option<f64>>) -> Self {
        self.with(|options| options.break_force = force.into())
    }

    /// The same for the torque about b's anchor, in N m.
    pub fn break_torque(self, torque: impl Into<Option<f64>>) -> Self {
        self.with(|options| options.break_torque = torque.into())
    }

    /// Whether its two bodies collide. By default they pass through each other.
    pub fn collide(self, collide: bool) -> Self {
        self.with(|options| options.collide = collide)
    }

    /// Checks all that doesn't depend on the world.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.anchors.iter().try_for_each(|&anchor| finite("anchor", anchor).map(drop))?;
        self.axis.map(|axis| positive("the length of axis", finite("axis", axis)?.norm())).transpose()?;
        let has_position = !matches!(self.kind, JointKind::Fixed | JointKind::Distance);
        require(has_position || self.position == 0.0, "position", "left out for this type", self.position)?;
        bounded("position", self.position)?;
        self.options.check(self.kind)
    }
}

impl JointOptions {
    pub fn check(&self, kind: JointKind) -> Result<(), Error> {
        let invalid = |why: &str| Err(Error::Invalid(why.into()));
        if let Some([low, high]) = self.limits {
            bounded("the lower limit", if low == f64::NEG_INFINITY { 0.0 } else { low })?;
            bounded("the upper limit", if high == f64::INFINITY { 0.0 } else { high })?;
            if low > high {
                return invalid(&format!("the limits are the wrong way round: {low} is above {high}"));
            }
            require(kind != JointKind::Distance || high > 0.0, "a distance's upper limit", "above 0", high)?;
        }
        if let Some(cone) = self.cone {
            require((0.0..PI).contains(&cone), "cone", "from 0 to under pi radians", cone)?;
            if kind != JointKind::Ball {
                return invalid("only a ball joint has a cone");
            }
        }
        self.motor.iter().try_for_each(Motor::check)?;
        self.follows.map(|(_, ratio, offset)| bounded("ratio", ratio).and(bounded("offset", offset))).transpose()?;
        let resistances = [("friction", self.friction), ("damping", self.damping), ("armature", self.armature)];
        resistances.iter().try_for_each(|&(name, value)| not_negative(name, value).map(drop))?;
        require((0.0..=1.0).contains(&self.restitution), "restitution", "from 0 to 1", self.restitution)?;
        self.break_force.map(|force| positive("break_force", force)).transpose()?;
        self.break_torque.map(|torque| positive("break_torque", torque)).transpose()?;
        let moves = self.limits.is_some() || self.motor.is_some() || self.follows.is_some();
        if kind == JointKind::Fixed && (moves || resistances.iter().any(|&(_, value)| value > 0.0)) {
            return invalid(
                "a fixed joint doesn't move, so it has no limits, motor, follows, friction, damping or armature",
            );
        }
        Ok(())
    }
}
