//! Mass, centre of mass and inertia.

use crate::{Frame, Mat3, Pose, Triangle, Vec3};
use serde::{Deserialize, Serialize};

/// How a body's matter is spread. At density 1, `mass` is the volume.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MassProperties {
    /// In kg.
    pub mass: f64,
    /// The centre of mass, in the shape's axes.
    pub center: Vec3,
    /// About the centre of mass, in the shape's axes, in kg m².
    pub inertia: Mat3,
}

/// The inertia of matter whose second moment, the integral of `x xᵀ`, is given.
fn inertia_of(moment: Mat3) -> Mat3 {
    Mat3::identity() * moment.trace() - moment
}

impl MassProperties {
    /// A body centred on its origin, whose principal moments are `mass * gyration`.
    pub fn centered(mass: f64, gyration: Vec3) -> Self {
        Self { mass, center: Vec3::zeros(), inertia: Mat3::from_diagonal(&(gyration * mass)) }
    }

    /// The solid that consistently wound triangles enclose, at density 1. Its mass is negative if they face inwards.
    ///
    /// Sums are taken about `near`, which should be close to the triangles, so that no digits cancel.
    pub fn enclosed(triangles: impl Iterator<Item = Triangle>, near: Vec3) -> Self {
        Self::of_simplices(triangles, near, 4.0, |[a, b, c]| a.dot(&b.cross(c)) / 6.0)
    }

    /// A thin shell of triangles with unit mass for each unit of area. `near` is as for [`Self::enclosed`].
    pub fn shell(triangles: impl Iterator<Item = Triangle>, near: Vec3) -> Self {
        Self::of_simplices(triangles, near, 3.0, |[a, b, c]| 0.5 * (b - a).cross(&(c - a)).norm())
    }

    /// A simplex with n corners `p` and mass m has the second moment `m (Σ p pᵀ + Σp Σpᵀ) / (n (n + 1))`.
    /// A tetrahedron's fourth corner is `near`, which adds nothing to the sums.
    fn of_simplices(
        triangles: impl Iterator<Item = Triangle>,
        near: Vec3,
        corners: f64,
        measure: impl Fn(&Triangle) -> f64,
    ) -> Self {
        let (mut mass, mut first, mut second) = (0.0, Vec3::zeros(), Mat3::zeros());
        for triangle in triangles {
            let triangle = triangle.map(|corner| corner - near);
            let (weight, sum) = (measure(&triangle), triangle.iter().sum::<Vec3>());
            mass += weight;
            first += sum * weight;
            second += (triangle.iter().map(|p| p * p.transpose()).sum::<Mat3>() + sum * sum.transpose()) * weight;
        }
        let center = if mass == 0.0 { Vec3::zeros() } else { first / (corners * mass) };
        let moment = second / (corners * (corners + 1.0)) - center * center.transpose() * mass;
        Self { mass, center: center + near, inertia: inertia_of(moment) }
    }

    /// The same body at `factor` times the density.
    pub fn scaled(&self, factor: f64) -> Self {
        Self { mass: self.mass * factor, center: self.center, inertia: self.inertia * factor }
    }

    /// The same body, moved to `pose`.
    pub fn placed(&self, pose: &Pose) -> Self {
        let frame = Frame::from(*pose);
        let inertia = frame.basis * self.inertia * frame.basis.transpose();
        Self { mass: self.mass, center: frame.to_world(self.center), inertia }
    }

    /// Several bodies as one, by the parallel-axis theorem.
    pub fn sum(parts: &[Self]) -> Self {
        let mass = parts.iter().map(|part| part.mass).sum::<f64>();
        let center = parts.iter().map(|part| part.center * part.mass).sum::<Vec3>() / mass;
        let about_center = |part: &Self| {
            let arm = part.center - center;
            part.inertia + inertia_of(arm * arm.transpose() * part.mass)
        };
        Self { mass, center, inertia: parts.iter().map(about_center).sum() }
    }
}
