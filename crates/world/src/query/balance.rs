//! The balance of a world's energy, measured from its bodies, against which the promise to make none is checked.

use crate::state::{Ledger, Mode, View};
use crate::tuning::tolerances::SLOP;
use crate::{Kind, Vec3, World};

/// A world's energy now, in joules.
#[derive(Clone, Copy, Debug, Default)]
pub struct Balance {
    /// What contacts have done so far.
    pub ledger: Ledger,
    /// The kinetic energy, and the potential energy of gravity and forces, less what the ledger shows to have been
    /// driven or eased. Between edits, it only falls.
    pub unsupplied: f64,
    /// The kinetic energy.
    pub kinetic: f64,
    /// What the bodies would gain by rising through a gap too small to act on.
    pub resolution: f64,
}

/// The balance now.
pub fn balance(world: &World) -> Balance {
    let (view @ View { model, state }, now) = (world.view(), world.time());
    let mut balance = Balance { ledger: state.ledger, ..Balance::default() };
    for (_, island) in world.islands.iter().filter(|(_, island)| island.length() > 0.0) {
        balance.ledger.add(&island.entry, ((now - island.span[0]) / island.length()).min(1.0));
    }
    for (body, properties) in (0..).zip(&model.bodies).filter(|(_, each)| each.definition.kind == Kind::Dynamic) {
        let (own, trajectory) = (state.body(body), view.trajectory(body));
        let (start, energy) = (trajectory.motion.start, |time: f64| own.energy(properties, time));
        balance.unsupplied += energy(now);
        if let Mode::Asleep { carrier: Some(_) } = trajectory.mode {
            balance.ledger.driven += energy(now) - energy(start);
        }
        balance.ledger.friction += own.rolling_loss(properties, now);
        balance.kinetic += trajectory.energy(properties, Vec3::zeros(), now);
        balance.resolution += properties.mass * own.acceleration.norm() * SLOP * properties.default_skin;
    }
    let armatures = view.armature_energy();
    balance.kinetic += armatures;
    balance.unsupplied += armatures;
    balance.unsupplied -= balance.ledger.driven + balance.ledger.eased;
    balance
}
