//! A mesh with each flat pair of triangles as one piece.
//!
//! Most meshes are made of quadrilaterals that were cut in two. Whole, they give a quarter as many near pairs, and
//! boxes that fit them. The surface is the same: a piece is the hull of its corners, so it holds both triangles.

use crate::tuning::{QUAD_FLATNESS, QUADS_WORTH_A_TREE};
use carom_geometry::{TriMesh, Triangle, Vec3};
use carom_midphase::Tree;
use std::cmp::Reverse;

#[derive(Debug)]
pub(super) struct Quads {
    /// Each piece's first triangle, and its corners in order. A lone triangle repeats its last.
    pieces: Vec<(u32, [u32; 4])>,
    pub tree: Tree,
    /// The greatest distance between the two diagonals of a piece, in metres.
    pub warp: f64,
}

impl Quads {
    /// `None` if too few triangles join to pay for a second tree.
    pub fn of(mesh: &TriMesh) -> Option<Self> {
        let (faces, flat) = (mesh.faces(), QUAD_FLATNESS * mesh.bounds().size().norm());
        let mut pieces: Vec<_> = (0..).zip(faces).map(|(index, &[a, b, c])| Some((index, [a, b, c, c]))).collect();
        let mut warp = 0.0;
        for pair in sides(mesh).windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let [first, second] = [pair[0].1 as usize, pair[1].1 as usize];
            let is_lone = |index: usize| pieces[index].is_some_and(|(_, [.., c, d])| c == d);
            if is_lone(first)
                && is_lone(second)
                && let Some((corners, own)) = join(mesh, faces[first], faces[second]).filter(|(_, own)| *own <= flat)
            {
                (pieces[first], pieces[second], warp) = (Some((first as u32, corners)), None, own.max(warp));
            }
        }
        let pieces: Vec<_> = pieces.into_iter().flatten().collect();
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
    pub fn vertices(&self, piece: u32) -> [u32; 4] {
        self.pieces[piece as usize].1
    }

    #[inline]
    pub fn first_triangle(&self, piece: u32) -> u32 {
        self.pieces[piece as usize].0
    }
}

/// The bits of a side's squared length and of twice its middle.
type SideKey = (Reverse<u64>, [u64; 3]);

/// Each side of each triangle, by its length and its middle, so that those which are shared come together. The longest
/// come first, since a diagonal is longer than the sides of the face that it cuts.
fn sides(mesh: &TriMesh) -> Vec<(SideKey, u32)> {
    let key =
        |p: Vec3, q: Vec3| (Reverse((q - p).norm_squared().to_bits()), (p + q).map(|sum| (sum + 0.0).to_bits()).into());
    let of_triangle = |(index, [p, q, r]): (u32, Triangle)| [key(p, q), key(q, r), key(r, p)].map(|key| (key, index));
    let mut sides: Vec<_> = (0..).zip(mesh.triangles()).flat_map(of_triangle).collect();
    sides.sort_unstable();
    sides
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
