//! A Geneva drive of four slots, which turns a steady rotation into quarter turns. Lengths are in metres.

use crate::surface::{extrude, fractions, joined, lathe, polar};
use carom_geometry::{TriMesh, Vec3};
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// Between the two axes.
const SPACING: f64 = 0.1;
/// The radius of the wheel and of the crank. They meet at a right angle, so the pin enters a slot straight.
const REACH: f64 = SPACING * FRAC_1_SQRT_2;
const PIN_RADIUS: f64 = 0.005;
/// That of the disc which holds the wheel still between its moves.
const LOCK_RADIUS: f64 = 0.055;
const POST_RADIUS: f64 = 0.008;
/// The gap on each side of every fit.
const PLAY: f64 = 1e-4;

/// The points of a circle between two angles, in turns, with both ends.
fn arc(center: Vec3, radius: f64, [from, until]: [f64; 2], steps: u32) -> impl Iterator<Item = Vec3> {
    fractions(steps).map(move |share| center + polar(radius, from + (until - from) * share + 1.0, 0.0))
}

fn circle(center: Vec3, radius: f64, steps: u32) -> Vec<Vec3> {
    arc(center, radius, [0.0, 1.0], steps).skip(1).collect()
}

/// How far a circle about one axis goes round from the line of the axes before it meets one about the other, in turns.
fn meeting(own: f64, other: f64) -> f64 {
    libm::acos((own * own + SPACING * SPACING - other * other) / (2.0 * own * SPACING)) / TAU
}

/// A plate with the pin along +x, and the locking disc, which is cut away there to let the wheel's horns pass.
pub fn crank() -> TriMesh {
    let (origin, cut) = (Vec3::zeros(), REACH + 0.002);
    let (rim, hollow) = (meeting(LOCK_RADIUS, cut), meeting(cut, LOCK_RADIUS));
    let inside = arc(Vec3::x() * SPACING, cut, [0.5 + hollow, 0.5 - hollow], 12).skip(1).take(11);
    joined([
        extrude(&[circle(origin, 0.08, 48)], [-0.012, -0.004]),
        extrude(&[circle(Vec3::x() * REACH, PIN_RADIUS, 24)], [-0.005, 0.013]),
        extrude(&[arc(origin, LOCK_RADIUS, [rim, 1.0 - rim], 72).chain(inside).collect()], [-0.005, 0.011]),
    ])
}

/// Its hollows face along the axes, and its slots lie between them.
pub fn wheel() -> TriMesh {
    let (half_slot, hollow) = (PIN_RADIUS + PLAY, LOCK_RADIUS + PLAY);
    let (span, mouth) = (meeting(hollow, REACH), libm::asin(half_slot / REACH) / TAU);
    let quarter = |turns: f64| {
        let slot = turns + 0.125;
        (arc(polar(SPACING, turns, 0.0), hollow, [turns + 0.5 + span, turns + 0.5 - span], 20))
            .chain([polar(REACH, slot - mouth, 0.0)])
            .chain(arc(polar(SPACING - REACH - 0.002, slot, 0.0), half_slot, [slot + 0.75, slot + 0.25], 8))
            .chain([polar(REACH, slot + mouth, 0.0)])
    };
    let outline = [0.0, 0.25, 0.5, 0.75].into_iter().flat_map(quarter).collect();
    extrude(&[outline, circle(Vec3::zeros(), POST_RADIUS + PLAY, 48).into_iter().rev().collect()], [0.0, 0.01])
}

/// The wheel lies loose on its shoulder, at z = 0.
pub fn post() -> TriMesh {
    lathe(&[[0.0, -0.02], [0.016, -0.02], [0.016, 0.0], [POST_RADIUS, 0.0], [POST_RADIUS, 0.016], [0.0, 0.016]], 32)
}
