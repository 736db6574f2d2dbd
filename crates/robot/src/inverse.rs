//! Inverse kinematics, by damped least squares within the limits.

use crate::Robot;
use crate::robot::invalid;
use crate::tuning::{MOST_DAMPING, MOST_STEPS, REACHED, STARTS};
use carom_world::{Error, Pose, Quat, Vec3};
use nalgebra::{Matrix6, Vector6};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use std::f64::consts::TAU;

/// Where a link is to be.
pub(crate) struct Target {
    position: Vec3,
    rotation: Option<Quat>,
}

/// A search for one target. Lengths are measured in the robot's own, which makes them comparable with angles.
struct Search<'a> {
    target: &'a Target,
    robot: &'a Robot,
    link: usize,
    length: f64,
    /// What a unit of each joint's scaled position is, in radians or metres.
    units: Vec<f64>,
}

impl Target {
    pub fn new(position: Vec3, rotation: Option<Quat>) -> Result<Self, Error> {
        if position.iter().all(|x| x.is_finite()) && rotation.is_none_or(|it| (it.norm() - 1.0).abs() < 1e-3) {
            return Ok(Self { position, rotation });
        }
        invalid("a pose needs a finite position, and a rotation of length 1")
    }

    pub fn solve(&self, robot: &Robot, link: usize, near: &[f64]) -> Option<Vec<f64>> {
        let mounts = || robot.tree.lineage(Some(link)).map(|each| &robot.tree.mounts[each]);
        let spans = mounts().filter(|mount| mount.parent.is_some()).map(|mount| mount.pose(near).position.norm());
        let length = Some(spans.sum::<f64>()).filter(|&length| length > 0.0).unwrap_or(1.0);
        // A joint that doesn't move the link has no unit, and so stays where it is.
        let mut units = vec![0.0; near.len()];
        for freedom in mounts().filter_map(|mount| mount.freedom) {
            units[freedom.coordinate] = if freedom.turns { 1.0 } else { length };
        }
        let (search, mut random) = (Search { target: self, robot, link, length, units }, Pcg64Mcg::seed_from_u64(0));
        let found = (0..STARTS).find_map(|attempt| {
            // The first quarter of the starts spread out to a whole turn each way, so that a near answer is found before a far one.
            let spread = TAU * (4.0 * f64::from(attempt) / f64::from(STARTS)).min(1.0);
            let draw = |((&middle, &[low, high]), unit): ((&f64, &[f64; 2]), &f64)| {
                let middle = middle.clamp(low, high);
                let [from, until] = [low.max(middle - spread * unit), high.min(middle + spread * unit)];
                from + (until - from) * random.random::<f64>()
            };
            search.descend(near.iter().zip(&robot.limits).zip(&search.units).map(draw).collect())
        });
        found.map(|positions| search.unwound(positions, near))
    }
}

impl Search<'_> {
    /// The travel and the turn that are left.
    fn error(&self, poses: &[Pose]) -> Vector6<f64> {
        let Pose { position, rotation } = poses[self.link];
        let travel = (self.target.position - position) / self.length;
        let turn = self.target.rotation.map_or(Vec3::zeros(), |wanted| {
            let left = wanted * rotation.inverse();
            let (half, sine) = (left.imag() * left.w.signum(), left.imag().norm());
            if sine > 0.0 { half * (2.0 * libm::atan2(sine, left.w.abs()) / sine) } else { half }
        });
        Vector6::from_iterator(travel.iter().chain(&turn).copied())
    }

    /// The same answer with the whole turns that bring it closest to `near`, where limits and gears allow them.
    fn unwound(&self, mut positions: Vec<f64>, near: &[f64]) -> Vec<f64> {
        for (joint, [low, high]) in self.robot.limits.iter().enumerate() {
            let found = positions[joint];
            positions[joint] -= TAU * ((found - near[joint]) / TAU).round();
            let is_reached = || self.error(&self.robot.tree.poses(&positions)).norm() <= 2.0 * REACHED;
            if !(*low..=*high).contains(&positions[joint]) || !is_reached() {
                positions[joint] = found;
            }
        }
        positions
    }

    /// Levenberg and Marquardt's method. A joint that a step would push into its limit is left out of that step.
    fn descend(&self, mut positions: Vec<f64>) -> Option<Vec<f64>> {
        let (mut poses, limits) = (self.robot.tree.poses(&positions), &self.robot.limits);
        let (mut error, mut damping) = (self.error(&poses), 1.0);
        for _ in 0..MOST_STEPS {
            if error.norm() <= REACHED {
                return Some(positions);
            }
            let mut jacobian = self.robot.jacobian_at(self.link, &poses);
            jacobian.rows_mut(0, 3).unscale_mut(self.length);
            jacobian.rows_mut(3, 3).scale_mut(f64::from(self.target.rotation.is_some()));
            for (joint, mut column) in jacobian.column_iter_mut().enumerate() {
                let limit = limits[joint][usize::from(column.dot(&error) > 0.0)];
                column *= if positions[joint] == limit { 0.0 } else { self.units[joint] };
            }
            let normal: Matrix6<f64> = jacobian.column_iter().map(|column| column * column.transpose()).sum();
            // Damping that fades with the error keeps far steps short, and the last ones quadratic (Sugihara, 2011).
            let damped = normal + Matrix6::identity() * damping * (error.norm_squared() + REACHED);
            let pull = damped.cholesky()?.solve(&error);
            let step = |joint: usize| {
                let [low, high] = limits[joint];
                (positions[joint] + jacobian.column(joint).dot(&pull) * self.units[joint]).clamp(low, high)
            };
            let tried: Vec<f64> = (0..positions.len()).map(step).collect();
            let tried_poses = self.robot.tree.poses(&tried);
            let tried_error = self.error(&tried_poses);
            if tried_error.norm() < error.norm() {
                (positions, poses, error, damping) =
                    (tried, tried_poses, tried_error, (0.5 * damping).max(1.0 / MOST_DAMPING));
            } else if damping < MOST_DAMPING {
                damping *= 10.0;
            } else {
                break;
            }
        }
        None
    }
}
