//! Which triangles share each edge, and which must be turned over to agree with their neighbours.

use super::weld::Face;

/// One triangle's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Side {
    /// The lower vertex in the high half, and the higher in the low half.
    edge: u64,
    face: u32,
    /// Whether the triangle runs from the lower vertex to the higher.
    ascending: bool,
}

impl Side {
    pub fn ends(&self) -> [u32; 2] {
        [(self.edge >> 32) as u32, self.edge as u32]
    }
}

/// Every side of every face, with the sides of one edge together.
pub(super) fn sides_of(faces: &[Face]) -> Vec<Side> {
    let side = |from: u32, to: u32, face| Side {
        edge: u64::from(from.min(to)) << 32 | u64::from(from.max(to)),
        face,
        ascending: from < to,
    };
    let of_face = |(&[a, b, c], face): (&Face, u32)| [side(a, b, face), side(b, c, face), side(c, a, face)];
    let mut sides: Vec<Side> = faces.iter().zip(0..).flat_map(of_face).collect();
    sides.sort_unstable();
    sides
}

pub(super) fn edges(sides: &[Side]) -> impl Iterator<Item = &[Side]> {
    sides.chunk_by(|a, b| a.edge == b.edge)
}

/// Sets of faces, each face knowing whether it must be flipped to agree with the root of its set.
struct Sets {
    parent: Vec<(u32, bool)>,
    size: Vec<u32>,
}

impl Sets {
    /// Joining by size keeps the way to the root under 32 links.
    fn root(&self, mut face: u32) -> (u32, bool) {
        let mut flipped = false;
        while self.parent[face as usize].0 != face {
            flipped ^= self.parent[face as usize].1;
            face = self.parent[face as usize].0;
        }
        (face, flipped)
    }

    fn join(&mut self, a: u32, b: u32, opposed: bool) {
        let ((a, a_flipped), (b, b_flipped)) = (self.root(a), self.root(b));
        if a != b {
            let (small, large) = if self.size[a as usize] < self.size[b as usize] { (a, b) } else { (b, a) };
            self.parent[small as usize] = (large, a_flipped ^ b_flipped ^ opposed);
            self.size[large as usize] += self.size[small as usize];
        }
    }
}

/// For each face, its closed surface and whether to flip it so that the surface's faces agree. `None` if no
/// flipping does that, as on a Klein bottle.
pub(super) fn orient(count: usize, sides: &[Side]) -> Option<(Vec<u32>, Vec<bool>)> {
    let faces = 0..count as u32;
    let mut sets = Sets { parent: faces.clone().map(|face| (face, false)).collect(), size: vec![1; count] };
    for edge in edges(sides) {
        if let [a, b] = edge {
            sets.join(a.face, b.face, a.ascending == b.ascending);
        }
    }
    // A patch is a set of faces that are joined across edges with just two. Each takes the winding that most of its
    // faces were saved with.
    let patches: Vec<(u32, bool)> = faces.clone().map(|face| sets.root(face)).collect();
    let mut votes = vec![0i64; count];
    patches.iter().for_each(|&(patch, flipped)| votes[patch as usize] += if flipped { 1 } else { -1 });
    let flipped: Vec<bool> = patches.iter().map(|&(patch, flipped)| flipped != (votes[patch as usize] > 0)).collect();

    // A patch that ends at an edge of four or more faces closes only with the other patches that end there.
    let flow = |side: &Side| if side.ascending != flipped[side.face as usize] { 1 } else { -1 };
    let mut flows: Vec<(u32, i32)> = Vec::new();
    for edge in edges(sides) {
        flows.clear();
        flows.extend(edge.iter().map(|side| (patches[side.face as usize].0, flow(side))));
        let total = |flows: &[(u32, i32)]| flows.iter().map(|flow| flow.1).sum::<i32>();
        if total(&flows) != 0 {
            return None;
        }
        flows.sort_unstable();
        let ending = flows.chunk_by(|a, b| a.0 == b.0).filter(|patch| total(patch) != 0).map(|patch| patch[0].0);
        ending.reduce(|first, other| {
            sets.join(first, other, false);
            first
        });
    }
    Some((faces.map(|face| sets.root(face).0).collect(), flipped))
}
