//! All of a pass's impulses at once, by a primal-dual interior-point method with Mehrotra's predictor and corrector.
//!
//! Velocities `z` are scaled so that every mass is 1. Each step turns every law into `Δλ = pull - stiffness × Δv`, for
//! rows `a` with velocities `v = a z + bias`, and solves `(I + Σ a stiffness aᵀ) Δz = Σ a (λ + pull) - z`. The number of
//! steps hardly depends on the masses, or on how many contacts open.
//!
//! - A point's law is `λ s = μ`, where `s` is its speed of parting and the barrier `μ` falls towards zero.
//! - Friction's is `λ = -limit × v / (ε + √(ε² + v²))` with `ε = μ / 2 limit`, which is the same barrier on a disc. It is
//!   linearised as Chan, Golub and Mulet (1999) do for total variation. Its limit is from the loads of the last step.
//! - The rows of joints are in `joint_rows.rs`.

use super::joint_rows::JointRow;
use crate::cholesky::{Block, Pattern, identity, subtract_wide_product};
use crate::tuning::{
    FACTOR_ERROR, FRICTION_ERROR, LEAST_BARRIER_SHARE, SETTLED, SETTLING_STEPS, SLIP_LEEWAY, STALLED, STIFFEST,
    TO_BOUNDARY,
};
use carom_geometry::Vec3;
use fearless_simd::{Level, Simd, dispatch};
use std::ops::Range;

/// The place of a body that doesn't move, and so has no rows.
pub(super) const STILL: u32 = u32::MAX;

/// Three rows. The first is a point's normal, which only pushes, or spin about it, which has a limit both ways. The other
/// two are limited to a disc.
#[derive(Default)]
pub(super) struct Cone {
    /// For the first body and then the second.
    pub rows: [[f64; 12]; 3],
    pub bias: Vec3,
    /// What the bodies have had already.
    pub applied: Vec3,
    pub impulse: Vec3,
    /// The lesser of its rows' masses.
    pub mass: f64,
    pub is_point: bool,
    /// For the first row and for the disc: the limit for each unit of load.
    pub grips: [f64; 2],
    /// What makes its velocities into m/s.
    pub scale: f64,
    pub state: ConeState,
}

/// What the steps work out for a [`Cone`].
#[derive(Default)]
pub(super) struct ConeState {
    limits: [f64; 2],
    velocity: Vec3,
    /// A point's `s`, which is kept above zero and only ends up equal to its velocity.
    parting: f64,
    pull: Vec3,
    /// The diagonal, and the element between the last two rows.
    stiffness: (Vec3, f64),
    /// What a whole step adds to the impulse and to the parting.
    change: (Vec3, f64),
}

/// The cones of one contact.
pub(super) struct ContactCones {
    pub places: [u32; 2],
    /// A body that doesn't yield feels nothing, and each step takes its velocity as given.
    pub yields: [bool; 2],
    pub cones: Range<usize>,
}

#[derive(Default)]
pub(super) struct InteriorPoint {
    pub pattern: Pattern,
    matrix: Vec<Block<6>>,
    pub joint_rows: Vec<JointRow>,
    pub cones: Vec<Cone>,
    pub contacts: Vec<ContactCones>,
    /// By place.
    pub velocities: Vec<[f64; 6]>,
    steps: Vec<[f64; 6]>,
}

impl Cone {
    /// Its rows, each times a weight, added up.
    #[inline(always)]
    fn combined(&self, weights: Vec3) -> [f64; 12] {
        std::array::from_fn(|i| self.rows[0][i] * weights.x + self.rows[1][i] * weights.y + self.rows[2][i] * weights.z)
    }

    #[inline(always)]
    fn along(&self, both: &[f64; 12]) -> Vec3 {
        // Four sums, which don't wait for each other.
        let dot = |row: &[f64; 12]| {
            let sums: [f64; 4] =
                std::array::from_fn(|i| row[i] * both[i] + row[i + 4] * both[i + 4] + row[i + 8] * both[i + 8]);
            (sums[0] + sums[2]) + (sums[1] + sums[3])
        };
        Vec3::new(dot(&self.rows[0]), dot(&self.rows[1]), dot(&self.rows[2]))
    }

    /// The velocity that each unit of a change of impulse is allowed. It keeps redundant rows from making the matrix
    /// singular, and vanishes with the changes.
    #[inline(always)]
    fn compliance(&self, load: f64, precision: f64) -> f64 {
        1.0 / (self.mass + load * self.scale / precision).min(STIFFEST * self.mass)
    }

    /// The pull and the stiffness of friction on two rows.
    #[inline(always)]
    fn linearise_friction(
        &self,
        [impulse, slip]: [[f64; 2]; 2],
        limit: f64,
        barrier: f64,
        precision: f64,
    ) -> ([f64; 2], [f64; 3]) {
        if limit <= 0.0 {
            return (impulse.map(|each| -each), [0.0; 3]);
        }
        let blur = 0.5 * barrier / limit;
        let root = (blur * blur + slip[0] * slip[0] + slip[1] * slip[1]).sqrt();
        let (drag, lean) = (limit / (blur + root), 1.0 / (root * length(impulse).max(limit)));
        let ([xx, yy], pull) =
            ([0, 1].map(|i| drag * (1.0 + lean * impulse[i] * slip[i])), [0, 1].map(|i| -impulse[i] - drag * slip[i]));
        let xy = 0.5 * drag * lean * (impulse[0] * slip[1] + impulse[1] * slip[0]);
        // In series with the compliance, both are multiplied by the inverse of `I + compliance × stiffness`.
        let (compliance, determinant) = (self.compliance(limit, precision), (xx * yy - xy * xy).max(0.0));
        let [p, q, r] = [1.0 + compliance * yy, 1.0 + compliance * xx, -compliance * xy];
        let share = 1.0 / (1.0 + compliance * (xx + yy + compliance * determinant));
        let stiffness = [xx + compliance * determinant, yy + compliance * determinant, xy];
        (
            [p * pull[0] + r * pull[1], r * pull[0] + q * pull[1]].map(|each| each * share),
            stiffness.map(|each| each * share),
        )
    }

    /// Writes its laws as linear ones, with a point's aimed at no barrier at all.
    #[inline(always)]
    fn linearise(&mut self, barrier: f64, precision: f64) {
        let (impulse, ConeState { velocity, limits, parting, .. }) = (self.impulse, &self.state);
        let (pull, stiffness) = if self.is_point {
            let stiffness = impulse.x / (parting + impulse.x * self.compliance(impulse.x, precision));
            (-stiffness * velocity.x, stiffness)
        } else {
            let (pull, stiffness) =
                self.linearise_friction([[impulse.x, 0.0], [velocity.x, 0.0]], limits[0], barrier, precision);
            (pull[0], stiffness[0])
        };
        let across = [[impulse.y, impulse.z], [velocity.y, velocity.z]];
        let ([y, z], [yy, zz, yz]) = self.linearise_friction(across, limits[1], barrier, precision);
        (self.state.pull, self.state.stiffness) = (Vec3::new(pull, y, z), (Vec3::new(stiffness, yy, zz), yz));
    }

    #[inline(always)]
    fn stiffness_times(&self, velocity: Vec3) -> Vec3 {
        let (diagonal, across) = self.state.stiffness;
        diagonal.component_mul(&velocity) + Vec3::new(0.0, velocity.z, velocity.y) * across
    }

    /// How far it is from its laws, in m/s: along a point's normal, and in friction.
    #[inline(always)]
    fn errors(&self) -> [f64; 2] {
        let (impulse, ConeState { velocity, limits, .. }) = (self.impulse, &self.state);
        // Friction either sticks, or is at its limit against the slip.
        let friction = |impulse: [f64; 2], slip: [f64; 2], limit: f64| {
            let wanted = [0, 1].map(|i| impulse[i] - self.mass * slip[i]);
            let kept = if length(wanted) > limit { limit / length(wanted) } else { 1.0 };
            let allowed = if kept < 1.0 { FRICTION_ERROR * limit } else { 0.0 };
            (length([0, 1].map(|i| kept * wanted[i] - impulse[i])) - allowed) * self.scale / self.mass
        };
        let across = friction([impulse.y, impulse.z], [velocity.y, velocity.z], limits[1]);
        if self.is_point {
            [velocity.x.min(impulse.x / self.mass).abs(), across]
        } else {
            [0.0, across.max(friction([impulse.x, 0.0], [velocity.x, 0.0], limits[0]))]
        }
    }
}

impl ContactCones {
    /// Both bodies' parts of a list. With `yielding`, a body that doesn't yield gives zeros.
    #[inline(always)]
    fn gather(&self, list: &[[f64; 6]], yielding: bool) -> [f64; 12] {
        let of = |side: usize| list.get(self.places[side] as usize).filter(|_| self.yields[side] || !yielding);
        let [a, b] = [of(0), of(1)].map(|part| part.copied().unwrap_or_default());
        std::array::from_fn(|i| if i < 6 { a[i] } else { b[i - 6] })
    }

    #[inline(always)]
    fn moves(&self, side: usize) -> bool {
        self.yields[side] && self.places[side] != STILL
    }

    /// Adds what impulses do to the bodies.
    #[inline(always)]
    fn apply(&self, cones: &[Cone], impulse: impl Fn(&Cone) -> Vec3, list: &mut [[f64; 6]]) {
        let mut sum = [0.0; 12];
        for cone in &cones[self.cones.clone()] {
            let added = cone.combined(impulse(cone));
            (0..12).for_each(|i| sum[i] += added[i]);
        }
        for side in (0..2).filter(|&side| self.moves(side)) {
            (0..6).for_each(|i| list[self.places[side] as usize][i] += sum[6 * side + i]);
        }
    }
}

impl InteriorPoint {
    pub fn clear(&mut self, bodies: usize) {
        self.cones.clear();
        self.contacts.clear();
        self.joint_rows.clear();
        for list in [&mut self.velocities, &mut self.steps] {
            list.clear();
            list.resize(bodies, [0.0; 6]);
        }
    }

    /// Improves the impulses until no velocity is out by more than `precision`, or the steps run out. Returns how far out
    /// they are then, and the number of steps. `error` is about how far out they are at first, and `mass` is that of all the bodies.
    pub fn solve(&mut self, level: Level, [error, precision]: [f64; 2], mass: f64, most_steps: u32) -> (f64, u32) {
        for contact in &self.contacts {
            contact.apply(&self.cones, |cone| cone.impulse - cone.applied, &mut self.velocities);
        }
        self.joint_rows.iter().for_each(|row| row.apply(row.impulse, &mut self.velocities));
        if self.cones.is_empty() && self.joint_rows.is_empty() {
            return (0.0, 0);
        }
        self.find_velocities();
        // Points that face each other could press with any force at all. A little room, for a while, makes that zero.
        self.give_room(2.0 * SETTLED * precision);
        self.move_inside(error, mass);
        let mut steps = 0;
        let residual = dispatch!(level, simd => self.iterate(simd, precision, most_steps, &mut steps));
        self.drop_traces();
        (residual, steps)
    }

    #[inline(always)]
    fn iterate<S: Simd>(&mut self, simd: S, precision: f64, most_steps: u32, factorings: &mut u32) -> f64 {
        let (mut share, mut residual, mut settled) = (1.0_f64, f64::INFINITY, false);
        self.limit_friction(true);
        for step in 0..most_steps {
            let barrier = self.barrier(0.0);
            // Friction's barrier falls quickly only after a step that went most of its way.
            self.cones.iter_mut().for_each(|cone| cone.linearise(barrier * (1.0 - 0.9 * share), precision));
            self.joint_rows.iter_mut().for_each(JointRow::linearise);
            self.factor(simd);
            *factorings += 1;

            self.find_changes(precision);
            let reached = self.barrier(self.longest_share(1.0)) / barrier.max(f64::MIN_POSITIVE);
            let aim = barrier * (reached * reached * reached).clamp(LEAST_BARRIER_SHARE, 1.0);
            // After a short step the predictor's second-order term is mostly wrong.
            let trust = self.longest_share(1.0);
            for Cone { impulse, state, .. } in self.cones.iter_mut().filter(|cone| cone.is_point) {
                state.pull.x += (aim - trust * state.change.0.x * state.change.1) * state.stiffness.0.x / impulse.x;
            }
            self.joint_rows.iter_mut().for_each(|row| row.aim(aim, trust));
            let size = self.find_changes(precision);
            share = self.longest_share(TO_BOUNDARY);
            if !size.is_finite() {
                return f64::INFINITY;
            }
            self.advance(share);

            let worst = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a.max(c), b.max(d)];
            let errors =
                self.cones.iter().map(Cone::errors).chain(self.joint_rows.iter().map(|row| [row.error(), 0.0]));
            let [normal, friction] = errors.fold([size * (1.0 - share + FACTOR_ERROR), 0.0], worst);
            residual = normal.max(friction / SLIP_LEEWAY);
            if settled && residual.min(size / STALLED) <= precision {
                break;
            }
            self.limit_friction(!settled);
            if !settled {
                settled = step >= SETTLING_STEPS || normal <= SETTLED * precision;
                self.give_room(if settled { -2.0 * SETTLED * precision } else { 0.0 });
            }
        }
        residual
    }

    /// Lets every point close this much faster, in m/s.
    #[inline(always)]
    fn give_room(&mut self, speed: f64) {
        for Cone { bias, state, .. } in self.cones.iter_mut().filter(|cone| cone.is_point) {
            (bias.x, state.velocity.x) = (bias.x + speed, state.velocity.x + speed);
        }
    }

    #[inline(always)]
    fn points(&self) -> impl Iterator<Item = &Cone> {
        self.cones.iter().filter(|cone| cone.is_point)
    }

    /// Gives every point the same product of impulse and parting, with enough impulse to change the speed of the whole
    /// `mass` by `doubt`. The steps shed a surplus quickly, but would be slow to make up a lack.
    fn move_inside(&mut self, doubt: f64, mass: f64) {
        let mean = self.points().map(|cone| cone.impulse.x).sum::<f64>() / self.points().count().max(1) as f64;
        let barrier = doubt * (mean + mass * doubt);
        self.joint_rows.iter_mut().for_each(|row| row.move_inside(barrier, doubt));
        for Cone { impulse, state, .. } in self.cones.iter_mut().filter(|cone| cone.is_point) {
            state.parting = state.velocity.x.max(barrier / (impulse.x.max(0.0) + mass * doubt));
            impulse.x = barrier / state.parting;
        }
    }

    /// The mean product of impulse and parting after a `share` of the step.
    #[inline(always)]
    fn barrier(&self, share: f64) -> f64 {
        let product = |Cone { impulse, state, .. }: &Cone| {
            (impulse.x + share * state.change.0.x) * (state.parting + share * state.change.1)
        };
        let products = self.points().map(product).chain(self.joint_rows.iter().flat_map(|row| row.products(share)));
        let (sum, count) = products.fold((0.0, 0_u32), |(sum, count), product| (sum + product, count + 1));
        sum / f64::from(count.max(1))
    }

    #[inline(always)]
    fn find_velocities(&mut self) {
        self.joint_rows.iter_mut().for_each(|row| row.find_velocity(&self.velocities));
        for contact in &self.contacts {
            let both = contact.gather(&self.velocities, false);
            self.cones[contact.cones.clone()]
                .iter_mut()
                .for_each(|cone| cone.state.velocity = cone.along(&both) + cone.bias);
        }
    }

    #[inline(always)]
    fn factor<S: Simd>(&mut self, simd: S) {
        self.matrix.clear();
        self.matrix.resize(self.velocities.len(), identity());
        self.matrix.resize(self.pattern.block_count(), Default::default());
        self.joint_rows.iter().for_each(|row| row.add_stiffness(&self.pattern, &mut self.matrix));
        for contact in &self.contacts {
            let mut matrix = [[0.0; 12]; 12];
            for cone in &self.cones[contact.cones.clone()] {
                for (j, column) in matrix.iter_mut().enumerate() {
                    let added = cone.combined(cone.stiffness_times(Vec3::from_fn(|row, _| cone.rows[row][j])));
                    (0..12).for_each(|i| column[i] += added[i]);
                }
            }
            let later = usize::from(contact.places[1] > contact.places[0]);
            for (row, column) in [(0, 0), (1, 1), (later, 1 - later)] {
                if contact.moves(row) && contact.moves(column) {
                    let block = &mut self.matrix[self.pattern.block(contact.places[row], contact.places[column])];
                    (0..6).for_each(|j| (0..6).for_each(|i| block[j][i] += matrix[6 * column + j][6 * row + i]));
                }
            }
        }
        self.pattern.factor(
            &mut self.matrix,
            |_| Some([1.0; 6]),
            #[inline(always)]
            |block, left, right| subtract_wide_product(simd, block, left, right),
        );
    }

    /// Solves the linear laws, and returns the most that this changes any velocity, in m/s.
    #[inline(always)]
    fn find_changes(&mut self, precision: f64) -> f64 {
        self.steps.iter_mut().zip(&self.velocities).for_each(|(step, z)| *step = z.map(|each| -each));
        for contact in &self.contacts {
            contact.apply(&self.cones, |cone| cone.impulse - cone.applied + cone.state.pull, &mut self.steps);
        }
        self.joint_rows.iter().for_each(|row| row.apply(row.pulled(), &mut self.steps));
        self.pattern.solve(&self.matrix, |_| true, &mut self.steps);
        let mut size = 0.0;
        for row in &mut self.joint_rows {
            let speed = row.find_change(&self.steps);
            size = if speed <= size { size } else { speed };
        }
        for contact in &self.contacts {
            let both = contact.gather(&self.steps, true);
            for cone in &mut self.cones[contact.cones.clone()] {
                let velocity = cone.along(&both);
                let impulse = cone.state.pull - cone.stiffness_times(velocity);
                let parting =
                    cone.state.velocity.x + velocity.x + impulse.x * cone.compliance(cone.impulse.x, precision);
                cone.state.change = (impulse, parting - cone.state.parting);
                // Unlike `max`, this passes on a NaN.
                size = if velocity.amax() * cone.scale <= size { size } else { velocity.norm() * cone.scale };
            }
        }
        size
    }

    /// The share of the step that takes no point's impulse or parting further than this share of the way to zero.
    #[inline(always)]
    fn longest_share(&self, of_the_way: f64) -> f64 {
        let fall =
            |Cone { impulse, state, .. }: &Cone| (-state.change.0.x / impulse.x).max(-state.change.1 / state.parting);
        of_the_way
            / self.points().map(fall).chain(self.joint_rows.iter().map(JointRow::fall)).fold(of_the_way, f64::max)
    }

    #[inline(always)]
    fn advance(&mut self, share: f64) {
        for Cone { impulse, state, .. } in &mut self.cones {
            *impulse += state.change.0 * share;
            state.parting += state.change.1 * share;
        }
        self.joint_rows.iter_mut().for_each(|row| row.advance(share));
        self.velocities.iter_mut().zip(&self.steps).for_each(|(z, step)| (0..6).for_each(|i| z[i] += share * step[i]));
        self.find_velocities();
    }

    /// Brings friction within its limits, which may first `follow` the loads.
    #[inline(always)]
    fn limit_friction(&mut self, follow: bool) {
        for contact in &self.contacts {
            let cones = &mut self.cones[contact.cones.clone()];
            let load = load_of(cones);
            for Cone { impulse, state, grips, is_point, .. } in cones {
                let [spin, disc] = if follow {
                    grips.map(|grip| grip * if *is_point { impulse.x } else { load })
                } else {
                    state.limits
                };
                let across = impulse.yz().cap_magnitude(disc);
                *impulse =
                    Vec3::new(if *is_point { impulse.x } else { impulse.x.max(-spin).min(spin) }, across.x, across.y);
                state.limits = [spin, disc];
            }
        }
    }

    /// The barrier leaves a trace of force at points that are parting, which would read as a touch.
    fn drop_traces(&mut self) {
        self.joint_rows.iter_mut().for_each(JointRow::drop_trace);
        for contact in &self.contacts {
            let cones = &mut self.cones[contact.cones.clone()];
            for cone in
                cones.iter_mut().filter(|cone| cone.is_point && cone.impulse.x < cone.mass * cone.state.velocity.x)
            {
                cone.impulse = Vec3::zeros();
            }
            if load_of(cones) == 0.0 {
                cones.iter_mut().for_each(|cone| cone.impulse = Vec3::zeros());
            }
        }
    }
}

/// The sum of a contact's normal impulses.
#[inline(always)]
fn load_of(cones: &[Cone]) -> f64 {
    cones.iter().filter(|cone| cone.is_point).map(|cone| cone.impulse.x).sum()
}

#[inline(always)]
fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}
