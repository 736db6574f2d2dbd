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
    /// How much deeper than its floor a pair that began overlapping may be.
    pub grace: f64,
    /// What the hook made of the contact, if it has been asked.
    pub vetted: Option<Box<Law>>,
    pub holds: SmallVec<[Hold; 1]>,
    pub proximity: Proximity,
    /// When the guard found it breached.
    #[serde(skip)]
    pub breach: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Hold {
    pub patch: Patch,
    /// The last substep's impulses over its length.
    pub forces: Impulses,
}

impl Closeness {
    pub fn let_go(&mut self) {
        (self.vetted, self.grace) = (None, 0.0);
        self.holds.clear();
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
