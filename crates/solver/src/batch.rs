//! Contacts side by side in SIMD lanes.
//!
//! A batch's rows are its points' normal rows, two rows of sliding friction, and then, if any lane needs them, one
//! against spinning and two against rolling. A row that a lane doesn't need has no mass there, and never binds.

use crate::Impulses;
use crate::lanes::Real;
use fearless_simd::Simd;

/// Contacts that share no body that moves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Batch<T: Real> {
    /// For each side, each lane's body, counted from the zone's first slot.
    pub slots: [[u32; 8]; 2],
    /// The normal and the two tangents.
    pub axes: [[T::Lanes; 3]; 3],
    pub inverse_mass: [[T::Lanes; 3]; 2],
    /// One or zero.
    pub yields: [T::Lanes; 2],
    pub friction: T::Lanes,
    pub rolling: T::Lanes,
    pub layout: Layout,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    pub first_row: u32,
    pub points: u8,
    /// 0, 1 for spinning, or 3 for rolling too.
    pub turning: u8,
}

impl Layout {
    pub fn rows(&self) -> std::ops::Range<usize> {
        let first = self.first_row as usize;
        first..first + usize::from(self.points + 2 + self.turning)
    }

    /// The axis along which one of its rows pushes, unless that row only turns.
    #[inline(always)]
    pub fn axis_of(&self, row: usize) -> Option<usize> {
        Some((row + 1).saturating_sub(self.points.into())).filter(|&axis| axis < 3)
    }
}

/// What every sweep reads of one constraint.
#[derive(Clone, Copy, Default)]
pub(crate) struct Row<T: Real> {
    /// For each side, the Jacobian of its whitened spin.
    pub turn: [[T::Lanes; 3]; 2],
    pub mass: T::Lanes,
    /// The velocity along the row with no impulses, less the velocity that is wanted.
    pub bias: T::Lanes,
    pub impulse: T::Lanes,
    /// What the last sweep added to the impulse.
    pub change: T::Lanes,
    /// The conjugate direction.
    pub heading: T::Lanes,
    /// For a normal row, the torque against spinning that its impulse can hold, in metres.
    pub lever: T::Lanes,
}

/// What is read of a row only between passes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spare<T: Real> {
    /// The velocity along the row at the end, with no impulses.
    pub last: T::Lanes,
    /// The same at the start, but with the gyroscopic gain, which does no work of its own.
    pub first: T::Lanes,
    /// Its bias in the last pass, if it didn't rebound.
    pub aim: T::Lanes,
    /// Half the guessed impulse.
    pub warm: T::Lanes,
    /// A normal row's gap at the end, beyond its slop and with no impulses, over the step's length.
    pub left: T::Lanes,
    /// What a pass of its own adds to a normal row's bias, to close its slop or undo its overlap.
    pub push: T::Lanes,
    /// The impulse before a pass that may be undone.
    pub kept: T::Lanes,
    /// The speed at which a normal row should rebound.
    pub bounce: T::Lanes,
}

/// What a batch's contacts applied, in world axes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Harvest<T: Real> {
    normal: [T::Lanes; 4],
    friction: [T::Lanes; 3],
    torque: [T::Lanes; 3],
}

impl<T: Real> Harvest<T> {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, batch: &Batch<T>, rows: &[Row<T>]) -> Self {
        let (points, others) = rows[batch.layout.rows()].split_at(batch.layout.points.into());
        let impulse = |rows: &[Row<T>], index: usize| rows.get(index).map_or(Default::default(), |row| row.impulse);
        let along =
            |axis: usize, row: usize| T::load3(simd, &batch.axes[axis]).times(T::load(simd, &impulse(others, row)));
        Self {
            normal: [impulse(points, 0), impulse(points, 1), impulse(points, 2), impulse(points, 3)],
            friction: along(1, 0).plus(along(2, 1)).to_lanes(),
            torque: along(0, 2).plus(along(1, 3)).plus(along(2, 4)).to_lanes(),
        }
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Impulses {
        let normal = std::array::from_fn(|point| self.normal[point][lane].into());
        Impulses { normal, friction: T::get(&self.friction, lane), torque: T::get(&self.torque, lane) }
    }
}
