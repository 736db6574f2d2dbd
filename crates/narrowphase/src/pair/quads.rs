//! A mesh with each flat pair of triangles as one piece.
//!
//! Most meshes are made of quadrilaterals that were cut in two. Whole, they give a quarter as many near pairs, and
//! boxes that fit them. The surface is the same: a piece is the hull of its corners, so it holds both triangles.

use crate::tuning::{QUAD_FLATNESS, QUADS_WORTH_A_TREE};
use carom_geometry::{TriMesh, Triangle, Vec3};
use carom_midphase::Tree;

#[derive(Debug)]
pub(super) struct Quads {
    /// Each piece's first triangle, and its corners in order. A lone triangle repeats its last.
    pieces: Vec<(u32, [u32; 4])>,
    pub tree: Tree,
    /// The greatest distance between the two diagonals of a piece, in metres.
    pub warp: f64,
}

impl Quads {
    /// `None` if too few triangles join to pay for a second tree. Only those that follow each other are tried, which
    /// is how every exporter writes the halves of a face.
    pub fn of(mesh: &TriMesh) -> Option<Self> {
        let (faces, flat) = (mesh.faces(), QUAD_FLATNESS * mesh.bounds().size().norm());
        let (mut pieces, mut warp, mut index) = (Vec::new(), 0.0, 0);
        while let Some(&[a, b, c]) = faces.get(index) {
            let joined = faces.get(index + 1).and_then(|next| join(mesh, [a, b, c], *next));
            let joined = joined.filter(|(_, own)| *own <= flat);
            pieces.push((index as u32, joined.map_or([a, b, c, c], |(corners, _)| corners)));
            warp = joined.map_or(warp, |(_, own)| own.max(warp));
            index += 1 + usize::from(joined.is_some());
        }
        let corners = |index: usize| pieces[index].1.map(|corner| mesh.vertices()[corner as usize]);
        let tree = (pieces.len() as f64 <= QUADS_WORTH_A_TREE * faces.len() as f64)
            .then(|| Tree::of_quads(&mesh.bounds(), pieces.len(), corners))?;
        Some(Self { pieces, tree, warp })
    }

    #[inline]
    pub fn corners(&self, mesh: &TriMesh, piece: u32) -> [Vec3; 4] {
        let ([a, b, c, d], at) = (self.pieces[piece as usize].1, mesh.vertices());
        [at[a as usize], at[b as usize], at[c as usize], at[d as usize]]
    }

    #[inline]
    pub fn first_triangle(&self, piece: u32) -> u32 {
        self.pieces[piece as usize].0
    }
}

/// The outline of two triangles that share a side and make a convex figure, and how far it is from flat.
fn join(mesh: &TriMesh, first: [u32; 3], second: [u32; 3]) -> Option<([u32; 4], f64)> {
    let at = |corner: u32| mesh.vertices()[corner as usize];
    let lone = |own: [u32; 3], other: [u32; 3]| {
        let mut lone = (0..3).filter(|&i| other.iter().all(|&corner| at(corner) != at(own[i])));
        lone.next().filter(|_| lone.next().is_none())
    };
    let (tip, opposite) = (lone(first, second)?, lone(second, first)?);
    let outline = [first[tip], first[(tip + 1) % 3], second[opposite], first[(tip + 2) % 3]];
    let [p, q, r, s] = outline.map(at);
    let normal = (r - p).cross(&(s - q)).try_normalize(0.0)?;
    let turns_left = |[a, b, c]: Triangle| (b - a).cross(&(c - b)).dot(&normal) > 0.0;
    let convex = [[p, q, r], [q, r, s], [r, s, p], [s, p, q]].into_iter().all(turns_left);
    convex.then(|| (outline, normal.dot(&(q - p)).abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(fourth: [f64; 3], second: [u32; 3]) -> Option<usize> {
        let vertices = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], fourth, [1.0, 0.0, 0.0]].map(Vec3::from);
        Quads::of(&TriMesh::new(vertices.into(), vec![[0, 1, 2], second]).unwrap()).map(|quads| quads.pieces.len())
    }

    #[test]
    fn halves_are_joined_however_they_are_wound_or_welded() {
        for second in [[1, 3, 2], [2, 3, 1], [3, 2, 4]] {
            assert_eq!(pieces([1.0, 1.0, 1e-7], second), Some(1));
        }
    }

    #[test]
    fn a_crease_a_dart_a_fold_and_a_sliver_are_left_as_triangles() {
        for fourth in [[1.0, 1.0, 1e-3], [3.0, -1.0, 0.0], [0.2, 0.2, 0.0], [0.5, 0.5, 0.0], [0.0; 3]] {
            assert_eq!(pieces(fourth, [1, 3, 2]), None, "{fourth:?}");
        }
    }
}
