//! A shape's pieces as the contact cache numbers them, and a cache of those that have been moved into place.

use super::Geometry;
use super::quads::Quads;
use crate::convex::{Core, Piece};
use crate::tuning::PLACED_PIECES;
use carom_geometry::{Frame, TriMesh, Vec3};
use carom_midphase::Tree;

/// A shape's own pieces, or a mesh's [`Quads`].
#[derive(Clone, Copy)]
pub(super) struct Pieces<'a> {
    geometry: &'a Geometry,
    quads: Option<(&'a Quads, &'a TriMesh)>,
}

impl<'a> Pieces<'a> {
    /// Quads, if the shape has them and they are flat to within `warp`.
    #[inline]
    pub fn of(geometry: &'a Geometry, warp: Option<f64>) -> Self {
        Self { geometry, quads: warp.and_then(|warp| geometry.quads().filter(|(quads, _)| quads.warp <= warp)) }
    }

    #[inline]
    pub fn tree(&self) -> &'a Tree {
        self.quads.map_or_else(|| self.geometry.tree(), |(quads, _)| &quads.tree)
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Piece<'a> {
        match self.quads {
            Some((quads, mesh)) => Core::Quad(quads.corners(mesh, index)).into(),
            None => self.geometry.piece(index),
        }
    }

    /// Whether a mesh goes on rising along `up` from a point on the outline of one of its pieces. Both are in its own axes.
    pub fn rises(&self, index: u32, point: Vec3, up: Vec3) -> bool {
        self.geometry.neighbours().is_some_and(|(neighbours, mesh)| {
            let of_triangle = || [0, 1, 2, 2].map(|corner| mesh.faces()[index as usize][corner]);
            neighbours.rises(mesh, self.quads.map_or_else(of_triangle, |(quads, _)| quads.vertices(index)), point, up)
        })
    }

    /// The number by which the shape itself knows a piece.
    #[inline]
    pub fn own_index(&self, index: u32) -> u32 {
        self.quads.map_or(index, |(quads, _)| quads.first_triangle(index))
    }
}

/// A piece in the first shape's axes.
pub(super) struct Placed<'a> {
    pub piece: Piece<'a>,
    /// The centre and radius of a sphere round its core.
    pub sphere: (Vec3, f64),
    /// A unit normal, if it is flat.
    pub normal: Option<Vec3>,
}

/// A few dozen pieces of each mesh make hundreds of near pairs, so each is fetched and moved once.
pub(super) struct Placer<'a> {
    pub source: Pieces<'a>,
    frame: Option<&'a Frame>,
    /// By the low bits of a piece's index: that index plus one, and its place.
    buckets: [[u32; 2]; PLACED_PIECES],
    pieces: Vec<Placed<'a>>,
}

impl<'a> Placer<'a> {
    #[inline(always)]
    pub fn new(source: Pieces<'a>, frame: Option<&'a Frame>) -> Self {
        Self { source, frame, buckets: [[0; 2]; PLACED_PIECES], pieces: Vec::new() }
    }

    #[inline(always)]
    pub fn get(&mut self, index: u32) -> &Placed<'a> {
        if self.buckets[index as usize % PLACED_PIECES][0] != index + 1 {
            self.fetch(index);
        }
        &self.pieces[self.buckets[index as usize % PLACED_PIECES][1] as usize]
    }

    fn fetch(&mut self, index: u32) {
        if self.pieces.len() == PLACED_PIECES {
            self.buckets = [[0; 2]; PLACED_PIECES];
            self.pieces.clear();
        }
        if self.pieces.capacity() == 0 {
            self.pieces.reserve(PLACED_PIECES / 8);
        }
        let piece = self.source.get(index);
        let piece = self.frame.map_or(piece, |frame| piece.placed(frame));
        self.buckets[index as usize % PLACED_PIECES] = [index + 1, self.pieces.len() as u32];
        self.pieces.push(Placed { piece, sphere: piece.core.sphere(), normal: piece.core.flat_normal() });
    }
}
