//! Which points a closed mesh encloses.

use smallvec::SmallVec;

/// The inside of a closed mesh, as the part that each triangle plays in bounding it.
///
/// The mesh is a set of closed surfaces, or shells, and each has a weight: positive for a lump of matter, and negative
/// for a cavity. A point is inside if the weights of the shells that wind round it add up to more than zero. So lumps
/// that overlap are solid where they do, which a count of crossings would deny.
#[derive(Clone, Debug, PartialEq)]
pub struct Interior {
    /// For each triangle of the mesh, or `None` if it bounds nothing, as a repeat of another doesn't.
    pub(super) walls: Vec<Option<Wall>>,
    /// For each shell.
    pub(super) weights: Vec<i32>,
}

/// A triangle's place in a shell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wall {
    pub shell: u32,
    /// Whether the mesh has it wound against the rest of the shell.
    pub flipped: bool,
}

impl Interior {
    /// Whether the start of an endless ray is inside. The ray is given as each triangle that it crosses, with whether
    /// that triangle looks anticlockwise from a side that is the same for all.
    pub fn holds(&self, crossings: impl IntoIterator<Item = (u32, bool)>) -> bool {
        let signed = |(triangle, anticlockwise): (u32, bool)| {
            self.walls[triangle as usize].map(|wall| (wall.shell, if anticlockwise == wall.flipped { 1 } else { -1 }))
        };
        let mut crossings: SmallVec<[(u32, i32); 16]> = crossings.into_iter().filter_map(signed).collect();
        crossings.sort_unstable();
        let winds = |shell: &&[(u32, i32)]| shell.iter().map(|crossing| crossing.1).sum::<i32>() != 0;
        let around = crossings.chunk_by(|a, b| a.0 == b.0).filter(winds);
        around.map(|shell| i64::from(self.weights[shell[0].0 as usize])).sum::<i64>() > 0
    }
}
