//! The patches that are held between two close colliders, from one substep to the next.

use crate::Pose;
use crate::hit::Facet;
use crate::material::Law;
use carom_narrowphase::pair::{Patch, Patches, Proximity};
use carom_solver::Impulses;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct Closeness {
    /// The gap has changed by at most this since the holds were measured.
    pub moved: f64,
    /// They had every point within this gap then.
    pub margin: f64,
    /// How much deeper than its floor a pair that began overlapping may be.
    pub grace: f64,
    /// What the hook made of the contact, if it has been asked.
    pub vetted: Option<Box<Law>>,
    /// Whether the guard has added holds, which last for one substep.
    pub insisted: bool,
    pub proximity: Proximity,
    /// When the guard found it breached.
    #[serde(skip)]
    pub breach: f64,
    pub holds: SmallVec<[Hold; 1]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Hold {
    pub patch: Patch,
    /// The last substep's impulses over its length.
    pub forces: Impulses,
}

impl Closeness {
    #[inline]
    pub fn age(&mut self, travel: f64) {
        self.moved = if std::mem::take(&mut self.insisted) { f64::INFINITY } else { self.moved + travel };
        self.proximity.travel(travel);
    }

    pub fn let_go(&mut self) {
        (self.vetted, self.moved, self.grace) = (None, f64::INFINITY, 0.0);
        self.holds.clear();
    }

    /// Whether the holds still have every point within `margin`, and are still close to the truth.
    #[inline]
    pub fn is_good(&self, margin: f64, allowance: f64) -> bool {
        self.moved < 0.15 * allowance && margin + self.moved <= self.margin
    }

    /// Takes new patches in place of the old, and passes the forces on.
    pub fn adopt(&mut self, patches: &mut Patches) {
        let mut forces = SmallVec::<[Impulses; 4]>::from_elem(Impulses::default(), patches.len());
        self.holds.iter().for_each(|hold| hold.bequeath(patches, &mut forces));
        self.holds.clear();
        self.holds.extend(patches.drain(..).zip(&forces).map(|(patch, &forces)| Hold { patch, forces }));
    }
}

impl Hold {
    /// Gives each point's force to the nearest heir that faces the same way. Friction goes with the greatest.
    fn bequeath(&self, heirs: &[Patch], forces: &mut [Impulses]) {
        let (mut greatest, mut main_heir) = (0.0, None);
        for (point, &force) in self.patch.points.iter().zip(&self.forces.normal).filter(|(_, force)| **force > 0.0) {
            let (mut nearest, mut distance) = (None, f64::INFINITY);
            for (heir, patch) in heirs.iter().enumerate() {
                let facing = patch.normal.dot(&self.patch.normal);
                for (index, other) in patch.points.iter().enumerate().filter(|_| facing > 0.9) {
                    let apart = (other.on_b - point.on_b).norm_squared() * (1.0 + 100.0 * (1.0 - facing));
                    if apart < distance {
                        (nearest, distance) = (Some((heir, index)), apart);
                    }
                }
            }
            if let Some((heir, index)) = nearest {
                forces[heir].normal[index] += force;
                if force > greatest {
                    (greatest, main_heir) = (force, Some(heir));
                }
            }
        }
        if let Some(heir) = main_heir {
            forces[heir].friction += self.forces.friction;
            forces[heir].torque += self.forces.torque;
        }
    }

    /// The points whose gap is at most `level`, with the colliders at these poses.
    pub fn facet(&self, [first, second]: &[Pose; 2], level: f64) -> Facet {
        let normal = first.rotation * self.patch.normal;
        let placed = self.patch.points.iter().map(|point| (second.to_world(point.on_b), point.floor));
        let points = placed.filter(|(on_b, floor)| normal.dot(&(on_b - first.position)) - floor <= level);
        Facet { normal, pieces: self.patch.pieces, points: points.map(|(on_b, _)| on_b).collect() }
    }
}
