//! Contacts side by side in SIMD lanes.
//!
//! A batch has a block of three rows for each point: along the normal, and along two tangents. If any lane has rolling or
//! spinning friction, a last block turns about the same three axes. A block that a lane doesn't need has no response
//! there, and never binds. What every iteration reads is kept apart from what is read only between passes.

use crate::Twist;
use crate::lanes::Real;
use carom_geometry::Vec3;
use std::ops::Range;

type Triple<T> = [<T as Real>::Lanes; 3];

/// What contacts have added to a body's velocity and spin, padded to a whole vector.
pub(crate) type Change<T> = [T; 8];

#[inline]
pub(crate) fn twist_of<T: Real>(change: &Change<T>) -> Twist {
    let [x, y, z, p, q, r, ..] = change.map(Into::into);
    Twist { velocity: Vec3::new(x, y, z), spin: Vec3::new(p, q, r) }
}

/// Contacts that share no body that moves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Batch<T: Real> {
    /// For each side, each lane's body, counted from the region's first slot.
    pub slots: [[u32; 8]; 2],
    /// The normal and the two tangents.
    pub axes: [Triple<T>; 3],
    /// From the first body's centre to the second's.
    pub offset: Triple<T>,
    /// Both are zero on a side that doesn't yield.
    pub inverse_mass: [Triple<T>; 2],
    /// Its diagonal, and then its elements xy, yz and zx.
    pub inverse_inertia: [[Triple<T>; 2]; 2],
    pub friction: T::Lanes,
    pub shape: BatchShape,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct BatchShape {
    pub first_block: u32,
    pub points: u8,
    /// Whether a block against spinning and rolling follows the points.
    pub turning: bool,
}

impl BatchShape {
    #[inline(always)]
    pub fn blocks(&self) -> Range<usize> {
        let first = self.first_block as usize;
        first..first + usize::from(self.points) + usize::from(self.turning)
    }
}

/// Three rows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Block<T: Real> {
    /// From the second body's centre to the point. For the turning block, the greatest torque against spinning and then
    /// against rolling, for each unit of load, and the square of a length that makes its spins into speeds.
    pub arm: Triple<T>,
    /// The change of velocity for each unit of impulse: along the normal, and along the stiffest tangent. With a
    /// response for each tangent, an impulse at its limit would not oppose the slip.
    pub response: [T::Lanes; 2],
    /// The change of velocity along each tangent for each unit of impulse along the normal.
    pub coupling: [T::Lanes; 2],
    /// The velocity along each row with no changes, less the velocity that is wanted.
    pub bias: Triple<T>,
    pub impulse: Triple<T>,
    /// What the last iteration added to the impulse.
    pub change: Triple<T>,
    /// The conjugate direction.
    pub heading: Triple<T>,
}

/// The rest of a batch. Flags are one or zero.
#[derive(Clone, Copy, Default)]
pub(crate) struct BatchDetail<T: Real> {
    /// Each lane's constraint, and how many lanes are used.
    pub constraints: [u32; 8],
    pub count: usize,
    /// For each side, each lane's body by its number in the problem.
    pub bodies: [[u32; 8]; 2],
    pub yields: [T::Lanes; 2],
    /// The normal as it was given, from which it is derived at any pose.
    pub normal: Triple<T>,
    /// For each side, whether the normal turns with it.
    pub faces: [T::Lanes; 2],
    /// Whether the points are on the first body's surface, and not on the second's.
    pub on_first: T::Lanes,
    /// From the core to those points, along the normal.
    pub lift: T::Lanes,
    /// The distance between the cores at which the contact is closed.
    pub reach: T::Lanes,
    /// See [`Contact::belt`](crate::Contact::belt).
    pub belt: Triple<T>,
    pub slop: T::Lanes,
    pub push_speed: T::Lanes,
    pub restitution: T::Lanes,
    pub bounce_threshold: T::Lanes,
    /// Its place among the region's [`Curves`], if any lane has an edge or a cylinder.
    pub curves: Option<u32>,
    /// Whether any lane's normal is not that of a face.
    pub has_free_normal: bool,
    pub has_belt: bool,
    /// Whether any lane has a belt, or a body that moves and doesn't yield.
    pub has_driver: bool,
}

/// For each side of a batch, what only some contacts have. Vectors and radii are zero in the other lanes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Curves<T: Real> {
    pub edges: [Triple<T>; 2],
    pub axes: [Triple<T>; 2],
    /// For each point, the radius of the circle that it rolls round.
    pub radii: [[T::Lanes; 4]; 2],
    pub has_cylinder: bool,
}

/// The rest of a block. Velocities and impulses are along its three axes.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockDetail<T: Real> {
    pub used: T::Lanes,
    /// See [`Point`](crate::Point).
    pub anchor: Triple<T>,
    pub span: Triple<T>,
    /// At the start.
    pub gap: T::Lanes,
    pub first_velocity: Triple<T>,
    /// In the pass that moves the bodies, the guessed impulse of half a substep. In the last pass, the velocity with no
    /// changes.
    pub carried: Triple<T>,
    /// The part of the impulse that the bodies have had already, or the impulse before a pass that is to be undone.
    pub base: Triple<T>,
    /// The speed at which it should rebound.
    pub bounce: T::Lanes,
}

/// A body's numbers, in whole vectors.
#[derive(Clone, Copy)]
pub(crate) struct Packed<T> {
    /// Its twist, its inverse mass and its inverse inertia.
    pub dynamics: [[T; 8]; 2],
    /// Its displacement over the substep, its rotation vector and the two factors that make that a quaternion, and
    /// the [`Change`] that gives this motion.
    pub motion: [[T; 8]; 2],
}

/// Sums and a maximum over lanes and regions, always taken in the same order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub sums: [f64; 5],
    pub most: f64,
}

impl Totals {
    pub fn and(self, other: Self) -> Self {
        Self { sums: std::array::from_fn(|i| self.sums[i] + other.sums[i]), most: self.most.max(other.most) }
    }

    #[inline(always)]
    pub fn of<T: Real>(sums: &[T::Lanes], most: T::Lanes) -> Self {
        let mut totals = Self::default();
        for lane in 0..T::LANES {
            totals.most = totals.most.max(most[lane].into());
            totals.sums.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum[lane].into());
        }
        totals
    }
}
