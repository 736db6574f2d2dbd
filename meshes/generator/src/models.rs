//! The meshes that have no thread. Lengths are in metres.

use crate::surface::{fractions, lathe, loft, polar, tube};
use carom_geometry::{TriMesh, Vec3};
use std::f64::consts::{PI, TAU};

/// A point on a circle round z, and the tangent there.
fn on_circle(radius: f64, turns: f64) -> [Vec3; 2] {
    [polar(radius, turns, 0.0), polar(1.0, turns + 0.25, 0.0)]
}

pub fn torus() -> TriMesh {
    tube(fractions(28).map(|turns| on_circle(0.1, turns)), 0.02, 12)
}

/// The path goes twice round a torus's ring while it goes three times round its tube.
pub fn knot() -> TriMesh {
    let path = |along: f64| {
        let on_tube = polar(0.042, 3.0 * along, 0.0);
        polar(0.09 + on_tube.x, 2.0 * along, on_tube.y)
    };
    tube(fractions(96).map(f64::fract).map(|t| [path(t), path(t + 1e-3) - path(t - 1e-3)]), 0.02, 10)
}

pub fn gear() -> TriMesh {
    const TEETH: usize = 14;
    /// The corners of one tooth: how far through its period each is, and its radius.
    const TOOTH: [[f64; 2]; 6] = [[0.0, 0.088], [0.06, 0.106], [0.18, 0.12], [0.42, 0.12], [0.54, 0.106], [0.6, 0.088]];
    let (bore, half_width) = (0.035, 0.02);
    loft((0..=TEETH * TOOTH.len()).map(|corner| {
        let [phase, radius] = TOOTH[corner % TOOTH.len()];
        let turns = ((corner / TOOTH.len()) as f64 + phase) / TEETH as f64;
        let profile = [(bore, -1.0), (radius, -1.0), (radius, 1.0), (bore, 1.0), (bore, -1.0)];
        profile.map(|(radius, side)| polar(radius, turns, side * half_width)).to_vec()
    }))
}

/// Each wall is a flat bottom and then a quarter of an ellipse.
pub fn bowl() -> TriMesh {
    let (flat, rim_height, thickness) = (0.14, 0.3, 0.02);
    let wall = |rim: f64, bottom: f64| {
        let arc = fractions(6).map(|t| polar(1.0, 0.25 * t, 0.0));
        let curve = arc.map(|p| [flat + (rim - flat) * p.y, rim_height - (rim_height - bottom) * p.x]);
        [[0.0, bottom]].into_iter().chain(curve).collect::<Vec<_>>()
    };
    let inside = wall(0.5 - thickness, thickness).into_iter().rev();
    lathe(&wall(0.5, 0.0).into_iter().chain(inside).collect::<Vec<_>>(), 36)
}

pub fn funnel() -> TriMesh {
    lathe(&[[0.12, 0.0], [0.12, 0.12], [0.45, 0.5], [0.45, 0.6]], 36)
}

pub fn sheet() -> TriMesh {
    loft(fractions(4).map(|x| fractions(4).map(|y| Vec3::new(x - 0.5, y - 0.5, 0.0)).collect()))
}

/// A row of elliptic sections, which are round at the hub and thin and pitched along the blades.
pub fn propeller() -> TriMesh {
    loft(fractions(28).map(|t| {
        // From 1 to -1, with the sections crowded at the tips, where the outline curves most.
        let span = 0.5 * libm::cos(PI * t) + 0.5 * (1.0 - 2.0 * t);
        let (reach, hub) = (span.abs(), libm::exp(-90.0 * span * span));
        let taper = (1.0 - (span * span * span) * (span * span * span)).max(0.0).sqrt();
        let half_chord = taper * (0.02 + 0.05 * libm::sin(0.7 * PI * reach) + 0.025 * hub);
        let half_thickness = taper * (0.016 - 0.011 * reach + 0.024 * hub);
        let pitch = polar(1.0, span.signum() * (1.0 - hub) * (0.9 - 0.6 * reach) / TAU, 0.0);
        let section = fractions(10).map(|turns| polar(1.0, turns, 0.0)).map(|p| {
            let (along, across) = (half_chord * p.x, half_thickness * p.y);
            Vec3::new(0.5 * span, along * pitch.x - across * pitch.y, along * pitch.y + across * pitch.x)
        });
        section.collect()
    }))
}

/// Two half circles of radius 0.025, whose centres are 0.05 apart.
pub fn link() -> TriMesh {
    let bend = |start: f64, shift: f64| {
        let arc = fractions(7).map(move |t| on_circle(0.025, start + 0.5 * t));
        arc.map(move |[point, tangent]| [point + Vec3::x() * shift, tangent])
    };
    tube(bend(0.25, -0.025).chain(bend(0.75, 0.025)).chain(bend(0.25, -0.025).take(1)), 0.01, 8)
}
