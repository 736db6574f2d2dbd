//! Contacts side by side in SIMD lanes, and how one is written into its lane.
//!
//! A batch's rows are its points' normal rows, two rows of sliding friction, and then, if any lane needs them, one
//! against spinning and two against rolling. A row that a lane doesn't need is all zeros there, and never binds.

use crate::lanes::Real;
use crate::{Contact, Coupling, Impulses, Mover, Step};
use carom_geometry::{Vec3, perpendiculars};

/// The share of an overlap that one substep undoes.
const PUSH_SHARE: f64 = 0.4;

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
    /// Half the guessed impulse.
    pub warm: T::Lanes,
    /// A normal row's gap at the end, beyond its slop and with no impulses, over the step's length.
    pub left: T::Lanes,
    /// What a pass of its own adds to a normal row's bias, to close its slop or undo its overlap.
    pub push: T::Lanes,
    /// The impulse before that pass.
    pub kept: T::Lanes,
    /// The speed at which a normal row should rebound.
    pub bounce: T::Lanes,
}

/// One lane of a batch and of its rows.
pub(crate) struct Lane<'a, T: Real> {
    pub batch: &'a mut Batch<T>,
    pub rows: &'a mut [Row<T>],
    pub spares: &'a mut [Spare<T>],
    pub lane: usize,
}

/// A row's geometry, before it is narrowed into a lane.
struct Line {
    turn: [Vec3; 2],
    /// The change of velocity along the row for each unit of impulse.
    response: f64,
    first: f64,
    gain: f64,
}

impl<T: Real> Lane<'_, T> {
    /// Returns the deepest overlap, in slops.
    #[inline]
    pub fn fill(&mut self, coupling: &Coupling, contact: &Contact, [a, b]: [&Mover; 2], step: &Step) -> f64 {
        let (lane, normal, offset) = (self.lane, contact.normal, b.position - a.position);
        let [across, along] = perpendiculars(normal);
        let yields = contact.yields.map(f64::from);
        for (index, axis) in [normal, across, along].into_iter().enumerate() {
            T::put(&mut self.batch.axes[index], lane, axis);
        }
        for (side, mover) in [a, b].into_iter().enumerate() {
            T::put(&mut self.batch.inverse_mass[side], lane, mover.inverse_mass * yields[side]);
            self.batch.yields[side][lane] = T::of(yields[side]);
        }
        self.batch.friction[lane] = T::of(contact.friction);
        self.batch.rolling[lane] = T::of(contact.rolling);

        let inverse_mass = a.inverse_mass * yields[0] + b.inverse_mass * yields[1];
        let (slip, pull) = (b.twist.velocity - a.twist.velocity, b.gain.velocity - a.gain.velocity);
        let line = |axis: Vec3, on_a: Vec3, on_b: Vec3| {
            let turn = [-a.whitening.tr_mul(&on_a), b.whitening.tr_mul(&on_b)];
            let turning = turn[0].norm_squared() * yields[0] + turn[1].norm_squared() * yields[1];
            Line {
                turn,
                response: axis.component_mul(&axis).dot(&inverse_mass) + turning,
                first: axis.dot(&slip) + on_b.dot(&b.twist.spin) - on_a.dot(&a.twist.spin),
                gain: axis.dot(&pull) + on_b.dot(&b.gain.spin) - on_a.dot(&a.gain.spin),
            }
        };
        let push = |axis: Vec3, arm: Vec3| line(axis, (arm + offset).cross(&axis), arm.cross(&axis));
        let twist = |axis: Vec3| line(Vec3::zeros(), axis, axis);

        let center = center_of_pressure(contact, coupling.points.into());
        let (per_second, mut deepest) = (if step.length > 0.0 { 1.0 / step.length } else { 0.0 }, 0.0);
        for (index, point) in contact.points.iter().enumerate().take(coupling.points.into()) {
            let line = push(normal, point.arm);
            if self.write(index, &line, line.response, contact.warm.normal[index]) {
                let overlap = (-point.gap - contact.slop).max(0.0);
                let room =
                    point.gap.max(0.0) * per_second - (PUSH_SHARE * overlap * per_second).min(contact.push_speed);
                let (row, spare, mean) = (&mut self.rows[index], &mut self.spares[index], line.first + 0.5 * line.gain);
                let lever = if coupling.points > 1 { (point.arm - center).cross(&normal).norm() } else { 0.0 };
                let put_off = if step.pushing_sweeps > 0 && point.gap <= contact.slop { room } else { 0.0 };
                (row.bias[lane], spare.push[lane]) = (T::of(mean + room - put_off), T::of(put_off));
                deepest = f64::max(deepest, -point.gap);
                row.lever[lane] = T::of(contact.spinning + contact.friction * lever);
                spare.left[lane] = T::of(mean + (point.gap - contact.slop) * per_second);
                let bounces = -line.first > contact.bounce_threshold;
                spare.bounce[lane] = T::of(if bounces { -contact.restitution * line.first } else { 0.0 });
            }
        }

        let first = usize::from(self.batch.layout.points);
        let coupled = across.component_mul(&along).dot(&inverse_mass);
        let (friction, torque) = (contact.warm.friction, contact.warm.torque);
        let sliding = [push(across, center), push(along, center)];
        self.write_pair(first, &sliding, coupled, yields, [friction.dot(&across), friction.dot(&along)]);
        if self.batch.layout.turning > 0 {
            let spinning = twist(normal);
            self.write(first + 2, &spinning, spinning.response, torque.dot(&normal));
        }
        if self.batch.layout.turning > 1 {
            self.write_pair(
                first + 3,
                &[twist(across), twist(along)],
                0.0,
                yields,
                [torque.dot(&across), torque.dot(&along)],
            );
        }
        deepest / contact.slop
    }

    /// Two rows that are limited to a disc get one mass, that of their stiffest direction. With a mass each, the
    /// impulse on the rim would not oppose the slip.
    #[inline(always)]
    fn write_pair(&mut self, index: usize, [first, second]: &[Line; 2], linear: f64, yields: [f64; 2], warm: [f64; 2]) {
        let coupled =
            linear + first.turn[0].dot(&second.turn[0]) * yields[0] + first.turn[1].dot(&second.turn[1]) * yields[1];
        let response = first.response.max(second.response) + coupled.abs();
        self.write(index, first, response, warm[0]);
        self.write(index + 1, second, response, warm[1]);
    }

    /// Leaves the row unused, and returns false, if nothing along it can move.
    #[inline(always)]
    fn write(&mut self, index: usize, line: &Line, response: f64, warm: f64) -> bool {
        let (row, spare, lane) = (&mut self.rows[index], &mut self.spares[index], self.lane);
        let usable = response > T::TINY.sqrt();
        if usable {
            T::put(&mut row.turn[0], lane, line.turn[0]);
            T::put(&mut row.turn[1], lane, line.turn[1]);
            row.mass[lane] = T::of(1.0 / response);
            row.bias[lane] = T::of(line.first + 0.5 * line.gain);
            row.impulse[lane] = T::of(0.5 * warm);
            spare.warm[lane] = T::of(0.5 * warm);
            spare.last[lane] = T::of(line.first + line.gain);
        }
        usable
    }
}

/// Where the last impulses pressed, or failing those, the middle of the closest points.
#[inline]
fn center_of_pressure(contact: &Contact, count: usize) -> Vec3 {
    let points = &contact.points[..count];
    if let [only] = points {
        return only.arm;
    }
    let mut weights = contact.warm.normal;
    if weights[..count].iter().sum::<f64>() <= 0.0 {
        let least = points.iter().map(|point| point.gap).fold(f64::INFINITY, f64::min);
        weights = contact.points.map(|point| f64::from(point.gap <= least + contact.slop));
    }
    let moment: Vec3 = points.iter().zip(weights).map(|(point, weight)| point.arm * weight).sum();
    moment / weights[..count].iter().sum::<f64>()
}

impl<T: Real> Batch<T> {
    #[inline]
    pub fn impulses(&self, rows: &[Row<T>], lane: usize) -> Impulses {
        let (rows, points) = (&rows[self.layout.rows()], usize::from(self.layout.points));
        let impulse = |index: usize| rows.get(index).map_or(0.0, |row| row.impulse[lane].into());
        let [normal, across, along] = self.axes.each_ref().map(|axis| T::get(axis, lane));
        Impulses {
            normal: std::array::from_fn(|index| if index < points { impulse(index) } else { 0.0 }),
            friction: across * impulse(points) + along * impulse(points + 1),
            torque: normal * impulse(points + 2) + across * impulse(points + 3) + along * impulse(points + 4),
        }
    }
}
