//! What a close pair keeps from one substep to the next: its manifolds, their forces and its separating axes.

use crate::model::CombinedMaterial;
use crate::tuning::contacts::{ALIKE_NORMALS, NORMAL_PENALTY};
use carom_narrowphase::pair::{Manifold, Manifolds, Proximity};
use carom_solver::Impulses;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct ContactCache {
    /// How far below its least gap a pair that began overlapping may be, in metres.
    pub initial_overlap: f64,
    /// The material that the hook gave the contact, if it has been asked.
    pub hooked_material: Option<Box<CombinedMaterial>>,
    pub manifolds: SmallVec<[CachedManifold; 1]>,
    pub proximity: Proximity,
    /// When the guard found that the pair would pass its least gap.
    #[serde(skip)]
    pub breach_time: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CachedManifold {
    pub manifold: Manifold,
    /// The last substep's impulses over its length, which warm-start the next.
    pub forces: Impulses,
}

impl ContactCache {
    pub fn clear_manifolds(&mut self) {
        (self.hooked_material, self.initial_overlap) = (None, 0.0);
        self.manifolds.clear();
    }

    /// Takes new manifolds in place of the old, and passes the forces on.
    pub fn replace_manifolds(&mut self, new: &mut Manifolds) {
        let mut forces = SmallVec::<[Impulses; 4]>::from_elem(Impulses::default(), new.len());
        self.manifolds.iter().for_each(|old| old.transfer_forces(new, &mut forces));
        self.manifolds.clear();
        self.manifolds
            .extend(new.drain(..).zip(&forces).map(|(manifold, &forces)| CachedManifold { manifold, forces }));
    }
}

impl CachedManifold {
    /// Gives each point's forces to the nearest new point that faces the same way. The torque goes with the greatest.
    fn transfer_forces(&self, new: &[Manifold], forces: &mut [Impulses]) {
        let (mut greatest, mut most_loaded) = (0.0, None);
        for ((point, &force), friction) in
            self.manifold.points.iter().zip(&self.forces.normal).zip(&self.forces.friction)
        {
            let (mut nearest, mut distance) = (None, f64::INFINITY);
            for (place, manifold) in new.iter().enumerate().filter(|_| force > 0.0) {
                let facing = manifold.normal.dot(&self.manifold.normal);
                for (index, other) in manifold.points.iter().enumerate().filter(|_| facing > ALIKE_NORMALS) {
                    let apart =
                        (other.anchors[1] - point.anchors[1]).norm_squared() * (1.0 + NORMAL_PENALTY * (1.0 - facing));
                    if apart < distance {
                        (nearest, distance) = (Some((place, index)), apart);
                    }
                }
            }
            if let Some((place, index)) = nearest {
                forces[place].normal[index] += force;
                forces[place].friction[index] += friction;
                if force > greatest {
                    (greatest, most_loaded) = (force, Some(place));
                }
            }
        }
        most_loaded.into_iter().for_each(|place| forces[place].torque += self.forces.torque);
    }
}
