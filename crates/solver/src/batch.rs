//! Contacts side by side in SIMD lanes.
//!
//! A batch's rows are its points' normal rows, two rows of sliding friction, and then, if any lane needs them, one
//! against spinning and two against rolling. A row that a lane doesn't need has no mass there, and never binds.

use crate::Impulses;
use crate::lanes::Real;
use crate::machine::make_room;
use carom_geometry::Vec3;
use fearless_simd::Simd;

/// Contacts that share no body that moves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Batch<T: Real> {
    /// For each side, each lane's body, counted from the region's first slot.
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
    pub first_point: u32,
    pub points: u8,
    /// 0, 1 for spinning, or 3 for rolling too.
    pub turning: u8,
}

impl Layout {
    pub fn rows(&self) -> std::ops::Range<usize> {
        let first = self.first_row as usize;
        first..first + usize::from(self.points + 2 + self.turning)
    }

    /// The places of its normal rows' [`NormalTarget`]s.
    pub fn targets(&self) -> std::ops::Range<usize> {
        let first = self.first_point as usize;
        first..first + usize::from(self.points)
    }

    /// The axis along which one of its rows pushes, unless that row only turns.
    #[inline(always)]
    pub fn axis_of(&self, row: usize) -> Option<usize> {
        Some((row + 1).saturating_sub(self.points.into())).filter(|&axis| axis < 3)
    }
}

/// What every iteration reads of one constraint.
#[derive(Clone, Copy, Default)]
pub(crate) struct Row<T: Real> {
    /// For each side, the Jacobian of its whitened spin.
    pub turn: [[T::Lanes; 3]; 2],
    pub mass: T::Lanes,
    /// The velocity along the row with no impulses, less the velocity that is wanted.
    pub bias: T::Lanes,
    pub impulse: T::Lanes,
    /// What the last iteration added to the impulse.
    pub change: T::Lanes,
    /// The conjugate direction.
    pub heading: T::Lanes,
    /// For a normal row, the torque against spinning that its impulse can hold, in metres.
    pub lever: T::Lanes,
}

/// What is read of a row only between passes.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowExtra<T: Real> {
    /// The velocity along the row at the end, with no impulses.
    pub last: T::Lanes,
    /// The same at the start, but with the gyroscopic gain, which does no work of its own.
    pub first: T::Lanes,
    /// Half the guessed impulse.
    pub warm: T::Lanes,
    /// The impulse before a pass that may be undone.
    pub kept: T::Lanes,
}

/// What the later passes ask of a normal row.
#[derive(Clone, Copy, Default)]
pub(crate) struct NormalTarget<T: Real> {
    /// Its bias in the last pass, if it didn't rebound.
    pub aim: T::Lanes,
    /// Its gap at the end, beyond its slop and with no impulses, over the step's length.
    pub left: T::Lanes,
    /// What a pass of its own adds to its bias, to close its slop or undo its overlap.
    pub push: T::Lanes,
    /// The speed at which it should rebound.
    pub bounce: T::Lanes,
}

/// The rows of many batches, one after another.
#[derive(Default)]
pub(crate) struct Table<T: Real> {
    pub rows: Vec<Row<T>>,
    pub extras: Vec<RowExtra<T>>,
    pub targets: Vec<NormalTarget<T>>,
}

impl<T: Real> Table<T> {
    #[inline(always)]
    pub fn push(&mut self, (row, extra): (Row<T>, RowExtra<T>)) {
        self.rows.push(row);
        self.extras.push(extra);
    }

    #[inline(always)]
    pub fn push_both(&mut self, [first, second]: [(Row<T>, RowExtra<T>); 2]) {
        self.push(first);
        self.push(second);
    }
}

/// What some batches' contacts applied, in world axes. In the rows it is spread too thinly to be read one contact at a
/// time.
#[derive(Default)]
pub(crate) struct AppliedImpulses<T: Real> {
    /// For each batch, the first point's impulse and the friction.
    pushes: Vec<(T::Lanes, [T::Lanes; 3])>,
    /// The other points' impulses and the torque. It is left empty if no batch has any, as in a pile of balls.
    extras: Vec<[[T::Lanes; 3]; 2]>,
}

impl<T: Real> AppliedImpulses<T> {
    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, batches: &[Batch<T>], rows: &[Row<T>]) {
        let wide = batches.iter().any(|batch| batch.layout.rows().len() > 3);
        make_room(&mut self.pushes, batches.len());
        make_room(&mut self.extras, if wide { batches.len() } else { 0 });
        let impulse = |rows: &[Row<T>], index: usize| rows.get(index).map_or(Default::default(), |row| row.impulse);
        for batch in batches {
            let (points, others) = rows[batch.layout.rows()].split_at(batch.layout.points.into());
            let along =
                |axis: usize, row: usize| T::load3(simd, &batch.axes[axis]).times(T::load(simd, &impulse(others, row)));
            self.pushes.push((impulse(points, 0), along(1, 0).plus(along(2, 1)).to_lanes()));
            if wide {
                let torque = along(0, 2).plus(along(1, 3)).plus(along(2, 4)).to_lanes();
                self.extras.push([[impulse(points, 1), impulse(points, 2), impulse(points, 3)], torque]);
            }
        }
    }

    #[inline]
    pub fn impulses(&self, batch: usize, lane: usize) -> Impulses {
        let (first, friction) = &self.pushes[batch];
        let [others, torque] = match self.extras.get(batch) {
            Some([others, torque]) => [T::get(others, lane), T::get(torque, lane)],
            None => [Vec3::zeros(); 2],
        };
        let normal = [first[lane].into(), others.x, others.y, others.z];
        Impulses { normal, friction: T::get(friction, lane), torque }
    }
}
