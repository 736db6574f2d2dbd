//! The panel's figures for a scene.

use super::{Figure, Playback};
use crate::show::Facts;
use carom::{Kind, Status, Vec3};
use carom_world::internal;

/// Five significant digits, in plain form where that is short.
fn measure(value: f64, unit: &str) -> String {
    match value.abs() {
        0.0 => format!("0 {unit}"),
        size @ 1e-3..1e6 => format!("{value:.*} {unit}", (4.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.4e} {unit}"),
    }
}

pub(super) fn of_body(Figure { body, state, .. }: &Figure) -> Facts {
    let place = |point: Vec3| format!("{:.2} {:.2} {:.2}", point.x, point.y, point.z);
    let rows = vec![
        ("state", format!("{:?}", state.status).to_lowercase()),
        ("mass", measure(body.mass(), "kg")),
        ("position", place(state.pose.position)),
        ("speed", measure(state.velocity.norm(), "m/s")),
        ("spin", measure(state.angular_velocity.norm(), "rad/s")),
    ];
    ("Chosen body", rows)
}

impl Playback {
    pub(super) fn world_facts(&self) -> Facts {
        let world = self.reel.world();
        let movers = || self.in_play().filter(|figure| figure.actor.kind != Kind::Static);
        let asleep = movers().filter(|figure| figure.state.status == Status::Resting).count();
        let rows = vec![
            ("time", measure(self.reel.time(), "s")),
            ("energy", measure(world.energy(), "J")),
            ("bodies", format!("{}, {asleep} asleep", movers().count())),
            ("contacts", world.contacts().count().to_string()),
            ("impacts", world.impacts().to_string()),
            ("time lost", measure(world.time_lost(), "s")),
        ];
        ("World", rows)
    }

    pub(super) fn costs(&self) -> Facts {
        let (costs, time) = (internal::costs(self.reel.world()), self.reel.world().time());
        let stages =
            [("events", costs.events), ("contacts", costs.contacts), ("solver", costs.solver), ("guard", costs.guard)];
        let rate = |seconds: f64| format!("{:.3} ms", if time > 0.0 { 1e3 * seconds / time } else { 0.0 });
        ("Cost of a simulated second", stages.map(|(stage, seconds)| (stage, rate(seconds))).into())
    }
}
