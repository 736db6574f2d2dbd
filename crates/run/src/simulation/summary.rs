//! How a run ended.

use super::{ContactSummary, JointSummary, Meeting, ShotSummary, Verification};
use crate::Simulation;
use carom::Status;
use carom_io::readable::{Columns, counted, number, vector};
use carom_scene::Stop;
use carom_world::internal::{Ledger, balance};
use serde::Serialize;
use std::fmt::{self, Display};

/// How many bodies, joints or contacts a table lists.
const MOST_LISTED: usize = 50;

/// The end of a run. It prints as a table, and serializes as `carom run --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary<'a> {
    /// The version of this format.
    pub version: u32,
    /// When it ended, in seconds.
    pub time: f64,
    /// Why it ended.
    pub stopped: Stop,
    /// The touch that stopped it, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contact: Option<Meeting<'a>>,
    /// What the balls did, if there is a table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shot: Option<ShotSummary<'a>>,
    /// How many `impact` events there were.
    pub impacts: u64,
    /// A hash of every body's state, bit for bit.
    pub hash: String,
    /// What it cost.
    pub stats: Stats,
    /// What checking by brute force found, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<Verification>,
    /// Every body that isn't static, in the scene's order.
    pub bodies: Vec<BodySummary<'a>>,
    /// Every joint, in the scene's order.
    pub joints: Vec<JointSummary<'a>>,
    /// The forces at lasting contacts, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contacts: Option<Vec<ContactSummary<'a>>>,
}

/// What a run cost, and where its energy went.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Reading the scene and building its world, by the clock.
    pub setup_seconds: f64,
    /// Stepping, by the clock. Writing and verifying aren't counted.
    pub simulate_seconds: f64,
    /// For how long bodies were held back so that none would pass through another, summed over the bodies.
    pub time_lost: f64,
    /// How many times a body was so wedged that it stopped bouncing.
    pub wedges: u64,
    /// Where the energy went.
    pub energy: EnergyFlows,
}

/// What has changed the kinetic and potential energy, in joules. Each is a gain above zero, and a loss below.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct EnergyFlows {
    /// The work of motors, torques and belts, and of bodies that wouldn't yield.
    pub driven: f64,
    /// The work of friction and damping, outside impacts.
    pub friction: f64,
    /// What impacts took.
    pub impacts: f64,
    /// What easing apart starting overlaps gave.
    pub eased: f64,
    /// The error of the substeps.
    pub error: f64,
}

/// How a body ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BodySummary<'a> {
    /// Its name.
    pub name: &'a str,
    /// In kg.
    pub mass: f64,
    /// `moving`, `resting`, `pocketed` or `off_table`.
    pub state: &'static str,
    /// Of its shape's origin.
    pub position: [f64; 3],
    /// A quaternion `[x, y, z, w]`.
    pub rotation: [f64; 4],
    /// Of its centre of mass.
    pub velocity: [f64; 3],
    /// In world axes.
    pub angular_velocity: [f64; 3],
}

/// The word for a body's `state` in results.
pub fn status_word(status: Status) -> &'static str {
    match status {
        Status::Resting => "resting",
        Status::Pocketed => "pocketed",
        Status::OffTable => "off_table",
        _ => "moving",
    }
}

/// A world's hash as results write it.
pub fn hash_text(hash: u64) -> carom_scene::Text {
    smol_str::format_smolstr!("{hash:016x}")
}

impl Simulation {
    /// How things stand now.
    pub fn summary(&self) -> Summary<'_> {
        let bodies = self.movers().map(|(actor, body)| {
            let state = body.state();
            BodySummary {
                name: &actor.name,
                mass: body.mass(),
                state: status_word(state.status),
                position: state.pose.position.into(),
                rotation: state.pose.rotation.coords.into(),
                velocity: state.velocity.into(),
                angular_velocity: state.angular_velocity.into(),
            }
        });
        let Self { ref world, setup_seconds, simulate_seconds, .. } = *self;
        let Ledger { driven, friction, impacts, eased, error, wedges } = balance(world).ledger;
        let energy = EnergyFlows { driven, friction, impacts, eased, error };
        Summary {
            version: carom_io::FORMAT_VERSION,
            time: world.time(),
            stopped: self.stopped(),
            contact: match world.stopped() {
                Some(carom::Stop::Contact(touch)) => Some(self.meeting(&touch)),
                _ => None,
            },
            shot: self.shot(),
            impacts: world.impacts(),
            hash: hash_text(world.hash()).into(),
            stats: Stats { setup_seconds, simulate_seconds, time_lost: world.time_lost(), wedges, energy },
            verify: self.verification.clone(),
            bodies: bodies.collect(),
            joints: world.joints().map(JointSummary::of).collect(),
            contacts: None,
        }
    }
}

/// Writes a table with a row for each of the first items, and says how many more there are.
fn list<T, const N: usize>(
    f: &mut fmt::Formatter<'_>,
    (header, [one, many]): ([&str; N], [&str; 2]),
    items: &[T],
    cells: impl Fn(&T) -> [String; N],
) -> fmt::Result {
    let mut table = Columns::default();
    table.row(header);
    items.iter().take(MOST_LISTED).for_each(|item| table.row(cells(item).each_ref().map(String::as_str)));
    write!(f, "{table}")?;
    match items.len().checked_sub(MOST_LISTED) {
        Some(more @ 1..) => writeln!(f, "and {}, which --json lists", counted(more as u64, one, many)),
        _ => Ok(()),
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["body", "state", "position", "velocity", "angular velocity"];
        list(f, (header, ["more body", "more bodies"]), &self.bodies, |body| {
            let [position, velocity, spin] = [body.position, body.velocity, body.angular_velocity].map(vector);
            [body.name.into(), body.state.into(), position, velocity, spin]
        })?;
        if !self.joints.is_empty() {
            writeln!(f)?;
            let header = ["joint", "position", "velocity", "effort", "force", "torque"];
            list(f, (header, ["more joint", "more joints"]), &self.joints, |joint| {
                let [position, velocity, effort] = [joint.position, joint.velocity, joint.effort].map(number);
                let position = if joint.broken { "broken".into() } else { position };
                [joint.name.to_string(), position, velocity, effort, vector(joint.force), vector(joint.torque)]
            })?;
        }
        if let Some(contacts) = &self.contacts {
            writeln!(f)?;
            list(f, (["a", "b", "point", "force on b"], ["more contact", "more contacts"]), contacts, |contact| {
                let Meeting { a, b, point, .. } = contact.meeting;
                [a.into(), b.unwrap_or_default().into(), vector(point.unwrap_or_default()), vector(contact.force)]
            })?;
        }

        if let Some(shot) = self.shot.as_ref().filter(|shot| !shot.story.is_empty()) {
            write!(f, "\n{}", shot.story)?;
        }

        let Stats { setup_seconds, simulate_seconds, time_lost, wedges, energy } = self.stats;
        let mut run = Columns::default();
        run.row(["time", &format!("{} s, stopped by {}", number(self.time), self.stopped.word())]);
        if let Some(Meeting { a, b: Some(b), point: Some(point), normal: Some(normal), .. }) = self.contact {
            run.row(["contact", &format!("{a} and {b} at {}, with the normal {}", vector(point), vector(normal))]);
        }
        run.row(["impacts", &self.impacts.to_string()]);
        run.row(["time lost", &format!("{} s", number(time_lost))]);
        if wedges > 0 {
            run.row(["wedges", &wedges.to_string()]);
        }
        let flows = [
            ("driven", energy.driven),
            ("friction", energy.friction),
            ("impacts", energy.impacts),
            ("eased", energy.eased),
            ("error", energy.error),
        ];
        let flows = flows
            .iter()
            .filter(|(_, joules)| *joules != 0.0)
            .map(|(name, joules)| format!("{name} {} J", number(*joules)));
        let flows: Vec<String> = flows.collect();
        if !flows.is_empty() {
            run.row(["energy", &flows.join(", ")]);
        }
        run.row(["hash", &self.hash]);
        run.row([
            "took",
            &format!("{:.3} ms to set up, {:.3} ms to simulate", setup_seconds * 1e3, simulate_seconds * 1e3),
        ]);
        self.verify.iter().for_each(|verification| run.row(["verified", &verification.to_string()]));
        write!(f, "\n{run}")
    }
}
