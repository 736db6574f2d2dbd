//! Convex solids.

use crate::{Aabb, Hull, MassProperties, Vec3};
use std::f64::consts::PI;

/// A convex solid in its own axes. Lengths are in metres.
#[derive(Clone, Debug)]
pub enum Solid {
    /// A ball about the origin.
    Sphere {
        /// The radius.
        radius: f64,
    },
    /// A box.
    Cuboid(Aabb),
    /// A cylinder along z with round ends.
    Capsule {
        /// The radius.
        radius: f64,
        /// Half the length of the straight part.
        half: f64,
    },
    /// A cylinder along z with flat ends.
    Cylinder {
        /// The radius.
        radius: f64,
        /// Half the length.
        half: f64,
    },
    /// A convex polyhedron.
    Hull(Box<Hull>),
    /// Everything behind a plane through the origin.
    Plane {
        /// The outward unit normal.
        normal: Vec3,
    },
}

impl Solid {
    /// The box round the solid.
    pub fn bounds(&self) -> Aabb {
        let centered = |across: f64, along: f64| Aabb::around(Vec3::zeros(), Vec3::new(across, across, along));
        match *self {
            Self::Sphere { radius } => centered(radius, radius),
            Self::Cuboid(bounds) => bounds,
            Self::Capsule { radius, half } => centered(radius, half + radius),
            Self::Cylinder { radius, half } => centered(radius, half),
            Self::Hull(ref hull) => Aabb::of(hull.vertices().iter().copied()),
            Self::Plane { .. } => Aabb::EVERYWHERE,
        }
    }

    /// The smallest extent.
    pub fn thickness(&self) -> f64 {
        match self {
            Self::Hull(hull) => hull.thickness(),
            _ => self.bounds().size().min(),
        }
    }

    /// The solid at density 1. A plane has none.
    pub fn mass(&self) -> Option<MassProperties> {
        let round =
            |mass: f64, across: f64, along: f64| MassProperties::centered(mass, Vec3::new(across, across, along));
        let ball = |radius: f64| 4.0 / 3.0 * PI * radius.powi(3);
        let rod = |r: f64, half: f64| round(2.0 * PI * r * r * half, r * r / 4.0 + half * half / 3.0, r * r / 2.0);
        Some(match *self {
            Self::Sphere { radius: r } => round(ball(r), 0.4 * r * r, 0.4 * r * r),
            Self::Cuboid(bounds) => {
                let (size, s) = (bounds.size(), bounds.size().map(|side| side * side / 12.0));
                let gyration = Vec3::new(s.y + s.z, s.z + s.x, s.x + s.y);
                MassProperties { center: bounds.center(), ..MassProperties::centered(size.product(), gyration) }
            }
            // Each cap's centre of mass is 3r/8 beyond the end of the straight part.
            Self::Capsule { radius: r, half } => {
                let caps = round(ball(r), 0.4 * r * r + half * half + 0.75 * half * r, 0.4 * r * r);
                MassProperties::sum(&[rod(r, half), caps])
            }
            Self::Cylinder { radius, half } => rod(radius, half),
            Self::Hull(ref hull) => hull.mass(),
            Self::Plane { .. } => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use parry3d_f64::mass_properties::MassProperties as Parry;
    use parry3d_f64::math::Vector;

    #[test]
    fn masses_agree_with_parry() {
        let half = Vec3::new(0.5, 1.0, 2.0);
        // Parry's cylinder stands along y.
        let cases = [
            (Solid::Sphere { radius: 0.7 }, Parry::from_ball(1.0, 0.7)),
            (Solid::Cuboid(Aabb::around(Vec3::x(), half)), Parry::from_cuboid(1.0, Vector::new(0.5, 1.0, 2.0))),
            (Solid::Capsule { radius: 0.3, half: 1.0 }, Parry::from_capsule(1.0, -Vector::Z, Vector::Z, 0.3)),
            (Solid::Cylinder { radius: 0.3, half: 1.0 }, Parry::from_cylinder(1.0, 1.0, 0.3)),
        ];
        for (solid, theirs) in cases {
            let ours = solid.mass().unwrap();
            let mut moments = [ours.inertia.diagonal().into(), theirs.principal_inertia().to_array()];
            moments.iter_mut().for_each(|three: &mut [f64; 3]| three.sort_by(f64::total_cmp));
            assert!((ours.mass - theirs.mass()).abs() < 1e-12, "{solid:?}");
            assert!((Vec3::from(moments[0]) - Vec3::from(moments[1])).norm() < 1e-12, "{solid:?}");
        }
    }
}
