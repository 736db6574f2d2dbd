//! Which vertices of a mesh share an edge.
//!
//! Two triangles may be closest at an edge or a corner only because they end there, while the surface goes on and comes
//! closer still. Their normal is then no normal of the surface. The vertices round that place show this.

use crate::tuning::{AT_CORNER, SQUARE};
use carom_geometry::{TriMesh, Vec3, point_on_segment};

/// By vertex: the first that is at the same place, which stands for them all.
pub(super) fn welded(mesh: &TriMesh) -> Vec<u32> {
    let vertices = mesh.vertices();
    let place = |&index: &u32| vertices[index as usize].map(|each| (each + 0.0).to_bits()).data.0;
    let (mut order, mut welded): (Vec<u32>, _) = ((0..vertices.len() as u32).collect(), vec![0; vertices.len()]);
    order.sort_by_key(place);
    for alike in order.chunk_by(|a, b| place(a) == place(b)) {
        alike.iter().for_each(|&index| welded[index as usize] = alike[0]);
    }
    welded
}

#[derive(Debug)]
pub(crate) struct Neighbours {
    welded: Vec<u32>,
    /// By welded vertex: where its neighbours start in `others`.
    starts: Vec<u32>,
    others: Vec<u32>,
}

impl Neighbours {
    pub fn of(mesh: &TriMesh) -> Self {
        let (welded, count) = (welded(mesh), mesh.vertices().len() as u32);
        let faces = mesh.faces().iter().map(|face| face.map(|corner| welded[corner as usize]));
        let mut edges: Vec<_> = faces.flat_map(|[a, b, c]| [[a, b], [b, a], [b, c], [c, b], [c, a], [a, c]]).collect();
        edges.sort_unstable();
        edges.dedup();
        let starts = (0..=count).map(|vertex| edges.partition_point(|edge| edge[0] < vertex) as u32).collect();
        Self { welded, starts, others: edges.iter().map(|edge| edge[1]).collect() }
    }

    /// In rising order.
    #[inline]
    fn round(&self, vertex: u32) -> &[u32] {
        let vertex = self.welded[vertex as usize] as usize;
        &self.others[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    /// Whether the surface rises along the unit vector `up` from a point on the outline that has these corners.
    pub fn rises(&self, mesh: &TriMesh, corners: [u32; 4], point: Vec3, up: Vec3) -> bool {
        let at = |vertex: u32| mesh.vertices()[vertex as usize];
        let is_higher = |&vertex: &u32| {
            let offset = at(vertex) - point;
            offset.dot(&up) > SQUARE * offset.norm()
        };
        let size = (at(corners[2]) - at(corners[0])).amax().max((at(corners[1]) - at(corners[0])).amax());
        let is_at = |other: Vec3| (other - point).amax() <= AT_CORNER * size;
        if let Some(&corner) = corners.iter().find(|&&corner| is_at(at(corner))) {
            return self.round(corner).iter().any(is_higher);
        }
        let mut sides = (0..4).map(|side| [corners[side], corners[(side + 1) % 4]]).filter(|[p, q]| p != q);
        sides.find(|&[p, q]| is_at(point_on_segment(at(p), at(q), point))).is_some_and(|[p, q]| {
            self.round(p).iter().filter(|vertex| self.round(q).binary_search(vertex).is_ok()).any(is_higher)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seam_and_a_valley_rise_and_a_ridge_does_not() {
        for (height, aslant, upright) in [(0.0, true, false), (0.2, true, true), (-2.0, false, false)] {
            // The two triangles meet along the y axis, and share no vertex by number.
            let places = [[-1.0, 0.0, 0.0], [0.0; 3], [0.0, 1.0, 0.0], [0.0; 3], [1.0, 0.0, height], [0.0, 1.0, 0.0]];
            let mesh = TriMesh::new(places.map(Vec3::from).into(), vec![[0, 1, 2], [3, 4, 5]]).unwrap();
            for point in [Vec3::zeros(), Vec3::y() * 0.5] {
                let rises = |up: Vec3| Neighbours::of(&mesh).rises(&mesh, [0, 1, 2, 2], point, up.normalize());
                assert_eq!([rises(Vec3::new(1.0, 0.0, 1.0)), rises(Vec3::z())], [aslant, upright], "{height}");
            }
        }
    }
}
