//! The links of an arm with seven joints, which roll about z and bend about y by turns. Lengths are in metres.
//!
//! Each link's origin is on its own joint, and it reaches up z. The arm has the same few meshes at smaller and smaller scales.

use crate::surface::{extrude, fractions, joined, laid_down, lathe, polar};
use carom_geometry::{TriMesh, Vec3};

/// How far up each link the next joint is.
pub const BASE_HEIGHT: f64 = 0.14;
pub const YOKE_HEIGHT: f64 = 0.2;
pub const LIMB_HEIGHT: f64 = 0.22;
pub const WRIST_HEIGHT: f64 = 0.13;
pub const FINGER_LENGTH: f64 = 0.07;

const SEGMENTS: u32 = 32;
/// The gap between a link and the next.
const PLAY: f64 = 0.002;
/// Half the room between a yoke's cheeks.
const HALF_FORK: f64 = 0.042;

pub fn base() -> TriMesh {
    let top = BASE_HEIGHT - PLAY;
    lathe(&[[0.0, 0.0], [0.11, 0.0], [0.11, 0.015], [0.085, 0.03], [0.072, 0.07], [0.072, top], [0.0, top]], SEGMENTS)
}

pub fn yoke() -> TriMesh {
    let trunk = lathe(&[[0.0, 0.0], [0.06, 0.0], [0.062, 0.05], [0.072, 0.09], [0.072, 0.115], [0.0, 0.125]], SEGMENTS);
    let crown = fractions(20).map(|share| polar(0.055, 0.6 * share + 0.95, 0.0) + Vec3::y() * YOKE_HEIGHT);
    let outline = [crown.chain([Vec3::new(-0.036, 0.1, 0.0), Vec3::new(0.036, 0.1, 0.0)]).collect()];
    let cheek = |across: [f64; 2]| laid_down(&extrude(&outline, across));
    joined([trunk, cheek([HALF_FORK, 0.06]), cheek([-0.06, -HALF_FORK])])
}

/// A barrel between the cheeks, and a shaft that widens once it is clear of them.
fn bending(height: f64, end_radius: f64) -> TriMesh {
    let (half, top) = (HALF_FORK - PLAY, height - PLAY);
    let barrel = lathe(&[[0.0, -half], [0.051, -half], [0.051, half], [0.0, half]], SEGMENTS);
    let shaft = [[0.0, 0.01], [0.038, 0.01], [0.038, 0.075], [end_radius, top - 0.025], [end_radius, top], [0.0, top]];
    joined([laid_down(&barrel), lathe(&shaft, SEGMENTS)])
}

pub fn limb() -> TriMesh {
    bending(LIMB_HEIGHT, 0.05)
}

pub fn wrist() -> TriMesh {
    bending(WRIST_HEIGHT, 0.046)
}

/// The groove centres a round part, and keeps it upright.
pub fn finger() -> TriMesh {
    let outline = [[-12, 0], [-10, 0], [0, 5], [10, 0], [12, 0], [12, 14], [-12, 14]];
    extrude(&[outline.map(|[x, y]| Vec3::new(x.into(), y.into(), 0.0) * 1e-3).into()], [PLAY, FINGER_LENGTH])
}
