//! A ball on a level plane, in closed form.
//!
//! While the ball slides, its slip keeps its direction, so friction is constant and the path is a parabola. Then it
//! rolls in a straight line, and stops. Spin about the normal dies at its own constant rate, and bends no path.

use super::{Mode, Trajectory};
use crate::Vec3;
use crate::model::{BodyProperties, CombinedMaterial, Model};
use crate::tuning::rolling::CREEP;
use carom_geometry::Motion;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    Sliding,
    Rolling,
    /// In place, about the normal.
    Spinning,
    Still,
}

/// A level plane that a ball is on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SupportPlane {
    /// The plane's collider.
    pub plane: u32,
    pub normal: Vec3,
}

impl SupportPlane {
    /// How the plane and a ball on it meet.
    #[inline]
    pub fn material(&self, model: &Model, ball: u32) -> CombinedMaterial {
        model.material([self.plane, model.body(ball).colliders[0]], || [0.0; 2])
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Rolling {
    pub support: SupportPlane,
    pub phase: Phase,
    /// When the phase ends.
    pub ends: f64,
    /// The spin along the plane at the start, and its rate of change.
    spin: [Vec3; 2],
    /// The spin about the normal at the start, and the size of its rate of change.
    twist: [f64; 2],
}

impl Rolling {
    /// The trajectory that begins as `motion` does, whose acceleration must press the ball squarely on the plane.
    /// `after` is the phase that has just run out, so that what it brought to zero is exactly that.
    #[inline]
    pub fn begin(
        ball: &BodyProperties,
        mut motion: Motion,
        support: SupportPlane,
        material: &CombinedMaterial,
        after: Option<Phase>,
    ) -> Trajectory {
        let (normal, radius) = (support.normal, ball.reach);
        let (weight, gyration) = (-motion.acceleration.dot(&normal), ball.moments.x / (ball.mass * radius * radius));
        let mut twist = [motion.spin.dot(&normal), material.spinning_friction * weight * ball.mass / ball.moments.x];
        let mut velocity = motion.velocity - normal * motion.velocity.dot(&normal);
        let rolled = |velocity: Vec3| normal.cross(&velocity) / radius;
        let mut spin = motion.spin - normal * twist[0];
        match after {
            Some(Phase::Sliding) => spin = rolled(velocity),
            Some(Phase::Rolling) => (velocity, spin) = Default::default(),
            Some(Phase::Spinning) => twist[0] = 0.0,
            Some(Phase::Still) | None => {}
        }

        // With no friction to end it, what rounding or a solver has left over would go on for ever.
        let creep = CREEP * ball.default_skin;
        if material.rolling_friction * material.friction == 0.0 && velocity.norm() + spin.norm() * radius < creep {
            (velocity, spin) = Default::default();
        }
        if twist[1] == 0.0 && twist[0].abs() * radius < creep {
            twist[0] = 0.0;
        }

        let slip = velocity + normal.cross(&spin) * radius;
        let (slip_speed, speed) = (slip.norm(), velocity.norm());
        let (phase, lasts, acceleration, spin_rate) = if slip_speed > 1e-13 * speed {
            let drag = slip * (-material.friction * weight / slip_speed);
            let lasts = slip_speed / (material.friction * weight * (1.0 + 1.0 / gyration));
            (Phase::Sliding, lasts, drag, -rolled(drag) / gyration)
        } else if speed > 0.0 {
            let drag = velocity * (-material.rolling_friction * weight / speed);
            (Phase::Rolling, speed / (material.rolling_friction * weight), drag, rolled(drag))
        } else if twist[0] != 0.0 {
            (Phase::Spinning, twist[0].abs() / twist[1], Vec3::zeros(), Vec3::zeros())
        } else {
            (Phase::Still, f64::INFINITY, Vec3::zeros(), Vec3::zeros())
        };
        (motion.velocity, motion.acceleration, motion.spin) = (velocity, acceleration, Vec3::zeros());
        let rolling = Self { support, phase, ends: motion.start + lasts, spin: [spin, spin_rate], twist };
        Trajectory { motion, mode: Mode::Rolling(rolling) }
    }

    /// The spin after `elapsed` seconds, and its integral.
    #[inline]
    pub fn spin_and_turn(&self, elapsed: f64) -> [Vec3; 2] {
        let ([spin, rate], [twist, decay], normal) = (self.spin, self.twist, self.support.normal);
        let (left, twisting) = match twist.abs() - decay * elapsed {
            left if left >= 0.0 => (left.copysign(twist), elapsed),
            _ => (0.0, twist.abs() / decay),
        };
        let turn = (spin + rate * (0.5 * elapsed)) * elapsed + normal * (0.5 * (twist + left) * twisting);
        [spin + rate * elapsed + normal * left, turn]
    }
}
