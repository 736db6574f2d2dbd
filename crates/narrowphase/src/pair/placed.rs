//! The pieces of one shape that a measurement has needed so far.

use super::Geometry;
use crate::convex::Piece;
use carom_geometry::{Frame, Vec3};
use smallvec::SmallVec;

const BUCKETS: usize = 256;

/// A piece, with the centre and radius of a sphere round its core.
pub(super) type Placed<'a> = (Piece<'a>, (Vec3, f64));

/// A few dozen triangles of each mesh make hundreds of near pairs, so each is fetched and moved once.
pub(super) struct Placer<'a> {
    geometry: &'a Geometry,
    frame: Option<&'a Frame>,
    /// By the low bits of a piece's index: that index plus one, and its place.
    buckets: [[u32; 2]; BUCKETS],
    pieces: SmallVec<[Placed<'a>; 64]>,
}

impl<'a> Placer<'a> {
    #[inline(always)]
    pub fn new(geometry: &'a Geometry, frame: Option<&'a Frame>) -> Self {
        Self { geometry, frame, buckets: [[0; 2]; BUCKETS], pieces: SmallVec::new() }
    }

    #[inline(always)]
    pub fn get(&mut self, index: u32) -> &Placed<'a> {
        if self.buckets[index as usize % BUCKETS][0] != index + 1 {
            self.fetch(index);
        }
        &self.pieces[self.buckets[index as usize % BUCKETS][1] as usize]
    }

    fn fetch(&mut self, index: u32) {
        if self.pieces.len() == BUCKETS {
            self.buckets = [[0; 2]; BUCKETS];
            self.pieces.clear();
        }
        let piece = self.geometry.piece(index);
        let piece = self.frame.map_or(piece, |frame| piece.placed(frame));
        self.buckets[index as usize % BUCKETS] = [index + 1, self.pieces.len() as u32];
        self.pieces.push((piece, piece.core.sphere()));
    }
}
