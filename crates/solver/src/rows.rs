//! From contacts to rows, a batch at a time: for the pass that moves the bodies, and for the one that ends a substep.

use crate::batch::{Batch, BatchDetail, Block, BlockDetail, Change, Curves, Packed};
use crate::geometry::{BodyMotion, Features, Placed};
use crate::kernel::BodyPair;
use crate::lanes::{Real, Vector, Wide};
use crate::tuning::{MAX_NORMAL_ERROR, NEARLY_ROLLING, STEADY_SLIDING, STEADY_SPEED};
use crate::{Contact, Feature, SolverBody, Substep};
use carom_geometry::Vec3;
use fearless_simd::{Simd, SimdBase, SimdFloat};

/// All that there is of one batch.
pub(crate) struct Rows<'a, T: Real> {
    pub batch: &'a mut Batch<T>,
    pub detail: &'a mut BatchDetail<T>,
    pub blocks: &'a mut [Block<T>],
    pub block_details: &'a mut [BlockDetail<T>],
    /// Those of the whole region.
    pub curves: &'a mut Vec<Curves<T>>,
}

/// For each side, the velocity and the spin of each lane's body.
type Twists<S, T> = [[Vector<S, T>; 2]; 2];

impl<T: Real> Rows<'_, T> {
    /// Writes one contact into a lane. Its guessed forces are multiplied by `warmth` to give impulses.
    #[inline]
    pub fn put(&mut self, lane: usize, contact: &Contact, points: usize, [a, b]: [&SolverBody; 2], warmth: f64) {
        let (batch, detail) = (&mut *self.batch, &mut *self.detail);
        T::put(&mut detail.normal, lane, contact.normal);
        T::put(&mut batch.offset, lane, b.position - a.position);
        batch.friction[lane] = T::of(contact.friction);
        (detail.slop[lane], detail.push_speed[lane]) = (T::of(contact.slop), T::of(contact.push_speed));
        (detail.restitution[lane], detail.bounce_threshold[lane]) =
            (T::of(contact.restitution), T::of(contact.bounce_threshold));
        for (side, body) in [a, b].into_iter().enumerate() {
            detail.yields[side][lane] = T::from(contact.yields[side]);
            detail.has_driver |= !contact.yields[side] && body.twist != Default::default();
        }
        if contact.belt != Vec3::zeros() {
            T::put(&mut detail.belt, lane, contact.belt);
            (detail.has_belt, detail.has_driver) = (true, true);
        }
        // Until the axes are known, each guess is kept as its normal part and its friction in world axes.
        for (index, point) in contact.points[..points].iter().enumerate() {
            let (block, block_detail) = (&mut self.blocks[index], &mut self.block_details[index]);
            (block_detail.used[lane], block.impulse[0][lane]) =
                (T::of(1.0), T::of(contact.warm.normal[index] * warmth));
            T::put(&mut block_detail.carried, lane, contact.warm.friction[index] * warmth);
            T::put(&mut block_detail.anchor, lane, point.anchor);
            T::put(&mut block_detail.span, lane, point.span);
        }
        if let (true, [.., block], [.., block_detail]) =
            (batch.shape.turning, &mut *self.blocks, &mut *self.block_details)
        {
            block_detail.used[lane] = T::from(contact.rolling + contact.spinning > 0.0);
            T::put(&mut block.arm, lane, Vec3::new(contact.spinning, contact.rolling, 0.0));
            T::put(&mut block_detail.carried, lane, contact.warm.torque * warmth);
        }
        self.put_surfaces(lane, contact, points);
    }

    #[inline]
    fn put_surfaces(&mut self, lane: usize, contact: &Contact, points: usize) {
        let (detail, [first, second]) = (&mut *self.detail, &contact.surfaces);
        // A point is on whichever side has the sharper feature, since that is the one which it stays with.
        let on_first =
            matches!((first.feature, second.feature), (_, Feature::Face) | (Feature::Vertex, Feature::Edge(_)));
        (detail.on_first[lane], detail.lift[lane]) =
            (T::from(on_first), T::of(if on_first { first.radius } else { -second.radius }));
        detail.reach[lane] = T::of(first.radius + second.radius + contact.rest);
        detail.has_free_normal |= !matches!((first.feature, second.feature), (Feature::Face, _) | (_, Feature::Face));
        for (side, surface) in contact.surfaces.iter().enumerate() {
            detail.faces[side][lane] = T::from(matches!(surface.feature, Feature::Face));
            if !matches!(surface.feature, Feature::Edge(_)) && surface.cylinder.is_none() {
                continue;
            }
            let place = *detail.curves.get_or_insert_with(|| {
                self.curves.push(Curves::default());
                self.curves.len() as u32 - 1
            });
            let curves = &mut self.curves[place as usize];
            if let Feature::Edge(direction) = surface.feature {
                T::put(&mut curves.edges[side], lane, direction);
            }
            if let Some((axis, radius)) = surface.cylinder {
                T::put(&mut curves.axes[side], lane, axis);
                for (radii, point) in curves.radii[side].iter_mut().zip(&contact.points[..points]) {
                    radii[lane] = T::of(if point.rolls[side] { radius } else { 0.0 });
                }
                curves.has_cylinder = true;
            }
        }
    }

    #[inline(always)]
    fn point_count(&self) -> usize {
        self.batch.shape.points.into()
    }

    /// The contacts after the bodies' `motions`. The rows must still be those of the start.
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, motions: Option<&[BodyMotion<S, T>; 2]>) -> Placed<S, T> {
        let features = Features {
            normal: Vector::load(simd, &self.detail.normal),
            offset: Vector::load(simd, &self.batch.offset),
            detail: self.detail,
            curves: self.detail.curves.map(|place| &self.curves[place as usize]),
            points: &self.block_details[..self.point_count()],
        };
        features.place(simd, motions)
    }

    /// The contacts at the start. Where the features don't give about the normal that was found, as two sharp ones that
    /// overlap may not, that normal is fixed in the first body.
    #[inline(always)]
    fn place_at_start<S: Simd>(&mut self, simd: S) -> Placed<S, T> {
        loop {
            let placed = self.place(simd, None);
            if !self.detail.has_free_normal {
                return placed;
            }
            let astray = placed.normal - Vector::load(simd, &self.detail.normal);
            let (astray, faces, mut fixed) = (astray.dot(astray).to_array(), &mut self.detail.faces, false);
            for lane in (0..T::LANES).filter(|&lane| astray[lane].into() > MAX_NORMAL_ERROR * MAX_NORMAL_ERROR) {
                fixed |= std::mem::replace(&mut faces[0][lane], T::of(1.0)).into() == 0.0;
            }
            if !fixed {
                return placed;
            }
        }
    }

    #[inline(always)]
    fn motions<S: Simd>(&self, simd: S, packed: &[Packed<T>]) -> [BodyMotion<S, T>; 2] {
        [
            BodyMotion::gather(simd, &self.detail.bodies[0], packed),
            BodyMotion::gather(simd, &self.detail.bodies[1], packed),
        ]
    }

    /// Gives the batch its bodies' masses, and returns their twists.
    #[inline(always)]
    fn load_bodies<S: Simd>(&mut self, simd: S, packed: &[Packed<T>]) -> Twists<S, T> {
        let mut twists = [[Vector::zero(simd); 2]; 2];
        for (side, twist) in twists.iter_mut().enumerate() {
            let (bodies, yields) = (&self.detail.bodies[side], T::load(simd, &self.detail.yields[side]));
            let [vx, vy, vz, wx, wy, wz, mx, my] = T::gather(simd, |lane| &packed[bodies[lane] as usize].dynamics[0]);
            let [mz, xx, yy, zz, xy, yz, zx, _] = T::gather(simd, |lane| &packed[bodies[lane] as usize].dynamics[1]);
            let [mass, diagonal, others]: [Vector<S, T>; 3] =
                [Vector([mx, my, mz]), Vector([xx, yy, zz]), Vector([xy, yz, zx])];
            self.batch.inverse_mass[side] = mass.times(yields).to_lanes();
            self.batch.inverse_inertia[side] = [diagonal.times(yields).to_lanes(), others.times(yields).to_lanes()];
            *twist = [Vector([vx, vy, vz]), Vector([wx, wy, wz])];
        }
        twists
    }

    /// Makes the rows those of the contacts as they are placed. `tangent` is the first of the two.
    #[inline(always)]
    fn write_geometry<S: Simd>(&mut self, simd: S, placed: &Placed<S, T>, tangent: Vector<S, T>) {
        let (axes, points) = ([placed.normal, tangent, placed.normal.cross(tangent)], self.point_count());
        self.batch.axes = [axes[0].to_lanes(), axes[1].to_lanes(), axes[2].to_lanes()];
        self.batch.offset = placed.offset.to_lanes();
        let batch = &*self.batch;
        let inverse_mass = Vector::load(simd, &batch.inverse_mass[0]) + Vector::load(simd, &batch.inverse_mass[1]);
        let moved = [
            inverse_mass.component_mul(axes[0]),
            inverse_mass.component_mul(axes[1]),
            inverse_mass.component_mul(axes[2]),
        ];
        let linear = response_matrix(&axes, &moved);
        for (index, (block, detail)) in self.blocks.iter_mut().zip(&*self.block_details).enumerate() {
            let mut matrix = if index < points { linear } else { [T::splat(simd, 0.0); 6] };
            for side in 0..2 {
                let mut levers = axes;
                if index < points {
                    let arm = if side == 0 { placed.arms[index] + placed.offset } else { placed.arms[index] };
                    levers = [arm.cross(axes[0]), arm.cross(axes[1]), arm.cross(axes[2])];
                }
                let spins = [
                    batch.spin_from(simd, side, levers[0]),
                    batch.spin_from(simd, side, levers[1]),
                    batch.spin_from(simd, side, levers[2]),
                ];
                let angular = response_matrix(&levers, &spins);
                for element in 0..6 {
                    matrix[element] += angular[element];
                }
            }
            // A row along which only rounding can move, as across a lock, gets no response.
            let ([nn, xx, yy, nx, ny, xy], zero) = (matrix, T::splat(simd, 0.0));
            let (used, across) = (T::load(simd, &detail.used), xx.max(yy) + xy.abs());
            let least = (nn + across) * T::of(T::ROUNDING * T::ROUNDING);
            block.response = [
                (T::when(simd, nn - least, nn, zero) * used).to_array(),
                (T::when(simd, across - least, across, zero) * used).to_array(),
            ];
            block.coupling = [nx.to_array(), ny.to_array()];
            if index < points {
                block.arm = placed.arms[index].to_lanes();
            } else {
                // The square of the radius of gyration that the pair answers with.
                block.arm[2] = (linear[0] / (across + T::of(T::TINY))).min(T::splat(simd, T::FAR)).to_array();
            }
        }
    }

    /// What belts add to the slip at each point, along the three axes.
    #[inline(always)]
    fn belt<S: Simd>(&self, simd: S) -> Vector<S, T> {
        let Vector([_, x, y]) = Vector::<S, T>::load(simd, &self.detail.belt).along(&self.batch.load_axes(simd));
        Vector([T::splat(simd, 0.0), x, y])
    }

    /// The velocity along one block's rows.
    #[inline(always)]
    fn velocity<S: Simd>(&self, simd: S, bodies: &BodyPair<S, T>, block: usize) -> Vector<S, T> {
        if block < self.point_count() {
            let velocity = bodies.velocity_at(Vector::load(simd, &self.blocks[block].arm));
            if self.detail.has_belt { velocity + self.belt(simd) } else { velocity }
        } else {
            bodies.relative_spin()
        }
    }

    /// Writes the rows of the start, once the contacts have been put in. Each asks that its velocity be zero. Returns each
    /// lane's deepest overlap, in slops.
    #[inline(always)]
    pub fn begin<S: Simd>(&mut self, simd: S, packed: &[Packed<T>]) -> Wide<S, T> {
        let (twists, placed, zero) = (self.load_bodies(simd, packed), self.place_at_start(simd), T::splat(simd, 0.0));
        self.write_geometry(simd, &placed, placed.normal.perpendicular(simd));
        let (axes, slop, mut deepest) = (self.batch.load_axes(simd), T::load(simd, &self.detail.slop), zero);
        for index in 0..self.blocks.len() {
            let velocity = self.velocity(simd, &BodyPair::new(simd, self.batch, twists), index);
            let (block, detail) = (&mut self.blocks[index], &mut self.block_details[index]);
            let Vector([mut along, x, y]) = Vector::load(simd, &detail.carried).along(&axes);
            if let Some(&gap) = placed.gaps[..self.batch.shape.points.into()].get(index) {
                (along, detail.gap) = (T::load(simd, &block.impulse[0]), gap.to_array());
                deepest = deepest.max(-gap * T::load(simd, &detail.used));
                let is_struck = -velocity.0[0] - T::load(simd, &self.detail.bounce_threshold);
                let bounce = -velocity.0[0] * T::load(simd, &self.detail.restitution) * T::load(simd, &detail.used);
                detail.bounce = T::when(simd, is_struck, bounce, zero).to_array();
            }
            let [responds, responds_across] = [T::load(simd, &block.response[0]), T::load(simd, &block.response[1])];
            let Vector([_, x, y]) = Vector::<S, T>([zero, x, y]).when(simd, responds_across, Vector::zero(simd));
            block.impulse = [T::when(simd, responds, along, zero).to_array(), x.to_array(), y.to_array()];
            (block.bias, detail.first_velocity, detail.carried) =
                (velocity.to_lanes(), velocity.to_lanes(), block.impulse);
        }
        if self.batch.shape.turning {
            self.hold_off_rolling_friction(simd);
        }
        deepest / (slop + T::of(T::TINY))
    }

    /// Takes rolling friction away from the contacts that still slide.
    #[inline(always)]
    fn hold_off_rolling_friction<S: Simd>(&mut self, simd: S) {
        let (zero, points) = (T::splat(simd, 0.0), self.point_count());
        let (mut load, mut least_slip) = (zero, T::splat(simd, T::FAR));
        for (block, detail) in self.blocks.iter().zip(&*self.block_details).take(points) {
            let [_, x, y] = Vector::<S, T>::load(simd, &detail.first_velocity).0;
            let slip = (x * x + y * y).sqrt() / (T::load(simd, &block.response[1]) + T::of(T::TINY));
            least_slip = T::when(simd, T::load(simd, &detail.used), least_slip.min(slip), least_slip);
            load += T::load(simd, &block.impulse[0]);
        }
        // With no guess at the load, only a slip that is mere rounding of the rolling counts as none.
        let spin = Vector::<S, T>::load(simd, &self.block_details[points].first_velocity).norm();
        let rolled = spin * Vector::<S, T>::load(simd, &self.blocks[0].arm).norm() * T::of(T::ROUNDING.sqrt());
        let stoppable = (load * T::load(simd, &self.batch.friction) * T::of(2.0 * NEARLY_ROLLING))
            .max(rolled / (T::load(simd, &self.blocks[0].response[1]) + T::of(T::TINY)));
        let rolling = &mut self.blocks[points].arm[1];
        *rolling = T::when(simd, least_slip - stoppable, zero, T::load(simd, rolling)).to_array();
    }

    /// How far each point's two surfaces slide over each other in the substep, along the tangents of its middle.
    ///
    /// This is the trapezoid rule on the slip, which is exact for anything that rolls straight. Two bodies that turn as one
    /// move along chords, which it would take for a slip of the cube of the angle over 12. That is taken off.
    #[inline(always)]
    fn slips<S: Simd>(&self, simd: S, [a, b]: &[BodyMotion<S, T>; 2], end: &Placed<S, T>) -> [[Wide<S, T>; 2]; 4] {
        let (axes, zero, one) = (self.batch.load_axes(simd), T::splat(simd, 0.0), T::splat(simd, 1.0));
        let last = axes[1].across(end.normal).normalize(simd);
        let tangents = [(axes[1] + last) * 0.5, (axes[2] + end.normal.cross(last)) * 0.5];
        let offset = (Vector::load(simd, &self.batch.offset) + end.offset) * 0.5;
        let shared = a.turn.times((a.turn.dot(b.turn) / (a.turn.dot(a.turn) + T::of(T::TINY))).max(zero).min(one));
        let chord = shared.cross(offset).times(shared.dot(shared).min(T::splat(simd, 0.25)) * T::of(1.0 / 12.0));
        let (common, turn) = (b.shift - a.shift - a.turn.cross(offset) - chord, b.turn - a.turn);
        let mut slips = [[zero; 2]; 4];
        for (index, along_tangents) in slips.iter_mut().enumerate().take(self.point_count()) {
            let slip = common + turn.cross((Vector::load(simd, &self.blocks[index].arm) + end.arms[index]) * 0.5);
            *along_tangents = [slip.dot(tangents[0]), slip.dot(tangents[1])];
        }
        slips
    }

    /// Makes the rows ask that the true gaps at the end of the substep be closed or open, and the true slips be zero, as
    /// far as the bodies' present motions show them. Returns how much that changes what any row needs, in m/s.
    ///
    /// Motions that are only `guessed`, and may not be followed again, aren't trusted to curve a point that bears no load
    /// out of the way.
    #[inline(always)]
    pub fn aim_at_end_pose<S: Simd>(
        &mut self,
        simd: S,
        packed: &[Packed<T>],
        substep: &Substep,
        guessed: bool,
    ) -> Wide<S, T> {
        let (motions, zero, per_second) =
            (self.motions(simd, packed), T::splat(simd, 0.0), T::of(1.0 / substep.length));
        let (end, slop, [a, b]) = (self.place(simd, Some(&motions)), T::load(simd, &self.detail.slop), &motions);
        let (slips, mut shift, belt) = (self.slips(simd, &motions, &end), zero, self.belt(simd));
        let changed = BodyPair::new(simd, self.batch, [a.change, b.change]);
        let moved = BodyPair::new(simd, self.batch, [[a.shift, a.turn], [b.shift, b.turn]]);
        for (index, slip) in slips.into_iter().enumerate().take(self.point_count()) {
            let (block, gap) = (&mut self.blocks[index], T::load(simd, &self.block_details[index].gap));
            let (arm, load) = (Vector::load(simd, &block.arm), T::load(simd, &block.impulse[0]));
            let mut travel = Vector::<S, T>([end.gaps[index] - gap, slip[0], slip[1]]);
            if guessed {
                let Vector([along, x, y]) = moved.velocity_at(arm);
                travel = travel.when(simd, load, Vector([along.min(travel.0[0]), x, y]));
            }
            // A point that bore a load is held at its gap. If impulses that are kept for the next substep were to close that,
            // they would feed the error of a solve back, and shake a deep stack ever harder.
            let held = if substep.exact {
                T::when(simd, T::load(simd, &self.block_details[index].carried[0]), slop, zero)
            } else {
                slop
            };
            let room = T::when(simd, gap - held, gap, zero);
            let wanted =
                Vector([(travel.0[0] + room) * per_second, travel.0[1] * per_second, travel.0[2] * per_second]);
            let bias = wanted + belt - changed.velocity_at(arm);
            let needed = T::when(simd, load, (bias - Vector::load(simd, &block.bias)).norm(), -wanted.0[0]);
            shift = shift.max(T::when(simd, T::load(simd, &block.response[0]), needed, zero));
            block.bias = bias.to_lanes();
        }
        if let (true, [.., block]) = (self.batch.shape.turning, &mut *self.blocks) {
            block.bias = (moved.relative_spin() * (1.0 / substep.length) - changed.relative_spin()).to_lanes();
        }
        shift
    }

    /// Keeps the impulses, and has the rows also undo overlaps, for which a pile may use the gaps within the slop.
    #[inline(always)]
    pub fn aim_at_pushing<S: Simd>(&mut self, simd: S, substep: &Substep) {
        let (slop, zero, per_second) =
            (T::load(simd, &self.detail.slop), T::splat(simd, 0.0), T::of(1.0 / substep.length));
        for (index, (block, detail)) in self.blocks.iter_mut().zip(&mut *self.block_details).enumerate() {
            detail.base = block.impulse;
            if index < self.batch.shape.points.into() {
                let gap = T::load(simd, &detail.gap);
                let depth = -gap - if substep.exact { zero } else { slop };
                let push = (depth.max(zero) * per_second * T::of(substep.push_share))
                    .min(T::load(simd, &self.detail.push_speed));
                let closing =
                    if substep.exact { zero } else { T::when(simd, gap - slop, zero, gap.max(zero) * per_second) };
                let change = closing - push;
                block.bias[0] = (T::load(simd, &block.bias[0]) + change).to_array();
            }
        }
    }

    /// Has the rows let each gap close in `length` seconds, and undo each overlap.
    #[inline(always)]
    pub fn aim_at_gaps<S: Simd>(&mut self, simd: S, length: f64) {
        for (block, detail) in self.blocks.iter_mut().zip(&*self.block_details) {
            block.bias[0] =
                (T::load(simd, &block.bias[0]) + T::load(simd, &detail.gap) * T::of(1.0 / length)).to_array();
        }
    }

    /// Writes the rows of the end of the substep, which find the last velocities. A point that has arrived may not go on
    /// closing, and one that is still on its way is left free. Returns the driven bodies' work so far, and the fastest
    /// rebound that is wanted.
    #[inline(always)]
    pub fn end<S: Simd>(
        &mut self,
        simd: S,
        packed: &[Packed<T>],
        &Substep { length, steadies, stops_short, .. }: &Substep,
    ) -> [Wide<S, T>; 2] {
        let (motions, zero, points) = (self.motions(simd, packed), T::splat(simd, 0.0), self.point_count());
        let (end, twists) = (self.place(simd, Some(&motions)), self.load_bodies(simd, packed));
        let (slips, work) = (self.slips(simd, &motions, &end), self.driven_work(simd, twists, false));
        self.write_geometry(simd, &end, Vector::load(simd, &self.batch.axes[1]).across(end.normal).normalize(simd));
        let (mut fastest, closed) = (zero, if stops_short { zero } else { T::load(simd, &self.detail.slop) });
        let belt = self.belt(simd);
        for index in 0..self.blocks.len() {
            let velocity = self.velocity(simd, &BodyPair::new(simd, self.batch, twists), index);
            let (block, detail) = (&mut self.blocks[index], &mut self.block_details[index]);
            let (impulse, mut bias) = (Vector::<S, T>::load(simd, &block.impulse), velocity);
            let mut guess = Vector::load(simd, &detail.carried);
            if let Some(&[x, y]) = slips[..points].get(index) {
                let (load, open) = (impulse.0[0], end.gaps[index] - closed);
                let free = T::when(simd, load, zero, T::when(simd, open, T::splat(simd, T::FAR), zero));
                let mean = Vector([zero, x, y]) * (1.0 / length) + belt;
                bias = bias
                    + Vector([free, zero, zero])
                    + steady_slip(simd, Vector::load(simd, &detail.first_velocity), mean);
                guess = Vector::zero(simd).when(simd, free, guess);
                let bounce = T::when(simd, load, T::load(simd, &detail.bounce), zero);
                (detail.bounce, fastest) = (bounce.to_array(), fastest.max(bounce));
                // From here on it is the speed at which the gap was closed.
                detail.gap = ((end.gaps[index] - T::load(simd, &detail.gap)) * T::of(1.0 / length)).to_array();
            }
            let base = if steadies { Vector::zero(simd) } else { impulse };
            (block.bias, detail.base, block.impulse) = (bias.to_lanes(), base.to_lanes(), (base + guess).to_lanes());
            detail.carried = velocity.to_lanes();
        }
        [work, fastest]
    }

    /// The work that the bodies which don't yield do through the impulses, or through what is beyond their `base`.
    #[inline(always)]
    fn driven_work<S: Simd>(&self, simd: S, mut twists: Twists<S, T>, beyond_base: bool) -> Wide<S, T> {
        let mut work = T::splat(simd, 0.0);
        if self.detail.has_driver {
            for (twist, yields) in twists.iter_mut().zip(&self.detail.yields) {
                let drives = T::splat(simd, 1.0) - T::load(simd, yields);
                *twist = [twist[0].times(drives), twist[1].times(drives)];
            }
            let drivers = BodyPair::new(simd, self.batch, twists);
            for index in 0..self.blocks.len() {
                let base =
                    if beyond_base { Vector::load(simd, &self.block_details[index].base) } else { Vector::zero(simd) };
                work -=
                    (Vector::load(simd, &self.blocks[index].impulse) - base).dot(self.velocity(simd, &drivers, index));
            }
        }
        work
    }

    /// Gives the bodies the impulses that the rows start with.
    #[inline(always)]
    pub fn warm_start<S: Simd>(&self, simd: S, changes: &mut [Change<T>]) {
        let mut bodies = BodyPair::gather(simd, self.batch, changes);
        for (index, (block, detail)) in self.blocks.iter().zip(&*self.block_details).enumerate() {
            let impulse = Vector::load(simd, &block.impulse) - Vector::load(simd, &detail.base);
            if index < self.point_count() {
                bodies.push(Vector::load(simd, &block.arm), impulse)
            } else {
                bodies.twist(impulse)
            }
        }
        bodies.scatter(changes);
    }

    /// Adds the terms of the batch's [`Work`](crate::Work) to `sums`, in the order of its fields. The rows must be those of
    /// the last pass.
    #[inline(always)]
    pub fn add_work<S: Simd>(
        &mut self,
        simd: S,
        packed: &[Packed<T>],
        changes: &[Change<T>],
        sums: &mut [Wide<S, T>; 5],
    ) {
        if self.detail.has_driver {
            let twists = self.load_bodies(simd, packed);
            sums[0] += self.driven_work(simd, twists, true);
        }
        let bodies = BodyPair::gather(simd, self.batch, changes);
        for (index, (block, detail)) in self.blocks.iter().zip(&*self.block_details).enumerate() {
            let (impulse, first) = (Vector::load(simd, &block.impulse), Vector::load(simd, &detail.first_velocity));
            let last = Vector::load(simd, &detail.carried) + self.velocity(simd, &bodies, index);
            let Vector([along, x, y]) = impulse.component_mul(first + last) * 0.5;
            sums[1] += x + y;
            if index < self.point_count() {
                sums[2] += along;
                sums[3] += impulse.0[0] * (first.0[0].abs() + last.0[0].abs() + T::load(simd, &detail.gap).abs());
                sums[4] += impulse.0[0];
            } else {
                sums[1] += along;
            }
        }
    }
}

/// The symmetric matrix of three vectors against what each causes: its diagonal, and then its elements 01, 02 and 12.
#[inline(always)]
fn response_matrix<S: Simd, T: Real>([n, x, y]: &[Vector<S, T>; 3], [p, q, r]: &[Vector<S, T>; 3]) -> [Wide<S, T>; 6] {
    [n.dot(*p), x.dot(*q), y.dot(*r), x.dot(*p), y.dot(*p), y.dot(*q)]
}

/// What to add to a point's last slip so that friction opposes its `mean` slip, where it slides steadily. The slip turns
/// as far after the middle of the substep as before it, so this is the part of the `first` that is across the mean.
#[inline(always)]
fn steady_slip<S: Simd, T: Real>(simd: S, first: Vector<S, T>, mean: Vector<S, T>) -> Vector<S, T> {
    let first = Vector([T::splat(simd, 0.0), first.0[1], first.0[2]]);
    let (speed, mean_speed) = (first.norm(), mean.norm());
    let direction = mean.times(T::splat(simd, 1.0) / mean_speed);
    let steadiness =
        (first.dot(direction) - speed * T::of(STEADY_SLIDING)).min(mean_speed - speed * T::of(STEADY_SPEED));
    first.across(direction).when(simd, steadiness, Vector::zero(simd))
}
