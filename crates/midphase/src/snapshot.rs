//! The relative motion of two trees near one instant: a straight line, and a bound on how far it strays from that.

use crate::Tree;
use crate::near::Pair;
use crate::node::{ROUNDING, ROUNDING_F64, View, Volume, narrow, taxicab, widen};
use crate::tuning::ORBIT_ANGLE;
use carom_geometry::{Frame, Motion, Pose, Vec3};

/// A tree and how it moves.
#[derive(Clone, Copy, Debug)]
pub struct Moving<'a> {
    /// The tree, in the shape's own axes.
    pub tree: &'a Tree,
    /// How the shape moves.
    pub motion: &'a Motion,
    /// If false, the spin is taken to be zero: right for a ball, which it doesn't change.
    pub turns: bool,
}

/// The relative motion, linearised about the middle of a window of time. Lengths are in the pair's common unit, and
/// times in half-widths of that window.
pub(crate) struct Snapshot {
    /// The middle of the window, in seconds.
    pub time: f64,
    /// Half the window, in seconds.
    pub half: f64,
    pub views: [View; 2],
    /// For each tree, the shift and turn of the other: see `Drift`.
    pub drifts: [[[f32; 3]; 2]; 2],
    /// The relative spin's size.
    pub turn: f64,
    /// What rounding may add to a gap.
    pub slack: f64,
    /// What it may add for each unit of time.
    slack_rate: f64,
    /// Whether each body spins too fast to be linearised, and is bounded by its whole orbit instead.
    blurred: [bool; 2],
    /// Each pivot, from the middle of its tree and in that tree's axes.
    pivots: [Vec3; 2],
    /// Seen from each body, a bound on the acceleration of the other's pivot.
    pivot_bend: [f64; 2],
    /// What to add to that for each unit of distance from the other's pivot.
    bend_by_reach: f64,
}

impl Snapshot {
    #[inline]
    pub fn new(pair: &Pair, [a, b]: [&Moving; 2], [from, until]: [f64; 2]) -> Self {
        let time = 0.5 * from + 0.5 * until;
        let (half, per_metre) = ((until - time).max(time - from).max(1e-300), pair.per_metre);
        let [(frame_a, spin_a, blurred_a), (frame_b, spin_b, blurred_b)] = [state(a, time, half), state(b, time, half)];
        let pivots = [(a.motion.pivot - a.tree.origin) * per_metre, (b.motion.pivot - b.tree.origin) * per_metre];

        // From here on, vectors are in the axes of `a`.
        let offset = frame_a.unrotate(frame_b.origin - frame_a.origin) * per_metre;
        let velocities = [a.motion.velocity_at(time), b.motion.velocity_at(time)];
        let velocity = frame_a.unrotate(velocities[1] - velocities[0]) * (half * per_metre);
        let acceleration = ((b.motion.acceleration - a.motion.acceleration) * (half * per_metre) * half).norm();
        let mut b_in_a = Frame { basis: frame_a.basis.transpose() * frame_b.basis, origin: Vec3::zeros() };
        let arm_b = b_in_a.rotate(pivots[1]);
        b_in_a.origin = pivots[0] + offset - arm_b;

        let (mut shifts, mut turn) = ([velocity, velocity], Vec3::zeros());
        let (mut pivot_bend, mut bend_by_reach, mut angle) = ([acceleration; 2], 0.0, 0.0);
        if spin_a != Vec3::zeros() || spin_b != Vec3::zeros() {
            let (spin_a, spin_b) = (frame_a.unrotate(spin_a), frame_a.unrotate(spin_b));
            turn = spin_b - spin_a;
            shifts[0] += spin_a.cross(&pivots[0]) - spin_b.cross(&(pivots[0] + offset));
            shifts[1] = shifts[0] + turn.cross(&b_in_a.origin);
            // In axes that turn at w, a point at d with velocity v gains the accelerations 2 w v and w^2 d. An arm
            // r of the other body, at the relative spin u, has the acceleration u x (u x r) + (u x w) x r.
            let speed = velocity.norm();
            let (fastest, furthest) = (speed + acceleration, offset.norm() + speed + 0.5 * acceleration);
            pivot_bend = [spin_a.norm(), spin_b.norm()].map(|w| acceleration + w * (2.0 * fastest + w * furthest));
            angle = turn.norm();
            bend_by_reach = angle * angle + spin_a.cross(&spin_b).norm();
        }

        let remoteness = remoteness(a, time, half) + remoteness(b, time, half);
        let span = 1.0 + taxicab(b_in_a.origin);
        Self {
            time,
            half,
            views: View::both(&b_in_a, pair.scales),
            drifts: [
                [narrow(shifts[0]), narrow(turn)],
                [narrow(-b_in_a.unrotate(shifts[1])), narrow(-b_in_a.unrotate(turn))],
            ],
            turn: angle,
            slack: ROUNDING * span + ROUNDING_F64 * remoteness * per_metre,
            slack_rate: ROUNDING * (taxicab(shifts[0]) + angle * span),
            blurred: [blurred_a, blurred_b],
            pivots,
            pivot_bend,
            bend_by_reach,
        }
    }

    /// How far any point in the volume of `mover`, seen from the other body, strays from its own tangent line within
    /// `elapsed` of the snapshot.
    #[inline]
    pub fn stray(&self, pair: &Pair, volumes: [&Volume; 2], mover: usize, elapsed: f64) -> f64 {
        let reach = |side: usize| {
            (widen(volumes[side].center) * pair.scales[side] - self.pivots[side]).norm()
                + pair.size(side, volumes[side])
        };
        let mut bend = self.pivot_bend[1 - mover];
        if self.bend_by_reach > 0.0 {
            bend += self.bend_by_reach * reach(mover);
        }
        let orbits: f64 = (0..2).filter(|&side| self.blurred[side]).map(|side| 2.0 * reach(side)).sum();
        (0.5 * bend * elapsed + self.slack_rate) * elapsed + orbits
    }
}

/// The frame at the pivot, the turn in `half` seconds, and whether that was left out as too large.
#[inline(always)]
fn state(body: &Moving, time: f64, half: f64) -> (Frame, Vec3, bool) {
    let motion = body.motion;
    let (rotation, turn) =
        if body.turns { (motion.rotation_at(time), motion.spin * half) } else { (motion.rotation, Vec3::zeros()) };
    let blurred = turn.norm_squared() > ORBIT_ANGLE * ORBIT_ANGLE;
    (Pose::new(motion.position_at(time), rotation).into(), if blurred { Vec3::zeros() } else { turn }, blurred)
}

/// The sum of the lengths, in metres, whose rounding moves the body's points. It includes the speed times the time,
/// since the rounding of the time moves them too.
#[inline(always)]
fn remoteness(Moving { tree, motion, turns }: &Moving, time: f64, half: f64) -> f64 {
    let (arm, elapsed) = (taxicab(motion.pivot) + taxicab(tree.origin), (time - motion.start).abs() + half);
    let swing = if *turns { taxicab(motion.spin) * (taxicab(motion.pivot - tree.origin) + tree.unit) } else { 0.0 };
    let speed = taxicab(motion.velocity) + taxicab(motion.acceleration) * elapsed + swing;
    taxicab(motion.position) + arm + speed * (elapsed + time.abs())
}
