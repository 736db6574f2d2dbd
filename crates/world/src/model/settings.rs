//! What holds for a whole world.

use crate::error::{finite, not_negative, require};
use crate::{Error, Pairing, Vec3};

/// How impacts are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detection {
    /// At their true instants, so that nothing passes through anything.
    #[default]
    Continuous,
    /// From the overlaps at the end of each step, rolled back to where they began. It is there for comparison:
    /// fast bodies tunnel.
    Discrete,
}

/// The settings of a world.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Settings {
    pub(crate) gravity: Vec3,
    pub(crate) sleep: bool,
    pub(crate) bounce_threshold: f64,
    pub(crate) detection: Detection,
    pub(crate) substep: f64,
    pub(crate) accuracy: f64,
    pub(crate) stop_at_rest: bool,
    pub(crate) stop_at_contact: bool,
    pub(crate) history: bool,
    pub(crate) pairings: Vec<Pairing>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, 0.0, -9.81),
            sleep: true,
            bounce_threshold: 0.05,
            detection: Detection::Continuous,
            substep: 1.0 / 60.0,
            accuracy: 1.0,
            stop_at_rest: false,
            stop_at_contact: false,
            history: true,
            pairings: Vec::new(),
        }
    }
}

impl Settings {
    /// In m/s². By default 9.81 along -z.
    pub fn gravity(self, gravity: impl Into<Vec3>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// Whether resting bodies sleep, and cost nothing until they are touched. They do by default.
    pub fn sleep(self, sleep: bool) -> Self {
        Self { sleep, ..self }
    }

    /// In m/s: a slower impact doesn't bounce, and isn't reported. 0.05 by default.
    pub fn bounce_threshold(self, bounce_threshold: f64) -> Self {
        Self { bounce_threshold, ..self }
    }

    /// How impacts are found.
    pub fn detection(self, detection: Detection) -> Self {
        Self { detection, ..self }
    }

    /// The longest step, in seconds, that bodies in lasting contact take. 1/60 by default. They halve it by
    /// themselves when they are small, fast or hard pressed.
    pub fn substep(self, substep: f64) -> Self {
        Self { substep, ..self }
    }

    /// How closely lasting contact is followed, from 0.01 to 10,000. It is 1 by default, and 10 aims at a tenth of the
    /// error, with shorter substeps and a finer solve.
    pub fn accuracy(self, accuracy: f64) -> Self {
        Self { accuracy, ..self }
    }

    /// Whether a step ends early once nothing moves.
    pub fn stop_at_rest(self, stop_at_rest: bool) -> Self {
        Self { stop_at_rest, ..self }
    }

    /// Whether the world freezes at the first true touch of two bodies that were apart when they were added.
    pub fn stop_at_contact(self, stop_at_contact: bool) -> Self {
        Self { stop_at_contact, ..self }
    }

    /// Whether the motions of the last step are kept, so that a body's state can be read at any instant of it.
    /// They are by default. Turning it off saves time and memory in long steps, and changes no result.
    pub fn history(self, history: bool) -> Self {
        Self { history, ..self }
    }

    /// Overrides how two materials combine. Of two pairings of the same materials, the later counts.
    pub fn pairing(mut self, pairing: Pairing) -> Self {
        self.pairings.push(pairing);
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        finite("gravity", self.gravity)?;
        not_negative("bounce_threshold", self.bounce_threshold)?;
        require((1e-6..=1.0).contains(&self.substep), "substep", "from 1e-6 to 1 s", self.substep)?;
        require((0.01..=1e4).contains(&self.accuracy), "accuracy", "from 0.01 to 10,000", self.accuracy)?;
        self.pairings.iter().try_for_each(Pairing::check)
    }
}
