//! Reading the model and the state together: where bodies and pairs are, and how they stand to each other.

use super::{Mode, State, SupportPlane, Trajectory, twist_of};
use crate::model::{Collider, Model, Pair};
use crate::tuning::rolling::LEVEL;
use crate::{Kind, Pose, Touch, Vec3};
use carom_geometry::{Frame, Motion};
use carom_narrowphase::pair::{Closest, Mover, closest};
use carom_solver::SolverBody;

/// Whether each of two bodies with this [dominance](View::dominance) can be moved by the other.
#[inline]
pub(crate) fn who_yields([first, second]: [u8; 2]) -> [bool; 2] {
    [first <= second && first < u8::MAX, second <= first && second < u8::MAX]
}

/// All that can be read about the bodies of a world.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub model: &'a Model,
    pub state: &'a State,
}

impl<'a> View<'a> {
    #[inline]
    pub fn trajectory(&self, body: u32) -> &'a Trajectory {
        &self.state.body(body).trajectory
    }

    /// See [`Trajectory::instant`].
    #[inline]
    pub fn instant(&self, body: u32) -> Motion {
        self.trajectory(body).instant(self.model.body(body), self.state.time)
    }

    /// The motion of each collider's own axes.
    #[inline]
    pub fn motions(&self, pair: Pair) -> [Motion; 2] {
        let [a, b] = self.model.both(pair);
        [a.motion(&self.trajectory(a.body).motion), b.motion(&self.trajectory(b.body).motion)]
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
        collider.motion(&self.trajectory(collider.body).motion).pose_at(time)
    }

    #[inline]
    pub fn poses(&self, [a, b]: Pair, time: f64) -> [Pose; 2] {
        [self.pose(a, time), self.pose(b, time)]
    }

    #[inline]
    pub fn frames(&self, pair: Pair, time: f64) -> [Frame; 2] {
        self.poses(pair, time).map(Frame::from)
    }

    /// The pair's closest pieces, in the first collider's axes, if their gap is under `limit`.
    pub fn closest(&self, pair: Pair, time: f64, limit: f64) -> Option<Closest> {
        let ([a, b], [first, second]) = (self.model.both(pair), self.poses(pair, time));
        closest(&a.geometry, &b.geometry, &Frame::from(first.relative(&second)), limit)
    }

    /// Whether each body of a pair can be moved by the other.
    #[inline]
    pub fn yields(&self, [a, b]: [u32; 2]) -> [bool; 2] {
        who_yields([self.dominance(a), self.dominance(b)])
    }

    /// A dynamic body yields to one that has at least its dominance, and a driven one to none.
    #[inline]
    pub fn dominance(&self, body: u32) -> u8 {
        if self.trajectory(body).is_driven() { u8::MAX } else { self.model.body(body).dominance() }
    }

    /// Whether the pair's next true touch stops the world or a body.
    #[inline]
    pub fn stops(&self, pair: Pair) -> bool {
        let moves =
            |collider: u32| self.model.collider(collider).stops && !self.is_frozen(self.model.collider(collider).body);
        (self.model.settings.stop_at_contact || moves(pair[0]) || moves(pair[1])) && !self.began_touching(pair)
    }

    /// Whether the pair stops with neither body left free to move. If one is, two meshes stop at their rest gap, so
    /// that it can bounce.
    #[inline]
    pub fn stops_whole(&self, pair: Pair) -> bool {
        let halts = |collider: &&Collider| collider.stops || self.trajectory(collider.body).is_driven();
        self.stops(pair) && (self.model.settings.stop_at_contact || self.model.both(pair).iter().all(halts))
    }

    pub fn began_touching(&self, pair: Pair) -> bool {
        self.state.began_touching.contains(self.model.bodies_of(pair))
    }

    fn is_frozen(&self, body: u32) -> bool {
        matches!(self.trajectory(body).mode, Mode::Driven { .. }) && self.trajectory(body).is_still()
    }

    /// The pair's plane as one that its ball can roll on in closed form, if it is static and level.
    #[inline]
    pub fn support(&self, pair: Pair) -> Option<SupportPlane> {
        let [plane, ball] = self.model.both(pair);
        let normal = plane.geometry.plane().filter(|_| plane.kind == Kind::Static)?;
        self.model.body(ball.body).ball.filter(|_| !self.is_tied(ball.body) && !self.model.body(plane.body).is_belt)?;
        let normal = plane.motion(&self.trajectory(plane.body).motion).rotation * normal;
        let weight = self.state.body(ball.body).acceleration;
        (weight.cross(&normal).norm() < -LEVEL * weight.dot(&normal)).then_some(SupportPlane { plane: pair[0], normal })
    }

    /// The body at `instant` as the solver sees it, with no forces.
    #[inline]
    pub fn solver_body(&self, body: u32, instant: &Motion) -> SolverBody {
        let (properties, position, twist) = (self.model.body(body), instant.position, twist_of(instant));
        if self.trajectory(body).is_driven() {
            return SolverBody { position, twist, driven: true, ..SolverBody::default() };
        }
        SolverBody {
            position,
            twist,
            acceleration: Vec3::zeros(),
            inverse_mass: properties.inverse_mass,
            inertia: properties.inertia(&instant.rotation),
            driven: false,
            load: 0,
        }
    }

    /// The velocity at which a body's surface runs over it, in world axes.
    #[inline]
    pub fn belt(&self, body: u32) -> Vec3 {
        let properties = self.model.body(body);
        if properties.is_belt {
            self.instant(body).rotation * properties.definition.surface_velocity
        } else {
            Vec3::zeros()
        }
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
            leaves[side].tile_at(pieces[side], self.poses(pair, self.state.time)[side].to_local(point))
        });
        let (ids, parts) = ([a, b].map(|each| self.model.id(each.body)), leaves.map(|leaf| leaf.part));
        if a.body < b.body {
            Touch { a: ids[0], b: ids[1], parts, point, normal, tile }
        } else {
            Touch { a: ids[1], b: ids[0], parts: [parts[1], parts[0]], point, normal: -normal, tile }
        }
    }
}
