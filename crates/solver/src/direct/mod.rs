//! Finishing a pass by a direct solve, whose cost depends on how the bodies are joined, and not on their masses.
//!
//! This file copies the rows out of their batches into f64, and copies the answer back. Velocities are scaled there so
//! that every mass and moment is 1.

mod interior;
mod joint_rows;

use crate::batch::{Batch, Change, twist_of};
use crate::cholesky::Graph;
use crate::joint::Joints;
use crate::lanes::Real;
use crate::pass::Base;
use crate::region::Region;
use crate::tuning::{LEFT_OUT_ABOVE, MAX_DIRECT_CONSTRAINTS, PRODUCTS_PER_CONE, SELECTIONS, WORTH_KEEPING};
use crate::{Effort, Report, Twist};
use carom_geometry::{Mat3, Vec3};
use fearless_simd::Level;
use interior::{Cone, ContactCones, InteriorPoint, STILL};
use joint_rows::JointRow;

#[derive(Default)]
pub(crate) struct Direct {
    method: InteriorPoint,
    graph: Graph,
    /// By place: the matrices that take a scaled velocity and a scaled spin to true ones.
    roots: Vec<(Vec3, Mat3)>,
    /// For each cone, its region, block and lane.
    homes: Vec<[u32; 3]>,
    /// The contacts that are solved.
    chosen: Vec<Chosen>,
    /// No budget up to this is worth trying on the present problem.
    hopeless_budget: usize,
}

/// One lane of a batch.
#[derive(Clone, Copy)]
struct Chosen {
    region: u32,
    batch: u32,
    lane: u8,
    /// A bit for each point that may bind.
    points: u8,
}

/// The slots of one lane's bodies among those of the whole problem.
pub(crate) fn slots_of<T: Real>(region: &Region<T>, batch: &Batch<T>, lane: usize) -> [Option<u32>; 2] {
    batch.slots.map(|slots| (slots[lane] != 0).then(|| region.slots.start as u32 + slots[lane]))
}

/// The speed at which each of a lane's points parts, beyond what is asked of it, and whether it bears a load.
fn partings<T: Real>(
    region: &Region<T>,
    batch: &Batch<T>,
    lane: usize,
    changes: &[Change<T>],
) -> impl Iterator<Item = (f64, bool)> {
    let [a, b] = slots_of(region, batch, lane)
        .map(|slot| slot.map_or(Twist::default(), |slot| twist_of(&changes[slot as usize])));
    let (normal, offset) = (T::get(&batch.axes[0], lane), T::get(&batch.offset, lane));
    region.blocks[batch.shape.blocks()].iter().take(batch.shape.points.into()).map(move |block| {
        let (arm, responds) = (T::get(&block.arm, lane), block.response[0][lane].into() > 0.0);
        let parting = (b.at(arm) - a.at(arm + offset)).dot(&normal) + block.bias[0][lane].into();
        (if responds { parting } else { f64::INFINITY }, block.impulse[0][lane].into() > 0.0)
    })
}

impl Direct {
    pub fn forget_problem(&mut self) {
        self.hopeless_budget = 0;
    }

    /// Finishes a pass that is out by `error`, and returns its residual. If it can't improve the
    /// pass, or if factoring would take more than `budget` products of blocks, it changes nothing.
    pub fn finish<T: Real>(
        &mut self,
        (level, regions, joints, changes): (Level, &mut [Region<T>], &mut Joints, &mut [Change<T>]),
        base: Base,
        (mut error, budget): (f64, usize),
        &Effort { direct_precision: precision, direct_steps, .. }: &Effort,
        report: &mut Report,
    ) -> Option<f64> {
        if budget <= self.hopeless_budget {
            return None;
        }
        let (margin, mut reached) = (LEFT_OUT_ABOVE * error, None);
        self.choose(regions, changes, base, margin);
        for _ in 0..SELECTIONS {
            let work = self.arrange(regions, joints, changes.len(), budget);
            report.direct_work += work.unwrap_or_else(|so_far| so_far) + PRODUCTS_PER_CONE * changes.len();
            let Ok(work) = work else {
                (self.hopeless_budget, report.over_budget) = (budget, budget);
                break;
            };
            let mass = self.read(regions, joints, changes.len(), base);
            let (residual, steps) = self.method.solve(level, [error, precision], mass, direct_steps);
            report.factorings += steps;
            report.direct_work += steps as usize
                * (work + PRODUCTS_PER_CONE * (self.method.cones.len() + self.method.joint_rows.len() / 3));
            if residual > precision.max(WORTH_KEEPING * error) {
                // The problem may have no answer.
                self.hopeless_budget = usize::MAX;
                break;
            }
            self.write(regions, changes);
            joints.set_impulses(self.method.joint_rows.iter().map(|row| row.impulse));
            error = self.choose(regions, changes, base, margin);
            reached = Some(residual.max(error));
            if error <= residual.max(precision) {
                break;
            }
        }
        reached
    }

    /// Chooses the points that bear a load, or part at less than `margin`. Returns the greatest speed at which one closes.
    fn choose<T: Real>(&mut self, regions: &[Region<T>], changes: &[Change<T>], base: Base, margin: f64) -> f64 {
        self.chosen.clear();
        let mut fastest = 0.0_f64;
        for (index, region) in (0..).zip(regions) {
            for ((place, batch), detail) in (0..).zip(&region.batches).zip(&region.details) {
                for lane in 0..detail.count {
                    let mut points = 0;
                    for (point, (parting, is_loaded)) in partings(region, batch, lane, changes).enumerate() {
                        // What a point has given the bodies already, it may have to take back.
                        let has_given = base == Base::Applied
                            && region.block_details[batch.shape.blocks()][point].base[0][lane].into() > 0.0;
                        points |= u8::from(is_loaded || has_given || parting < margin) << point;
                        fastest = if is_loaded { fastest } else { fastest.max(-parting) };
                    }
                    self.chosen.extend((points != 0).then_some(Chosen {
                        region: index,
                        batch: place,
                        lane: lane as u8,
                        points,
                    }));
                }
            }
        }
        fastest
    }

    /// See [`Pattern::arrange`](crate::cholesky::Pattern::arrange).
    fn arrange<T: Real>(
        &mut self,
        regions: &[Region<T>],
        joints: &Joints,
        slots: usize,
        budget: usize,
    ) -> Result<usize, usize> {
        if self.chosen.len() > MAX_DIRECT_CONSTRAINTS {
            return Err(0);
        }
        let pairs = self.chosen.iter().filter_map(|chosen| {
            let region = &regions[chosen.region as usize];
            let [a, b] = slots_of(region, &region.batches[chosen.batch as usize], chosen.lane.into());
            Some([a?, b?])
        });
        self.method.pattern.arrange(&mut self.graph, slots, pairs.chain(joints.joined_slots()), budget)
    }

    /// Copies the chosen rows, and returns the mass of all their bodies.
    fn read<T: Real>(&mut self, regions: &[Region<T>], joints: &Joints, slots: usize, base: Base) -> f64 {
        self.roots.clear();
        self.roots.resize(slots, Default::default());
        self.method.clear(slots);
        self.homes.clear();
        for chosen in &self.chosen {
            let (region, lane) = (&regions[chosen.region as usize], chosen.lane.into());
            let (detail, batch) = (&region.details[chosen.batch as usize], &region.batches[chosen.batch as usize]);
            for (side, slot) in slots_of(region, batch, lane).into_iter().enumerate() {
                if let Some(slot) = slot.filter(|_| detail.yields[side][lane].into() > 0.0) {
                    let [diagonal, others] = batch.inverse_inertia[side].each_ref().map(|part| T::get(part, lane));
                    let root = (T::get(&batch.inverse_mass[side], lane).map(f64::sqrt), square_root(diagonal, others));
                    self.roots[self.method.pattern.place(slot) as usize] = root;
                }
            }
        }
        for (slot, inverse_mass, inverse) in joints.inverse_masses() {
            let root = square_root(inverse.diagonal(), Vec3::new(inverse.m12, inverse.m23, inverse.m31));
            self.roots[self.method.pattern.place(slot) as usize] = (inverse_mass.map(f64::sqrt), root);
        }
        joints.each_row(|row| self.method.joint_rows.push(JointRow::new(&row, &self.method.pattern, &self.roots)));
        for place in 0..self.chosen.len() {
            self.read_contact(&regions[self.chosen[place].region as usize], self.chosen[place], base);
        }
        let masses =
            self.roots.iter().map(|(root, _)| root.max()).filter(|&root| root > 0.0).map(|root| 1.0 / (root * root));
        masses.sum::<f64>().max(self.method.cones.iter().map(|cone| cone.mass).fold(0.0, f64::max))
    }

    fn read_contact<T: Real>(&mut self, region: &Region<T>, chosen: Chosen, base: Base) {
        let (index, batch, lane) = (chosen.region, chosen.batch as usize, usize::from(chosen.lane));
        let (detail, batch, method) = (&region.details[batch], &region.batches[batch], &mut self.method);
        let places = slots_of(region, batch, lane).map(|slot| slot.map_or(STILL, |slot| method.pattern.place(slot)));
        let [first, second] = places.map(|place| self.roots.get(place as usize).copied().unwrap_or_default());
        let (axes, offset) = (batch.axes.each_ref().map(|axis| T::get(axis, lane)), T::get(&batch.offset, lane));
        let (start, points) = (method.cones.len(), usize::from(batch.shape.points));
        for (place, number) in batch.shape.blocks().enumerate() {
            let (block, is_point) = (&region.blocks[number], place < points);
            let (arm, response) = (T::get(&block.arm, lane), block.response.map(|response| response[lane].into()));
            let (bias, applied) = (T::get(&block.bias, lane), T::get(&region.block_details[number].base, lane));
            if response == [0.0; 2] || is_point && chosen.points >> place & 1 == 0 {
                continue;
            }
            let rows = axes.map(|axis| {
                let (push, levers) = if is_point {
                    (axis, [(arm + offset).cross(&axis), arm.cross(&axis)])
                } else {
                    (Vec3::zeros(), [axis; 2])
                };
                let parts = [
                    -first.0.component_mul(&push),
                    -first.1.tr_mul(&levers[0]),
                    second.0.component_mul(&push),
                    second.1.tr_mul(&levers[1]),
                ];
                std::array::from_fn(|i| parts[i / 3][i % 3])
            });
            let mass = 1.0 / response[0].max(response[1]);
            let grips = if is_point { [0.0, batch.friction[lane].into()] } else { [arm.x, arm.y] };
            let applied = if base == Base::Applied { applied } else { Vec3::zeros() };
            let scale = if is_point { 1.0 } else { arm.z.sqrt() };
            let (impulse, state) = (T::get(&block.impulse, lane), Default::default());
            method.cones.push(Cone { rows, bias, applied, impulse, mass, is_point, grips, scale, state });
            self.homes.push([index, number as u32, lane as u32]);
        }
        let yields = detail.yields.map(|yields| yields[lane].into() > 0.0);
        method.contacts.push(ContactCones { places, yields, cones: start..method.cones.len() });
    }

    fn write<T: Real>(&self, regions: &mut [Region<T>], changes: &mut [Change<T>]) {
        regions.iter_mut().flat_map(|region| &mut region.blocks).for_each(|block| block.impulse = Default::default());
        for (cone, &[region, block, lane]) in self.method.cones.iter().zip(&self.homes) {
            T::put(&mut regions[region as usize].blocks[block as usize].impulse, lane as usize, cone.impulse);
        }
        for (slot, change) in (0..).zip(changes) {
            let place = self.method.pattern.place(slot) as usize;
            let ((linear, angular), scaled) = (&self.roots[place], &self.method.velocities[place]);
            let (velocity, spin) = (
                linear.component_mul(&Vec3::from_row_slice(&scaled[..3])),
                angular * Vec3::from_row_slice(&scaled[3..]),
            );
            *change = [velocity.x, velocity.y, velocity.z, spin.x, spin.y, spin.z, 0.0, 0.0].map(T::of);
        }
    }
}

/// The Cholesky factor of a symmetric matrix, from its diagonal and its elements xy, yz and zx. A locked axis has zeros.
fn square_root(diagonal: Vec3, others: Vec3) -> Mat3 {
    let over = |value: f64, pivot: f64| if pivot > 0.0 { value / pivot } else { 0.0 };
    let xx = diagonal.x.sqrt();
    let (yx, zx) = (over(others.x, xx), over(others.z, xx));
    let yy = (diagonal.y - yx * yx).max(0.0).sqrt();
    let zy = over(others.y - yx * zx, yy);
    Mat3::new(xx, 0.0, 0.0, yx, yy, 0.0, zx, zy, (diagonal.z - zx * zx - zy * zy).max(0.0).sqrt())
}
