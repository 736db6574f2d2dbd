//! The polygons on which a hull rests.
//!
//! Rounding breaks a flat side into many triangles, and leaves slivers along its edges. A contact manifold needs the
//! whole side, so a face is every triangle that lies, to within a tolerance, in the plane of the largest of them.
//! A sliver along an edge lies in the planes on both sides, and belongs to both faces. So a vertex that rounding has
//! raised above a face always knows that face.

use super::Face;
use crate::Vec3;
use smallvec::SmallVec;

/// One triangle of a closed convex surface.
pub(super) struct LinkedTriangle {
    pub corners: [u32; 3],
    pub neighbours: [u32; 3],
    /// Outward, and twice the area long, in any unit.
    pub area: Vec3,
}

/// The faces, and those that each vertex lies in. `flatness` is in metres.
pub(super) fn merge(
    vertices: &[Vec3],
    triangles: &[LinkedTriangle],
    flatness: f64,
) -> (Vec<Face>, Vec<SmallVec<[u32; 8]>>) {
    // The largest triangles go first, since rounding tilts their planes least.
    let mut seeds: Vec<_> = triangles.iter().map(|triangle| triangle.area.norm_squared()).zip(0..).collect();
    seeds.sort_unstable_by(|a: &(f64, u32), b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

    let (mut faces, mut faces_at) = (Vec::new(), vec![SmallVec::new(); vertices.len()]);
    let (mut latest_face, mut open, mut members) = (vec![None; triangles.len()], Vec::new(), Vec::new());
    for (_, seed) in seeds {
        if latest_face[seed as usize].is_some() {
            continue;
        }
        let (face, LinkedTriangle { corners, area, .. }) = (faces.len() as u32, &triangles[seed as usize]);
        let (normal, origin) = (area.normalize(), vertices[corners[0] as usize]);
        let in_plane = |&corner: &u32| normal.dot(&(origin - vertices[corner as usize])) <= flatness;
        latest_face[seed as usize] = Some(face);
        open.push(seed);
        members.clear();
        while let Some(index) = open.pop() {
            for corner in triangles[index as usize].corners {
                if faces_at[corner as usize].last() != Some(&face) {
                    faces_at[corner as usize].push(face);
                    members.push(corner);
                }
            }
            for next in triangles[index as usize].neighbours {
                if latest_face[next as usize] != Some(face) && triangles[next as usize].corners.iter().all(in_plane) {
                    latest_face[next as usize] = Some(face);
                    open.push(next);
                }
            }
        }
        faces.push(Face { normal, corners: Outliner { vertices, normal, flatness }.outline(&mut members) });
    }
    (faces, faces_at)
}

/// Quickhull in the plane of one face. It leaves out a corner that stands less than `flatness` outside the rest, so
/// that no side is short enough for rounding to decide its direction.
struct Outliner<'a> {
    vertices: &'a [Vec3],
    normal: Vec3,
    flatness: f64,
}

impl Outliner<'_> {
    fn outline(&self, members: &mut [u32]) -> SmallVec<[u32; 4]> {
        let farthest_from = |from: u32| {
            let distance = |&corner: &u32| (self.at(corner) - self.at(from)).norm_squared();
            members.iter().copied().max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(from)
        };
        let first = farthest_from(members[0]);
        let (second, mut outline) = (farthest_from(first), SmallVec::new());
        self.follow(first, second, members, &mut outline);
        self.follow(second, first, members, &mut outline);
        outline
    }

    /// Adds the corners that come anticlockwise from `from` up to `to`, which is left out.
    fn follow(&self, from: u32, to: u32, candidates: &mut [u32], outline: &mut SmallVec<[u32; 4]>) {
        let outwards = (self.at(to) - self.at(from)).cross(&self.normal);
        let (height, least) =
            (|&corner: &u32| outwards.dot(&(self.at(corner) - self.at(from))), self.flatness * outwards.norm());
        let mut count = 0;
        for index in 0..candidates.len() {
            if height(&candidates[index]) > least {
                candidates.swap(count, index);
                count += 1;
            }
        }
        let outside = &mut candidates[..count];
        match (0..count).max_by(|&a, &b| height(&outside[a]).total_cmp(&height(&outside[b]))) {
            Some(highest) => {
                outside.swap(0, highest);
                let corner = outside[0];
                self.follow(from, corner, &mut outside[1..], outline);
                self.follow(corner, to, &mut outside[1..], outline);
            }
            None => outline.push(from),
        }
    }

    fn at(&self, corner: u32) -> Vec3 {
        self.vertices[corner as usize]
    }
}
