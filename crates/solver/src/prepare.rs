//! From contacts to rows, a batch at a time.

use crate::batch::{Batch, NormalTarget, Row, RowExtra, Table};
use crate::lanes::{Real, Triple};
use crate::{Contact, SolveOptions, SolverBody};
use carom_geometry::Vec3;
use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

/// A body's numbers, in whole vectors: its twist, gain, inverse mass and inverse_inertia_root.
pub(crate) type Packed<T> = [[T; 8]; 3];

#[inline]
pub(crate) fn pack<T: Real>(
    SolverBody { twist, gain, inverse_mass, inverse_inertia_root, .. }: &SolverBody,
) -> Packed<T> {
    let mut packed = [[T::of(0.0); 8]; 3];
    let vectors = [twist.velocity, twist.spin, gain.velocity, gain.spin, *inverse_mass];
    let (head, tail) = packed.as_flattened_mut().split_at_mut(15);
    (0..15).for_each(|i| head[i] = T::of(vectors[i / 3][i % 3]));
    (0..9).for_each(|i| tail[i] = T::of(inverse_inertia_root[i]));
    packed
}

/// The contacts of one batch, lane by lane. A lane or a point that isn't used is all zeros.
#[derive(Default)]
pub(crate) struct Inputs<T: Real> {
    bodies: [[u32; 8]; 2],
    normal: [T::Lanes; 3],
    /// From the first body's centre to the second's.
    offset: [T::Lanes; 3],
    /// The centre of pressure, from the second body's centre.
    center: [T::Lanes; 3],
    /// The guessed friction and torque.
    warm: [[T::Lanes; 3]; 2],
    spinning: T::Lanes,
    restitution: T::Lanes,
    bounce_threshold: T::Lanes,
    slop: T::Lanes,
    push_speed: T::Lanes,
    points: [PointInputs<T>; 4],
}

#[derive(Default)]
struct PointInputs<T: Real> {
    /// One or zero.
    used: T::Lanes,
    arm: [T::Lanes; 3],
    gap: T::Lanes,
    warm: T::Lanes,
}

impl<T: Real> Inputs<T> {
    #[inline]
    pub fn put(
        &mut self,
        batch: &mut Batch<T>,
        lane: usize,
        contact: &Contact,
        count: usize,
        bodies: [u32; 2],
        offset: Vec3,
    ) {
        for (side, body) in bodies.into_iter().enumerate() {
            (self.bodies[side][lane], batch.yields[side][lane]) = (body, T::from(contact.yields[side]));
        }
        (batch.friction[lane], batch.rolling[lane]) = (T::of(contact.friction), T::of(contact.rolling));
        T::put(&mut self.normal, lane, contact.normal);
        T::put(&mut self.offset, lane, offset);
        T::put(&mut self.center, lane, center_of_pressure(contact, count));
        T::put(&mut self.warm[0], lane, contact.warm.friction);
        T::put(&mut self.warm[1], lane, contact.warm.torque);
        (self.spinning[lane], self.restitution[lane]) = (T::of(contact.spinning), T::of(contact.restitution));
        (self.slop[lane], self.push_speed[lane]) = (T::of(contact.slop), T::of(contact.push_speed));
        self.bounce_threshold[lane] = T::of(contact.bounce_threshold);
        for ((inputs, point), warm) in self.points.iter_mut().zip(&contact.points).zip(contact.warm.normal).take(count)
        {
            T::put(&mut inputs.arm, lane, point.arm);
            (inputs.used[lane], inputs.gap[lane], inputs.warm[lane]) = (T::of(1.0), T::of(point.gap), T::of(warm));
        }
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
    moment * (1.0 / weights[..count].iter().sum::<f64>())
}

/// One side of every lane.
struct Side<W> {
    /// The velocity and the spin, at the start and then what they gain.
    twists: [Triple<W>; 4],
    inverse_mass: Triple<W>,
    /// By columns.
    inverse_inertia_root: [Triple<W>; 3],
    yields: W,
}

/// A row's geometry.
struct RowGeometry<W> {
    turn: [Triple<W>; 2],
    /// The change of velocity along the row for each unit of impulse.
    response: W,
    /// The velocity along the row at the start, and what it gains with no impulses.
    first: W,
    gain: W,
    /// The part of that gain that is gyroscopic.
    swing: W,
}

/// Writes the rows of one batch.
pub(crate) struct Writer<S: Simd, T: Real> {
    simd: S,
    sides: [Side<T::Wide<S>>; 2],
    offset: Triple<T::Wide<S>>,
}

impl<S: Simd, T: Real> Writer<S, T> {
    #[inline(always)]
    pub fn new(simd: S, inputs: &Inputs<T>, batch: &Batch<T>, packed: &[Packed<T>]) -> Self {
        let sides = [Self::side(simd, 0, inputs, batch, packed), Self::side(simd, 1, inputs, batch, packed)];
        Self { simd, sides, offset: T::load3(simd, &inputs.offset) }
    }

    #[inline(always)]
    fn side(simd: S, side: usize, inputs: &Inputs<T>, batch: &Batch<T>, packed: &[Packed<T>]) -> Side<T::Wide<S>> {
        let part = |part: usize, lane: usize| &packed[inputs.bodies[side][lane] as usize][part];
        let [vx, vy, vz, wx, wy, wz, ax, ay] = T::gather(simd, |lane| part(0, lane));
        let [az, bx, by, bz, mx, my, mz, s0] = T::gather(simd, |lane| part(1, lane));
        let [s1, s2, s3, s4, s5, s6, s7, s8] = T::gather(simd, |lane| part(2, lane));
        let yields = T::load(simd, &batch.yields[side]);
        Side {
            twists: [Triple([vx, vy, vz]), Triple([wx, wy, wz]), Triple([ax, ay, az]), Triple([bx, by, bz])],
            inverse_mass: Triple([mx, my, mz]).times(yields),
            inverse_inertia_root: [Triple([s0, s1, s2]), Triple([s3, s4, s5]), Triple([s6, s7, s8])],
            yields,
        }
    }

    /// The row of a torque `on_b`, and the opposite of `on_a`.
    #[inline(always)]
    fn turning(&self, on_a: Triple<T::Wide<S>>, on_b: Triple<T::Wide<S>>) -> RowGeometry<T::Wide<S>> {
        let [a, b] = &self.sides;
        let ([p, q, r], [s, t, u]) = (a.inverse_inertia_root, b.inverse_inertia_root);
        let turn =
            [Triple([-p.dot(on_a), -q.dot(on_a), -r.dot(on_a)]), Triple([s.dot(on_b), t.dot(on_b), u.dot(on_b)])];
        let swing = on_b.dot(b.twists[3]) - on_a.dot(a.twists[3]);
        RowGeometry {
            turn,
            swing,
            response: turn[0].dot(turn[0]) * a.yields + turn[1].dot(turn[1]) * b.yields,
            first: on_b.dot(b.twists[1]) - on_a.dot(a.twists[1]),
            gain: swing,
        }
    }

    /// The row of an impulse along `axis`, at `arm` from the second body's centre.
    #[inline(always)]
    fn pushing(&self, axis: Triple<T::Wide<S>>, arm: Triple<T::Wide<S>>) -> RowGeometry<T::Wide<S>> {
        let ([a, b], mut line) = (&self.sides, self.turning(arm.plus(self.offset).cross(axis), arm.cross(axis)));
        line.response += self.linear_response(axis, axis);
        line.first += axis.dot(b.twists[0].minus(a.twists[0]));
        line.gain += axis.dot(b.twists[2].minus(a.twists[2]));
        line
    }

    #[inline(always)]
    fn linear_response(
        &self,
        Triple([x, y, z]): Triple<T::Wide<S>>,
        Triple([p, q, r]): Triple<T::Wide<S>>,
    ) -> T::Wide<S> {
        self.sides[0].inverse_mass.plus(self.sides[1].inverse_mass).dot(Triple([x * p, y * q, z * r]))
    }

    /// A row along which nothing can move gets no mass, and never binds.
    #[inline(always)]
    fn row(&self, line: &RowGeometry<T::Wide<S>>, response: T::Wide<S>, warm: T::Wide<S>) -> (Row<T>, RowExtra<T>) {
        let (usable, zero) = (response.simd_gt(T::splat(self.simd, T::TINY.sqrt())), T::splat(self.simd, 0.0));
        let warm = usable.select(warm * T::of(0.5), zero).to_array();
        let row = Row {
            turn: [line.turn[0].to_lanes(), line.turn[1].to_lanes()],
            mass: usable.select(T::splat(self.simd, 1.0) / response, zero).to_array(),
            bias: (line.first + line.gain * T::of(0.5)).to_array(),
            impulse: warm,
            ..Row::default()
        };
        let last = (line.first + line.gain).to_array();
        (row, RowExtra { first: (line.first + line.swing).to_array(), last, warm, ..RowExtra::default() })
    }

    /// Two rows that are limited to a disc get one mass, that of their stiffest direction. With a mass each, the
    /// impulse on the rim would not oppose the slip.
    #[inline(always)]
    fn disc(
        &self,
        [first, second]: [RowGeometry<T::Wide<S>>; 2],
        linear: T::Wide<S>,
        warm: [T::Wide<S>; 2],
    ) -> [(Row<T>, RowExtra<T>); 2] {
        let [a, b] = &self.sides;
        let coupled =
            linear + first.turn[0].dot(second.turn[0]) * a.yields + first.turn[1].dot(second.turn[1]) * b.yields;
        let response = first.response.max(second.response) + coupled.abs();
        [self.row(&first, response, warm[0]), self.row(&second, response, warm[1])]
    }

    /// Adds the batch's rows, and returns each lane's deepest overlap, in slops.
    #[inline(always)]
    pub fn write(
        &self,
        inputs: &Inputs<T>,
        step: &SolveOptions,
        batch: &mut Batch<T>,
        table: &mut Table<T>,
    ) -> T::Wide<S> {
        let (simd, zero) = (self.simd, T::splat(self.simd, 0.0));
        let (normal, center, slop) =
            (T::load3(simd, &inputs.normal), T::load3(simd, &inputs.center), T::load(simd, &inputs.slop));
        let [across, along] = perpendiculars::<S, T>(simd, normal);
        batch.axes = [inputs.normal, across.to_lanes(), along.to_lanes()];
        batch.inverse_mass = [self.sides[0].inverse_mass.to_lanes(), self.sides[1].inverse_mass.to_lanes()];
        (batch.layout.first_row, batch.layout.first_point) = (table.rows.len() as u32, table.targets.len() as u32);

        let (per_second, mut deepest) = (T::of(if step.length > 0.0 { 1.0 / step.length } else { 0.0 }), zero);
        for point in &inputs.points[..batch.layout.points.into()] {
            let (arm, gap) = (T::load3(simd, &point.arm), T::load(simd, &point.gap));
            let line = self.pushing(normal, arm);
            let (mut row, extra) =
                self.row(&line, line.response * T::load(simd, &point.used), T::load(simd, &point.warm));
            let push =
                ((-gap - slop).max(zero) * per_second * T::of(step.push_share)).min(T::load(simd, &inputs.push_speed));
            let (room, mean) = (gap.max(zero) * per_second - push, T::load(simd, &row.bias));
            let put_off = if step.pushing_iterations > 0 { gap.simd_le(slop).select(room, zero) } else { zero };
            row.bias = (mean + room - put_off).to_array();
            let bounces = (-line.first).simd_gt(T::load(simd, &inputs.bounce_threshold));
            table.targets.push(NormalTarget {
                aim: extra.last,
                left: (mean + (gap - slop) * per_second).to_array(),
                push: put_off.to_array(),
                bounce: bounces.select(-line.first * T::load(simd, &inputs.restitution), zero).to_array(),
            });
            let lever = arm.minus(center).cross(normal);
            row.lever =
                (T::load(simd, &inputs.spinning) + T::load(simd, &batch.friction) * lever.dot(lever).sqrt()).to_array();
            deepest = deepest.max(-gap);
            table.push((row, extra));
        }

        let (friction, torque) = (T::load3(simd, &inputs.warm[0]), T::load3(simd, &inputs.warm[1]));
        let sliding = [self.pushing(across, center), self.pushing(along, center)];
        table.push_both(self.disc(
            sliding,
            self.linear_response(across, along),
            [friction.dot(across), friction.dot(along)],
        ));
        if batch.layout.turning > 0 {
            let spinning = self.turning(normal, normal);
            table.push(self.row(&spinning, spinning.response, torque.dot(normal)));
        }
        if batch.layout.turning > 1 {
            let rolling = [self.turning(across, across), self.turning(along, along)];
            table.push_both(self.disc(rolling, zero, [torque.dot(across), torque.dot(along)]));
        }
        deepest / (slop + T::of(T::TINY))
    }
}

/// As `carom_geometry::perpendiculars`, and zero for a lane that isn't used.
#[inline(always)]
fn perpendiculars<S: Simd, T: Real>(simd: S, unit: Triple<T::Wide<S>>) -> [Triple<T::Wide<S>>; 2] {
    let (Triple([x, y, z]), zero) = (unit, T::splat(simd, 0.0));
    let along_x = x.abs().simd_gt(T::splat(simd, 0.6));
    let first = Triple([along_x.select(y, zero), along_x.select(-x, z), along_x.select(zero, -y)]);
    let first = first.times(T::splat(simd, 1.0) / (first.dot(first) + T::of(T::TINY)).sqrt());
    [first, unit.cross(first)]
}
