//! The most that Carom takes of each thing. Past one of these, input is refused before the work begins.

use crate::{Result, refuse};
use carom_world::TreeKind;

/// The most there may be of something.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The greatest number that is allowed.
    pub most: u64,
    /// What is counted.
    pub what: &'static str,
}

impl Limit {
    /// Refuses a count that is past the limit.
    pub fn check(&self, count: impl TryInto<u64>) -> Result<()> {
        if !count.try_into().is_ok_and(|count| count <= self.most) {
            refuse!("this is past the limit of {} {}", self.most, self.what);
        }
        Ok(())
    }
}

/// The size of an input file.
pub const FILE_BYTES: Limit = Limit { most: 1 << 31, what: "bytes in a file" };
/// The triangles of a mesh.
pub const TRIANGLES: Limit = Limit { most: 20_000_000, what: "triangles in a mesh" };
/// The corners of a polygon, which can take quadratic time to cut into triangles.
pub const CORNERS: Limit = Limit { most: 100_000, what: "corners in a polygon" };
/// The depth of lists and tables in a scene.
pub const NESTING: Limit = Limit { most: 32, what: "levels of nesting" };
/// The values of a scene file, as its commas and keys tell before it is parsed.
pub const VALUES: Limit = Limit { most: 30_000_000, what: "values in a scene file" };
/// The bodies of a scene.
pub const BODIES: Limit = Limit { most: 1_000_000, what: "bodies in a scene" };
/// The layers that a scene names, "default" included.
pub const LAYERS: Limit = Limit { most: 64, what: "layers in a scene" };
/// The cells of a tile map or a bitmap, empty ones included.
pub const TILES: Limit = Limit { most: 1 << 26, what: "cells in a map" };
/// The `depth` of a sphere tree.
pub const TREE_DEPTH: Limit = Limit { most: TreeKind::MAX_DEPTH as u64, what: "levels in a sphere tree" };
/// `duration / dt`, and `duration / substep`.
pub const STEPS: Limit = Limit { most: 1_000_000_000, what: "steps in a run" };
/// The instants that a trajectory samples.
pub const SAMPLES: Limit = Limit { most: 100_000_000, what: "samples in a trajectory" };
/// The turn of a mesh in a contact query, whose cost can grow with it.
pub const TURN: Limit = Limit { most: 1_000_000, what: "radians of turn in a motion" };
/// The cases of a batch. Their numbers are exact in any reader's floating point.
pub const CASES: Limit = Limit { most: 1 << 53, what: "cases in a batch" };
/// The size of any number in a scene, a mesh or a motion. Its fifth power, an inertia, is still finite.
pub const MAGNITUDE: f64 = 1e30;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_limit() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md")).unwrap();
        let all = [
            FILE_BYTES, TRIANGLES, CORNERS, NESTING, VALUES, BODIES, LAYERS, TILES, TREE_DEPTH, STEPS, SAMPLES, TURN,
            CASES,
        ];
        for Limit { most, what } in all {
            assert!(manual.contains(&format!("| {what} | {most} |")), "{what}");
        }
    }
}
