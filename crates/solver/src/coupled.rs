//! Iterating on a few contacts against what whole mechanisms do.
//!
//! An ordinary iteration pushes on a foot as if it were loose, though the whole robot stands behind it, and so passes on only
//! a sliver of the load. Here the response of each contact to every other is worked out first, through the factors that the
//! mechanisms have already. Gauss-Seidel on that small dense matrix then takes a few sweeps, at any ratio of masses. It holds
//! while the same rows of the joints are free, so the pass goes on to check its answer.

use crate::batch::Change;
use crate::cholesky::Block;
use crate::direct::slots_of;
use crate::joint::{Joints, Passage, Six, dot, six};
use crate::lanes::Real;
use crate::region::Region;
use crate::tuning::{COUPLED_PRECISION, COUPLED_SWEEPS, LEAST_RESPONSE, MOST_COUPLED, PAST_BOUND, SLIDING_STEPS};
use carom_geometry::{Mat3, Vec3};
use nalgebra::{Matrix2, Vector2};

/// Three rows of a contact: a point's, or those against turning.
struct Cone {
    /// Its region, block and lane.
    home: [usize; 3],
    sides: [Option<Side>; 2],
    law: Law,
    first_impulse: Vec3,
    /// Its part of `Coupled::passages`.
    passages: std::ops::Range<usize>,
    /// Its response to its own impulse, kept from being singular, and the inverse of that.
    response: Mat3,
    mass: Mat3,
}

enum Law {
    /// With its coefficient of friction.
    Point(f64),
    /// With the first cone of its contact, its grips against spinning and rolling, and what makes its spins into speeds.
    Turning(usize, Vec3),
}

/// What a cone's rows do to one body that moves.
struct Side {
    slot: usize,
    effects: [Six; 3],
    /// The slot that stands for all that is welded to that body, and each row with its effect on the whole.
    host: usize,
    on_whole: [[Six; 2]; 3],
}

/// A cone's impulse and its velocity, which momentum carries on together.
type Standing = [Vec3; 2];

#[derive(Default)]
pub(crate) struct Coupled {
    cones: Vec<Cone>,
    passages: Vec<Passage>,
    passed: Vec<[f64; 3]>,
    /// By columns.
    matrix: Vec<Mat3>,
    standings: Vec<Standing>,
    /// Those of the start of the last sweep, and the conjugate direction.
    trails: Vec<[Standing; 2]>,
}

impl Coupled {
    /// Improves the contacts' impulses and gives them to their bodies, unless it returns false. The mechanisms must have been
    /// solved, and have to be again. A point that is parting at over `margin` is left out.
    ///
    /// Whole steps soon find which of the joints' rows are free, but can go round in a circle. One that `is_wary` ends just
    /// past the first bound that it brings a row to, and so only goes downhill.
    pub fn improve<T: Real>(
        &mut self,
        (regions, joints, changes): (&mut [Region<T>], &mut Joints, &mut [Change<T>]),
        unit_mass: f64,
        [margin, precision]: [f64; 2],
        is_wary: bool,
    ) -> bool {
        if self.read(regions, joints, changes, [unit_mass, margin]).is_none() || self.cones.is_empty() {
            return false;
        }
        self.assemble();
        self.iterate(COUPLED_PRECISION * precision);
        if !self.standings.as_flattened().iter().all(|part| part.iter().all(|each| each.is_finite())) {
            return false;
        }
        let steps =
            || self.cones.iter().zip(&self.standings).map(|(cone, [impulse, _])| (impulse - cone.first_impulse, cone));
        let passages = steps().map(|(step, cone)| (step, &self.passages[cone.passages.clone()]));
        let share =
            if is_wary { (joints.share_to_bound(passages, &mut self.passed) + PAST_BOUND).min(1.0) } else { 1.0 };
        for (step, cone) in steps() {
            let ([region, block, lane], added) = (cone.home, step * share);
            T::put(&mut regions[region].blocks[block].impulse, lane, (cone.first_impulse + added) / unit_mass);
            for Side { slot, effects: [x, y, z], .. } in cone.sides.iter().flatten() {
                (0..6).for_each(|i| {
                    changes[*slot][i] =
                        T::of(changes[*slot][i].into() + x[i] * added.x + y[i] * added.y + z[i] * added.z)
                });
            }
        }
        true
    }

    /// Copies the rows, in true units. It gives up if they are too many, or if a body moves without feeling one.
    fn read<T: Real>(
        &mut self,
        regions: &[Region<T>],
        joints: &mut Joints,
        changes: &[Change<T>],
        [unit_mass, margin]: [f64; 2],
    ) -> Option<()> {
        self.cones.clear();
        self.passages.clear();
        self.standings.clear();
        for (index, region) in regions.iter().enumerate() {
            for (batch, detail) in region.batches.iter().zip(&region.details) {
                for lane in 0..detail.count {
                    let (slots, first) = (slots_of(region, batch, lane), self.cones.len());
                    (0..2).all(|side| slots[side].is_none() || detail.yields[side][lane].into() > 0.0).then_some(())?;
                    let (axes, offset) =
                        (batch.axes.each_ref().map(|axis| T::get(axis, lane)), T::get(&batch.offset, lane));
                    for (place, number) in batch.shape.blocks().enumerate() {
                        let (block, is_point) = (&region.blocks[number], place < batch.shape.points.into());
                        let (arm, impulse) = (T::get(&block.arm, lane), T::get(&block.impulse, lane) * unit_mass);
                        let rows = [(-1.0, arm + offset), (1.0, arm)].map(|(sign, arm)| {
                            axes.map(|axis| {
                                if is_point {
                                    six(axis * sign, arm.cross(&axis) * sign)
                                } else {
                                    six(Vec3::zeros(), axis * sign)
                                }
                            })
                        });
                        let mut velocity = T::get(&block.bias, lane);
                        for (rows, slot) in rows.iter().zip(slots).filter_map(|(rows, slot)| Some((rows, slot?))) {
                            let change: Six = std::array::from_fn(|i| changes[slot as usize][i].into());
                            velocity += Vec3::from_fn(|row, _| dot(&rows[row], &change));
                        }
                        let is_idle = impulse == Vec3::zeros()
                            && if is_point { velocity.x > margin } else { first == self.cones.len() };
                        if is_idle || block.response.iter().all(|response| response[lane].into() == 0.0) {
                            continue;
                        }
                        (self.cones.len() < MOST_COUPLED).then_some(())?;
                        let sides = [0, 1].map(|side| {
                            let ([diagonal, others], slot) =
                                (batch.inverse_inertia[side].each_ref().map(|part| T::get(part, lane)), slots[side]?);
                            let inverse_inertia = Mat3::new(
                                diagonal.x, others.x, others.z, others.x, diagonal.y, others.y, others.z, others.y,
                                diagonal.z,
                            ) / unit_mass;
                            let inverse_mass = T::get(&batch.inverse_mass[side], lane) / unit_mass;
                            let effects = rows[side].map(|[x, y, z, p, q, r]| {
                                six(
                                    inverse_mass.component_mul(&Vec3::new(x, y, z)),
                                    inverse_inertia * Vec3::new(p, q, r),
                                )
                            });
                            let alone = (slot, [0, 1, 2].map(|row| [rows[side][row], effects[row]]));
                            let (host, on_whole) = joints.on_whole(slot, &rows[side]).unwrap_or(alone);
                            Some(Side { slot: slot as usize, effects, host: host as usize, on_whole })
                        });
                        let start = self.passages.len();
                        let pushes = sides.each_ref().map(|side| {
                            side.as_ref().map(|side| (side.host as u32, side.on_whole.map(|[_, effect]| effect)))
                        });
                        joints.pass_on(&pushes, &mut self.passages);
                        let law =
                            if is_point { Law::Point(batch.friction[lane].into()) } else { Law::Turning(first, arm) };
                        let (home, passages, [response, mass]) =
                            ([index, number, lane], start..self.passages.len(), Default::default());
                        self.cones.push(Cone { home, sides, law, first_impulse: impulse, passages, response, mass });
                        self.standings.push([impulse, velocity]);
                    }
                }
            }
        }
        Some(())
    }

    /// The response of loose bodies, less what their joints take of it.
    fn assemble(&mut self) {
        let count = self.cones.len();
        self.matrix.resize(count * count, Mat3::zeros());
        for j in 0..count {
            let mut loose = 0.0;
            for i in j..count {
                let (row, column, mut block) = (&self.cones[i], &self.cones[j], Block::<3>::default());
                for own in row.sides.iter().flatten() {
                    for other in column.sides.iter().flatten().filter(|other| other.host == own.host) {
                        (0..9).for_each(|k| {
                            block[k / 3][k % 3] += dot(&own.on_whole[k % 3][0], &other.on_whole[k / 3][1])
                        });
                    }
                }
                loose += if i == j { block[0][0] + block[1][1] + block[2][2] } else { 0.0 };
                let mut theirs = self.passages[column.passages.clone()].iter().peekable();
                for (node, left) in &self.passages[row.passages.clone()] {
                    while theirs.next_if(|(other, _)| other < node).is_some() {}
                    if let Some((_, right)) = theirs.next_if(|(other, _)| other == node) {
                        crate::cholesky::subtract_product(&mut block, left, right);
                    }
                }
                self.matrix[j * count + i] = block.into();
                self.matrix[i * count + j] = Mat3::from(block).transpose();
            }
            let own = self.matrix[j * count + j];
            let response =
                own + Mat3::from_diagonal_element(LEAST_RESPONSE[0] * own.trace() + LEAST_RESPONSE[1] * loose);
            let scale = 1.0 / response.trace();
            (self.cones[j].response, self.cones[j].mass) =
                (response, (response * scale).try_inverse().unwrap_or_default() * scale);
        }
    }

    /// Sweeps with the momentum that [a pass](crate::pass) has.
    fn iterate(&mut self, precision: f64) {
        let (count, mut before) = (self.cones.len(), 0.0);
        self.trails.clear();
        self.trails.extend(self.standings.iter().map(|&standing| [standing, Standing::default()]));
        for sweep in 1..=COUPLED_SWEEPS {
            let (mut energy, mut worst) = (0.0, 0.0_f64);
            for (index, cone) in self.cones.iter().enumerate() {
                let [old, velocity] = self.standings[index];
                let (new, scale) = match cone.law {
                    Law::Point(friction) => (cone.press(old, velocity, friction), 1.0),
                    Law::Turning(first, grips) => {
                        let load: f64 = self.standings[first..index].iter().map(|[impulse, _]| impulse.x).sum();
                        (cone.resist(old, velocity, grips * load), grips.z)
                    }
                };
                if new != old {
                    let (added, column) = (new - old, &self.matrix[index * count..][..count]);
                    self.standings.iter_mut().zip(column).for_each(|([_, velocity], block)| *velocity += block * added);
                    self.standings[index][0] = new;
                    let change = cone.response * added;
                    (energy, worst) = (energy + change.dot(&added), worst.max(change.norm_squared() * scale));
                }
            }
            if worst <= precision * precision || sweep == COUPLED_SWEEPS {
                return;
            }
            let momentum = if energy < before { energy / before } else { 0.0 };
            before = energy;
            for (standing, [last, heading]) in self.standings.iter_mut().zip(&mut self.trails) {
                for part in 0..2 {
                    let onward = heading[part] * momentum;
                    heading[part] = onward + standing[part] - last[part];
                    standing[part] += onward;
                }
                *last = *standing;
            }
        }
    }
}

impl Cone {
    /// A point's next impulse: none, or the one that makes it stick, or else a step towards that of sliding.
    fn press(&self, old: Vec3, velocity: Vec3, friction: f64) -> Vec3 {
        let (response, free) = (&self.response, velocity - self.response * old);
        if free.x >= 0.0 {
            return Vec3::zeros();
        }
        let stuck = old - self.mass * velocity;
        if stuck.x >= 0.0 && stuck.yz().norm() <= friction * stuck.x {
            return stuck;
        }
        let normal = (old.x - velocity.x / response.m11).max(0.0);
        let across = self.within_disc(free.yz() + Vector2::new(response.m21, response.m31) * normal, friction * normal);
        Vec3::new(normal, across.x, across.y)
    }

    /// The next impulse against turning, whose limits are the first two of `most`.
    fn resist(&self, old: Vec3, velocity: Vec3, most: Vec3) -> Vec3 {
        let (response, free) = (&self.response, velocity - self.response * old);
        let spin = (old.x - velocity.x / response.m11).max(-most.x).min(most.x);
        let across = self.within_disc(free.yz() + Vector2::new(response.m21, response.m31) * spin, most.y);
        Vec3::new(spin, across.x, across.y)
    }

    /// The impulse on the last two rows that stops a slip, or else is of this radius and opposes what is left of it.
    ///
    /// That is `-(R + ν)⁻¹ slip` for some `ν`. Newton's method on the inverse of its length rises to it (Moré and Sorensen, 1983).
    fn within_disc(&self, slip: Vector2<f64>, radius: f64) -> Vector2<f64> {
        let (response, mut shift, mut impulse) = (&self.response, 0.0, Vector2::zeros());
        for _ in (0..SLIDING_STEPS).take_while(|_| radius > 0.0) {
            let [yy, zz, yz] = [response.m22 + shift, response.m33 + shift, response.m23];
            let inverse = Matrix2::new(zz, -yz, -yz, yy) / (yy * zz - yz * yz);
            impulse = -(inverse * slip);
            let length = impulse.norm();
            if length <= radius {
                break;
            }
            shift += (length / radius - 1.0) * length * length / impulse.dot(&(inverse * impulse));
        }
        impulse.cap_magnitude(radius)
    }
}
