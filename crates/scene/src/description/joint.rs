//! The keys of a joint.

use crate::setting::{
    Argument, Data, Item, Located, NonNegative, Positive, Schema, Setting, Share, Sort, Step, Text, Value, table, words,
};
use carom::{Joint, JointKind, Motor, Timetable};
use carom_io::{Result, refuse};
use serde_json::json;

table! {
    /// A joint between two bodies, or between a body and the world. Where it turns, its lengths are radians and its forces N m.
    struct JointTable {
        /// Unique among joints, with no dot. By default joint0, joint1 and so on, by its place in the list.
        name: Option<Located<Text>> = None,
        /// How it lets b move against a.
        r#type: JointKind,
        /// The name of its first body. By default the world.
        a: Option<Located<Text>> = None,
        /// The name of its second body.
        b: Located<Text>,
        /// Where it is at the start, in world axes. By default b's position, or for a distance, a's.
        anchor: Option<[f64; 3]> = None,
        /// Where a distance ends on b at the start, in world axes. By default b's position.
        anchor_b: Option<Located<[f64; 3]>> = None,
        /// In world axes, at the start. A hinge and a slider need one. A ball's points by default at b's centre of mass.
        axis: Option<Located<[f64; 3]>> = None,
        ..keys: JointKeys,
    }
}

table! {
    /// What can be changed about a joint as it runs.
    struct JointKeys for Joint {
        /// The least and the greatest position: a hinge's or a slider's from the start, or a distance's own length.
        limits: Option<Located<Range>> = None,
        /// The most radians by which a ball's axis in b leans from that in a.
        cone: Option<NonNegative> = None => cone,
        /// The least and the greatest turn of a ball about its axis, in radians.
        twist: Option<Located<Range>> = None,
        /// What drives its position.
        motor: Option<MotorTable> = None,
        /// Keeps its position in step with another joint's, as gears do.
        follows: Option<FollowsTable> = None,
        /// The greatest force of its friction.
        friction: Option<NonNegative> = None => friction,
        /// The force against each unit of its speed.
        damping: Option<NonNegative> = None => damping,
        /// Inertia that moves with its position, as a geared motor's rotor does.
        armature: Option<NonNegative> = None => armature,
        /// Rebound speed over approach speed at a limit. By default 0.
        restitution: Option<Share> = None => restitution,
        /// It breaks under a greater force, in newtons. An impact's force is its impulse over 1/60 s.
        break_force: Option<Positive> = None => break_force,
        /// The same for the torque about b's anchor, in N m.
        break_torque: Option<Positive> = None => break_torque,
        /// Whether a and b collide. By default they pass through each other.
        collide: Option<bool> = None => collide,
    }
}

table! {
    /// With a stiffness or a damping it is a spring. With neither it holds its position or its velocity rigidly.
    struct MotorTable for Motor {
        /// The position that it goes to: a number, or a timetable of [time, value].
        position: Option<Timed> = None => position,
        /// The velocity that it keeps: a number, or a timetable of [time, value].
        velocity: Option<Timed> = None => velocity,
        /// The force that it pushes with: a number, or a timetable of [time, value].
        force: Option<Timed> = None => force,
        /// The force for each unit by which the joint is short of the position.
        stiffness: Option<NonNegative> = None => stiffness,
        /// The force for each unit by which the joint is short of the velocity.
        damping: Option<NonNegative> = None => damping,
        /// The greatest force that it gives, either way.
        max_force: Option<NonNegative> = None => max_force,
    }
}

table! {
    /// The position is the ratio times the other joint's, plus the offset.
    struct FollowsTable {
        /// The other joint's name.
        joint: Located<Text>,
        /// By default 1.
        ratio: f64 = 1.0,
        /// By default 0.
        offset: f64 = 0.0,
    }
}

words!(JointKind {
    "hinge" => JointKind::Hinge,
    "slider" => JointKind::Slider,
    "ball" => JointKind::Ball,
    "fixed" => JointKind::Fixed,
    "distance" => JointKind::Distance,
});

impl Item for JointTable {
    fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|name| name.value.as_str())
    }

    fn label(place: usize) -> Text {
        smol_str::format_smolstr!("joint{place}")
    }

    fn placed(&mut self, place: usize) {
        self.name.get_or_insert_with(|| Located { value: Self::label(place), line: self.line });
    }
}

/// A least and a greatest value, which a key names as 0 and 1.
#[derive(Clone, Debug)]
pub(crate) struct Range(pub [f64; 2]);

impl Setting for Range {
    fn blank() -> Self {
        Self([0.0; 2])
    }

    fn schema() -> Schema {
        <[f64; 2]>::schema()
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        if !value.list().is_ok_and(|items| items.len() == 2) {
            return Err(value.mismatch("2 numbers, [least, greatest]"));
        }
        self.0.assign(value)?;
        if let [low, high] = self.0
            && low > high
        {
            refuse!("they are the wrong way round: {low} is above {high}");
        }
        Ok(())
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        self.0.child(step)
    }
}

/// A number, or a list of `[time, value]`.
#[derive(Clone, Debug)]
pub(crate) struct Timed(Vec<[f64; 2]>);

impl Setting for Timed {
    fn blank() -> Self {
        Self(vec![[0.0; 2]])
    }

    fn schema() -> Schema {
        json!({ "anyOf": [f64::schema(), { "type": "array", "items": <[f64; 2]>::schema(), "minItems": 1 }] })
    }

    fn assign(&mut self, value: &Value) -> Result<()> {
        let is_point = |point: &Value| matches!(&point.data, Data::List(both) if both.len() == 2);
        self.0 = match &value.data {
            Data::List(points) if !points.is_empty() && points.iter().all(is_point) => Setting::read(value)?,
            Data::List(_) => return Err(value.mismatch("a number, or a timetable such as [[0, 0], [1, 2.5]]")),
            _ => vec![[0.0, value.number()?]],
        };
        if let Some(pair) = self.0.windows(2).find(|pair| pair[0][0] >= pair[1][0]) {
            refuse!("its times must rise, and {} comes after {}", pair[1][0], pair[0][0]);
        }
        Ok(())
    }

    fn sort(&self) -> Sort {
        Sort::Number
    }

    fn child(&mut self, step: &Step) -> Result<&mut dyn Setting> {
        self.0.child(step)
    }
}

impl Argument for Timed {
    type Plain = Timetable;

    fn argument(&self) -> Option<Timetable> {
        Some(self.0.clone().into())
    }
}
