//! Handing a pass over from the iterations to the direct solver, where the bodies hang together loosely enough for that.

use crate::batch::Batch;
use crate::direct::{ConstraintBlock, DenseRow, Direct};
use crate::envelope::STILL;
use crate::kernel::Change;
use crate::lanes::Real;
use crate::region::Region;
use fearless_simd::Level;

/// Up to this many bodies may be joined in any way that takes this work to factor, in products of blocks. Ten that all
/// touch take 285.
const FEW: (usize, usize) = (32, 300);
/// More contacts than this are taken to be a heap, with no look at their shape.
const MOST_CONTACTS: usize = 2400;

/// A solve's contacts, where its regions have them.
pub(crate) struct BatchedConstraints<'a, T: Real> {
    pub regions: &'a mut [Region<T>],
    /// Each contact's region and its place among that region's members.
    pub places: &'a [[u32; 2]],
}

#[derive(Default)]
pub(crate) struct BandedSolve {
    direct: Direct,
    pairs: Vec<[u32; 2]>,
    /// By slot: the root of its inverse mass along each axis.
    scales: Vec<[f64; 3]>,
}

impl<T: Real> BatchedConstraints<'_, T> {
    /// Each contact's region, batch and lane, and its bodies' slots.
    fn contacts(&self) -> impl Iterator<Item = (u32, &Batch<T>, usize, [u32; 2])> {
        self.places.iter().map(|&[index, member]| {
            let region = &self.regions[index as usize];
            let ((batch, lane), (_, slots)) = (region.lane_of(member), region.members[member as usize]);
            (index, batch, lane, slots.map(|slot| if slot == 0 { STILL } else { region.slots.start as u32 + slot }))
        })
    }
}

impl BandedSolve {
    /// Finishes a pass whose last iteration changed velocities by up to `error`. If it can't, or if that would be dear,
    /// it changes nothing and returns false.
    pub fn finish<T: Real>(
        &mut self,
        level: Level,
        batched: BatchedConstraints<T>,
        changes: &mut [Change<T>],
        error: f64,
        precision: f64,
    ) -> bool {
        if batched.places.len() > MOST_CONTACTS || !self.arrange(&batched, changes.len()) {
            return false;
        }
        self.read(&batched, changes.len());
        // An error that is spread along a line of bodies shows in an iteration only by its share at each contact. So this
        // is as near as iterations would have come.
        let precision = precision * (0.5 * changes.len() as f64).clamp(1.0, 16.0);
        if !self.direct.solve(level, changes.len(), error, precision) {
            return false;
        }
        batched.regions.iter_mut().flat_map(Region::rows_mut).for_each(|row| row.impulse = Default::default());
        for &DenseRow { impulse, home: [region, row, lane], .. } in &self.direct.lines {
            batched.regions[region as usize].rows_mut()[row as usize].impulse[lane as usize] = T::of(impulse);
        }
        for ((slot, change), scale) in (0..).zip(changes).zip(&self.scales) {
            let velocity = self.direct.velocity(slot);
            (0..6).for_each(|i| change[i] = T::of(velocity[i] * scale.get(i).unwrap_or(&1.0)));
        }
        true
    }

    fn arrange<T: Real>(&mut self, batched: &BatchedConstraints<T>, slots: usize) -> bool {
        self.pairs.clear();
        for (_, batch, lane, bodies) in batched.contacts() {
            // A body that pushes another and feels nothing would make the matrix lopsided.
            if (0..2).any(|side| bodies[side] != STILL && batch.yields[side][lane].into() == 0.0) {
                return false;
            }
            self.pairs.extend(Some(bodies).filter(|bodies| !bodies.contains(&STILL)));
        }
        self.pairs.dedup();
        // A chain or a tower takes one product for each pair.
        let affordable = if slots <= FEW.0 { FEW.1 } else { 2 * self.pairs.len().min(slots) };
        self.pairs.len() <= affordable.min(slots + FEW.1)
            && self.direct.envelope.arrange(slots, &self.pairs) <= affordable
    }

    /// Copies the rows that can bind.
    fn read<T: Real>(&mut self, batched: &BatchedConstraints<T>, slots: usize) {
        let Direct { lines, blocks, .. } = &mut self.direct;
        lines.clear();
        blocks.clear();
        self.scales.clear();
        self.scales.resize(slots, [0.0; 3]);
        for (region, batch, lane, bodies) in batched.contacts() {
            let scales = batch.inverse_mass.each_ref().map(|inverse| T::get(inverse, lane).map(f64::sqrt));
            for side in (0..2).filter(|&side| bodies[side] != STILL) {
                self.scales[bodies[side] as usize] = scales[side].into();
            }
            let (rows, points) = (batch.layout.rows(), usize::from(batch.layout.points));
            let line = |index: usize| {
                let row = &batched.regions[region as usize].rows()[rows.start + index];
                let axis =
                    batch.layout.axis_of(index).map_or(Default::default(), |axis| T::get(&batch.axes[axis], lane));
                let [a, b] = row.turn.each_ref().map(|turn| T::get(turn, lane));
                let parts = [-axis.component_mul(&scales[0]), a, axis.component_mul(&scales[1]), b];
                let [bias, mass, impulse] = [row.bias, row.mass, row.impulse].map(|lanes| lanes[lane].into());
                let grips = [batch.friction, row.lever, batch.rolling].map(|lanes| lanes[lane].into());
                let home = [region, (rows.start + index) as u32, lane as u32];
                DenseRow { jacobian: std::array::from_fn(|i| parts[i / 3][i % 3]), bias, mass, impulse, grips, home }
            };

            let first = lines.len();
            lines.extend((0..points).map(line).filter(|point| point.mass > 0.0 && point.bias < 0.5 * T::FAR));
            let own = first..lines.len();
            let frictions = [(0, 0..2), (1, 2..3), (2, 3..5)].map(|(kind, after)| {
                let before = lines.len();
                if points + after.end <= rows.len() && lines[own.clone()].iter().any(|point| point.grips[kind] > 0.0) {
                    lines.extend(after.map(|after| line(points + after)).filter(|line| line.mass > 0.0));
                }
                before..lines.len()
            });
            blocks.extend((!own.is_empty()).then_some(ConstraintBlock {
                bodies,
                points: own,
                frictions,
                limits: [0.0; 3],
            }));
        }
    }
}
