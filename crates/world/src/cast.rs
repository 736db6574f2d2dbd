//! Where every body is and what it is doing, and the questions about a pair that follow from that.

use crate::collider::Collider;
use crate::course::{Course, Regime, with_twist};
use crate::error::OVERFLOW;
use crate::model::{Model, Pair};
use crate::rigid::Rigid;
use crate::rolling::Footing;
use crate::{Kind, Pose, Touch, Vec3};
use carom_geometry::{Frame, Motion};
use carom_narrowphase::pair::{Closest, Mover, closest};
use carom_solver::Twist;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// What changes about one body.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Live {
    pub course: Course,
    /// Its boxes hold it up to this time, and each of its pairs is checked up to the earlier of the two bodies'.
    pub until: f64,
    /// Counts its courses.
    pub version: u32,
    /// Its group and its place there, while it is solved or asleep.
    pub seat: Option<Seat>,
    pub resting: bool,
    /// From gravity and its force, in m/s².
    pub acceleration: Vec3,
    /// How far ahead its path is boxed, in metres.
    pub stride: f64,
    /// When it was last in an impact.
    pub struck: f64,
    /// How many impacts in a row have followed one another with no room between them.
    pub rattles: u32,
}

impl Live {
    /// Gives it a new course from `now`, unless that overflows. Then it is stopped, and the answer is false.
    #[inline(always)]
    pub fn set_course(&mut self, rigid: &Rigid, course: Course, now: f64) -> bool {
        let motion = &course.motion;
        let parts = [motion.position, motion.velocity, motion.acceleration, motion.spin, motion.rotation.imag()];
        let finite = parts.iter().fold(true, |all, part| (0..3).fold(all, |all, i| all & (part[i].abs() <= OVERFLOW)));
        if finite {
            self.course = course;
        } else {
            self.halt(rigid, course.regime, now);
        }
        (self.until, self.version) = (now, self.version.wrapping_add(1));
        finite
    }

    #[cold]
    fn halt(&mut self, rigid: &Rigid, regime: Regime, now: f64) {
        let motion = with_twist(&self.course.instant(rigid, self.course.motion.start), Twist::default());
        let regime = if let Regime::Solved { .. } = regime { regime } else { Regime::Driven { ends: f64::INFINITY } };
        self.course = Course { motion: Motion { start: now, ..motion }, regime };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub group: u32,
    pub slot: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cast {
    pub time: f64,
    pub bodies: Vec<Live>,
    /// Pairs that are let through each other until they are clear: a sensor and what is in it, a crushed body and its
    /// press, or a contact that the hook dropped.
    pub passing: BTreeSet<Pair>,
    /// Two bodies, the lower first, that were put in place overlapping, or touching when they would stop on contact.
    pub began_touching: BTreeSet<[u32; 2]>,
}

impl Cast {
    #[inline]
    pub fn body(&self, body: u32) -> &Live {
        &self.bodies[body as usize]
    }

    #[inline]
    pub fn body_mut(&mut self, body: u32) -> &mut Live {
        &mut self.bodies[body as usize]
    }
}

/// Whether each of two bodies of these [strengths](Stage::strength) can be moved by the other.
#[inline]
pub(crate) fn who_yields([first, second]: [u8; 2]) -> [bool; 2] {
    [first <= second && first < u8::MAX, second <= first && second < u8::MAX]
}

/// All that can be read about the bodies of a world.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub model: &'a Model,
    pub cast: &'a Cast,
}

impl<'a> Stage<'a> {
    #[inline]
    pub fn course(&self, body: u32) -> &'a Course {
        &self.cast.body(body).course
    }

    /// See [`Course::instant`].
    #[inline]
    pub fn instant(&self, body: u32) -> Motion {
        self.course(body).instant(self.model.body(body), self.cast.time)
    }

    /// The motion of each collider's own axes.
    #[inline]
    pub fn motions(&self, pair: Pair) -> [Motion; 2] {
        let [a, b] = self.model.both(pair);
        [a.motion(&self.course(a.body).motion), b.motion(&self.course(b.body).motion)]
    }

    #[inline]
    pub fn movers<'m>(&self, pair: Pair, [first, second]: &'m [Motion; 2]) -> [Mover<'m>; 2]
    where
        'a: 'm,
    {
        let [a, b] = self.model.both(pair);
        [Mover { geometry: &a.geometry, motion: first }, Mover { geometry: &b.geometry, motion: second }]
    }

    #[inline]
    pub fn pose(&self, collider: u32, time: f64) -> Pose {
        let collider = self.model.collider(collider);
        collider.motion(&self.course(collider.body).motion).pose_at(time)
    }

    #[inline]
    pub fn poses(&self, [a, b]: Pair, time: f64) -> [Pose; 2] {
        [self.pose(a, time), self.pose(b, time)]
    }

    /// The pair's closest pieces, in the first collider's axes, if their gap is under `limit`.
    pub fn closest(&self, pair: Pair, time: f64, limit: f64) -> Option<Closest> {
        let ([a, b], [first, second]) = (self.model.both(pair), self.poses(pair, time));
        closest(&a.geometry, &b.geometry, &Frame::from(first.relative(&second)), limit)
    }

    /// Whether each body of a pair can be moved by the other.
    #[inline]
    pub fn yields(&self, [a, b]: [u32; 2]) -> [bool; 2] {
        who_yields([self.strength(a), self.strength(b)])
    }

    /// A dynamic body yields to one that is at least as strong, and a driven one to none.
    #[inline]
    pub fn strength(&self, body: u32) -> u8 {
        if self.course(body).is_driven() { u8::MAX } else { self.model.body(body).strength() }
    }

    /// Whether the pair's next true touch stops the world or a body.
    #[inline]
    pub fn stops(&self, pair: Pair) -> bool {
        let moves =
            |collider: u32| self.model.collider(collider).stops && !self.is_frozen(self.model.collider(collider).body);
        (self.model.settings.stop_at_contact || moves(pair[0]) || moves(pair[1])) && !self.began_touching(pair)
    }

    /// Whether it leaves neither free to move. Otherwise two meshes stop at their rest gap, so that one can bounce.
    #[inline]
    pub fn stops_whole(&self, pair: Pair) -> bool {
        let halts = |collider: &&Collider| collider.stops || self.course(collider.body).is_driven();
        self.stops(pair) && (self.model.settings.stop_at_contact || self.model.both(pair).iter().all(halts))
    }

    pub fn began_touching(&self, pair: Pair) -> bool {
        self.cast.began_touching.contains(&self.model.bodies_in_order(pair))
    }

    fn is_frozen(&self, body: u32) -> bool {
        matches!(self.course(body).regime, Regime::Driven { .. }) && self.course(body).is_still()
    }

    /// The footing that the pair's plane offers its ball, if the plane is static and level.
    #[inline]
    pub fn footing(&self, pair: Pair) -> Option<Footing> {
        let [plane, ball] = self.model.both(pair);
        let normal = plane.geometry.plane().filter(|_| plane.kind == Kind::Static)?;
        self.model.body(ball.body).ball?;
        let normal = plane.motion(&self.course(plane.body).motion).rotation * normal;
        let weight = self.cast.body(ball.body).acceleration;
        (weight.cross(&normal).norm() < -1e-12 * weight.dot(&normal)).then_some(Footing { plane: pair[0], normal })
    }

    /// The opposite of gravity, or +z if there is none.
    #[inline]
    pub fn up(&self) -> Vec3 {
        (-self.model.settings.gravity).try_normalize(0.0).unwrap_or_else(Vec3::z)
    }

    /// What users are told of a pair's meeting now, given its point and its normal in world axes.
    #[inline]
    pub fn touch(&self, pair: Pair, pieces: [u32; 2], point: Vec3, normal: Vec3) -> Touch {
        let [a, b] = self.model.both(pair);
        let leaves = [a, b].map(|each| &self.model.body(each.body).shape.leaves()[each.leaf as usize]);
        let tile = (0..2).filter(|&side| leaves[side].tile.is_some()).find_map(|side| {
            leaves[side].tile_at(pieces[side], self.poses(pair, self.cast.time)[side].to_local(point))
        });
        let (ids, parts) = ([a, b].map(|each| self.model.id(each.body)), leaves.map(|leaf| leaf.part));
        if a.body < b.body {
            Touch { a: ids[0], b: ids[1], parts, point, normal, tile }
        } else {
            Touch { a: ids[1], b: ids[0], parts: [parts[1], parts[0]], point, normal: -normal, tile }
        }
    }
}
