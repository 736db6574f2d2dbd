//! From joints to rows: for the pass that moves the bodies, for the one that ends a substep, and for an instant.
//!
//! A rigid row keeps its true value at the end of the substep, and then its rate, as a contact does. A spring or a damper
//! has the force of the middle of the substep in both passes. That is the implicit midpoint rule, which is stable at any
//! stiffness and keeps a spring's energy.

use super::geometry::{lock_counts, turns};
use super::mechanism::{Link, Mechanism, Row, RowDetail, Six, dot, halves, six};
use super::plan::{Law, MechanismPlan};
use super::problem::Given;
use super::{Drive, Gauge, Joint, JointKind};
use crate::Twist;
use crate::tuning::{CLOSING_RATE, LEAST_COMPLIANCE, LIMIT_MARGIN};
use carom_geometry::{Vec3, perpendiculars};

const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// A row of a joint, with what says how to read it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub joint: &'a Joint,
    pub kind: JointKind,
    pub law: Law,
}

impl Subject<'_> {
    #[inline(always)]
    fn is_angle(&self) -> bool {
        match self.law {
            Law::Lock(index) => index >= lock_counts(self.kind)[1],
            _ => turns(self.kind),
        }
    }

    /// The metres that a unit of its gauge stands for.
    #[inline(always)]
    pub fn scale(&self) -> f64 {
        if self.is_angle() { self.joint.length } else { 1.0 }
    }

    /// Whether it is one of three that resist a ball's turning. Those have a rate, and no value.
    #[inline(always)]
    pub fn is_spin(&self) -> bool {
        self.kind == JointKind::Ball && matches!(self.law, Law::Friction(_) | Law::Damping(_))
    }

    /// The least and the greatest value that it allows, if it is one that keeps a value.
    #[inline(always)]
    pub fn range(&self) -> Option<[f64; 2]> {
        match self.law {
            Law::Lock(_) | Law::Follow => Some([0.0; 2]),
            Law::Limit => Some(self.joint.limits),
            Law::Cone => Some([f64::NEG_INFINITY, self.joint.cone]),
            _ => None,
        }
    }

    /// The rate at which it rebounds from a limit that it meets at this `rate`.
    fn bounce(&self, rate: f64) -> f64 {
        if rate.abs() * self.scale() > self.joint.bounce_threshold { -self.joint.restitution * rate } else { 0.0 }
    }
}

/// Visits each row, with its joint's number and its own.
#[inline(always)]
pub(super) fn each_row<'a>(given: Given<'a>, mut visit: impl FnMut(Subject<'a>, usize, usize)) {
    for (index, (joint, rows)) in given.joints.iter().zip(&given.plan.joints).enumerate() {
        for row in given.plan.rows_of(index) {
            visit(Subject { joint, kind: rows.kind, law: given.plan.laws[row] }, index, row);
        }
    }
}

/// The bounds of a row that may only push away from one end of its range.
#[inline(always)]
fn one_sided(is_upper: bool, most: f64) -> [f64; 2] {
    if is_upper { [-most, 0.0] } else { [0.0, most] }
}

/// Whether a value is nearer to the upper end of a range.
#[inline(always)]
fn is_upper(value: f64, [low, high]: [f64; 2]) -> bool {
    high - value < value - low
}

impl Mechanism {
    /// The sum of a row's terms on some velocities of the links.
    #[inline(always)]
    pub fn along(&self, plan: &MechanismPlan, (joint, row): (usize, usize), of: impl Fn(usize) -> Six) -> f64 {
        #[inline(always)]
        fn term([first, second]: &[Six; 2], [a, b]: [u32; 2], of: &impl Fn(usize) -> Six) -> f64 {
            dot(first, &of(a as usize)) + dot(second, &of(b as usize))
        }
        let own = term(&self.jacobian[row], plan.joints[joint].links, &of);
        match plan.joints[joint].leader.filter(|_| plan.laws[row] == Law::Follow) {
            Some(leader) => {
                own + term(&self.jacobian[plan.leader_rows[joint]], plan.joints[leader as usize].links, &of)
            }
            None => own,
        }
    }

    /// A row's rate with no changes.
    #[inline(always)]
    pub fn free_rate(&self, plan: &MechanismPlan, place: (usize, usize)) -> f64 {
        self.along(plan, place, |link| six(self.links[link].twist.velocity, self.links[link].twist.spin))
    }

    #[inline(always)]
    fn write_gauge(&mut self, row: usize, links: [u32; 2], gauge: &Gauge, factor: f64) {
        for (side, sign) in [-factor, factor].into_iter().enumerate() {
            let Link { inverse_mass, inverse_inertia, .. } = &self.links[links[side] as usize];
            let (push, turn) = (gauge.push * sign, gauge.turns[side] * sign);
            self.jacobian[row][side] = six(push, turn);
            self.effects[row][side] = six(inverse_mass.component_mul(&push), inverse_inertia * turn);
        }
    }

    /// Writes the Jacobian and the matrix for the joints as they are placed. At the start, it also notes each row's value.
    pub fn write_geometry(&mut self, given: Given, is_start: bool) {
        let plan = &**given.plan;
        for (index, joint, kind) in given.each() {
            let ((placement, near), links) = (self.placements[index], plan.joints[index].links);
            let (mut position, mut axes) = (None, None);
            for row in plan.rows_of(index) {
                let subject = Subject { joint, kind, law: plan.laws[row] };
                if let Law::Lock(index) = subject.law {
                    let gauge = placement.lock(kind, index);
                    self.write_gauge(row, links, &gauge, 1.0);
                    self.details[row].value = if is_start { gauge.value } else { self.details[row].value };
                    continue;
                }
                let mut gauge = match subject.law {
                    Law::Cone => placement.swing(),
                    Law::Friction(axis) | Law::Damping(axis) if subject.is_spin() && is_start => {
                        Gauge::angle(0.0, axes.get_or_insert_with(|| self.spin_axes(joint, links))[usize::from(axis)])
                    }
                    _ if subject.is_spin() => Gauge::angle(0.0, halves(self.jacobian[row][1])[1]),
                    _ => *position.get_or_insert_with(|| placement.position(kind, near)),
                };
                self.write_gauge(row, links, &gauge, 1.0);
                if let (Law::Follow, Some(leader)) = (subject.law, plan.joints[index].leader) {
                    let ((placement, near), rows) = (self.placements[leader as usize], &plan.joints[leader as usize]);
                    let leading = placement.position(rows.kind, near);
                    self.write_gauge(plan.leader_rows[index], rows.links, &leading, -joint.gearing[0]);
                    gauge.value -= joint.gearing[0] * leading.value + joint.gearing[1];
                }
                if is_start {
                    self.details[row].value = gauge.value;
                }
            }
        }
        self.assemble(plan);
    }

    /// The axes about which a ball resists turning. The first is the one that it turns about, or else is pressed about, so
    /// that its friction is the same in every direction.
    fn spin_axes(&self, joint: &Joint, [a, b]: [u32; 2]) -> [Vec3; 3] {
        let spin = self.links[b as usize].twist.spin - self.links[a as usize].twist.spin;
        let held = Vec3::from_fn(|axis, _| joint.warm.0[Law::Friction(axis as u8).slot()].into());
        let first = spin.try_normalize(CLOSING_RATE * joint.slop / joint.length).or(held.try_normalize(0.0));
        let first = first.unwrap_or_else(|| joint.placement.axis(0));
        let [second, third] = perpendiculars(first);
        [first, second, third]
    }

    /// The force that a row is guessed to have.
    #[inline(always)]
    fn guess(&self, subject: Subject, row: usize) -> f64 {
        let (warm, slot) = (&subject.joint.warm.0, subject.law.slot());
        match subject.law {
            Law::Friction(axis) | Law::Damping(axis) if subject.is_spin() => {
                halves(self.jacobian[row][1])[1].dot(&Vec3::from_fn(|i, _| warm[slot - usize::from(axis) + i].into()))
            }
            _ => warm[slot].into(),
        }
    }

    /// Gives a row its law, but for the bias. `mass` is the impulse for each unit of rate, or infinity if it is rigid.
    #[inline(always)]
    fn set_law(&mut self, subject: Subject, row: usize, mass: f64, bounds: [f64; 2], guess: f64) {
        let response = self.details[row].response;
        let compliance = self.give[usize::from(subject.is_angle())].max(LEAST_COMPLIANCE * response) + 1.0 / mass;
        // With no mass it can only keep the impulse that it is given, and with no response it has nothing to act on.
        let impulse = if response > 0.0 { guess.max(bounds[0]).min(bounds[1]) } else { 0.0 };
        let (compliance, bounds) =
            if mass > 0.0 && response > 0.0 { (compliance, bounds) } else { (1.0, [impulse; 2]) };
        let weight = subject.scale() * response / (response + compliance);
        self.rows[row] = Row { bias: 0.0, compliance, bounds, impulse, weight, trail: [impulse, 0.0] };
    }

    /// The mean rate that brings a row from its value at the start to `limit`. One that starts `past` it is eased back.
    #[inline(always)]
    fn rate_to(&self, subject: Subject, row: usize, limit: f64, past: bool) -> f64 {
        let gap = limit - self.details[row].value;
        // What is elastic must settle at the same opening whatever the substep, or each shorter one would do work on it.
        let at_once = if self.plan.has_loops() { 0.0 } else { subject.joint.slop / subject.scale() };
        let eased = gap.abs() * CLOSING_RATE * self.duration + at_once;
        (if past { eased.min(gap.abs()).copysign(gap) } else { gap }) / self.duration
    }

    /// The mass of a row that keeps a value, in a substep. In a loop, it is that with which the row settles where a spring would.
    #[inline(always)]
    fn firmness(&self, subject: Subject) -> f64 {
        let stiffness = if self.plan.has_loops() { subject.joint.stiffness } else { f64::INFINITY };
        0.5 * self.duration * self.duration.max(1.0 / CLOSING_RATE) * stiffness * subject.scale().powi(2)
    }

    /// The greatest impulse in one pass of a row that keeps a value.
    #[inline(always)]
    fn most(&self, subject: Subject, row: usize) -> f64 {
        if self.details[row].is_easing {
            0.5 * self.duration * subject.joint.strongest * subject.scale()
        } else {
            f64::INFINITY
        }
    }

    /// Writes the laws of the pass that moves the bodies. They are still to be [aimed](Self::aim).
    pub fn begin_substep(&mut self, given: Given) {
        let half = 0.5 * self.duration;
        each_row(given, |subject @ Subject { joint, law, .. }, index, row| {
            let (first_rate, guess) = (self.free_rate(given.plan, (index, row)), half * self.guess(subject, row));
            let (value, within) = (self.details[row].value, |most: f64| [-half * most, half * most]);
            self.details[row].first_rate = first_rate;
            let (wanted, mass, bounds, guess) = match (law, joint.drive, subject.range()) {
                (.., Some(range @ [low, high])) => {
                    let beyond = (value - high).max(low - value) * subject.scale();
                    self.details[row].is_easing = beyond > 2.0 * joint.allowance && !matches!(law, Law::Lock(_));
                    let most = self.most(subject, row);
                    let mass = self.firmness(subject);
                    if low == high {
                        (self.rate_to(subject, row, low, true), mass, [-most, most], guess)
                    } else {
                        let upper = is_upper(value, range);
                        (
                            self.rate_to(subject, row, range[usize::from(upper)], beyond > 0.0),
                            mass,
                            one_sided(upper, most),
                            guess,
                        )
                    }
                }
                (Law::Motor, Drive::Rigid { travel, most, .. }, _) => {
                    (travel / self.duration, f64::INFINITY, within(most), guess)
                }
                (Law::Motor, Drive::Spring { force, stiffness, damping, most }, _) => {
                    match half * stiffness + damping {
                        0.0 => (0.0, 0.0, within(most), half * force),
                        drag => (force / drag, half * drag, within(most), guess),
                    }
                }
                (Law::Friction(_), ..) => (0.0, f64::INFINITY, within(joint.friction), guess),
                (Law::Damping(_), ..) => (0.0, half * joint.damping, UNBOUNDED, guess),
                _ => (first_rate, joint.armature, UNBOUNDED, guess),
            };
            self.details[row].wanted = wanted;
            self.set_law(subject, row, mass, bounds, guess);
        });
    }

    /// Finds where the joints are once the links have moved.
    pub fn place_at_end(&mut self, given: Given) {
        for (index, joint, kind) in given.each() {
            let links = given.plan.joints[index].links.map(|link| &self.links[link as usize]);
            let end = joint.placement.moved(links.map(|link| link.shift), links.map(|link| &link.turn));
            let position = if given.plan.is_measured[index] { end.position(kind, joint.position).value } else { 0.0 };
            self.placements[index] = (end, position);
        }
    }

    /// Makes the rows ask for their true values at the end of the substep, as far as the links' present motions show those.
    /// Returns the worst error that is over its joint's slop, in m/s.
    pub fn aim(&mut self, given: Given) -> f64 {
        self.place_at_end(given);
        let (plan, mut worst) = (&**given.plan, 0.0_f64);
        self.opening = 0.0;
        each_row(given, |subject @ Subject { joint, kind, law }, index, row| {
            let (end, position) = &self.placements[index];
            let value = match (law, plan.joints[index].leader) {
                (Law::Lock(index @ ..3), _) if kind != JointKind::Slider => end.gap[usize::from(index)],
                (Law::Lock(index), _) => end.lock(kind, index).value,
                (Law::Cone, _) => end.swing().value,
                (Law::Follow, Some(leader)) => {
                    position - joint.gearing[0] * self.placements[leader as usize].1 - joint.gearing[1]
                }
                _ if subject.is_spin() => {
                    self.along(plan, (index, row), |link| six(Vec3::zeros(), self.links[link].angles))
                }
                _ => *position,
            };
            if law == Law::Limit && self.rows[row].impulse == 0.0 && self.rows[row].bounds[0] < self.rows[row].bounds[1]
            {
                self.face_nearer_limit(subject, row, value);
            }
            let changed = self.along(plan, (index, row), |link| self.changes[link]);
            let (detail, own) = (&mut self.details[row], &mut self.rows[row]);
            detail.mean_rate = (value - detail.value) / self.duration;
            own.bias = detail.mean_rate - detail.wanted - changed;
            let error = detail.mean_rate - detail.wanted + own.compliance * own.impulse;
            let distance = error.abs() * own.weight * self.duration;
            if distance > joint.slop && own.is_free(error) {
                (worst, self.opening) =
                    (worst.max(distance / self.duration), self.opening.max(distance / joint.allowance));
            }
        });
        worst
    }

    /// One row serves both limits of a joint. It takes the one that is nearer to the position at the end.
    fn face_nearer_limit(&mut self, subject: Subject, row: usize, position: f64) {
        let (range @ [low, high], start) = (subject.joint.limits, self.details[row].value);
        if low < high {
            let upper = is_upper(position, range);
            self.details[row].wanted =
                self.rate_to(subject, row, range[usize::from(upper)], if upper { start > high } else { start < low });
            self.rows[row].bounds = one_sided(upper, self.most(subject, row));
        }
    }

    /// Writes the laws of the pass that finds the last velocities. Returns whether any limit is to rebound.
    pub fn end_substep(&mut self, given: Given) -> bool {
        let (half, mut rebounds) = (0.5 * self.duration, false);
        each_row(given, |subject @ Subject { joint, law, .. }, index, row| {
            let (RowDetail { base, mean_rate, first_rate, response, .. }, before) =
                (self.details[row], self.rows[row].bounds);
            // The bounds are on the impulse of the whole substep.
            let (bounds, guess) = (before.map(|bound| 2.0 * bound - base), half * self.guess(subject, row));
            let (wanted, mass, bounds, guess) = match (law, joint.drive, subject.range()) {
                (.., Some([low, high])) if low == high => (0.0, f64::INFINITY, bounds, guess),
                (.., Some(_)) if base == 0.0 => (0.0, 0.0, [0.0; 2], 0.0),
                (.., Some(_)) => {
                    let arrival = -base.signum()
                        * (-base.signum() * first_rate).max(-base.signum() * (2.0 * mean_rate - first_rate)).max(0.0);
                    self.details[row].bounce = subject.bounce(arrival);
                    rebounds |= self.details[row].bounce != 0.0;
                    (0.0, f64::INFINITY, bounds, guess)
                }
                (Law::Motor, Drive::Rigid { speed, .. }, _) => (speed, f64::INFINITY, bounds, guess),
                (Law::Friction(_), ..) => (0.0, f64::INFINITY, bounds, guess),
                (Law::Armature, ..) => (mean_rate, joint.armature, UNBOUNDED, guess),
                (_, drive, _) => {
                    let damping = match (law, drive) {
                        (Law::Motor, Drive::Spring { damping, .. }) => {
                            if before.contains(&base) {
                                0.0
                            } else {
                                damping
                            }
                        }
                        _ => joint.damping,
                    };
                    // Under the midpoint rule, a rate that is damped out within the substep would change its sign and go
                    // on. So the stiffer the damper is, the more it holds the last rate to the mean.
                    let stiffness = half * damping * response;
                    let mass = half * damping * stiffness / (1.0 + stiffness);
                    if stiffness > f64::EPSILON.sqrt() {
                        (mean_rate + base / mass, mass, bounds, base)
                    } else {
                        (0.0, 0.0, bounds, base)
                    }
                }
            };
            self.set_law(subject, row, mass, bounds, guess);
            self.rows[row].bias = self.free_rate(given.plan, (index, row)) - wanted;
        });
        rebounds
    }

    /// Writes the laws of an impact, in which only what is rigid or has mass takes part.
    pub fn begin_impact(&mut self, given: Given) {
        each_row(given, |subject @ Subject { joint, law, .. }, index, row| {
            let (rate, value) = (self.free_rate(given.plan, (index, row)), self.details[row].value);
            (self.details[row].first_rate, self.details[row].mean_rate) = (rate, rate);
            let (wanted, mass, bounds) = match (law, joint.drive, subject.range()) {
                (.., Some([low, high])) if low == high => (0.0, f64::INFINITY, UNBOUNDED),
                (.., Some(range @ [low, high]))
                    if (high - value).min(value - low) * subject.scale() <= LIMIT_MARGIN * joint.allowance =>
                {
                    let upper = is_upper(value, range);
                    self.details[row].bounce = if (rate > 0.0) == upper { subject.bounce(rate) } else { 0.0 };
                    (0.0, f64::INFINITY, one_sided(upper, f64::INFINITY))
                }
                (Law::Motor, Drive::Rigid { speed, most, .. }, _) => (speed, f64::INFINITY, [-most, most]),
                (Law::Armature, ..) => (rate, joint.armature, UNBOUNDED),
                _ => (0.0, 0.0, [0.0; 2]),
            };
            self.set_law(subject, row, mass, bounds, 0.0);
            self.rows[row].bias = rate - wanted;
        });
    }

    /// Writes laws that keep the joints as closed as they are, and no further past their limits.
    pub fn begin_separation(&mut self, given: Given) {
        each_row(given, |subject, _, row| {
            let value = self.details[row].value;
            let (mass, bounds, room) = match subject.range() {
                Some([low, high]) if low == high => (f64::INFINITY, UNBOUNDED, 0.0),
                Some(range) if is_upper(value, range) => {
                    (f64::INFINITY, one_sided(true, f64::INFINITY), (range[1] - value).max(0.0))
                }
                Some([low, _]) => (f64::INFINITY, one_sided(false, f64::INFINITY), (low - value).min(0.0)),
                None => (0.0, [0.0; 2], 0.0),
            };
            self.set_law(subject, row, mass, bounds, 0.0);
            self.rows[row].bias = -room / self.duration;
        });
    }

    /// Sets how a link moves through the substep, from its mean velocities.
    #[inline]
    pub fn set_motion(link: &mut Link, mean: &Twist, duration: f64) {
        (link.shift, link.angles) = (mean.velocity * duration, mean.spin * duration);
        link.turn = carom_geometry::turn(link.angles);
    }
}
