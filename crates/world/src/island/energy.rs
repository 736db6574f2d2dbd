//! An island's energy, which judges each substep.
//!
//! The solver says what work its contacts did. What the members' energy has changed by beyond that is the substep's
//! error. It sets the length of later substeps, and a substep that would make energy is refused.

use crate::state::Ledger;
use crate::tuning::effort::ROUGHNESS_DECAY;
use crate::tuning::energy::{
    BRAKING_ERROR, EXCHANGE_ERROR, FAILURE, FRICTION_ERROR, LANDING_ERROR, LOSSY, MOST_GAIN, PEAK_MEMORY, STEP_ERROR,
};
use carom_solver::Work;
use serde::{Deserialize, Serialize};

/// What a proposed substep does to the members' energy, in joules.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Audit {
    /// At its start and at its end.
    pub kinetic: [f64; 2],
    /// The work of gravity and forces, on the paths that the members would take with no overlaps undone.
    pub forced: f64,
    /// The potential energy that undoing those gives.
    pub lifted: f64,
    /// Whether any of them began as an overlap, whose undoing is the one thing that may make energy.
    pub easing: bool,
    /// The kinetic energy that the members would have after falling from rest for the substep.
    pub fall: f64,
    pub work: Work,
    /// What a solve may be out by at the precision that it was asked for.
    pub noise: f64,
    /// The same at the finest precision.
    pub least_noise: f64,
}

impl Audit {
    /// The energy that nothing has supplied. It is below zero where some is lost.
    pub fn gain(&self) -> f64 {
        self.kinetic[1] - self.kinetic[0] - self.forced - self.work.driven
    }

    /// The part of that which friction, damping and impacts don't explain.
    fn error(&self) -> f64 {
        self.gain() - self.work.friction - self.work.viscous - self.work.impacts
    }

    pub fn entry(&self) -> Ledger {
        let (Work { driven, friction, viscous, impacts, roughness, .. }, error) = (self.work, self.error());
        // A point that closes a gap and stops within the substep loses energy that its first and last speeds don't show.
        let landed = error.min(0.0).max(-roughness);
        // Any other lift gives back what sinking in had taken.
        let [eased, restored] = if self.easing { [self.lifted, 0.0] } else { [0.0, self.lifted] };
        let friction = friction + viscous;
        Ledger { driven, friction, impacts: impacts + landed + restored, eased, error: error - landed, wedges: 0 }
    }

    /// Whether impacts take a good part of the work that is done on the members.
    pub fn is_lossy(&self) -> bool {
        -self.entry().impacts > LOSSY * (self.forced.abs() + self.work.driven.abs()) + self.noise
    }
}

/// What an island remembers of its energy, in joules.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    /// The most kinetic energy that its members have had.
    peak: f64,
    /// The same, but it fades. So a motion that is dying down is still followed closely.
    recent_peak: f64,
    /// How far the energy has risen since it was least, beyond what has been supplied.
    surplus: f64,
    /// Whether that is more than the members had to give back. Then no overlap is undone until some has been lost.
    pub overdrawn: bool,
    /// The greatest [roughness](Work::roughness) of late. Between blows that come so often, the motion needn't be followed closely.
    roughness: f64,
    /// The most power of [braking](Work::braking) of late, in watts. It fades as the peak does.
    braking: f64,
}

impl Account {
    /// Whether the substep makes so much energy that its solve must have failed.
    pub fn refuses(&self, audit: &Audit) -> bool {
        audit.gain()
            > FAILURE * (self.recent_peak.max(audit.kinetic[0]) + audit.work.driven.abs() + audit.fall) + audit.noise
    }

    /// The substep's error, over what it may be. That goes as the cube of the length.
    pub fn relative_error(&self, audit: &Audit, length: f64, accuracy: f64) -> f64 {
        let scale = self.recent_peak.max(audit.kinetic[0]).max(audit.kinetic[1]);
        let friction = (-audit.work.friction).max(0.0);
        let braking = if audit.work.braking > 0.0 { audit.work.braking.max(self.braking * length) } else { 0.0 };
        // There are more substeps as they get shorter, so each must err by less again.
        let wanted = (STEP_ERROR * scale
            + EXCHANGE_ERROR * (audit.forced.abs() + audit.work.exchanged)
            + BRAKING_ERROR * braking
            + FRICTION_ERROR * friction)
            / (accuracy * accuracy.sqrt());
        (audit.error().abs() + audit.work.strain)
            / (wanted + audit.work.roughness.max(self.roughness) + audit.noise + f64::MIN_POSITIVE)
    }

    /// Whether the substep has a blow that stands out from those before it, and whose instant matters.
    ///
    /// A blow at speed `v` may shift a weight `m g` to other contacts a substep `h` too soon. That does work of up to
    /// `m g h v`, which is twice the geometric mean of the blow's energy and that of a fall.
    pub fn is_jolted(&self, audit: &Audit, accuracy: f64) -> bool {
        let misplaced = 2.0 * (audit.fall * -audit.entry().impacts).max(0.0).sqrt();
        audit.work.roughness > self.roughness
            && misplaced > LANDING_ERROR * self.recent_peak.max(audit.kinetic[0]) / accuracy + audit.noise
    }

    /// Whether undoing overlaps and opening gaps would lift the members by more than their motion can pay for.
    pub fn is_overdrawn_by_lift(&self, audit: &Audit, length: f64) -> bool {
        let mut after = *self;
        after.book(audit, length);
        !self.overdrawn && after.overdrawn && audit.lifted > audit.least_noise
    }

    /// Books a substep of this length. Returns the kinetic energy that is to be taken from the members for that.
    pub fn book(&mut self, audit: &Audit, length: f64) -> f64 {
        let fairly_had = audit.kinetic[0].max(audit.kinetic[1] - audit.gain().max(0.0));
        self.peak = self.peak.max(fairly_had);
        self.recent_peak = fairly_had.max(self.recent_peak / (1.0 + length / PEAK_MEMORY));
        self.braking = (audit.work.braking / length).max(self.braking / (1.0 + length / PEAK_MEMORY));
        self.roughness = audit.work.roughness.max(ROUGHNESS_DECAY * self.roughness);
        self.surplus = (self.surplus + audit.gain() + if audit.easing { 0.0 } else { audit.lifted }).max(0.0);
        let excess = (self.surplus - audit.least_noise.max(MOST_GAIN * self.peak)).max(0.0);
        let taken = excess.min(audit.kinetic[1]);
        (self.surplus, self.overdrawn) = (self.surplus - taken, excess > taken && !audit.easing);
        taken
    }

    pub fn take_in(&mut self, other: &Self) {
        self.peak += other.peak;
        self.recent_peak += other.recent_peak;
        self.surplus += other.surplus;
        self.roughness += other.roughness;
        self.braking = self.braking.max(other.braking);
    }

    /// Lets a member go with this kinetic energy. Otherwise one that came and went would add to the peaks each time.
    pub fn let_go(&mut self, kinetic: f64) {
        [self.peak, self.recent_peak] = [self.peak, self.recent_peak].map(|peak| (peak - kinetic).max(0.0));
    }

    /// That of a part of the island, which has this `share` of its mass.
    pub fn part(&self, share: f64) -> Self {
        let [peak, recent_peak, surplus, roughness] =
            [self.peak, self.recent_peak, self.surplus, self.roughness].map(|each| each * share);
        Self { peak, recent_peak, surplus, roughness, ..*self }
    }
}
