//! One impact, at one point.
//!
//! Newton's ratio of speeds can make energy when friction acts off centre. Stronge's restitution can't: the normal
//! impulse gives back e² of the work that it took in. The two agree when the impact is frictionless or central.

use crate::Twist;
use crate::tuning::{CENTRAL, IMPACT_STEP_GROWTH, IMPACT_STEPS, MAX_IMPACT_STEPS, PRESSED};
use carom_geometry::{Mat3, Vec3, perpendiculars};

/// A plane that a ball stays on while it is struck.
#[derive(Clone, Copy, Debug)]
pub struct SupportContact {
    /// From the plane to the ball.
    pub normal: Vec3,
    /// The ball's, in metres.
    pub radius: f64,
    /// Coulomb's coefficient.
    pub friction: f64,
}

/// One of the two bodies. One that won't yield has zeros for its inverses.
#[derive(Clone, Copy, Debug)]
pub struct ImpactBody {
    /// Changed by the impact.
    pub twist: Twist,
    /// From the centre of mass to the point of impact.
    pub arm: Vec3,
    /// Along each world axis.
    pub inverse_mass: Vec3,
    /// In world axes.
    pub inverse_inertia: Mat3,
    /// What it stands on.
    pub support: Option<SupportContact>,
}

impl ImpactBody {
    #[inline]
    fn response(&self, impulse: Vec3, arm: Vec3) -> Twist {
        Twist { velocity: self.inverse_mass.component_mul(&impulse), spin: self.inverse_inertia * arm.cross(&impulse) }
    }

    /// The change that an impulse makes, with the support's answer to it.
    #[inline(always)]
    fn supported(&self, impulse: Vec3) -> Twist {
        let change = self.response(impulse, self.arm);
        let Some(SupportContact { normal, radius, friction }) = self.support else { return change };
        let after = self.twist.plus(1.0, &change);
        let sinking = -after.velocity.dot(&normal);
        if sinking <= 0.0 || self.inverse_mass.x == 0.0 {
            return change;
        }
        // The divisions are kept apart from what changes, since each step of an impact waits for the one before.
        let [mass, effective] =
            [0.0, self.inverse_inertia.m11 * radius * radius].map(|it| 1.0 / (self.inverse_mass.x + it));
        let (pressure, slip) = (sinking * mass, after.at(-normal * radius) + normal * sinking);
        let grip = against(slip, effective, friction * pressure);
        change.plus(1.0, &self.response(normal * pressure + grip, -normal * radius))
    }
}

/// The impulse of at most `limit` that opposes a slip, where the point answers as this mass does in any direction.
#[inline(always)]
fn against(slip: Vec3, mass: f64, limit: f64) -> Vec3 {
    let squared = slip.norm_squared();
    slip * -if mass * mass * squared > limit * limit { limit / squared.sqrt() } else { mass }
}

/// How the velocity at the point of impact answers an impulse there.
struct Compliance {
    normal: f64,
    tangents: [Vec3; 2],
    /// Between the normal and each tangent.
    coupled: [f64; 2],
    /// The symmetric 2x2 block of the tangents: first, between and second.
    across: [f64; 3],
    /// The normal, and the mass that friction meets, if friction leaves the approach alone and slip keeps its direction.
    central: Option<(Vec3, f64)>,
}

impl Compliance {
    #[inline]
    fn new(a: &ImpactBody, b: &ImpactBody, normal: Vec3) -> Self {
        let answer = |impulse: Vec3| a.response(impulse, a.arm).at(a.arm) + b.response(impulse, b.arm).at(b.arm);
        let tangents = perpendiculars(normal);
        let [first, second] = tangents.map(answer);
        let (direct, coupled @ [x, y]) = (answer(normal).dot(&normal), [first.dot(&normal), second.dot(&normal)]);
        let across @ [p, q, r] = [first.dot(&tangents[0]), first.dot(&tangents[1]), second.dot(&tangents[1])];
        let is_central = x.abs() + y.abs() + q.abs() + (p - r).abs() <= CENTRAL * (direct + p);
        let central = is_central.then(|| (normal, if p > CENTRAL * direct { 1.0 / p } else { 0.0 }));
        Self { normal: direct, tangents, coupled, across, central }
    }

    /// The friction impulse, of at most `limit`, that goes with the normal impulse `pressure`. It stops the slip if it
    /// can, and otherwise opposes the slip that is left: it solves `(K + softness) impulse = -slip`.
    #[inline(always)]
    fn friction(&self, velocity: Vec3, pressure: f64, limit: f64) -> Vec3 {
        if let Some((normal, mass)) = self.central {
            return against(velocity - normal * velocity.dot(&normal), mass, limit);
        }
        let [x, y] = [0, 1].map(|i| velocity.dot(&self.tangents[i]) + self.coupled[i] * pressure);
        let ([p, q, r], squared) = (self.across, x * x + y * y);
        if limit <= 0.0 || squared == 0.0 || p + r <= 0.0 {
            return Vec3::zeros();
        }
        let softness =
            (squared.sqrt() / limit - (p * x * x + 2.0 * q * x * y + r * y * y) / squared).max(1e-15 * (p + r));
        let (p, r) = (p + softness, r + softness);
        ((self.tangents[0] * (q * y - r * x) + self.tangents[1] * (q * x - p * y)) / (p * r - q * q))
            .cap_magnitude(limit)
    }
}

/// Resolves the impact of two bodies that are closing along `normal`, from `a` to `b`, and returns the normal
/// impulse. If no impulse can stop them it returns `None`, and their velocities mean nothing.
pub fn collide(a: &mut ImpactBody, b: &mut ImpactBody, normal: Vec3, friction: f64, restitution: f64) -> Option<f64> {
    let (compliance, velocity) = (Compliance::new(a, b, normal), b.twist.at(b.arm) - a.twist.at(a.arm));
    let newton = -(1.0 + restitution) * velocity.dot(&normal) / compliance.normal;
    if !(newton > 0.0 && newton.is_finite()) {
        return None;
    }
    let pressed =
        |body: &ImpactBody, push: Vec3| body.support.is_some_and(|support| push.dot(&support.normal) < -PRESSED);
    if pressed(a, -normal) || pressed(b, normal) || friction > 0.0 && compliance.central.is_none() {
        return integrate(a, b, normal, &compliance, [friction, restitution], newton / IMPACT_STEPS as f64);
    }
    let impulse = normal * newton + compliance.friction(velocity, 0.0, friction * newton);
    a.twist = a.twist.plus(-1.0, &a.response(impulse, a.arm));
    b.twist = b.twist.plus(1.0, &b.response(impulse, b.arm));
    Some(newton)
}

/// Follows the impact over its normal impulse. Within a step all is linear, so the turn from compression to rebound
/// and the end are both found exactly, as shares of a step.
fn integrate(
    a: &mut ImpactBody,
    b: &mut ImpactBody,
    normal: Vec3,
    compliance: &Compliance,
    [friction, restitution]: [f64; 2],
    mut step: f64,
) -> Option<f64> {
    let (mut total, mut stored) = (0.0, 0.0);
    let mut velocity = b.twist.at(b.arm) - a.twist.at(a.arm);
    let mut parting = velocity.dot(&normal);
    // Scenery comes first in its pairs.
    let a_yields = a.inverse_mass != Vec3::zeros() || a.inverse_inertia != Mat3::zeros();
    for count in 0..MAX_IMPACT_STEPS {
        let grip = compliance.friction(velocity, step, friction * step);
        let on_a = if a_yields { a.supported(-normal * step - grip) } else { Twist::default() };
        let on_b = b.supported(normal * step + grip);
        let change = on_b.at(b.arm) - on_a.at(a.arm);
        let rise = change.dot(&normal);
        let work = |share: f64| step * share * (parting + 0.5 * rise * share);
        let (turns, ends) = (parting < 0.0 && parting + rise >= 0.0, parting >= 0.0 && work(1.0) >= stored);
        let share = match (turns, ends) {
            (true, _) => -parting / rise,
            (_, true) if stored <= 0.0 => return Some(total),
            (_, true) => {
                2.0 * stored / step / (parting + (parting * parting + 2.0 * rise * stored / step).max(0.0).sqrt())
            }
            _ => 1.0,
        };
        stored -= work(share) * if work(share) < 0.0 { restitution * restitution } else { 1.0 };
        // Friction that is a step behind the slip can do a little work. The rebound pays for it.
        stored -= (share * grip.dot(&(velocity + change * (0.5 * share)))).max(0.0);
        (a.twist, b.twist) = (a.twist.plus(share, &on_a), b.twist.plus(share, &on_b));
        (velocity, total) = (velocity + change * share, total + step * share);
        parting = if turns { 0.0 } else { parting + rise * share };
        if ends || turns && stored <= 0.0 {
            return Some(total);
        }
        step *= if count < 2 * IMPACT_STEPS { 1.0 } else { IMPACT_STEP_GROWTH };
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    fn wall() -> ImpactBody {
        let (twist, arm, inverse_mass, inverse_inertia, support) = Default::default();
        ImpactBody { twist, arm, inverse_mass, inverse_inertia, support }
    }

    /// A rod of unit mass, closing on the plane z = 0.
    fn random_rod(random: &mut impl RngExt) -> ImpactBody {
        let mut vector = || Vec3::from_fn(|_, _| random.random_range(-1.0..1.0));
        let (along, mut twist) = (vector().normalize(), Twist { velocity: vector() * 8.0, spin: vector() * 5.0 });
        let arm = along * -0.5 * along.z.signum() + vector() * 0.02;
        twist.velocity.z -= twist.at(arm).z + 4.0;
        let inverse_inertia = Mat3::identity() * 12.0 + along * along.transpose() * 2400.0;
        ImpactBody { twist, arm, inverse_mass: Vec3::repeat(1.0), inverse_inertia, support: None }
    }

    fn energy(rod: &ImpactBody) -> f64 {
        rod.twist.velocity.norm_squared()
            + rod.twist.spin.dot(&(rod.inverse_inertia.try_inverse().unwrap() * rod.twist.spin))
    }

    #[test]
    fn no_rough_impact_makes_energy_or_ends_closing() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for trial in 0..20_000 {
            let (mut rod, friction) = (random_rod(&mut random), random.random_range(0.0..3.0));
            let before = energy(&rod);
            collide(&mut wall(), &mut rod, Vec3::z(), friction, [0.0, 0.5, 1.0][trial % 3]).unwrap();
            assert!(energy(&rod) <= before * (1.0 + 1e-12), "trial {trial}");
            assert!(rod.twist.at(rod.arm).z > -1e-9, "trial {trial}");
        }
    }

    #[test]
    fn stronge_meets_newton_as_friction_vanishes() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(2);
        for friction in [0.0, 1e-13] {
            let mut rod = random_rod(&mut random);
            collide(&mut wall(), &mut rod, Vec3::z(), friction, 0.7).unwrap();
            assert!((rod.twist.at(rod.arm).z - 2.8).abs() < 1e-10);
        }
    }

    #[test]
    fn a_ball_that_is_pressed_onto_its_support_is_jammed() {
        let support = Some(SupportContact { normal: Vec3::z(), radius: 1.0, friction: 0.2 });
        let (inverse_mass, inverse_inertia) = (Vec3::repeat(1.0), Mat3::identity() * 2.5);
        let mut ball = ImpactBody { arm: Vec3::z(), inverse_mass, inverse_inertia, support, ..wall() };
        let mut press = ImpactBody { twist: Twist { velocity: -Vec3::z(), spin: Vec3::zeros() }, ..wall() };
        assert_eq!(collide(&mut ball, &mut press, Vec3::z(), 0.5, 0.5), None);
    }
}
